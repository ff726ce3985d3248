//! The JSON that a column holds, from the serialisers that write and read it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::effect::{Action, Effect};
use super::evidence::{Gathered, Origin};
use super::serialized::{serializer, shapes};
use super::value::{Atom, ColumnId, Shape};
use crate::csharp::json::{JsonLibrary, JsonShape};
use crate::model::{Evidence, Literal, TypeFamily};

/// A column's JSON, with a place that shows it.
pub type Document = (JsonShape, Evidence);

/// Everything that is written to a column, and to the columns that it copies.
#[derive(Default)]
struct Writes {
    documents: Vec<Document>,
    /// Some text comes from a request, or from code that we cannot see.
    has_outside: bool,
    /// Some text is not JSON.
    has_other: bool,
}

struct Read {
    document: Document,
    /// The reader would miss a key that is spelled in another case.
    is_exact: bool,
    is_for_all_rows: bool,
}

pub fn judge(gathered: &Gathered) -> Vec<(ColumnId, Document)> {
    let mut reads = BTreeMap::<ColumnId, Vec<Read>>::new();
    for effect in &gathered.solution.effects {
        if let Action::Parse(is_for_all_rows) = effect.action
            && let (columns, true) = gathered.columns_read(effect)
        {
            for column in columns {
                let found = read(gathered, effect, is_for_all_rows);
                reads.entry(column).or_default().extend(found);
            }
        }
    }
    for &column in gathered.uses.keys() {
        reads.entry(column).or_default();
    }
    let judged = reads.into_iter().filter_map(|(id, reads)| {
        let column = gathered.context.column(id);
        if column.family() != Some(TypeFamily::Text) {
            return None;
        }
        let writes = writes(gathered, id);
        Some((id, verdict(writes, reads, column.holds_any_setting())?))
    });
    judged.collect()
}

fn verdict(writes: Writes, reads: Vec<Read>, holds_any_setting: bool) -> Option<Document> {
    let is_scalar =
        |(shape, _): &Document| matches!(shape, JsonShape::Scalar | JsonShape::Enum(..));
    let mut all = (writes.documents.iter()).chain(reads.iter().map(|read| &read.document));
    // Text of unknown origin is JSON only if a reader relies on that in every row.
    let is_unseen = writes.has_outside || writes.documents.is_empty();
    let is_relied_on = reads.iter().any(|read| read.is_for_all_rows) && !holds_any_setting;
    if writes.has_other || is_unseen && !is_relied_on || all.any(is_scalar) {
        return None;
    }
    let exact = reads.iter().filter(|read| read.is_exact && is_unseen);
    let mut shown = (writes.documents.iter()).chain(exact.map(|read| &read.document));
    let first = shown.clone().next().unwrap_or_else(|| &reads[0].document);
    let knows_keys = shown.all(|other| other.0 == first.0)
        && (!is_unseen
            || reads
                .iter()
                .all(|read| read.is_exact && read.is_for_all_rows));
    match knows_keys {
        true => Some(first.clone()),
        false => Some((JsonShape::Unknown, first.1.clone())),
    }
}

fn writes(gathered: &Gathered, column: ColumnId) -> Writes {
    let mut writes = Writes::default();
    let (mut pending, mut seen) = (vec![column], FxHashSet::from_iter([column]));
    let mut documents = Vec::new();
    while let Some(column) = pending.pop() {
        let own = gathered.writes(column);
        writes.has_outside |= own.is_empty();
        for (atoms, used) in own {
            let origin = match used.origin {
                Origin::Code(effect) => Some(effect),
                Origin::Schema(_) => None,
            };
            for atom in atoms {
                match &atom {
                    Atom::Built(Shape::Json(_), _) => documents.push((atom, used)),
                    Atom::Column(sources) => {
                        pending.extend(sources.iter().filter(|&&source| seen.insert(source)));
                    }
                    Atom::Literal(literal, _) if atom.is_blank() || is_empty_document(literal) => {}
                    Atom::Literal(literal, _) if is_document(literal) => writes.has_outside = true,
                    // A procedure that no code is seen to call may never run, and an entity that
                    // is filled whole gets back what it had.
                    Atom::Outside if origin.is_none_or(|effect| effect.is_wholesale) => {}
                    // A procedure may change a part of a document.
                    Atom::Foreign if origin.is_none() => writes.has_outside = true,
                    Atom::Outside => writes.has_outside = true,
                    _ => writes.has_other = true,
                }
            }
        }
        if writes.has_other {
            return writes;
        }
    }
    let mut seen = FxHashSet::default();
    documents.retain(|(atom, _)| seen.insert(atom.clone()));
    for (atom, used) in documents {
        let shapes = shapes(gathered.context.index, &atom).into_iter();
        (writes.documents).extend(shapes.map(|shape| (shape, gathered.origin_of(used))));
    }
    writes
}

fn read(gathered: &Gathered, effect: &Effect, is_for_all_rows: bool) -> Vec<Read> {
    let reads = effect.object.atoms().iter().flat_map(|atom| {
        let is_exact = serializer(atom).is_some_and(|own| {
            own.library == JsonLibrary::SystemTextJson && !own.options.ignores_case
        });
        (shapes(gathered.context.index, atom).into_iter()).map(move |shape| Read {
            document: (shape, gathered.place_of(effect)),
            is_exact,
            is_for_all_rows,
        })
    });
    reads.collect()
}

fn is_empty_document(literal: &Literal) -> bool {
    matches!(literal, Literal::Text(text) if matches!(text.trim(), "{}" | "{ }" | "[]" | "null"))
}

fn is_document(literal: &Literal) -> bool {
    matches!(literal, Literal::Text(text)
        if text.trim_start().starts_with(['{', '['])
            && serde_json::from_str::<serde_json::Value>(text).is_ok())
}
