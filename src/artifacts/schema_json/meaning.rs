//! Enums, value lists and filters in `schema.json`.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::label::Label;
use super::{convert, is_default, published_enum};
use crate::model::{self, ListForm};
use crate::sources::Stored;

published_enum!(
    /// What the column holds of a member: its value, its name, or what a converter makes of it.
    Storage { Value, Name, Custom, Unknown }
);
published_enum!(ValueListOrigin {
    Check,
    Lookup,
    Discriminator,
    Constants,
    Converter
});

/// A meaning from C# or from the notes.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Enum {
    /// The full name, with nested types joined by dots.
    id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    storage: Storage,
    flags: bool,
    /// One cell holds several of the values.
    list: bool,
    /// What joins the values of a list. Without it, a list is a JSON array.
    #[serde(default, skip_serializing_if = "is_default")]
    separator: Option<String>,
    /// False when the column can hold values that are not listed.
    complete: bool,
    values: Vec<EnumValue>,
    /// When the storage is unknown: the members as C# declares them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    declared: Vec<DeclaredMember>,
    /// Seeded rows of the lookup table that the enum lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_rows: Vec<LookupRow>,
    evidence: Vec<Evidence>,
}

/// A member as C# declares it, which need not be how a column stores it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DeclaredMember {
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    value: Option<Stored>,
}

/// The enum that a column holds in the rows where another column has one value.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ConditionalEnum {
    column: String,
    equals: Stored,
    #[serde(rename = "enum")]
    binding: Enum,
}

/// The rows in which a column of the same table has one value.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RowCondition {
    column: String,
    equals: Stored,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LookupRow {
    key: Stored,
    name: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct EnumValue {
    stored: Stored,
    name: String,
    /// Where the notes name the enum's values: the member that has this one.
    #[serde(default, skip_serializing_if = "is_default")]
    member: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Label>,
    #[serde(default, skip_serializing_if = "is_default")]
    obsolete: bool,
    /// An earlier member with the same value in C#. A row can hold either literal.
    #[serde(default, skip_serializing_if = "is_default")]
    alias_of: Option<String>,
    /// A CHECK constraint keeps it out of the column.
    #[serde(default, skip_serializing_if = "is_default")]
    forbidden: bool,
}

/// Known values that are not an enum.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ValueList {
    origin: ValueListOrigin,
    /// False when the column can hold values that are not listed.
    complete: bool,
    values: Vec<ListedValue>,
    evidence: Vec<Evidence>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct ListedValue {
    stored: Stored,
    #[serde(default, skip_serializing_if = "is_default")]
    name: Option<String>,
}

/// A condition that the application adds to every query.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// T-SQL, or null when the condition could not be translated.
    sql: Option<String>,
    evidence: Evidence,
}

impl From<model::Binding> for Enum {
    fn from(binding: model::Binding) -> Self {
        let value = |value: model::BoundValue| EnumValue {
            member: value.member.map(|member| member.name),
            stored: value.stored.into(),
            name: value.name,
            description: value.description,
            labels: convert(value.labels),
            obsolete: value.obsolete,
            alias_of: value.alias_of,
            forbidden: value.forbidden,
        };
        Self {
            id: binding.id,
            description: binding.description,
            storage: binding.storage.into(),
            flags: binding.flags,
            list: binding.list.is_some(),
            separator: match binding.list {
                Some(ListForm::Delimited(separator)) => Some(separator),
                Some(ListForm::JsonArray) | None => None,
            },
            complete: binding.complete,
            values: binding.values.into_iter().map(value).collect(),
            declared: convert(binding.declared),
            other_rows: convert(binding.other_rows),
            evidence: convert(binding.evidence),
        }
    }
}

impl From<Enum> for model::Binding {
    fn from(published: Enum) -> Self {
        let value = |value: EnumValue| model::BoundValue {
            member: value.member.map(model::NotedMember::named),
            stored: value.stored.into(),
            name: value.name,
            description: value.description,
            labels: convert(value.labels),
            obsolete: value.obsolete,
            alias_of: value.alias_of,
            forbidden: value.forbidden,
        };
        let form = (published.separator).map_or(ListForm::JsonArray, ListForm::Delimited);
        Self {
            id: published.id,
            description: published.description,
            storage: published.storage.into(),
            flags: published.flags,
            list: published.list.then_some(form),
            values: published.values.into_iter().map(value).collect(),
            complete: published.complete,
            declared: convert(published.declared),
            other_rows: convert(published.other_rows),
            contradicted: false,
            evidence: convert(published.evidence),
            declaration: None,
        }
    }
}

impl From<model::DeclaredMember> for DeclaredMember {
    fn from(member: model::DeclaredMember) -> Self {
        Self {
            name: member.name,
            value: member.value.map(Into::into),
        }
    }
}

impl From<DeclaredMember> for model::DeclaredMember {
    fn from(member: DeclaredMember) -> Self {
        Self {
            name: member.name,
            value: member.value.map(Into::into),
        }
    }
}

impl From<model::ConditionalBinding> for ConditionalEnum {
    fn from(conditional: model::ConditionalBinding) -> Self {
        Self {
            column: conditional.when.column,
            equals: conditional.when.equals.into(),
            binding: conditional.binding.into(),
        }
    }
}

impl From<ConditionalEnum> for model::ConditionalBinding {
    fn from(published: ConditionalEnum) -> Self {
        Self {
            when: model::RowCondition {
                column: published.column,
                equals: published.equals.into(),
            },
            binding: published.binding.into(),
        }
    }
}

impl From<model::RowCondition> for RowCondition {
    fn from(when: model::RowCondition) -> Self {
        Self {
            column: when.column,
            equals: when.equals.into(),
        }
    }
}

impl From<RowCondition> for model::RowCondition {
    fn from(when: RowCondition) -> Self {
        Self {
            column: when.column,
            equals: when.equals.into(),
        }
    }
}

impl From<model::LookupRow> for LookupRow {
    fn from(row: model::LookupRow) -> Self {
        Self {
            key: row.key.into(),
            name: row.name,
        }
    }
}

impl From<LookupRow> for model::LookupRow {
    fn from(row: LookupRow) -> Self {
        Self {
            key: row.key.into(),
            name: row.name,
        }
    }
}

impl From<model::ValueList> for ValueList {
    fn from(list: model::ValueList) -> Self {
        let value = |value: model::ListedValue| ListedValue {
            stored: value.stored.into(),
            name: value.name,
        };
        Self {
            origin: list.origin.into(),
            complete: list.complete,
            values: list.values.into_iter().map(value).collect(),
            evidence: convert(list.evidence),
        }
    }
}

impl From<ValueList> for model::ValueList {
    fn from(list: ValueList) -> Self {
        let value = |value: ListedValue| model::ListedValue {
            stored: value.stored.into(),
            name: value.name,
        };
        Self {
            origin: list.origin.into(),
            complete: list.complete,
            values: list.values.into_iter().map(value).collect(),
            evidence: convert(list.evidence),
        }
    }
}

impl From<model::RowFilter> for Filter {
    fn from(filter: model::RowFilter) -> Self {
        Self {
            sql: filter.sql,
            evidence: filter.evidence.into(),
        }
    }
}

impl From<Filter> for model::RowFilter {
    fn from(filter: Filter) -> Self {
        Self {
            sql: filter.sql,
            evidence: filter.evidence.into(),
        }
    }
}
