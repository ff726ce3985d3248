//! Tells the comments that say something from those that repeat a name or were pasted.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{capitalised, is_among, is_content, stem, words};

/// Openings that only say that this is a property or a class, and what each becomes.
const OPENINGS: [(&str, &str); 27] = [
    ("gets or sets ", ""),
    ("gets and sets ", ""),
    ("get or set ", ""),
    ("get or sets ", ""),
    ("gets or set ", ""),
    ("sets or gets ", ""),
    ("gets/sets ", ""),
    ("get/set ", ""),
    ("gets ", ""),
    ("represents ", ""),
    ("represent ", ""),
    ("specifies ", ""),
    ("a value indicating ", ""),
    ("the value indicating ", ""),
    ("value indicating ", ""),
    ("a value that indicates ", ""),
    ("a value which indicates ", ""),
    ("a value that controls ", ""),
    ("a flag indicating ", ""),
    ("a value whether ", "whether "),
    ("indicates whether ", "whether "),
    ("indicates if ", "whether "),
    ("получает или задает ", ""),
    ("получает или задаёт ", ""),
    ("возвращает или задает ", ""),
    ("значение, указывающее, ", ""),
    ("представляет ", ""),
];
/// Words about the code, or about what a column's type already shows.
const FILLER: &str = "id ids identifier identifiers value values entity entities whether flag \
    instance object class model record item property field column table enum enumeration type \
    indicating indicates represents associated related corresponding specified given current \
    used marked currently entry date time datetime string int integer bool boolean \
    идентификатор значение признак флаг сущность поле таблица";
/// Words that hold a sentence together, and yet change what it says.
const DECISIVE: &str = "no not nor only without before after until не нет без";
/// How the texts that tools write in place of a comment start.
const PLACEHOLDERS: [&str; 6] = [
    "no metadata documentation available",
    "there are no comments for",
    "summary description for",
    "todo",
    "auto-generated",
    "нет доступной документации по метаданным",
];
/// A name's word stands for the longer words that it starts, as `Min` does, from this length.
const MIN_ABBREVIATION: usize = 3;
/// From this length, a word that is one slip of the keys from another is taken for it.
const MIN_MISSPELLING: usize = 7;
/// A stem this long is the same word as a name's that starts with it: "created" and `Creation`.
const MIN_ROOT: usize = 5;

type Stems = BTreeSet<String>;

/// The comments, each as far as it adds to the names and to those before it.
pub fn combined(comments: [Option<String>; 3], names: &str) -> Option<String> {
    comments.iter().flatten().fold(None, |said, comment| {
        let Some(said) = said else {
            return informative(comment, names);
        };
        Some(match informative(comment, &format!("{names} {said}")) {
            Some(more) => format!("{}. {more}", said.trim_end_matches('.')),
            None => said,
        })
    })
}

/// The part of a comment worth its tokens, given the names that a reader sees beside it.
pub fn informative(comment: &str, names: &str) -> Option<String> {
    let lower = comment.trim().to_lowercase();
    if PLACEHOLDERS.iter().any(|start| lower.starts_with(start)) || is_resource_key(&lower) {
        return None;
    }
    // The prompt takes the first sentence, so that one has to say something.
    let mut rest = without_opening(comment.trim());
    loop {
        let (first, later) = split_sentence(&rest);
        if adds_content(first, names) {
            return Some(rest);
        }
        rest = without_opening(later?);
    }
}

/// A key into translations, such as `Admin.Orders.Status`.
fn is_resource_key(text: &str) -> bool {
    !text.contains(' ') && text.trim_end_matches('.').matches('.').count() > 1
}

fn without_opening(text: &str) -> String {
    // People put a tag such as `(Perf)` before it.
    let mut rest = text.replacen(") Gets or sets ", ") ", 1);
    let mut changed = false;
    for (opening, replacement) in OPENINGS {
        let start = rest.get(..opening.len());
        let is_it = |start: &str| {
            start
                .chars()
                .flat_map(char::to_lowercase)
                .eq(opening.chars())
        };
        if start.is_some_and(is_it) {
            rest.replace_range(..opening.len(), replacement);
            changed = true;
        }
    }
    if changed { capitalised(&rest) } else { rest }
}

pub fn split_sentence(text: &str) -> (&str, Option<&str>) {
    let mut ends = text.match_indices(". ").map(|(at, _)| at + 2);
    match ends.find(|&end| text[end..].starts_with(char::is_uppercase)) {
        Some(end) => (&text[..end], Some(&text[end..])),
        None => (text, None),
    }
}

