//! Which labels tell a reader something.

use crate::model::{Binding, Label, letters, simple_name, stem, words};

/// A longer text is a message or a page, and names nothing.
const MAX_LABEL_CHARS: usize = 200;

/// Without the colon of a form. `None` for a template or markup, which users never see as it is.
pub fn tidied(text: &str) -> Option<String> {
    let text = text.trim_end_matches([':', '：', '*', ' ']).trim_start();
    let is_template = text.contains("{0") || text.contains("{{");
    let is_markup = text.contains("</") || text.contains("/>");
    let is_short = text.chars().count() <= MAX_LABEL_CHARS;
    (is_short && text.contains(char::is_alphanumeric) && !is_template && !is_markup)
        .then(|| text.to_owned())
}

/// Leaves each value the labels that add to its name, and a description only if it is no label.
pub fn keep_telling(binding: &mut Binding) {
    let list = simple_name(&binding.id);
    for value in &mut binding.values {
        let names = [value.name.clone(), value.stored.unquoted()];
        let respells = |label: &Label| names.iter().any(|name| respells(&label.text, name, list));
        keep_distinct(&mut value.labels);
        value.labels.retain(|label| !respells(label));
        let is_label = |text: &mut String| {
            (value.labels.iter()).any(|label| letters(&label.text) == letters(text))
        };
        value.description.take_if(is_label);
    }
}

/// Of labels with one text, the first; and no short name that is only a part of the full one.
pub fn keep_distinct(labels: &mut Vec<Label>) {
    let mut kept: Vec<Label> = Vec::new();
    for label in labels.drain(..) {
        let own = letters(&label.text);
        let says_it = |earlier: &Label| {
            let is_alike = earlier.language == label.language && earlier.evidence == label.evidence;
            let said = letters(&earlier.text);
            let is_its_short_form =
                is_alike && words(&label.text).iter().all(|word| said.contains(word));
            said == own || is_its_short_form
        };
        if !kept.iter().any(says_it) {
            kept.push(label);
        }
    }
    *labels = kept;
}

/// `E-mail` respells `Email`, and `Paid orders` the `Paid` of `OrderStatus`.
fn respells(label: &str, name: &str, list: &str) -> bool {
    let stems = |text: &str| Vec::from_iter(words(text).iter().map(|word| stem(word)));
    let digits = |text: &str| String::from_iter(text.matches(char::is_numeric));
    let (own, said, around) = (stems(name), stems(label), stems(list));
    let shares_a_word = own.iter().any(|word| said.contains(word));
    let adds_nothing = digits(label) == digits(name)
        && (said.iter()).all(|word| own.contains(word) || around.contains(word));
    letters(label) == letters(name) || (shares_a_word && adds_nothing)
}
