//! Names and prose as words that can be compared, in English and Russian.

use rust_stemmers::{Algorithm, Stemmer};

pub use crate::model::words;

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

/// Words that mostly say what a query should do, and only sometimes name a column.
const OPERATIONS: &str = "ascending average count descending different display distinct find get \
    give greatest highest largest least list lowest maximum minimum number return show smallest \
    sort sum tell top total \
    выведи количество максимальный минимальный найди общий покажи список средний сумма число";

/// The stems of the words that carry meaning.
pub fn stems(text: &str) -> Vec<String> {
    let words = words(text).into_iter();
    words
        .filter(|word| is_content(word))
        .map(|word| stem(&word))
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
    word.chars().nth(1).is_some() && !GRAMMAR.split(' ').any(|known| known == word)
}

pub fn is_operation(word_stem: &str) -> bool {
    let mut candidates = OPERATIONS
        .split(' ')
        .filter(|known| known.chars().next() == word_stem.chars().next());
    candidates.any(|known| stem(known) == word_stem)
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
