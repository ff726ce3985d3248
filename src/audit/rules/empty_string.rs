//! `IS NULL` misses the rows that hold `''`. A column that cannot be NULL has only the one way.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;

pub const RULE: Rule = Rule {
    name: "empty-string",
    severity: Severity::Warning,
    summary: "A column where both '' and NULL can mean missing",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let columns = subject.columns();
    columns
        .filter(|(_, column)| column.nullable && column.meaning.facts.has_empty_text)
        .map(|(table, column)| {
            let finding = Finding::new(
                "Some rows hold '' where they could hold NULL",
                "Change those rows to NULL, and have the application write NULL",
            );
            finding.on_column(table, column).with_weight(30)
        })
        .collect()
}
