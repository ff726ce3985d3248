//! The functions and procedures that a query can use, in a snapshot.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::value::ColumnText;
use super::{Name, convert};
use crate::model::{self, RoutineField, RoutineKind};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    name: Name,
    #[serde(with = "Kind")]
    kind: RoutineKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<Field>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    results: Vec<Field>,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_more_columns: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_namesake: bool,
    /// Each table, with the columns that are used, so that the notes can still hide the routine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reads: Vec<(Name, Vec<String>)>,
    /// It may read more.
    #[serde(default, skip_serializing_if = "Not::not")]
    partial: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RoutineKind", rename_all = "lowercase")]
enum Kind {
    Scalar,
    Table,
    Procedure,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    sql_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    output: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<ColumnText>,
}

impl From<model::Routine> for Routine {
    fn from(routine: model::Routine) -> Self {
        let read = |table: model::ObjectName| {
            let used = routine.reach.columns.iter().filter(|c| c.table == table);
            let used = used.map(|name| name.column.clone()).collect();
            (Name(table), used)
        };
        Self {
            reads: routine.reads.into_iter().map(read).collect(),
            partial: routine.reach.is_open,
            name: Name(routine.name),
            kind: routine.kind,
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
        }
    }
}

impl From<Routine> for model::Routine {
    fn from(routine: Routine) -> Self {
        let used = routine.reads.iter();
        let used = used.flat_map(|(table, columns)| columns.iter().map(|c| table.0.column(c)));
        Self {
            reach: model::Reach {
                columns: used.collect(),
                is_open: routine.partial,
            },
            reads: routine.reads.into_iter().map(|(name, _)| name.0).collect(),
            name: routine.name.0,
            kind: routine.kind,
            description: routine.description,
            parameters: convert(routine.parameters),
            results: convert(routine.results),
            has_more_columns: routine.has_more_columns,
            has_namesake: routine.has_namesake,
        }
    }
}

impl From<RoutineField> for Field {
    fn from(field: RoutineField) -> Self {
        Self {
            name: field.name,
            sql_type: field.sql_type,
            default: field.default,
            output: field.is_output,
            description: field.description,
            column: field.column.map(ColumnText),
        }
    }
}

impl From<Field> for RoutineField {
    fn from(field: Field) -> Self {
        Self {
            name: field.name,
            sql_type: field.sql_type,
            default: field.default,
            is_output: field.output,
            description: field.description,
            column: field.column.map(|column| column.0),
        }
    }
}
