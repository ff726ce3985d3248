//! A database as the statements read so far have left it. Names match in any case, unless its
//! collation says otherwise.

mod alter;
mod draft;
mod from_draft;
mod garbled;
mod holders;
mod policies;
mod rename;
mod views;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

pub use alter::MAX_COLUMNS;

use crate::model::{
    DEFAULT_SCHEMA, Literal, Location, MappedClass, ObjectName, Table, TableKind, same_name,
};
use crate::tsql::ast::{Alteration, ConstraintKind, DataType, Definition, ObjectKind};
use crate::tsql::{Name, Parser, TypeUse};

/// Stands where SQL Server has an `object_id`.
pub type ObjectId = u32;

#[derive(Debug, Clone, Default)]
pub struct Catalog {
    objects: BTreeMap<ObjectId, Object>,
    /// By the `key` of their names.
    ids: FxHashMap<ObjectName, ObjectId>,
    is_case_sensitive: bool,
    holders: holders::Holders,
    last_id: ObjectId,
    types: BTreeMap<ObjectName, UserType>,
    /// Columns whose type was not defined yet when they were.
    untyped: Vec<alter::UntypedColumn>,
    schemas: Vec<String>,
    /// The names that scripts give it.
    pub databases: BTreeSet<String>,
    pub compatibility_level: Option<u16>,
    /// Those of the model snapshot that it started from.
    mapped_classes: Vec<MappedClass>,
    /// The triggers on tables and views.
    triggers: BTreeSet<ObjectId>,
    /// The temporary tables, table variables and temporary procedures of the current script.
    temporary: FxHashSet<ObjectName>,
}

#[derive(Debug, Clone)]
pub struct Object {
    pub id: ObjectId,
    pub kind: ObjectKind,
    /// The name, and a table's columns. Keys, checks and defaults are in `constraints`.
    pub table: Table,
    pub constraints: Vec<Constraint>,
    pub properties: Vec<Property>,
    /// The CREATE statement of a view, procedure, function or trigger.
    pub text: String,
    /// What a synonym stands for, what a trigger is on, or where a temporal table keeps its history.
    pub target: Option<Name>,
    pub rows: Rows,
    /// Of a trigger.
    is_disabled: bool,
    policy: policies::Policy,
    /// A view with the columns that it had when it was last made or refreshed, if those were known.
    bound: Option<Box<Table>>,
    pub location: Location,
}

/// A constraint or an index.
#[derive(Debug, Clone)]
pub struct Constraint {
    pub id: ObjectId,
    pub name: String,
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
    /// Enabled, and checked against every row.
    pub trusted: bool,
}

/// An extended property of an object, or of one of its columns or parameters.
#[derive(Debug, Clone)]
pub struct Property {
    pub column: Option<String>,
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone)]
pub struct UserType {
    pub name: ObjectName,
    /// `None` for a table type or a CLR type.
    pub base: Option<String>,
    pub nullable: bool,
    /// The columns of a table type.
    pub columns: Vec<String>,
}

/// What a table holds, for as long as that is small and certain.
#[derive(Debug, Clone)]
pub struct Rows {
    /// One cell for each column, in order. `None` once the rows are no longer followed.
    pub known: Option<Vec<Vec<Value>>>,
    /// The identity column's seed and increment.
    pub identity: (i128, i128),
    pub next_identity: Option<i128>,
    /// Where the first of them was added.
    pub origin: Option<Location>,
    /// A script has looked for some of them, so it expects rows that it did not add.
    pub was_searched: Cell<bool>,
}

/// A value that a script computes or stores.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    Known(Literal),
    /// Text with `GAP` where a part of it is unknown.
    Partial(String),
    /// Unknown, but not NULL.
    Present,
    Unknown,
}

/// Why a statement changed nothing.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    NoObject(ObjectName),
    NoColumn(ObjectName, String),
    /// The object exists, and differs from this definition in the way described.
    Redefined(ObjectName, String),
    /// The table has `MAX_COLUMNS` already.
    TooWide(ObjectName),
}

