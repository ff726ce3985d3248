//! Which column of a new build has the rows of which column of an old one.
//!
//! The artifacts do not record renames, so a column that is gone is looked for among the new ones.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::held::{Held, Place, conditions};
use super::{Pair, paired};
use crate::model::{Model, Table, same_name};

/// Two tables with this many columns in common are one, whatever their columns hold.
const TELLING_COLUMNS: usize = 4;

pub struct Succession<'a> {
    pub old: Place<'a>,
    pub new: Place<'a>,
    pub is_renamed: bool,
}

pub fn successions<'a>(old: &'a Model, new: &'a Model) -> Vec<Succession<'a>> {
    let (mut kept, mut gone, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let all = |table: &'a Table| (table.columns.iter()).map(move |column| Place { table, column });
    for pair in paired(&old.tables, &new.tables, |table| table.name.to_string()) {
        match pair {
            Pair::Removed(table) => gone.extend(all(table).map(|place| (place, true))),
            Pair::Added(table) => added.extend(all(table).map(|place| (place, true))),
            Pair::Kept(was, is) => {
                for pair in paired(&was.columns, &is.columns, |column| column.name.clone()) {
                    let place = |table, column| Place { table, column };
                    match pair {
                        Pair::Removed(column) => gone.push((place(was, column), false)),
                        Pair::Added(column) => added.push((place(is, column), false)),
                        Pair::Kept(old, new) => kept.push(Succession {
                            old: place(was, old),
                            new: place(is, new),
                            is_renamed: false,
                        }),
                    }
                }
            }
        }
    }
    kept.extend(renames(gone, added));
    kept
}

/// A column that only one of the builds has.
struct Unpaired<'a> {
    place: Place<'a>,
    /// The same holds for its table.
    with_table: bool,
    /// What its values are called.
    names: BTreeSet<String>,
}

fn renames<'a>(gone: Vec<(Place<'a>, bool)>, added: Vec<(Place<'a>, bool)>) -> Vec<Succession<'a>> {
    let mut gone: Vec<_> = gone.into_iter().map(Unpaired::new).collect();
    gone.retain(|old| !old.names.is_empty() || old.place.column.meaning.ledger.revision > 0);
    let column_names: FxHashSet<_> = gone.iter().map(Unpaired::column_name).collect();
    let mut added: Vec<_> = added.into_iter().map(Unpaired::new).collect();
    added.retain(|new| !new.names.is_empty() || column_names.contains(&new.column_name()));

    let mut candidates = Vec::new();
    for (from, old) in gone.iter().enumerate() {
        for (to, new) in added.iter().enumerate() {
            candidates.extend(likeness(old, new).map(|score| (Reverse(score), from, to)));
        }
    }
    candidates.sort_unstable();
    let (mut has_successor, mut is_taken) = (vec![false; gone.len()], vec![false; added.len()]);
    let mut renames = Vec::new();
    for (_, from, to) in candidates {
        if !has_successor[from] && !is_taken[to] {
            (has_successor[from], is_taken[to]) = (true, true);
            renames.push(Succession {
                old: gone[from].place,
                new: added[to].place,
                is_renamed: true,
            });
        }
    }
    renames
}

impl<'a> Unpaired<'a> {
    fn new((place, with_table): (Place<'a>, bool)) -> Self {
        let mut names = BTreeSet::new();
        for when in conditions(place, place) {
            let held = Held::of(place, when);
            let pairs = held.codes.pairs().chain(held.shown.pairs());
            names.extend(pairs.map(|(.., name)| name.plain.clone()));
        }
        Self {
            place,
            with_table,
            names,
        }
    }

    fn column_name(&self) -> String {
        self.place.column.name.to_lowercase()
    }
}

/// The signs that two columns are one, the strongest first. `None` when there are too few.
fn likeness(old: &Unpaired, new: &Unpaired) -> Option<[bool; 5]> {
    let (was, is) = (old.place, new.place);
    let shared_enum = (was.column.meaning.bindings()).find_map(|(_, old)| {
        let mut bindings = is.column.meaning.bindings();
        Some((old, bindings.find(|(_, new)| new.id == old.id)?.1))
    });
    let has_same_name = same_name(&was.column.name, &is.column.name);
    let has_same_members = old.names.intersection(&new.names).count() * 2 > old.names.len();
    if was.table.kind != is.table.kind
        || !(shared_enum.is_some() || has_same_members || has_same_name)
    {
        return None;
    }
    let are_tables_unpaired = old.with_table && new.with_table;
    let shared_columns = (was.table.columns.iter())
        .filter(|column| is.table.column(&column.name).is_some())
        .count();
    let has_most_columns =
        shared_columns * 3 > was.table.columns.len().max(is.table.columns.len()) * 2;
    let has_same_types = (was.table.columns.iter().map(|column| &column.sql_type)).eq(is
        .table
        .columns
        .iter()
        .map(|column| &column.sql_type));
    let is_moved = same_name(&was.table.name.name, &is.table.name.name);
    let is_renamed =
        has_most_columns && (shared_columns >= TELLING_COLUMNS || new.names.is_empty());
    let is_successor = are_tables_unpaired && (is_moved || is_renamed);
    let is_same_table = was.table.name.matches(&is.table.name) || is_successor;
    let has_same_shape = are_tables_unpaired && (has_most_columns || has_same_types);
    let is_like_table = is_same_table || has_same_shape;
    let by_enum = shared_enum.is_some_and(|(old, new)| is_like_table || old.storage == new.storage);
    let by_members = has_same_members && is_like_table;
    let by_name = has_same_name && is_same_table;
    let is_one = by_enum || by_members || by_name;
    is_one.then_some([
        is_same_table,
        shared_enum.is_some(),
        has_same_name,
        has_same_members,
        is_like_table,
    ])
}
