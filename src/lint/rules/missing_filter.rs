//! A table that the application always filters, read with no word of the filter's column.

use crate::lint::objects::base;
use crate::lint::reading::Reading;
use crate::lint::subject::written;
use crate::lint::{Finding, Rule};
use crate::model::{Table, TableKind, same_name};
use crate::tsql::trace::Source;
use crate::tsql::{Lexer, Place, TokenKind, parse_expression, table_name};

pub fn check(reading: &Reading) -> Vec<Finding> {
    let mut findings = Vec::new();
    for source in &reading.trace.sources {
        let Some(named) = source.table else {
            continue;
        };
        for table in filtered_tables(reading, named) {
            let unmet = conditions(table).filter_map(|sql| unmet(reading, source, table, &sql));
            findings.extend(unmet);
        }
    }
    findings
}

/// The table itself, and those whose columns a view shows.
fn filtered_tables<'m>(reading: &Reading<'_, 'm>, table: &'m Table) -> Vec<&'m Table> {
    let mut tables = vec![table];
    for column in table
        .columns
        .iter()
        .filter(|_| table.kind == TableKind::View)
    {
        let behind = base(reading.model, Place { table, column }).table;
        if !tables.iter().any(|known| std::ptr::eq(*known, behind)) {
            tables.push(behind);
        }
    }
    tables
}

/// Each part of each filter that must hold by itself.
fn conditions(table: &Table) -> impl Iterator<Item = String> {
    let filters = table.meaning.filters.iter().flat_map(|filter| &filter.sql);
    filters.flat_map(move |sql| {
        let is_flat = !Lexer::new(sql).any(|token| token.is("SELECT"));
        match parse_expression(sql).filter(|_| is_flat) {
            Some(filter) => filter
                .conjuncts()
                .iter()
                .map(|part| part.canonical(table))
                .collect(),
            None => vec![sql.clone()],
        }
    })
}

/// The columns of the table that a condition tests.
pub fn tested<'m>(table: &'m Table, sql: &str) -> Vec<Place<'m>> {
    let names = Lexer::new(sql).filter(|token| token.is_name());
    let columns = names.filter_map(|name| table.column(&name.value()));
    columns.map(|column| Place { table, column }).collect()
}

fn unmet<'m>(
    reading: &Reading<'_, 'm>,
    source: &Source<'m>,
    table: &'m Table,
    sql: &str,
) -> Option<Finding> {
    let named = source.table?;
    if Lexer::new(sql).any(|token| token.is("SELECT")) {
        return by_subquery(reading, table, sql).filter(|_| std::ptr::eq(named, table));
    }
    let places = tested(table, sql);
    if places.iter().any(|&place| reading.mentions(place)) {
        return None;
    }
    // Through a view, only a column that it shows can be tested.
    let shown = |wanted: Place| {
        let mut columns = named.columns.iter();
        columns.find(|&column| {
            let own = Place {
                table: named,
                column,
            };
            own == wanted || base(reading.model, own) == wanted
        })
    };
    if !std::ptr::eq(named, table) && places.iter().any(|&p| may_filter(reading, named, p)) {
        return None;
    }
    let (mut condition, mut end) = (String::new(), 0);
    for token in Lexer::new(sql).filter(|token| token.is_name()) {
        if let Some(column) = table.column(&token.value()) {
            let own = shown(Place { table, column })?;
            condition += &sql[end..token.offset];
            condition += &written(&[source.alias.clone(), own.name.clone()]);
            end = token.end();
        }
    }
    condition += &sql[end..];
    if Lexer::new(sql).any(|token| token.is("OR")) {
        condition = format!("({condition})");
    }
    let clause = if source.optional { " to its ON" } else { "" };
    let message = format!(
        "The application reads only the rows of {} where {sql}. Add {condition}{clause}, unless \
         the others are wanted.",
        table_name(table)
    );
    let column = shown(*places.first()?)?;
    Some(Finding::at(
        Rule::MissingFilter,
        named,
        Some(&column.name),
        message,
    ))
}

/// Whether a view may test the column already: it names it past its first FROM, or reads a view.
fn may_filter(reading: &Reading, view: &Table, place: Place) -> bool {
    let Some(text) = &view.definition else {
        return true;
    };
    let rest = Lexer::new(text).skip_while(|token| !token.is("FROM"));
    let mut names = rest
        .filter(|token| token.is_name())
        .map(|token| token.value());
    let views = || {
        reading
            .model
            .tables
            .iter()
            .filter(|table| table.kind == TableKind::View)
    };
    text.contains('…')
        || names.any(|name| {
            same_name(&name, &place.column.name) || views().any(|v| same_name(&v.name.name, &name))
        })
}

/// A filter that tests other tables is met by any use of a name in it, keys aside.
fn by_subquery(reading: &Reading, table: &Table, sql: &str) -> Option<Finding> {
    let is_key = |name: &str| {
        let linked = table
            .links()
            .flat_map(|key| key.columns.iter().chain(&key.referenced_columns));
        linked
            .chain(&table.primary_key)
            .any(|key| same_name(key, name))
    };
    let tokens = Lexer::new(sql).filter(|t| matches!(t.kind, TokenKind::Word | TokenKind::Quoted));
    let names = Vec::from_iter(
        tokens
            .map(|token| token.value())
            .filter(|name| !is_key(name)),
    );
    let mut used = reading
        .trace
        .references
        .iter()
        .filter_map(|used| used.parts.last());
    (!used.any(|used| names.iter().any(|name| same_name(name, used)))).then(|| {
        let message = format!(
            "The application reads only the rows of {} where {sql}. Add that condition, unless the \
             others are wanted.",
            table_name(table)
        );
        Finding::at(Rule::MissingFilter, table, None, message)
    })
}
