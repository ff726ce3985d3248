//! The display attributes that apply to an entity's class or to one of its members.

use crate::csharp::{Attribute, Caption, ExprKind, Index, MemberId, Text, Type, TypeId};

pub fn caption_of_table(index: &Index, class: TypeId) -> Caption<'_> {
    let own = index.caption(&index[class].attributes, class);
    let buddy = buddy_of(index, class).and_then(|ty| ty.declared());
    buddy.into_iter().fold(own, |own, buddy| {
        merged(own, index.caption(&index[buddy].attributes, class))
    })
}

/// With what the member overrides, and its namesake in a `[MetadataType]`.
pub fn caption_of_column(index: &Index, class: TypeId, member: MemberId) -> Caption<'_> {
    let caption = |id: MemberId| index.caption(&index[id].attributes, class);
    let mut own = caption(member);
    if index[member].modifiers.is_override {
        for base in index.overridden(member).into_iter().map(caption) {
            own.name = own.name.or(base.name);
            own.short_name = own.short_name.or(base.short_name);
            own.description = own.description.or(base.description);
        }
    }
    let buddy = buddy_of(index, class).and_then(|ty| index.find_value(&ty, &index[member].name));
    buddy
        .into_iter()
        .fold(own, |own, (id, _)| merged(own, caption(id)))
}

/// Frameworks differ on which of the two wins, so a name that they disagree on is left out.
fn merged<'i>(own: Caption<'i>, buddy: Caption<'i>) -> Caption<'i> {
    let agreed = |a: Option<Text<'i>>, b: Option<Text<'i>>| match (a, b) {
        (Some(a), Some(b)) => (a.neutral() == b.neutral()).then_some(a),
        (a, b) => a.or(b),
    };
    Caption {
        name: agreed(own.name, buddy.name),
        short_name: agreed(own.short_name, buddy.short_name),
        description: own.description.or(buddy.description),
    }
}

/// The class that `[MetadataType]` names, which holds attributes for this one.
fn buddy_of(index: &Index, class: TypeId) -> Option<Type> {
    let is_link = |a: &&Attribute| matches!(&*a.name, "MetadataType" | "ModelMetadataType");
    let mut attributes = index
        .class_chain(class)
        .flat_map(|id| &index[id].attributes);
    let link = attributes.find(is_link)?;
    match index
        .attribute_argument(link, Some(0), "type")
        .map(|a| &a.kind)
    {
        Some(ExprKind::TypeOf(buddy)) => Some(buddy.clone()),
        _ => link.ty.arguments().first().cloned(),
    }
}
