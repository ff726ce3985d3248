//! The rows that a migration adds, changes and removes, as the statements that scripts have.

use crate::csharp::Constant;
use crate::csharp::eval::Value;
use crate::model::{Literal, ObjectName};
use crate::tsql::bracketed;

/// Columns, each with its value as SQL.
pub type Row = Vec<(String, String)>;

#[derive(Clone)]
pub enum Rows {
    Insert(Row),
    /// The new values, and those by which the rows are found.
    Update(Row, Row),
    Delete(Row),
    /// Any rows may have changed.
    Unknown,
}

impl Rows {
    pub fn sql(&self, table: &ObjectName) -> String {
        let table = format!("{}.{}", bracketed(&table.schema), bracketed(&table.name));
        let list = |row: &Row, part: fn(&str, &str) -> String, between: &str| {
            let parts = row
                .iter()
                .map(|(name, value)| part(&bracketed(name), value));
            parts.collect::<Vec<_>>().join(between)
        };
        let filter = |row: &Row| {
            let test = |name: &str, value: &str| match value {
                "NULL" => format!("{name} IS NULL"),
                _ => format!("{name} = {value}"),
            };
            let keyword = if row.is_empty() { "" } else { " WHERE " };
            format!("{keyword}{}", list(row, test, " AND "))
        };
        match self {
            Self::Insert(row) => format!(
                "INSERT INTO {table} ({}) VALUES ({})",
                list(row, |name, _| name.to_owned(), ", "),
                list(row, |_, value| value.to_owned(), ", ")
            ),
            Self::Update(new, old) => {
                let new = list(new, |name, value| format!("{name} = {value}"), ", ");
                format!("UPDATE {table} SET {new}{}", filter(old))
            }
            Self::Delete(row) => format!("DELETE FROM {table}{}", filter(row)),
            Self::Unknown => format!("INSERT INTO {table} DEFAULT VALUES"),
        }
    }
}

pub fn quoted(text: &str) -> String {
    format!("N'{}'", text.replace('\'', "''"))
}

/// An enum has none: each library writes it in its own way.
pub fn literal(value: &Value) -> Option<String> {
    match value {
        Value::Constant(Constant::Null) => Some("NULL".to_owned()),
        Value::Constant(constant) => Some(match constant.stored()? {
            Literal::Number(number) => number.to_string(),
            Literal::Text(text) => quoted(&text),
        }),
        Value::Object(object) => match object.ty.external_name()? {
            "Guid" | "NonUnicodeString" | "ExplicitUnicodeString" => {
                literal(&object.package_argument(0))
            }
            _ => None,
        },
        _ if value.is_symbol("DBNull.Value") => literal(&Value::NULL),
        _ => None,
    }
}
