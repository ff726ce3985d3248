//! The notes file: what a team knows and no source says.
//!
//! This module owns the format alone. `bind::notes` finds what each entry names, and applies it.

mod queries;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use toml::Spanned;

use crate::model::{ListForm, Location, Term, telling_names};
use crate::sources::{Encoding, Lines, parse_toml, read_toml_text};
pub use queries::{ParameterDetails, QueryNote};

const FORMAT_VERSION: u32 = 1;

type Entries<T> = BTreeMap<Spanned<String>, T>;

/// What no source says about a database. Notes outrank everything else.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "notes"))]
#[serde(default, deny_unknown_fields)]
pub struct NotesFile {
    /// The version of this format: 1.
    format_version: Option<u32>,
    /// What holds for the whole database. It opens the prompt.
    about: Option<String>,
    /// Business terms, each with its definition.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
    terms: Entries<String>,
    /// By `table` or `schema.table`, with `*` and `?` as wildcards.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, TableNote>"))]
    tables: Entries<TableNote>,
    /// By `table.column` or `schema.table.column`, with `*` and `?` as wildcards.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ColumnNote>"))]
    columns: Entries<ColumnNote>,
    /// Saved queries, each by the name that it has as a tool.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, QueryNote>"))]
    queries: Entries<QueryNote>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TableNote {
    pub description: Option<String>,
    /// Other words that people use for it, in any language.
    pub synonyms: Option<Vec<String>>,
    /// A T-SQL condition that queries should add, or `false` for none, whatever the code shows.
    pub filter: Option<NameOrFalse>,
    /// Leave it out of every artifact. `false` keeps it against a pattern.
    pub hide: Option<bool>,
    /// Audit rules to switch off for the table and its columns.
    pub ignore: Vec<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ColumnNote {
    pub description: Option<String>,
    /// Other words that people use for it, in any language.
    pub synonyms: Option<Vec<String>>,
    /// Leave it out of every artifact. `false` keeps it against a pattern.
    pub hide: Option<bool>,
    /// `true` lets a profile or a seed script give the text in its rows to the prompt. `false` forbids it.
    pub show_values: Option<bool>,
    /// Audit rules to switch off for the column.
    pub ignore: Vec<String>,
    /// The C# enum or class of constants that the column holds, or `false` for none.
    #[serde(rename = "enum")]
    pub code_list: Option<NameOrFalse>,
    /// Where `enum` is declared, if several have its full name: a project, a folder or a file.
    pub declared_in: Option<String>,
    /// Each stored value, or each member of the column's enum, with its name.
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, String>>"))]
    values: Option<Entries<String>>,
    /// What the column holds of a member of `enum`.
    pub storage: Option<NotedStorage>,
    /// The values are bits, which a cell can combine.
    pub flags: Option<bool>,
    /// A cell holds several values: `"json"` for a JSON array, or else the text between them.
    list: Option<String>,
    /// `false` when the column can hold values that are not listed.
    pub complete: Option<bool>,
    /// The column that this one joins, or `false` to drop a join that was found in the code.
    pub references: Option<NameOrFalse>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected text in quotes, or false")]
pub enum NameOrFalse {
    Name(String),
    Flag(bool),
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum NotedStorage {
    /// The member's number or constant.
    Value,
    /// The member's C# name.
    Name,
}

/// A notes file, with everything in the order that it was written.
#[derive(Default)]
pub struct Notes {
    pub about: Option<String>,
    pub terms: Vec<Term>,
    pub tables: Vec<Entry<TableNote>>,
    pub columns: Vec<Entry<ColumnNote>>,
    pub queries: Vec<Entry<QueryNote>>,
}

pub struct Entry<T> {
    /// The name or pattern, as written.
    pub key: String,
    pub location: Location,
    pub note: T,
}

impl<T> Entry<T> {
    /// Each of the texts, with the place of this entry.
    pub fn located(&self, texts: &[String]) -> Vec<(String, Location)> {
        let locate = |text: &String| (text.clone(), self.location.clone());
        texts.iter().map(locate).collect()
    }
}

impl Notes {
    /// A file that is not UTF-8 is in `encoding`, like the sources beside it.
    pub fn read(path: &Path, encoding: &'static Encoding) -> Result<Self> {
        let text = read_toml_text(path, |_| Ok(encoding))?;
        let (file, lines) = parse_toml::<NotesFile>(path, &text, FORMAT_VERSION)?;
        let terms = in_order(file.terms, &lines).into_iter().map(|entry| Term {
            name: entry.key,
            definition: entry.note.trim().to_owned(),
        });
        let notes = Self {
            about: (file.about.map(|text| text.trim().to_owned())).filter(|text| !text.is_empty()),
            terms: terms.collect(),
            tables: in_order(file.tables, &lines),
            columns: in_order(file.columns, &lines),
            queries: in_order(file.queries, &lines),
        };
        for entry in &notes.columns {
            if let Some(fault) = entry.note.contradiction() {
                bail!("{}: {fault}", entry.location);
            }
        }
        for entry in &notes.tables {
            if matches!(entry.note.filter, Some(NameOrFalse::Flag(true))) {
                bail!(
                    "{}: `filter` takes a condition such as \"IsDeleted = 0\", or false",
                    entry.location
                );
            }
        }
        Ok(notes)
    }
}

impl ColumnNote {
    /// Each stored value as written, with its name.
    pub fn values(&self) -> Vec<(&str, &str)> {
        let mut values: Vec<_> = self.values.iter().flatten().collect();
        values.sort_by_key(|(stored, _)| stored.span().start);
        (values.into_iter())
            .map(|(stored, name)| (stored.get_ref().as_str(), name.as_str()))
            .collect()
    }

    /// The values whose names say something, and then those whose names do not.
    pub fn named_and_unnamed(&self) -> (Vec<(&str, &str)>, Vec<&str>) {
        let (values, mut named, mut unnamed) = (self.values(), Vec::new(), Vec::new());
        for (&(stored, name), tells) in values.iter().zip(telling_names(&values)) {
            // A letter that stands for itself is printed alone, so it claims no meaning.
            match tells || name == stored && name.contains(char::is_alphabetic) {
                true => named.push((stored, name)),
                false => unnamed.push(stored),
            }
        }
        (named, unnamed)
    }

    pub fn list(&self) -> Option<ListForm> {
        self.list.as_deref().map(|list| match list {
            _ if list.eq_ignore_ascii_case("json") => ListForm::JsonArray,
            separator => ListForm::Delimited(separator.to_owned()),
        })
    }

    /// Whether it says which values the column holds, or that it holds no enum.
    pub fn settles_values(&self) -> bool {
        self.code_list.is_some() || self.values.is_some()
    }

    pub fn denies_enum(&self) -> bool {
        matches!(self.code_list, Some(NameOrFalse::Flag(false))) && self.values.is_none()
    }

    fn contradiction(&self) -> Option<&'static str> {
        let is_named = matches!(self.code_list, Some(NameOrFalse::Name(_)));
        let has_values = self.values.is_some();
        let has_form = self.flags.is_some() || self.list.is_some() || self.complete.is_some();
        let faults = [
            (
                matches!(self.code_list, Some(NameOrFalse::Flag(true))),
                "`enum` takes the enum's name in quotes, or false",
            ),
            (
                matches!(self.references, Some(NameOrFalse::Flag(true))),
                "`references` takes a column such as \"dbo.Users.Id\", or false",
            ),
            (
                has_values && self.values().is_empty(),
                "`values` is empty; list them, as in values = { 1 = \"New\", 2 = \"Paid\" }",
            ),
            (
                self.values().iter().any(|(_, name)| name.trim().is_empty()),
                "a value has no name; give each one, as in values = { 1 = \"New\" }",
            ),
            (
                self.storage.is_some() && (has_values || !is_named),
                "`storage` goes with `enum`, and not with `values`, which are stored as written",
            ),
            (
                self.declared_in.is_some() && !is_named,
                "`declared_in` needs `enum` beside it",
            ),
            (
                has_form && !has_values && !is_named,
                "`flags`, `list` and `complete` need `enum` or `values` beside them",
            ),
            (
                self.list.as_deref() == Some(""),
                "`list` is empty; write \"json\", or the text between the values, such as \",\"",
            ),
        ];
        (faults.into_iter()).find_map(|(applies, fault)| applies.then_some(fault))
    }
}

impl NameOrFalse {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name.trim()),
            Self::Flag(_) => None,
        }
    }
}

fn in_order<T>(entries: Entries<T>, lines: &Lines) -> Vec<Entry<T>> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let entry = |(key, note): (Spanned<String>, T)| Entry {
        location: lines.at(key.span().start),
        key: key.into_inner(),
        note,
    };
    entries.into_iter().map(entry).collect()
}
