//! PetaPoco and its fork NPoco, which share their attributes.

mod fluent;

use std::collections::BTreeMap;

use super::shared::attributes::Attributes;
use super::shared::configured::{Configured, common_form};
use super::shared::members::{
    NAME, NUMBER, UNKNOWN_CONVERTER, class_of, is_scalar, property, public_members, reference,
    sharing,
};
use super::shared::uses::{Api, used_classes};
use super::{Entity, EntityModel, Form, TableName};
use crate::csharp::{Index, Member, MemberId, Type, TypeId};

/// Complex properties nested deeper than this are not read.
const MAX_NESTING: usize = 3;
const COLUMN_ATTRIBUTES: [&str; 5] = [
    "Column",
    "ComputedColumn",
    "VersionColumn",
    "SerializedColumn",
    "ResultColumn",
];

pub fn npoco(index: &Index) -> EntityModel<'_> {
    model(index, "NPoco", fluent::read(index))
}

pub fn petapoco(index: &Index) -> EntityModel<'_> {
    model(index, "PetaPoco", BTreeMap::new())
}

fn model<'i>(
    index: &'i Index,
    namespace: &'static str,
    fluent: BTreeMap<TypeId, Configured>,
) -> EntityModel<'i> {
    let api = Api {
        namespace,
        generic: &[
            "Fetch",
            "Query",
            "Page",
            "Single",
            "SingleOrDefault",
            "SingleById",
            "SingleOrDefaultById",
            "First",
            "FirstOrDefault",
            "Exists",
        ],
        writing: &[
            "Insert",
            "InsertBulk",
            "InsertBatch",
            "Update",
            "Save",
            "Delete",
        ],
    };
    let attributes = Attributes { index, namespace };
    let mut classes = used_classes(index, &api);
    classes.extend(attributes.classes(&["TableName", "PrimaryKey"]));
    classes.extend(fluent.keys());
    let mut reader = Reader {
        attributes,
        enums_may_be_converted: !classes.is_empty() && has_enum_mapper(index),
        entities: Vec::new(),
    };
    for class in classes {
        reader.add_class(class, fluent.get(&class).unwrap_or(&Configured::default()));
    }
    EntityModel {
        entities: reader.entities,
    }
}

/// Whether the application's own mapper converts enums on their way to the database.
fn has_enum_mapper(index: &Index) -> bool {
    let tests_for_enums = index.mentioning("IsEnum");
    let setters = index.mentioning("ToDbConverter");
    let converts = |id: MemberId| index[id].name == "GetToDbConverter" || setters.contains(&id);
    tests_for_enums.into_iter().any(converts)
}

struct Reader<'i> {
    attributes: Attributes<'i>,
    enums_may_be_converted: bool,
    entities: Vec<Entity<'i>>,
}

impl<'i> Reader<'i> {
    fn add_class(&mut self, class: TypeId, fluent: &Configured) {
        let attributes = self.attributes;
        let index = attributes.index;
        let written = attributes.name(attributes.on_class(class, "TableName"));
        let names = fluent
            .table
            .candidates(written.unwrap_or(index[class].name.clone()));
        let mut entity = Entity::new(class, names.into_iter().map(TableName::parse).collect());
        self.add_members(&mut entity, "", MAX_NESTING);
        entity.properties.retain_mut(|property| {
            let Some(column) = fluent.columns.get(&property.name) else {
                return fluent.columns_required != Some(true);
            };
            property.columns = column.name.candidates(property.columns.remove(0));
            property.form = common_form(&column.form.or(property.form.clone()));
            !column.ignored
        });
        self.entities.push(entity);
    }

    fn add_members(&mut self, entity: &mut Entity<'i>, prefix: &str, depth: usize) {
        let attributes = self.attributes;
        let index = attributes.index;
        let explicit = attributes
            .on_class(entity.class, "ExplicitColumns")
            .is_some();
        let is_npoco = attributes.namespace == "NPoco";
        for (member, ty) in public_members(index, entity.class, is_npoco) {
            let on = |name| attributes.on(member, name);
            let stated: Vec<_> = COLUMN_ATTRIBUTES.into_iter().filter_map(on).collect();
            let column = stated.iter().find_map(|a| attributes.name(Some(a)));
            let column = format!("{prefix}{}", column.as_deref().unwrap_or(&member.name));
            // A result column comes from a query's own SQL, and need not be the table's.
            if on("Ignore").is_some() || on("ResultColumn").is_some() {
                continue;
            }
            let is_implied = !explicit && is_scalar(index, &ty);
            match (class_of(index, &ty), on("Reference"), on("ComplexMapping")) {
                (Some(to), Some(link), _) => {
                    let kind = index.attribute_argument(link, Some(0), "ReferenceType");
                    if kind.is_none_or(|kind| kind.member_name() == Some("Foreign")) {
                        let column = attributes.text(link, "ColumnName");
                        let columns = [column.unwrap_or(format!("{}Id", member.name))];
                        entity
                            .references
                            .push(reference(index, member, &columns, to));
                    }
                }
                (Some(class), _, Some(complex)) if depth > 0 => {
                    let own = index.attribute_text(complex, Some(0), "CustomPrefix");
                    let prefix = format!("{}__", own.unwrap_or(column));
                    let mut part = sharing(class, entity);
                    self.add_members(&mut part, &prefix, depth - 1);
                    self.entities.push(part);
                }
                _ if !stated.is_empty() || is_implied => {
                    let form = self.form(member, &ty);
                    entity
                        .properties
                        .push(property(index, member, ty, column, form));
                }
                _ => {}
            }
        }
    }

    fn form(&self, member: &'i Member, ty: &Type) -> Form {
        let attributes = self.attributes;
        let index = attributes.index;
        let stated = attributes.on(member, "ColumnType");
        let converts = |ty: &Type| {
            index
                .external_ancestor(ty, "ValueConverterAttribute")
                .is_some()
        };
        let converter = member
            .attributes
            .iter()
            .any(|a| converts(&a.ty) || a.name == "ValueConverter" || a.name == "SerializedColumn");
        if converter {
            UNKNOWN_CONVERTER
        } else if self.enums_may_be_converted && index.is_enum(ty) {
            Form::NumberIfNumeric
        } else {
            form_for(stated.and_then(|stated| attributes.type_argument(stated)))
        }
    }
}

fn form_for(column_type: Option<&Type>) -> Form {
    match column_type {
        Some(ty) if *ty == Type::STRING => NAME,
        _ => NUMBER,
    }
}
