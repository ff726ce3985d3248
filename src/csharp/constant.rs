//! Compile-time values, and C#'s operators on them.

use super::{Operator, Primitive};
use crate::model::Literal;

/// Concatenating a constant with itself a few dozen times would otherwise exhaust memory.
const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    Null,
    Bool(bool),
    /// An integer, a `char` or an enum's number, with the type that sets its width.
    Integer(i128, Primitive),
    Text(String),
}

impl Constant {
    pub fn int(value: i128) -> Self {
        Self::Integer(value, Primitive::Int)
    }

    pub fn as_integer(&self) -> Option<i128> {
        match self {
            Self::Integer(value, _) => Some(*value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// What `ToString()` gives.
    pub fn display(&self) -> Option<String> {
        Some(match self {
            Self::Null => String::new(),
            Self::Bool(value) => if *value { "True" } else { "False" }.to_owned(),
            Self::Integer(code, Primitive::Char) => char::from_u32(*code as u32)?.to_string(),
            Self::Integer(value, _) => value.to_string(),
            Self::Text(text) => text.clone(),
        })
    }

    /// The value as a column would store it.
    pub fn stored(&self) -> Option<Literal> {
        match self {
            Self::Null => None,
            Self::Bool(value) => Some(Literal::Number((*value).into())),
            Self::Integer(_, Primitive::Char) | Self::Text(_) => self.display().map(Literal::Text),
            Self::Integer(value, _) => Some(Literal::Number(*value)),
        }
    }

    /// An unchecked cast.
    pub fn cast(&self, to: Primitive) -> Option<Self> {
        match (self, to) {
            (Self::Integer(value, _), _) if to != Primitive::Object => wrapped(*value, to),
            (_, Primitive::Object)
            | (Self::Null, _)
            | (Self::Text(_), Primitive::String)
            | (Self::Bool(_), Primitive::Bool) => Some(self.clone()),
            _ => None,
        }
    }

    pub fn unary(&self, operator: Operator) -> Option<Self> {
        let (value, ty) = match (self, operator) {
            (Self::Bool(value), Operator::Not) => return Some(Self::Bool(!value)),
            (Self::Integer(value, ty), _) => (*value, widened(*ty)),
            _ => return None,
        };
        match (operator, ty) {
            (Operator::Add, _) => wrapped(value, ty),
            (Operator::Complement, _) => wrapped(!value, ty),
            // The literal in `-2147483648` is a uint, and yet the whole is an int.
            (Operator::Subtract, Primitive::UInt) if value == 1 << 31 => Some(Self::int(-value)),
            (Operator::Subtract, Primitive::Int) => wrapped(-value, ty),
            (Operator::Subtract, _) => wrapped(-value, Primitive::Long),
            _ => None,
        }
    }

    pub fn binary(&self, operator: Operator, right: &Self) -> Option<Self> {
        match (self, operator, right) {
            (Self::Integer(a, a_type), _, Self::Integer(b, b_type)) => {
                integer_operation((*a, *a_type), operator, (*b, *b_type))
            }
            (Self::Null, Operator::Coalesce, _) => Some(right.clone()),
            (_, Operator::Coalesce, _) => Some(self.clone()),
            (_, Operator::Equal, _) => Some(Self::Bool(self == right)),
            (_, Operator::NotEqual, _) => Some(Self::Bool(self != right)),
            (Self::Text(_), Operator::Add, _) | (_, Operator::Add, Self::Text(_)) => {
                let text = self.display()? + &right.display()?;
                (text.len() <= MAX_TEXT_BYTES).then_some(Self::Text(text))
            }
            (Self::Bool(a), _, Self::Bool(b)) => match operator {
                Operator::And | Operator::BitAnd => Some(Self::Bool(a & b)),
                Operator::Or | Operator::BitOr => Some(Self::Bool(a | b)),
                Operator::BitXor => Some(Self::Bool(a ^ b)),
                _ => None,
            },
            _ => None,
        }
    }
}

type Operand = (i128, Primitive);

fn integer_operation(left: Operand, operator: Operator, right: Operand) -> Option<Constant> {
    let (a, b) = (left.0, right.0);
    let truth = |holds| Some(Constant::Bool(holds));
    let value = match operator {
        Operator::ShiftLeft | Operator::ShiftRight | Operator::UnsignedShiftRight => {
            return shifted(left, operator, b);
        }
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide => a.checked_div(b)?,
        Operator::Remainder => a.checked_rem(b)?,
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::Coalesce => a,
        Operator::Equal => return truth(a == b),
        Operator::NotEqual => return truth(a != b),
        Operator::Less => return truth(a < b),
        Operator::LessOrEqual => return truth(a <= b),
        Operator::Greater => return truth(a > b),
        Operator::GreaterOrEqual => return truth(a >= b),
        _ => return None,
    };
    wrapped(value, common_type(left, right))
}

/// The left operand alone sets the width, and the count is masked to it.
fn shifted((value, ty): Operand, operator: Operator, count: i128) -> Option<Constant> {
    let ty = widened(ty);
    let bits = match ty {
        Primitive::Long | Primitive::ULong => 64,
        _ => 32,
    };
    let count = count & (bits - 1);
    let result = match operator {
        Operator::ShiftLeft => value << count,
        Operator::ShiftRight => value >> count,
        _ => (value & ((1 << bits) - 1)) >> count,
    };
    wrapped(result, ty)
}

fn widened(ty: Primitive) -> Primitive {
    match ty {
        Primitive::UInt | Primitive::Long | Primitive::ULong => ty,
        _ => Primitive::Int,
    }
}

fn common_type(left: Operand, right: Operand) -> Primitive {
    let either = |ty| left.1 == ty || right.1 == ty;
    if either(Primitive::ULong) {
        Primitive::ULong
    } else if either(Primitive::Long) {
        Primitive::Long
    } else if !either(Primitive::UInt) {
        Primitive::Int
    } else if left.0 < 0 || right.0 < 0 {
        Primitive::Long
    } else {
        Primitive::UInt
    }
}

fn wrapped(value: i128, ty: Primitive) -> Option<Constant> {
    let (least, greatest) = ty.range()?;
    let value = value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least;
    Some(Constant::Integer(value, ty))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn apply(a: i128, operator: Operator, b: i128, ty: Primitive) -> Option<i128> {
        let result = Constant::Integer(a, ty).binary(operator, &Constant::Integer(b, ty));
        result?.as_integer()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn int_operators_wrap_as_the_machine_does(a: i32, b: i32) {
            let expected = [
                (Operator::Add, Some(a.wrapping_add(b))),
                (Operator::Multiply, Some(a.wrapping_mul(b))),
                (Operator::Divide, a.checked_div(b)),
                (Operator::Remainder, a.checked_rem(b)),
                (Operator::ShiftLeft, Some(a.wrapping_shl(b as u32))),
                (Operator::ShiftRight, Some(a.wrapping_shr(b as u32))),
                (Operator::UnsignedShiftRight, Some((a as u32).wrapping_shr(b as u32) as i32)),
            ];
            for (operator, want) in expected {
                let got = apply(a.into(), operator, b.into(), Primitive::Int);
                prop_assert_eq!(got, want.map(i128::from), "{:?}", operator);
            }
        }

        #[test]
        fn ulong_operators_wrap_as_the_machine_does(a: u64, b: u64) {
            let expected = [
                (Operator::Subtract, a.wrapping_sub(b)),
                (Operator::Multiply, a.wrapping_mul(b)),
                (Operator::ShiftLeft, a.wrapping_shl(b as u32)),
                (Operator::BitXor, a ^ b),
            ];
            for (operator, want) in expected {
                let got = apply(a.into(), operator, b.into(), Primitive::ULong);
                prop_assert_eq!(got, Some(i128::from(want)), "{:?}", operator);
            }
        }
    }
}
