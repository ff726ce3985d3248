//! Scripts that no project lists: which of them are this database's, and in what order they run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::order::{self, Stage};
use super::undoing::{self, Tables, Verdict};
use super::{SCRIPTS, dnn, load_in_turn};
use crate::model::{Location, ObjectName, Warning, WarningId};
use crate::schema::catalog::Catalog;
use crate::schema::normal::difference;
use crate::schema::paths::{has_extension, relative};
use crate::schema::script::{Replay, Script};
use crate::schema::{Candidate, Draft, ReadOptions};
use crate::tsql::{Outline, engine_named, may_define, other_engine};

/// Of a script that defines nothing, only this much is outlined. With `skips_data`, a longer one is
/// not run.
const DATA_HEAD_BYTES: usize = 1 << 16;
const EXTENSIONS: [&str; 4] = ["sql", "sqldataprovider", "tsql", "mssql"];
/// Other kinds of file have these extensions too, so one counts only if it defines something.
const SHARED_EXTENSIONS: [&str; 8] = ["ddl", "tab", "viw", "prc", "udf", "trg", "kci", "fky"];

pub fn is_script(path: &Path) -> bool {
    let has = |extensions: &[&str]| extensions.iter().any(|own| has_extension(path, own));
    let defines = || {
        let text = crate::sources::read_text(path, encoding_rs::UTF_8, &mut Vec::new());
        text.is_ok_and(|text| may_define(&text))
    };
    // A web server refuses to serve a `.config`, so scripts inside a site may be named so.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_disguised = has(&["config"]) && name.starts_with(|letter: char| letter.is_ascii_digit());
    has(&EXTENSIONS) || (has(&SHARED_EXTENSIONS) || is_disguised) && defines()
}

/// What the script does, or else the other engine that it defines objects for.
pub fn outline(
    root: &Path,
    path: &Path,
    options: &ReadOptions,
) -> Result<Outline, Option<&'static str>> {
    let script = Script::load(path, options, &mut Vec::new()).map_err(|_| None)?;
    let (text, defines) = (&script.text, may_define(&script.text));
    match other_engine(text, &relative(root, path)) {
        Some(engine) => Err(defines.then_some(engine)),
        None if defines => Ok(Outline::of(text)),
        None => Ok(Outline::of(
            &text[..text.floor_char_boundary(DATA_HEAD_BYTES)],
        )),
    }
}

pub struct Loose<'a> {
    /// The scripts' names count from here.
    pub folder: &'a Path,
    pub start: &'a Replay,
    pub options: &'a ReadOptions,
}

impl Loose<'_> {
    /// Runs the scripts in text order, unless another order makes more sense of them.
    pub fn read(&self, scripts: Vec<PathBuf>) -> Replay {
        let (modules, scripts): (Vec<_>, _) =
            scripts.into_iter().partition(|own| dnn::is_dnn_script(own));
        let mut warnings = Vec::new();
        let modules = dnn::order(&modules, &mut warnings);
        let run = |order: &[PathBuf]| self.run(&[order, &modules].concat());
        let scripts = order::forward_only(self.folder, scripts, self.options);
        let mut replay = match order::of_flyway(&scripts) {
            Some(order) => run(&order),
            None => self.in_best_order(scripts, run),
        };
        warnings
            .into_iter()
            .for_each(|warning| replay.warn(warning));
        replay
    }

    fn in_best_order(&self, scripts: Vec<PathBuf>, run: impl Fn(&[PathBuf]) -> Replay) -> Replay {
        let as_text = order::as_text(self.folder, scripts);
        let by_version = order::by_version(self.folder, as_text.clone());
        let mut best = run(&as_text);
        if by_version != as_text
            && (too_early(&best) > 0 || order::numbers_matter(self.folder, &by_version))
        {
            let mut other = run(&by_version);
            if other.missed.len() < best.missed.len() {
                best = other;
            } else if other.missed.len() == best.missed.len()
                && let Some(table) = first_difference(&best.catalog, &other.catalog)
            {
                let message = format!(
                    "the scripts give a different {table} when their names are sorted as text \
                     (10 before 2) than in the order of their versions, which was taken; pad the \
                     numbers with zeros, so that every tool runs them alike"
                );
                other.warn(Warning::at(
                    WarningId::ScriptOrder,
                    Location::file(self.folder),
                    message,
                ));
                best = other;
            }
        }
        if too_early(&best) > 0 {
            let by_stage = self.by_stage(&by_version);
            let other = (by_stage != by_version && by_stage != as_text).then(|| run(&by_stage));
            best = other
                .filter(|other| other.missed.len() < best.missed.len())
                .unwrap_or(best);
        }
        best
    }

    fn by_stage(&self, by_version: &[PathBuf]) -> Vec<PathBuf> {
        let stage = |path: &PathBuf| {
            let outline = || outline(self.folder, path, self.options).unwrap_or_default();
            (
                Stage::of(&relative(self.folder, path), outline),
                path.clone(),
            )
        };
        let mut staged: Vec<_> = by_version.par_iter().map(stage).collect();
        staged.sort_by_key(|(stage, _)| *stage);
        staged.into_iter().map(|(_, path)| path).collect()
    }

    fn run(&self, order: &[PathBuf]) -> Replay {
        let once = |order: &[PathBuf]| {
            let mut run = Run::new(self.folder, self.start.clone(), self.options);
            load_in_turn(
                order,
                self.options,
                FxHashSet::default(),
                |path, script, warnings| run.script(path, script, warnings),
            );
            run.finish()
        };
        let (mut replay, emptied) = once(order);
        if let Some(last) = emptied {
            replay = once(&Vec::from_iter(
                order.iter().filter(|path| **path != last).cloned(),
            ))
            .0;
            replay.warn(undoing_warning(&last, "the tables"));
        }
        replay
    }
}

