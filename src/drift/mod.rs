//! What changed between two builds: in meaning, and in files.
//!
//! [`compare`] sets two models side by side: `lineage` pairs their columns, and `values` looks for
//! stored values whose meaning has moved. `ledger` remembers the values that are gone, and
//! [`outdated_files`] sets a fresh build beside a folder.

mod acceptance;
mod contents;
mod files;
mod held;
mod ledger;
mod lineage;
mod noted_names;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use acceptance::{Unaccepted, unaccepted};
pub use files::{OutdatedFile, changed_settings, outdated_files};
pub use ledger::{continue_from, lost_entries};
use lineage::Succession;

use crate::model::{Column, ForeignKey, Model, ObjectName, Routine, Table, TableKind, UnboundEnum};
use crate::render::{Statement, conditional, joined_description};

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub kind: ChangeKind,
    pub table: Option<ObjectName>,
    pub column: Option<String>,
    pub message: String,
    /// Of the old column's ledger, for a change to stored values.
    pub revision: u32,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// Rows written before the change are now read as something else.
    MeaningChanged,
    ValueReused,
    ValueDoubled,
    BindingLost,
    LedgerLost,
    ValueRemoved,
    ValueRenamed,
    BindingChanged,
    TableRemoved,
    ColumnRemoved,
    TableAdded,
    ColumnAdded,
    ColumnChanged,
    BindingAdded,
    ValueAdded,
    KeyChanged,
    FilterChanged,
    QueryChanged,
    RoutineChanged,
    DescriptionChanged,
    FactsChanged,
    UnboundEnumChanged,
    SettingChanged,
}

impl ChangeKind {
    /// Whether it fails `check --against` until it is accepted.
    pub fn is_grave(self) -> bool {
        self <= Self::LedgerLost
    }

    /// Whether rows are now taken for something that they are not.
    pub fn misreads_rows(self) -> bool {
        self <= Self::ValueDoubled
    }
}

/// A change, before it is given its table and column.
type Difference = (ChangeKind, String);

impl Change {
    fn general((kind, message): Difference) -> Self {
        Self {
            kind,
            table: None,
            column: None,
            message,
            revision: 0,
        }
    }

    fn between(pair: &Succession, (kind, mut message): Difference) -> Self {
        if pair.is_renamed {
            message = format!("was {}: {message}", pair.old.name());
        }
        Self {
            revision: pair.old.column.meaning.ledger.revision,
            ..located((kind, message), pair.new.table, Some(pair.new.column))
        }
    }

    /// The table or column, if the change has one.
    pub fn subject(&self) -> Option<String> {
        (self.table.as_ref()).map(|table| table.with_part(self.column.as_deref()))
    }
}

pub fn compare(old: &Model, new: &Model) -> Vec<Change> {
    let mut changes: Vec<_> = of_notes(old, new)
        .into_iter()
        .chain(of_routines(old, new))
        .chain(of_unbound_enums(old, new))
        .map(Change::general)
        .collect();
    for pair in lineage::successions(old, new) {
        let differences = values::compare(pair.old, pair.new)
            .into_iter()
            .chain(contents::compare(pair.old.column, pair.new.column));
        changes.extend(differences.map(|difference| Change::between(&pair, difference)));
    }
    for pair in paired(&old.tables, &new.tables, |table| table.name.to_string()) {
        let (table, differences) = match pair {
            Pair::Removed(old) => (old, vec![(ChangeKind::TableRemoved, what(old, "removed"))]),
            Pair::Added(new) => (new, vec![(ChangeKind::TableAdded, what(new, "added"))]),
            Pair::Kept(old, new) => {
                changes.extend(of_columns(old, new));
                (new, of_table(old, new))
            }
        };
        changes.extend(differences.into_iter().map(|d| located(d, table, None)));
    }
    changes.sort_by_key(|change| change.kind);
    changes
}

fn located(difference: Difference, table: &Table, column: Option<&Column>) -> Change {
    Change {
        table: Some(table.name.clone()),
        column: column.map(|column| column.name.clone()),
        ..Change::general(difference)
    }
}

fn what(table: &Table, event: &str) -> String {
    match table.kind {
        TableKind::Table => format!("table {event}"),
        TableKind::View => format!("view {event}"),
    }
}

