//! References to tables and columns in `schema.json`.

use serde::{Deserialize, Serialize};

use crate::model;

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TableName {
    schema: String,
    table: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ColumnName {
    schema: String,
    table: String,
    column: String,
}

impl From<model::ObjectName> for TableName {
    fn from(name: model::ObjectName) -> Self {
        Self {
            schema: name.schema,
            table: name.name,
        }
    }
}

impl From<TableName> for model::ObjectName {
    fn from(name: TableName) -> Self {
        Self::new(name.schema, name.table)
    }
}

impl From<model::ColumnName> for ColumnName {
    fn from(name: model::ColumnName) -> Self {
        Self {
            schema: name.table.schema,
            table: name.table.name,
            column: name.column,
        }
    }
}

impl From<ColumnName> for model::ColumnName {
    fn from(name: ColumnName) -> Self {
        model::ObjectName::new(name.schema, name.table).column(name.column)
    }
}
