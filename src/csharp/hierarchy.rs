//! Inheritance: what a type derives from, and which members it has.

use rustc_hash::FxHashSet;

use super::*;

/// Generic interfaces can expand without end; real types have a few dozen ancestors.
const MAX_ANCESTORS: usize = 200;

/// A type's ancestors and members, indexed once, since every name in a body is looked up in them.
pub(super) struct Lookup {
    /// In the order of `name_hashes`. Under each name, fields and properties come before methods.
    members_by_name: Box<[MemberId]>,
    name_hashes: Box<[u32]>,
    /// Its `ancestry`, with the type's own parameters for arguments.
    ancestors: Vec<Type>,
    /// How many of them pass on members. A class does not inherit those of its interfaces.
    member_sources: usize,
    /// Those of them that are the source's, sorted.
    ancestor_ids: Vec<TypeId>,
    primary_constructor: Option<MemberId>,
    is_collection: bool,
    has_conversion: bool,
}

impl Index {
    /// The type itself, its base classes from the nearest, then its interfaces.
    pub fn ancestry(&self, ty: &Type) -> Vec<Type> {
        let above = ty
            .declared()
            .map_or(&[][..], |id| &self.ancestors_of(id)[1..]);
        let bases = above.iter().map(|base| self.as_member_of(base, ty));
        [ty.without_nullable().clone()]
            .into_iter()
            .chain(bases)
            .collect()
    }

    /// The ancestry of the type as its own code sees it.
    pub(super) fn ancestors_of(&self, ty: TypeId) -> &[Type] {
        &self.lookup_of(ty).ancestors
    }

    fn find_ancestor(&self, ty: &Type, is_wanted: impl Fn(&Type) -> bool) -> Option<Type> {
        if is_wanted(ty.without_nullable()) {
            return Some(ty.without_nullable().clone());
        }
        let found = (self.ancestors_of(ty.declared()?).iter()).find(|base| is_wanted(base))?;
        Some(self.as_member_of(found, ty))
    }

    fn trace_ancestors(&self, ty: TypeId) -> Vec<Type> {
        let mut all = vec![self[ty].own_type()];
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
        all.shrink_to_fit();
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
        ty == base || self.lookup_of(ty).ancestor_ids.binary_search(&base).is_ok()
    }

    pub fn derived_types(&self, ty: TypeId) -> Vec<TypeId> {
        reachable(ty, |ty| self.subtypes[ty.0 as usize].iter().copied())
    }

    /// The package's type of this simple name that `ty` is or derives from.
    pub fn external_ancestor(&self, ty: &Type, name: &str) -> Option<Type> {
        self.find_ancestor(ty, |ancestor| ancestor.external_name() == Some(name))
    }

