//! Hands each column's ledger on from one build to the next, adding the values that have gone.

use std::collections::BTreeMap;

use super::held::{Code, Held, Name, Place, conditions, key, selector};
use super::lineage::successions;
use super::noted_names::follow_members;
use super::{Change, ChangeKind, contents};
use crate::model::{
    ColumnName, FormerValue, Ledger, Literal, Model, RowCondition, StaleNote, plain_name,
};
use crate::render::{literal, sha256};

/// Enough to tell a label from its successor, and too few to work the label out from.
const CHECK_DIGITS: usize = 4;
/// A lookup key that is longer may be row text, like its label.
const MAX_ROW_KEY_CHARS: usize = 3;

/// Gives the model's columns the ledgers of all the earlier builds, and keeps each noted name with
/// its member. Gives the notes that were wrong about that.
pub fn continue_from(earlier: &[&Model], model: &mut Model) -> Vec<StaleNote> {
    carry_ledgers(earlier, model);
    let stale = follow_members(model);
    // Once more, so that a name which is back with its member does not count as a change in every
    // build.
    if !stale.is_empty() {
        carry_ledgers(earlier, model);
    }
    stale
}

fn carry_ledgers(earlier: &[&Model], model: &mut Model) {
    let mut ledgers = BTreeMap::<ColumnName, Ledger>::new();
    for old in earlier {
        for pair in successions(old, model) {
            let next = next_ledger(pair.old, pair.new);
            if next != Ledger::default() {
                let ledger = ledgers.entry(pair.new.name()).or_default();
                ledger.revision = ledger.revision.max(next.revision);
                ledger.former_values.extend(next.former_values);
            }
        }
    }
    for table in &mut model.tables {
        for column in &mut table.columns {
            let mut ledger = (ledgers.remove(&table.name.column(&column.name))).unwrap_or_default();
            ledger.former_values.sort();
            // Of two entries for one name, the one that sorts last is kept: it has `is_removed` or
            // `noted`.
            ledger.former_values.dedup_by(|later, kept| {
                let is_same = (&later.when, &later.stored, &later.name)
                    == (&kept.when, &kept.stored, &kept.name);
                if is_same {
                    std::mem::swap(later, kept);
                }
                is_same
            });
            column.meaning.ledger = ledger;
        }
    }
}

/// The removed values that `new` has no entry for, although `old` has them in its ledger.
///
/// A build that descends from `old` must also have entries for what it has removed since.
pub fn lost_entries(old: &Model, new: &Model, is_descendant: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    for pair in successions(old, new) {
        let is_in = |place: Place, value: &FormerValue| {
            let mut entries = place.column.meaning.ledger.former_values.iter();
            entries.any(|own| own.is_removed && key(&own.stored) == key(&value.stored))
        };
        let is_lost = |value: &FormerValue| {
            let held = Held::of(pair.new, value.when.as_ref());
            value.is_removed
                && !is_in(pair.new, value)
                && (is_descendant || is_in(pair.old, value))
                && held.codes.named(&key(&value.stored)).is_none()
        };
        let due = next_ledger(pair.old, pair.new).former_values;
        let lost = due.into_iter().filter(is_lost);
        let lost =
            Vec::from_iter(lost.map(|v| format!("{} meant {}", literal(&v.stored), v.called())));
        if !lost.is_empty() {
            let message = format!("the ledger does not say that {}", lost.join(", "));
            changes.push(Change::between(&pair, (ChangeKind::LedgerLost, message)));
        }
    }
    changes
}

fn next_ledger(old: Place, new: Place) -> Ledger {
    // A view has no rows of its own.
    if new.column.passes_through.is_some() {
        return Ledger::default();
    }
    let before = &old.column.meaning.ledger;
    let of_contents = contents::compare(old.column, new.column);
    let mut has_changed = of_contents.iter().any(|(kind, _)| kind.is_grave());
    let mut former_values = Vec::new();
    for when in conditions(old, new) {
        let (was, is) = (Held::of(old, when), Held::of(new, when));
        let (old_codes, new_codes) = was.comparable(&is);
        let mut entries: Vec<_> = (before.former_values.iter())
            .filter(|value| selector(value.when.as_ref()) == selector(when))
            .filter(|value| {
                !new_codes
                    .named(&key(&value.stored))
                    .is_some_and(|code| value.names(code))
            })
            .cloned()
            .collect();
        if when.is_none() || was.is_own || is.is_own {
            let gone = old_codes
                .pairs()
                .filter(|(key, _, name)| !new_codes.has(key, name));
            let gone: Vec<_> = gone.collect();
            let lost_its_enum = was.binding.is_some() && is.binding.is_none();
            has_changed |= !gone.is_empty()
                || lost_its_enum
                || was
                    .shown
                    .pairs()
                    .any(|(key, _, name)| !is.shown.has(key, name));
            // Only a value's last name says what old rows hold.
            for entry in &mut entries {
                entry.is_removed &= !gone.iter().any(|(own, ..)| **own == key(&entry.stored));
            }
            entries.extend(gone.into_iter().map(|(key, code, name)| {
                FormerValue::new(code.stored, name, new_codes.named(key).is_none())
            }));
        }
        // Rows that all go at once have been hidden, or are no longer read.
        let is_lookup_key =
            new.table.is_sole_key(&new.column.name) && !new.table.lookup_rows.is_empty();
        let has_rows = is_lookup_key || new_codes.pairs().any(|(.., name)| name.is_row);
        let is_kept_row =
            |value: &FormerValue| has_rows && value.is_removed && is_code(&value.stored);
        entries.retain(|value| !value.is_row || is_kept_row(value));
        // The ledger must not name a hidden column in a condition.
        let is_shown = |when: &RowCondition| new.table.column(&when.column).is_some();
        if when.is_none_or(is_shown) {
            former_values.extend(entries.into_iter().map(|value| FormerValue {
                when: when.cloned(),
                ..value
            }));
        }
    }
    Ledger {
        revision: before.revision.saturating_add(has_changed.into()),
        former_values,
    }
}

fn is_code(stored: &Literal) -> bool {
    !matches!(stored, Literal::Text(text) if text.chars().count() > MAX_ROW_KEY_CHARS)
}

fn check_digits(name: &Name) -> String {
    sha256(&name.plain)[..CHECK_DIGITS].to_owned()
}

impl FormerValue {
    fn new(stored: &Literal, name: &Name, is_removed: bool) -> Self {
        Self {
            when: None,
            stored: stored.clone(),
            name: match name.is_row {
                true => check_digits(name),
                false => name.text.to_owned(),
            },
            is_row: name.is_row,
            is_removed,
            noted: name.noted.map(str::to_owned),
        }
    }

    /// Whether the code has the name that this value had.
    pub(super) fn names(&self, code: &Code) -> bool {
        code.names.iter().any(|name| match self.is_row {
            true => self.name == check_digits(name),
            false => plain_name(&self.name) == name.plain,
        })
    }

    pub(super) fn called(&self) -> &str {
        if self.is_row {
            "another row"
        } else {
            &self.name
        }
    }
}
