//! Visits every expression in a body, for searches that need no context.

use super::{Body, Call, Case, Expr, ExprKind, Index, Initializer, Member, Pattern, Stmt};

type Visit<'a, 'v> = &'v mut dyn FnMut(&'a Expr);

/// Calls `visit` on each expression, the outer before the inner, inside lambdas too.
pub fn walk<'a>(statements: &'a [Stmt], visit: Visit<'a, '_>) {
    each_in_statements(statements, &mut |expr| expr.walk(visit));
}

/// A call, and where it is written.
pub struct CallSite<'i> {
    pub member: &'i Member,
    pub body: &'i Body,
    pub expr: &'i Expr,
    pub call: &'i Call,
}

impl Index {
    /// The application's calls of any method of this name.
    pub fn calls_named(&self, name: &str) -> Vec<CallSite<'_>> {
        let members = self.mentioning(name).into_iter().map(|id| &self[id]);
        members
            .flat_map(|member| self.calls_in(member, name))
            .collect()
    }

    pub fn calls_in<'i>(&'i self, member: &'i Member, name: &str) -> Vec<CallSite<'i>> {
        let mut found = Vec::new();
        for body in member.code.iter().map(|code| self.body(code)) {
            walk(&body.statements, &mut |expr| match &expr.kind {
                ExprKind::Call(call) if call.name == name => found.push(CallSite {
                    member,
                    body,
                    expr,
                    call,
                }),
                _ => {}
            });
        }
        found
    }
}

impl Expr {
    /// Calls `visit` on this expression and on each one inside it.
    pub fn walk<'a>(&'a self, visit: Visit<'a, '_>) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    /// Calls `visit` on the expressions directly inside this one.
    pub fn each_child<'a>(&'a self, visit: Visit<'a, '_>) {
        match &self.kind {
            ExprKind::Member { target, .. } | ExprKind::MethodGroup(target, _) => {
                target.as_deref().into_iter().for_each(visit);
            }
            ExprKind::Call(call) => call.operands().for_each(visit),
            ExprKind::New(new) => {
                let arguments = new.arguments.iter().map(|argument| &argument.value);
                new.original.iter().chain(arguments).for_each(&mut *visit);
                for initializer in &new.initializers {
                    match initializer {
                        Initializer::Member { value, .. } => visit(value),
                        Initializer::Index(key, value) => {
                            [key, value].into_iter().for_each(&mut *visit);
                        }
                        Initializer::Add(items) => items.iter().for_each(&mut *visit),
                    }
                }
            }
            ExprKind::Index(target, keys) => [&**target].into_iter().chain(keys).for_each(visit),
            ExprKind::Cast(inner) | ExprKind::Unary(_, inner) => visit(inner),
            ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                visit(condition);
                visit(then);
                visit(otherwise);
            }
            ExprKind::Switch(value, arms) => {
                visit(value);
                for (case, result) in arms {
                    each_in_case(case, visit);
                    visit(result);
                }
            }
            ExprKind::Is(value, pattern) => {
                visit(value);
                each_in_pattern(pattern, visit);
            }
            ExprKind::Lambda(_, statements) | ExprKind::Query(statements) => {
                each_in_statements(statements, visit);
            }
            ExprKind::Interpolated(items)
            | ExprKind::Collection(items)
            | ExprKind::Other(items) => items.iter().for_each(visit),
            _ => {}
        }
    }
}

fn each_in_statements<'a>(statements: &'a [Stmt], visit: Visit<'a, '_>) {
    for statement in statements {
        match statement {
            Stmt::Expr(expr) | Stmt::Yield(expr) => visit(expr),
            Stmt::Declare(_, value) | Stmt::Return(value) => value.iter().for_each(&mut *visit),
            Stmt::If(condition, then, otherwise) => {
                visit(condition);
                each_in_statements(then, visit);
                each_in_statements(otherwise, visit);
            }
            Stmt::Switch(value, sections) => {
                visit(value);
                for section in sections {
                    for case in &section.cases {
                        each_in_case(case, visit);
                    }
                    each_in_statements(&section.statements, visit);
                }
            }
            Stmt::ForEach(_, collection, body) => {
                visit(collection);
                each_in_statements(body, visit);
            }
            Stmt::Loop(body) => each_in_statements(body, visit),
            Stmt::Try(body, handlers) => {
                each_in_statements(body, visit);
                each_in_statements(handlers, visit);
            }
            Stmt::Throw | Stmt::Break | Stmt::Continue => {}
        }
    }
}

fn each_in_case<'a>(case: &'a Case, visit: Visit<'a, '_>) {
    each_in_pattern(&case.pattern, visit);
    case.guard.iter().for_each(visit);
}

fn each_in_pattern<'a>(pattern: &'a Pattern, visit: Visit<'a, '_>) {
    match pattern {
        Pattern::Constant(value) | Pattern::Relational(_, value) => visit(value),
        Pattern::Type(_, properties, _) => {
            for (property, pattern) in properties {
                visit(property);
                each_in_pattern(pattern, visit);
            }
        }
        Pattern::Not(inner) => each_in_pattern(inner, visit),
        Pattern::And(left, right) | Pattern::Or(left, right) => {
            each_in_pattern(left, visit);
            each_in_pattern(right, visit);
        }
        Pattern::Any(_) | Pattern::Other => {}
    }
}
