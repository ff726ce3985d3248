//! Which of the enums that no column is known to hold one text lists.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Scope;
use super::descriptions::{one_line, single_line};
use super::detail::{Cut, Detail};
use super::values::declared;
use crate::config::UnboundEnums;
use crate::model::{ObjectName, UnboundEnum, simple_name};

#[derive(Serialize)]
pub struct UnboundContext {
    name: String,
    flags: bool,
    likely: bool,
    members: String,
    tables: Vec<String>,
}

/// An enum goes with the tables that it may concern, and one that has none with the whole prompt.
pub fn listed(scope: &Scope, detail: &Detail, chosen: UnboundEnums) -> Vec<UnboundContext> {
    let served = served_tables(scope, detail);
    let has_room = scope.is_whole() && detail.keeps_everywhere(Cut::UnboundEnums);
    let is_listed = |unbound: &&UnboundEnum| {
        chosen.includes(unbound) && (has_room || unbound.tables.iter().any(|t| served.contains(t)))
    };
    let listed: Vec<_> = scope.unbound_enums.iter().filter(is_listed).collect();
    let mut namesakes = FxHashMap::<&str, usize>::default();
    for unbound in &listed {
        *namesakes.entry(simple_name(&unbound.id)).or_default() += 1;
    }
    let context = |unbound: &UnboundEnum| {
        let name = simple_name(&unbound.id);
        let tables = unbound.tables.iter().filter(|table| served.contains(table));
        UnboundContext {
            name: one_line(if namesakes[name] > 1 {
                &unbound.id
            } else {
                name
            }),
            flags: unbound.flags,
            likely: unbound.is_likely,
            members: declared(&unbound.members),
            tables: tables
                .map(|table| single_line(&scope.name_of(table)))
                .collect(),
        }
    };
    listed.iter().copied().map(context).collect()
}

/// The tables that the text shows and a budget has spared, and those that its views read.
fn served_tables<'a>(scope: &Scope<'a>, detail: &Detail) -> FxHashSet<&'a ObjectName> {
    let mut served = FxHashSet::default();
    for &table in (scope.tables.iter()).filter(|table| detail.keeps(Cut::UnboundEnums, table)) {
        let sources = table
            .columns
            .iter()
            .flat_map(|column| &column.passes_through);
        served.extend(sources.map(|source| &source.table).chain([&table.name]));
    }
    served
}
