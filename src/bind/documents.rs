//! The keys and enums of a column's JSON, cut to a size that a prompt can bear.

use rustc_hash::FxHashMap;

use super::form;
use super::mapping::Placed;
use crate::csharp::json::{JsonShape, MAX_JSON_DEPTH};
use crate::csharp::{Index, StoredForm, TypeId};
use crate::flow::{ColumnId, Document};
use crate::model::{Column, Evidence, JsonDocument, JsonKey, Schema, TypeFamily};
use crate::orm::Encoding;

/// Inner objects are left open, the deepest first, until a document has no more keys than this.
const MAX_KEYS: usize = 50;
/// An enum that would bring a document's values past this is left out.
const MAX_VALUES: usize = 120;

/// A value converter, or the ORM's own JSON, stands nearer to the column than any other code.
pub fn add(
    index: &Index,
    placed: &[Placed],
    flowing: Vec<(ColumnId, Document)>,
    schema: &mut Schema,
) {
    let mut all = std::collections::BTreeMap::<_, Document>::new();
    for placed in placed {
        for &(property, column) in &placed.columns {
            let Some(Encoding::Json(shape)) = &property.encoding else {
                continue;
            };
            let (table, evidence) = (
                placed.table,
                super::declared::mapping(index, placed, property),
            );
            let found = all.entry(ColumnId { table, column });
            let (known, _) = found.or_insert((shape.clone(), evidence));
            if known != shape {
                *known = JsonShape::Unknown;
            }
        }
    }
    for (id, document) in flowing {
        all.entry(id).or_insert(document);
    }
    let tables = FxHashMap::from_iter(placed.iter().map(|own| (own.entity.class, own.table)));
    // It is null or empty unless it was loaded, which the type does not show.
    let is_navigation = |holder, class| matches!((tables.get(&holder), tables.get(&class)), (Some(own), Some(other)) if own != other);
    for (id, (mut shape, evidence)) in all {
        shape.leave_open(&is_navigation);
        let column = &mut schema.tables[id.table].columns[id.column];
        let is_scalar = matches!(shape, JsonShape::Scalar | JsonShape::Enum(..));
        if column.family() == Some(TypeFamily::Text) && !is_scalar && !column.encrypted {
            column.meaning.document = Some(document(index, &shape, evidence));
        }
    }
}

/// A list of enums is said as the column's values, and a note on those outranks the code.
pub fn yield_to_bindings(schema: &mut Schema) {
    let columns = schema
        .tables
        .iter_mut()
        .flat_map(|table| &mut table.columns);
    for column in columns.filter(|column| column.meaning.holds_enum()) {
        (column.meaning.document, column.meaning.unit) = (None, None);
    }
}

fn document(index: &Index, shape: &JsonShape, evidence: Evidence) -> JsonDocument {
    let mut places = Vec::new();
    for depth in (1..=MAX_JSON_DEPTH).rev() {
        places.clear();
        list(shape, "$".to_owned(), depth, &mut places);
        if places.len() <= MAX_KEYS {
            break;
        }
    }
    places.retain(|place| place.path != "$" || place.is_open);
    if places.iter().all(|place| place.path == "$") {
        places.clear();
    }
    let (mut room, mut listed) = (MAX_VALUES, Vec::new());
    let mut binding = |(ty, form): (TypeId, &StoredForm)| {
        let list = index
            .code_list(ty)
            .filter(|_| *form != StoredForm::Unknown)?;
        if !listed.contains(&ty) {
            room = room.checked_sub(list.members.len())?;
            listed.push(ty);
        }
        form::binding(index, &list, form, None, &Column::default(), Vec::new())
    };
    let keys = places.into_iter().map(|place| JsonKey {
        path: place.path,
        binding: place.list.and_then(&mut binding),
        is_open: place.is_open,
    });
    JsonDocument {
        keys: keys.collect(),
        evidence: vec![evidence],
    }
}

struct Place<'s> {
    path: String,
    list: Option<(TypeId, &'s StoredForm)>,
    is_open: bool,
}

/// `depth` is how many levels of objects may still be entered.
fn list<'s>(shape: &'s JsonShape, path: String, depth: usize, into: &mut Vec<Place<'s>>) {
    let (mut list_of, mut is_open) = (None, false);
    match shape {
        JsonShape::Unknown | JsonShape::Scalar => {}
        JsonShape::Enum(ty, form) => list_of = Some((*ty, form)),
        JsonShape::Array(item) => return list(item, path + "[*]", depth, into),
        JsonShape::Map(value) => return list(value, path + ".*", depth, into),
        JsonShape::Held { shape, .. } => return list(shape, path, depth, into),
        JsonShape::Object(keys, may_have_more) => {
            let room = if depth == 0 { 0 } else { MAX_KEYS };
            let spelled =
                (keys.iter()).filter_map(|(key, own)| Some((JsonKey::step_to(key)?, own)));
            let shown = Vec::from_iter(spelled.take(room));
            is_open = *may_have_more || shown.len() < keys.len();
            for (step, value) in &shown {
                list(value, format!("{path}{step}"), depth - 1, into);
            }
            if !is_open && !shown.is_empty() {
                return;
            }
        }
    }
    into.push(Place {
        path,
        list: list_of,
        is_open,
    });
}
