//! What a column's number counts, in words.

use crate::model::Column;

pub fn remark(column: &Column) -> Option<String> {
    Some(format!("In {}", column.meaning.unit.as_ref()?.name))
}
