//! Turns a code list and its stored form into the literals that one column holds.

use rustc_hash::FxHashMap;

use super::descriptions;
use crate::csharp::{CodeList, CodeListKind, CodeMember, Constant, Index, Primitive, StoredForm};
use crate::model::{
    Binding, BoundValue, Column, Declaration, DeclaredMember, Evidence, ListForm, Literal, Storage,
    TypeFamily,
};

/// `None` when a column of this type holds no codes, or the list has no members.
pub fn binding(
    index: &Index,
    list: &CodeList,
    form: &StoredForm,
    list_form: Option<ListForm>,
    column: &Column,
    evidence: Vec<Evidence>,
) -> Option<Binding> {
    let family = column.family();
    if list.members.is_empty() || family == Some(TypeFamily::Other) {
        return None;
    }
    let (storage, mut literals) = literals(index, list, form);
    if storage == Storage::Value && list_form.is_none() && list.kind == CodeListKind::Enum {
        let own = index.underlying_type(list.ty);
        (literals.iter_mut().flatten()).for_each(|literal| cast_to_column(literal, own, column));
    }
    // Inside a list's text, an element keeps its own type.
    let cell = family.filter(|_| list_form.is_none());
    let stored = (list.members.iter().zip(&literals))
        .filter_map(|(member, literal)| Some((member, literal.as_ref()?)));
    // Of two names for one value, `ToString` writes either.
    let mut firsts = FxHashMap::default();
    let fitted = stored.map(|(member, literal)| {
        let mut value = bound_value(index, member, fit(literal, cell)?);
        let number = member.value.as_ref().and_then(Constant::stored);
        if let Some(number) = number.filter(|_| list.kind == CodeListKind::Enum) {
            let (first, its_literal) = *firsts.entry(number).or_insert((member.id, literal));
            value.alias_of = (its_literal != literal).then(|| index[first].name.to_string());
        }
        Some(value)
    });
    let values: Vec<_> = fitted.collect::<Option<_>>().unwrap_or_default();
    let lacks_values = storage == Storage::Value
        && list.kind != CodeListKind::Instances
        && literals.contains(&None);
    Some(descriptions::filtered(Binding {
        id: index[list.ty].full_name.clone(),
        description: index.type_description(list.ty),
        storage: if values.is_empty() {
            Storage::Unknown
        } else {
            storage
        },
        flags: list.flags,
        list: list_form,
        declared: match values.is_empty() {
            true => declared_members(index, list),
            false => Vec::new(),
        },
        values,
        complete: !lacks_values && !index.may_lack_members(list.ty),
        other_rows: Vec::new(),
        contradicted: false,
        evidence,
        declaration: Some(declaration(index, list)),
    }))
}

pub fn declared_members(index: &Index, list: &CodeList) -> Vec<DeclaredMember> {
    let declared = |member: &CodeMember| DeclaredMember {
        name: index[member.id].name.to_string(),
        value: member.value.as_ref().and_then(Constant::stored),
    };
    list.members.iter().map(declared).collect()
}

pub fn declaration(index: &Index, list: &CodeList) -> Declaration {
    let site = index[list.ty].sites[0];
    Declaration {
        location: index.location(site),
        project: index.project(site.scope).name.clone(),
    }
}

fn literals(index: &Index, list: &CodeList, form: &StoredForm) -> (Storage, Vec<Option<Literal>>) {
    let members = list.members.iter();
    let values: Vec<_> = members
        .map(|m| m.value.as_ref().and_then(Constant::stored))
        .collect();
    let name = |member: &CodeMember| Some(Literal::Text(index[member.id].name.to_string()));
    let form = match form {
        StoredForm::Converted(given) => index.plainest_form(list, given.clone()),
        other => other.clone(),
    };
    match form {
        StoredForm::Value => (Storage::Value, values),
        StoredForm::Name => (Storage::Name, list.members.iter().map(name).collect()),
        StoredForm::Unknown => (Storage::Unknown, Vec::new()),
        StoredForm::Converted(given)
            if list.kind == CodeListKind::Instances
                || as_text(&given) == as_text(&values)
                || given == list.values_as(Primitive::Long) =>
        {
            (Storage::Value, given)
        }
        StoredForm::Converted(given) => (Storage::Custom, given),
    }
}

/// A number reaches a column of its own width and the other sign only by an unchecked cast.
fn cast_to_column(literal: &mut Literal, own: Primitive, column: &Column) {
    let to = match (own, column.sql_type.as_deref()) {
        (Primitive::ULong, Some("bigint")) => Primitive::Long,
        (Primitive::UInt, Some("int")) => Primitive::Int,
        (Primitive::UShort, Some("smallint")) => Primitive::Short,
        (Primitive::SByte, Some("tinyint")) => Primitive::Byte,
        _ => return,
    };
    if let Literal::Number(number) = *literal
        && let Some(cast) = Constant::Integer(number, own).cast(to)
        && let Some(stored) = cast.stored()
    {
        *literal = stored;
    }
}

fn as_text(literals: &[Option<Literal>]) -> Vec<Option<Literal>> {
    let text = |literal: &Option<Literal>| fit(literal.as_ref()?, Some(TypeFamily::Text));
    literals.iter().map(text).collect()
}

/// The literal as a column of this family stores it, if it can.
fn fit(literal: &Literal, family: Option<TypeFamily>) -> Option<Literal> {
    match (literal, family) {
        (Literal::Number(number), Some(TypeFamily::Text)) => {
            Some(Literal::Text(number.to_string()))
        }
        (Literal::Number(number), Some(TypeFamily::Bit)) => {
            matches!(number, 0 | 1).then(|| literal.clone())
        }
        (Literal::Number(_), Some(TypeFamily::Guid)) => None,
        (Literal::Text(text), Some(TypeFamily::Number | TypeFamily::Bit)) => {
            fit(&Literal::Number(text.parse().ok()?), family)
        }
        _ => Some(literal.clone()),
    }
}

fn bound_value(index: &Index, member: &CodeMember, stored: Literal) -> BoundValue {
    BoundValue {
        labels: Vec::new(),
        alias_of: None,
        forbidden: false,
        stored,
        name: index[member.id].name.to_string(),
        member: None,
        description: index.description_beside_label(member.id),
        obsolete: index[member.id].attribute("Obsolete").is_some(),
    }
}
