//! The command-line flags that several commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{
    Allowance, Config, DescriptionLength, Percent, Severity, Style, UnboundEnums, nearest_file,
};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Configuration")]
pub struct ConfigFlags {
    /// The configuration file [default: the nearest schemagloss.toml, here or above]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Read no configuration file
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,

    /// The encoding of files without a byte order mark, or of those that match a pattern;
    /// repeat for more [default: utf-8]
    #[arg(long, value_name = "NAME[:PATTERN]")]
    pub encoding: Vec<String>,
}

impl ConfigFlags {
    pub fn load(&self) -> Result<Config> {
        let path = match &self.config {
            None if !self.no_config => nearest_file()?,
            named => named.clone(),
        };
        Config::read(path, &self.encoding)
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Sources")]
pub struct CodeFlags {
    /// A folder of C# source; repeat for more
    #[arg(long = "code", value_name = "DIR")]
    pub folders: Vec<PathBuf>,

    /// Read test projects too
    #[arg(long)]
    pub include_tests: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Sources")]
pub struct SourceFlags {
    /// A script, a folder, a .sqlproj, a .dacpac, an EF Core model snapshot, a `pull` snapshot,
    /// a connection string or env:NAME; repeat for more
    #[arg(long, value_name = "SOURCE")]
    pub schema: Vec<String>,

    #[command(flatten)]
    pub code: CodeFlags,

    /// The value of a $(NAME) variable in scripts; repeat for more
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub variables: Vec<(String, String)>,

    /// Keep only the tables that match, such as 'sales.*'; repeat for more
    #[arg(long, value_name = "PATTERN")]
    pub include: Vec<String>,

    /// Leave out the tables that match, such as '*_old'; repeat for more
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,

    /// Give the labels in this language too, such as fr or pt-BR; repeat for more
    #[arg(long, value_name = "LANGUAGE")]
    pub languages: Vec<String>,

    /// List the stored procedures, as well as the functions
    #[arg(long)]
    pub procedures: bool,

    /// Rows that say what your own packages do with a value; repeat for more
    #[arg(long, value_name = "FILE")]
    pub library: Vec<PathBuf>,

    /// Notes that add to and correct what the sources say
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,

    /// Facts about the data, saved by `profile`
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,

    /// Fail on any warning
    #[arg(long)]
    pub strict: bool,

    /// A warning that --strict lets pass, everywhere or in some files; repeat for more
    #[arg(long, value_name = "ID[:PATTERN]")]
    pub allow: Vec<Allowance>,

    #[command(flatten)]
    pub config: ConfigFlags,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Artifacts")]
pub struct OutputFlags {
    /// The folder of the artifacts [default: out]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// The syntax of the prompt [default: ddl]
    #[arg(long)]
    pub style: Option<Style>,

    /// How much of the code's comments the prompt takes [default: short]
    #[arg(long, value_name = "LENGTH")]
    pub descriptions: Option<DescriptionLength>,

    /// Which enums that no column is known to hold the prompt lists [default: likely]
    #[arg(long, value_name = "WHICH")]
    pub unbound_enums: Option<UnboundEnums>,

    /// o200k_base, cl100k_base or a Hugging Face tokenizer.json [default: o200k_base]
    #[arg(long, value_name = "NAME|FILE")]
    pub tokenizer: Option<String>,

    /// Cut the least useful detail until the prompt fits
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,

    /// A folder of templates that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Gates")]
pub struct AuditFlags {
    /// Fail when fewer of the code-like columns than this are explained
    #[arg(long, value_name = "PERCENT")]
    pub min_coverage: Option<Percent>,

    /// Fail on a finding of this severity or above [default: warning with a baseline, else none]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,

    /// A file of accepted findings, which are left out of the report and the gates
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Switch a rule off; repeat for more
    #[arg(long, value_name = "RULE")]
    pub ignore: Vec<String>,
}

/// For the commands that read what `build` wrote.
#[derive(Args)]
pub struct BuiltFlags {
    /// The folder that `build` wrote [default: the configured output]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,

    #[command(flatten)]
    pub config: ConfigFlags,
}

impl BuiltFlags {
    pub fn folder(&self) -> Result<PathBuf> {
        match &self.from {
            Some(folder) => Ok(folder.clone()),
            None => Ok(self.config.load()?.out(&None)),
        }
    }
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected NAME=VALUE"),
    }
}
