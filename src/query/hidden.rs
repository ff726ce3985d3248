//! Keeps a query to the columns that the artifacts have.
//!
//! No artifact says that a table has more, so the server is asked. A query could otherwise reach
//! them by `*`, or reach a table of the login's own schema by a name that has none.

use super::{Error, ErrorKind};
use crate::lint::Report;
use crate::model::{Column, Literal, Model, Table, same_name};
use crate::mssql::{Database, Row};
use crate::tsql::{Lexer, bracketed, bracketed_name, is_pseudo_column, quote_name};

const MAX_SUGGESTED_COLUMNS: usize = 40;

/// The query's tables as the server has them.
pub struct LiveColumns<'m>(Vec<LiveTable<'m>>);

struct LiveTable<'m> {
    table: &'m Table,
    /// What `*` gives, in order, and `None` for each that the artifacts lack. Empty if the server
    /// does not show the table.
    starred: Vec<Option<&'m Column>>,
    /// These names must reach no message.
    lacking: Vec<String>,
    /// Without its schema, its name means another object to this login.
    is_shadowed: bool,
}

impl<'m> LiveColumns<'m> {
    pub fn read(
        database: &mut impl Database,
        model: &'m Model,
        report: &Report,
    ) -> Result<Self, Error> {
        let tables = (model.tables.iter()).filter(|table| report.tables.contains(&table.name));
        let read = |table| Ok(LiveTable::new(table, database.query(&columns_sql(table))?));
        tables.map(read).collect::<Result<_, Error>>().map(Self)
    }

    pub fn lacks(&self, name: &str) -> bool {
        (self.0.iter().flat_map(|live| &live.lacking)).any(|own| same_name(own, name))
    }

    pub fn check(&self, report: &Report, sql: &str) -> Result<(), Error> {
        let of_star = report.stars.iter().find_map(|star| {
            let mut tables = (self.0.iter()).filter(|live| star.tables.contains(&live.table.name));
            tables.find_map(|live| live.refusal_of_star(&star.written))
        });
        match of_star.or_else(|| self.misread_name(sql)) {
            Some(message) => Err(Error::new(ErrorKind::UnknownName, message)),
            None => Ok(()),
        }
    }

    fn misread_name(&self, sql: &str) -> Option<String> {
        let tokens = Vec::from_iter(Lexer::new(sql));
        let is_dot = |at: usize| tokens.get(at).is_some_and(|token| token.is("."));
        let is_bare = |name: &str| {
            (1..tokens.len()).any(|at| {
                let is_it = tokens[at].is_name() && same_name(&tokens[at].value(), name);
                is_it && !is_dot(at - 1) && !is_dot(at + 1) && !tokens[at - 1].is("AS")
            })
        };
        let shadowed = self.0.iter().filter(|live| live.is_shadowed);
        let full = shadowed
            .map(|live| &live.table.name)
            .find(|full| is_bare(&full.name))?;
        Some(format!(
            "to this login, {} is not {full}; write {full}",
            full.name
        ))
    }

    /// The model with the server's order of columns, if a `*` makes that differ.
    pub fn reordered(&self, model: &Model, report: &Report) -> Option<Model> {
        let differs = |live: &&LiveTable| {
            let mut starred = report.stars.iter().flat_map(|star| &star.tables);
            let names = live.starred.iter().flatten().map(|column| &column.name);
            starred.any(|name| *name == live.table.name)
                && !names.eq(live.table.columns.iter().map(|column| &column.name))
        };
        let mut reordered = None;
        for live in self.0.iter().filter(differs) {
            let tables = &mut reordered.get_or_insert_with(|| model.clone()).tables;
            let table = tables.iter_mut().find(|t| t.name == live.table.name)?;
            table.columns = live.starred.iter().flatten().copied().cloned().collect();
        }
        reordered
    }
}

impl<'m> LiveTable<'m> {
    fn new(table: &'m Table, mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| row.number("column_id"));
        let is_shadowed = rows.first().is_some_and(|row| {
            (row.number("bare_id")).is_some_and(|id| Some(id) != row.number("object_id"))
        });
        let (mut starred, mut lacking) = (Vec::new(), Vec::new());
        for row in &rows {
            let name = row.text("name_text").unwrap_or_default();
            // A graph table's `$node_id` has a suffix in the catalog.
            let pseudo = name.rsplit_once('_').map(|(stem, _)| stem);
            let column = table.column(pseudo.filter(|stem| is_pseudo_column(stem)).unwrap_or(name));
            if column.is_none() {
                lacking.push(name.to_owned());
            }
            if !row.is_set("is_hidden") {
                starred.push(column);
            }
        }
        Self {
            table,
            starred,
            lacking,
            is_shadowed,
        }
    }

    fn refusal_of_star(&self, written: &str) -> Option<String> {
        let table = &self.table.name;
        let cause = match &self.starred[..] {
            [] => format!("the server does not show this login which columns {table} has"),
            all if all.iter().all(Option::is_some) => return None,
            _ => format!("{table} has columns that are not part of the schema"),
        };
        let columns = self.table.columns.iter();
        let mut names = Vec::from_iter(columns.map(|column| quote_name(&column.name)));
        if names.len() > MAX_SUGGESTED_COLUMNS {
            names.splice(MAX_SUGGESTED_COLUMNS.., ["…".into()]);
        }
        Some(format!(
            "{written} is refused, since {cause}; name the columns that you need, of {}",
            names.join(", ")
        ))
    }
}

/// `*` brings `is_hidden` from the versions that have it.
fn columns_sql(table: &Table) -> String {
    let [full, bare] =
        [bracketed_name(&table.name), bracketed(&table.name.name)].map(Literal::Text);
    format!(
        "SELECT CAST(name AS nvarchar(128)) AS name_text, OBJECT_ID({bare}) AS bare_id, * \
         FROM sys.columns WHERE object_id = OBJECT_ID({full})"
    )
}
