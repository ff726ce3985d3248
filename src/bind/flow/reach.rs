//! Which code can touch a node, going by the words in it, so that the rest is never parsed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::graph::Node;
use crate::csharp::{Index, MemberId, MemberKind, Type, TypeId};

type TypesByType = FxHashMap<TypeId, Vec<TypeId>>;

pub struct Reach<'a> {
    context: &'a Context<'a>,
    /// For each type, the members that have it somewhere in their signature.
    in_signatures: FxHashMap<TypeId, Vec<MemberId>>,
    /// For each type, those that have it somewhere in a base, as `Orders : List<Order>` has.
    in_bases: TypesByType,
    /// For each type, those whose code has a `using static` for it.
    importers: TypesByType,
    /// The sorted members that could use a type's instance members, or with `true`, its static ones.
    audiences: FxHashMap<(TypeId, bool), Vec<MemberId>>,
}

impl<'a> Reach<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let mut in_signatures = FxHashMap::<_, Vec<_>>::default();
        let (mut in_bases, mut importers) = <(TypesByType, TypesByType)>::default();
        for member in context.index.members() {
            let parameters = member.parameters.iter().map(|parameter| &parameter.ty);
            let constraints = member.type_parameters.iter().flat_map(|p| &p.constraints);
            for ty in parameters.chain(constraints).chain([&member.ty]) {
                each_declared(ty, &mut |id| {
                    in_signatures.entry(id).or_default().push(member.id)
                });
            }
        }
        for definition in context.index.types() {
            let constraints = definition
                .type_parameters
                .iter()
                .flat_map(|p| &p.constraints);
            for ty in definition.bases.iter().chain(constraints) {
                each_declared(ty, &mut |id| {
                    in_bases.entry(id).or_default().push(definition.id)
                });
            }
            for site in &definition.sites {
                for imported in context.index.static_imports(site.scope) {
                    importers.entry(imported).or_default().push(definition.id);
                }
            }
        }
        Self {
            context,
            in_signatures,
            in_bases,
            importers,
            audiences: FxHashMap::default(),
        }
    }

    /// The code that can take a value out of this node, or with `backward`, put one in.
    pub fn around(&mut self, node: Node, backward: bool) -> Vec<MemberId> {
        let (context, index) = (self.context, self.context.index);
        match node {
            Node::Column(..) => (context.mapped_members(node).iter())
                .filter(|&&member| context.nature(&index[member].ty) == Nature::Plain)
                .flat_map(|&member| self.around(Node::Member(member), backward))
                .collect(),
            Node::Member(member) => {
                let mut found = self.users(member);
                if backward && matches!(index[member].kind, MemberKind::Positional(_)) {
                    let constructors = index.constructors(index[member].owner).into_iter();
                    found.extend(constructors.flat_map(|constructor| self.users(constructor)));
                }
                found.push(member);
                found
            }
            Node::Parameter(method, _) if backward => self.users(method),
            Node::Parameter(method, _) if index[method].kind == MemberKind::PrimaryConstructor => {
                index[index[method].owner].members.clone()
            }
            Node::Return(method) if !backward => self.users(method),
            Node::Parameter(member, _) | Node::Return(member) | Node::Site(member, _) => {
                vec![member]
            }
        }
    }

    /// The code that has the member's name, and a way to come by the type that declares it.
    pub fn users(&mut self, id: MemberId) -> Vec<MemberId> {
        let index = self.context.index;
        let member = &index[id];
        if member.is_constructor() {
            let chaining = self.in_bases.get(&member.owner).into_iter().flatten();
            let chaining = chaining
                .chain([&member.owner])
                .flat_map(|&ty| index.constructors(ty));
            return chaining
                .chain(index.mentioning(&index[member.owner].name))
                .collect();
        }
        if member.is_extension() {
            return index.mentioning(&member.name);
        }
        if member.modifiers.is_static {
            return index.mentioning_among(&member.name, self.audience(member.owner, true));
        }
        let mut users = Vec::new();
        for declaration in [id].into_iter().chain(index.overridden(id)) {
            let audience = self.audience(index[declaration].owner, false);
            let named = index.mentioning_among(&member.name, audience).into_iter();
            users.extend(named.filter(|&user| index.can_name(user, declaration)));
        }
        users.sort_unstable();
        users.dedup();
        users
    }

    fn audience(&mut self, ty: TypeId, of_statics: bool) -> &[MemberId] {
        let index = self.context.index;
        self.audiences.entry((ty, of_statics)).or_insert_with(|| {
            let mut family = index.derived_types(ty);
            family.push(ty);
            let importers = self.importers.get(&ty).into_iter().flatten();
            let mut members = with_in_scope(index, ty, family.iter().chain(importers));
            if of_statics {
                members.extend(
                    family
                        .iter()
                        .flat_map(|&ty| index.mentioning(&index[ty].name)),
                );
            } else {
                members.extend(handlers(index, &self.in_signatures, &self.in_bases, ty));
            }
            members.sort_unstable();
            members.dedup();
            members
        })
    }
}

/// The members of these types, and of those nested in them, that have `ty` in scope.
fn with_in_scope<'t>(
    index: &Index,
    ty: TypeId,
    near: impl Iterator<Item = &'t TypeId>,
) -> Vec<MemberId> {
    let mut pending: Vec<_> = near.copied().collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(owner) = pending.pop() {
        if seen.insert(owner) {
            pending.extend(&index[owner].nested);
            let members = index.members_of(owner);
            let in_scope = members.filter(|m| index.has_in_scope(m.site.scope, ty));
            found.extend(in_scope.map(|member| member.id));
        }
    }
    found
}

/// To have a value of a type, code names the type or a member with it in its signature.
fn handlers(
    index: &Index,
    in_signatures: &FxHashMap<TypeId, Vec<MemberId>>,
    in_bases: &TypesByType,
    ty: TypeId,
) -> FxHashSet<MemberId> {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::from_iter([ty]));
    let (mut words, mut found) = (FxHashSet::<&str>::default(), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let related = in_bases.get(&ty).into_iter().flatten();
        pending.extend(related.filter(|&&other| seen.insert(other)));
        words.insert(&index[ty].name);
        found.extend(&index[ty].members);
        for member in in_signatures
            .get(&ty)
            .into_iter()
            .flatten()
            .map(|&id| &index[id])
        {
            found.insert(member.id);
            if member.modifiers.is_static && !member.is_extension() {
                words.insert(&index[member.owner].name);
                found.extend(&index[member.owner].members);
            } else {
                words.insert(&member.name);
            }
            match member.kind {
                MemberKind::PrimaryConstructor => found.extend(&index[member.owner].members),
                MemberKind::Indexer if seen.insert(member.owner) => pending.push(member.owner),
                _ => {}
            }
        }
    }
    found.extend(words.into_iter().flat_map(|word| index.mentioning(word)));
    found
}

fn each_declared(ty: &Type, visit: &mut dyn FnMut(TypeId)) {
    match ty {
        Type::Declared(id, _) => visit(*id),
        Type::Nullable(inner) | Type::Array(inner) => each_declared(inner, visit),
        Type::Fields(fields) => fields
            .iter()
            .for_each(|field| each_declared(&field.1, visit)),
        _ => {}
    }
    (ty.arguments().iter()).for_each(|argument| each_declared(argument, visit));
}
