//! `schemagloss completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    schemagloss completions powershell | Out-String | Invoke-Expression\n  \
    source <(schemagloss completions bash)")]
pub struct Args {
    /// The shell that will run the script
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "schemagloss", &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(Outcome::Done)
}
