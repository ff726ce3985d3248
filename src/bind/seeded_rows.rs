//! The rows that the ORMs' models seed into lookup tables.

use super::mapping::Placed;
use crate::model::{Literal, LookupRow, Schema, Table, TypeFamily};
use crate::orm::Form;

/// Gives a lookup table the rows that its entities seed, unless the schema's source had some.
pub fn add(placed: &[Placed<'_>], schema: &mut Schema) {
    let seeding = || placed.iter().filter(|p| !p.entity.seeds.is_empty());
    for first in seeding() {
        let table = &mut schema.tables[first.table];
        let sharing = seeding().filter(|other| other.table == first.table);
        let rows = sharing.flat_map(|placed| {
            let rows = placed.entity.seeds.iter();
            rows.map(|row| lookup_row(placed, table, row.as_ref()?))
        });
        if let Some(rows) = rows
            .collect::<Option<_>>()
            .filter(|_| table.lookup_rows.is_empty())
        {
            table.set_lookup_rows(rows);
        }
    }
}

fn lookup_row(
    placed: &Placed<'_>,
    table: &Table,
    cells: &[(String, Literal)],
) -> Option<LookupRow> {
    let cell = |column: &str| {
        let position = table.column_position(column)?;
        let mut cells = cells.iter();
        let (name, value) = cells.find(|(name, _)| placed.column_of(name) == Some(position))?;
        let column = &table.columns[position];
        // An enum was seeded as its number, which text need not hold.
        let form = &placed.entity.property(name)?.form;
        let is_unknown = matches!(form, Form::NumberIfNumeric | Form::NumberUnlessText)
            && column.family() == Some(TypeFamily::Text);
        column.stored(value.clone()).filter(|_| !is_unknown)
    };
    let Literal::Text(name) = cell(&table.lookup_name_column()?.name)? else {
        return None;
    };
    let key = cell(table.primary_key.first()?)?;
    Some(LookupRow { key, name })
}
