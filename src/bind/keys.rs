//! Carries bindings along one-column foreign keys, and between views and their tables.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::lookups::{Fit, Rows};
use super::ranks::{ClaimsByColumn, judge, winner};
use crate::model::{Binding, Claim, ColumnName, Evidence, EvidenceKind, Outcome, Rank, Schema};

/// For each key or base column, the columns that take their values from it.
type Dependants = BTreeMap<ColumnName, Vec<(ColumnName, EvidenceKind)>>;

/// `screen` may reject each new claim before it is judged.
pub fn spread(schema: &Schema, claims: &mut ClaimsByColumn, screen: impl Fn(&mut Claim)) {
    let dependants = dependants(schema);
    let mut followed = FxHashSet::default();
    loop {
        let mut new = Vec::new();
        for (key, columns) in &dependants {
            new.extend(upward(key, columns, schema, claims));
            new.extend(downward(key, columns, schema, claims));
        }
        // Each link is followed once, in one direction, so no claim comes back as its own proof.
        new.retain(|(from, claim)| {
            let (a, b) = (from.min(&claim.column), from.max(&claim.column));
            followed.insert((a.clone(), b.clone()))
        });
        if new.is_empty() {
            return;
        }
        for (_, mut claim) in new {
            screen(&mut claim);
            let of_column = claims.entry(claim.column.clone()).or_default();
            of_column.push(claim);
            judge(of_column);
        }
    }
}

fn dependants(schema: &Schema) -> Dependants {
    let mut dependants = Dependants::new();
    for table in &schema.tables {
        for key in &table.foreign_keys {
            if let ([column], [referenced]) = (&key.columns[..], &key.referenced_columns[..]) {
                let of_key = dependants.entry(key.referenced_table.column(referenced));
                (of_key.or_default()).push((table.name.column(column), EvidenceKind::Lookup));
            }
        }
        for column in &table.columns {
            if let Some(base) = &column.passes_through {
                let of_base = dependants.entry(base.clone()).or_default();
                of_base.push((table.name.column(&column.name), EvidenceKind::View));
            }
        }
    }
    dependants
}

fn upward(
    key: &ColumnName,
    columns: &[(ColumnName, EvidenceKind)],
    schema: &Schema,
    claims: &ClaimsByColumn,
) -> Vec<(ColumnName, Claim)> {
    let mut new = Vec::new();
    for (column, kind) in columns {
        let Some(binding) = bound(column, claims) else {
            continue;
        };
        let mut claim = carried(binding, column, key, *kind);
        let is_declared = claims[column][0].rank <= Rank::Declared;
        let names_few =
            |rows: Rows| rows.are_numbered_records() && rows.fit(binding) == Fit::Unknown;
        if *kind == EvidenceKind::Lookup
            && !is_declared
            && Rows::behind(column, schema).is_some_and(names_few)
        {
            let reason = "the server numbers this key's rows, so the code may name only a few";
            claim.outcome = Outcome::Rejected(reason.to_owned());
        }
        new.push((column.clone(), claim));
    }
    new
}

fn downward(
    key: &ColumnName,
    columns: &[(ColumnName, EvidenceKind)],
    schema: &Schema,
    claims: &ClaimsByColumn,
) -> Vec<(ColumnName, Claim)> {
    let Some(binding) = bound(key, claims) else {
        return Vec::new();
    };
    let is_shared = (columns
        .iter()
        .filter(|(_, kind)| *kind == EvidenceKind::Lookup))
    .filter_map(|(column, _)| bound(column, claims))
    .any(|other| !binding.agrees_with(other));
    let is_one_list = |rows: Rows| match rows.fit(binding) {
        Fit::Unknown => rows.may_be_one_list(),
        fit => fit == Fit::Whole,
    };
    let is_whole =
        claims[key][0].rank <= Rank::Declared || Rows::behind(key, schema).is_none_or(is_one_list);
    let passes_to_keys = is_whole && !is_shared;
    (columns.iter())
        .filter(|(_, kind)| passes_to_keys || *kind == EvidenceKind::View)
        .map(|(column, kind)| (key.clone(), carried(binding, key, column, *kind)))
        .collect()
}

fn bound<'a>(column: &ColumnName, claims: &'a ClaimsByColumn) -> Option<&'a Binding> {
    winner(claims.get(column)?)
}

fn carried(binding: &Binding, from: &ColumnName, to: &ColumnName, kind: EvidenceKind) -> Claim {
    let mut binding = binding.clone();
    binding.evidence.push(Evidence {
        kind,
        symbol: from.to_string(),
        location: None,
    });
    Claim {
        column: to.clone(),
        binding,
        rank: Rank::Key,
        outcome: Outcome::Accepted,
        reason: None,
    }
}
