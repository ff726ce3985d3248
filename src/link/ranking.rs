//! Ranks tables for a question.
//!
//! A table scores for each word of the question that it has, and a little less for each that a
//! table one or two joins away has. So a group of joined tables that covers the question between
//! them rises together, with the tables in the middle that the question never names.

use std::collections::BTreeSet;

use super::graph::JoinGraph;
use super::index::WordIndex;
use super::words::{is_operation, stems};
use crate::model::{Table, TableKind, stem, words};

const MAX_JOINS: usize = 2;
/// What is left of a score after one join.
const ACROSS_A_JOIN: f32 = 0.7;
/// A table that everything joins says less about each of its neighbours.
const HUB_EXPONENT: f32 = 0.1;
/// Between equal matches, the wider table is the likelier subject.
const WIDTH_EXPONENT: f32 = 0.1;
/// A view mostly repeats a table, which should come first.
const VIEW: f32 = 0.6;
const OPERATION_WORD: f32 = 0.5;
/// How much of a word's weight a chosen table uses up, which gives other readings a turn.
const USED_UP: f32 = 0.25;
/// Bounds the work on a text that is far too long to be a question.
const MAX_WORDS: usize = 400;

/// One word of the question, with each table's score for it.
struct Clue {
    weight: f32,
    own: Vec<f32>,
    with_neighbours: Vec<f32>,
}

pub fn best_tables(
    question: &str,
    tables: &[Table],
    index: &WordIndex,
    graph: &JoinGraph,
    limit: usize,
) -> Vec<usize> {
    let stems = question_stems(question, index);
    let mut clues: Vec<Clue> = (stems.iter())
        .filter_map(|stem| Clue::new(stem, &stems, tables.len(), index, graph))
        .collect();
    let priors: Vec<f32> = tables.iter().map(prior).collect();
    let mut candidates: Vec<usize> = (0..tables.len())
        .filter(|&at| clues.iter().any(|clue| clue.with_neighbours[at] > 0.0))
        .collect();
    let mut chosen = Vec::new();
    while chosen.len() < limit {
        let score = |at: usize| {
            priors[at]
                * clues
                    .iter()
                    .map(|c| c.weight * c.with_neighbours[at])
                    .sum::<f32>()
        };
        let scored = candidates.iter().map(|&at| (score(at), at));
        let Some((_, best)) = scored.min_by(|a, b| b.0.total_cmp(&a.0)) else {
            break;
        };
        for clue in &mut clues {
            clue.weight *= 1.0 - USED_UP * clue.own[best];
        }
        candidates.retain(|&at| at != best);
        chosen.push(best);
    }
    chosen
}

/// Two words also count as one where the schema writes them so: `air port`, `high schooler`.
fn question_stems(question: &str, index: &WordIndex) -> BTreeSet<String> {
    let words = words(question);
    let joined = words.windows(2).map(|pair| stem(&pair.concat()));
    let all = stems(question)
        .into_iter()
        .chain(joined.filter(|stem| index.knows(stem)));
    all.take(MAX_WORDS).collect()
}

fn prior(table: &Table) -> f32 {
    let kind = if table.kind == TableKind::View {
        VIEW
    } else {
        1.0
    };
    kind * (table.columns.len() as f32).powf(WIDTH_EXPONENT)
}

impl Clue {
    fn new(
        stem: &str,
        question: &BTreeSet<String>,
        table_count: usize,
        index: &WordIndex,
        graph: &JoinGraph,
    ) -> Option<Self> {
        let matches = index.matches(stem, question);
        if matches.is_empty() {
            return None;
        }
        let rarity = (table_count as f32 / matches.len() as f32).ln_1p();
        let mut own = vec![0.0; table_count];
        for (table, score) in matches {
            own[table] = score;
        }
        Some(Self {
            weight: rarity
                * if is_operation(stem) {
                    OPERATION_WORD
                } else {
                    1.0
                },
            with_neighbours: (0..MAX_JOINS).fold(own.clone(), |scores, _| spread(&scores, graph)),
            own,
        })
    }
}

fn spread(scores: &[f32], graph: &JoinGraph) -> Vec<f32> {
    let mut spread = scores.to_vec();
    for (table, score) in scores.iter().enumerate().filter(|(_, score)| **score > 0.0) {
        let neighbours = graph.likely_neighbours(table);
        let passed = score * ACROSS_A_JOIN / (neighbours.len() as f32).powf(HUB_EXPONENT);
        for &neighbour in neighbours {
            spread[neighbour] = spread[neighbour].max(passed);
        }
    }
    spread
}
