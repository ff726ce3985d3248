//! The database and the code each list a column's values, and the lists differ.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{
    Binding, BoundValue, Column, Literal, LookupRow, Storage, Table, same_name, words,
};
use crate::render::literal;
use crate::tsql::ast::Expr;
use crate::tsql::parse_expression;

pub const RULE: Rule = Rule {
    name: "enum-mismatch",
    severity: Severity::Error,
    summary: "A CHECK, a default, lookup rows or a column's type at odds with its enum",
    check,
};

const MAX_VALUES_NAMED: usize = 6;

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (table, column) in subject.columns() {
        let binding = column.meaning.binding.as_ref();
        let Some(binding) = binding.filter(|b| !b.values.is_empty() && b.list.is_none()) else {
            continue;
        };
        let found = [
            ("type", of_type(column, binding)),
            ("check", of_check(column, binding)),
            ("default", of_default(column, binding)),
            (
                "lookup",
                lookup_rows(subject, table, column).and_then(|rows| of_rows(rows, binding)),
            ),
        ];
        for (detail, finding) in found {
            findings.extend(finding.map(|finding| {
                subject.with_definition(
                    finding.on_column(table, column).with_detail(detail),
                    &binding.id,
                )
            }));
        }
    }
    findings
}

fn of_type(column: &Column, binding: &Binding) -> Option<Finding> {
    let unfit = binding
        .values
        .iter()
        .filter(|value| !column.can_hold(&value.stored));
    let (sql_type, id) = (column.sql_type.as_ref()?, &binding.id);
    let message = format!("A {sql_type} cannot hold {} of {id}", members(unfit)?);
    Some(Finding::new(message, "Widen the column, or change the members").with_weight(85))
}

fn of_check(column: &Column, binding: &Binding) -> Option<Finding> {
    let (allowed, id) = (&column.allowed_values, &binding.id);
    if allowed.is_empty() {
        return None;
    }
    let is_refused = |value: &&BoundValue| !allowed.iter().any(|own| same(own, &value.stored));
    let refused = members(current(binding).filter(is_refused));
    let strangers = named(
        allowed
            .iter()
            .filter(|value| !admits(binding, value))
            .map(literal),
    );
    let faults = [
        refused.map(|refused| format!("refuses {refused} of {id}")),
        strangers.map(|strangers| format!("allows {strangers}, which {id} lacks")),
    ];
    let message = format!("Its CHECK constraint {}", joined(faults)?);
    Some(Finding::new(message, "Bring the constraint and the enum into line").with_weight(75))
}

fn of_default(column: &Column, binding: &Binding) -> Option<Finding> {
    let mut default = parse_expression(column.default.as_ref()?)?;
    while let Expr::Cast(cast) = default {
        default = cast.value;
    }
    let default = column
        .stored(default.literal()?)
        .filter(|value| !admits(binding, value))?;
    let message = format!(
        "Its default, {}, is no member of {}",
        literal(&default),
        binding.id
    );
    let fix = "Look for rows that hold it, and add a member for it or change the default";
    let finding = Finding::new(message, fix).with_weight(65);
    // Tools add these on their own when a column is added, and the application writes over them.
    let is_filler = [Literal::Number(0), Literal::Text(String::new())].contains(&default);
    Some(if is_filler {
        finding.with_severity(Severity::Warning).with_weight(45)
    } else {
        finding
    })
}

/// A lookup table's own key answers for the columns that refer to it, if it is bound.
fn lookup_rows<'a>(subject: &Subject<'a>, table: &'a Table, column: &Column) -> Option<&'a Table> {
    if table.is_sole_key(&column.name) {
        return Some(table);
    }
    let key = table.key_from(&column.name)?;
    let lookup = subject.table(&key.referenced_table)?;
    let is_bound = lookup
        .column(key.referenced_columns.first()?)?
        .meaning
        .binding
        .is_some();
    (!is_bound && lookup.primary_key == key.referenced_columns).then_some(lookup)
}

fn of_rows(lookup: &Table, binding: &Binding) -> Option<Finding> {
    let (rows, id) = (&lookup.lookup_rows, &binding.id);
    if rows.is_empty() {
        return None;
    }
    let shown = |row: &LookupRow| format!("{}={}", literal(&row.key), row.name);
    // A row's name is a label, which may differ. Only another member's name is a fault.
    let swapped = rows.iter().filter_map(|row| {
        let mut namesakes = binding
            .values
            .iter()
            .filter(|v| words(&v.name) == words(&row.name));
        let first = namesakes
            .clone()
            .next()
            .filter(|_| !words(&row.name).is_empty())?;
        let is_elsewhere = namesakes.all(|value| !same(&value.stored, &row.key));
        is_elsewhere.then(|| format!("{} (there {})", shown(row), literal(&first.stored)))
    });
    let strangers = rows
        .iter()
        .filter(|row| !admits(binding, &row.key))
        .map(shown);
    let has_no_row = |value: &&BoundValue| rows.iter().all(|row| !same(&row.key, &value.stored));
    let faults = [
        named(swapped).map(|rows| format!("numbers {rows} otherwise than {id}")),
        named(strangers).map(|rows| format!("has {rows}, which {id} lacks")),
        members(current(binding).filter(has_no_row))
            .map(|lacking| format!("has no row for {lacking} of {id}")),
    ];
    let weight = if faults[0].is_some() { 95 } else { 70 };
    let message = format!("The lookup table {} {}", lookup.name, joined(faults)?);
    Some(Finding::new(message, "Bring the rows and the enum into line").with_weight(weight))
}

fn current(binding: &Binding) -> impl Iterator<Item = &BoundValue> {
    binding.values.iter().filter(|value| !value.obsolete)
}

/// Whether the enum accounts for the value, or may.
fn admits(binding: &Binding, value: &Literal) -> bool {
    let number = |literal: &Literal| match literal {
        Literal::Number(number) => Some(*number),
        Literal::Text(text) => text.parse().ok(),
    };
    let combines = binding.flags
        && (binding.storage != Storage::Value || {
            let bits = binding
                .values
                .iter()
                .filter_map(|value| number(&value.stored));
            number(value).is_some_and(|own| own & !bits.fold(0, |all, bit| all | bit) == 0)
        });
    !binding.complete || combines || binding.values.iter().any(|own| same(&own.stored, value))
}

/// As the usual collations compare them.
fn same(a: &Literal, b: &Literal) -> bool {
    match (a, b) {
        (Literal::Text(a), Literal::Text(b)) => same_name(a.trim_end(), b.trim_end()),
        _ => a == b,
    }
}

fn members<'a>(values: impl Iterator<Item = &'a BoundValue>) -> Option<String> {
    named(values.map(|value| match &value.stored {
        Literal::Text(text) if *text == value.name => literal(&value.stored),
        stored => format!("{}={}", literal(stored), value.name),
    }))
}

/// `None` when there is nothing to name.
fn named(items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.collect();
    let (first, rest) = items.split_at(items.len().min(MAX_VALUES_NAMED));
    match rest.len() {
        0 => (!first.is_empty()).then(|| first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}

fn joined(faults: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    (!faults.is_empty()).then(|| faults.join(", and "))
}
