//! Labels from the rows of a lookup table, for its key and for the columns that refer to it.

use std::collections::BTreeSet;

use crate::bind::lookups::{Fit, Rows};
use crate::bind::notes::hidden_columns;
use crate::model::{
    Binding, Column, ColumnName, Evidence, EvidenceKind, Label, LookupRow, Reasoning, Schema,
    Table, is_among, is_garbled, words,
};

/// Views and keys that lead to other keys are followed this far.
const MAX_HOPS: usize = 16;
/// A column with one of these words is for people, where `Name` beside it is for programs.
const DISPLAY_WORDS: &str = "display friendly label caption";
/// A column that ends in one of these is for programs, where other text stands beside it.
const CODE_WORDS: &str = "code cd key";
/// A column with one of these spells out the code beside it.
const WORDING_WORDS: &str = "name title description desc text";

pub fn label(schema: &mut Schema, reasoning: &Reasoning) {
    copy_rows_of_bound_keys(schema);
    if schema.tables.iter().all(|t| t.lookup_rows.is_empty()) {
        return;
    }
    let hidden = hidden_columns(&schema.tables, reasoning);
    for table in 0..schema.tables.len() {
        for column in 0..schema.tables[table].columns.len() {
            let (owner, own) = (&schema.tables[table], &schema.tables[table].columns[column]);
            if !own.meaning.holds_enum() {
                continue;
            }
            let Some((label, rows)) = rows_behind(owner, own, schema, &hidden) else {
                continue;
            };
            let meaning = &mut schema.tables[table].columns[column].meaning;
            let conditional = meaning.values_when.iter_mut().map(|held| &mut held.binding);
            for binding in meaning.binding.iter_mut().chain(conditional) {
                add(binding, &label, &rows);
            }
        }
    }
}

/// An enum that accounts for every row shows that they are codes.
fn copy_rows_of_bound_keys(schema: &mut Schema) {
    for table in &mut schema.tables {
        let key = table.columns.iter().find(|c| table.is_sole_key(&c.name));
        let is_enum = |key: &Column| {
            let fit = |binding| Some(Rows::of(table, &key.name)?.fit(binding));
            key.meaning.binding.as_ref().and_then(fit) == Some(Fit::Whole)
        };
        if table.lookup_rows.is_empty() && key.is_some_and(is_enum) {
            table.copy_seeded_rows(true);
        }
    }
}

/// The column of labels, and the label of each value.
fn rows_behind<'a>(
    table: &'a Table,
    column: &'a Column,
    schema: &'a Schema,
    hidden: &BTreeSet<ColumnName>,
) -> Option<(ColumnName, Vec<LookupRow>)> {
    let next = |&(table, column): &(&'a Table, &'a Column)| {
        let (table, column) = match (&column.passes_through, table.key_from(&column.name)) {
            (Some(base), _) => (&base.table, &base.column),
            (None, key) => (&key?.referenced_table, key?.referenced_columns.first()?),
        };
        let table = schema.table(table)?;
        Some((table, table.column(column)?))
    };
    let chain = std::iter::successors(Some((table, column)), next).take(MAX_HOPS);
    let (lookup, key) = chain.last()?;
    let is_refuted = |(_, binding): (_, &Binding)| {
        Rows::of(lookup, &key.name).is_some_and(|rows| rows.fit(binding) == Fit::Refuted)
    };
    let is_shown = |name: &String| !hidden.contains(&lookup.name.column(name));
    let mut needed = lookup.primary_key.iter().chain(&lookup.lookup_label);
    if lookup.lookup_rows.is_empty()
        || !(needed.all(is_shown) && is_shown(&key.name))
        || column.meaning.bindings().any(is_refuted)
    {
        return None;
    }
    let copied = || Some((lookup.lookup_label.clone()?, lookup.lookup_rows.clone()));
    let named = |list| rows_by_word(lookup, list).filter(|(label, _)| is_shown(label));
    let (label, rows) = match named(DISPLAY_WORDS).or_else(copied)? {
        (label, _) if is_code(lookup, &label) => named(WORDING_WORDS)?,
        chosen => chosen,
    };
    Some((lookup.name.column(label), keyed_by(key, lookup, rows)?))
}

fn is_code(lookup: &Table, column: &str) -> bool {
    let last = words(column).pop();
    last.is_some_and(|last| is_among(CODE_WORDS, &last)) && lookup.label_columns().len() > 1
}

/// The rows by the one column that has a word of the list. It must pass the tests of any label.
fn rows_by_word(lookup: &Table, list: &str) -> Option<(String, Vec<LookupRow>)> {
    let has_word = |c: &&Column| words(&c.name).iter().any(|w| is_among(list, w));
    let mut columns = lookup.label_columns().into_iter().filter(has_word);
    let chosen = columns.next().filter(|_| columns.next().is_none())?;
    let mut narrowed = lookup.clone();
    for column in &mut narrowed.columns {
        if column.name != chosen.name && !lookup.is_sole_key(&column.name) {
            column.meaning.show_values = Some(false);
        }
    }
    narrowed.labelled(&lookup.seeded_rows, true).ok()
}

/// The rows under another of the table's unique columns, such as `Code` beside `Id`.
fn keyed_by(key: &Column, lookup: &Table, rows: Vec<LookupRow>) -> Option<Vec<LookupRow>> {
    if lookup.is_sole_key(&key.name) {
        return Some(rows);
    }
    let is_unique = lookup.is_unique(&key.name);
    let other = lookup.column_position(&key.name).filter(|_| is_unique)?;
    let primary = lookup.column_position(lookup.primary_key.first()?)?;
    let rekeyed = |row: LookupRow| {
        let mut seeded = lookup.seeded_rows.iter();
        let cells = seeded.find(|cells| cells[primary].as_ref() == Some(&row.key))?;
        Some(LookupRow {
            key: cells[other].clone()?,
            name: row.name,
        })
    };
    Some(rows.into_iter().filter_map(rekeyed).collect())
}

fn add(binding: &mut Binding, label: &ColumnName, rows: &[LookupRow]) {
    for value in binding.values.iter_mut().filter(|_| binding.list.is_none()) {
        let exact = rows.iter().find(|row| row.key == value.stored);
        let row = exact.or_else(|| rows.iter().find(|row| row.key.is_same(&value.stored)));
        let legible = row.filter(|row| !is_garbled(&row.name));
        let text = legible.and_then(|row| super::wording::tidied(&row.name));
        value.labels.extend(text.map(|text| Label {
            text,
            language: None,
            evidence: Evidence {
                kind: EvidenceKind::Lookup,
                symbol: label.to_string(),
                location: None,
            },
        }));
    }
}
