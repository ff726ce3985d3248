//! Whether each value that a column's old rows hold still means what it did.

use std::collections::{BTreeMap, BTreeSet};

use super::held::{Code, Codes, Held, Place, conditions, key, selector};
use super::{ChangeKind, Difference};
use crate::model::{Binding, BoundValue, EvidenceKind, FormerValue, Literal, Storage, plain_name};
use crate::render::{conditional, literal};

/// What the ledgers say of the rows that are being compared.
#[derive(Default)]
struct Past<'a> {
    before: Vec<&'a FormerValue>,
    /// The new build's ledger, which also knows the builds between the two.
    since: Vec<&'a FormerValue>,
}

/// Compares what holds for every row, then the rows of each condition.
pub fn compare<'a>(old: Place<'a>, new: Place<'a>) -> Vec<Difference> {
    let of_rows = |when| {
        let (was, is) = (Held::of(old, when), Held::of(new, when));
        let entries = |place: Place<'a>| {
            let applies = |value: &&FormerValue| match &value.when {
                Some(own) => Some(&own.equals) == selector(when),
                None => when.is_none() || is.is_own,
            };
            let former = &place.column.meaning.ledger.former_values;
            former.iter().filter(applies).collect()
        };
        let past = Past {
            before: entries(old),
            since: entries(new),
        };
        let mut differences = of_held(&was, &is, &past);
        // A condition that only the ledger knows would repeat what holds for every row.
        if when.is_some() && !was.is_own && !is.is_own {
            differences.retain(|(kind, _)| *kind == ChangeKind::ValueReused);
        }
        (differences.into_iter()).map(move |(kind, text)| (kind, conditional(when, text)))
    };
    conditions(old, new).into_iter().flat_map(of_rows).collect()
}

pub fn without_ledger(old: &Held, new: &Held) -> Vec<Difference> {
    of_held(old, new, &Past::default())
}

fn of_held(old: &Held, new: &Held, past: &Past) -> Vec<Difference> {
    let of_list = of_lost_names(old, new).or_else(|| of_bindings(old.binding, new.binding));
    let is_other_enum =
        matches!((old.binding, new.binding), (Some(a), Some(b)) if is_another_enum(a, b));
    let (was, is) = old.comparable(new);
    let mut of_values = of_codes(was, is, is_other_enum, past);
    // The notes' names can move while the members stay.
    if (old.is_noted() || new.is_noted()) && !of_values.iter().any(|(kind, _)| kind.is_grave()) {
        let is_all = of_values.is_empty();
        let of_shown = of_codes(&old.shown, &new.shown, false, &Past::default()).into_iter();
        of_values
            .extend(of_shown.filter(|(kind, _)| is_all || *kind == ChangeKind::MeaningChanged));
    }
    // Values that come or go with their enum are not worth a line each.
    let is_lost = matches!(of_list, Some((ChangeKind::BindingLost, _)));
    let came_or_went = of_list.is_some() && (was.0.is_empty() || is.0.is_empty());
    if is_lost || came_or_went {
        of_values.retain(|(kind, _)| kind.is_grave());
    }
    of_list.into_iter().chain(of_values).collect()
}

/// Two losses that the enums alone do not show: noted values that are no longer tied to an enum,
/// and a list of values that has lost its names.
fn of_lost_names(old: &Held, new: &Held) -> Option<Difference> {
    let message = match (old.binding, new.binding) {
        (Some(was), Some(is)) if old.is_noted() && !new.is_noted() => {
            let is_noted_alone = is
                .evidence
                .first()
                .is_some_and(|step| step.kind == EvidenceKind::Note);
            (is_noted_alone && (&was.id, was.storage) != (&is.id, is.storage)).then(|| {
                format!(
                    "the noted values are no longer known to be those of {}",
                    was.id
                )
            })?
        }
        (None, None) if new.codes.names().is_empty() => (old.codes.pairs())
            .any(|(.., name)| !name.is_row)
            .then(|| "its values no longer have names".to_owned())?,
        _ => return None,
    };
    Some((ChangeKind::BindingLost, message))
}

