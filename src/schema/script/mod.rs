//! Replays scripts against a `Catalog`, as if they ran on an empty database and nothing failed.

mod batch;
mod databases;
mod describe;
mod evaluate;
mod execute;
mod seeds;
mod sqlcmd;
mod transactions;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use databases::{DATABASE_VARIABLE, may_be_copies};
pub use sqlcmd::Script;

use super::catalog::{Catalog, MAX_COLUMNS, Refusal};
use crate::model::{Location, ObjectName, Warning, WarningId};
use crate::tsql::ast::{Alteration, Definition, ObjectKind, Versioning};

/// After this many warnings about one file, the rest are counted.
const MAX_WARNINGS_PER_FILE: usize = 20;

/// The scripts of one source, run in order.
#[derive(Clone, Default)]
pub struct Replay {
    pub catalog: Catalog,
    /// The tables that statements named before anything had created them.
    pub missed: Vec<ObjectName>,
    /// The files whose statements have run.
    pub files: BTreeSet<Arc<Path>>,
    /// Additions that wait for a later script to create their table or column.
    deferred: Vec<(Edit, Location)>,
    /// Descriptions that wait for their function or procedure. If it never comes, they are dropped
    /// with no warning.
    late_descriptions: Vec<(Edit, Location)>,
    warnings: Vec<Warning>,
    warnings_by_file: FxHashMap<(Location, WarningId), usize>,
    /// How many statements have changed a table or a view.
    changes: usize,
    /// How many had when the current script started.
    changes_before: usize,
    databases: databases::Databases,
    transactions: transactions::Transactions,
    /// How much dynamic SQL and how much of called procedures has been run.
    executed_bytes: usize,
    /// Where `SET NOEXEC ON` stopped the script, until that has been reported.
    halted: Option<Option<Location>>,
}

/// A change to the catalog.
#[derive(Clone)]
pub enum Edit {
    Define(Definition),
    Rename {
        old: Vec<String>,
        new: String,
        kind: Option<String>,
    },
    /// Sets an extended property, or with no value drops it.
    Describe {
        object: ObjectName,
        column: Option<String>,
        property: String,
        value: Option<String>,
    },
}

impl Replay {
    pub fn new(catalog: Catalog) -> Self {
        Self {
            databases: databases::Databases::starting_in(Vec::from_iter(catalog.databases.clone())),
            catalog,
            ..Self::default()
        }
    }

    /// Runs one script, in a session of its own.
    pub fn run(&mut self, script: &Script) {
        self.files.extend(script.files());
        (script.database.as_ref()).inspect(|name| self.databases.choose(name));
        self.changes_before = self.changes;
        self.transactions.start_script(&script.text);
        self.run_batches(script);
        self.halted = None;
        self.transactions.end();
        self.end_session();
    }

    /// Ends a source whose objects come in any order, so that its views get their tables' last columns.
    pub fn finish_declarations(&mut self) {
        self.apply_deferred();
        self.catalog.refresh_views(None);
    }

    /// Runs a deployment script for the rows that it seeds, and for nothing else.
    pub fn seed(&mut self, script: &Script) {
        self.apply_deferred();
        let mut deployment = Self::new(self.catalog.clone());
        deployment.run(script);
        for seeded in deployment.catalog.objects() {
            if let Ok(object) = self.catalog.get_mut(&seeded.table.name) {
                let same = object.table.columns == seeded.table.columns;
                object.rows.known = seeded.rows.known.clone().filter(|_| same);
                object.rows.origin.clone_from(&seeded.rows.origin);
            }
        }
    }

    pub fn warn(&mut self, warning: Warning) {
        // A quote that is never closed is met inside its statement, and again after it.
        if self.warnings.last() == Some(&warning) {
            return;
        }
        if let Some(location) = &warning.location {
            let count = self
                .warnings_by_file
                .entry((Location::file(location.file.clone()), warning.id))
                .or_default();
            *count += 1;
            if *count > MAX_WARNINGS_PER_FILE {
                return;
            }
        }
        self.warnings.push(warning);
    }

    pub fn finish(mut self, warnings: &mut Vec<Warning>) -> Catalog {
        self.apply_deferred();
        self.finish_databases();
        for warning in loose_ends(&self.catalog) {
            self.warn(warning);
        }
        let mut counts = Vec::from_iter(self.warnings_by_file);
        counts.sort();
        warnings.extend(self.warnings);
        warnings.extend(counts.into_iter().filter_map(|((file, id), count)| {
            let more = count
                .checked_sub(MAX_WARNINGS_PER_FILE)
                .filter(|more| *more > 0)?;
            Some(Warning::at(
                id,
                file,
                format!("and {more} more such warnings about this file"),
            ))
        }));
        self.catalog
    }

