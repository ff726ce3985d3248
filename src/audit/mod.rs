//! Which columns lack semantics, what contradicts what, and the fix for each.
//!
//! Each file under `rules/` reads a [`Subject`] and gives findings. [`Audit::run`] puts them in
//! order beside the coverage, and `report` writes that in each format.

mod finding;
mod rules;
mod subject;

use std::cmp::Reverse;

pub use finding::{Finding, Rule};
pub use rules::RULES;
pub use subject::Subject;

use crate::config::Severity;

pub struct Audit {
    /// The most useful first.
    pub findings: Vec<Reported>,
}

/// A finding with the rule that made it.
pub struct Reported {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub finding: Finding,
}

impl Audit {
    pub fn run(subject: &Subject) -> Self {
        let found = RULES.iter().flat_map(|&rule| {
            (rule.check)(subject)
                .into_iter()
                .map(move |finding| Reported {
                    rule,
                    severity: finding.severity.unwrap_or(rule.severity),
                    finding,
                })
        });
        let mut findings: Vec<_> = found.collect();
        findings.sort_by_key(|found| Reverse((found.severity, found.finding.weight)));
        Self { findings }
    }
}
