//! Whether the unit of a column's numbers, and the enums in its JSON, are what they were.

use super::held::Held;
use super::values::without_ledger;
use super::{ChangeKind, Difference};
use crate::model::Column;

pub fn compare(old: &Column, new: &Column) -> Vec<Difference> {
    let (old, new) = (&old.meaning, &new.meaning);
    let mut differences = Vec::new();
    if let (Some(was), Some(is)) = (&old.unit, &new.unit)
        && was.name != is.name
    {
        let message = format!("counted {}, now {}", was.name, is.name);
        differences.push((ChangeKind::MeaningChanged, message));
    }
    for (path, was) in old.document.iter().flat_map(|json| json.bindings()) {
        let mut now = new.document.iter().flat_map(|json| json.bindings());
        // A key that is gone is a change of description: no query will read it as something else.
        let Some((_, is)) = now.find(|(own, _)| *own == path) else {
            continue;
        };
        let found = without_ledger(&Held::of_binding(was), &Held::of_binding(is)).into_iter();
        differences.extend(found.map(|(kind, text)| (kind, format!("at {path}: {text}"))));
    }
    differences
}
