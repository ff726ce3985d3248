//! A column that the classes of one hierarchy share, each for a member of its own.

use std::collections::BTreeMap;

use super::typed;
use crate::bind::mapping::Placed;
use crate::csharp::Index;
use crate::model::{Binding, Claim, ConditionalBinding, Literal, RowCondition, Schema, TypeFamily};
use crate::orm::{Form, Property};

/// Where sibling classes store different enums in one column, each holds only in its own class's
/// rows. If no discriminator tells those rows apart, the claims are marked incomplete instead.
pub fn separate(
    index: &Index,
    placed: &[Placed<'_>],
    claims: &mut Vec<Claim>,
    schema: &mut Schema,
) {
    let mut sharers: BTreeMap<_, Vec<(&Placed, &Property)>> = BTreeMap::new();
    let derived = (placed.iter()).filter(|p| index.base_class(p.entity.class).is_some());
    for entity in derived {
        for &(property, position) in &entity.columns {
            let of_column = sharers.entry((entity.model, entity.table, position));
            of_column.or_default().push((entity, property));
        }
    }
    for ((model, table, position), sharers) in sharers {
        if sharers.iter().all(|(_, p)| p.ty == sharers[0].1.ty) {
            continue;
        }
        let column = &schema.tables[table].columns[position];
        let mut held: Vec<(&Placed, Option<Binding>)> = Vec::new();
        for (entity, property) in sharers {
            let binding = typed(index, entity, property, column);
            // One class may map a column twice, as an enum and as its number.
            match held
                .iter_mut()
                .find(|(other, _)| other.entity.class == entity.entity.class)
            {
                Some((_, known)) => *known = known.take().or(binding),
                None => held.push((entity, binding)),
            }
        }
        let agrees = |(_, binding): &(_, Option<Binding>)| match (binding, &held[0].1) {
            (Some(own), Some(first)) => own.agrees_with(first),
            (own, first) => own.is_none() && first.is_none(),
        };
        if held.iter().all(agrees) {
            continue;
        }
        let name = held[0].0.column_name(position, schema);
        let root = (placed.iter())
            .find(|p| (p.model, p.table) == (model, table) && p.entity.discriminator.is_some());
        let conditional = held.into_iter().filter_map(|(entity, binding)| {
            let binding = binding?;
            let when = root.and_then(|root| rows_of(entity, root, schema));
            Some(when.map(|when| ConditionalBinding { when, binding }))
        });
        match conditional.collect::<Option<Vec<_>>>() {
            Some(values_when) => {
                claims.retain(|claim| claim.column != name);
                schema.tables[table].columns[position].meaning.values_when = values_when;
            }
            None => (claims.iter_mut().filter(|claim| claim.column == name))
                .for_each(|claim| claim.binding.complete = false),
        }
    }
}

/// The discriminator's value for one class, as its column stores it.
fn rows_of(entity: &Placed<'_>, root: &Placed<'_>, schema: &Schema) -> Option<RowCondition> {
    let discriminator = root.entity.discriminator.as_ref()?;
    let mut columns = root.columns.iter();
    let &(property, position) = columns.find(|(p, _)| p.name == discriminator.property)?;
    let column = &schema.tables[root.table].columns[position];
    let mut values = discriminator.values.iter();
    let written = &values.find(|v| v.class == entity.entity.class)?.stored;
    let may_be_name = property.ty.declared().is_some()
        && (column.family() != Some(TypeFamily::Number) || matches!(written, Literal::Text(_)));
    if may_be_name || matches!(property.form, Form::Converted(_)) {
        return None;
    }
    Some(RowCondition {
        column: column.name.clone(),
        equals: column.stored(written.clone())?,
    })
}
