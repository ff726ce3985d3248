//! linq2db: mapping by attributes, by its fluent builder, or by a class's own names.

mod fluent;
mod storage;

use super::ef::set_element;
use super::shared::attributes::Attributes;
use super::shared::configured::{Configured, common_form};
use super::shared::members::{
    UNKNOWN_CONVERTER, class_of, instance_members, is_scalar, property, sharing,
};
use super::shared::uses::{Api, used_classes};
use super::{Entity, EntityModel, Property, TableName};
use crate::csharp::{Attribute, Index, Member, Type, TypeId};
use fluent::Library;
use storage::Storage;

const MAPPING: &str = "LinqToDB.Mapping";
const API: Api = Api {
    namespace: "LinqToDB",
    generic: &["GetTable", "CreateTable"],
    writing: &[
        "Insert",
        "InsertWithIdentity",
        "InsertWithInt32Identity",
        "InsertWithInt64Identity",
        "InsertOrReplace",
        "Update",
        "Delete",
        "BulkCopy",
    ],
};

pub fn model(index: &Index) -> EntityModel<'_> {
    let attributes = Attributes {
        index,
        namespace: MAPPING,
    };
    let configured = fluent::read(index);
    let mut classes = used_classes(index, &API);
    classes.extend(attributes.classes(&["Table"]));
    classes.extend(configured.classes.keys());
    classes.extend(index.members().filter_map(|member| table_of(index, member)));
    // Its EF Core add-on takes the mapping from the EF model.
    let sets = index.members().filter_map(|member| set_element(&member.ty));
    let in_ef: Vec<TypeId> = sets.filter_map(Type::declared).collect();
    classes
        .retain(|class| !in_ef.contains(class) || attributes.on_class(*class, "Table").is_some());
    let subclasses: Vec<TypeId> = classes
        .iter()
        .flat_map(|&c| attributes.mapped_subclasses(c))
        .collect();
    classes.retain(|class| !subclasses.contains(class));
    let reader = Reader {
        attributes,
        configured: &configured,
    };
    let entities = classes
        .into_iter()
        .flat_map(|class| reader.hierarchy(class));
    EntityModel {
        entities: entities.collect(),
    }
}

/// The class of an `ITable<T>` member.
fn table_of(index: &Index, member: &Member) -> Option<TypeId> {
    let is_table = member.ty.external_name() == Some("ITable")
        && index.comes_from(&member.ty, member.site.scope, API.namespace);
    class_of(index, member.ty.arguments().first().filter(|_| is_table)?)
}

/// A name in brackets goes to the server as it is, schema and all.
fn table_name(schema: Option<String>, name: &str) -> TableName {
    if !name.starts_with('[') {
        return TableName::new(schema, name);
    }
    let written = TableName::parse(name.to_owned());
    TableName::new(written.schema.or(schema), written.name)
}

fn unbracketed(name: String) -> String {
    table_name(None, &name).name
}

struct Reader<'c, 'i> {
    attributes: Attributes<'i>,
    configured: &'c Library,
}

