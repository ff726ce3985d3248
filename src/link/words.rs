//! Names and prose as words that can be compared, in any language.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::lists::lists;
use crate::model::{WordList, is_content, stem, words};

/// Nothing says which language a synonym or a question is in, so each is tried.
const LANGUAGES: [Algorithm; 17] = {
    use Algorithm::*;
    [
        Arabic, Danish, Dutch, Finnish, French, German, Greek, Hungarian, Italian, Norwegian,
        Portuguese, Romanian, Russian, Spanish, Swedish, Tamil, Turkish,
    ]
};
/// Shorter stems match by chance.
const MIN_STEM_CHARS: usize = 4;
const ARABIC_ROOT_CHARS: usize = 3;
/// Where no stemmer knows the language, forms of a word share this much and differ by an ending.
const MIN_SHARED_CHARS: usize = 5;
const MAX_ENDING_CHARS: usize = 3;

/// The words that carry meaning. Text in a script without spaces gives its overlapping pieces.
pub fn content(text: &str) -> Vec<String> {
    split(text, false)
}

/// As [`content`], with the shorter pieces too, since a word there may be one character.
pub fn asked(question: &str) -> Vec<String> {
    split(question, true)
}

pub fn stems(text: &str) -> Vec<String> {
    content(text).iter().map(|word| stem(word)).collect()
}

fn split(text: &str, with_shorter: bool) -> Vec<String> {
    if text.is_ascii() {
        return spaced(text).collect();
    }
    let letters = Vec::from_iter(text.nfkc());
    let mut found = Vec::new();
    for run in letters.chunk_by(|&a, &b| piece_length(a) == piece_length(b)) {
        match piece_length(run[0]).map(|length| length.min(run.len())) {
            None => found.extend(spaced(&String::from_iter(run)).map(without_article)),
            Some(longest) => {
                let shortest = if with_shorter { 1 } else { longest };
                let pieces = (shortest..=longest).flat_map(|length| run.windows(length));
                found.extend(pieces.map(String::from_iter));
            }
        }
    }
    found
}

fn spaced(text: &str) -> impl Iterator<Item = String> {
    words(text).into_iter().filter(|word| is_content(word))
}

/// Arabic joins its article to the noun.
fn without_article(word: String) -> String {
    let noun = word
        .strip_prefix("ال")
        .filter(|noun| noun.chars().count() >= ARABIC_ROOT_CHARS);
    noun.map(str::to_owned).unwrap_or(word)
}

/// How many characters say about as much as a word, in a script that does not part its words.
pub fn piece_length(letter: char) -> Option<usize> {
    match letter {
        // Kana and Han, and Hangul, whose particles are joined to their nouns.
        '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7a3}'
        | '\u{20000}'..='\u{323af}' => Some(2),
        // Thai, Lao, Tibetan, Burmese and Khmer.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Some(4),
        _ => None,
    }
}

/// Whether two words are forms of one, in some language.
pub fn is_same_word(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    let is_piece = |word: &str| word.chars().any(|letter| piece_length(letter).is_some());
    if is_piece(a) || is_piece(b) {
        return false;
    }
    let (plain_a, plain_b) = (unaccented(a), unaccented(b));
    let pairs = plain_a.chars().zip(plain_b.chars());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    if shared < 2 {
        return false;
    }
    let is_ending = |word: &str| word.chars().count() - shared <= MAX_ENDING_CHARS;
    let is_english = a.is_ascii() && b.is_ascii();
    let differ_by_ending =
        !is_english && shared >= MIN_SHARED_CHARS && is_ending(&plain_a) && is_ending(&plain_b);
    plain_a == plain_b
        || stem(a) == stem(b)
        || differ_by_ending
        || LANGUAGES.iter().any(|&language| {
            let of_b = forms(b, language);
            forms(a, language).iter().any(|form| of_b.contains(form))
        })
}

/// A stemmer may cut a word that has no ending, so the word itself is one of its forms.
fn forms(word: &str, language: Algorithm) -> Vec<String> {
    let mut forms = vec![unaccented(word)];
    let stem = unaccented(&Stemmer::create(language).stem(word));
    let shortest = match language {
        Algorithm::Arabic => ARABIC_ROOT_CHARS,
        _ => MIN_STEM_CHARS,
    };
    forms.extend((stem.chars().count() >= shortest).then_some(stem));
    // Its stemmer leaves the ending on a short word.
    if language == Algorithm::Arabic {
        let roots = ["ات", "ون", "ين", "ة"].map(|ending| word.strip_suffix(ending));
        forms.extend(roots.into_iter().flatten().map(unaccented));
    }
    // A vowel comes and goes: `скидок` and `скидка`, `писем` and `письмо`.
    if language == Algorithm::Russian {
        let mut letters = Vec::from_iter(word.chars());
        if let [_, _, .., 'о' | 'е', last] = letters[..] {
            letters.truncate(letters.len() - 2);
            forms.push(letters.iter().chain([&last]).collect());
        }
        forms.iter_mut().for_each(|form| form.retain(|c| c != 'ь'));
    }
    forms
}

pub fn unaccented(word: &str) -> String {
    let letters = word.nfd().filter(|&letter| !is_combining_mark(letter));
    String::from_iter(letters).replace('ß', "ss")
}

/// Whether the question has every word of the phrase, in some form.
pub fn has_phrase(question: &[String], phrase: &[String]) -> bool {
    let is_asked = |word: &String| question.iter().any(|own| is_same_word(own, word));
    !phrase.is_empty() && phrase.iter().all(is_asked)
}

pub fn is_operation(word: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| stems_of(&lists().questions.operations));
    STEMS.contains(&stem(word))
}

pub fn is_about_the_past(word: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| stems_of(&lists().questions.past));
    STEMS.contains(&stem(word))
}

fn stems_of(list: &WordList) -> FxHashSet<String> {
    list.iter().map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_meet_in_both_languages() {
        assert_eq!(stems("the shipped categories"), stems("ShippingCategory"));
        assert_eq!(
            stems("сколько активных партнёров"),
            stems("АктивныйПартнер")
        );
    }
}
