//! The changes that a trigger makes to one table, in order, each with the conditions that it runs under.

use rustc_hash::FxHashMap;

use crate::model::{Table, same_name};
use crate::tsql::ast::{Action, Change, Comparison, Expr, FromItem, SelectItem, Statement};
use crate::tsql::{MAX_NESTING, Names, Parser};

pub const INSERTED: &str = "inserted";
pub const DELETED: &str = "deleted";

/// A condition, and whether it holds.
type Guard = (Expr, bool);

#[derive(Default)]
pub struct Steps {
    /// With no change, a step is a RETURN.
    steps: Vec<(Vec<Guard>, Option<Box<Change>>)>,
    /// All that is put in each variable, by its lower-case name.
    variables: FxHashMap<String, Vec<Expr>>,
    /// A statement could not be read, or jumps.
    pub is_unsure: bool,
}

/// A change that an event may lead to.
pub struct Reached<'a> {
    pub change: &'a Change,
    /// The conditions that the event does not decide.
    pub guards: Vec<&'a Guard>,
    /// How many times the trigger may have returned by then.
    pub exits: usize,
}

/// What fired the trigger.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Update,
    Delete,
}

struct Walk<'a> {
    parser: Parser<'a>,
    table: &'a Table,
    names: Names<'a>,
    guards: Vec<Guard>,
    found: Steps,
}

impl Steps {
    pub fn of(body: Parser, table: &Table, names: Names) -> Self {
        let mut walk = Walk {
            parser: body,
            table,
            names,
            guards: Vec::new(),
            found: Self::default(),
        };
        while walk.statement(0) {}
        walk.found
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let changes = self.steps.iter().flat_map(|(_, change)| change);
        changes.flat_map(|change| change.actions.iter().map(|(_, action)| action))
    }

    pub fn deletes(&self) -> bool {
        (self.actions()).any(|action| matches!(action, Action::Delete | Action::Truncate))
    }

    pub fn updates(&self, column: &str) -> bool {
        self.actions()
            .any(|action| assigned(action, column).is_some())
    }

    /// The value of a variable that is set once, or else the expression itself.
    pub fn value<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let Expr::Variable(name) = expr else {
            return expr;
        };
        match self.variables.get(&name.to_lowercase()).map(Vec::as_slice) {
            None => &Expr::Null,
            Some([only]) => only,
            Some(_) => expr,
        }
    }

    pub fn on(&self, event: Event) -> Vec<Reached<'_>> {
        let (mut reached, mut exits) = (Vec::new(), 0);
        for (guards, change) in &self.steps {
            let holds = |(condition, wanted): &Guard| Some(truth(condition, event)? == *wanted);
            if guards.iter().any(|guard| holds(guard) == Some(false)) {
                continue;
            }
            let guards = Vec::from_iter(guards.iter().filter(|guard| holds(guard).is_none()));
            match change {
                Some(change) => reached.push(Reached {
                    change,
                    guards,
                    exits,
                }),
                None if guards.is_empty() => break,
                None => exits += 1,
            }
        }
        reached
    }
}

