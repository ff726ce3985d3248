//! The test for a row's current version, from the UPDATE that closes the one before. This trigger
//! gives `ValidTo IS NULL`:
//!
//! ```text
//! UPDATE Log SET ValidTo = GETDATE() WHERE Id IN (SELECT Id FROM deleted) AND ValidTo IS NULL
//! INSERT Log (Id, Name, ValidTo) SELECT Id, Name, NULL FROM inserted
//! ```

use super::Trigger;
use super::copies::Copies;
use super::opening::{Constant, constant, is_time, opening};
use super::steps::{DELETED, Event, INSERTED, Reached, Steps, assigned, changed_rows, is_target};
use crate::model::{Column, Table, Versions, same_name};
use crate::tsql::ast::{Action, Comparison, Expr, FromClause, Inserted, Query, SelectItem};
use crate::tsql::quote_name;

/// An UPDATE that closes the open versions of the changed rows, and no others.
struct Closing<'a> {
    column: &'a Column,
    open: Constant,
    /// What else it asks of a changed row.
    conditions: Vec<&'a Expr>,
    /// It finds the rows that a DELETE removed.
    sees_deletions: bool,
}

/// Holds where every update of a row closes its open version, and then adds one more.
pub fn test(log: &Table, copies: &Copies, triggers: &[Trigger]) -> Option<(Versions, String)> {
    let is_sure = |trigger: &Trigger| !trigger.steps.is_unsure && !trigger.firing.is_instead;
    let on_update = Vec::from_iter(triggers.iter().filter(|t| t.firing.on_update));
    let has_new = copies.values().any(|copy| copy.takes_new) || copies.values().next().is_none();
    let ([trigger], true) = (&on_update[..], has_new && triggers.iter().all(is_sure)) else {
        return None;
    };
    let reached = trigger.steps.on(Event::Update);
    let (add, closes) = reached.split_last()?;
    let adding = added(add)?;
    let closing = |close| Closing::of(close, &trigger.steps, log, copies, triggers);
    let closings: Vec<_> = closes.iter().map(closing).collect::<Option<_>>()?;
    let (_, closing) = closes.iter().zip(&closings).find(|(close, closing)| {
        close.guards.iter().all(|guard| add.guards.contains(guard))
            && (closing.conditions.iter()).all(|condition| adding.contains(condition))
    })?;

    let closes_deleted = |trigger: &Trigger| {
        trigger.steps.on(Event::Delete).iter().any(|close| {
            let own = Closing::of(close, &trigger.steps, log, copies, triggers);
            let is_certain = close.guards.is_empty() && close.exits == 0;
            own.is_some_and(|own| {
                let is_same = own.column.name == closing.column.name;
                is_certain && is_same && own.sees_deletions && own.conditions.is_empty()
            })
        })
    };
    let mut on_delete = triggers.iter().filter(|trigger| trigger.firing.on_delete);
    let versions = match on_delete.any(closes_deleted) {
        true if copies.copied.iter().all(|copy| !copy.takes_old) => Versions::Closed,
        _ => Versions::Changed,
    };
    let column = quote_name(&closing.column.name);
    let test = match &closing.open {
        Some(literal) => format!("{column} = {literal}"),
        None => format!("{column} IS NULL"),
    };
    Some((versions, test))
}

/// The conditions of an INSERT that adds one row for each changed row.
fn added<'a>(step: &Reached<'a>) -> Option<Vec<&'a Expr>> {
    let [(_, Action::Insert(_, rows))] = &step.change.actions[..] else {
        return None;
    };
    match rows {
        Inserted::Query(query) if query.branches.len() == 1 => {
            Some(conjuncts(&query.branches[0].from).collect())
        }
        Inserted::Values(values) if values.rows.len() == 1 => Some(Vec::new()),
        _ => None,
    }
}

