//! Chooses among the sources in a repository or a folder, by what the code uses.
//!
//! The source that the code uses most decides which database is meant. Of the readings of that
//! database the most complete is taken, and then whatever else is a part of it.

mod evidence;
mod fit;
mod queries;
mod shape;

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

pub use evidence::Evidence;
pub use fit::Fit;

use super::{Candidate, Nature, paths};
use crate::model::{is_among, words};
use crate::tsql::engine_named;
use fit::is_plug_in;
use shape::Shape;

/// What lies under a name with one of these words counts for half.
const ASIDE_WORDS: &str = "test tests testing sample samples example examples demo demos fixture \
    fixtures backup backups old archive obsolete";
/// Readings whose scores are within this percentage of each other are told apart by their kind.
const TIE_PERCENT: usize = 99;
/// What was pulled from the server ties at this lower percentage, since the code may be a little
/// ahead of it.
const PULLED_PERCENT: usize = 80;

#[derive(Default)]
pub struct Choice<'i> {
    /// The parts of one database, the main one first.
    pub chosen: Vec<Candidate<'i>>,
    pub tables: usize,
    pub fit: Fit,
    is_used: bool,
    /// The best first.
    pub others: Vec<Other<'i>>,
}

pub struct Other<'i> {
    pub candidate: Candidate<'i>,
    pub tables: usize,
    pub fit: Fit,
    pub is_same_database: bool,
    /// Whether the code uses any of it.
    pub is_used: bool,
    pub is_plug_in: bool,
}

struct Rated<'i> {
    candidate: Candidate<'i>,
    shape: Shape,
    fit: Fit,
    score: usize,
    is_aside: bool,
    is_plug_in: bool,
}

struct Judge<'a, 'i> {
    evidence: &'a Evidence<'i>,
    root: &'a Path,
}

pub fn choose<'i>(
    found: Vec<Candidate<'i>>,
    evidence: &Evidence,
    root: &Path,
) -> Result<Choice<'i>> {
    let judge = Judge { evidence, root };
    let mut all: Vec<_> = found
        .into_par_iter()
        .map(|found| judge.rate(found))
        .collect();
    judge.add_continuations(&mut all)?;
    all.retain(|rated| rated.shape.table_count() > 0);
    let outranked: Vec<bool> = all
        .iter()
        .map(|own| all.iter().any(|other| other.outranks(own)))
        .collect();
    let mut outranked = outranked.into_iter();
    all.retain(|_| outranked.next() == Some(false));
    rank(&mut all);
    if all.is_empty() {
        return Ok(Choice::default());
    }
    let main = all.remove(best_reading(&all));
    let (mut shape, mut fit, mut chosen) = (main.shape, main.fit, vec![main.candidate]);
    while let Some(at) = all.iter().position(|other| {
        (main.is_plug_in || !other.is_plug_in) && judge.belongs(other, &chosen, &shape, &fit)
    }) {
        let part = all.remove(at);
        shape = shape.with(&part.shape);
        fit = evidence.fit(&shape);
        chosen.push(part.candidate);
    }
    let other = |rated: Rated<'i>| Other {
        is_same_database: rated.shape.is_same_database(&shape),
        is_used: rated.score > 0,
        tables: rated.shape.table_count(),
        is_plug_in: rated.is_plug_in,
        candidate: rated.candidate,
        fit: rated.fit,
    };
    let others = all.into_iter().map(other).collect();
    Ok(Choice {
        chosen,
        tables: shape.table_count(),
        fit,
        is_used: main.score > 0,
        others,
    })
}

impl Choice<'_> {
    /// Takes the choice back if the code needs tables and uses none of these: a wrong schema is
    /// worse than none. With `has_model`, the code has a model, though perhaps none that could be
    /// read.
    pub fn drop_if_unused(&mut self, has_model: bool) {
        if self.is_used || !(has_model || self.fit.is_bad()) {
            return;
        }
        let rejected = self.chosen.drain(..).map(|candidate| Other {
            tables: candidate.table_count(),
            candidate,
            fit: self.fit.clone(),
            is_same_database: false,
            is_used: false,
            is_plug_in: false,
        });
        self.others.splice(..0, rejected);
        self.others
            .iter_mut()
            .for_each(|other| other.is_same_database = false);
    }
}

/// Whether a path within the repository is named as tests, samples and leftovers are.
pub fn is_aside(place: &str) -> bool {
    words(place).iter().any(|word| is_among(ASIDE_WORDS, word))
}

/// The most used first. With nothing to go by, the most trustworthy kind wins, among the sources
/// that are about as large as the largest.
fn rank(all: &mut [Rated]) {
    let size = |rated: &Rated| (!rated.is_aside, rated.shape.table_count());
    let (_, largest) = all.iter().map(size).max().unwrap_or_default();
    all.sort_by_cached_key(|rated| {
        let tables = rated.shape.table_count();
        (
            Reverse(rated.weight()),
            rated.is_aside,
            tables * 2 < largest,
            rated.candidate.kind.nature,
            Reverse(tables),
            rated.candidate.warnings.len(),
        )
    });
}

/// The source to take. Of those that give the same database as the first and score about as well,
/// it is the most trustworthy kind.
fn best_reading(ranked: &[Rated]) -> usize {
    let first = &ranked[0];
    // A stale dump can lead by its procedures, though it lacks what the classes map.
    let mends = |rated: &Rated| {
        !(rated.is_aside || rated.candidate.is_model() || rated.fit.is_bad())
            && rated.fit.members.found > first.fit.members.found
            && rated.shape.is_same_database(&first.shape)
    };
    if let Some(at) = ranked.iter().position(mends).filter(|_| first.fit.is_bad()) {
        return at;
    }
    let is_as_good = |rated: &Rated| match rated.candidate.kind.nature {
        Nature::Pulled => rated.weight() * 100 >= first.weight() * PULLED_PERCENT,
        _ => {
            rated.weight() * 100 >= first.weight() * TIE_PERCENT
                && rated.fit.members.found >= first.fit.members.found
        }
    };
    let rivals = (ranked.iter().enumerate()).filter(|(_, rated)| {
        first.score > 0 && is_as_good(rated) && rated.shape.is_same_database(&first.shape)
    });
    rivals
        .min_by_key(|(_, rated)| rated.candidate.kind.nature)
        .map_or(0, |(at, _)| at)
}

