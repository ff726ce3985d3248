//! Scripts, folders, projects and dacpacs: finds their parts, and replays them into a `Catalog`.

mod dacpac;
pub(super) mod dnn;
mod folder;
pub(super) mod loose;
pub(super) mod order;
mod project;
pub(super) mod undoing;
pub(super) mod xml;

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use folder::list;
pub use project::is_project;

use super::catalog::Catalog;
use super::draft::lower_level;
use super::paths::{has_extension, parent};
use super::script::{DATABASE_VARIABLE, Replay, Script};
use super::{Candidate, Kind, Nature, ReadOptions};
use crate::model::{Location, Warning, WarningId, same_name};
use crate::sources::real_path;
use loose::{Loose, Run};

/// Scripts are read ahead in parallel. Longer ones are read again in their turn, to bound memory.
const MAX_HELD_BYTES: usize = 1 << 20;

const SCRIPTS: Kind = Kind {
    label: "SQL scripts",
    nature: Nature::Scripts,
};

/// The paths run in turn, as one source.
pub fn candidate<'i>(paths: &[&Path], options: &'i ReadOptions) -> Result<Candidate<'i>> {
    with_options(paths, Cow::Borrowed(options))
}

/// The same, for one of several databases that they fill.
pub fn of_database<'i>(
    paths: &[&Path],
    options: &ReadOptions,
    name: &str,
) -> Result<Candidate<'i>> {
    let mut options = options.clone();
    (options.variables).insert(DATABASE_VARIABLE.to_owned(), name.to_owned());
    let mut candidate = with_options(paths, Cow::Owned(options))?;
    candidate.database = Some(name.to_owned());
    Ok(candidate)
}

fn with_options<'i>(paths: &[&Path], options: Cow<'i, ReadOptions>) -> Result<Candidate<'i>> {
    let has = |is_it: fn(&Path) -> bool| {
        let mut files = paths.iter().flat_map(|path| list(path, &mut Vec::new()));
        files.any(|file| is_it(&file))
    };
    let (label, nature) = match () {
        () if paths.iter().any(|path| is_package(path)) => ("a dacpac", Nature::Derived),
        () if has(is_project) => ("a database project", Nature::Project),
        () => (SCRIPTS.label, SCRIPTS.nature),
    };
    let own: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
    let steps = move |start: &Catalog| {
        let mut replay = Replay::new(start.clone());
        for path in &own {
            replay = read(path, replay, &options)?;
        }
        Ok(replay)
    };
    let mut candidate = Candidate::of_steps(paths[0], Kind { label, nature }, steps)?;
    candidate.paths = paths.iter().map(PathBuf::from).collect();
    Ok(candidate)
}

pub fn is_package(path: &Path) -> bool {
    has_extension(path, "dacpac") || has_extension(path, "bacpac")
}

/// Replays the source after what has run.
fn read(path: &Path, start: Replay, options: &ReadOptions) -> Result<Replay> {
    let metadata = fs::metadata(path)
        .with_context(|| format!("cannot read the schema source {}", path.display()))?;
    if metadata.is_dir() {
        return read_folder(path, start, options);
    }
    let mut reader = Reader::new(start, options);
    if is_package(path) {
        dacpac::read(path, &mut reader.replay)?;
    } else if project::is_project(path) {
        reader.projects(vec![path.to_owned()])?;
    } else {
        let mut warnings = Vec::new();
        let script = Script::load(path, options, &mut warnings)?;
        let mut run = Run::new(path.parent().unwrap_or(path), reader.replay, options);
        run.script(path, Some(script), warnings);
        return Ok(run.finish().0);
    }
    Ok(reader.replay)
}

fn read_folder(path: &Path, start: Replay, options: &ReadOptions) -> Result<Replay> {
    let mut warnings = Vec::new();
    let files = folder::list(path, &mut warnings);
    let named = |extension| {
        files
            .iter()
            .filter(move |file| has_extension(file, extension))
            .cloned()
    };
    let mut projects: Vec<PathBuf> = files
        .iter()
        .filter(|file| project::is_project(file))
        .cloned()
        .collect();
    if projects.iter().any(|project| parent(project) == path) {
        projects.retain(|project| parent(project) == path);
    }
    let outside = |script: &PathBuf| {
        !projects
            .iter()
            .any(|project| script.starts_with(parent(project)))
    };
    let scripts = files.iter().filter(|file| loose::is_script(file));
    let scripts: Vec<PathBuf> = scripts.filter(|script| outside(script)).cloned().collect();
    let mut reader = Reader::new(start, options);
    if let Some(project) = projects.first() {
        warnings.extend(scripts.first().map(|script| {
            Warning::at(
                WarningId::UnreadSource,
                Location::file(path),
                format!(
                    "read the project {}, and passed over {} scripts outside it, such as {}; give \
                 --schema the project or the scripts' own folder",
                    project.display(),
                    scripts.len(),
                    script.display()
                ),
            )
        }));
        reader.projects(projects)?;
    } else if scripts.is_empty() {
        named("dacpac").try_for_each(|file| dacpac::read(&file, &mut reader.replay))?;
    } else {
        let start = &reader.replay;
        reader.replay = Loose {
            folder: path,
            start,
            options,
        }
        .read(scripts);
    }
    warnings
        .into_iter()
        .for_each(|warning| reader.replay.warn(warning));
    Ok(reader.replay)
}

