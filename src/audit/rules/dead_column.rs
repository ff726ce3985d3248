//! A query on such a column is valid, and its answer is always "none".

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Column, Dead, Literal, Table};
use crate::render::literal;

const TELLING_ROWS: u64 = 10;

pub const RULE: Rule = Rule {
    name: "dead-column",
    severity: Severity::Warning,
    summary: "A column that is never filled, or has one value in every row",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |(table, column): (&Table, &Column)| {
        let (message, is_unused) = match column.meaning.facts.dead.as_ref()? {
            Dead::NeverFilled => ("No row has a value".to_owned(), true),
            Dead::Always { value, or_null } => {
                let null = if *or_null { " or NULL" } else { "" };
                let message = format!("Every row holds {}{null}", literal(value));
                (message, *value == Literal::Number(0))
            }
        };
        let fix = "Say in the notes where this information is kept instead, or hide the column";
        let finding = Finding::new(message, fix).on_column(table, column);
        // In a small table, or with a value that somebody chose, it may well be so by design.
        let is_telling = is_unused && table.meaning.min_rows >= Some(TELLING_ROWS);
        Some(match is_telling {
            true => finding.with_note("hide = true").with_weight(70),
            false => finding.with_severity(Severity::Info),
        })
    };
    subject.columns().filter_map(finding).collect()
}
