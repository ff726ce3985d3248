//! Tables and columns, named as a query would write them.

use crate::model::{ObjectName, Table};
use crate::tsql::{qualified_name, quote_name, table_name};

/// Finds any table of the model.
pub type Tables<'a> = &'a dyn Fn(&ObjectName) -> Option<&'a Table>;

/// With its schema, unless it is a table that needs none.
pub fn name_among(name: &ObjectName, tables: Tables) -> String {
    tables(name).map_or_else(|| qualified_name(name), table_name)
}

pub fn column_list(columns: &[String]) -> String {
    let quoted: Vec<_> = columns.iter().map(|name| quote_name(name)).collect();
    quoted.join(", ")
}
