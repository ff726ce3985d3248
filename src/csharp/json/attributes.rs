//! The attributes that one library heeds. Both have a `JsonIgnore` and a `JsonConverter`.

use super::{Casing, Converter, JsonLibrary, Serializer};
use crate::csharp::{Attribute, Constant, ExprKind, Index, Member, MemberKind, Type, TypeId};

impl Serializer {
    pub(super) fn is_json_net(&self) -> bool {
        self.library == JsonLibrary::JsonNet
    }

    fn heeds(&self, index: &Index, attribute: &Attribute) -> bool {
        let comes_from = |of_json_net| {
            let namespace = match of_json_net {
                true => "Newtonsoft.Json",
                false => "System.Text.Json.Serialization",
            };
            index.comes_from(&attribute.ty, attribute.code.scope, namespace)
        };
        !attribute.name.starts_with("Json")
            || comes_from(self.is_json_net())
            || !comes_from(!self.is_json_net())
    }

    /// Json.NET also looks at what the member overrides or implements.
    pub(super) fn member_attributes<'i>(
        &self,
        index: &'i Index,
        member: &'i Member,
    ) -> Vec<&'i Attribute> {
        let above = match self.is_json_net() {
            true => index.overridden(member.id),
            false => Vec::new(),
        };
        let own = (member.attributes.iter()).filter(|a| is_on_member(index, member, a));
        own.chain(above.into_iter().flat_map(|id| &index[id].attributes))
            .filter(|attribute| self.heeds(index, attribute))
            .collect()
    }

    /// Those of the type, then of what it derives from.
    pub(super) fn type_attributes<'i>(&self, index: &'i Index, ty: TypeId) -> Vec<&'i Attribute> {
        let ancestry = index.ancestry(&index[ty].own_type());
        (ancestry.iter().filter_map(Type::declared))
            .flat_map(|id| &index[id].attributes)
            .filter(|attribute| self.heeds(index, attribute))
            .collect()
    }
}

/// An attribute on a record's parameter reaches the property only with `property:` before it.
fn is_on_member(index: &Index, member: &Member, attribute: &Attribute) -> bool {
    let before = &index.file(attribute.code.scope).text[..attribute.code.range.start];
    !matches!(member.kind, MemberKind::Positional(_))
        || (before.rsplit_once('['))
            .is_some_and(|(_, list)| list.trim_start().starts_with("property"))
}

pub(super) fn named<'i>(attributes: &[&'i Attribute], name: &str) -> Option<&'i Attribute> {
    attributes.iter().copied().find(|a| a.name == name)
}

/// The type in an argument that is a `typeof`. It is unknown in any other argument.
pub(super) fn type_argument<'i>(
    index: &'i Index,
    attribute: &'i Attribute,
    position: Option<usize>,
    name: &str,
) -> Option<&'i Type> {
    match &index.attribute_argument(attribute, position, name)?.kind {
        ExprKind::TypeOf(ty) => Some(ty),
        ExprKind::Literal(Constant::Null) => None,
        _ => Some(&Type::Unknown),
    }
}

/// The converter that the attributes choose for what they are on.
pub(super) fn converter(index: &Index, attributes: &[&Attribute]) -> Option<Converter> {
    let derives = |attribute: &&Attribute| {
        let base = index.external_ancestor(&attribute.ty, "JsonConverterAttribute");
        base.is_some() && attribute.ty.declared().is_some()
    };
    let Some(attribute) = named(attributes, "JsonConverter") else {
        return attributes.iter().any(derives).then_some(Converter::Unknown);
    };
    let given = index.attribute_argument(attribute, Some(1), "converterParameters");
    let casing = match given.map(|argument| &argument.kind) {
        None | Some(ExprKind::Literal(Constant::Bool(false))) => Some(Casing::AsWritten),
        Some(ExprKind::Literal(Constant::Bool(true))) => Some(Casing::Camel),
        Some(ExprKind::TypeOf(strategy)) => strategy.external_name().and_then(Casing::named),
        Some(_) => None,
    };
    let class = type_argument(index, attribute, Some(0), "converterType")?;
    Some(Converter::of_class(index, class, casing))
}

/// The converter that Json.NET's attributes choose for a collection's items.
pub(super) fn item_converter(index: &Index, attributes: &[&Attribute]) -> Option<Converter> {
    let mut own = attributes.iter().filter(|a| a.name.starts_with("Json"));
    own.find_map(|attribute| {
        let class = type_argument(index, attribute, None, "ItemConverterType")?;
        let given = index.attribute_argument(attribute, None, "ItemConverterParameters");
        let casing = given.is_none().then_some(Casing::AsWritten);
        Some(Converter::of_class(index, class, casing))
    })
}
