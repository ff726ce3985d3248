//! The file that `pull` writes: a schema, for builds that have no database.
//!
//! Its types are a promise to files that users have committed, so they stay still while the model
//! changes. It holds no server name, constraint name, procedure body or time.

mod procedure;
mod table;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::has_extension;
use crate::model::{self, ColumnName, DEFAULT_SCHEMA, ObjectName, Schema};
use crate::sources::{check_replaceable, read_json, write_json, written_by};
use crate::tsql::{parse_object_name, quote_name};

const COMMAND: &str = "pull";
const FORMAT_VERSION: u32 = 1;

pub fn is_snapshot_name(path: &Path) -> bool {
    has_extension(path, "json")
}

/// Fails for a path that would not be read back, or that holds somebody else's file.
pub fn check_destination(path: &Path) -> Result<()> {
    ensure!(
        is_snapshot_name(path),
        "{} must end in .json, to be read as a snapshot",
        path.display()
    );
    check_replaceable(path, COMMAND)
}

pub fn read(path: &Path) -> Result<Schema> {
    let snapshot: Snapshot = read_json(path, COMMAND, FORMAT_VERSION)?;
    Ok(Schema {
        tables: convert(snapshot.tables),
        procedures: convert(snapshot.procedures),
        synonyms: convert(snapshot.synonyms),
        ..Schema::default()
    })
}

pub fn write(path: &Path, schema: Schema) -> Result<()> {
    let snapshot = Snapshot {
        written_by: written_by(COMMAND),
        format_version: FORMAT_VERSION,
        tables: convert(schema.tables),
        procedures: convert(schema.procedures),
        synonyms: convert(schema.synonyms),
    };
    write_json(path, &snapshot)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    written_by: String,
    format_version: u32,
    tables: Vec<table::Table>,
    procedures: Vec<procedure::Procedure>,
    synonyms: Vec<Synonym>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Synonym {
    name: Name,
    target: Name,
}

impl From<model::Synonym> for Synonym {
    fn from(synonym: model::Synonym) -> Self {
        Self {
            name: Name(synonym.name),
            target: Name(synonym.target),
        }
    }
}

impl From<Synonym> for model::Synonym {
    fn from(synonym: Synonym) -> Self {
        Self {
            name: synonym.name.0,
            target: synonym.target.0,
        }
    }
}

/// Written as T-SQL does: `dbo.[Order Lines]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Name(ObjectName);

impl From<Name> for String {
    fn from(Name(name): Name) -> Self {
        format!("{}.{}", quote_name(&name.schema), quote_name(&name.name))
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (schema, name) =
            parse_object_name(&text).ok_or_else(|| format!("`{text}` is not schema.name"))?;
        let schema = schema.unwrap_or_else(|| DEFAULT_SCHEMA.to_owned());
        Ok(Self(ObjectName { schema, name }))
    }
}

/// A table, and one of its columns.
#[derive(Serialize, Deserialize)]
struct ColumnPath(Name, String);

impl From<ColumnName> for ColumnPath {
    fn from(name: ColumnName) -> Self {
        Self(Name(name.table), name.column)
    }
}

impl From<ColumnPath> for ColumnName {
    fn from(ColumnPath(Name(table), column): ColumnPath) -> Self {
        Self { table, column }
    }
}

fn convert<A: Into<B>, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}
