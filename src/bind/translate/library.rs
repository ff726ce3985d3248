//! The members of .NET's own types, and of LINQ.

use super::condition::Condition;
use super::term::Term;
use super::text::{self, Case};
use super::value::{Held, INTEGER, Kind, NULL, Value};
use super::{Frame, RunsIn, Translator, dates, numbers};
use crate::csharp::{Call, Constant, Expr, ExprKind, Initializer, New, Operator, Type};
use crate::model::Literal;

const EMPTY_GUID: &str = "00000000-0000-0000-0000-000000000000";

/// The name of the library's type that an expression names.
fn type_named(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::TypeName => {
            (expr.ty.primitive().map(|own| own.system_name())).or(expr.ty.external_name())
        }
        ExprKind::Member {
            target: None,
            name,
            member: None,
        } => Some(name),
        ExprKind::Member {
            target: Some(outer),
            name,
            member: None,
        } if outer.member_name() == Some("System") => Some(name),
        _ => None,
    }
}

fn guid(text: &str) -> Option<Value> {
    let is_plain =
        text.len() == EMPTY_GUID.len() && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    is_plain.then(|| {
        Value::Scalar(
            Term::Literal(Literal::Text(text.to_lowercase())),
            Kind::Guid,
        )
    })
}

impl Translator<'_, '_> {
    /// A static field or property.
    pub(super) fn library_value(&self, expr: &Expr, target: &Expr, name: &str) -> Option<Value> {
        match (type_named(target)?, name) {
            ("Guid", "Empty") => guid(EMPTY_GUID),
            ("Decimal", "Zero") => Value::Constant(Constant::int(0)).held_as(&target.ty),
            (ty, _) => {
                dates::now(ty, name).or_else(|| self.index.constant(expr).map(Value::Constant))
            }
        }
    }

    pub(super) fn library_property(&self, value: Value, name: &str) -> Option<Value> {
        match (name, &value) {
            ("Value", _) => Some(value),
            ("HasValue", _) => Some(Value::test(value.is_null()?.not())),
            ("Count" | "Length", Value::Rows(..)) => total(value, None),
            ("Length", _) => text::length(&value),
            _ => dates::property(&value, name),
        }
    }

    pub(super) fn creation(&self, new: &New, ty: &Type, frame: &mut Frame) -> Option<Value> {
        let arguments = self.values(new.arguments.iter().map(|own| &own.value), frame)?;
        match (ty.without_nullable().external_name()?, &arguments[..]) {
            ("DateTime" | "DateOnly", parts) => dates::fixed(parts),
            ("Guid", [Value::Constant(Constant::Text(text))]) => guid(text),
            ("List" | "HashSet", []) => {
                let items = new.initializers.iter().map(|item| match item {
                    Initializer::Add(values) if values.len() == 1 => self.value(&values[0], frame),
                    _ => None,
                });
                items.collect::<Option<_>>().map(Value::List)
            }
            _ => None,
        }
    }

