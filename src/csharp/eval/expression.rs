//! Evaluates expressions, and assigns to the places that they name.

use std::rc::Rc;

use super::frame::{Frame, Variable};
use super::logic::{both, either};
use super::object::{tuple_name, tuple_parts};
use super::value::{Function, Item};
use super::{Evaluated, Evaluator, Host, Thrown, Value};
use crate::csharp::{
    Case, Constant, Expr, ExprKind, MemberId, Operator, Primitive, Type, TypeKind,
};

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn evaluate(&mut self, frame: &Rc<Frame<'i>>, expr: &'i Expr) -> Evaluated<'i> {
        if let Some(value) = frame.given_value(expr) {
            return Ok(value);
        }
        self.nested(|evaluator| evaluator.evaluate_kind(frame, expr))
    }

    pub(super) fn evaluate_if_any(
        &mut self,
        frame: &Rc<Frame<'i>>,
        expr: Option<&'i Expr>,
    ) -> Evaluated<'i> {
        expr.map_or(Ok(Value::Unknown), |expr| self.evaluate(frame, expr))
    }

    fn evaluate_kind(&mut self, frame: &Rc<Frame<'i>>, expr: &'i Expr) -> Evaluated<'i> {
        let index = self.index;
        let ty = || frame.resolve(index, &expr.ty);
        Ok(match &expr.kind {
            ExprKind::Literal(constant) => Value::Constant(constant.clone()),
            ExprKind::Local(local) => match frame.read(Variable::Local(*local)) {
                None if frame.detached => self.settled_local(frame, *local),
                value => value.unwrap_or_default(),
            },
            ExprKind::Parameter(member, position) => parameter(frame, *member, *position),
            ExprKind::This | ExprKind::Base => frame.receiver.this.clone(),
            ExprKind::TypeName => type_symbol(&expr.ty),
            ExprKind::Member {
                name, member: None, ..
            } if matches!(name.as_str(), "MinValue" | "MaxValue")
                && let Some(limit) = index.constant(expr) =>
            {
                Value::Constant(limit)
            }
            ExprKind::Member {
                target,
                name,
                member,
            } => self.member(frame, target.as_deref(), name, *member)?,
            ExprKind::MethodGroup(target, overloads) => {
                let this = self.evaluate_if_any(frame, target.as_deref())?;
                let owner = self.static_owner(frame, target.as_deref());
                Value::Function(Rc::new(Function::Methods {
                    this,
                    owner,
                    overloads,
                }))
            }
            ExprKind::Call(call) => self.call(frame, call, expr.line)?,
            ExprKind::New(new) => self.create(frame, ty(), new)?,
            ExprKind::Index(target, keys) => {
                let target = self.evaluate(frame, target)?;
                let key = self.evaluate_if_any(frame, keys.first().filter(|_| keys.len() == 1))?;
                self.element(&target, &key)?
            }
            ExprKind::Cast(inner) => {
                let value = self.evaluate(frame, inner)?;
                self.cast(value, &ty())?
            }
            ExprKind::Unary(operator, inner) => {
                let value = self.evaluate(frame, inner)?;
                self.unary(*operator, &value)
            }
            ExprKind::Binary(operator, a, b) => self.operation(frame, a, *operator, b)?,
            ExprKind::Assign(operator, target, value) => {
                let value = match operator {
                    Some(operator) => self.operation(frame, target, *operator, value)?,
                    None => self.evaluate(frame, value)?,
                };
                self.assign(frame, target, value.clone())?;
                value
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                match self.evaluate(frame, condition)?.as_bool() {
                    Some(holds) => self.evaluate(frame, if holds { then } else { otherwise })?,
                    None => self.any_of(frame, &[then, otherwise])?,
                }
            }
            ExprKind::Switch(value, arms) => self.switch_arms(frame, value, arms)?,
            ExprKind::Is(value, pattern) => {
                let value = self.evaluate(frame, value)?;
                Value::truth(self.matches(frame, &value, pattern))
            }
            ExprKind::Lambda(..) => Value::Function(Rc::new(Function::Lambda {
                expr,
                frame: frame.clone(),
                captured: frame.variables.borrow().clone(),
            })),
            ExprKind::Interpolated(parts) => self.interpolate(frame, parts)?,
            ExprKind::Collection(items) => self.collect(frame, items)?,
            ExprKind::NameOf(name, _) => Value::text(name),
            ExprKind::TypeOf(ty) => self.type_value(frame, ty),
            ExprKind::Default => self.default_of(&ty()),
            ExprKind::Throw => return Err(Thrown),
            ExprKind::Real(_) | ExprKind::Subject | ExprKind::Query(_) | ExprKind::Other(_) => {
                Value::Unknown
            }
        })
    }

    /// A binary operation, whose right side may not run.
    fn operation(
        &mut self,
        frame: &Rc<Frame<'i>>,
        left: &'i Expr,
        operator: Operator,
        right: &'i Expr,
    ) -> Evaluated<'i> {
        let left = self.evaluate(frame, left)?;
        let needs_right = match operator {
            Operator::And => left.as_bool(),
            Operator::Or => left.as_bool().map(|holds| !holds),
            Operator::Coalesce => left.equals(&Value::NULL),
            _ => {
                let right = self.evaluate(frame, right)?;
                return Ok(self.binary(&left, operator, &right));
            }
        };
        match needs_right {
            Some(true) => self.evaluate(frame, right),
            Some(false) => Ok(left),
            None => {
                let right = self.any_of(frame, &[right]).unwrap_or_default().as_bool();
                Ok(Value::truth(match operator {
                    Operator::And => both(None, right),
                    Operator::Or => either(None, right),
                    _ => None,
                }))
            }
        }
    }

    /// The value of one of these expressions, not knowing which.
    fn any_of(&mut self, frame: &Rc<Frame<'i>>, choices: &[&'i Expr]) -> Evaluated<'i> {
        let values = choices
            .iter()
            .filter_map(|choice| self.doubtfully(|e| e.evaluate(frame, choice)).ok());
        values.reduce(|a, b| a.merge(&b)).ok_or(Thrown)
    }

    fn switch_arms(
        &mut self,
        frame: &Rc<Frame<'i>>,
        value: &'i Expr,
        arms: &'i [(Case, Expr)],
    ) -> Evaluated<'i> {
        let value = self.evaluate(frame, value)?;
        let mut possible = Vec::new();
        for (case, result) in arms {
            match self.case_matches(frame, &value, case) {
                Some(false) => {}
                Some(true) if possible.is_empty() => return self.evaluate(frame, result),
                Some(true) => {
                    possible.push(result);
                    break;
                }
                None => possible.push(result),
            }
        }
        self.any_of(frame, &possible)
    }

    fn interpolate(&mut self, frame: &Rc<Frame<'i>>, parts: &'i [Expr]) -> Evaluated<'i> {
        parts.iter().try_fold(Value::text(""), |text, part| {
            let part = self.evaluate(frame, part)?;
            Ok(self.binary(&text, Operator::Add, &part))
        })
    }

    fn collect(&mut self, frame: &Rc<Frame<'i>>, elements: &'i [Expr]) -> Evaluated<'i> {
        let mut items = Vec::new();
        for element in elements {
            match &element.kind {
                ExprKind::Unary(Operator::Spread, inner) => {
                    items.extend(self.evaluate(frame, inner)?.items());
                }
                _ => items.push(Item::certain(self.evaluate(frame, element)?)),
            }
        }
        Ok(self.list(items))
    }

    pub(super) fn assign(
        &mut self,
        frame: &Rc<Frame<'i>>,
        place: &'i Expr,
        value: Value<'i>,
    ) -> Result<(), Thrown> {
        if let Some(variable) = Variable::named_by(place) {
            match frame.slot(variable) {
                Some(slot) if slot.region == self.region => drop(slot.value.replace(value)),
                Some(slot) => drop(slot.value.replace_with(|earlier| value.merge(earlier))),
                None => frame.declare(variable, value, self.region),
            }
            return Ok(());
        }
        match &place.kind {
            ExprKind::Member {
                target,
                member: Some(member),
                ..
            } if self.index[*member].modifiers.is_static => {
                let owner = self.static_owner(frame, target.as_deref());
                self.set_static(*member, &owner, value);
            }
            ExprKind::Member { target, name, .. } => {
                let target = match target {
                    Some(target) => self.evaluate(frame, target)?,
                    None => frame.receiver.this.clone(),
                };
                self.set_property(&target, name, value)?;
            }
            ExprKind::Index(target, keys) => {
                let target = self.evaluate(frame, target)?;
                let key = self.evaluate_if_any(frame, keys.first())?;
                self.set_element(&target, key, value);
            }
            // `(A, B) = (a, b)`
            ExprKind::New(tuple) => {
                for (position, place) in tuple_parts(tuple).enumerate() {
                    let part = value.field(&tuple_name(position));
                    self.assign(frame, place, part.unwrap_or_default())?;
                }
            }
            ExprKind::Other(places) => {
                for place in places {
                    self.assign(frame, place, Value::Unknown)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn default_of(&self, ty: &Type) -> Value<'i> {
        match ty {
            Type::Nullable(_) | Type::Array(_) | &Type::STRING => Value::NULL,
            &Type::BOOL => Value::bool(false),
            Type::Primitive(primitive) => Constant::int(0).cast(*primitive).into(),
            Type::Declared(id, _) if self.index.is_enum(ty) => self.enum_with_number(*id, 0),
            Type::Declared(id, _) if self.index[*id].kind != TypeKind::Struct => Value::NULL,
            _ => Value::Unknown,
        }
    }
}

/// A parameter of the running member, or one that a primary constructor left in the object.
fn parameter<'i>(frame: &Frame<'i>, member: MemberId, position: usize) -> Value<'i> {
    let captured = || match &frame.receiver.this {
        Value::Object(this) => this.captured.borrow().get(&member)?.get(position).cloned(),
        _ => None,
    };
    let own = frame.read(Variable::Parameter(member, position));
    own.or_else(captured).unwrap_or_default()
}

/// What a package's static members are looked up on.
fn type_symbol<'i>(ty: &Type) -> Value<'i> {
    match ty {
        &Type::STRING => Value::Symbol("String".into()),
        Type::Primitive(primitive) if primitive.is_integer() => Value::Symbol("Integer".into()),
        Type::Primitive(Primitive::Char) => Value::Symbol("Char".into()),
        _ => ty
            .external_name()
            .map_or(Value::Unknown, |name| Value::Symbol(name.into())),
    }
}
