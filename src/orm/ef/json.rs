//! Owned and complex types that `ToJson` keeps in one column. No serialiser has a say in those.

use super::DraftId;
use super::builder::Builder;
use super::discovery::{Mapped, Role};
use super::draft::Draft;
use super::encoding::encoding;
use super::foreign_keys::ForeignKey;
use super::stored_form::stored_form;
use crate::csharp::json::JsonShape;
use crate::csharp::{StoredForm, Type};
use crate::orm::shared::members::UNKNOWN_CONVERTER;
use crate::orm::{Encoding, Form, Property};

/// Before this version, an enum in a document is its name.
const NUMBERS_SINCE: u32 = 8;

/// The column of a member that is a document.
pub fn column<'i>(
    builder: &mut Builder<'i>,
    owner: DraftId,
    mapped: &Mapped<'i>,
    keys: &[ForeignKey<'i>],
) -> Option<Property> {
    let (index, draft) = (builder.index, &builder.host.draft);
    let (Role::Owned(id), member) = (mapped.role, mapped.member?) else {
        return None;
    };
    let document = Some(&draft.types[id]).filter(|own| own.json)?;
    let columns = match &document.json_column {
        Some(name) => vec![name.clone()],
        None => draft.columns(owner, &mapped.name, &Default::default()),
    };
    Some(Property {
        name: mapped.name.clone(),
        member: Some(member.id),
        columns,
        ty: mapped.ty.clone(),
        form: UNKNOWN_CONVERTER,
        list: None,
        encoding: Some(Encoding::Json(shape(builder, id, keys))),
        comment: None,
        location: index.location(member.site),
    })
}

fn shape<'i>(builder: &mut Builder<'i>, id: DraftId, keys: &[ForeignKey<'i>]) -> JsonShape {
    let draft = &mut builder.host.draft;
    // Whether a key of the owned type is written differs between versions.
    let references = keys.iter().filter(|key| key.dependent == id);
    let mut unsure = Vec::from_iter(references.flat_map(|key| key.properties.clone()));
    unsure.extend(draft.key(id));
    unsure.retain(|_| !draft.is_complex(id));
    let (mut found, mut is_open) = (Vec::new(), false);
    for mapped in draft.members(id) {
        let draft = &builder.host.draft;
        let configured = draft.configuration(id, &mapped.name);
        let stated = match mapped.role {
            Role::Navigation { .. } => continue,
            Role::Owned(inner) => &draft.types[inner].json_name,
            Role::Column => &configured.json_name,
        };
        let name = key_name(draft, &mapped, stated).filter(|_| !unsure.contains(&mapped.name));
        let Some(name) = name else {
            is_open |= mapped.member.is_some();
            continue;
        };
        found.push(match mapped.role {
            Role::Owned(inner) => (name, shape(builder, inner, keys)),
            _ => {
                let is_array = !configured.conversions.is_set()
                    && matches!(
                        encoding(draft, &mapped.ty, &configured),
                        Some(Encoding::Json(JsonShape::Array(_)))
                    );
                let (form, _) = stored_form(builder, mapped.member, &mapped.ty, configured);
                (
                    name,
                    value(&builder.host.draft, &mapped.ty, &form, is_array),
                )
            }
        });
    }
    let object = JsonShape::Object(found, is_open);
    match builder.host.draft.types[id].owner.as_ref() {
        Some(ownership) if ownership.many => JsonShape::Array(object.into()),
        _ => object,
    }
}

/// `None` if it is not certain.
fn key_name<'i>(
    draft: &Draft<'i>,
    mapped: &Mapped<'i>,
    stated: &Option<Option<String>>,
) -> Option<String> {
    let attribute = (mapped.member).and_then(|member| draft.attribute(member, "JsonPropertyName"));
    match (stated, attribute) {
        (Some(stated), _) => stated.clone(),
        // EF's conventions read it on plain properties and on navigations, which this is not.
        (None, Some(_)) if matches!(mapped.role, Role::Owned(id) if draft.is_complex(id)) => None,
        (None, Some(attribute)) => draft.index.attribute_text(attribute, Some(0), "name"),
        (None, None) => Some(mapped.name.clone()),
    }
}

/// A collection that a converter joins is one text.
fn value(draft: &Draft, ty: &Type, form: &Form, is_array: bool) -> JsonShape {
    let index = draft.index;
    let of_enum = |ty: &Type| {
        let list = ty.declared().filter(|_| index.is_enum(ty))?;
        let form = match form {
            Form::Converted(form) => form.clone(),
            Form::NumberUnlessText if writes_names(draft) => StoredForm::Name,
            Form::NumberUnlessText => StoredForm::Value,
            _ => StoredForm::Unknown,
        };
        Some(JsonShape::Enum(list, form))
    };
    match is_array {
        true => {
            let item = index.element_type(ty).as_ref().and_then(of_enum);
            JsonShape::Array(item.unwrap_or(JsonShape::Scalar).into())
        }
        false => of_enum(ty).unwrap_or(JsonShape::Scalar),
    }
}

fn writes_names(draft: &Draft) -> bool {
    let projects = (draft.index).related_projects(draft.index[draft.context.class].scope());
    let versions = projects.flat_map(|project| {
        let packages = ["", ".SqlServer", ".Relational"];
        packages.map(|part| project.version_of(&format!("Microsoft.EntityFrameworkCore{part}")))
    });
    (versions.flatten().max()).is_some_and(|(major, _)| major < NUMBERS_SINCE)
}
