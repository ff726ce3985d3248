//! Often a member that was removed or renumbered, or one that another program writes.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Column, Table};
use crate::render::literals;

pub const RULE: Rule = Rule {
    name: "value-outside-enum",
    severity: Severity::Error,
    summary: "Rows that hold a code which the enum or lookup table lacks",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let columns = subject.columns();
    columns
        .filter(|(_, column)| !column.meaning.facts.unknown_codes.is_empty())
        .map(|(table, column)| finding(subject, table, column).on_column(table, column))
        .collect()
}

fn finding(subject: &Subject, table: &Table, column: &Column) -> Finding {
    let codes = literals(&column.meaning.facts.unknown_codes);
    let Some(binding) = &column.meaning.binding else {
        let joins = table.meaning.joins.iter().map(|join| &join.key);
        let mut keys = table.foreign_keys.iter().chain(joins);
        let key = keys.find(|key| key.columns == [column.name.as_str()]);
        let lookup = key.map_or("its lookup table".to_owned(), |key| {
            key.referenced_table.to_string()
        });
        return Finding::new(
            format!("Some rows hold {codes}, which {lookup} lacks"),
            "Add the missing rows to the lookup table, or correct the rows that refer to them",
        );
    };
    let finding = Finding::new(
        format!("Some rows hold {codes}, which {} lacks", binding.id),
        "Add the members to the enum, as [Obsolete] if they are retired, or correct the rows",
    );
    let mut enums = subject.reasoning.enums.iter();
    match enums.find(|definition| definition.id == binding.id) {
        Some(definition) => finding.with_place(definition.location.clone(), &binding.id),
        None => finding,
    }
}
