//! Keeps what `export` wrote into MS_Description from coming back as a second, older copy.

use crate::model::{ColumnMeaning, Model, TableMeaning, without_exported_part};

/// A build without code keeps the exported part wherever it has nothing of its own to say.
pub fn drop_superseded_parts(model: &mut Model, has_code: bool) {
    let drop_part = |description: &mut Option<String>| {
        *description = description.as_deref().and_then(without_exported_part);
    };
    for table in &mut model.tables {
        if has_code || table.meaning != TableMeaning::default() {
            drop_part(&mut table.description);
        }
        for column in &mut table.columns {
            let is_lookup_key =
                !table.lookup_rows.is_empty() && table.primary_key == [&*column.name];
            let has_values = is_lookup_key || !column.allowed_values.is_empty();
            if has_code || has_values || column.meaning != ColumnMeaning::default() {
                drop_part(&mut column.description);
            }
        }
    }
}
