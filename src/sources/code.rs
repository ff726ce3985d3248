//! Reads an application's C#, views and mapping files, each with its project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::application::{self, Contents, Part};
use super::encodings::Encodings;
use super::links;
use super::project::{self, Project};
use super::real_path;
use super::text::read_text_within;
use super::texts::TextFile;
use super::walk::{FileKind, Found, find_files};
use crate::model::{Location, Warning, WarningId};

const MAX_FILE_MEGABYTES: u64 = 32;

#[derive(Default)]
pub struct CodeOptions {
    pub encodings: Encodings,
    /// Also reads test code, migrations, and files that their project does not compile.
    pub include_tests: bool,
    /// Also reads the migrations that have no model snapshot to speak for them.
    pub include_migrations: bool,
    /// The languages whose translations are wanted.
    pub languages: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Codebase {
    /// The last stands for the files outside every project.
    pub projects: Vec<Project>,
    pub files: Vec<SourceFile>,
    /// `.cshtml`, `.razor`, and each `web.config` above one.
    pub views: Vec<ViewFile>,
    /// `.edmx` and `.hbm.xml`.
    pub mapping_files: Vec<SourceFile>,
    /// EF Core's, which are parsed only if they are needed.
    pub model_snapshots: Vec<SourceFile>,
    /// `.resx` and the like, which are read only if they are needed.
    pub texts: Vec<TextFile>,
    pub languages: Vec<String>,
    /// The folders of the migrations that `include_migrations` would have added.
    pub unread_migrations: Vec<PathBuf>,
    /// Whether the code of a test class among the files counts.
    pub include_tests: bool,
}

#[derive(Debug)]
pub struct SourceFile {
    pub path: Arc<Path>,
    pub project: usize,
    pub text: String,
}

#[derive(Debug)]
pub struct ViewFile {
    pub source: SourceFile,
    /// Its path from its project's folder, or else from the `--code` folder.
    pub inside: PathBuf,
}

/// A file that is worth reading.
struct Wanted<'a> {
    file: &'a Found,
    project: usize,
    inside: &'a Path,
    text: Option<String>,
    warnings: Vec<Warning>,
}

