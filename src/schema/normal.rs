//! Settles one table's types, expressions and keys.

use crate::model::{Column, Literal, Table, TableKind, TypeFamily};
use crate::tsql::ast::Expr;
use crate::tsql::{TypeUse, parse_data_type, parse_expression};

pub fn normalize(table: &mut Table) {
    table.primary_key = spell(table, &table.primary_key).unwrap_or_default();
    let mut keys: Vec<_> = table
        .unique_keys
        .iter()
        .filter_map(|key| spell(table, key))
        .collect();
    keys.sort_by_cached_key(|key| positions(table, key));
    keys.dedup();
    keys.retain(|key| *key != table.primary_key);
    table.unique_keys = keys;
    table.description = description(table.description.as_deref());
    let columns = table
        .columns
        .iter()
        .map(|column| normal_column(column, table));
    table.columns = columns.collect();
    // A ledger table is versioned with no period, and a period alone keeps no past.
    table.is_temporal &= table.kind == TableKind::Table && table.period().is_some();
    for column in table.columns.iter_mut().filter(|_| !table.is_temporal) {
        column.period = None;
    }
    normalize_checks(table);
}

/// The names as the table declares them, if it has them all.
pub fn spell(table: &Table, columns: &[String]) -> Option<Vec<String>> {
    let spelled = |name: &String| Some(table.column(name)?.name.clone());
    columns.iter().map(spelled).collect()
}

pub fn positions(table: &Table, columns: &[String]) -> Vec<Option<usize>> {
    columns
        .iter()
        .map(|name| table.column_position(name))
        .collect()
}

/// The first way in which two definitions of a table disagree, as "X in one and Y in the other".
pub fn difference(first: &Table, second: &Table) -> Option<String> {
    if first.kind != second.kind {
        return Some("it is a table in one and a view in the other".to_owned());
    }
    if first.kind == TableKind::View {
        return None;
    }
    let [mut first, mut second] = [first.clone(), second.clone()];
    normalize(&mut first);
    normalize(&mut second);
    let describe = |table: &Table, name: &str| match table.column(name) {
        None => "missing".to_owned(),
        Some(column) if column.computed.is_some() => "computed".to_owned(),
        Some(column) => {
            let null = if column.nullable { "NULL" } else { "NOT NULL" };
            format!("{} {null}", column.sql_type.as_deref().unwrap_or("untyped"))
        }
    };
    let columns = first.columns.iter().chain(&second.columns).map(|column| {
        let [a, b] = [&first, &second].map(|table| describe(table, &column.name));
        (format!("column {}", column.name), a, b)
    });
    let [a, b] = [&first, &second].map(|table| format!("({})", table.primary_key.join(", ")));
    let mut parts = columns.chain([("the primary key".to_owned(), a, b)]);
    let (part, a, b) = parts.find(|(_, a, b)| a.to_lowercase() != b.to_lowercase())?;
    Some(format!("{part} is {a} in one and {b} in the other"))
}

fn normal_column(column: &Column, table: &Table) -> Column {
    let in_key = table.primary_key.contains(&column.name);
    let sql_type = column.sql_type.as_deref().map(normal_type);
    let family = sql_type.as_deref().map(TypeFamily::of);
    Column {
        // Files do not tell whether a computed column can be NULL.
        nullable: (column.nullable || column.computed.is_some()) && !in_key && !column.identity,
        default: column
            .default
            .as_deref()
            .and_then(|text| normal_default(text, family, table)),
        computed: column
            .computed
            .as_deref()
            .map(|text| match parse_expression(text) {
                Some(expr) => expr.canonical(table),
                None => text.trim().to_owned(),
            }),
        description: description(column.description.as_deref()),
        sql_type,
        ..column.clone()
    }
}

fn normal_type(text: &str) -> String {
    match parse_data_type(text) {
        Some(parsed) => parsed.canonical(TypeUse::Column),
        None => text.to_owned(),
    }
}

fn normal_default(text: &str, family: Option<TypeFamily>, table: &Table) -> Option<String> {
    let Some(mut value) = parse_expression(text) else {
        return Some(text.trim().to_owned());
    };
    // EF Core writes `CAST(0 AS bit)` where a person writes `0`.
    if let Expr::Cast(cast) = &value
        && matches!(cast.value, Expr::Number(_))
        && matches!(family, Some(TypeFamily::Bit | TypeFamily::Number))
        && family == Some(TypeFamily::of(&cast.data_type.name.name))
    {
        value = cast.value.clone();
    }
    (value != Expr::Null).then(|| value.canonical(table))
}

pub fn description(text: Option<&str>) -> Option<String> {
    let text = text?.trim().replace("\r\n", "\n").replace('\r', "\n");
    (!text.is_empty()).then_some(text)
}

fn normalize_checks(table: &mut Table) {
    let mut checks = Vec::new();
    for text in std::mem::take(&mut table.checks) {
        let Some(condition) = parse_expression(&text) else {
            checks.push(text.trim().to_owned());
            continue;
        };
        checks.push(condition.canonical(table));
        for conjunct in condition.conjuncts() {
            if let Some((at, mut values)) = listed_values(conjunct, table) {
                let allowed = &mut table.columns[at].allowed_values;
                values.retain(|value| allowed.is_empty() || allowed.contains(value));
                *allowed = values;
            }
        }
    }
    checks.sort();
    checks.dedup();
    table.checks = checks;
}

/// The column and the sorted values of a condition that holds for those values and NULL alone.
fn listed_values(condition: &Expr, table: &Table) -> Option<(usize, Vec<Literal>)> {
    let mut column = None;
    let mut values = Vec::new();
    for alternative in condition.disjuncts() {
        let (tested, listed) = match alternative {
            Expr::IsNull(tested) => (&**tested, &[][..]),
            other => other.membership()?,
        };
        let Expr::Column(name) = tested else {
            return None;
        };
        let at = table.column_position(name.last()?)?;
        if *column.get_or_insert(at) != at {
            return None;
        }
        for value in listed {
            values.push(table.columns[at].stored(value.literal()?)?);
        }
    }
    values.sort();
    values.dedup();
    Some((column?, values)).filter(|(_, values)| !values.is_empty())
}
