//! The distinct values of columns: which to ask for, and which of them go in the file.

use std::collections::BTreeMap;

use super::codes;
use super::file::{ColumnProfile, Counted, LeftOut, Spellings};
use super::plan::{ColumnPlan, Kind, Listing, Lookup, TablePlan};
use super::privacy::{self, MIN_ROWS_PER_VALUE};
use crate::model::{Column, Literal};
use crate::mssql::Row;

/// Of a column with more values than this, none is read.
pub const MAX_DISTINCT: usize = 300;
/// An id that goes with more texts than this is not what they spell.
pub const MAX_SPELLINGS: usize = 20;
/// Of a column with more values than this, only spellings are saved, unless it holds an enum.
const MAX_LISTED: usize = 25;
const MAX_EXAMPLES: usize = 3;

/// One question about the values of one column.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    /// The column's position among those of the query.
    pub position: usize,
    pub planned: &'a ColumnPlan<'a>,
    pub subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Values,
    /// The texts that go with one value of this id column.
    SpellingsOf(&'a Column),
    MissingFrom(Lookup<'a>),
}

/// One exact value, which is `None` when it stayed on the server.
struct Seen {
    thing: i64,
    value: Option<Literal>,
    rows: u64,
}

pub fn of_columns<'a>(columns: &'a [ColumnPlan<'a>]) -> Vec<Series<'a>> {
    let of_column = |(position, planned): (usize, &'a ColumnPlan)| {
        let is_listed = !matches!(planned.listing, Listing::Nothing | Listing::Personal);
        let subjects = [
            is_listed.then_some(Subject::Values),
            planned.id_column.map(Subject::SpellingsOf),
            planned.lookup.map(Subject::MissingFrom),
        ];
        subjects.into_iter().flatten().map(move |subject| Series {
            position,
            planned,
            subject,
        })
    };
    columns.iter().enumerate().flat_map(of_column).collect()
}

/// Puts the answer to `sql::distinct_values` in the profiles of its columns.
pub fn record(plan: &TablePlan, series: &[Series], rows: &[Row], profiles: &mut [ColumnProfile]) {
    let mut rows_by_series = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        let rows = rows_by_series.entry(row.number("series")).or_default();
        rows.push(row);
    }
    for (number, series) in (0..).zip(series) {
        let rows = rows_by_series.remove(&Some(number)).unwrap_or_default();
        let mut seen: Vec<_> = rows.into_iter().map(|row| series.read(row)).collect();
        seen.sort_by(|a, b| a.value.cmp(&b.value));
        series.record(plan, seen, &mut profiles[series.position]);
    }
}

/// A number's digits as that number, and text without the padding of `char(n)`.
pub fn literal(column: &Column, text: &str) -> Literal {
    match (Kind::of(column), text.parse(), column.base_type()) {
        (Kind::Integer, Ok(number), _) => Literal::Number(number),
        (_, _, Some("char" | "nchar")) => Literal::Text(text.trim_end_matches(' ').to_owned()),
        _ => Literal::Text(text.to_owned()),
    }
}

impl<'a> Series<'a> {
    /// Whether the values may leave the server.
    pub fn shows_values(&self) -> bool {
        matches!(self.subject, Subject::MissingFrom(_))
            || matches!(self.planned.listing, Listing::Codes | Listing::Values)
    }

    pub fn columns(&self) -> Vec<&'a Column> {
        match self.subject {
            Subject::SpellingsOf(id) => vec![self.planned.column, id],
            Subject::Values | Subject::MissingFrom(_) => vec![self.planned.column],
        }
    }

    fn read(&self, row: &Row) -> Seen {
        Seen {
            thing: row.number("thing").unwrap_or_default(),
            value: (row.text("value")).map(|text| literal(self.planned.column, text)),
            rows: row.count("row_count"),
        }
    }

    fn record(&self, plan: &TablePlan, mut seen: Vec<Seen>, profile: &mut ColumnProfile) {
        let id_column = match self.subject {
            Subject::MissingFrom(_) => {
                profile.missing_from_lookup = counted(seen);
                return;
            }
            Subject::SpellingsOf(id) => Some(id),
            Subject::Values => None,
        };
        let is_codes = self.planned.listing == Listing::Codes;
        let left_out = match is_codes {
            true => self.withhold_strays(plan, &mut seen),
            // What one query found to be personal, another must not show.
            false => withhold_values(&mut seen, profile.left_out),
        };
        profile.spellings.extend(spellings(&seen, id_column));
        let is_listed = id_column.is_none() && (is_codes || seen.len() <= MAX_LISTED);
        if is_listed || left_out == Some(LeftOut::PersonalContent) {
            profile.left_out = left_out;
        }
        if is_listed {
            profile.values = counted(seen);
        }
    }

    /// An enum column may hold text that is no code at all, such as something a user typed.
    fn withhold_strays(&self, plan: &TablePlan, seen: &mut [Seen]) -> Option<LeftOut> {
        let binding = self.planned.column.meaning.binding.as_ref()?;
        let mut left_out = None;
        for seen in seen {
            let Some(value @ Literal::Text(text)) = &seen.value else {
                continue;
            };
            let is_common = plan.values && seen.rows >= MIN_ROWS_PER_VALUE;
            let reason = match codes::explains(binding, value) {
                true => continue,
                false if privacy::is_personal_value(value) => LeftOut::PersonalContent,
                false if is_common || privacy::is_code(text) => continue,
                false => LeftOut::RareValues,
            };
            left_out = Some(reason);
            seen.value = None;
        }
        left_out
    }
}

/// One personal value withholds them all. Otherwise only the rare ones go.
fn withhold_values(seen: &mut [Seen], earlier: Option<LeftOut>) -> Option<LeftOut> {
    let mut values = seen.iter().flat_map(|seen| &seen.value);
    let is_personal =
        earlier == Some(LeftOut::PersonalContent) || values.any(privacy::is_personal_value);
    let mut left_out = None;
    for seen in seen {
        let is_empty = matches!(&seen.value, Some(Literal::Text(text)) if text.trim().is_empty());
        let reason = match seen.rows {
            _ if is_personal => LeftOut::PersonalContent,
            ..MIN_ROWS_PER_VALUE if !is_empty => LeftOut::RareValues,
            _ => continue,
        };
        left_out = seen.value.take().map(|_| reason).or(left_out);
    }
    left_out
}

fn spellings(seen: &[Seen], id_column: Option<&Column>) -> Option<Spellings> {
    let mut things = BTreeMap::<_, Vec<_>>::new();
    for seen in seen {
        things.entry(seen.thing).or_default().push(&seen.value);
    }
    things.retain(|_, spellings| spellings.len() > 1);
    let mut examples: Vec<Vec<Literal>> = (things.values())
        .map(|spellings| spellings.iter().copied().flatten().cloned().collect())
        .filter(|shown: &Vec<_>| shown.len() > 1)
        .collect();
    examples.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    let stored = |example: Vec<Literal>| example.into_iter().map(Into::into).collect();
    (!things.is_empty()).then(|| Spellings {
        id_column: id_column.map(|id| id.name.clone()),
        groups: things.len(),
        examples: examples
            .into_iter()
            .take(MAX_EXAMPLES)
            .map(stored)
            .collect(),
    })
}

fn counted(seen: Vec<Seen>) -> Vec<Counted> {
    let counted = |seen: Seen| {
        let (value, rows) = (seen.value?.into(), seen.rows);
        Some(Counted { value, rows })
    };
    seen.into_iter().filter_map(counted).collect()
}
