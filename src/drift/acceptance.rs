//! Which of the grave changes nobody has accepted.

use std::iter;

use super::Change;
use crate::config::Acceptance;
use crate::model::{ColumnName, Model, same_name};

#[derive(Default)]
pub struct Unaccepted {
    pub columns: usize,
    /// What would accept each change, and no other.
    pub acceptances: Vec<Acceptance>,
}

/// `is_waived` says whether any change to a column is accepted.
pub fn unaccepted(
    changes: &[Change],
    model: &Model,
    accepted: &[Acceptance],
    is_waived: impl Fn(&ColumnName) -> bool,
) -> Unaccepted {
    let grave: Vec<_> = (changes.iter().filter(|change| change.kind.is_grave()))
        .filter_map(|change| {
            Some((
                change.table.as_ref()?.column(change.column.as_ref()?),
                change,
            ))
        })
        .collect();
    // A view has no rows of its own, so it is migrated with the column that it shows.
    let source = |name: &ColumnName| model.column(name)?.1.passes_through.clone();
    let (mut columns, mut acceptances) = (Vec::new(), Vec::new());
    for (name, change) in &grave {
        let chain = iter::successors(Some(name.clone()), source).take(model.tables.len());
        let chain: Vec<_> = chain.collect();
        let repeated = |name: &ColumnName| {
            (grave.iter()).find(|(own, other)| own == name && other.kind == change.kind)
        };
        let origin = chain[1..].iter().rev().find_map(repeated);
        let (origin_name, origin) = origin.map_or((name, *change), |(name, change)| (name, change));
        let needed = Acceptance {
            column: origin_name.to_string(),
            change: origin.message.clone(),
            revision: origin.revision,
        };
        let is_given = |given: &Acceptance| {
            same_name(&given.column, &needed.column)
                && (&given.change, given.revision) == (&needed.change, needed.revision)
        };
        if !chain.iter().any(&is_waived) && !accepted.iter().any(is_given) {
            columns.push(name);
            if !acceptances.contains(&needed) {
                acceptances.push(needed);
            }
        }
    }
    columns.sort();
    columns.dedup();
    Unaccepted {
        columns: columns.len(),
        acceptances,
    }
}
