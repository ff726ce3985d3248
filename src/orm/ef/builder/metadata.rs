//! Answers the questions that a loop over the model asks of entity types and properties.

use super::{Builder, Handle, facets};
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::DraftId;
use crate::orm::ef::discovery::Role;

pub(super) fn property<'i>(
    builder: &mut Builder<'i>,
    handle: Handle,
    name: &str,
) -> Option<Value<'i>> {
    let (index, draft) = (builder.index, &builder.host.draft);
    Some(match (handle, name) {
        (Handle::Type(id), "ClrType") => Value::Type(draft.types[id].ty.clone()),
        (Handle::Type(id), "Name") => {
            let shared = draft.types[id].shared_name.as_ref();
            Value::text(shared.unwrap_or(&index[draft.class(id)].full_name))
        }
        (Handle::Type(id), "IsPropertyBag") => Value::bool(draft.is_classless(id)),
        (Handle::Type(id), "HasSharedClrType") => {
            Value::bool(draft.types[id].shared_name.is_some())
        }
        (Handle::Type(id), "BaseType") => match draft.lineage(id).get(1) {
            Some(base) => builder.host.value(Handle::Type(*base)),
            None => Value::NULL,
        },
        (Handle::Property(_, property), "Name") => Value::text(property),
        (Handle::Property(id, property), "ClrType") => {
            Value::of_type(draft.property_type(id, &property))
        }
        (Handle::Property(id, property), "PropertyInfo" | "ClrPropertyInfo") => {
            match draft.member(id, &property) {
                Some((member, _)) if member.is_property() => {
                    Value::reflected(member.id, &draft.types[id].ty)
                }
                _ => Value::NULL,
            }
        }
        (Handle::Property(id, _), "DeclaringEntityType" | "DeclaringType") => {
            builder.host.value(Handle::Type(id))
        }
        _ => return None,
    })
}

pub(super) fn type_call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let draft = &mut builder.host.draft;
    Some(match call.name {
        "DisplayName" | "ShortName" => Value::text(draft.entity_name(id)),
        "GetDefaultTableName" if draft.root(id) == id => Value::text(draft.entity_name(id)),
        "IsOwned" => Value::bool(draft.types[id].owner.is_some()),
        "GetRootType" => {
            let root = draft.root(id);
            builder.host.value(Handle::Type(root))
        }
        "GetTableName" => {
            let settled = &draft.types[draft.table_owner(id)].table;
            let name = draft.tables(id).into_iter().next();
            match name.filter(|_| settled.possible.is_empty() && !settled.unknown) {
                Some(table) => Value::text(table.name),
                None => Value::Unknown,
            }
        }
        "GetProperties" | "GetDeclaredProperties" => {
            let properties = properties(builder, id, call.name == "GetProperties");
            builder.list_of(properties.into_iter().map(|(_, handle)| handle))
        }
        "FindProperty" | "GetProperty" => {
            let wanted = super::selected_name(builder, &call.argument(0))?;
            let mut properties = properties(builder, id, true).into_iter();
            properties
                .find(|(name, _)| *name == wanted)
                .map_or(Value::NULL, |(_, handle)| handle)
        }
        _ => return None,
    })
}

/// Each by the type that declares it, so that an inherited one is the same property.
fn properties<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    inherited: bool,
) -> Vec<(String, Value<'i>)> {
    let library = &mut builder.host;
    let members = library.draft.members(id).into_iter();
    let columns = members.filter(|mapped| mapped.role == Role::Column);
    let handles = columns.filter_map(|mapped| {
        let home = library.draft.home(id, &mapped.name);
        let handle = library.value(Handle::Property(home, mapped.name.clone()));
        (inherited || home == id).then_some((mapped.name, handle))
    });
    handles.collect()
}

pub(super) fn property_call<'i>(
    builder: &Builder<'i>,
    id: DraftId,
    name: &str,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let draft = &builder.host.draft;
    Some(match call.name {
        "GetColumnName" | "GetColumnBaseName" => {
            let configured = draft.configuration(id, name);
            let settled = configured.column.possible.is_empty() && !configured.column.unknown;
            let column = draft.columns(id, name, &configured).into_iter().next();
            column
                .filter(|_| settled)
                .map_or(Value::Unknown, Value::text)
        }
        "GetValueConverter" | "GetProviderClrType" => {
            let mut configured = draft.configuration(id, name);
            configured.fill_from(&draft.bulk_rules(&draft.property_type(id, name)));
            if configured.conversions.is_set() {
                Value::Unknown
            } else {
                Value::NULL
            }
        }
        "IsPrimaryKey" => Value::bool(draft.key(id).iter().any(|part| part == name)),
        "IsShadowProperty" => Value::bool(draft.member(id, name).is_none()),
        question if question.starts_with("Get") => {
            facets::answer(&draft.facets(id, name), question)?
        }
        _ => return None,
    })
}
