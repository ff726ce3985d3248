//! `schemagloss audit`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use super::{Outcome, pipeline, terminal};
use crate::audit::disclosure::{Files, disclosed};
use crate::audit::{Audit, Baseline, SourceLines, Subject, report, rule_named};
use crate::compile::schema_sources;
use crate::config::{AuditFlags, AuditSettings, Config, OutputFlags, SourceFlags, SourceSettings};
use crate::render::Tokenizer;
use crate::schema::Source;
use crate::sources::{check_ownership, replace_file};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schemagloss audit
  schemagloss audit --disclosure
  schemagloss audit --format html --output audit.html
  schemagloss audit --baseline audit-baseline.json --update-baseline
  schemagloss audit --baseline audit-baseline.json --min-coverage 80")]
pub struct Args {
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Write the report to this file, in UTF-8
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The most findings and tables that text and Markdown list; 0 lists them all
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    limit: usize,

    /// In place of findings, list all row text and comment text that the artifacts hold, with its origin
    #[arg(long, conflicts_with_all = ["update_baseline", "min_coverage", "fail_on", "baseline", "ignore"])]
    disclosure: bool,

    /// Accept every finding, by saving it in the baseline
    #[arg(long)]
    update_baseline: bool,

    /// Replace the report's or the baseline's file even if it holds something else
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    gates: AuditFlags,

    #[command(flatten)]
    sources: SourceFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Csv,
    /// For code scanning
    Sarif,
    /// One page that needs no network
    Html,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let config = args.sources.config.load()?;
    let mut sources = config.sources(&args.sources)?;
    let settings = config.audit(&args.gates);
    check_destinations(args, &settings)?;
    if args.disclosure {
        return disclose(args, &sources);
    }
    for name in &settings.ignore {
        rule_named(name)?;
    }
    ensure!(
        settings.baseline.is_some() || !args.update_baseline,
        "--update-baseline needs a file; pass --baseline FILE, or set `baseline` under [audit]"
    );
    let to_read = settings
        .baseline
        .as_deref()
        .filter(|_| !args.update_baseline);
    let baseline = to_read.map(Baseline::read).transpose()?;

    if matches!(args.format, Format::Html) {
        Tokenizer::preload(&config.rendering(&OutputFlags::default()).tokenizer);
    }
    sources.lists_queries = true;
    let compilation = pipeline::compile(&sources)?;
    let profile = compilation.profile.as_ref();
    let subject = Subject::new(&compilation.model, &compilation.reasoning, profile);
    let mut audit = Audit::run(&subject, &settings.ignore);
    let updated = update_baseline(args, &settings, &audit)?;
    if let Some(baseline) = baseline.or(updated) {
        baseline.apply(&mut audit);
    }

    let report = render(args, &config, &sources, &subject, &audit)?;
    match &args.output {
        Some(path) => replace_file(path, &report)?,
        None => terminal::print(&report)?,
    }
    let failures = audit.failures(&settings);
    failures.iter().for_each(terminal::failure);
    Ok(if failures.is_empty() {
        Outcome::Done
    } else {
        Outcome::Failed
    })
}

fn disclose(args: &Args, sources: &SourceSettings) -> Result<Outcome> {
    let render = match args.format {
        Format::Text => report::disclosure::text,
        Format::Markdown => report::disclosure::markdown,
        Format::Json => report::disclosure::json,
        Format::Csv => report::disclosure::csv,
        Format::Sarif | Format::Html => {
            bail!("--disclosure is a list; choose text, markdown, json or csv")
        }
    };
    let compilation = pipeline::compile(sources)?;
    let subject = Subject::new(&compilation.model, &compilation.reasoning, None);
    let files = Files {
        notes: sources.notes.as_deref(),
        profile: sources.profile.as_deref(),
    };
    let report = render(&disclosed(&subject, &files))?;
    match &args.output {
        Some(path) => replace_file(path, &report)?,
        None => terminal::print(&report)?,
    }
    Ok(Outcome::Done)
}

/// Both are checked before either is written.
fn check_destinations(args: &Args, settings: &AuditSettings) -> Result<()> {
    if let Some(path) = &args.output {
        ensure!(
            settings.baseline.as_ref() != Some(path),
            "{} is the baseline; name another file for the report",
            path.display()
        );
        check_ownership(path, "audit", args.force, report::is_report)?;
    }
    let updated = settings.baseline.as_ref().filter(|_| args.update_baseline);
    updated.map_or(Ok(()), |path| Baseline::check_destination(path, args.force))
}

fn update_baseline(
    args: &Args,
    settings: &AuditSettings,
    audit: &Audit,
) -> Result<Option<Baseline>> {
    let Some(path) = settings.baseline.as_ref().filter(|_| args.update_baseline) else {
        return Ok(None);
    };
    let baseline = Baseline::of(audit);
    baseline.write(path)?;
    let findings = terminal::quantity(audit.findings.len(), "finding");
    terminal::note(format!("saved {findings} in {}", path.display()));
    Ok(Some(baseline))
}

fn render(
    args: &Args,
    config: &Config,
    sources: &SourceSettings,
    subject: &Subject,
    audit: &Audit,
) -> Result<String> {
    let limit = if args.limit == 0 {
        usize::MAX
    } else {
        args.limit
    };
    Ok(match args.format {
        Format::Text => report::text(audit, limit, config.path.as_deref()),
        Format::Markdown => report::markdown(audit, limit),
        Format::Json => report::json(audit)?,
        Format::Csv => report::csv(audit)?,
        Format::Sarif => report::sarif(audit, anchor(config, sources)?.as_deref())?,
        Format::Html => {
            let rendering = config.rendering(&OutputFlags::default());
            report::html(
                audit,
                subject,
                &SourceLines::new(sources.code.encodings.clone()),
                &rendering,
            )?
        }
    })
}

/// Code scanning wants a file for every finding, and a column with no member has none of its own.
fn anchor(config: &Config, sources: &SourceSettings) -> Result<Option<PathBuf>> {
    let paths = schema_sources(sources)?
        .into_iter()
        .filter_map(|source| match source {
            Source::Path(path) => Some(path),
            _ => None,
        });
    let candidates = paths
        .chain(sources.notes.clone())
        .chain(config.path.clone());
    Ok(candidates.min_by_key(|path| !path.is_file()))
}
