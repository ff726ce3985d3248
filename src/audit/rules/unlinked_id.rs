//! Without a key or a join, a model guesses the other table, and `select` cannot add it.

use rustc_hash::FxHashSet;

use crate::audit::finding::note_name;
use crate::audit::{Finding, Rule, Subject, codes};
use crate::config::Severity;
use crate::model::{Column, Table, TypeFamily, word_lists, words};
use crate::sources::toml_string;

pub const RULE: Rule = Rule {
    name: "unlinked-id",
    severity: Severity::Warning,
    summary: "An id column that joins nothing",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    let mut findings = Vec::new();
    for (table, column) in subject
        .columns()
        .filter(|(t, c)| is_loose_id(subject, t, c))
    {
        let Some(finding) = finding(subject, table, column) else {
            continue;
        };
        // One name in many tables is one decision, so it takes one place near the top.
        let is_repeat = !seen.insert(column.name.to_lowercase());
        let weight = if is_repeat {
            finding.weight / 2
        } else {
            finding.weight
        };
        findings.push(finding.with_weight(weight));
    }
    findings
}

fn is_loose_id(subject: &Subject, table: &Table, column: &Column) -> bool {
    let name = words(&column.name);
    name.len() > 1
        && name.last().is_some_and(|last| last == "id")
        && !column.identity
        && column.meaning.obsolete.is_none()
        && column.computed.is_none()
        && !table.is_linked(column)
        && !subject
            .noted(table, column)
            .is_some_and(|noted| noted.joins_nothing)
        && codes::classify(subject, table, column).is_none()
}

fn finding<'a>(subject: &Subject<'a>, table: &'a Table, column: &Column) -> Option<Finding> {
    let name = words(&column.name);
    if name.iter().any(|word| word_lists().ids.foreign.has(word)) {
        return None;
    }
    if let Some((target, key)) = subject.names.key_for(table, column) {
        let key_name = note_name([&target.name.schema, &target.name.name, &key.name]);
        let finding = Finding::new(
            format!(
                "No key says what it joins; by its name it is {}",
                target.name.column(&key.name)
            ),
            "Add the foreign key, or the join to the notes",
        );
        let note = format!("references = {}", toml_string(&key_name));
        let weight = 50 + subject.prominence(target) + subject.prominence(table);
        return Some(
            finding
                .on_column(table, column)
                .with_note(&note)
                .with_weight(weight),
        );
    }
    let is_key_type = column.is_whole_number() || column.family() == Some(TypeFamily::Guid);
    let is_own = table.is_unique(&column.name);
    let is_outside = name.iter().any(|word| word_lists().ids.outside.has(word));
    if !is_key_type || is_own || is_outside || has_selector(table, &name) {
        return None;
    }
    let finding = Finding::new(
        "No key says what it joins, and no table has its name",
        "Name the column that it joins in the notes, or say that there is none",
    );
    let finding = finding
        .on_column(table, column)
        .with_note("references = false");
    Some(finding.with_severity(Severity::Info).with_weight(60))
}

fn has_selector(table: &Table, id: &[String]) -> bool {
    let subject = &id[..id.len() - 1];
    table.columns.iter().any(|column| {
        let name = words(&column.name);
        let rest = name.strip_prefix(subject).and_then(<[_]>::first);
        rest.is_some_and(|word| word_lists().ids.selectors.has(word))
    })
}
