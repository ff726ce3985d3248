//! Numbers that a library takes as so many of a unit.

use super::*;
use crate::csharp::Operator;
use crate::model::unit_before_scaling;

impl<'a> Sketcher<'a> {
    /// `slot` is the argument's own. A change of sign keeps the unit.
    pub(super) fn measure(&mut self, argument: &'a Expr, slot: Slot, unit: &str) {
        let (amount, factor) = self.without_factor(argument);
        let (unit, proves) = match unit_before_scaling(unit, factor) {
            Some(unit) => (unit, factor.abs() == 1),
            None => return,
        };
        let slot = match std::ptr::eq(amount, argument) {
            true => slot,
            false => self.value(amount),
        };
        if slot > FOREIGN && !self.is_code(slot) {
            self.effect(
                Action::Measure(unit.into(), proves).within(self.reach()),
                slot,
                NOTHING,
            );
        }
    }

    /// What rounding leaves of a value: an amount keeps its unit, and anything else is `FOREIGN`.
    pub(super) fn rounded(&self, slot: Slot) -> Slot {
        let Operation { kind, operands, .. } = &self.draft.operations[slot];
        match (kind, self.known(slot)) {
            (Kind::Build(Shape::Step(Step::Number)), _) => self.rounded(operands[0]),
            (_, [Atom::Amount(_)]) => slot,
            _ => FOREIGN,
        }
    }

    fn without_factor(&self, expr: &'a Expr) -> (&'a Expr, i128) {
        let number = |expr: &Expr| self.index.constant(expr)?.as_integer();
        let (inner, factor) = match &expr.without_casts().kind {
            ExprKind::Unary(Operator::Subtract, inner) => (inner, -1),
            ExprKind::Binary(Operator::Subtract, zero, inner) if number(zero) == Some(0) => {
                (inner, -1)
            }
            ExprKind::Binary(Operator::Multiply, left, right) => {
                match (number(left), number(right)) {
                    (None, Some(factor)) => (left, factor),
                    (Some(factor), None) => (right, factor),
                    _ => return (expr, 1),
                }
            }
            _ => return (expr, 1),
        };
        let (amount, more) = self.without_factor(inner);
        (amount, factor.saturating_mul(more).max(-i128::MAX))
    }
}
