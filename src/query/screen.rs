//! What is decided about a query from its text, before any connection.

use super::{Error, ErrorKind};
use crate::lint::{Report, Rule, Unlisted};
use crate::model::{Model, SavedQuery, Table, TableKind};
use crate::tsql::{CATALOG_FUNCTIONS, Lexer};

/// The report of a query that may run, without the findings that a saved query ignores.
pub fn admit(mut report: Report, sql: &str, saved: Option<&SavedQuery>) -> Result<Report, Error> {
    if let Some(refusal) = &report.refusal {
        return Err(Error::new(ErrorKind::Refused, refusal));
    }
    let ignored = saved.map_or(&[][..], |query| &query.ignore);
    (report.findings).retain(|finding| !ignored.iter().any(|name| name == finding.rule.name()));
    let unknown = (report.findings.iter()).filter(|finding| finding.rule == Rule::UnknownName);
    let unknown = Vec::from_iter(unknown.map(ToString::to_string));
    if !unknown.is_empty() {
        return Err(Error::new(ErrorKind::UnknownName, unknown.join("\n")));
    }
    match saved {
        Some(_) => Ok(report),
        None => refusal_of_written(&report, sql).map_or(Ok(report), Err),
    }
}

fn refusal_of_written(report: &Report, sql: &str) -> Option<Error> {
    let tokens = Vec::from_iter(Lexer::new(sql));
    let catalog = (tokens.windows(2))
        .find(|pair| pair[0].is_any(CATALOG_FUNCTIONS) && pair[1].is("("))
        .map(|pair| Unlisted::System(pair[0].text.to_owned()));
    if let Some(unlisted) = report.unlisted.first().or(catalog.as_ref()) {
        let message = match unlisted {
            Unlisted::System(name) => format!(
                "{name} reads the server's catalog; use only the tables and views of the schema"
            ),
            Unlisted::Function(name) => format!(
                "the schema does not say what the function {name} reads; use only its tables, \
                 views and listed functions, and built-in ones"
            ),
            Unlisted::Elsewhere(name) => format!(
                "{name} names a database or a server; name a table as schema.table, in this database"
            ),
        };
        return Some(Error::new(ErrorKind::UnknownName, message));
    }
    let name = &report.parameters.first()?.name;
    let message = format!("@{name} has no value; write a literal in its place");
    Some(Error::new(ErrorKind::Refused, message))
}

/// Whether a limit on the rows of every statement can change nothing but where the result ends.
/// A view may call a function, and `FOR XML` makes one value of many rows.
pub fn may_stop_early(report: &Report, sql: &str, model: &Model) -> bool {
    let is_view = |table: &Table| table.kind == TableKind::View;
    let mut tables = (model.tables.iter()).filter(|table| report.tables.contains(&table.name));
    report.columns.is_some()
        && report.unlisted.is_empty()
        && report.functions.is_empty()
        && !tables.any(is_view)
        && !Lexer::new(sql).any(|token| token.is("FOR"))
}
