//! Which columns hold codes, and which of those are explained.

use super::Subject;
use super::code_names::{self, is_named_as_code, is_prose, is_quantity, is_standard};
use crate::model::{
    Column, KnownValue, Literal, Table, is_telling_text, telling_names, word_lists,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Explained,
    /// With how sure it is to be a code, from 0 to 100.
    Unexplained(u32),
}

/// `None` when the column does not look like a code, or the notes say that it is none.
pub fn classify(subject: &Subject, table: &Table, column: &Column) -> Option<Code> {
    if has_named_values(subject, table, column) {
        return Some(Code::Explained);
    }
    let is_denied = (subject.noted(table, column)).is_some_and(|noted| noted.holds_no_enum);
    without_names(subject, table, column).filter(|_| !is_denied)
}

/// Whether only its note keeps it from counting as a code.
pub fn is_waived(subject: &Subject, table: &Table, column: &Column) -> bool {
    classify(subject, table, column).is_none()
        && (subject.noted(table, column)).is_some_and(|noted| noted.holds_no_enum)
        && (without_names(subject, table, column).is_some()
            || !subject.claims(table, column).is_empty())
}

/// The values whose names in the notes say nothing, and that have none from elsewhere.
pub fn unnamed_values<'a>(subject: &Subject<'a>, table: &Table, column: &Column) -> Vec<&'a str> {
    let known = table.known_values(column);
    let is_named = |key: &str| {
        (known.iter())
            .any(|(stored, name)| name.is_some_and(|name| name == key || stored.unquoted() == key))
    };
    let noted = subject.noted(table, column).into_iter();
    let keys = noted.flat_map(|noted| &noted.unnamed_values);
    keys.map(String::as_str)
        .filter(|key| !is_named(key))
        .collect()
}

fn has_named_values(subject: &Subject, table: &Table, column: &Column) -> bool {
    let values = table.known_values(column);
    let stored = Vec::from_iter(values.iter().map(|(stored, _)| stored.unquoted()));
    let names =
        (stored.iter().zip(&values)).map(|(stored, (_, name))| (&**stored, name.unwrap_or(stored)));
    let speaks = |(stored, name): &KnownValue| name.is_some() || is_word(stored);
    let mut conditional = column.meaning.values_when.iter();
    if conditional.any(|held| !held.binding.values.is_empty()) {
        return true;
    }
    let says_something = values.iter().any(|(stored, _)| is_word(stored))
        || telling_names(&Vec::from_iter(names)).contains(&true);
    says_something && values.iter().all(speaks) && unnamed_values(subject, table, column).is_empty()
}

fn without_names(subject: &Subject, table: &Table, column: &Column) -> Option<Code> {
    let values = table.known_values(column);
    let facts = &column.meaning.facts;
    if facts.dead.is_some() {
        return None;
    }
    if column.meaning.holds_enum()
        || subject.is_contested(table, column)
        || !unnamed_values(subject, table, column).is_empty()
    {
        return Some(Code::Unexplained(100));
    }
    let mut stored: Vec<_> = values.iter().map(|(stored, _)| *stored).collect();
    // Rows that hold only single letters hold codes, whatever the column is called.
    let is_letter =
        |value: &Literal| matches!(value, Literal::Text(text) if text.chars().count() == 1);
    if stored.is_empty() && facts.values.iter().all(is_letter) {
        stored.extend(&facts.values);
    }
    let is_switch = |value: &&Literal| {
        let text = value.to_string().to_lowercase();
        word_lists()
            .code_columns
            .yes_and_no
            .has(text.trim_matches('\''))
    };
    let likeness = by_use(subject, table, column).max(code_names::likeness(subject, table, column));
    let certainty = match likeness {
        _ if stored.len() == 2 && stored.iter().all(is_switch) && !is_named_as_code(column) => {
            return None;
        }
        Some(certainty) => certainty,
        None if stored.is_empty() || is_quantity(column) => return None,
        None => 60,
    };
    let is_profiled = !facts.values.is_empty() && facts.values.iter().all(is_word);
    Some(match is_profiled || is_spelled_out(column) {
        true => Code::Explained,
        false => Code::Unexplained(certainty),
    })
}

/// How sure the code's use of the column makes it to be a code, whatever its name.
fn by_use(subject: &Subject, table: &Table, column: &Column) -> Option<u32> {
    if !column.can_hold_codes() || column.encrypted {
        return None;
    }
    let traces = subject.traces(table, column);
    let met_list = !subject.suspects(table, column).is_empty();
    let is_cast = traces.casts().next().is_some();
    // Flags, counts and ids are all compared with these.
    let is_telling =
        |literal: &Literal| matches!(literal, Literal::Number(number) if number.abs() > 1);
    let is_tested = column.is_whole_number() && traces.literals().iter().any(is_telling);
    let is_typed = traces.package_type.is_some_and(|typed| !typed.is_base);
    if !(met_list || is_cast || is_tested || is_typed) {
        return None;
    }
    let keyed = keyed_table(subject, table, column);
    let is_amount = is_quantity(column) || is_prose(column);
    match () {
        () if keyed.is_some_and(|table| table.holds_records()) => None,
        () if is_cast => Some(90),
        () if met_list && !is_amount => Some(80),
        // A key may have a type of its own, or be tested for one row, and still hold no code.
        () if keyed.is_some() => None,
        () if is_typed && !is_amount => Some(85),
        () => (is_tested && !is_amount && !is_standard(column)).then_some(65),
    }
}

/// The table whose rows the column tells apart, as its key, by referring to that, or by its name.
fn keyed_table<'a>(subject: &Subject<'a>, table: &'a Table, column: &Column) -> Option<&'a Table> {
    let mut keys = table.all_links();
    match keys.find(|key| key.columns == [&*column.name]) {
        Some(key) => subject.table(&key.referenced_table),
        None if column.identity || table.is_sole_key(&column.name) => Some(table),
        None => Some(subject.names.key_for(table, column)?.0),
    }
}

/// `'percent'` explains itself, and `'P'` does not.
fn is_word(value: &Literal) -> bool {
    matches!(value, Literal::Text(text) if text.matches(char::is_alphabetic).count() > 1)
}

/// Whether a description gives values, as `1 = open` and `'A' is active` do.
fn is_spelled_out(column: &Column) -> bool {
    column.descriptions().any(|text| {
        let is_value = |word: &str| {
            let is_quoted = word.starts_with(['\'', '"']);
            let word = word.trim_matches(|letter: char| !letter.is_alphanumeric());
            is_quoted || word.parse::<u32>().is_ok()
        };
        (text.contains('=') || text.split([' ', '\n', ':', '-']).any(is_value))
            && is_telling_text(text)
    })
}
