//! Which values a column's type has room for.

use std::ops::RangeInclusive;

use super::{Column, Literal, TypeFamily};

/// The precision of `decimal` when none is given.
const DEFAULT_PRECISION: u32 = 18;

impl Column {
    /// Whether the column can store the literal unchanged. One of unknown type can.
    pub fn can_hold(&self, literal: &Literal) -> bool {
        match (self.family(), literal) {
            (Some(TypeFamily::Number | TypeFamily::Bit), Literal::Text(_)) => false,
            (Some(TypeFamily::Guid), Literal::Number(_)) => false,
            (Some(TypeFamily::Text), Literal::Text(text)) => (self.max_length())
                .is_none_or(|max| text.trim_end_matches(' ').chars().count() <= max as usize),
            (_, Literal::Number(number)) => self.range().is_none_or(|range| range.contains(number)),
            _ => true,
        }
    }

    /// The length of a text column, unless it is `max`.
    pub fn max_length(&self) -> Option<u32> {
        (self.type_argument(0)).filter(|_| self.family() == Some(TypeFamily::Text))
    }

    /// Whether it is a number with no digits after the point.
    pub fn is_whole_number(&self) -> bool {
        self.family() == Some(TypeFamily::Number) && self.type_argument(1).unwrap_or(0) == 0
    }

    /// Whether `&` takes it without a cast.
    pub fn takes_bit_operators(&self) -> bool {
        self.family() != Some(TypeFamily::Text)
            && !matches!(self.base_type(), Some("decimal" | "numeric"))
    }

    /// Whether it is a whole number or a text.
    pub fn can_hold_codes(&self) -> bool {
        self.is_whole_number() || self.family() == Some(TypeFamily::Text)
    }

    fn range(&self) -> Option<RangeInclusive<i128>> {
        let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
        Some(match self.base_type()? {
            "bit" => 0..=1,
            "tinyint" => 0..=255,
            "smallint" => signed(16),
            "int" => signed(32),
            "bigint" => signed(64),
            "decimal" | "numeric" => {
                let precision = self.type_argument(0).unwrap_or(DEFAULT_PRECISION);
                let digits = precision.checked_sub(self.type_argument(1).unwrap_or(0))?;
                let max = 10_i128.checked_pow(digits)? - 1;
                -max..=max
            }
            _ => return None,
        })
    }

    fn type_argument(&self, position: usize) -> Option<u32> {
        let mut parts = self.sql_type.as_deref()?.split(['(', ',', ')']);
        parts.nth(position + 1)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_its_limits() {
        let text = |text: &str| Literal::Text(text.into());
        for (sql_type, fits, overflows) in [
            ("tinyint", Literal::Number(255), Literal::Number(-1)),
            ("smallint", Literal::Number(-32768), Literal::Number(32768)),
            ("decimal(4,2)", Literal::Number(99), Literal::Number(100)),
            ("nchar(2)", text("да "), text("нет")),
            ("int", Literal::Number(1), text("A")),
        ] {
            let column = Column {
                sql_type: Some(sql_type.into()),
                ..Column::default()
            };
            assert!(
                column.can_hold(&fits) && !column.can_hold(&overflows),
                "{sql_type}"
            );
        }
    }
}
