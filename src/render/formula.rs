//! The members that the code works out from a row, in words.

use super::detail::{Cut, Detail};
use crate::model::{Formula, Table};

pub fn remarks(table: &Table, detail: &Detail) -> Vec<String> {
    let formulas = table.meaning.formulas.iter();
    (formulas.filter(|_| detail.keeps(Cut::Formulas, table)))
        .map(remark)
        .collect()
}

pub fn remark(formula: &Formula) -> String {
    format!("{} means {}", formula.name, formula.sql)
}
