//! The prompt names the enum of such a column, but no literal that a query could use.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Column, Storage, Table};
use crate::sources::toml_string;

pub const RULE: Rule = Rule {
    name: "unknown-storage",
    severity: Severity::Warning,
    summary: "A known enum whose stored form is not known",
    check,
};

const MEMBERS_IN_EXAMPLE: usize = 2;

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |(table, column)| finding(subject, table, column);
    subject.columns().filter_map(finding).collect()
}

fn finding(subject: &Subject, table: &Table, column: &Column) -> Option<Finding> {
    let binding = (column.meaning.binding.as_ref()).filter(|b| b.storage == Storage::Unknown)?;
    let members = subject
        .definition(&binding.id)
        .into_iter()
        .flat_map(|found| &found.members);
    let pairs: Vec<_> = (members.take(MEMBERS_IN_EXAMPLE))
        .map(|member| format!("\"…\" = {}", toml_string(&member.name)))
        .collect();
    let note = format!(
        "enum = {}\nstorage = \"{}\"\n# or, in place of storage: values = {{ {} }}",
        toml_string(&binding.id),
        if column.is_whole_number() {
            "value"
        } else {
            "name"
        },
        pairs.join(", ")
    );
    let finding = Finding::new(
        format!(
            "It holds {}, but the source does not show in what form",
            binding.id
        ),
        "Look at a few rows, and say in the notes whether they hold values, names or something else",
    );
    let finding = finding.on_column(table, column).with_note(&note);
    Some(finding.with_weight(85 + subject.prominence(table)))
}
