//! Evidence that conflicts binds nothing. It often shows a real mix-up of two enums.

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Claim, Outcome, Rank};
use crate::sources::toml_string;

pub const RULE: Rule = Rule {
    name: "conflicting-evidence",
    severity: Severity::Error,
    summary: "Claims about a column that disagree",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let by_column = subject
        .reasoning
        .claims
        .chunk_by(|a, b| a.column == b.column);
    by_column
        .filter_map(|claims| finding(subject, claims))
        .collect()
}

fn finding(subject: &Subject, claims: &[Claim]) -> Option<Finding> {
    let best = claims.first()?;
    let table = subject.table(&best.column.table)?;
    let column = table.column(&best.column.column)?;
    let is_tied = best.outcome == Outcome::Conflicting;
    let loser = if is_tied {
        Outcome::Conflicting
    } else {
        Outcome::Outranked
    };
    let mut sides = vec![best];
    for claim in claims.iter().filter(|claim| claim.outcome == loser) {
        if sides
            .iter()
            .all(|side| side.binding.summary() != claim.binding.summary())
        {
            sides.push(claim);
        }
    }
    // A note is there to overrule, and a claim through a key repeats a dispute of another column.
    let is_settled =
        best.rank == Rank::Note || sides[1..].iter().all(|side| side.rank == Rank::Key);
    if !is_tied && is_settled {
        return None;
    }
    let said: Vec<_> = sides.iter().map(|side| side.binding.summary()).collect();
    let finding = match is_tied {
        true => Finding::new(
            format!(
                "The evidence says {}, so the column has no meaning",
                disagreement(&said)
            ),
            "Correct the code that is wrong, or settle it in the notes",
        ),
        false => Finding::new(
            format!(
                "It holds {}, but is also used as {}",
                said[0],
                said[1..].join(" and ")
            ),
            "Check that use for a mix-up. If it is sound, confirm the enum in the notes",
        )
        .with_severity(Severity::Warning),
    };
    let note = format!("enum = {}", toml_string(&best.binding.id));
    let mut finding = finding.on_column(table, column).with_note(&note);
    for (side, said) in sides.iter().zip(said) {
        let mut steps = side.binding.evidence.iter();
        if let Some((location, step)) = steps.find_map(|step| Some((step.location.clone()?, step)))
        {
            finding = finding.with_place(location, format!("{said}, in {}", step.symbol));
        }
    }
    Some(finding.with_weight(if is_tied { 80 } else { 55 } + subject.prominence(table)))
}

fn disagreement(said: &[String]) -> String {
    match said {
        [only] => format!("{only} with different values"),
        [first, second] => format!("both {first} and {second}"),
        _ => format!("{} and {} more", said[..2].join(", "), said.len() - 2),
    }
}
