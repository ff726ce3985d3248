//! ROLLBACK, which undoes what was done since BEGIN TRANSACTION or since a savepoint.

use super::batch::{Batch, Mode};
use super::databases::State;
use crate::model::{WarningId, same_name};
use crate::schema::catalog::Value;
use crate::tsql::ast::Transaction;
use crate::tsql::{Lexer, mentions};

/// How many objects one source may copy, in order to put them back.
const MAX_COPIED_OBJECTS: usize = 500_000;

#[derive(Clone, Default)]
pub(super) struct Transactions {
    /// `@@TRANCOUNT`.
    depth: usize,
    /// The transaction's start, then its savepoints.
    points: Vec<Point>,
    may_roll_back: bool,
    copied: usize,
}

#[derive(Clone)]
struct Point {
    name: Option<String>,
    states: Option<Vec<State>>,
}

impl Transactions {
    /// A transaction that the last script left open is taken to be committed.
    pub fn start_script(&mut self, text: &str) {
        self.end();
        self.may_roll_back = mentions(text, "rollback") && may_roll_back(text);
    }

    pub fn end(&mut self) {
        self.depth = 0;
        self.points.clear();
    }

    /// Unknown outside the script's own transactions, since whatever runs it may have opened one.
    pub fn count(&self) -> Value {
        match self.depth {
            0 => Value::Unknown,
            depth => Value::number(depth as u64),
        }
    }
}

impl Batch<'_> {
    /// Under a condition that is not decided, a transaction is taken to succeed.
    pub(super) fn transact(&mut self, step: Transaction, mode: Mode) {
        let own = &mut self.replay.transactions;
        match step {
            Transaction::Commit if own.depth > 1 => own.depth -= 1,
            Transaction::Commit => own.end(),
            _ if mode != Mode::Certain => {}
            Transaction::Begin(name) => {
                own.depth += 1;
                if own.depth == 1 {
                    self.save(name);
                }
            }
            Transaction::Save(name) if own.depth > 0 => self.save(name),
            Transaction::Rollback(name) if own.depth > 0 => self.roll_back(name.as_deref()),
            Transaction::Save(_) | Transaction::Rollback(_) => {}
        }
    }

    fn save(&mut self, name: Option<String>) {
        let own = &mut self.replay.transactions;
        if own.may_roll_back {
            own.copied += self.replay.catalog.objects().count() + 1;
            let states = (own.copied <= MAX_COPIED_OBJECTS).then(|| self.replay.copy_states());
            self.replay.transactions.points.push(Point { name, states });
        }
    }

    fn roll_back(&mut self, name: Option<&str>) {
        let own = &mut self.replay.transactions;
        let is_named = |point: &Point| {
            (point.name.as_deref().zip(name)).is_some_and(|(own, name)| same_name(own, name))
        };
        let at = own.points.iter().rposition(is_named).unwrap_or_default();
        own.points.truncate(at + 1);
        let states = own.points.last().map(|point| point.states.clone());
        if at == 0 {
            own.end();
        }
        match states {
            Some(Some(states)) => self.replay.restore_states(states),
            Some(None) => self.warn(WarningId::Limit, format!(
                "passed over a ROLLBACK, being past the limit of {MAX_COPIED_OBJECTS} objects kept \
                 for transactions; read the schema from the database or a dacpac"
            )),
            None => {}
        }
    }
}

/// Whether some ROLLBACK could run when nothing fails, being neither in a CATCH block nor just
/// after a test of `@@ERROR`. Only then must the catalog be copied.
fn may_roll_back(text: &str) -> bool {
    const GUARD_TOKENS: usize = 12;

    let (mut catches, mut since_test, mut after_begin) = (0_usize, GUARD_TOKENS, false);
    Lexer::new(text).any(|token| {
        if token.is("CATCH") {
            catches = catches.saturating_add_signed(if after_begin { 1 } else { -1 });
        }
        after_begin = token.is("BEGIN");
        since_test = match () {
            () if token.is("@@ERROR") => 0,
            () if token.is_any(&["END", "RETURN", "GOTO", ";"]) => GUARD_TOKENS,
            () => since_test + 1,
        };
        token.is("ROLLBACK") && catches == 0 && since_test >= GUARD_TOKENS
    })
}
