//! What a profile says of today's schema and bindings, which may have changed since it was made.

use std::collections::BTreeSet;
use std::iter;

use rustc_hash::FxHashMap;

use super::file::{ColumnProfile, Counted, Profile, TableProfile};
use super::plan::Kind;
use super::{codes, privacy};
use crate::model::{
    Column, ColumnFacts, Dead, Literal, LookupRow, Schema, Spellings, Table, TableKind, same_name,
};
use crate::schema::MAX_VIEW_DEPTH;

impl Profile {
    /// Puts the saved rows of lookup tables in place of any seeded ones. Comes before binding.
    pub fn add_lookup_rows(&self, schema: &mut Schema) {
        for (saved, table) in self.tables.iter().zip(self.positions(&schema.tables)) {
            let Some(table) = table.filter(|_| !saved.lookup_rows.is_empty()) else {
                continue;
            };
            let rows = saved.lookup_rows.iter().map(|row| LookupRow {
                key: row.key.clone().into(),
                name: row.name.clone(),
            });
            schema.tables[table].set_lookup_rows(rows.collect());
        }
    }

    /// Says which tables and columns the schema has lost. Comes before the notes hide any.
    pub fn dropped_from(&self, tables: &[Table]) -> Vec<String> {
        let mut names = Vec::new();
        for (saved, position) in self.tables.iter().zip(self.positions(tables)) {
            let Some(table) = position.map(|at| &tables[at]) else {
                names.push(saved.object_name().to_string());
                continue;
            };
            let dropped = saved
                .columns
                .iter()
                .filter(|c| table.column(&c.name).is_none());
            names.extend(dropped.map(|c| table.name.column(&c.name).to_string()));
        }
        names.iter().map(|name| format!("{name} is gone")).collect()
    }

    /// Fills in the facts of each table and column, and says which are new or have another type.
    pub fn apply(&self, tables: &mut [Table]) -> Vec<String> {
        let positions = self.positions(tables);
        let mut changes = Vec::new();
        for (saved, position) in self.tables.iter().zip(&positions) {
            if let Some(at) = position.filter(|_| saved.not_profiled.is_none()) {
                apply_to_table(saved, &mut tables[at], &mut changes);
            }
        }
        let profiled: BTreeSet<_> = positions.into_iter().flatten().collect();
        let added = (tables.iter().enumerate())
            .filter(|(at, table)| table.kind == TableKind::Table && !profiled.contains(at));
        changes.extend(added.map(|(_, table)| format!("{} is new", table.name)));
        pass_through_views(tables);
        changes
    }

    /// Where each saved table is among `tables`, preferring the exact spelling of its name.
    fn positions(&self, tables: &[Table]) -> Vec<Option<usize>> {
        let mut candidates = FxHashMap::<_, Vec<usize>>::default();
        for (at, table) in tables.iter().enumerate() {
            if table.kind == TableKind::Table {
                candidates.entry(table.name.folded()).or_default().push(at);
            }
        }
        let position = |saved: &TableProfile| {
            let name = saved.object_name();
            match &candidates.get(&name.folded())?[..] {
                [only] => Some(*only),
                several => several.iter().copied().find(|&at| tables[at].name == name),
            }
        };
        self.tables.iter().map(position).collect()
    }
}

fn apply_to_table(saved: &TableProfile, table: &mut Table, changes: &mut Vec<String>) {
    let rows = saved.rows_read.max(saved.estimated_rows.unwrap_or(0));
    table.meaning.min_rows = Some(rows.checked_ilog10().map_or(0, |power| 10_u64.pow(power)));
    let mut profiled = BTreeSet::new();
    for saved_column in &saved.columns {
        let Some(at) = table.column_position(&saved_column.name) else {
            continue;
        };
        profiled.insert(at);
        let column = &table.columns[at];
        let saved_type = saved_column
            .sql_type
            .as_ref()
            .and_then(|t| t.split('(').next());
        if saved_type
            .zip(column.base_type())
            .is_some_and(|(was, is)| !same_name(was, is))
        {
            changes.push(format!(
                "{} has another type",
                table.name.column(&column.name)
            ));
        } else {
            table.columns[at].meaning.facts = facts(table, column, saved, saved_column);
        }
    }
    let added = (table.columns.iter().enumerate()).filter(|(at, _)| !profiled.contains(at));
    changes.extend(added.map(|(_, column)| format!("{} is new", table.name.column(&column.name))));
}

