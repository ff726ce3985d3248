//! NHibernate's own mapping by code: the calls that add parts, and those on a `ModelMapper`.

use std::collections::BTreeSet;

use super::fluent::fill_component;
use super::part::{Key, Kind, Layer, PartId, Style};
use super::{Builder, Handle, add, configure, implied, set};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{ExprKind, Index, MemberId, Operator, walk};
use crate::orm::nhibernate::class_map::Inheritance;
use crate::orm::shared::running::{STEPS, selected, users, within_limits};

const NAMESPACE: &str = "NHibernate.Mapping.ByCode";
/// The `ModelMapper` methods. Each has a class whose name adds `Mapping`.
pub const KINDS: [(&str, Inheritance); 4] = [
    ("Class", Inheritance::Root),
    ("Subclass", Inheritance::Shared),
    ("JoinedSubclass", Inheritance::Joined),
    ("UnionSubclass", Inheritance::Union),
];

pub fn mapper_users(index: &Index) -> BTreeSet<MemberId> {
    users(index, &KINDS.map(|(name, _)| name), &[NAMESPACE])
}

/// `mapper.Class<T>(…)`, which adds to what earlier calls said of the class.
pub fn mapper_call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let (_, inheritance) = KINDS.into_iter().find(|(name, _)| *name == call.name)?;
    let class = call.type_arguments.first()?.declared()?;
    let (kind, location) = (
        Kind::Class(inheritance),
        builder.index.location_at(call.scope, call.line),
    );
    let earlier =
        (builder.host.parts.iter()).position(|part| part.kind == kind && part.class == class);
    let id = earlier.unwrap_or_else(|| {
        let id = builder
            .host
            .add_class(class, inheritance, Style::ByCode, location);
        builder.host.parts[id].region = builder.region();
        id
    });
    let value = builder.host.stated(id);
    configure(builder, &call.arguments, &value);
    Some(Value::Unknown)
}

pub fn call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    layer: Layer,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let first = call.argument(0);
    let is_collection = builder.host.parts[id].kind == Kind::Collection;
    let (kind, has_member) = match call.name {
        "Key" => (Kind::Key, false),
        "Index" if is_collection => (Kind::Index, false),
        "Element" if is_collection => (Kind::Element, false),
        "Component" if is_collection => (Kind::CompositeElement, false),
        "ManyToMany" => (Kind::Link, false),
        _ if builder.host.parts[id].holder(builder.index).is_none() => return None,
        "Discriminator" => (Kind::Discriminator, false),
        "ComposedId" => (Kind::CompositeId, false),
        "NaturalId" => (Kind::NaturalId, false),
        "Id" => (
            Kind::Id,
            call.arguments.len() > 1 || selected(builder, &first).is_some(),
        ),
        "Version" => (Kind::Version, true),
        "Property" => (Kind::Property, true),
        "ManyToOne" => (Kind::Reference, true),
        "Component" => (Kind::Component, true),
        "ComponentAsId" => (Kind::CompositeId, true),
        "Set" | "Bag" | "List" | "IdBag" => (Kind::Collection, true),
        "Join" => (Kind::Join, true),
        "Any" | "Map" => (Kind::Unread, true),
        _ => return None,
    };
    let inner = match has_member {
        false => implied(builder, id, kind),
        true => {
            let member = selected(builder, &first);
            member_part(builder, id, kind, member)
        }
    };
    if call.name == "List" {
        implied(builder, inner, Kind::Index);
    }
    if kind == Kind::Component {
        fill_component(builder, inner);
    }
    let value = builder.host.value(Handle::Part(inner, layer));
    configure(
        builder,
        call.arguments.get(usize::from(has_member)..)?,
        &value,
    );
    Some(Value::Unknown)
}

/// A second call for one member adds to the first.
fn member_part(
    builder: &mut Builder<'_>,
    parent: PartId,
    kind: Kind,
    member: Option<String>,
) -> PartId {
    let parts = &builder.host.parts;
    let is_same = |&&child: &&PartId| {
        let part = &parts[child];
        part.kind == kind && part.is_certain && Some(&part.member) == member.as_ref()
    };
    if let Some(&earlier) = parts[parent].children.iter().find(is_same) {
        return earlier;
    }
    let is_unnamed = member.is_none();
    let id = add(builder, parent, kind, member);
    if is_unnamed {
        set(builder, id, Layer::Stated, Key::Unread, Value::bool(true));
    }
    id
}

/// Runs the handlers of `BeforeMapProperty` and its kin, which are this style's conventions.
pub fn raise_events(builder: &mut Builder<'_>) {
    let index = builder.index;
    let parts = 0..builder.host.parts.len();
    let parts: Vec<_> = parts
        .filter(|&id| builder.host.parts[id].style == Style::ByCode)
        .collect();
    if parts.is_empty() {
        return;
    }
    let classes = KINDS.map(|(name, inheritance)| (name, Kind::Class(inheritance)));
    let members = [
        ("Property", Kind::Property),
        ("ManyToOne", Kind::Reference),
        ("Set", Kind::Collection),
        ("Bag", Kind::Collection),
    ];
    for (time, layer) in [("Before", Layer::Convention), ("After", Layer::Stated)] {
        for (name, kind) in classes.into_iter().chain(members) {
            for handler in handlers(builder, &format!("{time}Map{name}")) {
                for &id in &parts {
                    let part = &builder.host.parts[id];
                    let subject = match kind {
                        _ if part.kind != kind => continue,
                        Kind::Class(_) => Value::Type(index[part.class].own_type()),
                        _ => builder.host.value(Handle::Member(id)),
                    };
                    let customizer = builder.host.value(Handle::Part(id, layer));
                    let site = index[builder.host.parts[id].class].sites[0];
                    within_limits(builder, site, |builder| {
                        let _ = builder.invoke(&handler, vec![Value::Unknown, subject, customizer]);
                    });
                }
            }
        }
    }
}

fn handlers<'i>(builder: &mut Builder<'i>, event: &str) -> Vec<Value<'i>> {
    let index = builder.index;
    let mut found = Vec::new();
    builder.allow_steps(STEPS);
    for code in index
        .mentioning(event)
        .into_iter()
        .flat_map(|id| &index[id].code)
    {
        let body = index.body(code);
        walk(&body.statements, &mut |expr| {
            if let ExprKind::Assign(Some(Operator::Add), target, handler) = &expr.kind
                && target.member_name() == Some(event)
            {
                found.extend(builder.value_in(body, handler));
            }
        });
    }
    found
}
