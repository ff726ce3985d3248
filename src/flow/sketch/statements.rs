//! Statements: an assignment replaces, branches join where they end, and a loop feeds its head.

use super::*;
use crate::csharp::{Operator, Pattern, Section, walk};

/// The variables that a branch assigns, with what it leaves in them.
type Changes = Vec<(Variable, Slot)>;

impl<'a> Sketcher<'a> {
    /// Returns whether the code after them can be reached.
    pub(super) fn statements(&mut self, statements: &'a [Stmt]) -> bool {
        let guards = self.draft.guards.len();
        let mut goes_on = true;
        for statement in statements {
            goes_on &= self.statement(statement);
        }
        self.read_unused_functions(statements);
        self.draft.guards.truncate(guards);
        goes_on
    }

    /// A local function is read where it is used. One that is not, as a view's handler, is read here.
    fn read_unused_functions(&mut self, statements: &'a [Stmt]) {
        let declared = statements.iter().filter_map(|statement| match statement {
            Stmt::Declare(local, Some(value)) if matches!(value.kind, ExprKind::Lambda(..)) => {
                Some((*local, value))
            }
            _ => None,
        });
        let mut unused: Vec<_> = declared.collect();
        if !unused.is_empty() {
            walk(statements, &mut |expr| {
                if let ExprKind::Local(used) = expr.kind {
                    unused.retain(|function| function.0 != used);
                }
            });
        }
        for (_, function) in unused {
            self.function(function);
        }
    }

    fn statement(&mut self, statement: &'a Stmt) -> bool {
        match statement {
            Stmt::Expr(expr) => self.visit(expr),
            Stmt::Declare(local, Some(value)) if matches!(value.kind, ExprKind::Lambda(..)) => {
                self.functions.insert(*local, value);
            }
            Stmt::Declare(local, value) => {
                let slot = value.as_ref().map_or(NOTHING, |value| self.value(value));
                self.set(Variable::Local(*local), slot);
            }
            Stmt::Return(value) => {
                let returned = &self.member.ty;
                let slot = value
                    .as_ref()
                    .map_or(NOTHING, |value| self.given_as(value, returned));
                self.leave(slot);
                return false;
            }
            Stmt::Yield(value) => {
                let slot = self.value(value);
                self.leave(slot);
            }
            Stmt::If(condition, then, otherwise) => {
                let [holds, fails] = self.condition(condition);
                let ends = [self.branch(&holds, then), self.branch(&fails, otherwise)];
                match ends {
                    [Some(_), None] => self.draft.guards.extend(holds),
                    [None, Some(_)] => self.draft.guards.extend(fails),
                    _ => {}
                }
                return self.merge(ends.into_iter().flatten().collect());
            }
            Stmt::Switch(value, sections) => return self.switch(value, sections),
            Stmt::ForEach(local, collection, body) => {
                let items = self.value(collection);
                self.set(Variable::Local(*local), items);
                self.repeat(body);
            }
            Stmt::Loop(body) => self.repeat(body),
            Stmt::Try(body, handlers) => {
                let forgives = !matches!(handlers.last(), None | Some(Stmt::Throw));
                let guard = forgives.then_some(Guard::Only(Reach::SomeTexts));
                let tried = self.branch(guard.as_slice(), body);
                let handled = (!handlers.is_empty()).then(|| self.branch(&[], handlers));
                self.merge(tried.into_iter().chain(handled.flatten()).collect());
            }
            Stmt::Throw => return false,
            Stmt::Break | Stmt::Continue => {}
        }
        true
    }

    pub(super) fn leave(&mut self, result: Slot) {
        if let Some(returned) = self.draft.returned.last_mut() {
            return returned.push(result);
        }
        let is_lambda = self.draft.captured.is_some();
        if result != NOTHING && (is_lambda || self.nature(&self.member.ty).is_followed()) {
            if !is_lambda && self.member.holds_value() && self.role != Role::Setter {
                self.keep_in_own_member(result);
            }
            let result = self.when_guarded(result);
            self.push(Kind::Return(None), &[result]);
        }
        for at in self.draft.reassigned.clone() {
            let slot = self.variable(Variable::Input(Input::Argument(at)));
            self.push(Kind::Return(Some(at)), &[slot]);
        }
    }

    fn switch(&mut self, value: &'a Expr, sections: &'a [Section]) -> bool {
        let subject = self.compared(value);
        if self.assign_by_cases(value, sections) {
            return true;
        }
        let is_default = |case: &crate::csharp::Case| {
            matches!(case.pattern, Pattern::Any(_)) && case.guard.is_none()
        };
        let has_default = sections
            .iter()
            .flat_map(|section| &section.cases)
            .any(is_default);
        let mut ends = Vec::from_iter((!has_default).then(Changes::new));
        for section in sections {
            let guards = self.cases(&section.cases, subject);
            ends.extend(self.branch(&guards, &section.statements));
        }
        self.merge(ends)
    }

    /// What the branch assigns. `None` if it always returns or throws.
    fn branch(&mut self, guards: &[Guard], statements: &'a [Stmt]) -> Option<Changes> {
        let mark = self.draft.trail.len();
        let goes_on = self.under(guards, |this| this.statements(statements));
        let changes = self.undo(mark);
        goes_on.then_some(changes)
    }

