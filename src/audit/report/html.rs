//! One page that needs no network. It is complete without its script, which searches and sorts.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use rayon::prelude::*;
use serde::Serialize;

use super::Published;
use crate::audit::coverage::Counts;
use crate::audit::{Audit, SourceLines, Subject, TableExplanation};
use crate::config::RenderSettings;
use crate::render::{Renderer, Scope};

#[derive(Serialize)]
struct Page<'a> {
    audit: Published<'a>,
    tables: Vec<PageTable<'a>>,
    prompt_tokens: usize,
    tokenizer: &'a str,
    style: &'static str,
    script: &'static str,
}

#[derive(Serialize)]
struct PageTable<'a> {
    #[serde(flatten)]
    explanation: TableExplanation,
    /// Views have none.
    counts: Option<&'a Counts>,
    tokens: usize,
}

pub fn html(
    audit: &Audit,
    subject: &Subject,
    lines: &SourceLines,
    rendering: &RenderSettings,
) -> Result<String> {
    let renderer = Renderer::new(rendering)?;
    let whole = Scope::whole(subject.model);
    let costs = (subject.model.tables.par_iter())
        .map(|table| Ok(renderer.fragment(&whole.only(vec![table]))?.tokens))
        .collect::<Result<Vec<_>>>()?;
    let mut coverage = audit.coverage.tables.iter();
    let tables = subject
        .model
        .tables
        .iter()
        .zip(costs)
        .map(|(table, tokens)| {
            let explanation = TableExplanation::new(subject, lines, table);
            let covered = if explanation.is_view {
                None
            } else {
                coverage.next()
            };
            PageTable {
                explanation,
                counts: covered.map(|table| &table.counts),
                tokens,
            }
        });
    let page = Page {
        audit: Published::new(audit),
        tables: tables.collect(),
        prompt_tokens: renderer.prompt(&whole, None)?.0.tokens,
        tokenizer: renderer.tokenizer.name(),
        style: include_str!("page/audit.css"),
        script: include_str!("page/audit.js"),
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.add_filter("thousands", |number: u64| {
        indicatif::HumanCount(number).to_string()
    });
    environment.add_filter("sentence", super::prose::sentence);
    Ok(environment.render_str(include_str!("page/audit.html"), Serde(&page))? + "\n")
}
