use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use crate::model;

/// What the application's users see for a table, a column or a value.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Label {
    text: String,
    /// Absent for the neutral text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    language: Option<String>,
    evidence: Evidence,
}

impl From<model::Label> for Label {
    fn from(label: model::Label) -> Self {
        Self {
            text: label.text,
            language: label.language,
            evidence: label.evidence.into(),
        }
    }
}

impl From<Label> for model::Label {
    fn from(label: Label) -> Self {
        Self {
            text: label.text,
            language: label.language,
            evidence: label.evidence.into(),
        }
    }
}
