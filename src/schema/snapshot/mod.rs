//! The file that `pull` writes: a schema, for builds that have no database.
//!
//! Its types are a promise to files that users have committed, so they stay still while the model
//! changes. It holds no server name, constraint name, procedure body or time.

mod history;
mod procedure;
mod routine;
mod table;
mod value;
mod version_1;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::has_extension;
use super::{Candidate, Kind, Nature};
use crate::model::{self, ColumnName, DEFAULT_SCHEMA, ObjectName, Schema};
use crate::sources::{check_replaceable, read_json, write_json, written_by};
use crate::tsql::{parse_object_name, quote_name};

const COMMAND: &str = "pull";
const FORMAT_VERSION: u32 = 3;

pub fn is_snapshot_name(path: &Path) -> bool {
    has_extension(path, "json")
}

/// Fails for a path that would not be read back, or that holds somebody else's file.
pub fn check_destination(path: &Path, force: bool) -> Result<()> {
    ensure!(
        is_snapshot_name(path),
        "{} must end in .json, to be read as a snapshot",
        path.display()
    );
    check_replaceable(path, COMMAND, force)
}

pub(super) fn candidate<'i>(path: &Path) -> Result<Candidate<'i>> {
    let kind = Kind {
        label: "a snapshot saved by pull",
        nature: Nature::Pulled,
    };
    Ok(Candidate::of_tables(
        path,
        kind,
        read(path)?.into(),
        Vec::new(),
    ))
}

pub fn read(path: &Path) -> Result<Schema> {
    #[derive(Deserialize)]
    struct Header {
        format_version: u32,
    }
    match read_json(path, COMMAND, FORMAT_VERSION)? {
        Header { format_version: 1 } => read_as::<version_1::Procedure>(path),
        _ => read_as::<procedure::Procedure>(path),
    }
}

fn read_as<P: DeserializeOwned + Into<model::Procedure>>(path: &Path) -> Result<Schema> {
    let snapshot: Snapshot<P> = read_json(path, COMMAND, FORMAT_VERSION)?;
    Ok(Schema {
        database: snapshot.database,
        compatibility_level: snapshot.compatibility_level,
        tables: convert(snapshot.tables),
        procedures: convert(snapshot.procedures),
        triggers: convert(snapshot.triggers),
        functions: convert(snapshot.functions),
        routines: convert(snapshot.routines),
        table_types: convert(snapshot.table_types),
        synonyms: convert(snapshot.synonyms),
        mapped_classes: Vec::new(),
        is_partial: snapshot.partial,
    })
}

pub fn write(path: &Path, schema: Schema) -> Result<()> {
    let snapshot: Snapshot<procedure::Procedure> = Snapshot {
        written_by: written_by(COMMAND),
        format_version: FORMAT_VERSION,
        database: schema.database,
        compatibility_level: schema.compatibility_level,
        partial: schema.is_partial,
        tables: convert(schema.tables),
        procedures: convert(schema.procedures),
        triggers: convert(schema.triggers),
        functions: convert(schema.functions),
        routines: convert(schema.routines),
        table_types: convert(schema.table_types),
        synonyms: convert(schema.synonyms),
    };
    write_json(path, &snapshot)
}

/// `P` is a procedure in the file's version of the format.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot<P> {
    written_by: String,
    format_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    database: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compatibility_level: Option<u16>,
    /// Some tables were left out. It does not say which.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    tables: Vec<table::Table>,
    procedures: Vec<P>,
    #[serde(default)]
    triggers: Vec<procedure::Procedure>,
    #[serde(default)]
    functions: Vec<procedure::Procedure>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    routines: Vec<routine::Routine>,
    #[serde(default)]
    table_types: Vec<TableType>,
    synonyms: Vec<Synonym>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableType {
    name: Name,
    columns: Vec<String>,
}

impl From<model::TableType> for TableType {
    fn from(of_type: model::TableType) -> Self {
        Self {
            name: Name(of_type.name),
            columns: of_type.columns,
        }
    }
}

impl From<TableType> for model::TableType {
    fn from(of_type: TableType) -> Self {
        Self {
            name: of_type.name.0,
            columns: of_type.columns,
        }
    }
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
