//! Guesses from names. They are only ever suggestions: nothing is bound by one.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::model::{
    Column, EnumDefinition, Table, TableKind, is_among, same_name, simple_name, stem, words,
};

const MAX_ENUMS_SUGGESTED: usize = 3;
/// Endings that say how a thing is stored, and not what it is.
const STORAGE_WORDS: &str = "id code cd value enum int key";
/// An enum named so is named after the rest: `GenderType` for `Gender`.
const KIND_WORDS: &str = "type kind mode option";

/// The words of a name, each in the singular.
type Nouns = Vec<String>;

/// Tables and enums by the words of their names.
pub struct Names<'a> {
    tables: FxHashMap<String, Vec<(Nouns, &'a Table)>>,
    enums: Vec<(Nouns, &'a EnumDefinition)>,
}

/// How well a name fits, the best last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// They end alike, in more than a word such as `Type`.
    Close,
    /// They end alike, and the enum shares a word with the table.
    Near,
    /// `OrderStatus` for `Orders.Status`, or for any `OrderStatusId`.
    Exact,
}

impl<'a> Names<'a> {
    pub fn new(tables: &'a [Table], enums: &'a [EnumDefinition]) -> Self {
        let mut by_last = FxHashMap::<_, Vec<_>>::default();
        for table in tables.iter().filter(|table| table.kind == TableKind::Table) {
            let name = table_nouns(table);
            if let Some(last) = name.last() {
                by_last.entry(last.clone()).or_default().push((name, table));
            }
        }
        let named =
            |definition: &'a EnumDefinition| (essence(simple_name(&definition.id)), definition);
        Self {
            tables: by_last,
            enums: enums.iter().map(named).collect(),
        }
    }

    /// The enums whose names fit the column best.
    pub fn enums_for(&self, table: &Table, column: &Column) -> Vec<(Fit, &'a EnumDefinition)> {
        let (owner, own) = (table_nouns(table), essence(&column.name));
        let mut found: Vec<_> = (self.enums.iter())
            .filter(|(_, definition)| !definition.members.is_empty())
            .filter_map(|(name, definition)| Some((enum_fit(name, &owner, &own)?, *definition)))
            .collect();
        let best = found.iter().map(|(fit, _)| *fit).max();
        found.retain(|(fit, _)| Some(*fit) == best);
        // A name that fits many tells nothing.
        if found.len() > MAX_ENUMS_SUGGESTED {
            found.clear();
        }
        found
    }

    /// The key that an `…Id` column is named after, if there is just one.
    pub fn key_for(&self, table: &'a Table, column: &Column) -> Option<(&'a Table, &'a Column)> {
        let mut own = nouns(&column.name);
        own.pop_if(|last| last == "id")?;
        let key_of = |target: &'a Table| {
            let [key] = &target.primary_key[..] else {
                return None;
            };
            let key = target
                .column(key)
                .filter(|key| key.family() == column.family())?;
            Some((target, key))
        };
        let owner = table_nouns(table);
        if matches!(own.split_first(), Some((first, rest)) if first == "parent" && owner.ends_with(rest))
        {
            // Beside a `PropertyId`, a `ParentPropertyId` joins whatever that does.
            let has_twin = |key: &Column| {
                let twin = [&own[1..], &["id".to_owned()]].concat();
                table
                    .columns
                    .iter()
                    .any(|c| c.name != key.name && nouns(&c.name) == twin)
            };
            return key_of(table).filter(|(_, key)| key.name != column.name && !has_twin(key));
        }
        let candidates = self.tables.get(own.last()?)?.iter();
        let mut found: Vec<_> = candidates
            .filter_map(|(name, target)| {
                let (target, key) = key_of(target)?;
                let is_home = target.name.schema == table.name.schema;
                // The `ProductId` of `RelatedProducts` is no key to that table itself.
                let is_itself = target.name == table.name && !own.ends_with(name);
                let is_own_key = table.is_sole_key(&column.name);
                let fit = table_fit(name, &owner, &own).filter(|_| !is_itself || is_own_key)?;
                Some((
                    (fit, same_name(&key.name, &column.name), is_home),
                    (target, key),
                ))
            })
            .collect();
        found.sort_by_key(|(rank, _)| Reverse(*rank));
        match found[..] {
            [(first, _), (second, _), ..] if first == second => None,
            _ => (found.first().map(|(_, target)| *target))
                .filter(|(target, key)| target.name != table.name || key.name != column.name),
        }
    }
}

