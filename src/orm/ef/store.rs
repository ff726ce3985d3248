//! A finished model as a snapshot records it, before any of it is placed in tables.

use std::collections::BTreeSet;

use crate::csharp::{Expr, Type};
use crate::model::TableKind;

/// A position in `Model::entities`.
pub type EntityId = usize;

#[derive(Default)]
pub struct Model<'a> {
    /// A base type comes before those derived from it, and an owner before what it owns.
    pub entities: Vec<Entity<'a>>,
    pub default_schema: Option<String>,
    /// Of EF Core.
    pub major_version: Option<u32>,
    /// EF6 has other default types.
    pub is_ef6: bool,
    /// Keys come from a sequence unless a property says otherwise.
    pub uses_sequences: bool,
    /// Extension classes, annotation prefixes and model-wide calls: they tell the provider.
    pub marks: BTreeSet<&'a str>,
}

#[derive(Default)]
pub struct Entity<'a> {
    pub name: String,
    pub base: Option<EntityId>,
    pub owner: Option<Ownership>,
    pub properties: Vec<Property<'a>>,
    pub key: Vec<String>,
    pub unique_keys: Vec<Vec<String>>,
    /// The properties in any index or alternate key.
    pub indexed: Vec<String>,
    pub relationships: Vec<Relationship>,
    pub table: Store,
    pub view: Store,
    /// The further tables and views that take some of the properties.
    pub splits: Vec<(TableKind, Store)>,
    pub has_discriminator: bool,
    pub table_per_concrete_type: bool,
    /// Navigations whose target must exist.
    pub required_navigations: Vec<String>,
    /// The column that holds this owned or complex type as a document.
    pub json_column: Option<Property<'a>>,
    /// Said of a complex type that cannot be null.
    pub required: bool,
    pub seeds: Vec<&'a Expr>,
}

pub struct Ownership {
    pub owner: EntityId,
    pub navigation: String,
    pub many: bool,
}

/// An entity's use of one table or view.
#[derive(Default)]
pub struct Store {
    pub name: StoreName,
    pub schema: Option<String>,
    pub comment: Option<String>,
    pub checks: Vec<String>,
    /// Excluded from migrations: the table is another's, and may have more columns.
    pub is_borrowed: bool,
    /// The properties that bound a temporal table's rows.
    pub period: Option<[String; 2]>,
    /// The name and the schema of its history table, where they are stated.
    pub history: (Option<String>, Option<String>),
    /// The properties named for this store, each with its column's name here if that differs.
    pub properties: Vec<(String, Option<String>)>,
}

#[derive(Default, PartialEq)]
pub enum StoreName {
    #[default]
    Unstated,
    None,
    Named(String),
}

#[derive(Default, Clone)]
pub struct Property<'a> {
    pub name: String,
    pub ty: Type,
    pub column: Option<String>,
    pub column_type: Option<String>,
    pub order: Option<i128>,
    pub required: bool,
    /// Part of a complex type that can be null as a whole.
    pub in_optional: bool,
    pub max_length: Option<i128>,
    pub precision: Option<(i128, Option<i128>)>,
    pub ansi: bool,
    pub fixed_length: bool,
    pub concurrency_token: bool,
    pub generated: Generated,
    /// `None` leaves it to the model's strategy.
    pub identity: Option<bool>,
    pub default_value: Option<&'a Expr>,
    pub default_sql: Option<String>,
    pub computed: Option<String>,
    pub comment: Option<String>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Generated {
    #[default]
    Never,
    OnAdd,
    OnAddOrUpdate,
}

#[derive(Default)]
pub struct Relationship {
    pub principal: Option<EntityId>,
    /// The principal's navigation to this entity.
    pub inverse: Option<String>,
    pub properties: Vec<String>,
    /// Empty for the primary key.
    pub principal_key: Vec<String>,
    /// The database has no foreign key for it.
    pub is_unconstrained: bool,
}

impl Property<'_> {
    /// The column that holds an owned or complex type as JSON.
    pub fn document() -> Self {
        Self {
            ty: Type::STRING,
            ..Self::default()
        }
    }
}

impl<'a> Entity<'a> {
    pub fn store(&self, kind: TableKind) -> &Store {
        match kind {
            TableKind::Table => &self.table,
            TableKind::View => &self.view,
        }
    }

    /// Declares the property if this is its first mention.
    pub fn property(&mut self, name: String) -> &mut Property<'a> {
        let known = self.properties.iter().position(|p| p.name == name);
        let at = known.unwrap_or(self.properties.len());
        if known.is_none() {
            self.properties.push(Property {
                name,
                ..Property::default()
            });
        }
        &mut self.properties[at]
    }
}

impl<'a> Model<'a> {
    pub fn has_tables(&self) -> bool {
        let mut stores = self.entities.iter().flat_map(|own| [&own.table, &own.view]);
        stores.any(|store| matches!(store.name, StoreName::Named(_)))
    }

    pub fn is_before(&self, major_version: u32) -> bool {
        self.major_version.is_some_and(|own| own < major_version)
    }

    /// The entity, then its base types.
    pub fn lineage(&self, id: EntityId) -> impl Iterator<Item = &Entity<'a>> {
        let ids = std::iter::successors(Some(id), |&id| self.entities[id].base);
        ids.map(|id| &self.entities[id])
    }

    pub fn root(&self, id: EntityId) -> &Entity<'a> {
        self.lineage(id).last().unwrap_or(&self.entities[id])
    }

    pub fn find_property(&self, id: EntityId, name: &str) -> Option<&Property<'a>> {
        let mut properties = self.lineage(id).flat_map(|entity| &entity.properties);
        properties.find(|property| property.name == name)
    }

    /// The principal's properties that a relationship refers to.
    pub fn principal_key<'m>(&'m self, relationship: &'m Relationship) -> &'m [String] {
        match relationship.principal {
            Some(id) if relationship.principal_key.is_empty() => &self.root(id).key,
            _ => &relationship.principal_key,
        }
    }
}
