//! Ranks tables for a question.
//!
//! A table scores for each word of the question that it has, and a little less for each that a
//! table one or two joins away has. First come the few tables that cover the question's words
//! between them, with the routes that join them. The room that is left goes to the tables around.

use std::collections::BTreeSet;

use super::graph::{JoinGraph, REQUIRED};
use super::index::WordIndex;
use super::routes::Reach;
use super::words::{asked, is_about_the_past, is_operation};
use crate::model::{Table, TableKind, stem, words};

const MAX_JOINS: usize = 2;
/// What is left of a score after one join along a required key.
const ACROSS_A_JOIN: f32 = 0.7;
/// A looser join leaves less.
const COST_EXPONENT: f32 = 0.2;
/// A table that everything joins says less about each of its neighbours.
const HUB_EXPONENT: f32 = 0.1;
/// Between equal matches, the wider table is the likelier subject.
const WIDTH_EXPONENT: f32 = 0.05;
/// A view or a history table mostly repeats a table, which should come first.
const VIEW: f32 = 0.5;
const HISTORY: f32 = 0.2;
const OPERATION_WORD: f32 = 0.5;

const MAX_SUBJECTS: usize = 5;
/// A further subject must cover this share of what the first did.
const MIN_GAIN: f32 = 0.1;
const MAX_ROUTE_COST: u32 = 120;

/// The share of a word's weight that is spent once a table with that word is chosen, so that the
/// question's other words get tables too.
const USED_UP: f32 = 0.25;
/// What a table gains as the owner of a chosen one, as another parent of it that the question has
/// a word of, and as the link between two.
const OWNER: f32 = 0.4;
const NAMED_PARENT: f32 = 0.2;
const LINK: f32 = 0.3;
/// Bounds the work on a text that is far too long to be a question.
const MAX_WORDS: usize = 400;

/// One word of the question, with each table's score for it.
struct Clue {
    weight: f32,
    own: Vec<f32>,
    with_neighbours: Vec<f32>,
}

struct Ranking<'a> {
    graph: &'a JoinGraph,
    clues: Vec<Clue>,
    priors: Vec<f32>,
    chosen: Vec<usize>,
}

/// `sure` are known to be needed, and come first.
pub fn best_tables(
    question: &str,
    sure: &[usize],
    tables: &[Table],
    index: &WordIndex,
    graph: &JoinGraph,
    limit: usize,
) -> Vec<usize> {
    let prior = |(at, table): (usize, &Table)| {
        let kind = match table.kind {
            TableKind::View => VIEW,
            TableKind::Table if graph.roles[at].history_of.is_some() => HISTORY,
            TableKind::Table => 1.0,
        };
        kind * (table.columns.len().max(1) as f32).powf(WIDTH_EXPONENT)
    };
    let mut ranking = Ranking {
        graph,
        clues: clues(question, tables, index, graph),
        priors: tables.iter().enumerate().map(prior).collect(),
        chosen: Vec::new(),
    };
    sure.iter().for_each(|&table| ranking.choose(table));
    ranking.choose_subjects(words(question).iter().any(|word| is_about_the_past(word)));
    ranking.fill(limit);
    ranking.chosen.truncate(limit);
    ranking.chosen
}

