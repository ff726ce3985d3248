//! `schemagloss select`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use rayon::prelude::*;
use serde::Serialize;

use super::Outcome;
use super::chat::ChatFlags;
use super::terminal::{self, Format, quantity};
use crate::artifacts::Built;
use crate::chat::{Client, Message, Request};
use crate::config::BuiltFlags;
use crate::link::{Linker, Selection, catalog_prompt, table_names};
use crate::render::CutReport;
use crate::sources::read_unicode;

#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("wanted").required(true).args(["tables", "question", "questions"])),
    after_help = "Examples:
  schemagloss select Users Products
  schemagloss select --question \"How many active partners are there?\" --format json
  schemagloss select --question \"Сколько у нас партнёров?\" --base-url URL --model NAME",
    mut_arg("model", |model| model.conflicts_with("tables").help("Have this model pick the tables from the catalog"))
)]
pub struct Args {
    /// Tables, in any case, with or without schema or brackets; or a model's whole reply
    #[arg(value_name = "TABLE")]
    tables: Vec<String>,

    /// Pick the tables for this question, by its words or with --model
    #[arg(long, value_name = "TEXT")]
    question: Option<String>,

    /// A file with a question on each line; prints a JSON object on a line for each
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,

    /// The most tables to pick for a question
    #[arg(
        long,
        value_name = "COUNT",
        default_value = "10",
        conflicts_with = "tables"
    )]
    limit: NonZeroUsize,

    /// Cut the least useful detail until the prompt fits
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,

    /// Text is the prompt alone; JSON adds its tables and tokens
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    built: BuiltFlags,

    #[command(flatten)]
    chat: ChatFlags,
}

const NO_MATCH: &str = "no word of the question is in the schema";
const REMEDY: &str = "name the tables, pass --model, or add `synonyms` to the notes";

#[derive(Serialize)]
struct Reply {
    tables: Vec<String>,
    added: Vec<String>,
    passed_over: Vec<String>,
    tokens: usize,
    tokenizer: String,
    cuts: Vec<CutReport>,
    /// `None` when there is no table.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let built = Built::load(&args.built.folder()?)?;
    let (model, linker) = (&built.model, Linker::default());
    let client = args
        .chat
        .model
        .as_ref()
        .map(|_| args.chat.client())
        .transpose()?;
    let pick = |question: &str| match &client {
        Some(client) => ask(client, &built, &linker, question, args.limit.get()),
        None => Ok(linker.by_question(model, question, args.limit.get())),
    };
    if let Some(path) = &args.questions {
        answer_file(path, args, &built, &pick)?;
        return Ok(Outcome::Done);
    }
    let selection = match &args.question {
        Some(question) => pick(question)?,
        None => linker.by_names(model, &args.tables)?,
    };
    ensure!(!selection.tables.is_empty(), "{NO_MATCH}; {REMEDY}");
    let reply = Reply::new(&built, &selection, args.budget)?;
    for part in &reply.passed_over {
        terminal::note(format_args!("passed over {part}"));
    }
    match args.format {
        Format::Json => terminal::print_json(&reply)?,
        Format::Text => {
            terminal::print(reply.prompt.as_deref().unwrap_or_default())?;
            reply.report(&selection.doubts(model));
        }
    }
    Ok(Outcome::Done)
}

fn ask(
    client: &Client,
    built: &Built,
    linker: &Linker,
    question: &str,
    limit: usize,
) -> Result<Selection> {
    let reply = client.send(&Request {
        system: &catalog_prompt(&built.model, &built.renderer, limit)?,
        messages: &[Message::User(question.to_owned())],
        ..Request::default()
    })?;
    if let Some(reason) = &reply.cut_short {
        terminal::warning(format_args!(
            "the model's reply was cut short ({reason}), and may lack tables"
        ));
    }
    Ok(linker
        .by_reply(&built.model, &reply.text, limit)
        .unwrap_or_else(|| {
            terminal::warning(format_args!(
                "the model named no table for \"{question}\", so its words pick them"
            ));
            linker.by_question(&built.model, question, limit)
        }))
}

fn answer_file(
    path: &Path,
    args: &Args,
    built: &Built,
    pick: &(impl Fn(&str) -> Result<Selection> + Sync),
) -> Result<()> {
    let text = read_unicode(path)?;
    let questions: Vec<(&str, usize)> = (text.lines().zip(1..))
        .filter(|(line, _)| !line.trim().is_empty())
        .collect();
    if questions.is_empty() {
        let path = path.display();
        terminal::warning(format_args!(
            "{path} has no questions; write one on each line"
        ));
    }
    let answer = |&(question, _): &(&str, usize)| {
        pick(question)
            .and_then(|selection| Reply::new(built, &selection, args.budget))
            .with_context(|| format!("for \"{question}\""))
    };
    let replies: Vec<Reply> = questions.par_iter().map(answer).collect::<Result<_>>()?;
    let mut lines = String::new();
    for ((question, line), reply) in questions.iter().zip(&replies) {
        if reply.tables.is_empty() {
            terminal::warning(format_args!(
                "{}:{line}: \"{question}\" has no prompt, since {NO_MATCH}; {REMEDY}",
                path.display()
            ));
        }
        lines += &(serde_json::to_string(reply)? + "\n");
    }
    terminal::print(&lines)
}

impl Reply {
    fn new(built: &Built, selection: &Selection, budget: Option<usize>) -> Result<Self> {
        let mut reply = Self {
            tables: table_names(&built.model, &selection.tables),
            added: table_names(&built.model, &selection.connection.added),
            passed_over: selection.passed_over.clone(),
            tokens: 0,
            tokenizer: built.renderer.tokenizer.name().to_owned(),
            cuts: Vec::new(),
            prompt: None,
        };
        if !reply.tables.is_empty() {
            let scope = selection.scope(&built.model);
            let (prompt, cuts) = built.renderer.prompt(&scope, budget)?;
            (reply.tokens, reply.cuts, reply.prompt) = (prompt.tokens, cuts, Some(prompt.text));
        }
        Ok(reply)
    }

    fn report(&self, doubts: &[String]) {
        if !self.added.is_empty() {
            terminal::note(format_args!(
                "added {} to join the others",
                self.added.join(", ")
            ));
        }
        doubts.iter().for_each(terminal::note);
        for cut in &self.cuts {
            terminal::note(format_args!("cut to fit the budget: {cut}"));
        }
        let (tables, tokens) = (
            quantity(self.tables.len(), "table"),
            quantity(self.tokens, "token"),
        );
        terminal::note(format_args!("{tables}, {tokens} in {}", self.tokenizer));
    }
}
