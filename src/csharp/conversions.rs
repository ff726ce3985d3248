//! C#'s implicit conversions, and which of two the compiler prefers.

use std::cmp::Ordering;

use super::*;

/// How an argument reaches a parameter's type, from the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Too little is known of one of the types.
    Unsure,
    /// Widened, boxed, made nullable, or taken as a base type.
    Converted,
    /// `T` becomes the argument's type.
    Inferred,
    /// `List<T>` becomes the argument's type.
    Constructed,
    Same,
}

/// Whether the compiler takes an integer expression for a constant.
pub enum Constness {
    /// `3`, `-3`
    Known(i128),
    /// `Limits.Max + 1`: a constant whose value is not worked out, since that could need the very
    /// body that is being lowered.
    Unfolded,
    /// A local may be `const`, and the branches of `?:` and `switch` convert one by one.
    Possible,
    Variable,
}

impl Primitive {
    pub(super) fn of_real_literal(text: &str) -> Self {
        match text.as_bytes().last() {
            Some(b'm' | b'M') => Self::Decimal,
            Some(b'f' | b'F') => Self::Float,
            _ => Self::Double,
        }
    }

    pub(super) fn is_number(self) -> bool {
        self.range().is_some() || matches!(self, Self::Float | Self::Double | Self::Decimal)
    }

    pub(super) fn holds(self, number: i128) -> bool {
        (self.range()).is_some_and(|(least, greatest)| (least..=greatest).contains(&number))
    }

    /// Whether there is an implicit numeric conversion.
    pub(super) fn widens_to(self, other: Self) -> bool {
        match self.range() {
            _ if self == other || other == Self::Char => false,
            Some(_) if other.range().is_none() => other.is_number(),
            Some((least, greatest)) => other.holds(least) && other.holds(greatest),
            None => (self, other) == (Self::Float, Self::Double),
        }
    }

    /// Whether a constant converts to a type that holds its value.
    pub(super) fn narrows_as_constant_to(self, other: Self) -> bool {
        match self {
            Self::Int => other.is_integer(),
            Self::Long => other == Self::ULong,
            _ => false,
        }
    }

    fn is_signed(self) -> bool {
        self.holds(-1)
    }
}

impl Index {
    /// Which of two parameters an argument suits better: `Greater` for the first.
    pub(super) fn compare_fits(&self, first: (Fit, &Type), second: (Fit, &Type)) -> Ordering {
        match (first, second) {
            ((Fit::Converted, a), (Fit::Converted, b))
            | ((Fit::Constructed, a), (Fit::Constructed, b)) => {
                (self.is_better_target(a, b)).cmp(&self.is_better_target(b, a))
            }
            _ => first.0.cmp(&second.0),
        }
    }

    /// The more specific type is the better, and a signed integer is better than an unsigned one.
    fn is_better_target(&self, first: &Type, second: &Type) -> bool {
        let is_nullable = |ty: &Type| matches!(ty, Type::Nullable(_));
        let keeps_null = !is_nullable(first) || is_nullable(second);
        match (first.primitive(), second.primitive()) {
            _ if first == second => false,
            _ if first.without_nullable() == second.without_nullable() => keeps_null,
            (_, Some(Primitive::Object)) => true,
            (Some(a), Some(b)) => {
                let by_sign = a.is_signed() && b.is_integer() && !b.is_signed() && !b.widens_to(a);
                let by_width = a.widens_to(b) && keeps_null;
                by_width || by_sign
            }
            _ if second.external_name() == Some("Enum") => self.is_enum(first),
            _ => match (self.element_type(first), self.element_type(second)) {
                (Some(a), Some(b)) if a != b && first.external_name() == second.external_name() => {
                    self.is_better_target(&a, &b)
                }
                _ => (self.ancestor_like(first, second))
                    .is_some_and(|base| base != *first.without_nullable()),
            },
        }
    }

