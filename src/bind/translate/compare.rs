//! C#'s comparisons, in which null equals null, and is neither less nor greater than anything.

use super::condition::{Condition, mirrored};
use super::dates;
use super::term::Term;
use super::value::{Kind, NULL, Value};
use crate::csharp::{Constant, Operator};
use crate::model::sort_distinct;

impl Value {
    pub fn equals(&self, other: &Self) -> Option<Condition> {
        self.compare(Operator::Equal, other)
    }

    pub fn compare(&self, operator: Operator, other: &Self) -> Option<Condition> {
        match operator {
            Operator::NotEqual => Some(self.equals(other)?.not()),
            _ => self.passes(&|left| other.passes(&|right| compare(left, operator, right))),
        }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Instance(_))
    }
}

fn compare(left: &Value, operator: Operator, right: &Value) -> Option<Condition> {
    let is_equality = operator == Operator::Equal;
    match (left, right) {
        (_, &Value::Constant(Constant::Null)) if is_equality => left.is_null(),
        _ if *left == NULL && is_equality => right.is_null(),
        _ if *left == NULL || *right == NULL => Some(Condition::Always(false)),
        _ if left.is_fixed() && right.is_fixed() => {
            fixed(left, operator, right).map(Condition::Always)
        }
        _ if left.is_fixed() => compare(right, mirrored(operator), left),
        (Value::Truth(holds, fails), Value::Constant(Constant::Bool(truth))) => {
            Some(if *truth { holds } else { fails }.clone())
        }
        (Value::Scalar(term, Kind::Coded(codes)), _) if right.is_fixed() => {
            let mut stored = Vec::new();
            for (value, literal) in codes {
                stored.extend(fixed(value, operator, right)?.then(|| literal.clone()));
            }
            sort_distinct(&mut stored);
            // Flags that are joined, or a number with no name, are stored as something else.
            (!stored.is_empty()).then(|| Condition::among(term, stored, true))
        }
        (Value::Scalar(term, Kind::Length), Value::Constant(limit)) => {
            let operator = match (operator, limit.as_integer()?) {
                (Operator::GreaterOrEqual, 1) => Operator::Greater,
                (Operator::Less, 1) => Operator::Equal,
                (_, 0) => operator,
                _ => return None,
            };
            Some(Condition::compare(term, operator, &Term::number(0)))
        }
        (Value::Span(from, to), Value::Duration(..)) => {
            to.compare(operator, &dates::add(from, right)?)
        }
        _ => scalars(left, operator, right),
    }
}

fn fixed(left: &Value, operator: Operator, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Constant(a), Value::Constant(b)) => {
            Some(a.binary(operator, b)? == Constant::Bool(true))
        }
        (Value::Instance(a), Value::Instance(b)) if operator == Operator::Equal => Some(a == b),
        _ => None,
    }
}

fn scalars(left: &Value, operator: Operator, right: &Value) -> Option<Condition> {
    let (left, right) = (left.scalar()?, right.scalar()?);
    let (left, right) = (
        dates::beside(left.clone(), &right.1),
        dates::beside(right, &left.1),
    );
    let ((a, b), kind) = ((left.0, right.0), left.1.common(right.1)?);
    if operator != Operator::Equal {
        let is_ordered = matches!(
            kind,
            Kind::Number(..) | Kind::Day | Kind::Time | Kind::Instant
        );
        return is_ordered.then(|| match count_as_any(&a, operator, &b) {
            Some(condition) => condition,
            None => Condition::compare(&a, operator, &b),
        });
    }
    let both_null = Condition::all([a.is_null(), b.is_null()]);
    let equal =
        count_as_any(&a, operator, &b).unwrap_or_else(|| Condition::compare(&a, operator, &b));
    Some(Condition::any([equal, both_null]))
}

/// `Lines.Count > 0` asks only whether there is a row.
fn count_as_any(count: &Term, operator: Operator, limit: &Term) -> Option<Condition> {
    let Term::Total(source, condition, None) = count else {
        return None;
    };
    let any = Condition::within(source, (**condition).clone());
    match operator {
        Operator::Greater if *limit == Term::number(0) => Some(any),
        Operator::GreaterOrEqual if *limit == Term::number(1) => Some(any),
        Operator::Equal if *limit == Term::number(0) => Some(any.not()),
        _ => None,
    }
}
