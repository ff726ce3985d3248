//! Calls on the builder of an entity's table.

use super::{Builder, Handle, configure_or_return, entity, selected_name};
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::DraftId;

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let is_on = call.argument(0).as_bool() != Some(false);
    let draft = &mut builder.host.draft.types[id];
    match call.name {
        "Property" => {
            let name = selected_name(builder, call.arguments.last()?)?;
            return Some(builder.host.value(Handle::Column(id, name)));
        }
        "ExcludeFromMigrations" => draft.is_borrowed = is_on,
        "IsTemporal" => {
            draft.period = is_on.then(|| ["PeriodStart", "PeriodEnd"].map(str::to_owned));
            configure_or_return(builder, call, 0, call.target.clone());
        }
        "HasPeriodStart" | "HasPeriodEnd" => {
            let name = call.argument(0).as_text()?.to_owned();
            draft.period.as_mut()?[usize::from(call.name == "HasPeriodEnd")].clone_from(&name);
            draft.property(&name).ty = Type::named("DateTime", Vec::new());
            return Some(builder.host.value(Handle::Property(id, name)));
        }
        _ => return entity::call(builder, id, call),
    }
    Some(call.target.clone())
}

/// A name that is given to a column here holds for this table alone.
pub(super) fn column_call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    property: &str,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let name = call
        .argument(0)
        .as_text()
        .filter(|_| call.name == "HasColumnName")?
        .to_owned();
    builder.host.draft.types[id]
        .renamed
        .push((property.to_owned(), name));
    Some(call.target.clone())
}
