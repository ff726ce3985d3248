use serde::{Deserialize, Serialize};

use super::convert;
use super::evidence::Evidence;
use crate::model;

/// What a column's number counts.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Unit {
    /// Such as `minutes`.
    name: String,
    evidence: Vec<Evidence>,
}

impl From<model::Unit> for Unit {
    fn from(unit: model::Unit) -> Self {
        Self {
            name: unit.name,
            evidence: convert(unit.evidence),
        }
    }
}

impl From<Unit> for model::Unit {
    fn from(unit: Unit) -> Self {
        Self {
            name: unit.name,
            evidence: convert(unit.evidence),
        }
    }
}
