//! Profiles one table, in a few queries however many columns it has.

use std::collections::BTreeMap;

use super::file::{ColumnProfile, Counted, LeftOut, ROWS_ARE_HIDDEN, TableProfile};
use super::plan::{self, ColumnPlan, Kind, Listing, TablePlan};
use super::series::{self, Series, Subject};
use super::{dead, lookup_rows, mask, pairs, sql};
use crate::model::{Column, Dead, Literal, MAX_LOOKUP_ROWS, Warning, WarningId};
use crate::mssql::{Database, Failure, FailureKind, Row};

/// Each column takes up to three counts, and a result must stay within 4,096 columns and 8,060
/// bytes.
const COLUMNS_PER_QUERY: usize = 300;
/// The server's count of rows is not exact, so a shortfall of under one row in this many means nothing.
const ROWS_PER_MISCOUNT: u64 = 100;
/// Fewer may just have been deleted, which is worth no warning.
const MIN_HIDDEN_ROWS: u64 = 10;

pub fn measure(
    database: &mut impl Database,
    plan: &TablePlan,
    estimate: Option<u64>,
    warnings: &mut Vec<Warning>,
) -> Result<TableProfile, Failure> {
    let name = &plan.table.name;
    let mut table = TableProfile::named(name);
    let mut measured = BTreeMap::new();
    for columns in batches(plan) {
        let (rows, profiles) = measure_columns(database, plan, columns, warnings)?;
        table.rows_read = table.rows_read.max(rows);
        measured.extend(columns.iter().map(|c| &c.column.name).zip(profiles));
    }
    table.sampled = table.rows_read >= plan.max_rows.into();
    table.estimated_rows = estimate.filter(|_| table.sampled);
    let shortfall = estimate.unwrap_or_default().saturating_sub(table.rows_read);
    let is_short = !table.sampled && shortfall > table.rows_read / ROWS_PER_MISCOUNT;
    table.hides_rows = is_short || plan.table.has_row_filter;
    let least = if plan.table.has_row_filter {
        0
    } else {
        MIN_HIDDEN_ROWS
    };
    if table.hides_rows && shortfall >= table.rows_read.max(least) {
        let message = format!(
            "{name} was not profiled: most of its rows are hidden from this login, as by \
             row-level security; use a login that sees them all"
        );
        warnings.push(Warning::new(WarningId::NotProfiled, message));
        return Ok(TableProfile::not_profiled(name, ROWS_ARE_HIDDEN));
    }
    let profile_of = |column: &Column| {
        (measured.remove(&column.name)).unwrap_or_else(|| ColumnProfile {
            skipped: plan::skipped(column),
            ..unmeasured(column)
        })
    };
    table.columns = plan.table.columns.iter().map(profile_of).collect();
    let is_small = !table.sampled && (1..=MAX_LOOKUP_ROWS as u64).contains(&table.rows_read);
    if let Some(lookup) = plan.lookup.as_ref().filter(|_| is_small) {
        lookup_rows::measure(database, lookup, &mut table)?;
    }
    let sampled = mask::sampled_columns(plan);
    if !sampled.is_empty() {
        let rows = database.query(&sql::sample_rows(plan, &sampled))?;
        table.sample_rows = rows.iter().map(|r| mask::mask_row(&sampled, r)).collect();
    }
    Ok(table)
}

/// Each query that [`measure`] may send, at its widest, after its purpose.
pub fn possible_queries(plan: &TablePlan) -> Vec<(&'static str, String)> {
    let mut queries = Vec::new();
    for columns in batches(plan) {
        let counts = sql::counts(plan, columns);
        queries.push(("NULLs, zeros and empty strings.", counts));
        let pairs = pairs::of_columns(columns);
        let purpose = "Which id does a text column spell out?";
        queries.extend(
            pairs::queries(plan, columns, &pairs)
                .into_iter()
                .map(|query| (purpose, query)),
        );
        let series = series::of_columns(columns, &pairs, |_| 0);
        if !series.is_empty() {
            let (probe, values) = (
                sql::probe(plan, &series),
                sql::distinct_values(plan, &series),
            );
            queries.push(("For a large table: the columns with many values.", probe));
            queries.push(("Values and spellings, of the columns with few.", values));
        }
        let suspects: Vec<_> = columns.iter().map(|c| (c, Dead::NeverFilled)).collect();
        if !suspects.is_empty() {
            let purpose = "For a sampled table, and the columns that look dead: is any alive?";
            queries.push((purpose, sql::any_alive(plan, &suspects)));
            queries.push(("If so, which?", sql::which_alive(plan, &suspects)));
        }
    }
    if let Some(lookup) = &plan.lookup {
        queries.push(("For a small table: its rows.", sql::lookup_rows(lookup)));
    }
    let sampled = mask::sampled_columns(plan);
    if !sampled.is_empty() {
        queries.push(("Rows to mask.", sql::sample_rows(plan, &sampled)));
    }
    queries
}

/// At least one, since a table with no readable column still has a size.
fn batches<'a>(plan: &'a TablePlan<'a>) -> impl Iterator<Item = &'a [ColumnPlan<'a>]> {
    let empty = plan.columns.is_empty().then_some(&[][..]);
    plan.columns.chunks(COLUMNS_PER_QUERY).chain(empty)
}

