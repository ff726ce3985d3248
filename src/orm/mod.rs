//! Each data library's rules for which class is which table, and which member is which column.

mod entity;

pub use entity::*;

use crate::csharp::Index;

/// The models of every library that the source uses.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let readers: [fn(&Index) -> Vec<EntityModel<'_>>; 0] = [];
    readers.iter().flat_map(|read| read(index)).collect()
}