impl Ranking<'_> {
    fn choose(&mut self, table: usize) {
        for table in [self.graph.roles[table].history_of, Some(table)]
            .into_iter()
            .flatten()
        {
            if !self.chosen.contains(&table) {
                self.chosen.push(table);
            }
        }
    }

    /// The best of the tables that are not chosen, if any scores at all.
    fn best(&self, score: impl Fn(usize) -> f32) -> Option<(usize, f32)> {
        let open = (0..self.priors.len()).filter(|at| !self.chosen.contains(at));
        let scored = open.map(|at| (at, self.priors[at] * score(at)));
        (scored.filter(|(_, score)| *score > 0.0)).min_by(|a, b| b.1.total_cmp(&a.1))
    }

    fn with_neighbours(&self, table: usize) -> f32 {
        let scores = self.clues.iter();
        scores.map(|c| c.weight * c.with_neighbours[table]).sum()
    }

    /// Each subject is the table that adds most to the words that are covered so far.
    fn choose_subjects(&mut self, with_history: bool) {
        let context: Vec<f32> = (0..self.priors.len())
            .map(|at| self.priors[at] * self.with_neighbours(at))
            .collect();
        let mut first_gain = None;
        for _ in 0..MAX_SUBJECTS {
            let covered =
                |clue: &Clue| self.chosen.iter().map(|&t| clue.own[t]).fold(0.0, f32::max);
            let covered = Vec::from_iter(self.clues.iter().map(covered));
            let gain = |at: usize| {
                let clues = self.clues.iter().zip(&covered);
                let gains =
                    clues.map(|(clue, covered)| clue.weight * (clue.own[at] - covered).max(0.0));
                context[at] * gains.sum::<f32>()
            };
            let Some((subject, gain)) = self.best(gain) else {
                break;
            };
            if gain <= MIN_GAIN * *first_gain.get_or_insert(gain) {
                break;
            }
            let between = self.route_to(subject);
            self.choose(subject);
            between.into_iter().for_each(|table| self.choose(table));
            let history =
                (self.graph.roles.iter()).position(|role| role.history_of == Some(subject));
            if let Some(history) = history.filter(|_| with_history) {
                self.choose(history);
            }
        }
    }

    /// The tables between this one and the closest that is chosen.
    fn route_to(&self, table: usize) -> Vec<usize> {
        if self.chosen.is_empty() {
            return Vec::new();
        }
        let reach = Reach::from(self.graph, table);
        let routes = (self.chosen.iter()).flat_map(|&other| reach.routes(self.graph, other));
        let best = routes.min().filter(|route| route.cost <= MAX_ROUTE_COST);
        best.map_or(Vec::new(), |route| route.between().collect())
    }

    fn fill(&mut self, limit: usize) {
        let mut counted = 0;
        while self.chosen.len() < limit {
            for clue in &mut self.clues {
                for &table in &self.chosen[counted..] {
                    clue.weight *= 1.0 - USED_UP * clue.own[table];
                }
            }
            counted = self.chosen.len();
            let ties = self.ties();
            match self.best(|at| (1.0 + ties[at]) * self.with_neighbours(at)) {
                Some((table, _)) => self.choose(table),
                None => break,
            }
        }
    }

    /// What each table gains by how it stands to the chosen ones.
    fn ties(&self) -> Vec<f32> {
        let mut ties = vec![0.0_f32; self.priors.len()];
        let mut owners = vec![None; self.priors.len()];
        for &table in &self.chosen {
            for step in &self.graph.steps[table] {
                let link = &self.graph.links[step.link];
                let tie = match (step.is_up, link.is_owned) {
                    (true, true) => OWNER,
                    (true, false) if !link.is_audit => {
                        NAMED_PARENT
                            * self
                                .clues
                                .iter()
                                .map(|c| c.own[step.to])
                                .fold(0.0, f32::max)
                    }
                    (false, true) if *owners[step.to].get_or_insert(table) != table => LINK,
                    _ => 0.0,
                };
                ties[step.to] = ties[step.to].max(tie);
            }
        }
        ties
    }
}

fn clues(question: &str, tables: &[Table], index: &WordIndex, graph: &JoinGraph) -> Vec<Clue> {
    // Two words also count as one where the schema writes them so: `air port`, `high schooler`.
    let all = words(question);
    let joined = all.windows(2).map(|pair| pair.concat());
    let words = (asked(question).into_iter()).chain(joined.filter(|word| index.knows(&stem(word))));
    let readings: BTreeSet<_> = (words.take(MAX_WORDS))
        .map(|word| (index.readings(&word), is_operation(&word)))
        .collect();
    let stems = readings.iter().flat_map(|(stems, _)| stems).collect();
    let shares = shares(graph);
    let clue = |(readings, is_operation): &(BTreeSet<String>, bool)| {
        let matches = index.matches(readings, &stems);
        let best = matches.values().copied().reduce(f32::max)?;
        let (mut own, mut rivals) = (vec![0.0; tables.len()], 0.0_f32);
        for (table, score) in matches {
            own[table] = score;
            // A word stays rare if other tables only mention it, or repeat the one that has it.
            if tables[table].kind == TableKind::Table && graph.roles[table].history_of.is_none() {
                rivals += (score / best).powi(2);
            }
        }
        let rarity = (tables.len() as f32 / rivals.max(1.0)).ln_1p();
        Some(Clue {
            weight: rarity * if *is_operation { OPERATION_WORD } else { 1.0 },
            with_neighbours: (0..MAX_JOINS).fold(own.clone(), |scores, _| spread(&scores, &shares)),
            own,
        })
    };
    readings.iter().filter_map(clue).collect()
}

/// For each way across a join: from which table, to which, and what share of a score arrives.
fn shares(graph: &JoinGraph) -> Vec<(usize, usize, f32)> {
    let mut shares = Vec::new();
    for (from, steps) in graph.steps.iter().enumerate() {
        let share = ACROSS_A_JOIN / (graph.neighbours[from] as f32).powf(HUB_EXPONENT);
        shares.extend(steps.iter().map(|step| {
            let closeness = REQUIRED as f32 / graph.links[step.link].cost as f32;
            (from, step.to, share * closeness.powf(COST_EXPONENT))
        }));
    }
    shares
}

fn spread(scores: &[f32], shares: &[(usize, usize, f32)]) -> Vec<f32> {
    let mut spread = scores.to_vec();
    for &(from, to, share) in shares {
        spread[to] = spread[to].max(scores[from] * share);
    }
    spread
}
