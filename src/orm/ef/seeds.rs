//! The rows that `HasData` seeds, as their columns store them.

use super::DraftId;
use super::builder::Builder;
use crate::csharp::StoredForm;
use crate::csharp::eval::Value;
use crate::model::{Literal, MAX_SEEDED_ROWS};
use crate::orm::{Form, Property};

pub fn seeds(
    builder: &mut Builder<'_>,
    id: DraftId,
    properties: &[Property],
) -> Vec<Option<Vec<(String, Literal)>>> {
    let items = builder.host.draft.types[id].seeds.clone();
    if items.len() > MAX_SEEDED_ROWS {
        return vec![None];
    }
    let rows = items.iter().map(|item| {
        let cells = properties.iter().filter_map(|property| {
            let value = builder.property(&item.value, &property.name).ok()?;
            Some((property.name.clone(), stored(builder, property, &value)?))
        });
        item.certain.then(|| cells.collect())
    });
    rows.collect()
}

pub fn stored<'i>(
    builder: &mut Builder<'i>,
    property: &Property,
    value: &Value<'i>,
) -> Option<Literal> {
    let member = match value {
        Value::Enum(value) => value.member,
        _ => None,
    };
    match &property.form {
        Form::Converted(StoredForm::Name) => {
            Some(Literal::Text(builder.index[member?].name.to_string()))
        }
        Form::Converted(StoredForm::Converted(literals)) => {
            let members = &builder.index[property.ty.declared()?].members;
            literals
                .get(members.iter().position(|id| Some(*id) == member)?)?
                .clone()
        }
        Form::Converted(StoredForm::Unknown) | Form::ByColumnType => None,
        _ => builder.stored(value)?,
    }
}
