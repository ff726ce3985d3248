//! Gives procedures, functions and triggers their links, from their text.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::model::{ObjectName, Procedure, Schema, Warning, WarningId};
use crate::schema::ModuleText;
use crate::tsql::{ReadProcedure, SyntaxError, read_function, read_procedure, read_trigger};

/// How many calls deep a parameter is followed.
const MAX_CALL_DEPTH: usize = 8;

/// Modules that can call others of their kind.
pub struct Kind {
    noun: &'static str,
    list: fn(&mut Schema) -> &mut Vec<Procedure>,
    read: fn(&ObjectName, &str, &Schema) -> Result<ReadProcedure, SyntaxError>,
}

pub const FUNCTIONS: Kind = Kind {
    noun: "function",
    list: |schema| &mut schema.functions,
    read: read_function,
};

pub const PROCEDURES: Kind = Kind {
    noun: "procedure",
    list: |schema| &mut schema.procedures,
    read: read_procedure,
};

/// Of several modules with one name, the first is kept. Returns those that it has warned of.
pub fn resolve<'a>(
    schema: &mut Schema,
    kind: &Kind,
    texts: impl Iterator<Item = &'a ModuleText>,
    warnings: &mut Vec<Warning>,
) -> FxHashSet<&'a ObjectName> {
    let mut seen = FxHashSet::default();
    let known = (kind.list)(schema);
    known.retain(|procedure| seen.insert(procedure.name.folded()));
    known.sort_by_cached_key(order);
    let texts = Vec::from_iter(texts.filter(|module| seen.insert(module.name.folded())));
    let read = |module: &&ModuleText| (kind.read)(&module.name, &module.text, schema);
    let results: Vec<_> = texts.par_iter().map(read).collect();
    let known = (kind.list)(schema);
    let (mut callers, mut faulty) = (Vec::new(), FxHashSet::default());
    for (module, result) in texts.into_iter().zip(results) {
        faulty.extend(fault(&result).map(|_| &module.name));
        if let Some(read) = reported(kind.noun, module, result, warnings) {
            callers.push((module, read.called));
            known.push(read.procedure);
        }
    }
    known.sort_by_cached_key(order);
    follow_calls(schema, kind, &callers);
    faulty
}

/// Triggers call procedures, and nothing calls them, so they are read last and once.
pub fn resolve_triggers(
    schema: &mut Schema,
    texts: &[(ModuleText, ObjectName)],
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
    warnings.extend(fault(&result).map(|error| {
        module.warning(
            WarningId::SqlSyntax,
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

fn fault(result: &Result<ReadProcedure, SyntaxError>) -> Option<&SyntaxError> {
    (result.as_ref()).map_or_else(Some, |read| read.unreadable.as_ref())
}

fn order(procedure: &Procedure) -> ObjectName {
    procedure.name.folded()
}

/// Each round carries links up one more call, to the callers of what has changed.
fn follow_calls(schema: &mut Schema, kind: &Kind, callers: &[(&ModuleText, Vec<String>)]) {
    let key = |name: &ObjectName| name.name.to_lowercase();
    let mut changed: FxHashSet<_> = callers
        .iter()
        .map(|(module, _)| key(&module.name))
        .collect();
    for _ in 0..MAX_CALL_DEPTH {
        let stale = callers
            .par_iter()
            .filter(|(_, called)| called.iter().any(|name| changed.contains(name)));
        let reread =
            stale.filter_map(|(module, _)| (kind.read)(&module.name, &module.text, schema).ok());
        let reread: Vec<_> = reread.collect();
        let known = (kind.list)(schema);
        changed.clear();
        for ReadProcedure { procedure, .. } in reread {
            if let Ok(at) = known.binary_search_by_key(&order(&procedure), order)
                && known[at] != procedure
            {
                changed.insert(key(&procedure.name));
                known[at] = procedure;
            }
        }
    }
}
