//! Finds tables by their names, as people and models write them.

use anyhow::{Result, bail};

use crate::model::{Column, DEFAULT_SCHEMA, Table, closest, nouns, same_name, simple_name};
use crate::tsql::{parse_object_name, quote_name, split_name};

const MIN_LIKENESS: f64 = 0.8;
const MAX_SUGGESTIONS: usize = 3;
/// A slip is one wrong letter in this many, and at most two in all.
const LETTERS_FOR_A_SLIP: usize = 5;
const MAX_SLIPS: usize = 2;

/// The table whose name differs from this by a slip of the hand, or by its number.
pub fn slip(tables: &[Table], text: &str) -> Option<usize> {
    let written = simple_name(text);
    let (name, singular) = (written.to_lowercase(), nouns(written));
    let length = name.chars().count();
    let allowed = (length / LETTERS_FOR_A_SLIP).min(MAX_SLIPS);
    let distance = |at: usize| {
        let own = &tables[at].name.name;
        if own.chars().count().abs_diff(length) > MAX_SLIPS + 1 {
            return None;
        }
        match strsim::osa_distance(&name, &own.to_lowercase()) {
            ..=3 if nouns(own) == singular && !singular.is_empty() => Some((0, at)),
            distance => (distance <= allowed).then_some((distance, at)),
        }
    };
    (0..tables.len())
        .filter_map(distance)
        .min()
        .map(|(_, at)| at)
}

/// `Orders`, `dbo.Orders.Status` or `[Orders].[Status]`. A table's name comes first.
pub fn find_table_or_column<'a>(
    tables: &'a [Table],
    text: &str,
) -> Result<(&'a Table, Option<&'a Column>)> {
    let mut parts = split_name(text).unwrap_or_default();
    let is_schema = |name: &String| tables.iter().any(|t| same_name(&t.name.schema, name));
    let names_schema = matches!(&parts[..], [first, _] if is_schema(first) && candidates(tables, first).is_empty());
    let is_table = names_schema || !candidates(tables, text).is_empty();
    let Some(name) = parts.pop().filter(|_| !is_table && !parts.is_empty()) else {
        return Ok((&tables[find(tables, text)?], None));
    };
    let quoted: Vec<_> = parts.iter().map(|part| quote_name(part)).collect();
    let table = &tables[find(tables, &quoted.join("."))?];
    if let Some(column) = table.column(&name) {
        return Ok((table, Some(column)));
    }
    let hint = match closest(&name, &table.columns, |column| &column.name) {
        Some(near) => format!("did you mean {}?", near.name),
        None => "name the table alone to list its columns".to_owned(),
    };
    bail!("{} has no column `{name}`; {hint}", table.name)
}

pub fn find(tables: &[Table], name: &str) -> Result<usize> {
    let listed = |found: &[usize]| {
        let names: Vec<_> = found
            .iter()
            .map(|&at| tables[at].name.to_string())
            .collect();
        names.join(" or ")
    };
    match candidates(tables, name)[..] {
        [table] => Ok(table),
        [] => match &near_misses(tables, name)[..] {
            [] => bail!("there is no table `{name}`; the catalog lists them all"),
            near => bail!("there is no table `{name}`; did you mean {}?", listed(near)),
        },
        ref several => bail!("`{name}` is ambiguous; write {}", listed(several)),
    }
}

pub fn candidates(tables: &[Table], text: &str) -> Vec<usize> {
    let unquoted = text
        .split_once('.')
        .map(|(schema, name)| (Some(schema.to_owned()), name.to_owned()));
    let readings = [
        parse_object_name(text),
        Some((None, text.to_owned())),
        unquoted,
    ];
    for (schema, name) in readings.into_iter().flatten() {
        let found: Vec<usize> = (0..tables.len())
            .filter(|&at| same_name(&tables[at].name.name, &name))
            .filter(|&at| {
                schema
                    .as_ref()
                    .is_none_or(|s| same_name(&tables[at].name.schema, s))
            })
            .collect();
        if !found.is_empty() {
            return preferred(tables, found, &name);
        }
    }
    Vec::new()
}

/// As on the server, a bare name means the default schema first, and the exact case first.
pub fn preferred(tables: &[Table], mut found: Vec<usize>, name: &str) -> Vec<usize> {
    prefer(&mut found, |at| tables[at].name.schema == DEFAULT_SCHEMA);
    prefer(&mut found, |at| tables[at].name.name == name);
    found
}

fn prefer(found: &mut Vec<usize>, is_better: impl Fn(usize) -> bool) {
    if found.iter().any(|&at| is_better(at)) {
        found.retain(|&at| is_better(at));
    }
}

fn near_misses(tables: &[Table], text: &str) -> Vec<usize> {
    let name = parse_object_name(text)
        .map_or(text.to_owned(), |(_, name)| name)
        .to_lowercase();
    let likeness = |table: &Table| strsim::jaro_winkler(&name, &table.name.name.to_lowercase());
    let mut near: Vec<(f64, usize)> = tables.iter().map(likeness).zip(0..).collect();
    near.retain(|&(likeness, _)| likeness >= MIN_LIKENESS);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter()
        .take(MAX_SUGGESTIONS)
        .map(|(_, at)| at)
        .collect()
}
