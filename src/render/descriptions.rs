//! Prose from the database, the notes and the code, made fit for a one-line comment.

use rustc_hash::FxHashSet;

use crate::config::DescriptionLength;

/// A first sentence that runs on past this is cut at a word.
const MAX_SHORT_CHARS: usize = 200;
const ABBREVIATIONS: [&str; 9] = [
    "eg", "ie", "vs", "cf", "approx", "incl", "excl", "max", "min",
];

/// Each remark once, in order.
pub fn distinct(remarks: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let remarks = remarks.into_iter();
    remarks.filter(|text| seen.insert(text.clone())).collect()
}

/// Joins remarks, with a full stop after each that needs one, apart from the last.
pub fn sentences(parts: &[String]) -> String {
    let mut joined = String::new();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        if !joined.is_empty() {
            let is_closed = joined.trim_end().ends_with(['.', '!', '?', '…', '。']);
            joined.push_str(if is_closed { " " } else { ". " });
        }
        joined.push_str(part);
    }
    joined
}

pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// The text with one space for every run of white space, so that it cannot leave a `--` comment.
pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || is_unprintable(letter));
    let mut line = String::with_capacity(text.len());
    for word in words.filter(|word| !word.is_empty()) {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// Unlike `one_line`, this keeps the spaces inside names and literals.
pub fn single_line(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

pub fn shortened(text: &str, length: DescriptionLength) -> Option<String> {
    match length {
        DescriptionLength::None => None,
        DescriptionLength::Short => Some(opening(text, MAX_SHORT_CHARS)),
        DescriptionLength::Full => Some(one_line(text)),
    }
}

/// The first sentence, or as many of its words as fit.
pub fn opening(text: &str, max_chars: usize) -> String {
    let text = one_line(text);
    let sentence = first_sentence(&text);
    match sentence.char_indices().nth(max_chars) {
        Some((limit, _)) => {
            let end = sentence[..limit].rfind(' ').unwrap_or(limit);
            format!("{}…", sentence[..end].trim_end_matches([',', ';', ':']))
        }
        None => sentence.to_owned(),
    }
}

/// The sentences of a text that is on one line.
pub fn split_sentences(mut text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    while !text.is_empty() {
        let first = first_sentence(text);
        sentences.push(first);
        text = text[first.len()..].trim_start();
    }
    sentences
}

fn first_sentence(text: &str) -> &str {
    let mut depth = 0_usize;
    for (at, letter) in text.char_indices() {
        let (before, after) = text.split_at(at + letter.len_utf8());
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '。' => return before,
            '.' | '!' | '?' if depth == 0 && ends_sentence(&text[..at], after) => return before,
            _ => {}
        }
    }
    text
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let word = before.rsplit(' ').next().unwrap_or_default();
    let is_dotted = word.contains('.') && word.split('.').all(|part| part.chars().count() == 1);
    let is_abbreviation = is_dotted || ABBREVIATIONS.iter().any(|a| word.eq_ignore_ascii_case(a));
    let next = after.strip_prefix(' ').and_then(|rest| rest.chars().next());
    !is_abbreviation && next.is_some_and(|letter| !letter.is_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::joined_description;

    #[test]
    fn the_first_sentence_ends_at_a_real_full_stop() {
        for (text, first) in [
            ("Paid in full. Set by the\nnightly job.", "Paid in full."),
            ("A code, e.g. EUR. Never null.", "A code, e.g. EUR."),
            ("Rate of 1.5 or more", "Rate of 1.5 or more"),
            (
                "Held (See Payouts. Rare). Later.",
                "Held (See Payouts. Rare).",
            ),
            ("Сумма, т.е. Итог. Без НДС.", "Сумма, т.е. Итог."),
        ] {
            assert_eq!(opening(text, 100), first);
        }
    }

    #[test]
    fn a_long_sentence_is_cut_at_a_word_and_says_so() {
        assert_eq!(opening("один, два, три", 12), "один, два…");
    }

    #[test]
    fn nothing_is_said_twice() {
        let joined = joined_description(["The total, with tax", "In cents", "the total."]);
        assert_eq!(joined.unwrap(), "The total, with tax. In cents");
    }

    #[test]
    fn part_of_a_word_or_of_a_claim_is_not_said_yet() {
        for [first, second] in [
            ["Unpaid", "Paid"],
            ["Kind = 10", "Kind = 1"],
            ["Not in use", "In use"],
        ] {
            assert_eq!(
                joined_description([first, second]).unwrap(),
                format!("{first}. {second}")
            );
        }
    }
}
