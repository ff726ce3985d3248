//! Finds columns that tell no row from another. A sample only raises the suspicion.

use super::file::ColumnProfile;
use super::plan::{ColumnPlan, Kind, Listing, TablePlan};
use super::sql;
use crate::model::{Dead, Literal};
use crate::mssql::{Database, Failure};

/// In fewer rows, one value throughout is chance.
const MIN_ROWS_FOR_ALWAYS: u64 = 5;

/// What the column is, if the rows that were read are all there are.
pub fn suspect(planned: &ColumnPlan, profile: &ColumnProfile, rows: u64) -> Option<Dead> {
    let filled = rows.saturating_sub(profile.nulls);
    if filled == profile.empty_strings {
        return Some(Dead::NeverFilled);
    }
    let or_null = profile.nulls > 0;
    let value = match &profile.values[..] {
        _ if rows < MIN_ROWS_FOR_ALWAYS => return None,
        _ if profile.zeros == filled => Literal::Number(0),
        // A column that is 1 or NULL still tells rows apart. Only 0 is taken to mean what NULL
        // does.
        _ if or_null => return None,
        _ if planned.kind == Kind::Bit && profile.zeros == 0 => Literal::Number(1),
        [only] if planned.listing == Listing::Codes && only.rows == rows => {
            only.value.clone().into()
        }
        _ => return None,
    };
    Some(Dead::Always { value, or_null })
}

/// Whether each suspicion holds for the whole table.
pub fn confirm(
    database: &mut impl Database,
    plan: &TablePlan,
    suspects: &[(&ColumnPlan, Dead)],
) -> Result<Vec<bool>, Failure> {
    let answer = database.query(&sql::any_alive(plan, suspects))?;
    let all_dead = answer.first().and_then(|row| row.number("found")) == Some(0);
    if all_dead || suspects.len() == 1 {
        return Ok(vec![all_dead; suspects.len()]);
    }
    let answer = database.query(&sql::which_alive(plan, suspects))?;
    let is_dead = |at| {
        answer
            .first()
            .and_then(|r| r.number(&format!("alive_{at}")))
            == Some(0)
    };
    Ok((0..suspects.len()).map(is_dead).collect())
}
