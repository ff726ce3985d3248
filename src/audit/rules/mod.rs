//! The rules, one a file.

mod blanket_waiver;
mod conflicting_evidence;
mod dead_column;
mod empty_string;
mod empty_table;
mod enum_mismatch;
mod lost_code;
mod missing_column;
mod spelling_variants;
mod stale_note;
mod stale_profile;
mod undescribed;
mod unexplained_code;
mod unknown_lookup;
mod unknown_storage;
mod unlinked_id;
mod usual_filter;
mod value_outside_enum;

use anyhow::{Result, anyhow};

use super::Rule;
use crate::model::closest;

pub static RULES: &[&Rule] = &[
    &unexplained_code::RULE,
    &conflicting_evidence::RULE,
    &unknown_storage::RULE,
    &unknown_lookup::RULE,
    &lost_code::RULE,
    &enum_mismatch::RULE,
    &unlinked_id::RULE,
    &usual_filter::RULE,
    &missing_column::RULE,
    &stale_note::RULE,
    &blanket_waiver::RULE,
    &undescribed::RULE,
    &dead_column::RULE,
    &empty_string::RULE,
    &empty_table::RULE,
    &spelling_variants::RULE,
    &stale_profile::RULE,
    &value_outside_enum::RULE,
];

pub fn rule_named(name: &str) -> Result<&'static Rule> {
    let rules = || RULES.iter().copied();
    rules().find(|rule| rule.name == name).ok_or_else(|| {
        let hint = match closest(name, rules(), |rule| rule.name) {
            Some(meant) => format!("did you mean `{}`?", meant.name),
            None => format!(
                "the rules are {}",
                Vec::from_iter(rules().map(|rule| rule.name)).join(", ")
            ),
        };
        anyhow!("there is no rule `{name}`; {hint}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_rule_with_its_severity() {
        let manual = include_str!("../../../docs/audit.md");
        for rule in RULES {
            let row = format!("| `{}` | {} | {}", rule.name, rule.severity, rule.summary);
            assert!(manual.contains(&row), "docs/audit.md lacks the row: {row}");
        }
    }
}
