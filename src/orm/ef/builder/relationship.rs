//! Calls that configure a relationship between two entities.

use super::{
    Builder, Handle, configure_or_return, entity, location, selected_name, selected_names,
};
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::model::simple_name;
use crate::orm::ef::DraftId;
use crate::orm::ef::context::Version;
use crate::orm::ef::relationship::Relationship;

/// `HasOne`, `HasMany` and their EF6 forms.
pub(super) fn start<'i>(
    builder: &mut Builder<'i>,
    from: DraftId,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let to_many = match call.name {
        "HasMany" => true,
        "HasOne" | "HasRequired" | "HasOptional" | "WithOwner" => false,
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
    let started = match call.name {
        "WithOwner" => draft.ownership(from, location),
        _ => (target.and_then(|ty| draft.named_entity(ty))).map(|to| Relationship {
            needs_to: requirement(call.name),
            ..Relationship::new(from, to, to_many, location)
        }),
    };
    let Some(started) = started else {
        return Some(builder.host.value(Handle::Inert));
    };
    draft.relationships.push(Relationship {
        navigation,
        is_configured: true,
        ..started
    });
    let position = draft.relationships.len() - 1;
    Some(builder.host.value(Handle::Relationship(position)))
}

/// What EF6's name for an end says of it.
fn requirement(method: &str) -> Option<bool> {
    (method.contains("Required") || method.contains("Optional"))
        .then(|| method.contains("Required"))
}

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    position: usize,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match call.name {
        "UsingEntity" => {
            let link = link(
                builder,
                position,
                call.subject_type(),
                call.argument(0).as_text(),
            );
            let link = builder.host.value(link.map_or(Handle::Inert, Handle::Type));
            configure_or_return(builder, call, 0, link.clone());
            return Some(link);
        }
        "Map" => return Some(configure_or_return(builder, call, 0, call.target.clone())),
        "ToTable" => {
            let link = link(builder, position, None, None)?;
            return entity::call(builder, link, call);
        }
        _ => {}
    }
    let skipped = usize::from(call.argument(0).as_type().is_some());
    let mut names = selected_names(builder, &call.arguments[skipped..]);
    let draft = &builder.host.draft;
    let own = draft.relationships.get(position)?;
    // A one-to-one relationship's keys are given with their entity, as a type or by name.
    let is_named = own.is_one_to_one()
        && !own.is_ownership
        && call.name.ends_with("Key")
        && call.argument(0).as_text().is_some()
        && names.len() > 1
        && draft.context.version == Version::Core;
    let is_from = match call.subject_type() {
        Some(ty) => Some(own.from == own.to || *ty != draft.types[own.to].ty),
        None if is_named => Some(simple_name(&names.remove(0)) == draft.class_name(own.from)),
        None => None,
    };
    let is_on = call.argument(0).as_bool() != Some(false);
    let relationship = &mut builder.host.draft.relationships[position];
    match call.name {
        "MapKey" => relationship.key_columns = names,
        "HasForeignKey" => {
            relationship.key = names;
            relationship.from_depends = is_from.or(relationship.from_depends);
        }
        "HasPrincipalKey" => {
            relationship.principal_key = names;
            relationship.from_depends = relationship
                .from_depends
                .or(is_from.map(|is_from| !is_from));
        }
        "MapLeftKey" => relationship.link_keys[0] = names,
        "MapRightKey" => relationship.link_keys[1] = names,
        "IsRequired" => {
            (relationship.needs_to, relationship.needs_from) = (Some(is_on), Some(is_on))
        }
        "IsConstrained" => relationship.is_unconstrained |= !is_on,
        "ExcludeForeignKeyFromMigrations" => relationship.is_unconstrained |= is_on,
        name if name.starts_with("With") => {
            relationship.inverse = names.into_iter().next();
            relationship.from_many = name == "WithMany";
            relationship.is_open = false;
            relationship.needs_from = requirement(name);
            // In EF6, the end that requires the other, or is called dependent, has the key.
            relationship.from_depends = match name {
                "WithOne" | "WithMany" => None,
                _ => Some(name != "WithRequired" && !name.ends_with("Principal")),
            };
        }
        _ => return None,
    }
    Some(call.target.clone())
}

/// The entity of a many-to-many relationship's table, which may have a class or a name.
fn link(
    builder: &mut Builder<'_>,
    position: usize,
    class: Option<&Type>,
    name: Option<&str>,
) -> Option<DraftId> {
    let draft = &mut builder.host.draft;
    let mut own = draft
        .relationships
        .get(position)
        .filter(|own| own.to_many && own.from_many)?
        .clone();
    let is_same = |other: &Relationship| {
        (other.from, other.to, &other.navigation, &other.inverse)
            == (own.from, own.to, &own.navigation, &own.inverse)
            || (other.to, other.from, &other.inverse, &other.navigation)
                == (own.from, own.to, &own.navigation, &own.inverse)
    };
    own.link = draft
        .relationships
        .iter()
        .filter(|other| is_same(other))
        .find_map(|other| other.link);
    let link = match (class.filter(|ty| ty.declared().is_some()), name) {
        (class, Some(name)) => {
            draft.shared_entity(class.unwrap_or(&Type::Unknown), name.to_owned())
        }
        (Some(class), None) => draft.named_entity(class),
        (None, None) => draft.link_of(&own),
    };
    draft.relationships[position].link = link;
    link
}