    pub(super) fn library_call(&self, call: &Call, frame: &mut Frame) -> Option<Value> {
        let (target, name) = (call.target.as_ref()?, &*call.name);
        let mut arguments = Vec::from_iter(call.arguments.iter().map(|own| &own.value));
        if call
            .arguments
            .iter()
            .any(|own| own.name.is_some() || own.is_out)
        {
            return None;
        }
        let option = arguments.pop_if(|last| {
            matches!(&last.kind, ExprKind::Member { target: Some(ty), .. }
                if matches!(type_named(ty), Some("StringComparison" | "MidpointRounding")))
        });
        let option = option.and_then(Expr::member_name);
        if let Some(ty) = type_named(target) {
            return self.static_call(call, ty, &arguments, option, frame);
        }
        if let ("Invoke", [argument]) = (name, &arguments[..]) {
            return self.apply(target, self.value(argument, frame)?, frame);
        }
        let value = self.value(target, frame)?;
        if matches!(value, Value::Rows(..)) {
            return self.sequence_call(value, name, &arguments, frame);
        }
        let case = self.letter_case(option);
        match (name, &value, &self.values(arguments, frame)?[..]) {
            ("Contains", Value::List(items), [sought]) => {
                let tests = items.iter().map(|item| sought.equals(item));
                Some(Value::test(Condition::any(
                    tests.collect::<Option<Vec<_>>>()?,
                )))
            }
            ("StartsWith" | "EndsWith" | "Contains", _, [sought]) => {
                text::search(&value, name, sought, case)
            }
            ("Equals", _, [other]) => {
                let (equal, is_known) =
                    (text::equals(&value, other, case)?, value.is_null()?.not());
                // After `?.` it is null, and not false.
                Some(match target.ty {
                    Type::Nullable(_) => Value::test(equal),
                    _ => Value::Truth(
                        Condition::all([is_known.clone(), equal.clone()]),
                        Condition::all([is_known, equal.not()]),
                    ),
                })
            }
            ("HasFlag", _, [flag]) => {
                let masked = numbers::binary(&value, Operator::BitAnd, flag)?;
                let (holds, is_known) = (masked.equals(flag)?, value.is_null()?.not());
                let fails = Condition::all([is_known, holds.not()]);
                Some(Value::Truth(holds, fails))
            }
            ("GetValueOrDefault", _, []) => value.or_else(self.default_of(&target.ty)?),
            ("GetValueOrDefault", _, [fallback]) => value.or_else(fallback.clone()),
            ("ToString", _, []) if value.is_null()? == Condition::Always(false) => {
                text::concat(&self.printed([target], frame)?)
            }
            ("Subtract", _, [other]) => dates::subtract(&value, other),
            ("Add", _, [duration]) => dates::add(&value, duration),
            (_, _, [amount]) => {
                dates::add(&value, &dates::duration(name.strip_prefix("Add")?, amount)?)
            }
            (_, _, []) => text::changed(&value, name),
            _ => None,
        }
    }

    fn letter_case(&self, option: Option<&str>) -> Case {
        match option {
            Some(option) if option.ends_with("IgnoreCase") => Case::Ignored,
            None if self.runs != RunsIn::Memory => Case::ByCollation,
            _ => Case::Exact,
        }
    }

    fn static_call(
        &self,
        call: &Call,
        ty: &str,
        arguments: &[&Expr],
        option: Option<&str>,
        frame: &mut Frame,
    ) -> Option<Value> {
        let name = &*call.name;
        let values = match (ty, name, arguments) {
            ("Enum", "Parse", [stored]) => {
                return self.parsed(call.type_arguments.first()?, stored, frame);
            }
            (
                "Enum",
                "Parse",
                [
                    Expr {
                        kind: ExprKind::TypeOf(ty),
                        ..
                    },
                    stored,
                ],
            ) => return self.parsed(ty, stored, frame),
            ("String", "Format" | "Concat", _) => self.printed(arguments.iter().copied(), frame)?,
            _ => self.values(arguments.iter().copied(), frame)?,
        };
        match (ty, name, &values[..]) {
            ("EF", "Property", [Value::Row(row), Value::Constant(name)]) => {
                self.mapped(row, name.as_text()?)
            }
            ("String", "IsNullOrEmpty", [value]) => text::is_null_or_empty(value).map(Value::test),
            ("String", "IsNullOrWhiteSpace", [value]) => {
                text::is_null_or_white_space(value).map(Value::test)
            }
            ("String", "Equals", [a, b]) => {
                text::equals(a, b, self.letter_case(option)).map(Value::test)
            }
            ("String", "Concat", parts) => text::concat(parts),
            ("String", "Format", [pattern, parts @ ..]) => text::format(pattern, parts),
            ("Guid", "Parse", [Value::Constant(text)]) => guid(text.as_text()?),
            ("DateOnly", "FromDateTime", [time]) => dates::property(time, "Date"),
            ("TimeSpan", _, [amount]) => dates::duration(name.strip_prefix("From")?, amount),
            ("Math" | "Decimal", "Round", [value, places]) if option == Some("AwayFromZero") => {
                numbers::rounded(value, places)
            }
            ("Math", _, _) => numbers::math(name, &values),
            _ => None,
        }
    }

