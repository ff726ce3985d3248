//! The units that value converters show.

use super::mapping::Placed;
use crate::csharp::Index;
use crate::flow::{ColumnId, Library, Measurement};
use crate::orm::Encoding;

pub fn declared(
    index: &Index,
    library: &Library,
    placed: &[Placed],
) -> Vec<(ColumnId, Measurement)> {
    let found = placed.iter().flat_map(|placed| {
        placed
            .columns
            .iter()
            .filter_map(move |&(property, column)| {
                let Some(Encoding::Member(name, owner)) = &property.encoding else {
                    return None;
                };
                let measurement = Measurement {
                    unit: library.unit_given_by(name, owner)?.to_owned(),
                    proves: true,
                    evidence: super::declared::mapping(index, placed, property),
                };
                let table = placed.table;
                Some((ColumnId { table, column }, measurement))
            })
    });
    found.collect()
}
