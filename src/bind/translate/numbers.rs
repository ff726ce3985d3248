//! Arithmetic, with the casts that make SQL Server work it out as C# does.

use super::term::Term;
use super::value::{Held, INTEGER, Kind, Numeric, Value};
use crate::csharp::{Constant, Operator, Primitive, Type};
use crate::model::Literal;

/// Holds any `money`, and keeps more places in a product or a quotient.
const WIDE_MONEY: &str = "decimal(19,4)";

/// A number with a fraction or a suffix, as C# writes it.
pub fn real(written: &str, ty: &Type) -> Option<Value> {
    let digits = written
        .trim_end_matches(char::is_alphabetic)
        .replace('_', "");
    let (term, held) = match digits.parse::<i32>() {
        Ok(whole) => (Term::number(whole.into()), Held::Integer),
        Err(_) if digits.contains(['e', 'E']) => (Term::Word(digits), Held::Float),
        Err(_) => (Term::Word(digits), Held::Decimal),
    };
    Some(Value::Scalar(term, Kind::Number(Numeric::of(ty)?, held)))
}

fn number(value: &Value) -> Option<(Term, Numeric, Held)> {
    match value.scalar()? {
        (term, Kind::Number(numeric, held)) => Some((term, numeric, held)),
        _ => None,
    }
}

/// The term of a value that C# and SQL both take for a whole number.
pub fn whole(value: &Value) -> Option<Term> {
    match number(value)? {
        (term, _, Held::Narrow | Held::Integer) => Some(term),
        _ => None,
    }
}

pub fn negated(value: &Value) -> Option<Value> {
    match (value, number(value)?) {
        (Value::Scalar(_, kind), (Term::Word(digits), ..)) if !digits.starts_with('-') => Some(
            Value::Scalar(Term::Word(format!("-{digits}")), kind.clone()),
        ),
        (Value::Scalar(_, kind), (Term::Literal(Literal::Number(own)), ..)) => {
            Some(Value::Scalar(Term::number(-own), kind.clone()))
        }
        _ => binary(
            &Value::Constant(Constant::int(-1)),
            Operator::Multiply,
            value,
        ),
    }
}

pub fn binary(left: &Value, operator: Operator, right: &Value) -> Option<Value> {
    if let (Value::Constant(a), Value::Constant(b)) = (left, right) {
        return a.binary(operator, b).map(Value::Constant);
    }
    let ((mut a, first, mut x), (mut b, second, mut y)) = (number(left)?, number(right)?);
    let numeric = first.max(second);
    let symbol = match operator {
        Operator::Add => '+',
        Operator::Subtract => '-',
        Operator::Multiply => '*',
        Operator::Divide => '/',
        Operator::Remainder if x.max(y) != Held::Float => '%',
        Operator::BitAnd => '&',
        Operator::BitOr => '|',
        Operator::BitXor => '^',
        _ => return None,
    };
    if numeric == Numeric::Integer && !matches!(symbol, '+' | '-' | '*') {
        for (term, held) in [(&mut a, &mut x), (&mut b, &mut y)] {
            if *held > Held::Integer {
                (*term, *held) = (term.clone().cast("bigint"), Held::Integer);
            }
        }
    }
    (a, x) = match (symbol, x.max(y), numeric) {
        ('/', Held::Narrow | Held::Integer, Numeric::Decimal) => {
            (Term::Word("1.0".to_owned()).infix('*', a), Held::Decimal)
        }
        ('/', Held::Narrow | Held::Integer, Numeric::Float) => (a.cast("float"), Held::Float),
        (_, Held::Narrow, _) => (a.cast("int"), Held::Integer),
        ('/', Held::Money, _) => (a.cast(WIDE_MONEY), Held::Decimal),
        ('*', Held::Money, _) if x == y => (a.cast(WIDE_MONEY), Held::Decimal),
        _ => (a, x),
    };
    // SQL may divide before it looks at the test that guards against zero.
    if matches!(symbol, '/' | '%') && b.reads_a_row() {
        b = Term::Call("NULLIF", vec![b, Term::number(0)]);
    }
    Some(Value::Scalar(
        a.infix(symbol, b),
        Kind::Number(numeric, x.max(y)),
    ))
}

/// Whether C# multiplies by this type with more room than an `int` has.
pub fn is_wide(ty: &Type) -> bool {
    matches!(ty.primitive(), Some(Primitive::Long | Primitive::ULong))
        || Numeric::of(ty).is_some_and(|own| own != Numeric::Integer)
}

/// SQL Server would overflow in `Gigabytes * 1073741824`, since it takes both for an `int`.
pub fn wide_product(mut left: Value, mut right: Value) -> Option<Value> {
    let is_cast = |term: &Term| matches!(term, Term::Cast(_, "bigint"));
    if [&left, &right]
        .iter()
        .all(|side| whole(side).is_some_and(|term| !is_cast(&term)))
    {
        let side = if whole(&left)?.reads_a_row() {
            &mut left
        } else {
            &mut right
        };
        let (term, numeric, _) = number(side)?;
        if term.reads_a_row() {
            *side = Value::Scalar(term.cast("bigint"), Kind::Number(numeric, Held::Integer));
        }
    }
    binary(&left, Operator::Multiply, &right)
}

/// A cast to a whole number, which drops the fraction.
pub fn truncated(value: Value, to: Primitive) -> Option<Value> {
    let name = match to {
        Primitive::Long => "bigint",
        _ => "int",
    };
    match &value {
        Value::Constant(constant) => constant.cast(to).map(Value::Constant),
        Value::Scalar(_, Kind::Coded(_)) => Some(value),
        _ => match number(&value)? {
            (term, Numeric::Integer, Held::Narrow | Held::Integer) if to == Primitive::Long => {
                Some(Value::Scalar(term.cast(name), INTEGER))
            }
            (_, Numeric::Integer, _) => to.is_integer().then_some(value),
            _ if !matches!(to, Primitive::Int | Primitive::Long) => None,
            // A cast of `money` rounds.
            (term, _, Held::Money) => {
                Some(Value::Scalar(term.cast(WIDE_MONEY).cast(name), INTEGER))
            }
            (term, ..) => Some(Value::Scalar(term.cast(name), INTEGER)),
        },
    }
}

/// A method of `Math`. `Round` is not among them, since C# takes a half to the even digit.
pub fn math(name: &str, arguments: &[Value]) -> Option<Value> {
    let function = match (name, arguments) {
        ("Max" | "Min", [a, b]) => {
            let operator = if name == "Max" {
                Operator::Greater
            } else {
                Operator::Less
            };
            let choice = Value::choice(a.compare(operator, b)?, a.clone(), b.clone());
            let (term, kind) = choice.scalar()?;
            return Some(Value::Scalar(term, kind));
        }
        ("Abs", [_]) => "ABS",
        ("Floor", [_]) => "FLOOR",
        ("Ceiling", [_]) => "CEILING",
        _ => return None,
    };
    let (term, kind) = arguments[0].scalar()?;
    Some(Value::Scalar(Term::Call(function, vec![term]), kind))
}

/// `Math.Round` with `MidpointRounding.AwayFromZero`.
pub fn rounded(value: &Value, places: &Value) -> Option<Value> {
    let (term, Numeric::Decimal, held) = number(value)? else {
        return None;
    };
    let call = Term::Call("ROUND", vec![term, whole(places)?]);
    Some(Value::Scalar(call, Kind::Number(Numeric::Decimal, held)))
}
