//! Whose versions a table holds, in words.

use super::gloss::{Tables, name_among};
use crate::model::Table;

pub fn remark(table: &Table, tables: Tables) -> Option<String> {
    let history = table.meaning.history.as_ref()?;
    let of = name_among(&history.of, tables);
    Some(match &history.current {
        Some(sql) => format!("History of {of}; current row: {sql}"),
        None => format!("History of {of}"),
    })
}
