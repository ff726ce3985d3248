//! Chooses the method that a call runs, from the values that it is given.

use super::types::{is_open, same_definition};
use super::{Evaluator, Host, Value};
use crate::csharp::{Member, MemberId, Role, Type, TypeKind};

/// An argument's value, and its name if it is written with one.
pub(super) type Given<'i> = (Option<&'i str>, Value<'i>);

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// The only candidate that can take the arguments, or else the only one that needs no default.
    pub(super) fn choose(&self, candidates: &[MemberId], given: &[Given<'i>]) -> Option<MemberId> {
        let mut fitting: Vec<&Member> = candidates.iter().map(|id| &self.index[*id]).collect();
        fitting.retain(|method| !is_partial_declaration(method) && self.accepts(method, given));
        let hidden: Vec<MemberId> = fitting
            .iter()
            .flat_map(|method| self.index.overridden(method.id))
            .collect();
        fitting.retain(|method| !hidden.contains(&method.id));
        if fitting.len() > 1 {
            fitting.retain(|method| method.parameters.len() == given.len());
        }
        match fitting[..] {
            [only] => Some(only.id),
            _ => None,
        }
    }

    fn accepts(&self, method: &Member, given: &[Given<'i>]) -> bool {
        let parameters = &method.parameters;
        let required = parameters
            .iter()
            .filter(|p| p.default.is_none() && !p.is_params);
        let fits = |(position, (name, value)): (usize, &Given<'i>)| {
            let parameter = position_of(method, position, *name).map(|at| &parameters[at]);
            parameter.is_some_and(|p| p.is_params || self.may_be(&self.type_of(value), &p.ty))
        };
        required.count() <= given.len() && given.iter().enumerate().all(fits)
    }

    /// False only when a value of the `actual` type cannot be passed as the `declared` one.
    fn may_be(&self, actual: &Type, declared: &Type) -> bool {
        let declared = declared.without_nullable();
        match (actual, declared) {
            (Type::Primitive(a), Type::Primitive(b)) if a.range().and(b.range()).is_some() => true,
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
        let modifiers = declared.modifiers;
        let in_interface = self.index[declared.owner].kind == TypeKind::Interface;
        let overridable = modifiers.is_virtual || modifiers.is_abstract || modifiers.is_override;
        if modifiers.is_static || !(overridable || in_interface) {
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

/// The parameter that takes an argument.
pub(super) fn position_of(method: &Member, position: usize, name: Option<&str>) -> Option<usize> {
    let parameters = &method.parameters;
    match name {
        Some(name) => parameters.iter().position(|p| p.name == name),
        None if position < parameters.len() => Some(position),
        None => parameters.iter().position(|p| p.is_params),
    }
}

fn is_partial_declaration(method: &Member) -> bool {
    method.modifiers.is_partial && method.code(Role::Body).is_none()
}
