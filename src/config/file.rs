//! The format of `schemagloss.toml`.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::{Acceptance, DescriptionLength, Percent, Severity, Style, UnboundEnums};
use crate::model::may_hold_password;
use crate::sources::{Encodings, parse_toml, read_toml_text};

const FORMAT_VERSION: u32 = 1;

/// The settings of one database. Paths are relative to this file, and flags override it.
#[derive(Default, Deserialize)]
#[cfg_attr(
    test,
    derive(schemars::JsonSchema),
    schemars(title = "schemagloss.toml")
)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    /// The version of this format: 1.
    format_version: Option<u32>,
    /// Folders of C# source.
    pub code: OneOrMore,
    /// Scripts, folders, projects, snapshots, or `env:NAME` for a connection string.
    pub schema: OneOrMore,
    /// The values of `$(NAME)` variables in scripts.
    pub variables: BTreeMap<String, String>,
    /// Keep only the tables that match one of these patterns.
    pub include: OneOrMore,
    /// Leave out the tables that match one of these patterns.
    pub exclude: OneOrMore,
    /// List the stored procedures, as well as the functions.
    pub procedures: bool,
    /// The encoding of source files without a byte order mark: `NAME`, or `NAME:PATTERN` for some.
    pub encoding: OneOrMore,
    /// Read test projects too.
    pub include_tests: bool,
    /// The languages whose translations of labels are given too, such as `fr` or `pt-BR`.
    pub languages: OneOrMore,
    /// Files of rows that say what your own packages do with a value.
    pub library: OneOrMore,
    /// The file of notes, which add to and correct what the sources say.
    pub notes: Option<String>,
    /// The file of facts about the data, saved by `schemagloss profile`.
    pub profile: Option<String>,
    /// `check` fails when the profile is more than this many days old.
    pub max_profile_age: Option<u32>,
    /// Fail on any warning.
    pub strict: bool,
    /// Warnings that `strict` lets pass: `ID`, or `ID:PATTERN` for some files.
    pub allow: OneOrMore,
    /// The folder of the artifacts.
    pub out: Option<String>,
    pub style: Option<Style>,
    pub descriptions: Option<DescriptionLength>,
    pub unbound_enums: Option<UnboundEnums>,
    /// `o200k_base`, `cl100k_base` or the path of a Hugging Face `tokenizer.json`.
    pub tokenizer: Option<String>,
    /// The most tokens that `prompt.txt` may take.
    pub budget: Option<usize>,
    /// A folder of templates that replace the built-in ones of the same name.
    pub templates: Option<String>,
    pub audit: AuditTable,
    /// Changes that `check --against` lets pass.
    pub accept: Vec<Acceptance>,
}

/// What makes `schemagloss audit` fail.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AuditTable {
    /// The least share of code-like columns that must be explained, from 0 to 100.
    pub min_coverage: Option<Percent>,
    /// Fail on a finding of this severity or above.
    pub fail_on: Option<Severity>,
    /// The file of accepted findings, saved by `audit --update-baseline`.
    pub baseline: Option<String>,
    /// Rules to switch off everywhere.
    pub ignore: OneOrMore,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl Default for OneOrMore {
    fn default() -> Self {
        Self::More(Vec::new())
    }
}

impl Deref for OneOrMore {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::More(texts) => texts,
        }
    }
}

impl ConfigFile {
    /// A file that is not UTF-8 is in the encoding that the flag or the file itself names.
    pub fn read(path: &Path, encoding_flags: &[String]) -> Result<Self> {
        let parse =
            |text: &str| parse_toml::<Self>(path, text, FORMAT_VERSION).map(|(file, _)| file);
        let text = read_toml_text(path, |garbled| {
            let own = parse(garbled).unwrap_or_default();
            Ok(own.encodings(Some(path), encoding_flags)?.of(path))
        })?;
        check_for_passwords(path, &text)?;
        parse(&text)
    }

    /// `path` is this file's.
    pub fn encodings(&self, path: Option<&Path>, flags: &[String]) -> Result<Encodings> {
        match path.and_then(Path::parent).filter(|_| flags.is_empty()) {
            Some(folder) => Encodings::parse(&self.encoding, folder),
            None => Encodings::parse(flags, Path::new("")),
        }
    }
}

/// Refuses a connection string outside `schema` and `variables`, where a later message could print
/// it.
fn check_for_passwords(path: &Path, text: &str) -> Result<()> {
    fn holds_one(value: &toml::Value) -> bool {
        match value {
            toml::Value::String(text) => may_hold_password(text),
            toml::Value::Array(items) => items.iter().any(holds_one),
            toml::Value::Table(table) => table.values().any(holds_one),
            _ => false,
        }
    }
    for (key, value) in text.parse::<toml::Table>().unwrap_or_default() {
        let is_expected = key == "schema" || key == "variables" && value.is_table();
        if !is_expected && holds_one(&value) {
            bail!(
                "{}: `{key}` holds a connection string; put that in an environment variable, and \
                 write schema = \"env:NAME\"",
                path.display()
            );
        }
    }
    Ok(())
}
