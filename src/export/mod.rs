//! The model in other tools' formats.
//!
//! None of them has a place for "this value means that", so each gets the prompt's gloss in its
//! description field. A term from the notes goes with the tables that its definition names.

mod bird;
mod dbt;
mod descriptions;
mod m_schema;
mod ownership;

pub use bird::{BIRD_INDEX, bird, bird_descriptions};
pub use dbt::dbt;
pub use descriptions::description_script;
pub use m_schema::{m_schema_json, m_schema_text};
pub use ownership::{bird_tables, is_bird_description, is_export};

use crate::config::DescriptionLength;
use crate::model::{Column, DEFAULT_SCHEMA, Model, ObjectName, Table, Term, Warning, WarningId};
use crate::render::{Gloss, one_line};

const DEFAULT_DATABASE: &str = "database";

/// What every format is made from.
pub struct Subject<'a> {
    model: &'a Model,
    length: DescriptionLength,
    /// No source names the database, so the user may.
    database: Option<&'a str>,
    /// Each term, with the tables that carry it.
    terms: Vec<(&'a Term, Vec<&'a ObjectName>)>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model, length: DescriptionLength, database: Option<&'a str>) -> Self {
        let carriers = |term: &'a Term| {
            let mentioned = term.mentioned(&model.tables).into_iter();
            let mut tables = Vec::from_iter(mentioned.map(|at| &model.tables[at]));
            if tables.iter().any(|table| term.names(table)) {
                tables.retain(|table| term.names(table));
            }
            (term, tables.into_iter().map(|table| &table.name).collect())
        };
        Self {
            model,
            length,
            database,
            terms: model.terms.iter().map(carriers).collect(),
        }
    }

    /// For a format that describes only tables and columns.
    pub fn lost_terms(&self) -> impl Iterator<Item = Warning> {
        self.terms_of_no_table().map(|term| {
            let message = format!(
                "the term \"{}\" is left out, since this format has a place for it only on a \
                 table; name one in its definition",
                term.name
            );
            Warning::new(WarningId::ExportLoss, message)
        })
    }

    fn terms_of_no_table(&self) -> impl Iterator<Item = &Term> {
        let loose = self.terms.iter().filter(|(_, tables)| tables.is_empty());
        loose.map(|(term, _)| *term)
    }

    fn database_id(&self) -> &str {
        self.database.unwrap_or(DEFAULT_DATABASE)
    }

    fn table_gloss(&self, table: &Table) -> Gloss {
        let mut gloss = Gloss::of_table(self.model, table, self.length);
        let terms = (self.terms.iter()).filter(|(_, tables)| tables.contains(&&table.name));
        (gloss.remarks).extend(terms.map(|(term, _)| one_line(&term.sentence())));
        gloss
    }

    fn column_gloss(&self, table: &Table, column: &Column) -> Gloss {
        Gloss::of_column(self.model, table, column, self.length)
    }

    /// The parts of a name, for formats with no place for a schema. `dbo` alone needs no mention.
    fn name_parts<'n>(&self, name: &'n ObjectName) -> Vec<&'n str> {
        let mut schemas = self.model.tables.iter().map(|table| &table.name.schema);
        match schemas.all(|schema| schema == DEFAULT_SCHEMA) {
            true => vec![&name.name],
            false => vec![&name.schema, &name.name],
        }
    }

    fn flat_name(&self, name: &ObjectName) -> String {
        self.name_parts(name).join(".")
    }
}

/// Each pair of columns that a declared key joins: the child's, then the parent's table and column.
fn key_pairs(table: &Table) -> impl Iterator<Item = (&str, &ObjectName, &str)> {
    table.foreign_keys.iter().flat_map(|key| {
        let pairs = key.columns.iter().zip(&key.referenced_columns);
        pairs.map(|(child, parent)| (&**child, &key.referenced_table, &**parent))
    })
}
