//! `schemagloss export`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::Outcome;
use super::terminal::{self, Format, quantity};
use crate::artifacts::{self, Manifest};
use crate::config::BuiltFlags;
use crate::export::{self, Subject};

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
    let subject = Subject {
        length: Manifest::read(&folder)?.descriptions,
        model: &artifacts::read_model(&folder)?,
        database: args.database.as_deref(),
    };
    let mut warnings = Vec::new();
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
            for (path, text) in &files {
                terminal::save(&out.join(path), text)?;
            }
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

impl Args {
    fn wants_json(&self) -> bool {
        let extension = self.out.as_deref().and_then(Path::extension);
        let is_named_json = extension.is_some_and(|name| name.eq_ignore_ascii_case("json"));
        self.format
            .map_or(is_named_json, |format| format == Format::Json)
    }

    fn emit(&self, text: &str) -> Result<()> {
        match &self.out {
            // Without the mark, SSMS and sqlcmd read a file in the system's code page.
            Some(path) if self.to == Target::Descriptions && !text.is_ascii() => {
                terminal::save(path, &format!("\u{feff}{text}"))
            }
            Some(path) => terminal::save(path, text),
            None => terminal::print(text),
        }
    }
}
