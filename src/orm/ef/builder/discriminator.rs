//! `HasDiscriminator`, and the calls on the builder that it returns.

use super::{Builder, Handle, selected_name};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Constant, Type};
use crate::orm::ef::DraftId;
use crate::orm::ef::context::Version;
use crate::orm::ef::draft::DEFAULT_DISCRIMINATOR;

pub(super) fn start<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Value<'i> {
    let stated = call
        .type_arguments
        .first()
        .or_else(|| call.arguments.get(1)?.as_type());
    let name = match call.arguments.first() {
        Some(selector) => selected_name(builder, selector),
        None => Some(DEFAULT_DISCRIMINATOR.to_owned()),
    };
    let Some(name) = name else {
        return builder.host.value(Handle::Inert);
    };
    let draft = &mut builder.host.draft;
    let root = draft.root(id);
    if !call.arguments.is_empty() || draft.types[root].discriminator.is_none() {
        draft.types[root].property(&name).ty = stated.cloned().unwrap_or(Type::STRING);
        draft.types[root].discriminator = Some(name);
    }
    builder.host.value(Handle::Discriminator(id))
}

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let in_doubt = builder.in_doubt();
    let draft = &mut builder.host.draft;
    let root = draft.root(id);
    match call.name {
        "IsComplete" => {
            draft.types[root].discriminator_is_open = call.argument(0).as_bool() == Some(false)
        }
        "HasValue" => {
            let subject = match (call.subject_type(), call.arguments.len()) {
                (Some(ty), _) => draft.named_entity(ty),
                (None, count) => (count == 1).then_some(id),
            };
            let constant = call.syntax.arguments.last()?.value.member();
            let value = call.arguments.last().filter(|_| !in_doubt).cloned();
            // EF6's column takes its type from the values.
            if let (Some(Value::Constant(Constant::Integer(_, ty))), Version::Six) =
                (&value, draft.context.version)
                && let Some(name) = draft.types[root].discriminator.clone()
            {
                draft.types[root].property(&name).ty = Type::Primitive(*ty);
            }
            match subject {
                Some(subject) => {
                    draft.types[subject].discriminator_value =
                        Some((value.unwrap_or_default(), constant))
                }
                None => draft.types[root].discriminator_is_open = true,
            }
        }
        _ => return None,
    }
    Some(call.target.clone())
}
