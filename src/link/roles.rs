//! What part a table plays, as far as its name and shape show.

use rustc_hash::FxHashMap;

use super::lists::lists;
use super::words::stems;
use crate::model::{Table, TableKind, nouns, word_lists};

const MIN_PREFIXED_TABLES: usize = 5;

pub struct Role {
    /// Without a prefix that most of the tables have.
    pub name: String,
    pub stems: Vec<String>,
    /// It lists codes, so the rows that share one have nothing else in common.
    pub is_lookup: bool,
    /// A log or a view, which only repeats how other tables are joined.
    pub is_secondary: bool,
    /// The table whose rows it holds versions of.
    pub history_of: Option<usize>,
}

pub fn roles(tables: &[Table]) -> Vec<Role> {
    let prefix = common_prefix(tables);
    let mut roles = Vec::from_iter(
        tables
            .iter()
            .map(|table| Role::new(table, prefix.as_deref())),
    );
    for at in 0..tables.len() {
        roles[at].history_of = match &tables[at].meaning.history {
            Some(history) => tables.iter().position(|table| table.name == history.of),
            None => mirrored(at, tables, &roles),
        };
    }
    roles
}

impl Role {
    fn new(table: &Table, prefix: Option<&str>) -> Self {
        let whole = &*table.name.name;
        let name = match whole.split_once('_') {
            Some((first, rest)) if Some(&*first.to_lowercase()) == prefix => rest,
            _ => whole,
        };
        let (nouns, codes) = (nouns(name), &word_lists().codes);
        let last = nouns.last().map_or("", String::as_str);
        let is_log = nouns.len() > 1 && lists().tables.logs.has(last);
        Self {
            name: name.to_owned(),
            stems: stems(name),
            is_lookup: !table.lookup_rows.is_empty()
                || codes.kinds.has(last)
                || codes.tables.has(last),
            is_secondary: table.kind == TableKind::View || is_log,
            history_of: None,
        }
    }
}

fn common_prefix(tables: &[Table]) -> Option<String> {
    let mut counts = FxHashMap::<String, usize>::default();
    for (prefix, _) in tables.iter().filter_map(|t| t.name.name.split_once('_')) {
        *counts.entry(prefix.to_lowercase()).or_default() += 1;
    }
    let is_common = |count: usize| count >= MIN_PREFIXED_TABLES && count * 2 > tables.len();
    (counts.into_iter()).find_map(|(prefix, count)| is_common(count).then_some(prefix))
}

/// The table that `OrdersHistory` is named after, if it has most of that table's columns.
fn mirrored(at: usize, tables: &[Table], roles: &[Role]) -> Option<usize> {
    let (table, role) = (&tables[at], &roles[at]);
    if !role.is_secondary || table.kind == TableKind::View {
        return None;
    }
    let (_, name) = role.stems.split_last()?;
    (0..tables.len()).find(|&other| {
        let columns = &tables[other].columns;
        let shared = columns.iter().filter(|c| table.column(&c.name).is_some());
        roles[other].stems == name && shared.count() * 4 >= columns.len() * 3
    })
}
