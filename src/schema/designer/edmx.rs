//! The storage model of an EDMX, in any version of Entity Framework.

use std::path::Path;

use anyhow::{Context, Result};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::{Facets, Storage, other_provider};
use crate::model::{
    Column, DEFAULT_SCHEMA, ForeignKey, ObjectName, Table, TableKind, TypeFamily, simple_name,
};
use crate::schema::files::xml;
use crate::sources::xml::children;

pub fn read(text: &str, path: &Path) -> Result<Storage> {
    let document = xml::parse(text.trim_start_matches(['\u{FEFF}', ' ', '\n']), path)?;
    let mut all = document.descendants();
    let models = all.find(|node| node.tag_name().name() == "StorageModels");
    let schema = models.and_then(|models| children(models, "Schema").next());
    let schema = schema.with_context(|| {
        format!(
            "{} has no storage model; update it from its database",
            path.display()
        )
    })?;
    let declared = |kind| {
        let nodes = children(schema, kind);
        FxHashMap::from_iter(nodes.filter_map(|node| Some((plain(node, "Name")?, node))))
    };
    let (types, associations) = (declared("EntityType"), declared("Association"));
    let (mut tables, mut positions) = (Vec::new(), FxHashMap::default());
    let sets = |kind| children(schema, "EntityContainer").flat_map(move |all| children(all, kind));
    for set in sets("EntitySet") {
        let ty = plain(set, "EntityType").and_then(|name| types.get(simple_name(name)));
        if let Some(table) = ty.and_then(|ty| table(set, *ty)) {
            positions.insert(plain(set, "Name"), tables.len());
            tables.push(table);
        }
    }
    for set in sets("AssociationSet") {
        let end = |side| {
            let association = associations.get(simple_name(plain(set, "Association")?))?;
            let constraint = children(*association, "ReferentialConstraint").next()?;
            let side = children(constraint, side).next()?;
            let end =
                children(set, "End").find(|end| plain(*end, "Role") == plain(side, "Role"))?;
            Some((
                *positions.get(&plain(end, "EntitySet"))?,
                property_names(side),
            ))
        };
        if let (Some((from, columns)), Some((to, referenced_columns))) =
            (end("Dependent"), end("Principal"))
        {
            let referenced_table = tables[to].name.clone();
            tables[from].foreign_keys.push(ForeignKey {
                columns,
                referenced_table,
                referenced_columns,
            });
        }
    }
    Ok(Storage {
        tables,
        other_provider: other_provider(plain(schema, "Provider")),
    })
}

/// The designer gives a view, and a table with no key, a query and a key of its own making.
/// `None` for a query that was written by hand, which is nothing in the database.
fn table(set: Node, ty: Node) -> Option<Table> {
    let stored = |name: &str| {
        let mut all = set.attributes();
        let found = all.find(|own| own.name() == name && own.namespace().is_some());
        found.map(|own| own.value())
    };
    let has_query = children(set, "DefiningQuery").next().is_some();
    if has_query && stored("Schema").is_none() {
        return None;
    }
    let name = plain(set, "Table")
        .or(stored("Name"))
        .or(plain(set, "Name"))?;
    let schema = plain(set, "Schema").or(stored("Schema"));
    let is_view = stored("Type") == Some("Views");
    let key = children(ty, "Key").filter(|_| !has_query && !is_view);
    Some(Table {
        name: ObjectName::new(schema.unwrap_or(DEFAULT_SCHEMA), name),
        kind: if is_view {
            TableKind::View
        } else {
            TableKind::Table
        },
        columns: children(ty, "Property").filter_map(column).collect(),
        primary_key: key.flat_map(property_names).collect(),
        ..Table::default()
    })
}

fn column(property: Node) -> Option<Column> {
    let number = |name| plain(property, name)?.parse().ok();
    let facets = Facets {
        length: number("MaxLength"),
        precision: number("Precision"),
        scale: number("Scale"),
    };
    let name = plain(property, "Type")?;
    let is_longest =
        plain(property, "MaxLength").is_some_and(|own| own.eq_ignore_ascii_case("max"));
    Some(Column {
        name: plain(property, "Name")?.to_owned(),
        sql_type: Some(
            match is_longest && name.contains("var") && !name.contains('(') {
                true => format!("{name}(max)"),
                false => facets.on(name),
            },
        ),
        nullable: plain(property, "Nullable") != Some("false"),
        identity: plain(property, "StoreGeneratedPattern") == Some("Identity")
            && TypeFamily::of(name) == TypeFamily::Number,
        ..Column::default()
    })
}

fn property_names(node: Node) -> Vec<String> {
    let names = children(node, "PropertyRef").filter_map(|own| plain(own, "Name"));
    names.map(str::to_owned).collect()
}

/// The attribute that is in no namespace.
fn plain<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut all = node.attributes();
    let found = all.find(|own| own.name() == name && own.namespace().is_none());
    found.map(|own| own.value())
}
