//! Where a value comes from, written as T-SQL does, so that each source is one line of a snapshot.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::model::{ColumnName, ObjectName, SqlSource, SqlValue, sort_distinct};
use crate::tsql::{parse_expression, quote_name, split_name};

#[derive(Default, Serialize, Deserialize)]
pub struct Value(Vec<Source>);

impl Value {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<SqlValue> for Value {
    fn from(value: SqlValue) -> Self {
        Self(value.into_iter().map(Source).collect())
    }
}

impl From<Value> for SqlValue {
    fn from(value: Value) -> Self {
        let mut sources = value.0.into_iter().map(|source| source.0).collect();
        sort_distinct(&mut sources);
        sources
    }
}

/// `@Status`, `@Lines[2]`, `dbo.Orders.Status`, `3`, `'Paid'`, `computed` or `unknown`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Source(pub SqlSource);

impl From<Source> for String {
    fn from(Source(source): Source) -> Self {
        match source {
            SqlSource::Parameter(name) => format!("@{name}"),
            SqlSource::Cell(name, at) => format!("@{name}[{at}]"),
            SqlSource::Column(column) => ColumnText(column).into(),
            SqlSource::Literal(literal) => literal.to_string(),
            SqlSource::Computed => "computed".to_owned(),
            SqlSource::Unknown => "unknown".to_owned(),
        }
    }
}

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let cell = |parameter: &str| {
            let (name, at) = parameter.strip_suffix(']')?.split_once('[')?;
            Some(SqlSource::Cell(name.to_owned(), at.parse().ok()?))
        };
        Ok(Self(match (text.as_str(), text.strip_prefix('@')) {
            ("computed", _) => SqlSource::Computed,
            ("unknown", _) => SqlSource::Unknown,
            (_, Some(name)) => cell(name).unwrap_or_else(|| SqlSource::Parameter(name.to_owned())),
            _ => match parse_expression(&text).and_then(|value| value.literal()) {
                Some(literal) => SqlSource::Literal(literal),
                None => SqlSource::Column(ColumnText::try_from(text)?.0),
            },
        }))
    }
}

/// `dbo.[Order Lines].Status`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ColumnText(pub ColumnName);

impl From<ColumnText> for String {
    fn from(ColumnText(name): ColumnText) -> Self {
        let table = String::from(Name(name.table));
        format!("{table}.{}", quote_name(&name.column))
    }
}

impl TryFrom<String> for ColumnText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match split_name(&text).as_deref() {
            Some([schema, table, column]) => {
                Ok(Self(ObjectName::new(schema, table).column(column)))
            }
            _ => Err(format!("`{text}` is not schema.table.column")),
        }
    }
}
