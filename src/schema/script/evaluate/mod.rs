//! Computes what a script's expressions would be on the database built so far.
//!
//! Whatever is not modelled is `Unknown`, and so is all that depends on it.

mod entry;
mod functions;
mod query;
mod system_views;
mod variables;

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use query::Row;
use query::RowSet;
pub use variables::Variables;

use crate::model::{Literal, same_name};
use crate::schema::catalog::{Catalog, Value};
use crate::tsql::ast::{Case, Comparison, Expr};
use crate::tsql::holes::{GAP, MAX_TEXT_BYTES};

/// How many rows one statement may look at before its answer is unknown.
const MAX_ROWS_VISITED: usize = 200_000;

/// SQL's three truth values and our own ignorance, ordered so that AND is the least of its
/// operands and OR the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Null,
    Unknown,
    True,
}

pub struct Evaluator<'a> {
    catalog: &'a Catalog,
    variables: &'a mut Variables,
    /// The current row of each table in reach, innermost last, with the table's alias.
    bound: Vec<(String, Row<'a>)>,
    ctes: Vec<(String, Option<Rc<RowSet>>)>,
    rows_left: usize,
    /// The results of function calls, which a scan would otherwise repeat for each row.
    calls: FxHashMap<(String, Vec<Value>), Value>,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl Truth {
    /// Whether a WHERE or an IF would take it, if that is known.
    pub fn holds(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self == Self::True)
    }

    fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            other => other,
        }
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Known(Literal::Text(text.into()))
    }

    pub fn number(number: impl Into<i128>) -> Self {
        Self::Known(Literal::Number(number.into()))
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Known(Literal::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<i128> {
        match self {
            Self::Known(Literal::Number(number)) => Some(*number),
            _ => self.as_text()?.trim().parse().ok(),
        }
    }

    /// The text, with `GAP` for whatever is unknown. NULL is empty.
    pub fn sketch(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Known(Literal::Number(number)) => number.to_string(),
            Self::Known(Literal::Text(text)) | Self::Partial(text) => text.clone(),
            Self::Present | Self::Unknown => GAP.to_owned(),
        }
    }

    fn joined(parts: &[Self]) -> Self {
        let mut text = String::new();
        for part in parts {
            text.push_str(&part.sketch());
            if text.len() > MAX_TEXT_BYTES {
                break;
            }
        }
        Self::from_sketch(text)
    }

    fn from_sketch(text: String) -> Self {
        match text {
            _ if text.len() > MAX_TEXT_BYTES => Self::Unknown,
            _ if text.contains(GAP) => Self::Partial(text),
            _ => Self::text(text),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(catalog: &'a Catalog, variables: &'a mut Variables) -> Self {
        Self {
            catalog,
            variables,
            bound: Vec::new(),
            ctes: Vec::new(),
            rows_left: MAX_ROWS_VISITED,
            calls: FxHashMap::default(),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Null => Value::Null,
            Expr::Number(_) | Expr::Text(_) => expr.literal().map_or(Value::Unknown, Value::Known),
            // The script is followed as it runs when nothing fails.
            Expr::Variable(name) if name.eq_ignore_ascii_case("@ERROR") => Value::number(0),
            Expr::Variable(name) => self.variables.get(name),
            Expr::Column(parts) => self.column(parts),
            Expr::Collated(value, _) => self.value(value),
            Expr::Cast(cast) => functions::cast(self.value(&cast.value), cast),
            Expr::Case(case) => self.case(case),
            Expr::Subquery(query) => {
                match self.query(query).as_ref().map(|set| set.rows.as_slice()) {
                    Some([]) => Value::Null,
                    Some([row]) => row.first().cloned().unwrap_or(Value::Unknown),
                    _ => Value::Unknown,
                }
            }
            Expr::Arithmetic(first, rest) => {
                let first = self.value(first);
                rest.iter().fold(first, |left, (operator, right)| {
                    arithmetic(left, *operator, self.value(right))
                })
            }
            _ => expr
                .as_builtin()
                .map_or(Value::Unknown, |(name, arguments)| {
                    let arguments: Vec<Value> = arguments.iter().map(|a| self.value(a)).collect();
                    self.call(name, arguments)
                }),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Truth {
        match expr {
            Expr::And(operands) => self.all(operands),
            Expr::Or(operands) => any(operands.iter().map(|operand| self.truth(operand))),
            Expr::Not(operand) => self.truth(operand).negated(),
            Expr::IsNull(value) => is_null(&self.value(value)),
            Expr::Compare(left, comparison, right) => {
                compare(&self.value(left), *comparison, &self.value(right))
            }
            Expr::In(value, items) => self.contains(value, items),
            Expr::Like(value, pattern, None) => {
                functions::like(&self.value(value), &self.value(pattern))
            }
            Expr::Exists(query) => self.exists(query),
            _ => Truth::Unknown,
        }
    }

    pub fn all(&mut self, conditions: &[Expr]) -> Truth {
        let mut least = Truth::True;
        for condition in conditions {
            least = least.min(self.truth(condition));
            if least == Truth::False {
                break;
            }
        }
        least
    }

    fn call(&mut self, name: String, arguments: Vec<Value>) -> Value {
        if let Some(text) = functions::on_values(&name, &arguments) {
            return text;
        }
        let result = self
            .calls
            .entry((name, arguments))
            .or_insert_with_key(|(name, arguments)| {
                functions::on_catalog(self.catalog, name, arguments).unwrap_or(Value::Unknown)
            });
        result.clone()
    }

    fn contains(&mut self, value: &Expr, items: &[Expr]) -> Truth {
        let value = self.value(value);
        let candidates = match items {
            [Expr::Subquery(query)] => self
                .query(query)
                .map_or(vec![Value::Unknown], |set| set.rows.concat()),
            _ => items.iter().map(|item| self.value(item)).collect(),
        };
        any(candidates
            .iter()
            .map(|candidate| compare(&value, Comparison::Equal, candidate)))
    }

    fn case(&mut self, case: &Case) -> Value {
        let operand = case.operand.as_ref().map(|operand| self.value(operand));
        for (when, then) in &case.branches {
            let truth = match &operand {
                Some(operand) => compare(operand, Comparison::Equal, &self.value(when)),
                None => self.truth(when),
            };
            match truth.holds() {
                Some(true) => return self.value(then),
                Some(false) => {}
                None => return Value::Unknown,
            }
        }
        self.value(case.otherwise.as_ref().unwrap_or(&Expr::Null))
    }
}

fn any(truths: impl Iterator<Item = Truth>) -> Truth {
    truths.max().unwrap_or(Truth::False)
}

fn is_null(value: &Value) -> Truth {
    match value {
        Value::Unknown | Value::Partial(_) => Truth::Unknown,
        value => (*value == Value::Null).into(),
    }
}

fn compare_with_null(value: &Value, comparison: Comparison) -> Truth {
    match comparison {
        Comparison::Distinct => is_null(value).negated(),
        _ => Truth::Null,
    }
}

/// Text compares as in the usual collations: in any case, and without its trailing spaces.
fn compare(left: &Value, comparison: Comparison, right: &Value) -> Truth {
    let folded = |text| str::trim_end(text).chars().flat_map(char::to_lowercase);
    let ordering = match (left.as_text(), right.as_text()) {
        _ if *left == Value::Null => return compare_with_null(right, comparison),
        _ if *right == Value::Null => return compare_with_null(left, comparison),
        (Some(left), Some(right)) => Some(folded(left).cmp(folded(right))),
        // `is_nullable` is a bit in `sys`, and 'YES' or 'NO' in INFORMATION_SCHEMA.
        (None, Some(word)) if same_name(word, "YES") || same_name(word, "NO") => left
            .as_number()
            .map(|bit| bit.cmp(&same_name(word, "YES").into())),
        _ => left
            .as_number()
            .zip(right.as_number())
            .map(|(left, right)| left.cmp(&right)),
    };
    let test = match comparison {
        Comparison::Equal => Ordering::is_eq,
        Comparison::NotEqual | Comparison::Distinct => Ordering::is_ne,
        Comparison::Less => Ordering::is_lt,
        Comparison::LessOrEqual => Ordering::is_le,
        Comparison::Greater => Ordering::is_gt,
        Comparison::GreaterOrEqual => Ordering::is_ge,
    };
    ordering.map_or(Truth::Unknown, |ordering| test(ordering).into())
}

fn arithmetic(left: Value, operator: char, right: Value) -> Value {
    let numeric = |value: &Value| matches!(value, Value::Known(Literal::Number(_)));
    if left == Value::Null || right == Value::Null {
        return Value::Null;
    }
    if operator == '+' && !numeric(&left) && !numeric(&right) {
        return Value::joined(&[left, right]);
    }
    let operands = left.as_number().zip(right.as_number());
    let result = operands.and_then(|(left, right)| match operator {
        '+' => left.checked_add(right),
        '-' => left.checked_sub(right),
        '*' => left.checked_mul(right),
        '/' => left.checked_div(right),
        '&' => Some(left & right),
        '|' => Some(left | right),
        _ => None,
    });
    result.map_or(Value::Unknown, Value::number)
}
