//! What is set for one table or column, under the library's own names, which callbacks use.

use std::collections::BTreeMap;

use crate::csharp::eval::Value;
use crate::csharp::{Constant, Type, TypeId};
use crate::model::Location;

/// A class, or one of its members by name.
pub type Subject = (TypeId, Option<String>);

#[derive(Clone, Default)]
pub struct Settings<'i> {
    /// For a fluent builder, what it configures.
    pub subject: Option<Subject>,
    values: BTreeMap<String, Value<'i>>,
    /// The other values that a setting may have, each with the code that may give it.
    rivals: BTreeMap<String, Vec<(Value<'i>, Location)>>,
}

impl<'i> Settings<'i> {
    pub fn of(values: impl IntoIterator<Item = (&'static str, Value<'i>)>) -> Self {
        let values = values.into_iter();
        Self {
            values: values.map(|(name, value)| (name.into(), value)).collect(),
            ..Self::default()
        }
    }

    pub fn set(&mut self, name: &str, value: Value<'i>) {
        self.rivals.remove(name);
        self.values.insert(name.to_owned(), value);
    }

    /// Sets a value that is known and certain. Any other is kept as a rival of the earlier one.
    pub fn offer(&mut self, name: &str, value: Value<'i>, is_certain: bool, by: &Location) {
        if is_certain && value.is_known() {
            self.set(name, value);
        } else if self.get(name).equals(&value) != Some(true) {
            let rivals = self.rivals.entry(name.to_owned()).or_default();
            rivals.push((value, by.clone()));
        }
    }

    /// Takes whatever the later ones set.
    pub fn overlay(&mut self, later: &Self) {
        for (name, value) in &later.values {
            self.set(name, value.clone());
        }
        self.rivals.extend(later.rivals.clone());
    }

    pub fn get(&self, name: &str) -> Value<'i> {
        self.values.get(name).cloned().unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        non_empty(self.values.get(name)?)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.values.get(name)?.as_bool()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn number(&self, name: &str) -> i128 {
        match self.values.get(name) {
            Some(Value::Constant(Constant::Integer(number, _))) => *number,
            _ => 0,
        }
    }

    pub fn ty(&self, name: &str) -> Option<&Type> {
        self.values.get(name)?.as_type()
    }

    /// The text, then the others that it may be.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let rivals = self.rivals.get(name).into_iter().flatten();
        let rivals = rivals.filter_map(|(value, _)| non_empty(value));
        self.text(name).into_iter().chain(rivals).collect()
    }

    /// The code that puts one of these settings in doubt.
    pub fn doubted_by(&self, names: &[&str]) -> Option<&Location> {
        let mut rivals = names.iter().filter_map(|name| self.rivals.get(*name));
        rivals.find_map(|all| Some(&all.first()?.1))
    }
}

fn non_empty(value: &Value) -> Option<String> {
    let text = value.as_text()?.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

pub fn number<'i>(number: i128) -> Value<'i> {
    Value::Constant(Constant::int(number))
}

/// `FeedURL` gives `Feed_U_R_L`.
pub fn underscored(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !result.is_empty() {
            result.push('_');
        }
        result.push(letter);
    }
    result
}