/// What is true of all of a column's rows is true of those that a view shows.
fn pass_through_views(tables: &mut [Table]) {
    let columns = tables.iter().flat_map(|table| {
        let columns = table.columns.iter();
        columns.map(|column| (table.name.column(&column.name), column))
    });
    let columns: FxHashMap<_, _> = columns.collect();
    let source_of = |column: &&Column| columns.get(column.passes_through.as_ref()?).copied();
    let inherited = |column: &Column| {
        let chain = iter::successors(source_of(&column), source_of);
        let source = chain.take(MAX_VIEW_DEPTH).last()?;
        let mut facts = source.meaning.facts.clone();
        // The view may lack the id column, and an outer join adds NULLs.
        facts.spellings.take_if(|found| found.id_column.is_some());
        if let Some(Dead::Always { or_null, .. }) = &mut facts.dead {
            *or_null |= column.nullable && !source.nullable;
        }
        Some(facts)
    };
    let all: Vec<_> = tables
        .iter()
        .flat_map(|t| &t.columns)
        .map(inherited)
        .collect();
    for (column, facts) in tables.iter_mut().flat_map(|t| &mut t.columns).zip(all) {
        if let Some(facts) = facts {
            column.meaning.facts = facts;
        }
    }
}

fn facts(
    table: &Table,
    column: &Column,
    of_table: &TableProfile,
    saved: &ColumnProfile,
) -> ColumnFacts {
    let dead = saved.dead.clone().map(Dead::from);
    if dead == Some(Dead::NeverFilled) {
        return ColumnFacts {
            dead,
            ..ColumnFacts::default()
        };
    }
    let binding = column.meaning.binding.as_ref();
    let empty_is_code = binding.is_some_and(|b| codes::explains(b, &Literal::Text(String::new())));
    let values = match dead {
        None if needs_values(column) => literals(&saved.values).collect(),
        _ => Vec::new(),
    };
    ColumnFacts {
        dead,
        has_empty_text: saved.empty_strings > 0 && !empty_is_code,
        spellings: spellings(table, saved),
        unknown_codes: unknown_codes(column, saved),
        may_hold_others: !values.is_empty() && (of_table.sampled || saved.left_out.is_some()),
        values,
        shapes: shapes(column, of_table, saved),
    }
}

/// Numbers are worth listing only as codes: nobody needs each `Quantity`.
fn needs_values(column: &Column) -> bool {
    let is_explained = match &column.meaning.binding {
        Some(binding) => !binding.values.is_empty(),
        None => {
            column.meaning.holds_enum()
                || column.meaning.value_list.is_some()
                || !column.allowed_values.is_empty()
        }
    };
    let holds_codes = match Kind::of(column) {
        Kind::Integer => {
            column.meaning.binding.is_some() || privacy::is_named_like_code(&column.name)
        }
        kind => kind == Kind::Text,
    };
    holds_codes && !is_explained
}

fn unknown_codes(column: &Column, saved: &ColumnProfile) -> Vec<Literal> {
    match &column.meaning.binding {
        Some(binding) if codes::is_closed(binding) => {
            let codes = literals(&saved.values);
            codes
                .filter(|code| !codes::explains(binding, code))
                .collect()
        }
        Some(_) => Vec::new(),
        None => literals(&saved.missing_from_lookup).collect(),
    }
}

/// Spellings by an id come first, since the id is the way round them.
fn spellings(table: &Table, saved: &ColumnProfile) -> Option<Spellings> {
    let usable = saved.spellings.iter().filter_map(|found| {
        let id_column = match &found.id_column {
            Some(id) => Some(table.column(id)?.name.clone()),
            None => None,
        };
        let example = |values: &Vec<_>| values.iter().cloned().map(Literal::from).collect();
        Some(Spellings {
            id_column,
            examples: found.examples.iter().map(example).collect(),
        })
    });
    usable.max_by_key(|spellings| spellings.id_column.is_some())
}

/// Only for text whose values are not known, and whose shape has more to it than letters.
fn shapes(column: &Column, of_table: &TableProfile, saved: &ColumnProfile) -> Vec<String> {
    if Kind::of(column) != Kind::Text || !saved.values.is_empty() {
        return Vec::new();
    }
    let cells = (of_table.sample_rows.iter()).filter_map(|row| row.get(&saved.name)?.as_ref());
    let is_telling = |shape: &&String| shape.contains(|c| !matches!(c, 'X' | 'x' | ' '));
    let shapes: BTreeSet<_> = cells.filter(is_telling).cloned().collect();
    shapes.into_iter().collect()
}

/// Without `''`, which is a fact of its own.
fn literals(values: &[Counted]) -> impl Iterator<Item = Literal> {
    let literals = values.iter().map(|counted| counted.value.clone().into());
    literals.filter(|value| !matches!(value, Literal::Text(text) if text.trim().is_empty()))
}
