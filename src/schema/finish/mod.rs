//! The one step that every source goes through, so that all give the same `Schema`.

mod history;
mod procedures;
mod routines;
mod selection;
mod view_text;
mod views;

use rustc_hash::{FxHashMap, FxHashSet};

pub use selection::{LeftOut, Selection, glob_text, wildcards};
pub use view_text::withhold_from_views;
pub use views::MAX_VIEW_DEPTH;

use super::draft::UNKNOWN_BODY;
use super::{Draft, normal};
use crate::model::{
    DEFAULT_SCHEMA, ForeignKey, ObjectName, Schema, Table, Warning, WarningId, is_among, same_name,
};
use crate::tsql::Parser;

/// Sorts the draft, settles its spellings, and reads its views and other modules.
///
/// Finishing a finished schema changes nothing.
pub fn finish(draft: Draft, warnings: &mut Vec<Warning>) -> Schema {
    let mut schema = Schema {
        database: only_name(&draft.databases),
        compatibility_level: draft.compatibility_level,
        tables: draft.tables,
        procedures: draft.procedures,
        triggers: draft.triggers,
        functions: draft.functions,
        routines: draft.routines,
        table_types: draft.table_types,
        synonyms: draft.synonyms,
        mapped_classes: draft.mapped_classes,
        is_partial: draft.is_partial,
    };
    schema.tables.retain(|table| !is_bookkeeping(table));
    let order = |table: &Table| (table.name.folded(), table.name.clone());
    schema.tables.sort_by_cached_key(order);
    schema.tables.iter_mut().for_each(normal::normalize);
    resolve_foreign_keys(&mut schema.tables, warnings);
    schema.synonyms.sort_by_cached_key(|s| s.name.folded());
    schema.synonyms.dedup_by(|a, b| a.name.matches(&b.name));
    schema.table_types.sort_by_cached_key(|t| t.name.folded());
    schema.table_types.dedup_by(|a, b| a.name.matches(&b.name));
    mark_namesakes(&mut schema);
    views::resolve(
        &mut schema,
        &draft.view_texts,
        &draft.view_columns,
        warnings,
    );
    let (functions, procedures) = (draft.function_texts.iter(), draft.procedure_texts.iter());
    let inline = (functions.clone()).filter(|own| Parser::is_inline_function(&own.text));
    let mut warned_of = procedures::resolve(&mut schema, &procedures::FUNCTIONS, inline, warnings);
    let known = (procedures.clone()).filter(|own| !own.text.ends_with(UNKNOWN_BODY));
    warned_of.extend(procedures::resolve(
        &mut schema,
        &procedures::PROCEDURES,
        known,
        warnings,
    ));
    let listed = functions.chain(procedures.filter(|_| draft.lists_procedures));
    routines::resolve(
        &mut schema,
        listed.collect(),
        &draft.routine_notes,
        &warned_of,
        warnings,
    );

    procedures::resolve_triggers(&mut schema, &draft.trigger_texts, warnings);
    // Of several triggers with one name, the first counts.
    let mut passed = FxHashSet::from_iter(draft.disabled_triggers.iter().map(ObjectName::folded));
    let enabled = (draft.trigger_texts.iter()).filter(|(own, _)| passed.insert(own.name.folded()));
    history::resolve(
        &mut schema,
        &Vec::from_iter(enabled),
        &draft.temporal_histories,
    );
    schema
}

/// Scripts visit the system's databases too. A name with a variable in it could be any.
fn only_name(databases: &[String]) -> Option<String> {
    let mut names = databases.iter().filter(|name| !is_system_database(name));
    let first = names
        .next()
        .filter(|name| !name.contains(['$', '{', '%', '<']))?;
    names
        .all(|name| same_name(name, first))
        .then(|| first.clone())
}

pub fn is_system_database(name: &str) -> bool {
    is_among("master tempdb msdb model", &name.to_lowercase())
}

/// Marks each `dbo` table whose name another schema has too. This runs before `--exclude` is
/// applied, since the database still has the excluded tables.
fn mark_namesakes(schema: &mut Schema) {
    let synonyms = schema.synonyms.iter().map(|synonym| &synonym.name);
    let names = schema.tables.iter().map(|t| &t.name).chain(synonyms);
    let elsewhere: FxHashSet<_> = (names.filter(|name| name.schema != DEFAULT_SCHEMA))
        .map(|name| name.name.to_lowercase())
        .collect();
    for table in &mut schema.tables {
        table.has_namesake |= table.name.schema == DEFAULT_SCHEMA
            && elsewhere.contains(&table.name.name.to_lowercase());
    }
}

