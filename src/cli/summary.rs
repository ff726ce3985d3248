//! What `build` prints.

use std::cmp::Reverse;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::pipeline::Rendered;
use super::terminal::{escaped, quantity, thousands};
use crate::artifacts::{self, Written};
use crate::config::{Config, Style, UnboundEnums};
use crate::model::{Column, Model, TableKind, Warning, slashed};
use crate::render::{CutReport, Renderer, Scope, is_described};

const COSTLIEST_SHOWN: usize = 5;
/// The compact style is worth a mention if it saves this many tokens, and a quarter of the prompt.
const MIN_COMPACT_SAVING: usize = 1000;

#[derive(Serialize)]
pub struct Summary {
    config: Option<String>,
    code: Vec<String>,
    code_files: usize,
    enums: usize,
    schema: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage,
    unbound_enums: Unbound,
    tokenizer: String,
    tokens: Tokens,
    costliest_tables: Vec<TableCost>,
    cuts: Vec<CutReport>,
    out: String,
    files_changed: usize,
    files_removed: usize,
    warnings: usize,
}

/// Columns are those of tables: a view's mostly repeat them.
#[derive(Serialize)]
struct Coverage {
    tables: usize,
    views: usize,
    columns: usize,
    columns_with_meaning: usize,
    columns_with_enum: usize,
    columns_with_value_list: usize,
    columns_with_description: usize,
}

/// The enums that no column is known to hold.
#[derive(Serialize)]
struct Unbound {
    /// Those that head for the database.
    likely: usize,
    /// Those that the artifacts list.
    listed: usize,
}

#[derive(Serialize)]
struct Tokens {
    prompt: usize,
    /// The part of the prompt that comments from the code take, unless a budget cut it.
    code_descriptions: Option<usize>,
    /// The prompt in the compact style, where that is much smaller.
    #[serde(skip_serializing_if = "Option::is_none")]
    compact_prompt: Option<usize>,
    catalog: usize,
    fragments: usize,
    schema_json: usize,
}

#[derive(Serialize)]
struct TableCost {
    table: String,
    tokens: usize,
}

impl Summary {
    pub fn new(
        config: &Config,
        rendered: &Rendered,
        out: &Path,
        written: Written,
        warnings: &[Warning],
    ) -> Result<Self> {
        let Rendered {
            compilation,
            renderer,
            artifacts,
            ..
        } = rendered;
        let (model, inputs) = (&compilation.model, &compilation.inputs);
        let mut costs: Vec<_> = (model.tables.iter().zip(&artifacts.fragments))
            .map(|(table, (_, fragment))| TableCost {
                table: table.name.to_string(),
                tokens: fragment.tokens,
            })
            .collect();
        let whole = Scope::whole(model);
        let (code_descriptions, compact_prompt) = match artifacts.cuts.is_empty() {
            true => rayon::join(
                || Some(renderer.description_cost(&whole, &artifacts.prompt)),
                || much_smaller_compact(renderer, &whole, artifacts.prompt.tokens),
            ),
            false => (None, None),
        };
        let tokens = Tokens {
            prompt: artifacts.prompt.tokens,
            code_descriptions: code_descriptions.transpose()?,
            compact_prompt,
            catalog: artifacts.catalog.tokens,
            fragments: costs.iter().map(|cost| cost.tokens).sum(),
            schema_json: artifacts.schema.tokens,
        };
        costs.sort_by_key(|cost| Reverse(cost.tokens));
        costs.truncate(COSTLIEST_SHOWN);
        Ok(Self {
            config: config.path.as_deref().map(slashed),
            code: inputs
                .code_folders
                .iter()
                .map(|path| slashed(path))
                .collect(),
            code_files: inputs.code_files,
            enums: compilation.reasoning.enums.len(),
            schema: inputs.schema_sources.clone(),
            coverage: Coverage::of(model),
            unbound_enums: Unbound::of(model, renderer.unbound_enums),
            tokenizer: renderer.tokenizer.name().to_owned(),
            tokens,
            costliest_tables: costs,
            cuts: artifacts.cuts.clone(),
            out: slashed(out),
            files_changed: written.changed,
            files_removed: written.removed,
            warnings: inputs.warning_count + warnings.len(),
        })
    }

