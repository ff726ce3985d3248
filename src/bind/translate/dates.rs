//! Clocks, dates and the time between them.

use super::numbers;
use super::term::Term;
use super::value::{Held, INTEGER, Kind, Numeric, Value};
use crate::csharp::Constant;
use crate::model::Literal;

/// The word in C#'s names, the part in T-SQL, and its milliseconds where that is fixed.
const PARTS: [(&str, &str, Option<i128>); 6] = [
    ("Years", "year", None),
    ("Months", "month", None),
    ("Days", "day", Some(86_400_000)),
    ("Hours", "hour", Some(3_600_000)),
    ("Minutes", "minute", Some(60_000)),
    ("Seconds", "second", Some(1000)),
];

fn clock(function: &'static str) -> Term {
    Term::Call(function, Vec::new())
}

/// A static property, such as `DateTime.Now`.
pub fn now(ty: &str, name: &str) -> Option<Value> {
    Some(match (ty, name) {
        ("DateTime", "Now") => Value::Scalar(clock("GETDATE"), Kind::Time),
        ("DateTime", "UtcNow") => Value::Scalar(clock("GETUTCDATE"), Kind::Time),
        ("DateTime", "Today") => Value::Scalar(clock("GETDATE").cast("date"), Kind::Day),
        ("DateTimeOffset", "Now" | "UtcNow") => {
            Value::Scalar(clock("SYSDATETIMEOFFSET"), Kind::Instant)
        }
        _ => return None,
    })
}

/// Compared with a `DateTimeOffset`, `Now` and `UtcNow` both mean this instant. No other `DateTime`
/// says which zone it is in.
pub fn beside((term, kind): (Term, Kind), other: &Kind) -> (Term, Kind) {
    match &term {
        _ if *other != Kind::Instant => (term, kind),
        Term::Call("GETDATE" | "GETUTCDATE", _) => (clock("SYSDATETIMEOFFSET"), Kind::Instant),
        Term::Cast(utc, "datetime2") if let Term::Call("SWITCHOFFSET", parts) = &**utc => {
            (parts[0].clone(), Kind::Instant)
        }
        _ => (term, kind),
    }
}

/// `new DateTime(2020, 1, 31)`
pub fn fixed(parts: &[Value]) -> Option<Value> {
    let number = |part: &Value| match part {
        Value::Constant(Constant::Integer(number, _)) => Some(*number),
        _ => None,
    };
    let [year, month, day] = parts.iter().map(number).collect::<Option<Vec<_>>>()?[..] else {
        return None;
    };
    let text = Literal::Text(format!("{year:04}{month:02}{day:02}"));
    Some(Value::Scalar(Term::Literal(text).cast("date"), Kind::Day))
}

pub fn property(value: &Value, name: &str) -> Option<Value> {
    if let Value::Span(from, to) = value {
        return length(from, to, name);
    }
    let (term, kind) = match value.scalar()? {
        (instant, Kind::Instant) if name == "UtcDateTime" => {
            let zone = Term::Literal(Literal::Text("+00:00".to_owned()));
            let utc = Term::Call("SWITCHOFFSET", vec![instant, zone]);
            return Some(Value::Scalar(utc.cast("datetime2"), Kind::Time));
        }
        date @ (_, Kind::Day | Kind::Time) => date,
        _ => return None,
    };
    let function = match name {
        "Date" if kind == Kind::Day => return Some(Value::Scalar(term, kind)),
        "Date" => return Some(Value::Scalar(term.cast("date"), Kind::Day)),
        "Year" => "YEAR",
        "Month" => "MONTH",
        "Day" => "DAY",
        "Hour" | "Minute" if kind == Kind::Time => {
            let arguments = vec![Term::Word(name.to_lowercase()), term];
            return Some(Value::Scalar(Term::Call("DATEPART", arguments), INTEGER));
        }
        _ => return None,
    };
    Some(Value::Scalar(Term::Call(function, vec![term]), INTEGER))
}

/// DATEDIFF counts the boundaries that it crosses, so it gives whole days only between two days.
fn length(from: &Value, to: &Value, name: &str) -> Option<Value> {
    let ((from, first), (to, second)) = (from.scalar()?, to.scalar()?);
    let (numeric, unit) = match name {
        "Days" => (Numeric::Integer, name),
        _ => (Numeric::Float, name.strip_prefix("Total")?),
    };
    let milliseconds = PARTS.iter().find(|part| part.0 == unit)?.2?;
    let between =
        |function, part: &str| Term::Call(function, vec![Term::Word(part.into()), from, to]);
    let (term, held) = match (first.common(second)?, numeric) {
        (Kind::Day, _) if unit == "Days" => (between("DATEDIFF", "day"), Held::Integer),
        (_, Numeric::Integer) => {
            let term = between("DATEDIFF_BIG", "millisecond");
            (term.infix('/', Term::number(milliseconds)), Held::Integer)
        }
        _ => {
            let divisor = Term::Word(format!("{milliseconds}e0"));
            let term = between("DATEDIFF_BIG", "millisecond");
            (term.infix('/', divisor), Held::Float)
        }
    };
    Some(Value::Scalar(term, Kind::Number(numeric, held)))
}

/// The argument of `AddDays` or `FromDays`, whose `unit` is `Days`. DATEADD would drop a fraction.
pub fn duration(unit: &str, amount: &Value) -> Option<Value> {
    let (_, part, _) = PARTS.iter().find(|part| part.0 == unit)?;
    Some(Value::Duration(part, numbers::whole(amount)?))
}

pub fn add(date: &Value, duration: &Value) -> Option<Value> {
    let Value::Duration(part, amount) = duration else {
        return None;
    };
    let (date, kind) = match date.scalar()? {
        (term, Kind::Day) if !matches!(*part, "year" | "month" | "day") => {
            (term.cast("datetime2"), Kind::Time)
        }
        date @ (_, Kind::Day | Kind::Time | Kind::Instant) => date,
        _ => return None,
    };
    let arguments = vec![Term::Word((*part).to_owned()), amount.clone(), date];
    Some(Value::Scalar(Term::Call("DATEADD", arguments), kind))
}

pub fn subtract(date: &Value, other: &Value) -> Option<Value> {
    if let Value::Duration(part, amount) = other {
        let back = numbers::negated(&Value::Scalar(amount.clone(), INTEGER))?;
        return add(date, &Value::Duration(part, numbers::whole(&back)?));
    }
    let kind = date.scalar()?.1.common(other.scalar()?.1)?;
    matches!(kind, Kind::Day | Kind::Time | Kind::Instant)
        .then(|| Value::Span(Box::new(other.clone()), Box::new(date.clone())))
}
