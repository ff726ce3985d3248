//! Joins that queries make, in LINQ or in SQL, on columns with no foreign key.

use std::sync::Arc;

use super::context::Context;
use super::graph::{Facts, Place};
use super::sql::SqlLinks;
use crate::model::{ColumnName, Evidence, EvidenceKind, ForeignKey, Join, Schema};

/// Two columns that a query requires to be equal.
pub type Equality = (ColumnName, ColumnName, Evidence);

/// `links` has an entry for each of the facts' commands.
pub fn in_code(context: &Context, facts: &Facts, links: &[Arc<SqlLinks>]) -> Vec<Equality> {
    let index = context.index;
    let evidence = |kind, place: &Place| Evidence {
        kind,
        symbol: index.symbol(place.member),
        location: Some(index.location_at(index[place.member].site.scope, place.line)),
    };
    let in_linq = facts.joins.iter().filter_map(|(left, right, place)| {
        let (left, right) = (context.column(*left)?.0, context.column(*right)?.0);
        Some((left, right, evidence(EvidenceKind::Usage, place)))
    });
    let in_sql = facts
        .commands
        .iter()
        .zip(links)
        .flat_map(|((.., place), links)| {
            let pairs = links.joins.iter().cloned().map(|j| (j.left, j.right));
            pairs.map(|(left, right)| (left, right, evidence(EvidenceKind::Sql, place)))
        });
    in_linq.chain(in_sql).collect()
}

pub fn in_procedures(schema: &Schema) -> Vec<Equality> {
    let all = schema.procedures.iter().flat_map(|procedure| {
        procedure.links.joins.iter().cloned().map(|join| {
            let evidence = Evidence {
                kind: EvidenceKind::Sql,
                symbol: procedure.name.to_string(),
                location: None,
            };
            (join.left, join.right, evidence)
        })
    });
    all.collect()
}

/// Adds a join for each column that is always set equal to the same table's primary key.
///
/// One that meets several tables' keys means a different table in different rows.
pub fn add(schema: &mut Schema, equalities: Vec<Equality>) {
    let is_key = |name: &ColumnName| {
        (schema.table(&name.table)).is_some_and(|t| t.is_sole_key(&name.column))
    };
    let oriented = equalities
        .into_iter()
        .filter_map(
            |(left, right, evidence)| match (is_key(&left), is_key(&right)) {
                (false, true) => Some((left, right, evidence)),
                (true, false) => Some((right, left, evidence)),
                _ => None,
            },
        );
    let mut found: Vec<_> = oriented.collect();
    found.sort_by(|a, b| (&a.0, &a.2.symbol).cmp(&(&b.0, &b.2.symbol)));
    for group in found.chunk_by(|a, b| a.0 == b.0) {
        let (column, key, evidence) = &group[0];
        let Some(table) = schema.tables.iter_mut().find(|t| t.name == column.table) else {
            continue;
        };
        let mut known =
            (table.foreign_keys.iter()).chain(table.meaning.joins.iter().map(|j| &j.key));
        let is_polymorphic = ["Type", "Name", "Kind", "TypeId"].iter().any(|suffix| {
            let stem = column.column.trim_end_matches("Id").trim_end_matches("ID");
            !column
                .column
                .starts_with(key.table.name.trim_end_matches('s'))
                && table.column(&format!("{stem}{suffix}")).is_some()
        });
        if !is_polymorphic
            && !known.any(|k| k.columns.contains(&column.column))
            && group.iter().all(|other| other.1 == *key)
        {
            let key = ForeignKey {
                columns: vec![column.column.clone()],
                referenced_table: key.table.clone(),
                referenced_columns: vec![key.column.clone()],
            };
            let evidence = evidence.clone();
            table.meaning.joins.push(Join {
                key,
                when: None,
                evidence,
            });
        }
    }
}
