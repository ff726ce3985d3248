//! `--include` and `--exclude`.

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashSet;

use crate::model::{
    ColumnName, ObjectName, Routine, Schema, SqlSource, SqlValue, Warning, WarningId, sort_distinct,
};
use crate::tsql::Name;

#[derive(Clone, Default)]
pub struct Selection {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

/// What a selection took from a schema.
#[derive(Default)]
pub struct LeftOut {
    pub schema: Schema,
    /// Where a snapshot was saved without some tables, the patterns may have taken those too.
    unseen: Selection,
}

impl LeftOut {
    /// Whether a table of this name may be in the database, though no source shows it.
    pub fn may_have(&self, name: &ObjectName) -> bool {
        !self.unseen.keeps(name)
    }
}

/// `name` or `schema.name`, in any case, with `*` and `?` as wildcards.
#[derive(Clone)]
struct Pattern {
    text: String,
    schema: GlobMatcher,
    name: GlobMatcher,
}

impl Selection {
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        let compile =
            |texts: &[String]| -> Result<_> { texts.iter().map(|t| Pattern::new(t)).collect() };
        Ok(Self {
            include: compile(include)?,
            exclude: compile(exclude)?,
        })
    }

    /// Removes the tables that are not wanted, and every mention of them.
    pub fn apply(&self, schema: &mut Schema, warnings: &mut Vec<Warning>) -> LeftOut {
        let unseen = if schema.is_partial {
            self.clone()
        } else {
            Self::default()
        };
        let excluded = self.exclude.iter().filter(|_| !schema.is_partial);
        for pattern in self.include.iter().chain(excluded) {
            let tables = schema.tables.iter().map(|table| &table.name);
            let routines = schema.routines.iter().map(|routine| &routine.name);
            let procedures = schema.procedures.iter().map(|procedure| &procedure.name);
            let mut names = tables.chain(routines).chain(procedures);
            if !names.any(|name| pattern.matches(name)) {
                warnings.push(Warning::new(
                    WarningId::UnmatchedPattern,
                    format!(
                        "the table pattern `{}` matches nothing; correct or remove it",
                        pattern.text
                    ),
                ));
            }
        }
        super::withhold_from_views(&mut schema.tables, |name| !self.keeps(name), |_| false);
        let unwanted = schema
            .tables
            .extract_if(.., |table| !self.keeps(&table.name));
        let left_out = Schema {
            tables: unwanted.collect(),
            ..Schema::default()
        };
        if !left_out.tables.is_empty() {
            schema.is_partial = true;
            forget(
                schema,
                &left_out
                    .tables
                    .iter()
                    .map(|table| table.name.clone())
                    .collect(),
            );
        }
        let is_partial = schema.is_partial;
        (schema.routines).retain(|routine| self.keeps_routine(routine, is_partial));
        LeftOut {
            schema: left_out,
            unseen,
        }
    }

    /// One that reads only tables which are kept need not be included by its own name.
    fn keeps_routine(&self, routine: &Routine, is_partial: bool) -> bool {
        let is_excluded = (self.exclude.iter()).any(|pattern| pattern.matches(&routine.name));
        let is_wanted = self.keeps(&routine.name) || !(is_excluded || routine.reads.is_empty());
        is_wanted
            && routine.reads.iter().all(|table| self.keeps(table))
            && !(is_partial && routine.reach.is_open)
    }

    fn keeps(&self, name: &ObjectName) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }
}

fn forget(schema: &mut Schema, removed: &FxHashSet<ObjectName>) {
    let gone = |column: &ColumnName| removed.contains(&column.table);
    let forget_in = |value: &mut SqlValue| {
        for source in value.iter_mut().filter(|s| s.column().is_some_and(gone)) {
            *source = SqlSource::Unknown;
        }
        sort_distinct(value);
    };
    for table in &mut schema.tables {
        (table.meaning.history).take_if(|history| removed.contains(&history.of));
        table
            .foreign_keys
            .retain(|key| !removed.contains(&key.referenced_table));
        for column in &mut table.columns {
            let hidden = column.passes_through.take_if(|source| gone(source));
            column.sources.extend(hidden.map(SqlSource::Column));
            forget_in(&mut column.sources);
        }
    }
    let modules = [
        &mut schema.procedures,
        &mut schema.triggers,
        &mut schema.functions,
    ];
    for procedure in modules.into_iter().flatten() {
        let links = &mut procedure.links;
        links.writes.retain(|write| !gone(&write.column));
        links.tests.retain(|test| !gone(&test.column));
        links.joins.retain(|j| !gone(&j.left) && !gone(&j.right));
        links.tables.retain(|table| !removed.contains(table));
        for result in links.result_sets.iter_mut().flatten() {
            if matches!(&result.value[..], [SqlSource::Column(source)] if gone(source)) {
                result.name.clear();
            }
        }
        links.values_mut().for_each(forget_in);
        links.settle();
    }
    schema
        .synonyms
        .retain(|synonym| !removed.contains(&synonym.target));
}

impl Pattern {
    fn new(text: &str) -> Result<Self> {
        let parsed = Name::parse(text).filter(|name| name.database.is_none());
        let parsed = parsed.with_context(|| {
            format!("`{text}` is not a table pattern; write it as Orders, dbo.Order* or audit.*")
        })?;
        Ok(Self {
            text: text.to_owned(),
            schema: wildcards(parsed.schema.as_deref().unwrap_or("*"))?,
            name: wildcards(&parsed.name)?,
        })
    }

    fn matches(&self, name: &ObjectName) -> bool {
        let name = name.folded();
        self.schema.is_match(name.schema) && self.name.is_match(name.name)
    }
}

/// Matches lower-case names, with `*` and `?` as the only wildcards.
pub fn wildcards(part: &str) -> Result<GlobMatcher> {
    let glob = glob_text(&part.to_lowercase());
    Ok(GlobBuilder::new(&glob)
        .backslash_escape(false)
        .build()?
        .compile_matcher())
}

/// Escapes everything in a pattern but `*` and `?`.
pub fn glob_text(pattern: &str) -> String {
    globset::escape(pattern)
        .replace("[*]", "*")
        .replace("[?]", "?")
}
