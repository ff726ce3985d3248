//! The distinct values of columns: which to ask for, and which of them go in the file.

use std::collections::BTreeMap;

use super::codes;
use super::file::{ColumnProfile, Counted, LeftOut, Spellings};
use super::plan::{ColumnPlan, IdColumn, Kind, Listing, Lookup, Pair, TablePlan};
use super::privacy::{self, MIN_ROWS_PER_VALUE};
use crate::model::{Column, Literal};
use crate::mssql::Row;

/// A column with a longer value holds prose, not codes.
pub const MAX_VALUE_CHARS: u64 = 200;
/// Of a column with more values than this, none is read.
pub const MAX_DISTINCT: usize = 300;
/// An id that goes with more texts than this is not what they spell.
pub const MAX_SPELLINGS: usize = 20;
/// Of a column with more values than this, only spellings are saved, unless it holds an enum.
const MAX_LISTED: usize = 25;
/// Of one that a note names, this many are saved.
const MAX_LISTED_BY_NOTE: usize = 100;
const MAX_EXAMPLES: usize = 3;

/// One question about the values of one column.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    /// The column's position among those of the query.
    pub position: usize,
    pub planned: &'a ColumnPlan<'a>,
    pub subject: Subject<'a>,
    /// Whether the values may leave the server.
    pub is_shown: bool,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Values,
    /// The texts that go with one value of this id column.
    SpellingsOf(&'a IdColumn<'a>),
    MissingFrom(&'a Lookup<'a>),
}

/// One exact value, which is `None` when it stayed on the server.
struct Seen {
    thing: i64,
    value: Option<Literal>,
    rows: u64,
}

/// `longest` gives the characters in the longest text of the column at a position.
pub fn of_columns<'a>(
    columns: &'a [ColumnPlan<'a>],
    pairs: &[Pair<'a>],
    longest: impl Fn(usize) -> u64,
) -> Vec<Series<'a>> {
    let mut all = Vec::new();
    for (position, planned) in columns.iter().enumerate() {
        let (is_listed, is_shown) = match planned.listing {
            Listing::Nothing | Listing::Personal => (false, false),
            Listing::Spellings => (true, false),
            Listing::ShortValues => (true, longest(position) <= privacy::MAX_CODE_CHARS as u64),
            Listing::Codes | Listing::Values => (true, true),
        };
        let spelled = pairs
            .iter()
            .filter(|(at, _)| *at == position)
            .map(|(_, id)| {
                let spells_code = planned.listing == Listing::ShortValues && id.is_code();
                (
                    Subject::SpellingsOf(id),
                    spells_code || planned.listing == Listing::Values,
                )
            });
        let subjects = (is_listed.then_some((Subject::Values, is_shown)).into_iter())
            .chain(spelled)
            .chain(
                planned
                    .lookup
                    .iter()
                    .map(|lookup| (Subject::MissingFrom(lookup), true)),
            );
        // Long text in an enum's column is a finding in itself.
        if longest(position) <= MAX_VALUE_CHARS || planned.listing == Listing::Codes {
            all.extend(subjects.map(|(subject, is_shown)| Series {
                position,
                planned,
                subject,
                is_shown,
            }));
        }
    }
    all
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
    pub fn columns(&self) -> Vec<&'a Column> {
        match self.subject {
            Subject::SpellingsOf(id) => vec![self.planned.column, id.column],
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
        let (column, listing) = (self.planned.column, self.planned.listing);
        let id_column = match self.subject {
            Subject::MissingFrom(_) => {
                profile.missing_from_lookup = counted(seen);
                return;
            }
            Subject::SpellingsOf(id) => Some(id.column),
            Subject::Values => None,
        };
        let is_few = seen.len()
            <= if column.is_shown_by_note() {
                MAX_LISTED_BY_NOTE
            } else {
                MAX_LISTED
            };
        let are_codes = self.is_shown
            && is_few
            && privacy::are_codes(column, seen.iter().flat_map(|s| &s.value));
        let left_out = match listing {
            Listing::Codes => {
                let may_show = column
                    .meaning
                    .show_values
                    .unwrap_or(plan.values && are_codes);
                withhold_strays(column, may_show && is_few, &mut seen, profile)
            }
            Listing::Values => withhold(&mut seen, LeftOut::PersonalContent, |seen| {
                is_secret(&seen.value)
            }),
            Listing::ShortValues if id_column.is_none() && !are_codes => {
                withhold(&mut seen, LeftOut::NotCodes, |_| true);
                (!seen.is_empty()).then_some(LeftOut::NotCodes)
            }
            _ => withhold_personal(&mut seen),
        };
        profile.spellings.extend(spellings(&seen, id_column));
        if id_column.is_none() && (is_few || listing == Listing::Codes) {
            (profile.left_out, profile.values) = (left_out, counted(seen));
        } else if left_out == Some(LeftOut::PersonalContent) {
            profile.left_out = left_out;
        } else if id_column.is_some() && self.is_shown {
            // Its spellings are all that is wanted of a column that follows an id.
            profile
                .left_out
                .take_if(|reason| *reason == LeftOut::NotCodes);
        }
    }
}

/// An enum's column may hold text that is no code at all, such as something a user typed.
fn withhold_strays(
    column: &Column,
    may_show: bool,
    seen: &mut [Seen],
    profile: &mut ColumnProfile,
) -> Option<LeftOut> {
    let binding = column.meaning.binding.as_ref()?;
    // The server sends no values of a column that has too many, and an enum of fewer cannot explain
    // that many.
    if seen.is_empty() {
        let is_crowded =
            Kind::of(column) == Kind::Text && !binding.flags && binding.values.len() < MAX_DISTINCT;
        return is_crowded.then_some(LeftOut::NotCodes);
    }
    let is_stray = |seen: &Seen| match &seen.value {
        Some(value @ Literal::Text(text)) if !text.trim().is_empty() => {
            !codes::explains(binding, value) && (!may_show || is_secret(&seen.value))
        }
        _ => false,
    };
    profile.other_rows = seen
        .iter()
        .filter(|seen| is_stray(seen))
        .map(|seen| seen.rows)
        .sum();
    withhold(seen, LeftOut::NotCodes, is_stray)
}

/// One personal value withholds them all. Otherwise only the rare ones go.
fn withhold_personal(seen: &mut [Seen]) -> Option<LeftOut> {
    if seen
        .iter()
        .flat_map(|seen| &seen.value)
        .any(privacy::is_personal_value)
    {
        return withhold(seen, LeftOut::PersonalContent, |_| true);
    }
    withhold(seen, LeftOut::RareValues, |seen| {
        let is_empty = matches!(&seen.value, Some(Literal::Text(text)) if text.trim().is_empty());
        seen.rows < MIN_ROWS_PER_VALUE && !is_empty
    })
}

/// Gives the reason, if any value went.
fn withhold(
    seen: &mut [Seen],
    reason: LeftOut,
    is_unfit: impl Fn(&Seen) -> bool,
) -> Option<LeftOut> {
    let unfit = seen.iter_mut().filter(|seen| is_unfit(seen));
    (unfit.filter_map(|seen| seen.value.take()).count() > 0).then_some(reason)
}

fn is_secret(value: &Option<Literal>) -> bool {
    value.as_ref().is_some_and(Literal::is_secret)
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
