//! Finds the tables in which triggers keep the versions of another table's rows.
//!
//! `copies` says what the triggers put in each column, `steps` in what order and under what
//! conditions they change the table, and `current` which row that leaves open.

mod copies;
mod current;
mod opening;
mod steps;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Positions;
use crate::model::{
    Evidence, EvidenceKind, History, ObjectName, Procedure, Schema, SqlLinks, SqlSource, Table,
    TableKind, Versions, is_among, words,
};
use crate::schema::ModuleText;
use crate::tsql::ast::Firing;
use crate::tsql::{Names, Parser, read_trigger_body};
use copies::Copies;
use steps::Steps;

/// Rows in a table with such a name wait to be handled, however they look.
const WORK_WORDS: &str = "outbox inbox queue queues queued pending sync staging stage notification \
    notifications mail mails email emails message messages job jobs task tasks cache index search \
    export exports replica";

/// One of the triggers that write to a table.
struct Trigger {
    firing: Firing,
    /// With `inserted` and `deleted` as tables of their own.
    links: SqlLinks,
    called: Vec<String>,
    steps: Steps,
}

/// `triggers` are the enabled ones, whose links the schema has. `kept` pairs the history table of
/// each temporal table with that table.
pub fn resolve(
    schema: &mut Schema,
    triggers: &[&(ModuleText, ObjectName)],
    kept: &[(ObjectName, ObjectName)],
) {
    let positions = Positions::new(&schema.tables);
    let mut writers = BTreeMap::<usize, Vec<(&ModuleText, usize)>>::new();
    let mut copied_to = Vec::new();
    for (module, table) in triggers {
        let order = |trigger: &Procedure| trigger.name.folded();
        let read = (schema.triggers).binary_search_by_key(&module.name.folded(), order);
        let (Ok(read), Some(source)) = (read, positions.get(table)) else {
            continue;
        };
        let own = &schema.tables[source].name;
        let writes = &schema.triggers[read].links.writes;
        for writes in writes.chunk_by(|a, b| a.column.table == b.column.table) {
            let target = positions.get(&writes[0].column.table);
            if let Some(target) = target.filter(|&target| target != source) {
                writers.entry(target).or_default().push((module, source));
                let mut read = writes.iter().flat_map(|write| &write.value);
                let is_own = |value: &SqlSource| value.column().is_some_and(|c| c.table == *own);
                copied_to.extend(read.any(is_own).then_some(target));
            }
        }
    }
    writers.retain(|target, _| copied_to.contains(target));
    let judged = writers.par_iter().filter_map(|(&target, writers)| {
        let (_, source) = writers[0];
        let is_alone = writers.iter().all(|(_, table)| *table == source);
        let modules = Vec::from_iter(writers.iter().map(|(module, _)| *module));
        let [source, log] = [source, target].map(|at| &schema.tables[at]);
        let history = is_alone.then(|| judge(source, log, &modules, schema))??;
        Some((target, history))
    });
    let mut found: Vec<_> = judged.collect();
    found.extend(kept.iter().filter_map(|(log, source)| {
        let source = Some(&schema.tables[positions.get(source)?]).filter(|t| t.is_temporal)?;
        let history = history(source, Versions::Replaced, None, &source.name);
        Some((positions.get(log)?, history))
    }));
    for (at, history) in found {
        schema.tables[at].meaning.history = Some(history);
    }
}

fn judge(source: &Table, log: &Table, modules: &[&ModuleText], schema: &Schema) -> Option<History> {
    let own_words = words(&source.name.name);
    let is_for_work = |word: &String| is_among(WORK_WORDS, word) && !own_words.contains(word);
    if [source, log].iter().any(|t| t.kind == TableKind::View)
        || words(&log.name.name).iter().any(is_for_work)
    {
        return None;
    }
    let [inserted, deleted] = [steps::INSERTED, steps::DELETED].map(|name| Table {
        name: ObjectName::new("", name),
        columns: source.columns.clone(),
        ..Table::default()
    });
    let read = |module: &&ModuleText| {
        let (_, firing, body) = Parser::trigger(&module.text).ok()?;
        let rows = [Some(&inserted), Some(&deleted)];
        let read = read_trigger_body(&module.name, body, rows, schema);
        Some(Trigger {
            firing,
            links: read.procedure.links,
            called: read.called,
            steps: Steps::of(body, log, Names::new(schema, &module.name.schema)),
        })
    };
    let triggers: Vec<_> = modules.iter().map(read).collect::<Option<_>>()?;
    let copies = Copies::of(source, log, &triggers)?;

    let writes_log = |procedure: &&Procedure| {
        let mut writes = procedure.links.writes.iter();
        procedure.links.tables.contains(&log.name) && writes.any(|w| w.column.table == log.name)
    };
    let is_called = |procedure: &&Procedure| {
        let name = procedure.name.name.to_lowercase();
        triggers
            .iter()
            .any(|trigger| trigger.called.contains(&name))
    };
    let others = Vec::from_iter(schema.procedures.iter().filter(writes_log));
    let evidence = &modules[0].name;
    if others.is_empty()
        && let Some((versions, test)) = current::test(log, &copies, &triggers)
    {
        return Some(history(source, versions, Some(test), evidence));
    }
    let versions = copies.as_log(&triggers)?;
    (others.iter().all(is_called)).then(|| history(source, versions, None, evidence))
}

fn history(of: &Table, versions: Versions, current: Option<String>, by: &ObjectName) -> History {
    History {
        of: of.name.clone(),
        versions,
        current,
        evidence: Evidence {
            kind: EvidenceKind::Sql,
            symbol: by.to_string(),
            location: None,
        },
    }
}
