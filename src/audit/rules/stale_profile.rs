//! The prompt states a profile's facts as true, so they must not outlive the data.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;

pub const RULE: Rule = Rule {
    name: "stale-profile",
    severity: Severity::Warning,
    summary: "A profile that is old, or no longer fits the schema",
    check,
};

/// Stands in when no maximum age is configured.
const MAX_AGE_DAYS: u32 = 90;
const MAX_CHANGES_NAMED: usize = 5;
const FIX: &str = "Run `schemagloss profile` again";

fn check(subject: &Subject) -> Vec<Finding> {
    let Some(profile) = subject.profile else {
        return Vec::new();
    };
    let old = profile.older_than(profile.max_age_days.unwrap_or(MAX_AGE_DAYS));
    let old = old.map(|message| Finding::new(message, FIX).with_detail("age"));
    let (named, rest) = (profile.changes).split_at(profile.changes.len().min(MAX_CHANGES_NAMED));
    let misfit = (!named.is_empty()).then(|| {
        let mut message = format!(
            "The profile no longer fits the schema: {}",
            named.join(", ")
        );
        if !rest.is_empty() {
            message += &format!(", and {} more", rest.len());
        }
        Finding::new(message, FIX).with_detail("schema")
    });
    old.into_iter()
        .chain(misfit)
        .map(|finding| finding.with_weight(90))
        .collect()
}
