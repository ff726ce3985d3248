//! What is said beside a table or a column, in parts that folding can tell apart.

use serde::{Serialize, Serializer};

use super::descriptions::{sentences, single_line};
use super::values::Values;

/// A template sees it as one line of text.
#[derive(Clone, Default)]
pub struct Comment {
    /// Prose that people wrote.
    pub descriptions: Vec<String>,
    /// Our own remarks. Each may hold SQL, so none is ever split.
    pub facts: Vec<String>,
    pub values: Vec<Values>,
}

impl Comment {
    pub fn is_empty(&self) -> bool {
        self.descriptions.is_empty() && self.is_only_prose()
    }

    pub fn is_only_prose(&self) -> bool {
        self.facts.is_empty() && self.values.is_empty()
    }

    pub fn text(&self) -> String {
        let values = self.values.iter().map(|values| values.phrase(&values.list));
        let remarks = self.descriptions.iter().chain(&self.facts).cloned();
        single_line(&sentences(&Vec::from_iter(remarks.chain(values))))
    }
}

impl Serialize for Comment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text())
    }
}
