//! Checks every claim, carries the winners along keys, and binds each column.

use std::collections::BTreeSet;

use super::contradictions::Contradictions;
use super::ranks::{ClaimsByColumn, judge, winner};
use super::{keys, lookups};
use crate::model::{Claim, Noted, Outcome, Rank, Schema};

/// Sets each column's binding. Returns the claims, with those made through keys, as judged.
pub fn resolve(
    claims: Vec<Claim>,
    noted: &[Noted],
    contradictions: &Contradictions,
    schema: &mut Schema,
) -> Vec<Claim> {
    let denied: BTreeSet<_> = (noted.iter().filter(|noted| noted.holds_no_enum))
        .filter_map(|noted| Some(noted.table.column(noted.column.as_ref()?)))
        .collect();
    let by_class: BTreeSet<_> = (schema.tables.iter())
        .flat_map(|table| {
            let shared = table
                .columns
                .iter()
                .filter(|c| !c.meaning.values_when.is_empty());
            shared.map(|column| table.name.column(&column.name))
        })
        .collect();
    let screen = |claim: &mut Claim| {
        lookups::check(claim, schema);
        contradictions.check(claim, schema);
        if claim.rank != Rank::Note && by_class.contains(&claim.column) {
            claim.outcome = Outcome::Rejected("it holds this only in one class's rows".to_owned());
        }
        if denied.contains(&claim.column) {
            claim.outcome = Outcome::Rejected("the notes say `enum = false`".to_owned());
        }
    };
    let mut by_column = ClaimsByColumn::new();
    for mut claim in claims {
        screen(&mut claim);
        by_column
            .entry(claim.column.clone())
            .or_default()
            .push(claim);
    }
    by_column.values_mut().for_each(|claims| judge(claims));
    keys::spread(schema, &mut by_column, screen);
    for table in &mut schema.tables {
        for column in &mut table.columns {
            let claims = by_column.get(&table.name.column(&column.name));
            column.meaning.binding = claims.and_then(|claims| winner(claims)).cloned();
        }
    }
    by_column.into_values().flatten().collect()
}
