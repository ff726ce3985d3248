//! Whether each value that a column's old rows hold still means what it did.

use std::collections::{BTreeMap, BTreeSet};

use super::{ChangeKind, Difference};
use crate::model::{Binding, Column, KnownValue, Literal, RowCondition, Storage, Table};
use crate::render::{conditional, literal};

/// A column's known values, whatever their source, by their text: `1` is `'1'` after a retyping.
struct Codes<'a>(BTreeMap<Literal, Code<'a>>);

struct Code<'a> {
    stored: &'a Literal,
    /// Several for aliases, and none for a value that a CHECK constraint merely allows.
    names: Vec<&'a str>,
}

/// What a column holds in some rows, or in all of them.
struct Held<'a> {
    binding: Option<&'a Binding>,
    codes: Codes<'a>,
}

/// Compares what holds for every row, then the rows of each condition.
pub fn compare(old: (&Table, &Column), new: (&Table, &Column)) -> Vec<Difference> {
    let bindings = old.1.meaning.bindings().chain(new.1.meaning.bindings());
    let conditions: BTreeSet<_> = bindings.map(|(when, _)| when).chain([None]).collect();
    let of_rows = |when| {
        let differences = of_held(Held::of(old, when), Held::of(new, when)).into_iter();
        differences.map(move |(kind, text)| (kind, conditional(when, text)))
    };
    conditions.into_iter().flat_map(of_rows).collect()
}

fn of_held(old: Held, new: Held) -> Vec<Difference> {
    let (bindings, was, is) = ((old.binding, new.binding), old.codes, new.codes);
    let mut differences = Vec::from_iter(of_bindings(old.binding, new.binding));
    let is_other_enum = matches!(bindings, (Some(a), Some(b)) if is_another_enum(a, b));
    // Values that come or go with their enum are not worth a line each.
    let is_said = !differences.is_empty() && (was.0.is_empty() || is.0.is_empty());
    if !is_said {
        differences.extend(of_codes(&was, &is, is_other_enum));
    }
    differences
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
    let names: BTreeSet<_> = new.values.iter().map(|value| plain(&value.name)).collect();
    let kept = old
        .values
        .iter()
        .filter(|value| names.contains(&plain(&value.name)));
    old.id != new.id && kept.count() * 2 <= old.values.len()
}

fn of_codes(old: &Codes, new: &Codes, is_other_enum: bool) -> Vec<Difference> {
    let (old_places, new_places) = (old.places(), new.places());
    let mut by_kind = BTreeMap::<ChangeKind, Vec<String>>::new();
    let mut report = |kind, text| by_kind.entry(kind).or_default().push(text);
    for (key, was) in &old.0 {
        let (stored, names) = (literal(was.stored), was.names.join("/"));
        let moved_to = was.find_in(&new_places);
        match (new.0.get(key), moved_to) {
            (Some(is), _)
                if was.names.is_empty() || is.names.is_empty() || was.shares_a_name(is) => {}
            (Some(is), _) => {
                let is_moved = moved_to.or(is.find_in(&old_places)).is_some();
                let now = is.names.join("/");
                match is_moved || is_other_enum {
                    true => report(
                        ChangeKind::MeaningChanged,
                        format!("{stored} meant {names}, now {now}"),
                    ),
                    false => report(
                        ChangeKind::ValueRenamed,
                        format!("{stored} from {names} to {now}"),
                    ),
                }
            }
            (None, Some(moved_to)) => {
                let text = format!("{stored} meant {names}, which is now {}", literal(moved_to));
                report(ChangeKind::MeaningChanged, text);
            }
            (None, None) => report(ChangeKind::ValueRemoved, was.pair()),
        }
    }
    for (key, is) in &new.0 {
        if !old.0.contains_key(key) && is.find_in(&old_places).is_none() {
            report(ChangeKind::ValueAdded, is.pair());
        }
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

impl<'a> Held<'a> {
    /// Rows that have no enum of their own hold what the whole column does.
    fn of((table, column): (&'a Table, &'a Column), when: Option<&RowCondition>) -> Self {
        let mut bindings = column.meaning.bindings();
        let (binding, values) = match bindings.find(|(own, _)| own.is_some() && *own == when) {
            Some((_, own)) => (Some(own), own.known_values()),
            None => (column.meaning.binding.as_ref(), table.known_values(column)),
        };
        Self {
            binding,
            codes: Codes::of(values),
        }
    }
}

impl<'a> Codes<'a> {
    fn of(values: Vec<KnownValue<'a>>) -> Self {
        let mut codes = BTreeMap::new();
        for (stored, name) in values {
            let key = match stored {
                Literal::Text(text) => (text.parse().ok().map(Literal::Number))
                    .filter(|number| number.to_string() == *text),
                Literal::Number(_) => None,
            };
            let names = Vec::new();
            let code = codes
                .entry(key.unwrap_or(stored.clone()))
                .or_insert(Code { stored, names });
            code.names.extend(name);
        }
        Self(codes)
    }

    /// The value that each name has.
    fn places(&self) -> BTreeMap<String, &'a Literal> {
        let of_code = |code: &Code<'a>| -> Vec<_> {
            code.names
                .iter()
                .map(|name| (plain(name), code.stored))
                .collect()
        };
        self.0.values().flat_map(of_code).collect()
    }
}

impl Code<'_> {
    fn shares_a_name(&self, other: &Self) -> bool {
        (self.names.iter()).any(|own| other.names.iter().any(|name| plain(name) == plain(own)))
    }

    fn find_in<'p>(&self, places: &BTreeMap<String, &'p Literal>) -> Option<&'p Literal> {
        self.names
            .iter()
            .find_map(|name| places.get(&plain(name)).copied())
    }

    fn pair(&self) -> String {
        match self.names.join("/") {
            names if names.is_empty() => literal(self.stored),
            names => format!("{}={names}", literal(self.stored)),
        }
    }
}

/// `InProgress`, `IN_PROGRESS` and the lookup row `In progress` are one name.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '_'], "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::staged::staged;
    use crate::model::ConditionalBinding;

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
            let differences = compare((&old, &old.columns[0]), (&swapped, &swapped.columns[0]));
            let message = "when Kind = 1: 0 meant A, now B; 1 meant B, now A".to_owned();
            assert_eq!(
                differences.last(),
                Some(&(ChangeKind::MeaningChanged, message))
            );
        }
    }
}
