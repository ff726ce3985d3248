//! Which scripts of a folder run, and in what order.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::model::{is_among, same_name};
use crate::schema::ReadOptions;
use crate::schema::paths::{parent, relative, stem};
use crate::tsql::Outline;

const ROLLBACK_WORDS: [&str; 4] = ["down", "rollback", "rollbacks", "undo"];
/// The folders that grate and RoundhousE keep beside `up`, in the order that they run.
const TOOL_FOLDERS: &str = "dropdatabase createdatabase beforemigration alterdatabase \
    runaftercreatedatabase runbeforeup up runfirstafterup functions views sprocs triggers indexes \
    runafterotheranytimescripts permissions aftermigration";
/// The variable in which those tools are given the environment. `x.ENV.TEST.sql` runs only if it is
/// `TEST`.
const ENVIRONMENT_VARIABLE: &str = "EnvironmentName";

/// When a script can run, where its name does not say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Types,
    Tables,
    Numbered,
    Changes,
    Rest,
}

impl Stage {
    pub fn of(place: &str, outline: impl FnOnce() -> Outline) -> Self {
        if place.split('/').any(is_numbered) {
            return Self::Numbered;
        }
        let outline = outline();
        match outline.changed.difference(&outline.created).count() {
            _ if outline.stands_alone() => Self::Tables,
            0 if outline.has_types && outline.used.is_empty() => Self::Types,
            0 => Self::Rest,
            _ => Self::Changes,
        }
    }
}

/// Leaves out rollbacks, and scripts for another environment.
pub fn forward_only(
    folder: &Path,
    mut scripts: Vec<PathBuf>,
    options: &ReadOptions,
) -> Vec<PathBuf> {
    let stems: FxHashSet<String> = scripts
        .iter()
        .map(|path| stem(path).to_lowercase())
        .collect();
    let mut variables = options.variables.iter();
    let environment = variables.find(|(name, _)| same_name(name, ENVIRONMENT_VARIABLE));
    let is_for_here = |path: &Path| {
        let name = stem(path);
        let has = |part: &str| name.split('.').any(|own| same_name(own, part));
        !(has("env") && name.contains('.')) || environment.is_some_and(|(_, value)| has(value))
    };
    scripts.retain(|path| !is_rollback(relative(folder, path), &stems) && is_for_here(path));
    scripts
}

pub fn of_flyway(scripts: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let is_versioned = |path: &PathBuf| matches!(Flyway::of(path), Flyway::Versioned(_));
    (scripts.iter().any(is_versioned)).then(|| flyway_order(scripts.to_vec()))
}

/// Whether a migration tool says what runs in the folder that this file or folder is in.
pub fn is_tool_part(path: &Path) -> bool {
    is_tool_folder(path)
        || stem(path).contains("__") && matches!(Flyway::of(path), Flyway::Versioned(_))
}

/// As DbUp, grate and RoundhousE sort them.
pub fn as_text(folder: &Path, mut scripts: Vec<PathBuf>) -> Vec<PathBuf> {
    scripts.sort_by_cached_key(|path| ranked(folder, path));
    scripts
}

pub fn by_version(folder: &Path, mut scripts: Vec<PathBuf>) -> Vec<PathBuf> {
    scripts.sort_by_cached_key(|path| version_key(&ranked(folder, path)));
    scripts
}

/// Whether more than the case of letters sets this order apart from that of text.
pub fn numbers_matter(folder: &Path, by_version: &[PathBuf]) -> bool {
    !by_version.is_sorted_by_key(|path| ranked(folder, path).to_ascii_lowercase())
}

/// The path within the folder, where a tool's own folders are renamed so as to sort in their order.
fn ranked(folder: &Path, path: &Path) -> String {
    let mut above = folder.to_owned();
    let parts = path
        .strip_prefix(folder)
        .unwrap_or(path)
        .iter()
        .map(|part| {
            above.push(part);
            let name = part.to_string_lossy().into_owned();
            let rank = TOOL_FOLDERS
                .split(' ')
                .position(|own| same_name(own, &name));
            match rank.filter(|_| is_tool_folder(&above)) {
                Some(rank) => format!("!{rank:02}"),
                None => name,
            }
        });
    Vec::from_iter(parts).join("/")
}

