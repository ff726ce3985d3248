//! What code does with values. C#, T-SQL and library rows all come down to these.

use std::sync::Arc;

use super::value::{Blind, Form, Place, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Action {
    /// `subject = object`, where the subject is columns and members.
    Store,
    /// `(object)subject`, with the form that the subject is in, and any bound that it is known to
    /// be below: 5 in `if (n < 5) s = (State)n`. A cast to a class fills its members by name from
    /// the subject's rows.
    Cast(Form, Option<i64>),
    /// A mapper fills the members of the object's type from those of the subject's.
    Pair,
    /// `subject == object`
    Test,
    /// `subject & object`
    Mask,
    /// The keys of a join.
    Join,
    /// `subject.Add(object)`
    Put,
    /// The subject is SQL, and the object has its parameters.
    Run,
    /// `subject(object)`
    Invoke,
    /// The subject is taken as so many of this unit. With `false`, that only suggests the unit.
    Measure(Arc<str>, bool),
    /// The subject is read as the object's JSON. With `false`, perhaps only in rows of one kind.
    Parse(bool),
    /// The subject goes where it cannot be followed.
    Lose(Arc<Blind>),
}

/// For which of a column's values some code may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Those in rows of one kind.
    OneKind,
    /// The texts that pass a test, or that raise no error.
    SomeTexts,
    All,
}

impl Action {
    /// What it still proves in code of this reach.
    pub fn within(&self, reach: Reach) -> Self {
        match self {
            Self::Measure(unit, _) if reach == Reach::OneKind => Self::Measure(unit.clone(), false),
            Self::Parse(_) if reach != Reach::All => Self::Parse(false),
            _ => self.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Effect {
    pub action: Action,
    pub subject: Value,
    pub object: Value,
    /// Entries of what other columns of the row are known to hold.
    pub row: Value,
    pub place: Place,
    /// The outermost call that it has been applied at.
    pub caller: Option<Place>,
    pub is_by_sql: bool,
    /// A binder or a serialiser fills the whole object, and no code names this member.
    pub is_wholesale: bool,
}

impl Effect {
    pub fn new(action: Action, subject: Value, object: Value, place: Place) -> Self {
        Self {
            action,
            subject,
            object,
            row: Value::NOTHING,
            place,
            caller: None,
            is_by_sql: false,
            is_wholesale: false,
        }
    }

    /// Another effect, that this one leads to.
    pub fn causing(&self, action: Action, subject: Value, object: Value) -> Self {
        Self {
            action,
            subject,
            object,
            row: self.row.clone(),
            ..*self
        }
    }

    /// Whether it depends on an input, and so must be applied again at each call.
    pub fn is_open(&self) -> bool {
        self.subject.has_input() || self.object.has_input()
    }

    /// What it does, wherever it is.
    pub fn key(&self) -> (Action, Value, Value) {
        (
            self.action.clone(),
            self.subject.clone(),
            self.object.clone(),
        )
    }
}
