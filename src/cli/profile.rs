//! `schemagloss profile`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;

use super::terminal::{self, quantity};
use super::{Outcome, pipeline};
use crate::compile;
use crate::config::{SourceFlags, SourceSettings};
use crate::model::{ObjectName, Schema, Table, TableKind};
use crate::mssql::{Connection, ConnectionString};
use crate::profile::{self, Journal, Options, Profile};
use crate::schema::Selection;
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

    /// Also save codes of up to three characters, and the spellings that go with a lookup's key
    #[arg(long)]
    values: bool,

    /// Also save three rows of this table, masked to their shape; repeat for more
    #[arg(long, value_name = "TABLE")]
    sample: Vec<String>,

    /// Do not repeat the --values and --sample that the old profile was made with
    #[arg(long)]
    reset: bool,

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

    /// Replace the file even if `profile` did not write it
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let config = args.sources.config.load()?;
    let mut sources = config.sources(&args.sources)?;
    // The old profile is what this run replaces, and not one of its inputs.
    let out = args.out.clone().or(sources.profile.take());
    sources.profile = None;
    // The flags choose among the configured tables. The others are needed, to keep their facts.
    (sources.include, sources.exclude) = config.table_patterns();
    let server = take_server(&mut sources)?;
    if args.dry_run {
        let old = out
            .as_deref()
            .map(|out| args.old_profile(out))
            .transpose()?
            .flatten();
        let tables = pipeline::compile(&sources)?.model.tables;
        let (readable, options) = args.options(&sources, tables, old.as_ref())?;
        terminal::print(&profile::script(&readable, &options))?;
        return Ok(Outcome::Done);
    }
    let server = server
        .context("profile reads a live database; pass --schema a connection string or env:NAME")?;
    let out = out
        .context("no file to write was given; pass --out, or set `profile` in the configuration")?;
    Profile::check_destination(&out, args.force)?;
    let old = args.old_profile(&out)?;
    let tables = pipeline::compile(&sources)?.model.tables;
    save(
        args,
        &sources,
        &args.with_limits(server),
        &tables,
        old,
        &out,
    )?;
    Ok(Outcome::Done)
}

fn save(
    args: &Args,
    sources: &SourceSettings,
    server: &ConnectionString,
    tables: &[Table],
    old: Option<Profile>,
    out: &Path,
) -> Result<()> {
    let (readable, options) = args.options(sources, tables.to_vec(), old.as_ref())?;
    let total = options.tables.len();
    let mut connection = Connection::new(server)?;
    let mut journal = Journal::open(out, server.to_string())?;
    let (started, spinner, mut warnings) = (Instant::now(), terminal::spinner(), Vec::new());
    let progress =
        |number, name: &ObjectName| spinner.set_message(format!("{number} of {total}: {name}"));
    let profile = profile::measure(
        &mut connection,
        &readable,
        &options,
        &mut journal,
        progress,
        &mut warnings,
    );
    drop(spinner);
    terminal::warnings(&warnings);
    let mut profile = profile?;
    compile::check_strict(sources, &warnings)?;
    let (profiled, left_out) = (profile.profiled_tables(), profile.left_out());
    let removed = old
        .map(|old| profile.take_over(old, tables))
        .unwrap_or_default();
    profile.write(out)?;
    if journal.resumed > 0 {
        let tables = quantity(journal.resumed, "table");
        terminal::note(format!("{tables} came from a run that stopped early"));
    }
    journal.close()?;

    let mut report = format!(
        "Profiled {} of {} in {server}\nQueries: {} in {:.1} s\nSaved to {}\n",
        profiled,
        quantity(total, "table"),
        connection.queries_sent(),
        started.elapsed().as_secs_f32(),
        out.display()
    );
    if let kept @ 1.. = profile.profiled_tables() - profiled {
        report += &format!("Kept from the old profile: {}\n", quantity(kept, "table"));
    }
    if !removed.is_empty() {
        report += &format!("Removed from the old profile: {}\n", removed.join(", "));
    }
    for (reason, columns) in &left_out {
        report += &format!("Left out ({}): {}\n", reason.label(), columns.join(", "));
    }
    if !left_out.is_empty() {
        report +=
            "To save a column's values all the same, give it `show_values = true` in the notes\n";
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

    /// A damaged profile is an error, unless this run reads every table again and so loses nothing.
    fn old_profile(&self, path: &Path) -> Result<Option<Profile>> {
        let is_whole = self.sources.include.is_empty() && self.sources.exclude.is_empty();
        match path.exists().then(|| Profile::read(path)).transpose() {
            Err(error) if is_whole => {
                terminal::note(format!("nothing is kept from the old profile: {error:#}"));
                Ok(None)
            }
            read => read,
        }
    }

    /// The tables that a query may touch, and what to read of them.
    fn options(
        &self,
        sources: &SourceSettings,
        tables: Vec<Table>,
        old: Option<&Profile>,
    ) -> Result<(Vec<Table>, Options)> {
        let (mut readable, mut warnings) = (
            Schema {
                tables,
                ..Schema::default()
            },
            Vec::new(),
        );
        Selection::new(&[], &self.sources.exclude)?.apply(&mut readable, &mut warnings);
        let mut chosen = readable.clone();
        chosen.tables.retain(|table| table.kind == TableKind::Table);
        Selection::new(&self.sources.include, &[])?.apply(&mut chosen, &mut warnings);
        terminal::warnings(&warnings);
        compile::check_strict(sources, &warnings)?;
        ensure!(
            !chosen.tables.is_empty(),
            "no table is left after --include and --exclude; check their patterns"
        );

        let sampled = |text: &String| {
            let table = Name::parse(text).and_then(|name| chosen.table(&name.object()));
            let table = table
                .with_context(|| format!("--sample {text} is no table; write schema.table"))?;
            Ok(table.name.clone())
        };
        let names = || chosen.tables.iter().map(|table| table.name.clone());
        let mut options = Options {
            max_rows: self.max_rows,
            tables: names().collect(),
            values: names().filter(|_| self.values).collect(),
            samples: self.sample.iter().map(sampled).collect::<Result<_>>()?,
        };
        if let Some(old) = old.filter(|_| !self.reset) {
            old.extend_options(&mut options);
        }
        Ok((readable.tables, options))
    }
}