impl<'i> Reader<'_, 'i> {
    fn hierarchy(&self, class: TypeId) -> Vec<Entity<'i>> {
        let (attributes, plain) = (self.attributes, Configured::default());
        let configured = self.configured.classes.get(&class).unwrap_or(&plain);
        let table = attributes.on_class(class, "Table");
        let name = attributes
            .name(table)
            .unwrap_or(attributes.index[class].name.clone());
        let stated = configured
            .schema
            .values
            .iter()
            .map(|schema| Some(schema.clone().unwrap_or_default()));
        let by_attribute = table
            .and_then(|table| attributes.text(table, "Schema"))
            .filter(|name| !name.is_empty());
        let schemas = stated.chain((!configured.schema.is_set).then_some(by_attribute));
        let names = configured.table.candidates(name);
        let tables = schemas.flat_map(|schema| {
            let schema = schema.map(unbracketed);
            names
                .iter()
                .map(move |name| table_name(schema.clone(), name))
        });
        let required =
            table.map(|t| attributes.flag(t, "IsColumnAttributeRequired") != Some(false));
        let required = configured.columns_required.or(required).unwrap_or(false);
        let mut root = Entity::new(class, tables.collect());
        self.add_members(&mut root, required);
        root.discriminator = attributes.discriminator(&root);
        let mut entities = Vec::new();
        for derived in attributes.mapped_subclasses(class) {
            let mut entity = sharing(derived, &root);
            self.add_members(&mut entity, required);
            entities.push(entity);
        }
        entities.insert(0, root);
        entities
    }

    fn add_members(&self, entity: &mut Entity<'i>, required: bool) {
        let attributes = self.attributes;
        let index = attributes.index;
        let members = instance_members(index, entity.class);
        for (member, ty) in &members {
            let on = |name| attributes.on(member, name);
            let column = self.column_attribute(member);
            let mut classes = index.class_chain(entity.class);
            let fluent = classes.find_map(|class| {
                self.configured
                    .classes
                    .get(&class)?
                    .columns
                    .get(&*member.name)
            });
            let stated = column.is_some() || on("PrimaryKey").is_some() || on("Identity").is_some();
            let implied = !required
                && member.modifiers.is_public
                && is_scalar(index, ty)
                && (!member.is_property() || member.setter.is_some());
            let refused = on("NotColumn").is_some()
                || column.is_some_and(|c| attributes.flag(c, "IsColumn") == Some(false));
            let is_column = match fluent {
                Some(fluent) => !fluent.ignored,
                None => (stated || implied) && !refused,
            };
            if !is_column {
                continue;
            }
            let name = attributes.name(column).unwrap_or(member.name.to_string());
            let form = match on("ValueConverter") {
                Some(_) => UNKNOWN_CONVERTER,
                None => Storage::new(attributes, self.configured).form(ty),
            };
            let (names, form) = match fluent {
                Some(fluent) => (
                    fluent.name.candidates(name),
                    common_form(&fluent.form.or(form)),
                ),
                None => (vec![name], form),
            };
            entity.properties.push(Property {
                columns: names.into_iter().map(unbracketed).collect(),
                ..property(index, member, ty.clone(), String::new(), form)
            });
        }
        for (member, ty) in &members {
            self.add_association(entity, member, ty);
        }
    }

    /// The one for SQL Server, else the one for every database.
    fn column_attribute(&self, member: &'i Member) -> Option<&'i Attribute> {
        let attributes = self.attributes;
        let mut columns = attributes.all(&member.attributes, "Column");
        // With a member's name it maps a part of this member.
        columns.retain(|c| {
            attributes
                .index
                .attribute_argument(c, Some(1), "MemberName")
                .is_none()
        });
        storage::applicable(attributes.index, columns, |_| None)
            .first()
            .copied()
    }

    /// Both ends of a relationship carry `[Association]`. The end whose `ThisKey` is its own primary
    /// key is the one referred to, and gives no reference.
    fn add_association(&self, entity: &mut Entity<'i>, member: &'i Member, ty: &Type) {
        let attributes = self.attributes;
        let index = attributes.index;
        let to = class_of(index, ty);
        let Some(reference) = to.and_then(|to| attributes.association(entity, member, to)) else {
            return;
        };
        let is_key = |member: &'i Member| {
            let column = self.column_attribute(member);
            attributes.on(member, "PrimaryKey").is_some()
                || column.is_some_and(|c| attributes.flag(c, "IsPrimaryKey") == Some(true))
        };
        let keys = entity
            .properties
            .iter()
            .filter(|p| p.member.is_some_and(|id| is_key(&index[id])));
        if !keys.map(|key| &key.columns).eq(&reference.columns) {
            entity.references.push(reference);
        }
    }
}
