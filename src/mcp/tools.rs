//! The tools that need no database. Every error is written for a model to read and act on.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::paging;
use crate::artifacts::Built;
use crate::link::{self, Linker, Selection};
use crate::lint::{Lint, Linter};
use crate::render::{self, Scope};

pub const LIST_TABLES: &str = "db_list_tables";
pub const DESCRIBE: &str = "db_describe";
pub const SEARCH: &str = "db_search";
const LINT: &str = "db_lint";
const SEARCH_LIMIT: usize = 10;

pub fn definitions() -> Vec<Tool> {
    let tables = json!({
        "type": "array",
        "items": { "type": "string" },
        "description": "Table or view names, with or without schema",
    });
    let query = json!({
        "type": "string",
        "description": "A question in plain words, or a column's name, an enum member or a term",
    });
    let sql = json!({ "type": "string", "description": "One T-SQL SELECT" });
    vec![
        tool(
            LIST_TABLES,
            "Lists every table and view of the SQL Server database, with its column count, the \
             tables it references and the start of its description, after the business terms.",
            None,
        ),
        tool(
            DESCRIBE,
            "Gives the columns, types and keys of some tables, and what their stored codes mean. \
             Call it before writing T-SQL: never guess what a status or type value means.",
            Some(("tables", tables)),
        ),
        tool(
            SEARCH,
            "Finds the tables that a question needs, or the columns that have a name or hold an \
             enum member.",
            Some(("query", query)),
        ),
        tool(
            LINT,
            "Checks a T-SQL query against what the columns mean, without running it: wrong names, \
             codes, joins and sums, and missing filters. Call it before you give or run a query.",
            Some(("sql", sql)),
        ),
    ]
}

fn tool(name: &'static str, description: &'static str, argument: Option<(&str, Value)>) -> Tool {
    let mut properties = json!({
        "page": { "type": "integer", "minimum": 1, "description": "The page of a long reply, from 1" },
    });
    let mut required = Vec::new();
    if let Some((name, schema)) = argument {
        properties[name] = schema;
        required.push(name);
    }
    let schema = [
        ("type", json!("object")),
        ("properties", properties),
        ("required", json!(required)),
        ("additionalProperties", json!(false)),
    ];
    let schema: JsonObject = schema
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect();
    Tool::new(name, description, schema)
        .annotate(ToolAnnotations::new().read_only(true).open_world(false))
}

pub struct Toolbox {
    pub built: Built,
    pub linker: Linker,
}

