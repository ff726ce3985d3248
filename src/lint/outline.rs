//! What a query reads and gives, for those who run it.

use super::objects::is_local;
use super::reading::Reading;
use super::same_row::stored_cells;
use super::subject::{shown, written};
use super::{Parameter, ResultColumn, Star, Unlisted};
use crate::model::{ObjectName, is_among, sort_distinct};
use crate::tsql::ast::{Expr, FromClause, Query, Relation, SelectItem};
use crate::tsql::trace::SourceId;
use crate::tsql::{Name, Place, TokenKind, is_catalog};

pub fn columns(reading: &Reading, queries: &[Query]) -> Option<Vec<ResultColumn>> {
    let mut starred = starred(reading)
        .into_iter()
        .flat_map(|(_, sources)| sources);
    if reading.result.gap.is_some() || starred.any(|source| reading.is_open(source)) {
        return None;
    }
    let mut cells = stored_cells(reading, queries).into_iter();
    let columns = reading
        .result
        .fields
        .iter()
        .map(|(name, value)| ResultColumn {
            name: name.clone(),
            shows: shown(reading.model, value).map(Place::name),
            cell: cells.next().flatten(),
        });
    Some(columns.collect())
}

pub fn stars(reading: &Reading) -> Vec<Star> {
    let stars = starred(reading).into_iter().map(|(written, sources)| {
        let tables = sources
            .iter()
            .filter_map(|&at| reading.trace.sources[at].table);
        Star {
            written,
            tables: tables.map(|table| table.name.clone()).collect(),
        }
    });
    stars.filter(|star| !star.tables.is_empty()).collect()
}

/// Whatever takes in every column of some sources.
fn starred(reading: &Reading) -> Vec<(String, Vec<SourceId>)> {
    let sources = |from: &FromClause| {
        let items = from.items.iter();
        Vec::from_iter(items.filter_map(|item| reading.trace.source_of(item)))
    };
    let listed = reading.stars.iter().filter_map(|&(item, is_read)| {
        let (SelectItem::Star(qualifiers), true) = (item, is_read) else {
            return None;
        };
        let star = match qualifiers.is_empty() {
            true => "*".to_owned(),
            false => format!("{}.*", written(qualifiers)),
        };
        Some((star, reading.trace.star(item)?.clone().ok()?))
    });
    let pivots = reading
        .items
        .iter()
        .filter_map(|item| match &item.relation {
            Relation::Pivot { input, .. } => Some(("PIVOT".to_owned(), sources(input))),
            _ => None,
        });
    let checksums = reading.exprs.iter().filter_map(|seen| {
        let (name, []) = seen.expr.as_builtin()? else {
            return None;
        };
        is_among("CHECKSUM BINARY_CHECKSUM", &name)
            .then(|| (format!("{name}(*)"), sources(&seen.site.select.from)))
    });
    listed.chain(pivots).chain(checksums).collect()
}

pub fn tables(reading: &Reading) -> Vec<ObjectName> {
    let tables = reading
        .trace
        .sources
        .iter()
        .filter_map(|source| source.table);
    let mut names = Vec::from_iter(tables.map(|table| table.name.clone()));
    sort_distinct(&mut names);
    names
}

pub fn functions(reading: &Reading) -> Vec<ObjectName> {
    let called = reading.calls().into_iter().filter_map(|call| call.function);
    let mut names = Vec::from_iter(called.map(|function| function.name.clone()));
    sort_distinct(&mut names);
    names
}

pub fn full_name(name: &Name) -> String {
    let qualifiers = [&name.server, &name.database, &name.schema]
        .into_iter()
        .flatten();
    written(&Vec::from_iter(qualifiers.chain([&name.name]).cloned()))
}

pub fn unlisted(reading: &Reading) -> Vec<Unlisted> {
    let kind = |name: &Name| match name {
        _ if !is_local(name) => Unlisted::Elsewhere(full_name(name)),
        _ if is_catalog(name) => Unlisted::System(full_name(name)),
        _ => Unlisted::Function(full_name(name)),
    };
    let sources = reading.items.iter().zip(&reading.trace.sources);
    let relations = sources.filter_map(|(item, source)| match &item.relation {
        Relation::Table(name) if source.table.is_none() && source.cte.is_none() => {
            (!name.is_temporary() && (is_catalog(name) || !is_local(name))).then(|| kind(name))
        }
        _ => None,
    });
    let calls = reading.calls();
    let calls = calls.iter().filter(|call| call.function.is_none());
    let calls = calls.map(|call| kind(&call.name));
    let mut all = Vec::from_iter(relations.chain(calls));
    sort_distinct(&mut all);
    all
}

pub fn parameters(reading: &Reading) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    let variables = reading
        .tokens
        .iter()
        .filter(|t| t.kind == TokenKind::Variable);
    for name in variables
        .map(|token| token.value())
        .filter(|name| !name.starts_with('@'))
    {
        positions.entry(name.to_lowercase()).or_insert_with(|| {
            parameters.push(Parameter {
                name: name.into_owned(),
                compared_with: Vec::new(),
            });
            parameters.len() - 1
        });
    }
    for test in &reading.tests {
        for value in &test.values {
            if let Expr::Variable(name) = value
                && let Some(&at) = positions.get(&name.to_lowercase())
                && let Some(subject) = reading.subject(test.subject)
                && !parameters[at].compared_with.contains(&subject.place.name())
            {
                parameters[at].compared_with.push(subject.place.name());
            }
        }
    }
    parameters
}
