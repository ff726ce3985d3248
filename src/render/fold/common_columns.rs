//! States once the description that columns of one name have in many tables.
//!
//! It holds only in tables that point to it, since a namesake elsewhere may mean something else.
//! A comment with values, joins or warnings stays beside its column.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{CONVENTION_BYTES, MIN_SAVED_BYTES};
use crate::render::shown::{ColumnContext, TableContext};

const POINTER: &str = "See common columns";
/// Marks a column that has a common column's name, but not its comment.
const NO_COMMENT: &str = "no comment";
const DASHES: &str = " -- ";
const MIN_TABLES: usize = 3;

#[derive(Serialize)]
pub struct CommonColumn {
    name: String,
    comment: String,
}

/// By the column's name in lower case, since T-SQL reads any case as the same name.
type Common = BTreeMap<String, CommonColumn>;

/// What pointing to the common columns would do to one table.
#[derive(Default)]
struct Effect<'a> {
    /// Columns that lose their comment, by position, with their names.
    folded: Vec<(usize, &'a str)>,
    /// Columns that must then say that they have none.
    exempt: Vec<(usize, &'a str)>,
}

pub fn fold(tables: &mut [TableContext]) -> Vec<CommonColumn> {
    let mut common = commonest(tables);
    // Twice, since dropping a name leaves the others a greater share of each pointer's cost.
    for _ in 0..2 {
        let savings = savings(tables, &common);
        common.retain(|key, _| savings.get(key) >= Some(&(MIN_SAVED_BYTES as isize)));
    }
    let saved: isize = savings(tables, &common).values().sum();
    if saved < (MIN_SAVED_BYTES + CONVENTION_BYTES) as isize {
        return Vec::new();
    }
    let mut used = Vec::new();
    for table in tables {
        let Some(Effect { folded, exempt }) = effect(table, &common) else {
            continue;
        };
        for (at, key) in folded {
            table.columns[at].comment.descriptions.clear();
            used.push(key.to_owned());
        }
        for (at, _) in exempt {
            table.columns[at].comment.facts.push(NO_COMMENT.to_owned());
        }
        table.comment.facts.push(POINTER.to_owned());
    }
    used.sort();
    used.iter().filter_map(|key| common.remove(key)).collect()
}

fn description(column: &ColumnContext) -> Option<String> {
    let comment = &column.comment;
    (comment.is_only_prose() && !comment.is_empty())
        .then(|| comment.text().trim_end_matches('.').to_owned())
}

fn commonest(tables: &[TableContext]) -> Common {
    let mut counts = BTreeMap::<(String, String), (usize, &str)>::new();
    let tables = tables.iter().filter(|table| !table.is_view);
    for column in tables.flat_map(|table| &table.columns) {
        if let Some(text) = description(column) {
            let key = (column.label.to_lowercase(), text);
            counts.entry(key).or_insert((0, &column.label)).0 += 1;
        }
    }
    let mut repeated = Vec::from_iter(counts.into_iter().filter(|(_, (n, _))| *n >= MIN_TABLES));
    // Of several texts for one name, the one that saves most is inserted last, and stays.
    repeated.sort_by_key(|((_, text), (count, _))| (count - 1) * text.len());
    let mut common = Common::new();
    for ((key, comment), (_, name)) in repeated {
        let name = name.to_owned();
        common.insert(key, CommonColumn { name, comment });
    }
    common
}

/// None, unless the table gains by it.
fn effect<'a>(table: &TableContext, common: &'a Common) -> Option<Effect<'a>> {
    if table.is_view || common.is_empty() {
        return None;
    }
    let (mut effect, mut saved) = (Effect::default(), 0);
    for (at, column) in table.columns.iter().enumerate() {
        let Some((key, listed)) = common.get_key_value(&column.label.to_lowercase()) else {
            continue;
        };
        if column.comment.is_empty() {
            effect.exempt.push((at, key));
        } else if description(column).as_ref() == Some(&listed.comment) {
            effect.folded.push((at, key));
            saved += size(&listed.comment);
        }
    }
    (saved > size(POINTER) + effect.exempt.len() * size(NO_COMMENT)).then_some(effect)
}

/// What each name saves, after its own line, its exemptions and its share of the pointers.
fn savings(tables: &[TableContext], common: &Common) -> FxHashMap<String, isize> {
    let line = |listed: &CommonColumn| (listed.name.len() + size(&listed.comment)) as isize;
    let mut savings = FxHashMap::from_iter(common.iter().map(|(key, c)| (key.clone(), -line(c))));
    let mut add = |key: &str, bytes: isize| savings.get_mut(key).map(|saved| *saved += bytes);
    for effect in tables.iter().filter_map(|table| effect(table, common)) {
        let share = (size(POINTER) / effect.folded.len()) as isize;
        for (_, key) in effect.folded {
            add(key, size(&common[key].comment) as isize - share);
        }
        for (_, key) in effect.exempt {
            add(key, -(size(NO_COMMENT) as isize));
        }
    }
    savings
}

fn size(comment: &str) -> usize {
    DASHES.len() + comment.len()
}
