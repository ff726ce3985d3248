//! Notes the calls that may leave the tables other than they are read.

use super::{Builder, Handle, facets, location};
use crate::csharp::eval::{PackageCall, Value};
use crate::model::is_among;
use crate::orm::ef::DraftId;

/// Beside the facets, what decides which tables and columns there are.
const SHAPING: &str = "ToTable ToView SetTableName SetSchema HasDefaultSchema HasColumnName \
    SetColumnName Ignore HasKey HasNoKey HasOne HasMany HasRequired HasOptional HasForeignKey \
    MapKey MapLeftKey MapRightKey OwnsOne OwnsMany ComplexProperty ToJson HasDiscriminator";

/// What the library itself offers on the model's builder, beside `Has…`, `Set…` and questions.
const ON_THE_MODEL: &str = "UseCollation UseIdentityColumns UseHiLo UseKeySequences Query \
    UsePropertyAccessMode ForSqlServerUseIdentityColumns ForSqlServerUseSequenceHiLo \
    DefaultTypeMapping IgnoreAny Ignore RemoveEntityType AddAnnotation ToString";

/// How the library's methods on an entity start, and those of ABP that its declarations cover.
const ON_AN_ENTITY: &str = "Has Set Get Find Use With Ignore Is ForSqlServer InsertUsing UpdateUsing \
    DeleteUsing MapToStoredProcedures ToQuery ToString Equals AddIndex AddAnnotation Remove \
    ConfigureByConvention ApplyObjectExtensionMappings";

pub(super) fn note<'i>(builder: &mut Builder<'i>, handle: Option<&Handle>, call: &PackageCall<'i>) {
    let subject = match handle {
        Some(
            Handle::Type(id) | Handle::Table(id) | Handle::Fragment(id) | Handle::Property(id, _),
        ) => Some(*id),
        Some(Handle::Relationship(at)) => builder.host.draft.relationships.get(*at).map(|r| r.from),
        Some(Handle::Model | Handle::Bulk(_)) => None,
        None if !call.target.is_known() => None,
        _ => return,
    };
    if let Some(at) = ["SetTableName", "SetColumnName"]
        .iter()
        .position(|name| *name == call.name)
    {
        builder.host.draft.renaming_loops[at] = Some(location(builder, call));
    }
    let is_shaping = is_among(SHAPING, call.name);
    let cause = match () {
        // Before version 3, these lead to settings that are assigned and not called.
        () if handle.is_some() && matches!(call.name, "Relational" | "SqlServer") => {
            format!("`{}()` is not followed", call.name)
        }
        () if !is_shaping && facets::stated(call).is_none() => return,
        () if handle.is_none() && call.arguments.is_empty() => return,
        () if handle.is_none() => {
            "configuration is applied to something that is not known".to_owned()
        }
        () if builder.in_doubt() => {
            "configuration runs under a condition that is not known".to_owned()
        }
        () if is_shaping && !call.arguments.iter().all(Value::is_known) => {
            format!("an argument of `{}` is not known", call.name)
        }
        () => return,
    };
    let location = location(builder, call);
    builder.host.draft.doubt(subject, location, cause);
}

/// A package's method that is given the model, such as `UseOpenIddict`, may add any tables.
pub(super) fn note_package_method<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) {
    let is_the_librarys = is_among(ON_THE_MODEL, call.name)
        || ["Has", "Set", "Get", "Find", "ThrowIf"]
            .iter()
            .any(|verb| call.name.starts_with(verb))
        || matches!(call.name, "OnModelCreating" | "ConfigureConventions")
        || matches!(&call.target, Value::Symbol(class) if class.contains("Guard") || &**class == "Check");
    if !is_the_librarys
        && builder
            .index
            .extension_methods(call.name, call.scope)
            .is_empty()
    {
        let cause = format!("a package's `{}` is given the model", call.name);
        let location = location(builder, call);
        builder.host.draft.doubt(None, location, cause);
    }
}

/// The same for a package's method on an entity. It gives no result.
pub(super) fn note_entity_method<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let is_the_librarys = ON_AN_ENTITY
        .split(' ')
        .any(|start| call.name.starts_with(start))
        && call.name != "IsMultiTenant";
    if !is_the_librarys
        && builder
            .index
            .extension_methods(call.name, call.scope)
            .is_empty()
    {
        let cause = format!("a package's `{}` is given an entity", call.name);
        let location = location(builder, call);
        let draft = &mut builder.host.draft;
        draft.types[id].table.unknown |= call.name.ends_with("Table");
        draft.doubt(Some(id), location, cause);
    }
    None
}
