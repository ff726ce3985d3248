//! Sentences of a description that tell a reader nothing new.

use std::collections::BTreeSet;

use super::descriptions::{one_line, split_sentences};
use crate::model::{is_among, singular, words};

/// Words that only announce a description: "Gets or sets a value indicating".
const ANNOUNCING: &str = "a an get gets or set sets specifies represents indicates indicating";
/// What else may stand before a "whether" or an "if".
const ASKING: &str = "value flag boolean indicator that which true determines defines denotes";
/// What a sentence about a key is made of, apart from names.
const KEY_WORDS: &str = "key fk id identifier table column entity record row associated a an the \
    to of for in ключ ссылка идентификатор на таблицу таблицы";
/// Alone, a word of these may say something: "the primary address".
const KEY_PHRASES: [[&str; 2]; 7] = [
    ["foreign", "key"],
    ["primary", "key"],
    ["key", "value"],
    ["code", "value"],
    ["reference", "to"],
    ["link", "to"],
    ["внешний", "ключ"],
];

/// The texts without the sentences that an earlier one says, or opens with. The middle of a
/// sentence does not count: "not in use" does not say "in use".
pub fn said_once(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let texts = Vec::from_iter(texts.into_iter().filter(|text| !is_blank(text)));
    let mut said = BTreeSet::<Vec<String>>::new();
    let mut kept = Vec::new();
    for text in texts {
        let mut own = BTreeSet::new();
        kept.extend(keep_sentences(text, |sentence| {
            let gist = gist(sentence);
            let next = said.range(gist.clone()..).next();
            let is_said = !gist.is_empty() && next.is_some_and(|next| next.starts_with(&gist));
            // One text may well answer "Yes." twice.
            let is_short = gist.len() < 3;
            !is_said && (own.insert(gist) || is_short)
        }));
        said.append(&mut own);
    }
    kept
}

/// The text without the sentences that say no more than a foreign key with these names does.
pub fn beyond_a_key(text: String, names: &str) -> Option<String> {
    let named = Vec::from_iter(words(names).iter().map(|word| singular(word)));
    keep_sentences(text, |sentence| {
        // A number or a sign may be the whole point: "Order id, or 0".
        let mut runs = sentence.split(|letter: char| letter.is_whitespace() || letter == '.');
        let is_plain = |letter: char| letter.is_alphabetic() || "_()[]".contains(letter);
        if !runs.all(|run| run.chars().all(is_plain) || names.contains(run)) {
            return true;
        }
        let words = words(sentence);
        let is_named = |word: &String| is_among(KEY_WORDS, word) || named.contains(&singular(word));
        let mut is_known = Vec::from_iter(words.iter().map(is_named));
        for (at, pair) in words.windows(2).enumerate() {
            if KEY_PHRASES.iter().any(|phrase| pair == phrase) {
                is_known[at..at + 2].fill(true);
            }
        }
        is_known.contains(&false)
    })
}

fn is_blank(text: &str) -> bool {
    one_line(text).trim_end_matches('.').is_empty()
}

/// A text that keeps all its sentences keeps its line breaks too.
fn keep_sentences(text: String, mut is_kept: impl FnMut(&str) -> bool) -> Option<String> {
    let line = one_line(&text);
    let mut kept = split_sentences(&line);
    let count = kept.len();
    kept.retain(|sentence| is_kept(sentence));
    match kept.len() {
        0 => None,
        left if left == count => Some(text),
        _ => Some(kept.join(" ")),
    }
}

/// A sentence's words, such that "Indicates if the plan is due." and "Whether plan is due" agree.
fn gist(sentence: &str) -> Vec<String> {
    let lower = sentence.to_lowercase();
    let words =
        (lower.split(' ')).map(|word| word.trim_end_matches(['.', ',', ';', ':', '…', '。']));
    let mut words = Vec::from_iter(words.filter(|word| !matches!(*word, "" | "the")));
    let start_after = |lists: &[&str]| {
        let is_listed = |word: &&str| lists.iter().any(|list| is_among(list, word));
        words.iter().position(|word| !is_listed(word)).unwrap_or(0)
    };
    let (mut start, question) = (
        start_after(&[ANNOUNCING]),
        start_after(&[ANNOUNCING, ASKING]),
    );
    if question > 0 && matches!(words[question], "if" | "whether") {
        (start, words[question]) = (question, "whether");
    }
    words[start..].iter().map(|&word| word.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_in_nearly_the_same_words_is_said_once() {
        for (first, second, rest) in [
            ("Indicates if the plan is off.", "Whether plan is off", None),
            ("Net. A flag indicating whether paid", "Whether paid.", None),
            ("The total, with tax", "Gets the total, with…", None),
            ("The total.", "Total. In cents.", Some("In cents.")),
            ("True if paid", "False if paid", Some("False if paid")),
            ("Whether paid", "If paid", Some("If paid")),
            ("Rate > 1", "Rate < 1", Some("Rate < 1")),
        ] {
            let kept = said_once([first, second].map(str::to_owned));
            assert_eq!(kept, Vec::from_iter([first].into_iter().chain(rest)));
        }
    }

    #[test]
    fn only_a_sentence_that_a_key_says_in_full_is_left_out() {
        let beyond = |text: &str| beyond_a_key(text.to_owned(), "BuyerId dbo.SHOP_USERS Id");
        for text in [
            "Foreign key to the SHOP_USERS table.",
            "FK to dbo.SHOP_USERS(Id)",
            "The buyer identifier",
        ] {
            assert_eq!(beyond(text), None);
        }
        for text in [
            "Foreign key to the user who pays.",
            "The user id (0)",
            "Foreign key to the ORDERS table.",
            "Not a user id",
            "The primary user id",
        ] {
            assert_eq!(beyond(text).as_deref(), Some(text));
        }
        assert_eq!(beyond("Who pays. Key of a user.").unwrap(), "Who pays.");
    }
}
