//! Tables and views in a snapshot.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::history::{Bound, History};
use super::value::Value;
use super::{ColumnPath, Name, convert};
use crate::model::{self, TableKind};
use crate::sources::Stored;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    name: Name,
    #[serde(default, skip_serializing_if = "Not::not")]
    view: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reads: Vec<Name>,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_row_filter: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_namesake: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    temporal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<History>,
    columns: Vec<Column>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    primary_key: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unique_keys: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    foreign_keys: Vec<ForeignKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checks: Vec<String>,
    /// Only scripts give these: a live database's rows are not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lookup_rows: Vec<LookupRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lookup_label: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    sql_type: Option<String>,
    nullable: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    identity: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    computed: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    masked: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    encrypted: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<Bound>,
    #[serde(default, skip_serializing_if = "Not::not")]
    case_sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    allowed_values: Vec<Stored>,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes_through: Option<ColumnPath>,
    #[serde(default, skip_serializing_if = "Value::is_empty")]
    sources: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ForeignKey {
    columns: Vec<String>,
    referenced_table: Name,
    referenced_columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    unchecked: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LookupRow {
    key: Stored,
    name: String,
}

impl From<model::Table> for Table {
    fn from(table: model::Table) -> Self {
        let foreign_key = |key: model::ForeignKey| ForeignKey {
            unchecked: table.unchecked_keys.contains(&key.columns),
            columns: key.columns,
            referenced_table: Name(key.referenced_table),
            referenced_columns: key.referenced_columns,
        };
        let lookup_row = |row: model::LookupRow| LookupRow {
            key: row.key.into(),
            name: row.name,
        };
        Self {
            name: Name(table.name),
            view: table.kind == TableKind::View,
            definition: table.definition,
            has_row_filter: table.has_row_filter,
            has_namesake: table.has_namesake,
            temporal: table.is_temporal,
            history: table.meaning.history.map(Into::into),
            reads: table.reads.into_iter().map(Name).collect(),
            description: table.description,
            columns: convert(table.columns),
            primary_key: table.primary_key,
            unique_keys: table.unique_keys,
            foreign_keys: table.foreign_keys.into_iter().map(foreign_key).collect(),
            checks: table.checks,
            lookup_label: table.lookup_label,
            lookup_rows: table.lookup_rows.into_iter().map(lookup_row).collect(),
        }
    }
}

impl From<Table> for model::Table {
    fn from(table: Table) -> Self {
        let foreign_key = |key: ForeignKey| model::ForeignKey {
            columns: key.columns,
            referenced_table: key.referenced_table.0,
            referenced_columns: key.referenced_columns,
        };
        let lookup_row = |row: LookupRow| model::LookupRow {
            key: row.key.into(),
            name: row.name,
        };
        let unchecked = table.foreign_keys.iter().filter(|key| key.unchecked);
        Self {
            unchecked_keys: unchecked.map(|key| key.columns.clone()).collect(),
            name: table.name.0,
            definition: table.definition,
            has_row_filter: table.has_row_filter,
            has_namesake: table.has_namesake,
            reads: table.reads.into_iter().map(|name| name.0).collect(),
            kind: if table.view {
                TableKind::View
            } else {
                TableKind::Table
            },
            description: table.description,
            columns: convert(table.columns),
            primary_key: table.primary_key,
            unique_keys: table.unique_keys,
            foreign_keys: table.foreign_keys.into_iter().map(foreign_key).collect(),
            checks: table.checks,
            lookup_label: table.lookup_label,
            lookup_rows: table.lookup_rows.into_iter().map(lookup_row).collect(),
            seeded_rows: Vec::new(),
            is_temporal: table.temporal,
            meaning: model::TableMeaning {
                history: table.history.map(Into::into),
                ..model::TableMeaning::default()
            },
        }
    }
}

impl From<model::Column> for Column {
    fn from(column: model::Column) -> Self {
        Self {
            name: column.name,
            sql_type: column.sql_type,
            nullable: column.nullable,
            identity: column.identity,
            default: column.default,
            computed: column.computed,
            masked: column.masked,
            encrypted: column.encrypted,
            hidden: column.hidden,
            case_sensitive: column.case_sensitive,
            description: column.description,
            allowed_values: convert(column.allowed_values),
            passes_through: column.passes_through.map(Into::into),
            sources: column.sources.into(),
            period: column.period.map(Bound),
        }
    }
}

impl From<Column> for model::Column {
    fn from(column: Column) -> Self {
        Self {
            name: column.name,
            sql_type: column.sql_type,
            nullable: column.nullable,
            identity: column.identity,
            default: column.default,
            computed: column.computed,
            masked: column.masked,
            encrypted: column.encrypted,
            hidden: column.hidden,
            case_sensitive: column.case_sensitive,
            description: column.description,
            allowed_values: convert(column.allowed_values),
            passes_through: column.passes_through.map(Into::into),
            sources: column.sources.into(),
            period: column.period.map(|bound| bound.0),
            meaning: model::ColumnMeaning::default(),
        }
    }
}
