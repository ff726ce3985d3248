//! The system procedures that give tables, views, routines and their parts descriptions.

use super::Edit;
use super::batch::{Batch, Mode};
use crate::model::{EXPORT_START, ObjectName, same_name, without_exported_part};
use crate::schema::catalog::Value;
use crate::schema::draft::DESCRIPTIONS;
use crate::tsql::ast::Argument;

pub const ADD: &str = "sp_addextendedproperty";
pub const UPDATE: &str = "sp_updateextendedproperty";
pub const DROP: &str = "sp_dropextendedproperty";

const LEVELS: [&str; 6] = [
    "level0type",
    "level0name",
    "level1type",
    "level1name",
    "level2type",
    "level2name",
];

impl Batch<'_> {
    pub(super) fn describe(&mut self, procedure: &str, arguments: &[Argument], mode: Mode) {
        let [a, b, c, d, e, f] = LEVELS;
        let [property, value, _, schema, kind, object, part, column] = if procedure == DROP {
            let [name, a, b, c, d, e, f] = self.arguments(arguments, ["name", a, b, c, d, e, f]);
            [name, Value::Null, a, b, c, d, e, f]
        } else {
            self.arguments(arguments, ["name", "value", a, b, c, d, e, f])
        };
        let of_table = kind != Value::Null && may_be(&kind, &["TABLE", "VIEW"]);
        let of_routine = kind.as_text().is_some() && may_be(&kind, &["FUNCTION", "PROCEDURE"]);
        let is_wanted = (of_table && may_be(&part, &["COLUMN"]))
            || (of_routine && may_be(&part, &["COLUMN", "PARAMETER"]));
        if !(is_wanted && may_be(&property, &DESCRIPTIONS)) {
            return;
        }
        let known = || {
            Some(Edit::Describe {
                object: ObjectName::new(schema.as_text()?, object.as_text()?),
                column: text_or_null(&column)?,
                property: property.as_text()?.to_owned(),
                value: text_or_null(&value)?,
            })
        };
        match known() {
            Some(edit) if of_routine => {
                let location = self.location();
                self.replay.describe_routine(edit, location);
            }
            None if of_routine => {}
            Some(mut edit) => {
                if procedure == ADD && mode == Mode::Assumed {
                    self.keep_what_is_written(&mut edit);
                }
                self.edit(edit, mode);
            }
            None if self.has_replaced_exports() => {}
            None => self.warn_of_unknown_arguments(procedure),
        }
    }

    /// Adding a property that exists would fail, so a guard that we could not decide prevents it.
    /// The script from `export` then puts its marked part beside what is there.
    fn keep_what_is_written(&mut self, edit: &mut Edit) {
        let Edit::Describe {
            object,
            column,
            property,
            value: Some(value),
        } = edit
        else {
            return;
        };
        let marked = value.find(EXPORT_START);
        self.exported += usize::from(marked.is_some());
        let object = self.replay.catalog.get(object);
        if let Some(old) = object.and_then(|o| o.property(column.as_deref(), property)) {
            *value = marked.map_or(old.to_owned(), |at| {
                let written = without_exported_part(old).unwrap_or_default();
                format!("{written} {}", &value[at..])
            });
        }
    }

    /// The script from `export` ends with a cursor that updates each marked description, and that
    /// cannot be followed. No warning is needed, unless a marked part is left from an earlier
    /// export.
    fn has_replaced_exports(&self) -> bool {
        let properties = self.replay.catalog.objects().flat_map(|o| &o.properties);
        let marked = properties.filter(|property| property.value.contains(EXPORT_START));
        self.exported > 0 && marked.count() <= self.exported
    }
}

fn may_be(value: &Value, names: &[&str]) -> bool {
    let is_listed = |text| names.iter().any(|name| same_name(text, name));
    value.as_text().is_none_or(is_listed)
}

/// The outer `None` is a value that is known only at run time.
fn text_or_null(value: &Value) -> Option<Option<String>> {
    match value {
        Value::Null => Some(None),
        Value::Known(_) => Some(Some(value.sketch())),
        _ => None,
    }
}
