//! The tables that a source states, as a database that later statements can change.

use super::{Catalog, Value};
use crate::model::{Location, Table, TableKind};
use crate::schema::Draft;
use crate::schema::draft::DESCRIPTIONS;
use crate::tsql::ast::{Constraint, ConstraintKind, ObjectKind};
use crate::tsql::{Name, parse_expression};

impl Catalog {
    /// Takes its tables, its views and its mapped classes.
    pub fn of_draft(draft: &Draft, location: &Location) -> Self {
        let mut catalog = Self {
            mapped_classes: draft.mapped_classes.clone(),
            ..Self::default()
        };
        for table in &draft.tables {
            catalog.add_table(table, location);
        }
        catalog
    }

    fn add_table(&mut self, table: &Table, location: &Location) {
        let kind = match table.kind {
            TableKind::Table => ObjectKind::Table,
            TableKind::View => ObjectKind::View,
        };
        let Ok(object) = self.create(kind, &table.name, location) else {
            return;
        };
        object.table.columns.clone_from(&table.columns);
        object.table.is_temporal = table.is_temporal;
        let columns = table
            .columns
            .iter()
            .map(|c| (Some(&*c.name), &c.description));
        for (column, text) in columns.chain([(None, &table.description)]) {
            (object.set_property(column, DESCRIPTIONS[0], text.as_deref())).ok();
        }
        let row = |row: &Vec<Option<_>>| {
            let cells = row.iter().cloned();
            cells
                .map(|cell| cell.map_or(Value::Unknown, Value::Known))
                .collect()
        };
        let rows = Vec::from_iter(table.seeded_rows.iter().map(row));
        object.rows.known = Some(rows).filter(|rows| !rows.is_empty());

        let primary = Some(&table.primary_key).filter(|key| !key.is_empty());
        let primary = primary.map(|key| (ConstraintKind::PrimaryKey, key.clone()));
        let unique = table.unique_keys.iter();
        let unique = unique.map(|key| (ConstraintKind::Unique, key.clone()));
        let foreign = table.foreign_keys.iter().map(|key| {
            let to = Name::of_object(&key.referenced_table);
            let kind = ConstraintKind::ForeignKey(to, key.referenced_columns.clone());
            (kind, key.columns.clone())
        });
        let checks = table.checks.iter().filter_map(|sql| parse_expression(sql));
        let checks = checks.map(|check| (ConstraintKind::Check(check), Vec::new()));
        for (kind, columns) in primary
            .into_iter()
            .chain(unique)
            .chain(foreign)
            .chain(checks)
        {
            let constraint = Constraint {
                name: None,
                columns,
                kind,
            };
            self.add_constraint(&table.name, &constraint, true).ok();
        }
    }
}