enum Pair<'a, T> {
    Removed(&'a T),
    Added(&'a T),
    Kept(&'a T, &'a T),
}

/// Pairs by the exact name, and what is left by the name in any case.
fn paired<'a, T>(old: &'a [T], new: &'a [T], name: impl Fn(&T) -> String) -> Vec<Pair<'a, T>> {
    let mut left: BTreeMap<String, &T> = old.iter().map(|item| (name(item), item)).collect();
    let exact: Vec<_> = new.iter().map(|item| left.remove(&name(item))).collect();
    let mut left: Vec<_> = (left
        .into_iter()
        .map(|(name, item)| (name.to_lowercase(), item)))
    .collect();
    let mut pairs = Vec::new();
    for (item, exact) in new.iter().zip(exact) {
        let earlier = exact.or_else(|| {
            let folded = name(item).to_lowercase();
            let at = left.iter().position(|(own, _)| *own == folded)?;
            Some(left.remove(at).1)
        });
        pairs.push(earlier.map_or(Pair::Added(item), |earlier| Pair::Kept(earlier, item)));
    }
    pairs.extend(left.into_iter().map(|(_, item)| Pair::Removed(item)));
    pairs
}

/// The name of each item that differs, with what happened to it.
fn events<'a, T: PartialEq>(
    old: &'a [T],
    new: &'a [T],
    name: fn(&T) -> String,
) -> impl Iterator<Item = (String, &'static str)> {
    paired(old, new, name)
        .into_iter()
        .filter_map(move |pair| match pair {
            Pair::Removed(item) => Some((name(item), "removed")),
            Pair::Added(item) => Some((name(item), "added")),
            Pair::Kept(old, new) => (old != new).then(|| (name(new), "changed")),
        })
}

fn of_notes(old: &Model, new: &Model) -> Vec<Difference> {
    let mut differences = Vec::from_iter(of_text("`about`", &old.about, &new.about));
    let terms = events(&old.terms, &new.terms, |term| term.name.clone());
    differences.extend(terms.map(|(name, event)| {
        (
            ChangeKind::DescriptionChanged,
            format!("term \"{name}\" {event}"),
        )
    }));
    let queries = events(&old.queries, &new.queries, |query| query.name.clone());
    differences.extend(queries.map(|(name, event)| {
        (
            ChangeKind::QueryChanged,
            format!("saved query {name} {event}"),
        )
    }));
    differences
}

fn of_routines(old: &Model, new: &Model) -> Vec<Difference> {
    // What decides whether one is shown is in no artifact.
    let published = |routine: &Routine| Routine {
        reach: Default::default(),
        ..routine.clone()
    };
    let [old, new] = [old, new].map(|model| Vec::from_iter(model.routines.iter().map(published)));
    events(&old, &new, |routine| routine.name.to_string())
        .map(|(name, event)| (ChangeKind::RoutineChanged, format!("{name} {event}")))
        .collect()
}

/// No row is known to hold one of these, so no change to one is grave.
fn of_unbound_enums(old: &Model, new: &Model) -> Vec<Difference> {
    let (old, new) = (by_id(&old.unbound_enums), by_id(&new.unbound_enums));
    let ids: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let difference = |id: &&str| {
        let event = match (old.get(id), new.get(id)) {
            (was, is) if was == is => return None,
            (None, _) => "added to",
            (_, None) => "removed from",
            _ => "changed among",
        };
        let message = format!("{id} {event} the enums that are tied to no column");
        Some((ChangeKind::UnboundEnumChanged, message))
    };
    ids.into_iter().filter_map(difference).collect()
}

/// Two projects can each declare an enum of one name.
fn by_id(enums: &[UnboundEnum]) -> BTreeMap<&str, &[UnboundEnum]> {
    let namesakes = enums.chunk_by(|a, b| a.id == b.id);
    namesakes.map(|all| (&*all[0].id, all)).collect()
}

fn of_text(what: &str, old: &Option<String>, new: &Option<String>) -> Option<Difference> {
    let event = match (old, new) {
        _ if old == new => return None,
        (None, _) => "added",
        (_, None) => "removed",
        _ => "changed",
    };
    Some((ChangeKind::DescriptionChanged, format!("{what} {event}")))
}

