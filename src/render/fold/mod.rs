//! Says once what one text would otherwise repeat.
//!
//! Each fold is exact, so a reader can expand it, and is made only where it clearly pays. Savings
//! are reckoned in bytes, so that the text does not depend on the tokenizer.

mod common_columns;
#[cfg(test)]
mod expansion;
mod groups;
mod mirrors;
mod names;
mod notes;

use serde::Serialize;

use super::shown::{ColumnContext, TableContext};
use crate::model::Table;
use common_columns::CommonColumn;
use groups::Group;
use notes::Note;

/// What a fold must save, once it has paid for itself, to be worth a reader's detour.
const MIN_SAVED_BYTES: usize = 120;
/// About what a line that explains a kind of fold costs.
const CONVENTION_BYTES: usize = 120;

/// What a text states before its tables.
#[derive(Default, Serialize)]
pub struct Folds {
    groups: Vec<Group>,
    common_columns: Vec<CommonColumn>,
    notes: Vec<Note>,
}

impl Folds {
    /// For the compact style: valid T-SQL must list every column. `models` are in step with `tables`.
    pub fn fold_columns(&mut self, tables: &mut [TableContext], models: &[&Table]) {
        // Lengths are not shown, so they must not keep two columns apart.
        for column in tables.iter_mut().flat_map(|table| &mut table.columns) {
            column.sql_type.clone_from(&column.base_type);
        }
        mirrors::fold(tables, models);
        self.groups = groups::fold(tables);
    }

    pub fn fold_comments(&mut self, tables: &mut [TableContext]) {
        self.common_columns = common_columns::fold(tables);
        let grouped = self.groups.iter_mut().flat_map(|group| &mut group.columns);
        let mut comments = Vec::from_iter(grouped.map(|column| &mut column.comment));
        for table in tables {
            // A view has two comments, of which a template prints one.
            comments.extend((!table.is_view).then_some(&mut table.comment));
            comments.extend(table.columns.iter_mut().map(|column| &mut column.comment));
        }
        self.notes = notes::fold(&mut comments);
    }

    /// The columns that the text spells out.
    pub fn columns<'a>(
        &'a mut self,
        tables: &'a mut [TableContext],
    ) -> impl Iterator<Item = &'a mut ColumnContext> {
        let grouped = self.groups.iter_mut().flat_map(|group| &mut group.columns);
        grouped.chain(tables.iter_mut().flat_map(|table| &mut table.columns))
    }
}

/// All that is said of a table's column but whether it can be NULL, about as long as its line.
fn signature(column: &ColumnContext) -> String {
    let comment = column.comment.text();
    [
        &*column.name,
        column.sql_type.as_deref().unwrap_or_default(),
        if column.primary_key { "PK" } else { "" },
        if column.unique { "unique" } else { "" },
        column.default.as_deref().unwrap_or_default(),
        column.computed.as_deref().unwrap_or_default(),
        &column.references.join(" -> "),
        comment.trim_end_matches('.'),
    ]
    .join("\0")
}
