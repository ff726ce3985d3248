//! Columns, with their types, defaults and expressions.

use std::collections::BTreeMap;

use super::catalog::Catalog;
use super::{ColumnId, Objects, column_id};
use crate::model::{Column, ObjectName, PeriodBound, TableKind, TableType};
use crate::mssql::Row;
use crate::tsql::is_case_sensitive;

pub(super) fn add(catalog: &Catalog, objects: &mut Objects) {
    let types: BTreeMap<_, _> = (catalog.types.iter())
        .filter_map(|row| Some((row.number("user_type_id")?, row)))
        .collect();
    let defaults = by_column(&catalog.defaults, "parent_object_id", "parent_column_id");
    let computed = by_column(&catalog.computed_columns, "object_id", "column_id");
    for (id, row) in by_column(&catalog.columns, "object_id", "column_id") {
        let table = id.0;
        let Some(name) = name(row).filter(|_| objects.tables.contains_key(&table)) else {
            continue;
        };
        let column = Column {
            name: name.to_owned(),
            sql_type: sql_type(row, &types),
            nullable: row.is_set("is_nullable"),
            identity: row.is_set("is_identity") && objects.tables[&table].kind == TableKind::Table,
            default: (defaults.get(&id)).and_then(|row| objects.definition(table, row)),
            computed: (computed.get(&id)).and_then(|row| objects.definition(table, row)),
            masked: row.is_set("is_masked"),
            encrypted: row.is_set("encryption_type"),
            hidden: row.is_set("is_hidden"),
            period: match row.number("generated_always_type") {
                Some(1) => Some(PeriodBound::Start),
                Some(2) => Some(PeriodBound::End),
                _ => None,
            },
            case_sensitive: objects.tables[&table].kind == TableKind::Table
                && !computed.contains_key(&id)
                && row.text("collation_name").is_some_and(is_case_sensitive),
            description: objects.description(id),
            ..Column::default()
        };
        objects.column_names.insert(id, column.name.clone());
        (objects.tables.entry(table)).and_modify(|table| table.columns.push(column));
    }
}

pub(super) fn table_types(catalog: &Catalog, objects: &Objects) -> Vec<TableType> {
    let columns = by_column(&catalog.columns, "object_id", "column_id");
    let table_type = |row: &Row| {
        let id = row.number("type_table_object_id")?;
        let schema = *objects.schemas.get(&row.number("schema_id")?)?;
        let own = columns.range((id, 0)..=(id, i64::MAX));
        Some(TableType {
            name: ObjectName::new(schema, row.text("name_text")?),
            columns: (own.filter_map(|(_, row)| name(row)).map(str::to_owned)).collect(),
        })
    };
    catalog.table_types.iter().filter_map(table_type).collect()
}

pub(super) fn by_column<'a>(
    rows: impl IntoIterator<Item = &'a Row>,
    object: &str,
    column: &str,
) -> BTreeMap<ColumnId, &'a Row> {
    let entry = |row| Some((column_id(row, object, column)?, row));
    rows.into_iter().filter_map(entry).collect()
}

/// The name that a query uses, if it can use the column at all.
fn name(row: &Row) -> Option<&str> {
    let name = row.text("name_text")?;
    match row.number("graph_type") {
        _ if row.is_set("is_dropped_ledger_column") => None,
        None => Some(name),
        Some(_) if row.is_set("is_hidden") => None,
        // `$node_id_1A2B…` is selected as `$node_id`.
        Some(_) => Some(name.rsplit_once('_').map_or(name, |(stem, _)| stem)),
    }
}

/// An alias type gives way to its base type, even one that this login cannot see.
pub(super) fn sql_type(column: &Row, types: &BTreeMap<i64, &Row>) -> Option<String> {
    let type_of = |id| types.get(&column.number(id)?).copied();
    let is_alias = |row: &&Row| row.is_set("is_user_defined") && !row.is_set("is_assembly_type");
    let declared = type_of("user_type_id").filter(|row| !is_alias(row));
    let name = declared.or(type_of("system_type_id"))?.text("name_text")?;
    let number = |name| column.number(name).unwrap_or_default();
    let bytes = number("max_length");
    let arguments = match name {
        "varchar" | "nvarchar" | "varbinary" if bytes == -1 => "max".to_owned(),
        "char" | "varchar" | "binary" | "varbinary" => bytes.to_string(),
        "nchar" | "nvarchar" => (bytes / 2).to_string(),
        "decimal" | "numeric" => format!("{},{}", number("precision"), number("scale")),
        "datetime2" | "datetimeoffset" | "time" => number("scale").to_string(),
        "vector" if column.is_set("vector_base_type") => {
            format!("{},float16", number("vector_dimensions"))
        }
        "vector" => number("vector_dimensions").to_string(),
        _ => return Some(name.to_owned()),
    };
    Some(format!("{name}({arguments})"))
}
