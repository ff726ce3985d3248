//! The JSON files that we write for users to commit, and read back.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{check_format_version, read_text};

/// Reads a file that `schemagloss <command>` wrote, in format `supported` or an older one.
pub fn read_json<T: DeserializeOwned>(path: &Path, command: &str, supported: u32) -> Result<T> {
    let shown = path.display();
    let damaged = || format!("{shown} is damaged; save it again with `schemagloss {command}`");
    let mut undecodable = Vec::new();
    let text = read_text(path, encoding_rs::UTF_8, &mut undecodable)?;
    ensure!(
        undecodable.is_empty(),
        "{shown} is not valid UTF-8; save it again with `schemagloss {command}`"
    );
    let outline: Value = serde_json::from_str(&text).with_context(damaged)?;
    let version = outline["format_version"]
        .as_u64()
        .filter(|_| outline["written_by"] == written_by(command))
        .with_context(|| format!("{shown} was not written by `schemagloss {command}`"))?;
    check_format_version(path, version.try_into().unwrap_or(u32::MAX), supported)?;
    // Parsed again, since only errors in text have a line.
    serde_json::from_str(&text).with_context(damaged)
}

/// Fails when the path holds something other than a file of this command's, even a damaged one.
pub fn check_replaceable(path: &Path, command: &str) -> Result<()> {
    if path.exists() {
        let text = read_text(path, encoding_rs::UTF_8, &mut Vec::new())?;
        ensure!(
            text.trim().is_empty() || text.contains(&format!("\"{}\"", written_by(command))),
            "{} was not written by `schemagloss {command}`; delete it, or choose another --out",
            path.display()
        );
    }
    Ok(())
}

/// The `written_by` of a file, which tells our kinds of file from each other and from any other.
pub fn written_by(command: &str) -> String {
    format!("schemagloss {command}")
}

/// Replaces the file in one step, so that a failure leaves the old one whole.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let replace = || -> Result<()> {
        let folder = path.parent().context("it names no file")?;
        fs::create_dir_all(folder)?;
        // Made as any other file is, so that it does not end up readable by its owner alone.
        let mut staged = tempfile::Builder::new().make_in(folder, |p| fs::File::create_new(p))?;
        staged.write_all((serde_json::to_string_pretty(value)? + "\n").as_bytes())?;
        staged.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
