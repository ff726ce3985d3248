//! What a text must explain before its tables, so that a query runs on their real types.

use serde::Serialize;

use super::values::Form;
use crate::model::{Column, JSON_LEVEL, Literal};
use crate::tsql::is_pseudo_column;

/// Something in the text that the opening lines must explain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    Values,
    PartialValues,
    CutValues,
    CutNullability,
    Joins,
    UncheckedKeys,
    Conditions,
    Filters,
    Views,
    ViewExpressions,
    Graphs,
    Mirrors,
    ExactMirrors,
    UnicodeText,
    /// `datetime` and `smalldatetime`, which read `'2026-03-04'` by the login's language.
    OldDates,
    /// `text` and `ntext`, which no operator but LIKE takes.
    OldText,
    /// Several values in one `text` or `ntext` cell.
    OldTextLists,
    /// Several values in one `char` or `nchar` cell.
    PaddedLists,
    NoOpenjson,
    Documents,
    DocumentKeys,
    /// JSON in a `text` or `ntext` cell.
    OldTextDocuments,
    /// JSON in a database that has no `OPENJSON`.
    OldLevelDocuments,
    /// Flags that `&` takes only once they, or their column, are cast.
    WideFlags,
    /// Flags that no `bigint` holds.
    HugeFlags,
    #[serde(untagged)]
    Form(Form),
}

pub fn for_type(column: &Column) -> &'static [Convention] {
    match column.base_type() {
        _ if is_pseudo_column(&column.name) => &[Convention::Graphs],
        Some("nchar" | "nvarchar") => &[Convention::UnicodeText],
        Some("ntext") => &[Convention::UnicodeText, Convention::OldText],
        Some("text") => &[Convention::OldText],
        Some("datetime" | "smalldatetime") => &[Convention::OldDates],
        _ => &[],
    }
}

/// How the usual test for one value must change for this column, in a database of this level.
pub fn for_form(form: Form, column: &Column, level: Option<u16>) -> Vec<Convention> {
    let is_list = matches!(form, Form::NamedFlags | Form::Delimited | Form::JsonArray);
    let by_type = match column.base_type() {
        _ if form == Form::BitFlags => for_flags(column),
        Some("text" | "ntext") if is_list => Some(Convention::OldTextLists),
        Some("char" | "nchar") if is_list => Some(Convention::PaddedLists),
        _ => None,
    };
    let lacks_json = form == Form::JsonArray && level.is_some_and(|level| level < JSON_LEVEL);
    (by_type
        .into_iter()
        .chain(lacks_json.then_some(Convention::NoOpenjson)))
    .collect()
}

/// T-SQL reads a constant beyond `int` as a decimal.
fn for_flags(column: &Column) -> Option<Convention> {
    let bindings = column
        .meaning
        .bindings()
        .filter(|(_, binding)| binding.flags);
    let numbers = bindings.flat_map(|(_, binding)| &binding.values);
    let numbers = Vec::from_iter(numbers.filter_map(|value| match &value.stored {
        Literal::Number(number) => Some(*number),
        Literal::Text(text) => text.parse().ok(),
    }));

    if numbers.iter().any(|&number| number > i64::MAX.into()) {
        return Some(Convention::HugeFlags);
    }
    let is_wide = |number: &i128| number.unsigned_abs() > i32::MAX as u128;
    (!column.takes_bit_operators() || numbers.iter().any(is_wide)).then_some(Convention::WideFlags)
}