impl Catalog {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.values()
    }

    /// Temporary ones aside.
    pub fn tables(&self) -> impl Iterator<Item = &Object> {
        (self.objects()).filter(|object| object.kind == ObjectKind::Table && !object.is_temporary())
    }

    pub fn has_tables(&self) -> bool {
        self.tables().next().is_some()
    }

    pub fn types(&self) -> impl Iterator<Item = &UserType> {
        self.types.values()
    }

    pub fn schemas(&self) -> &[String] {
        &self.schemas
    }

    pub fn by_id(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(&id)
    }

    pub fn get(&self, name: &ObjectName) -> Option<&Object> {
        self.by_id(*self.ids.get(&self.key(name))?)
    }

    /// Whether anything has this name, in any case.
    pub fn has(&self, name: &ObjectName) -> bool {
        let mut holders = self.holders_of_name(&name.name).into_iter();
        holders.any(|object| object.table.name.matches(name))
    }

    fn key(&self, name: &ObjectName) -> ObjectName {
        match self.is_case_sensitive {
            true => ObjectName::new(name.schema.to_lowercase(), &name.name),
            false => name.folded(),
        }
    }

    pub fn set_case_sensitive(&mut self, is_case_sensitive: bool) {
        if self.is_case_sensitive != is_case_sensitive {
            self.remove_temporary();
            self.is_case_sensitive = is_case_sensitive;
            let keys = self.objects().map(|o| (self.key(&o.table.name), o.id));
            self.ids = keys.collect();
        }
    }

    /// What a name stands for inside an object of the schema `home`.
    fn find(&self, name: &Name, home: &str) -> Option<&Object> {
        let schema = name.schema.as_deref().unwrap_or(home);
        (self.get(&ObjectName::new(schema, &name.name))).or_else(|| self.get(&name.object()))
    }

    pub fn get_mut(&mut self, name: &ObjectName) -> Result<&mut Object, Refusal> {
        let id = self.ids.get(&self.key(name));
        self.holders.changed.extend(id);
        let object = id.and_then(|id| self.objects.get_mut(id));
        object.ok_or_else(|| Refusal::NoObject(name.clone()))
    }

    pub fn user_type(&self, name: &ObjectName) -> Option<&UserType> {
        self.types.get(&name.folded())
    }

    pub fn apply(&mut self, definition: &Definition, location: &Location) -> Result<(), Refusal> {
        match definition {
            Definition::CreateTable(name, _)
                if name.is_temporary() && !name.name.starts_with('#') => {}
            Definition::CreateTable(name, elements) => {
                return self.create_table(&name.object(), elements, location);
            }
            Definition::AlterTable(name, alteration) => {
                return self.alter_table(&name.object(), alteration);
            }
            Definition::CreateIndex(table, index) => {
                return self.add_constraint(&table.object(), index, true);
            }
            Definition::DropIndexes(indexes) => {
                for (table, index) in indexes {
                    let drop = Alteration::Drop {
                        columns: Vec::new(),
                        constraints: vec![index.clone()],
                    };
                    self.alter_table(&table.object(), &drop).ok();
                }
            }
            Definition::CreateModule(kind, name, text) => {
                return self.create_module(*kind, name, text, location);
            }
            Definition::CreateSynonym(name, target) => {
                let synonym = self.create(ObjectKind::Synonym, &name.object(), location)?;
                synonym.target = Some(target.clone());
            }
            Definition::CreateType(name, base, nullable) => {
                self.create_type(name.object(), base.as_ref(), nullable.unwrap_or(true));
            }
            Definition::CreateTableType(name, columns) => {
                let user_type = UserType {
                    name: name.object(),
                    base: None,
                    nullable: true,
                    columns: columns.clone(),
                };
                self.types.insert(user_type.name.folded(), user_type);
            }
            Definition::Policy(name, change) => {
                return self.change_policy(&name.object(), change, location);
            }
            Definition::CreateSchema(name) => drop(self.declare_schema(name)),
            Definition::Transfer(schema, kind, name) => {
                let schema = self.declare_schema(schema);
                return self.transfer(*kind, &name.object(), schema);
            }
            Definition::Drop(kind, names) => {
                for name in names {
                    self.remove(*kind, &name.object());
                }
            }
        }
        Ok(())
    }

    /// Adds an empty object, or returns the one of that kind and name that exists.
    pub fn create(
        &mut self,
        kind: ObjectKind,
        name: &ObjectName,
        location: &Location,
    ) -> Result<&mut Object, Refusal> {
        if self.get(name).is_none() {
            let name = ObjectName::new(self.declare_schema(&name.schema), &name.name);
            let id = self.next_id();
            let key = self.key(&name);
            self.ids.insert(key.clone(), id);
            self.holders.add_name(&name.name, id);
            self.temporary.extend(is_temporary(&name).then_some(key));
            self.objects
                .insert(id, Object::new(id, kind, name, location.clone()));
        }
        let object = self.get_mut(name)?;
        if object.kind != kind {
            let difference = format!("it is already a {:?}", object.kind).to_lowercase();
            return Err(Refusal::Redefined(name.clone(), difference));
        }
        Ok(object)
    }

    fn create_module(
        &mut self,
        kind: ObjectKind,
        name: &Name,
        text: &str,
        location: &Location,
    ) -> Result<(), Refusal> {
        let header = (kind == ObjectKind::Trigger).then(|| Parser::trigger(text).ok());
        let table = header.flatten().map(|(table, ..)| table);
        // A trigger is in its table's schema.
        let mut name = name.clone();
        name.schema = name.schema.or_else(|| table.as_ref()?.schema.clone());
        let module = self.create(kind, &name.object(), location)?;
        text.clone_into(&mut module.text);
        module.location = location.clone();
        module.target = table;
        // ALTER TRIGGER enables it.
        module.is_disabled = false;
        let trigger = module.target.as_ref().map(|_| module.id);
        self.triggers.extend(trigger);
        self.refresh_views(Some(&name.object()));
        Ok(())
    }

    fn triggers_on(&self, table: &ObjectName) -> Vec<ObjectName> {
        let triggers = self.triggers.iter().filter_map(|&id| self.by_id(id));
        let own = triggers.filter(|o| o.target.as_ref().is_some_and(|on| on.stands_for(table)));
        own.map(|trigger| trigger.table.name.clone()).collect()
    }

    pub fn remove(&mut self, kind: ObjectKind, name: &ObjectName) {
        if kind == ObjectKind::Type {
            self.types.remove(&name.folded());
        } else if let Some(id) = self.get(name).filter(|o| o.kind == kind).map(|o| o.id) {
            self.objects.remove(&id);
            self.ids.remove(&self.key(name));
            self.triggers.remove(&id);
            if matches!(kind, ObjectKind::Table | ObjectKind::View) {
                for trigger in self.triggers_on(name) {
                    self.remove(ObjectKind::Trigger, &trigger);
                }
            }
        }
    }

    pub fn remove_temporary(&mut self) {
        for name in std::mem::take(&mut self.temporary) {
            if let Some(id) = self.ids.remove(&name) {
                self.objects.remove(&id);
            }
        }
    }

    fn next_id(&mut self) -> ObjectId {
        self.last_id += 1;
        self.last_id
    }

    /// Returns the schema's name as it was first written.
    fn declare_schema(&mut self, name: &str) -> String {
        if same_name(name, DEFAULT_SCHEMA) {
            return DEFAULT_SCHEMA.to_owned();
        }
        if let Some(known) = self.schemas.iter().find(|known| same_name(known, name)) {
            return known.clone();
        }
        self.schemas.push(name.to_owned());
        name.to_owned()
    }

    fn create_type(&mut self, name: ObjectName, base: Option<&DataType>, nullable: bool) {
        let user_type = UserType {
            name: name.clone(),
            base: base.map(|base| base.canonical(TypeUse::Column)),
            nullable,
            columns: Vec::new(),
        };
        self.types.insert(name.folded(), user_type);
        self.type_waiting_columns(&name);
    }
}

