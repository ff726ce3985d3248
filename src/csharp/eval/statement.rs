//! Runs statements, following every way out of them that the known values leave open.

use std::ops::BitOr;
use std::rc::Rc;

use super::frame::{Frame, Variable};
use super::value::Item;
use super::{Evaluated, Evaluator, Host, Thrown, Value};
use crate::csharp::{Expr, ExprKind, LocalId, Pattern, Section, Stmt, walk};

/// The ways in which statements may end. None at all means that they throw.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Exits(u8);

impl Exits {
    const THROW: Self = Self(0);
    const NEXT: Self = Self(1);
    const RETURN: Self = Self(2);
    const BREAK: Self = Self(4);
    const CONTINUE: Self = Self(8);

    fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Turns these exits into `NEXT`, as a loop does with the `break` inside it.
    fn caught(self, exits: Self) -> Self {
        if self.has(exits) {
            self.without(exits) | Self::NEXT
        } else {
            self
        }
    }
}

impl BitOr for Exits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// Runs the whole of a method or lambda, and gives what it returns.
    pub(super) fn run(&mut self, frame: &Rc<Frame<'i>>, statements: &'i [Stmt]) -> Evaluated<'i> {
        let exits = self.block(frame, statements);
        if let Some(items) = frame.yielded.take() {
            return Ok(self.list(items));
        }
        match exits {
            Exits::THROW => Err(Thrown),
            Exits::RETURN => Ok(frame.returned.take().unwrap_or_default()),
            _ => Ok(Value::Unknown),
        }
    }

    fn block(&mut self, frame: &Rc<Frame<'i>>, statements: &'i [Stmt]) -> Exits {
        self.in_turn(statements, |evaluator, statement| {
            let exits = evaluator.statement(frame, statement);
            exits.unwrap_or(Exits::THROW)
        })
    }

    /// Runs steps until one cannot go on. Once one may have left, the rest are in doubt.
    fn in_turn<T>(
        &mut self,
        steps: impl IntoIterator<Item = T>,
        mut run: impl FnMut(&mut Self, T) -> Exits,
    ) -> Exits {
        self.within(self.region, |evaluator| {
            let mut left = Exits::THROW;
            for step in steps {
                if !evaluator.spend(1) {
                    break;
                }
                let exits = run(evaluator, step);
                left = left | exits.without(Exits::NEXT);
                if !exits.has(Exits::NEXT) {
                    return left;
                }
                if exits != Exits::NEXT {
                    evaluator.region = evaluator.new_region();
                }
            }
            left | Exits::NEXT
        })
    }

    fn statement(&mut self, frame: &Rc<Frame<'i>>, statement: &'i Stmt) -> Result<Exits, Thrown> {
        Ok(match statement {
            Stmt::Expr(expr) => self.evaluate(frame, expr).map(|_| Exits::NEXT)?,
            Stmt::Declare(local, value) => {
                let value = self.evaluate_if_any(frame, value.as_ref())?;
                frame.declare(Variable::Local(*local), value, self.region);
                Exits::NEXT
            }
            Stmt::Return(value) => {
                let value = self.evaluate_if_any(frame, value.as_ref())?;
                frame.may_return(value);
                Exits::RETURN
            }
            Stmt::Yield(value) => {
                let (value, certain) = (self.evaluate(frame, value)?, !self.in_doubt());
                let mut yielded = frame.yielded.borrow_mut();
                yielded
                    .get_or_insert_default()
                    .push(Item { value, certain });
                Exits::NEXT
            }
            Stmt::If(condition, then, otherwise) => {
                self.branch(frame, condition, then, otherwise)?
            }
            Stmt::Switch(value, sections) => {
                let value = self.evaluate(frame, value)?;
                self.switch(frame, &value, sections).caught(Exits::BREAK)
            }
            Stmt::ForEach(local, collection, body) => {
                let items = self.evaluate(frame, collection)?.items();
                self.for_each(frame, *local, items, body)
            }
            Stmt::Loop(body) => self.repeat(frame, body),
            Stmt::Try(body, handlers) => match self.block(frame, body) {
                Exits::THROW if !handlers.is_empty() => {
                    self.doubtfully(|evaluator| evaluator.block(frame, handlers))
                }
                exits => exits,
            },
            Stmt::Throw => Exits::THROW,
            Stmt::Break => Exits::BREAK,
            Stmt::Continue => Exits::CONTINUE,
        })
    }

    fn branch(
        &mut self,
        frame: &Rc<Frame<'i>>,
        condition: &'i Expr,
        then: &'i [Stmt],
        otherwise: &'i [Stmt],
    ) -> Result<Exits, Thrown> {
        Ok(match self.evaluate(frame, condition)?.as_bool() {
            Some(true) => self.block(frame, then),
            Some(false) => self.block(frame, otherwise),
            None => {
                let first = self.doubtfully(|evaluator| evaluator.block(frame, then));
                // After `if (unknown) throw …;` the other branch certainly runs.
                let certain = first == Exits::THROW;
                first | self.doubtfully_unless(certain, |e| e.block(frame, otherwise))
            }
        })
    }

    fn switch(&mut self, frame: &Rc<Frame<'i>>, value: &Value<'i>, all: &'i [Section]) -> Exits {
        let mut possible = None;
        let mut default: &[Stmt] = &[];
        for section in all {
            for case in &section.cases {
                if matches!(case.pattern, Pattern::Any(None)) && case.guard.is_none() {
                    default = &section.statements;
                    continue;
                }
                let matched = self.case_matches(frame, value, case);
                if matched == Some(false) {
                    continue;
                }
                let certain = matched.is_some() && possible.is_none();
                let exits =
                    self.doubtfully_unless(certain, |e| e.block(frame, &section.statements));
                let exits = exits | possible.unwrap_or(Exits::THROW);
                if matched.is_some() {
                    return exits;
                }
                possible = Some(exits);
            }
        }
        let exits = self.doubtfully_unless(possible.is_none(), |e| e.block(frame, default));
        exits | possible.unwrap_or(Exits::THROW)
    }

    fn for_each(
        &mut self,
        frame: &Rc<Frame<'i>>,
        local: LocalId,
        items: Vec<Item<'i>>,
        body: &'i [Stmt],
    ) -> Exits {
        let exits = self.in_turn(items, |evaluator, Item { value, certain }| {
            let any_number = !certain && !value.is_known();
            frame.declare(Variable::Local(local), value, evaluator.region);
            if any_number {
                return evaluator.repeat(frame, body);
            }
            let exits = evaluator.doubtfully_unless(certain, |e| e.block(frame, body));
            let skipped = if certain { Exits::THROW } else { Exits::NEXT };
            exits.caught(Exits::CONTINUE) | skipped
        });
        exits.caught(Exits::BREAK)
    }

    /// Runs a loop of unknown length. What it assigns becomes unknown, and the body runs twice in
    /// doubt, so that the second turn sees what the first changed.
    fn repeat(&mut self, frame: &Rc<Frame<'i>>, body: &'i [Stmt]) -> Exits {
        walk(body, &mut |expr| {
            if let ExprKind::Assign(_, target, _) = &expr.kind
                && let Some(slot) = Variable::named_by(target).and_then(|v| frame.slot(v))
            {
                slot.value.take();
            }
        });
        let first = self.doubtfully(|evaluator| evaluator.block(frame, body));
        let second = self.doubtfully(|evaluator| evaluator.block(frame, body));
        (first | second | Exits::NEXT).caught(Exits::BREAK | Exits::CONTINUE)
    }
}
