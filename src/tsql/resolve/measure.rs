//! `DATEADD`, which takes a number as so many of a unit.

use super::{Fact, Resolver, Value};
use crate::model::{Literal, is_among, unit_before_scaling};
use crate::tsql::ast::Expr;

/// The parts of a date, by their spellings. To `DATEADD` a day of the week or of the year is a day.
const UNITS: [(&str, &str); 11] = [
    ("years", "YEAR YY YYYY"),
    ("quarters", "QUARTER QQ Q"),
    ("months", "MONTH MM M"),
    ("weeks", "WEEK WK WW"),
    ("days", "DAY DD D DAYOFYEAR DY Y WEEKDAY DW W"),
    ("hours", "HOUR HH"),
    ("minutes", "MINUTE MI N"),
    ("seconds", "SECOND SS S"),
    ("milliseconds", "MILLISECOND MS"),
    ("microseconds", "MICROSECOND MCS"),
    ("nanoseconds", "NANOSECOND NS"),
];

impl<'a> Resolver<'a> {
    /// `None` for any other expression.
    pub(super) fn date_add(&mut self, expr: &Expr) -> Option<Value<'a>> {
        let (name, [Expr::Column(part), amount, date]) = expr.as_builtin()? else {
            return None;
        };
        let ("DATEADD", [part]) = (&*name, &part[..]) else {
            return None;
        };
        let part = part.to_ascii_uppercase();
        let (unit, _) = UNITS.iter().find(|(_, names)| is_among(names, &part))?;
        let (amount, factor) = without_factor(amount);
        let value = self.value(amount);
        self.value(date);
        let measured = unit_before_scaling(unit, factor).map(|unit| Fact::Measured {
            value,
            unit: unit.to_owned(),
            proves: factor.abs() == 1,
        });
        self.facts.extend(measured);
        Some(Value::computed())
    }
}

fn without_factor(expr: &Expr) -> (&Expr, i128) {
    let number = |expr: &Expr| match expr.literal()? {
        Literal::Number(number) => Some(number),
        Literal::Text(_) => None,
    };
    let (inner, factor) = match expr {
        Expr::Unary('-', inner) => (&**inner, -1),
        Expr::Arithmetic(first, rest) => match (number(first), &rest[..]) {
            (Some(0), [('-', inner)]) => (inner, -1),
            (Some(factor), [('*', inner)]) => (inner, factor),
            (None, [('*', last)]) if let Some(factor) = number(last) => (&**first, factor),
            _ => return (expr, 1),
        },
        _ => return (expr, 1),
    };
    let (amount, more) = without_factor(inner);
    (amount, factor.saturating_mul(more).max(-i128::MAX))
}