    /// The enum whose member a text names.
    fn parsed(&self, ty: &Type, stored: &Expr, frame: &mut Frame) -> Option<Value> {
        let list = self
            .index
            .code_list(ty.declared()?)
            .filter(|list| !list.flags)?;
        let (term, Kind::Text) = self.value(stored, frame)?.scalar()? else {
            return None;
        };
        let codes = list.members.iter().map(|member| {
            let name = Literal::Text(self.index[member.id].name.to_string());
            Some((Value::Constant(member.value.clone()?), name))
        });
        Some(Value::Scalar(
            term,
            Kind::Coded(codes.collect::<Option<_>>()?),
        ))
    }

    fn sequence_call(
        &self,
        rows: Value,
        name: &str,
        arguments: &[&Expr],
        frame: &Frame,
    ) -> Option<Value> {
        let Value::Rows(row, source, kept) = &rows else {
            return None;
        };
        let each = match arguments {
            [] => None,
            [function] => Some(self.apply(function, Value::Row(row.clone()), frame)?),
            _ => return None,
        };
        let passes = || {
            each.as_ref()
                .map_or(Some(Condition::Always(true)), |each| each.is(true))
        };
        let narrowed = |test| Condition::all([kept.clone(), test]);
        // With `?.`, the answer for an owner that is missing is null.
        let answer = |holds: Condition| {
            let is_known = rows.is_null()?.not();
            let fails = Condition::all([is_known.clone(), holds.not()]);
            Some(Value::Truth(Condition::all([is_known, holds]), fails))
        };
        match name {
            "AsQueryable" | "AsEnumerable" | "AsNoTracking" | "AsReadOnly" | "ToList"
            | "ToArray" => Some(rows),
            "Where" => Some(Value::Rows(
                row.clone(),
                source.clone(),
                narrowed(passes()?),
            )),
            "Any" | "Exists" => answer(Condition::within(source.as_ref()?, narrowed(passes()?))),
            "All" | "TrueForAll" => {
                answer(Condition::within(source.as_ref()?, narrowed(passes()?.not())).not())
            }
            "Count" | "LongCount" => total(
                Value::Rows(row.clone(), source.clone(), narrowed(passes()?)),
                None,
            ),
            "Sum" => total(rows.clone(), Some(each.as_ref()?)),
            _ => None,
        }
    }
}

/// The sum of a value over the rows, or else their number.
fn total(rows: Value, summed: Option<&Value>) -> Option<Value> {
    let is_missing = rows.is_null()?;
    let Value::Rows(row, Some(source), condition) = rows else {
        return None;
    };
    let (summed, kind) = match summed.map(Value::scalar) {
        None => (None, INTEGER),
        Some(Some((term, Kind::Number(numeric, held)))) => {
            // SQL Server sums no subquery, and takes a sum of an outer row's columns for that row's.
            let is_foreign = |own: &Term| match own {
                Term::Column(cell) => cell.path != row.path,
                Term::Select(..) | Term::Total(..) => true,
                Term::Case(when, ..) => when.has_subquery(),
                _ => false,
            };
            let kind = Kind::Number(numeric, held.max(Held::Integer));
            (
                Some(Some(Box::new(term)).filter(|term| !term.has(is_foreign))?),
                kind,
            )
        }
        Some(_) => return None,
    };
    let total = Value::Scalar(Term::Total(source, Box::new(condition), summed), kind);
    Some(Value::choice(is_missing, NULL, total))
}
