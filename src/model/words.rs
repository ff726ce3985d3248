use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;

/// Words that only hold a sentence together.
const GRAMMAR: &str = "a about above after all also an and any are as at be been before being \
    below between both but by can could did do does each either for from had has have having he \
    her here his how i if in into is it its many me more most much my neither no nor not of on \
    once only or other our out over she should so some such than that the their them then there \
    these they this those through to too under until up us very was we were what when where which \
    while who whom whose why will with without would you your \
    без бы был была были было во все всех где да для до его ее если есть же за из или им их как \
    какая какие каких какой каждого каждый когда которые которых который кто ли мне мы на над нас \
    не нет ни но об он она они от по под при сколько со то что чем это этот эти";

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
        .map(|word| word.to_lowercase().replace('ё', "е"))
        .collect()
}

pub fn stem(word: &str) -> String {
    let is_cyrillic = word.contains(|letter| ('а'..='я').contains(&letter));
    let language = if is_cyrillic {
        Algorithm::Russian
    } else {
        Algorithm::English
    };
    Stemmer::create(language).stem(word).into_owned()
}

pub fn is_content(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| GRAMMAR.split(' ').collect());
    word.chars().nth(1).is_some() && !WORDS.contains(word)
}

/// For lists of words that are written as one string.
pub fn is_among(list: &str, word: &str) -> bool {
    (list.as_bytes().split(|&byte| byte == b' ')).any(|entry| entry == word.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_where_the_case_changes() {
        assert_eq!(words("VATRate2_userIDs"), ["vat", "rate", "user", "ids"]);
        assert_eq!(words("СтатусЗаказа"), ["статус", "заказа"]);
    }
}
