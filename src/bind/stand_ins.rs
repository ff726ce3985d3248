//! Classes that stand for tables which no known library maps, as in a home-made repository.
//!
//! A name alone is no evidence, so the class must also have nearly all of the table's columns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mapping::Placed;
use crate::csharp::{Attribute, Index, Member, TypeDef, TypeId, TypeKind};
use crate::model::{
    DEFAULT_SCHEMA, ObjectName, Schema, Table, TableKind, plain_name, same_name, singular,
};
use crate::orm::{Entity, EntityModel, Form, Property, TableName, instance_members, property};

const MIN_COLUMNS: usize = 5;
const MIN_PERCENT: usize = 80;
/// If a second class of the name has this share of the columns, neither is taken.
const RIVAL_PERCENT: usize = 40;

/// A class under one of its names, with the schema that it states.
type Named = (TypeId, Option<String>);

/// An entity for each table that a class stands for and that no entity is placed in.
pub fn model<'i>(index: &'i Index, schema: &Schema, placed: &[Placed]) -> EntityModel<'i> {
    let mapped: FxHashSet<&ObjectName> = placed
        .iter()
        .map(|p| &schema.tables[p.table].name)
        .collect();
    let taken: FxHashSet<TypeId> = placed.iter().map(|placed| placed.entity.class).collect();
    let mut classes: FxHashMap<String, Vec<Named>> = FxHashMap::default();
    for class in index
        .types()
        .filter(|class| can_be_stored(class) && !index.is_view(class.scope()))
    {
        for (stated, name) in names(index, class) {
            classes
                .entry(plain_name(&name))
                .or_default()
                .push((class.id, stated));
        }
    }
    let open = schema.tables.iter();
    let open = open.filter(|table| table.kind == TableKind::Table && !mapped.contains(&table.name));
    let entities =
        open.filter_map(|table| stand_in(index, table, &named_for(schema, table, &classes)));
    EntityModel {
        entities: entities
            .filter(|entity| !taken.contains(&entity.class))
            .collect(),
    }
}

fn can_be_stored(class: &TypeDef) -> bool {
    class.kind == TypeKind::Class && !class.modifiers.is_static && class.type_parameters.is_empty()
}

/// The name in an attribute such as `[DbTable("…")]`, or else the class's own.
fn names(index: &Index, class: &TypeDef) -> Vec<(Option<String>, String)> {
    if let Some((attribute, written)) = stated_name(index, &class.attributes, "Table") {
        let TableName { schema, name } = TableName::parse(written);
        return vec![(
            schema.or(index.attribute_text(attribute, None, "Schema")),
            name,
        )];
    }
    let names = [Some(class.name.as_str()), class.name.strip_suffix("Entity")];
    names
        .into_iter()
        .flatten()
        .map(|name| (None, name.to_owned()))
        .collect()
}

fn stated_name<'i>(
    index: &Index,
    all: &'i [Attribute],
    what: &str,
) -> Option<(&'i Attribute, String)> {
    let mut naming = all
        .iter()
        .filter(|a| a.name.trim_end_matches("Name").ends_with(what));
    naming
        .find_map(|attribute| Some((attribute, index.attribute_text(attribute, Some(0), "Name")?)))
}

fn named_for(
    schema: &Schema,
    table: &Table,
    classes: &FxHashMap<String, Vec<Named>>,
) -> Vec<TypeId> {
    let name = plain_name(&table.name.name);
    let spellings = [singular(&name), name];
    let named = spellings.iter().filter_map(|name| classes.get(name));
    // Of tables that differ only by schema, a class that states none means the default one.
    let has_twin = || {
        let mut others = schema
            .tables
            .iter()
            .filter(|other| other.name != table.name);
        others.any(|other| same_name(&other.name.name, &table.name.name))
    };
    let in_schema = |(_, stated): &&Named| match stated {
        Some(stated) => same_name(stated, &table.name.schema),
        None => same_name(&table.name.schema, DEFAULT_SCHEMA) || !has_twin(),
    };
    let mut ids: Vec<TypeId> = named
        .flatten()
        .filter(in_schema)
        .map(|named| named.0)
        .collect();
    ids.sort();
    ids.dedup();
    ids
}

fn stand_in<'i>(index: &Index, table: &Table, classes: &[TypeId]) -> Option<Entity<'i>> {
    let covers = |found: &[Property], percent| found.len() * 100 >= table.columns.len() * percent;
    // An attribute that names the table is meant, while a class's own name may be chance.
    let states_table =
        |class: TypeId| stated_name(index, &index[class].attributes, "Table").is_some();
    let is_stated = classes.iter().copied().any(states_table);
    let candidates = classes
        .iter()
        .filter(|&&class| states_table(class) == is_stated)
        .map(|&class| (class, properties(index, table, class)));
    let mut candidates = candidates.filter(|(_, found)| covers(found, RIVAL_PERCENT));
    let (class, properties) = candidates.next()?;
    let fits = (is_stated || properties.len() >= MIN_COLUMNS) && covers(&properties, MIN_PERCENT);
    let name = TableName::new(Some(table.name.schema.clone()), &table.name.name);
    (fits && candidates.next().is_none()).then(|| Entity {
        properties,
        ..Entity::new(class, vec![name])
    })
}

/// A member for each column that the class has one for.
fn properties(index: &Index, table: &Table, class: TypeId) -> Vec<Property> {
    let is_stored = |member: &Member| {
        let refuses = |a: &Attribute| matches!(&*a.name, "NotMapped" | "Ignore" | "NotColumn");
        (member.is_property() || member.modifiers.is_public)
            && !member.attributes.iter().any(refuses)
    };
    let mut by_column = FxHashMap::default();
    for (member, ty) in instance_members(index, class) {
        let stated = stated_name(index, &member.attributes, "Column").map(|(_, name)| name);
        if is_stored(member) {
            by_column
                .entry(plain_name(stated.as_deref().unwrap_or(&member.name)))
                .or_insert((member, ty));
        }
    }
    let found = table.columns.iter().filter_map(|column| {
        let (member, ty) = by_column.remove(&plain_name(&column.name))?;
        Some(property(
            index,
            member,
            ty,
            column.name.clone(),
            Form::NumberIfNumeric,
        ))
    });
    found.collect()
}
