//! Describes the functions and procedures that a query can use.
//!
//! `signature` gives what each takes and returns, and `reach` what it reads.

mod reach;
mod signature;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    ObjectName, Routine, Schema, Warning, WarningId, Wording, cut_before, holds_secret, is_among,
    looks_private, names_secret, same_name,
};
use crate::schema::ModuleText;
use crate::schema::draft::RoutineNotes;
use crate::schema::normal::description;
use crate::tsql::{Mentions, Parser, SyntaxError, has_secret_literal};

/// The schemas of test frameworks, schedulers and migration tools.
const TOOL_SCHEMAS: &str = "tsqlt sqlcop cdc hangfire grate roundhouse";
/// How the names start that SQL Server's tools and clients give their own routines.
const TOOL_PREFIXES: &str = "fn_diagramobjects sp_alterdiagram sp_creatediagram sp_dropdiagram \
    sp_helpdiagram sp_renamediagram sp_upgraddiagrams sp_ms fn_ms sqlquerynotification \
    aspnet_sqlcache";
/// Whatever names one of these is a tool's, or a test.
const TOOL_WORDS: [&str; 3] = ["tsqlt", "sysdiagrams", "dtproperties"];

/// How many calls deep the columns of an inline function are followed.
const MAX_CALL_DEPTH: usize = 8;

/// A longer default is prose or data.
const MAX_DEFAULT_CHARS: usize = 60;

/// Of several modules with one name, the first is kept. The schema has their links.
pub fn resolve(
    schema: &mut Schema,
    mut texts: Vec<&ModuleText>,
    notes: &RoutineNotes,
    warned_of: &FxHashSet<&ObjectName>,
    warnings: &mut Vec<Warning>,
) {
    let mut seen = FxHashSet::default();
    schema.routines.retain(|own| seen.insert(own.name.folded()));
    texts.retain(|module| !is_of_tool(&module.name) && seen.insert(module.name.folded()));
    let read = |module: &&ModuleText| {
        let (header, body) = Parser::routine(&module.text)?;
        let routine = signature::read(module, &header, body, &notes.aliases, schema);
        let mut mentions = Mentions::of(body.rest());
        mentions.has_dynamic_sql |= header.is_external;
        Ok((routine, mentions))
    };
    let results: Vec<Result<_, SyntaxError>> = texts.par_iter().map(read).collect();
    let mut bodies = FxHashMap::default();
    let mut modules = FxHashMap::default();
    for (module, result) in texts.into_iter().zip(results) {
        match result {
            Ok((_, mentions)) if TOOL_WORDS.iter().any(|w| mentions.words.contains(*w)) => {}
            Ok((routine, mentions)) => {
                modules.insert(&module.name, module);
                bodies.insert(routine.name.clone(), mentions);
                schema.routines.push(routine);
            }
            Err(_) if warned_of.contains(&module.name) => {}
            Err(error) => {
                let message = format!("left out {}: {error}; check its syntax", module.name);
                warnings.push(module.warning(WarningId::SqlSyntax, error.offset, message));
            }
        }
    }
    schema.routines.sort_by_cached_key(|own| own.name.folded());
    mark_namesakes(&mut schema.routines);
    let calls_others = |module: &&ModuleText| {
        !bodies[&module.name].calls.is_empty() && Parser::is_inline_function(&module.text)
    };
    let callers = Vec::from_iter(modules.values().copied().filter(calls_others));
    follow_calls(schema, &callers, notes);
    reach::resolve(schema, &bodies);
    for routine in &mut schema.routines {
        if let Some(&module) = modules.get(&routine.name) {
            describe(routine, notes);
            withhold_secrets(routine, module, warnings);
        }
    }
}

/// Each round carries columns up one more call, to the inline functions that select from others.
fn follow_calls(schema: &mut Schema, callers: &[&ModuleText], notes: &RoutineNotes) {
    for _ in 0..MAX_CALL_DEPTH {
        let reread = callers.iter().filter_map(|module| {
            let (header, body) = Parser::routine(&module.text).ok()?;
            let new = signature::read(module, &header, body, &notes.aliases, schema);
            let at = schema
                .routines
                .iter()
                .position(|own| own.name == new.name)?;
            let old = &schema.routines[at];
            let differs =
                old.results != new.results || old.has_more_columns != new.has_more_columns;
            differs.then_some((at, new))
        });
        let reread: Vec<(usize, Routine)> = reread.collect();
        if reread.is_empty() {
            return;
        }
        for (at, new) in reread {
            schema.routines[at].results = new.results;
            schema.routines[at].has_more_columns = new.has_more_columns;
        }
    }
}

fn is_of_tool(name: &ObjectName) -> bool {
    let name = name.folded();
    name.name.starts_with('#')
        || is_among(TOOL_SCHEMAS, &name.schema)
        || (TOOL_PREFIXES.split(' ')).any(|prefix| name.name.starts_with(prefix))
}

fn describe(routine: &mut Routine, notes: &RoutineNotes) {
    let Some(texts) = notes.descriptions.get(&routine.name) else {
        return;
    };
    let text = |part: &str| {
        let found = texts.iter().find(|(own, _)| same_name(own, part));
        description(found.map(|(_, text)| text.as_str()))
    };
    routine.description = text("");
    for field in routine.fields_mut().filter(|field| !field.name.is_empty()) {
        field.description = text(&field.name);
    }
}

fn withhold_secrets(routine: &mut Routine, module: &ModuleText, warnings: &mut Vec<Warning>) {
    let mut has_secret = false;
    for text in routine.descriptions_mut() {
        has_secret |= cut_before(text, holds_secret);
    }
    for parameter in &mut routine.parameters {
        let Some(default) = &mut parameter.default else {
            continue;
        };
        let is_secret = has_secret_literal(default, names_secret(&parameter.name));
        let text = default.trim_start_matches('N').strip_prefix('\'');
        let is_private = text.is_some_and(|text| {
            text.contains(char::is_alphabetic)
                && (Wording::of(&parameter.name).is_private()
                    || looks_private(text.trim_end_matches('\'')))
        });
        if is_secret || is_private || default.chars().count() > MAX_DEFAULT_CHARS {
            "…".clone_into(default);
        }
        has_secret |= is_secret;
    }
    if has_secret {
        let message = format!(
            "left out a default or a description of {}, since it looks as if it holds a secret; \
             remove the secret",
            routine.name
        );
        warnings.push(module.warning(WarningId::PrivateText, 0, message));
    }
}

/// Marks the routines that share a name. This runs before any is left out, since the database still
/// has those.
fn mark_namesakes(routines: &mut [Routine]) {
    let mut counts = FxHashMap::<String, usize>::default();
    for routine in routines.iter() {
        *counts.entry(routine.name.name.to_lowercase()).or_default() += 1;
    }
    for routine in routines {
        routine.has_namesake |= counts[&routine.name.name.to_lowercase()] > 1;
    }
}
