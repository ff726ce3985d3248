//! The tables that XPO adds for many-to-many associations.

use std::collections::BTreeSet;

use super::hierarchy::{Hierarchy, element};
use super::{LOCK, column};
use crate::csharp::{Attribute, Member, TypeId};
use crate::model::{Column, DEFAULT_SCHEMA, ForeignKey, ObjectName, compare_names};
use crate::orm::code_first::table::{ClassTable, object_name};

/// A collection with `[Association]`.
struct Side<'i> {
    class: TypeId,
    member: &'i Member,
    element: TypeId,
    attribute: &'i Attribute,
    name: Option<String>,
}

pub fn link_tables<'i>(
    hierarchy: &Hierarchy<'i>,
    classes: &BTreeSet<TypeId>,
) -> Vec<ClassTable<'i>> {
    let mut sides = Vec::new();
    for &class in classes {
        sides.extend(
            hierarchy
                .own_members(class)
                .into_iter()
                .filter_map(|(member, ty)| {
                    let attribute = hierarchy.marks.on_member(member, "Association")?;
                    // A derived class sees the collection too, but only its declaring class has the link.
                    let is_inherited = (hierarchy.parent(class))
                        .is_some_and(|own| hierarchy.index.derives_from(own, member.owner));
                    Some(Side {
                        class,
                        member,
                        element: hierarchy.stored(element(&ty)?).filter(|_| !is_inherited)?,
                        name: hierarchy.index.attribute_text(attribute, Some(0), "Name"),
                        attribute,
                    })
                }),
        );
    }
    let pairs = sides.iter().enumerate().filter_map(|(at, own)| {
        let is_inverse = |other: &&Side| {
            (other.class, other.element, &other.name) == (own.element, own.class, &own.name)
        };
        Some([own, sides[at + 1..].iter().find(is_inverse)?])
    });
    pairs.map(|pair| link_table(hierarchy, pair)).collect()
}

/// Each side gives a column of its own name, which holds the keys of its elements.
fn link_table<'i>(hierarchy: &Hierarchy<'i>, mut sides: [&Side<'i>; 2]) -> ClassTable<'i> {
    let half = |side: &Side| {
        format!(
            "{}{}",
            hierarchy.table_name(side.element).name,
            side.member.name
        )
    };
    sides.sort_by(|a, b| compare_names(&half(a), &half(b)));
    let is_named = |side: &&&Side| {
        hierarchy.is_true(
            side.attribute,
            None,
            "UseAssociationNameAsIntermediateTableName",
        )
    };
    let stated = sides
        .iter()
        .find(is_named)
        .and_then(|side| side.name.clone());
    let name = stated.unwrap_or_else(|| format!("{}_{}", half(sides[1]), half(sides[0])));
    let mut table = ClassTable::added(sides[0].class, ObjectName::new(DEFAULT_SCHEMA, name));
    for side in sides {
        let key = hierarchy
            .key(hierarchy.root(side.element))
            .into_iter()
            .next();
        let name = &side.member.name;
        let own = Column {
            sql_type: key.as_ref().and_then(|own| own.sql_type.clone()),
            ..column(name, "")
        };
        table.push_column(own, false);
        table.table.foreign_keys.extend(key.map(|key| ForeignKey {
            columns: vec![name.to_string()],
            referenced_table: object_name(&hierarchy.table_name(side.element)),
            referenced_columns: vec![key.name],
        }));
    }
    let columns = &table.table.columns;
    let has_guid = columns
        .iter()
        .any(|own| own.sql_type.as_deref() == Some("uniqueidentifier"));
    (table.table.unique_keys).push(columns.iter().map(|own| own.name.clone()).collect());
    let key = Column {
        identity: !has_guid,
        ..column("OID", if has_guid { "uniqueidentifier" } else { "int" })
    };
    table.push_column(key, true);
    table.push_column(column(LOCK, "int"), false);
    table
}
