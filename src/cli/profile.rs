//! `schemagloss profile`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::value_parser;

use super::terminal::{self, quantity};
use super::{Outcome, pipeline};
use crate::compile;
use crate::config::{SourceFlags, SourceSettings};
use crate::model::{ObjectName, Table, TableKind};
use crate::mssql::{Connection, ConnectionString};
use crate::profile::{self, Journal, Options, Profile};
use crate::tsql::Name;

/// Stands in when the connection string asks to wait for ever.
const QUERY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(mut_arg("profile", |profile| profile.hide(true)))]
#[command(after_help = "Examples:
  schemagloss profile --schema env:SHOP_DB --code src --dry-run
  schemagloss profile --schema env:SHOP_DB --code src --values --out db/profile.json
  schemagloss build --schema db --code src --profile db/profile.json")]
pub struct Args {
    /// The profile to write [default: the configured `profile`]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Also save the values of columns that have few, and small lookup tables
    #[arg(long)]
    values: bool,

    /// Also save three rows of this table, masked to their shape; repeat for more
    #[arg(long, value_name = "TABLE")]
    sample: Vec<String>,

    /// The most rows to read from each table
    #[arg(long, value_name = "ROWS", default_value_t = 100_000, value_parser = value_parser!(u32).range(1..=i32::MAX.into()))]
    max_rows: u32,

    /// Give up on a query after this long [default: the Command Timeout, or 30]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u16).range(1..))]
    query_timeout: Option<u16>,

    /// Give up on a table that is locked for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    lock_timeout: u16,

    /// Print the SQL, and read no rows
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let config = args.sources.config.load()?;
    let mut sources = config.sources(&args.sources)?;
    // The old profile is what this run replaces, and not one of its inputs.
    let configured = sources.profile.take();
    let server = take_server(&mut sources)?;
    if args.dry_run {
        let tables = pipeline::compile(&sources)?.model.tables;
        terminal::print(&profile::script(&tables, &args.options(&tables)?))?;
        return Ok(Outcome::Done);
    }
    let server = server
        .context("profile reads a live database; pass --schema a connection string or env:NAME")?;
    let out = (args.out.clone().or(configured))
        .context("no file to write was given; pass --out, or set `profile` in the configuration")?;
    Profile::check_destination(&out)?;
    let tables = pipeline::compile(&sources)?.model.tables;
    save(args, &sources, &args.with_limits(server), &tables, &out)?;
    Ok(Outcome::Done)
}

fn save(
    args: &Args,
    sources: &SourceSettings,
    server: &ConnectionString,
    tables: &[Table],
    out: &Path,
) -> Result<()> {
    let options = args.options(tables)?;
    let total = tables.iter().filter(|t| t.kind == TableKind::Table).count();
    let mut connection = Connection::new(server)?;
    let mut journal = Journal::open(out, server.to_string())?;
    let (started, spinner, mut warnings) = (Instant::now(), terminal::spinner(), Vec::new());
    let progress =
        |number, name: &ObjectName| spinner.set_message(format!("{number} of {total}: {name}"));
    let profile = profile::measure(
        &mut connection,
        tables,
        &options,
        &mut journal,
        progress,
        &mut warnings,
    );
    drop(spinner);
    terminal::warnings(&warnings);
    let profile = profile?;
    compile::check_strict(sources, &warnings)?;
    profile.write(out)?;
    if journal.resumed > 0 {
        let tables = quantity(journal.resumed, "table");
        terminal::note(format!("{tables} came from a run that stopped early"));
    }
    journal.close()?;

    let mut report = format!(
        "Profiled {} of {} in {server}\nQueries: {} in {:.1} s\nSaved to {}\n",
        profile.profiled_tables(),
        quantity(total, "table"),
        connection.queries_sent(),
        started.elapsed().as_secs_f32(),
        out.display()
    );
    for (reason, columns) in profile.left_out() {
        report += &format!("Left out ({}): {}\n", reason.label(), columns.join(", "));
    }
    terminal::print(&report)
}

/// The one live source, which is then the only source: only it knows which columns are masked.
fn take_server(sources: &mut SourceSettings) -> Result<Option<ConnectionString>> {
    let mut servers = Vec::new();
    for (source, argument) in compile::schema_sources(sources)?
        .iter()
        .zip(&sources.schema)
    {
        servers.extend(source.server()?.map(|server| (server, argument.clone())));
    }
    if servers.len() > 1 {
        bail!(
            "profile reads one database, and --schema names {}",
            servers.len()
        );
    }
    Ok(servers.pop().map(|(server, argument)| {
        sources.schema = vec![argument];
        server
    }))
}

impl Args {
    fn with_limits(&self, mut server: ConnectionString) -> ConnectionString {
        let seconds = |seconds: u16| Duration::from_secs(seconds.into());
        let chosen = self.query_timeout.map(seconds).or(server.query_timeout);
        server.query_timeout = Some(chosen.unwrap_or(QUERY_TIMEOUT));
        server.lock_timeout = Some(seconds(self.lock_timeout));
        server
    }

    fn options(&self, tables: &[Table]) -> Result<Options> {
        let sampled = |text: &String| {
            let name = Name::parse(text).map(|name| name.object());
            let is_named =
                |table: &&Table| name.as_ref().is_some_and(|name| table.name.matches(name));
            let table = tables
                .iter()
                .filter(|t| t.kind == TableKind::Table)
                .find(is_named);
            let table = table
                .with_context(|| format!("--sample {text} is no table; write schema.table"))?;
            Ok(table.name.clone())
        };
        Ok(Options {
            max_rows: self.max_rows,
            values: self.values,
            samples: self.sample.iter().map(sampled).collect::<Result<_>>()?,
        })
    }
}