/// Models often send one string where a list is asked for.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of table names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Toolbox {
    pub fn new(built: Built) -> Self {
        Self {
            linker: Linker::default(),
            built,
        }
    }

    pub fn about(&self) -> Option<String> {
        self.built.model.about.clone()
    }

    pub fn call(&self, tool: &str, mut arguments: JsonObject) -> Result<String> {
        let page = take_page(&mut arguments)?;
        let texts = match tool {
            LIST_TABLES => vec![
                self.built
                    .renderer
                    .catalog(&Scope::whole(&self.built.model))?
                    .text,
            ],
            DESCRIBE => match take(&mut arguments, "tables")?
                .context("pass `tables`, a list of table names")?
            {
                Names::One(name) => self.describe(&[name])?,
                Names::Many(names) => self.describe(&names)?,
            },
            SEARCH => {
                let query: Option<String> = take(&mut arguments, "query")?;
                vec![self.search(&query.context("pass `query`, the text to look for")?)?]
            }
            LINT => {
                let sql: Option<String> = take(&mut arguments, "sql")?;
                let sql = sql.context("pass `sql`, the query to check")?;
                vec![Lint::from(Linter::new(&self.built.model).check(&sql)).to_string()]
            }
            _ => bail!("there is no tool `{tool}`"),
        };
        if let Some(unknown) = arguments.keys().next() {
            bail!("{tool} takes no `{unknown}`; leave it out");
        }
        let mut pages = Vec::new();
        for text in texts {
            pages.extend(paging::split(&text, &self.built.renderer.tokenizer)?);
        }
        paging::page(&pages, page)
    }

    /// A text for each page, so that every page has the enums of its own tables.
    fn describe(&self, names: &[String]) -> Result<Vec<String>> {
        let Built { model, renderer } = &self.built;
        let selection = (self.linker.by_names(model, names)).map_err(|error| {
            anyhow::anyhow!("{error}\nFind tables with {SEARCH} or {LIST_TABLES}.")
        })?;
        let scope = selection.scope(model);
        let added = &selection.connection.added;
        let named = &scope.tables[..selection.tables.len() - added.len()];
        let sized = named
            .iter()
            .map(|&table| Ok((table, renderer.fragment(&scope.only(vec![table]))?.tokens)));
        let mut texts = Vec::new();
        for tables in paging::group(sized)? {
            texts.push(renderer.fragment(&scope.only(tables))?.text);
        }
        if let Some(first) = texts.first_mut() {
            first.push_str(&self.terms(&selection));
            if !added.is_empty() {
                let between = link::table_names(model, added).join(", ");
                writeln!(
                    first,
                    "-- These tables join through: {}",
                    render::one_line(&between)
                )?;
            }
            let passed_over = selection.passed_over.iter();
            let passed_over = passed_over.map(|part| format!("passed over {part}"));
            for note in selection.doubts(model).into_iter().chain(passed_over) {
                writeln!(first, "-- Note: {}", render::one_line(&note))?;
            }
        }
        Ok(texts)
    }

    fn search(&self, query: &str) -> Result<String> {
        let Built { model, renderer } = &self.built;
        let mut reply = String::new();
        for (table, column) in link::matching_columns(model, query) {
            if reply.is_empty() {
                reply.push_str("Columns with this name or value:\n");
            }
            let sql_type = column.sql_type.as_deref().unwrap_or_default();
            let gloss =
                render::Gloss::of_column(model, table, column, renderer.descriptions).text();
            let dashes = if gloss.is_empty() { "" } else { " -- " };
            writeln!(
                reply,
                "{} {sql_type}{dashes}{gloss}",
                table.name.column(&column.name)
            )?;
        }
        for (at, table) in link::matching_tables(model, query).into_iter().enumerate() {
            if at == 0 {
                reply.push_str("Tables with this synonym, label or formula:\n");
            }
            let gloss = render::Gloss::of_table(model, table, renderer.descriptions).text();
            let dashes = if gloss.is_empty() { "" } else { " -- " };
            writeln!(reply, "{}{dashes}{gloss}", table.name)?;
        }
        for (at, routine) in link::matching_routines(model, query)
            .into_iter()
            .enumerate()
        {
            if at == 0 {
                writeln!(
                    reply,
                    "Routines that may help. {DESCRIBE} lists each with the tables that it reads."
                )?;
            }
            let about = routine
                .description
                .as_deref()
                .map(|text| format!(" -- {text}"));
            let reads = Vec::from_iter(routine.reads.iter().map(ToString::to_string)).join(", ");
            let reads = if reads.is_empty() { "no table" } else { &reads };
            let about = about.unwrap_or_default();
            let line = format!("{} (reads {reads}){about}", routine.name);
            writeln!(reply, "{}", render::one_line(&line))?;
        }
        let selection = self.linker.by_question(model, query, SEARCH_LIMIT);
        if !selection.tables.is_empty() {
            writeln!(
                reply,
                "The likeliest tables, best first. Read them with {DESCRIBE}."
            )?;
            let mut scope = selection.scope(model);
            // They follow, whatever a user's own template does with them.
            scope.terms.clear();
            reply.push_str(&renderer.catalog(&scope)?.text);
        }
        reply.push_str(&self.terms(&selection));
        ensure!(
            !reply.is_empty(),
            "nothing matches `{query}`; try other words, or call {LIST_TABLES}"
        );
        Ok(reply)
    }

    fn terms(&self, selection: &Selection) -> String {
        let terms = selection.scope(&self.built.model).terms.into_iter();
        let lines = terms.map(|term| format!("-- {}\n", render::one_line(&term.sentence())));
        lines.collect()
    }
}

/// Models often send a number as a string, and some clients send it as `2.0`.
fn take_page(arguments: &mut JsonObject) -> Result<usize> {
    let text = match arguments.remove("page").unwrap_or_default() {
        Value::Null => return Ok(1),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let number = text.trim().trim_end_matches(".0").parse().ok();
    number.context("`page` is not valid; pass a whole number from 1")
}

fn take<T: DeserializeOwned>(arguments: &mut JsonObject, name: &str) -> Result<Option<T>> {
    let value = arguments.remove(name).unwrap_or_default();
    serde_json::from_value(value).with_context(|| format!("`{name}` is not valid"))
}
