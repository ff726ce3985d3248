//! Names and prose as words that can be compared, in English and Russian.

use crate::model::{is_content, stem, words};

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
