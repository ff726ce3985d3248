//! A filter on one spelling silently loses the rows with the others.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Column, Table};
use crate::render::literals;

pub const RULE: Rule = Rule {
    name: "spelling-variants",
    severity: Severity::Warning,
    summary: "One thing that the rows spell in several ways",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |(table, column): (&Table, &Column)| {
        let spellings = column.meaning.facts.spellings.as_ref()?;
        let example = spellings.examples.first();
        let example = example.map_or(String::new(), |one| format!(": {}", literals(one)));
        let finding = match &spellings.id_column {
            Some(id) => Finding::new(
                format!("One {id} goes with several spellings{example}"),
                format!(
                    "Filter by {id}. Correct the rows, or hide this column if {id} says it all"
                ),
            )
            .on_column(table, column)
            .with_note("hide = true")
            .with_weight(80),
            None => Finding::new(
                format!("Some values differ only in case or spaces{example}"),
                "Correct the rows to one spelling, and keep them so with a CHECK constraint",
            )
            .on_column(table, column),
        };
        Some(finding)
    };
    subject.columns().filter_map(finding).collect()
}
