//! Which classes Fluent NHibernate maps without being told their members.

use std::collections::BTreeMap;

use crate::csharp::{Index, Role, Type, TypeId, TypeKind};
use crate::orm::shared::calls::{Chain, block, chains};
use crate::orm::shared::members::find_member;
use crate::orm::shared::uses::library_calls;

const NAMESPACE: &str = "FluentNHibernate.Automapping";

/// Each class, with the calls that override its mapping.
///
/// The application's own filter is not evaluated, so this has every class with an `Id` in the
/// assembly. Those that are not stored match no table.
pub fn classes(index: &Index) -> BTreeMap<TypeId, Vec<Chain<'_>>> {
    let mut classes: BTreeMap<TypeId, Vec<Chain>> = BTreeMap::new();
    let named = |method| {
        let calls = library_calls(index, NAMESPACE, method).into_iter();
        calls.filter_map(|(_, call)| Some((call.type_arguments.first()?.declared()?, call)))
    };
    for (sample, _) in named("AssemblyOf").filter(|(_, call)| call.is_on("AutoMap")) {
        let project = index.project_id(index[sample].scope());
        let stored = index.types().filter(|class| {
            class.kind == TypeKind::Class
                && !class.modifiers.is_abstract
                && index.project_id(class.scope()) == project
                && find_member(index, class.id, "Id").is_some()
        });
        classes.extend(stored.map(|class| (class.id, Vec::new())));
    }
    for (class, call) in named("Override") {
        classes.entry(class).or_default().extend(block(call, 0));
    }
    for method in index.members().filter(|member| member.name == "Override") {
        let builder = method.parameters.first().map(|parameter| &parameter.ty);
        let builder = builder.filter(|ty| ty.external_name() == Some("AutoMapping"));
        let class = builder
            .and_then(|ty| ty.arguments().first())
            .and_then(Type::declared);
        if let (Some(class), Some(code)) = (class, method.code(Role::Body)) {
            classes
                .entry(class)
                .or_default()
                .extend(chains(&index.body(code).statements));
        }
    }
    classes
}
