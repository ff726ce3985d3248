//! ServiceStack OrmLite, which stores an enum's name unless the enum says otherwise.

use super::shared::attributes::Attributes;
use super::shared::members::{
    NAME, NUMBER, UNKNOWN_CONVERTER, as_characters, is_scalar, property, public_members, reference,
};
use super::shared::uses::{Api, library_calls, used_classes};
use super::{Entity, EntityModel, Form, TableName};
use crate::csharp::{Index, Type, TypeId};

const API: Api = Api {
    namespace: "ServiceStack.OrmLite",
    generic: &[
        "CreateTable",
        "CreateTableIfNotExists",
        "DropAndCreateTable",
        "From",
        "Select",
        "SelectByIds",
        "Single",
        "SingleById",
        "LoadSelect",
        "LoadSingleById",
        "Where",
        "Count",
        "DeleteById",
    ],
    writing: &[
        "Insert",
        "InsertAll",
        "Update",
        "UpdateAll",
        "Save",
        "SaveAll",
        "Delete",
    ],
};

pub fn model(index: &Index) -> EntityModel<'_> {
    let attributes = Attributes {
        index,
        namespace: "ServiceStack.DataAnnotations",
    };
    let mut classes = used_classes(index, &API);
    classes.extend(attributes.classes(&["Alias", "Schema"]));
    classes.retain(|&class| !index.is_enum(&index[class].own_type()));
    let converters = library_calls(index, API.namespace, "RegisterConverter");
    let converted = converters.iter().flat_map(|(_, call)| &call.type_arguments);
    let reader = Reader {
        attributes,
        converted: converted.collect(),
        prefers_numbers: !index.mentioning("TreatEnumAsInteger").is_empty(),
    };
    EntityModel {
        entities: classes
            .into_iter()
            .map(|class| reader.entity(class))
            .collect(),
    }
}

struct Reader<'i> {
    attributes: Attributes<'i>,
    /// The types whose converter the application replaces. `Enum` stands for every enum.
    converted: Vec<&'i Type>,
    /// The serialiser that writes the names may have been told to write numbers.
    prefers_numbers: bool,
}

impl<'i> Reader<'i> {
    fn entity(&self, class: TypeId) -> Entity<'i> {
        let attributes = self.attributes;
        let index = attributes.index;
        let named = |attribute| attributes.name(attributes.on_class(class, attribute));
        let table = named("Alias").unwrap_or(index[class].name.clone());
        let mut entity = Entity::new(class, vec![TableName::new(named("Schema"), table)]);
        for (member, ty) in public_members(index, class, false) {
            let has = |name| attributes.on(member, name).is_some();
            if ["Ignore", "Reference", "CustomSelect"].into_iter().any(has)
                || !is_scalar(index, &ty)
            {
                continue;
            }
            let column = attributes.name(attributes.on(member, "Alias"));
            let column = column.unwrap_or(member.name.clone());
            let key = attributes
                .on(member, "References")
                .or(attributes.on(member, "ForeignKey"));
            if let Some(to) = key.and_then(|key| attributes.type_argument(key)?.declared()) {
                entity
                    .references
                    .push(reference(index, member, std::slice::from_ref(&column), to));
            }
            let form = self.form(&ty);
            entity
                .properties
                .push(property(index, member, ty, column, form));
        }
        entity
    }

    fn form(&self, ty: &Type) -> Form {
        let index = self.attributes.index;
        let Some(id) = ty.declared() else {
            return NAME;
        };
        let has = |name| index[id].attribute(name).is_some();
        let replaced = |c: &&Type| c.declared() == Some(id) || c.external_name() == Some("Enum");
        if self.converted.iter().any(replaced) {
            UNKNOWN_CONVERTER
        } else if has("Flags") || has("EnumAsInt") {
            NUMBER
        } else if has("EnumAsChar") {
            Form::Default(as_characters(index, ty))
        } else if self.prefers_numbers {
            Form::NumberIfNumeric
        } else {
            NAME
        }
    }
}