pub fn adds_content(text: &str, names: &str) -> bool {
    let name_words = words(names);
    let joined = name_words.concat();
    let name_stems: Vec<String> = name_words.iter().map(|word| stem(word)).collect();
    let is_named = |word: &String| {
        let abbreviates = |own: &String| own.len() >= MIN_ABBREVIATION && word.starts_with(own);
        let misspells =
            |own: &str| word.len() >= MIN_MISSPELLING && strsim::osa_distance(word, own) == 1;
        let root = stem(word);
        let shares_root =
            root.len() >= MIN_ROOT && name_words.iter().any(|own| own.starts_with(&root));
        let is_inside = word.len() > MIN_ABBREVIATION && joined.contains(word);
        name_words.contains(word)
            || shares_root
            || is_inside
            || name_words.iter().any(|own| misspells(own))
            || misspells("identifier")
            || name_stems.contains(&root)
            || name_stems.iter().any(abbreviates)
    };
    let mut numbers = text.split(|letter: char| !letter.is_ascii_digit());
    numbers.any(|number| !names.contains(number)) || !content_words(text).iter().all(is_named)
}

fn content_words(text: &str) -> Vec<String> {
    let mut words = words(text);
    if let Some(at) = words
        .windows(2)
        .position(|pair| pair == ["unique", "identifier"])
    {
        words.remove(at);
    }
    words.retain(|word| is_among(DECISIVE, word) || is_content(word) && !is_among(FILLER, word));
    words
}

fn content_stems(text: &str) -> Stems {
    content_words(text).iter().map(|word| stem(word)).collect()
}

/// Declarations that stand side by side, between which comments get copied.
#[derive(Default)]
pub struct Siblings {
    /// The stems of what they all belong to, which tell none of them from another.
    context: Stems,
    /// The stems of each name, under those of its comment and under its own.
    names: FxHashMap<Stems, Vec<Stems>>,
}

impl Siblings {
    pub fn new<'a>(context: &str, all: impl Iterator<Item = (&'a str, Option<String>)>) -> Self {
        let mut siblings = Self {
            context: content_stems(context),
            ..Self::default()
        };
        for (name, comment) in all {
            let name = siblings.stems(name);
            let comment = comment.map(|comment| siblings.stems(&without_opening(&comment)));
            for key in comment.into_iter().chain([name.clone()]) {
                siblings.names.entry(key).or_default().push(name.clone());
            }
        }
        siblings
    }

    fn stems(&self, text: &str) -> Stems {
        &content_stems(text) - &self.context
    }

    /// Whether the comment is also a sibling's, or is a sibling's name, and fits that one better.
    pub fn is_pasted(&self, name: &str, comment: &str) -> bool {
        let comment = self.stems(&without_opening(comment));
        // The share of a name that the comment has, as a fraction.
        let fit = |name: &Stems| (name.intersection(&comment).count(), name.len().max(1));
        let (found, all) = fit(&self.stems(name));
        let mut others = self.names.get(&comment).into_iter().flatten().map(fit);
        others.any(|(other_found, other_all)| other_found * all > found * other_all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_that_repeats_the_names_is_left_out() {
        for (comment, names) in [
            (
                "Gets or sets a value indicating whether the customer is active",
                "Customer Active",
            ),
            (
                "Gets or sets the date and time of instance creation",
                "Order CreatedOnUtc",
            ),
            (
                "Gets or sets the minimum stock quantity.",
                "Product MinStockQuantity",
            ),
            (
                "The identfier of the quantity control",
                "Product QuantiyControlId",
            ),
            ("The date the group was created.", "Group CreationDate"),
            ("A unique identifier for the group.", "Group Id"),
            ("The subtotal", "Order SubTotal"),
            ("Gets or sets the address 2", "Address Address2"),
            ("Represents a category", "Categories"),
            ("No Metadata Documentation available.", "Order Total"),
            ("Admin.Orders.Fields.Sum", "Order Total"),
            ("Идентификатор заказа", "Заказы Id"),
        ] {
            assert_eq!(informative(comment, names), None, "{comment}");
        }
    }

    #[test]
    fn what_adds_a_word_is_kept_without_its_opening() {
        for (comment, expected) in [
            ("Gets or sets the total in pence.", "The total in pence."),
            (
                "Gets or sets a value indicating whether tax is due",
                "Whether tax is due",
            ),
            (
                "Gets or sets the total. Null until checkout.",
                "Null until checkout.",
            ),
            ("Not the order total", "Not the order total"),
            ("Total, 0 to 100", "Total, 0 to 100"),
            ("iOS orders", "iOS orders"),
        ] {
            assert_eq!(informative(comment, "Order Total").unwrap(), expected);
        }
    }

    #[test]
    fn a_comment_goes_to_the_sibling_that_it_fits() {
        let members = [
            ("Width", "Gets or sets the width in millimetres"),
            ("Height", "Gets or sets the width in millimetres"),
            ("BillingAddressId", "Where the invoice goes"),
            (
                "ShippingAddressId",
                "Gets or sets the order's billing address identifier",
            ),
            ("Spare1", "For future use"),
            ("Spare2", "For future use"),
        ];
        let all = members
            .iter()
            .map(|(name, comment)| (*name, Some((*comment).to_owned())));
        let siblings = Siblings::new("Order", all);
        let pasted = members
            .iter()
            .filter(|(name, comment)| siblings.is_pasted(name, comment));
        let pasted: Vec<&str> = pasted.map(|member| member.0).collect();
        assert_eq!(pasted, ["Height", "ShippingAddressId"]);
    }
}
