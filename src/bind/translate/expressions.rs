//! Operators, casts and patterns.

use super::condition::Condition;
use super::term::Term;
use super::value::{Kind, NULL, Value};
use super::{Frame, MAX_STEPS, RunsIn, Translator, dates, numbers, text};
use crate::csharp::{Case, Constant, Expr, ExprKind, Operator, Pattern, Primitive, Type, TypeKind};

/// A value can double at each step. One of more terms than this is of no use in a prompt.
const MAX_TERMS: usize = 200;

impl Translator<'_, '_> {
    pub(super) fn value(&self, expr: &Expr, frame: &mut Frame) -> Option<Value> {
        if self.steps.replace(self.steps.get() + 1) > MAX_STEPS {
            return None;
        }
        let value = match &expr.kind {
            ExprKind::Literal(_) | ExprKind::NameOf(..) => {
                Value::Constant(self.index.constant(expr)?)
            }
            ExprKind::Default if matches!(expr.ty, Type::Nullable(_)) => NULL,
            ExprKind::Default => self.default_of(&expr.ty)?,
            ExprKind::Real(written) => numbers::real(written, &expr.ty)?,
            ExprKind::Throw => NULL,
            ExprKind::This | ExprKind::Base => frame.this.clone()?,
            ExprKind::Subject => frame.subject.clone()?,
            ExprKind::Local(local) => frame.locals.get(local)?.clone().held_as(&expr.ty)?,
            ExprKind::Parameter(member, at) if frame.member == Some(*member) => {
                frame.parameters.get(*at)?.clone().held_as(&expr.ty)?
            }
            ExprKind::Member {
                target,
                name,
                member,
            } => self.access(expr, target.as_deref(), name, *member, frame)?,
            ExprKind::Call(call) => match call.method {
                Some(method) => self.call(call, method, frame)?,
                None => self.library_call(call, frame)?,
            },
            ExprKind::New(new) => self.creation(new, &expr.ty, frame)?,
            ExprKind::Collection(items) => Value::List(self.values(items, frame)?),
            ExprKind::Interpolated(parts) => text::concat(&self.printed(parts, frame)?)?,
            ExprKind::Cast(inner) => self.cast(self.value(inner, frame)?, &expr.ty)?,
            ExprKind::Unary(operator, inner) => match (operator, self.value(inner, frame)?) {
                (_, Value::Constant(constant)) => Value::Constant(constant.unary(*operator)?),
                (Operator::Not, value) => Value::Truth(value.is(false)?, value.is(true)?),
                (Operator::Subtract, value) => numbers::negated(&value)?,
                _ => return None,
            },
            ExprKind::Binary(operator, left, right) => {
                self.binary(left, *operator, right, frame)?
            }
            ExprKind::Conditional(when, then, otherwise) => {
                let when = self.value(when, frame)?.is(true)?;
                Value::choice(
                    when,
                    self.value(then, frame)?,
                    self.value(otherwise, frame)?,
                )
            }
            ExprKind::Switch(subject, arms) => {
                let value = self.value(subject, frame)?;
                let arms = arms.iter().map(|(case, result)| {
                    let when = self.case(&value, &subject.ty, case, frame)?;
                    Some((when, self.value(result, frame)?))
                });
                let arms = arms.collect::<Option<Vec<_>>>()?.into_iter();
                arms.rfold(NULL, |rest, (when, then)| Value::choice(when, then, rest))
            }
            ExprKind::Is(subject, pattern) => {
                let value = self.value(subject, frame)?;
                Value::test(self.matches(&value, &subject.ty, pattern, frame)?)
            }
            _ => return None,
        };
        within_limit(value)
    }