fn of_bindings(old: Option<&Binding>, new: Option<&Binding>) -> Option<Difference> {
    Some(match (old, new) {
        (None, None) => return None,
        (Some(old), None) => (
            ChangeKind::BindingLost,
            format!("no longer known to hold {}", old.id),
        ),
        (None, Some(new)) => (
            ChangeKind::BindingAdded,
            format!("now known to hold {}", new.id),
        ),
        (Some(old), Some(new)) if old.summary() != new.summary() => {
            let is_lost = new.storage == Storage::Unknown && old.storage != Storage::Unknown;
            let kind = if is_lost {
                ChangeKind::BindingLost
            } else {
                ChangeKind::BindingChanged
            };
            (
                kind,
                format!("held {}, now {}", old.summary(), new.summary()),
            )
        }
        (Some(old), Some(new)) if remarks(old, new) != remarks(new, old) => {
            let message = format!("descriptions in {} changed", new.id);
            (ChangeKind::DescriptionChanged, message)
        }
        _ => return None,
    })
}

/// What is said of the enum, and of the members that the other has too.
fn remarks<'a>(of: &'a Binding, other: &Binding) -> BTreeSet<(&'a str, Option<&'a str>, bool)> {
    let shared: BTreeSet<_> = other.values.iter().map(|value| &value.name).collect();
    (of.values
        .iter()
        .filter(|value| shared.contains(&value.name)))
    .map(|value| (&*value.name, value.description.as_deref(), value.obsolete))
    .chain([("", of.description.as_deref(), false)])
    .collect()
}

/// An enum that was renamed or moved keeps most of its members.
fn is_another_enum(old: &Binding, new: &Binding) -> bool {
    let spellings =
        |value: &BoundValue| [plain_name(&value.name), plain_name(value.name_in_code())];
    let names: BTreeSet<_> = new.values.iter().flat_map(spellings).collect();
    let is_kept = |value: &&BoundValue| spellings(value).iter().any(|name| names.contains(name));
    old.id != new.id && old.values.iter().filter(is_kept).count() * 2 <= old.values.len()
}

fn of_codes(old: &Codes, new: &Codes, is_other_enum: bool, past: &Past) -> Vec<Difference> {
    let old_names = old.names();
    let arrivals: BTreeMap<_, _> = (new.pairs().filter(|(key, _, name)| !old.has(key, name)))
        .map(|(_, code, name)| (&*name.plain, code.stored))
        .collect();
    let is_known = |code: &Code| {
        code.names
            .iter()
            .any(|name| old_names.contains(&*name.plain))
    };
    let mut by_kind = BTreeMap::<ChangeKind, Vec<String>>::new();
    let mut report = |(kind, text)| by_kind.entry(kind).or_default().push(text);
    for (key, was) in &old.0 {
        let (stored, names) = (literal(was.stored), was.all_names());
        let mut gone = was.names.iter().filter(|name| !new.has(key, name));
        let moved = gone.find_map(|name| Some((name.text, *arrivals.get(&*name.plain)?)));
        let successor = (new.named(key))
            .filter(|is| !was.names.is_empty() && !was.names.iter().any(|name| is.has(name)));
        match (successor, moved) {
            (Some(is), _) => {
                let now = is.all_names();
                let kind = match moved.is_some() || is_other_enum || is_known(is) {
                    true => ChangeKind::MeaningChanged,
                    false => past.kind_of_succession(key, was, is),
                };
                report(match kind {
                    ChangeKind::ValueRenamed => (kind, format!("{stored} from {names} to {now}")),
                    _ => (kind, format!("{stored} meant {names}, now {now}")),
                });
            }
            (None, Some((name, to))) => report(renumbered(was.stored, name, to)),
            (None, None) if !new.0.contains_key(key) => {
                report((ChangeKind::ValueRemoved, was.pair()))
            }
            (None, None) => {}
        }
    }
    for (key, is) in &new.0 {
        let was = old.named(key);
        let of_past = (was.is_none() && !is.names.is_empty())
            .then(|| past.of_new_value(key, is, is_known(is)))
            .flatten();
        if current_names(is) > was.map_or(1, current_names).max(1) && !old_names.is_empty() {
            let text = format!(
                "{} now has several names: {}",
                literal(is.stored),
                is.all_names()
            );
            report((ChangeKind::ValueDoubled, text));
        } else if of_past.is_none() && !old.0.contains_key(key) && !is_known(is) {
            report((ChangeKind::ValueAdded, is.pair()));
        }
        of_past.into_iter().for_each(&mut report);
    }
    let sentence = |(kind, parts): (_, Vec<String>)| {
        let text = match kind {
            ChangeKind::ValueRenamed => format!("renamed {}", parts.join(", ")),
            ChangeKind::ValueRemoved => {
                format!("removed {}, which old rows may hold", parts.join(", "))
            }
            ChangeKind::ValueAdded => format!("added {}", parts.join(", ")),
            _ => parts.join("; "),
        };
        (kind, text)
    };
    by_kind.into_iter().map(sentence).collect()
}

