//! Members as columns.

use crate::csharp::eval::Value;
use crate::csharp::{
    CodeList, Index, Member, MemberId, Primitive, StoredForm, Type, TypeId, TypeKind,
};
use crate::model::Literal;
use crate::orm::{Entity, Form, Property, Reference};

/// The `MemberInfo` of a member that the class declares or inherits.
pub fn reflected<'i>(index: &Index, class: TypeId, member: &Member) -> Value<'i> {
    let mut ancestry = index.ancestry(&index[class].own_type()).into_iter();
    let owner = ancestry.find(|ty| ty.declared() == Some(member.owner));
    Value::reflected(member.id, &owner.unwrap_or_default())
}

/// Public instance properties that can be read and written, and public fields if asked for.
pub fn public_members(index: &Index, class: TypeId, fields: bool) -> Vec<(&Member, Type)> {
    let mut members = instance_members(index, class);
    members.retain(|(member, _)| {
        let writable = member.is_property() && member.getter.is_some() && member.setter.is_some();
        let is_wanted_field = fields && !member.is_property();
        member.modifiers.is_public && (writable || is_wanted_field)
    });
    members
}

pub fn instance_members(index: &Index, class: TypeId) -> Vec<(&Member, Type)> {
    let members = index.value_members(&index[class].own_type()).into_iter();
    let members = members.map(|(id, ty)| (&index[id], ty));
    members
        .filter(|(member, _)| !member.modifiers.is_static && !member.modifiers.is_const)
        .collect()
}

pub fn find_member(index: &Index, class: TypeId, name: &str) -> Option<(MemberId, Type)> {
    index.find_value(&index[class].own_type(), name)
}

/// Whether one column can hold the type without help: it is no class and no collection.
pub fn is_scalar(index: &Index, ty: &Type) -> bool {
    match ty.without_nullable() {
        Type::Primitive(_) => true,
        Type::Declared(..) => index.is_enum(ty),
        Type::Array(element) => element.primitive() == Some(Primitive::Byte),
        other => other.external_name().is_some() && other.arguments().is_empty(),
    }
}

/// The source's class or struct that the type is.
pub fn class_of(index: &Index, ty: &Type) -> Option<TypeId> {
    let is_class = |id: &TypeId| matches!(index[*id].kind, TypeKind::Class | TypeKind::Struct);
    ty.declared().filter(is_class)
}

/// Only a converter can store a class of the source, whatever the library's default is.
pub fn property(index: &Index, member: &Member, ty: Type, column: String, form: Form) -> Property {
    Property {
        name: member.name.to_string(),
        member: Some(member.id),
        columns: vec![column],
        form: match class_of(index, &ty) {
            Some(_) if !matches!(form, Form::Converted(_)) => UNKNOWN_CONVERTER,
            _ => form,
        },
        ty,
        list: None,
        encoding: None,
        comment: None,
        location: index.location(member.site),
    }
}

pub const NUMBER: Form = Form::Default(StoredForm::Value);
pub const NAME: Form = Form::Default(StoredForm::Name);
pub const UNKNOWN_CONVERTER: Form = Form::Converted(StoredForm::Unknown);

/// The form that a converter gives an enum, as far as `convert` can work it out.
pub fn converted(
    index: &Index,
    ty: &Type,
    convert: impl FnOnce(&CodeList) -> Option<Vec<Option<Literal>>>,
) -> Form {
    let list = ty.declared().and_then(|id| index.code_list(id));
    let form = list.and_then(|list| Some(index.plainest_form(&list, convert(&list)?)));
    Form::Converted(form.unwrap_or(StoredForm::Unknown))
}

/// The form in which each member of an enum is the character that has its number.
pub fn as_characters(index: &Index, ty: &Type) -> StoredForm {
    let Some(list) = ty.declared().and_then(|id| index.code_list(id)) else {
        return StoredForm::Unknown;
    };
    let characters = list.members.iter().map(|member| -> Option<Literal> {
        member.value.as_ref()?.cast(Primitive::Char)?.stored()
    });
    StoredForm::Converted(characters.collect())
}

/// A reference to the principal's primary key.
pub fn reference(index: &Index, member: &Member, columns: &[String], to: TypeId) -> Reference {
    Reference {
        navigation: (member.ty.declared() == Some(to)).then_some(member.id),
        columns: columns.iter().map(|column| vec![column.clone()]).collect(),
        inverse: None,
        principal: to,
        principal_key: Vec::new(),
        symbol: index.symbol(member.id),
        location: index.location(member.site),
    }
}

/// A class whose columns are in another's table.
pub fn sharing<'i>(class: TypeId, host: &Entity) -> Entity<'i> {
    Entity {
        shares_table: true,
        ..Entity::new(class, host.tables.clone())
    }
}
