//! Calls on the builder of an entity, an owned type or a complex type.

use super::{
    Builder, Handle, configure_or_return, discriminator, indexes, location, selected_name,
    selected_names, selected_path, trees,
};
use crate::csharp::Type;
use crate::csharp::eval::{Item, PackageCall, Value};
use crate::orm::ef::DraftId;
use crate::orm::ef::draft::{Ownership, Strategy};
use crate::orm::ef::naming::Force;
use crate::orm::{QueryFilter, TableName};

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match call.name {
        "Property" | "PrimitiveCollection" | "IndexerProperty" => {
            return Some(property(builder, id, call));
        }
        "OwnsOne" | "OwnsMany" | "ComplexProperty" | "ComplexCollection" => {
            return Some(owned(builder, id, call));
        }
        "HasDiscriminator" => return Some(discriminator::start(builder, id, call)),
        "HasKey" => {
            let key = selected_names(builder, &call.arguments);
            let draft = &mut builder.host.draft;
            // Being in the key maps a private or getter-only member.
            for name in &key {
                if draft.member(id, name).is_some() {
                    draft.types[id].property(name);
                }
            }
            if !builder.host.yields || draft.types[id].key.is_empty() {
                (draft.types[id].key, draft.types[id].keyless) = (key, false);
            }
            // EF6 returns the entity's builder, and nothing that matters follows in EF Core.
        }
        "HasIndex" | "HasAlternateKey" => return Some(indexes::start(builder, id, call)),
        "Navigation" => {
            let name = selected_name(builder, &call.argument(0));
            return Some(
                builder
                    .host
                    .value(name.map_or(Handle::Inert, |name| Handle::Navigation(id, name))),
            );
        }
        // Said of a complex property.
        "IsRequired" => {
            let ownership = builder.host.draft.types[id].owner.clone()?;
            return navigation_call(builder, ownership.owner, &ownership.navigation, call);
        }
        "ToTable" | "SetTableName" => to_table(builder, id, call),
        "Map" | "SplitToTable" => fragment(builder, id, call),
        "Ignore" if !builder.in_doubt() => {
            let name = selected_name(builder, &call.argument(0))?;
            builder.host.draft.types[id].ignored.push(name);
        }
        "HasQueryFilter" | "SetQueryFilter" => filter(builder, id, call),
        "HasData" => {
            let certain = !builder.in_doubt();
            let rows = call.arguments.iter().flat_map(|argument| match argument {
                Value::Object(_) => vec![Item::certain(argument.clone())],
                _ => argument.items(),
            });
            builder.host.draft.types[id]
                .seeds
                .extend(rows.map(|row| Item {
                    certain: certain && row.certain,
                    ..row
                }));
        }
        "HasBaseType" if call.argument(0).is_null() => builder.host.draft.types[id].is_root = true,
        "HasBaseType" => drop(builder.host.entity(call.subject_type())),
        _ => setting(builder, id, call)?,
    }
    Some(call.target.clone())
}

pub(super) fn navigation_call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    name: &str,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let required =
        (call.name == "IsRequired").then(|| call.argument(0).as_bool() != Some(false))?;
    builder.host.draft.types[id]
        .required_navigations
        .push((name.to_owned(), required));
    Some(call.target.clone())
}

/// A call that only records its arguments.
fn setting<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) -> Option<()> {
    let draft = &mut builder.host.draft.types[id];
    let text = call.argument(0).as_text().map(str::to_owned);
    match call.name {
        "ToView" if call.argument(0).is_null() => draft.tableless = !draft.table.is_set(),
        "ToView" if !call.argument(0).is_known() => draft.table.unknown = true,
        "ToView" | "SetViewName" => draft.view = table_name(call),
        "ToSqlQuery" | "ToFunction" => draft.tableless = !draft.table.is_set(),
        "ToJson" => (draft.json, draft.json_column) = (true, text),
        "HasJsonPropertyName" | "SetJsonPropertyName" => draft.json_name = Some(text),
        "HasNoKey" => draft.keyless = true,
        "HasCheckConstraint" => draft
            .checks
            .extend(call.argument(1).as_text().map(str::to_owned)),
        "SetSchema" => draft.schema = text,
        "HasComment" | "SetComment" => draft.comment = text,
        "UseTphMappingStrategy" => draft.strategy = Some(Strategy::Hierarchy),
        "UseTptMappingStrategy" => draft.strategy = Some(Strategy::Type),
        "UseTpcMappingStrategy" | "MapInheritedProperties" => {
            draft.strategy = Some(Strategy::ConcreteType);
        }
        _ => return None,
    }
    Some(())
}

fn table_name(call: &PackageCall<'_>) -> Option<TableName> {
    let name = name_argument(call)?.as_text()?;
    Some(TableName::new(schema_name(call), name))
}

fn name_argument<'c, 'i>(call: &'c PackageCall<'i>) -> Option<&'c Value<'i>> {
    let name = call.named_argument(0, "name");
    name.or(call.named_argument(0, "tableName"))
}

