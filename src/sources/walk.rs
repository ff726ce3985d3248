//! Finds the files under a `--code` folder that may matter.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::{TextFormat, real_path};
use crate::model::{Warning, WarningId};

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    CSharp,
    /// Describes the database as it once was.
    Migration,
    /// The model as of one migration: large, and without enums.
    GeneratedModel,
    /// The same for the current model.
    ModelSnapshot,
    Mapping,
    View,
    /// May give the views below it their namespaces.
    WebConfig,
    Project,
    Packages,
    SharedProperties,
    SharedTargets,
    /// A shared project's list of files.
    SharedItems,
    /// What the application shows its users.
    Texts(TextFormat),
}

pub struct Found {
    /// As the user would write it.
    pub path: PathBuf,
    /// Absolute, with the links below the folder left as they are. It decides the file's project.
    pub placed: PathBuf,
    /// With every link followed.
    pub real: PathBuf,
    /// How many names its path has below the folder.
    pub depth: usize,
    pub kind: FileKind,
}

pub fn find_files(folder: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<Found>> {
    let root = real_path(folder).with_context(|| {
        let folder = folder.display();
        format!("cannot open {folder}; --code takes a folder with the application's C#")
    })?;
    let mut found = Vec::new();
    // The real path of each folder around the entry, which spares asking for that of every file.
    let mut around: Vec<PathBuf> = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|e| !is_build_folder(e)) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if loses_nothing(&error) => continue,
            Err(error) => {
                warnings.push(Warning::new(
                    WarningId::UnreadableFile,
                    format!("{error}; it was passed over"),
                ));
                continue;
            }
        };
        around.truncate(entry.depth());
        let real = || match around.last().filter(|_| !entry.path_is_symlink()) {
            Some(parent) => Ok(parent.join(entry.file_name())),
            None => real_path(entry.path())
                .with_context(|| format!("cannot follow the link {}", entry.path().display())),
        };
        if entry.file_type().is_dir() {
            around.push(real()?);
        } else if let Some(kind) = kind_of(entry.path()).filter(|_| entry.file_type().is_file()) {
            found.push(Found {
                placed: root.join(entry.path().strip_prefix(folder)?),
                real: real()?,
                depth: entry.depth(),
                path: entry.into_path(),
                kind,
            });
        }
    }
    if !(found.iter()).any(|file| matches!(file.kind, FileKind::CSharp | FileKind::Migration)) {
        bail!(
            "no C# files in {}; point --code at the folder with the application's .csproj or \
             .sln, or leave it out to compile the schema alone",
            folder.display()
        );
    }
    Ok(found)
}

/// A link back to a folder that is being read, or a broken link to a file that would not be.
fn loses_nothing(error: &walkdir::Error) -> bool {
    let is_other_file = |path: &Path| {
        path.is_symlink() && !path.is_dir() && path.extension().is_some() && kind_of(path).is_none()
    };
    error.loop_ancestor().is_some() || error.path().is_some_and(is_other_file)
}

fn is_build_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || matches!(&*name, "bin" | "obj" | "node_modules"))
}

fn kind_of(path: &Path) -> Option<FileKind> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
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
        () if ends(".cshtml") || ends(".razor") => FileKind::View,
        () if ends(".csproj") => FileKind::Project,
        () if ends(".projitems") => FileKind::SharedItems,
        () if name == "web.config" => FileKind::WebConfig,
        () if name == "packages.config" => FileKind::Packages,
        () if name == "directory.build.props" => FileKind::SharedProperties,
        () if name == "directory.build.targets" => FileKind::SharedTargets,
        () => FileKind::Texts(TextFormat::of(&name, path)?),
    })
}
