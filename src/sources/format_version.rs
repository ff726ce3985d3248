use std::path::Path;

use anyhow::{Result, ensure};

/// Refuses a file of ours that was written in a newer format than this program knows.
pub fn check_format_version(path: &Path, found: u64, supported: u32) -> Result<()> {
    ensure!(
        found <= supported.into(),
        "{} has format version {found}, and this schemagloss reads up to {supported}; \
         install a newer schemagloss",
        path.display()
    );
    Ok(())
}
