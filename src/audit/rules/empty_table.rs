//! A model that picks such a table answers "none", when the data may be in another.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;

pub const RULE: Rule = Rule {
    name: "empty-table",
    severity: Severity::Warning,
    summary: "A table with no rows",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let tables = subject.tables();
    tables
        .filter(|table| table.meaning.min_rows == Some(0))
        .map(|table| {
            let finding = Finding::new("The table has no rows", "Hide it, if it is not in use");
            finding
                .on_table(table)
                .with_note("hide = true")
                .with_weight(40)
        })
        .collect()
}
