//! The tables that a run has finished, kept beside the profile until the run ends.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::file::TableProfile;
use super::plan::TablePlan;
use crate::sources::read_bytes;

/// Older work is done again.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(24);
/// As for the profile that it becomes.
const MAX_MEGABYTES: u64 = 200;

/// One line of the journal.
#[derive(Serialize, Deserialize)]
struct Entry<T> {
    key: Vec<u8>,
    started_at: Timestamp,
    table: T,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    database: String,
    entries: HashMap<Vec<u8>, Entry<TableProfile>>,
    started_at: Timestamp,
    /// How many tables came from an earlier run.
    pub resumed: usize,
}

impl Journal {
    /// `database` says which one is being read, so that no other's tables are taken.
    pub fn open(profile: &Path, database: String) -> Result<Self> {
        let path = profile.with_added_extension("partial");
        let file = open_for_appending(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let bytes = read_bytes(&path, MAX_MEGABYTES)
            .with_context(|| format!("cannot read {}, which may be deleted", path.display()))?;
        let now = Timestamp::from_second(Timestamp::now().as_second())?;
        // A line that an interruption cut short is one more table to read again.
        let entries = (bytes.split(|&byte| byte == b'\n'))
            .filter_map(|line| serde_json::from_slice::<Entry<_>>(line).ok())
            .filter(|entry| now.duration_since(entry.started_at) < MAX_AGE)
            .map(|entry| (entry.key.clone(), entry))
            .collect();
        Ok(Self {
            path,
            file,
            database,
            entries,
            started_at: now,
            resumed: 0,
        })
    }

    /// Deletes the journal, once the profile is saved.
    pub fn close(self) -> Result<()> {
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }

    /// When the oldest part of the profile was read.
    pub(super) fn started_at(&self) -> Timestamp {
        self.started_at
    }

    pub(super) fn take(&mut self, plan: &TablePlan) -> Option<TableProfile> {
        let entry = self.entries.remove(&self.key(plan))?;
        self.started_at = self.started_at.min(entry.started_at);
        self.resumed += 1;
        Some(entry.table)
    }

    pub(super) fn record(&mut self, plan: &TablePlan, table: &TableProfile) -> Result<()> {
        let entry = Entry {
            key: self.key(plan),
            started_at: self.started_at,
            table,
        };
        let line = format!("\n{}", serde_json::to_string(&entry)?);
        (self.file.write_all(line.as_bytes()))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Changes with the table and the options, so values never outlive the flag that asked for them.
    fn key(&self, plan: &TablePlan) -> Vec<u8> {
        Sha256::digest(format!("{} {plan:?}", self.database)).to_vec()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            // An empty journal that stays behind does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn open_for_appending(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    (File::options().read(true).append(true).create(true)).open(path)
}
