use serde::{Deserialize, Serialize};

use super::convert;
use super::evidence::Evidence;
use super::meaning::Enum;
use crate::model;

/// The JSON that a column holds.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct JsonDocument {
    /// Empty where only the format is known.
    keys: Vec<JsonKey>,
    evidence: Vec<Evidence>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct JsonKey {
    /// Such as `$.Lines[*].Sku`. `[*]` is each item of an array, and `.*` each value of a dictionary.
    path: String,
    #[serde(rename = "enum", default, skip_serializing_if = "Option::is_none")]
    binding: Option<Enum>,
    /// An object that may have keys which are not listed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    open: bool,
}

impl From<model::JsonDocument> for JsonDocument {
    fn from(document: model::JsonDocument) -> Self {
        let key = |key: model::JsonKey| JsonKey {
            open: key.is_open,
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
            is_open: key.open,
            path: key.path,
            binding: key.binding.map(Into::into),
        };
        Self {
            keys: document.keys.into_iter().map(key).collect(),
            evidence: convert(document.evidence),
        }
    }
}
