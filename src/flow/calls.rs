//! Which bodies a call can run, going by its receiver's static type and type arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::Context;
use crate::csharp::{MemberId, Type, TypeId};

/// A call that can run more bodies than this is not followed.
pub const MAX_BODIES: usize = 16;

/// The bodies of one method in the classes below one type, by the type arguments that each class
/// gives to the method's owner. `None` stands for arguments that are still open.
pub type Overrides = FxHashMap<Option<Vec<Type>>, Vec<MemberId>>;

impl Context<'_> {
    pub fn implementations(&self, member: MemberId) -> Arc<[MemberId]> {
        self.implementations
            .get(member, || self.index.implementations(member).into())
    }

    /// The methods whose code a call of `method` may run. `None` if there are over `MAX_BODIES`.
    pub fn bodies(&self, method: MemberId, receiver: &Type) -> Option<Vec<MemberId>> {
        let (declared, owner) = (&self.index[method], self.index[method].owner);
        let is_virtual = !declared.modifiers.is_static && self.index.can_be_overridden(declared);
        if !is_virtual || self.implementations(method).is_empty() {
            return Some(Vec::from_iter(
                (!declared.code.is_empty()).then_some(method),
            ));
        }
        let class = receiver.declared().unwrap_or(owner);
        let overrides = self.overrides.get((method, class), || {
            self.find_overrides(method, class).into()
        });
        let wanted = self
            .seen_as(receiver, owner)
            .and_then(|ty| closed_arguments(&ty));
        let groups: Vec<_> = match wanted {
            Some(_) => [wanted, None]
                .iter()
                .filter_map(|key| overrides.get(key))
                .collect(),
            None if overrides.len() > MAX_BODIES => return None,
            None => overrides.values().collect(),
        };
        let mut bodies: Vec<_> = groups.into_iter().flatten().copied().collect();
        bodies.sort_unstable();
        bodies.dedup();
        (bodies.len() <= MAX_BODIES).then_some(bodies)
    }

    /// The type, or its ancestor, that is `owner`.
    pub fn seen_as(&self, ty: &Type, owner: TypeId) -> Option<Type> {
        match ty.declared()? == owner {
            true => Some(ty.without_nullable().clone()),
            false => self
                .index
                .ancestry(ty)
                .into_iter()
                .find(|a| a.declared() == Some(owner)),
        }
    }

    fn find_overrides(&self, method: MemberId, receiver: TypeId) -> Overrides {
        let (index, declared) = (self.index, &self.index[method]);
        let implementations = self.implementations(method);
        let mut found = Overrides::default();
        for class in index.derived_types(receiver).into_iter().chain([receiver]) {
            let own = index[class].own_type();
            let mut named = index.methods_named(&own, &declared.name).to_vec();
            named.retain(|(id, _)| *id == method || implementations.binary_search(id).is_ok());
            for base in index
                .ancestry(&own)
                .iter()
                .filter(|a| a.declared() == Some(declared.owner))
            {
                // One class may implement the interface for several types.
                let is_exact = |(id, owner): &&(MemberId, Type)| {
                    let mut pairs = index[*id].parameters.iter().zip(&declared.parameters);
                    pairs.all(|(a, b)| {
                        index.as_member_of(&a.ty, owner) == index.as_member_of(&b.ty, base)
                    })
                };
                let nearest = named.iter().filter(|other| other.1 == named[0].1);
                let body = nearest
                    .clone()
                    .find(is_exact)
                    .or(named.first())
                    .map_or(method, |found| found.0);
                if !index[body].code.is_empty() {
                    let bodies = found.entry(closed_arguments(base)).or_default();
                    // One more than the limit is enough to refuse the call.
                    if bodies.len() <= MAX_BODIES && !bodies.contains(&body) {
                        bodies.push(body);
                    }
                    if bodies.len() > MAX_BODIES && base.arguments().is_empty() {
                        return found;
                    }
                }
            }
        }
        found
    }
}

/// The type's arguments, or `None` if one is a type parameter or unknown. Packages' types are
/// compared by their simple names.
fn closed_arguments(ty: &Type) -> Option<Vec<Type>> {
    let closed = |argument: &Type| match argument.without_nullable() {
        Type::Parameter(_) | Type::Unknown => None,
        Type::Declared(id, _) => Some(Type::Declared(*id, closed_arguments(argument)?)),
        Type::External(_) => Some(Type::named(
            argument.external_name()?,
            closed_arguments(argument)?,
        )),
        other => Some(other.clone()),
    };
    ty.arguments().iter().map(closed).collect()
}
