//! Strings.

use super::condition::Condition;
use super::term::Term;
use super::value::{Held, Kind, NULL, Numeric, Value};
use crate::csharp::{Constant, Operator};
use crate::model::Literal;

/// How C# compares the case of letters.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Exact,
    Ignored,
    /// The server makes the comparison.
    ByCollation,
}

fn text(value: &Value) -> Option<Term> {
    let (term, kind) = value.scalar()?;
    (kind == Kind::Text).then_some(term)
}

/// C# and CONCAT both take null for no text. Any other value is written by a culture's rules.
pub fn concat(values: &[Value]) -> Option<Value> {
    let mut parts = Vec::new();
    for value in values.iter().filter(|value| **value != NULL) {
        let term = match value.scalar()? {
            (Term::Literal(Literal::Number(number)), Kind::Number(Numeric::Integer, _)) => {
                Term::Literal(Literal::Text(number.to_string()))
            }
            (term, Kind::Text | Kind::Number(Numeric::Integer, Held::Narrow | Held::Integer)) => {
                term
            }
            _ => return None,
        };
        match (parts.last_mut(), term) {
            (_, Term::Concat(inner)) => parts.extend(inner),
            (Some(Term::Literal(Literal::Text(last))), Term::Literal(Literal::Text(next))) => {
                last.push_str(&next);
            }
            (_, term) => parts.push(term),
        }
    }
    let empty = Term::Literal(Literal::Text(String::new()));
    parts.retain(|part| *part != empty);
    Some(match &parts[..] {
        [] => Value::Constant(Constant::Text(String::new())),
        [Term::Literal(Literal::Text(only))] => Value::Constant(Constant::Text(only.clone())),
        [only] => Value::Scalar(Term::Concat(vec![only.clone(), empty]), Kind::Text),
        _ => Value::Scalar(Term::Concat(parts), Kind::Text),
    })
}

/// `string.Format` with plain places, such as `{0}`.
pub fn format(pattern: &Value, arguments: &[Value]) -> Option<Value> {
    let Value::Constant(Constant::Text(pattern)) = pattern else {
        return None;
    };
    let piece =
        |text: &str| (!text.contains('}')).then(|| Value::Constant(Constant::Text(text.into())));
    let mut pieces = pattern.split('{');
    let mut parts = vec![piece(pieces.next()?)?];
    for rest in pieces {
        let (place, after) = rest.split_once('}')?;
        parts.extend([
            arguments.get(place.parse::<usize>().ok()?)?.clone(),
            piece(after)?,
        ]);
    }
    concat(&parts)
}

/// LEN and `= ''` would pass over trailing spaces.
pub fn length(value: &Value) -> Option<Value> {
    let of = |term| Term::Call("DATALENGTH", vec![term]);
    let term = match text(value)? {
        Term::Select(source, inner) => Term::Select(source, Box::new(of(*inner))),
        term => of(term),
    };
    Some(Value::Scalar(term, Kind::Length))
}

pub fn is_null_or_empty(value: &Value) -> Option<Condition> {
    let zero = Value::Constant(Constant::int(0));
    value.passes(&|value| match value {
        Value::Constant(constant) => Some(Condition::Always(constant.display()?.is_empty())),
        _ => Some(length(value)?.compare(Operator::Greater, &zero)?.not()),
    })
}

pub fn is_null_or_white_space(value: &Value) -> Option<Condition> {
    value.passes(&|value| match value {
        Value::Constant(constant) => Some(Condition::Always(constant.display()?.trim().is_empty())),
        _ => Some(Condition::among(&text(value)?, vec![Literal::Text(String::new())], false).not()),
    })
}

/// A method with no arguments.
pub fn changed(value: &Value, method: &str) -> Option<Value> {
    let call = |function, term| Term::Call(function, vec![term]);
    let term = text(value)?;
    let term = match method.trim_end_matches("Invariant") {
        "Trim" => call("LTRIM", call("RTRIM", term)),
        "TrimStart" => call("LTRIM", term),
        "TrimEnd" => call("RTRIM", term),
        "ToLower" => call("LOWER", term),
        "ToUpper" => call("UPPER", term),
        _ => return None,
    };
    Some(Value::Scalar(term, Kind::Text))
}

fn is_case_sensitive(term: &Term) -> bool {
    term.has(|own| matches!(own, Term::Column(cell) if cell.case_sensitive))
}

pub fn equals(left: &Value, right: &Value, case: Case) -> Option<Condition> {
    let is_exact = |side: &Value| text(side).is_some_and(|term| is_case_sensitive(&term));
    let differs = case == Case::Ignored && (is_exact(left) || is_exact(right));
    left.equals(right).filter(|_| !differs)
}

/// `StartsWith`, `EndsWith` or `Contains`, where the collation treats case as C# does.
pub fn search(value: &Value, method: &str, sought: &Value, case: Case) -> Option<Value> {
    let (term, Term::Literal(Literal::Text(sought))) = (text(value)?, text(sought)?) else {
        return None;
    };
    let agrees = case == Case::ByCollation
        || sought.to_lowercase() == sought.to_uppercase()
        || (case == Case::Exact) == is_case_sensitive(&term);
    let escaped = sought
        .replace('[', "[[]")
        .replace('%', "[%]")
        .replace('_', "[_]");
    let pattern = match method {
        "StartsWith" => format!("{escaped}%"),
        "EndsWith" => format!("%{escaped}"),
        _ => format!("%{escaped}%"),
    };
    let like = |holds| Condition::Like(term.clone(), pattern.clone(), holds);
    agrees.then(|| Value::Truth(like(true), like(false)))
}
