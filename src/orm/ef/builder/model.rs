//! Calls on the model as a whole: naming entities, and conventions.

use super::configurations::{apply, apply_assembly, apply_visible};
use super::{
    Builder, Handle, Library, configure_or_return, conversions, create_model, doubts, location,
    rules,
};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Constant, Primitive, Type};
use crate::orm::ef::context::Version;
use crate::orm::ef::draft::PropertyDraft;

pub(super) fn call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let in_doubt = builder.in_doubt();
    let place = location(builder, call);
    let library = &mut builder.host;
    let is_ef6 = library.draft.context.version == Version::Six;
    let class = call.subject_type().and_then(Type::declared);
    match call.name {
        "Entity" | "ComplexType" | "RegisterEntityType" | "AddEntityType" => {
            (call.subject_type().iter())
                .for_each(|ty| library.draft.doubt_unresolved(ty, place.clone()));
            if call.subject_type().is_none() && !call.argument(0).is_known() {
                library.draft.doubt(
                    None,
                    place,
                    "the class of an entity is not known".to_owned(),
                );
            }
            let entity = match call.type_arguments.first() {
                Some(ty) => library.entity(Some(ty)),
                None => scanned(library, call, in_doubt),
            };
            if call.name == "ComplexType" {
                library.draft.owned_classes.extend(class);
            }
            return Some(configure_or_return(builder, call, 0, entity));
        }
        "SharedTypeEntity" => {
            let ty = call.type_arguments.first().cloned().unwrap_or_default();
            let id = library
                .draft
                .shared_entity(&ty, call.argument(0).as_text()?.to_owned())?;
            let entity = library.value(Handle::Type(id));
            return Some(configure_or_return(builder, call, 0, entity));
        }
        "HasSequence" | "HasDbFunction" | "DefaultTypeMapping" | "Query" => {
            return Some(library.value(Handle::Inert));
        }
        "UseHiLo" | "UseKeySequences" | "ForSqlServerUseSequenceHiLo" => {
            library.draft.uses_sequences = true;
        }
        "Ignore" | "IgnoreAny" if !in_doubt => library.draft.ignored_classes.extend(class),
        "Owned" => library.draft.owned_classes.extend(class),
        "ComplexProperties" => {
            library.draft.owned_classes.extend(class);
            library.draft.complex_classes.extend(class);
        }
        "HasDefaultSchema" | "SetDefaultSchema" => {
            library.draft.default_schema = call.argument(0).as_text().map(str::to_owned);
        }
        "Properties" if !is_ef6 => return Some(bulk_rule(builder, call)),
        "Properties" | "Types" => return Some(rules::start(builder, call)),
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
        _ => {
            doubts::note_package_method(builder, call);
            return None;
        }
    }
    Some(call.target.clone())
}

/// `Entity(type)` or `Entity("Full.Name")`.
fn scanned<'i>(library: &mut Library<'i>, call: &PackageCall<'i>, in_doubt: bool) -> Value<'i> {
    let index = library.draft.index;
    let ty = match call.argument(0) {
        name if let Some(id) = name
            .as_text()
            .and_then(|name| library.draft.find_shared(name)) =>
        {
            return library.value(Handle::Type(id));
        }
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
    let Some(ty) = call.subject_type() else {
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
        // A customizer's base class runs the context's own configuration.
        "Customize" if passes_model(builder) => {
            create_model(builder);
            Some(Value::Unknown)
        }
        "Mentions" if builder.index.is_in_package(call.scope) => Some(mentions(builder, call)),
        name if name != "Invoke" && passes_model(builder) => {
            doubts::note_package_method(builder, call);
            None
        }
        _ if call.target.is_known() => None,
        // `ApplyConfiguration`, found by reflection.
        "Invoke" if passes_model(builder) => {
            apply_visible(builder, call.scope);
            Some(Value::Unknown)
        }
        _ => {
            let stray = conversions::set_by(builder, call)?;
            builder.host.draft.strays.push(stray);
            Some(Value::Unknown)
        }
    }
}

/// How a package's declarations ask whether some member of the application has all these words.
fn mentions<'i>(builder: &Builder<'i>, call: &PackageCall<'i>) -> Value<'i> {
    let words = call.arguments.iter().filter_map(Value::as_text);
    let shared = words
        .map(|word| builder.index.mentioning(word))
        .reduce(|mut members, others| {
            members.retain(|member| others.contains(member));
            members
        });
    Value::bool(shared.is_some_and(|members| !members.is_empty()))
}

pub(super) fn conventions_call<'i>(
    builder: &mut Builder<'i>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match (call.name, call.subject_type().and_then(Type::external_name)) {
        ("Remove", Some("PluralizingTableNameConvention" | "TableNameFromDbSetConvention")) => {
            builder.host.draft.conventional_tables = false;
        }
        ("Add" | "AddBefore" | "AddAfter", _)
            if builder.host.draft.context.version == Version::Six =>
        {
            add_ef6_convention(builder, call);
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

/// A class that derives from `Convention` states its rules as it is constructed.
fn add_ef6_convention<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) {
    let convention = match (call.arguments.first(), call.type_arguments.first()) {
        (None, Some(ty)) => builder.instantiate(ty.clone()).unwrap_or_default(),
        _ => call.argument(0),
    };
    let Value::Object(object) = &convention else {
        return;
    };
    let (index, place) = (builder.index, location(builder, call));
    let draft = &mut builder.host.draft;
    if object.ty.external_name() == Some("DecimalPropertyConvention") {
        let digits = |position| match object.package_argument(position) {
            Value::Constant(constant) => constant.as_integer(),
            _ => None,
        };
        let mut rule = PropertyDraft::default();
        (rule.weak_facets.precision, rule.weak_facets.scale) = (digits(0), digits(1));
        draft.bulk.push((Type::Primitive(Primitive::Decimal), rule));
    } else if let Some(class) = object.ty.declared()
        && index.external_ancestor(&object.ty, "Convention").is_none()
    {
        draft.doubt(
            None,
            place,
            format!("the convention {} is not run", index[class].name),
        );
    }
}