fn renumbered(from: &Literal, name: &str, to: &Literal) -> Difference {
    let text = format!(
        "{} meant {name}, which is now {}",
        literal(from),
        literal(to)
    );
    (ChangeKind::MeaningChanged, text)
}

/// An `[Obsolete]` name beside another is how a rename is announced.
fn current_names(code: &Code) -> usize {
    let current = code.names.iter().filter(|name| !name.is_obsolete);
    BTreeSet::from_iter(current.map(|name| &name.plain)).len()
}

impl Past<'_> {
    /// A new name in an old one's place is a rename, unless a ledger knows better.
    fn kind_of_succession(&self, at: &Literal, was: &Code, is: &Code) -> ChangeKind {
        let is_here = |value: &&FormerValue| key(&value.stored) == *at;
        let mut namesakes = self
            .before
            .iter()
            .filter(|value| value.names(is))
            .peekable();
        if namesakes.peek().is_some() && !namesakes.any(is_here) {
            ChangeKind::MeaningChanged
        } else if (self.since.iter())
            .any(|value| is_here(value) && value.is_removed && value.names(was))
        {
            ChangeKind::ValueReused
        } else {
            ChangeKind::ValueRenamed
        }
    }

    /// What the ledger says against a value that is new: it once had another name, or its name once
    /// had another value.
    fn of_new_value(&self, at: &Literal, is: &Code, has_known_name: bool) -> Option<Difference> {
        let removed = self.before.iter().copied().filter(|value| value.is_removed);
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            removed.partition(|value| key(&value.stored) == *at);
        if here.iter().any(|value| value.names(is)) {
            return None;
        }
        if let Some(last) = here.first() {
            let (stored, was, now) = (literal(is.stored), last.called(), is.all_names());
            let text = format!("{stored} meant {was} until it was removed, now {now}");
            return Some((ChangeKind::ValueReused, text));
        }
        let was = elsewhere
            .iter()
            .find(|value| !has_known_name && value.names(is))?;
        Some(renumbered(&was.stored, &is.all_names(), is.stored))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::staged::staged;
    use crate::model::{ConditionalBinding, RowCondition, Table};

    /// A table whose column holds these members in every row, or where `Kind` is 1.
    fn holding(members: &str, is_conditional: bool) -> Table {
        let code = format!("enum Step {{ {members} }}");
        let sources = [
            &code,
            "CREATE TABLE T (Step int)",
            "columns.'T.Step'.enum = 'Step'",
        ];
        let mut table = staged(sources, |_, _| {}).0.tables.remove(0);
        let meaning = &mut table.columns[0].meaning;
        let when = RowCondition {
            column: "Kind".to_owned(),
            equals: Literal::Number(1),
        };
        let binding = meaning.binding.take_if(|_| is_conditional);
        meaning
            .values_when
            .extend(binding.map(|binding| ConditionalBinding { when, binding }));
        table
    }

    #[test]
    fn values_that_swap_under_a_condition_have_changed_their_meaning() {
        let swapped = holding("B, A", true);
        for old in [holding("A, B", true), holding("A, B", false)] {
            let [old, new] = [&old, &swapped].map(|table| Place {
                table,
                column: &table.columns[0],
            });
            let differences = compare(old, new);
            let message = "when Kind = 1: 0 meant A, now B; 1 meant B, now A".to_owned();
            assert_eq!(
                differences.last(),
                Some(&(ChangeKind::MeaningChanged, message))
            );
        }
    }
}
