//! The model that each EF6 migration stores in its `.resx`.
//!
//! It has what no call made: the tables of a database that existed before the first migration, and
//! the work of automatic migrations. But the database may keep a column that the model has lost, so
//! a model only adds to what the calls give, except across automatic migrations.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use flate2::read::GzDecoder;
use rustc_hash::FxHashSet;

use super::calls::Ef6;
use crate::csharp::TypeId;
use crate::csharp::eval::Evaluator;
use crate::model::{ObjectName, Table};
use crate::schema::catalog::Catalog;
use crate::schema::code::Search;
use crate::schema::code::migrations::change::{Change, Column, Key, references};
use crate::schema::code::migrations::host::Migrating;
use crate::schema::code::migrations::plan::Plan;
use crate::schema::code::migrations::{Runner, STEPS};
use crate::schema::designer::{Storage, read_edmx};
use crate::tsql::ast::{ConstraintKind, ObjectKind};

const MAX_MEGABYTES: u64 = 64;
/// Migrations that were made for SQL Server Compact run on SQL Server too. Their stored model is
/// not used, since its types differ.
const COMPACT_EDITION: &str = "SqlServerCe";

/// Every table and column that the database has had, in lower case. A table itself is listed with
/// an empty column name.
///
/// A model that was stored on another git branch may still have what a migration has dropped.
#[derive(Default)]
pub struct History(FxHashSet<(ObjectName, String)>);

impl History {
    pub fn remember(&mut self, runner: &Runner<Ef6>) {
        for object in runner.host.plan.replay.catalog.objects() {
            let columns = object.table.columns.iter().map(|c| c.name.to_lowercase());
            let name = object.table.name.folded();
            let columns = columns.chain([String::new()]);
            self.0.extend(columns.map(|column| (name.clone(), column)));
        }
    }

    /// Adds what the migration's model has, and the database never had.
    pub fn complete(&self, runner: &mut Runner<Ef6>, class: TypeId) {
        let tables = tables(runner, class, "Target").unwrap_or_default();
        let catalog = &runner.host.plan.replay.catalog;
        let is_new = |table: &Table, column: &str| {
            !self
                .0
                .contains(&(table.name.folded(), column.to_lowercase()))
        };
        let changes = additions(catalog, &tables, &is_new);
        apply(runner, class, changes);
    }

    /// A migration stores the model that it starts from only if automatic ones ran before it.
    pub fn follow_automatic_changes(
        &self,
        runner: &mut Runner<Ef6>,
        previous: TypeId,
        class: TypeId,
    ) {
        let Some(after) = tables(runner, class, "Source") else {
            return;
        };
        let before = tables(runner, previous, "Target").unwrap_or_default();
        let mut changes = additions(&runner.host.plan.replay.catalog, &after, &|_, _| true);
        for old in &before {
            let Some(new) = after.iter().find(|new| new.name.matches(&old.name)) else {
                changes.push((old.name.clone(), Change::Drop));
                continue;
            };
            let changed = old
                .columns
                .iter()
                .filter_map(|own| match new.column(&own.name) {
                    None => Some(Change::DropColumn(own.name.clone())),
                    Some(column) => (column != own).then(|| Change::AlterColumn(column.into())),
                });
            changes.extend(changed.map(|change| (old.name.clone(), change)));
        }
        apply(runner, class, changes);
    }
}

fn additions(
    catalog: &Catalog,
    tables: &[Table],
    is_new: &dyn Fn(&Table, &str) -> bool,
) -> Vec<(ObjectName, Change)> {
    let mut all = Vec::new();
    for table in tables {
        let own = catalog.get(&table.name);
        let is_added = |column: &String| match own {
            Some(own) => {
                own.kind == ObjectKind::Table
                    && own.table.column(column).is_none()
                    && is_new(table, column)
            }
            None => is_new(table, ""),
        };
        let columns = table.columns.iter().filter(|column| is_added(&column.name));
        let columns = Vec::from_iter(columns.map(Column::from));
        let mut changes = match own {
            None if !columns.is_empty() => {
                let key = Key::new(ConstraintKind::PrimaryKey, table.primary_key.clone(), None);
                vec![Change::Create(columns), Change::AddKey(key)]
            }
            _ => columns.into_iter().map(Change::AddColumn).collect(),
        };
        let keys = table.foreign_keys.iter();
        changes.extend(
            keys.filter(|key| key.columns.iter().any(is_added))
                .map(|key| {
                    let kind = references(&key.referenced_table, key.referenced_columns.clone());
                    Change::AddKey(Key::new(kind, key.columns.clone(), None))
                }),
        );
        all.extend(changes.into_iter().map(|own| (table.name.clone(), own)));
    }
    all
}

fn apply(runner: &mut Runner<Ef6>, class: TypeId, changes: Vec<(ObjectName, Change)>) {
    let plan = &mut runner.host.plan;
    let origin = plan.origin_of(class);
    for (table, change) in changes {
        plan.change(&origin, &table, change);
    }
    plan.apply();
}

/// The provider of the migration's model, unless that is SQL Server's or not known.
pub fn other_provider(search: &Search, class: TypeId) -> Option<String> {
    let plan = Plan::new(search.index, search.options, Catalog::default());
    let mut runner = Evaluator::new(search.index, Migrating::new(plan), STEPS);
    let storage = model(&mut runner, class, "Target")?.ok()?;
    (storage.other_provider).filter(|provider| !provider.contains(COMPACT_EDITION))
}

fn tables(runner: &mut Runner<Ef6>, class: TypeId, property: &str) -> Option<Vec<Table>> {
    match model(runner, class, property)? {
        Ok(storage) => storage.other_provider.is_none().then_some(storage.tables),
        Err(error) => {
            let (index, plan) = (runner.index, &mut runner.host.plan);
            let origin = plan.origin_of(class);
            let cause = error.root_cause();
            let what = format!("the model that {} stores ({cause})", index[class].name);
            plan.doubt(&origin, None, what);
            None
        }
    }
}

/// An EDMX, gzipped, in base64. `None` when the migration stores none.
fn model(runner: &mut Runner<Ef6>, class: TypeId, property: &str) -> Option<Result<Storage>> {
    let ty = runner.index[class].own_type();
    runner.index.find_value(&ty, property)?;
    runner.allow_steps(STEPS);
    let migration = runner.some_instance(ty);
    let stored = runner.property(&migration, property).ok()?;
    let read = || {
        let text = stored.as_text().context("its .resx file is missing")?;
        let text = String::from_iter(text.split_whitespace());
        let packed = base64::engine::general_purpose::STANDARD.decode(text)?;
        let mut xml = String::new();
        let limit = MAX_MEGABYTES << 20;
        let length = GzDecoder::new(&*packed)
            .take(limit)
            .read_to_string(&mut xml)?;
        ensure!((length as u64) < limit, "it is over {MAX_MEGABYTES} MB");
        read_edmx(&xml, Path::new(property))
    };
    (!stored.is_null()).then(read)
}
