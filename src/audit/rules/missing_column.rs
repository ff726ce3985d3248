//! The application fails on its first query of such a table, unless the schema that was read is old.

use std::collections::{BTreeMap, BTreeSet};

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{MissingColumn, closest};

pub const RULE: Rule = Rule {
    name: "missing-column",
    severity: Severity::Warning,
    summary: "A mapped member with no column in the schema",
    check,
};

/// A namespace that misses columns in this many tables describes some other database.
const TABLES_OF_ANOTHER_MODEL: usize = 5;

fn check(subject: &Subject) -> Vec<Finding> {
    let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
    for missing in &subject.reasoning.missing_columns {
        let namespace = missing.symbol.rsplitn(3, '.').nth(2).unwrap_or_default();
        by_namespace
            .entry(namespace)
            .or_default()
            .extend(finding(subject, missing));
    }
    let graded = by_namespace
        .into_iter()
        .map(|(namespace, findings)| grade(namespace, findings));
    graded.flatten().collect()
}

/// One cause takes one warning, however many members show it.
fn grade(namespace: &str, mut findings: Vec<Finding>) -> Vec<Finding> {
    let tables = BTreeSet::from_iter(findings.iter().map(|finding| &finding.table)).len();
    if tables >= TABLES_OF_ANOTHER_MODEL {
        let count = findings.len();
        for finding in &mut findings[1..] {
            (finding.severity, finding.weight) = (Some(Severity::Info), 0);
        }
        findings[0].message += &format!(
            ", like {} more members of {namespace} in {tables} tables",
            count - 1
        );
        findings[0].fix = "Bring the schema source up to date or, if that code is for another \
                           database or an older version, leave it out of `code`"
            .to_owned();
    }
    findings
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
