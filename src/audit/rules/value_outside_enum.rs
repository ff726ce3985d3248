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
        .map(|(table, column)| finding(table, column).on_column(table, column))
        .collect()
}

fn finding(table: &Table, column: &Column) -> Finding {
    let codes = literals(&column.meaning.facts.unknown_codes);
    let Some(binding) = &column.meaning.binding else {
        let key = table.key_from(&column.name);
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
    finding.with_declaration(binding)
}
