use serde::{Deserialize, Serialize};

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
    reads: Vec<RoutineTable>,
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
    column: Option<RoutineColumn>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RoutineTable {
    schema: String,
    table: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RoutineColumn {
    schema: String,
    table: String,
    column: String,
}

impl From<model::Routine> for Routine {
    fn from(routine: model::Routine) -> Self {
        let table = |name: model::ObjectName| RoutineTable {
            schema: name.schema,
            table: name.name,
        };
        Self {
            schema: routine.name.schema,
            name: routine.name.name,
            kind: routine.kind.into(),
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
            reads: routine.reads.into_iter().map(table).collect(),
        }
    }
}

impl From<Routine> for model::Routine {
    fn from(routine: Routine) -> Self {
        let table = |name: RoutineTable| model::ObjectName::new(name.schema, name.table);
        Self {
            name: model::ObjectName::new(routine.schema, routine.name),
            kind: routine.kind.into(),
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
            reads: routine.reads.into_iter().map(table).collect(),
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
            column: field.column.map(|name| RoutineColumn {
                schema: name.table.schema,
                table: name.table.name,
                column: name.column,
            }),
        }
    }
}

impl From<RoutineField> for model::RoutineField {
    fn from(field: RoutineField) -> Self {
        let column = |name: RoutineColumn| {
            model::ObjectName::new(name.schema, name.table).column(name.column)
        };
        Self {
            name: field.name,
            sql_type: field.sql_type,
            default: field.default,
            is_output: field.output,
            description: field.description,
            column: field.column.map(column),
        }
    }
}
