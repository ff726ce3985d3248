//! Stored procedures in a snapshot: which parameter or result is which column.

use serde::{Deserialize, Serialize};

use super::{ColumnPath, Name, convert};
use crate::model::{self, ParameterRole};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Procedure {
    name: Name,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    links: Vec<Link>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    result_sets: Vec<Vec<ResultColumn>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joins: Vec<(ColumnPath, ColumnPath)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Link {
    parameter: String,
    #[serde(with = "Role")]
    role: ParameterRole,
    column: ColumnPath,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ParameterRole", rename_all = "snake_case")]
enum Role {
    Written,
    Compared,
    Read,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ResultColumn {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<ColumnPath>,
}

impl From<model::Procedure> for Procedure {
    fn from(procedure: model::Procedure) -> Self {
        let link = |link: model::ParameterLink| Link {
            parameter: link.parameter,
            role: link.role,
            column: link.column.into(),
        };
        let links = procedure.links;
        Self {
            name: Name(procedure.name),
            parameters: procedure.parameters,
            links: links.parameters.into_iter().map(link).collect(),
            result_sets: links.result_sets.into_iter().map(convert).collect(),
            joins: convert_pairs(links.joins),
        }
    }
}

impl From<Procedure> for model::Procedure {
    fn from(procedure: Procedure) -> Self {
        let link = |link: Link| model::ParameterLink {
            parameter: link.parameter,
            role: link.role,
            column: link.column.into(),
        };
        Self {
            name: procedure.name.0,
            parameters: procedure.parameters,
            links: model::SqlLinks {
                parameters: procedure.links.into_iter().map(link).collect(),
                result_sets: procedure.result_sets.into_iter().map(convert).collect(),
                joins: convert_pairs(procedure.joins),
            },
        }
    }
}

impl From<model::ResultColumn> for ResultColumn {
    fn from(column: model::ResultColumn) -> Self {
        Self {
            name: column.name,
            source: column.source.map(Into::into),
        }
    }
}

impl From<ResultColumn> for model::ResultColumn {
    fn from(column: ResultColumn) -> Self {
        Self {
            name: column.name,
            source: column.source.map(Into::into),
        }
    }
}

fn convert_pairs<A: Into<B>, B>(pairs: Vec<(A, A)>) -> Vec<(B, B)> {
    let convert_pair = |(left, right): (A, A)| (left.into(), right.into());
    pairs.into_iter().map(convert_pair).collect()
}
