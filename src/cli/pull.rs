//! `schemagloss pull`

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::terminal::{self, quantity};
use crate::compile;
use crate::config::SourceFlags;
use crate::model::TableKind;
use crate::schema::snapshot;

#[derive(clap::Args)]
#[command(mut_arg("folders", |code| code.hide(true)), mut_arg("include_tests", |tests| tests.hide(true)))]
#[command(mut_arg("profile", |profile| profile.hide(true)), mut_arg("notes", |notes| notes.hide(true)))]
#[command(mut_arg("procedures", |procedures| procedures.hide(true)))]
#[command(after_help = "Examples:
  schemagloss pull --schema env:SHOP_DB --out db/schema.json
  schemagloss build --code src --schema db/schema.json")]
pub struct Args {
    /// The snapshot to write, with a name that ends in .json
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Replace the file even if `pull` did not write it
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    snapshot::check_destination(&args.out, args.force)?;
    let config = args.sources.config.load()?;
    let mut sources = config.sources(&args.sources)?;
    // Any build from the snapshot may ask for them.
    sources.procedures = true;

    let mut warnings = Vec::new();
    let spinner = terminal::spinner().with_message("Reading the schema");
    let schema = compile::schema_alone(&sources, &mut warnings);
    drop(spinner);
    terminal::warnings(&warnings);
    let schema = schema?;

    let of_kind = |kind| schema.tables.iter().filter(|t| t.kind == kind).count();
    let columns = schema.tables.iter().map(|table| table.columns.len()).sum();
    let counts = [
        quantity(of_kind(TableKind::Table), "table"),
        quantity(of_kind(TableKind::View), "view"),
        quantity(columns, "column"),
        quantity(schema.procedures.len(), "procedure"),
    ];
    snapshot::write(&args.out, schema)?;
    terminal::print(&format!(
        "Saved {} to {}\n",
        counts.join(", "),
        args.out.display()
    ))?;
    Ok(Outcome::Done)
}