    /// For code that may or may not run.
    pub(super) fn perhaps(&mut self, statements: &'a [Stmt]) {
        let mark = self.draft.trail.len();
        self.statements(statements);
        let changes = self.undo(mark);
        self.merge(vec![changes, Changes::new()]);
    }

    fn undo(&mut self, mark: usize) -> Changes {
        let variables = &mut self.draft.variables;
        let mut last = FxHashMap::default();
        for (variable, before) in self.draft.trail.drain(mark..).rev() {
            let after = match before {
                Some(slot) => variables.insert(variable, slot),
                None => variables.remove(&variable),
            };
            last.entry(variable).or_insert(after.unwrap_or(NOTHING));
        }
        let outlives = |variable: &Variable| match variable {
            Variable::Local(_) | Variable::Element(..) => variables.contains_key(variable),
            _ => true,
        };
        last.into_iter()
            .filter(|change| outlives(&change.0))
            .collect()
    }

    /// Joins what the branches assign, and returns whether any of them goes on. After `if (a) sql
    /// += x; else sql += y;`, `sql` is its old text followed by a choice of `x` or `y`, so that
    /// many such conditions do not multiply.
    fn merge(&mut self, ends: Vec<Changes>) -> bool {
        let mut changed: FxHashMap<Variable, Vec<Slot>> = FxHashMap::default();
        for &(variable, slot) in ends.iter().flatten() {
            changed.entry(variable).or_default().push(slot);
        }
        for (variable, mut slots) in changed {
            let before = self.variable(variable);
            slots.extend((slots.len() < ends.len()).then_some(before));
            let added: Option<Vec<_>> = slots
                .iter()
                .map(|&slot| self.added_to(before, slot))
                .collect();
            let joined = match added {
                Some(added) => {
                    let choice = self.union(added);
                    self.append(before, choice)
                }
                None => self.union(slots),
            };
            self.set(variable, joined);
        }
        !ends.is_empty()
    }

    pub(super) fn append(&mut self, text: Slot, more: Slot) -> Slot {
        if more == NOTHING {
            text
        } else {
            self.build(Shape::Text, &[text, more])
        }
    }

    /// What has been appended to `start` to make `text`, if that is how it was made.
    fn added_to(&mut self, start: Slot, mut text: Slot) -> Option<Slot> {
        let mut added = Vec::new();
        while text != start {
            let Operation {
                kind: Kind::Build(Shape::Text),
                operands,
                ..
            } = &self.draft.operations[text]
            else {
                return None;
            };
            added.extend(operands.iter().skip(1).rev());
            text = *operands.first()?;
        }
        added.reverse();
        Some(if added.is_empty() {
            NOTHING
        } else {
            self.build(Shape::Text, &added)
        })
    }

    fn repeat(&mut self, body: &'a [Stmt]) {
        let mut assigned = Vec::new();
        walk(body, &mut |expr| match &expr.kind {
            ExprKind::Assign(Some(Operator::Add), target, _) if target.ty == Type::STRING => {}
            ExprKind::Assign(_, target, _) => assigned.push(&**target),
            ExprKind::Call(call) => {
                assigned.extend(call.arguments.iter().filter(|a| a.is_out).map(|a| &a.value))
            }
            _ => {}
        });
        let outer = self.draft.loop_heads.len();
        for target in assigned {
            let variable = match target.kind {
                ExprKind::Local(local) => {
                    Some(Variable::Local(local)).filter(|v| self.draft.variables.contains_key(v))
                }
                ExprKind::Parameter(..) => self.variable_of(target),
                _ => None,
            };
            // An object that each round makes afresh is not filled by the next one.
            let is_new = |v: &Variable| {
                !self.draft.loop_heads[outer..]
                    .iter()
                    .any(|head| head.0 == *v)
            };
            let is_carried = matches!(self.nature(&target.ty), Nature::Plain | Nature::Open);
            if let Some(variable) = variable.filter(|v| is_carried && is_new(v)) {
                let before = self.variable(variable);
                let head = self.push(Kind::Union, &[before]);
                self.set(variable, head);
                self.draft.loop_heads.push((variable, head));
            }
        }
        let mark = self.draft.trail.len();
        self.statements(body);
        let heads = self.draft.loop_heads.split_off(outer);
        for (variable, after) in self.undo(mark) {
            if heads.iter().all(|head| head.0 != variable) {
                let before = self.variable(variable);
                let joined = match self.added_to(before, after) {
                    Some(added) => {
                        let listed = self.build(Shape::Listed, &[added, NOTHING]);
                        self.append(before, listed)
                    }
                    None => self.union([before, after]),
                };
                self.set(variable, joined);
            }
        }
    }

    pub(super) fn query(&mut self, clauses: &'a [Stmt]) -> Slot {
        self.draft.returned.push(Vec::new());
        for (at, clause) in clauses.iter().enumerate() {
            match clause {
                Stmt::Expr(Expr {
                    kind: ExprKind::Binary(Operator::Equal, left, right),
                    ..
                }) if at > 0 && matches!(clauses[at - 1], Stmt::ForEach(..)) => {
                    let (left, right) = (self.value(left), self.value(right));
                    self.join(left, right);
                }
                _ => drop(self.statement(clause)),
            }
        }
        let returned = self.draft.returned.pop().unwrap_or_default();
        self.union(returned)
    }
}