    /// What `ty` is or derives from that differs from `wanted` in type arguments at most.
    pub(super) fn ancestor_like(&self, ty: &Type, wanted: &Type) -> Option<Type> {
        match wanted.declared() {
            Some(id) => self.find_ancestor(ty, |base| base.declared() == Some(id)),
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
        for owner in self.member_sources(ty) {
            let owner = &self.as_member_of(owner, ty);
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
        let find = |explicit: bool| {
            self.member_sources(ty).iter().find_map(|owner| {
                let (values, _) = self.members_named(owner.declared()?, name);
                let mut values = values.iter().map(|&id| &self[id]);
                let member = values.find(|m| m.modifiers.is_explicit == explicit)?;
                let owner = self.as_member_of(owner, ty);
                Some((member.id, self.as_member_of(&member.ty, &owner)))
            })
        };
        find(false).or_else(|| find(true))
    }

    /// The type's own fields and properties, and its other members, each in declaration order.
    pub(super) fn members_named(&self, ty: TypeId, name: &str) -> (&[MemberId], &[MemberId]) {
        let (lookup, key) = (self.lookup_of(ty), mentions::hash(name.as_bytes()));
        let start = lookup.name_hashes.partition_point(|&other| other < key);
        if lookup.name_hashes.get(start) != Some(&key) {
            return (&[], &[]);
        }
        let count = lookup.name_hashes[start..].partition_point(|&other| other == key);
        let mut named = &lookup.members_by_name[start..start + count];
        // Two names may have one hash.
        let is_other = |id: &MemberId| self[*id].name != name;
        if named.first().is_some_and(is_other) || count > 1 && named.last().is_some_and(is_other) {
            named = &named[named.partition_point(|&id| *self[id].name < *name)..];
            named = &named[..named.partition_point(|id| !is_other(id))];
        }
        named.split_at(named.partition_point(|&id| self[id].holds_value()))
    }

    /// The type's own members of this one's name: values for a value, and methods for a method.
    fn namesakes(&self, ty: TypeId, member: &Member) -> impl Iterator<Item = &Member> {
        let (values, methods) = self.members_named(ty, &member.name);
        let alike = if member.holds_value() {
            values
        } else {
            methods
        };
        alike.iter().map(|&id| &self[id])
    }

    pub(super) fn has_static_member(&self, ty: TypeId, name: &str) -> bool {
        let (values, methods) = self.members_named(ty, name);
        (values.iter().chain(methods)).any(|&id| self[id].modifiers.is_static)
    }

    fn lookup_of(&self, ty: TypeId) -> &Lookup {
        self.lookups[ty.0 as usize].get_or_init(|| {
            let ancestors = self.trace_ancestors(ty);
            let mut ancestor_ids: Vec<_> = ancestors.iter().filter_map(Type::declared).collect();
            ancestor_ids.sort_unstable();
            let hashed = |m: &Member| (mentions::hash(m.name.as_bytes()), m.id);
            let mut named: Vec<_> = self.members_of(ty).map(hashed).collect();
            named.sort_by_key(|&(hash, id)| (hash, &self[id].name, !self[id].holds_value()));
            let of_kind = |kind| self.members_of(ty).find(|member| member.kind == kind);
            Lookup {
                members_by_name: named.iter().map(|both| both.1).collect(),
                name_hashes: named.iter().map(|both| both.0).collect(),
                member_sources: match self[ty].kind {
                    TypeKind::Interface => ancestors.len(),
                    _ => ancestors.partition_point(|base| !self.is_interface(base)),
                },
                ancestor_ids,
                primary_constructor: of_kind(MemberKind::PrimaryConstructor).map(|m| m.id),
                is_collection: ancestors.iter().any(|a| library::element_type(a).is_some()),
                has_conversion: of_kind(MemberKind::Conversion).is_some(),
                ancestors,
            }
        })
    }

    /// The types that a value's members come from, written with its type's own parameters.
    pub(super) fn member_sources(&self, ty: &Type) -> &[Type] {
        let lookup = ty.declared().map(|id| self.lookup_of(id));
        lookup.map_or(&[], |lookup| &lookup.ancestors[..lookup.member_sources])
    }

    pub fn constructors(&self, ty: TypeId) -> Vec<MemberId> {
        let (_, named) = self.members_named(ty, ".ctor");
        let constructors = named.iter().filter(|&&id| !self[id].modifiers.is_static);
        constructors.copied().collect()
    }

    pub(super) fn primary_constructor(&self, ty: TypeId) -> Option<&Member> {
        self.lookup_of(ty).primary_constructor.map(|id| &self[id])
    }

    /// The members of derived types that override or implement this one.
    pub fn implementations(&self, member: MemberId) -> Vec<MemberId> {
        let member = &self[member];
        if !self.can_be_overridden(member) {
            return Vec::new();
        }
        let derived = self.derived_types(member.owner);
        // A class can implement an interface with a method that it inherits.
        let (mut providers, mut seen) = (Vec::new(), FxHashSet::default());
        for ty in derived {
            providers.extend(self.class_chain(ty).take_while(|&above| seen.insert(above)));
        }
        let mut found: Vec<_> = (providers.iter().flat_map(|&ty| self.namesakes(ty, member)))
            .filter(|other| self.overrides(other, member))
            .map(|other| other.id)
            .collect();
        found.sort_unstable();
        found
    }

    /// The members of base types and interfaces that this one overrides or implements.
    pub fn overridden(&self, member: MemberId) -> Vec<MemberId> {
        let member = &self[member];
        let ancestors = self.ancestors_of(member.owner);
        let above = ancestors.iter().skip(1).filter_map(Type::declared);
        (above.flat_map(|ty| self.namesakes(ty, member)))
            .filter(|base| self.can_be_overridden(base) && self.overrides(member, base))
            .map(|base| base.id)
            .collect()
    }

    pub fn can_be_overridden(&self, member: &Member) -> bool {
        self[member.owner].kind == TypeKind::Interface || member.modifiers.is_overridable()
    }

    fn overrides(&self, member: &Member, base: &Member) -> bool {
        let implements = self[base.owner].kind == TypeKind::Interface;
        let is_override =
            || member.modifiers.is_override && self.derives_from(member.owner, base.owner);
        let pairs = member.parameters.iter().zip(&base.parameters);
        (implements || is_override())
            && member.id != base.id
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
            Type::Declared(id, _) => {
                let element = (self.ancestors_of(*id).iter()).find_map(library::element_type)?;
                Some(self.as_member_of(&element, ty))
            }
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
pub(super) fn reachable<I: Iterator<Item = TypeId>>(
    start: TypeId,
    next: impl Fn(TypeId) -> I,
) -> Vec<TypeId> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> = next(start).filter(|&ty| seen.insert(ty)).collect();
    let mut at = 0;
    while let Some(&ty) = found.get(at) {
        found.extend(next(ty).filter(|&ty| seen.insert(ty)));
        at += 1;
    }
    found
}
