//! A row of a result, reduced to whole numbers and text.

use std::sync::Arc;

use tiberius::ColumnData;

use crate::model::Literal;

/// A bit is 0 or 1. A value of any other type than a whole number or text reads as NULL, so a
/// query casts what it needs.
#[derive(Debug, Clone)]
pub struct Row {
    names: Arc<[String]>,
    values: Vec<Option<Literal>>,
}

impl Row {
    /// `None` for NULL, and for a column that this version of the server does not have.
    fn value(&self, name: &str) -> Option<&Literal> {
        let position = self.names.iter().position(|found| found == name)?;
        self.values.get(position)?.as_ref()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        match self.value(name)? {
            Literal::Number(number) => i64::try_from(*number).ok(),
            Literal::Text(_) => None,
        }
    }

    /// 0 for NULL.
    pub fn count(&self, name: &str) -> u64 {
        self.number(name).map_or(0, i64::unsigned_abs)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.value(name)? {
            Literal::Text(text) => Some(text),
            Literal::Number(_) => None,
        }
    }

    /// Whether the column holds a number other than 0.
    pub fn is_set(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0)
    }
}

pub(super) fn convert_rows(rows: Vec<tiberius::Row>) -> Vec<Row> {
    let columns = rows.first().map_or(&[][..], tiberius::Row::columns);
    let names: Arc<[String]> = columns.iter().map(|c| c.name().to_owned()).collect();
    rows.into_iter()
        .map(|row| Row {
            names: names.clone(),
            values: row.into_iter().map(literal).collect(),
        })
        .collect()
}

fn literal(data: ColumnData<'_>) -> Option<Literal> {
    let number = match data {
        ColumnData::String(text) => return Some(Literal::Text(text?.into_owned())),
        ColumnData::Bit(bit) => bit?.into(),
        ColumnData::U8(number) => number?.into(),
        ColumnData::I16(number) => number?.into(),
        ColumnData::I32(number) => number?.into(),
        ColumnData::I64(number) => number?.into(),
        ColumnData::Numeric(Some(number)) if number.dec_part() == 0 => number.int_part(),
        _ => return None,
    };
    Some(Literal::Number(number))
}

#[cfg(test)]
impl Row {
    /// A row for each object of a JSON array.
    pub fn from_json(rows: &serde_json::Value) -> Vec<Self> {
        let literal = |value: &serde_json::Value| match value.as_str() {
            Some(text) => Some(Literal::Text(text.to_owned())),
            None => Some(Literal::Number(value.as_i64()?.into())),
        };
        let objects = rows.as_array().into_iter().flatten();
        let objects = objects.filter_map(serde_json::Value::as_object);
        objects
            .map(|object| Self {
                names: object.keys().cloned().collect(),
                values: object.values().map(literal).collect(),
            })
            .collect()
    }
}
