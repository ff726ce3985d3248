//! M-Schema, as the text that goes in a prompt and as the JSON that its library loads.

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Subject, key_pairs};
use crate::model::{Column, Table};
use crate::sources::pretty_json;

#[derive(Serialize)]
struct Document {
    db_id: String,
    /// Null, as is the schema in each key: the library prints only the keys where both agree.
    schema: (),
    #[serde(serialize_with = "in_order")]
    tables: Vec<(String, TableEntry)>,
    foreign_keys: Vec<(String, String, (), String, String)>,
}

#[derive(Serialize)]
struct TableEntry {
    #[serde(serialize_with = "in_order")]
    fields: Vec<(String, Field)>,
    examples: [(); 0],
    comment: String,
}

#[derive(Serialize)]
struct Field {
    #[serde(rename = "type")]
    sql_type: String,
    primary_key: bool,
    nullable: bool,
    default: Option<String>,
    autoincrement: bool,
    comment: String,
    examples: [(); 0],
}

pub fn m_schema_json(subject: &Subject) -> Result<String> {
    pretty_json(&Document::new(subject))
}

pub fn m_schema_text(subject: &Subject) -> String {
    let document = Document::new(subject);
    let mut lines = vec![
        format!("【DB_ID】 {}", document.db_id),
        "【Schema】".to_owned(),
    ];
    for (name, table) in &document.tables {
        let fields: Vec<_> = table
            .fields
            .iter()
            .map(|(name, field)| field.line(name))
            .collect();
        let heading = format!("# Table: {}", listed(&[name, &table.comment]));
        lines.extend([heading, "[".to_owned(), fields.join(",\n"), "]".to_owned()]);
    }
    if !document.foreign_keys.is_empty() {
        lines.push("【Foreign keys】".to_owned());
    }
    for (table, column, (), parent, parent_column) in &document.foreign_keys {
        lines.push(format!("{table}.{column}={parent}.{parent_column}"));
    }
    lines.join("\n")
}

impl Document {
    fn new(subject: &Subject) -> Self {
        let mut document = Self {
            db_id: subject.database_id().to_owned(),
            schema: (),
            tables: Vec::new(),
            foreign_keys: Vec::new(),
        };
        for table in &subject.model.tables {
            let name = subject.flat_name(&table.name);
            document.foreign_keys.extend(key_pairs(table).map(
                |(column, parent, parent_column)| {
                    (
                        name.clone(),
                        column.to_owned(),
                        (),
                        subject.flat_name(parent),
                        parent_column.to_owned(),
                    )
                },
            ));
            let field = |column: &Column| (column.name.clone(), Field::new(subject, table, column));
            let entry = TableEntry {
                fields: table.columns.iter().map(field).collect(),
                examples: [],
                comment: subject.table_gloss(table).text(),
            };
            document.tables.push((name, entry));
        }
        document
    }
}

impl Field {
    fn new(subject: &Subject, table: &Table, column: &Column) -> Self {
        Self {
            sql_type: column
                .sql_type
                .as_deref()
                .unwrap_or("unknown")
                .to_uppercase(),
            primary_key: table.primary_key.contains(&column.name),
            nullable: column.nullable,
            default: column.default.clone(),
            autoincrement: column.identity,
            comment: subject.column_gloss(table, column).text(),
            examples: [],
        }
    }

    fn line(&self, name: &str) -> String {
        let base_type = self.sql_type.split('(').next().unwrap_or_default();
        let key = if self.primary_key { "Primary Key" } else { "" };
        format!("({name}:{})", listed(&[base_type, &self.comment, key]))
    }
}

fn listed(parts: &[&str]) -> String {
    let parts: Vec<_> = parts
        .iter()
        .copied()
        .filter(|part| !part.is_empty())
        .collect();
    parts.join(", ")
}

fn in_order<S: Serializer>(
    entries: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, entry)| (name, entry)))
}
