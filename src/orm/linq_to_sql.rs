//! LINQ to SQL: `[Table]` classes and their `[Column]` members.

use std::collections::BTreeMap;

use super::shared::attributes::Attributes;
use super::shared::members::{class_of, instance_members, property, sharing};
use super::{Entity, EntityModel, Form, TableName};
use crate::csharp::{Index, TypeId};

/// One for each project, since a second database's classes are mostly kept in a project of their own.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let attributes = Attributes {
        index,
        namespace: "System.Data.Linq.Mapping",
    };
    let mut by_project = BTreeMap::<_, Vec<_>>::new();
    for class in attributes.classes(&["Table"]) {
        let entities = by_project
            .entry(index.project_id(index[class].scope()))
            .or_default();
        let mut root = with_members(
            attributes,
            Entity::new(class, vec![table(attributes, class)]),
        );
        root.discriminator = attributes.discriminator(&root);
        let derived = attributes.mapped_subclasses(class).into_iter();
        let derived: Vec<Entity> = derived
            .map(|id| with_members(attributes, sharing(id, &root)))
            .collect();
        entities.push(root);
        entities.extend(derived);
    }
    by_project
        .into_values()
        .map(|entities| EntityModel { entities })
        .collect()
}

fn table(attributes: Attributes, class: TypeId) -> TableName {
    match attributes.name(attributes.on_class(class, "Table")) {
        Some(written) => TableName::parse(written),
        None => TableName::new(None, &attributes.index[class].name),
    }
}

fn with_members<'i>(attributes: Attributes<'i>, mut entity: Entity<'i>) -> Entity<'i> {
    let index = attributes.index;
    let members = instance_members(index, entity.class);
    for (member, ty) in &members {
        if let Some(column) = attributes.on(member, "Column") {
            let name = attributes.name(Some(column));
            let name = name.map_or(member.name.to_string(), |written| {
                TableName::parse(written).name
            });
            let mapped = property(index, member, ty.clone(), name, Form::ByColumnType);
            entity.properties.push(mapped);
        }
    }
    for (member, ty) in &members {
        let association = attributes.on(member, "Association");
        if association.and_then(|a| attributes.flag(a, "IsForeignKey")) == Some(true) {
            let reference =
                class_of(index, ty).and_then(|to| attributes.association(&entity, member, to));
            entity.references.extend(reference);
        }
    }
    entity
}
