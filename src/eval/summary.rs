//! `summary.json`: every figure of a run, from its attempts alone.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::attempt::{Attempt, Outcome, Trial};
use super::causes::Cause;
use super::journal::FORMAT_VERSION;
use super::statistics::{SIGNIFICANCE, adjusted, interval, mean, percentile, sign_test};
use super::{Arm, Prices, Record};
use crate::chat::Usage;

#[derive(Serialize)]
pub struct Summary {
    format_version: u32,
    pub model: String,
    /// As the replies name it.
    pub served_models: BTreeSet<String>,
    pub attempts: u32,
    pub repeats: u32,
    prices: Option<Prices>,
    pub arms: BTreeMap<Arm, ArmSummary>,
    pub comparisons: Vec<Comparison>,
    /// The ids of the questions where arms agree with each other against the gold.
    pub suspect_gold: Vec<String>,
    /// Empty unless a third of the failures are of encoding or scale.
    pub tables_needing_notes: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct ArmSummary {
    #[serde(flatten)]
    pub scores: Scores,
    pub ex_at_1_interval: Option<[f64; 2]>,
    ex_at_k_interval: Option<[f64; 2]>,
    ex_at_1_by_repeat: Vec<Option<f64>>,
    /// The questions whose first answer was right in some repeats only.
    unstable: usize,
    /// These count each repeat of a question.
    pub errors: usize,
    cut_short: usize,
    pub unfinished: usize,
    gold_moved: usize,
    linking_lost: usize,
    failures: BTreeMap<Cause, usize>,
    calls: u32,
    tool_calls: u32,
    #[serde(flatten)]
    pub usage: Usage,
    pub cached_share: Option<f64>,
    pub cost: Option<f64>,
    pub cost_per_question: Option<f64>,
    /// The model's time for a finished question, over all of its attempts.
    pub latency_ms: Option<u64>,
    latency_p95_ms: Option<u64>,
    levels: BTreeMap<String, Scores>,
}

/// Each share is of the questions that have that verdict, and a question's repeats are averaged.
#[derive(Serialize)]
pub struct Scores {
    pub questions: usize,
    /// Those whose first attempt has a verdict.
    pub scored: usize,
    pub ex_at_1: Option<f64>,
    pub ex_at_k: Option<f64>,
    pub ex_trunc50: Option<f64>,
}

#[derive(Serialize)]
pub struct Comparison {
    metric: &'static str,
    /// The one that won more often is first.
    arms: [Arm; 2],
    questions: usize,
    wins: usize,
    losses: usize,
    p_value: f64,
    adjusted_p_value: f64,
    is_noise: bool,
}

type Metric = fn(&Trial) -> Option<bool>;
const AT_FIRST: Metric = |trial| trial.is_right_at_first();
const AT_LAST: Metric = |trial| trial.is_right_at_last();

impl Summary {
    pub fn new(record: &Record) -> Self {
        let (plan, trials) = (&record.plan, record.trials());
        let by_arm = grouped(&trials, |trial| Some(trial.arm));
        let arm =
            |(&arm, trials): (&Arm, &Vec<&Trial>)| (arm, ArmSummary::new(trials, plan.prices));
        let mut comparisons = compare(&by_arm, "ex_at_1", AT_FIRST);
        if plan.attempts > 1 {
            comparisons.extend(compare(&by_arm, "ex_at_k", AT_LAST));
        }
        let by_question = grouped(&trials, |trial| Some(trial.question.id.clone()));
        let suspects = by_question
            .into_iter()
            .filter(|(_, trials)| is_suspect(trials));
        Self {
            format_version: FORMAT_VERSION,
            model: plan.settings.model.clone(),
            served_models: attempts(&trials)
                .filter_map(|made| made.model.clone())
                .collect(),
            attempts: plan.attempts,
            repeats: plan.repeats,
            prices: plan.prices,
            arms: by_arm.iter().map(arm).collect(),
            comparisons,
            suspect_gold: suspects.map(|(id, _)| id).collect(),
            tables_needing_notes: tables_needing_notes(&trials),
        }
    }
}

impl ArmSummary {
    fn new(trials: &[&Trial], prices: Option<Prices>) -> Self {
        let made = || attempts(trials.iter().copied());
        let count = |applies: Metric| trials.iter().filter(|t| applies(t) == Some(true)).count();
        let usage = made()
            .map(|made| made.usage)
            .fold(Usage::default(), Usage::plus);
        let finished = Vec::from_iter(trials.iter().filter(|trial| AT_LAST(trial).is_some()));
        let mut times = Vec::from_iter(
            (finished.iter()).map(|trial| trial.judged().map(|made| made.latency_ms).sum::<u64>()),
        );
        times.sort_unstable();
        let costs = finished.iter().map(|trial| {
            prices?.cost(
                trial
                    .judged()
                    .map(|made| made.usage)
                    .fold(Usage::default(), Usage::plus),
            )
        });
        let mut failures = BTreeMap::from(Cause::ALL.map(|cause| (cause, 0)));
        for cause in trials
            .iter()
            .filter_map(|trial| trial.failure()?.verdict.cause)
        {
            *failures.entry(cause).or_default() += 1;
        }
        let range = |metric| {
            let shares = by_question(trials, metric);
            Some(interval(mean(shares.values().copied())?, shares.len()))
        };
        let repeats = grouped(trials.iter().copied(), |trial| Some(trial.repeat));
        let levels = grouped(trials.iter().copied(), |trial| trial.question.level.clone());
        let errors = trials
            .iter()
            .filter(|trial| trial.error().is_some())
            .count();
        let input = usage.input_tokens.filter(|&tokens| tokens > 0);
        Self {
            scores: Scores::new(trials),
            ex_at_1_interval: range(AT_FIRST),
            ex_at_k_interval: range(AT_LAST),
            ex_at_1_by_repeat: repeats.values().map(|own| share(own, AT_FIRST)).collect(),
            unstable: (by_question(trials, AT_FIRST).values())
                .filter(|share| share.fract() > 0.0)
                .count(),
            errors,
            cut_short: count(|trial| Some(trial.error()?.verdict.outcome == Outcome::CutShort)),
            unfinished: trials.len().saturating_sub(finished.len() + errors),
            gold_moved: count(|trial| Some(trial.judged().any(|made| made.verdict.gold_moved))),
            linking_lost: count(|trial| Some(!trial.linking()?.lost.is_empty())),
            failures,
            calls: made().map(|made| made.calls).sum(),
            tool_calls: made().map(|made| made.tool_calls).sum(),
            usage,
            cached_share: (usage.cached_tokens.zip(input))
                .map(|(part, all)| part as f64 / all as f64),
            cost: prices.and_then(|prices| prices.cost(usage)),
            cost_per_question: costs.collect::<Option<Vec<_>>>().and_then(mean),
            latency_ms: percentile(&times, 50),
            latency_p95_ms: percentile(&times, 95),
            levels: (levels.into_iter())
                .map(|(level, trials)| (level, Scores::new(&trials)))
                .collect(),
        }
    }
}

impl Scores {
    fn new(trials: &[&Trial]) -> Self {
        Self {
            questions: by_question(trials, |_| Some(true)).len(),
            scored: by_question(trials, AT_FIRST).len(),
            ex_at_1: share(trials, AT_FIRST),
            ex_at_k: share(trials, AT_LAST),
            ex_trunc50: share(trials, |trial| trial.is_right_in_part()),
        }
    }
}

fn attempts<'a: 't, 't>(
    trials: impl IntoIterator<Item = &'t Trial<'a>>,
) -> impl Iterator<Item = &'t Attempt> {
    trials
        .into_iter()
        .flat_map(|trial| trial.attempts.iter().map(|made| -> &'t Attempt { made }))
}

fn grouped<'a: 't, 't, K: Ord>(
    trials: impl IntoIterator<Item = &'t Trial<'a>>,
    key: impl Fn(&Trial) -> Option<K>,
) -> BTreeMap<K, Vec<&'t Trial<'a>>> {
    let mut groups: BTreeMap<K, Vec<_>> = BTreeMap::new();
    for (key, trial) in trials
        .into_iter()
        .filter_map(|trial| Some((key(trial)?, trial)))
    {
        groups.entry(key).or_default().push(trial);
    }
    groups
}

