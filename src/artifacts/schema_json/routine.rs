use serde::{Deserialize, Serialize};

use super::names::{ColumnName, TableName};
use super::{convert, is_default, published_enum};
use crate::model;

/// A function or a procedure that a query can use.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Routine {
    schema: String,
    name: String,
    kind: RoutineKind,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<RoutineField>,
    /// The columns of its rows. A scalar function has one, with no name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    results: Vec<RoutineField>,
    /// It may return columns that `results` lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    has_more_columns: bool,
    /// Another schema has a routine of its name.
    #[serde(default, skip_serializing_if = "is_default")]
    has_namesake: bool,
    /// The tables and views that it is known to use, itself or through other routines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reads: Vec<TableName>,
}

published_enum! {
    RoutineKind { Scalar, Table, Procedure }
}

/// A parameter or a result.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RoutineField {
    /// A parameter's has its `@`.
    #[serde(default, skip_serializing_if = "is_default")]
    name: String,
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    sql_type: Option<String>,
    /// `…` if it is withheld.
    #[serde(default, skip_serializing_if = "is_default")]
    default: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    output: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    /// The one column that it is taken from, compared with or stored in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    column: Option<ColumnName>,
}

impl From<model::Routine> for Routine {
    fn from(routine: model::Routine) -> Self {
        Self {
            schema: routine.name.schema,
            name: routine.name.name,
            kind: routine.kind.into(),
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
            reads: convert(routine.reads),
        }
    }
}

impl From<Routine> for model::Routine {
    fn from(routine: Routine) -> Self {
        Self {
            name: model::ObjectName::new(routine.schema, routine.name),
            kind: routine.kind.into(),
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
            reads: convert(routine.reads),
            reach: model::Reach::default(),
        }
    }
}

impl From<model::RoutineField> for RoutineField {
    fn from(field: model::RoutineField) -> Self {
        Self {
            name: field.name,
            sql_type: field.sql_type,
            default: field.default,
            output: field.is_output,
            description: field.description,
            column: field.column.map(Into::into),
        }
    }
}

impl From<RoutineField> for model::RoutineField {
    fn from(field: RoutineField) -> Self {
        Self {
            name: field.name,
            sql_type: field.sql_type,
            default: field.default,
            is_output: field.output,
            description: field.description,
            column: field.column.map(Into::into),
        }
    }
}
