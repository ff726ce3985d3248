//! Entities from EF Core's model snapshots, for the tables that no evaluated context placed.
//!
//! A snapshot says exactly which property is which column, but has neither enums nor converters.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mapping::place;
use crate::csharp::{Index, MemberId, TypeId};
use crate::model::{MappedClass, ObjectName, Schema, class_in_snapshot, simple_name};
use crate::orm::{ConversionsInSight, Entity, EntityModel, Form, Property, TableName, property};
use crate::schema::mapped_classes;

pub fn model<'i>(index: &'i Index, schema: &Schema, models: &[EntityModel]) -> EntityModel<'i> {
    if schema.mapped_classes.is_empty() && index.model_snapshots().is_empty() {
        return EntityModel::default();
    }
    let placed = place(models, schema);
    let among_code = match schema.mapped_classes.is_empty() {
        true => among_code(index, &placed.iter().map(|p| p.entity.class).collect()),
        false => Vec::new(),
    };
    let tables = placed.iter().map(|placed| &schema.tables[placed.table]);
    let taken: FxHashSet<ObjectName> = tables.map(|table| table.name.folded()).collect();
    let open = (schema.mapped_classes.iter().chain(&among_code))
        .filter(|mapped| !taken.contains(&mapped.table.folded()))
        .filter_map(|mapped| Some((class_named(index, &mapped.class)?, mapped)));
    let open: Vec<_> = open.collect();
    if open.is_empty() {
        return EntityModel::default();
    }
    let forms = Forms::new(index, models);
    let entities = open.iter().map(|(class, mapped)| {
        let table = TableName::new(Some(mapped.table.schema.clone()), &mapped.table.name);
        let columns = mapped.columns.iter();
        let properties = columns.filter_map(|(name, column)| forms.property(*class, name, column));
        Entity {
            shares_table: mapped.shares_table,
            properties: properties.collect(),
            ..Entity::new(*class, vec![table])
        }
    });
    EntityModel {
        entities: entities.collect(),
    }
}

/// Parsing a snapshot is slow, so its text must first name a class that has no table yet.
fn among_code(index: &Index, placed: &FxHashSet<TypeId>) -> Vec<MappedClass> {
    let wanted = index.model_snapshots().par_iter().filter(|file| {
        let entities = file.text.split(".Entity(\"").skip(1);
        let mut classes = entities.filter_map(|rest| class_named(index, rest.split('"').next()?));
        classes.any(|class| !placed.contains(&class))
    });
    wanted
        .flat_map_iter(|file| mapped_classes(&file.path, &file.text))
        .collect()
}

/// The only class of this name.
fn class_named(index: &Index, written: &str) -> Option<TypeId> {
    let full_name = class_in_snapshot(written);
    let named = index.types_named(simple_name(&full_name)).iter();
    let mut named = named
        .filter(|id| index[**id].full_name == full_name && index[**id].type_parameters.is_empty());
    let class = *named.next()?;
    named.next().is_none().then_some(class)
}

/// What the code says of how members are stored.
struct Forms<'a> {
    index: &'a Index,
    /// A context may have configured a member although its table's name was not worked out.
    evaluated: FxHashMap<(TypeId, MemberId), Vec<&'a Property>>,
    in_sight: ConversionsInSight<'a>,
}

impl<'a> Forms<'a> {
    fn new(index: &'a Index, models: &'a [EntityModel<'a>]) -> Self {
        let mut evaluated: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for entity in models.iter().flat_map(|model| &model.entities) {
            for property in &entity.properties {
                let is_converted = matches!(property.form, Form::Converted(_) | Form::ByColumnType);
                if let Some(member) = property.member.filter(|_| is_converted) {
                    let uses = evaluated.entry((entity.class, member));
                    uses.or_default().push(property);
                }
            }
        }
        Self {
            index,
            evaluated,
            in_sight: ConversionsInSight::find(index),
        }
    }

    fn property(&self, class: TypeId, name: &str, column: &str) -> Option<Property> {
        let index = self.index;
        let (member, ty) = index.find_value(&index[class].own_type(), name)?;
        if let Some(uses) = self.evaluated.get(&(class, member))
            && uses.iter().all(|other| other.form == uses[0].form)
        {
            return Some(Property {
                columns: vec![column.to_owned()],
                ..uses[0].clone()
            });
        }
        let form = self.in_sight.form(&index[member], &ty);
        Some(property(index, &index[member], ty, column.to_owned(), form))
    }
}
