//! Where the value of an expression comes from.

use std::borrow::Cow;
use std::ptr;

use super::{Fact, Resolver};
use crate::model::{Column, Table};
use crate::tsql::TypeUse;
use crate::tsql::ast::{Case, Comparison, Expr, FromClause};

/// A value that could come from more places than this counts as computed.
const MAX_ORIGINS: usize = 16;

#[derive(Debug, Clone)]
pub enum Origin<'a> {
    Column(&'a Table, &'a Column),
    /// A variable or a temporary table's column, by lower-case name, and that name as written.
    Slot(String, String),
    Constant,
    /// A temporary table's identity or computed column, which an INSERT leaves out.
    Generated,
    Computed,
}

#[derive(Debug, Clone)]
pub struct Value<'a> {
    /// Each place whose value this may be, unchanged. `ISNULL(@p, c)` has two.
    pub origins: Vec<Origin<'a>>,
    pub sql_type: Option<Cow<'a, str>>,
    pub nullable: bool,
}

impl PartialEq for Origin<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Column(_, a), Self::Column(_, b)) => ptr::eq(*a, *b),
            (Self::Slot(a, _), Self::Slot(b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Origin<'_> {
    pub fn variable(name: &str) -> Self {
        match name.starts_with('@') {
            true => Self::Computed,
            false => Self::Slot(name.to_lowercase(), name.to_owned()),
        }
    }

    pub(super) fn cell(table: &str, column: &str) -> Self {
        Self::Slot(format!("{table}.{column}").to_lowercase(), String::new())
    }
}

impl<'a> Value<'a> {
    pub fn of(origin: Origin<'a>) -> Self {
        Self {
            origins: vec![origin],
            sql_type: None,
            nullable: true,
        }
    }

    pub fn computed() -> Self {
        Self::of(Origin::Computed)
    }

    pub fn of_column(table: &'a Table, column: &'a Column) -> Self {
        // Only a server knows a computed column's type, and every source must give the same view.
        let sql_type = column
            .sql_type
            .as_deref()
            .filter(|_| column.computed.is_none());
        Self {
            origins: vec![Origin::Column(table, column)],
            sql_type: sql_type.map(Cow::Borrowed),
            nullable: column.nullable,
        }
    }

    fn typed(sql_type: impl Into<Cow<'a, str>>) -> Self {
        Self {
            sql_type: Some(sql_type.into()),
            ..Self::computed()
        }
    }

    /// The one place that this always comes from.
    pub fn origin(&self) -> Option<&Origin<'a>> {
        self.origins.first().filter(|_| self.origins.len() == 1)
    }

    pub fn column(&self) -> Option<(&'a Table, &'a Column)> {
        match self.origin()? {
            Origin::Column(table, column) => Some((table, column)),
            _ => None,
        }
    }

    /// Makes this a value that is either of the two.
    pub(super) fn unite(&mut self, other: &Self) {
        for origin in &other.origins {
            if !self.origins.contains(origin) {
                self.origins.push(origin.clone());
            }
        }
        if self.origins.len() > MAX_ORIGINS {
            self.origins = vec![Origin::Computed];
        }
        self.sql_type
            .take_if(|own| Some(&*own) != other.sql_type.as_ref());
        self.nullable |= other.nullable;
    }
}

impl<'a> Resolver<'a> {
    /// Also notes every comparison inside the expression.
    pub fn value(&mut self, expr: &Expr) -> Value<'a> {
        match expr {
            Expr::Null | Expr::Number(_) | Expr::Text(_) => Value::of(Origin::Constant),
            Expr::Variable(name) => Value::of(Origin::variable(name)),
            Expr::Column(parts) => self.column(parts),
            Expr::Subquery(query) => {
                let first = self.query(query).leading().first().cloned();
                let value = first.map_or_else(Value::computed, |(_, value)| value);
                Value {
                    nullable: true,
                    ..value
                }
            }
            Expr::Exists(query) => {
                self.query(query);
                Value::computed()
            }
            Expr::Compare(
                left,
                Comparison::Equal | Comparison::NotEqual | Comparison::Distinct,
                right,
            ) => self.compare(left, std::slice::from_ref(right), false),
            Expr::Arithmetic(left, rest) if matches!(rest.as_slice(), [('&', _)]) => {
                self.compare(left, std::slice::from_ref(&rest[0].1), false)
            }
            Expr::In(left, items) => self.compare(left, items, false),
            Expr::Case(case) => self.case(case),
            _ => {
                let operands = expr.children().into_iter().map(|child| self.value(child));
                result_of(expr, operands.collect())
            }
        }
    }

    /// `required` says that the comparison is an equality that holds for every row.
    fn compare(&mut self, left: &Expr, others: &[Expr], required: bool) -> Value<'a> {
        let left = self.value(left);
        for other in others {
            let right = self.value(other);
            if required && let (Some(a), Some(b)) = (left.origin(), right.origin()) {
                self.facts.push(Fact::Joined(a.clone(), b.clone()));
            }
            self.note_comparison(&left, right);
        }
        Value::computed()
    }

    fn note_comparison(&mut self, left: &Value<'a>, right: Value<'a>) {
        if right.origin() != Some(&Origin::Constant) {
            self.facts.push(Fact::Compared(left.clone(), right));
        }
    }

    pub(super) fn conditions(&mut self, from: &FromClause) {
        for condition in from.conditions.iter().flat_map(Expr::conjuncts) {
            match condition.membership() {
                Some((left, others)) => self.compare(left, others, others.len() == 1),
                None => self.value(condition),
            };
        }
    }

    fn case(&mut self, case: &Case) -> Value<'a> {
        let operand = case.operand.as_ref().map(|operand| self.value(operand));
        let mut results = Vec::new();
        for (when, then) in &case.branches {
            let when = self.value(when);
            if let Some(operand) = &operand {
                self.note_comparison(operand, when);
            }
            results.push(self.value(then));
        }
        results.push(self.value(case.otherwise.as_ref().unwrap_or(&Expr::Null)));
        any_of(results)
    }
}

fn result_of<'a>(expr: &Expr, mut operands: Vec<Value<'a>>) -> Value<'a> {
    if let Expr::Cast(cast) = expr
        && cast.data_type.is_builtin()
    {
        return Value::typed(cast.data_type.canonical(TypeUse::Cast));
    }
    let first_type = operands.first().and_then(|first| first.sql_type.clone());
    match expr.as_builtin().map(|(name, _)| name).as_deref() {
        Some("ISNULL") => Value {
            sql_type: first_type,
            ..any_of(operands)
        },
        Some("COALESCE") => any_of(operands),
        Some("IIF") if operands.len() == 3 => any_of(operands.split_off(1)),
        Some("MIN" | "MAX" | "NULLIF") => first_type.map_or_else(Value::computed, Value::typed),
        Some("COUNT") => Value::typed("int"),
        Some("COUNT_BIG") => Value::typed("bigint"),
        _ => Value::computed(),
    }
}

/// A choice between values is an expression, so it never has just one origin.
fn any_of(values: Vec<Value<'_>>) -> Value<'_> {
    let united = values.into_iter().reduce(|mut all, value| {
        all.unite(&value);
        all
    });
    let mut united = united.unwrap_or_else(Value::computed);
    if united.column().is_some() {
        united.origins.push(Origin::Constant);
    }
    united
}
