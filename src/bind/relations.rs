//! The joins that the ORMs' models have and the schema does not declare.

use super::mapping::{Placed, first_column};
use crate::model::{Evidence, EvidenceKind, ForeignKey, Join, Schema, Table};
use crate::orm::Reference;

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
                table.meaning.joins.push(Join {
                    key,
                    when: None,
                    evidence,
                });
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
