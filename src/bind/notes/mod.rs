//! Applies the notes, which outrank every other source.
//!
//! `targets` finds what each entry names. A note's enum or values become a claim like any other,
//! so they pass along keys and views. An entry that no longer fits is reported as stale.

mod claims;
mod disclosure;
mod filter;
mod hide;
mod names;
mod targets;

use std::collections::BTreeMap;

use crate::csharp::Index;
use crate::model::{
    Evidence, EvidenceKind, ForeignKey, Join, Noted, Reasoning, Schema, StaleNote, Table,
    is_telling_text,
};
use crate::notes::{ColumnNote, Entry, Notes, TableNote};
pub use disclosure::prepare;
pub use hide::{hidden_columns, hide, is_named_in};

/// Only this many stale notes get a "did you mean", since each search reads every name.
const MAX_NEAR_NAMES: usize = 100;

/// The entries that name one table or column, the weakest first.
type Layers<'a, T> = Vec<&'a Entry<T>>;

/// Adds the notes' claims, descriptions, filters and joins. Comes after the code has been read.
pub fn apply(notes: &Notes, index: Option<&Index>, schema: &mut Schema, reasoning: &mut Reasoning) {
    let stale = &mut reasoning.stale_notes;
    let tables = layered(&notes.tables, schema, stale, targets::tables);
    let columns = layered(&notes.columns, schema, stale, targets::columns);
    let filtered = filter::apply(
        tables.iter().map(|(&at, layers)| (at, layers)),
        schema,
        stale,
    );
    for (at, layers) in &tables {
        reasoning.noted.push(Noted {
            settles_filter: filtered.contains(at),
            ..apply_to_table(&mut schema.tables[*at], layers)
        });
    }
    for (&(table, column), layers) in &columns {
        apply_references(schema, (table, column), layers, &mut reasoning.stale_notes);
        reasoning
            .noted
            .push(apply_to_column(&mut schema.tables[table], column, layers));
    }
    let mut settled: BTreeMap<_, (_, Vec<_>)> = BTreeMap::new();
    for (&(table, column), layers) in &columns {
        if let Some(&entry) = layers.iter().rfind(|entry| entry.note.settles_values()) {
            let table = &schema.tables[table];
            let (_, columns) = settled.entry(&entry.key).or_insert((entry, Vec::new()));
            columns.push((table, &table.columns[column]));
        }
    }
    for (entry, columns) in settled.into_values() {
        claims::add(entry, &columns, index, reasoning);
    }
    reasoning.noted.sort_by(|a, b| a.name().cmp(&b.name()));
    reasoning.stale_notes.sort();
    reasoning.stale_notes.dedup();
}

/// A note that says what a column holds, or that it holds no enum, speaks for all of its rows.
pub fn overrule_conditions(schema: &mut Schema, reasoning: &Reasoning) {
    for table in &mut schema.tables {
        for column in &mut table.columns {
            let noted = reasoning.noted(&table.name, Some(&column.name));
            if noted.is_some_and(|noted| noted.holds_no_enum || column.meaning.binding.is_some()) {
                column.meaning.values_when.clear();
            }
        }
    }
}

/// A name outranks a pattern, and otherwise a later entry outranks an earlier one.
fn layered<'a, T, At: Ord>(
    entries: impl IntoIterator<Item = &'a Entry<T>>,
    schema: &Schema,
    stale: &mut Vec<StaleNote>,
    find: impl Fn(&Schema, &str) -> Result<Vec<At>, targets::Miss>,
) -> BTreeMap<At, Layers<'a, T>> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|entry| !targets::is_pattern(&entry.key));
    let mut layers = BTreeMap::<At, Vec<_>>::new();
    for entry in entries {
        match find(schema, &entry.key) {
            Ok(found) => {
                (found.into_iter()).for_each(|at| layers.entry(at).or_default().push(entry));
            }
            Err(miss) if stale.len() >= MAX_NEAR_NAMES => stale.push(miss.in_note(entry)),
            Err(miss) => stale.push(miss.with_near_name(schema).in_note(entry)),
        }
    }
    layers
}

fn strongest<'a, T, V>(layers: &Layers<'a, T>, field: impl Fn(&'a T) -> Option<V>) -> Option<V> {
    layers.iter().rev().find_map(|entry| field(&entry.note))
}

