//! Whether two results are the same answer, whatever the order of their rows and columns.

use rustc_hash::FxHashMap;

use crate::mssql::{Cell, ResultSet};
use crate::render::sha256;

const PLACES: usize = 4;

/// A cell, without what its type alone decides.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Datum {
    Null,
    /// Rounded, with no zeros after its last place.
    Number(String),
    Text(String),
    Binary(Vec<u8>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    pub width: usize,
    pub rows: Vec<Vec<Datum>>,
}

impl Datum {
    pub fn of(cell: &Cell) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Integer(number) => Self::Number(number.to_string()),
            Cell::Float(number) => Self::Number(rounded(&number.to_string())),
            Cell::Decimal(digits) => Self::Number(rounded(digits)),
            // The server ignores these spaces too, and pads `char` with them.
            Cell::Text(text) | Cell::Guid(text) => Self::Text(text.trim_end_matches(' ').into()),
            Cell::Moment(text) => {
                let parts = Vec::from_iter(text.split(' ').map(without_last_zeros));
                Self::Text(parts.join(" ").trim_end_matches(" 00:00:00").into())
            }
            Cell::Binary(bytes) => Self::Binary(bytes.clone()),
        }
    }

    pub fn is_null_or_zero(&self) -> bool {
        *self == Self::Null || matches!(self, Self::Number(digits) if digits == "0")
    }
}

pub fn number(cell: &Cell) -> Option<f64> {
    match cell {
        Cell::Integer(number) => Some(*number as f64),
        Cell::Float(number) => Some(*number),
        Cell::Decimal(digits) => digits.parse().ok(),
        _ => None,
    }
}

fn without_last_zeros(text: &str) -> &str {
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.'),
        false => text,
    }
}

/// Half away from zero, as the server's ROUND. On the digits, since no float holds a `decimal(38)`.
fn rounded(number: &str) -> String {
    let unsigned = number.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let fraction = format!("{fraction:0<0$}", PLACES + 1);
    let mut digits = format!("0{whole}{}", &fraction[..PLACES]).into_bytes();
    if fraction.as_bytes()[PLACES] >= b'5' {
        let last = digits.iter().rposition(|&digit| digit != b'9').unwrap_or(0);
        digits[last] += 1;
        digits[last + 1..].fill(b'0');
    }
    let digits = String::from_utf8_lossy(&digits);
    let (whole, fraction) = digits.split_at(digits.len() - PLACES);
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty());
    let size = format!("{}.{fraction}", whole.unwrap_or("0"));
    match without_last_zeros(&size) {
        size if size != "0" && number.starts_with('-') => format!("-{size}"),
        size => size.to_owned(),
    }
}

impl Rows {
    pub fn of(result: &ResultSet) -> Self {
        let row = |row: &Vec<Cell>| row.iter().map(Datum::of).collect();
        Self {
            width: result.columns.len(),
            rows: result.rows.iter().map(row).collect(),
        }
    }

    /// What a wrong condition gives too: no row, or the aggregates of none.
    pub fn is_nothing(&self) -> bool {
        self.rows.len() <= 1 && self.rows.iter().flatten().all(Datum::is_null_or_zero)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.rows.len() == other.rows.len() && self.is_within(other)
    }

    /// Whether, with the columns in some order, `whole` has each row at least as often.
    pub fn is_within(&self, whole: &Self) -> bool {
        if self.width != whole.width {
            return false;
        }
        let mut numbers = FxHashMap::default();
        let [own, others] = [self, whole].map(|side| {
            let column = |at: usize| {
                Vec::from_iter(side.rows.iter().map(|row| {
                    let next = numbers.len();
                    *numbers.entry(&row[at]).or_insert(next)
                }))
            };
            Vec::from_iter((0..side.width).map(column))
        });
        let groups = [self, whole].map(|side| vec![0; side.rows.len()]);
        can_pair(&own, &Vec::from_iter(&others), &groups)
    }

    /// Equal answers have equal digests, and a digest gives no value away.
    pub fn digest(&self) -> String {
        let mut rows = self.rows.clone();
        rows.iter_mut().for_each(|row| row.sort());
        rows.sort();
        sha256(&format!("{rows:?}"))[..16].to_owned()
    }
}

/// Tries each free column for the first of `own`. On both sides, the rows that agree in the columns
/// paired so far share a group, so a wrong pairing fails at once and few orders are tried.
fn can_pair(own: &[Vec<usize>], free: &[&Vec<usize>], groups: &[Vec<usize>; 2]) -> bool {
    let Some((column, rest)) = own.split_first() else {
        return true;
    };
    let untried = (0..free.len()).filter(|&at| !free[..at].contains(&free[at]));
    untried.into_iter().any(|at| {
        split(groups, column, free[at])
            .is_some_and(|groups| can_pair(rest, &[&free[..at], &free[at + 1..]].concat(), &groups))
    })
}

/// The groups after one more column, unless one of them has more rows than in the whole.
fn split(groups: &[Vec<usize>; 2], own: &[usize], whole: &[usize]) -> Option<[Vec<usize>; 2]> {
    let mut found = FxHashMap::default();
    let of_whole = Vec::from_iter(groups[1].iter().zip(whole).map(|key| {
        let next = found.len();
        let (group, count) = found.entry(key).or_insert((next, 0_usize));
        *count += 1;
        *group
    }));
    let of_own = groups[0].iter().zip(own).map(|key| {
        let (group, count) = found.get_mut(&key)?;
        *count = count.checked_sub(1)?;
        Some(*group)
    });
    Some([of_own.collect::<Option<_>>()?, of_whole])
}

#[cfg(test)]
mod tests;
