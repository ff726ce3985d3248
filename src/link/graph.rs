//! Which tables join which.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::words::stems;
use crate::model::{ObjectName, Table, TableKind};

/// Tables further apart than this are not joined by any query that a person means.
const MAX_JOINS: usize = 4;
/// Routes that are equally short are all added, while they take no more tables than this.
const MAX_ADDED_FOR_ONE: usize = 4;

type Neighbours = Vec<BTreeSet<usize>>;

pub struct JoinGraph {
    /// Foreign keys, and joins from code or notes.
    known: Neighbours,
    /// Also what names suggest. That may rank a table, and is never stated as a join.
    likely: Neighbours,
}

impl JoinGraph {
    pub fn new(tables: &[Table]) -> Self {
        let positions: FxHashMap<&ObjectName, usize> =
            tables.iter().map(|t| &t.name).zip(0..).collect();
        let mut known = vec![BTreeSet::new(); tables.len()];
        for (at, table) in tables.iter().enumerate() {
            for key in table.all_links() {
                if let Some(&other) = positions.get(&key.referenced_table) {
                    join(&mut known, at, other);
                }
            }
        }
        let mut likely = known.clone();
        for (a, b) in suggested_by_names(tables) {
            join(&mut likely, a, b);
        }
        Self { known, likely }
    }

    pub fn likely_neighbours(&self, table: usize) -> &BTreeSet<usize> {
        &self.likely[table]
    }

    /// The tables that it takes to join those given, and the given ones that cannot be reached.
    pub fn connect(&self, given: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let (mut added, mut unjoined) = (Vec::new(), Vec::new());
        let mut joined: Vec<usize> = given.first().copied().into_iter().collect();
        while let Some(&waiting) = given.iter().find(|table| !joined.contains(table)) {
            let distances = self.distances(&joined);
            let reachable = given
                .iter()
                .filter_map(|&table| Some((distances[table]?, table)));
            match reachable.filter(|&(distance, _)| distance > 0).min() {
                Some((_, nearest)) => {
                    let between = self.tables_between(nearest, &distances);
                    joined.extend(between.iter().chain([&nearest]));
                    added.extend(between);
                }
                None => {
                    unjoined.push(waiting);
                    joined.push(waiting);
                }
            }
        }
        (added, unjoined)
    }

    fn distances(&self, from: &[usize]) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.known.len()];
        let mut frontier = BTreeSet::from_iter(from.iter().copied());
        for distance in 0..=MAX_JOINS {
            for &table in &frontier {
                distances[table] = Some(distance);
            }
            let next = frontier.iter().flat_map(|&table| &self.known[table]);
            frontier = next
                .copied()
                .filter(|&table| distances[table].is_none())
                .collect();
        }
        distances
    }

    /// The tables on the shortest routes back from `target` to distance 0.
    fn tables_between(&self, target: usize, distances: &[Option<usize>]) -> Vec<usize> {
        let mut between = Vec::new();
        let mut layer = vec![target];
        for distance in (1..distances[target].unwrap_or(0)).rev() {
            let nearer = layer.iter().flat_map(|&table| &self.known[table]).copied();
            let nearer: BTreeSet<_> = nearer.filter(|&t| distances[t] == Some(distance)).collect();
            layer = nearer.into_iter().collect();
            // A table with few joins exists to link these two. A hub is on every route by accident.
            layer.sort_by_key(|&table| self.known[table].len());
            let room = MAX_ADDED_FOR_ONE.saturating_sub(between.len());
            layer.truncate((room / distance).max(1));
            between.extend(&layer);
        }
        between
    }
}

fn join(neighbours: &mut Neighbours, a: usize, b: usize) {
    if a != b {
        neighbours[a].insert(b);
        neighbours[b].insert(a);
    }
}

/// Pairs in one schema where a column without a key, such as `OrderId`, is named after a table.
fn suggested_by_names(tables: &[Table]) -> Vec<(usize, usize)> {
    let base_tables = || {
        tables
            .iter()
            .zip(0..)
            .filter(|(t, _)| t.kind == TableKind::Table)
    };
    let by_name: FxHashMap<_, usize> = base_tables()
        .map(|(table, at)| ((&table.name.schema, stems(&table.name.name).concat()), at))
        .collect();
    let mut pairs = Vec::new();
    for (table, at) in base_tables() {
        let has_key = |name| {
            table
                .foreign_keys
                .iter()
                .any(|key| key.columns.contains(name))
        };
        for column in table.columns.iter().filter(|column| !has_key(&column.name)) {
            let mut name = stems(&column.name);
            name.pop_if(|last| matches!(&**last, "id" | "code" | "key"));
            let target = by_name.get(&(&table.name.schema, name.concat()));
            pairs.extend(
                target
                    .filter(|_| !name.is_empty())
                    .map(|&other| (at, other)),
            );
        }
    }
    pairs
}
