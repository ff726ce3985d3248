//! The variables of a batch, and which of their values are only guesses.

use rustc_hash::FxHashMap;

use crate::schema::catalog::Value;

/// What is assigned under an undecided condition, or in a loop, is a guess, and so is whatever is
/// computed from it. A guess is good enough to build a table with, but not to give a code a meaning.
#[derive(Default)]
pub struct Variables {
    /// By lower-case name, each with whether it is a guess.
    values: FxHashMap<String, (Value, bool)>,
    /// The batch's own text or arguments were guesses.
    born_of_guess: bool,
    assumed: bool,
    used_guess: bool,
}

impl Variables {
    /// Those of the dynamic SQL or the procedure that the current statement runs.
    pub fn of_callee(&self, arguments: Vec<(&str, Value)>) -> Self {
        let mut variables = Self {
            born_of_guess: self.used_guess,
            ..Self::default()
        };
        for (name, value) in arguments {
            variables.set(name, value);
        }
        variables
    }

    pub fn start_statement(&mut self, assumed: bool) {
        self.assumed = assumed;
        self.used_guess = self.born_of_guess;
    }

    /// Whether the current statement has rested on a guess so far.
    pub fn used_guess(&self) -> bool {
        self.used_guess
    }

    pub fn get(&mut self, name: &str) -> Value {
        let Some((value, is_guess)) = self.values.get(&name.to_lowercase()) else {
            return Value::Unknown;
        };
        self.used_guess |= *is_guess && *value != Value::Unknown;
        value.clone()
    }

    pub fn set(&mut self, name: &str, value: Value) {
        let is_guess = self.assumed || self.used_guess;
        self.values.insert(name.to_lowercase(), (value, is_guess));
    }

    pub fn clear(&mut self) {
        self.values.clear();
    }
}