fn of_table(old: &Table, new: &Table) -> Vec<Difference> {
    let description = |t: &Table| joined_description(t.descriptions());
    let filters = |table: &Table| -> BTreeSet<_> {
        let conditions = table
            .meaning
            .filters
            .iter()
            .map(|filter| filter.sql.as_deref());
        (conditions.map(|sql| format!("row filter {}", sql.unwrap_or("(not translated)"))))
            .collect()
    };
    let mut differences = of_sets(ChangeKind::KeyChanged, &keys(old), &keys(new));
    differences.extend(of_sets(
        ChangeKind::FilterChanged,
        &filters(old),
        &filters(new),
    ));
    differences.extend(of_text("description", &description(old), &description(new)));
    let said = |table: &Table| {
        said(
            Statement::of_table(table, &|_| None),
            &table.meaning.synonyms,
        )
    };
    differences.extend(of_sets(
        ChangeKind::DescriptionChanged,
        &said(old),
        &said(new),
    ));
    if old.meaning.min_rows != new.meaning.min_rows {
        differences.push((ChangeKind::FactsChanged, "profiled size changed".to_owned()));
    }
    differences
}

fn said(statements: Vec<Statement>, synonyms: &[String]) -> BTreeSet<String> {
    let statements = statements.into_iter().map(|own| format!("`{}`", own.text));
    let synonyms = synonyms.iter().map(|word| format!("synonym \"{word}\""));
    statements.chain(synonyms).collect()
}

fn keys(table: &Table) -> BTreeSet<String> {
    let key = |what: &str, columns: &[String]| format!("{what} ({})", columns.join(", "));
    let link = |what: &str, link: &ForeignKey| {
        let target = key(&link.referenced_table.to_string(), &link.referenced_columns);
        format!("{} to {target}", key(what, &link.columns))
    };
    let primary = Some(&table.primary_key).filter(|columns| !columns.is_empty());
    (primary
        .map(|columns| key("primary key", columns))
        .into_iter())
    .chain(
        table
            .unique_keys
            .iter()
            .map(|columns| key("unique key", columns)),
    )
    .chain(
        table
            .foreign_keys
            .iter()
            .map(|key| link("foreign key", key)),
    )
    .chain(
        table
            .meaning
            .joins
            .iter()
            .map(|join| conditional(join.when.as_ref(), link("join", &join.key))),
    )
    .collect()
}

fn of_sets(kind: ChangeKind, old: &BTreeSet<String>, new: &BTreeSet<String>) -> Vec<Difference> {
    let removed = old
        .difference(new)
        .map(|item| (kind, format!("{item} removed")));
    let added = new
        .difference(old)
        .map(|item| (kind, format!("{item} added")));
    removed.chain(added).collect()
}

fn of_columns(old_table: &Table, table: &Table) -> Vec<Change> {
    let mut changes = Vec::new();
    for pair in paired(&old_table.columns, &table.columns, |c| c.name.clone()) {
        let (column, differences) = match pair {
            Pair::Removed(old) => (
                old,
                vec![(ChangeKind::ColumnRemoved, "column removed".into())],
            ),
            Pair::Added(new) => {
                let message = format!("column added: {}", new.definition());
                (new, vec![(ChangeKind::ColumnAdded, message)])
            }
            Pair::Kept(old, new) => {
                let [was, is] = [(old_table, old), (table, new)].map(|(table, column)| {
                    said(
                        Statement::of_column(table, column),
                        &column.meaning.synonyms,
                    )
                });
                let of_statements = of_sets(ChangeKind::DescriptionChanged, &was, &is);
                (new, [of_column(old, new), of_statements].concat())
            }
        };
        changes.extend(
            differences
                .into_iter()
                .map(|d| located(d, table, Some(column))),
        );
    }
    changes
}

fn of_column(old: &Column, new: &Column) -> Vec<Difference> {
    let description = |c: &Column| joined_description(c.descriptions());
    let mut differences =
        Vec::from_iter(of_text("description", &description(old), &description(new)));
    differences.extend(of_text(
        "obsolete mark",
        &old.meaning.obsolete,
        &new.meaning.obsolete,
    ));
    let (was, is) = (old.definition(), new.definition());
    if was != is {
        differences.push((ChangeKind::ColumnChanged, format!("was {was}, now {is}")));
    }
    if old.meaning.facts.undated() != new.meaning.facts.undated() {
        differences.push((
            ChangeKind::FactsChanged,
            "profiled facts changed".to_owned(),
        ));
    }
    differences
}
