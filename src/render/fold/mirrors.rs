//! Gives a history table, an archive or any other copy by how it differs from its original.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CONVENTION_BYTES, MIN_SAVED_BYTES, signature};
use crate::model::Table;
use crate::render::comment::Comment;
use crate::render::shown::{ColumnContext, Mirror, TableContext};

/// A name that many schemas have is compared in the first few only.
const MAX_NAMESAKES: usize = 4;

struct Likeness {
    original: usize,
    mirror: Mirror,
    /// For each column of the copy, whether the original gives it.
    taken: Vec<bool>,
    saved: usize,
}

pub fn fold(tables: &mut [TableContext], models: &[&Table]) {
    if tables.len() < 2 {
        return;
    }
    let found = likenesses(tables, models);
    let saved: usize = found.values().map(|likeness| likeness.saved).sum();
    if saved < MIN_SAVED_BYTES + 2 * CONVENTION_BYTES {
        return;
    }
    for (at, likeness) in found {
        let table = &mut tables[at];
        let mut taken = likeness.taken.into_iter();
        table.columns.retain(|_| taken.next() == Some(false));
        refer_back(&mut table.comment, &likeness.mirror.of);
        table.mirror = Some(likeness.mirror);
    }
}

/// By the copy's position. An original is never a copy itself, so a reader looks in one place.
fn likenesses(tables: &[TableContext], models: &[&Table]) -> BTreeMap<usize, Likeness> {
    let mut order = Vec::from_iter((0..tables.len()).filter(|&at| !tables[at].is_view));
    order.sort_by_key(|&at| {
        let Table { name, meaning, .. } = models[at];
        (meaning.history.is_some(), name.name.len(), name)
    });
    let positions = FxHashMap::from_iter(order.iter().map(|&at| (&models[at].name, at)));
    let mut holders = FxHashMap::<&str, usize>::default();
    for column in order.iter().flat_map(|&at| &tables[at].columns) {
        *holders.entry(&column.name).or_default() += 1;
    }
    let mut by_name = FxHashMap::<String, Vec<usize>>::default();
    let mut is_original = vec![false; tables.len()];
    let mut found = BTreeMap::new();
    for at in order {
        let name = models[at].name.name.to_lowercase();
        let known = (models[at].meaning.history.iter())
            .filter_map(|history| positions.get(&history.of))
            .filter(|&&other| other != at && !found.contains_key(&other));
        let named_alike = (stems(&name).filter_map(|stem| by_name.get(stem)).flatten())
            .filter(|&&other| has_the_substance(&tables[at], &tables[other], &holders));
        let best = (known.chain(named_alike))
            .filter(|_| !is_original[at])
            .flat_map(|&other| [false, true].map(|exact| likeness(tables, at, other, exact)))
            .flatten()
            .min_by_key(|likeness| Reverse(likeness.saved));
        match best {
            Some(likeness) => {
                is_original[likeness.original] = true;
                found.insert(at, likeness);
            }
            None => {
                let namesakes = by_name.entry(name).or_default();
                namesakes.extend((namesakes.len() < MAX_NAMESAKES).then_some(at));
            }
        }
    }
    found
}

/// Whether the copy has most of what sets the original apart. A name weighs less the more tables
/// have it, since audit columns make any two tables look alike.
fn has_the_substance(
    copy: &TableContext,
    original: &TableContext,
    holders: &FxHashMap<&str, usize>,
) -> bool {
    let own = FxHashSet::from_iter(copy.columns.iter().map(|column| &column.name));
    let balance = original.columns.iter().map(|column| {
        let weight = 1.0 / holders[column.name.as_str()] as f64;
        if own.contains(&column.name) {
            weight
        } else {
            -weight
        }
    });
    balance.sum::<f64>() > 0.0
}

/// Turns "History of Orders" into "History of that table", since the heading names the original.
/// Many history tables then share the sentence, and it can be stated once.
fn refer_back(comment: &mut Comment, original: &str) {
    let opening = format!("History of {original}");
    let remarks = (comment.facts).extract_if(.., |fact| {
        let rest = fact.strip_prefix(&opening);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([';', ':', ',']))
    });
    let shortened = remarks.map(|fact| fact.replacen(&opening, "History of that table", 1));
    comment.descriptions.extend(shortened);
}

/// What the original of a table with this name may be called: the name, or its start or its end.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    name.char_indices()
        .flat_map(|(at, _)| [&name[..at], &name[at..]])
}

fn likeness(
    tables: &[TableContext],
    copy: usize,
    original: usize,
    exact: bool,
) -> Option<Likeness> {
    let (own, others) = (&tables[copy].columns, &tables[original].columns);
    let mut lacking = FxHashMap::from_iter(others.iter().map(|other| (&other.name, other)));
    let (mut nullable, mut not_null) = (Vec::new(), Vec::new());
    let (mut taken, mut saved, mut all_nullable) = (Vec::new(), 0, true);
    for column in own {
        let twin = (lacking.remove(&column.name)).filter(|other| gives(other, column, exact));
        taken.push(twin.is_some());
        let Some(twin) = twin else { continue };
        saved += signature(column).len();
        all_nullable &= column.nullable == Some(true);
        match (twin.nullable, column.nullable) {
            (Some(false), Some(true)) => nullable.push(column.name.clone()),
            (Some(true), Some(false)) => not_null.push(column.name.clone()),
            _ => {}
        }
    }
    all_nullable &= nullable.len() > 1;
    nullable.retain(|_| !all_nullable);
    let names = others.iter().map(|other| &other.name);
    let without = Vec::from_iter(names.filter(|name| lacking.contains_key(name)).cloned());

    let count = taken.iter().filter(|&&is_taken| is_taken).count();
    let is_copy = 2 * count >= own.len() && 4 * without.len() <= others.len();
    let of = tables[original].name.clone();
    let listed = without.iter().chain(&nullable).chain(&not_null);
    let cost: usize = listed.chain([&of]).map(|name| name.len() + 2).sum();
    (is_copy && saved >= cost + MIN_SAVED_BYTES).then(|| Likeness {
        original,
        mirror: Mirror {
            of,
            exact,
            without,
            all_nullable,
            nullable,
            not_null,
        },
        taken,
        saved: saved - cost,
    })
}

/// Whether the original's column says all that there is to say of the copy's, and no more.
fn gives(original: &ColumnContext, copy: &ColumnContext, exact: bool) -> bool {
    // A budget may have cut the nullability of only one.
    if original.nullable.is_some() != copy.nullable.is_some() {
        return false;
    }
    if exact {
        return signature(original) == signature(copy);
    }
    let says_more = copy.primary_key
        || copy.unique
        || !copy.references.is_empty()
        || copy.default.is_some()
        || copy.computed.is_some()
        || !copy.comment.descriptions.is_empty()
        || (copy.comment.facts.iter()).any(|fact| !copy.holds.contains(fact));
    !says_more && original.sql_type == copy.sql_type && original.holds == copy.holds
}
