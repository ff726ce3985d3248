//! Inheritance: what a type derives from, and which members it has.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::*;

/// Generic interfaces can expand without end; real types have a few dozen ancestors.
const MAX_ANCESTORS: usize = 200;

/// What each name in a body asks of the types around it.
pub(super) struct Lookup {
    members_by_name: Vec<MemberId>,
    /// With the type's own parameters for arguments.
    member_sources: Vec<Type>,
    is_collection: bool,
    has_conversion: bool,
}

impl Index {
    /// The type itself, its base classes from the nearest, then its interfaces.
    pub fn ancestry(&self, ty: &Type) -> Vec<Type> {
        let mut all: Vec<Type> = vec![ty.without_nullable().clone()];
        let mut next = 0;
        while next < all.len().min(MAX_ANCESTORS) {
            let listed = all[next].declared().map_or(&[][..], |id| &self[id].bases);
            for base in listed {
                let base = self.as_member_of(base, &all[next]);
                if !all.contains(&base) {
                    all.push(base);
                }
            }
            next += 1;
        }
        all[1..].sort_by_key(|base| self.is_interface(base));
        all
    }

    pub(super) fn is_interface(&self, ty: &Type) -> bool {
        match ty.declared() {
            Some(id) => self[id].kind == TypeKind::Interface,
            None => ty.external_name().is_some_and(library::is_interface_name),
        }
    }

    pub fn base_class(&self, ty: TypeId) -> Option<TypeId> {
        let mut bases = self[ty].bases.iter().filter_map(Type::declared);
        bases.find(|&base| self[base].kind == TypeKind::Class)
    }

