//! A noted condition on a table's rows, which then works as a query filter does.

use super::targets::{Miss, is_pattern};
use super::{Layers, evidence};
use crate::model::{RowFilter, Schema, StaleNote, Table, closest, is_among};
use crate::notes::{Entry, TableNote};
use crate::tsql::ast::Expr;
use crate::tsql::trace::{Found, Trace, trace};
use crate::tsql::{
    Lexer, Name, TokenKind, bracketed_name, find_table, parse_expression, parse_queries,
};

/// Returns the tables whose filter the notes settle, by position.
pub fn apply<'a>(
    tables: impl Iterator<Item = (usize, &'a Layers<'a, TableNote>)>,
    schema: &mut Schema,
    stale: &mut Vec<StaleNote>,
) -> Vec<usize> {
    let (mut settled, mut fitting) = (Vec::new(), Vec::new());
    let mut misses: Vec<(&Entry<TableNote>, Miss)> = Vec::new();
    for (at, layers) in tables {
        for &entry in layers.iter().rev() {
            let Some(filter) = &entry.note.filter else {
                continue;
            };
            let table = &schema.tables[at];
            let sql = filter.name().map(|text| condition(text, table, schema));
            let filters = &mut schema.tables[at].meaning.filters;
            match sql {
                Some(Err(miss)) => {
                    if !misses.iter().any(|(missed, _)| missed.key == entry.key) {
                        misses.push((entry, miss));
                    }
                    continue;
                }
                Some(Ok(sql)) if filters.iter().any(|f| f.sql.as_ref() == Some(&sql)) => {}
                Some(Ok(sql)) => filters.push(RowFilter {
                    sql: Some(sql),
                    evidence: evidence(entry),
                }),
                None => filters.clear(),
            }
            settled.push(at);
            fitting.push(&entry.key);
            break;
        }
    }
    // A pattern is for those of its tables that have the columns.
    misses.retain(|(entry, _)| !(is_pattern(&entry.key) && fitting.contains(&&entry.key)));
    stale.extend(misses.into_iter().map(|(entry, miss)| miss.in_note(entry)));
    settled
}

/// The condition on one line, ready to follow an AND.
fn condition(text: &str, table: &Table, schema: &Schema) -> Result<String, Miss> {
    let malformed = || {
        Miss::new(
            "`filter` is not one T-SQL condition",
            "write what would follow WHERE, as in \"IsDeleted = 0\"",
        )
    };
    let parsed = parse_expression(text).filter(is_condition);
    let sql = match parsed.ok_or_else(malformed)? {
        Expr::Or(_) if !is_one_group(text) => {
            format!("({})", without_comments(text))
        }
        _ => without_comments(text),
    };
    if let Some(variable) = Lexer::new(&sql).find(|token| token.kind == TokenKind::Variable) {
        return Err(Miss::new(
            format!("`filter` uses the variable {}", variable.text),
            "write a value in its place, or explain it in `description`",
        ));
    }
    // A query may give the table any alias, so only a subquery has cause to use its name.
    let has_subquery = Lexer::new(&sql).any(|token| token.is("SELECT"));
    let query = format!(
        "SELECT 1 FROM {}{} WHERE {sql}",
        bracketed_name(&table.name),
        if has_subquery { "" } else { " AS [ ]" }
    );
    let queries = parse_queries(&query).map_err(|_| malformed())?.queries;
    let (trace, _) = trace(&queries, |name: &Name| find_table(&schema.tables, name));
    unknown_name(&trace, table).map_or(Ok(sql), Err)
}

fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::And(parts) | Expr::Or(parts) => parts.iter().all(is_condition),
        Expr::Not(inner) => is_condition(inner),
        Expr::Compare(..) | Expr::IsNull(_) | Expr::In(..) | Expr::Like(..) | Expr::Exists(_) => {
            true
        }
        _ => false,
    }
}

/// `(a OR b)`, and not `(a) OR (b)`.
fn is_one_group(text: &str) -> bool {
    let inner = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inner.and_then(parse_expression).is_some()
}

fn without_comments(text: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in Lexer::new(text) {
        if !line.is_empty() && token.offset > end {
            line.push(' ');
        }
        line += token.text;
        end = token.end();
    }
    line
}

fn unknown_name(trace: &Trace, table: &Table) -> Option<Miss> {
    let mut sources = trace.sources.iter();
    if let Some(source) = sources.find(|s| s.table.is_none() && s.column_names().is_empty()) {
        let reason = format!("`filter` reads `{}`, which is no table", source.alias);
        return Some(Miss::offering(reason, None::<&str>));
    }
    trace.references.iter().find_map(|reference| {
        let (name, written) = (reference.parts.last()?, reference.parts.join("."));
        match reference.found {
            Found::Missing(_) if is_among("true false", &name.to_lowercase()) => Some(Miss::new(
                format!("T-SQL has no `{name}`"),
                "write 1 for true and 0 for false",
            )),
            Found::Missing(_) => Some(Miss::offering(
                format!(
                    "`filter` tests `{written}`, which {} does not have",
                    table.name
                ),
                closest(name, &table.columns, |column| &column.name).map(|column| &column.name),
            )),
            Found::NoTable(_) => Some(Miss::new(
                format!("`filter` tests `{written}`"),
                format!("write `{name}` alone, so that it fits a query with any alias"),
            )),
            _ => None,
        }
    })
}
