//! The members that the code works out from a row, in words.

use super::detail::{Cut, Detail};
use crate::model::Table;

pub fn remarks(table: &Table, detail: &Detail) -> Vec<String> {
    let formulas = table.meaning.formulas.iter();
    (formulas.filter(|_| detail.keeps(Cut::Formulas, table)))
        .map(|formula| format!("{} means {}", formula.name, formula.sql))
        .collect()
}
