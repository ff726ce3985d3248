use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Writes the file in one step, so that a failure leaves the old one whole, or none.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    let replace = || -> Result<()> {
        let folder = path.parent().context("it names no file")?;
        fs::create_dir_all(folder)?;
        // Made as any other file is, so that it does not end up readable by its owner alone.
        let mut staged = tempfile::Builder::new().make_in(folder, |p| File::create_new(p))?;
        staged.as_file_mut().write_all(text.as_bytes())?;
        staged.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
