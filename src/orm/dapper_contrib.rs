//! Dapper.Contrib, which writes SQL from a class's own names.

use super::dapper::prefers_enum_handlers;
use super::shared::attributes::Attributes;
use super::shared::members::{NUMBER, UNKNOWN_CONVERTER, is_scalar, property, public_members};
use super::shared::uses::{Api, used_classes};
use super::{Entity, EntityModel, Form, TableName};
use crate::csharp::{Index, Member, Type, TypeId};

const API: Api = Api {
    namespace: "Dapper.Contrib.Extensions",
    generic: &["Get", "GetAll", "DeleteAll"],
    writing: &["Insert", "Update", "Delete"],
};

pub fn model<'i>(index: &'i Index, others: &[EntityModel]) -> EntityModel<'i> {
    let attributes = Attributes {
        index,
        namespace: API.namespace,
    };
    let mut classes = used_classes(index, &API);
    classes.extend(attributes.classes(&["Table"]));
    // The attributes are then there for tests, which fill the tables of another library's classes.
    if !API.is_called(index) {
        for entity in others.iter().flat_map(|model| &model.entities) {
            classes.remove(&entity.class);
        }
    }
    let entity = |class| {
        let mut entity = Entity::new(class, tables(attributes, class));
        for (member, ty) in public_members(index, class, false) {
            if is_scalar(index, &ty) {
                let form = form(attributes, member, &ty);
                let mapped = property(index, member, ty, member.name.to_string(), form);
                entity.properties.push(mapped);
            }
        }
        entity
    };
    EntityModel {
        entities: classes.into_iter().map(entity).collect(),
    }
}

/// Any library's `[Table]` names the table, and the name goes into the SQL as it is.
fn tables(attributes: Attributes, class: TypeId) -> Vec<TableName> {
    let index = attributes.index;
    let class = &index[class];
    let Some(written) = attributes.name(class.attribute("Table")) else {
        let mut names = vec![TableName::new(None, format!("{}s", class.name))];
        // A mapper is nearly always there to drop the `s`.
        if !index.mentioning("TableNameMapper").is_empty() {
            names.insert(0, TableName::new(None, &class.name));
        }
        return names;
    };
    vec![TableName::parse(written)]
}

fn form<'i>(attributes: Attributes<'i>, member: &'i Member, ty: &Type) -> Form {
    let index = attributes.index;
    let write = attributes.on(member, "Write");
    let write = write.and_then(|a| index.attribute_flag(a, Some(0), "write"));
    if index.is_enum(ty) && has_preferred_handler(index, ty) {
        UNKNOWN_CONVERTER
    } else if attributes.on(member, "Computed").is_some() || write == Some(false) {
        Form::NumberIfNumeric
    } else {
        NUMBER
    }
}

fn has_preferred_handler(index: &Index, ty: &Type) -> bool {
    let handles = |handler: Type| {
        let handled = handler.arguments().first();
        handled.is_some_and(|h| matches!(h, Type::Parameter(_)) || h.declared() == ty.declared())
    };
    let mut handlers = index
        .types()
        .filter_map(|c| index.external_ancestor(&c.own_type(), "TypeHandler"));
    prefers_enum_handlers(index) && handlers.any(handles)
}
