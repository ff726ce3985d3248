//! The public Rust API. Everything that it does not name is private and free to change.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::artifacts::Built;
use crate::compile;
use crate::config::{Config, OutputFlags, SourceFlags, Style};
use crate::link::{self, Linker};
use crate::lint::{Lint, Linter};
use crate::query;
use crate::render::{Counted, CutReport, Renderer, Scope, Tokenizer};

/// What to compile, and how to render it. Each setting overrides the configuration file.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    sources: SourceFlags,
    output: OutputFlags,
}

impl Options {
    /// No sources and no configuration file: none is looked for.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a `schemagloss.toml`, which can hold every setting that `build` has.
    pub fn config(mut self, file: impl Into<PathBuf>) -> Self {
        self.sources.config.config = Some(file.into());
        self
    }

    /// Adds a folder of C# source.
    pub fn code(mut self, folder: impl Into<PathBuf>) -> Self {
        self.sources.code.folders.push(folder.into());
        self
    }

    /// Adds a schema source: a path, a connection string or `env:NAME`.
    pub fn schema(mut self, source: impl Into<String>) -> Self {
        self.sources.schema.push(source.into());
        self
    }

    /// Adds a file of rows that say what your own packages do with a value.
    pub fn library(mut self, file: impl Into<PathBuf>) -> Self {
        self.sources.library.push(file.into());
        self
    }

    /// Reads a notes file, which adds to and corrects what the sources say.
    pub fn notes(mut self, file: impl Into<PathBuf>) -> Self {
        self.sources.notes = Some(file.into());
        self
    }

    /// Sets the syntax of prompts.
    pub fn style(mut self, style: Style) -> Self {
        self.output.style = Some(style);
        self
    }

    /// Counts with `o200k_base`, `cl100k_base` or the Hugging Face `tokenizer.json` at this path.
    pub fn tokenizer(mut self, name_or_path: impl Into<String>) -> Self {
        self.output.tokenizer = Some(name_or_path.into());
        self
    }
}

/// A database's schema with its meanings. Threads can share one.
pub struct Database {
    built: Built,
    linker: Linker,
    warnings: Vec<String>,
}

impl Database {
    /// Reads the sources, as `schemagloss build` does, and writes nothing.
    ///
    /// This blocks, and a live source starts a runtime of its own, so call it outside async tasks.
    pub fn compile(options: &Options) -> Result<Self, Error> {
        let config = Config::read(options.sources.config.config.clone(), &[])?;
        let rendering = config.rendering(&options.output);
        Tokenizer::preload(&rendering.tokenizer);
        let mut warnings = Vec::new();
        let mut compilation =
            compile::compile(&config.sources(&options.sources)?, &mut warnings, &|_| {})?;
        let faults = query::save(&compilation.queries, &mut compilation.model)?;
        if !faults.is_empty() {
            let lines = Vec::from_iter(faults.iter().map(ToString::to_string));
            return Err(Error(lines.join("\n")));
        }
        let built = Built {
            model: compilation.model,
            renderer: Renderer::new(&rendering)?,
        };
        Ok(Self::new(
            built,
            warnings.iter().map(ToString::to_string).collect(),
        ))
    }

    /// Reads a folder that `schemagloss build` wrote, and renders as that build did.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(Built::load(folder.as_ref())?, Vec::new()))
    }

    fn new(built: Built, warnings: Vec<String>) -> Self {
        Self {
            linker: Linker::default(),
            built,
            warnings,
        }
    }

    /// What compiling passed over or could not read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The system prompt for the whole database, cut to fit `budget` tokens if one is given.
    pub fn prompt(&self, budget: Option<usize>) -> Result<Prompt, Error> {
        self.render(&Scope::whole(&self.built.model), budget)
    }

    /// A line for each table, for a model to choose tables from.
    pub fn catalog(&self) -> Result<Prompt, Error> {
        let catalog = self
            .built
            .renderer
            .catalog(&Scope::whole(&self.built.model))?;
        Ok(self.counted(catalog, &[]))
    }

    /// These tables and those that join them. Names may be written as a model writes them.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Selection<'_>, Error> {
        Ok(Selection {
            database: self,
            chosen: self.linker.by_names(&self.built.model, names)?,
        })
    }

    /// At most `limit` tables for a question, picked with no model call.
    pub fn select_for_question(&self, question: &str, limit: usize) -> Selection<'_> {
        Selection {
            database: self,
            chosen: self.linker.by_question(&self.built.model, question, limit),
        }
    }

    /// Checks a query against the meanings, with no database.
    pub fn lint(&self, sql: &str) -> Lint {
        Linter::new(&self.built.model).check(sql).into()
    }

    fn render(&self, scope: &Scope, budget: Option<usize>) -> Result<Prompt, Error> {
        let (prompt, cuts) = self.built.renderer.prompt(scope, budget)?;
        Ok(self.counted(prompt, &cuts))
    }

    fn counted(&self, Counted { text, tokens }: Counted, cuts: &[CutReport]) -> Prompt {
        Prompt {
            text,
            tokens,
            tokenizer: self.built.renderer.tokenizer.name().to_owned(),
            cuts: cuts.iter().map(CutReport::to_string).collect(),
        }
    }
}

/// Some of a database's tables.
pub struct Selection<'a> {
    database: &'a Database,
    chosen: link::Selection,
}

impl Selection<'_> {
    /// As `schema.name`, best first. Empty when no word of a question is in the schema.
    pub fn tables(&self) -> Vec<String> {
        link::table_names(&self.database.built.model, &self.chosen.tables)
    }

    /// The tables that were not named, and were added to join those that were.
    pub fn added(&self) -> Vec<String> {
        link::table_names(&self.database.built.model, &self.chosen.connection.added)
    }

    /// The system prompt for these tables, cut to fit `budget` tokens if one is given.
    pub fn prompt(&self, budget: Option<usize>) -> Result<Prompt, Error> {
        let scope = self.chosen.scope(&self.database.built.model);
        self.database.render(&scope, budget)
    }
}

/// Text for a model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// Ready to send.
    pub text: String,
    /// The size of the text.
    pub tokens: usize,
    /// What counted the tokens.
    pub tokenizer: String,
    /// What was given up to fit the budget.
    pub cuts: Vec<String>,
}

/// A failure, whose message names the cause and the remedy.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}
