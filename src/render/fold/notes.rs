//! States once the sentences that many comments share, and leaves a name in their place.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::MIN_SAVED_BYTES;
use super::names::{self, Wish};
use crate::model::{capitalised, is_content, words};
use crate::render::comment::Comment;
use crate::render::descriptions::{sentences, single_line, split_sentences};

const MIN_PROSE_BYTES: usize = 45;
/// A warning or a join this short stays where a model cannot miss it.
const MIN_FACT_BYTES: usize = 100;
/// About what `note SomeName` costs.
const MENTION_BYTES: usize = 25;

#[derive(Serialize)]
pub struct Note {
    name: String,
    text: String,
}

pub fn fold(comments: &mut [&mut Comment]) -> Vec<Note> {
    let passages = passages(comments);
    let mut uses = FxHashMap::<&str, usize>::default();
    for (comment, passages) in comments.iter().zip(&passages) {
        let prose = passages.iter().filter(|text| text.len() >= MIN_PROSE_BYTES);
        let facts = (comment.facts.iter()).filter(|text| text.len() >= MIN_FACT_BYTES);
        for text in prose.chain(facts) {
            *uses.entry(text).or_default() += 1;
        }
    }
    uses.retain(|text, &mut count| {
        text.len() * (count - 1) >= MENTION_BYTES * (count + 1) + MIN_SAVED_BYTES
    });
    let wishes = Vec::from_iter(uses.into_iter().map(|(content, uses)| Wish {
        name: opening_words(content),
        content,
        uses,
    }));
    let texts = wishes.iter().map(|wish| wish.content.to_owned());
    let named = FxHashMap::from_iter(texts.zip(names::grant(&wishes)));

    for (comment, passages) in comments.iter_mut().zip(passages) {
        if passages.iter().any(|text| named.contains_key(text)) {
            comment.descriptions = passages;
        }
        for text in comment.descriptions.iter_mut().chain(&mut comment.facts) {
            if let Some(name) = named.get(text) {
                *text = format!("note {name}");
            }
        }
    }
    let mut notes = Vec::from_iter(named.into_iter().map(|(text, name)| Note {
        name,
        text: single_line(&text),
    }));
    notes.sort_by(|a, b| a.name.cmp(&b.name));
    notes
}

/// Each comment's prose, cut wherever two sentences do not always come together.
fn passages(comments: &[&mut Comment]) -> Vec<Vec<String>> {
    let split = Vec::from_iter(comments.iter().map(|comment| {
        let texts = comment.descriptions.iter();
        Vec::from_iter(texts.flat_map(|text| split_sentences(text)))
    }));
    let mut alone = FxHashMap::<&str, usize>::default();
    let mut paired = FxHashMap::<(&str, &str), usize>::default();
    for prose in &split {
        (prose.iter()).for_each(|sentence| *alone.entry(sentence).or_default() += 1);
        (prose.windows(2)).for_each(|pair| *paired.entry((pair[0], pair[1])).or_default() += 1);
    }
    let go_together = |first: &&str, second: &&str| {
        let count = paired[&(*first, *second)];
        count == alone[first] && count == alone[second]
    };
    let joined = |run: &[&str]| sentences(&Vec::from_iter(run.iter().map(|&text| text.to_owned())));
    (split.iter())
        .map(|prose| prose.chunk_by(go_together).map(joined).collect())
        .collect()
}

/// `LegacyFile`, for "The legacy file number…".
fn opening_words(text: &str) -> String {
    let mut name = String::new();
    for word in words(text).iter().filter(|word| is_content(word)).take(2) {
        name += &capitalised(word);
    }
    if name.is_empty() {
        "Text".to_owned()
    } else {
        name
    }
}
