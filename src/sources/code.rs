//! Finds an application's C# and mapping files, and the project of each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::project::{self, Project};
use super::text::{Encoding, read_text_within};
use crate::model::{Location, Warning};

const MAX_FILE_MEGABYTES: u64 = 32;
const TEST_USINGS: [&str; 3] = [
    "using Xunit;",
    "using NUnit.Framework;",
    "using Microsoft.VisualStudio.TestTools.UnitTesting;",
];

pub struct CodeOptions {
    pub encoding: &'static Encoding,
    /// Also reads test projects, migrations, and files that their project does not compile.
    pub include_tests: bool,
}

#[derive(Debug, Default)]
pub struct Codebase {
    /// The last stands for the files outside every project.
    pub projects: Vec<Project>,
    pub files: Vec<SourceFile>,
    /// `.edmx` and `.hbm.xml`.
    pub mapping_files: Vec<SourceFile>,
    /// EF Core's, which are parsed only if they are needed.
    pub model_snapshots: Vec<SourceFile>,
}

#[derive(Debug)]
pub struct SourceFile {
    pub path: Arc<Path>,
    pub project: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    CSharp,
    /// Describes the database as it once was.
    Migration,
    /// The model as of one migration: large, and without enums.
    GeneratedModel,
    /// The same for the current model.
    ModelSnapshot,
    Mapping,
    Project,
    SharedProperties,
    SharedTargets,
}

struct Found {
    path: PathBuf,
    canonical: PathBuf,
    kind: FileKind,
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
    let mut seen = FxHashSet::default();
    found.retain(|file| seen.insert(file.canonical.clone()));

    let (mut projects, project_files) = read_projects(&found, options, warnings);
    let by_folder: FxHashMap<_, _> = (project_files.iter().enumerate().rev())
        .filter_map(|(at, file)| Some((file.parent()?, at)))
        .collect();
    let outside = projects.len();
    projects.push(Project::default());

    let wanted = found.iter().filter_map(|file| {
        let mut folders = file.canonical.ancestors();
        let (project, inside) = folders
            .find_map(|f| Some((*by_folder.get(f)?, file.canonical.strip_prefix(f).ok()?)))
            .unwrap_or((outside, &file.canonical));
        let is_wanted = match file.kind {
            FileKind::CSharp => options.include_tests || projects[project].ships(inside),
            FileKind::Mapping | FileKind::ModelSnapshot => {
                options.include_tests || !projects[project].is_test()
            }
            FileKind::Migration => options.include_tests,
            _ => false,
        };
        is_wanted.then_some((file, project))
    });
    let read: Vec<_> = (wanted.collect::<Vec<_>>().into_par_iter())
        .map(|(file, project)| {
            let mut warnings = Vec::new();
            let text = read_or_warn(&file.path, options, &mut warnings);
            (file, project, text, warnings)
        })
        .collect();

    let mut codebase = Codebase {
        projects,
        ..Codebase::default()
    };
    for (file, project, text, file_warnings) in read {
        warnings.extend(file_warnings);
        let Some(text) = text else { continue };
        if project == outside && !options.include_tests && is_test(&text) {
            continue;
        }
        let list = match file.kind {
            FileKind::Mapping => &mut codebase.mapping_files,
            FileKind::ModelSnapshot => &mut codebase.model_snapshots,
            _ => &mut codebase.files,
        };
        let path = file.path.as_path().into();
        list.push(SourceFile {
            path,
            project,
            text,
        });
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

fn find_files(folder: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<Found>> {
    let root = folder.canonicalize().with_context(|| {
        let folder = folder.display();
        format!("cannot open {folder}; --code takes a folder with the application's C#")
    })?;
    let mut found = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|e| !is_build_folder(e)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let Some(kind) = kind_of(&entry.file_name().to_string_lossy()) else {
                    continue;
                };
                let canonical = root.join(entry.path().strip_prefix(folder)?);
                let path = entry.into_path();
                found.push(Found {
                    path,
                    canonical,
                    kind,
                });
            }
            Ok(_) => {}
            Err(error) => warnings.push(Warning::new(format!("{error}; it was passed over"))),
        }
    }
    if !found.iter().any(|file| file.kind == FileKind::CSharp) {
        bail!(
            "no C# files in {}; point --code at the folder with the application's .csproj or \
             .sln, or leave it out to compile the schema alone",
            folder.display()
        );
    }
    Ok(found)
}

fn is_build_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || matches!(&*name, "bin" | "obj" | "node_modules"))
}

fn kind_of(file_name: &str) -> Option<FileKind> {
    let name = file_name.to_lowercase();
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    let is_timestamped = digits >= 14 && name[digits..].starts_with('_');
    let ends = |suffix| name.ends_with(suffix);
    Some(match () {
        () if name.starts_with('.') => return None,
        () if ends("contextmodelsnapshot.cs") => FileKind::ModelSnapshot,
        () if is_timestamped && ends(".designer.cs") => FileKind::GeneratedModel,
        () if is_timestamped && ends(".cs") => FileKind::Migration,
        () if ends(".cs") => FileKind::CSharp,
        () if ends(".edmx") || ends(".hbm.xml") => FileKind::Mapping,
        () if ends(".csproj") => FileKind::Project,
        () if name == "directory.build.props" => FileKind::SharedProperties,
        () if name == "directory.build.targets" => FileKind::SharedTargets,
        () => return None,
    })
}

/// The projects, and the canonical file of each.
fn read_projects(
    found: &[Found],
    options: &CodeOptions,
    warnings: &mut Vec<Warning>,
) -> (Vec<Project>, Vec<PathBuf>) {
    let of_kind = |kind| found.iter().filter(move |file| file.kind == kind);
    let mut projects = Vec::new();
    for file in of_kind(FileKind::Project) {
        let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut project = Project::named(name.into_owned());
        let folder = file.canonical.parent().unwrap_or(&file.canonical);
        let shared = [FileKind::SharedProperties, FileKind::SharedTargets].map(|kind| {
            let mut above = folder.ancestors();
            above.find_map(|above| of_kind(kind).find(|f| f.canonical.parent() == Some(above)))
        });
        for part in shared.into_iter().flatten().chain([file]) {
            let xml = read_or_warn(&part.path, options, warnings);
            if let Some(Err(error)) = xml.map(|xml| project.read(&xml, folder)) {
                warnings.push(Warning::at(
                    Location::line(part.path.as_path(), error.pos().row),
                    format!("not valid XML ({error}); its references are unknown until it is"),
                ));
                project.references.push(PathBuf::new());
            }
        }
        projects.push(project);
    }
    let files: Vec<_> = of_kind(FileKind::Project)
        .map(|file| file.canonical.clone())
        .collect();
    project::link(&mut projects, &files);
    (projects, files)
}

fn read_or_warn(path: &Path, options: &CodeOptions, warnings: &mut Vec<Warning>) -> Option<String> {
    read_text_within(MAX_FILE_MEGABYTES, path, options.encoding, warnings)
        .map_err(|error| {
            let problem = format!("passed over: {}", error.root_cause());
            warnings.push(Warning::at(Location::file(path), problem));
        })
        .ok()
}

fn is_test(text: &str) -> bool {
    let mut lines = text.lines();
    lines.any(|line| TEST_USINGS.contains(&line.trim()))
}
