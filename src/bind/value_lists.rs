//! Known values for the columns that hold no enum: some constants, or a lookup table's rows.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Columns;
use crate::model::{
    Claim, Column, ColumnName, Evidence, EvidenceKind, ListedValue, Reason, Schema, Table,
    ValueList, ValueListOrigin,
};

/// `claims` are sorted by column.
pub fn fill(schema: &mut Schema, claims: &[Claim], columns: &Columns) {
    set_where_unexplained(schema, |schema, table, column| {
        of_lookup(schema, table, column).or_else(|| of_constants(claims, table, column))
    });
    let copies: FxHashMap<_, _> = (columns.plain_copies())
        .map(|(copy, source)| (copy.name(schema), source.name(schema)))
        .collect();
    set_where_unexplained(schema, |schema, table, column| {
        of_source(schema, copies.get(&table.name.column(&column.name))?)
    });
    set_where_unexplained(schema, |schema, _, column| {
        of_source(schema, column.passes_through.as_ref()?)
    });
}

fn set_where_unexplained(
    schema: &mut Schema,
    list_for: impl Fn(&Schema, &Table, &Column) -> Option<ValueList>,
) {
    for table in 0..schema.tables.len() {
        for column in 0..schema.tables[table].columns.len() {
            let (owner, own) = (&schema.tables[table], &schema.tables[table].columns[column]);
            let meaning = &own.meaning;
            if meaning.binding.is_none()
                && meaning.value_list.is_none()
                && own.allowed_values.is_empty()
            {
                schema.tables[table].columns[column].meaning.value_list =
                    list_for(schema, owner, own);
            }
        }
    }
}

/// Rows can be added after seeding, so the list is never complete.
fn of_lookup(schema: &Schema, table: &Table, column: &Column) -> Option<ValueList> {
    let key = table.key_from(&column.name)?;
    let lookup = schema.table(&key.referenced_table)?;
    let values = lookup.lookup_rows.iter().map(|row| ListedValue {
        stored: row.key.clone(),
        name: Some(row.name.clone()),
    });
    let is_listed = !lookup.lookup_rows.is_empty() && lookup.primary_key == key.referenced_columns;
    is_listed.then(|| ValueList {
        origin: ValueListOrigin::Lookup,
        complete: false,
        values: values.collect(),
        evidence: vec![Evidence {
            kind: EvidenceKind::Lookup,
            symbol: lookup.name.column(&key.referenced_columns[0]).to_string(),
            location: None,
        }],
    })
}

fn of_constants(claims: &[Claim], table: &Table, column: &Column) -> Option<ValueList> {
    let name = table.name.column(&column.name);
    let from = &claims[claims.partition_point(|claim| claim.column < name)..];
    let [claim] = &from[..from.partition_point(|claim| claim.column == name)] else {
        return None;
    };
    // A constant such as `Default` repeats another's value.
    let mut seen = FxHashSet::default();
    let distinct = (claim.binding.values.iter()).filter(|value| seen.insert(&value.stored));
    let values = distinct.map(|value| ListedValue {
        stored: value.stored.clone(),
        name: Some(value.name.clone()),
    });
    (claim.reason == Some(Reason::SomeConstants)).then(|| ValueList {
        origin: ValueListOrigin::Constants,
        complete: false,
        values: values.collect(),
        evidence: claim.binding.evidence.clone(),
    })
}

fn of_source(schema: &Schema, base: &ColumnName) -> Option<ValueList> {
    schema
        .table(&base.table)?
        .column(&base.column)?
        .meaning
        .value_list
        .clone()
}
