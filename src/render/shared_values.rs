//! Finds the lists of values that are cheaper to print once and refer to by name.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::descriptions::one_line;
use super::values::Values;
use crate::model::simple_name;

/// A list this short stays beside its columns, where a model cannot miss it.
const MIN_SHARED_CHARS: usize = 100;

#[derive(Serialize)]
pub struct SharedEnum {
    name: String,
    values: String,
}

/// The name of each shared list, by its id and text. One enum stored in two forms is two lists.
pub struct SharedValues(BTreeMap<(String, String), String>);

impl SharedValues {
    pub fn among<'a>(columns: impl Iterator<Item = &'a Values>) -> Self {
        let mut uses = BTreeMap::<(&str, &str), usize>::new();
        for values in columns.filter(|values| values.list.len() >= MIN_SHARED_CHARS) {
            *uses.entry((&values.id, &values.list)).or_default() += 1;
        }
        let mut taken = FxHashMap::<String, usize>::default();
        let shared = uses.into_iter().filter(|&(_, count)| count > 1);
        let named = shared.map(|((id, list), _)| {
            let name = one_line(simple_name(id));
            let count = taken.entry(name.clone()).or_default();
            *count += 1;
            let name = if *count == 1 {
                name
            } else {
                format!("{name}#{count}")
            };
            ((id.to_owned(), list.to_owned()), name)
        });
        Self(named.collect())
    }

    /// What stands beside the column: the values, or the name that they are listed under.
    pub fn phrase(&self, values: &Values) -> String {
        match self.0.get(&(values.id.clone(), values.list.clone())) {
            Some(name) => values.phrase(&format!("enum {name}")),
            None => values.phrase(&values.list),
        }
    }

    pub fn into_enums(self) -> Vec<SharedEnum> {
        let named = |((_, values), name)| SharedEnum { name, values };
        let mut enums: Vec<_> = self.0.into_iter().map(named).collect();
        enums.sort_by(|a, b| a.name.cmp(&b.name));
        enums
    }
}
