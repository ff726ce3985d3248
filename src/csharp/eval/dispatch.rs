//! Which body a call runs, given the values of its target and arguments.

use super::types::{is_open, same_definition};
use super::{Evaluator, Host, Value};
use crate::csharp::conversions::Fit;
use crate::csharp::overloads::Overload;
use crate::csharp::{Constant, Member, MemberId, Parameter, Primitive, Role, Type};

/// An argument's value, and its name if it is written with one.
pub(super) type Given<'i> = (Option<&'i str>, Value<'i>);

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// For a call whose method the types of its expressions did not settle.
    pub(super) fn choose(&self, candidates: &[MemberId], given: &[Given<'i>]) -> Option<MemberId> {
        let overload = |id: &MemberId| self.overload(&self.index[*id], given);
        let fitting = Vec::from_iter(candidates.iter().filter_map(overload));
        let (best, beats_all) = self.index.best_overload(fitting.iter())?;
        beats_all.then_some(fitting[best].method)
    }

    fn overload(&self, method: &Member, given: &[Given<'i>]) -> Option<Overload> {
        let mut overload = Overload::of(method, given.iter().map(|(name, _)| *name))?;
        for (at, (_, value)) in overload.positions.iter().zip(given) {
            overload
                .fits
                .push(self.fit(value, &method.parameters[*at])?);
        }
        Some(overload)
    }

    /// Only a number's fit is sure: an object's class need not be the type that the compiler saw.
    fn fit(&self, value: &Value<'i>, parameter: &Parameter) -> Option<(Fit, Type)> {
        let element = parameter
            .is_params
            .then(|| self.index.element_type(&parameter.ty));
        let wanted = element.flatten().unwrap_or_else(|| parameter.ty.clone());
        if let Some(fit) = number_fit(value, &wanted) {
            return Some((fit, wanted));
        }
        let may_fit = match value {
            _ if parameter.is_params => true,
            Value::Handle(handle) if !self.host.fits(*handle, &wanted) => false,
            Value::Function(_) => wanted.primitive().is_none_or(|ty| ty == Primitive::Object),
            Value::Constant(Constant::Null) => self.index.null_fit(&wanted).is_some(),
            _ => self.may_be(&self.type_of(value), &wanted),
        };
        may_fit.then_some((Fit::Unsure, wanted))
    }

    /// False only when a value of the `actual` type cannot be passed as the `declared` one.
    fn may_be(&self, actual: &Type, declared: &Type) -> bool {
        let declared = declared.without_nullable();
        match (actual, declared) {
            (Type::Unknown | Type::Parameter(_), _) | (_, Type::Parameter(_)) => true,
            (Type::External(_), Type::External(_)) if same_definition(actual, declared) => {
                let mut arguments = actual.arguments().iter().zip(declared.arguments());
                arguments.all(|(a, b)| self.may_be(a, b))
            }
            _ => self.index.is_assignable(declared, actual) != Some(false),
        }
    }

    /// The methods that a call of this one may run on the object, with a body or without.
    pub(super) fn dispatch(&self, method: MemberId, this: &Value<'i>) -> Vec<MemberId> {
        let declared = &self.index[method];
        if declared.modifiers.is_static || !self.index.can_be_overridden(declared) {
            return vec![method];
        }
        let mut bodies = self.index.implementations(method);
        if !bodies.contains(&method) {
            bodies.push(method);
        }
        bodies.retain(|id| !self.index[*id].code.is_empty());
        let Value::Object(object) = this else {
            return bodies;
        };
        let nearest_first = self.index.methods_named(&object.ty, &declared.name);
        let mut own = nearest_first.into_iter().map(|(id, _)| id);
        own.find(|id| bodies.contains(id)).into_iter().collect()
    }

    /// The part of a partial method that has the body. Any other method is its own.
    pub(super) fn with_body(&self, method: MemberId) -> &'i Member {
        let index = self.index;
        let declared = &index[method];
        if !is_partial_declaration(declared) {
            return declared;
        }
        let mut siblings = index[declared.owner].members.iter().map(|id| &index[*id]);
        let implemented = siblings.find(|other| {
            other.name == declared.name
                && other.parameters.len() == declared.parameters.len()
                && !is_partial_declaration(other)
        });
        implemented.unwrap_or(declared)
    }

    /// The method's type arguments: those that are known, and the rest from the values.
    pub(super) fn infer(
        &self,
        method: &'i Member,
        known: &[Type],
        arguments: &[Value<'i>],
    ) -> Vec<(&'i str, Type)> {
        let infer = |name: &str| {
            let mut pairs = method.parameters.iter().zip(arguments);
            pairs.find_map(|(p, value)| self.argument_for(name, &p.ty, &self.type_of(value)))
        };
        let parameters = method.type_parameters.iter().enumerate();
        parameters
            .map(|(position, parameter)| {
                let ty = known.get(position).filter(|ty| !is_open(ty)).cloned();
                let ty = ty.or_else(|| infer(&parameter.name)).unwrap_or_default();
                (parameter.name.as_str(), ty)
            })
            .collect()
    }

    fn argument_for(&self, name: &str, declared: &Type, actual: &Type) -> Option<Type> {
        match declared {
            _ if is_open(actual) => None,
            Type::Parameter(parameter) => (**parameter == *name).then(|| actual.clone()),
            Type::Nullable(inner) => self.argument_for(name, inner, actual.without_nullable()),
            _ if declared.arguments().is_empty() => None,
            _ => {
                let ancestry = self.index.ancestry(actual);
                let seen = ancestry.iter().find(|ty| same_definition(ty, declared))?;
                let mut pairs = declared.arguments().iter().zip(seen.arguments());
                pairs.find_map(|(declared, actual)| self.argument_for(name, declared, actual))
            }
        }
    }
}

/// How an integer fits a parameter of a number's type, or `object`.
fn number_fit(value: &Value, wanted: &Type) -> Option<Fit> {
    let Value::Constant(Constant::Integer(number, from)) = *value else {
        return None;
    };
    match wanted.primitive()? {
        _ if *wanted == Type::Primitive(from) => Some(Fit::Same),
        to if to == from || to == Primitive::Object || from.widens_to(to) => Some(Fit::Converted),
        // Only a constant narrows, and a value does not show whether it was written as one.
        to => (from.narrows_as_constant_to(to) && to.holds(number)).then_some(Fit::Unsure),
    }
}

fn is_partial_declaration(method: &Member) -> bool {
    method.modifiers.is_partial && method.code(Role::Body).is_none()
}
