//! Which of one column's claims stand, and the binding that they give.

use std::collections::BTreeMap;

use crate::model::{Binding, Claim, ColumnName, Outcome, Storage};

pub type ClaimsByColumn = BTreeMap<ColumnName, Vec<Claim>>;

/// Sorts one column's claims, best first, and sets their outcomes.
pub fn judge(claims: &mut [Claim]) {
    let is_rejected = |claim: &Claim| matches!(claim.outcome, Outcome::Rejected(_));
    claims.sort_by_key(|c| {
        (
            is_rejected(c),
            c.rank,
            c.binding.storage == Storage::Unknown,
        )
    });
    let standing = claims.partition_point(|claim| !is_rejected(claim));
    let Some(best) = claims[..standing].first().cloned() else {
        return;
    };
    let standing = &mut claims[..standing];
    let is_contested =
        (standing.iter()).any(|c| c.rank == best.rank && !c.binding.agrees_with(&best.binding));
    for claim in standing {
        claim.outcome = match is_contested {
            true if claim.rank == best.rank => Outcome::Conflicting,
            false if claim.binding.agrees_with(&best.binding) => Outcome::Accepted,
            _ => Outcome::Outranked,
        };
    }
}

/// The best accepted claim. One that knows only the enum yields to one that also knows the form.
pub fn winner(claims: &[Claim]) -> Option<&Binding> {
    let accepted = claims.iter().filter(|c| c.outcome == Outcome::Accepted);
    let (unknown, known): (Vec<_>, Vec<_>) =
        (accepted.map(|claim| &claim.binding)).partition(|b| b.storage == Storage::Unknown);
    match known.split_first() {
        Some((first, rest)) if rest.iter().all(|other| first.agrees_with(other)) => Some(first),
        _ => unknown.first().copied(),
    }
}
