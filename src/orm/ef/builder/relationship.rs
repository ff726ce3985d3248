//! Calls that configure a relationship between two entities.

use super::{Builder, Handle, configure_or_return, location, selected_name, selected_names};
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::draft::{DraftId, Relationship};

/// `HasOne`, `HasMany` and their EF6 forms.
pub(super) fn start<'i>(
    builder: &mut Builder<'i>,
    from: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let to_many = match call.name {
        "HasMany" => true,
        "HasOne" | "HasRequired" | "HasOptional" => false,
        "WithOwner" => return Some(builder.host.value(Handle::Inert)),
        _ => return None,
    };
    let navigation = call
        .arguments
        .last()
        .and_then(|selector| selected_name(builder, selector));
    let location = location(builder, call);
    let draft = &mut builder.host.draft;
    let declared = navigation
        .as_ref()
        .and_then(|name| draft.member(from, name));
    let declared = declared.map(|(_, ty)| draft.collection_element(&ty).unwrap_or(ty));
    let target = call.subject_type().or(declared.as_ref());
    let Some(to) = target.and_then(|ty| draft.named_entity(ty)) else {
        return Some(builder.host.value(Handle::Inert));
    };
    draft.relationships.push(Relationship {
        from,
        to,
        navigation,
        inverse: None,
        to_many,
        from_many: !to_many,
        dependent: None,
        key: Vec::new(),
        principal_key: Vec::new(),
        location,
    });
    let position = draft.relationships.len() - 1;
    Some(builder.host.value(Handle::Relationship(position)))
}

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    position: usize,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match call.name {
        "UsingEntity" => {
            let join = match call.subject_type() {
                Some(ty) => builder.host.entity(Some(ty)),
                None => builder.host.value(Handle::Inert),
            };
            configure_or_return(builder, call, 0, join.clone());
            return Some(join);
        }
        "Map" => return Some(configure_or_return(builder, call, 0, call.target.clone())),
        _ => {}
    }
    let subject = call
        .subject_type()
        .and_then(|ty| builder.host.draft.find(ty));
    let skipped = usize::from(call.argument(0).as_type().is_some());
    let names = selected_names(builder, &call.arguments[skipped..]);
    let relationship = builder.host.draft.relationships.get_mut(position)?;
    let (from, to) = (relationship.from, relationship.to);
    match call.name {
        "HasForeignKey" | "MapKey" => {
            relationship.key = names;
            relationship.dependent = subject.or(relationship.dependent);
        }
        "HasPrincipalKey" => {
            relationship.principal_key = names;
            let other = subject.map(|principal| if principal == from { to } else { from });
            relationship.dependent = relationship.dependent.or(other);
        }
        name if name.starts_with("With") => {
            relationship.inverse = names.into_iter().next();
            relationship.from_many = name == "WithMany";
            // In EF6, the end that requires the other, or is called dependent, has the key.
            if name == "WithRequired" || name.ends_with("Principal") {
                relationship.dependent = Some(to);
            }
        }
        _ => return None,
    }
    Some(call.target.clone())
}
