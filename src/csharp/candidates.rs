//! The methods that a call could mean, kept so that a call need not try each of very many.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::index::locked;
use super::*;

/// Up to this many, trying each is quicker than looking them up.
const FEW: usize = 16;

/// Methods of one name, each with the type that declares it, the most derived first.
#[derive(Clone, Default)]
pub struct Candidates(Option<Arc<Group>>);

struct Group {
    methods: Vec<(MemberId, Type)>,
    /// One for each position of a parameter.
    takers: OnceLock<Vec<Takers>>,
}

/// Positions in a group's list, by what the methods take at one position.
#[derive(Default)]
struct Takers {
    /// Those that take only this type of the source, and what derives from it.
    of_type: FxHashMap<TypeId, Vec<usize>>,
    others: Vec<usize>,
}

impl Index {
    pub fn methods_named(&self, ty: &Type, name: &str) -> Candidates {
        let named = |owner: &Type| {
            let members = owner.declared().map(|id| self.members_named(id, name));
            members.map_or(&[][..], |(_, methods)| methods)
        };
        let owners = self.member_sources(ty);
        let gather = || {
            let with_owner = |owner| named(owner).iter().map(move |&id| (id, owner));
            let methods = owners.iter().flat_map(with_owner);
            (methods.map(|(id, owner)| (id, self.as_member_of(owner, ty)))).collect()
        };
        match owners.iter().map(|owner| named(owner).len()).sum() {
            0 => Candidates::default(),
            1..=FEW => gather(),
            _ => {
                let mut kept = locked(&self.large_groups);
                let key = (ty.clone(), name.to_owned());
                kept.entry(key).or_insert_with(gather).clone()
            }
        }
    }

    /// In scope or not. Their declaring types are given as unknown.
    pub(super) fn extensions_named(&self, name: &str) -> Candidates {
        (self.extensions_by_name.get(name).cloned()).unwrap_or_default()
    }

    pub fn extension_methods(&self, name: &str, scope: Scope) -> Vec<MemberId> {
        let named = self.extensions_named(name);
        let ids = named.iter().map(|(id, _)| *id);
        ids.filter(|&id| self.extends_in(scope, id)).collect()
    }

    /// Whether code here can call this extension method on its receiver.
    pub(super) fn extends_in(&self, scope: Scope, method: MemberId) -> bool {
        let owner = self[method].owner;
        self.can_see(scope, self[owner].scope())
            && (self.imports(scope, self.namespace_of(owner))
                || self.static_imports(scope).any(|ty| ty == owner))
    }

    pub(super) fn group_extensions(&mut self) {
        let mut by_name: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for method in self.members().filter(|member| member.is_extension()) {
            let named = by_name.entry(&method.name).or_default();
            named.push((method.id, Type::Unknown));
        }
        let groups = by_name.into_iter();
        self.extensions_by_name = groups
            .map(|(name, methods)| (name.to_owned(), methods.into_iter().collect()))
            .collect();
    }

    /// A type that converts only to its ancestors, and only from its descendants.
    fn plain_type(&self, ty: &Type) -> Option<TypeId> {
        ty.declared().filter(|_| !self.has_conversion(ty))
    }
}

impl Candidates {
    /// In their order, and with all that can take unnamed arguments of these positions and types.
    pub(super) fn shortlist<'a>(
        &self,
        index: &Index,
        arguments: impl Iterator<Item = (usize, &'a Type)>,
    ) -> Option<Vec<(MemberId, Type)>> {
        let group = self.0.as_ref().filter(|group| group.methods.len() > FEW)?;
        let takers = group.takers.get_or_init(|| group.takers(index));
        let lists = arguments.filter_map(|(position, ty)| {
            let takers = takers.get(position)?;
            let ancestors = index.ancestors_of(index.plain_type(ty)?).iter();
            let of_type = ancestors.filter_map(|base| takers.of_type.get(&base.declared()?));
            Some(of_type.chain([&takers.others]).collect::<Vec<_>>())
        });
        let shortest = lists.min_by_key(|lists| lists.iter().map(|l| l.len()).sum::<usize>())?;
        let mut positions: Vec<_> = shortest.into_iter().flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        Some(positions.iter().map(|&at| self[at].clone()).collect())
    }
}

impl Group {
    fn takers(&self, index: &Index) -> Vec<Takers> {
        let methods = || self.methods.iter().map(|(id, _)| &index[*id]);
        let most = methods().map(|method| method.parameters.len()).max();
        let at_position = |position| {
            let mut takers = Takers::default();
            for (at, method) in methods().enumerate() {
                let Some(taking) = overloads::position_of(method, position, None) else {
                    continue;
                };
                let parameter = &method.parameters[taking];
                match (index.plain_type(&parameter.ty)).filter(|_| !parameter.is_params) {
                    Some(ty) => takers.of_type.entry(ty).or_default().push(at),
                    None => takers.others.push(at),
                }
            }
            takers
        };
        (0..most.unwrap_or(0)).map(at_position).collect()
    }
}

impl Deref for Candidates {
    type Target = [(MemberId, Type)];

    fn deref(&self) -> &Self::Target {
        self.0.as_ref().map_or(&[], |group| &group.methods)
    }
}

impl IntoIterator for Candidates {
    type Item = (MemberId, Type);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(&*self).into_iter()
    }
}

impl FromIterator<(MemberId, Type)> for Candidates {
    fn from_iter<I: IntoIterator<Item = (MemberId, Type)>>(methods: I) -> Self {
        let methods = Vec::from_iter(methods);
        let takers = OnceLock::new();
        Self((!methods.is_empty()).then(|| Arc::new(Group { methods, takers })))
    }
}
