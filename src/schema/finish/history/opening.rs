//! The value that a column of a log starts with, such as the NULL in `ValidTo`.

use super::Trigger;
use crate::model::{Column, Literal, Table, same_name};
use crate::tsql::ast::{Action, Expr, Inserted, SelectItem};
use crate::tsql::parse_expression;

/// NULL or a literal.
pub type Constant = Option<Literal>;

/// The constant that every INSERT of the triggers gives the column.
pub fn opening(column: &Column, log: &Table, triggers: &[Trigger]) -> Option<Constant> {
    let mut found = Vec::new();
    for Trigger { steps, .. } in triggers {
        for action in steps.actions() {
            if let Action::Insert(listed, rows) = action {
                for value in inserted_values(column, log, listed, rows)? {
                    found.push(constant(steps.value(&value), column)?);
                }
            }
        }
    }
    found.dedup();
    found.pop().filter(|_| found.is_empty())
}

/// One for each branch of its query, or each row of its VALUES.
fn inserted_values(
    column: &Column,
    log: &Table,
    listed: &[String],
    rows: &Inserted,
) -> Option<Vec<Expr>> {
    let all = log.columns.iter();
    let all = all.filter(|own| listed.is_empty() && !own.identity && own.computed.is_none());
    let names = Vec::from_iter(listed.iter().chain(all.map(|own| &own.name)));
    let Some(at) = names.iter().position(|name| same_name(name, &column.name)) else {
        let default = column.default.as_deref();
        return Some(vec![default.map_or(Some(Expr::Null), parse_expression)?]);
    };
    let item = |items: &[SelectItem]| {
        // After a `*`, places are counted from the end.
        let is_star = |item: &SelectItem| matches!(item, SelectItem::Star(_));
        let (at, between) = match items.iter().take(at).any(is_star) {
            true => {
                let at = items.len().checked_sub(names.len() - at)?;
                (at, &items[at..])
            }
            false => (at, &[][..]),
        };
        match items.get(at)? {
            SelectItem::Value(value, _) if !between.iter().any(is_star) => Some(value.clone()),
            _ => None,
        }
    };
    match rows {
        Inserted::Values(values) => values.rows.iter().map(|row| row.get(at).cloned()).collect(),
        Inserted::Query(query) => query.branches.iter().map(|s| item(&s.items)).collect(),
        _ => None,
    }
}

pub fn constant(value: &Expr, column: &Column) -> Option<Constant> {
    match value {
        Expr::Null => Some(None),
        Expr::Cast(cast) if matches!(cast.value, Expr::Null | Expr::Number(_)) => {
            constant(&cast.value, column)
        }
        _ if is_time(column) => value.literal().map(Some),
        _ => column.stored(value.literal()?).map(Some),
    }
}

pub fn is_time(column: &Column) -> bool {
    column.base_type().is_some_and(|name| name.contains("date"))
}