impl Object {
    fn new(id: ObjectId, kind: ObjectKind, name: ObjectName, location: Location) -> Self {
        let is_view = kind == ObjectKind::View;
        Self {
            id,
            kind,
            table: Table {
                name,
                kind: if is_view {
                    TableKind::View
                } else {
                    TableKind::Table
                },
                ..Table::default()
            },
            constraints: Vec::new(),
            properties: Vec::new(),
            text: String::new(),
            target: None,
            is_disabled: false,
            policy: policies::Policy::default(),
            bound: None,
            rows: Rows {
                known: (kind == ObjectKind::Table).then(Vec::new),
                identity: (1, 1),
                next_identity: None,
                origin: None,
                was_searched: Cell::default(),
            },
            location,
        }
    }

    pub fn is_temporary(&self) -> bool {
        is_temporary(&self.table.name)
    }

    pub fn constraint(&self, name: &str) -> Option<&Constraint> {
        self.constraints.iter().find(|c| same_name(&c.name, name))
    }

    pub fn property(&self, column: Option<&str>, name: &str) -> Option<&str> {
        let is_it = |p: &&Property| p.is_on(&self.table, column) && same_name(&p.name, name);
        Some(&self.properties.iter().find(is_it)?.value)
    }

    /// Sets the property, or with no value drops it.
    pub fn set_property(
        &mut self,
        column: Option<&str>,
        name: &str,
        value: Option<&str>,
    ) -> Result<(), Refusal> {
        if let Some(column) = column
            && self.kind == ObjectKind::Table
        {
            self.column_mut(column)?;
        }
        self.properties
            .retain(|p| !(p.is_on(&self.table, column) && same_name(&p.name, name)));
        self.properties.extend(value.map(|value| Property {
            column: column.map(str::to_owned),
            name: name.to_owned(),
            value: value.to_owned(),
        }));
        Ok(())
    }
}

fn is_temporary(name: &ObjectName) -> bool {
    name.name.starts_with('#')
}

/// Two spellings are one column, unless the table has both.
fn is_same_column(table: &Table, first: &str, second: &str) -> bool {
    first == second
        || same_name(first, second) && table.column_position(first) == table.column_position(second)
}

impl Constraint {
    /// Whether `NOCHECK` applies to it, as it does not to what an index enforces.
    fn is_checked_by_row(&self) -> bool {
        matches!(
            self.kind,
            ConstraintKind::Check(_) | ConstraintKind::ForeignKey(..)
        )
    }

    pub fn is_index(&self) -> bool {
        matches!(self.kind, ConstraintKind::Index { .. })
    }
}

impl Property {
    pub fn is_on(&self, table: &Table, column: Option<&str>) -> bool {
        match (&self.column, column) {
            (Some(own), Some(column)) => is_same_column(table, own, column),
            (own, column) => own.is_none() && column.is_none(),
        }
    }
}