/// The share of each question's repeats that were right.
fn by_question(trials: &[&Trial], metric: Metric) -> BTreeMap<String, f64> {
    let groups = grouped(trials.iter().copied(), |trial| {
        Some(trial.question.id.clone())
    });
    let shares = groups.into_iter().filter_map(|(id, repeats)| {
        Some((
            id,
            mean(repeats.into_iter().filter_map(metric).map(f64::from))?,
        ))
    });
    shares.collect()
}

fn share(trials: &[&Trial], metric: Metric) -> Option<f64> {
    mean(by_question(trials, metric).into_values())
}

fn compare(
    arms: &BTreeMap<Arm, Vec<&Trial>>,
    name: &'static str,
    metric: Metric,
) -> Vec<Comparison> {
    let shares = Vec::from_iter((arms.iter()).map(|(&arm, own)| (arm, by_question(own, metric))));
    let mut comparisons = Vec::new();
    for (at, (first, own)) in shares.iter().enumerate() {
        for (second, others) in &shares[at + 1..] {
            let pairs = Vec::from_iter(own.iter().filter_map(|(id, a)| Some((a, others.get(id)?))));
            let wins = pairs.iter().filter(|(a, b)| a > b).count();
            let losses = pairs.iter().filter(|(a, b)| a < b).count();
            comparisons.push(Comparison {
                metric: name,
                arms: if wins >= losses {
                    [*first, *second]
                } else {
                    [*second, *first]
                },
                questions: pairs.len(),
                wins: wins.max(losses),
                losses: wins.min(losses),
                p_value: sign_test(wins, losses),
                adjusted_p_value: 1.0,
                is_noise: true,
            });
        }
    }
    let p_values = adjusted(&Vec::from_iter(comparisons.iter().map(|pair| pair.p_value)));
    for (pair, p_value) in comparisons.iter_mut().zip(p_values) {
        (pair.adjusted_p_value, pair.is_noise) = (p_value, p_value >= SIGNIFICANCE);
    }
    comparisons.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    comparisons
}

/// Whether several arms gave the same wrong rows, and none was right at once. Arms that lack the
/// same meaning also agree, so one right first answer is enough to trust the gold.
fn is_suspect(trials: &[&Trial]) -> bool {
    let mut arms: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for made in attempts(trials.iter().copied()) {
        if let Some(digest) = &made.verdict.result_digest {
            arms.entry(digest).or_default().insert(made.arm);
        }
    }
    arms.values().any(|agreeing| agreeing.len() > 1)
        && !trials.iter().any(|trial| AT_FIRST(trial) == Some(true))
}

fn tables_needing_notes(trials: &[Trial]) -> BTreeSet<String> {
    let failures = Vec::from_iter(
        trials
            .iter()
            .filter_map(|trial| Some(&trial.failure()?.verdict)),
    );
    let of_meaning = (failures.iter())
        .filter(|verdict| matches!(verdict.cause, Some(Cause::Encoding | Cause::UnitScale)));
    match of_meaning.clone().count() * 3 >= failures.len() {
        true => of_meaning
            .flat_map(|verdict| verdict.tables.clone())
            .collect(),
        false => BTreeSet::new(),
    }
}
