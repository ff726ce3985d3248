use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::published_enum;
use crate::model;

/// The table holds versions of another's rows.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct History {
    schema: String,
    table: String,
    versions: Versions,
    /// The T-SQL condition that picks each row's last version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    evidence: Evidence,
}

published_enum! {
    /// `changed`: what each change left. `closed`: the same, and a deleted row has no current
    /// version. `replaced`: old values only. `deleted`: deleted rows only.
    Versions { Changed, Closed, Replaced, Deleted }
}

impl From<model::History> for History {
    fn from(history: model::History) -> Self {
        Self {
            schema: history.of.schema,
            table: history.of.name,
            versions: history.versions.into(),
            current: history.current,
            evidence: history.evidence.into(),
        }
    }
}

impl From<History> for model::History {
    fn from(history: History) -> Self {
        Self {
            of: model::ObjectName::new(history.schema, history.table),
            versions: history.versions.into(),
            current: history.current,
            evidence: history.evidence.into(),
        }
    }
}