    pub(super) fn values<'e>(
        &self,
        all: impl IntoIterator<Item = &'e Expr>,
        frame: &mut Frame,
    ) -> Option<Vec<Value>> {
        all.into_iter()
            .map(|expr| self.value(expr, frame))
            .collect()
    }

    /// The parts of a text. An enum there is its name, which is known only for a member.
    pub(super) fn printed<'e>(
        &self,
        parts: impl IntoIterator<Item = &'e Expr>,
        frame: &mut Frame,
    ) -> Option<Vec<Value>> {
        let part = |expr: &Expr| match (&expr.ty, self.value(expr, frame)?) {
            (ty, _) if self.index.is_enum(ty) => {
                let member = &self.index[expr.member()?];
                let is_member = self.index[member.owner].kind == TypeKind::Enum;
                is_member.then(|| Value::Constant(Constant::Text(member.name.to_string())))
            }
            (ty, _) if may_be_enum(ty) => None,
            (_, value) => Some(value),
        };
        parts.into_iter().map(part).collect()
    }

    /// What a value type holds before anything is put there.
    pub(super) fn default_of(&self, ty: &Type) -> Option<Value> {
        let zero = Value::Constant(Constant::int(0));
        match ty.primitive() {
            Some(Primitive::Bool) => Some(Value::Constant(Constant::Bool(false))),
            Some(Primitive::String) => Some(NULL),
            Some(Primitive::Char | Primitive::Object) => None,
            Some(_) => zero.held_as(ty),
            None => self.index.is_enum(ty).then_some(zero),
        }
    }

    fn binary(
        &self,
        left: &Expr,
        operator: Operator,
        right: &Expr,
        frame: &mut Frame,
    ) -> Option<Value> {
        let (a, b) = (self.value(left, frame)?, self.value(right, frame)?);
        let is_text = |value: &Value| {
            let is_char = matches!(value, Value::Constant(Constant::Integer(..)));
            !is_char && matches!(value.scalar(), Some((_, Kind::Text)))
        };
        let is_sum_of_chars = [left, right]
            .iter()
            .all(|side| side.ty.primitive() != Some(Primitive::String))
            && [left, right]
                .iter()
                .any(|side| side.ty.primitive() == Some(Primitive::Char));
        let truths = || Some((a.is(true)?, a.is(false)?, b.is(true)?, b.is(false)?));
        match operator {
            _ if operator.is_equality() || operator.is_ordering() => {
                // The server orders what is stored, and C# what that stands for.
                let is_coded = |side: &Value| matches!(side, Value::Scalar(_, Kind::Coded(_)));
                let differs = operator.is_ordering()
                    && self.runs != RunsIn::Memory
                    && (is_coded(&a) || is_coded(&b));
                a.compare(operator, &b)
                    .filter(|_| !differs)
                    .map(Value::test)
            }
            Operator::Coalesce => a.or_else(b),
            Operator::And | Operator::Or | Operator::BitAnd | Operator::BitOr
                if !(a.is_fixed() && b.is_fixed())
                    && let Some((a, not_a, b, not_b)) = truths() =>
            {
                Some(match operator {
                    Operator::And | Operator::BitAnd => {
                        Value::Truth(Condition::all([a, b]), Condition::any([not_a, not_b]))
                    }
                    _ => Value::Truth(Condition::any([a, b]), Condition::all([not_a, not_b])),
                })
            }
            Operator::Add if (is_text(&a) || is_text(&b)) && !is_sum_of_chars => {
                let is_printed =
                    |side: &Expr| self.index.is_enum(&side.ty) || may_be_enum(&side.ty);
                match is_printed(left) || is_printed(right) {
                    true => text::concat(&self.printed([left, right], frame)?),
                    false => text::concat(&[a, b]),
                }
            }
            Operator::Add if matches!(b, Value::Duration(..)) => dates::add(&a, &b),
            Operator::Subtract if let Some(value) = dates::subtract(&a, &b) => Some(value),
            Operator::Multiply if [left, right].iter().any(|side| numbers::is_wide(&side.ty)) => {
                numbers::wide_product(a, b)
            }
            _ => numbers::binary(&a, operator, &b),
        }
    }

    fn cast(&self, value: Value, to: &Type) -> Option<Value> {
        if let Value::Row(row) = &value {
            let class = self.placed[row.entity].entity.class;
            let fits = to
                .declared()
                .is_none_or(|to| self.index.derives_from(class, to));
            return fits.then_some(value);
        }
        value.map(&|value| match (to.primitive(), &value) {
            _ if value == NULL => Some(value),
            (Some(Primitive::Bool), _) => value.is(true).map(|_| value),
            (Some(Primitive::String), _) => (value.scalar()?.1 == Kind::Text).then_some(value),
            (Some(whole), _) if whole.range().is_some() => numbers::truncated(value, whole),
            (Some(Primitive::Decimal | Primitive::Float | Primitive::Double), _) => {
                value.held_as(to)
            }
            (None, Value::Constant(_)) if self.index.is_enum(to) => {
                numbers::truncated(value, self.index.underlying_type(to.declared()?))
            }
            (None, _) if self.index.is_enum(to) => numbers::truncated(value, Primitive::Int),
            (None, Value::Scalar(_, Kind::Day | Kind::Time)) => {
                (to.without_nullable().external_name() == Some("DateTime")).then_some(value)
            }
            _ => None,
        })
    }

    /// Where a `case` or an arm takes the value, if no earlier one does.
    pub(super) fn case(
        &self,
        value: &Value,
        ty: &Type,
        case: &Case,
        frame: &mut Frame,
    ) -> Option<Condition> {
        let matches = self.matches(value, ty, &case.pattern, frame)?;
        Some(match &case.guard {
            Some(guard) => Condition::all([matches, self.value(guard, frame)?.is(true)?]),
            None => matches,
        })
    }

    fn matches(
        &self,
        value: &Value,
        ty: &Type,
        pattern: &Pattern,
        frame: &mut Frame,
    ) -> Option<Condition> {
        let mut inner = |pattern| self.matches(value, ty, pattern, frame);
        Some(match pattern {
            Pattern::Not(pattern) => inner(pattern)?.not(),
            Pattern::And(a, b) => Condition::all([inner(a)?, inner(b)?]),
            Pattern::Or(a, b) => Condition::any([inner(a)?, inner(b)?]),
            Pattern::Constant(other) => value.equals(&self.value(other, frame)?)?,
            Pattern::Relational(operator, other) => {
                value.compare(*operator, &self.value(other, frame)?)?
            }
            Pattern::Any(local) => {
                frame
                    .locals
                    .extend(local.map(|local| (local, value.clone())));
                Condition::Always(true)
            }
            Pattern::Type(wanted, properties, local) => {
                let mut parts = vec![match value {
                    _ if wanted == ty.without_nullable() => value.is_null()?.not(),
                    Value::Row(row) => self.is_of_class(row, wanted.declared()?)?,
                    _ => return None,
                }];
                frame
                    .locals
                    .extend(local.map(|local| (local, value.clone())));
                for (property, pattern) in properties {
                    frame.subject = Some(value.clone());
                    let part = self.value(property, frame)?;
                    parts.push(self.matches(&part, &property.ty, pattern, frame)?);
                }
                Condition::all(parts)
            }
            Pattern::Other => return None,
        })
    }
}

fn may_be_enum(ty: &Type) -> bool {
    matches!(ty, Type::Parameter(_) | Type::Primitive(Primitive::Object))
}

pub(super) fn within_limit(value: Value) -> Option<Value> {
    let mut terms = 0;
    value.walk(&mut |_: &Term| terms += 1);
    (terms <= MAX_TERMS).then_some(value)
}
