//! Runs a query between two runs of the gold query, and gives the verdict.

use anyhow::{Result, anyhow};
use tokio_util::sync::CancellationToken;

use super::Question;
use super::attempt::{Outcome, Verdict};
use super::causes::{Cause, Evidence};
use super::compare::Rows;
use crate::model::Model;
use crate::mssql::ResultSet;
use crate::query::{Error, ErrorKind, Request, Runner};

/// How many rows a chat interface typically shows.
const PAGE_ROWS: usize = 50;
/// How often a comparison is made while the gold's rows keep changing.
const MAX_ROUNDS: usize = 3;

pub struct Database<'a> {
    pub model: &'a Model,
    pub runner: &'a Runner,
}

/// Why something has no verdict.
pub enum Setback {
    /// Other questions may fare better.
    Passing(String),
    Lasting(anyhow::Error),
}

pub struct Comparison {
    pub gold: ResultSet,
    pub candidate: Result<ResultSet, Error>,
    pub is_same: bool,
    pub gold_moved: bool,
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        Self::Lasting(error)
    }
}

impl Database<'_> {
    fn run(&self, sql: &str) -> Result<Result<ResultSet, Error>, Setback> {
        let request = Request::written(sql);
        match (self.runner).run(self.model, &request, &CancellationToken::new()) {
            Err(error) if error.kind == ErrorKind::WritableLogin => Err(Setback::Lasting(anyhow!(
                "{error}\nTo run queries with this login anyway, pass --allow-writable-login."
            ))),
            result => Ok(result.map(|answer| answer.stored)),
        }
    }

    pub(super) fn run_gold(&self, sql: &str) -> Result<ResultSet, Setback> {
        match self.run(sql)? {
            Ok(result) if result.truncated.is_none() => Ok(result),
            Ok(_) => Err(Setback::Passing(
                "the gold query's result is cut off; raise --max-rows or --max-bytes".into(),
            )),
            Err(error) if error.kind == ErrorKind::Unavailable => Err(Setback::Lasting(
                anyhow!(error).context("the database does not answer"),
            )),
            Err(error) => Err(Setback::Passing(format!("the gold query failed: {error}"))),
        }
    }

    /// Whether a query that got no answer ends the run. It does if `SELECT 1` gets none either.
    pub(super) fn setback(&self, error: &anyhow::Error) -> Setback {
        (self.run_gold("SELECT 1").err()).unwrap_or_else(|| Setback::Passing(format!("{error:#}")))
    }

    pub(super) fn compare(&self, gold_sql: &str, sql: &str) -> Result<Comparison, Setback> {
        let mut before = self.run_gold(gold_sql)?;
        let (mut gold_moved, mut earlier) = (false, None::<Rows>);
        let mut doubt = String::new();
        for _ in 0..MAX_ROUNDS {
            let candidate = self.run(sql)?;
            let after = self.run_gold(gold_sql)?;
            let golds = [&before, &after].map(Rows::of);
            let has_moved = !golds[0].is_same(&golds[1]);
            gold_moved |= has_moved;
            let whole = (candidate.as_ref().ok()).filter(|result| result.truncated.is_none());
            let rows = whole.map(Rows::of);
            let is_among = |rows: &Rows| golds.iter().any(|gold| gold.is_same(rows));
            let is_same = rows.as_ref().is_some_and(is_among);
            // If the gold's rows change and the candidate's do not, the candidate is wrong.
            let is_still = |rows: &Rows| earlier.as_ref().is_some_and(|old| old.is_same(rows));
            match &candidate {
                Err(error) if error.kind == ErrorKind::Unavailable => doubt = error.to_string(),
                _ if has_moved && !is_same && rows.as_ref().is_some_and(|rows| !is_still(rows)) => {
                    doubt = "the rows change too fast to compare; ask about a closed period".into();
                }
                _ => {
                    return Ok(Comparison {
                        gold: before,
                        candidate,
                        is_same,
                        gold_moved,
                    });
                }
            }
            (before, earlier) = (after, rows);
        }
        Err(Setback::Passing(doubt))
    }

    /// `sql` is `None` where the model said that there is no answer.
    pub(super) fn judge(
        &self,
        question: &Question,
        sql: Option<&str>,
        lost_tables: &[String],
    ) -> Result<Verdict, Setback> {
        let mut verdict = Verdict {
            sql: sql.map(str::to_owned),
            ..Verdict::default()
        };
        let (gold, candidate, is_right) = match (&question.gold_sql, sql) {
            (None, _) => (None, None, sql.is_none()),
            (Some(gold_sql), None) => (Some(self.run_gold(gold_sql)?), None, false),
            (Some(gold_sql), Some(sql)) => {
                let found = self.compare(gold_sql, sql)?;
                verdict.gold_moved = found.gold_moved;
                (Some(found.gold), Some(found.candidate), found.is_same)
            }
        };
        let result = candidate.as_ref().and_then(|result| result.as_ref().ok());
        let error = candidate.as_ref().and_then(|result| result.as_ref().err());
        verdict.rows = result.map(|result| result.rows.len());
        verdict.gold_rows = gold.as_ref().map(|gold| gold.rows.len());
        if is_right {
            verdict.outcome = Outcome::Right;
            return Ok(verdict);
        }
        verdict.error = error.map(ToString::to_string);
        let names = gold
            .iter()
            .flat_map(|gold| &gold.columns)
            .map(|c| c.name.clone());
        verdict.gold_columns = names.filter(|name| !name.is_empty()).collect();
        let results = (gold.as_ref()).zip(result.filter(|result| result.truncated.is_none()));
        if let Some((gold, result)) = results {
            let (gold, rows) = (Rows::of(gold), Rows::of(result));
            verdict.is_first_page = rows.rows.len() == PAGE_ROWS && rows.is_within(&gold);
            verdict.result_digest = (!rows.is_nothing()).then(|| rows.digest());
        }
        let evidence = Evidence {
            model: self.model,
            question,
            sql,
            error,
            results,
            lost_tables,
        };
        let (cause, tables) = evidence.cause().unwrap_or((Cause::Other, Vec::new()));
        (verdict.cause, verdict.tables) = (Some(cause), tables);
        Ok(verdict)
    }
}
