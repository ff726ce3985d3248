//! Whether a label is somebody's name. No list has every name, so there are three answers.

use super::{word_lists, words};

/// Anything shorter is a code.
const MIN_NAME_CHARS: usize = 4;
const MAX_NAME_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Personhood {
    /// It has digits or common words, or is written as a phrase.
    No,
    /// Nothing shows that it is not a name.
    Possibly,
    /// It is one word, a common given name or with a surname's ending.
    Likely,
    /// It has initials, or a given name and more.
    Surely,
}

pub fn personhood(label: &str) -> Personhood {
    let lists = &word_lists().people;
    let parts = label.split([' ', ',', '.']).filter(|part| !part.is_empty());
    let (initials, names): (Vec<_>, Vec<_>) = parts.partition(|part| part.chars().count() == 1);
    let lower: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let is_capitalised = |name: &&str| !name.starts_with(char::is_lowercase);
    let is_shaped_as_a_name = label
        .chars()
        .all(|c| c.is_alphabetic() || " ,.-'’".contains(c))
        && label.chars().count() >= MIN_NAME_CHARS
        && (1..=MAX_NAME_WORDS).contains(&names.len())
        && (names.len() == 1
            || !label.contains(char::is_uppercase)
            || (names.iter()).all(|name| is_capitalised(name) || lists.particles.has(name)));
    let is_given = |name: &String| lists.given_names.has(name);
    let codes = &word_lists().codes;
    let is_common = |word: &String| {
        [&lists.common_words, &codes.kinds, &codes.tables]
            .iter()
            .any(|list| list.has(word))
    };
    let has_initials = label.contains('.') && !initials.is_empty() && names.len() <= 2;
    let is_full_name = names.len() > 1 && lower.iter().any(is_given);
    if !is_shaped_as_a_name || (words(label).iter().any(is_common) && !is_given(&lower[0])) {
        Personhood::No
    } else if has_initials || is_full_name {
        Personhood::Surely
    } else if (lower.iter()).any(|name| is_given(name) || lists.surname_endings.has_ending_of(name))
    {
        Personhood::Likely
    } else {
        Personhood::Possibly
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_label_that_cannot_be_a_name_is_cleared() {
        for (expected, labels) in [
            (
                Personhood::Surely,
                "Иванов И.И.|Okafor C.|J. R. Lindqvist|Anna Schmidt|John Green",
            ),
            (Personhood::Likely, "Петрова|Zhaksybekov|Ольга"),
            (
                Personhood::Possibly,
                "Okafor|Chidi Okafor|van der Berg Piet|c okafor|Germany",
            ),
            (
                Personhood::No,
                "Jury service|BankTransfer|Tier 2|KZT|Новый|U.S. Dollar|Fort George District|IN_PROGRESS",
            ),
        ] {
            for label in labels.split('|') {
                assert_eq!(personhood(label), expected, "{label}");
            }
        }
    }
}
