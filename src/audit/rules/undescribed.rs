//! A model chooses tables by their names and descriptions, and cannot read `CSTNO` or `Field3`.

use crate::audit::{Finding, Rule, Subject, codes};
use crate::config::Severity;
use crate::model::{Column, Table, word_lists, words};
use crate::render::{is_described, joined_description};

pub const RULE: Rule = Rule {
    name: "undescribed",
    severity: Severity::Info,
    summary: "A table, or a column with a cryptic name, that has no description",
    check,
};

const FIX: &str = "Describe it in a doc comment, in MS_Description or in the notes";
const NOTE: &str = "description = \"\"";

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for table in subject.tables() {
        let weight = 30 + subject.prominence(table);
        let description = joined_description(table.descriptions());
        if description.is_none() && !only_joins(table) {
            let finding = Finding::new("The table has no description", FIX).on_table(table);
            findings.push(finding.with_note(NOTE).with_weight(weight));
        }
        let is_bare = |column: &&Column| {
            !is_described(column)
                && !table.is_linked(column)
                && is_cryptic(&column.name)
                && codes::classify(subject, table, column).is_none()
        };
        findings.extend(table.columns.iter().filter(is_bare).map(|column| {
            let finding = Finding::new("The name is cryptic, and there is no description", FIX);
            finding
                .on_column(table, column)
                .with_note(NOTE)
                .with_weight(weight + 5)
        }));
    }
    findings
}

/// The keys of a table that joins two others say all that there is to say.
fn only_joins(table: &Table) -> bool {
    let linked = table
        .columns
        .iter()
        .filter(|column| table.is_linked(column))
        .count();
    let own = table
        .columns
        .iter()
        .filter(|column| column.identity)
        .count();
    linked > 1 && linked + own >= table.columns.len()
}

fn is_cryptic(name: &str) -> bool {
    let words = words(name);
    let is_slot = name.ends_with(|letter: char| letter.is_ascii_digit())
        && words.iter().all(|word| word_lists().names.slots.has(word));
    let is_clipped = |word: &&String| {
        let has_vowel = word.contains(['a', 'e', 'i', 'o', 'u', 'y']);
        word.is_ascii()
            && !word_lists().names.abbreviations.has(word)
            && (word.len() <= 2 || !has_vowel)
    };
    is_slot || words.iter().filter(is_clipped).count() * 2 >= words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_cannot_be_read_is_cryptic() {
        for name in ["CST_NM", "Field3", "flg2", "C1", "TxnAmt"] {
            assert!(is_cryptic(name), "{name}");
        }
        for name in [
            "CreatedAt",
            "Quantity",
            "Id",
            "Address2",
            "HtmlBody",
            "Qty",
            "Имя",
        ] {
            assert!(!is_cryptic(name), "{name}");
        }
    }
}
