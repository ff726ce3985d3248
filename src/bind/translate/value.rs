//! What a C# expression stands for, in terms of a row.

use super::condition::Condition;
use super::term::{Source, Term};
use crate::csharp::{Constant, MemberId, Primitive, Type};
use crate::model::Literal;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// An enum's member is its number.
    Constant(Constant),
    /// A member of an enum-like class.
    Instance(MemberId),
    Scalar(Term, Kind),
    /// Where a `bool` is true, and where it is false. It is null in the other rows.
    Truth(Condition, Condition),
    Choice(Condition, Box<Value>, Box<Value>),
    Row(Row),
    /// The rows that meet a condition: those of a navigation, or else those of the whole table.
    Rows(Row, Option<Box<Source>>, Condition),
    List(Vec<Value>),
    /// The time from one date to another.
    Span(Box<Value>, Box<Value>),
    /// A whole number of days, hours or the like.
    Duration(&'static str, Term),
}

/// What C# takes a term for.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// With the type that it has in SQL, which may work out sums and quotients otherwise.
    Number(Numeric, Held),
    Bool,
    Text,
    Guid,
    /// A date, which SQL holds with no time of day.
    Day,
    Time,
    /// A `DateTimeOffset`.
    Instant,
    /// The length of a text in bytes, which tells only whether it has any characters.
    Length,
    /// Each value in C#, with what is stored for it.
    Coded(Vec<(Value, Literal)>),
    /// Nothing is known but whether it is NULL.
    Opaque,
}

/// Each widens to those after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numeric {
    Integer,
    Decimal,
    Float,
}

/// In the order of SQL Server's precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    /// Less than an `int`.
    Narrow,
    Integer,
    Money,
    Decimal,
    Float,
}

/// An object of a mapped class.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// A position among the placed entities.
    pub entity: usize,
    /// As `Cell::path`.
    pub path: String,
    /// The references that lead to it from a row in scope.
    pub via: Vec<Source>,
    /// It is a part of its owner's row.
    pub is_owned: bool,
}

pub const INTEGER: Kind = Kind::Number(Numeric::Integer, Held::Integer);
pub const NULL: Value = Value::Constant(Constant::Null);

impl Numeric {
    pub fn of(ty: &Type) -> Option<Self> {
        match ty.primitive()? {
            Primitive::Decimal => Some(Self::Decimal),
            Primitive::Float | Primitive::Double => Some(Self::Float),
            other => other.is_integer().then_some(Self::Integer),
        }
    }
}

impl Row {
    /// A value of this row, as the row in scope sees it.
    pub fn reach(&self, term: Term) -> Term {
        let outward = self.via.iter().rev();
        outward.fold(term, |term, source| {
            Term::Select(Box::new(source.clone()), Box::new(term))
        })
    }

    /// Where the row exists and meets the condition.
    pub fn meets(&self, condition: Condition) -> Condition {
        let outward = self.via.iter().rev();
        outward.fold(condition, |inner, source| Condition::within(source, inner))
    }
}

impl Value {
    /// A `bool` that is never null.
    pub fn test(holds: Condition) -> Self {
        let fails = holds.not();
        Self::Truth(holds, fails)
    }

    pub fn choice(when: Condition, then: Self, otherwise: Self) -> Self {
        match when {
            Condition::Always(false) => otherwise,
            Condition::Always(true) => then,
            _ if then == otherwise => then,
            _ => Self::Choice(when, Box::new(then), Box::new(otherwise)),
        }
    }

    /// `self ?? fallback`
    pub fn or_else(self, fallback: Self) -> Option<Self> {
        Some(match (&self, &fallback) {
            (Self::Truth(holds, _), Self::Constant(Constant::Bool(false))) => {
                Self::test(holds.clone())
            }
            (Self::Truth(_, fails), Self::Constant(Constant::Bool(true))) => {
                Self::test(fails.not())
            }
            _ => Self::choice(self.is_null()?, fallback, self),
        })
    }

    /// The same choices, with each outcome changed.
    pub fn map(self, change: &dyn Fn(Self) -> Option<Self>) -> Option<Self> {
        match self {
            Self::Choice(when, then, otherwise) => Some(Self::choice(
                when,
                then.map(change)?,
                otherwise.map(change)?,
            )),
            _ => change(self),
        }
    }

