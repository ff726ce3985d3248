//! What operators and built-in functions do with their operands.

use super::trace::Node;
use super::{Fact, Origin, Resolver, Value};
use crate::model::{Literal, TypeFamily, is_among};
use crate::tsql::TypeUse;
use crate::tsql::ast::{Case, Cast, Comparison, Expr};
use crate::tsql::holes::{HOLE, is_hole};

/// Text that is cut to at least this length loses no code.
const MIN_HARMLESS_CUT: i128 = 100;

/// Built-in functions that may give a code whose origin we cannot tell. A window function is
/// judged by its name alone.
const UNPACKING: &str = "JSON_VALUE SESSION_CONTEXT PARSE TRY_PARSE PARSENAME SUBSTRING UPPER LOWER \
    TRIM MIN MAX LAG LEAD FIRST_VALUE LAST_VALUE";

impl<'a> Resolver<'a> {
    /// Also notes every comparison inside the expression.
    pub fn value(&mut self, expr: &Expr) -> Value<'a> {
        match expr {
            Expr::Null => Value::null(),
            Expr::Text(text) if text.contains(HOLE) => Value::unknown(),
            Expr::Number(_) | Expr::Text(_) => {
                Value::of(expr.literal().map_or(Origin::Computed, Origin::Literal))
            }
            Expr::Variable(name) => self.variable(name),
            Expr::Column(parts) => self.column(expr, parts),
            Expr::Subquery(query) => {
                let first = self.query(query).leading().first().cloned();
                let value = first.map_or_else(Value::unknown, |(_, value)| value);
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
            ) => {
                self.compare(left, std::slice::from_ref(right), false);
                Value::computed()
            }
            Expr::In(left, items) => {
                self.compare(left, items, false);
                Value::computed()
            }
            Expr::Or(_) => {
                self.alternatives(&expr.disjuncts());
                Value::computed()
            }
            Expr::Arithmetic(first, rest) => self.arithmetic(first, rest),
            Expr::Case(case) => self.case(case),
            Expr::Cast(cast) => {
                self.trace_all(&cast.style);
                converted(self.value(&cast.value), cast)
            }
            Expr::Collated(value, _) => self.value(value).typed(None),
            Expr::Distinct(value) => self.value(value),
            Expr::Special(call) => {
                self.trace_receiver(Node::of(expr), &call.name);
                self.trace_all(expr.operands());
                opaque(&call.text)
            }
            Expr::Opaque(text) => {
                self.is_whole &= !text.is_empty();
                opaque(text)
            }
            _ => {
                if let Expr::Call(name, _) = expr {
                    self.trace_receiver(Node::of(expr), name);
                }
                if let Some(date) = self.date_add(expr) {
                    return date;
                }
                let operands = expr.operands().into_iter().map(|child| self.value(child));
                result_of(expr, operands.collect())
            }
        }
    }

    /// Setting bits with `|`, or clearing them with `& ~`, gives flags of the same kind.
    fn arithmetic(&mut self, first: &Expr, rest: &[(char, Expr)]) -> Value<'a> {
        if let [('&', mask)] = rest
            && !matches!(mask, Expr::Unary('~', _))
        {
            self.compare(first, std::slice::from_ref(mask), true);
            return Value::computed();
        }
        let mut keeps_flags = true;
        let mut operands = vec![self.value(first)];
        for step in rest {
            operands.push(match step {
                ('&', Expr::Unary('~', cleared)) => self.value(cleared),
                (operator, operand) => {
                    keeps_flags &= *operator == '|';
                    self.value(operand)
                }
            });
        }
        match keeps_flags {
            true => Value::any_of(operands).typed(None),
            false => Value::computed(),
        }
    }

    fn case(&mut self, case: &Case) -> Value<'a> {
        let operand = case.operand.as_ref().map(|operand| self.value(operand));
        let mut results = Vec::new();
        for (when, then) in &case.branches {
            let when = self.value(when);
            if let Some(operand) = &operand {
                self.test_both(operand, &when, false);
            }
            results.push(self.value(then));
        }
        results.push(self.value(case.otherwise.as_ref().unwrap_or(&Expr::Null)));
        Value::any_of(results)
    }

    fn variable(&mut self, name: &str) -> Value<'a> {
        match self.variables.slot(name) {
            Some(slot) => Value::of(Origin::Slot(slot)),
            None if is_hole(name) => Value::unknown(),
            None => Value::computed(),
        }
    }

    /// Notes that the value is put in the variable.
    pub fn hold(&mut self, variable: &str, value: Value<'a>) {
        let slot = self.variables.slot(variable);
        self.facts.extend(slot.map(|slot| Fact::Held(slot, value)));
    }
}

