//! Gives procedures and triggers their links, from their text.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::model::{ObjectName, Procedure, Schema, Warning};
use crate::schema::ModuleText;
use crate::tsql::{ReadProcedure, SyntaxError, read_procedure, read_trigger};

/// How many calls deep a parameter is followed.
const MAX_CALL_DEPTH: usize = 8;

/// Of several procedures with one name, the first is kept.
pub fn resolve(schema: &mut Schema, mut texts: Vec<ModuleText>, warnings: &mut Vec<Warning>) {
    let mut seen = FxHashSet::default();
    schema
        .procedures
        .retain(|procedure| seen.insert(procedure.name.folded()));
    texts.retain(|module| seen.insert(module.name.folded()));
    schema.procedures.sort_by_cached_key(order);
    let read = |module: &ModuleText| read_procedure(&module.name, &module.text, schema);
    let results: Vec<_> = texts.par_iter().map(read).collect();
    let mut callers = Vec::new();
    for (module, result) in texts.iter().zip(results) {
        if let Some(read) = reported("procedure", module, result, warnings) {
            callers.extend(read.calls_others.then_some(module));
            schema.procedures.push(read.procedure);
        }
    }
    schema.procedures.sort_by_cached_key(order);
    follow_calls(schema, &callers);
}

/// Triggers call procedures, and nothing calls them, so they are read last and once.
pub fn resolve_triggers(
    schema: &mut Schema,
    texts: Vec<(ModuleText, ObjectName)>,
    warnings: &mut Vec<Warning>,
) {
    let read =
        |(module, table): &(ModuleText, _)| read_trigger(&module.name, table, &module.text, schema);
    let results: Vec<_> = texts.par_iter().map(read).collect();
    for ((module, _), result) in texts.iter().zip(results) {
        let read = reported("trigger", module, result, warnings);
        schema.triggers.extend(read.map(|read| read.procedure));
    }
    schema.triggers.sort_by_cached_key(order);
    schema.triggers.dedup_by(|a, b| a.name.matches(&b.name));
}

fn reported(
    kind: &str,
    module: &ModuleText,
    result: Result<ReadProcedure, SyntaxError>,
    warnings: &mut Vec<Warning>,
) -> Option<ReadProcedure> {
    let unreadable = result
        .as_ref()
        .map_or_else(Some, |read| read.unreadable.as_ref());
    warnings.extend(unreadable.map(|error| {
        module.warning(
            error.offset,
            format!(
                "passed over a part of {kind} {}, so columns may lack meanings that it proves: \
             {error}; check its syntax",
                module.name
            ),
        )
    }));
    result.ok()
}

fn order(procedure: &Procedure) -> ObjectName {
    procedure.name.folded()
}

/// Each round carries links up one more call.
fn follow_calls(schema: &mut Schema, callers: &[&ModuleText]) {
    for _ in 0..MAX_CALL_DEPTH {
        let reread = callers.par_iter().filter_map(|module| {
            let at = (schema.procedures)
                .binary_search_by_key(&module.name.folded(), order)
                .ok()?;
            let procedure = read_procedure(&module.name, &module.text, schema)
                .ok()?
                .procedure;
            (procedure != schema.procedures[at]).then_some((at, procedure))
        });
        let changed: Vec<_> = reread.collect();
        if changed.is_empty() {
            return;
        }
        for (at, procedure) in changed {
            schema.procedures[at] = procedure;
        }
    }
}