struct Reader<'a> {
    replay: Replay,
    options: &'a ReadOptions,
}

impl<'a> Reader<'a> {
    fn new(replay: Replay, options: &'a ReadOptions) -> Self {
        Self { replay, options }
    }

    fn reporting<T>(&mut self, action: impl FnOnce(&mut Vec<Warning>) -> T) -> T {
        let mut warnings = Vec::new();
        let result = action(&mut warnings);
        warnings
            .into_iter()
            .for_each(|warning| self.replay.warn(warning));
        result
    }

    /// Reads the projects, and those that they put in the same database.
    fn projects(&mut self, mut queue: Vec<PathBuf>) -> Result<()> {
        let mut seen = FxHashSet::default();
        let mut deployments = Vec::new();
        queue.reverse();
        while let Some(path) = queue.pop() {
            if !seen.insert(real_path(&path)?) {
                continue;
            }
            let mut options = self.options.clone();
            let project = self.reporting(|warnings| {
                project::read(&path, options.encodings.of(&path), warnings)
            })?;
            let given = |name: &String| {
                self.options
                    .variables
                    .keys()
                    .any(|own| same_name(own, name))
            };
            options.variables.extend(
                project
                    .variables
                    .into_iter()
                    .filter(|(name, _)| !given(name)),
            );
            let before = self.load_all(&project.pre_deploy, &options);
            let after = self.load_all(&project.post_deploy, &options);
            let included = before
                .iter()
                .chain(&after)
                .flat_map(|script| script.included.clone());
            let replay = &mut self.replay;
            if project.is_case_sensitive {
                replay.catalog.set_case_sensitive(true);
            }
            load_in_turn(
                &project.scripts,
                &options,
                included.collect(),
                |_, script, warnings| {
                    warnings
                        .into_iter()
                        .for_each(|warning| replay.warn(warning));
                    script.inspect(|script| replay.run(script));
                },
            );
            let catalog = &mut self.replay.catalog;
            catalog.compatibility_level =
                lower_level(catalog.compatibility_level, project.compatibility_level);
            deployments.extend(after);
            queue.extend(project.references);
        }
        self.replay.finish_declarations();
        deployments
            .iter()
            .for_each(|script| self.replay.seed(script));
        Ok(())
    }

    fn load_all(&mut self, paths: &[PathBuf], options: &ReadOptions) -> Vec<Script> {
        paths
            .iter()
            .filter_map(|path| self.reporting(|warnings| load(path, options, warnings)))
            .collect()
    }
}

/// Hands over the scripts in order. One that is in `included`, or that another includes, runs only there.
fn load_in_turn<'p>(
    paths: &'p [PathBuf],
    options: &ReadOptions,
    mut included: FxHashSet<PathBuf>,
    mut run: impl FnMut(&'p Path, Option<Script>, Vec<Warning>),
) {
    let loaded = paths.par_iter().map(|path| {
        let mut warnings = Vec::new();
        let mut script = load(path, options, &mut warnings);
        let dropped = script.as_mut().is_some_and(|script| {
            script.text.len() > MAX_HELD_BYTES && !std::mem::take(&mut script.text).is_empty()
        });
        (
            real_path(path).unwrap_or_default(),
            script,
            dropped,
            warnings,
        )
    });
    let loaded: Vec<_> = loaded.collect();
    // Of scripts that include each other, the first runs.
    for (canonical, script, ..) in &loaded {
        if !included.contains(canonical) {
            included.extend(script.iter().flat_map(|script| script.included.clone()));
        }
    }
    for (path, (canonical, script, dropped, warnings)) in paths.iter().zip(loaded) {
        if !included.insert(canonical) {
            continue;
        }
        let script = if dropped {
            load(path, options, &mut Vec::new())
        } else {
            script
        };
        run(path, script, warnings);
    }
}

/// One of many scripts that cannot be read costs only itself.
fn load(path: &Path, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Option<Script> {
    let loaded = Script::load(path, options, warnings);
    let report = |error| {
        warnings.push(Warning::at(
            WarningId::UnreadableFile,
            Location::file(path),
            format!("passed over: {error:#}"),
        ))
    };
    loaded.map_err(report).ok()
}
