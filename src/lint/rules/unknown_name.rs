//! A table or column that does not exist, or is hidden. The two read alike.

use crate::lint::calls::Call;
use crate::lint::objects::is_local;
use crate::lint::outline::full_name;
use crate::lint::reading::Reading;
use crate::lint::subject::{place_name, written};
use crate::lint::{Finding, Rule};
use crate::model::{Routine, RoutineKind, closest, is_among, same_name};
use crate::tsql::ast::{Relation, SelectItem};
use crate::tsql::trace::{Found, Reference, Source, SourceId};
use crate::tsql::{Name, Place, TokenKind, is_catalog, qualified_name, quote_name, table_name};

/// A message lists the columns of a table that has no more than this.
const MAX_LISTED_COLUMNS: usize = 25;

pub fn check(reading: &Reading) -> Vec<Finding> {
    let sources = reading.items.iter().zip(&reading.trace.sources);
    let tables = sources.filter_map(|(item, source)| match &item.relation {
        Relation::Table(name) if source.table.is_none() && source.cte.is_none() => {
            (is_local(name) && !is_catalog(name)).then(|| table(reading, name))
        }
        _ => None,
    });
    let columns = reading.trace.references.iter();
    let columns = columns.filter_map(|reference| column(reading, reference));
    let stars = reading.stars.iter().filter_map(|(item, _)| {
        let (SelectItem::Star(qualifiers), Err(in_reach)) = (item, reading.trace.star(item)?)
        else {
            return None;
        };
        Some(qualifier(reading, qualifiers, None, in_reach))
    });
    let calls = reading.calls();
    let calls = calls.iter().filter_map(|own| call(own, own.function?));
    tables.chain(calls).chain(columns).chain(stars).collect()
}

/// The server finds no function by a call of the wrong form.
fn call(call: &Call, function: &Routine) -> Option<Finding> {
    let name = qualified_name(&function.name);
    let message = match (function.kind == RoutineKind::Table, call.is_source) {
        (true, false) => format!("{name} returns a table. Put it in FROM or APPLY."),
        (false, true) => format!("{name} returns one value, and no table. Use it as a value."),
        (false, false) if call.name.schema.is_none() => {
            format!("A scalar function needs its schema. Write {name}.")
        }
        _ if call.arguments == function.parameters.len() => return None,
        _ => {
            let parameters = function.parameters.iter().map(|own| &*own.name);
            format!(
                "{name} takes ({}). Pass every argument, and DEFAULT for a default.",
                Vec::from_iter(parameters).join(", ")
            )
        }
    };
    Some(finding(None, None, message))
}

fn finding(table: Option<String>, column: Option<&str>, message: String) -> Finding {
    Finding {
        rule: Rule::UnknownName,
        table,
        column: column.map(str::to_owned),
        message,
    }
}

fn table(reading: &Reading, name: &Name) -> Finding {
    let tables = || reading.model.tables.iter();
    let namesakes = tables().filter(|table| same_name(&table.name.name, &name.name));
    let mut near = Vec::from_iter(namesakes.map(table_name));
    if near.is_empty() {
        near.extend(closest(&name.name, tables(), |table| &table.name.name).map(table_name));
    }
    let advice = match near.is_empty() {
        true => "Use only the tables that are listed.".to_owned(),
        false => format!("Did you mean {}?", near.join(" or ")),
    };
    let message = format!("There is no table or view {}. {advice}", full_name(name));
    finding(Some(name.object().to_string()), None, message)
}

fn column(reading: &Reading, reference: &Reference) -> Option<Finding> {
    let (name, qualifiers) = reference.parts.split_last()?;
    let sources =
        |ids: &[SourceId]| Vec::from_iter(ids.iter().map(|&id| &reading.trace.sources[id]));
    match &reference.found {
        Found::NoTable(in_reach) => Some(qualifier(reading, qualifiers, Some(name), in_reach)),
        Found::Ambiguous(ids) => {
            let choices = sources(ids)
                .into_iter()
                .map(|s| written(&[s.alias.clone(), name.clone()]));
            let message = format!(
                "Several tables here have a column {}. Write {}.",
                quote_name(name),
                Vec::from_iter(choices).join(" or ")
            );
            Some(finding(None, Some(name), message))
        }
        Found::Missing(ids)
            if !name.starts_with('$') && !ids.iter().any(|&id| reading.is_open(id)) =>
        {
            Some(missing(reading, name, &sources(ids)))
        }
        _ => None,
    }
}

