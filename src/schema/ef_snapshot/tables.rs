//! Makes the tables and views of a `Model`.

use std::collections::BTreeMap;

use super::column::column;
use super::layout::Placement;
use crate::csharp::{Expr, ExprKind, Index, Initializer};
use crate::model::{Column, ForeignKey, Literal, ObjectName, PeriodBound, Table, TableKind};
use crate::orm::ef_store::{Entity, EntityId, Model, Relationship};
use crate::schema::Draft;

pub fn draft(index: &Index, model: &Model) -> Draft {
    let mut groups: BTreeMap<ObjectName, Vec<Placement>> = BTreeMap::new();
    for kind in [TableKind::Table, TableKind::View] {
        for part in (0..model.entities.len()).flat_map(|id| model.placements(id, kind)) {
            let group = groups.entry(part.name.clone()).or_default();
            // `ToView` is also a way to read a table without migrating it.
            if group.first().is_none_or(|first| first.kind == kind) {
                group.push(part);
            }
        }
    }
    for parts in groups.values_mut() {
        parts.sort_by_cached_key(|part| model.row_link(part.entity, part).is_some());
    }
    let builder = Builder {
        index,
        model,
        groups: &groups,
    };
    let borrowed = groups
        .iter()
        .filter(|(_, parts)| parts[0].store.is_borrowed);
    let histories = groups.iter().filter_map(|(name, parts)| {
        let (history, schema) = &parts[0].store.history;
        let history = ObjectName::new(schema.as_ref().unwrap_or(&name.schema), history.as_ref()?);
        Some((history, name.clone()))
    });
    Draft {
        temporal_histories: histories.collect(),
        tables: groups.values().map(|parts| builder.table(parts)).collect(),
        borrowed: borrowed.map(|(name, _)| name.folded()).collect(),
        ..Draft::default()
    }
}

struct Builder<'m> {
    index: &'m Index,
    model: &'m Model<'m>,
    /// What each table holds, its principal entity first.
    groups: &'m BTreeMap<ObjectName, Vec<Placement<'m>>>,
}

