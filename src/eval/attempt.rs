//! A line of `attempts.jsonl`, and what the lines of one question add up to.

use serde::{Deserialize, Serialize};

use super::causes::Cause;
use super::{Arm, Question};
use crate::chat::{Message, Usage};

#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub id: String,
    pub arm: Arm,
    /// From 1, as is `attempt`.
    pub repeat: u32,
    pub attempt: u32,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// As the replies name it.
    pub model: Option<String>,
    pub calls: u32,
    pub tool_calls: u32,
    #[serde(flatten)]
    pub usage: Usage,
    /// The time that the model took, with any retries.
    pub latency_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linking: Option<Linking>,
    pub question_digest: String,
    /// What it added to the conversation, from which a resumed run goes on.
    pub messages: Vec<Message>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub outcome: Outcome,
    /// `None` where the model said that there is no answer.
    pub sql: Option<String>,
    /// Why the query or the call failed.
    pub error: Option<String>,
    pub cause: Option<Cause>,
    /// The tables that the cause lies in.
    pub tables: Vec<String>,
    pub rows: Option<usize>,
    pub gold_rows: Option<usize>,
    pub gold_columns: Vec<String>,
    /// It is wrong, but gives 50 of the gold's rows.
    pub is_first_page: bool,
    pub gold_moved: bool,
    /// Set for a wrong result, unless that is no rows or a lone 0 or NULL.
    pub result_digest: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Right,
    #[default]
    Wrong,
    /// This and those below say nothing of the model's SQL, so a resumed run repeats the attempt.
    Error,
    CutShort,
    /// The run ended in the middle of it.
    Stopped,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Linking {
    pub reply: String,
    pub tables: Vec<String>,
    /// Those of the gold query that the model was then not shown.
    pub lost: Vec<String>,
}

/// The attempts of one arm at one question, in one repeat.
pub struct Trial<'a> {
    pub question: &'a Question,
    pub arm: Arm,
    pub repeat: u32,
    pub attempts: Vec<&'a Attempt>,
    pub max_attempts: u32,
}

impl Outcome {
    pub fn is_judged(self) -> bool {
        matches!(self, Self::Right | Self::Wrong)
    }
}

impl<'a> Trial<'a> {
    pub fn judged(&self) -> impl Iterator<Item = &'a Attempt> {
        (self.attempts.iter().copied()).filter(|attempt| attempt.verdict.outcome.is_judged())
    }

    /// This and the next two give `None` until the trial has such a verdict.
    pub fn is_right_at_first(&self) -> Option<bool> {
        Some(self.judged().next()?.verdict.outcome == Outcome::Right)
    }

    pub fn is_right_at_last(&self) -> Option<bool> {
        let is_right = self.judged().last()?.verdict.outcome == Outcome::Right;
        (is_right || self.judged().count() >= self.max_attempts as usize).then_some(is_right)
    }

    pub fn is_right_in_part(&self) -> Option<bool> {
        Some(self.is_right_at_last()? || self.judged().any(|made| made.verdict.is_first_page))
    }

    /// The attempt that left it without a verdict.
    pub fn error(&self) -> Option<&'a Attempt> {
        let last = self.attempts.last().copied();
        last.filter(|last| matches!(last.verdict.outcome, Outcome::Error | Outcome::CutShort))
    }

    /// The last attempt, if all were wrong.
    pub fn failure(&self) -> Option<&'a Attempt> {
        (self.judged().last()).filter(|_| self.is_right_at_last() == Some(false))
    }

    pub fn linking(&self) -> Option<&'a Linking> {
        self.judged().next()?.linking.as_ref()
    }
}
