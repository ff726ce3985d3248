//! What a file or a folder gives, when `--schema` names it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::choice::{self, Evidence};
use super::code::{READERS, Reader, Search};
use super::paths::{has_extension, is_within, project_folder};
use super::{
    Candidate, Nature, ReadOptions, Source, designer, ef_snapshot, files, snapshot, unread_sources,
};
use crate::csharp::Index;
use crate::model::{Location, Warning, WarningId};
use crate::sources::{CodeOptions, load_code, read_text};

/// The C# behind the sources, which is parsed only if one turns out to need it.
pub struct Code<'a> {
    options: &'a ReadOptions,
    application: Option<&'a Index>,
    sources: &'a [Source],
    own: OnceLock<Index>,
}

impl<'a> Code<'a> {
    pub fn new(
        options: &'a ReadOptions,
        application: Option<&'a Index>,
        sources: &'a [Source],
    ) -> Self {
        Self {
            options,
            application,
            sources,
            own: OnceLock::new(),
        }
    }

    /// The application's index serves, unless it lacks the source or its migrations.
    fn around(&self, path: &Path) -> Result<&Index> {
        let mut folders = self.options.code.clone();
        let is_inside = |path: &Path| {
            self.options
                .code
                .iter()
                .any(|folder| is_within(path, folder))
        };
        let serves = |index: &&Index| {
            let mut unread = index.unread_migrations().iter();
            is_inside(path)
                && !unread.any(|folder| is_within(folder, path) || is_within(path, folder))
        };
        if let Some(index) = self.application.filter(serves).or(self.own.get()) {
            return Ok(index);
        }
        for source in self.sources {
            if let Source::Path(path) = source
                && !is_inside(path)
                && !code_files(&files::list(path, &mut Vec::new())).is_empty()
            {
                folders.push(project_folder(path));
            }
        }
        let options = CodeOptions {
            encodings: self.options.encodings.clone(),
            include_migrations: true,
            ..CodeOptions::default()
        };
        // What is wrong with the application's files has been reported already.
        let mut warnings = Vec::new();
        let index = Index::new(load_code(&folders, &options, &mut warnings)?, &mut warnings);
        let is_own = |warning: &Warning| {
            (warning.location.as_ref()).is_some_and(|place| is_within(&place.file, path))
        };
        (warnings.into_iter().filter(is_own)).for_each(|warning| index.warn(warning));
        Ok(self.own.get_or_init(|| index))
    }

    pub fn take_warnings(&self) -> Vec<Warning> {
        self.own.get().map(Index::take_warnings).unwrap_or_default()
    }
}

/// The parts of the one database that is there. With `may_continue`, another source came before.
pub fn read<'i>(
    path: &'i Path,
    code: &'i Code,
    may_continue: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Candidate<'i>>> {
    let options = code.options;
    let listed = files::list(path, &mut Vec::new());
    let unread = || unread_sources(&listed, code.application, path);
    if path.is_file()
        && !has_extension(path, "cs")
        && let Some(warning) = unread().first()
    {
        bail!("{}: {}", path.display(), warning.message);
    }
    let mut found = as_written(path, &listed, options)?;
    let is_record = |found: &Candidate| {
        let outranks_scripts = found.kind.nature < Nature::Scripts && found.has_statements();
        let continues_another = may_continue && !found.missed.is_empty();
        outranks_scripts || continues_another
    };
    let has_record = found.iter().any(is_record);
    let mut readers = marked(&code_files(&listed), options);
    readers.retain(|reader| !(reader.is_model && has_record));
    let mut index = code.application;
    if !readers.is_empty() {
        let search = Search {
            index: index.insert(code.around(path)?),
            options,
            within: path,
        };
        found.extend(search.run(&readers)?);
    }
    if found
        .iter()
        .all(|found| found.is_model() || !found.has_statements())
    {
        warnings.extend(unread());
    }
    if found.is_empty() {
        bail!(
            "{} defines no tables; give --schema a model snapshot, a context, a folder of \
             migrations or of entity classes, or run `schemagloss init` to find the source",
            path.display()
        );
    }

    let (rivals, empty): (Vec<_>, Vec<_>) = found.into_iter().partition(Candidate::has_statements);
    if rivals.is_empty() {
        // They may still have rows or descriptions for an earlier source.
        return Ok(empty);
    }
    if rivals.iter().all(Candidate::is_model) {
        let said = empty.into_iter().flat_map(|empty| empty.warnings);
        warnings.extend(said.filter(|warning| warning.id == WarningId::UnreadSource));
    }
    if rivals.len() == 1 || rivals.iter().all(|rival| rival.table_count() == 0) {
        return Ok(rivals);
    }
    let choice = choice::choose(rivals, &Evidence::new(index), path)?;
    let others = choice.others.iter().map(|other| &other.candidate);
    // Others are left only where one was chosen.
    for other in others.filter(|other| !other.is_model()) {
        let message = format!(
            "passed over {} for {}, which the code fits better; to read them too, give --schema \
             their own file or folder",
            other.kind.label, choice.chosen[0].kind.label
        );
        warnings.push(Warning::at(
            WarningId::UnreadSource,
            Location::file(&*other.paths[0]),
            message,
        ));
    }
    Ok(choice.chosen)
}

