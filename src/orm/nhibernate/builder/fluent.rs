//! The calls by which Fluent NHibernate's maps add parts.

use super::part::{Key, Kind, Layer, PartId};
use super::{Builder, Handle, add, configure, fill, implied, set};
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::nhibernate::class_map::Inheritance;
use crate::orm::shared::members::instance_members;
use crate::orm::shared::running::{selected, text};

pub fn call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let next = match (builder.host.parts[id].kind, call.name) {
        (_, "KeyColumn" | "ParentKeyColumn") => name_column(builder, id, Kind::Key, call),
        (Kind::Collection, _) => collection_call(builder, id, call)?,
        (_, "SubClass" | "JoinedSubClass") => inline_subclass(builder, id, call)?,
        (_, "IgnoreProperty" | "IgnoreProperties") => ignore(builder, id, call),
        _ => {
            builder.host.parts[id].holder(builder.index)?;
            member_call(builder, id, call)?
        }
    };
    Some(builder.host.stated(next))
}

pub fn property(builder: &mut Builder<'_>, id: PartId, name: &str) -> Option<Handle> {
    let part = match name {
        "Columns" => id,
        "KeyColumns" | "ParentKeyColumns" => {
            return Some(Handle::Columns(id, implied(builder, id, Kind::Key)));
        }
        "ChildKeyColumns" => return Some(Handle::Columns(id, implied(builder, id, Kind::Link))),
        _ => return None,
    };
    Some(Handle::Part(part, Layer::Stated))
}

fn member_call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    call: &PackageCall<'i>,
) -> Option<PartId> {
    let kind = match call.name {
        "Id" => Kind::Id,
        "Version" => Kind::Version,
        "Map" | "KeyProperty" | "Property" => Kind::Property,
        "References" | "KeyReference" | "Reference" => Kind::Reference,
        "Component" => Kind::Component,
        "CompositeId" | "ComponentCompositeIdentifier" => Kind::CompositeId,
        "NaturalId" => Kind::NaturalId,
        "Join" => Kind::Join,
        "DiscriminateSubClassesOnColumn" => Kind::Discriminator,
        "HasMany" | "HasManyToMany" => Kind::Collection,
        "HasOne" => Kind::Ignored,
        "ReferencesAny" | "DynamicComponent" => Kind::Unread,
        _ => return None,
    };
    let (first, rest) = (
        call.argument(0),
        call.arguments.get(1..).unwrap_or_default(),
    );
    let has_member = !matches!(kind, Kind::Join | Kind::Discriminator);
    let member = selected(builder, &first).filter(|_| has_member);
    let is_unnamed = member.is_none();
    let new = add(builder, id, kind, member);
    let mut state = |key, value| set(builder, new, Layer::Stated, key, value);
    let names: Vec<_> = rest
        .iter()
        .filter(|v| !matches!(v, Value::Function(_)) && !v.is_null())
        .collect();
    match (kind, &names[..]) {
        (Kind::Join, _) => state(Key::Table, first),
        (Kind::Discriminator, _) => {
            state(Key::Column, first);
            (call.type_arguments.iter())
                .for_each(|ty| state(Key::Type, Value::of_type(ty.clone())));
            if let [own] = rest {
                set(
                    builder,
                    id,
                    Layer::Stated,
                    Key::DiscriminatorValue,
                    own.clone(),
                );
            }
            return Some(new);
        }
        (Kind::CompositeId | Kind::NaturalId, _) => {}
        _ if is_unnamed => state(Key::Unread, Value::bool(true)),
        (_, []) => {}
        (_, [column]) => state(Key::Column, (*column).clone()),
        _ => state(Key::Unread, Value::bool(true)),
    }
    if call.name == "HasManyToMany" {
        implied(builder, new, Kind::Link);
    }
    let value = builder.host.stated(new);
    configure(builder, rest, &value);
    if kind == Kind::Component && rest.is_empty() {
        fill_component(builder, new);
    }
    let is_key = matches!(
        builder.host.parts[id].kind,
        Kind::CompositeId | Kind::NaturalId
    );
    Some(if is_key && kind != Kind::CompositeId {
        id
    } else {
        new
    })
}