fn label(source: &Source) -> String {
    source
        .table
        .map_or_else(|| quote_name(&source.alias).into_owned(), table_name)
}

fn missing(reading: &Reading, name: &str, sources: &[&Source]) -> Finding {
    let columns = sources.iter().flat_map(|&source| {
        let names = source.column_names().into_iter();
        names.map(move |name| (source, name))
    });
    let near = closest(name, columns, |(_, name)| name);
    let fault = match sources {
        [] => format!("There is no column {} here.", quote_name(name)),
        [only] => format!("{} has no column {}.", label(only), quote_name(name)),
        several => {
            let labels = Vec::from_iter(several.iter().map(|source| label(source)));
            format!(
                "None of {} has a column {}.",
                labels.join(", "),
                quote_name(name)
            )
        }
    };
    let nearest = near.map(|(source, column)| match sources {
        [_] => format!("Did you mean {}?", quote_name(column)),
        _ => format!(
            "Did you mean {}?",
            written(&[source.alias.clone(), column.to_owned()])
        ),
    });
    let listing = match sources {
        [only] if near.is_none() && only.column_names().len() <= MAX_LISTED_COLUMNS => {
            let names = Vec::from_iter(only.column_names().into_iter().map(quote_name));
            Some(format!("It has {}.", names.join(", ")))
        }
        _ => None,
    };
    let sentences = [Some(fault), other_meaning(reading, name), nearest, listing];
    let owner = near.map(|(source, _)| source).or(sources.first().copied());
    finding(
        owner.and_then(|source| Some(source.table?.name.to_string())),
        Some(name),
        Vec::from_iter(sentences.into_iter().flatten()).join(" "),
    )
}

/// What the name is, if it is something.
fn other_meaning(reading: &Reading, name: &str) -> Option<String> {
    if is_among("true false", &name.to_ascii_lowercase()) {
        return Some("T-SQL writes true as 1, and false as 0.".to_owned());
    }
    let mut tables = reading
        .trace
        .sources
        .iter()
        .filter_map(|source| source.table);
    if let Some(place) = tables.find_map(|table| {
        Some(Place {
            table,
            column: table.column(name)?,
        })
    }) {
        return Some(format!("There is {}.", place_name(place)));
    }
    let mut items = reading.selects.iter().flat_map(|select| &select.items);
    if items.any(|item| matches!(item, SelectItem::Value(_, Some(alias)) if same_name(alias, name)))
    {
        return Some(
            "In its own SELECT an alias can stand only alone in ORDER BY: repeat its expression."
                .to_owned(),
        );
    }
    let mut quoted = reading
        .tokens
        .iter()
        .filter(|token| token.kind == TokenKind::Quoted);
    (quoted.any(|token| token.text.starts_with('"') && token.value() == name))
        .then(|| "Double quotes make a name: put text in single ones.".to_owned())
}

fn qualifier(
    reading: &Reading,
    qualifiers: &[String],
    column: Option<&str>,
    in_reach: &[SourceId],
) -> Finding {
    let sources = || in_reach.iter().map(|&id| &reading.trace.sources[id]);
    let last = qualifiers.last().map_or("", |last| last);
    let aliased =
        sources().find(|source| source.table.is_some_and(|t| same_name(&t.name.name, last)));
    let aliases = sources().filter(|source| !source.alias.is_empty());
    let aliases = Vec::from_iter(aliases.map(|source| quote_name(&source.alias)));
    let advice = match aliased {
        Some(source) => format!("Write {}.", quote_name(&source.alias)),
        None if aliases.is_empty() => "Name its table in FROM.".to_owned(),
        None => format!(
            "Join its table first, or use one of: {}.",
            aliases.join(", ")
        ),
    };
    let message = format!(
        "No table here goes by the name {}. {advice}",
        written(qualifiers)
    );
    finding(None, column, message)
}
