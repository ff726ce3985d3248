//! Which loose scripts belong together, as one database.
//!
//! Scripts are only outlined until it is known which sets of them are worth replaying.

mod groups;
mod plans;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Reader;
use crate::model::WarningId;
use crate::schema::{self, Candidate, scripts};
use crate::tsql::{Outline, mentions};
use groups::Layout;
use plans::Plan;

/// A script, or a folder of them.
#[derive(Clone)]
struct Unit<'a> {
    path: &'a Path,
    outline: Outline,
}

/// `files` are those outside the `projects`, which are folders.
pub fn candidates<'i>(
    reader: &Reader<'i>,
    files: &[&Path],
    projects: &[&Path],
) -> Vec<Candidate<'i>> {
    let own = files.iter().filter(|file| scripts::is_script(file));
    let (modules, own): (Vec<_>, Vec<_>) = own
        .map(PathBuf::from)
        .partition(|file| scripts::is_dnn_script(file));
    let own = scripts::forward_only(reader.root, own, reader.options);
    let outlines: Vec<_> = (own.par_iter())
        .map(|path| scripts::outline(reader.root, path, reader.options))
        .collect();
    let (mut units, mut foreign) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (path, outline) in own.iter().zip(outlines) {
        match outline {
            Ok(outline) => units.push(Unit { path, outline }),
            Err(None) => {}
            Err(Some(engine)) => foreign
                .entry((path.parent(), engine))
                .or_default()
                .push(path.as_path()),
        }
    }
    let layout = Layout::new(reader.root, &units, projects);
    let mut plans = Vec::from_iter(layout.groups().flat_map(|group| plans::of(&layout, &group)));
    plans::drop_old_versions(&mut plans);
    let mut found: Vec<_> = plans
        .par_iter()
        .flat_map(|plan| read(reader, plan))
        .collect();
    found.extend(dnn_modules(reader, &modules));
    let texts = files
        .par_iter()
        .filter_map(|file| saved_as_text(reader, file));
    found.par_extend(texts);
    // Scripts for other engines are mentioned only if none for SQL Server has a table.
    if found.iter().all(|found| found.table_count() == 0) {
        let unread = |((_, engine), paths): ((_, &str), Vec<&Path>)| {
            scripts::of_other_engine(engine, &paths)
        };
        found.extend(foreign.into_iter().map(unread));
    }
    found
}

/// One candidate for each database that the scripts fill.
fn read<'i>(reader: &Reader<'i>, plan: &Plan) -> Vec<Candidate<'i>> {
    let read = |paths: &[&Path]| reader.read(paths).ok();
    let Some(mut found) = read(&plan.paths) else {
        return Vec::new();
    };
    let mut paths = &plan.paths;
    if let Some(whole) = &plan.whole
        && let Some(other) = read(whole)
        && other.warnings.len() <= found.warnings.len()
        && other.table_count() == found.table_count()
    {
        (found, paths) = (other, whole);
    }
    if found.databases.len() < 2 {
        return vec![found];
    }
    let of_database = |name: &String| scripts::of_database(paths, reader.options, name).ok();
    found.databases.iter().filter_map(of_database).collect()
}

/// One candidate for each DNN module, and one for all of them, since they share their site's
/// database. That one leaves out a module that repeats another's tables.
fn dnn_modules<'i>(reader: &Reader<'i>, scripts: &[PathBuf]) -> Vec<Candidate<'i>> {
    let folders = BTreeSet::from_iter(scripts.iter().filter_map(|script| script.parent()));
    let is_outermost = |own: &&&Path| !own.ancestors().skip(1).any(|above| folders.contains(above));
    let outermost = Vec::from_iter(folders.iter().filter(is_outermost));
    let mut modules: Vec<_> = (outermost.par_iter())
        .filter_map(|folder| reader.read(&[folder]).ok())
        .collect();
    modules.sort_by_cached_key(|module| std::cmp::Reverse(module.table_count()));
    let mut site: Vec<&Candidate> = Vec::new();
    for module in &modules {
        let is_aside = schema::is_aside(&reader.relative(&module.paths[0]));
        if !is_aside && module.table_count() > 0 && !site.iter().any(|own| own.overlaps(module)) {
            site.push(module);
        }
    }
    let paths = Vec::from_iter(site.iter().map(|module| module.paths[0].as_path()));
    let all = (paths.len() > 1)
        .then(|| reader.read(&paths).ok())
        .flatten();
    modules.extend(all);
    modules
}

/// A `.txt` file counts if all of it is T-SQL.
fn saved_as_text<'i>(reader: &Reader<'i>, file: &Path) -> Option<Candidate<'i>> {
    let head = schema::has_extension(file, "txt").then(|| schema::head(file))?;
    let mut openings = ["create table", "create database", "use [", "set ansi_nulls"].iter();
    openings.find(|opening| mentions(&head, opening))?;
    let found = reader.read(&[file]).ok()?;
    let is_sql = found
        .warnings
        .iter()
        .all(|own| own.id != WarningId::SqlSyntax);
    (is_sql && found.table_count() > 1).then_some(found)
}