fn enum_fit(name: &[String], table: &[String], column: &[String]) -> Option<Fit> {
    let bare = match name.split_last() {
        Some((last, rest)) if !name.ends_with(column) && is_among(KIND_WORDS, last) => rest,
        _ => name,
    };
    if column.is_empty() {
        return None;
    }
    if let Some(start) = bare.strip_suffix(column) {
        let is_own = table.ends_with(start) && (!start.is_empty() || column.len() > 1);
        let is_near = start.iter().any(|word| table.contains(word));
        return match () {
            () if is_own => Some(Fit::Exact),
            () if is_near => Some(Fit::Near),
            () => (start.is_empty() || column.len() > 1).then_some(Fit::Close),
        };
    }
    // `ToOrderStatus`
    (name.len() > 1 && column.ends_with(name)).then_some(Fit::Close)
}

/// Higher is better. The column's name must end as the table's does, and the column's own table
/// must account for the rest: the `OptionId` of `ProductOptionItems` is one of `ProductOptions`.
fn table_fit(name: &[String], table: &[String], column: &[String]) -> Option<(bool, usize)> {
    let fits = |at| table.starts_with(&name[..at]) && column.ends_with(&name[at..]);
    (0..name.len())
        .any(fits)
        .then_some((name == column, name.len()))
}

fn nouns(name: &str) -> Nouns {
    words(name).iter().map(|word| singular(word)).collect()
}

/// One form for a noun and its plural. An English stemmer would make a requester a request.
fn singular(word: &str) -> String {
    if !word.is_ascii() {
        return stem(word);
    }
    let keeps_s = ["ss", "us", "is"]
        .iter()
        .any(|ending| word.ends_with(ending));
    let drops_es = ["sses", "uses", "xes", "ches", "shes"]
        .iter()
        .any(|e| word.ends_with(e));
    match word {
        "people" => "person".to_owned(),
        _ if word.ends_with("ies") => format!("{}y", &word[..word.len() - 3]),
        _ if word.ends_with("ie") => format!("{}y", &word[..word.len() - 2]),
        _ if drops_es => word[..word.len() - 2].to_owned(),
        // So that `warehouse` and `cache` meet their plurals.
        _ if word.ends_with("use") || word.ends_with("che") => word[..word.len() - 1].to_owned(),
        _ if keeps_s => word.to_owned(),
        _ => word.strip_suffix('s').unwrap_or(word).to_owned(),
    }
}

fn essence(name: &str) -> Nouns {
    let mut name = nouns(name);
    if name.len() > 1 {
        name.pop_if(|last| is_among(STORAGE_WORDS, last));
    }
    name
}

/// Without a prefix such as `tbl` or `shop_`, which no column repeats.
fn table_nouns(table: &Table) -> Nouns {
    let name = &*table.name.name;
    let is_prefixed = |(prefix, rest): &(&str, &str)| {
        words(prefix).len() == 1
            && prefix.len() <= 5
            && rest.contains(char::is_uppercase)
            && !nouns(prefix)
                .iter()
                .any(|word| table.columns.iter().any(|c| nouns(&c.name).contains(word)))
    };
    let mut name = nouns(
        name.split_once('_')
            .filter(is_prefixed)
            .map_or(name, |(_, rest)| rest),
    );
    if name.len() > 1 && is_among("t tb tbl", &name[0]) {
        name.remove(0);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noun_meets_its_plural_and_nothing_else() {
        let pairs = "status statuses address addresses category categories warehouse warehouses \
            movie movies batch batches tax taxes type types person people заказ заказы";
        for pair in pairs.split(' ').collect::<Vec<_>>().chunks(2) {
            assert_eq!(singular(pair[0]), singular(pair[1]));
        }
        assert_ne!(singular("requester"), singular("requests"));
    }
}