fn schema_name(call: &PackageCall<'_>) -> Option<String> {
    let schema = call
        .named_argument(1, "schema")
        .or(call.named_argument(1, "schemaName"));
    schema?.as_text().map(str::to_owned)
}

fn to_table<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) {
    let force = super::force(builder, call);
    let draft = &mut builder.host.draft.types[id];
    match name_argument(call) {
        None | Some(Value::Function(_)) => {}
        Some(name) if name.is_null() => draft.tableless |= force == Force::Certain,
        Some(name) => draft.table.set(name, force),
    }
    draft.schema = schema_name(call).or(draft.schema.take());
    let table = builder.host.value(Handle::Table(id));
    configure_or_return(builder, call, 0, table);
}

/// EF6's `x => x.Address.City` reaches into a complex type.
fn property<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) -> Value<'i> {
    let selector = call.arguments.last().cloned().unwrap_or_default();
    let (Some(mut path), location) = (selected_path(builder, &selector), location(builder, call))
    else {
        return Value::Unknown;
    };
    let name = path.pop().unwrap_or_default();
    let owner = path.into_iter().try_fold(id, |owner, navigation| {
        own(builder, owner, navigation, None, false)
    });
    let Some(owner) = owner else {
        return Value::Unknown;
    };
    let property = builder.host.draft.types[owner].property(&name);
    property.location.get_or_insert(location);
    if let Some(ty) = call.subject_type() {
        property.ty = ty.clone();
    }
    builder.host.value(Handle::Property(owner, name))
}

fn owned<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) -> Value<'i> {
    let mut arguments = call.arguments.iter().enumerate();
    let selector = arguments.find(|(_, argument)| argument.as_type().is_none());
    let Some((position, selector)) = selector else {
        return Value::Unknown;
    };
    let many = matches!(call.name, "OwnsMany" | "ComplexCollection");
    let name = selected_name(builder, selector);
    let owned = name.and_then(|name| own(builder, id, name, call.subject_type(), many));
    let draft = &mut builder.host.draft;
    if let Some(owned) = owned {
        draft.types[owned].json |= call.name == "ComplexCollection";
        if call.name.starts_with("Owns") {
            draft.owned_classes.push(draft.class(owned));
        } else {
            draft.complex_classes.push(draft.class(owned));
        }
    }
    let owned = builder
        .host
        .value(owned.map_or(Handle::Inert, Handle::Type));
    configure_or_return(builder, call, position + 1, owned)
}

fn own(
    builder: &mut Builder<'_>,
    owner: DraftId,
    navigation: String,
    stated: Option<&Type>,
    many: bool,
) -> Option<DraftId> {
    let draft = &mut builder.host.draft;
    let declared = draft
        .member(owner, &navigation)
        .map(|(_, ty)| draft.collection_element(&ty).unwrap_or(ty));
    let ownership = Ownership {
        owner,
        navigation,
        many,
    };
    draft.owned(stated.or(declared.as_ref())?, ownership)
}

fn filter<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) {
    let name = call.argument(0).as_text().unwrap_or_default().to_owned();
    let condition = call.arguments.last().cloned().unwrap_or_default();
    let filter = QueryFilter {
        condition: trees::condition(builder, &condition),
        certain: !builder.in_doubt(),
        location: location(builder, call),
    };
    let filters = &mut builder.host.draft.types[id].filters;
    // A filter replaces the earlier one of the same name.
    filters.retain(|(other, _)| *other != name || !filter.certain);
    if !condition.is_null() {
        filters.push((name, filter));
    }
}

/// `SplitToTable` and EF6's `Map`. The properties named inside move to the table; with none
/// named, the whole type does.
fn fragment<'i>(builder: &mut Builder<'i>, id: DraftId, call: &PackageCall<'i>) {
    let derived = call
        .type_arguments
        .first()
        .and_then(|ty| builder.host.draft.named_entity(ty));
    let id = derived.unwrap_or(id);
    let earlier = std::mem::take(&mut builder.host.draft.types[id].table);
    let inner = builder.host.value(Handle::Fragment(id));
    configure_or_return(builder, call, 0, inner);
    let moved = std::mem::take(&mut builder.host.fragment);
    let draft = &mut builder.host.draft.types[id];
    let mapped = draft
        .table
        .certain
        .clone()
        .map(|name| TableName::new(draft.schema.clone(), name));
    let table = table_name(call).or(mapped);
    for name in &moved {
        draft.property(name).table.clone_from(&table);
    }
    let moves_only_some = !moved.is_empty() && earlier.is_set();
    if !draft.table.is_set() || moves_only_some {
        draft.table = earlier;
    }
}

pub(super) fn fragment_call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match call.name {
        "Property" | "Properties" => {
            let names = selected_names(builder, &call.arguments);
            builder.host.fragment.extend(names);
            (call.name == "Property").then(|| property(builder, id, call))
        }
        "Requires" if call.argument(0).as_text().is_some() => {
            Some(discriminator::start(builder, id, call))
        }
        "Requires" => Some(builder.host.value(Handle::Inert)),
        _ => self::call(builder, id, call),
    }
}
