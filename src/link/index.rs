//! Where each word occurs in the model, and how much it says about a table there.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::graph::JoinGraph;
use super::phrases::{self, Kind};
use super::words::{content, is_same_word, piece_length, unaccented};
use crate::model::{Model, Table, is_content, stem, words};

/// For a word that only starts or ends another, as an abbreviation or a part of a compound does.
const PARTIAL_MATCH: f32 = 0.6;
const MIN_PARTIAL_CHARS: usize = 4;
const MIN_PART_CHARS: usize = 3;
const MIN_MODIFIER_BYTES: usize = 5;
const MAX_ENDING_BYTES: usize = 2;

#[derive(Default)]
pub struct WordIndex {
    phrases: Vec<Phrase>,
    /// The phrases that hold each stem.
    postings: BTreeMap<String, Vec<usize>>,
    /// Each word as it is written, under its first two letters.
    spellings: FxHashMap<String, BTreeMap<String, Spelling>>,
}

/// One name, value or description.
struct Phrase {
    table: usize,
    kind: Kind,
    stems: Vec<String>,
}

struct Spelling {
    stem: String,
    is_in_alias: bool,
}

impl WordIndex {
    pub fn new(model: &Model, graph: &JoinGraph) -> Self {
        let mut index = Self::default();
        let vocabulary = vocabulary(&model.tables);
        for (at, table) in model.tables.iter().enumerate() {
            let columns = table.columns.iter().map(|c| (&*c.name, Kind::ColumnName));
            let own = [
                (&*graph.roles[at].name, Kind::TableName),
                (&*table.name.schema, Kind::SchemaName),
            ];
            for (name, kind) in own.into_iter().chain(columns) {
                let (whole, parts) = (content(name), compound_parts(name, &vocabulary));
                if parts != whole {
                    index.add(at, kind, parts);
                }
                index.add(at, kind, whole);
            }
            for (text, kind) in phrases::texts(table) {
                index.add(at, kind, content(text));
            }
        }
        // A text that shows a table lists the routines that read it.
        for routine in &model.routines {
            let tables = &model.tables;
            for at in (0..tables.len()).filter(|&at| routine.reads.contains(&tables[at].name)) {
                for text in routine.description.iter().chain([&routine.name.name]) {
                    index.add(at, Kind::Routine, content(text));
                }
            }
        }
        // `BillingAddressId` says that an address may be asked for as "billing".
        for link in &graph.links {
            let names = [link.child, link.parent].map(|at| &graph.roles[at].stems);
            let mut role = content(&link.column);
            role.retain(|word| {
                let stem = stem(word);
                !matches!(&*stem, "id" | "code") && !names.iter().any(|name| name.contains(&stem))
            });
            index.add(link.parent, Kind::ColumnName, role);
        }
        index
    }

    pub fn knows(&self, stem: &str) -> bool {
        self.postings.contains_key(stem)
    }

    /// The word's stem, and those of the model's words that are other forms of it.
    ///
    /// Stems of different languages can match by chance. So for a word that the model already has,
    /// other forms are looked for only among synonyms and labels.
    pub fn readings(&self, word: &str) -> BTreeSet<String> {
        let own = stem(word);
        let is_known = self.knows(&own);
        let alike = self.spellings.get(&opening(word)).into_iter().flatten();
        alike
            .filter(|(_, spelling)| spelling.is_in_alias || !is_known)
            .filter(|(written, spelling)| spelling.stem != own && is_same_word(word, written))
            .map(|(_, spelling)| spelling.stem.clone())
            .chain([own.clone()])
            .collect()
    }

    /// How well each table answers to the readings of one word of a question, from 0 to 1.
    ///
    /// A phrase counts for more when the question has its other words too.
    pub fn matches(
        &self,
        readings: &BTreeSet<String>,
        question: &BTreeSet<&String>,
    ) -> BTreeMap<usize, f32> {
        let mut best = BTreeMap::new();
        for (stem, phrases) in &self.postings {
            let likeness = match readings.contains(stem) {
                true => 1.0,
                false if readings.iter().any(|wanted| overlaps(wanted, stem)) => PARTIAL_MATCH,
                false => continue,
            };
            for phrase in phrases.iter().map(|&at| &self.phrases[at]) {
                let asked = (phrase.stems.iter()).filter(|s| *s == stem || question.contains(s));
                let covered = asked.count() as f32 / phrase.stems.len() as f32;
                let lone = phrase.kind.lone_word();
                let score = likeness * phrase.kind.weight() * (lone + (1.0 - lone) * covered);
                let entry = best.entry(phrase.table).or_insert(score);
                *entry = entry.max(score);
            }
        }
        best
    }

    fn add(&mut self, table: usize, kind: Kind, words: Vec<String>) {
        let mut stems = Vec::new();
        for word in words {
            let alike = self.spellings.entry(opening(&word)).or_default();
            let spelling = alike.entry(word).or_insert_with_key(|word| Spelling {
                stem: stem(word),
                is_in_alias: false,
            });
            spelling.is_in_alias |= kind.is_alias();
            stems.push(spelling.stem.clone());
        }
        for stem in BTreeSet::from_iter(&stems) {
            self.postings
                .entry(stem.clone())
                .or_default()
                .push(self.phrases.len());
        }
        self.phrases.push(Phrase { table, kind, stems });
    }
}

fn opening(word: &str) -> String {
    match word.is_ascii() {
        true => word.chars().take(2).collect(),
        false => unaccented(word).chars().take(2).collect(),
    }
}

fn overlaps(wanted: &str, known: &str) -> bool {
    let is_long = |stem: &str| {
        stem.chars().count() >= MIN_PARTIAL_CHARS && stem.chars().all(|c| piece_length(c).is_none())
    };
    // A long word may be a compound, whose last part says what it is.
    let is_head = wanted.rfind(known).is_some_and(|at| {
        at >= MIN_MODIFIER_BYTES && wanted.len() - at - known.len() <= MAX_ENDING_BYTES
    });
    (known.starts_with(wanted) || known.ends_with(wanted) || wanted.starts_with(known) || is_head)
        && is_long(wanted)
        && is_long(known)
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
fn compound_parts(name: &str, vocabulary: &FxHashMap<String, usize>) -> Vec<String> {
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
        parts.extend(
            found
                .into_iter()
                .filter(|part| is_content(part))
                .map(str::to_owned),
        );
    }
    parts
}