pub fn load_code(
    folders: &[PathBuf],
    options: &CodeOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Codebase> {
    let mut found = Vec::new();
    for folder in folders {
        found.extend(find_files(folder, warnings)?);
    }
    // Of several paths to one file, that without a link is kept.
    found.sort_by_key(|file| file.placed != file.real);
    let mut seen = FxHashSet::default();
    let project_files: Vec<_> = (found.iter())
        .filter(|file| file.kind == FileKind::Project && seen.insert(&file.real))
        .collect();
    let projects = read_projects(&project_files, &found, options, warnings);

    let migrations = migration_folders(&found);
    let mut wanted = wanted_files(&found, &projects, &project_files, &migrations, options);
    add_linked_files(&mut wanted, &found, &projects, options);
    let outside = projects.len() - 1;
    let is_read_now = |wanted: &&mut Wanted| !matches!(wanted.file.kind, FileKind::Texts(_));
    wanted
        .par_iter_mut()
        .filter(is_read_now)
        .for_each(|wanted| {
            let is_loose = wanted.project == outside && !options.include_tests;
            wanted.text = read_or_warn(&wanted.file.path, options, &mut wanted.warnings)
                .filter(|text| !(is_loose && application::imports_test_framework(text)));
        });
    if !options.include_tests {
        let parts = application::parts(&projects, &contents(&wanted, &project_files, folders));
        wanted.retain(|wanted| parts[wanted.project] == Part::Application);
        let libraries = (project_files.iter().zip(parts)).filter(|p| p.1 == Part::TestSupport);
        warnings.extend(libraries.map(|(file, _)| test_support_warning(&file.path)));
    }
    // A shared project's files are outside every project, and belong to those that import them.
    let in_projects = wanted.iter().filter(|wanted| wanted.project != outside);
    let in_projects: FxHashSet<_> = in_projects.map(|wanted| &wanted.file.real).collect();
    wanted.retain(|wanted| wanted.project != outside || !in_projects.contains(&wanted.file.real));

    let mut codebase = Codebase {
        projects,
        include_tests: options.include_tests,
        languages: options.languages.clone(),
        unread_migrations: (migrations.into_iter().map(Path::to_owned))
            .filter(|_| !options.include_migrations)
            .collect(),
        ..Codebase::default()
    };
    for mut file in wanted {
        warnings.append(&mut file.warnings);
        codebase.add(file);
    }
    if codebase.files.is_empty() && !folders.is_empty() {
        bail!(
            "the C# in {} is all tests, migrations or unreadable; point --code at the \
             application's source, or add --include-tests",
            folders[0].display()
        );
    }
    Ok(codebase)
}

impl Codebase {
    fn add(&mut self, wanted: Wanted) {
        if let FileKind::Texts(format) = wanted.file.kind {
            let file = TextFile::new(&wanted.file.path, wanted.inside, wanted.project, format);
            return self.texts.extend(file);
        }
        let Some(text) = wanted.text else { return };
        let source = SourceFile {
            path: wanted.file.path.as_path().into(),
            project: wanted.project,
            text,
        };
        match wanted.file.kind {
            FileKind::Mapping => self.mapping_files.push(source),
            FileKind::ModelSnapshot => self.model_snapshots.push(source),
            FileKind::View | FileKind::WebConfig => {
                let inside = wanted.inside.to_owned();
                self.views.push(ViewFile { source, inside });
            }
            _ => self.files.push(source),
        }
    }
}

/// The folders with timestamped migrations, and no model snapshot beside them.
fn migration_folders(found: &[Found]) -> BTreeSet<&Path> {
    let folders = |kind| {
        let files = found.iter().filter(move |file| file.kind == kind);
        BTreeSet::from_iter(files.filter_map(|file| file.path.parent()))
    };
    &folders(FileKind::Migration) - &folders(FileKind::ModelSnapshot)
}

fn wanted_files<'a>(
    found: &'a [Found],
    projects: &[Project],
    project_files: &[&Found],
    migrations: &BTreeSet<&Path>,
    options: &CodeOptions,
) -> Vec<Wanted<'a>> {
    let by_folder: FxHashMap<_, _> = (project_files.iter().enumerate().rev())
        .filter_map(|(at, file)| Some((file.placed.parent()?, at)))
        .collect();
    let views = found.iter().filter(|file| file.kind == FileKind::View);
    let above_views: FxHashSet<_> = views.flat_map(|view| view.placed.ancestors()).collect();
    let outside = project_files.len();
    let mut seen = FxHashSet::default();
    let wanted = found.iter().filter_map(|file| {
        let mut folders = file.placed.ancestors();
        let own = folders.find_map(|folder| Some((*by_folder.get(folder)?, folder)));
        let (project, folder) =
            own.or(Some(outside).zip(file.placed.ancestors().nth(file.depth)))?;
        let inside = file.placed.strip_prefix(folder).ok()?;
        let is_wanted = match file.kind {
            FileKind::CSharp => options.include_tests || projects[project].compiles(inside),
            FileKind::Mapping | FileKind::ModelSnapshot | FileKind::View | FileKind::Texts(_) => {
                true
            }
            FileKind::WebConfig => above_views.contains(file.placed.parent()?),
            FileKind::Migration if options.include_tests => true,
            FileKind::Migration | FileKind::GeneratedModel => {
                options.include_migrations
                    && migrations.contains(file.path.parent()?)
                    && projects[project].compiles(inside)
            }
            _ => false,
        };
        // A file that is reached by several paths is read once for each project, and then not again
        // as a file outside every project.
        let is_new = seen.insert((&file.real, project));
        seen.insert((&file.real, outside));
        let is_test = projects[project].says_it_is_test() && !options.include_tests;
        (is_new && is_wanted && !is_test).then_some(Wanted {
            file,
            project,
            inside,
            text: None,
            warnings: Vec::new(),
        })
    });
    wanted.collect()
}