/// The number of rows read, and a profile for each column.
fn measure_columns(
    database: &mut impl Database,
    plan: &TablePlan,
    columns: &[ColumnPlan],
    warnings: &mut Vec<Warning>,
) -> Result<(u64, Vec<ColumnProfile>), Failure> {
    let answer = database.query(&sql::counts(plan, columns))?;
    let counts = (answer
        .first()
        .filter(|row| row.number("row_count").is_some()))
    .ok_or_else(|| Failure::new(FailureKind::Unreadable, "the server gave no count of rows"))?;
    let rows = counts.count("row_count");
    let mut profiles: Vec<_> = (columns.iter().enumerate())
        .map(|(at, planned)| counted(plan, planned, at, counts))
        .collect();
    if rows == 0 {
        return Ok((rows, profiles));
    }
    let longest = |at: usize| counts.count(&format!("longest_{at}"));
    let mut pairs = pairs::of_columns(columns);
    pairs.retain(|(at, _)| profiles[*at].nulls < rows && longest(*at) <= series::MAX_VALUE_CHARS);
    let pairs = pairs::confirmed(database, plan, columns, &pairs)?;
    let mut series = series::of_columns(columns, &pairs, longest);
    series.retain(|series| profiles[series.position].nulls < rows);
    if rows > sql::PROBE_ROWS.into() {
        series = without_many_valued(database, plan, series)?;
    }
    if !series.is_empty() {
        let answer = database.query(&sql::distinct_values(plan, &series))?;
        series::record(plan, &series, &answer, &mut profiles);
    }
    match record_dead(database, plan, columns, rows, &mut profiles) {
        Err(failure) if failure.kind == FailureKind::Timeout => {
            warnings.push(Warning::new(
                WarningId::NotProfiled,
                format!(
                    "{} has columns that look dead, but confirming that timed out, so they are not \
                 marked; raise --query-timeout",
                    plan.table.name
                ),
            ));
        }
        outcome => outcome?,
    }
    Ok((rows, profiles))
}

fn unmeasured(column: &Column) -> ColumnProfile {
    ColumnProfile {
        name: column.name.clone(),
        sql_type: column.sql_type.clone(),
        ..ColumnProfile::default()
    }
}

fn counted(plan: &TablePlan, planned: &ColumnPlan, at: usize, counts: &Row) -> ColumnProfile {
    let mut profile = unmeasured(planned.column);
    profile.nulls = counts.count(&format!("nulls_{at}"));
    let blanks = counts.count(&format!("blanks_{at}"));
    match planned.kind {
        Kind::Text | Kind::LegacyText => profile.empty_strings = blanks,
        _ => profile.zeros = blanks,
    }
    if planned.kind == Kind::Bit {
        let ones = (counts.count("row_count")).saturating_sub(profile.nulls + blanks);
        let codes = [(0, blanks), (1, ones)]
            .into_iter()
            .filter(|code| code.1 > 0);
        profile.values.extend(codes.map(|(code, rows)| Counted {
            value: Literal::Number(code).into(),
            rows,
        }));
    }
    if plan.values && planned.listing == Listing::Personal {
        profile.left_out = Some(LeftOut::PersonalName);
    }
    profile
}

/// Grouping a column of mostly different values is the costly part, and finds nothing.
fn without_many_valued<'a>(
    database: &mut impl Database,
    plan: &TablePlan,
    series: Vec<Series<'a>>,
) -> Result<Vec<Series<'a>>, Failure> {
    // Spellings by id are wanted however many ids there are, and in an enum's column many values
    // are a finding.
    let (mut kept, probed): (Vec<_>, Vec<_>) = (series.into_iter()).partition(|s| {
        matches!(s.subject, Subject::SpellingsOf(_)) || s.planned.listing == Listing::Codes
    });
    if !probed.is_empty() {
        let answer = database.query(&sql::probe(plan, &probed))?;
        let has_many = |number| answer.iter().any(|r| r.number("series") == Some(number));
        let few = (0..).zip(probed).filter(|(number, _)| !has_many(*number));
        kept.splice(0..0, few.map(|(_, series)| series));
    }
    Ok(kept)
}

fn record_dead(
    database: &mut impl Database,
    plan: &TablePlan,
    columns: &[ColumnPlan],
    rows: u64,
    profiles: &mut [ColumnProfile],
) -> Result<(), Failure> {
    let (suspects, profiles): (Vec<_>, Vec<_>) = (columns.iter().zip(profiles))
        .filter_map(|(planned, profile)| {
            let dead = dead::suspect(planned, profile, rows)?;
            Some(((planned, dead), profile))
        })
        .unzip();
    let confirmed = match rows < plan.max_rows.into() || suspects.is_empty() {
        true => vec![true; suspects.len()],
        false => dead::confirm(database, plan, &suspects)?,
    };
    for (((_, dead), profile), confirmed) in suspects.into_iter().zip(profiles).zip(confirmed) {
        profile.dead = confirmed.then(|| dead.into());
    }
    Ok(())
}
