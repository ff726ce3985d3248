use serde::{Deserialize, Serialize};

use super::convert;
use super::meaning::{Enum, Evidence};
use crate::model;

/// The JSON that a column holds.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct JsonDocument {
    keys: Vec<JsonKey>,
    evidence: Vec<Evidence>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct JsonKey {
    path: String,
    #[serde(rename = "enum", default, skip_serializing_if = "Option::is_none")]
    binding: Option<Enum>,
}

impl From<model::JsonDocument> for JsonDocument {
    fn from(document: model::JsonDocument) -> Self {
        let key = |key: model::JsonKey| JsonKey {
            path: key.path,
            binding: key.binding.map(Into::into),
        };
        Self {
            keys: document.keys.into_iter().map(key).collect(),
            evidence: convert(document.evidence),
        }
    }
}

impl From<JsonDocument> for model::JsonDocument {
    fn from(document: JsonDocument) -> Self {
        let key = |key: JsonKey| model::JsonKey {
            path: key.path,
            binding: key.binding.map(Into::into),
        };
        Self {
            keys: document.keys.into_iter().map(key).collect(),
            evidence: convert(document.evidence),
        }
    }
}
