//! Facts that today's schema shows to be out of date. None of them is stated.

use super::file::{ColumnProfile, Dead as SavedDead};
use crate::model::{Column, ColumnFacts, Dead, Literal, Table, same_name};

/// How the column has changed, if so much that nothing measured of it still holds.
pub fn change_in(column: &Column, saved: &ColumnProfile) -> Option<&'static str> {
    let saved_type = saved.sql_type.as_ref().and_then(|t| t.split('(').next());
    let had_nulls = saved.nulls > 0
        || (matches!(saved.dead, Some(SavedDead::NeverFilled)) && saved.empty_strings == 0);
    let changes = [
        (
            saved_type
                .zip(column.base_type())
                .is_some_and(|(was, is)| !same_name(was, is)),
            "has another type",
        ),
        (had_nulls && !column.nullable, "can no longer be NULL"),
        (
            saved.skipped.is_none() && super::plan::skipped(column).is_some(),
            "is now computed, masked or encrypted",
        ),
    ];
    changes
        .into_iter()
        .find_map(|(applies, change)| applies.then_some(change))
}

/// Whether the sources put rows in the table.
pub fn is_seeded(table: &Table) -> bool {
    !table.seeded_rows.is_empty() || !table.lookup_rows.is_empty()
}

/// Removes the values that the column cannot hold, and a constant that it cannot be.
pub fn remove(table: &Table, at: usize, facts: &mut ColumnFacts) {
    let column = &table.columns[at];
    let allows = |value: &Literal| {
        let allowed = &column.allowed_values;
        column.can_hold(value)
            && (allowed.is_empty() || allowed.iter().any(|own| own.is_same(value)))
    };
    let is_unique = table.is_unique(&column.name);
    let mut seeded = table.seeded_rows.iter().filter_map(|row| row[at].as_ref());
    facts.dead.take_if(|dead| match dead {
        Dead::NeverFilled => seeded.any(|cell| !cell.is_same(&Literal::Text(String::new()))),
        Dead::Always { value, .. } => {
            is_unique || !allows(value) || seeded.any(|cell| !cell.is_same(value))
        }
    });
    facts.has_empty_text &= allows(&Literal::Text(String::new()));
    facts.unknown_codes.retain(allows);
    facts.values.retain(allows);
    if !column.allowed_values.is_empty() {
        facts.has_other_text &= column.meaning.binding.as_ref().is_some_and(|binding| {
            !column
                .allowed_values
                .iter()
                .all(|value| super::codes::explains(binding, value))
        });
        facts
            .spellings
            .take_if(|found| !found.examples.iter().flatten().all(allows));
    }
}
