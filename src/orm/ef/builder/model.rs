//! Calls on the model as a whole: naming entities, and conventions.

use super::configurations::{apply, apply_assembly, apply_visible};
use super::{Builder, Handle, Library, configure_or_return, property};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Constant, Type};
use crate::orm::ef::draft::PropertyDraft;

pub(super) fn call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let in_doubt = builder.in_doubt();
    let library = &mut builder.host;
    let class = call.subject_type().and_then(Type::declared);
    match call.name {
        "Entity" | "ComplexType" | "RegisterEntityType" | "AddEntityType" => {
            let entity = match call.type_arguments.first() {
                Some(ty) => library.entity(Some(ty)),
                None => scanned(library, call, in_doubt),
            };
            if call.name == "ComplexType" {
                library.draft.owned_classes.extend(class);
            }
            return Some(configure_or_return(builder, call, 0, entity));
        }
        "SharedTypeEntity" | "HasSequence" | "HasDbFunction" => {
            return Some(library.value(Handle::Inert));
        }
        "Ignore" | "IgnoreAny" if !in_doubt => library.draft.ignored_classes.extend(class),
        "Owned" | "ComplexProperties" => library.draft.owned_classes.extend(class),
        "HasDefaultSchema" | "SetDefaultSchema" => {
            library.draft.default_schema = call.argument(0).as_text().map(str::to_owned);
        }
        "Properties" => return Some(bulk_rule(builder, call)),
        "Types" => {
            let ty = call.type_arguments.first().cloned();
            return Some(library.value(Handle::EachType(ty.unwrap_or_default())));
        }
        "ApplyConfiguration" => apply(builder, &call.argument(0), call.scope),
        "ApplyConfigurationsFromAssembly" => apply_assembly(builder, call),
        "GetEntityTypes" => {
            let live = library.draft.discover().into_iter();
            let types: Vec<_> = live.map(|id| library.value(Handle::Type(id))).collect();
            return Some(builder.list_of(types));
        }
        "FindEntityType" => {
            let id = library.draft.find(call.subject_type()?)?;
            return Some(library.value(Handle::Type(id)));
        }
        _ => return None,
    }
    Some(call.target.clone())
}

/// `Entity(type)` or `Entity("Full.Name")`.
fn scanned<'i>(library: &mut Library<'i>, call: &PackageCall<'i>, in_doubt: bool) -> Value<'i> {
    let index = library.draft.index;
    let ty = match call.argument(0) {
        Value::Type(ty) => ty,
        Value::Constant(Constant::Text(name)) => {
            let mut known = library.draft.types.iter().map(|draft| &draft.ty);
            let known =
                known.find(|ty| ty.declared().is_some_and(|id| index[id].full_name == name));
            known
                .cloned()
                .unwrap_or_else(|| index.resolve_name(&name, call.scope))
        }
        _ => return Value::Unknown,
    };
    let id = library.draft.scanned_entity(&ty, in_doubt);
    library.value(id.map_or(Handle::Inert, Handle::Type))
}

fn bulk_rule<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Value<'i> {
    let Some(ty) = call.subject_type().map(Type::without_nullable) else {
        return Value::Unknown;
    };
    let rules = &mut builder.host.draft.bulk;
    let position = rules
        .iter()
        .position(|(known, _)| known == ty)
        .unwrap_or_else(|| {
            rules.push((ty.clone(), PropertyDraft::default()));
            rules.len() - 1
        });
    let rule = builder.host.value(Handle::Bulk(position));
    configure_or_return(builder, call, 0, rule)
}

/// A call on something that is not known to be one of the library's objects.
pub(super) fn unattached_call<'i>(
    builder: &mut Builder<'i>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let passes_model = |builder: &mut Builder<'i>| {
        let target = builder.host.target(&call.argument(0));
        matches!(target, Some(Handle::Model | Handle::Configurations))
    };
    match call.name {
        "IsSqlServer" | "IsRelational" => Some(Value::bool(true)),
        "IsNpgsql" | "IsSqlite" | "IsMySql" | "IsOracle" | "IsCosmos" | "IsInMemory" => {
            Some(Value::bool(false))
        }
        _ if call.target.is_known() => None,
        // `ApplyConfiguration`, found by reflection.
        "Invoke" if passes_model(builder) => {
            apply_visible(builder, call.scope);
            Some(Value::Unknown)
        }
        _ => {
            let stray = property::conversion(builder, call)?;
            builder.host.draft.strays.push(stray);
            Some(Value::Unknown)
        }
    }
}

pub(super) fn conventions_call<'i>(
    builder: &mut Builder<'i>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match (call.name, call.subject_type().and_then(Type::external_name)) {
        ("Remove", Some("PluralizingTableNameConvention" | "TableNameFromDbSetConvention")) => {
            builder.host.draft.conventional_tables = false;
        }
        ("Add", _) => {
            let convention = builder
                .invoke(&call.argument(0), vec![Value::Unknown])
                .ok()?;
            builder.host.conventions.push(convention);
        }
        _ => return None,
    }
    Some(call.target.clone())
}

/// EF6's `Types().Configure(…)`. Explicit configuration beats it, so what it sets is only possible.
pub(super) fn each_type_call<'i>(
    builder: &mut Builder<'i>,
    ty: &Type,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    if call.name != "Configure" {
        return None;
    }
    for id in builder.host.draft.discover() {
        let fits = builder
            .index
            .is_assignable(ty, &builder.host.draft.types[id].ty);
        if fits != Some(false) && builder.host.draft.types[id].owner.is_none() {
            let entity = builder.host.value(Handle::Type(id));
            let _ = builder.doubtfully(|b| b.invoke(&call.argument(0), vec![entity]));
        }
    }
    Some(Value::Unknown)
}
