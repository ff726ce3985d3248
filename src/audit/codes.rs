//! Which columns hold codes, and which of those are explained.

use super::Subject;
use super::likely::Fit;
use super::subject::is_linked;
use crate::model::{Column, Literal, Table, TypeFamily, is_among, words};

/// A name that ends in one of these is a code's.
const CODE_WORDS: &str = "status state type kind flags mode статус состояние тип вид";
/// So is a whole number's that ends in one of these.
const NUMBER_CODE_WORDS: &str = "method reason stage phase severity category role source channel \
    gender sex flag options behavior behaviour visibility action operation result outcome \
    direction format strategy policy condition class tier scope origin provider platform \
    permissions rights mask frequency currency unit code level priority";
/// Numbers named so are as often ranks, or codes that the whole world knows.
const DOUBTFUL_WORDS: &str = "level priority code unit frequency result class condition";
/// Text named so is a media type, a class's name or a place.
const OPEN_KINDS: &str = "content mime media file clr object entity class assembly address billing \
    shipping mailing home province region view session app";
/// A `State` beside one of these is a place.
const ADDRESS_WORDS: &str = "city zip postal postcode street country";
const QUANTITY_WORDS: &str = "count number num no qty quantity days hours minutes seconds months \
    years day month year hour age order index position rank percent percentage rating score size \
    length width height attempts retries tries version digits decimals precision scale stars \
    sequence weight total amount max min limit week quarter";
const YES_AND_NO: &str = "y n t f 0 1";
/// Longer text is prose, unless it is `max`, which is EF's default for any string.
const MAX_CODE_CHARS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Explained,
    /// With how sure it is to be a code, from 0 to 100.
    Unexplained(u32),
}

/// `None` when the column does not look like a code.
pub fn classify(subject: &Subject, table: &Table, column: &Column) -> Option<Code> {
    let values = table.known_values(column);
    let facts = &column.meaning.facts;
    let speaks = |(stored, name): &(&Literal, Option<&str>)| name.is_some() || is_word(stored);
    if !values.is_empty() && values.iter().all(speaks) {
        return Some(Code::Explained);
    }
    if subject
        .noted(table, column)
        .is_some_and(|noted| noted.holds_no_enum)
        || facts.dead.is_some()
    {
        return None;
    }
    if column.meaning.binding.is_some() || subject.is_contested(table, column) {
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
        is_among(
            YES_AND_NO,
            value.to_string().to_lowercase().trim_matches('\''),
        )
    };
    let certainty = match likeness(subject, table, column) {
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

fn likeness(subject: &Subject, table: &Table, column: &Column) -> Option<u32> {
    let is_own_key = column.identity || table.is_sole_key(&column.name);
    if is_own_key || is_linked(table, column) || column.computed.is_some() || column.encrypted {
        return None;
    }
    match column.family()? {
        TypeFamily::Number if column.is_whole_number() => {
            // A column that names a table wants a join, and not a list of values.
            let is_join = subject.names.key_for(table, column).is_some();
            number_likeness(subject, table, column).filter(|_| !is_join)
        }
        TypeFamily::Text => text_likeness(table, column),
        _ => None,
    }
}

fn number_likeness(subject: &Subject, table: &Table, column: &Column) -> Option<u32> {
    let mut name = words(&column.name);
    let is_id = name.pop_if(|last| last == "id").is_some();
    let last = name.last()?;
    let likely = subject.names.enums_for(table, column);
    let fit = likely.first().map(|(fit, _)| *fit);
    let has_namesake = likely
        .iter()
        .any(|(_, found)| words(&found.id).ends_with(&name));
    // `SystemPolicy` in `Policies` says what the row is, and not which policy applies.
    let is_coded =
        is_among(NUMBER_CODE_WORDS, last) && words(&table.name.name).last() != Some(last);
    let is_tiny = column.base_type() == Some("tinyint");
    match () {
        () if is_quantity(column) => None,
        () if is_named_as_code(column) => Some(if fit.is_some() { 95 } else { 75 }),
        () if fit == Some(Fit::Exact) => Some(90),
        () if is_id => (has_namesake && name.len() > 1).then_some(70),
        () if is_coded && fit.is_some() => Some(80),
        () if is_among(DOUBTFUL_WORDS, last) => is_tiny.then_some(45),
        () if is_coded => Some(60),
        () => (is_tiny && !is_question(&name)).then_some(35),
    }
}

fn text_likeness(table: &Table, column: &Column) -> Option<u32> {
    let name = words(&column.name);
    let length = column.max_length();
    if length == Some(1) {
        let is_initial = name.iter().any(|word| word == "initial");
        return (!is_initial && !is_question(&name)).then_some(80);
    }
    let is_place = |column: &Column| {
        words(&column.name)
            .iter()
            .any(|w| is_among(ADDRESS_WORDS, w))
    };
    let is_open = name.iter().any(|word| is_among(OPEN_KINDS, word))
        && !name.contains(&"status".into())
        || (name.contains(&"state".into()) && table.columns.iter().any(is_place));
    let is_id = name.last().is_some_and(|last| last == "id");
    if !is_named_as_code(column) || is_open || is_id {
        return None;
    }
    match length {
        Some(..=4) => Some(70),
        Some(..=MAX_CODE_CHARS) | None => Some(40),
        Some(_) => None,
    }
}

/// `Status`, `OrderTypeId` and `STATUS_CD`, but not `HttpStatusCode`. Russian puts the word first.
fn is_named_as_code(column: &Column) -> bool {
    let mut name = words(&column.name);
    name.pop_if(|last| is_among("id code cd", last));
    let first = name.first().filter(|first| !first.is_ascii());
    let is_standard = name.ends_with(&["http", "status"].map(String::from));
    !is_standard && (name.last().into_iter().chain(first)).any(|word| is_among(CODE_WORDS, word))
}

fn is_quantity(column: &Column) -> bool {
    let name = words(&column.name);
    let counts = name
        .first()
        .is_some_and(|first| is_among("number num count total", first));
    counts
        || name
            .last()
            .is_some_and(|last| is_among(QUANTITY_WORDS, last))
}

/// `IsOpen`, `Published` and `Active` hold yes or no, whatever their type.
fn is_question(name: &[String]) -> bool {
    let is_adjective = |word: &String| {
        ["ed", "active", "able", "ible"]
            .iter()
            .any(|e| word.ends_with(e))
    };
    name.first()
        .is_some_and(|first| is_among("is has can allow show use", first))
        || name.last().is_some_and(is_adjective)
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
        text.contains('=') || text.split([' ', '\n', ':', '-']).any(is_value)
    })
}
