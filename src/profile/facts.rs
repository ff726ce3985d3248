//! What a profile says of today's schema and bindings, which may have changed since it was made.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use rustc_hash::FxHashMap;

use super::file::{ColumnProfile, Counted, LeftOut, Profile, TableProfile};
use super::plan::Kind;
use super::{codes, contradictions, privacy};
use crate::model::{
    Column, ColumnFacts, ColumnName, Dead, Literal, LookupRow, ObjectName, Schema, Spellings,
    Table, TableKind,
};
use crate::schema::MAX_VIEW_DEPTH;

impl Profile {
    /// Puts the saved rows of lookup tables in place of any seeded ones, and names those tables.
    /// Comes before binding.
    pub fn add_lookup_rows(&self, schema: &mut Schema) -> Vec<ObjectName> {
        let mut filled = Vec::new();
        for (saved, table) in self.tables.iter().zip(self.positions(&schema.tables)) {
            let Some(table) = table.filter(|_| !saved.lookup_rows.is_empty()) else {
                continue;
            };
            let (table, rows) = (&mut schema.tables[table], lookup_rows(saved));
            table.set_lookup_rows(saved.lookup_label.clone(), rows.clone());
            filled.extend((table.lookup_rows == rows).then(|| table.name.clone()));
        }
        filled
    }

    /// For each column that has some, how many of the rows read held text outside its enum.
    pub fn other_rows(&self, tables: &[Table]) -> BTreeMap<ColumnName, u64> {
        let mut counts = BTreeMap::new();
        for (saved, position) in self.tables.iter().zip(self.positions(tables)) {
            counts.extend(
                saved
                    .columns
                    .iter()
                    .filter(|c| c.other_rows > 0)
                    .filter_map(|saved| {
                        let table = &tables[position?];
                        Some((
                            table.name.column(&table.column(&saved.name)?.name),
                            saved.other_rows,
                        ))
                    }),
            );
        }
        counts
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
                let month = saved
                    .made_at
                    .unwrap_or(self.made_at)
                    .strftime("%Y-%m")
                    .to_string();
                apply_to_table(saved, &month, &mut tables[at], &mut changes);
            }
        }
        let profiled: BTreeSet<_> = positions.into_iter().flatten().collect();
        let added = (tables.iter().enumerate())
            .filter(|(at, table)| table.kind == TableKind::Table && !profiled.contains(at));
        changes.extend(added.map(|(_, table)| format!("{} is new", table.name)));
        pass_through_views(tables);
        for meaning in tables
            .iter_mut()
            .flat_map(|t| &mut t.columns)
            .map(|c| &mut c.meaning)
        {
            if let Some(binding) = &mut meaning.binding {
                binding.complete &= !meaning.facts.has_strays();
            }
        }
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

fn lookup_rows(saved: &TableProfile) -> Vec<LookupRow> {
    let row = |row: &super::file::LookupRow| LookupRow {
        key: row.key.clone().into(),
        name: row.name.clone(),
    };
    saved.lookup_rows.iter().map(row).collect()
}

fn apply_to_table(saved: &TableProfile, month: &str, table: &mut Table, changes: &mut Vec<String>) {
    let rows = saved.rows_read.max(saved.estimated_rows.unwrap_or(0));
    let sees_all = !saved.hides_rows && !table.has_row_filter;
    if rows > 0 || (sees_all && !contradictions::is_seeded(table)) {
        table.meaning.min_rows = Some(rows.checked_ilog10().map_or(0, |power| 10_u64.pow(power)));
        table.meaning.as_of = Some(month.to_owned());
    }
    let has_its_rows = !table.lookup_rows.is_empty() && table.lookup_rows == lookup_rows(saved);
    let mut profiled = BTreeSet::new();
    for saved_column in &saved.columns {
        let Some(at) = table.column_position(&saved_column.name) else {
            continue;
        };
        profiled.insert(at);
        let column = &table.columns[at];
        if let Some(change) = contradictions::change_in(column, saved_column) {
            changes.push(format!("{} {change}", table.name.column(&column.name)));
            continue;
        }
        let mut facts = facts(table, column, saved, saved_column, sees_all);
        contradictions::remove(table, at, &mut facts);
        facts.may_hold_others &= !facts.values.is_empty();
        if facts != ColumnFacts::default() || (has_its_rows && table.is_sole_key(&column.name)) {
            facts.as_of = Some(month.to_owned());
        }
        table.columns[at].meaning.facts = facts;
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
        let spelled = facts.spellings.take_if(|found| found.id_column.is_some());
        if spelled.is_some() && facts.undated() == ColumnFacts::default() {
            facts.as_of = None;
        }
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
    sees_all: bool,
) -> ColumnFacts {
    // The rows that a login cannot see may hold anything.
    let mut dead = saved.dead.clone().map(Dead::from).filter(|_| sees_all);
    if dead == Some(Dead::NeverFilled) {
        return ColumnFacts {
            dead,
            ..ColumnFacts::default()
        };
    }
    let binding = column.meaning.binding.as_ref();
    let empty_is_code = binding.is_some_and(|b| codes::explains(b, &Literal::Text(String::new())));
    let may_show = may_show(table, column, saved);
    let (mut unknown_codes, mut has_other_text) = (unknown_codes(column, saved), false);
    if binding.is_some_and(codes::is_closed) {
        let are_codes =
            column.is_shown_by_note() || privacy::are_codes(column, unknown_codes.iter());
        let is_withheld =
            |code: &mut Literal| matches!(code, Literal::Text(_)) && !(may_show && are_codes);
        let withheld: Vec<_> = unknown_codes.extract_if(.., is_withheld).collect();
        dead.take_if(|dead| matches!(dead, Dead::Always { value, .. } if withheld.contains(value)));
        has_other_text = !withheld.is_empty()
            || (saved.left_out.is_some()
                && Kind::of(column) == Kind::Text
                && saved.left_out != Some(LeftOut::PersonalName));
    }
    let values = match dead {
        None if may_show && needs_values(column) => literals(&saved.values).collect(),
        _ => Vec::new(),
    };
    let mut spellings = spellings(table, saved);
    if let Some(found) = spellings.as_mut().filter(|_| !may_show || has_other_text) {
        found.examples.clear();
    }
    ColumnFacts {
        as_of: None,
        dead,
        has_empty_text: saved.empty_strings > 0 && !empty_is_code,
        spellings,
        unknown_codes,
        has_other_text,
        may_hold_others: of_table.sampled || !sees_all || saved.left_out.is_some(),
        values,
        shapes: shapes(column, of_table, saved),
    }
}

/// The notes may have changed since the values were saved, and so may what counts as personal.
fn may_show(table: &Table, column: &Column, saved: &ColumnProfile) -> bool {
    let examples = saved
        .spellings
        .iter()
        .flat_map(|found| found.examples.iter().flatten());
    let mut values = literals(&saved.values).chain(examples.cloned().map(Literal::from));
    let is_member = |value: &Literal| {
        column
            .meaning
            .binding
            .as_ref()
            .is_some_and(|b| codes::explains(b, value))
    };
    column.meaning.show_values.unwrap_or_else(|| {
        !privacy::is_personal_column(column, !table.label_columns().is_empty())
            && !values.any(|value| !is_member(&value) && privacy::is_personal_value(&value))
    })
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
            column.meaning.binding.is_some()
                || column.is_shown_by_note()
                || privacy::is_named_like_code(&column.name)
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

/// Prefers the spellings that go with an id column, since a query can filter by that id instead.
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
    if Kind::of(column) != Kind::Text
        || !saved.values.is_empty()
        || column.meaning.show_values == Some(false)
    {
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
