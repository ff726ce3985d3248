//! The enums that no column holds, in `schema.json`.

use serde::{Deserialize, Serialize};

use super::meaning::DeclaredMember;
use super::names::TableName;
use super::{convert, is_default};
use crate::model;

/// An enum, or a list of constants, that no column is known to hold.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct UnboundEnum {
    /// The full name, with nested types joined by dots.
    id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    flags: bool,
    /// Whether the code shows it heading for the database.
    likely: bool,
    /// The tables that it may concern, where that is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tables: Vec<TableName>,
    declared: Vec<DeclaredMember>,
}

impl From<model::UnboundEnum> for UnboundEnum {
    fn from(unbound: model::UnboundEnum) -> Self {
        Self {
            id: unbound.id,
            flags: unbound.flags,
            likely: unbound.is_likely,
            tables: convert(unbound.tables),
            declared: convert(unbound.members),
        }
    }
}

impl From<UnboundEnum> for model::UnboundEnum {
    fn from(published: UnboundEnum) -> Self {
        Self {
            id: published.id,
            flags: published.flags,
            members: convert(published.declared),
            is_likely: published.likely,
            tables: convert(published.tables),
        }
    }
}
