//! Turns the catalog into a draft, leaving behind what only later statements needed.

use rustc_hash::FxHashSet;

use super::{Catalog, Constraint, Object, Value};
use crate::model::{Column, ForeignKey, ObjectName, Origin, Synonym, Table, TableKind, TableType};
use crate::schema::draft::{DESCRIPTIONS, RoutineNotes};
use crate::schema::{Draft, ModuleText};
use crate::tsql::ast::{ConstraintKind, ObjectKind};

impl From<Catalog> for Draft {
    fn from(mut catalog: Catalog) -> Self {
        catalog.drop_garbled();
        catalog.qualify_foreign_keys();
        catalog.mark_filtered_tables();
        let tables = catalog.objects().filter(|o| o.kind == ObjectKind::Table);
        let kept = tables.filter_map(|o| Some((o.target.as_ref()?.object(), o.table.name.clone())));
        let kept = Vec::from_iter(kept);
        let histories = FxHashSet::from_iter(kept.iter().map(|(history, _)| history.folded()));
        let aliases = catalog.types.iter();
        let aliases = aliases.filter_map(|(name, own)| Some((name.clone(), own.base.clone()?)));
        let routine_notes = RoutineNotes {
            aliases: aliases.collect(),
            ..RoutineNotes::default()
        };
        let table_types = catalog
            .types
            .into_values()
            .filter(|t| !t.columns.is_empty());
        let table_types = table_types.map(|of_type| TableType {
            name: of_type.name,
            columns: of_type.columns,
        });
        let mut draft = Self {
            databases: Vec::from_iter(catalog.databases),
            compatibility_level: catalog.compatibility_level,
            table_types: table_types.collect(),
            mapped_classes: catalog.mapped_classes,
            temporal_histories: kept,
            routine_notes,
            ..Self::default()
        };
        for object in catalog.objects.into_values() {
            let origin = Origin {
                definition: Some(object.location.clone()),
                rows: object.rows.origin.clone(),
            };
            draft.origins.insert(object.table.name.clone(), origin);
            match object.kind {
                ObjectKind::Table if histories.contains(&object.table.name.folded()) => {}
                ObjectKind::Table => draft.tables.push(object.finished_table()),
                ObjectKind::View => {
                    draft.tables.push(object.finished_table());
                    if let Some(bound) = &object.bound {
                        let names = bound.columns.iter().map(|column| column.name.clone());
                        (draft.view_columns).insert(object.table.name.clone(), names.collect());
                    }
                    (draft.view_texts).extend((!object.text.is_empty()).then(|| object.into()));
                }
                ObjectKind::Procedure | ObjectKind::Function => {
                    let notes = &mut draft.routine_notes.descriptions;
                    notes.insert(object.table.name.clone(), object.descriptions());
                    match object.kind {
                        ObjectKind::Procedure => draft.procedure_texts.push(object.into()),
                        _ => draft.function_texts.push(object.into()),
                    }
                }
                ObjectKind::Trigger => {
                    let disabled = object.is_disabled.then(|| object.table.name.clone());
                    draft.disabled_triggers.extend(disabled);
                    // One with no schema in its table's name is on a table of its own schema.
                    let table = object.target.as_ref().map(|on| {
                        let schema = on.schema.as_ref().unwrap_or(&object.table.name.schema);
                        ObjectName::new(schema, &on.name)
                    });
                    draft
                        .trigger_texts
                        .extend(table.map(|table| (object.into(), table)));
                }
                ObjectKind::Synonym => {
                    let local = object.target.filter(|target| target.database.is_none());
                    draft.synonyms.extend(local.map(|target| Synonym {
                        name: object.table.name,
                        target: target.object(),
                    }));
                }
                ObjectKind::Type | ObjectKind::Policy => {}
            }
        }
        draft
    }
}

impl Catalog {
    /// A referenced table with no schema, and none of that name in `dbo`, is in the key's own schema.
    fn qualify_foreign_keys(&mut self) {
        let names: FxHashSet<_> = self.objects().map(|o| o.table.name.folded()).collect();
        for object in self.objects.values_mut() {
            for constraint in &mut object.constraints {
                if let ConstraintKind::ForeignKey(target, _) = &mut constraint.kind
                    && !names.contains(&target.object().folded())
                {
                    target
                        .schema
                        .get_or_insert_with(|| object.table.name.schema.clone());
                }
            }
        }
    }
}

impl From<Object> for ModuleText {
    fn from(object: Object) -> Self {
        Self {
            name: object.table.name,
            text: object.text,
            location: Some(object.location),
        }
    }
}

impl Object {
    fn finished_table(&self) -> Table {
        let mut table = self.table.clone();
        for constraint in &self.constraints {
            add_constraint(&mut table, constraint);
        }
        for name in self.properties.iter().flat_map(|p| &p.column) {
            if table.kind == TableKind::View && table.column(name).is_none() {
                table.columns.push(Column {
                    name: name.clone(),
                    nullable: true,
                    ..Column::default()
                });
            }
        }
        table.description = self.description(None);
        for column in &mut table.columns {
            column.description = self.description(Some(&column.name));
        }
        let known = |cell: &Value| match cell {
            Value::Known(literal) => Some(literal.clone()),
            _ => None,
        };
        let rows = self.rows.known.iter().flatten();
        table.set_seeded_rows(rows.map(|row| row.iter().map(known).collect()).collect());
        table
    }

    /// Each with the name of its part, which is empty for the object itself.
    fn descriptions(&self) -> Vec<(String, String)> {
        let described = self.properties.iter().filter_map(|property| {
            let text = self.description(property.column.as_deref())?;
            Some((property.column.clone().unwrap_or_default(), text))
        });
        described.collect()
    }

    fn description(&self, column: Option<&str>) -> Option<String> {
        let mut texts = DESCRIPTIONS
            .iter()
            .filter_map(|name| self.property(column, name));
        texts
            .find(|text| !text.trim().is_empty())
            .map(str::to_owned)
    }
}

fn add_constraint(table: &mut Table, constraint: &Constraint) {
    let columns = constraint.columns.clone();
    match &constraint.kind {
        ConstraintKind::PrimaryKey => table.primary_key = columns,
        ConstraintKind::Unique
        | ConstraintKind::Index {
            unique: true,
            filtered: false,
        } => {
            table
                .unique_keys
                .extend(constraint.trusted.then_some(columns));
        }
        ConstraintKind::ForeignKey(target, referenced) => {
            (table.unchecked_keys).extend((!constraint.trusted).then(|| columns.clone()));
            table.foreign_keys.push(ForeignKey {
                columns,
                referenced_table: target.object(),
                referenced_columns: referenced.clone(),
            });
        }
        ConstraintKind::Check(condition) if constraint.trusted => {
            table.checks.push(condition.canonical(table));
        }
        ConstraintKind::Default(value) => {
            if let Some(at) = columns.first().and_then(|name| table.column_position(name)) {
                table.columns[at].default = Some(value.canonical(table));
            }
        }
        ConstraintKind::Check(_) | ConstraintKind::Index { .. } => {}
    }
}
