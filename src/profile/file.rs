//! The file that `profile` writes. Its types are a promise to files that users have committed.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{self, ObjectName};
use crate::sources::{Stored, check_replaceable, read_json, write_json, written_by};

/// The one reason for not profiling a table that also drops what an earlier run saved of it.
pub const ROWS_ARE_HIDDEN: &str = "rows are hidden";
const COMMAND: &str = "profile";
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    written_by: String,
    format_version: u32,
    pub made_at: Timestamp,
    pub(super) tables: Vec<TableProfile>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableProfile {
    pub schema: String,
    pub name: String,
    /// Set when the table was taken over from an earlier run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_at: Option<Timestamp>,
    /// `--values` and `--sample`, which a later run repeats.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub with_values: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub with_sample: bool,
    /// Why nothing is known of the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_profiled: Option<String>,
    #[serde(default)]
    pub rows_read: u64,
    /// The table has more rows than were read, so its counts are those of a sample.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub sampled: bool,
    /// The login did not see every row.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hides_rows: bool,
    /// The server's own count, for a sampled table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_rows: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<ColumnProfile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lookup_rows: Vec<LookupRow>,
    /// The column that their names come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup_label: Option<String>,
    /// Masked text by column name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sample_rows: Vec<BTreeMap<String, Option<String>>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnProfile {
    pub name: String,
    #[serde(rename = "type")]
    pub sql_type: Option<String>,
    /// Why the column was not read at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skipped>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub nulls: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub zeros: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub empty_strings: u64,
    /// True of every row of the table, sampled or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead: Option<Dead>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Counted>,
    /// Why values that were asked for are not in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// The rows whose text is no member of the enum, where they could be counted.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub other_rows: u64,
    /// Codes that the lookup table has no row for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_from_lookup: Vec<Counted>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spellings: Vec<Spellings>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skipped {
    /// Its values would read as zeros, or as inventions.
    Masked,
    Encrypted,
    /// Its expression may be slow, fail, or reveal a masked column.
    Computed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    PersonalName,
    PersonalContent,
    RareValues,
    NotCodes,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dead {
    NeverFilled,
    Always(Stored),
    NullOr(Stored),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counted {
    pub value: Stored,
    pub rows: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spellings {
    /// Without it, the spellings differ only in case or spaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_column: Option<String>,
    /// How many things are written in more than one way.
    pub groups: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Vec<Stored>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookupRow {
    pub key: Stored,
    pub name: String,
}

impl Profile {
    pub(super) fn new(made_at: Timestamp, tables: Vec<TableProfile>) -> Self {
        Self {
            written_by: written_by(COMMAND),
            format_version: FORMAT_VERSION,
            made_at,
            tables,
        }
    }

    pub fn sample_rows(&self, table: &ObjectName) -> &[BTreeMap<String, Option<String>>] {
        self.table(table).map_or(&[], |found| &found.sample_rows)
    }

    pub(super) fn table(&self, name: &ObjectName) -> Option<&TableProfile> {
        self.tables
            .iter()
            .find(|table| table.object_name().matches(name))
    }

    pub fn read(path: &Path) -> Result<Self> {
        ensure!(
            path.exists(),
            "there is no profile at {}; save one with `schemagloss profile`",
            path.display()
        );
        read_json(path, COMMAND, FORMAT_VERSION)
    }

    /// Fails for a path that holds somebody else's file.
    pub fn check_destination(path: &Path, force: bool) -> Result<()> {
        check_replaceable(path, COMMAND, force)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_json(path, self)
    }

    pub fn oldest(&self) -> Timestamp {
        (self.tables.iter().filter_map(|table| table.made_at)).fold(self.made_at, Timestamp::min)
    }

    /// Format 1 does not say whether `--values` was given, but only then did it hold these.
    pub(super) fn has_values(&self, table: &TableProfile) -> bool {
        let shows_it = |table: &TableProfile| {
            let is_listed = |c: &ColumnProfile| {
                c.left_out == Some(LeftOut::PersonalName)
                    || c.spellings.iter().any(|s| !s.examples.is_empty())
            };
            !table.lookup_rows.is_empty() || table.columns.iter().any(is_listed)
        };
        table.with_values || (self.format_version == 1 && self.tables.iter().any(shows_it))
    }

    pub fn profiled_tables(&self) -> usize {
        let profiled = |table: &&TableProfile| table.not_profiled.is_none();
        self.tables.iter().filter(profiled).count()
    }

    /// The columns whose values were left out, under the reason.
    pub fn left_out(&self) -> BTreeMap<LeftOut, Vec<String>> {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for table in &self.tables {
            for column in &table.columns {
                if let Some(reason) = column.left_out {
                    let name = table.object_name().column(&column.name);
                    columns.entry(reason).or_default().push(name.to_string());
                }
            }
        }
        columns
    }
}

impl TableProfile {
    pub fn named(name: &ObjectName) -> Self {
        Self {
            schema: name.schema.clone(),
            name: name.name.clone(),
            ..Self::default()
        }
    }

    pub fn not_profiled(name: &ObjectName, reason: impl Into<String>) -> Self {
        Self {
            not_profiled: Some(reason.into()),
            ..Self::named(name)
        }
    }

    /// A query failed, which says nothing against what an earlier run found.
    pub fn failed(&self) -> bool {
        self.not_profiled
            .as_ref()
            .is_some_and(|reason| reason != ROWS_ARE_HIDDEN)
    }

    pub fn object_name(&self) -> ObjectName {
        ObjectName::new(&self.schema, &self.name)
    }
}

impl LeftOut {
    pub fn label(self) -> &'static str {
        match self {
            Self::PersonalName => "name looks personal or secret",
            Self::PersonalContent => "content looks personal or secret",
            Self::RareValues => "rare values",
            Self::NotCodes => "text that is not shown to be a code",
        }
    }
}

impl From<model::Dead> for Dead {
    fn from(dead: model::Dead) -> Self {
        match dead {
            model::Dead::NeverFilled => Self::NeverFilled,
            model::Dead::Always { value, or_null } if or_null => Self::NullOr(value.into()),
            model::Dead::Always { value, .. } => Self::Always(value.into()),
        }
    }
}

impl From<Dead> for model::Dead {
    fn from(dead: Dead) -> Self {
        let or_null = matches!(dead, Dead::NullOr(_));
        match dead {
            Dead::NeverFilled => Self::NeverFilled,
            Dead::Always(value) | Dead::NullOr(value) => Self::Always {
                value: value.into(),
                or_null,
            },
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
