//! What a column's name and type say of whether it holds a code.

use super::Subject;
use crate::model::{Column, Table, TypeFamily, word_lists, words};

/// Longer text is prose, unless it is `max`, which is EF's default for any string.
const MAX_CODE_CHARS: u32 = 100;

/// How sure the column is to be a code, from 0 to 100, if it looks like one at all.
pub fn likeness(subject: &Subject, table: &Table, column: &Column) -> Option<u32> {
    let is_own_key = column.identity || table.is_sole_key(&column.name);
    if is_own_key || table.is_linked(column) || column.computed.is_some() || column.encrypted {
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
    let lists = &word_lists().code_columns;
    let mut name = words(&column.name);
    let is_id = name.pop_if(|last| last == "id").is_some();
    let last = name.last()?;
    let has_namesake = !subject.names.enums_for(table, column).is_empty();
    // `SystemPolicy` in `Policies` says what the row is, and not which policy applies.
    let is_code_word = word_lists().codes.kinds.has(last) || lists.numbers.has(last);
    let is_coded = is_code_word && table.nouns().last() != Some(last);
    let is_tiny = column.base_type() == Some("tinyint");
    match () {
        () if is_quantity(column) || is_standard(column) => None,
        () if is_named_as_code(column) => Some(if has_namesake { 95 } else { 75 }),
        () if has_namesake && (!is_id || name.len() > 1 || is_coded) => Some(90),
        () if subject.names.ends_like_an_enum(column) => Some(70),
        () if is_id => None,
        () if name.len() > 1 && lists.suffixes.has(last) => Some(60),
        () if lists.doubtful.has(last) => is_tiny.then_some(45),
        () if is_coded => Some(60),
        () => (is_tiny && !is_question(&name)).then_some(35),
    }
}

fn text_likeness(table: &Table, column: &Column) -> Option<u32> {
    let lists = &word_lists().code_columns;
    let name = words(&column.name);
    let length = column.max_length();
    if length == Some(1) {
        let is_initial = name.iter().any(|word| word == "initial");
        return (!is_initial && !is_question(&name)).then_some(80);
    }
    let has = |wanted: &str| name.iter().any(|word| word == wanted);
    let is_place = |column: &Column| {
        words(&column.name)
            .iter()
            .any(|w| lists.address_parts.has(w))
    };
    // `FileType` may be anything, and `FILE_NUMBER_TYPE_CODE` says that it is not.
    let says_code = has("status") || name.last().is_some_and(|last| lists.suffixes.has(last));
    let is_open = (!says_code && name.iter().any(|word| lists.open_kinds.has(word)))
        || (has("state") && table.columns.iter().any(is_place));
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
pub fn is_named_as_code(column: &Column) -> bool {
    let lists = &word_lists().code_columns;
    let mut name = words(&column.name);
    name.pop_if(|last| last == "id" || lists.suffixes.has(last));
    let first = name.first().filter(|first| !first.is_ascii());
    !is_standard(column)
        && (name.last().into_iter().chain(first)).any(|word| lists.any_type.has(word))
}

/// `PostalCode` and `HttpStatus` hold what the whole world knows, or what has no list.
pub fn is_standard(column: &Column) -> bool {
    let lists = &word_lists().code_columns;
    match &words(&column.name)[..] {
        [.., http, status] | [.., http, status, _] if http == "http" && status == "status" => true,
        [.., what, last] => lists.suffixes.has(last) && lists.standards.has(what),
        _ => false,
    }
}

pub fn is_quantity(column: &Column) -> bool {
    let lists = &word_lists().code_columns;
    let name = words(&column.name);
    name.first().is_some_and(|first| lists.counts.has(first))
        || name.last().is_some_and(|last| lists.quantities.has(last))
}

/// `Note`, `ErrorMessage` and `PropertyValue` hold anything, and now and then a member's name.
pub fn is_prose(column: &Column) -> bool {
    let last = words(&column.name).pop();
    column.family() == Some(TypeFamily::Text)
        && last.is_some_and(|last| word_lists().code_columns.prose.has(&last))
}

/// `IsOpen`, `Published` and `Active` hold yes or no, whatever their type.
fn is_question(name: &[String]) -> bool {
    let lists = &word_lists().code_columns;
    name.first().is_some_and(|first| lists.questions.has(first))
        || name
            .last()
            .is_some_and(|last| lists.adjective_endings.has_ending_of(last))
}
