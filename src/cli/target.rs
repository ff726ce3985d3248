//! The target branch's artifacts, which `check` compares with and `build` takes a ledger from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::terminal;
use crate::artifacts::Recorded;
use crate::config::Config;
use crate::model::{Warning, WarningId, slashed};
use crate::sources::Commit;

#[derive(clap::Args)]
#[group(id = "target", multiple = false)]
pub struct TargetFlags {
    /// The folder of the target branch's artifacts
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,

    /// The target branch or commit, whose artifacts are read from git
    #[arg(long, value_name = "REVISION")]
    against_ref: Option<String>,
}

pub struct Target {
    /// The folder or the revision.
    pub name: String,
    /// `None` for a commit that has no artifacts yet.
    pub build: Option<Recorded>,
    /// Our own artifacts descend from a commit's. A folder may hold any build.
    pub is_commit: bool,
}

impl TargetFlags {
    /// `out` is the flag that overrides the configured folder.
    pub fn read(&self, config: &Config, out: &Option<PathBuf>) -> Result<Option<Target>> {
        match (&self.against, &self.against_ref) {
            (Some(folder), _) => in_folder(folder).map(Some),
            (None, Some(revision)) => in_commit(revision, config, out).map(Some),
            (None, None) => Ok(None),
        }
    }
}

fn in_folder(folder: &Path) -> Result<Target> {
    let build = Recorded::read(folder)
        .context("--against takes a folder with the target branch's artifacts")?;
    Ok(Target {
        name: slashed(folder),
        build: Some(build),
        is_commit: false,
    })
}

fn in_commit(revision: &str, config: &Config, out: &Option<PathBuf>) -> Result<Target> {
    let commit = Commit::find(config.folder(), revision)?;
    // The change that is being checked may move the folder.
    let configuration = config.path.as_deref().map(|path| commit.text(path));
    let own =
        (configuration.transpose()?.flatten()).and_then(|text| config.out_according_to(&text));
    let folder = config.out(out);
    let mut build = None;
    for folder in out.iter().chain(&own).chain([&folder]) {
        if build.is_none() {
            build =
                Recorded::in_commit(&commit, folder).with_context(|| format!("in {revision}"))?;
        }
    }
    if build.is_none() {
        let message = format!(
            "{revision} has no artifacts in {}, so there is nothing to compare with; commit them",
            folder.display()
        );
        terminal::warnings(&[Warning::new(WarningId::NothingCompared, message)]);
    }
    Ok(Target {
        name: revision.to_owned(),
        build,
        is_commit: true,
    })
}