pub fn is_tool_folder(folder: &Path) -> bool {
    let name = |folder: &Path| {
        folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let is_telling = |sibling: PathBuf| {
        let name = name(&sibling);
        (name == "up" || name.starts_with("run"))
            && is_among(TOOL_FOLDERS, &name)
            && sibling.is_dir()
    };
    let siblings = || parent(folder).read_dir().into_iter().flatten().flatten();
    is_among(TOOL_FOLDERS, &name(folder)) && siblings().any(|entry| is_telling(entry.path()))
}

pub fn is_versioned(place: &str) -> bool {
    place.contains(|letter: char| letter.is_ascii_digit())
}

/// As migrations are: `001_init`, `2024-01-05`, `V1__init` and `Script0001`.
pub fn is_numbered(name: &str) -> bool {
    let name = name.to_lowercase();
    let rest = ["version", "v", "script", "migration"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix));
    let rest = rest.unwrap_or(&name).trim_start_matches(['_', '-', ' ']);
    rest.starts_with(|letter: char| letter.is_ascii_digit())
}

/// `Rollback/x.sql`, or `x.down.sql` and `x_rollback.sql` where there is an `x` to undo.
fn is_rollback(relative: String, stems: &FxHashSet<String>) -> bool {
    let relative = relative.to_lowercase();
    let in_folder = relative
        .rsplit('/')
        .skip(1)
        .any(|folder| ROLLBACK_WORDS.contains(&folder));
    let own = stem(Path::new(&relative));
    let undoes = |word: &&str| {
        let Some(start) = own.strip_suffix(word) else {
            return false;
        };
        let forward = start.strip_suffix(['.', '_', '-', ' ']);
        forward
            .is_some_and(|forward| stems.contains(forward) || stems.contains(&format!("{start}up")))
    };
    in_folder || ROLLBACK_WORDS.iter().any(undoes)
}

/// Pads each run of digits, so that text order is numeric order. A date is padded at its end, since
/// only some have the time too.
pub fn version_key(text: &str) -> Vec<u8> {
    const WIDTH: usize = 24;
    const DATE_DIGITS: usize = 8;

    let mut key = Vec::new();
    for run in (text.as_bytes()).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = std::iter::repeat_n(b'0', WIDTH.saturating_sub(run.len()));
        match run {
            [first, ..] if !first.is_ascii_digit() => key.extend(run.to_ascii_lowercase()),
            [b'2', b'0', ..] if run.len() >= DATE_DIGITS => {
                key.extend(run.iter().copied().chain(zeros))
            }
            _ => key.extend(zeros.chain(run.iter().copied())),
        }
    }
    key
}

/// What a file is to Flyway, in the order that they run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Flyway {
    BeforeCallback,
    Baseline(Vec<u128>),
    Versioned(Vec<u128>),
    Repeatable(String),
    Other,
    Undo,
}

impl Flyway {
    fn of(path: &Path) -> Self {
        let stem = stem(path);
        let (prefix, description) = stem.split_once("__").unwrap_or((&stem, ""));
        let (letter, version) = prefix.split_at_checked(1).unwrap_or_default();
        let version: Option<Vec<u128>> = version
            .split(['.', '_'])
            .map(|part| part.parse().ok())
            .collect();
        match (letter, version) {
            ("V" | "v", Some(version)) => Self::Versioned(version),
            ("B", Some(version)) => Self::Baseline(version),
            ("U" | "u", Some(_)) => Self::Undo,
            _ if prefix.eq_ignore_ascii_case("R") => Self::Repeatable(description.to_owned()),
            _ if prefix.starts_with("before") => Self::BeforeCallback,
            _ => Self::Other,
        }
    }
}

/// A new database starts from the latest baseline, and runs only the versions after it.
fn flyway_order(scripts: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut scripts: Vec<_> = scripts
        .into_iter()
        .map(|path| (Flyway::of(&path), path))
        .collect();
    scripts.sort();
    let baseline = scripts.iter().rev().find_map(|(kind, _)| match kind {
        Flyway::Baseline(version) => Some(version.clone()),
        _ => None,
    });
    let runs = |kind: &Flyway| match kind {
        Flyway::Baseline(version) => Some(version) == baseline.as_ref(),
        Flyway::Versioned(version) => Some(version) > baseline.as_ref(),
        other => *other != Flyway::Undo,
    };
    scripts
        .into_iter()
        .filter(|(kind, _)| runs(kind))
        .map(|(_, path)| path)
        .collect()
}
