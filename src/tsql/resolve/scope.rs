//! Finds a column among the tables in reach.

use std::ops::Range;
use std::rc::Rc;

use super::trace::{Found, SourceId};
use super::{Resolver, Shape, Value};
use crate::model::{Table, same_name};
use crate::tsql::Name;
use crate::tsql::ast::Expr;

/// A table of a FROM clause.
#[derive(Clone)]
pub(super) struct Bound<'a> {
    pub name: Name,
    pub alias: Option<String>,
    pub columns: Columns<'a>,
    pub optional: bool,
    /// Its place in the trace, if there is one.
    pub source: SourceId,
    pub in_reach: bool,
}

#[derive(Clone)]
pub(super) enum Columns<'a> {
    Table(&'a Table),
    Derived(Rc<Shape<'a>>),
}

impl<'a> Bound<'a> {
    pub fn answers_to(&self, qualifiers: &[String]) -> bool {
        match (qualifiers, &self.alias) {
            ([], _) => true,
            ([name], Some(alias)) => same_name(name, alias),
            ([name], None) => same_name(name, &self.name.name),
            ([.., schema, name], None) => {
                let in_schema = |own: &String| schema.is_empty() || same_name(own, schema);
                same_name(name, &self.name.name) && self.name.schema.as_ref().is_none_or(in_schema)
            }
            (_, Some(_)) => false,
        }
    }

    pub fn field(&self, name: &str) -> Option<Value<'a>> {
        let mut value = match &self.columns {
            Columns::Table(table) => Value::of_column(table, table.column(name)?),
            Columns::Derived(shape) => {
                let found = shape.fields.iter().find(|(own, _)| same_name(own, name));
                found?.1.clone()
            }
        };
        value.nullable |= self.optional;
        Some(value)
    }

    pub fn shape(&self) -> Shape<'a> {
        let mut shape = match &self.columns {
            Columns::Derived(shape) => Shape::clone(shape),
            Columns::Table(table) => {
                let field = |column| Value::of_column(table, column);
                let shown = table.columns.iter().filter(|column| !column.hidden);
                let fields = shown.map(|c| (c.name.clone(), field(c)));
                Shape {
                    fields: fields.collect(),
                    gap: None,
                }
            }
        };
        for (_, value) in &mut shape.fields {
            value.nullable |= self.optional;
        }
        shape
    }

    fn has_unknown_columns(&self) -> bool {
        matches!(&self.columns, Columns::Derived(shape) if shape.gap.is_some())
    }
}

impl<'a> Resolver<'a> {
    /// A column that is ambiguous, or might belong to a table we do not know, is unknown.
    pub(super) fn column(&mut self, expr: &Expr, parts: &[String]) -> Value<'a> {
        let found = self.find(parts);
        let value = match &found {
            Found::Column { value, .. } => value.clone(),
            _ => Value::unknown(),
        };
        self.trace_column(expr, parts, found);
        value
    }

    pub(super) fn find(&self, parts: &[String]) -> Found<'a> {
        let Some((name, qualifiers)) = parts.split_last() else {
            return Found::Missing(Vec::new());
        };
        let mut passed = Vec::new();
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            let mut candidates = (scope.iter()).filter(|b| b.in_reach && b.answers_to(qualifiers));
            let mut found = (candidates.clone()).filter_map(|b| Some((b.source, b.field(name)?)));
            match (found.next(), found.next()) {
                (Some((source, value)), None) => {
                    return Found::Column {
                        source,
                        value,
                        passed,
                    };
                }
                (Some((a, _)), Some((b, _))) => {
                    let others = found.map(|(source, _)| source);
                    return Found::Ambiguous([a, b].into_iter().chain(others).collect());
                }
                _ => passed.extend(candidates.clone().map(|bound| bound.source)),
            }
            if candidates.any(Bound::has_unknown_columns) {
                let outer = self.scopes[..depth].iter().flatten();
                passed.extend(outer.filter(|_| qualifiers.is_empty()).map(|b| b.source));
                return Found::Open(passed);
            }
            if !qualifiers.is_empty() && !passed.is_empty() {
                break;
            }
        }
        match passed.is_empty() && !qualifiers.is_empty() {
            true => Found::NoTable(self.sources_in_reach()),
            false => Found::Missing(passed),
        }
    }

    pub(super) fn sources_in_reach(&self) -> Vec<SourceId> {
        let all = self.scopes.iter().rev().flatten();
        all.filter(|b| b.in_reach).map(|b| b.source).collect()
    }

    /// Limits names to the tables at these positions of the innermost FROM clause, as an ON does.
    pub(super) fn reach(&mut self, positions: Range<usize>) {
        let scope = self.scopes.last_mut().filter(|_| self.trace.is_some());
        for (at, bound) in scope.into_iter().flatten().enumerate() {
            bound.in_reach = positions.contains(&at);
        }
    }

    pub(super) fn star(&self, qualifiers: &[String]) -> Shape<'a> {
        let scope = self.scopes.last().into_iter().flatten();
        let shapes = scope
            .filter(|bound| bound.answers_to(qualifiers))
            .map(Bound::shape);
        let joined = shapes.reduce(|mut all, shape| {
            all.append(shape);
            all
        });
        joined.unwrap_or_else(Shape::unknown)
    }
}
