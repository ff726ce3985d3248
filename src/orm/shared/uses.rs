//! Finds the classes that a library is called with, through generic repositories too.

use std::collections::BTreeSet;

use super::members::class_of;
use crate::csharp::{Call, CallSite, ExprKind, Index, Member, MemberId, Type, TypeId, walk};

/// How many generic methods and classes may stand between a class and the library.
const MAX_GENERIC_HOPS: usize = 4;
/// The types that these libraries' methods are called on have one of these in their name.
const RECEIVERS: [&str; 4] = ["Connection", "Database", "DataContext", "Transaction"];

/// The methods by which a library is handed a class. Each also stands for its `…Async` form.
pub struct Api {
    pub namespace: &'static str,
    /// These name the class as a type argument.
    pub generic: &'static [&'static str],
    /// These take an object of it, or a list of them, and may name it too.
    pub writing: &'static [&'static str],
}

impl Api {
    pub fn is_called(&self, index: &Index) -> bool {
        self.calls(index).next().is_some()
    }

    /// Each with the method's name in the lists, and the member that calls it.
    fn calls<'i>(&self, index: &'i Index) -> impl Iterator<Item = (&str, &'i Member, &'i Call)> {
        let methods = self.generic.iter().chain(self.writing);
        let names = methods.flat_map(|&own| [(own, own.to_owned()), (own, format!("{own}Async"))]);
        names.flat_map(move |(method, name)| {
            let calls = library_calls(index, self.namespace, &name).into_iter();
            calls.map(move |(caller, call)| (method, caller, call))
        })
    }
}

pub fn used_classes(index: &Index, api: &Api) -> BTreeSet<TypeId> {
    let uses = api.calls(index).filter_map(|(method, caller, call)| {
        let object = call.argument(0).filter(|_| api.writing.contains(&method));
        let object = object.filter(|object| !matches!(object.kind, ExprKind::Lambda(..)));
        let ty = call.type_arguments.first().or(object.map(|o| &o.ty));
        let ty = ty.filter(|_| is_on_database(index, call))?;
        Some((index.element_type(ty).unwrap_or(ty.clone()), caller))
    });
    stood_for(index, uses)
}

/// The classes that these types are, or stand for in the member that uses each.
pub fn stood_for<'i>(
    index: &Index,
    uses: impl IntoIterator<Item = (Type, &'i Member)>,
) -> BTreeSet<TypeId> {
    let mut search = Search {
        index,
        classes: BTreeSet::new(),
        followed: BTreeSet::new(),
    };
    for (ty, user) in uses {
        search.add(&ty, user, MAX_GENERIC_HOPS);
    }
    search.classes
}

/// The calls of a package's method of this name, where the namespace is imported.
pub fn library_calls<'i>(
    index: &'i Index,
    namespace: &str,
    name: &str,
) -> Vec<(&'i Member, &'i Call)> {
    let mut callers = index.mentioning(name);
    callers.retain(|&id| index.imports(index[id].site.scope, namespace));
    let sites = callers
        .into_iter()
        .flat_map(|id| index.calls_in(&index[id], name));
    let own = sites.filter(|site| site.call.method.is_none());
    own.map(|site| (site.member, site.call)).collect()
}

/// What a package's method returns has no known type, so that is given the benefit of the doubt.
fn is_on_database(index: &Index, call: &Call) -> bool {
    let Some(target) = call.target.as_ref().filter(|t| t.ty != Type::Unknown) else {
        return true;
    };
    let ancestry = index.ancestry(target.ty.without_nullable());
    let mut names = ancestry.iter().filter_map(Type::external_name);
    names.any(|name| RECEIVERS.iter().any(|word| name.contains(word)))
}

struct Search<'i> {
    index: &'i Index,
    classes: BTreeSet<TypeId>,
    /// The type parameters already followed: of a class or one of its methods, by position.
    followed: BTreeSet<(TypeId, Option<MemberId>, usize)>,
}

impl Search<'_> {
    /// Adds the class that `ty` is, or each one that it stands for in `user`.
    fn add(&mut self, ty: &Type, user: &Member, hops: usize) {
        let index = self.index;
        let (Type::Parameter(name), Some(hops)) = (ty, hops.checked_sub(1)) else {
            return self.classes.extend(class_of(index, ty));
        };
        let mut own = user.type_parameters.iter();
        let mut of_class = index[user.owner].type_parameters.iter();
        if let Some(at) = own.position(|parameter| parameter.name == **name) {
            if self.followed.insert((user.owner, Some(user.id), at)) {
                self.follow_callers(user, at, hops);
            }
        } else if let Some(at) = of_class.position(|parameter| parameter.name == **name)
            && self.followed.insert((user.owner, None, at))
        {
            self.follow_instances(user.owner, ty);
        }
    }

    fn follow_callers(&mut self, method: &Member, at: usize, hops: usize) {
        let index = self.index;
        let mut callees = index.overridden(method.id);
        callees.push(method.id);
        for CallSite { member, call, .. } in index.calls_named(&method.name) {
            if let Some(ty) = call.type_arguments.get(at)
                && call.method.is_some_and(|id| callees.contains(&id))
            {
                self.add(ty, member, hops);
            }
        }
    }

    /// Looks for `Repository<X>` among base classes, declared types and `new` expressions. Its
    /// interface counts too, unless another generic class implements that.
    fn follow_instances(&mut self, generic: TypeId, parameter: &Type) {
        let index = self.index;
        let is_open = |id: &TypeId| !index[*id].type_parameters.is_empty();
        let related =
            |id: &TypeId| index.derives_from(*id, generic) || index.derives_from(generic, *id);
        let mut faces = index.ancestry(&index[generic].own_type());
        faces.retain(|face| {
            let implementers = face.declared().map(|id| index.derived_types(id));
            implementers.is_some_and(|all| all.iter().filter(|id| is_open(id)).all(related))
        });
        let mut visit = |ty: &Type| {
            for seen in ty
                .declared()
                .map(|_| index.ancestry(ty))
                .unwrap_or_default()
            {
                let face = faces.iter().find(|face| face.declared() == seen.declared());
                let at = face.and_then(|face| face.arguments().iter().position(|a| a == parameter));
                let argument = at.and_then(|at| seen.arguments().get(at));
                self.classes
                    .extend(argument.and_then(|ty| class_of(index, ty)));
            }
        };
        let derived = index.derived_types(generic).into_iter();
        derived.for_each(|id| visit(&index[id].own_type()));
        for member in index.members() {
            let types = member.parameters.iter().map(|p| &p.ty).chain([&member.ty]);
            types
                .filter(|ty| !ty.arguments().is_empty())
                .for_each(&mut visit);
        }
        for user in index.mentioning(&index[generic].name) {
            for code in &index[user].code {
                walk(&index.body(code).statements, &mut |expr| {
                    if matches!(expr.kind, ExprKind::New(_)) {
                        visit(&expr.ty);
                    }
                });
            }
        }
    }
}
