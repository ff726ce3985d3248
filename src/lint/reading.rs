//! The parts of a query in flat lists, beside what its names stand for.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::objects::{function_rows, named_table};
use crate::model::{Model, Table};
use crate::tsql::ast::{
    Comparison, Cte, Expr, FromClause, FromItem, Query, Relation, Select, SelectItem,
};
use crate::tsql::trace::{Found, Node, SourceId, Trace, takes_names, trace_with_functions};
use crate::tsql::{Name, Parser, Shape, Token, ViewText};

pub struct Reading<'q, 'm> {
    pub model: &'m Model,
    pub tokens: &'q [Token<'q>],
    pub trace: Trace<'m>,
    pub result: Shape<'m>,
    pub selects: Vec<&'q Select>,
    /// The item of each of the trace's sources.
    pub items: Vec<&'q FromItem>,
    /// Every expression, each before those inside it.
    pub exprs: Vec<Seen<'q>>,
    pub tests: Vec<Test<'q>>,
    /// Each `*` of a select list, and whether its columns are read, which in EXISTS they are not.
    pub stars: Vec<(&'q SelectItem, bool)>,
    ctes: FxHashMap<Node, &'q Cte>,
    /// Where the expressions of each subquery are.
    spans: FxHashMap<Node, Range<usize>>,
    /// Conditions that hold together, each list with the one around it.
    contexts: Vec<(Option<usize>, Vec<&'q Expr>)>,
}

/// Where in the query an expression stands.
#[derive(Clone, Copy)]
pub struct Site<'q> {
    pub select: &'q Select,
    context: Option<usize>,
}

pub struct Seen<'q> {
    pub expr: &'q Expr,
    pub site: Site<'q>,
    /// It comes right after a NOT.
    pub negated: bool,
}

/// One value held against others. A comparison gives a test for each of its sides.
pub struct Test<'q> {
    pub kind: TestKind,
    pub subject: &'q Expr,
    pub values: Vec<&'q Expr>,
    pub negated: bool,
    pub site: Site<'q>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestKind {
    /// `=`, `<>`, IN or a simple CASE.
    Equal,
    Range,
    Like,
    /// `&`
    Mask,
}

