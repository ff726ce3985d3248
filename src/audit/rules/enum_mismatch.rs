//! The database and the code each list a column's values, and the lists differ.

use crate::audit::finding::{member, named};
use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{
    Binding, BoundValue, Claim, Column, EvidenceKind, Literal, LookupRow, Rank, Reason, Storage,
    Table, words,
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

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (table, column) in subject.columns() {
        let mut add = |detail: &str, binding: &Binding, found: Option<Finding>| {
            let placed = found.map(|found| found.on_column(table, column).with_detail(detail));
            findings.extend(placed.map(|found| found.with_declaration(binding)));
        };
        let lookup = || lookup_rows(subject, table, column);
        let bindings = column.meaning.bindings();
        for (when, binding) in bindings.filter(|(_, b)| !b.values.is_empty() && b.list.is_none()) {
            // Only the type is checked, since a CHECK or a default also covers rows that hold
            // another enum.
            if let Some(when) = when {
                add(
                    &format!("type when {when}"),
                    binding,
                    of_type(column, binding),
                );
                continue;
            }
            add("type", binding, of_type(column, binding));
            add("check", binding, of_check(column, binding));
            add("default", binding, of_default(column, binding));
            add(
                "lookup",
                binding,
                lookup().and_then(|rows| of_rows(rows, binding)),
            );
        }
        if let Some(claim) = refuted(subject, table, column) {
            add("lookup", &claim.binding, Some(of_refuted(lookup(), claim)));
        }
    }
    findings
}

/// The claim that seeded rows took the column's meaning from, unless a note has settled it.
fn refuted<'a>(subject: &Subject<'a>, table: &Table, column: &Column) -> Option<&'a Claim> {
    let is_denied = subject
        .noted(table, column)
        .is_some_and(|noted| noted.holds_no_enum);
    let mut claims = subject.claims(table, column).iter();
    let claim = claims.find(|claim| claim.reason == Some(Reason::RowsRefute))?;
    (!is_denied && !column.meaning.holds_enum()).then_some(claim)
}

fn of_refuted(lookup: Option<&Table>, claim: &Claim) -> Finding {
    let id = &claim.binding.id;
    let fault = lookup
        .and_then(|rows| of_rows(rows, &claim.binding))
        .map_or_else(
            || format!("The seeded rows of its lookup table contradict {id}"),
            |found| found.message,
        );
    let finding = Finding::new(
        format!("{fault}, so the prompt does not give {id} for it"),
        "Bring the rows and the enum into line, or say in the notes what the column holds",
    );
    // A type says what the column is meant to hold. A use may only have been misread.
    let severity = if claim.rank == Rank::Flow {
        Severity::Warning
    } else {
        Severity::Error
    };
    finding.with_severity(severity).with_weight(90)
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
    let is_refused = |value: &&BoundValue| !allowed.iter().any(|own| own.is_same(&value.stored));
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
        let is_elsewhere = namesakes.all(|value| !value.stored.is_same(&row.key));
        is_elsewhere.then(|| format!("{} (there {})", shown(row), literal(&first.stored)))
    });
    // A property of the enum's type has no name for such a row, even though the prompt gives its
    // label.
    let is_typed = binding
        .evidence
        .iter()
        .any(|step| step.kind == EvidenceKind::Typed);
    let is_other = |row: &LookupRow| binding.other_rows.iter().any(|other| other.key == row.key);
    let strangers = rows
        .iter()
        .filter(|row| !admits(binding, &row.key) || (is_typed && is_other(row)))
        .map(shown);
    let has_no_row = |value: &&BoundValue| rows.iter().all(|row| !row.key.is_same(&value.stored));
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
    !binding.claims_all() || combines || binding.values.iter().any(|own| own.stored.is_same(value))
}

fn members<'a>(values: impl Iterator<Item = &'a BoundValue>) -> Option<String> {
    named(values.map(member))
}

fn joined(faults: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    (!faults.is_empty()).then(|| faults.join(", and "))
}
