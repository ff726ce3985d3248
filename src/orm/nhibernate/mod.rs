//! NHibernate. Its three ways of mapping are each read into `ClassMap`s, and these become entities.

mod automapping;
mod by_code;
mod class_map;
mod fluent;
mod types;
mod xml;

use super::shared::members::{NUMBER, class_of, find_member, property, reference, sharing};
use super::{
    Condition, Discriminator, DiscriminatorValue, Entity, EntityModel, Property, QueryFilter,
    TableName,
};
use crate::csharp::{Index, Type, TypeId};
use crate::model::{Literal, simple_name};
use class_map::{ClassMap, Inheritance, Item};

pub fn model(index: &Index) -> EntityModel<'_> {
    let mut maps = xml::read(index);
    maps.extend(fluent::read(index));
    maps.extend(by_code::read(index));
    let mut builder = Builder {
        index,
        maps: &maps,
        entities: Vec::new(),
    };
    maps.iter().for_each(|map| builder.add_class(map));
    EntityModel {
        entities: builder.entities,
    }
}

struct Builder<'m, 'i> {
    index: &'i Index,
    maps: &'m [ClassMap],
    entities: Vec<Entity<'i>>,
}

impl<'m, 'i> Builder<'m, 'i> {
    /// The map, then those of its class's mapped base classes.
    fn lineage(&self, map: &'m ClassMap) -> Vec<&'m ClassMap> {
        let mut lineage = vec![map];
        if map.inheritance != Inheritance::Root {
            let ancestry = self.index.ancestry(&self.index[map.class].own_type());
            let bases = ancestry.iter().skip(1).filter_map(Type::declared);
            lineage.extend(bases.filter_map(|base| self.maps.iter().find(|m| m.class == base)));
        }
        lineage
    }

    fn inheritance(&self, map: &'m ClassMap) -> Inheritance {
        let lineage = self.lineage(map);
        match map.inheritance {
            Inheritance::AsRootSays if lineage.iter().any(|m| m.discriminator.is_some()) => {
                Inheritance::Shared
            }
            Inheritance::AsRootSays if lineage.iter().any(|m| m.unions_subclasses) => {
                Inheritance::Union
            }
            Inheritance::AsRootSays => Inheritance::Joined,
            stated => stated,
        }
    }

    fn add_class(&mut self, map: &'m ClassMap) {
        let lineage = self.lineage(map);
        let inheritance = self.inheritance(map);
        let has_table = |map: &&&'m ClassMap| self.inheritance(map) != Inheritance::Shared;
        let Some(home) = lineage.iter().find(has_table) else {
            return;
        };
        let name = home
            .table
            .as_deref()
            .unwrap_or(&self.index[home.class].name);
        let mut entity = Entity::new(map.class, vec![table_name(home.schema.as_deref(), name)]);
        entity.shares_table = inheritance == Inheritance::Shared;
        let repeated = if inheritance == Inheritance::Joined {
            1
        } else {
            lineage.len()
        };
        for source in lineage[..repeated].iter().rev() {
            self.add_items(&mut entity, &source.items, "");
        }
        self.add_discriminator(&mut entity, map);
        entity.filters.extend(map.is_filtered.then(|| QueryFilter {
            certain: true,
            condition: Condition::Unknown,
            location: map.location.clone(),
        }));
        self.entities.push(entity);
    }

    fn add_items(&mut self, entity: &mut Entity<'i>, items: &[Item], prefix: &str) {
        let index = self.index;
        for item in items {
            let member = find_member(index, entity.class, item.member());
            let member = member.map(|(id, ty)| (&index[id], ty));
            let column = |column: &str| format!("{prefix}{}", unquoted(column));
            match (item, member) {
                (
                    Item::Property {
                        column: name, form, ..
                    },
                    Some((member, ty)),
                ) => {
                    let name = column(name.as_ref().unwrap_or(&member.name));
                    entity
                        .properties
                        .push(property(index, member, ty, name, form.clone()));
                }
                (Item::Reference { column: name, .. }, Some((member, ty))) => {
                    let to = class_of(index, &ty);
                    entity
                        .references
                        .extend(to.map(|to| reference(index, member, &[column(name)], to)));
                }
                (
                    Item::Component {
                        prefix: own, items, ..
                    },
                    Some((_, ty)),
                ) => {
                    if let Some(class) = class_of(index, &ty) {
                        let mut part = sharing(class, entity);
                        self.add_items(&mut part, items, &format!("{prefix}{own}"));
                        self.entities.push(part);
                    }
                }
                (
                    Item::Elements {
                        table,
                        column,
                        form,
                        ..
                    },
                    Some((member, ty)),
                ) => {
                    let mut rows = Entity::new(entity.class, vec![table.clone()]);
                    rows.shares_table = true;
                    let element = index.element_type(&ty).unwrap_or_default();
                    let form = form.clone().unwrap_or(NUMBER);
                    rows.properties
                        .push(property(index, member, element, unquoted(column), form));
                    self.entities.push(rows);
                }
                (Item::Join { table, items }, _) => {
                    let mut joined = Entity::new(entity.class, vec![table.clone()]);
                    self.add_items(&mut joined, items, "");
                    self.entities.push(joined);
                }
                _ => {}
            }
        }
    }

    fn add_discriminator(&self, entity: &mut Entity<'i>, root: &ClassMap) {
        let Some(column) = root.discriminator.as_deref().map(unquoted) else {
            return;
        };
        let index = self.index;
        let is_stored = |class: TypeId| {
            index.derives_from(class, root.class) && !index[class].modifiers.is_abstract
        };
        let maps: Vec<&ClassMap> = self
            .maps
            .iter()
            .filter(|map| is_stored(map.class))
            .collect();
        let value = |map: &&ClassMap| {
            let default = || Some(Literal::Text(index[map.class].full_name.clone()));
            Some(DiscriminatorValue {
                class: map.class,
                stored: map.discriminator_value.clone().unwrap_or_else(default)?,
                constant: None,
            })
        };
        let values: Vec<DiscriminatorValue> = maps.iter().filter_map(value).collect();
        let mapped = entity
            .properties
            .iter()
            .find(|p| p.columns.contains(&column));
        let property = mapped.map(|property| property.name.clone());
        if property.is_none() {
            entity
                .properties
                .push(Property::unbacked(&column, root.location.clone()));
        }
        entity.discriminator = Some(Discriminator {
            property: property.unwrap_or(column),
            complete: values.len() == maps.len(),
            values,
        });
    }
}

/// Backticks ask NHibernate to quote a name. People also write SQL Server's own quotes.
fn unquoted(name: &str) -> String {
    name.trim_matches(['`', '[', ']', '"']).to_owned()
}

/// The schema may be written before the table's name, and a database before the schema.
fn table_name(schema: Option<&str>, table: &str) -> TableName {
    let is_quoted = table.starts_with('`') && table.matches('`').count() == 2;
    let (schema, table) = match table.rsplit_once('.').filter(|_| !is_quoted) {
        Some((schema, table)) => (Some(schema), table),
        None => (schema, table),
    };
    let schema = schema.map(simple_name);
    TableName::new(schema.map(unquoted), unquoted(table))
}
