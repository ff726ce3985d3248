//! Measures a model's SQL on a team's own questions.
//!
//! `questions` are read and their `gold` queries vetted. `run` has each of the `arms` hold a
//! `conversation` for each question, `judge` runs its queries, and `compare` and `causes` read the
//! rows. Every `attempt` goes into the `journal`, from which alone `summary` and `report` are made.

mod arms;
mod attempt;
mod causes;
mod compare;
mod conversation;
mod cost;
mod estimate;
mod gold;
mod journal;
mod judge;
mod questions;
mod reply;
mod report;
mod rivals;
mod run;
mod statistics;
mod summary;
mod wording;

pub use arms::{Arm, Briefing, Sources};
pub use conversation::Examiner;
pub use cost::{Prices, Wallet, amount};
pub use estimate::{Estimate, estimate};
pub use gold::{check_results, check_texts};
pub use journal::{Journal, Plan, Record};
pub use judge::Database;
pub use questions::{Question, read_questions};
#[cfg(fuzzing)]
pub use reply::query_in;
pub use report::{percent, write_results};
pub use run::{pending, run};
pub use summary::Summary;
pub use wording::Wording;
