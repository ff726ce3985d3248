//! `schemagloss path`

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::{Outcome, terminal};
use crate::config::{ConfigFlags, FILE_NAME};
use crate::model::slashed;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  git add \"$(schemagloss path out)\"")]
pub struct Args {
    what: Setting,

    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setting {
    /// The folder of the artifacts
    Out,
    /// The profile, or nothing when there is none
    Profile,
    /// The `pull` snapshot among the schema sources, or nothing when there is none
    Snapshot,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let config = args.config.load()?;
    let paths = match args.what {
        Setting::Out => vec![config.out(&None)],
        Setting::Profile => Vec::from_iter(config.profile()),
        Setting::Snapshot => config.snapshots(),
    };
    match &paths[..] {
        [] => {}
        [path] => terminal::print(&format!("{}\n", slashed(path)))?,
        _ => bail!("{FILE_NAME} has several snapshots under `schema`; name each one yourself"),
    }
    Ok(Outcome::Done)
}
