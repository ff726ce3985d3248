//! The slot of each kind of expression.

use super::rows::Use;
use super::*;
use crate::csharp::{Constant, Initializer, New, Operator, Primitive};
use crate::flow::library::Usage;

impl<'a> Sketcher<'a> {
    /// An enum, a class or an amount is known by its type alone. Anything else is known by what it
    /// was made from.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Slot {
        let slot = self.untyped(expr);
        if matches!(
            expr.kind,
            ExprKind::Lambda(..) | ExprKind::MethodGroup(..) | ExprKind::This | ExprKind::TypeName
        ) {
            return slot;
        }
        match self.nature(&expr.ty) {
            Nature::Coded(list) => self.code_of(expr, list, slot),
            Nature::Class => {
                let class = self.index.element_type(&expr.ty);
                self.type_constant(class.as_ref().unwrap_or(&expr.ty))
            }
            Nature::Amount => FOREIGN,
            _ => slot,
        }
    }

    /// An expression whose type is a code list. `State.Paid` and `x ? State.Paid : State.Open` keep
    /// their members.
    fn code_of(&mut self, expr: &Expr, list: TypeId, slot: Slot) -> Slot {
        if matches!(
            expr.kind,
            ExprKind::Conditional(..) | ExprKind::Switch(..) | ExprKind::Collection(_)
        ) && slot > FOREIGN
        {
            return slot;
        }
        let member = expr.member().map(|id| &self.index[id]);
        let named = member.filter(|m| {
            m.owner == list && (m.modifiers.is_static || m.kind == MemberKind::EnumMember)
        });
        self.constant(Code {
            named: named.map(|member| member.id),
            ..Code::new(list, Form::Whole)
        })
    }

    /// Reads an expression only for what it does.
    pub(super) fn visit(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(_)
            | ExprKind::This
            | ExprKind::TypeName
            | ExprKind::Parameter(..) => {}
            ExprKind::Local(local) if !self.functions.contains_key(local) => {}
            ExprKind::Member { target, .. } => target.iter().for_each(|target| self.visit(target)),
            _ => drop(self.untyped(expr)),
        }
    }

    fn untyped(&mut self, expr: &'a Expr) -> Slot {
        self.line = expr.line;
        let slot = match &expr.kind {
            ExprKind::Literal(Constant::Bool(_)) | ExprKind::Real(_) => FOREIGN,
            ExprKind::Literal(constant) => constant
                .stored()
                .map_or(NOTHING, |literal| self.constant(literal)),
            ExprKind::Local(local) => {
                let function = self.functions.get(local).copied();
                let is_assigned = self.draft.variables.contains_key(&Variable::Local(*local));
                let made = function.map(|function| self.function(function));
                let assigned =
                    (made.is_none() || is_assigned).then(|| self.variable(Variable::Local(*local)));
                self.union(made.into_iter().chain(assigned))
            }
            ExprKind::Parameter(member, position) => self.parameter(expr, *member, *position),
            ExprKind::This | ExprKind::Base => self.variable(Variable::Input(Input::This)),
            ExprKind::Member { .. } => self.member_value(expr),
            ExprKind::Index(target, keys) => self.element(expr, target, keys),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::New(new) => self.object(expr, new),
            ExprKind::Lambda(..) | ExprKind::MethodGroup(..) => self.function(expr),
            ExprKind::Cast(inner) => self.cast(inner, &expr.ty),
            ExprKind::Unary(Operator::Spread | Operator::Complement, inner) => self.value(inner),
            ExprKind::Unary(Operator::Not, _) | ExprKind::Is(..) => self.truth(expr),
            ExprKind::Unary(_, inner) => self.computed(expr, &[inner]),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right),
            ExprKind::Assign(operator, target, value) => self.assign(*operator, target, value),
            ExprKind::Conditional(condition, then, otherwise) => {
                let [holds, fails] = self.condition(condition);
                let choices = [self.choice(&holds, then), self.choice(&fails, otherwise)];
                self.converted(expr).unwrap_or_else(|| self.union(choices))
            }
            ExprKind::Switch(value, arms) => {
                let subject = self.compared(value);
                let choices = arms.iter().map(|(case, result)| {
                    let guards = self.cases(std::slice::from_ref(case), subject);
                    self.choice(&guards, result)
                });
                let choices: Vec<_> = choices.collect();
                self.converted(expr).unwrap_or_else(|| self.union(choices))
            }
            ExprKind::Interpolated(parts) => {
                let pieces: Vec<_> = parts.iter().map(|part| self.piece(part)).collect();
                self.build(Shape::Text, &pieces)
            }
            ExprKind::Collection(items) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                match self.nature(&expr.ty).is_followed() {
                    true => {
                        let items = self.items(&items);
                        self.push(Kind::Object, &[items])
                    }
                    false => self.union(items),
                }
            }
            ExprKind::Query(clauses) => self.query(clauses),
            ExprKind::NameOf(name, named) => match named.member().map(|id| &self.index[id]) {
                Some(member) if member.kind == MemberKind::EnumMember => self.constant(Code {
                    named: Some(member.id),
                    ..Code::new(member.owner, Form::Name)
                }),
                _ => self.text(name),
            },
            ExprKind::TypeOf(ty) => self.type_slot(ty),
            ExprKind::Default | ExprKind::Throw | ExprKind::TypeName => NOTHING,
            ExprKind::Subject => OUTSIDE,
            ExprKind::Other(inside) => {
                inside.iter().for_each(|inner| self.visit(inner));
                OUTSIDE
            }
        };
        self.line = expr.line;
        slot
    }

    fn truth(&mut self, expr: &'a Expr) -> Slot {
        self.condition(expr);
        FOREIGN
    }

    fn choice(&mut self, guards: &[Guard], result: &'a Expr) -> Slot {
        self.under(guards, |this| {
            let slot = this.value(result);
            if this.is_code(slot) {
                slot
            } else {
                this.when_guarded(slot)
            }
        })
    }

    fn computed(&mut self, expr: &Expr, operands: &[&'a Expr]) -> Slot {
        let is_literal = |operand: &&Expr| matches!(operand.kind, ExprKind::Literal(_));
        operands.iter().for_each(|operand| self.visit(operand));
        let constant = operands
            .iter()
            .all(is_literal)
            .then(|| self.index.constant(expr)?.stored());
        constant
            .flatten()
            .map_or(FOREIGN, |literal| self.constant(literal))
    }

    fn binary(
        &mut self,
        expr: &'a Expr,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Slot {
        match operator {
            Operator::And | Operator::Or => self.truth(expr),
            _ if operator.is_equality() || operator.is_ordering() => self.truth(expr),
            Operator::Coalesce => {
                let both = [self.value(left), self.value(right)];
                match both.map(|slot| self.known(slot)) {
                    // One stands in for the other, so they hold one kind of value.
                    [[Atom::Column(a)], [Atom::Column(b)]] => {
                        self.constant(Atom::Column([&a[..], b].concat().into()))
                    }
                    _ => self.union(both),
                }
            }
            Operator::Add if expr.ty == Type::STRING => {
                let (text, more) = (self.piece(left), self.piece(right));
                self.append(text, more)
            }
            Operator::BitAnd | Operator::BitOr | Operator::BitXor => self.mask(left, right),
            _ => self.computed(expr, &[left, right]),
        }
    }

    /// `x | Flags.Open` is still flags. With a bare number, as in `x & 0xFF`, the result has
    /// another meaning.
    fn mask(&mut self, left: &'a Expr, right: &'a Expr) -> Slot {
        let both = [self.value(left), self.value(right)];
        if self.nature(&left.ty) == Nature::Amount {
            return FOREIGN;
        }
        self.effect(Action::Mask, both[0], both[1]);
        let is_named = |slot| {
            matches!(
                self.known(slot),
                [Atom::Code(_) | Atom::Literal(_, Some(_))]
            )
        };
        if both.into_iter().any(is_named) {
            self.union(both)
        } else {
            FOREIGN
        }
    }

    /// An expression as a part of a string.
    pub(super) fn piece(&mut self, expr: &'a Expr) -> Slot {
        let slot = self.value(expr);
        self.as_piece(slot, &expr.ty)
    }

    pub(super) fn as_piece(&mut self, slot: Slot, ty: &Type) -> Slot {
        let text = self.converted_by(Step::Text, slot, ty);
        match self.nature(ty) == Nature::Open
            || *ty == Type::STRING
            || ty.primitive() == Some(Primitive::Char)
        {
            true => text,
            false => self.build(Shape::Hole, &[text]),
        }
    }

    /// Only an enum changes when it becomes a number or a text.
    pub(super) fn converted_by(&mut self, step: Step, slot: Slot, ty: &Type) -> Slot {
        match (self.nature(ty), self.known(slot)) {
            (Nature::Plain, _) => slot,
            (Nature::Class | Nature::Amount, _) => FOREIGN,
            (_, [Atom::Code(code)]) => self.constant(self.context.converted(code, step)),
            _ => self.step(step, &[slot]),
        }
    }

    fn cast(&mut self, inner: &'a Expr, to: &Type) -> Slot {
        let slot = self.value(inner);
        let is_open = matches!(to.without_nullable(), Type::Parameter(_));
        match (self.nature(to), to.primitive()) {
            (_, Some(Primitive::Object)) => self.boxed(slot, &inner.ty),
            (Nature::Plain, Some(Primitive::Char)) if let [Atom::Code(code)] = self.known(slot) => {
                let characters = self.as_characters(code);
                self.constant(characters)
            }
            (Nature::Plain, Some(number)) if number != Primitive::String => {
                let is_character = matches!(
                    inner.kind,
                    ExprKind::Literal(Constant::Integer(_, Primitive::Char))
                );
                match self
                    .index
                    .constant(inner)
                    .filter(|_| is_character)
                    .and_then(|c| c.as_integer())
                {
                    Some(code) => self.constant(Literal::Number(code)),
                    None => self.converted_by(Step::Number, slot, &inner.ty),
                }
            }
            (nature, _)
                if is_open
                    || matches!(nature, Nature::Coded(_))
                        && self.nature(&inner.ty).is_followed() =>
            {
                let ty = self.type_slot(&self.index.element_type(to).unwrap_or_else(|| to.clone()));
                self.read_as(slot, ty, Form::Value)
            }
            _ => slot,
        }
    }

    pub(super) fn read_as(&mut self, slot: Slot, ty: Slot, form: Form) -> Slot {
        let action = Action::Cast(form, self.bound_on(slot));
        let restricted = self.restricted(slot, false);
        self.effect(action, restricted, ty);
        self.step(Step::As, &[ty, slot])
    }

    fn assign(&mut self, operator: Option<Operator>, target: &'a Expr, value: &'a Expr) -> Slot {
        let slot = match operator {
            None => return self.assign_value(target, value),
            Some(Operator::Coalesce) => {
                let both = [self.value(target), self.value(value)];
                self.union(both)
            }
            Some(Operator::Add) if target.ty == Type::STRING || value.ty == Type::STRING => {
                let (text, more) = (self.value(target), self.piece(value));
                self.append(text, more)
            }
            Some(Operator::BitAnd | Operator::BitOr | Operator::BitXor) => self.mask(target, value),
            Some(_) => {
                self.visit(value);
                FOREIGN
            }
        };
        self.store(target, slot, value);
        slot
    }

    fn assign_value(&mut self, target: &'a Expr, value: &'a Expr) -> Slot {
        let slot = self.given_as(value, &target.ty);
        self.store(target, slot, value);
        slot
    }

    pub(super) fn given_as(&mut self, value: &'a Expr, to: &Type) -> Slot {
        let slot = self.value(value);
        match *to == Type::Unknown || to.primitive() == Some(Primitive::Object) {
            true => self.boxed(slot, &value.ty),
            false => slot,
        }
    }

    /// The value as it is assigned or returned to this type. A date, a truth value or a fraction
    /// that goes into an `object` is dropped: a helper for parameters of every type has a branch
    /// for each, and those say nothing about the codes that pass through it.
    fn boxed(&self, slot: Slot, ty: &Type) -> Slot {
        let is_fraction = matches!(
            ty.primitive(),
            Some(Primitive::Decimal | Primitive::Double | Primitive::Float)
        );
        match is_fraction && !self.is_code(slot) || self.nature(ty) == Nature::Amount {
            true => NOTHING,
            false => slot,
        }
    }

    fn object(&mut self, expr: &'a Expr, new: &'a New) -> Slot {
        let original = new.original.as_ref().map(|original| self.value(original));
        if let Type::Fields(_) = &expr.ty {
            let fields = new
                .initializers
                .iter()
                .enumerate()
                .filter_map(|(at, initializer)| {
                    let Initializer::Member { name, value, .. } = initializer else {
                        return None;
                    };
                    let slot = self.value(value);
                    let keys = [self.text(name), self.text(&members::tuple_key(at))];
                    let key = self.union(keys);
                    Some(self.build(Shape::Entry, &[key, slot]))
                });
            let fields: Vec<_> = fields.chain(original).collect();
            return self.union(fields);
        }
        let arguments = new
            .arguments
            .iter()
            .map(|argument| (argument.name.as_deref(), &argument.value));
        let object = match (expr.ty.without_nullable(), self.nature(&expr.ty)) {
            (Type::Parameter(_), _) => self.type_slot(&expr.ty),
            (Type::Declared(class, _), nature) => {
                let ty = self.constant(&expr.ty);
                let object = if nature.is_followed() {
                    self.push(Kind::Object, &[ty])
                } else {
                    ty
                };
                match new.constructor {
                    Some(constructor) => {
                        let name = &self.index[*class].name;
                        self.source_call(
                            constructor,
                            name,
                            Some((object, &expr.ty)),
                            &new.arguments,
                            &[],
                        );
                    }
                    None => new
                        .arguments
                        .iter()
                        .for_each(|argument| self.visit(&argument.value)),
                }
                object
            }
            (ty, _) => {
                let name = ty.external_name().unwrap_or_default();
                self.package(Use::new(
                    Usage::New,
                    name,
                    None,
                    arguments.collect(),
                    &expr.ty,
                ))
            }
        };
        self.initialize(object, expr, &new.initializers);
        object
    }
}
