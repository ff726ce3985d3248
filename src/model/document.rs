use super::{Binding, Evidence};

/// The JSON that a column holds.
#[derive(Debug, Clone, PartialEq)]
pub struct JsonDocument {
    /// Those of one object are next to each other. There are none where only the format is known.
    pub keys: Vec<JsonKey>,
    pub evidence: Vec<Evidence>,
}

/// A place in a document that has no listed place inside it, or else an open object.
#[derive(Debug, Clone, PartialEq)]
pub struct JsonKey {
    /// `$.Address.City`. `[*]` is each item of an array, and `.*` each value of a dictionary.
    pub path: String,
    pub binding: Option<Binding>,
    /// It is an object that may have keys which are not listed.
    pub is_open: bool,
}

impl JsonDocument {
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Binding)> {
        (self.keys.iter()).filter_map(|key| Some((&*key.path, key.binding.as_ref()?)))
    }

    pub fn bindings_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        self.keys.iter_mut().flat_map(|key| &mut key.binding)
    }
}

impl JsonKey {
    /// The step to a key, quoted where SQL Server needs it. `None` for a key that it cannot spell
    /// without an escape.
    pub fn step_to(key: &str) -> Option<String> {
        let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match is_plain {
            true => Some(format!(".{key}")),
            false if key.contains(|c: char| matches!(c, '"' | '\\') || c.is_control()) => None,
            false => Some(format!(".\"{key}\"")),
        }
    }

    /// Each step of the path, with its leading `.` or `[`.
    pub fn steps(&self) -> Vec<&str> {
        let (mut starts, mut is_quoted) = (Vec::new(), false);
        for (at, letter) in self.path.char_indices() {
            is_quoted ^= letter == '"';
            starts.extend((!is_quoted && matches!(letter, '.' | '[')).then_some(at));
        }
        starts.push(self.path.len());
        (starts.windows(2).map(|ends| &self.path[ends[0]..ends[1]])).collect()
    }
}