/// Files that are one source, such as the scripts of one database. No C# is run for them.
pub fn of_paths<'i>(paths: &[&Path], options: &'i ReadOptions) -> Result<Candidate<'i>> {
    match paths {
        [path] if snapshot::is_snapshot_name(path) => snapshot::candidate(path),
        [path] if designer::is_designed(path) => designer::candidate(path, options),
        [path] if has_extension(path, "cs") => {
            ef_snapshot::in_file(path, options)?.context("it has no BuildModel method")
        }
        _ => files::candidate(paths, options),
    }
}

/// Every source in the C# below the folder, but for EF Core's model snapshots.
pub fn in_code<'i>(
    index: &'i Index,
    options: &'i ReadOptions,
    within: &'i Path,
) -> Result<Vec<Candidate<'i>>> {
    let search = Search {
        index,
        options,
        within,
    };
    search.run(&Vec::from_iter(READERS))
}

/// What is there without running any C#.
fn as_written<'i>(
    path: &Path,
    listed: &[PathBuf],
    options: &'i ReadOptions,
) -> Result<Vec<Candidate<'i>>> {
    if path.is_dir() {
        let scripts = files::candidate(&[path], options)?;
        let mut snapshots = ef_snapshot::in_folder(path, &code_files(listed), options)?;
        // A script of the whole schema also has what the migrations did in SQL.
        if let Some(snapshots) = &mut snapshots
            && scripts.table_count() >= snapshots.table_count().max(1)
        {
            snapshots.kind.nature = Nature::Derived;
        }
        let designed = listed.iter().filter(|file| designer::is_designed(file));
        let designed = designed.map(|file| designer::found_candidate(file, options));
        Ok((snapshots.into_iter().chain(designed).chain([scripts])).collect())
    } else if has_extension(path, "cs") {
        Ok(Vec::from_iter(ef_snapshot::in_file(path, options)?))
    } else {
        Ok(vec![of_paths(&[path], options)?])
    }
}

fn code_files(listed: &[PathBuf]) -> Vec<PathBuf> {
    let code = listed.iter().filter(|file| has_extension(file, "cs"));
    code.cloned().collect()
}

/// The readers that may find something in these files.
fn marked(files: &[PathBuf], options: &ReadOptions) -> Vec<&'static Reader> {
    let of_file = |file: &PathBuf| {
        let text = read_text(file, options.encodings.of(file), &mut Vec::new()).unwrap_or_default();
        let is_marked = |at: &usize| READERS[*at].marks.iter().any(|mark| text.contains(mark));
        Vec::from_iter((0..READERS.len()).filter(is_marked))
    };
    let mut found: Vec<usize> = files.par_iter().flat_map(of_file).collect();
    crate::model::sort_distinct(&mut found);
    found.into_iter().map(|at| &READERS[at]).collect()
}
