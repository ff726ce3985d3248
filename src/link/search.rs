//! Finds what a short text names outright, in any case or word form.

use super::phrases::{
    bindings, column_aliases, json_keys, table_aliases, value_aliases, value_names,
};
use super::words::{asked, content, has_phrase, is_operation, is_same_word};
use crate::model::{Column, Model, Routine, Table, letters, simple_name, stem};

const MAX_ROUTINES: usize = 5;

/// Columns that have this name, synonym, label, JSON key, enum or value.
///
/// The text may start with a qualifier, as `Orders.Status` and `OrderStatus.Paid` do.
pub fn matching_columns<'a>(model: &'a Model, text: &str) -> Vec<(&'a Table, &'a Column)> {
    let mut parts = text.rsplit('.').map(key).filter(|part| !part.is_empty());
    let (Some(name), qualifier) = (parts.next(), parts.next()) else {
        return Vec::new();
    };
    let wanted = content(text);
    let is_match = |&(table, column): &(&Table, &Column)| {
        let enums = bindings(column).map(|binding| simple_name(&binding.id));
        let is_key = table.is_sole_key(&column.name);
        let rows = (table.lookup_rows.iter().filter(|_| is_key)).map(|row| &*row.name);
        let names: Vec<_> = (enums.chain(json_keys(column)).chain([&*column.name])).collect();
        let mut owners = names.iter().copied().chain([&*table.name.name]);
        let mut own = names.iter().copied().chain(value_names(column)).chain(rows);
        let is_owner = (qualifier.as_ref()).is_none_or(|wanted| owners.any(|o| key(o) == *wanted));
        let has_the_name = is_owner && own.any(|text| key(text) == name);
        has_the_name
            || (column_aliases(column).chain(value_aliases(column)))
                .any(|alias| is_same_phrase(alias, &wanted))
    };
    let columns = (model.tables.iter()).flat_map(|t| t.columns.iter().map(move |c| (t, c)));
    columns.filter(is_match).collect()
}

/// Tables that have this synonym or label, or a formula of this name.
pub fn matching_tables<'a>(model: &'a Model, text: &str) -> Vec<&'a Table> {
    let (wanted, name) = (content(text), key(simple_name(text)));
    let is_match = |table: &&Table| {
        table_aliases(table).any(|alias| is_same_phrase(alias, &wanted))
            || (table.meaning.formulas.iter())
                .any(|formula| key(simple_name(&formula.name)) == name)
    };
    model.tables.iter().filter(is_match).collect()
}

/// The routines whose name or description has most of the text's words, or whose name it has.
pub fn matching_routines<'a>(model: &'a Model, text: &str) -> Vec<&'a Routine> {
    let (all, mut wanted) = (asked(text), content(text));
    wanted.retain(|word| !is_operation(word));
    let score = |routine: &'a Routine| {
        let name = content(&routine.name.name);
        let prose = routine.description.iter().flat_map(|text| content(text));
        let own = Vec::from_iter(prose.chain(name.iter().cloned()));
        let is_shared = |word: &&String| own.iter().any(|own| is_same_word(word, own));
        let shared = wanted.iter().filter(is_shared).count();
        let is_named = has_phrase(&all, &name);
        (is_named || shared * 2 > wanted.len()).then_some(((is_named, shared), routine))
    };
    let mut found = Vec::from_iter(model.routines.iter().filter_map(score));
    found.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    let best = found.into_iter().take(MAX_ROUTINES);
    best.map(|(_, routine)| routine).collect()
}

fn is_same_phrase(alias: &str, wanted: &[String]) -> bool {
    let alias = content(alias);
    alias.len() == wanted.len() && has_phrase(wanted, &alias)
}

fn key(text: &str) -> String {
    stem(&letters(text))
}