    /// Where its outcome passes a test.
    pub fn passes(&self, test: &dyn Fn(&Self) -> Option<Condition>) -> Option<Condition> {
        match self {
            Self::Choice(when, then, otherwise) => {
                Some(when.choose(then.passes(test)?, otherwise.passes(test)?))
            }
            _ => test(self),
        }
    }

    pub fn is_null(&self) -> Option<Condition> {
        self.passes(&|value| match value {
            Self::Scalar(term, _) | Self::Duration(_, term) => Some(term.is_null()),
            Self::Truth(holds, fails) => Some(Condition::all([holds.not(), fails.not()])),
            Self::Row(row) => (!row.is_owned).then(|| row.meets(Condition::Always(true)).not()),
            Self::Rows(_, Some(source), _) => Some(source.outer.is_null()),
            Self::Span(from, to) => Some(Condition::any([from.is_null()?, to.is_null()?])),
            _ => Some(Condition::Always(*value == NULL)),
        })
    }

    /// Where a `bool` has this value.
    pub fn is(&self, truth: bool) -> Option<Condition> {
        self.equals(&Self::Constant(Constant::Bool(truth)))
    }

    pub fn scalar(&self) -> Option<(Term, Kind)> {
        match self {
            Self::Scalar(term, kind) => Some((term.clone(), kind.clone())),
            Self::Constant(constant) => {
                let kind = match constant {
                    Constant::Bool(_) => Kind::Bool,
                    Constant::Text(_) | Constant::Integer(_, Primitive::Char) => Kind::Text,
                    // SQL Server reads a longer number as a decimal.
                    _ if i32::try_from(constant.as_integer()?).is_err() => {
                        Kind::Number(Numeric::Integer, Held::Decimal)
                    }
                    _ => INTEGER,
                };
                Some((Term::Literal(constant.stored()?), kind))
            }
            Self::Choice(when, then, otherwise) => {
                let case = |when, a, b| Term::Case(Box::new(when), Box::new(a), Box::new(b));
                if **then == NULL || **otherwise == NULL {
                    let (when, value) = match **then == NULL {
                        true => (when.not(), otherwise),
                        false => (when.clone(), then),
                    };
                    let (term, kind) = value.scalar()?;
                    let is_implied = when == term.is_null().not();
                    let term = if is_implied {
                        term
                    } else {
                        case(when, term, Term::Null)
                    };
                    return Some((term, kind));
                }
                let ((a, first), (b, second)) = (then.scalar()?, otherwise.scalar()?);
                Some((case(when.clone(), a, b), first.common(second)?))
            }
            _ => None,
        }
    }

    /// As a variable of this type holds it, which makes a whole number a real one.
    pub fn held_as(self, ty: &Type) -> Option<Self> {
        let Some(wider) = Numeric::of(ty).filter(|own| *own != Numeric::Integer) else {
            return Some(self);
        };
        self.map(&|value| match value.scalar() {
            Some((term, Kind::Number(_, held))) => {
                Some(Self::Scalar(term, Kind::Number(wider, held)))
            }
            _ => (value == NULL).then_some(value),
        })
    }

    /// Calls `visit` on each term in it.
    pub fn walk<'t>(&'t self, visit: &mut dyn FnMut(&'t Term)) {
        match self {
            Self::Constant(_) | Self::Instance(_) | Self::Row(_) => visit(&Term::Null),
            Self::Scalar(term, _) | Self::Duration(_, term) => term.walk(visit),
            Self::Truth(holds, fails) => {
                holds.walk(visit);
                fails.walk(visit);
            }
            Self::Choice(when, then, otherwise) => {
                when.walk(visit);
                then.walk(visit);
                otherwise.walk(visit);
            }
            Self::Rows(.., condition) => condition.walk(visit),
            Self::List(items) => items.iter().for_each(|item| item.walk(visit)),
            Self::Span(from, to) => {
                from.walk(visit);
                to.walk(visit);
            }
        }
    }
}

impl Kind {
    /// The kind that two values are compared or chosen as.
    pub fn common(self, other: Self) -> Option<Self> {
        match (&self, &other) {
            (Self::Number(a, x), Self::Number(b, y)) => Some(Self::Number(*a.max(b), *x.max(y))),
            (Self::Day, Self::Time) | (Self::Time, Self::Day) => Some(Self::Time),
            (Self::Opaque | Self::Length, _) => None,
            _ => (self == other).then_some(self),
        }
    }
}
