//! What the mapped members' own types, and the discriminators, say that their columns hold.

use rustc_hash::FxHashSet;

use super::form::binding;
use super::instances;
use super::mapping::Placed;
use crate::csharp::{CodeList, CodeListKind, Index, StoredForm};
use crate::model::{
    Binding, Claim, Column, Evidence, EvidenceKind, ListedValue, Literal, Outcome, Rank, Schema,
    TypeFamily, ValueList, ValueListOrigin,
};
use crate::orm::{Discriminator, Form, Property};

pub fn claims(index: &Index, placed: &[Placed<'_>], schema: &Schema) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut seen = FxHashSet::default();
    for placed in placed {
        let discriminator = placed.entity.discriminator.as_ref();
        for &(property, position) in &placed.columns {
            let column = &schema.tables[placed.table].columns[position];
            let by_constants = || {
                let discriminator = discriminator.filter(|d| d.property == property.name)?;
                discriminator_constants(index, discriminator, property, column)
            };
            let typed = typed(index, placed, property, column);
            // The classes of one hierarchy repeat the members that they inherit.
            let is_new =
                |_: &Binding| seen.insert((placed.model, placed.table, position, property.member));
            claims.extend(
                typed
                    .or_else(by_constants)
                    .or_else(|| instances::owned_part(index, placed.entity, property, column))
                    .filter(is_new)
                    .map(|binding| Claim {
                        column: placed.column_name(position, schema),
                        binding,
                        rank: Rank::Declared,
                        outcome: Outcome::Accepted,
                    }),
            );
        }
    }
    claims
}

/// Lists the values of each discriminator that is not an enum.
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

pub fn typed(
    index: &Index,
    placed: &Placed<'_>,
    property: &Property,
    column: &Column,
) -> Option<Binding> {
    let ty = match property.list {
        Some(_) => index.element_type(property.ty.without_nullable())?,
        None => property.ty.clone(),
    };
    let list = index.code_list(ty.declared()?)?;
    let form = stored_form(&property.form, &list, column)?;
    let evidence = vec![evidence(index, EvidenceKind::Typed, placed, property)];
    binding(index, &list, &form, property.list.clone(), column, evidence)
}

fn stored_form(form: &Form, list: &CodeList, column: &Column) -> Option<StoredForm> {
    let is_numeric = matches!(column.family(), Some(TypeFamily::Number | TypeFamily::Bit));
    Some(match (list.kind, form) {
        (CodeListKind::Enum, Form::Default(form) | Form::Converted(form)) => form.clone(),
        (CodeListKind::Enum, _) if is_numeric => StoredForm::Value,
        (CodeListKind::Enum, Form::ByColumnType) if column.family().is_some() => StoredForm::Name,
        (CodeListKind::Enum, Form::NumberUnlessText) if column.family().is_none() => {
            StoredForm::Value
        }
        (CodeListKind::Enum, _) => StoredForm::Unknown,
        // A class with a few well-known instances, such as `Money.Zero`, has many more.
        (CodeListKind::Instances, Form::Converted(form @ StoredForm::Converted(_))) => form.clone(),
        _ => return None,
    })
}

/// The class of constants that every configured value of a discriminator comes from.
fn discriminator_constants(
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

fn evidence(
    index: &Index,
    kind: EvidenceKind,
    placed: &Placed<'_>,
    property: &Property,
) -> Evidence {
    let shadow = || format!("{}.{}", index[placed.entity.class].full_name, property.name);
    Evidence {
        kind,
        symbol: property
            .member
            .map_or_else(shadow, |member| index.symbol(member)),
        location: Some(property.location.clone()),
    }
}