    pub fn edit(&mut self, edit: Edit, location: Location) {
        let Err(refusal) = edit.apply(&mut self.catalog, &location) else {
            return;
        };
        if let Refusal::NoObject(name) = &refusal {
            if name.name.starts_with('#') {
                return;
            }
            self.missed.push(name.clone());
        }
        match &edit {
            // Scripts often start by taking down what an earlier run made.
            Edit::Define(Definition::AlterTable(
                _,
                Alteration::Drop { .. }
                | Alteration::SetVersioning(Versioning::Off)
                | Alteration::EnableTriggers(..)
                | Alteration::EnableIndex(..)
                | Alteration::Other,
            ))
            | Edit::Describe { value: None, .. } => {}
            Edit::Define(
                Definition::AlterTable(
                    _,
                    Alteration::Add { .. }
                    | Alteration::Enable { .. }
                    | Alteration::SetVersioning(_),
                )
                | Definition::CreateIndex(..),
            )
            | Edit::Describe { .. } => self.deferred.push((edit, location)),
            _ => self.refuse(refusal, location),
        }
    }

    fn describe_routine(&mut self, edit: Edit, location: Location) {
        if edit.apply(&mut self.catalog, &location).is_err() {
            self.late_descriptions.push((edit, location));
        }
    }

    fn apply_deferred(&mut self) {
        for (edit, location) in std::mem::take(&mut self.late_descriptions) {
            edit.apply(&mut self.catalog, &location).ok();
        }
        for (edit, location) in std::mem::take(&mut self.deferred) {
            if let Err(refusal) = edit.apply(&mut self.catalog, &location) {
                self.refuse(refusal, location);
            }
        }
    }

    fn refuse(&mut self, refusal: Refusal, location: Location) {
        const REMEDY: &str = "add the script that creates it, or check the order of the scripts";
        let id = match refusal {
            Refusal::NoObject(_) | Refusal::NoColumn(..) => WarningId::MissingObject,
            Refusal::Redefined(..) => WarningId::ConflictingDefinition,
            Refusal::TooWide(_) => WarningId::Limit,
        };
        let message = match refusal {
            Refusal::NoObject(name) => {
                format!("passed over a change to {name}, which does not exist; {REMEDY}")
            }
            Refusal::NoColumn(table, column) => {
                format!("passed over a change to {table}.{column}, which does not exist; {REMEDY}")
            }
            Refusal::Redefined(name, difference) => {
                format!("{name} is defined in two different ways: {difference}; remove one of them")
            }
            Refusal::TooWide(name) => format!(
                "passed over the rest of {name}, which has more than the limit of {MAX_COLUMNS} \
                 columns; check its definition"
            ),
        };
        self.warn(Warning::at(id, location, message));
    }
}

impl Edit {
    fn apply(&self, catalog: &mut Catalog, location: &Location) -> Result<(), Refusal> {
        match self {
            Self::Define(definition) => catalog.apply(definition, location),
            Self::Rename { old, new, kind } => catalog.rename(old, new, kind.as_deref()),
            Self::Describe {
                object,
                column,
                property,
                value,
            } => {
                catalog
                    .get_mut(object)?
                    .set_property(column.as_deref(), property, value.as_deref())
            }
        }
    }

    /// Whether this changes which tables, columns or keys there are.
    fn reshapes(&self, catalog: &Catalog) -> bool {
        match self {
            Self::Define(Definition::AlterTable(
                _,
                Alteration::Other
                | Alteration::Enable { .. }
                | Alteration::EnableIndex(..)
                | Alteration::EnableTriggers(..),
            )) => false,
            Self::Define(Definition::CreateTable(name, _) | Definition::AlterTable(name, _)) => {
                !name.is_temporary()
            }
            Self::Define(Definition::Drop(ObjectKind::Table, names)) => names
                .iter()
                .any(|name| !name.is_temporary() && catalog.get(&name.object()).is_some()),
            Self::Define(Definition::Transfer(..)) | Self::Rename { .. } => true,
            _ => false,
        }
    }
}

/// Variables that had no value, and types that nothing defined.
fn loose_ends(catalog: &Catalog) -> Vec<Warning> {
    let is_variable = |text: &&String| {
        text.contains("$(")
            || text.contains("${")
            || text
                .split_once("{{")
                .is_some_and(|(_, rest)| rest.contains("}}"))
            || (text.len() > 2 && text.starts_with('$') && text.ends_with('$'))
    };
    let unset = catalog.objects().filter_map(|object| {
        let table = &object.table;
        let columns = table
            .columns
            .iter()
            .flat_map(|c| [&c.name].into_iter().chain(&c.sql_type));
        let text = [&table.name.schema, &table.name.name]
            .into_iter()
            .chain(columns)
            .find(is_variable)?;
        let message =
            format!("`{text}` has a variable with no value; set it with --var NAME=VALUE");
        Some(Warning::at(
            WarningId::UnsetVariable,
            object.location.clone(),
            message,
        ))
    });
    let untyped = catalog.untyped_columns().map(|(object, column, missing)| {
        let message = format!(
            "{}.{} has the type {missing}, which nothing defines; add the script that creates it",
            object.table.name, column.name
        );
        Warning::at(WarningId::MissingObject, object.location.clone(), message)
    });
    unset.chain(untyped).collect()
}