impl Walk<'_> {
    /// Takes one statement, with all that it guards or encloses. False at the end of the text.
    fn statement(&mut self, depth: usize) -> bool {
        let Some((_, statement)) = self.parser.next_statement() else {
            return false;
        };
        match statement {
            _ if depth > MAX_NESTING => self.found.is_unsure = true,
            Statement::If(condition) => {
                self.guarded((condition.clone(), true), depth);
                if self.parser.eat_else() {
                    self.guarded((condition, false), depth);
                }
            }
            Statement::While(condition) => self.guarded((condition, true), depth),
            Statement::Begin => self.block(depth),
            // A CATCH block runs only on failure, so it gets a guard that never holds.
            Statement::BeginCatch => {
                self.guards.push((Expr::Null, true));
                self.block(depth);
                self.guards.pop();
            }
            Statement::Return(_) => self.found.steps.push((self.guards.clone(), None)),
            Statement::Change(change) if self.is_target(&change) => {
                self.found.steps.push((self.guards.clone(), Some(change)));
            }
            Statement::Declare(declarations) => {
                for declaration in declarations {
                    self.assign(&declaration.name, declaration.value);
                }
            }
            Statement::Assign(variable, value) => self.assign(&variable, Some(value)),
            Statement::Select(mut query) => {
                for item in query.branches.swap_remove(0).items {
                    if let SelectItem::Assign(variable, value) = item {
                        self.assign(&variable, Some(value));
                    }
                }
            }
            Statement::Unreadable(..) | Statement::Goto(_) => self.found.is_unsure = true,
            _ => {}
        }
        true
    }

    fn guarded(&mut self, guard: Guard, depth: usize) {
        self.guards.push(guard);
        self.statement(depth + 1);
        self.guards.pop();
    }

    fn block(&mut self, depth: usize) {
        while !self.parser.eat_block_end() && self.statement(depth + 1) {}
    }

    fn assign(&mut self, variable: &str, value: Option<Expr>) {
        if let Some(value) = value {
            let values = self.found.variables.entry(variable.to_lowercase());
            values.or_default().push(value);
        }
    }

    fn is_target(&self, change: &Change) -> bool {
        let name = change
            .from
            .items
            .iter()
            .find(|item| is_target(item, change));
        let name = name.and_then(FromItem::table).unwrap_or(&change.target);
        (self.names.table(name)).is_some_and(|table| table.name == self.table.name)
    }
}

/// Whether this item of its FROM clause is the table that it changes.
pub fn is_target(item: &FromItem, change: &Change) -> bool {
    let is_named = |name: &str| same_name(name, &change.target.name);
    is_named(item.exposed_name()) || item.table().is_some_and(|name| is_named(&name.name))
}

/// `INSERTED` or `DELETED`, if it is either.
pub fn changed_rows(item: &FromItem) -> Option<&'static str> {
    let name = item.table().filter(|name| name.schema.is_none())?;
    [INSERTED, DELETED]
        .into_iter()
        .find(|rows| same_name(rows, &name.name))
}

/// What an UPDATE puts in the column.
pub fn assigned<'a>(action: &'a Action, column: &str) -> Option<&'a Expr> {
    let Action::Update(assignments) = action else {
        return None;
    };
    let is_it = |target: &Expr| {
        target
            .column_name()
            .is_some_and(|own| same_name(own, column))
    };
    let found = assignments.iter().find(|(target, _)| is_it(target));
    found.map(|(_, value)| value)
}

/// Whether a condition holds when the event has changed some rows.
fn truth(condition: &Expr, event: Event) -> Option<bool> {
    let combined = |operands: &[Expr], deciding: bool| {
        let all = Vec::from_iter(operands.iter().map(|operand| truth(operand, event)));
        match all.contains(&Some(deciding)) {
            true => Some(deciding),
            false => (!all.contains(&None)).then_some(!deciding),
        }
    };
    match condition {
        Expr::Null => Some(false),
        Expr::Not(inner) => truth(inner, event).map(|holds| !holds),
        Expr::And(operands) => combined(operands, false),
        Expr::Or(operands) => combined(operands, true),
        Expr::Exists(query) => match &query.branches[..] {
            [select] if select.from.conditions.is_empty() => match &select.from.items[..] {
                [item] => Some(changed_rows(item)? == DELETED || event == Event::Update),
                _ => None,
            },
            _ => None,
        },
        Expr::Compare(count, Comparison::Equal, zero) if **zero == Expr::Number("0".into()) => {
            let is_count = match (&**count, count.as_builtin()) {
                (Expr::Variable(name), _) => same_name(name, "@ROWCOUNT"),
                (_, builtin) => builtin.is_some_and(|(name, _)| name == "ROWCOUNT_BIG"),
            };
            is_count.then_some(false)
        }
        _ => None,
    }
}
