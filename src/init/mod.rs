//! Looks through a repository for its C# and its schema, and drafts a configuration.
//!
//! Every possible schema source is really read, and compared with what the code uses. Connection
//! strings are known by their names alone, so no password can be copied.

mod candidates;
mod draft;
mod reader;
mod scripts;

use std::path::Path;

use anyhow::{Result, ensure};
use ignore::gitignore::Gitignore;

pub use draft::CONNECTION_VARIABLE;
use reader::Reader;

use crate::artifacts::Recorded;
use crate::config::DEFAULT_OUT;
use crate::schema::{self, Candidate, Evidence, Fit, Nature, Other, ReadOptions};
use crate::sources::Encodings;

/// For when `out` is taken, or ignored by git as it is in Visual Studio's `.gitignore`.
const OTHER_OUT: &str = "schemagloss";

/// Paths are relative to the repository, with `/`.
pub struct Survey {
    pub code: Vec<String>,
    pub code_files: usize,
    pub chosen: Option<Found>,
    pub others: Vec<(Found, Relation)>,
    /// What looked like a source and could not be read, with why.
    pub unreadable: Vec<(String, String)>,
    pub out: &'static str,
    encodings: Encodings,
}

/// A database, as one or more sources give it.
pub struct Found {
    pub paths: Vec<String>,
    pub kinds: Vec<&'static str>,
    /// Which one, where the scripts fill several.
    pub database: Option<String>,
    pub tables: usize,
    pub fit: Fit,
    /// Only classes tell of it, and nothing shows that they made it.
    pub is_inferred: bool,
}

/// How a source that was not chosen stands to the one that was.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Same,
    /// Its tables are in the same database, where it is installed.
    PlugIn,
    /// Another, which the code uses too.
    Used,
    /// Another, of which the code names nothing.
    Unused,
    /// Another, where the code tells nothing either way.
    Unrelated,
}

pub fn survey(root: &Path, encodings: Encodings) -> Result<Survey> {
    ensure!(root.is_dir(), "{} is not a folder", root.display());
    let options = ReadOptions {
        encodings: encodings.clone(),
        skips_data: true,
        ..ReadOptions::default()
    };
    let reader = Reader {
        root,
        options: &options,
    };
    let (code, index) = reader.code();
    let (mut candidates, unreadable) = candidates::find(&reader, index.as_ref())?;
    let mut bases = index
        .iter()
        .flat_map(|index| index.types())
        .flat_map(|class| &class.bases);
    let has_model = candidates.iter().any(Candidate::is_model)
        || bases.any(|base| base.external_name() == Some("DbContext"));
    candidates.retain(Candidate::has_statements);
    ensure!(
        index.is_some() || !candidates.is_empty(),
        "found no C# and no schema in {}; run `schemagloss init` at the top of the repository",
        root.display()
    );
    let mut choice = schema::choose(candidates, &Evidence::new(index.as_ref()), root)?;
    choice.drop_if_unused(has_model);
    let found = |parts: &[Candidate], tables, fit| {
        let paths = parts.iter().flat_map(|part| &part.paths);
        let mut kinds = Vec::from_iter(parts.iter().map(|part| part.kind.label));
        kinds.dedup();
        Found {
            paths: paths.map(|path| reader.relative(path)).collect(),
            kinds,
            database: parts.iter().find_map(|part| part.database.clone()),
            tables,
            fit,
            is_inferred: parts.iter().any(|part| part.kind.nature == Nature::Model),
        }
    };
    let other = |other: Other| {
        let relation = Relation::of(&other);
        (found(&[other.candidate], other.tables, other.fit), relation)
    };
    Ok(Survey {
        code,
        code_files: index.as_ref().map_or(0, |index| index.file_count()),
        chosen: (!choice.chosen.is_empty())
            .then(|| found(&choice.chosen, choice.tables, choice.fit)),
        others: choice.others.into_iter().map(other).collect(),
        unreadable,
        out: if is_free(root, DEFAULT_OUT) {
            DEFAULT_OUT
        } else {
            OTHER_OUT
        },
        encodings,
    })
}

impl Relation {
    fn of(other: &Other) -> Self {
        match () {
            () if other.is_same_database => Self::Same,
            () if other.is_plug_in => Self::PlugIn,
            () if other.is_used => Self::Used,
            () if other.fit.is_measured() => Self::Unused,
            () => Self::Unrelated,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Same => "likely the same database",
            Self::PlugIn => "a plug-in; add it to `schema` if it is installed",
            Self::Used => "likely another database, which the code uses too",
            Self::Unused => "a database that the code does not use",
            Self::Unrelated => "likely another database",
        }
    }
}

fn is_free(root: &Path, name: &str) -> bool {
    let folder = root.join(name);
    let is_ours = Recorded::read(&folder).is_ok();
    let (ignored, _) = Gitignore::new(root.join(".gitignore"));
    is_ours || !(folder.exists() || ignored.matched(name, true).is_ignore())
}
