//! Calls on the builder of one property, of its elements, or of every property of a type.

use super::{Builder, Handle, configure_or_return, conversions, facets, metadata};
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::naming::Force;

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    handle: &Handle,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    if let Handle::Property(id, name) = handle {
        if matches!(call.name, "ElementType" | "GetElementType") {
            let element = builder.host.value(Handle::Element(*id, name.clone()));
            return Some(configure_or_return(builder, call, 0, element));
        }
        if let Some(answer) = metadata::property_call(builder, *id, name, call) {
            return Some(answer);
        }
    }
    if let (Handle::Property(id, name), "IsKey") = (handle, call.name) {
        let key = &mut builder.host.draft.types[*id].key;
        key.extend(key.is_empty().then(|| name.clone()));
    }
    let is_setting = ["ColumnName", "Comment", "JsonPropertyName"]
        .iter()
        .any(|s| call.name.ends_with(s));
    let (conversion, facets) = (conversions::set_by(builder, call), facets::stated(call));
    if conversion.is_none() && facets.is_none() && (!is_setting || call.name.starts_with("Get")) {
        return None;
    }
    let force = super::force(builder, call);
    let in_doubt = force != Force::Certain;
    let draft = &mut builder.host.draft;
    let property = match handle {
        Handle::Bulk(position) => &mut draft.bulk[*position].1,
        Handle::Property(id, name) | Handle::Element(id, name) => draft.types[*id].property(name),
        _ => return None,
    };
    let text = call.argument(0).as_text().map(str::to_owned);
    match (conversion, handle) {
        (Some(conversion), Handle::Element(..)) => {
            property.element_conversions.set(conversion, in_doubt)
        }
        (Some(conversion), _) => property.conversions.set(conversion, in_doubt),
        _ if call.name.ends_with("ColumnName") => property.column.set(&call.argument(0), force),
        _ if call.name.ends_with("JsonPropertyName") => {
            property.json_name = Some(text.filter(|_| !in_doubt));
        }
        _ if call.name.ends_with("Comment") => property.comment = text,
        (_, Handle::Element(..)) => {}
        _ => {
            let own = if in_doubt {
                &mut property.weak_facets
            } else {
                &mut property.facets
            };
            let earlier = std::mem::replace(own, facets?);
            own.fill_from(&earlier);
        }
    }
    Some(call.target.clone())
}
