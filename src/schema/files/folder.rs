//! The files below a folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::model::{Location, Warning, WarningId};
use crate::sources::real_path;

const BUILD_OUTPUT: [&str; 3] = ["bin", "obj", "node_modules"];

/// Every file below the folder, sorted, but for hidden ones and build output.
pub fn list(folder: &Path, warnings: &mut Vec<Warning>) -> Vec<PathBuf> {
    let wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        entry.depth() == 0 || !(name.starts_with('.') || BUILD_OUTPUT.contains(&name.as_str()))
    };
    let mut seen_folders = FxHashSet::default();
    // Links may lead to one folder by many routes.
    let mut first_visit = |entry: &DirEntry| {
        !entry.file_type().is_dir()
            || real_path(entry.path()).is_ok_and(|path| seen_folders.insert(path))
    };
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| wanted(entry) && first_visit(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Err(error) if error.loop_ancestor().is_none() => warnings.push(Warning::at(
                WarningId::UnreadableFile,
                Location::file(error.path().unwrap_or(folder)),
                format!("passed over, since it cannot be read: {error}"),
            )),
            _ => {}
        }
    }
    files
}
