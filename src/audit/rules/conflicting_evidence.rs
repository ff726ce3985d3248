//! Evidence that conflicts binds nothing. It often shows a real mix-up of two enums.

use crate::audit::finding::{member, named};
use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Binding, Claim, Outcome, Rank, simple_name};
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
    let sides = sides(
        claims,
        if is_tied {
            Outcome::Conflicting
        } else {
            Outcome::Outranked
        },
    );
    // A note is there to overrule, and a claim through a key repeats a dispute of another column.
    let is_settled =
        best.rank == Rank::Note || sides[1..].iter().all(|side| side.rank == Rank::Key);
    if (!is_tied && is_settled) || !column.meaning.values_when.is_empty() {
        return None;
    }
    let lists: Vec<_> = sides.iter().map(|side| &side.binding).collect();
    let said: Vec<_> = lists.iter().map(|list| described(list, &lists)).collect();
    let differences = differences(&lists).map_or(String::new(), |text| format!(". {text}"));
    let finding = match is_tied {
        true => Finding::new(
            format!(
                "The evidence says {}, so the column has no meaning{differences}",
                disagreement(&said)
            ),
            "Correct the code that is wrong, or settle it in the notes",
        ),
        false => Finding::new(
            format!(
                "It holds {}, but is also used as {}{differences}",
                said[0],
                said[1..].join(" and ")
            ),
            "Check that use for a mix-up. If it is sound, confirm the enum in the notes",
        )
        .with_severity(Severity::Warning),
    };
    let mut note = format!("enum = {}", toml_string(&best.binding.id));
    if let Some(home) = home(&best.binding, &lists) {
        note += &format!("\ndeclared_in = {}", toml_string(&home));
    }
    let mut finding = finding.on_column(table, column).with_note(&note);
    for (list, said) in lists.iter().zip(said) {
        let mut steps = list.evidence.iter();
        if let Some((location, step)) = steps.find_map(|step| Some((step.location.clone()?, step)))
        {
            finding = finding.with_place(location, format!("{said}, in {}", step.symbol));
        }
        finding = finding.with_declaration(list);
    }
    Some(finding.with_weight(if is_tied { 80 } else { 55 } + subject.prominence(table)))
}

/// The best claim, then one for each other thing that the claims with this outcome say.
fn sides(claims: &[Claim], outcome: Outcome) -> Vec<&Claim> {
    let mut sides = vec![&claims[0]];
    for claim in claims.iter().filter(|claim| claim.outcome == outcome) {
        let (own, summary) = (&claim.binding, claim.binding.summary());
        let repeats = |side: &&Claim| {
            side.binding.summary() == summary
                && (side.binding.declaration == own.declaration
                    || members(&side.binding) == members(own))
        };
        if !sides.iter().any(repeats) {
            sides.push(claim);
        }
    }
    sides
}

/// What tells the list from the others that have its full name, if there are any.
fn home(list: &Binding, lists: &[&Binding]) -> Option<String> {
    let own = list.declaration.as_ref()?;
    let namesakes = lists.iter().filter(|other| other.id == list.id);
    let others: Vec<_> = namesakes
        .flat_map(|other| &other.declaration)
        .filter(|other| *other != own)
        .collect();
    (!others.is_empty()).then(|| own.home_among(&others))
}

fn described(list: &Binding, lists: &[&Binding]) -> String {
    match home(list, lists) {
        Some(home) => format!("{} (declared in {home})", list.summary()),
        None => list.summary(),
    }
}

/// Where two declarations of one simple name part ways.
fn differences(lists: &[&Binding]) -> Option<String> {
    let [first, second, ..] = lists else {
        return None;
    };
    if simple_name(&first.id) != simple_name(&second.id) || first.declaration == second.declaration
    {
        return None;
    }
    let only = |which: &str, own: &Binding, other: &Binding| {
        let theirs = members(other);
        let own = members(own)
            .into_iter()
            .filter(|member| !theirs.contains(member));
        Some(format!("the {which} has {}", named(own)?))
    };
    let parts = [only("first", first, second), only("second", second, first)];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("Only {}", parts.join(", and only ")))
}

fn members(list: &Binding) -> Vec<String> {
    list.values.iter().map(member).collect()
}

fn disagreement(said: &[String]) -> String {
    match said {
        [only] => format!("{only} with different values"),
        [first, second] => format!("both {first} and {second}"),
        _ => format!("{} and {} more", said[..2].join(", "), said.len() - 2),
    }
}