/// The tables in which migration and diagram tools keep their own records. Where the name is one
/// that an application might choose too, a column tells them apart.
pub fn is_bookkeeping(table: &Table) -> bool {
    match table.name.name.to_ascii_lowercase().as_str() {
        "__efmigrationshistory" | "__efmigrationslock" | "__migrationhistory" | "edmmetadata" => {
            true
        }
        "__refactorlog" | "__migrationlog" | "__schemasnapshot" | "flyway_schema_history" => true,
        "databasechangelog" | "databasechangeloglock" | "sysdiagrams" | "dtproperties" => true,
        "schemaversions" => table.column("ScriptName").is_some(),
        "schema_version" => table.column("installed_rank").is_some(),
        "scriptsrun" | "scriptsrunerrors" | "version" => {
            is_among("grate roundhouse", &table.name.schema.to_lowercase())
        }
        "versioninfo" => table.column("AppliedOn").is_some(),
        // EF Core's history table can be given any name.
        _ => table
            .columns
            .iter()
            .map(|column| &column.name)
            .eq(["MigrationId", "ProductVersion"]),
    }
}

/// Finds tables by name in constant time, preferring the exact spelling.
struct Positions(FxHashMap<ObjectName, usize>);

impl Positions {
    fn new(tables: &[Table]) -> Self {
        let folded = tables.iter().map(|table| table.name.folded()).zip(0..);
        let exact = tables.iter().map(|table| table.name.clone()).zip(0..);
        Self(folded.chain(exact).collect())
    }

    fn get(&self, name: &ObjectName) -> Option<usize> {
        let found = self.0.get(name).or_else(|| self.0.get(&name.folded()));
        found.copied()
    }
}

fn resolve_foreign_keys(tables: &mut [Table], warnings: &mut Vec<Warning>) {
    const MAX_LISTED: usize = 3;

    let positions = Positions::new(tables);
    let keys = tables.iter().flat_map(|table| &table.foreign_keys);
    let mut absent = Vec::from_iter(keys.map(|key| key.referenced_table.clone()));
    absent.retain(|name| positions.get(name).is_none());
    // A plug-in may have many keys to its platform's tables, so they share one warning.
    let are_many = absent.len() > MAX_LISTED;
    if are_many {
        let count = absent.len();
        absent.sort_by_cached_key(ObjectName::folded);
        absent.dedup_by(|a, b| a.matches(b));
        let names = Vec::from_iter(
            absent
                .iter()
                .take(MAX_LISTED * 4)
                .map(ObjectName::to_string),
        );
        let more = if absent.len() > names.len() {
            " and more"
        } else {
            ""
        };
        warnings.push(Warning::new(WarningId::MissingObject, format!(
            "{count} foreign keys are left out, because the schema lacks {}{more}; add the source \
             that defines them",
            names.join(", ")
        )));
    }
    for at in 0..tables.len() {
        let mut keys = Vec::new();
        for key in std::mem::take(&mut tables[at].foreign_keys) {
            let target = positions.get(&key.referenced_table).map(|at| &tables[at]);
            match target.and_then(|target| resolve(&key, &tables[at], target)) {
                Some(key) => keys.push(key),
                None if are_many && target.is_none() => {}
                None => warnings.push(Warning::new(WarningId::MissingObject, format!(
                    "the foreign key from {} ({}) to {} is left out, because the schema lacks {}; \
                     add the source that defines it",
                    tables[at].name,
                    key.columns.join(", "),
                    key.referenced_table,
                    target.map_or("that table", |_| "one of its columns"),
                ))),
            }
        }
        let table = &mut tables[at];
        keys.sort_by_cached_key(|key| (normal::positions(table, &key.columns), key.clone()));
        keys.dedup();
        let unchecked = table
            .unchecked_keys
            .iter()
            .filter_map(|key| normal::spell(table, key));
        let unchecked = Vec::from_iter(unchecked);
        table.unchecked_keys = keys.iter().map(|key| key.columns.clone()).collect();
        table.unchecked_keys.retain(|key| unchecked.contains(key));
        table.foreign_keys = keys;
    }
}

fn resolve(key: &ForeignKey, table: &Table, target: &Table) -> Option<ForeignKey> {
    let columns = normal::spell(table, &key.columns)?;
    let referenced_columns = match key.referenced_columns.is_empty() {
        true => target.primary_key.clone(),
        false => normal::spell(target, &key.referenced_columns)?,
    };
    (columns.len() == referenced_columns.len()).then(|| ForeignKey {
        columns,
        referenced_table: target.name.clone(),
        referenced_columns,
    })
}
