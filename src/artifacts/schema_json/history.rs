use serde::{Deserialize, Serialize};

use super::meaning::Evidence;
use crate::model;

/// The table holds versions of another's rows.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct History {
    schema: String,
    table: String,
    /// The T-SQL condition that picks each row's current version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    evidence: Evidence,
}

impl From<model::History> for History {
    fn from(history: model::History) -> Self {
        Self {
            schema: history.of.schema,
            table: history.of.name,
            current: history.current,
            evidence: history.evidence.into(),
        }
    }
}

impl From<History> for model::History {
    fn from(history: History) -> Self {
        Self {
            of: model::ObjectName::new(history.schema, history.table),
            current: history.current,
            evidence: history.evidence.into(),
        }
    }
}