/// Runs scripts, but for those of other engines and those that undo the rest.
pub struct Run<'a> {
    folder: &'a Path,
    replay: Replay,
    options: &'a ReadOptions,
    foreign: BTreeMap<&'static str, Vec<&'a Path>>,
    /// The last migration that dropped everything, and what it left.
    emptied: Option<(&'a Path, Tables)>,
}

impl<'a> Run<'a> {
    pub fn new(folder: &'a Path, replay: Replay, options: &'a ReadOptions) -> Self {
        Self {
            folder,
            replay,
            options,
            foreign: BTreeMap::new(),
            emptied: None,
        }
    }

    pub fn script(&mut self, path: &'a Path, script: Option<Script>, warnings: Vec<Warning>) {
        let place = relative(self.folder, path);
        if let Some(engine) = script
            .as_ref()
            .and_then(|own| other_engine(&own.text, &place))
        {
            return self.foreign.entry(engine).or_default().push(path);
        }
        let replay = &mut self.replay;
        warnings
            .into_iter()
            .for_each(|warning| replay.warn(warning));
        let is_wanted = |script: &Script| {
            !self.options.skips_data
                || script.text.len() <= DATA_HEAD_BYTES
                || may_define(&script.text)
        };
        let Some(script) = script.filter(is_wanted) else {
            return;
        };
        if !undoing::may_undo(&script.text, &place) {
            return replay.run(&script);
        }
        let may_restore = undoing::is_named_undoing(&place) || !order::is_versioned(&place);
        let (before, saved) = (
            Tables::of(&replay.catalog),
            may_restore.then(|| replay.clone()),
        );
        replay.run(&script);
        let after = Tables::of(&replay.catalog);
        match (undoing::judge(&place, &before, &after), saved) {
            (Verdict::Undoes, Some(saved)) => *replay = saved,
            (Verdict::SeemsToUndo(count), Some(saved)) => {
                *replay = saved;
                replay.warn(undoing_warning(path, &format!("{count} of the tables")));
            }
            (Verdict::Empties, _) => self.emptied = Some((path, after)),
            _ => {}
        }
    }

    /// Also gives the migration that dropped everything, if nothing was made after it.
    pub fn finish(self) -> (Replay, Option<PathBuf>) {
        let mut replay = self.replay;
        for (engine, mut paths) in self.foreign {
            // A script that is named for its engine surprises nobody, unless it is all there is.
            let is_named = |path: &Path| engine_named(&relative(self.folder, path)).is_some();
            paths.retain(|path| !replay.catalog.has_tables() || !is_named(path));
            if !paths.is_empty() {
                replay.warn(engine_warning(engine, &paths));
            }
        }
        let is_final = |(_, left): &(_, Tables)| !Tables::of(&replay.catalog).adds_to(left);
        let emptied = self
            .emptied
            .filter(is_final)
            .map(|(path, _)| path.to_owned());
        (replay, emptied)
    }
}

/// How often a table was named before the script that creates it had run.
fn too_early(replay: &Replay) -> usize {
    let missed = replay.missed.iter();
    missed
        .filter(|name| replay.catalog.get(name).is_some())
        .count()
}

/// A table that differs in more than the order of its columns.
fn first_difference(first: &Catalog, second: &Catalog) -> Option<ObjectName> {
    [(first, second), (second, first)]
        .into_iter()
        .find_map(|(own, other)| {
            let mut tables = own.tables().map(|object| &object.table);
            let differing = tables.find(|table| {
                let twin = other.get(&table.name).map(|object| &object.table);
                twin.is_none_or(|twin| twin != *table && difference(table, twin).is_some())
            });
            differing.map(|table| table.name.clone())
        })
}

fn undoing_warning(path: &Path, dropped: &str) -> Warning {
    let message = format!(
        "passed over a script that makes nothing and drops {dropped}, as an uninstaller does; if it \
         is a migration, remove those tables from the scripts that create them"
    );
    Warning::at(WarningId::UnreadSource, Location::file(path), message)
}

/// The source that has nothing, and says why.
pub fn of_other_engine<'i>(engine: &str, paths: &[&Path]) -> Candidate<'i> {
    let warnings = vec![engine_warning(engine, paths)];
    Candidate::of_tables(paths[0], SCRIPTS, Draft::default(), warnings)
}

fn engine_warning(engine: &str, paths: &[&Path]) -> Warning {
    let scripts = match paths.len() {
        1 => "a script".to_owned(),
        count => format!("{count} scripts"),
    };
    let message = format!(
        "passed over {scripts} written for {engine}; only SQL Server's T-SQL is read, so use the \
         scripts for that, or `schemagloss pull` the schema from the server"
    );
    Warning::at(WarningId::UnreadSource, Location::file(paths[0]), message)
}
