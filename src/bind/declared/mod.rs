//! What the mapped members' own types, and the discriminators, say that their columns hold.

mod booleans;
mod discriminators;
mod packages;
mod siblings;

use rustc_hash::FxHashSet;

use super::form::binding;
use super::instances;
use super::mapping::Placed;
use crate::csharp::{CodeList, CodeListKind, Index, StoredForm};
use crate::model::{
    Binding, Claim, Column, Evidence, EvidenceKind, Outcome, Rank, Schema, TypeFamily,
};
use crate::orm::{Form, Property};
pub use booleans::{list_booleans, stored_truths};
use discriminators::discriminator_constants;
pub use discriminators::list_discriminators;
pub use packages::package_types;
pub use siblings::separate as separate_siblings;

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
                        reason: None,
                    }),
            );
        }
    }
    claims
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

/// The member that the ORM maps to the column.
pub fn mapping(index: &Index, placed: &Placed<'_>, property: &Property) -> Evidence {
    evidence(index, EvidenceKind::Mapping, placed, property)
}
