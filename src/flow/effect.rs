//! What code does with values. C#, T-SQL and library rows all come down to these.

use std::sync::Arc;

use super::value::{Blind, Form, Place, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Action {
    /// `subject = object`, where the subject is columns and members.
    Store,
    /// `(object)subject`, where the subject is in this form, and is known to be below any bound.
    /// To a class, it fills the members by name from the subject's rows.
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
    /// The subject goes where it cannot be followed.
    Lose(Arc<Blind>),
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
