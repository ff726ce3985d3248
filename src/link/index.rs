//! Where each word occurs in the model, and how much it says about a table there.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::words::stems;
use crate::model::{Column, Literal, Table, is_content, stem, words};

const TABLE_NAME: f32 = 1.0;
/// A lookup table is about its rows, as another table is about its name.
const LOOKUP_ROW: f32 = 1.0;
const COLUMN_NAME: f32 = 0.65;
const VALUE: f32 = 0.65;
const TABLE_DESCRIPTION: f32 = 0.8;
const DESCRIPTION: f32 = 0.6;
const SCHEMA_NAME: f32 = 0.3;

/// The share of its weight that a phrase gives for one word, however many others go unmatched.
const LONE_WORD: f32 = 0.5;
/// For a word that only starts or ends another, as an abbreviation does.
const PARTIAL_MATCH: f32 = 0.6;
const MIN_PARTIAL_CHARS: usize = 4;
const MIN_PART_CHARS: usize = 3;

pub struct WordIndex {
    phrases: Vec<Phrase>,
    /// The phrases that hold each stem.
    postings: BTreeMap<String, Vec<usize>>,
}

/// One name, value or description.
struct Phrase {
    table: usize,
    weight: f32,
    stems: Vec<String>,
}

impl WordIndex {
    pub fn new(tables: &[Table]) -> Self {
        let mut index = Self {
            phrases: Vec::new(),
            postings: BTreeMap::new(),
        };
        let vocabulary = vocabulary(tables);
        for (at, table) in tables.iter().enumerate() {
            let columns = table.columns.iter().map(|c| (&c.name, COLUMN_NAME));
            let own = [
                (&table.name.name, TABLE_NAME),
                (&table.name.schema, SCHEMA_NAME),
            ];
            for (name, weight) in own.into_iter().chain(columns) {
                let (whole, parts) = (stems(name), compound_stems(name, &vocabulary));
                if parts != whole {
                    index.add(at, weight, parts);
                }
                index.add(at, weight, whole);
            }
            for (text, weight) in prose_and_values(table) {
                index.add(at, weight, stems(text));
            }
        }
        index
    }

    pub fn knows(&self, stem: &str) -> bool {
        self.postings.contains_key(stem)
    }

    /// How well each table answers to one stem of a question, from 0 to 1.
    ///
    /// A phrase counts for more when the question has its other words too.
    pub fn matches(&self, wanted: &str, question: &BTreeSet<String>) -> BTreeMap<usize, f32> {
        let mut best = BTreeMap::new();
        for (stem, phrases) in &self.postings {
            let Some(likeness) = likeness(wanted, stem) else {
                continue;
            };
            for phrase in phrases.iter().map(|&at| &self.phrases[at]) {
                let asked = phrase
                    .stems
                    .iter()
                    .filter(|s| *s == stem || question.contains(*s));
                let covered = asked.count() as f32 / phrase.stems.len() as f32;
                let score = likeness * phrase.weight * (LONE_WORD + (1.0 - LONE_WORD) * covered);
                let entry = best.entry(phrase.table).or_insert(score);
                *entry = entry.max(score);
            }
        }
        best
    }

    fn add(&mut self, table: usize, weight: f32, stems: Vec<String>) {
        for stem in BTreeSet::from_iter(&stems) {
            self.postings
                .entry(stem.clone())
                .or_default()
                .push(self.phrases.len());
        }
        self.phrases.push(Phrase {
            table,
            weight,
            stems,
        });
    }
}

fn likeness(wanted: &str, known: &str) -> Option<f32> {
    if wanted == known {
        return Some(1.0);
    }
    let is_long = |stem: &str| stem.chars().count() >= MIN_PARTIAL_CHARS;
    let overlaps =
        known.starts_with(wanted) || known.ends_with(wanted) || wanted.starts_with(known);
    (overlaps && is_long(wanted) && is_long(known)).then_some(PARTIAL_MATCH)
}

/// How often each word stands alone in a name.
fn vocabulary(tables: &[Table]) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for table in tables {
        let names = table
            .columns
            .iter()
            .map(|c| &c.name)
            .chain([&table.name.name]);
        for word in names.flat_map(|name| words(name)) {
            *counts.entry(word).or_default() += 1;
        }
    }
    counts
}

/// Splits `ORDERITEMS` in two, when other names in the schema show `order` and `items` to be words.
fn compound_stems(name: &str, vocabulary: &FxHashMap<String, usize>) -> Vec<String> {
    let mut parts = Vec::new();
    for word in words(name) {
        let splits = word
            .char_indices()
            .skip(MIN_PART_CHARS)
            .map(|(at, _)| word.split_at(at));
        let likeliest = splits
            .filter(|(_, second)| second.chars().count() >= MIN_PART_CHARS || *second == "id")
            .filter_map(|(a, b)| Some((vocabulary.get(a)? * vocabulary.get(b)?, [a, b])))
            .max();
        let found = likeliest.map_or(vec![&*word], |(_, halves)| halves.to_vec());
        parts.extend(found.into_iter().filter(|part| is_content(part)).map(stem));
    }
    parts
}

fn prose_and_values(table: &Table) -> Vec<(&str, f32)> {
    let own = table.descriptions();
    let mut texts: Vec<_> = own.map(|text| (text, TABLE_DESCRIPTION)).collect();
    texts.extend(table.lookup_rows.iter().map(|row| (&*row.name, LOOKUP_ROW)));
    for column in &table.columns {
        let members = (column.meaning.bindings()).flat_map(|(_, binding)| &binding.values);
        let prose = column
            .descriptions()
            .chain(members.filter_map(|value| value.description.as_deref()));
        texts.extend(prose.map(|text| (text, DESCRIPTION)));
        texts.extend(value_names(column).into_iter().map(|text| (text, VALUE)));
    }
    texts
}

/// The names and the text literals of a column's known values.
pub fn value_names(column: &Column) -> Vec<&str> {
    let bound = (column.meaning.bindings()).flat_map(|(_, binding)| binding.known_values());
    let listed = column
        .meaning
        .value_list
        .iter()
        .flat_map(|list| &list.values);
    let unnamed = column
        .allowed_values
        .iter()
        .chain(&column.meaning.facts.values);
    let values = bound
        .chain(listed.map(|value| (&value.stored, value.name.as_deref())))
        .chain(unnamed.map(|stored| (stored, None)));
    let mut names = Vec::new();
    for (stored, name) in values {
        names.extend(name);
        if let Literal::Text(text) = stored {
            names.push(text);
        }
    }
    names
}
