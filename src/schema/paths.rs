//! Paths, read and written alike on every system.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::same_name;
use crate::sources::real_path;

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

pub fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Finds a file by a path written on Windows: with either kind of slash, and in any case.
pub fn locate(folder: &Path, written: &str) -> Option<PathBuf> {
    if Path::new(written).is_absolute() && Path::new(written).is_file() {
        return Some(written.into());
    }
    let mut path = folder.to_owned();
    for part in written
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
    {
        if path.join(part).exists() {
            path.push(spelling(&path, part));
            continue;
        }
        let names = fs::read_dir(Path::new(".").join(&path))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        path.push(
            names
                .filter(|name| same_name(&name.to_string_lossy(), part))
                .min()?,
        );
    }
    path.is_file().then_some(path)
}

/// The name as the folder has it. Where case is ignored, another spelling would pass for another
/// file, and sort elsewhere.
fn spelling(folder: &Path, name: &str) -> OsString {
    let real = cfg!(not(target_os = "linux")).then(|| real_path(&folder.join(name)).ok());
    let real = real.flatten().unwrap_or_default();
    let own = real
        .file_name()
        .filter(|own| same_name(&own.to_string_lossy(), name));
    own.unwrap_or(name.as_ref()).to_owned()
}

/// The path below the folder, with `/` on any system.
pub fn relative(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    parts
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

pub fn is_within(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| real_path(path).ok();
    path.starts_with(folder)
        || (real(path).zip(real(folder))).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// The deepest folder that holds all of these files.
pub fn common_folder<'p>(files: impl IntoIterator<Item = &'p Path>) -> PathBuf {
    let mut files = files.into_iter();
    let mut folder = files.next().and_then(Path::parent).unwrap_or(Path::new(""));
    for file in files {
        let mut above = folder.ancestors();
        folder = (above.find(|above| file.starts_with(above))).unwrap_or(Path::new(""));
    }
    match folder.as_os_str().is_empty() {
        true => PathBuf::from("."),
        false => folder.to_owned(),
    }
}

/// The nearest folder with a project, since a source needs the classes around it.
pub fn project_folder(path: &Path) -> PathBuf {
    let own = if path.is_dir() { path } else { parent(path) };
    let has_project = |folder: &&Path| {
        let mut entries = Path::new(".")
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.any(|entry| has_extension(&entry.path(), "csproj"))
    };
    match own.ancestors().find(has_project) {
        Some(folder) if folder.as_os_str().is_empty() => PathBuf::from("."),
        found => found.unwrap_or(own).to_owned(),
    }
}