impl Builder<'_> {
    fn table(&self, parts: &[Placement]) -> Table {
        let principal = &parts[0];
        let mut table = Table {
            name: principal.name.clone(),
            kind: principal.kind,
            description: parts.iter().find_map(|part| part.store.comment.clone()),
            ..Table::default()
        };
        self.add_columns(&mut table, parts);
        if table.kind == TableKind::Table {
            table.primary_key = self.key(principal).unwrap_or_default();
            parts
                .iter()
                .for_each(|part| self.add_constraints(&mut table, part));
            table.set_seeded_rows(self.seeded_rows(&table, parts));
            self.add_period(&mut table, principal);
        }
        table
    }

    /// EF Core makes the period's columns HIDDEN.
    fn add_period(&self, table: &mut Table, part: &Placement) {
        table.is_temporal = part.store.period.is_some();
        for (property, bound) in part.store.period.iter().flatten().zip(PeriodBound::BOTH) {
            let name = self.model.column_name(part.entity, property, part);
            if let Some(at) = name.and_then(|name| table.column_position(&name)) {
                let column = &mut table.columns[at];
                (column.period, column.hidden) = (Some(bound), true);
            }
        }
    }

    fn add_columns(&self, table: &mut Table, parts: &[Placement]) {
        let model = self.model;
        let mut orders = BTreeMap::new();
        for part in parts {
            let optional = model.is_optional(part);
            let properties = part.properties.iter().filter_map(|&property| {
                let name = model.column_name(part.entity, &property.name, part)?;
                Some((name, property.clone()))
            });
            let is_home = model.home(part.entity, part.kind).as_ref() == Some(&part.name);
            let documents = model.documents(part.entity).filter(|_| is_home);
            let documents = documents.map(|p| (p.column.clone().unwrap_or(p.name.clone()), p));
            for (name, property) in properties.chain(documents) {
                if table.column(&name).is_some() {
                    continue;
                }
                let mut column = column(self.index, model, part, &property);
                column.nullable |= optional;
                orders.extend(property.order.map(|order| (name.clone(), order)));
                column.name = name;
                table.columns.push(column);
            }
        }
        let order = |name: &String| orders.get(name).copied().unwrap_or(i128::MAX);
        table.columns.sort_by_key(|column| order(&column.name));
    }

    fn add_constraints(&self, table: &mut Table, part: &Placement) {
        let model = self.model;
        let inherits = model.root(part.entity).table_per_concrete_type;
        let declarers = model.lineage(part.entity);
        for declarer in declarers.take(if inherits { usize::MAX } else { 1 }) {
            let unique = declarer.unique_keys.iter();
            let unique = unique.filter_map(|key| self.columns(part, key));
            table.unique_keys.extend(unique);
            let keys = declarer.relationships.iter();
            let keys = keys.filter_map(|relationship| self.foreign_key(part, relationship));
            table.foreign_keys.extend(keys);
        }
        table.foreign_keys.extend(self.key_to_extended(part));
        table.checks.extend_from_slice(&part.store.checks);
    }

    fn key(&self, part: &Placement) -> Option<Vec<String>> {
        self.columns(part, &self.model.root(part.entity).key)
    }

    /// The columns of these properties, if all are in this part of the entity.
    fn columns(&self, part: &Placement, properties: &[String]) -> Option<Vec<String>> {
        let column = |name: &String| {
            part.properties.iter().find(|own| own.name == *name)?;
            self.model.column_name(part.entity, name, part)
        };
        let columns: Option<Vec<String>> = properties.iter().map(column).collect();
        columns.filter(|columns| !columns.is_empty())
    }

    fn main_part(&self, id: EntityId) -> Option<&Placement<'_>> {
        let parts = self.groups.get(&self.model.home(id, TableKind::Table)?)?;
        parts.iter().find(|part| part.entity == id)
    }

    fn foreign_key(&self, part: &Placement, relationship: &Relationship) -> Option<ForeignKey> {
        let model = self.model;
        let principal = (relationship.principal).filter(|_| !relationship.is_unconstrained)?;
        let is_derived = |entity: &Entity| entity.base == Some(principal);
        // The principal's rows are then in several tables, so no constraint is made.
        if model.root(principal).table_per_concrete_type && model.entities.iter().any(is_derived) {
            return None;
        }
        let key = model.principal_key(relationship);
        let mut lineage = std::iter::successors(Some(principal), |&id| model.entities[id].base);
        let (target, referenced_columns) = lineage.find_map(|id| {
            let target = self.main_part(id)?;
            Some((target, self.columns(target, key)?))
        })?;
        let columns = self.columns(part, &relationship.properties)?;
        let same_row = target.name == part.name && columns == referenced_columns;
        (!same_row).then(|| ForeignKey {
            columns,
            referenced_table: target.name.clone(),
            referenced_columns,
        })
    }

    fn key_to_extended(&self, part: &Placement) -> Option<ForeignKey> {
        Some(ForeignKey {
            referenced_table: part.extends.clone()?,
            columns: self.key(part)?,
            referenced_columns: Vec::new(),
        })
    }

    /// A row that cannot be read has no known cell.
    fn seeded_rows(&self, table: &Table, parts: &[Placement]) -> Vec<Vec<Option<Literal>>> {
        let own = parts
            .iter()
            .filter(|part| self.model.row_link(part.entity, part).is_none());
        let rows = own.flat_map(|part| {
            self.model.entities[part.entity]
                .seeds
                .iter()
                .map(move |seed| {
                    let cell = |column: &Column| {
                        let value =
                            self.index
                                .constant(self.seeded(part, seed, &column.name)?)?;
                        column.stored(value.stored()?)
                    };
                    table.columns.iter().map(cell).collect()
                })
        });
        rows.collect()
    }

    fn seeded<'e>(&self, part: &Placement, seed: &'e Expr, column: &String) -> Option<&'e Expr> {
        let ExprKind::New(object) = &seed.kind else {
            return None;
        };
        object.initializers.iter().find_map(|initializer| {
            let Initializer::Member { name, value, .. } = initializer else {
                return None;
            };
            (self.model.column_name(part.entity, name, part)? == *column).then_some(value)
        })
    }
}
