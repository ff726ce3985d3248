//! The values of a discriminator that is not an enum: a class of constants, or a plain list.

use super::evidence;
use crate::bind::form::binding;
use crate::bind::mapping::Placed;
use crate::csharp::{CodeListKind, Index, StoredForm};
use crate::model::{
    Binding, Column, Evidence, EvidenceKind, ListedValue, Literal, Schema, ValueList,
    ValueListOrigin,
};
use crate::orm::{Discriminator, Form, Property};

pub fn list_discriminators(index: &Index, placed: &[Placed<'_>], schema: &mut Schema) {
    for placed in placed {
        let Some(discriminator) = &placed.entity.discriminator else {
            continue;
        };
        let mut columns = placed.columns.iter();
        let found = columns.find(|(property, _)| property.name == discriminator.property);
        let Some(&(property, position)) = found else {
            continue;
        };
        let column = &mut schema.tables[placed.table].columns[position];
        let is_coded =
            property.ty.declared().is_some() || matches!(property.form, Form::Converted(_));
        if is_coded || discriminator_constants(index, discriminator, property, column).is_some() {
            continue;
        }
        let values = discriminator.values.iter().filter_map(|value| {
            let stored = column.stored(value.stored.clone())?;
            // A root without rows of its own keeps its default, which need not fit the column.
            column.can_hold(&stored).then(|| ListedValue {
                stored,
                name: Some(index[value.class].name.clone()),
            })
        });
        let list = ValueList {
            origin: ValueListOrigin::Discriminator,
            complete: discriminator.complete,
            values: values.collect(),
            evidence: vec![evidence(index, EvidenceKind::Mapping, placed, property)],
        };
        if list.values.is_empty() {
            continue;
        }
        column.meaning.value_list = match column.meaning.value_list.take() {
            Some(other) if other.origin == list.origin => Some(joined(other, list)),
            _ => Some(list),
        };
    }
}

/// Two models may each know a part of one hierarchy.
fn joined(mut first: ValueList, second: ValueList) -> ValueList {
    for value in second.values {
        if !first.values.iter().any(|v| v.stored == value.stored) {
            first.values.push(value);
        }
    }
    first.complete &= second.complete;
    first
}

/// The class of constants that every configured value of a discriminator comes from.
pub fn discriminator_constants(
    index: &Index,
    discriminator: &Discriminator,
    property: &Property,
    column: &Column,
) -> Option<Binding> {
    // A class that is given no value has its name, as a root without rows of its own often does.
    let (unset, set): (Vec<_>, Vec<_>) = discriminator.values.iter().partition(|value| {
        value.constant.is_none() && value.stored == Literal::Text(index[value.class].name.clone())
    });
    let first = set.first()?.constant?;
    let list = index.code_list(index[first].owner)?;
    let is_listed = |constant| list.members.iter().any(|m| Some(m.id) == constant);
    let is_plain = !matches!(property.form, Form::Converted(_));
    let all_listed = set.iter().all(|value| is_listed(value.constant));
    if !(is_plain && all_listed && list.kind == CodeListKind::Constants) {
        return None;
    }
    let evidence = vec![Evidence {
        kind: EvidenceKind::Constants,
        symbol: index.symbol(first),
        location: Some(property.location.clone()),
    }];
    let mut binding = binding(index, &list, &StoredForm::Value, None, column, evidence)?;
    binding.complete &= discriminator.complete && unset.is_empty();
    Some(binding)
}
