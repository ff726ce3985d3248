//! Joins that queries make, in LINQ or in SQL, on columns with no foreign key.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::Action;
use super::evidence::Gathered;
use super::{ColumnId, Columns};
use crate::model::{
    ColumnName, Evidence, EvidenceKind, ForeignKey, Join, RowCondition, Schema, SqlJoin, Table,
    TypeFamily, singular,
};

/// Two columns that a query requires to be equal.
pub type Equality = (SqlJoin, Evidence);

pub(super) fn in_code(gathered: &Gathered) -> Vec<Equality> {
    let effects = gathered
        .solution
        .effects
        .iter()
        .filter(|effect| effect.action == Action::Join);
    let in_linq = effects.filter_map(|effect| {
        let [left, right] = [&effect.subject, &effect.object].map(|side| {
            match gathered.sole_column(&gathered.atoms(side, effect))?[..] {
                [only] => Some(only.name(gathered.context.schema)),
                _ => None,
            }
        });
        Some((
            SqlJoin {
                left: left?,
                right: right?,
                when: None,
            },
            gathered.at(EvidenceKind::Usage, effect.place),
        ))
    });
    let commands = gathered.program.commands.in_code.borrow();
    let in_sql = commands.values().flat_map(|(links, place)| {
        links
            .joins
            .iter()
            .map(|join| (join.clone(), gathered.at(EvidenceKind::Sql, *place)))
    });
    in_linq.chain(in_sql).collect()
}

/// Adds a join for each column that queries always set equal to the same table's primary key. One
/// that meets several tables gets a join for each constant that tells them apart, as in `ON
/// n.OwnerId = o.Id AND n.OwnerType = 'Order'`.
pub fn add(schema: &mut Schema, mut equalities: Vec<Equality>, columns: &Columns) {
    for procedure in &schema.procedures {
        let evidence = Evidence {
            kind: EvidenceKind::Sql,
            symbol: procedure.name.to_string(),
            location: None,
        };
        equalities.extend(
            procedure
                .links
                .joins
                .iter()
                .map(|join| (join.clone(), evidence.clone())),
        );
    }
    equalities.sort_by(|a, b| (&a.1.symbol, &a.1.location).cmp(&(&b.1.symbol, &b.1.location)));
    let tables: BTreeMap<_, _> = schema
        .tables
        .iter()
        .map(|table| table.name.clone())
        .zip(0..)
        .collect();
    let id = |name: &ColumnName| {
        tables.get(&name.table).and_then(|&table| {
            Some(ColumnId {
                table,
                column: schema.tables[table].column_position(&name.column)?,
            })
        })
    };
    let is_key = |id: ColumnId| schema.tables[id.table].is_sole_key(&id.of(schema).1.name);
    let mut found: BTreeMap<ColumnId, BTreeMap<(Option<RowCondition>, ColumnId), Evidence>> =
        BTreeMap::new();
    for (join, evidence) in equalities {
        let (column, key) = match id(&join.left).zip(id(&join.right)) {
            Some((left, right)) if is_key(left) != is_key(right) => {
                if is_key(right) {
                    (left, right)
                } else {
                    (right, left)
                }
            }
            _ => continue,
        };
        let tells_rows_apart = |other: ColumnId| {
            other.table == column.table
                && other != column
                && other.of(schema).1.family() != Some(TypeFamily::Bit)
        };
        let when = join
            .when
            .filter(|when| id(&when.0).is_some_and(tells_rows_apart));
        let when = when.map(|(other, equals)| RowCondition {
            column: other.column,
            equals,
        });
        found
            .entry(column)
            .or_default()
            .entry((when, key))
            .or_insert(evidence);
    }
    let mut joins = Vec::new();
    for (column, mut met) in found {
        let (table, own) = column.of(schema);
        let keys: BTreeSet<_> = met
            .keys()
            .map(|met| met.1)
            .chain(columns.sources(column).filter(|&source| is_key(source)))
            .collect();
        let is_plain = keys.len() == 1
            && met.keys().any(|(when, key)| {
                when.is_none() && !has_kind_beside(table, &own.name, key.of(schema).0)
            });
        met.retain(|(when, _), _| when.is_none() == is_plain);
        let is_unambiguous =
            |when: &Option<RowCondition>| met.keys().filter(|other| other.0 == *when).count() == 1;
        if !table.all_links().any(|key| key.columns.contains(&own.name)) {
            for ((when, key), evidence) in met.iter().filter(|met| is_unambiguous(&met.0.0)) {
                let ColumnName {
                    table: referenced_table,
                    column: referenced,
                } = key.name(schema);
                let key = ForeignKey {
                    columns: vec![own.name.clone()],
                    referenced_table,
                    referenced_columns: vec![referenced],
                };
                joins.push((
                    column.table,
                    Join {
                        key,
                        when: when.clone(),
                        evidence: evidence.clone(),
                    },
                ));
            }
        }
    }
    for (table, join) in joins {
        schema.tables[table].meaning.joins.push(join);
    }
}

/// `OwnerId` beside `OwnerType` is a key of whichever table that names.
fn has_kind_beside(table: &Table, column: &str, target: &Table) -> bool {
    let stem = column.trim_end_matches("Id").trim_end_matches("ID");
    !column
        .to_lowercase()
        .starts_with(&singular(&target.name.name.to_lowercase()))
        && ["Type", "Name", "Kind", "TypeId"]
            .iter()
            .any(|suffix| table.column(&format!("{stem}{suffix}")).is_some())
}
