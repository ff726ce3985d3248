//! The limits that make every evaluation end: on steps, on calls within calls, and on nesting.

use std::rc::Rc;

use super::frame::Frame;
use super::{Evaluated, Evaluator, Host, Value};
use crate::csharp::Stmt;

/// Calls within calls. Real converters and configuration need fewer than ten.
pub const MAX_CALL_DEPTH: usize = 32;
/// Expressions within expressions, across calls, which is what uses the stack.
const MAX_NESTING: usize = 400;

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// Whether the steps ran out, so that some code was not run.
    pub fn exhausted(&self) -> bool {
        self.steps_left == 0
    }

    /// Whether a call that certainly runs was passed over for its depth.
    pub fn went_too_deep(&self) -> bool {
        self.too_deep
    }

    /// Starts a new budget.
    pub fn allow_steps(&mut self, steps: usize) {
        self.steps_left = steps;
    }

    /// Takes steps from the budget, and says whether there were enough.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        !self.exhausted()
    }

    /// Evaluates an expression, unless that would pass a limit.
    pub(super) fn nested(&mut self, run: impl FnOnce(&mut Self) -> Evaluated<'i>) -> Evaluated<'i> {
        if !self.spend(1) {
            return Ok(Value::Unknown);
        }
        if self.nesting >= MAX_NESTING {
            self.end_recursion();
            return Ok(Value::Unknown);
        }
        self.nesting += 1;
        let value = run(self);
        self.nesting -= 1;
        value
    }

    /// Runs the body of a method or lambda.
    pub(super) fn enter(&mut self, frame: &Rc<Frame<'i>>, statements: &'i [Stmt]) -> Evaluated<'i> {
        let body = statements.as_ptr();
        if self.endless.contains(&body) {
            return Ok(self.pass_over());
        }
        self.running.push(body);
        let value = self.deeper(|evaluator| evaluator.run(frame, statements));
        self.running.pop();
        self.endless.retain(|body| self.running.contains(body));
        value
    }

    /// Runs a call, unless that would pass the limit on depth.
    pub(super) fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Evaluated<'i>) -> Evaluated<'i> {
        if self.exhausted() {
            return Ok(Value::Unknown);
        }
        if self.call_depth >= MAX_CALL_DEPTH {
            self.end_recursion();
            return Ok(self.pass_over());
        }
        self.call_depth += 1;
        let value = run(self);
        self.call_depth -= 1;
        value
    }

    /// Without this, a method that calls itself twice would reach the limit on every path.
    fn end_recursion(&mut self) {
        for (depth, body) in self.running.iter().enumerate() {
            if self.running[..depth].contains(body) && !self.endless.contains(body) {
                self.endless.push(*body);
            }
        }
    }

    /// Skips a call. In doubt that is not reported, since any recursion under an unknown condition
    /// reaches the limit.
    fn pass_over(&mut self) -> Value<'i> {
        self.too_deep |= !self.in_doubt();
        Value::Unknown
    }
}