/// Adds a file once more for each project that compiles it from another folder.
fn add_linked_files<'a>(
    wanted: &mut Vec<Wanted<'a>>,
    found: &'a [Found],
    projects: &[Project],
    options: &CodeOptions,
) {
    if projects.iter().all(|project| project.links.is_empty()) {
        return;
    }
    let files = (found.iter().zip(0..)).filter(|(file, _)| file.kind == FileKind::CSharp);
    let files: BTreeMap<_, _> = files
        .map(|(file, at)| (links::key(&file.placed), at))
        .collect();
    let mut seen: FxHashSet<_> = wanted.iter().map(|w| (&w.file.real, w.project)).collect();
    for (at, project) in projects.iter().enumerate() {
        if project.says_it_is_test() && !options.include_tests {
            continue;
        }
        let linked = project
            .links
            .select(&files)
            .into_iter()
            .map(|file| &found[file]);
        let new = linked.filter(|file| seen.insert((&file.real, at)));
        wanted.extend(new.map(|file| Wanted {
            file,
            project: at,
            inside: &file.placed,
            text: None,
            warnings: Vec::new(),
        }));
    }
}

fn contents<'a>(
    wanted: &'a [Wanted],
    project_files: &[&Found],
    folders: &[PathBuf],
) -> Vec<Contents<'a>> {
    let asked_for: Vec<_> = folders.iter().flat_map(|f| real_path(f)).collect();
    let of_project = |file: &&Found| Contents {
        is_asked_for: asked_for.iter().any(|f| file.real.parent() == Some(f)),
        ..Contents::default()
    };
    let mut all: Vec<_> = project_files.iter().map(of_project).collect();
    all.push(Contents::default());
    for wanted in wanted {
        let contents = &mut all[wanted.project];
        match wanted.file.kind {
            FileKind::CSharp => contents.code.extend(wanted.text.as_deref()),
            FileKind::Texts(_) => {}
            _ => contents.has_views_or_mappings = true,
        }
    }
    all
}

fn test_support_warning(project_file: &Path) -> Warning {
    Warning::at(
        WarningId::TestLibrary,
        Location::file(project_file),
        "only tests use this library, so it is not read; if the application loads it, give its \
         folder a --code of its own, and if not, set IsTestProject in it or leave it out of --code",
    )
}

/// One for each file, and then one for what is outside them all.
fn read_projects(
    files: &[&Found],
    found: &[Found],
    options: &CodeOptions,
    warnings: &mut Vec<Warning>,
) -> Vec<Project> {
    let of_kind = |kind| -> FxHashMap<_, _> {
        let files = found.iter().filter(|file| file.kind == kind);
        files.map(|file| (file.placed.parent(), file)).collect()
    };
    let shared = [FileKind::SharedProperties, FileKind::SharedTargets].map(of_kind);
    let package_lists = of_kind(FileKind::Packages);
    let shared_items = found
        .iter()
        .filter(|file| file.kind == FileKind::SharedItems);
    let shared_items: FxHashMap<_, _> = shared_items.map(|f| (links::key(&f.placed), f)).collect();
    let mut projects = Vec::new();
    for file in files {
        let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut project = Project::named(name.into_owned());
        let folder = file.placed.parent().unwrap_or(&file.placed);
        let nearest =
            (shared.iter()).filter_map(|s| folder.ancestors().find_map(|f| s.get(&Some(f))));
        let mut read = |project: &mut Project, part: &Found| {
            let xml = read_or_warn(&part.path, options, warnings);
            if let Some(Err(error)) = xml.map(|xml| project.read(&xml, &part.placed, folder)) {
                warnings.push(Warning::at(
                    WarningId::InvalidXml,
                    Location::line(part.path.as_path(), error.pos().row),
                    format!("not valid XML ({error}); its references are unknown until it is"),
                ));
                project.has_unknown_reference = true;
            }
        };
        for part in nearest
            .chain([file])
            .chain(package_lists.get(&Some(folder)))
        {
            read(&mut project, part);
        }
        for path in std::mem::take(&mut project.shared_items) {
            if let Some(part) = shared_items.get(&links::key(&path)) {
                read(&mut project, part);
            }
        }
        projects.push(project);
    }
    let real: Vec<_> = files.iter().map(|file| &*file.real).collect();
    project::link(&mut projects, &real);
    projects.push(Project::default());
    projects
}

fn read_or_warn(path: &Path, options: &CodeOptions, warnings: &mut Vec<Warning>) -> Option<String> {
    read_text_within(
        MAX_FILE_MEGABYTES,
        path,
        options.encodings.of(path),
        warnings,
    )
    .map_err(|error| {
        let problem = format!("passed over: {}", error.root_cause());
        warnings.push(Warning::at(
            WarningId::UnreadableFile,
            Location::file(path),
            problem,
        ));
    })
    .ok()
}
