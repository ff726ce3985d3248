//! `schemagloss serve`

use anyhow::Result;

use super::Outcome;
use crate::config::BuiltFlags;
use crate::mcp;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  schemagloss serve --from out")]
pub struct Args {
    #[command(flatten)]
    built: BuiltFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    mcp::serve(args.built.folder()?)?;
    Ok(Outcome::Done)
}