impl<'q, 'm> Reading<'q, 'm> {
    pub fn new(model: &'m Model, queries: &'q [Query], tokens: &'q [Token<'q>]) -> Self {
        let tables = move |name: &Name| named_table(model, name);
        let (trace, result) =
            trace_with_functions(queries, tables, move |name| function_rows(model, name));
        let mut reading = Self {
            model,
            tokens,
            trace,
            result,
            selects: Vec::new(),
            items: Vec::new(),
            exprs: Vec::new(),
            tests: Vec::new(),
            stars: Vec::new(),
            ctes: FxHashMap::default(),
            spans: FxHashMap::default(),
            contexts: Vec::new(),
        };
        for query in queries {
            reading.query(query, None, true);
        }
        let trace = &reading.trace;
        reading.items.sort_by_key(|item| trace.source_of(item));
        reading
    }

    pub fn found(&self, expr: &Expr) -> Option<&Found<'m>> {
        Some(&self.trace.reference(Node::of(expr))?.found)
    }

    /// The query behind a derived table or a common table expression.
    pub fn query_of(&self, source: SourceId) -> Option<&'q Query> {
        match &self.items[source].relation {
            Relation::Query(query) => Some(query),
            _ => Some(&self.ctes.get(&self.trace.sources[source].cte?)?.query),
        }
    }

    /// Every expression inside a subquery or an EXISTS.
    pub fn inside(&self, subquery: &Expr) -> &[Seen<'q>] {
        let span = self.spans.get(&Node::of(subquery));
        span.map_or(&[], |span| &self.exprs[span.clone()])
    }

    /// The conditions that hold wherever an expression matters, the nearest first.
    pub fn given(&self, site: Site) -> impl Iterator<Item = &'q Expr> {
        let contexts = std::iter::successors(site.context, |&at| self.contexts[at].0);
        contexts.flat_map(|at| self.contexts[at].1.iter().copied())
    }

    /// Whether it is a view that has columns beyond those listed, by a `*` on something unknown.
    pub fn is_open(&self, source: SourceId) -> bool {
        let view = self.trace.sources[source].table;
        let starred = |view: &&Table| view.definition.as_ref().is_some_and(|t| t.contains('*'));
        let Some((names, query)) = view.filter(starred).and_then(definition) else {
            return false;
        };
        let queries = [query];
        names.is_empty() && Reading::new(self.model, &queries, &[]).result.gap.is_some()
    }

    fn query(&mut self, query: &'q Query, context: Option<usize>, is_read: bool) {
        for cte in &query.ctes {
            self.ctes.insert(Node::of(cte), cte);
            self.query(&cte.query, None, true);
        }
        for (at, select) in query.branches.iter().enumerate() {
            self.selects.push(select);
            let filters = &select.from.conditions[select.from.on_count..];
            let site = self.under(Site { select, context }, filters);
            self.from(&select.from, site);
            for item in &select.items {
                match item {
                    SelectItem::Value(expr, _) | SelectItem::Assign(_, expr) => {
                        self.expr(expr, site, false);
                    }
                    SelectItem::Star(_) => {
                        self.stars.push((item, is_read || query.branches.len() > 1));
                    }
                }
            }
            self.all(&select.keys, site);
            if at == 0 {
                self.all(query.order.iter().map(|(key, _)| key), site);
                self.all(&query.paging, site);
            }
        }
    }

    fn from(&mut self, from: &'q FromClause, site: Site<'q>) {
        for item in &from.items {
            self.items.push(item);
            match &item.relation {
                Relation::Query(query) => self.query(query, site.context, true),
                Relation::Values(values) => self.all(values.rows.iter().flatten(), site),
                Relation::Function(name, arguments, _) if !takes_names(name) => {
                    self.all(arguments, site);
                }
                Relation::Pivot { input, .. } => self.from(input, site),
                Relation::Table(_) | Relation::Function(..) => {}
            }
        }
        self.all(from.conditions.iter().chain(&from.operands), site);
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'q Expr>, site: Site<'q>) {
        for expr in exprs {
            self.expr(expr, site, false);
        }
    }

    fn expr(&mut self, expr: &'q Expr, site: Site<'q>, negated: bool) {
        self.exprs.push(Seen {
            expr,
            site,
            negated,
        });
        self.note_tests(expr, site, negated);
        match expr {
            Expr::Subquery(query) | Expr::Exists(query) => {
                let start = self.exprs.len();
                self.query(query, site.context, matches!(expr, Expr::Subquery(_)));
                self.spans.insert(Node::of(expr), start..self.exprs.len());
            }
            Expr::Not(inner) => self.expr(inner, site, !negated),
            Expr::And(operands) => {
                let site = self.under(site, operands);
                self.all(operands, site);
            }
            Expr::Case(case) if case.operand.is_none() => {
                for (when, then) in &case.branches {
                    self.expr(when, site, false);
                    let site = self.under(site, std::slice::from_ref(when));
                    self.expr(then, site, false);
                }
                self.all(&case.otherwise, site);
            }
            _ => self.all(expr.operands(), site),
        }
    }

    fn under(&mut self, site: Site<'q>, conditions: &'q [Expr]) -> Site<'q> {
        let conjuncts = conditions.iter().flat_map(Expr::conjuncts).collect();
        self.contexts.push((site.context, conjuncts));
        let context = Some(self.contexts.len() - 1);
        Site { context, ..site }
    }

    fn note_tests(&mut self, expr: &'q Expr, site: Site<'q>, negated: bool) {
        let mut note = |kind, subject: &'q Expr, values: Vec<&'q Expr>, negated| {
            self.tests.push(Test {
                kind,
                subject,
                values,
                negated,
                site,
            });
        };
        match expr {
            Expr::Compare(left, comparison, right) => {
                let (kind, negated) = match comparison {
                    Comparison::Equal => (TestKind::Equal, negated),
                    Comparison::NotEqual | Comparison::Distinct => (TestKind::Equal, !negated),
                    _ => (TestKind::Range, negated),
                };
                note(kind, left, vec![right], negated);
                note(kind, right, vec![left], negated);
            }
            Expr::In(left, items) => note(TestKind::Equal, left, items.iter().collect(), negated),
            Expr::Like(left, pattern, _) => note(TestKind::Like, left, vec![pattern], negated),
            Expr::Case(case) => {
                if let Some(operand) = &case.operand {
                    let values = case.branches.iter().map(|(when, _)| when).collect();
                    note(TestKind::Equal, operand, values, false);
                }
            }
            Expr::Arithmetic(left, rest) => {
                if let [('&', right)] = &rest[..] {
                    note(TestKind::Mask, left, vec![right], false);
                    note(TestKind::Mask, right, vec![left], false);
                }
            }
            _ => {}
        }
    }
}

/// A view's list of columns and its query, unless a part of it is withheld.
pub fn definition(view: &Table) -> Option<(Vec<String>, Query)> {
    let text = view.definition.as_ref()?;
    Parser::view(&format!("CREATE VIEW v {text}"))
        .ok()
        .filter(|_| ViewText::new(text).is_whole())
}