impl Judge<'_, '_> {
    fn rate<'i>(&self, candidate: Candidate<'i>) -> Rated<'i> {
        let shape = Shape::of(&candidate);
        let fit = self.evidence.fit(&shape);
        let mut places = (candidate.paths.iter()).map(|path| paths::relative(self.root, path));
        let score = match self.evidence.score(&shape, &fit) {
            // The code has the context, but its classes are in a package, so a quarter of the
            // columns are taken to be used.
            0 if self.evidence.has_context_of(&candidate) => shape.column_count().div_ceil(4),
            score => score,
        };
        Rated {
            score,
            is_aside: places.any(|place| is_aside(&place) || engine_named(&place).is_some()),
            is_plug_in: (candidate.paths.iter())
                .any(|path| is_plug_in(path.strip_prefix(self.root).unwrap_or(path))),
            candidate,
            shape,
            fit,
        }
    }

    /// Puts each source that changes tables which it lacks after the best one that has them.
    fn add_continuations(&self, all: &mut Vec<Rated>) -> Result<()> {
        let has_core = all.iter().any(|rated| !rated.is_plug_in && rated.score > 0);
        for later in 0..all.len() {
            if has_core && all[later].is_plug_in {
                continue;
            }
            let supplied = |at: &usize| all[*at].candidate.supplies(&all[later].candidate);
            let is_history = all[later].candidate.kind.nature == Nature::Migrations;
            let bases = (0..all.len())
                .filter(|at| supplied(at) > 0 && !all[*at].candidate.runs(&all[later].candidate));
            let Some(base) = bases.max_by_key(|at| {
                (
                    !all[*at].is_aside,
                    supplied(at),
                    all[*at].score,
                    // So each module's migrations follow all of those before them.
                    all[*at].shape.table_count() * usize::from(is_history),
                    Reverse(*at),
                )
            }) else {
                continue;
            };
            let (base, later) = (&all[base], &all[later]);
            let both = self.rate(base.candidate.followed_by(&later.candidate)?);
            all.extend(both.improves(base, later).then_some(both));
        }
        Ok(())
    }

    /// Whether it has other tables of the database that is chosen.
    fn belongs(&self, other: &Rated, chosen: &[Candidate], shape: &Shape, fit: &Fit) -> bool {
        let leads = |from: &Shape, to: &Shape| {
            from.referenced
                .iter()
                .any(|name| !from.has(name) && to.has(name))
        };
        let shares_connection =
            (chosen.iter()).any(|part| self.evidence.share_a_connection(part, &other.candidate));
        let completes_a_model = || {
            let both = self.evidence.fit(&shape.clone().with(&other.shape));
            both.models == fit.models
                && !fit.models.is_empty()
                && both.entities.found > fit.entities.found
        };
        let is_rival = other.shape.is_same_database(shape);
        let has_its_context = other.candidate.context.is_some()
            && chosen
                .iter()
                .any(|part| part.context == other.candidate.context);
        let adds_on_same_connection = || shares_connection && shape.percent_of(&other.shape) < 100;
        let is_tied_by_keys = || leads(&other.shape, shape) || leads(shape, &other.shape);
        let is_used_part =
            || !is_rival && other.score > 0 && (is_tied_by_keys() || completes_a_model());
        !other.is_aside && !has_its_context && (adds_on_same_connection() || is_used_part())
    }
}

impl Rated<'_> {
    /// The score, halved for a sample or a plug-in, and halved for a model. A model is made from
    /// the classes, so that it fits them proves little.
    fn weight(&self) -> usize {
        let halvings = [
            self.is_aside || self.is_plug_in,
            self.candidate.kind.nature == Nature::Model,
        ];
        (self.score * 4) >> halvings.into_iter().filter(|&is_halved| is_halved).count()
    }

    /// Whether `later` after `base`, which is this one, is better than either alone. An upgrade for
    /// an old version also changes the base's tables, but adds nothing that the code uses.
    fn improves(&self, base: &Self, later: &Self) -> bool {
        let runs_cleanly = self.candidate.warnings.len() <= base.candidate.warnings.len();
        let is_own_history =
            later.candidate.kind.nature == Nature::Migrations || (base.score == 0 && runs_cleanly);
        let best = base.score.max(later.score);
        !later.is_aside && (self.score > best || self.score == best && is_own_history)
    }

    /// Whether the other adds nothing to this one: it is a part of it, or only the classes for it.
    fn outranks(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.candidate, &other.candidate);
        let is_its_record = own.context.is_some() && own.context == theirs.context;
        // How much of a model's columns this must have to make the model needless.
        let percent = match (theirs.kind.nature, own.kind.nature) {
            _ if own.is_model() || self.is_aside => return false,
            (Nature::Model | Nature::CreatingModel, _) if is_its_record => 0,
            (Nature::CreatingModel, _) => 98,
            (Nature::Model, Nature::Pulled | Nature::Project | Nature::Migrations) => 50,
            (Nature::Model, _) => 85,
            _ => {
                return own.runs(theirs)
                    && own.files.len() > theirs.files.len()
                    && self.score >= other.score;
            }
        };
        self.shape.percent_of(&other.shape) >= percent
    }
}
