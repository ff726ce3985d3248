//! The application fails on its first query of such a table, unless the schema that was read is old.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{MissingColumn, closest};

pub const RULE: Rule = Rule {
    name: "missing-column",
    severity: Severity::Warning,
    summary: "A mapped member with no column in the schema",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let missing = subject.reasoning.missing_columns.iter();
    missing
        .filter_map(|missing| finding(subject, missing))
        .collect()
}

fn finding(subject: &Subject, missing: &MissingColumn) -> Option<Finding> {
    let table = subject.table(&missing.table)?;
    let MissingColumn { symbol, column, .. } = missing;
    let fix = match closest(column, &table.columns, |column| &column.name) {
        Some(near) => format!(
            "Map it to {} if that is its column, or else add the column",
            near.name
        ),
        None => "Bring the schema source up to date, or mark the member as not mapped".to_owned(),
    };
    let mut finding = Finding::new(
        format!("{symbol} is mapped to a column that the table lacks"),
        fix,
    );
    finding.column = Some(column.clone());
    Some(
        finding
            .on_table(table)
            .with_place(missing.location.clone(), symbol),
    )
}
