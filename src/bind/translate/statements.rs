//! What a body returns, as a choice among its paths.

use super::condition::Condition;
use super::expressions::within_limit;
use super::value::{NULL, Value};
use super::{Frame, Translator, numbers};
use crate::csharp::{Call, Expr, ExprKind, Operator, Pattern, Section, Stmt};

/// The statements that are still to run.
#[derive(Clone, Copy)]
struct Rest<'r> {
    statements: &'r [Stmt],
    then: Option<&'r Rest<'r>>,
    after_break: Option<&'r Rest<'r>>,
}

impl Translator<'_, '_> {
    pub(super) fn returned(&self, statements: &[Stmt], frame: Frame) -> Option<Value> {
        let rest = Rest {
            statements,
            then: None,
            after_break: None,
        };
        self.run(rest, frame)
    }

    fn run(&self, rest: Rest<'_>, mut frame: Frame) -> Option<Value> {
        for (at, statement) in rest.statements.iter().enumerate() {
            let after = Rest {
                statements: &rest.statements[at + 1..],
                ..rest
            };
            match statement {
                Stmt::Return(value) => return self.value(value.as_ref()?, &mut frame),
                Stmt::Throw => return Some(NULL),
                Stmt::Break => return self.run(*rest.after_break?, frame),
                Stmt::Declare(_, None) => {}
                Stmt::Declare(local, Some(value)) => {
                    let value = self.value(value, &mut frame)?;
                    frame.locals.insert(*local, value);
                }
                Stmt::Expr(expr) => self.perform(expr, &mut frame)?,
                Stmt::If(when, then, otherwise) => {
                    let when = self.value(when, &mut frame)?.is(true)?;
                    let branch = |statements| {
                        let then = Some(&after);
                        self.run(
                            Rest {
                                statements,
                                then,
                                ..rest
                            },
                            frame.clone(),
                        )
                    };
                    return match when {
                        Condition::Always(true) => branch(then),
                        Condition::Always(false) => branch(otherwise),
                        _ => within_limit(Value::choice(when, branch(then)?, branch(otherwise)?)),
                    };
                }
                Stmt::Switch(subject, sections) => {
                    return self.switch(subject, sections, after, frame);
                }
                _ => return None,
            }
        }
        self.run(*rest.then?, frame)
    }

    fn switch(
        &self,
        subject: &Expr,
        sections: &[Section],
        after: Rest<'_>,
        mut frame: Frame,
    ) -> Option<Value> {
        let value = self.value(subject, &mut frame)?;
        let (mut arms, mut default) = (Vec::new(), None);
        for section in sections {
            let cases =
                (section.cases.iter()).map(|case| self.case(&value, &subject.ty, case, &mut frame));
            let cases = cases.collect::<Option<Vec<_>>>()?;
            let rest = Rest {
                statements: &section.statements,
                then: None,
                after_break: Some(&after),
            };
            let result = self.run(rest, frame.clone())?;
            // `default` comes last, wherever it is written, and a label beside it keeps its place.
            let (defaults, labels): (Vec<_>, Vec<_>) =
                (section.cases.iter().zip(cases)).partition(|(case, _)| {
                    matches!(case.pattern, Pattern::Any(None)) && case.guard.is_none()
                });
            if !defaults.is_empty() {
                default = Some(result.clone());
            }
            arms.push((
                Condition::any(labels.into_iter().map(|label| label.1)),
                result,
            ));
        }
        let default = default.or_else(|| self.run(after, frame))?;
        let choose = |rest, (when, then)| Value::choice(when, then, rest);
        within_limit(arms.into_iter().rfold(default, choose))
    }

    /// Sets a variable, or checks an argument. Nothing else may happen.
    fn perform(&self, expr: &Expr, frame: &mut Frame) -> Option<()> {
        let (operator, target, value) = match &expr.kind {
            ExprKind::Assign(operator, target, value) => (operator, target, value),
            ExprKind::Call(call) => return is_guard(call).then_some(()),
            _ => return None,
        };
        let value = match operator {
            None => self.value(value, frame)?,
            Some(Operator::Coalesce) => self
                .value(target, frame)?
                .or_else(self.value(value, frame)?)?,
            Some(operator) => numbers::binary(
                &self.value(target, frame)?,
                *operator,
                &self.value(value, frame)?,
            )?,
        };
        match target.kind {
            ExprKind::Local(local) => drop(frame.locals.insert(local, within_limit(value)?)),
            ExprKind::Parameter(member, at) if frame.member == Some(member) => {
                *frame.parameters.get_mut(at)? = within_limit(value)?;
            }
            _ => return None,
        }
        Some(())
    }
}

/// A call that throws if an argument is null, and else does nothing.
fn is_guard(call: &Call) -> bool {
    let names = ["ThrowIfNull", "NotNull", "ArgumentNotNull", "AgainstNull"];
    names.contains(&&*call.name) && call.arguments.iter().all(|argument| !argument.is_out)
}
