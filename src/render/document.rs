//! The JSON that a column holds, in words.

use super::detail::{Cut, Detail};
use crate::model::{Column, Table};

pub fn remark(table: &Table, column: &Column, detail: &Detail) -> Option<String> {
    let document = column.meaning.document.as_ref()?;
    let paths = Vec::from_iter(document.keys.iter().map(|key| &*key.path));
    Some(
        match detail.keeps(Cut::JsonKeys, table) && !paths.is_empty() {
            true => format!("JSON: {}", paths.join(", ")),
            false => "JSON".to_owned(),
        },
    )
}
