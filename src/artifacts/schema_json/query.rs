//! Saved queries.

use serde::{Deserialize, Serialize};

use super::names::{ColumnName, TableName};
use super::{convert, is_default};
use crate::model;

/// A query from the notes, which has passed `lint`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SavedQuery {
    name: String,
    description: String,
    sql: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<QueryParameter>,
    /// The lint rules that it may break.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignore: Vec<String>,
    /// The tables and views that it reads. Empty if it also reads something that `tables` lacks.
    tables: Vec<TableName>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct QueryParameter {
    /// Without its `@`.
    name: String,
    #[serde(rename = "type")]
    sql_type: String,
    /// The column whose values it takes, by name where they have names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values_of: Option<ColumnName>,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    /// As a caller would give it.
    #[serde(default, skip_serializing_if = "is_default")]
    default: Option<String>,
    /// It is NULL when it has no value and no default.
    #[serde(default, skip_serializing_if = "is_default")]
    optional: bool,
}

impl From<model::SavedQuery> for SavedQuery {
    fn from(query: model::SavedQuery) -> Self {
        Self {
            name: query.name,
            description: query.description,
            sql: query.sql,
            parameters: convert(query.parameters),
            ignore: query.ignore,
            tables: convert(query.tables),
        }
    }
}

impl From<SavedQuery> for model::SavedQuery {
    fn from(query: SavedQuery) -> Self {
        Self {
            name: query.name,
            description: query.description,
            sql: query.sql,
            parameters: convert(query.parameters),
            ignore: query.ignore,
            tables: convert(query.tables),
        }
    }
}

impl From<model::QueryParameter> for QueryParameter {
    fn from(parameter: model::QueryParameter) -> Self {
        Self {
            name: parameter.name,
            sql_type: parameter.sql_type,
            values_of: parameter.column.map(Into::into),
            description: parameter.description,
            default: parameter.default,
            optional: parameter.optional,
        }
    }
}

impl From<QueryParameter> for model::QueryParameter {
    fn from(parameter: QueryParameter) -> Self {
        Self {
            name: parameter.name,
            sql_type: parameter.sql_type,
            column: parameter.values_of.map(Into::into),
            description: parameter.description,
            default: parameter.default,
            optional: parameter.optional,
        }
    }
}
