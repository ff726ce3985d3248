//! What linq2db stores for an enum.

use super::fluent::Library;
use crate::csharp::{Attribute, Constant, Expr, Index, StoredForm, Type, TypeId};
use crate::orm::Form;
use crate::orm::shared::attributes::Attributes;
use crate::orm::shared::members::{NAME, UNKNOWN_CONVERTER};

pub struct Storage<'i> {
    attributes: Attributes<'i>,
    configured: &'i Library,
}

impl<'i> Storage<'i> {
    pub fn new(attributes: Attributes<'i>, configured: &'i Library) -> Self {
        Self {
            attributes,
            configured,
        }
    }

    pub fn form(&self, ty: &Type) -> Form {
        let Some(id) = ty.declared() else {
            return Form::NumberIfNumeric;
        };
        let covers =
            |from: &Type| from.declared() == Some(id) || from.external_name() == Some("Enum");
        if self.configured.converted.contains(&id) {
            UNKNOWN_CONVERTER
        } else if let Some(mapped) = self.map_values(id) {
            Form::Converted(mapped)
        } else if self.configured.as_text.iter().any(covers) {
            NAME
        } else {
            Form::NumberIfNumeric
        }
    }

    /// `None` unless every member has a `[MapValue]`.
    fn map_values(&self, id: TypeId) -> Option<StoredForm> {
        let index = self.attributes.index;
        let mut values = Vec::new();
        for member in index.code_list(id)?.members {
            let all = self
                .attributes
                .all(&index[member.id].attributes, "MapValue");
            let all = applicable(index, all, |value| {
                has_configuration(index, value).then_some(0)
            });
            let written = all
                .iter()
                .find(|value| is_default(index, value))
                .or(all.first())?;
            let position = usize::from(has_configuration(index, written));
            let value = index.attribute_argument(written, Some(position), "Value");
            values.push(value.and_then(|value| index.constant(value)));
        }
        let known: Option<Vec<Constant>> = values.into_iter().collect();
        let stored = |values: Vec<Constant>| values.iter().map(Constant::stored).collect();
        Some(known.map_or(StoredForm::Unknown, |values| {
            StoredForm::Converted(stored(values))
        }))
    }
}

fn positional<'i>(index: &'i Index, attribute: &'i Attribute, at: usize) -> Option<&'i Expr> {
    index.attribute_argument(attribute, Some(at), "")
}

/// The constructors take `(value)`, `(value, isDefault)` and both again after a configuration.
fn has_configuration(index: &Index, value: &Attribute) -> bool {
    let is_flag = |second: &Expr| matches!(index.constant(second), Some(Constant::Bool(_)));
    positional(index, value, 2).is_some()
        || positional(index, value, 1).is_some_and(|s| !is_flag(s))
}

fn is_default(index: &Index, value: &Attribute) -> bool {
    let position = 1 + usize::from(has_configuration(index, value));
    index.attribute_flag(value, Some(position), "IsDefault") == Some(true)
}

/// The attributes that are for SQL Server or, lacking those, for every database.
pub fn applicable<'i>(
    index: &'i Index,
    attributes: Vec<&'i Attribute>,
    position: impl Fn(&Attribute) -> Option<usize>,
) -> Vec<&'i Attribute> {
    let configuration = |attribute: &&'i Attribute| {
        let argument = index.attribute_argument(attribute, position(attribute), "Configuration")?;
        let text = index
            .constant(argument)
            .and_then(|constant| constant.display());
        text.or(argument.member_name().map(str::to_owned))
    };
    let is_own = |a: &&'i Attribute| configuration(a).is_some_and(|c| c.starts_with("SqlServer"));
    let (own, mut others): (Vec<_>, Vec<_>) = attributes.into_iter().partition(is_own);
    others.retain(|attribute| configuration(attribute).is_none());
    if own.is_empty() { others } else { own }
}
