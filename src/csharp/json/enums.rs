//! Whether an enum is written as its number or its name.

use super::attributes::converter;
use super::{Converter, Serializer};
use crate::csharp::{Index, MemberId, StoredForm, Type, TypeId};
use crate::model::Literal;

impl Serializer {
    /// The converter that writes a type where no member's attribute chooses one. System.Text.Json
    /// prefers the options to the type's attribute, and Json.NET the reverse.
    pub(super) fn converter_of(&self, index: &Index, ty: &Type) -> Option<Converter> {
        let by_attribute = || converter(index, &self.type_attributes(index, ty.declared()?));
        let by_options = || {
            let mut converters = self.options.converters.iter();
            converters.find(|own| own.may_take(index, ty)).cloned()
        };
        match self.is_json_net() {
            true => by_attribute().or_else(by_options),
            false => by_options().or_else(by_attribute),
        }
    }

    /// How an enum is written, alone or in a list.
    pub fn enum_form(&self, index: &Index, list: TypeId) -> StoredForm {
        let chosen = self.converter_of(index, &index[list].own_type());
        self.form_by(index, list, chosen.as_ref())
    }

    pub(super) fn form_by(
        &self,
        index: &Index,
        list: TypeId,
        converter: Option<&Converter>,
    ) -> StoredForm {
        let casing = match converter {
            None | Some(Converter::EnumNumbers(_)) => return StoredForm::Value,
            Some(Converter::EnumNames(_, Some(casing))) => casing,
            Some(_) => return StoredForm::Unknown,
        };
        let (attribute, position, argument) = match self.is_json_net() {
            true => ("EnumMember", None, "Value"),
            false => ("JsonStringEnumMemberName", Some(0), "name"),
        };
        let name = |member: MemberId| {
            let renamed = (index[member].attribute(attribute))
                .filter(|own| index.attribute_argument(own, position, argument).is_some());
            Some(Some(Literal::Text(match renamed {
                Some(renamed) => index.attribute_text(renamed, position, argument)?,
                None => casing.apply(&index[member].name, self.library),
            })))
        };
        let form = index.code_list(list).and_then(|list| {
            let names = list.members.iter().map(|member| name(member.id));
            Some(index.plainest_form(&list, names.collect::<Option<_>>()?))
        });
        form.unwrap_or(StoredForm::Unknown)
    }
}
