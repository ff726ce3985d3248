use std::cell::RefCell;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::word_lists;

const MAX_KEPT_STEMS: usize = 10_000;

/// In lower case, split at anything but letters and where the case changes: `VATRate2` is `vat`
/// and `rate`.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|letter: char| !letter.is_alphabetic()) {
        let letters: Vec<(usize, char)> = run.char_indices().collect();
        let mut start = 0;
        for (position, &(offset, letter)) in letters.iter().enumerate().skip(1) {
            let follows_lower = letters[position - 1].1.is_lowercase();
            // The `s` of `IDs` starts no word.
            let starts_word = &run[offset + letter.len_utf8()..] != "s"
                && letters
                    .get(position + 1)
                    .is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_uppercase() && (follows_lower || starts_word) {
                words.push(&run[start..offset]);
                start = offset;
            }
        }
        words.push(&run[start..]);
    }
    let words = words.into_iter().filter(|word| !word.is_empty());
    words
        .map(|word| match word.is_ascii() {
            true => word.to_ascii_lowercase(),
            false => word.to_lowercase().replace('ё', "е"),
        })
        .collect()
}

pub fn stem(word: &str) -> String {
    thread_local!(static KEPT: RefCell<FxHashMap<String, String>> = RefCell::default());
    KEPT.with_borrow_mut(|kept| {
        kept.get(word).cloned().unwrap_or_else(|| {
            let stem = find_stem(word);
            if kept.len() < MAX_KEPT_STEMS {
                kept.insert(word.to_owned(), stem.clone());
            }
            stem
        })
    })
}

fn find_stem(word: &str) -> String {
    let is_cyrillic = word.contains(|letter| ('а'..='я').contains(&letter));
    let language = if is_cyrillic {
        Algorithm::Russian
    } else {
        Algorithm::English
    };
    Stemmer::create(language).stem(word).into_owned()
}

/// The singular of a lower-case English noun, or of a name that ends in one.
pub fn singular(word: &str) -> String {
    let endings = word_lists().plurals.endings.iter();
    let fitting = endings.filter_map(|(many, one)| Some((word.strip_suffix(many.as_str())?, one)));
    match fitting.min_by_key(|(stem, _)| stem.len()) {
        Some((stem, ending)) => format!("{stem}{ending}"),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    }
}

pub fn is_content(word: &str) -> bool {
    word.chars().nth(1).is_some() && !word_lists().grammar.has(word)
}

/// For lists of words that are written as one string.
pub fn is_among(list: &str, word: &str) -> bool {
    // Searching is quicker than splitting, and most words are not there.
    list.contains(word)
        && (list.as_bytes().split(|&byte| byte == b' ')).any(|entry| entry == word.as_bytes())
}

/// The letters and digits alone, in lower case: `E-mail` is `email`.
pub fn letters(text: &str) -> String {
    text.to_lowercase().matches(char::is_alphanumeric).collect()
}

/// Where the phrase starts in the text, other than as part of a longer word.
pub fn whole_matches(text: &str, phrase: &str) -> impl Iterator<Item = usize> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts = text.match_indices(phrase).map(|(at, _)| at);
    starts.filter(move |&at| {
        !text[..at].ends_with(is_in_word) && !text[at + phrase.len()..].starts_with(is_in_word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plural_and_its_singular_have_one_singular() {
        let pairs = "orders:order statuses:status categories:category addresses:address taxes:tax \
            batches:batch warehouses:warehouse courses:course salespeople:salesperson movies:movie \
            aliases:alias analyses:analysis menus:menu sizes:size children:child series:series \
            caches:cache niches:niche skus:sku uris:uri leaves:leave matrices:matrix data:data";
        for (many, one) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!([singular(many), singular(one)], [one, one]);
        }
    }

    #[test]
    fn names_split_where_the_case_changes() {
        assert_eq!(words("VATRate2_userIDs"), ["vat", "rate", "user", "ids"]);
        assert_eq!(words("СтатусЗаказа"), ["статус", "заказа"]);
    }
}
