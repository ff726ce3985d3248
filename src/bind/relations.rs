//! What the ORMs' models add to tables: joins that the schema does not declare, and seeded rows.

use super::mapping::{Placed, first_column};
use crate::model::{
    Evidence, EvidenceKind, ForeignKey, Join, Literal, LookupRow, Schema, Table, TypeFamily,
};
use crate::orm::{Form, Reference};

/// Adds each reference whose columns no declared key, and no earlier join, already covers.
pub fn add_joins(placed: &[Placed<'_>], schema: &mut Schema) {
    for from in placed {
        for reference in &from.entity.references {
            let Some((key, _)) = follow(reference, from, placed, schema) else {
                continue;
            };
            let table = &mut schema.tables[from.table];
            let covers = |other: &ForeignKey| {
                other.columns.len() == key.columns.len()
                    && key.columns.iter().all(|part| other.columns.contains(part))
            };
            if !table.links().any(covers) {
                let evidence = Evidence {
                    kind: EvidenceKind::Mapping,
                    symbol: reference.symbol.clone(),
                    location: Some(reference.location.clone()),
                };
                table.meaning.joins.push(Join { key, evidence });
            }
        }
    }
}

/// The reference in the schema's own names, and the entity that it leads to.
pub fn follow<'p, 'm>(
    reference: &Reference,
    from: &Placed<'m>,
    placed: &'p [Placed<'m>],
    schema: &Schema,
) -> Option<(ForeignKey, &'p Placed<'m>)> {
    let mut others = placed.iter();
    let to = others.find(|to| to.model == from.model && to.entity.class == reference.principal)?;
    let (ours, theirs) = (&schema.tables[from.table], &schema.tables[to.table]);
    let columns = reference
        .columns
        .iter()
        .map(|names| first_column(ours, names));
    let columns: Vec<usize> = columns.collect::<Option<_>>()?;
    let stated = reference
        .principal_key
        .iter()
        .map(|name| to.column_of(name));
    let primary = theirs
        .primary_key
        .iter()
        .map(|name| theirs.column_position(name));
    let referenced: Vec<usize> = match reference.principal_key.is_empty() {
        true => primary.collect::<Option<_>>()?,
        false => stated.collect::<Option<_>>()?,
    };
    let comparable = |(a, b): (&usize, &usize)| {
        let families = ours.columns[*a].family().zip(theirs.columns[*b].family());
        families.is_none_or(|(a, b)| a == b)
    };
    let fits = !columns.is_empty()
        && columns.len() == referenced.len()
        && columns.iter().zip(&referenced).all(comparable)
        && (from.table, &columns) != (to.table, &referenced);
    let names = |table: &Table, positions: &[usize]| {
        let names = positions.iter().map(|at| table.columns[*at].name.clone());
        names.collect()
    };
    let key = ForeignKey {
        columns: names(ours, &columns),
        referenced_table: theirs.name.clone(),
        referenced_columns: names(theirs, &referenced),
    };
    fits.then_some((key, to))
}

/// Gives a lookup table the rows that its entities seed, unless the schema's source had some.
pub fn add_seeded_rows(placed: &[Placed<'_>], schema: &mut Schema) {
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
