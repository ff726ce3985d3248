//! `HasIndex` and `HasAlternateKey`, and the calls on the builder that they return.

use super::{Builder, Handle, selected_names};
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::DraftId;
use crate::orm::ef::draft::IndexDraft;

pub(super) fn start<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Value<'i> {
    let properties = selected_names(builder, &call.arguments);
    let is_key = call.name == "HasAlternateKey";
    let indexes = &mut builder.host.draft.types[id].indexes;
    indexes.push(IndexDraft {
        properties,
        is_key,
        ..IndexDraft::default()
    });
    let handle = Handle::Index(id, indexes.len() - 1);
    builder.host.value(handle)
}

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    position: usize,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let is_on = call.arguments.is_empty() || call.argument(0).as_bool() == Some(true);
    let is_certain = !builder.in_doubt();
    let index = &mut builder.host.draft.types[id].indexes[position];
    match call.name {
        "IsUnique" => index.is_unique = is_on && is_certain,
        "HasFilter" => index.is_filtered = Some(!call.argument(0).is_null()),
        _ => return None,
    }
    Some(call.target.clone())
}
