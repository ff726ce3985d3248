//! Which tables and columns each routine reads, itself or through those that it calls.

use rustc_hash::FxHashMap;

use crate::model::{ObjectName, Reach, Routine, Schema, sort_distinct};
use crate::tsql::{Mentions, Names};

/// SQL Server's limit on calls within calls.
const MAX_CALL_DEPTH: usize = 32;

#[derive(Clone, PartialEq)]
struct Found {
    reads: Vec<ObjectName>,
    reach: Reach,
    reads_catalog: bool,
}

/// A routine with no body here is from a snapshot, and has all this already. One that reads the
/// server's catalog is about the schema and not the data, and could name what is hidden: it goes.
pub fn resolve(schema: &mut Schema, bodies: &FxHashMap<ObjectName, Mentions>) {
    let own = |routine| direct(routine, bodies.get(&routine.name), schema);
    let (mut found, calls): (Vec<_>, Vec<_>) = schema.routines.iter().map(own).unzip();
    let mut changed = vec![true; found.len()];
    for _ in 0..MAX_CALL_DEPTH {
        let stale = std::mem::replace(&mut changed, vec![false; found.len()]);
        for (caller, called) in calls.iter().enumerate() {
            for &called in called.iter().filter(|&&called| stale[called]) {
                let united = found[caller].with(&found[called]);
                changed[caller] |= united != found[caller];
                found[caller] = united;
            }
        }
    }
    let routines = std::mem::take(&mut schema.routines).into_iter().zip(found);
    let kept = routines.filter(|(_, found)| !found.reads_catalog);
    let completed = kept.map(|(routine, Found { reads, reach, .. })| Routine {
        reads,
        reach,
        ..routine
    });
    schema.routines = completed.collect();
}

/// With the positions of the routines that it calls.
fn direct(routine: &Routine, body: Option<&Mentions>, schema: &Schema) -> (Found, Vec<usize>) {
    let mut found = Found {
        reads: routine.reads.clone(),
        reach: routine.reach.clone(),
        reads_catalog: false,
    };
    let Some(body) = body else {
        return (found, Vec::new());
    };
    let names = Names::new(schema, &routine.name.schema);
    found.reads_catalog = body.reads_catalog;
    found.reach.is_open = body.has_dynamic_sql
        || body.sources.iter().any(|name| {
            let is_own = || body.own_names.contains(&name.name.to_lowercase());
            names.table(name).is_none() && !(name.schema.is_none() && is_own())
        });
    let mut calls = Vec::new();
    for name in &body.calls {
        let position = |called: &Routine| {
            (schema.routines).binary_search_by_key(&called.name.folded(), |own| own.name.folded())
        };
        match names.routine(name).and_then(|called| position(called).ok()) {
            Some(at) => calls.push(at),
            None => found.reach.is_open = true,
        }
    }
    // A table with a hint but no WITH looks like a call.
    let named = body.sources.iter().chain(&body.targets).chain(&body.calls);
    let mut tables = Vec::from_iter(named.filter_map(|name| names.table(name)));
    tables.sort_by_key(|table| &table.name);
    tables.dedup_by_key(|table| &table.name);
    for table in tables {
        let columns = table.columns.iter().map(|column| &column.name);
        let used =
            columns.filter(|name| body.has_star || body.words.contains(&name.to_lowercase()));
        (found.reach.columns).extend(used.map(|name| table.name.column(name)));
        found.reads.push(table.name.clone());
    }
    sort_distinct(&mut found.reach.columns);
    sort_distinct(&mut calls);
    (found, calls)
}

impl Found {
    fn with(&self, called: &Self) -> Self {
        let mut all = self.clone();
        all.reads.extend_from_slice(&called.reads);
        all.reach.columns.extend_from_slice(&called.reach.columns);
        all.reach.is_open |= called.reach.is_open;
        all.reads_catalog |= called.reads_catalog;
        sort_distinct(&mut all.reads);
        sort_distinct(&mut all.reach.columns);
        all
    }
}
