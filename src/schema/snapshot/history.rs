//! History tables and periods in a snapshot.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::model::{self, Evidence, EvidenceKind, PeriodBound, Versions};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    of: Name,
    #[serde(with = "VersionsName")]
    versions: Versions,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    kept_by: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Versions", rename_all = "lowercase")]
enum VersionsName {
    Changed,
    Closed,
    Replaced,
    Deleted,
}

#[derive(Serialize, Deserialize)]
pub struct Bound(#[serde(with = "BoundName")] pub PeriodBound);

#[derive(Serialize, Deserialize)]
#[serde(remote = "PeriodBound", rename_all = "lowercase")]
enum BoundName {
    Start,
    End,
}

impl From<model::History> for History {
    fn from(history: model::History) -> Self {
        Self {
            of: Name(history.of),
            versions: history.versions,
            current: history.current,
            kept_by: history.evidence.symbol,
        }
    }
}

impl From<History> for model::History {
    fn from(history: History) -> Self {
        Self {
            of: history.of.0,
            versions: history.versions,
            current: history.current,
            evidence: Evidence {
                kind: EvidenceKind::Sql,
                symbol: history.kept_by,
                location: None,
            },
        }
    }
}
