//! `schemagloss check`

mod report;

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::{Outcome, pipeline, terminal};
use crate::artifacts::{self, Manifest};
use crate::config::{OutputFlags, SourceFlags};
use crate::drift::{self, ChangeKind};
use crate::link;
use crate::model::{ColumnName, Model};
use report::{Against, Comparison, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schemagloss check
  schemagloss check --against ../main/out --format markdown")]
pub struct Args {
    /// The target branch's artifacts: also fail when a stored value means something else than there
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,

    /// Allow a changed meaning in this table or column, whose rows were migrated; repeat for more
    #[arg(long, value_name = "TABLE[.COLUMN]", requires = "against")]
    accept: Vec<String>,

    /// Fail when the profile is more than this many days old
    #[arg(long, value_name = "DAYS")]
    max_profile_age: Option<u32>,

    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    sources: SourceFlags,

    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a pull request comment
    Markdown,
}

/// A build's model as `schema.json` has it, with its manifest.
type Build = (Model, Manifest);

pub fn run(args: &Args) -> Result<Outcome> {
    let config = args.sources.config.load()?;
    let sources = config.sources(&args.sources)?;
    let max_profile_age = args.max_profile_age.or(sources.max_profile_age);
    ensure!(
        max_profile_age.is_none() || sources.profile.is_some(),
        "a maximum age is set for the profile, but no profile is; pass --profile"
    );
    let folder = config.out(&args.output.out);
    let target = args.against.as_deref().map(read_target).transpose()?;
    let committed = read_committed(&folder)?;
    let rendered = pipeline::compile_and_render(&sources, &config.rendering(&args.output))?;
    let fresh = rendered.artifacts.read_back()?;

    // A team that commits no artifacts can still compare two branches.
    let files = match target.is_some() && !folder.exists() {
        true => None,
        false => {
            let manifest = committed.as_ref().map(|(_, manifest)| manifest);
            Some(drift::outdated_files(
                &folder,
                manifest,
                &rendered.artifacts,
            )?)
        }
    };
    let against = (args.against.as_deref().zip(target.as_ref()))
        .map(|(folder, target)| against(folder, compare(target, &fresh), &args.accept, &fresh.0))
        .transpose()?;
    let report = Report {
        config: config.path.clone(),
        folder,
        files,
        committed: committed.map(|committed| compare(&committed, &fresh)),
        against,
        stale_notes: rendered.compilation.reasoning.stale_notes,
        old_profile: (rendered.compilation.profile.zip(max_profile_age))
            .and_then(|(profile, days)| profile.older_than(days)),
    };
    match args.format {
        Format::Text => terminal::print(&report.text())?,
        Format::Markdown => terminal::print(&report.markdown())?,
        Format::Json => terminal::print_json(&report.json())?,
    }
    Ok(if report.passes() {
        Outcome::Done
    } else {
        Outcome::Failed
    })
}

fn read_build(folder: &Path) -> Result<Build> {
    Ok((artifacts::read_model(folder)?, Manifest::read(folder)?))
}

fn read_target(folder: &Path) -> Result<Build> {
    read_build(folder).context("--against takes a folder with the target branch's artifacts")
}

/// Artifacts that are missing, or that a merge has damaged, are simply out of date.
fn read_committed(folder: &Path) -> Result<Option<Build>> {
    artifacts::previous_manifest(folder, &mut Vec::new())?;
    Ok(read_build(folder).ok())
}

fn compare(old: &Build, new: &Build) -> Comparison {
    let mut changes = drift::compare(&old.0, &new.0);
    changes.extend(drift::changed_settings(&old.1, &new.1));
    Comparison {
        changes,
        tokens_before: old.1.prompt_tokens(),
        tokens_after: new.1.prompt_tokens(),
    }
}

fn against(
    folder: &Path,
    comparison: Comparison,
    accept: &[String],
    model: &Model,
) -> Result<Against> {
    let accepted = (accept.iter())
        .map(|name| link::find_table_or_column(&model.tables, name).context("in --accept"))
        .collect::<Result<Vec<_>>>()?;
    let is_named = |name: ColumnName| {
        accepted.iter().any(|(table, column)| {
            name.table == table.name && column.is_none_or(|column| name.column == column.name)
        })
    };
    // A view has no rows of its own, so it is migrated with the column that it shows.
    let source = |name: &ColumnName| {
        let view = model.tables.iter().find(|table| table.name == name.table)?;
        view.column(&name.column)?.passes_through.clone()
    };
    let is_accepted = |change: &&drift::Change| {
        let own = (change.table.as_ref().zip(change.column.as_ref())).map(|(t, c)| t.column(c));
        (iter::successors(own, source).take(model.tables.len())).any(is_named)
    };
    let changed = (comparison.changes.iter()).filter(|c| c.kind == ChangeKind::MeaningChanged);
    Ok(Against {
        folder: folder.to_owned(),
        unaccepted: changed.filter(|change| !is_accepted(change)).count(),
        comparison,
    })
}