impl<'a> Closing<'a> {
    fn of(
        step: &Reached<'a>,
        steps: &Steps,
        log: &'a Table,
        copies: &Copies,
        triggers: &[Trigger],
    ) -> Option<Self> {
        let change = step.change;
        let ([(_, action)], false) = (&change.actions[..], change.limited) else {
            return None;
        };
        let closed = log.columns.iter().filter_map(|column| {
            let value = steps.value(assigned(action, &column.name)?);
            let open = opening(column, log, triggers)?;
            let differs = match constant(value, column) {
                Some(closed) => closed != open,
                None => !matches!(value, Expr::Case(_)) && (open.is_none() || is_time(column)),
            };
            differs.then_some((column, open))
        });
        let mut closed = Vec::from_iter(closed);
        let mut matching = Matching {
            copies,
            matched: Vec::new(),
            rows: Vec::new(),
            needs_inserted: false,
        };
        for item in change.from.items.iter().filter(|i| !is_target(i, change)) {
            matching.note(changed_rows(item).filter(|_| !item.optional)?);
        }
        let (mut tested, mut conditions) = (None, Vec::new());
        for condition in conjuncts(&change.from) {
            let is_it = |(column, open): &(&Column, _)| is_test(condition, column, open, steps);
            match closed.iter().position(is_it) {
                Some(at) => tested = tested.or(Some(at)),
                None if matching.condition(condition) => {}
                None => conditions.push(condition),
            }
        }
        let is_matched = |key: &String| matching.matched.contains(&key.as_str());
        if closed.is_empty() || copies.key.is_empty() || !copies.key.iter().all(is_matched) {
            return None;
        }
        let (column, open) = closed.swap_remove(tested.unwrap_or(0));
        Some(Self {
            column,
            open,
            conditions,
            sees_deletions: matching.rows.contains(&DELETED) && !matching.needs_inserted,
        })
    }
}

fn is_test(condition: &Expr, column: &Column, open: &Constant, steps: &Steps) -> bool {
    let is_it = |expr: &Expr| (expr.column_name()).is_some_and(|n| same_name(n, &column.name));
    match (condition, condition.fixed_column()) {
        (Expr::IsNull(tested), _) => open.is_none() && is_it(tested),
        (_, Some(([.., name], value))) => {
            same_name(name, &column.name)
                && open.is_some()
                && constant(steps.value(value), column).as_ref() == Some(open)
        }
        _ => false,
    }
}

fn conjuncts(from: &FromClause) -> impl Iterator<Item = &Expr> {
    from.conditions.iter().flat_map(Expr::conjuncts)
}

/// How an UPDATE ties the log's rows to the changed ones.
struct Matching<'a> {
    copies: &'a Copies<'a>,
    /// The columns of the key that it compares.
    matched: Vec<&'a str>,
    rows: Vec<&'static str>,
    needs_inserted: bool,
}

impl Matching<'_> {
    fn note(&mut self, rows: &'static str) {
        self.rows.push(rows);
        self.needs_inserted |= rows == INSERTED;
    }

    /// Whether the condition does nothing but compare the key.
    fn condition(&mut self, condition: &Expr) -> bool {
        match condition {
            Expr::Compare(a, Comparison::Equal, b) => self.pair(a, b) || self.pair(b, a),
            Expr::In(column, items) => matches!(&items[..], [keys] if self.pair(column, keys)),
            Expr::Exists(query) => {
                let [select] = &query.branches[..] else {
                    return false;
                };
                self.reads_rows(query) && conjuncts(&select.from).all(|own| self.condition(own))
            }
            _ => false,
        }
    }

    fn pair(&mut self, held: &Expr, changed: &Expr) -> bool {
        let is_named = |expr: &Expr, name| expr.column_name().is_some_and(|n| same_name(n, name));
        let copies = self.copies;
        let mut keys = copies.copied.iter().filter(|copy| copies.is_key(copy));
        let Some(key) = keys.find(|key| is_named(held, key.to) || is_named(held, key.from)) else {
            return false;
        };
        let is_key = match changed {
            Expr::Variable(_) => true,
            Expr::Subquery(query) => {
                query.branches.iter().all(|select| {
                    let is_key = matches!(&select.items[..], [SelectItem::Value(value, _)]
                        if is_named(value, key.from));
                    is_key && select.from.conditions.is_empty() && select.top.is_none()
                }) && self.reads_rows(query)
            }
            _ => is_named(changed, key.from),
        };
        self.matched.extend(is_key.then_some(key.from));
        is_key
    }

    /// Whether each branch reads `inserted` or `deleted`, and nothing else.
    fn reads_rows(&mut self, query: &Query) -> bool {
        let rows = query
            .branches
            .iter()
            .map(|select| match &select.from.items[..] {
                [only] => changed_rows(only),
                _ => None,
            });
        let rows = rows.collect::<Option<Vec<_>>>();
        let Some(rows) = rows.filter(|_| !query.subtracts) else {
            return false;
        };
        self.note(if rows.contains(&DELETED) {
            DELETED
        } else {
            INSERTED
        });
        true
    }
}
