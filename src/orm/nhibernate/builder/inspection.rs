//! What a convention can ask about a part and its member.

use super::part::{Key, Kind, Layer, PartId};
use super::{Builder, Handle, implied};
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::plurals;
use crate::orm::nhibernate::types;
use crate::orm::shared::members::{self, find_member};

/// The setting that an inspector's property of this name reads.
pub fn key_of(name: &str) -> Option<Key> {
    Some(match name {
        "TableName" => Key::Table,
        "Schema" => Key::Schema,
        "Length" => Key::Length,
        "Precision" => Key::Precision,
        "Scale" => Key::Scale,
        "Nullable" => Key::NotNull,
        "Formula" => Key::Formula,
        "Generator" => Key::Identity,
        "DiscriminatorValue" => Key::DiscriminatorValue,
        _ => return None,
    })
}

pub fn property<'i>(builder: &mut Builder<'i>, id: PartId, name: &str) -> Value<'i> {
    let index = builder.index;
    let part = &builder.host.parts[id];
    let (class, is_class) = (&index[part.class], matches!(part.kind, Kind::Class(_)));
    let own = types::element(index, part.class, &part.member);
    let setting = |key, default| {
        part.choices(key)
            .settled()
            .map_or(Value::Unknown, |v| v.cloned().unwrap_or(default))
    };
    let handle = match name {
        "EntityType" => return Value::Type(class.own_type()),
        "Type" if is_class => return Value::Type(class.own_type()),
        "Type" if builder.host.sees_enum_wrappers && index.is_enum(&own) => return Value::Unknown,
        "Type" => return setting(Key::Type, Value::of_type(own)),
        "Class" | "ChildType" => return Value::of_type(own),
        "Extends" => {
            let base = index
                .base_class(part.class)
                .map(|base| index[base].own_type());
            return Value::of_type(base.unwrap_or_default());
        }
        "Name" | "StringIdentifierForModel" if !is_class => return Value::text(&part.member),
        "TableName" if is_class => {
            return setting(Key::Table, Value::text(format!("`{}`", class.name)));
        }
        "Schema" => return setting(Key::Schema, Value::NULL),
        "Formula" if !part.has(Key::Formula) => return Value::NULL,
        "Property" | "Member" => Handle::Member(id),
        "Key" => Handle::Part(implied(builder, id, Kind::Key), Layer::Convention),
        "Relationship" | "Element" => {
            let kind = if name == "Element" {
                Kind::Element
            } else {
                Kind::Link
            };
            let inner = builder.host.child(id, kind);
            inner.map_or(Handle::Inert, |inner| {
                Handle::Part(inner, Layer::Convention)
            })
        }
        _ => return Value::Unknown,
    };
    builder.host.value(handle)
}

fn reflected<'i>(builder: &Builder<'i>, id: PartId) -> Value<'i> {
    let (index, part) = (builder.index, &builder.host.parts[id]);
    let Some((member, _)) = find_member(index, part.class, &part.member) else {
        return Value::Unknown;
    };
    members::reflected(index, part.class, &index[member])
}

pub fn member_property<'i>(builder: &mut Builder<'i>, id: PartId, name: &str) -> Value<'i> {
    let member = reflected(builder, id);
    match name {
        "Name" => Value::text(&builder.host.parts[id].member),
        "MemberInfo" | "LocalMember" => member,
        _ => builder.property(&member, name).unwrap_or_default(),
    }
}

pub fn member_call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let part = &builder.host.parts[id];
    (call.name == "ToColumnName").then(|| Value::text(&part.member))
}

/// The member's attribute of this type, or null.
pub fn attribute<'i>(builder: &mut Builder<'i>, id: PartId, wanted: &Type) -> Value<'i> {
    let (index, part) = (builder.index, &builder.host.parts[id]);
    let member = find_member(index, part.class, &part.member);
    let mut attributes = member
        .iter()
        .flat_map(|(member, _)| &index[*member].attributes);
    let found = attributes.find(|a| builder.attribute_is(a, wanted) == Some(true));
    found.map_or(Value::NULL, |found| builder.attribute(found))
}

/// The libraries' extension methods and helpers that maps and conventions use.
pub fn helper_call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let index = builder.index;
    if !index.extension_methods(call.name, call.scope).is_empty() {
        return None;
    }
    Some(match (&call.target, call.name) {
        (target, "Member") if target.is_symbol("Reveal") => call.argument(0),
        (Value::Type(_), "GetUnderlyingSystemType") => call.target.clone(),
        (Value::Type(ty), "IsEnum") if ty.external_name().is_none() => {
            Value::bool(index.is_enum(ty))
        }
        (Value::Type(ty), "IsNullableType") => Value::bool(matches!(ty, Type::Nullable(_))),
        (Value::Reflected(_), "GetPropertyOrFieldType") => {
            builder.property(&call.target, "PropertyType").ok()?
        }
        // `base.ShouldMap(…)`: only what the library would be shown is asked about.
        (Value::Object(_), "ShouldMap") => Value::bool(true),
        (target, "Pluralize") => {
            let first = call.argument(0);
            let all = plurals(target.as_text().or(first.as_text())?);
            let likeliest = all.first()?.clone();
            builder.host.plurals.insert(likeliest.clone(), all);
            Value::text(likeliest)
        }
        _ => return None,
    })
}
