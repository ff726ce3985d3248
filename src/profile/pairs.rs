//! Which id column a text column spells out, as `CountryName` does `CountryId`.
//!
//! A city also goes with one country. So the rows must agree, and either the names or a lookup
//! table's labels must show that the text is the thing itself.

use super::plan::{ColumnPlan, IdColumn, Pair, TablePlan};
use super::sql;
use crate::mssql::{Database, Failure, Row};

/// The query makes a row for each pair from every row that it reads.
const PAIRS_PER_QUERY: usize = 200;

pub fn of_columns<'a>(columns: &'a [ColumnPlan<'a>]) -> Vec<Pair<'a>> {
    let of_column =
        |(at, planned): (usize, &'a ColumnPlan)| planned.ids.iter().map(move |id| (at, id));
    columns.iter().enumerate().flat_map(of_column).collect()
}

pub fn queries(plan: &TablePlan, columns: &[ColumnPlan], pairs: &[Pair]) -> Vec<String> {
    (pairs
        .chunks(PAIRS_PER_QUERY)
        .map(|pairs| sql::pairs(plan, columns, pairs)))
    .collect()
}

/// The pairs that the first rows bear out, at most one for each text column.
pub fn confirmed<'a>(
    database: &mut impl Database,
    plan: &TablePlan,
    columns: &[ColumnPlan],
    pairs: &[Pair<'a>],
) -> Result<Vec<Pair<'a>>, Failure> {
    let mut kept = Vec::new();
    for (pairs, query) in pairs
        .chunks(PAIRS_PER_QUERY)
        .zip(queries(plan, columns, pairs))
    {
        let answer = database.query(&query)?;
        for (number, &(at, id)) in (0..).zip(pairs) {
            let row = answer.iter().find(|row| row.number("pair") == Some(number));
            if row.map_or(id.is_named, |row| follows(row, id)) {
                kept.push((at, id));
            }
        }
    }
    kept.dedup_by_key(|(at, _)| *at);
    Ok(kept)
}

/// Whether each text goes with one id. One text in four may have a second, since rows are dirty.
fn follows(row: &Row, id: &IdColumn) -> bool {
    let settles_id = row.count("combinations") * 4 <= row.count("texts") * 5;
    settles_id && (id.is_named || row.count("labelled_ids") * 2 > row.count("ids"))
}
