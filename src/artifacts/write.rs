//! Replaces the artifacts in a folder, so that a build that fails leaves the old ones whole.

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use ignore::gitignore::Gitignore;
use rustc_hash::FxHashSet;

use super::{Artifacts, FRAGMENTS, Folder, MANIFEST};
use crate::model::{Location, Warning, WarningId};
use crate::sources::{Batch, Lock, STAGING, check_ownership, create_folder};

const GITIGNORE: &str = ".gitignore";

/// How many files a build touched.
#[derive(Debug, Clone, Copy, Default)]
pub struct Written {
    pub changed: usize,
    pub removed: usize,
}

/// `force` replaces files that no build is known to have written.
pub fn write(
    path: &Path,
    artifacts: &Artifacts,
    force: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Written> {
    create_folder(path)?;
    let _lock = take_over(path).with_context(|| format!("cannot write to {}", path.display()))?;
    // Another build may have written here since this one started.
    let folder = Folder::survey(path);
    if !force {
        folder.check_version()?;
    }
    let leftovers = folder.leftovers(artifacts);
    // Where case is ignored, a leftover's path may be that of a current file, which goes with it.
    let going = FxHashSet::from_iter(leftovers.iter().map(|old| old.path.to_lowercase()));
    let mut changed = Vec::new();
    for (name, text) in artifacts.files().chain([(MANIFEST, &*artifacts.manifest)]) {
        let file = path.join(name);
        let is_same = file.is_file() && fs::read(&file).is_ok_and(|bytes| bytes == text.as_bytes());
        if !is_same || going.contains(&name.to_lowercase()) {
            let is_own = |old: &str| old == text || folder.owns(name, old);
            check_ownership(&file, "build", force, is_own)?;
            changed.push((file, text));
        }
    }

    let (mut batch, mut removed) = (Batch::default(), 0);
    // So removal comes first.
    for leftover in leftovers {
        let file = path.join(&leftover.path);
        if leftover.is_own || force {
            batch.remove(&file);
            removed += 1;
        } else {
            let message = "this looks like the fragment of a table that is gone, but no build is \
                           known to have written it; delete it, or move it out of the folder";
            warnings.push(Warning::at(
                WarningId::StrayFile,
                Location::file(file),
                message,
            ));
        }
    }
    for (file, text) in &changed {
        batch.write(file, text.as_bytes())?;
    }
    ignore_manifest(&path.join(GITIGNORE), &mut batch)?;
    batch.commit()?;
    Ok(Written {
        changed: changed.len(),
        removed,
    })
}

/// Adds a line to the file, unless it already speaks of the manifest or is not ours to change.
fn ignore_manifest(file: &Path, batch: &mut Batch) -> Result<()> {
    let mut bytes = match fs::symlink_metadata(file) {
        Err(_) => Vec::new(),
        Ok(found) if !found.is_file() || found.permissions().readonly() => return Ok(()),
        Ok(_) if !Gitignore::new(file).0.matched(MANIFEST, false).is_none() => return Ok(()),
        Ok(_) => fs::read(file).with_context(|| format!("cannot read {}", file.display()))?,
    };
    let end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
    if bytes.last().is_some_and(|last| *last != b'\n') {
        bytes.extend(end.bytes());
    }
    let lines =
        format!("# Every build changes it, so it would conflict in merges.{end}/{MANIFEST}{end}");
    bytes.extend(lines.bytes());
    batch.write(file, &bytes)
}

/// Waits for any other build into the folder.
fn take_over(folder: &Path) -> io::Result<Lock> {
    let lock = Lock::wait_for(folder)?;
    clear_staged(folder)?;
    clear_staged(&folder.join(FRAGMENTS))?;
    Ok(lock)
}

/// A build that was killed leaves its staged files behind.
fn clear_staged(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(STAGING) {
            match entry.file_type()?.is_dir() {
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
    }
    Ok(())
}
