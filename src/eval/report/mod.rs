//! Writes `summary.json`, and `report.html`: one page with no script, which needs no network.

mod plot;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::attempt::{Trial, Verdict};
use super::causes::Cause;
use super::cost::amount;
use super::journal::{REPORT, SUMMARY};
use super::{Arm, Question, Record, Summary};
use crate::sources::{replace_file, write_json};
use plot::Plot;

#[derive(Serialize)]
struct Page<'a> {
    summary: &'a Summary,
    arms: Vec<Arm>,
    causes: [Cause; 7],
    /// In the order of the file.
    levels: Vec<&'a str>,
    plots: Vec<Plot>,
    questions: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    question: &'a Question,
    /// For each arm, how each repeat came out.
    marks: Vec<Vec<Mark>>,
    misses: Vec<Miss<'a>>,
}

#[derive(Serialize)]
struct Mark {
    kind: &'static str,
    text: String,
}

#[derive(Serialize)]
struct Miss<'a> {
    arm: Arm,
    repeat: u32,
    attempt: u32,
    verdict: &'a Verdict,
}

/// Gives the summary, and the page's path.
pub fn write_results(folder: &Path, record: &Record) -> Result<(Summary, String)> {
    let (summary, page) = (Summary::new(record), folder.join(REPORT));
    write_json(&folder.join(SUMMARY), &summary)?;
    replace_file(&page, &html(record, &summary)?)?;
    Ok((summary, page.display().to_string()))
}

fn html(record: &Record, summary: &Summary) -> Result<String> {
    let (trials, questions) = (record.trials(), &record.plan.questions);
    let arms = Vec::from_iter(summary.arms.keys().copied());
    let rows = questions.iter().map(|question| {
        let own = Vec::from_iter(trials.iter().filter(|t| t.question.id == question.id));
        let marks = |&arm: &Arm| {
            own.iter()
                .filter(|t| t.arm == arm)
                .map(|t| mark(t))
                .collect()
        };
        let misses = own.iter().flat_map(|trial| {
            let wrong = trial.judged().filter(|made| made.verdict.cause.is_some());
            wrong.chain(trial.error()).map(|made| Miss {
                arm: made.arm,
                repeat: made.repeat,
                attempt: made.attempt,
                verdict: &made.verdict,
            })
        });
        Row {
            question,
            marks: arms.iter().map(marks).collect(),
            misses: misses.collect(),
        }
    });
    let levels = questions.iter().filter_map(|q| q.level.as_deref());
    let mut seen = BTreeSet::new();
    let page = Page {
        summary,
        causes: Cause::ALL,
        levels: levels.filter(|level| seen.insert(*level)).collect(),
        plots: plot::plots(summary),
        questions: rows.collect(),
        arms,
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    let unknown = || "–".to_owned();
    environment.add_filter("percent", percent);
    environment.add_filter("amount", move |cost: Option<f64>| {
        cost.map_or_else(unknown, amount)
    });
    environment.add_filter("seconds", move |time: Option<u64>| {
        time.map_or_else(unknown, |time| format!("{:.1} s", time as f64 / 1000.0))
    });
    environment.add_filter("thousands", move |count: Option<u64>| {
        count.map_or_else(unknown, |count| indicatif::HumanCount(count).to_string())
    });
    environment.add_filter("chance", |p_value: f64| match p_value < 0.001 {
        true => "< 0.001".to_owned(),
        false => format!("{p_value:.3}"),
    });
    Ok(environment.render_str(include_str!("report.html"), Serde(&page))? + "\n")
}

fn mark(trial: &Trial) -> Mark {
    let (kind, text) = match (trial.is_right_at_last(), trial.judged().count()) {
        (Some(true), 1) => ("right", "✓".to_owned()),
        (Some(true), attempts) => ("late", format!("✓{attempts}")),
        (Some(false), _) => ("wrong", "✗".to_owned()),
        (None, _) if trial.error().is_some() => ("error", "!".to_owned()),
        (None, _) => ("error", "–".to_owned()),
    };
    Mark { kind, text }
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("–".to_owned(), |share| format!("{:.1}%", share * 100.0))
}
