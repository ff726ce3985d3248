//! LINQ to SQL's `.dbml`, which does not tell a view from a table.

use std::path::Path;

use anyhow::Result;
use roxmltree::Node;

use super::{Storage, other_provider};
use crate::model::{Column, ForeignKey, ObjectName, Table};
use crate::schema::files::xml;
use crate::sources::xml::{children, descendants};
use crate::tsql::Name;

pub fn read(text: &str, path: &Path) -> Result<Storage> {
    let document = xml::parse(text.trim_start(), path)?;
    let database = document.root_element();
    let nodes = Vec::from_iter(children(database, "Table"));
    let connection = children(database, "Connection").next();
    Ok(Storage {
        tables: (nodes.iter().filter_map(|node| table(*node, &nodes))).collect(),
        other_provider: other_provider(connection.and_then(|own| own.attribute("Provider"))),
    })
}

fn table(node: Node, all: &[Node]) -> Option<Table> {
    let mut table = Table {
        name: name(node)?,
        ..Table::default()
    };
    // A derived class is written inside its base, so its columns are nested deeper.
    for element in descendants(node, "Column") {
        let Some(column) = column(element).filter(|own| table.column(&own.name).is_none()) else {
            continue;
        };
        let is_key = is_set(element, "IsPrimaryKey");
        (table.primary_key).extend(is_key.then(|| column.name.clone()));
        table.columns.push(column);
    }
    let keys = descendants(node, "Association").filter(|own| is_set(*own, "IsForeignKey"));
    let keys = keys.filter_map(|association| {
        let class = association.attribute("Type");
        let has_class =
            |other: &&Node| descendants(**other, "Type").any(|ty| ty.attribute("Name") == class);
        let other = *all.iter().find(has_class)?;
        Some(ForeignKey {
            columns: columns_of(node, association.attribute("ThisKey")?)?,
            referenced_table: name(other)?,
            referenced_columns: (association.attribute("OtherKey"))
                .map_or(Some(Vec::new()), |members| columns_of(other, members))?,
        })
    });
    table.foreign_keys = keys.collect();
    Some(table)
}

fn name(table: Node) -> Option<ObjectName> {
    let written = table.attribute("Name")?;
    let plain = || Name::from_parts(vec![written.to_owned()]);
    Some(Name::parse(written).unwrap_or_else(plain).object())
}

/// `DbType` is as in a script: `Int NOT NULL IDENTITY`.
fn column(node: Node) -> Option<Column> {
    let written = node.attribute("DbType").unwrap_or_default().to_lowercase();
    let end = [" not null", " null", " identity"].map(|word| written.find(word));
    let sql_type = &written[..end.into_iter().flatten().min().unwrap_or(written.len())];
    let is_required = node.attribute("CanBeNull") == Some("false") && written.is_empty();
    Some(Column {
        name: column_name(node)?,
        sql_type: Some(sql_type.to_owned()).filter(|name| !name.is_empty()),
        nullable: !is_required && !written.contains("not null"),
        identity: written.contains(" identity"),
        ..Column::default()
    })
}

fn column_name(node: Node) -> Option<String> {
    let name = node.attribute("Name").or(node.attribute("Member"))?;
    let bare = name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'));
    Some(bare.unwrap_or(name).to_owned())
}

/// A key lists members, which need not be named as their columns.
fn columns_of(table: Node, members: &str) -> Option<Vec<String>> {
    let column = |member: &str| {
        let is_it =
            |own: &Node| own.attribute("Member").or(own.attribute("Name")) == Some(member.trim());
        column_name(descendants(table, "Column").find(is_it)?)
    };
    members.split(',').map(column).collect()
}

fn is_set(node: Node, attribute: &str) -> bool {
    node.attribute(attribute) == Some("true")
}
