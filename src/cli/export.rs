//! `schemagloss export`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use percent_encoding::percent_decode_str;

use super::Outcome;
use super::terminal::{self, Format, quantity};
use crate::artifacts::Recorded;
use crate::config::BuiltFlags;
use crate::export::{self, Subject};
use crate::sources::{Batch, check_ownership, read_unicode, replace_file};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schemagloss export --to dbt --out models/sources.yml
  schemagloss export --to bird --database shop --out bird")]
pub struct Args {
    /// The other tool's format
    #[arg(long, value_name = "FORMAT")]
    to: Target,

    /// The file to write, or the folder for bird [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,

    /// The name of the database, for dbt, m-schema and bird
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    database: Option<String>,

    /// The form of m-schema [default: json when --out ends in .json, else text]
    #[arg(long)]
    format: Option<Format>,

    /// Replace what is at --out even if `export` did not write it
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    built: BuiltFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    /// A re-runnable script that adds the meanings to MS_Description
    Descriptions,
    /// dbt sources, with tests for enums and foreign keys
    Dbt,
    /// M-Schema, as text or JSON
    MSchema,
    /// A folder in the layout of the BIRD benchmark
    Bird,
}

pub fn run(args: &Args) -> Result<Outcome> {
    ensure!(
        args.format.is_none() || args.to == Target::MSchema,
        "only m-schema has two forms; leave out --format"
    );
    let folder = args.built.folder()?;
    let built = Recorded::read(&folder)?;
    let length = built.settings_or_default(&folder)?.descriptions;
    let subject = Subject::new(&built.model, length, args.database.as_deref());
    let mut warnings = Vec::from_iter(subject.lost_terms().filter(|_| args.to != Target::Dbt));
    match args.to {
        Target::Descriptions => args.emit(&export::description_script(&subject, &mut warnings)?)?,
        Target::Dbt => args.emit(&export::dbt(&subject)?)?,
        Target::MSchema if args.wants_json() => args.emit(&export::m_schema_json(&subject)?)?,
        Target::MSchema => args.emit(&export::m_schema_text(&subject))?,
        Target::Bird => {
            let out = args
                .out
                .as_ref()
                .context("bird is a folder of files; name one with --out")?;
            let files = export::bird(&subject, &mut warnings)?;
            save_bird(out, &files, args.force)?;
            terminal::note(format_args!(
                "wrote {} in {}",
                quantity(files.len(), "file"),
                out.display()
            ));
        }
    }
    terminal::warnings(&warnings);
    Ok(Outcome::Done)
}

/// The old index says which of the folder's descriptions an export wrote.
fn save_bird(out: &Path, files: &[(String, String)], force: bool) -> Result<()> {
    let text_of = |path: &Path| path.is_file().then(|| read_unicode(path).ok())?;
    let old = text_of(&out.join(export::BIRD_INDEX)).and_then(|text| export::bird_tables(&text));
    let is_listed = |path: &Path| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let table =
            percent_decode_str(stem.split('~').next().unwrap_or_default()).decode_utf8_lossy();
        old.iter()
            .flat_map(|(_, tables)| tables)
            .any(|own| *own == table)
    };
    for (name, new) in files {
        let path = out.join(name);
        check_ownership(&path, "export", force, |text| {
            match name == export::BIRD_INDEX {
                true => old.is_some(),
                false => text == new || (is_listed(&path) && export::is_bird_description(text)),
            }
        })?;
    }
    let mut batch = Batch::default();
    // The description of a table that is gone, or now hidden, goes with it.
    let is_current = |name: &str| files.iter().any(|(own, _)| own == name);
    let folder = old.as_ref().map(|(id, _)| export::bird_descriptions(id));
    if let Some(folder) =
        folder.filter(|folder| files.iter().any(|(name, _)| name.starts_with(folder)))
    {
        for entry in fs::read_dir(out.join(&folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let (name, path) = (entry.file_name(), entry.path());
            if !is_current(&format!("{folder}/{}", name.display()))
                && is_listed(&path)
                && path.extension().is_some_and(|extension| extension == "csv")
                && text_of(&path).is_some_and(|text| export::is_bird_description(&text))
            {
                batch.remove(&path);
            }
        }
    }
    for (name, text) in files {
        batch.write(&out.join(name), text.as_bytes())?;
    }
    batch.commit()
}

impl Args {
    fn wants_json(&self) -> bool {
        let extension = self.out.as_deref().and_then(Path::extension);
        let is_named_json = extension.is_some_and(|name| name.eq_ignore_ascii_case("json"));
        self.format
            .map_or(is_named_json, |format| format == Format::Json)
    }

    fn emit(&self, text: &str) -> Result<()> {
        let Some(path) = &self.out else {
            return terminal::print(text);
        };
        check_ownership(path, "export", self.force, |old| {
            old == text || export::is_export(old)
        })?;
        // Without the mark, SSMS and sqlcmd read a file in the system's code page.
        let needs_mark = self.to == Target::Descriptions && !text.is_ascii();
        let mark = if needs_mark { "\u{feff}" } else { "" };
        replace_file(path, &format!("{mark}{text}"))
    }
}