fn description(text: &Option<String>) -> Option<String> {
    let text = text.as_deref()?.trim();
    // `1 = todo` would read as a meaning.
    let is_placeholder = text.contains('=') && !is_telling_text(text);
    (!text.is_empty() && !is_placeholder).then(|| text.to_owned())
}

fn synonyms(noted: Option<&Vec<String>>) -> Vec<String> {
    let words = noted.into_iter().flatten().map(|word| word.trim());
    (words.filter(|word| !word.is_empty()).map(str::to_owned)).collect()
}

fn apply_to_table(table: &mut Table, layers: &Layers<TableNote>) -> Noted {
    table.meaning.descriptions.from_notes =
        strongest(layers, |note| description(&note.description));
    table.meaning.synonyms = synonyms(strongest(layers, |note| note.synonyms.as_ref()));
    Noted {
        table: table.name.clone(),
        column: None,
        locations: layers.iter().map(|entry| entry.location.clone()).collect(),
        hide: strongest(layers, |note| note.hide),
        holds_no_enum: false,
        waivers: Vec::new(),
        unnamed_values: Vec::new(),
        joins_nothing: false,
        settles_filter: false,
        ignored_rules: (layers.iter())
            .flat_map(|entry| entry.located(&entry.note.ignore))
            .collect(),
    }
}

fn apply_to_column(table: &mut Table, at: usize, layers: &Layers<ColumnNote>) -> Noted {
    let column = &mut table.columns[at];
    column.meaning.descriptions.from_notes =
        strongest(layers, |note| description(&note.description));
    column.meaning.synonyms = synonyms(strongest(layers, |note| note.synonyms.as_ref()));
    let values = strongest(layers, |note| note.settles_values().then_some(note));
    let references = strongest(layers, |note| note.references.as_ref());
    Noted {
        table: table.name.clone(),
        column: Some(column.name.clone()),
        locations: layers.iter().map(|entry| entry.location.clone()).collect(),
        hide: strongest(layers, |note| note.hide),
        holds_no_enum: values.is_some_and(ColumnNote::denies_enum),
        waivers: (layers.iter().filter(|entry| entry.note.denies_enum()))
            .map(|entry| (entry.key.clone(), entry.location.clone()))
            .collect(),
        unnamed_values: (values.iter().flat_map(|note| note.named_and_unnamed().1))
            .map(str::to_owned)
            .collect(),
        joins_nothing: references.is_some_and(|target| target.name().is_none()),
        settles_filter: false,
        ignored_rules: (layers.iter())
            .flat_map(|entry| entry.located(&entry.note.ignore))
            .collect(),
    }
}

/// Replaces whatever join the code suggested for the column.
fn apply_references(
    schema: &mut Schema,
    (table, column): (usize, usize),
    layers: &Layers<ColumnNote>,
    stale: &mut Vec<StaleNote>,
) {
    let mut noted = layers.iter().rev();
    let Some((entry, target)) = noted.find_map(|&e| Some((e, e.note.references.as_ref()?))) else {
        return;
    };
    let columns = vec![schema.tables[table].columns[column].name.clone()];
    let target = match target.name().map(|name| targets::one_column(schema, name)) {
        Some(Err(miss)) => return stale.push(miss.with_near_name(schema).in_note(entry)),
        // A pattern such as `*.UserId` may match the key itself.
        Some(Ok(target)) => Some(target).filter(|&target| target != (table, column)),
        None => None,
    };
    let key = target.map(|(table, column)| ForeignKey {
        columns: columns.clone(),
        referenced_table: schema.tables[table].name.clone(),
        referenced_columns: vec![schema.tables[table].columns[column].name.clone()],
    });
    let table = &mut schema.tables[table];
    table
        .meaning
        .joins
        .retain(|join| join.key.columns != columns);
    if let Some(key) = key.filter(|key| !table.foreign_keys.contains(key)) {
        let evidence = evidence(entry);
        table.meaning.joins.push(Join {
            key,
            when: None,
            evidence,
        });
    }
}

fn evidence<T>(entry: &Entry<T>) -> Evidence {
    Evidence {
        kind: EvidenceKind::Note,
        symbol: entry.key.clone(),
        location: Some(entry.location.clone()),
    }
}
