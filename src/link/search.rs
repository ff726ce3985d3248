//! Finds the columns that a short text names outright.

use super::index::value_names;
use crate::model::{Column, Model, Table, simple_name, stem};

/// Columns that have this name, this enum or a value of this name, in any case or word form.
///
/// The text may start with a qualifier, as `Orders.Status` and `OrderStatus.Paid` do.
pub fn exact_matches<'a>(model: &'a Model, text: &str) -> Vec<(&'a Table, &'a Column)> {
    let mut parts = text.rsplit('.').map(key).filter(|part| !part.is_empty());
    let (Some(name), qualifier) = (parts.next(), parts.next()) else {
        return Vec::new();
    };
    let is_match = |&(table, column): &(&Table, &Column)| {
        let enums = (column.meaning.bindings()).map(|(_, binding)| simple_name(&binding.id));
        let is_key = table.is_sole_key(&column.name);
        let rows = table
            .lookup_rows
            .iter()
            .filter(|_| is_key)
            .map(|row| &*row.name);
        let names: Vec<_> = enums.chain([&*column.name]).collect();
        let mut owners = names.iter().copied().chain([&*table.name.name]);
        qualifier
            .as_ref()
            .is_none_or(|wanted| owners.any(|owner| key(owner) == *wanted))
            && names
                .iter()
                .copied()
                .chain(value_names(column))
                .chain(rows)
                .any(|text| key(text) == name)
    };
    let columns = (model.tables.iter()).flat_map(|t| t.columns.iter().map(move |c| (t, c)));
    columns.filter(is_match).collect()
}

fn key(text: &str) -> String {
    let letters: String = text.matches(char::is_alphanumeric).collect();
    stem(&letters.to_lowercase())
}