    fn source_rows(&self) -> Vec<(&str, String)> {
        let Coverage {
            tables,
            views,
            columns,
            ..
        } = self.coverage;
        let code = match &self.code[..] {
            [] => "none: pass --code to explain coded columns".to_owned(),
            folders => {
                let (files, enums) = (
                    quantity(self.code_files, "C# file"),
                    quantity(self.enums, "enum"),
                );
                format!("{}: {files}, {enums}", folders.join(", "))
            }
        };
        let sizes = [(tables, "table"), (columns, "column"), (views, "view")];
        let sizes = sizes.map(|(count, noun)| quantity(count, noun)).join(", ");
        let mut rows = vec![
            ("Config", self.config.clone().unwrap_or("none".to_owned())),
            ("Code", code),
            ("Schema", format!("{}: {sizes}", self.schema.join(", "))),
            ("Meaning", self.coverage.to_string()),
        ];
        let Unbound { likely, listed } = self.unbound_enums;
        if likely + listed > 0 {
            let text = format!(
                "{} headed for the database but tied to no column; {} listed (see --unbound-enums)",
                quantity(likely, "enum"),
                thousands(listed)
            );
            rows.push(("Unbound", text));
        }
        rows
    }

    fn token_rows(&self) -> Vec<(&str, String)> {
        let tokens = &self.tokens;
        let row = |count, what: &str| ("", format!("{:>9}  {what}", thousands(count)));
        let mut prompt = artifacts::PROMPT.to_owned();
        if let Some(cost) = tokens
            .code_descriptions
            .filter(|&cost| cost > 0)
            .map(thousands)
        {
            prompt += &format!(" ({cost} for descriptions from the code; see --descriptions)");
        }
        let fragments = quantity(self.coverage.tables + self.coverage.views, "file");
        let costliest: Vec<_> = (self.costliest_tables.iter())
            .map(|cost| format!("{} {}", cost.table, thousands(cost.tokens)))
            .collect();
        let mut rows = vec![
            ("Tokens", format!("in {}", self.tokenizer)),
            row(tokens.prompt, &prompt),
            row(tokens.catalog, artifacts::CATALOG),
            row(tokens.fragments, &format!("tables/ ({fragments})")),
            row(tokens.schema_json, artifacts::SCHEMA),
            ("Costliest", costliest.join(", ")),
        ];
        rows.extend(tokens.compact_prompt.map(|compact| {
            let (saved, size) = (thousands(tokens.prompt - compact), thousands(compact));
            let text = format!("--style compact would save {saved} tokens, for a prompt of {size}");
            ("Smaller", text)
        }));
        rows.extend(self.cuts.iter().map(|cut| ("Cut", cut.to_string())));
        rows
    }
}

fn much_smaller_compact(renderer: &Renderer, whole: &Scope, tokens: usize) -> Option<usize> {
    if renderer.style == Style::Compact || tokens <= MIN_COMPACT_SAVING {
        return None;
    }
    // A fault in a template that this build does not use is no reason to fail it.
    let compact = renderer.compact_tokens(whole).ok()?;
    (compact + MIN_COMPACT_SAVING.max(tokens / 4) <= tokens).then_some(compact)
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed = quantity(self.files_changed, "file");
        let output = format!(
            "{}: {changed} changed, {} removed",
            self.out, self.files_removed
        );
        let ending = vec![("Output", output), ("Warnings", thousands(self.warnings))];
        for (label, text) in [self.source_rows(), self.token_rows(), ending].concat() {
            writeln!(f, "{label:<10} {}", escaped(&text))?;
        }
        Ok(())
    }
}

impl Unbound {
    fn of(model: &Model, chosen: UnboundEnums) -> Self {
        let count = |which: UnboundEnums| {
            model
                .unbound_enums
                .iter()
                .filter(|e| which.includes(e))
                .count()
        };
        Self {
            likely: count(UnboundEnums::Likely),
            listed: count(chosen),
        }
    }
}

impl Coverage {
    fn of(model: &Model) -> Self {
        let tables = || model.tables.iter().filter(|t| t.kind == TableKind::Table);
        let count = |has: &dyn Fn(&Column) -> bool| {
            tables()
                .flat_map(|table| &table.columns)
                .filter(|column| has(column))
                .count()
        };
        let has_enum = |c: &Column| c.meaning.holds_enum();
        let has_list = |c: &Column| {
            !has_enum(c) && (c.meaning.value_list.is_some() || !c.allowed_values.is_empty())
        };
        Self {
            tables: tables().count(),
            views: model.tables.len() - tables().count(),
            columns: count(&|_| true),
            columns_with_meaning: count(&|c| has_enum(c) || has_list(c) || is_described(c)),
            columns_with_enum: count(&has_enum),
            columns_with_value_list: count(&has_list),
            columns_with_description: count(&is_described),
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} with an enum, {} with a list of values, {} with a description",
            quantity(self.columns_with_meaning, "column"),
            thousands(self.columns_with_enum),
            thousands(self.columns_with_value_list),
            thousands(self.columns_with_description),
        )
    }
}
