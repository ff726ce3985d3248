//! What one text that a serialiser made, or is given, says of its type and its JSON.

use super::value::{Atom, Code, Form, Shape, Value};
use crate::csharp::json::{JsonOptions, JsonShape, Serializer};
use crate::csharp::{Index, StoredForm, Type};
use crate::model::ListForm;

/// A JSON array of enums as a code, so that its column is bound to that enum.
pub fn as_list(index: &Index, document: &Atom) -> Option<Value> {
    let [ty] = &types(&document.parts()[0])[..] else {
        return None;
    };
    let item = index.element_type(ty).filter(|item| index.is_enum(item))?;
    let list = item.declared().filter(|_| !document.has_input())?;
    let form = match serializer(document).map(|own| own.enum_form(index, list)) {
        Some(StoredForm::Value) => Form::Value,
        Some(StoredForm::Name) => Form::Name,
        Some(StoredForm::Converted(literals)) => Form::Converted(literals.into()),
        Some(StoredForm::Unknown) | None => Form::Unknown,
    };
    Some(Value::from(Code {
        several: Some(ListForm::JsonArray),
        ..Code::new(list, form)
    }))
}

/// One for each type that the text may be of.
pub fn shapes(index: &Index, document: &Atom) -> Vec<JsonShape> {
    let (serializer, types) = (serializer(document), types(&document.parts()[0]));
    let shape = |ty: Type| match &serializer {
        Some(serializer) => serializer.shape(index, &ty),
        None => JsonShape::Unknown,
    };
    types.into_iter().map(shape).collect()
}

fn types(value: &Value) -> Vec<Type> {
    let types = value.atoms().iter().flat_map(|atom| match atom {
        Atom::Type(ty) => vec![Type::clone(ty)],
        Atom::Built(Shape::Item(_), item) => {
            Vec::from_iter(types(&item[0]).into_iter().map(|ty| Type::Array(ty.into())))
        }
        _ => vec![Type::Unknown],
    });
    types.collect()
}

pub fn serializer(document: &Atom) -> Option<Serializer> {
    let Atom::Built(Shape::Json(library), parts) = document else {
        return None;
    };
    let [own, defaults] = [&parts[1], &parts[2]].map(|value| match value.atoms() {
        [] => JsonOptions::default(),
        [Atom::Options(options)] => JsonOptions::clone(options),
        _ => JsonOptions::unknown(),
    });
    Some(Serializer {
        library: (*library)?,
        options: own.over(&defaults),
    })
}
