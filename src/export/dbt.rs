//! dbt sources, in which enums and foreign keys become tests.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::Subject;
use crate::model::{Column, Literal, ObjectName, Storage, Table};
use crate::render::{literal, one_line, sentences, sha256};
use crate::tsql::quote_name;

pub(super) const MARK: &str = "# Written by `schemagloss export`, which replaces it. Do not edit.";
const HASH_DIGITS: usize = 6;

#[derive(Serialize)]
struct File {
    version: u32,
    sources: Vec<Source>,
}

#[derive(Serialize)]
struct Source {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    database: Option<String>,
    schema: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    tables: Vec<SourceTable>,
}

#[derive(Serialize)]
struct SourceTable {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    identifier: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    columns: Vec<SourceColumn>,
}

#[derive(Serialize)]
struct SourceColumn {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_type: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    data_tests: Vec<Value>,
}

pub fn dbt(subject: &Subject) -> Result<String> {
    let tables = &subject.model.tables;
    let known: FxHashMap<&ObjectName, &Table> = tables.iter().map(|t| (&t.name, t)).collect();
    let mut by_schema: Vec<&Table> = tables.iter().collect();
    by_schema.sort_by_key(|table| &table.name.schema);
    let terms = (subject.terms_of_no_table()).map(|term| one_line(&term.sentence()));
    let description = plain_text(&sentences(&Vec::from_iter(terms)));
    let source = |tables: &[&Table]| Source {
        name: dbt_name(&tables[0].name.schema),
        database: subject.database.map(plain_text),
        schema: plain_text(&tables[0].name.schema),
        description: description.clone(),
        tables: tables
            .iter()
            .map(|table| source_table(subject, table, &known))
            .collect(),
    };
    let schemas = by_schema.chunk_by(|a, b| a.name.schema == b.name.schema);
    let file = serde_saphyr::to_string(&File {
        version: 2,
        sources: schemas.map(source).collect(),
    })?;
    Ok(file.replacen('\n', &format!("\n{MARK}\n"), 1))
}

fn source_table(
    subject: &Subject,
    table: &Table,
    known: &FxHashMap<&ObjectName, &Table>,
) -> SourceTable {
    let column = |column: &Column| SourceColumn {
        name: plain_text(&column.name),
        quote: (quote_name(&column.name) != column.name).then_some(true),
        data_type: column.sql_type.clone(),
        description: plain_text(&subject.column_gloss(table, column).text()),
        config: (column.meaning.binding.as_ref())
            .map(|b| json!({ "meta": { "enum": plain_text(&b.id) } })),
        data_tests: match has_jinja(&column.name) {
            true => Vec::new(),
            false => (accepted_values(column).into_iter())
                .chain(relationships(table, column, known))
                .collect(),
        },
    };
    let name = dbt_name(&table.name.name);
    SourceTable {
        identifier: (name != table.name.name).then(|| plain_text(&table.name.name)),
        name,
        description: plain_text(&subject.table_gloss(table).text()),
        columns: table.columns.iter().map(column).collect(),
    }
}

/// Only for a column whose every cell holds exactly one of the known values.
fn accepted_values(column: &Column) -> Option<Value> {
    let mut stored: Vec<&Literal> = match (&column.meaning.binding, &column.meaning.value_list) {
        (Some(b), _)
            if b.flags || b.list.is_some() || !b.complete || b.storage == Storage::Unknown =>
        {
            return None;
        }
        (Some(binding), _) => (binding.known_values().iter())
            .map(|(stored, _)| *stored)
            .collect(),
        (None, Some(list)) if list.complete => list.values.iter().map(|v| &v.stored).collect(),
        (None, _) => column.allowed_values.iter().collect(),
    };
    stored.sort();
    stored.dedup();
    let literals: Vec<String> = stored.iter().map(|value| literal(value)).collect();
    if stored.is_empty() || literals.iter().any(|text| has_jinja(text)) {
        return None;
    }
    // dbt's own quoting neither doubles a quote nor adds an N, so such texts go as T-SQL.
    let is_simple = |(value, sql): (&&Literal, &String)| matches!(value, Literal::Text(text) if *sql == format!("'{text}'"));
    let is_quoted = stored.iter().zip(&literals).all(is_simple);
    let value = |(value, sql): (&&Literal, &String)| match value {
        Literal::Text(text) if is_quoted => json!(text),
        Literal::Number(number) => i64::try_from(*number).map_or(json!(sql), Value::from),
        Literal::Text(_) => json!(sql),
    };
    let values: Vec<Value> = stored.iter().zip(&literals).map(value).collect();
    Some(json!({ "accepted_values": {
        "arguments": { "values": values, "quote": is_quoted },
        "config": { "severity": "warn" },
    } }))
}

/// dbt refuses a file that refers to a table which it does not declare.
fn relationships(
    table: &Table,
    column: &Column,
    known: &FxHashMap<&ObjectName, &Table>,
) -> Vec<Value> {
    let keys = table
        .foreign_keys
        .iter()
        .filter(|key| key.columns == [&*column.name]);
    let mut tests: Vec<Value> = keys
        .filter_map(|key| {
            let name = &known.get(&key.referenced_table)?.name;
            let field = key.referenced_columns.first().filter(|name| !has_jinja(name))?;
            let to = format!("source('{}', '{}')", dbt_name(&name.schema), dbt_name(&name.name));
            Some(json!({ "relationships": { "arguments": { "to": to, "field": quote_name(field) } } }))
        })
        .collect();
    tests.dedup();
    tests
}

/// A name that is safe inside `source('…')`, and distinct from those of other odd names.
fn dbt_name(name: &str) -> String {
    let safe = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    match safe == name {
        true => safe,
        false => format!("{safe}_{}", &sha256(name)[..HASH_DIGITS]),
    }
}

fn has_jinja(text: &str) -> bool {
    ["{{", "{%", "{#", "}}", "%}", "#}"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// dbt runs every string through Jinja.
fn plain_text(text: &str) -> String {
    if !has_jinja(text) {
        return text.to_owned();
    }
    let inner = text.replace("endraw", "end{% endraw %}{% raw %}raw");
    format!("{{% raw %}}{inner}{{% endraw %}}")
}
