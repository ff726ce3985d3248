//! Finds the lists of values that are cheaper to print once and refer to by name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::descriptions::one_line;
use super::shown::ColumnContext;
use super::values::Values;
use crate::model::simple_name;

/// A list this short stays beside its columns, where a model cannot miss it.
const MIN_SHARED_CHARS: usize = 100;

#[derive(Serialize)]
pub struct SharedEnum {
    name: String,
    values: String,
}

/// Leaves a name in the place of each shared list. One enum stored in two forms is two lists.
///
/// In a folded text, equal lists are one wherever they come from, as a history table's copies are.
pub fn share<'a>(
    columns: impl Iterator<Item = &'a mut ColumnContext>,
    is_folded: bool,
) -> Vec<SharedEnum> {
    let mut lists = BTreeMap::<_, Vec<(bool, &mut Values)>>::new();
    for column in columns {
        let long = (column.comment.values.iter_mut()).filter(|v| v.list.len() >= MIN_SHARED_CHARS);
        for values in long {
            let key = ((!is_folded).then(|| values.id.clone()), values.list.clone());
            (lists.entry(key).or_default()).push((column.primary_key, values));
        }
    }
    let repeated = lists.into_iter().filter(|(_, uses)| uses.len() > 1);
    let mut shared = Vec::from_iter(repeated.map(|((_, list), uses)| (owner(&uses), list, uses)));
    shared.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));

    let mut taken = FxHashMap::<String, usize>::default();
    let mut enums = Vec::new();
    for (id, list, uses) in shared {
        let mut name = one_line(simple_name(&id));
        let count = taken.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            name = format!("{name}#{count}");
        }
        for (_, values) in uses {
            values.list = format!("enum {name}");
        }
        enums.push(SharedEnum { name, values: list });
    }
    enums.sort_by(|a, b| a.name.cmp(&b.name));
    enums
}

/// The id that names a list: that of a lookup table's key, or else the first.
fn owner(uses: &[(bool, &mut Values)]) -> String {
    let ids = uses.iter().map(|(is_key, v)| (Reverse(is_key), &v.id));
    ids.min().map(|(_, id)| id.clone()).unwrap_or_default()
}