/// Runs the class that maps a component's type, if there is one.
pub fn fill_component(builder: &mut Builder<'_>, id: PartId) -> bool {
    let class = builder.host.parts[id].holder(builder.index);
    let mut maps = builder.host.map_classes.components.iter();
    let Some(&(map, _)) = maps.find(|(_, mapped)| Some(*mapped) == class) else {
        return false;
    };
    fill(builder, map, id);
    true
}

fn collection_call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    call: &PackageCall<'i>,
) -> Option<PartId> {
    let kind = match call.name {
        "ChildKeyColumn" => Kind::Link,
        "Element" => Kind::Element,
        "Component" => Kind::CompositeElement,
        "AsList" | "AsMap" | "AsArray" | "AsIndexedCollection" => Kind::Index,
        _ => return None,
    };
    Some(name_column(builder, id, kind, call))
}

/// A call such as `Element("Name", e => …)`, which goes on with the part that it was made on.
fn name_column<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    kind: Kind,
    call: &PackageCall<'i>,
) -> PartId {
    let inner = implied(builder, id, kind);
    let value = builder.host.stated(inner);
    for argument in &call.arguments {
        match (argument, selected(builder, argument)) {
            (Value::Function(_), None) => {
                configure(builder, std::slice::from_ref(argument), &value)
            }
            (_, Some(name)) => set(
                builder,
                inner,
                Layer::Stated,
                Key::Column,
                Value::text(name),
            ),
            (Value::Unknown, _) => set(builder, inner, Layer::Stated, Key::Column, Value::Unknown),
            _ => {}
        }
    }
    if let (Kind::Index, Some(ty)) = (kind, call.type_arguments.first()) {
        set(
            builder,
            inner,
            Layer::Stated,
            Key::Type,
            Value::of_type(ty.clone()),
        );
    }
    id
}

fn inline_subclass<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    call: &PackageCall<'i>,
) -> Option<PartId> {
    let class = call.type_arguments.first().and_then(Type::declared)?;
    let inheritance = match call.name {
        "SubClass" => Inheritance::Shared,
        _ => Inheritance::Joined,
    };
    let location = builder.index.location_at(call.scope, call.line);
    let style = builder.host.parts[id].style;
    let new = builder.host.add_class(class, inheritance, style, location);
    builder.host.parts[new].region = builder.region();
    if let [given, _] = &call.arguments[..] {
        let (part, key) = match inheritance {
            Inheritance::Shared => (new, Key::DiscriminatorValue),
            _ => (implied(builder, new, Kind::Key), Key::Column),
        };
        set(builder, part, Layer::Stated, key, given.clone());
    }
    let value = builder.host.stated(new);
    configure(builder, &call.arguments, &value);
    Some(id)
}

/// By a selector, by names, or by a test of each member.
fn ignore<'i>(builder: &mut Builder<'i>, id: PartId, call: &PackageCall<'i>) -> PartId {
    let (index, first) = (builder.index, call.argument(0));
    let class = builder.host.parts[id].class;
    let mut names: Vec<_> = call.arguments.iter().filter_map(text).collect();
    if call.name == "IgnoreProperty" {
        names.extend(selected(builder, &first));
    } else if matches!(first, Value::Function(_)) {
        for (member, _) in instance_members(index, class) {
            let reflected = Value::reflected(member.id, &index[class].own_type());
            let verdict = builder.invoke(&first, vec![reflected]).unwrap_or_default();
            names.extend((verdict.as_bool() == Some(true)).then(|| member.name.to_string()));
        }
    }
    for name in names {
        add(builder, id, Kind::Ignored, Some(name));
    }
    id
}
