use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use crate::model;

/// A member that the code works out from a row, as T-SQL on that row's table.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Formula {
    name: String,
    sql: String,
    /// It goes in a WHERE clause, and not in a select list.
    is_condition: bool,
    evidence: Evidence,
}

impl From<model::Formula> for Formula {
    fn from(formula: model::Formula) -> Self {
        Self {
            name: formula.name,
            sql: formula.sql,
            is_condition: formula.is_condition,
            evidence: formula.evidence.into(),
        }
    }
}

impl From<Formula> for model::Formula {
    fn from(formula: Formula) -> Self {
        Self {
            name: formula.name,
            sql: formula.sql,
            is_condition: formula.is_condition,
            evidence: formula.evidence.into(),
        }
    }
}
