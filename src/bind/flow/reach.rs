//! Which code can touch a node, going by the words in it, so that the rest is never parsed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::graph::Node;
use crate::csharp::{Index, MemberId, MemberKind, Type, TypeId};

pub struct Reach<'a> {
    context: &'a Context<'a>,
    /// For each type, the members that have it somewhere in their signature.
    in_signatures: FxHashMap<TypeId, Vec<MemberId>>,
    /// For each type, those that have it somewhere in a base, as `Orders : List<Order>` has.
    in_bases: FxHashMap<TypeId, Vec<TypeId>>,
    handlers: FxHashMap<TypeId, FxHashSet<MemberId>>,
}

impl<'a> Reach<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (mut in_signatures, mut in_bases) =
            <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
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
        }
        Self {
            context,
            in_signatures,
            in_bases,
            handlers: FxHashMap::default(),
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
        let mut users = index.mentioning(&member.name);
        if member.is_extension() {
            return users;
        }
        if member.modifiers.is_static {
            let types = [member.owner]
                .into_iter()
                .chain(index.derived_types(member.owner));
            let naming: FxHashSet<_> = types
                .flat_map(|ty| index.mentioning(&index[ty].name))
                .collect();
            users.retain(|user| {
                naming.contains(user) || index.has_in_scope(index[*user].site.scope, member.owner)
            });
            return users;
        }
        let declarations: Vec<_> = [id].into_iter().chain(index.overridden(id)).collect();
        users.retain(|&user| {
            (declarations.iter())
                .any(|&d| index.can_name(user, d) && self.handles(user, index[d].owner))
        });
        users
    }

    fn handles(&mut self, user: MemberId, ty: TypeId) -> bool {
        let index = self.context.index;
        let handlers = (self.handlers.entry(ty))
            .or_insert_with(|| handlers(index, &self.in_signatures, &self.in_bases, ty));
        handlers.contains(&user) || index.has_in_scope(index[user].site.scope, ty)
    }
}

/// To have a value of a type, code names the type or a member with it in its signature.
fn handlers(
    index: &Index,
    in_signatures: &FxHashMap<TypeId, Vec<MemberId>>,
    in_bases: &FxHashMap<TypeId, Vec<TypeId>>,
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
