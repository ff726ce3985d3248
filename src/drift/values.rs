//! Whether each value that a column's old rows hold still means what it did.

use std::collections::{BTreeMap, BTreeSet};

use super::{ChangeKind, Difference};
use crate::model::{Binding, Column, Literal, Storage, Table};
use crate::render::literal;

/// A column's known values, whatever their source, by their text: `1` is `'1'` after a retyping.
struct Codes<'a>(BTreeMap<Literal, Code<'a>>);

struct Code<'a> {
    stored: &'a Literal,
    /// Several for aliases, and none for a value that a CHECK constraint merely allows.
    names: Vec<&'a str>,
}

pub fn compare(old: (&Table, &Column), new: (&Table, &Column)) -> Vec<Difference> {
    let bindings = (&old.1.meaning.binding, &new.1.meaning.binding);
    let (was, is) = (Codes::of(old.0, old.1), Codes::of(new.0, new.1));
    let mut differences = Vec::from_iter(of_bindings(bindings.0.as_ref(), bindings.1.as_ref()));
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

impl<'a> Codes<'a> {
    fn of(table: &'a Table, column: &'a Column) -> Self {
        let mut codes = BTreeMap::new();
        for (stored, name) in table.known_values(column) {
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
