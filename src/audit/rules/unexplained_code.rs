//! A model that meets such a column guesses its values, and the query runs.

use crate::audit::codes::{self, Code};
use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Column, Literal, Table, TypeFamily};
use crate::render::literals;
use crate::sources::toml_string;

pub const RULE: Rule = Rule {
    name: "unexplained-code",
    severity: Severity::Warning,
    summary: "A column that looks like a code and has no meaning",
    check,
};

/// Leaves room for the table's prominence.
const MAX_WEIGHT: u32 = 90;

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |(table, column)| finding(subject, table, column);
    subject.columns().filter_map(finding).collect()
}

fn finding(subject: &Subject, table: &Table, column: &Column) -> Option<Finding> {
    let Code::Unexplained(certainty) = codes::classify(subject, table, column)? else {
        return None;
    };
    let claims = subject.claims(table, column);
    // Other rules have more to say of these.
    if subject.is_contested(table, column) || column.meaning.binding.is_some() {
        return None;
    }
    let mut likely: Vec<&str> = Vec::new();
    let by_name = subject
        .names
        .enums_for(table, column)
        .into_iter()
        .map(|(_, found)| &found.id);
    for id in claims.iter().map(|claim| &claim.binding.id).chain(by_name) {
        if !likely.contains(&&**id) {
            likely.push(id);
        }
    }
    let sql_type = column.sql_type.as_deref().unwrap_or_default();
    let mut message =
        format!("This {sql_type} column looks like a code, and nothing says what its values mean");
    if !column.meaning.facts.values.is_empty() {
        message += &format!(": {}", literals(&column.meaning.facts.values));
    }
    let (fix, note) = match likely.first() {
        Some(first) => (
            format!(
                "It may hold {}: check, and say so in the notes",
                likely.join(" or ")
            ),
            format!("enum = {}", toml_string(first)),
        ),
        None => (
            "List its values in the notes, or write `enum = false` if it is no code".to_owned(),
            values_to_fill(table, column),
        ),
    };
    let finding = Finding::new(message, fix)
        .on_column(table, column)
        .with_note(&note);
    let finding = likely
        .iter()
        .fold(finding, |finding, id| subject.with_definition(finding, id));
    Some(finding.with_weight(certainty * MAX_WEIGHT / 100 + subject.prominence(table)))
}

/// A comment with empty names, so that pasting it as it is puts no stand-in in a prompt.
fn values_to_fill(table: &Table, column: &Column) -> String {
    let known = table
        .known_values(column)
        .into_iter()
        .map(|(stored, _)| stored);
    let mut stored: Vec<Literal> = known.cloned().collect();
    if stored.is_empty() {
        stored.clone_from(&column.meaning.facts.values);
    }
    if stored.is_empty() {
        stored = match column.family() {
            Some(TypeFamily::Text) => ["A", "B"].map(|text| Literal::Text(text.into())).into(),
            _ => [0, 1].map(Literal::Number).into(),
        };
    }
    let pair = |value: &Literal| match value {
        Literal::Number(number) => format!("{number} = \"\""),
        Literal::Text(text) => format!("{} = \"\"", toml_string(text)),
    };
    let pairs: Vec<_> = stored.iter().map(pair).collect();
    format!("# values = {{ {} }}", pairs.join(", "))
}
