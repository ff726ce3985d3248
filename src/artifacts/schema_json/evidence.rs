use serde::{Deserialize, Serialize};

use super::published_enum;
use crate::model;

published_enum!(EvidenceKind {
    Note,
    Typed,
    Usage,
    Constants,
    Copy,
    Mapping,
    Sql,
    Lookup,
    View,
    Display
});

/// One step in the proof of a meaning.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    kind: EvidenceKind,
    /// A C# member, a procedure or a column.
    symbol: String,
}

impl From<model::Evidence> for Evidence {
    fn from(evidence: model::Evidence) -> Self {
        Self {
            kind: evidence.kind.into(),
            symbol: evidence.symbol,
        }
    }
}

impl From<Evidence> for model::Evidence {
    fn from(evidence: Evidence) -> Self {
        Self {
            kind: evidence.kind.into(),
            symbol: evidence.symbol,
            location: None,
        }
    }
}