    /// The class and the source's classes above it.
    pub fn class_chain(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |ty: &TypeId| self.base_class(*ty))
    }

    /// Whether `ty` is `base`, or extends or implements it.
    pub fn derives_from(&self, ty: TypeId, base: TypeId) -> bool {
        let above = |ty: TypeId| self[ty].bases.iter().filter_map(Type::declared);
        ty == base || reachable(ty, above).contains(&base)
    }

    pub fn derived_types(&self, ty: TypeId) -> Vec<TypeId> {
        reachable(ty, |ty| self.subtypes[ty.0 as usize].iter().copied())
    }

    /// The package's type of this simple name that `ty` is or derives from.
    pub fn external_ancestor(&self, ty: &Type, name: &str) -> Option<Type> {
        let mut ancestors = self.ancestry(ty).into_iter();
        ancestors.find(|ancestor| ancestor.external_name() == Some(name))
    }

    /// What `ty` is or derives from that differs from `wanted` in type arguments at most.
    pub(super) fn ancestor_like(&self, ty: &Type, wanted: &Type) -> Option<Type> {
        match wanted.declared() {
            Some(id) => (self.ancestry(ty).into_iter()).find(|base| base.declared() == Some(id)),
            None => self.external_ancestor(ty, wanted.external_name()?),
        }
    }

    /// Whether the type declares a conversion operator.
    pub(super) fn has_conversion(&self, ty: &Type) -> bool {
        (ty.declared()).is_some_and(|id| self.lookup_of(id).has_conversion)
    }

    /// A type written inside `owner`'s declaration, with `owner`'s type arguments put in.
    pub fn as_member_of(&self, ty: &Type, owner: &Type) -> Type {
        match owner.without_nullable() {
            Type::Declared(id, arguments) if !arguments.is_empty() => ty.substitute(&|name| {
                let mut parameters = self[*id].type_parameters.iter();
                arguments
                    .get(parameters.position(|p| p.name == name)?)
                    .cloned()
            }),
            _ => ty.clone(),
        }
    }

    /// Fields and properties, the type's own first. One that is overridden or hidden is left out.
    pub fn value_members(&self, ty: &Type) -> Vec<(MemberId, Type)> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for owner in self.member_sources(ty).iter() {
            let members = owner
                .declared()
                .into_iter()
                .flat_map(|id| self.members_of(id));
            let values = members.filter(|m| m.holds_value() && !m.modifiers.is_explicit);
            let visible = values.filter(|m| seen.insert(&m.name));
            found.extend(visible.map(|m| (m.id, self.as_member_of(&m.ty, owner))));
        }
        found
    }

    pub fn find_value(&self, ty: &Type, name: &str) -> Option<(MemberId, Type)> {
        let in_type = |owner: &Type, explicit: bool| {
            let mut named = self.members_named(owner.declared()?, name);
            let member = named.find(|m| m.holds_value() && m.modifiers.is_explicit == explicit)?;
            Some((member.id, self.as_member_of(&member.ty, owner)))
        };
        in_type(ty, false).or_else(|| {
            let owners = self.member_sources(ty);
            let inherited = owners.iter().skip(1).find_map(|o| in_type(o, false));
            inherited.or_else(|| owners.iter().find_map(|o| in_type(o, true)))
        })
    }

    /// Each with the type that declares it, the most derived first.
    pub fn methods_named(&self, ty: &Type, name: &str) -> Vec<(MemberId, Type)> {
        let mut found = Vec::new();
        for owner in self.member_sources(ty).iter() {
            let named = (owner.declared().into_iter()).flat_map(|id| self.members_named(id, name));
            let methods = named.filter(|m| !m.holds_value());
            found.extend(methods.map(|m| (m.id, owner.clone())));
        }
        found
    }

    /// The type's own, in declaration order.
    fn members_named(&self, ty: TypeId, name: &str) -> impl Iterator<Item = &Member> {
        let all = &self.lookup_of(ty).members_by_name;
        let from = &all[all.partition_point(|&id| *self[id].name < *name)..];
        (from.iter().map(|&id| &self[id])).take_while(move |member| member.name == name)
    }

    fn lookup_of(&self, ty: TypeId) -> &Lookup {
        self.lookups[ty.0 as usize].get_or_init(|| {
            let own = self[ty].own_type();
            let ancestors = self.ancestry(&own);
            let mut members_by_name = self[ty].members.clone();
            members_by_name.sort_by_key(|&id| &self[id].name);
            Lookup {
                members_by_name,
                is_collection: ancestors.iter().any(|a| library::element_type(a).is_some()),
                has_conversion: self
                    .members_of(ty)
                    .any(|m| m.kind == MemberKind::Conversion),
                member_sources: self.passing_on_members(&own, ancestors),
            }
        })
    }

    fn member_sources(&self, ty: &Type) -> Cow<'_, [Type]> {
        match ty.without_nullable() {
            Type::Declared(id, _) if self[*id].type_parameters.is_empty() => {
                Cow::Borrowed(&self.lookup_of(*id).member_sources)
            }
            Type::Declared(..) => self.passing_on_members(ty, self.ancestry(ty)).into(),
            _ => Cow::default(),
        }
    }

    /// A class does not inherit its interfaces' members.
    fn passing_on_members(&self, ty: &Type, mut ancestors: Vec<Type>) -> Vec<Type> {
        if !self.is_interface(ty) {
            ancestors.retain(|ancestor| !self.is_interface(ancestor));
        }
        ancestors
    }

    pub fn constructors(&self, ty: TypeId) -> Vec<MemberId> {
        let members = self.members_of(ty);
        let constructors = members.filter(|m| m.is_constructor() && !m.modifiers.is_static);
        constructors.map(|m| m.id).collect()
    }

    pub fn extension_methods(&self, name: &str, scope: Scope) -> Vec<MemberId> {
        let named = self.extensions_by_name.get(name).into_iter().flatten();
        let in_scope = named.filter(|&&method| {
            let owner = self[method].owner;
            self.can_see(scope, self[owner].scope())
                && (self.imports(scope, self.namespace_of(owner))
                    || self.static_imports(scope).any(|ty| ty == owner))
        });
        in_scope.copied().collect()
    }

    /// The members of derived types that override or implement this one.
    pub fn implementations(&self, member: MemberId) -> Vec<MemberId> {
        let member = &self[member];
        if !self.can_be_overridden(member) {
            return Vec::new();
        }
        let derived = self.derived_types(member.owner).into_iter();
        // A class can implement an interface with a method that it inherits.
        let providers = derived.flat_map(|ty| self.class_chain(ty));
        let mut found: Vec<_> = (providers.flat_map(|ty| self.members_named(ty, &member.name)))
            .filter(|other| self.overrides(other, member))
            .map(|other| other.id)
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The members of base types and interfaces that this one overrides or implements.
    pub fn overridden(&self, member: MemberId) -> Vec<MemberId> {
        let member = &self[member];
        let ancestors = self.ancestry(&self[member.owner].own_type());
        let above = ancestors.iter().skip(1).filter_map(Type::declared);
        (above.flat_map(|ty| self.members_named(ty, &member.name)))
            .filter(|base| self.can_be_overridden(base) && self.overrides(member, base))
            .map(|base| base.id)
            .collect()
    }

    fn can_be_overridden(&self, member: &Member) -> bool {
        let modifiers = member.modifiers;
        self[member.owner].kind == TypeKind::Interface
            || modifiers.is_abstract
            || modifiers.is_virtual
            || modifiers.is_override
    }

    fn overrides(&self, member: &Member, base: &Member) -> bool {
        let replaces = self[base.owner].kind == TypeKind::Interface
            || member.modifiers.is_override && self.derives_from(member.owner, base.owner);
        let pairs = member.parameters.iter().zip(&base.parameters);
        replaces
            && member.id != base.id
            && member.holds_value() == base.holds_value()
            && member.parameters.len() == base.parameters.len()
            && pairs.into_iter().all(|(a, b)| could_be_same(&a.ty, &b.ty))
    }

    pub fn is_enum(&self, ty: &Type) -> bool {
        ty.declared()
            .is_some_and(|id| self[id].kind == TypeKind::Enum)
    }

    pub fn underlying_type(&self, enum_type: TypeId) -> Primitive {
        let written = self[enum_type].bases.first();
        written.and_then(Type::primitive).unwrap_or(Primitive::Int)
    }

    /// What `foreach` yields.
    pub fn element_type(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Array(element) => Some(Type::clone(element)),
            Type::Declared(id, _) if !self.lookup_of(*id).is_collection => None,
            Type::Declared(..) => self.ancestry(ty).iter().find_map(library::element_type),
            _ => library::element_type(ty),
        }
    }
}

/// Equal, if type parameters stand for anything.
pub(super) fn could_be_same(a: &Type, b: &Type) -> bool {
    match (a.without_nullable(), b.without_nullable()) {
        (Type::Parameter(_) | Type::Unknown, _) | (_, Type::Parameter(_) | Type::Unknown) => true,
        (Type::Array(a), Type::Array(b)) => could_be_same(a, b),
        (Type::Fields(_), Type::Fields(_)) => true,
        (a, b) => {
            (a.declared(), a.primitive(), a.external_name())
                == (b.declared(), b.primitive(), b.external_name())
                && (a.arguments().iter().zip(b.arguments())).all(|(a, b)| could_be_same(a, b))
        }
    }
}

/// What `next` leads to from `start`, nearest first.
fn reachable<I: Iterator<Item = TypeId>>(start: TypeId, next: impl Fn(TypeId) -> I) -> Vec<TypeId> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> = next(start).filter(|&ty| seen.insert(ty)).collect();
    let mut at = 0;
    while let Some(&ty) = found.get(at) {
        found.extend(next(ty).filter(|&ty| seen.insert(ty)));
        at += 1;
    }
    found
}
