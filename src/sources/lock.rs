//! Makes the programs that write to one folder take turns.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::busy::patiently;

/// A file of its own, since on Windows nobody else can read a locked one.
const LOCK: &str = ".schemagloss-lock";

/// The lock on a folder. Dropping it deletes its file. Where the file system has no locks, the
/// program goes on without one.
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    pub fn wait_for(folder: &Path) -> io::Result<Self> {
        Ok(Self::take(folder, |file| {
            file.lock().map_err(TryLockError::Error)
        })?)
    }

    /// Fails with `WouldBlock` when another program has it.
    pub fn try_for(folder: &Path) -> Result<Self, TryLockError> {
        Self::take(folder, File::try_lock)
    }

    fn take(
        folder: &Path,
        lock: impl Fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, TryLockError> {
        let path = folder.join(LOCK);
        let mut options = File::options();
        // Not truncated: on Windows a lock also forbids changes to the file.
        options.write(true).create(true).truncate(false);
        loop {
            let file = patiently(|| options.open(&path)).map_err(TryLockError::Error)?;
            let is_locked = match lock(&file) {
                Err(TryLockError::WouldBlock) => return Err(TryLockError::WouldBlock),
                result => result.is_ok(),
            };
            // The program that we waited for has deleted its file, and a third may hold a new one.
            let held = Handle::from_file(file).map_err(TryLockError::Error)?;
            if !is_locked || Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // If it cannot be removed now, the next program takes it over.
        let _ = fs::remove_file(&self.path);
    }
}
