//! Tests values against patterns and types. `None` is an answer that is not known.

use std::rc::Rc;

use super::frame::{Frame, Variable};
use super::{Evaluator, Host, Value, both, either};
use crate::csharp::{Case, Constant, Expr, ExprKind, LocalId, Pattern, Type};
use crate::model::simple_name;

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn case_matches(
        &mut self,
        frame: &Rc<Frame<'i>>,
        value: &Value<'i>,
        case: &'i Case,
    ) -> Option<bool> {
        let matched = self.matches(frame, value, &case.pattern);
        match &case.guard {
            Some(guard) if matched != Some(false) => {
                both(matched, self.evaluate(frame, guard).ok()?.as_bool())
            }
            _ => matched,
        }
    }

    pub(super) fn matches(
        &mut self,
        frame: &Rc<Frame<'i>>,
        value: &Value<'i>,
        pattern: &'i Pattern,
    ) -> Option<bool> {
        match pattern {
            Pattern::Any(local) => {
                self.name_value(frame, *local, value);
                Some(true)
            }
            Pattern::Constant(expected) => match (value, self.evaluate(frame, expected).ok()?) {
                // No object equals a constant, so the package's name is a type's.
                (Value::Object(_), Value::Symbol(name)) => {
                    self.is_instance(value, &Type::named(simple_name(&name), Vec::new()))
                }
                (_, expected) => value.equals(&expected),
            },
            Pattern::Relational(_, _) if value.is_null() => Some(false),
            Pattern::Relational(operator, bound) => {
                let bound = self.evaluate(frame, bound).ok()?;
                self.binary(value, *operator, &bound).as_bool()
            }
            Pattern::Type(ty, properties, local) => {
                self.name_value(frame, *local, value);
                let typed = match frame.resolve(self.index, ty) {
                    Type::Unknown => value.equals(&Value::NULL).map(|null| !null),
                    ty => self.is_instance(value, &ty),
                };
                properties.iter().fold(typed, |matched, (path, pattern)| {
                    if matched == Some(false) {
                        return matched;
                    }
                    let property = self.follow(value, path);
                    both(matched, self.matches(frame, &property, pattern))
                })
            }
            Pattern::Not(inner) => self.matches(frame, value, inner).map(|matched| !matched),
            Pattern::And(a, b) => {
                both(self.matches(frame, value, a), self.matches(frame, value, b))
            }
            Pattern::Or(a, b) => {
                either(self.matches(frame, value, a), self.matches(frame, value, b))
            }
            Pattern::Other => None,
        }
    }

    fn name_value(&self, frame: &Frame<'i>, local: Option<LocalId>, value: &Value<'i>) {
        if let Some(local) = local {
            frame.declare(Variable::Local(local), value.clone(), self.region);
        }
    }

    /// Reads a property pattern's `A.B` from the value under test.
    fn follow(&mut self, subject: &Value<'i>, path: &Expr) -> Value<'i> {
        let ExprKind::Member { target, name, .. } = &path.kind else {
            return subject.clone();
        };
        let target = match target {
            Some(inner) => self.follow(subject, inner),
            None => subject.clone(),
        };
        self.property(&target, name).unwrap_or_default()
    }

    pub(super) fn is_instance(&self, value: &Value<'i>, ty: &Type) -> Option<bool> {
        if value.is_null() {
            return Some(false);
        }
        let own = self.type_of(value);
        // An attribute is written without its suffix, and taken to derive from no other.
        let wanted = ty
            .external_name()
            .and_then(|name| name.strip_suffix("Attribute"));
        if let (Some(wanted), Some(name)) = (wanted.filter(|n| !n.is_empty()), own.external_name())
        {
            return Some(name.trim_end_matches("Attribute") == wanted);
        }
        self.index.is_assignable(ty.without_nullable(), &own)
    }

    /// What `GetType()` gives.
    pub fn type_of(&self, value: &Value<'i>) -> Type {
        match value {
            Value::Constant(Constant::Bool(_)) => Type::BOOL,
            Value::Constant(Constant::Integer(_, primitive)) => Type::Primitive(*primitive),
            Value::Constant(Constant::Text(_)) => Type::STRING,
            Value::Enum(value) => Type::Declared(value.ty, Vec::new()),
            Value::Object(object) => object.ty.clone(),
            Value::Type(_) => Type::named("Type", Vec::new()),
            Value::Handle(handle) => self.host.type_of(*handle),
            _ => Type::Unknown,
        }
    }
}
