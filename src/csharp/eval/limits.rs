//! The limits that make every evaluation end: on steps, on calls within calls, and on nesting.

use std::rc::Rc;

use super::frame::Frame;
use super::{Evaluated, Evaluator, Host, Value};
use crate::csharp::Stmt;

/// Calls within calls. Real converters and configuration need fewer than ten.
const MAX_CALL_DEPTH: usize = 32;
/// Expressions within expressions, across calls, which is what uses the stack. There is room for
/// the longest chain that one body may have, such as one that makes a wide table.
const MAX_NESTING: usize = 1200;

#[derive(Clone, Copy)]
pub(super) enum Depth {
    Calls,
    Expressions,
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// Whether the steps ran out, so that some code was not run.
    pub fn exhausted(&self) -> bool {
        self.steps_left == 0
    }

    /// In words, the limit that has kept code from being run: the budget of `steps`, or a depth.
    pub fn limit_passed(&self, steps: usize) -> Option<String> {
        if self.exhausted() {
            return Some(format!("{steps} steps"));
        }
        Some(match self.too_deep? {
            Depth::Calls => format!("{MAX_CALL_DEPTH} nested calls"),
            Depth::Expressions => format!("{MAX_NESTING} nested expressions"),
        })
    }

    /// Whether any limit has kept code from being run.
    pub fn is_cut_short(&self) -> bool {
        self.exhausted() || self.too_deep.is_some()
    }

    /// Starts a new budget, with no limit passed.
    pub fn allow_steps(&mut self, steps: usize) {
        (self.steps_left, self.too_deep) = (steps, None);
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
            return Ok(self.pass_over(Depth::Expressions));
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
            return Ok(self.pass_over(Depth::Calls));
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
            return Ok(self.pass_over(Depth::Calls));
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

    /// Skips code. In doubt that is not reported, since any recursion under an unknown condition
    /// reaches the limit.
    fn pass_over(&mut self, depth: Depth) -> Value<'i> {
        if !self.in_doubt() {
            self.too_deep.get_or_insert(depth);
        }
        Value::Unknown
    }
}
