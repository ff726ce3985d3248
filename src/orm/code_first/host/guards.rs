//! The conditions around a piece of setup code, which is read without running its method.

use super::Run;
use crate::csharp::eval::{both, either};
use crate::csharp::{Constant, Expr, ExprKind, Operator, Pattern, Section, Stmt, walk};
use crate::orm::code_first::sites::{Site, is_engine_enum};
use crate::tsql::engine_named;

enum Guard<'i> {
    /// The condition, and what it must be.
    If(&'i Expr, bool),
    /// The section that has the code, and all of them.
    Case(&'i Section, &'i [Section]),
    /// The method may have returned before it.
    EarlyReturn,
}

/// Whether the code is under no `if` or `switch`, and after no `return`.
pub fn always_runs(site: &Site) -> bool {
    guards(site).is_empty()
}

/// Whether the conditions around the code hold on SQL Server.
pub fn runs<'i>(run: &mut Run<'i>, site: &Site<'i>) -> Option<bool> {
    let names_own = |section: &Section| {
        let mut cases = section
            .cases
            .iter()
            .map(|case| engine_pattern(&case.pattern));
        cases.try_fold(false, |any, own| Some(any || own?))
    };
    let holds = guards(site).into_iter().map(|guard| match guard {
        Guard::If(test, wanted) => holds(run, site, test).map(|holds| holds == wanted),
        Guard::Case(own, all) => names_own(own).or_else(|| {
            // It is `default`, or no engine's.
            all.iter()
                .any(|other| names_own(other) == Some(true))
                .then_some(false)
        }),
        Guard::EarlyReturn => Some(true),
    });
    holds.fold(Some(true), both)
}

/// In `kind == DbType.MySql`, `kind` is taken to be the engine, which is SQL Server.
fn holds<'i>(run: &mut Run<'i>, site: &Site<'i>, test: &'i Expr) -> Option<bool> {
    let not = |holds: Option<bool>| holds.map(|holds| !holds);
    let by_engine = match &test.kind {
        ExprKind::Unary(Operator::Not, inner) => return not(holds(run, site, inner)),
        ExprKind::Binary(Operator::And, a, b) => {
            return both(holds(run, site, a), holds(run, site, b));
        }
        ExprKind::Binary(Operator::Or, a, b) => {
            return either(holds(run, site, a), holds(run, site, b));
        }
        ExprKind::Binary(operator, a, b) if operator.is_equality() => {
            (is_sql_server(b).or(is_sql_server(a))).map(|is| is == (*operator == Operator::Equal))
        }
        ExprKind::Is(_, pattern) => engine_pattern(pattern),
        _ => None,
    };
    by_engine.or_else(|| run.value_at(site.with(test)).as_bool())
}

fn engine_pattern(pattern: &Pattern) -> Option<bool> {
    match pattern {
        Pattern::Constant(value) => is_sql_server(value),
        Pattern::Not(inner) => engine_pattern(inner).map(|is| !is),
        Pattern::Or(a, b) => Some(engine_pattern(a)? || engine_pattern(b)?),
        _ => None,
    }
}

/// `None` for what names no engine.
fn is_sql_server(value: &Expr) -> Option<bool> {
    let (name, owner) = match &value.without_casts().kind {
        ExprKind::Literal(Constant::Text(text)) => (text.as_str(), None),
        ExprKind::Member { name, target, .. } => (name.as_str(), target.as_deref()),
        _ => return None,
    };
    let is_own = ["sqlserver", "mssql"]
        .iter()
        .any(|own| name.to_lowercase().contains(own));
    let is_listed = owner.is_some_and(is_engine_enum);
    (is_own || is_listed || engine_named(name).is_some()).then_some(is_own)
}

fn guards<'i>(site: &Site<'i>) -> Vec<Guard<'i>> {
    let mut found = Vec::new();
    descend(&site.body.statements, site.expr, &mut found);
    found
}

fn descend<'i>(statements: &'i [Stmt], wanted: &Expr, found: &mut Vec<Guard<'i>>) {
    let has = |statements: &[Stmt]| {
        let mut is_inside = false;
        walk(statements, &mut |expr| {
            is_inside |= std::ptr::eq(expr, wanted)
        });
        is_inside
    };
    let Some(at) = (0..statements.len()).find(|&at| has(&statements[at..=at])) else {
        return;
    };
    found.extend(may_return(&statements[..at]).then_some(Guard::EarlyReturn));
    let inner = match &statements[at] {
        Stmt::If(test, then, otherwise) if has(then) || has(otherwise) => {
            found.push(Guard::If(test, has(then)));
            Some(if has(then) { then } else { otherwise })
        }
        Stmt::Switch(_, all) if let Some(own) = all.iter().find(|own| has(&own.statements)) => {
            found.push(Guard::Case(own, all));
            Some(&own.statements)
        }
        Stmt::Try(body, _) | Stmt::ForEach(_, _, body) | Stmt::Loop(body) if has(body) => {
            Some(body)
        }
        _ => {
            let mut lambda = None;
            walk(&statements[at..=at], &mut |expr| match &expr.kind {
                ExprKind::Lambda(_, body) if lambda.is_none() && has(body) => lambda = Some(body),
                _ => {}
            });
            lambda
        }
    };
    if let Some(inner) = inner {
        descend(inner, wanted, found);
    }
}

fn may_return(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match statement {
        Stmt::Return(_) => true,
        Stmt::If(_, first, second) | Stmt::Try(first, second) => {
            may_return(first) || may_return(second)
        }
        Stmt::Switch(_, sections) => sections.iter().any(|own| may_return(&own.statements)),
        _ => false,
    })
}
