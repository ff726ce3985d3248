//! Looks through a repository for its C# and its schema, and drafts a configuration.
//!
//! Every possible schema source is really read, so the choice rests on the tables that each gives.
//! Only one is chosen: two sources may be two databases. Connection strings are not looked for, so
//! no password can be copied.

mod draft;
mod scripts;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ignore::gitignore::Gitignore;
use rayon::prelude::*;

pub use draft::CONNECTION_VARIABLE;

use crate::config::DEFAULT_OUT;
use crate::model::{ObjectName, TableKind, is_among, words};
use crate::schema::{self, ReadOptions, Source};
use crate::sources::{self, CodeOptions, Encoding, written_by};

/// A source under a folder with one of these words is chosen only when there is no other.
const ASIDE_WORDS: &str = "test tests testing sample samples example examples demo demos fixture \
    fixtures backup backups old archive obsolete";
/// For when `out` is taken, or ignored by git as it is in Visual Studio's `.gitignore`.
const OTHER_OUT: &str = "schemagloss";
/// A snapshot says what wrote it within this many bytes, in any encoding.
const SNAPSHOT_HEAD_BYTES: u64 = 256;

/// Paths are relative to the repository, with `/`.
pub struct Survey {
    pub code: Vec<String>,
    pub code_files: usize,
    pub chosen: Option<Candidate>,
    pub others: Vec<Candidate>,
    /// What looked like a source and could not be read, with why.
    pub unreadable: Vec<(String, String)>,
    pub out: &'static str,
    encoding: &'static Encoding,
}

pub struct Candidate {
    pub paths: Vec<String>,
    pub kind: Kind,
    pub tables: BTreeSet<ObjectName>,
    warnings: usize,
}

/// The most trustworthy first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    PulledSnapshot,
    Project,
    ModelSnapshot,
    Scripts,
    Dacpac,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::PulledSnapshot => "a snapshot saved by pull",
            Self::Project => "a database project",
            Self::ModelSnapshot => "an EF Core model snapshot",
            Self::Scripts => "SQL scripts",
            Self::Dacpac => "a dacpac",
        }
    }
}

impl Candidate {
    /// Whether most tables of the smaller are in the other.
    pub fn is_same_database(&self, other: &Self) -> bool {
        let shared = self.tables.intersection(&other.tables).count();
        shared * 2 > self.tables.len().min(other.tables.len())
    }

    fn is_aside(&self) -> bool {
        let mut words = self.paths.iter().flat_map(|path| words(path));
        words.any(|word| is_among(ASIDE_WORDS, &word))
    }
}

pub fn survey(root: &Path, encoding: &'static Encoding) -> Result<Survey> {
    ensure!(root.is_dir(), "{} is not a folder", root.display());
    let reader = Reader { root, encoding };
    let files = schema::list_files(root, &mut Vec::new());
    let (found, (code, code_files)) = rayon::join(|| reader.sources(&files), || reader.code());
    let (mut candidates, mut unreadable) = (Vec::new(), Vec::new());
    for source in found {
        match source {
            Ok(candidate) => candidates.push(candidate),
            Err(failure) => unreadable.push(failure),
        }
    }
    ensure!(
        code_files > 0 || !candidates.is_empty(),
        "found no C# and no schema in {}; run `schemagloss init` at the top of the repository",
        root.display()
    );
    rank(&mut candidates);
    let mut candidates = candidates.into_iter();
    Ok(Survey {
        code,
        code_files,
        chosen: candidates.next(),
        others: candidates.collect(),
        unreadable,
        out: if is_free(root, DEFAULT_OUT) {
            DEFAULT_OUT
        } else {
            OTHER_OUT
        },
        encoding,
    })
}

/// The most trustworthy kind wins, among the sources that are about as large as the largest.
fn rank(candidates: &mut [Candidate]) {
    let size = |candidate: &Candidate| (!candidate.is_aside(), candidate.tables.len());
    let (_, largest) = candidates.iter().map(size).max().unwrap_or_default();
    candidates.sort_by_cached_key(|candidate| {
        let tables = candidate.tables.len();
        let is_small = tables * 2 < largest;
        (
            candidate.is_aside(),
            is_small,
            candidate.kind,
            Reverse(tables),
            candidate.warnings,
        )
    });
}