/// A code survives a conversion between numbers and text. A style is for dates and money.
fn converted<'a>(value: Value<'a>, cast: &Cast) -> Value<'a> {
    let data_type = Some(&cast.data_type).filter(|data_type| data_type.is_builtin());
    let sql_type = data_type.map(|data_type| data_type.canonical(TypeUse::Cast));
    let holds_codes = |sql_type: &str| {
        matches!(
            TypeFamily::of(sql_type),
            TypeFamily::Number | TypeFamily::Text
        )
    };
    let mut types = sql_type
        .as_deref()
        .into_iter()
        .chain(value.sql_type.as_deref());
    let is_bit = matches!(
        value.origin(),
        Some(Origin::Literal(Literal::Number(0 | 1)))
    ) && sql_type.as_deref() == Some("bit");
    let survives = is_bit || (cast.style.is_none() && types.all(holds_codes));
    match survives || value.origins.is_empty() {
        true => value.typed(sql_type.map(Into::into)),
        false => Value::computed().typed(sql_type.map(Into::into)),
    }
}

fn result_of<'a>(expr: &Expr, mut operands: Vec<Value<'a>>) -> Value<'a> {
    let Some((name, arguments)) = expr.as_builtin() else {
        return match expr {
            Expr::Call(..) | Expr::Method(..) => Value::unknown(),
            _ => Value::computed(),
        };
    };
    let first_type = operands.first().and_then(|first| first.sql_type.clone());
    let number = |expr: &Expr| match expr.literal() {
        Some(Literal::Number(number)) => Some(number),
        _ => None,
    };
    match (name.as_str(), arguments) {
        ("ISNULL", _) => Value {
            sql_type: first_type,
            ..Value::any_of(operands)
        },
        ("COALESCE", _) => Value::any_of(operands),
        ("IIF", [_, _, _]) => Value::any_of(operands.split_off(1)),
        ("CHOOSE", [_, ..]) => Value::any_of(operands.split_off(1)).typed(None),
        ("GREATEST" | "LEAST", _) => Value::any_of(operands).typed(None),
        ("MIN" | "MAX" | "NULLIF", [_, ..]) => operands.swap_remove(0).typed(first_type),
        ("LTRIM" | "RTRIM" | "TRIM", [_]) => operands.swap_remove(0).typed(None),
        ("LEFT", [_, length]) | ("SUBSTRING", [_, _, length])
            if number(length) >= Some(MIN_HARMLESS_CUT)
                && (name == "LEFT" || number(&arguments[1]) == Some(1)) =>
        {
            operands.swap_remove(0).typed(None)
        }
        ("COUNT", _) => Value::computed().typed(Some("int".into())),
        ("COUNT_BIG", _) => Value::computed().typed(Some("bigint".into())),
        _ if is_among(UNPACKING, &name) => Value::unknown(),
        _ => Value::computed(),
    }
}

/// `DEFAULT` adds nothing to what the column's definition says. A placeholder, or an expression that
/// could not be read, starts with no word.
fn opaque<'a>(text: &str) -> Value<'a> {
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    match words
        .next()
        .unwrap_or_default()
        .to_ascii_uppercase()
        .as_str()
    {
        "DEFAULT" => Value::null(),
        word if word.is_empty() || is_among(UNPACKING, word) => Value::unknown(),
        _ => Value::computed(),
    }
}
