//! Where value flow lost sight of a code. A column that it reaches there gets no meaning from it.

use std::collections::{BTreeMap, BTreeSet};

use crate::audit::codes::{self, Code};
use crate::audit::finding::named;
use crate::audit::traces::obstacle;
use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{BlindKind, BlindSpot, ColumnName, Table};

pub const RULE: Rule = Rule {
    name: "lost-code",
    severity: Severity::Warning,
    summary: "A place where an enum or a command could not be followed",
    check,
};

const MAX_PLACES: usize = 5;
const NOTE_FIX: &str = "name the enum of the column that it reaches in the notes";

/// One fix mends all of a method's calls, so they are one finding. Elsewhere each list has its own.
fn check(subject: &Subject) -> Vec<Finding> {
    let mut groups = BTreeMap::<(BlindKind, &str), Vec<&BlindSpot>>::new();
    for spot in &subject.reasoning.blind_spots {
        let is_idle = spot.lists.is_empty()
            && !spot.columns.is_empty()
            && !spot
                .columns
                .iter()
                .any(|column| is_unexplained(subject, column));
        let keys = match (&spot.subject, &spot.lists[..]) {
            _ if is_idle => Vec::new(),
            (Some(method), _) if is_call(spot.kind) => vec![&**method],
            (_, []) => vec![""],
            (_, lists) => lists.iter().map(String::as_str).collect(),
        };
        for key in keys {
            groups.entry((spot.kind, key)).or_default().push(spot);
        }
    }
    let unbound: BTreeSet<_> = (subject.model.unbound_enums.iter())
        .map(|list| &*list.id)
        .collect();
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, spots)| std::cmp::Reverse(spots.len()));
    (groups
        .iter()
        .map(|((_, key), spots)| finding(key, spots, &unbound)))
    .collect()
}

fn finding(key: &str, spots: &[&BlindSpot], unbound: &BTreeSet<&str>) -> Finding {
    let first = spots[0];
    let mut lists: BTreeSet<_> = spots
        .iter()
        .flat_map(|spot| &spot.lists)
        .map(String::as_str)
        .collect();
    if lists.contains(key) {
        lists = BTreeSet::from([key]);
    }
    let mut finding = Finding::new(message(&lists, spots), fix(first.kind))
        .with_detail(format!("{}/{key}", kind_name(first.kind)))
        .with_weight(30 + spots.len().min(40) as u32);
    // Most of what goes to a package goes to a page or a log, and a bound list may have lost nothing.
    if is_call(first.kind) || lists.is_disjoint(unbound) {
        finding = finding.with_severity(Severity::Info);
    }
    for spot in spots.iter().take(MAX_PLACES) {
        finding = finding.with_place(spot.location.clone(), &spot.symbol);
    }
    finding
}

fn message(lists: &BTreeSet<&str>, spots: &[&BlindSpot]) -> String {
    let what = named(lists.iter().map(ToString::to_string)).unwrap_or("A value".to_owned());
    let verb = if lists.len() > 1 { "are" } else { "is" };
    let others = match spots.len() {
        1 => String::new(),
        count => format!(" ({count} places in all)"),
    };
    format!(
        "{what} {verb} sent here to, or read from, {}{others}",
        obstacle(spots[0])
    )
}

fn fix(kind: BlindKind) -> String {
    let remedy = match kind {
        BlindKind::NoLibraryRow => {
            "If it stores or converts the value, give it a row in a `library` file"
        }
        BlindKind::UnknownSql => "Add the procedure's script to `schema`",
        BlindKind::UnknownName => "Check the name against the SQL",
        BlindKind::TiedOverload => "Give the arguments explicit types",
        BlindKind::UnreadBody => "Check that the method compiles",
        BlindKind::Limit => "Split the code",
    };
    format!("{remedy}, or {NOTE_FIX}")
}

fn is_call(kind: BlindKind) -> bool {
    matches!(
        kind,
        BlindKind::NoLibraryRow | BlindKind::TiedOverload | BlindKind::UnreadBody
    )
}

/// Baselines hold these.
fn kind_name(kind: BlindKind) -> &'static str {
    match kind {
        BlindKind::UnknownSql => "unknown-sql",
        BlindKind::UnknownName => "unknown-name",
        BlindKind::NoLibraryRow => "no-library-row",
        BlindKind::TiedOverload => "tied-overload",
        BlindKind::UnreadBody => "unread-body",
        BlindKind::Limit => "limit",
    }
}

fn is_unexplained(subject: &Subject, name: &ColumnName) -> bool {
    let classify = |table: &Table| codes::classify(subject, table, table.column(&name.column)?);
    matches!(
        subject.table(&name.table).and_then(classify),
        Some(Code::Unexplained(_))
    )
}
