use super::{Binding, Evidence};

/// The JSON that a column holds.
#[derive(Debug, Clone, PartialEq)]
pub struct JsonDocument {
    pub keys: Vec<JsonKey>,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct JsonKey {
    /// `$.Address.City`
    pub path: String,
    pub binding: Option<Binding>,
}

impl JsonDocument {
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Binding)> {
        (self.keys.iter()).filter_map(|key| Some((&*key.path, key.binding.as_ref()?)))
    }

    pub fn bindings_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        self.keys.iter_mut().flat_map(|key| &mut key.binding)
    }
}
