//! The one way that files are written: whole or not at all, and over nothing but our own.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf, Prefix};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use super::busy::patiently;
use super::read_text;

/// Starts the name of a file that waits to be renamed into place.
pub const STAGING: &str = ".schemagloss-staging";
const MAX_LINKS: usize = 40;

/// Fails when the path holds something that `schemagloss <command>` must not replace.
///
/// `is_own` gets the file's text, with `\n` line ends.
pub fn check_ownership(
    path: &Path,
    command: &str,
    force: bool,
    is_own: impl FnOnce(&str) -> bool,
) -> Result<()> {
    let shown = path.display();
    ensure!(
        !path.is_dir(),
        "{shown} is a folder; move it, or name another path"
    );
    if force || !path.is_file() || file_behind(path)?.is_none() {
        return Ok(());
    }
    let text = read_text(path, encoding_rs::UTF_8, &mut Vec::new())?;
    ensure!(
        text.trim().is_empty() || is_own(&text),
        "{shown} was not written by `schemagloss {command}`; name another path, \
         or pass --force to replace it"
    );
    ensure!(
        !fs::metadata(path)?.permissions().readonly(),
        "{shown} is read-only; make it writable, or pass --force to replace it"
    );
    Ok(())
}

/// Writes the file in one step, so that a failure leaves the old one whole, or none.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    if file_behind(path)?.is_none() {
        let stream = File::options().append(true).open(path);
        return (stream.and_then(|mut stream| stream.write_all(text.as_bytes())))
            .with_context(|| cannot_write(path));
    }
    let mut batch = Batch::default();
    batch.write(path, text.as_bytes())?;
    batch.commit()
}

/// Changes to several files, of which all are made or none.
#[derive(Default)]
pub struct Batch {
    /// Each file with its staged content, or with none if it is to go.
    steps: Vec<(PathBuf, Option<TempPath>)>,
}

impl Batch {
    /// A symbolic link stays, and the file that it leads to is replaced.
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let file = file_behind(path)?
            .with_context(|| format!("{} is not a regular file; move it", path.display()))?;
        create_folder(folder_of(&file))?;
        let staged = stage(&file, bytes).with_context(|| cannot_write(path))?;
        self.steps.push((file, Some(staged)));
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) {
        self.steps.push((path.to_owned(), None));
    }

    /// Makes the changes in the order that they were asked for, and takes them back if one fails.
    pub fn commit(self) -> Result<()> {
        let mut copies = Vec::new();
        // Nothing can fail after the last step, so it needs no copy.
        for (path, _) in &self.steps[..self.steps.len().saturating_sub(1)] {
            let copy = path
                .is_file()
                .then(|| stage(path, &patiently(|| fs::read(path))?));
            let copy = copy.transpose().with_context(|| cannot_write(path))?;
            copies.push((path.clone(), copy));
        }
        for (done, (path, staged)) in self.steps.into_iter().enumerate() {
            if let Err(error) = put(&path, staged) {
                for (path, copy) in copies.into_iter().take(done).rev() {
                    // The first failure is the one to report.
                    let _ = put(&path, copy);
                }
                return Err(error).with_context(|| cannot_write(&path));
            }
        }
        Ok(())
    }
}

/// With the folders above it.
pub fn create_folder(folder: &Path) -> Result<()> {
    let nearest = (folder.ancestors()).find(|path| path.symlink_metadata().is_ok());
    if let Some(obstacle) = nearest.filter(|path| !path.is_dir()) {
        let what = match obstacle.exists() {
            true => "a file",
            false => "a symbolic link that leads nowhere",
        };
        bail!(
            "{} is {what}, where a folder is needed; move it, or name another path",
            obstacle.display()
        );
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Where the path's links lead. `None` for a device, a pipe or a file that the shell has opened.
fn file_behind(path: &Path) -> Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(None);
    }
    let mut file = path.to_owned();
    for _ in 0..MAX_LINKS {
        if is_stream(&file) {
            return Ok(None);
        }
        match fs::read_link(&file) {
            Ok(target) => file = folder_of(&file).join(target),
            Err(_) => return Ok(Some(file)),
        }
    }
    bail!("{} is a loop of symbolic links; remove it", path.display())
}

/// As `/dev/fd/3` is, or on Windows `NUL` and `\\.\pipe\name`.
fn is_stream(path: &Path) -> bool {
    let whole = path::absolute(path).unwrap_or_default();
    match whole.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.to_string_lossy().ends_with(':'))
        }
        _ => whole.starts_with("/dev/fd") || whole.starts_with("/proc/self/fd"),
    }
}

/// A file beside `path`, with its permissions. It is deleted unless it is put in place.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // Made as any other file is, so that a new one does not end up readable by its owner alone.
    let mut staged = (tempfile::Builder::new().prefix(STAGING))
        .make_in(folder_of(path), |name| File::create_new(name))?;
    if let Ok(old) = fs::metadata(path) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged.into_temp_path())
}

fn put(path: &Path, staged: Option<TempPath>) -> io::Result<()> {
    let Some(mut staged) = staged else {
        let removed = despite_read_only(path, || fs::remove_file(path));
        return removed.or_else(|error| match error.kind() {
            ErrorKind::NotFound => Ok(()),
            _ => Err(error),
        });
    };
    // On Windows, `persist` takes no long path, and cannot replace a file that is being read.
    despite_read_only(path, || fs::rename(&staged, path))?;
    staged.disable_cleanup(true);
    Ok(())
}

/// Windows neither replaces nor removes a read-only file, and TFVC makes every file one.
fn despite_read_only(path: &Path, change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let permissions = cfg!(windows).then(|| Some(path.symlink_metadata().ok()?.permissions()));
    let Some(before) = permissions.flatten().filter(Permissions::readonly) else {
        return patiently(change);
    };
    let mut writable = before.clone();
    #[expect(clippy::permissions_set_readonly_false, reason = "it warns of Unix")]
    writable.set_readonly(false);
    fs::set_permissions(path, writable)?;
    patiently(change).inspect_err(|_| _ = fs::set_permissions(path, before))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_fails_at_its_end_is_taken_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        for name in ["changed", "removed"] {
            fs::write(path(name), "old").unwrap();
        }
        let mut batch = Batch::default();
        batch.remove(&path("removed"));
        for name in ["changed", "added", "blocked"] {
            batch.write(&path(name), b"new").unwrap();
        }
        fs::create_dir(path("blocked")).unwrap();

        assert!(batch.commit().is_err());
        for name in ["changed", "removed"] {
            assert_eq!(fs::read_to_string(path(name)).unwrap(), "old");
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