fn is_free(root: &Path, name: &str) -> bool {
    let folder = root.join(name);
    let is_ours = crate::artifacts::Manifest::read(&folder).is_ok();
    let (ignored, _) = Gitignore::new(root.join(".gitignore"));
    is_ours || !(folder.exists() || ignored.matched(name, true).is_ignore())
}

struct Reader<'a> {
    root: &'a Path,
    encoding: &'static Encoding,
}

type Found = Result<Candidate, (String, String)>;

impl Reader<'_> {
    /// The top-level folders that hold the application's C#, and how many files they hold.
    fn code(&self) -> (Vec<String>, usize) {
        let options = CodeOptions {
            encoding: self.encoding,
            include_tests: false,
        };
        let loaded = sources::load_code(&[self.root.to_owned()], &options, &mut Vec::new());
        let files = loaded.map(|codebase| codebase.files).unwrap_or_default();
        let top = |path: String| path.split_once('/').map_or(".", |(top, _)| top).to_owned();
        let mut folders: BTreeSet<_> = files
            .iter()
            .map(|file| top(self.relative(&file.path)))
            .collect();
        if folders.contains(".") {
            folders.retain(|folder| folder == ".");
        }
        (folders.into_iter().collect(), files.len())
    }

    fn sources(&self, files: &[PathBuf]) -> Vec<Found> {
        let singles: Vec<_> = (files.par_iter())
            .filter_map(|file| Some((file, kind_of(file)?)))
            .collect();
        let projects = singles.iter().filter(|(_, kind)| *kind == Kind::Project);
        let project_folders: Vec<_> = projects.filter_map(|(file, _)| file.parent()).collect();
        let loose: Vec<&Path> = (files.iter().map(PathBuf::as_path))
            .filter(|file| schema::has_extension(file, "sql"))
            .filter(|file| {
                !project_folders
                    .iter()
                    .any(|folder| file.starts_with(folder))
            })
            .collect();
        let read = |&(file, kind): &(&PathBuf, Kind)| self.read(&[file], kind);
        let mut found: Vec<_> = singles.par_iter().map(read).collect();
        found.extend(scripts::candidates(self, &loose).into_iter().map(Ok));
        found
    }

    fn read(&self, paths: &[&Path], kind: Kind) -> Found {
        let sources: Vec<_> = paths
            .iter()
            .map(|&path| Source::Path(path.into()))
            .collect();
        let paths: Vec<_> = paths.iter().map(|path| self.relative(path)).collect();
        let options = ReadOptions {
            encoding: self.encoding,
            ..ReadOptions::default()
        };
        let mut warnings = Vec::new();
        match schema::read(&sources, &options, &mut warnings) {
            Ok(schema) => Ok(Candidate {
                paths,
                kind,
                tables: (schema
                    .tables
                    .iter()
                    .filter(|table| table.kind == TableKind::Table))
                .map(|table| table.name.folded())
                .collect(),
                warnings: warnings.len(),
            }),
            Err(error) => {
                // What follows the cause is advice about --schema.
                let message = format!("{error:#}").replace(&sources[0].to_string(), "it");
                let cause = message.split(';').next().unwrap_or_default();
                Err((paths.join(", "), cause.to_owned()))
            }
        }
    }

    fn relative(&self, path: &Path) -> String {
        schema::relative_path(self.root, path)
    }
}

fn kind_of(file: &Path) -> Option<Kind> {
    let name = file.file_name()?.to_string_lossy().to_lowercase();
    match () {
        () if schema::is_project(file) => Some(Kind::Project),
        () if name.ends_with("modelsnapshot.cs") => Some(Kind::ModelSnapshot),
        () if name.ends_with(".dacpac") => Some(Kind::Dacpac),
        () if name.ends_with(".json") && is_pulled(file) => Some(Kind::PulledSnapshot),
        () => None,
    }
}

fn is_pulled(file: &Path) -> bool {
    let mut head = Vec::new();
    let read =
        File::open(file).and_then(|file| file.take(SNAPSHOT_HEAD_BYTES).read_to_end(&mut head));
    read.is_ok()
        && encoding_rs::UTF_8
            .decode(&head)
            .0
            .contains(&written_by("pull"))
}
