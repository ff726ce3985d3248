//! A value in T-SQL, and where it is NULL.

use super::condition::Condition;
use crate::model::{Column, Literal, TypeFamily};

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Null,
    Literal(Literal),
    /// As it is printed: a number with a fraction, or a part of a date.
    Word(String),
    Column(Cell),
    /// A function that gives NULL when an argument is NULL.
    Call(&'static str, Vec<Term>),
    Concat(Vec<Term>),
    Infix(Box<Term>, char, Box<Term>),
    Cast(Box<Term>, &'static str),
    Case(Box<Condition>, Box<Term>, Box<Term>),
    /// A value of the one row that the source has at most.
    Select(Box<Source>, Box<Term>),
    /// The sum of a value over some of the source's rows, or else their number.
    Total(Box<Source>, Box<Condition>, Option<Box<Term>>),
}

/// A column of one row.
#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    /// The navigations that lead to the row. Empty for the row that is described.
    pub path: String,
    pub name: String,
    pub nullable: bool,
    pub is_bit: bool,
    pub case_sensitive: bool,
}

/// The rows that a navigation leads to: those of `table` where `key` is `outer`.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// A position in `Schema::tables`.
    pub table: usize,
    pub key: Cell,
    pub outer: Term,
    /// What else its rows must meet.
    pub only: Condition,
    /// It has exactly one row wherever `outer` is not NULL.
    pub is_certain: bool,
}

impl Cell {
    pub fn of(column: &Column, path: &str) -> Self {
        Self {
            path: path.to_owned(),
            name: column.name.clone(),
            nullable: column.nullable,
            is_bit: column.family() == Some(TypeFamily::Bit),
            case_sensitive: column.case_sensitive,
        }
    }
}

impl Term {
    pub fn number(number: i128) -> Self {
        Self::Literal(Literal::Number(number))
    }

    pub fn infix(self, operator: char, right: Self) -> Self {
        Self::Infix(Box::new(self), operator, Box::new(right))
    }

    pub fn cast(self, to: &'static str) -> Self {
        Self::Cast(Box::new(self), to)
    }

    pub fn is_null(&self) -> Condition {
        match self {
            Self::Null => Condition::Always(true),
            Self::Column(cell) if cell.nullable => Condition::Null(self.clone(), true),
            Self::Case(when, then, otherwise) => when.choose(then.is_null(), otherwise.is_null()),
            Self::Select(source, value) => Condition::within(source, value.is_null().not()).not(),
            _ => Condition::any(self.operands().into_iter().map(Self::is_null)),
        }
    }

    /// Whether it is NULL wherever `other` is.
    pub fn needs(&self, other: &Self) -> bool {
        self == other || self.operands().iter().any(|own| own.needs(other))
    }

    /// The terms that make this one NULL.
    fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Infix(left, _, right) => vec![left, right],
            Self::Cast(inner, _) => vec![inner],
            Self::Select(source, _) => vec![&source.outer],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on this term and on each one inside it.
    pub fn walk<'t>(&'t self, visit: &mut dyn FnMut(&'t Self)) {
        visit(self);
        match self {
            Self::Concat(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Case(when, then, otherwise) => {
                when.walk(visit);
                then.walk(visit);
                otherwise.walk(visit);
            }
            Self::Select(source, value) => {
                source.outer.walk(visit);
                value.walk(visit);
            }
            Self::Total(source, condition, value) => {
                source.outer.walk(visit);
                condition.walk(visit);
                value.iter().for_each(|value| value.walk(visit));
            }
            _ => self.operands().into_iter().for_each(|own| own.walk(visit)),
        }
    }

    pub fn has(&self, is_wanted: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |term| found |= is_wanted(term));
        found
    }

    pub fn reads_a_row(&self) -> bool {
        self.has(|term| matches!(term, Self::Column(_)))
    }
}