    /// `None` for a type that cannot be null.
    pub(super) fn null_fit(&self, wanted: &Type) -> Option<Fit> {
        match wanted {
            Type::Unknown | Type::Parameter(_) => Some(Fit::Unsure),
            _ if !is_plain_value(self, wanted) => Some(Fit::Converted),
            _ => self.has_conversion(wanted).then_some(Fit::Unsure),
        }
    }

    pub(super) fn constness(&self, expr: &Expr) -> Constness {
        let is_constant =
            |e| matches!(self.constness(e), Constness::Known(_) | Constness::Unfolded);
        let may_be_constant = |e| !matches!(self.constness(e), Constness::Variable);
        match &expr.kind {
            ExprKind::Literal(Constant::Integer(number, _)) => Constness::Known(*number),
            ExprKind::Unary(operator, inner) => match (operator, self.constness(inner)) {
                (Operator::Subtract, Constness::Known(number)) => Constness::Known(-number),
                (_, Constness::Known(_)) => Constness::Unfolded,
                (_, other) => other,
            },
            ExprKind::Member {
                member: Some(id), ..
            } if self[*id].modifiers.is_const || self[*id].kind == MemberKind::EnumMember => {
                Constness::Unfolded
            }
            ExprKind::Cast(inner) => self.constness(inner).unfolded(),
            ExprKind::Binary(_, left, right) if is_constant(right) => {
                self.constness(left).unfolded()
            }
            ExprKind::Conditional(_, then, _) if may_be_constant(then) => Constness::Possible,
            ExprKind::Local(_) | ExprKind::Switch(..) => Constness::Possible,
            _ => Constness::Variable,
        }
    }
}

impl Constness {
    fn unfolded(self) -> Self {
        match self {
            Self::Known(_) => Self::Unfolded,
            other => other,
        }
    }
}

/// A value type that is not nullable.
pub fn is_plain_value(index: &Index, ty: &Type) -> bool {
    match ty {
        Type::Primitive(_) | Type::Declared(..) | Type::External(_) => {
            *ty != Type::STRING && !index.is_reference_type(ty)
        }
        _ => false,
    }
}

/// The type of arithmetic: numbers are promoted, and other operands keep their type.
pub fn result_type(operator: Operator, left: &Expr, right: &Expr) -> Type {
    use Primitive::{Decimal, Double, Float, Int, Long, UInt, ULong};
    let number = |operand: &Expr| operand.ty.primitive().filter(|ty| ty.is_number());
    let (Some(a), Some(b)) = (number(left), number(right)) else {
        let is_date = |operand: &Expr| {
            let name = operand.ty.without_nullable().external_name();
            matches!(name, Some("DateTime" | "DateTimeOffset"))
        };
        return match operator {
            Operator::Subtract if is_date(right) => Type::named("TimeSpan", Vec::new()),
            Operator::Subtract if is_date(left) && right.ty == Type::Unknown => Type::Unknown,
            _ => left.ty.or(&right.ty),
        };
    };
    let is_shift = matches!(
        operator,
        Operator::ShiftLeft | Operator::ShiftRight | Operator::UnsignedShiftRight
    );
    let takes = |to: Primitive, operand: &Expr, from: Primitive| {
        let is_small = |value: &Constant| value.as_integer().is_some_and(|n| to.holds(n));
        let is_small_literal =
            from == Int && matches!(&operand.kind, ExprKind::Literal(value) if is_small(value));
        from == to || from.widens_to(to) || is_small_literal
    };
    let mut promotions = [Int, UInt, Long, ULong, Float, Double, Decimal].into_iter();
    let common = promotions.find(|&to| takes(to, left, a) && (is_shift || takes(to, right, b)));
    let ty = Type::Primitive(common.unwrap_or(a));
    match (&left.ty, &right.ty) {
        (Type::Nullable(_), _) | (_, Type::Nullable(_)) => ty.nullable(),
        _ => ty,
    }
}
