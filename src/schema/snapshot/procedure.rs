//! Procedures, triggers and functions in a snapshot: what they do with parameters and columns.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::value::{ColumnText, Source, Value};
use super::{Name, convert};
use crate::model::{self, SqlJoin, SqlLinks, SqlMeasure, SqlTest, SqlWrite};
use crate::sources::Stored;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Procedure {
    name: Name,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<String>,
    /// Some of its text could not be read.
    #[serde(default, skip_serializing_if = "Not::not")]
    partial: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    writes: Vec<Write>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tests: Vec<Test>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    outputs: BTreeMap<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    result_sets: Vec<Vec<ResultColumn>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joins: Vec<Join>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    measures: Vec<Measure>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Measure {
    value: Value,
    unit: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    scaled: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Write {
    column: ColumnText,
    value: Value,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    row: BTreeMap<String, Source>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Test {
    column: ColumnText,
    value: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<Stored>,
    #[serde(default, skip_serializing_if = "Not::not")]
    mask: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ResultColumn {
    name: String,
    value: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Join {
    left: ColumnText,
    right: ColumnText,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<(ColumnText, Stored)>,
}

impl From<model::Procedure> for Procedure {
    fn from(procedure: model::Procedure) -> Self {
        let write = |write: SqlWrite| Write {
            column: ColumnText(write.column),
            value: write.value.into(),
            row: (write.row.into_iter().map(|(name, s)| (name, Source(s)))).collect(),
        };
        let test = |test: SqlTest| Test {
            column: ColumnText(test.column),
            value: test.value.into(),
            unless: convert(test.unless),
            mask: test.is_mask,
        };
        let join = |join: SqlJoin| Join {
            left: ColumnText(join.left),
            right: ColumnText(join.right),
            when: (join.when).map(|(column, value)| (ColumnText(column), value.into())),
        };
        let measure = |measure: SqlMeasure| Measure {
            value: measure.value.into(),
            unit: measure.unit,
            scaled: !measure.proves,
        };
        let links = procedure.links;
        Self {
            name: Name(procedure.name),
            parameters: procedure.parameters,
            partial: !links.is_whole,
            tables: links.tables.into_iter().map(Name).collect(),
            writes: links.writes.into_iter().map(write).collect(),
            tests: links.tests.into_iter().map(test).collect(),
            outputs: (links.outputs.into_iter().map(|(name, v)| (name, v.into()))).collect(),
            result_sets: links.result_sets.into_iter().map(convert).collect(),
            joins: links.joins.into_iter().map(join).collect(),
            measures: links.measures.into_iter().map(measure).collect(),
        }
    }
}

impl From<Procedure> for model::Procedure {
    fn from(procedure: Procedure) -> Self {
        let write = |write: Write| SqlWrite {
            column: write.column.0,
            value: write.value.into(),
            row: write.row.into_iter().map(|(name, s)| (name, s.0)).collect(),
        };
        let test = |test: Test| SqlTest {
            column: test.column.0,
            value: test.value.into(),
            unless: convert(test.unless),
            is_mask: test.mask,
        };
        let join = |join: Join| SqlJoin {
            left: join.left.0,
            right: join.right.0,
            when: join.when.map(|(column, value)| (column.0, value.into())),
        };
        let measure = |measure: Measure| SqlMeasure {
            value: measure.value.into(),
            unit: measure.unit,
            proves: !measure.scaled,
        };
        let outputs = procedure.outputs.into_iter();
        Self {
            name: procedure.name.0,
            parameters: procedure.parameters,
            links: SqlLinks {
                writes: procedure.writes.into_iter().map(write).collect(),
                tests: procedure.tests.into_iter().map(test).collect(),
                outputs: outputs.map(|(name, value)| (name, value.into())).collect(),
                result_sets: procedure.result_sets.into_iter().map(convert).collect(),
                joins: procedure.joins.into_iter().map(join).collect(),
                measures: procedure.measures.into_iter().map(measure).collect(),
                tables: procedure.tables.into_iter().map(|name| name.0).collect(),
                is_whole: !procedure.partial,
            },
        }
    }
}

impl From<model::ResultColumn> for ResultColumn {
    fn from(column: model::ResultColumn) -> Self {
        Self {
            name: column.name,
            value: column.value.into(),
        }
    }
}

impl From<ResultColumn> for model::ResultColumn {
    fn from(column: ResultColumn) -> Self {
        Self {
            name: column.name,
            value: column.value.into(),
        }
    }
}
