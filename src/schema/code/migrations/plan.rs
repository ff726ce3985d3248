//! The steps of one migration, which are collected while it runs and made afterwards.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::change::Change;
use super::resources::Resources;
use super::rows::{Rows, quoted};
use crate::csharp::{Index, Scope, TypeId};
use crate::model::{Location, ObjectName, Warning, WarningId};
use crate::schema::ReadOptions;
use crate::schema::catalog::Catalog;
use crate::schema::script::{Replay, Script};
use crate::tsql::holes::HOLE;

const REMEDY: &str = "read the schema from the database or a dacpac";
/// How many tables a warning lists.
const MAX_NAMED: usize = 8;

pub struct Plan<'i> {
    /// The database as the earlier migrations left it.
    pub replay: Replay,
    pub resources: Resources<'i>,
    index: &'i Index,
    options: &'i ReadOptions,
    steps: Vec<(Origin, Action)>,
    origins: usize,
}

/// Where a step starts, which also gives it its turn.
#[derive(Clone)]
pub struct Origin {
    turn: usize,
    location: Location,
    /// False under a condition that could not be decided.
    pub certain: bool,
}

#[expect(clippy::large_enum_variant, reason = "most actions are changes")]
pub enum Action {
    Change(ObjectName, Change),
    Sql(String),
    /// `None` stands for a part that is not known.
    PartOfSql(Vec<Option<String>>),
    /// With the values of its variables.
    Script(PathBuf, Vec<(String, String)>),
    Warn(WarningId, String),
}

impl<'i> Plan<'i> {
    pub fn new(index: &'i Index, options: &'i ReadOptions, start: Catalog) -> Self {
        Self {
            replay: Replay::new(start),
            resources: Resources::new(index, options),
            index,
            options,
            steps: Vec::new(),
            origins: 0,
        }
    }

    pub fn origin(&mut self, location: Location, certain: bool) -> Origin {
        self.origins += 1;
        Origin {
            turn: self.origins,
            location,
            certain,
        }
    }

    /// For what concerns a whole migration.
    pub fn origin_of(&mut self, class: TypeId) -> Origin {
        self.origin(self.index.location(self.index[class].sites[0]), true)
    }

    pub fn add(&mut self, origin: &Origin, action: Action) {
        self.steps.push((origin.clone(), action));
    }

    pub fn change(&mut self, origin: &Origin, table: &ObjectName, change: Change) {
        self.add(origin, Action::Change(table.clone(), change));
    }

    /// `what` was passed over. With no table, it may have changed any.
    pub fn doubt(&mut self, origin: &Origin, table: Option<ObjectName>, what: impl AsRef<str>) {
        let tables = table.map_or("any table".to_owned(), |table| table.to_string());
        let message = format!(
            "passed over {}, so {tables} may be wrong; add the code that it needs to --code, or \
             {REMEDY}",
            what.as_ref()
        );
        self.add(origin, Action::Warn(WarningId::UnreadMigration, message));
    }

    /// Runs the file or embedded resource that code in this scope names.
    pub fn script(
        &mut self,
        origin: &Origin,
        scope: Scope,
        name: Option<String>,
        variables: Vec<(String, String)>,
    ) {
        let Some(name) = name else {
            return self.doubt(
                origin,
                None,
                "a script whose name is known only at run time",
            );
        };
        let action = match self.resources.find(scope, &name) {
            Ok(path) => Action::Script(path, variables),
            Err(cause) => Action::Warn(
                WarningId::UnreadableFile,
                format!(
                    "passed over the script {name}, since {cause}, so any table may be wrong; \
                     give its full name, or {REMEDY}"
                ),
            ),
        };
        self.add(origin, action);
    }

    pub fn apply(&mut self) {
        let mut steps = std::mem::take(&mut self.steps);
        steps.sort_by_key(|(origin, _)| origin.turn);
        let (mut assumed, mut first) = (BTreeSet::new(), None);
        for (origin, action) in steps {
            if let Action::Change(table, change) = &action
                && !origin.certain
            {
                if change.is_made(table, &self.replay.catalog) {
                    continue;
                }
                if change.reshapes() {
                    assumed.insert(table.to_string());
                    first.get_or_insert_with(|| origin.location.clone());
                }
            }
            self.perform(origin, action);
        }
        self.replay.end_session();
        if let Some(location) = first {
            let mut tables = Vec::from_iter(assumed);
            if tables.len() > MAX_NAMED + 1 {
                let more = tables.drain(MAX_NAMED..).count();
                tables[MAX_NAMED - 1] += &format!(" and {more} more tables");
            }
            let message = format!(
                "cannot tell whether this migration's changes to {} run, and took it that they \
                 do; if they do not, {REMEDY}",
                tables.join(", ")
            );
            (self.replay).warn(Warning::at(WarningId::AssumedChange, location, message));
        }
    }

    fn perform(&mut self, origin: Origin, action: Action) {
        let (replay, location, certain) = (&mut self.replay, origin.location, origin.certain);
        match action {
            Action::Change(table, Change::Rows(rows)) => {
                let rows = if certain { rows } else { Rows::Unknown };
                replay.run_text(&rows.sql(&table), location, true);
            }
            Action::Change(table, change) => {
                for column in change.columns().iter().filter(|own| own.is_untyped()) {
                    let message = format!(
                        "cannot work out the type of {table}.{}, and left it out; write it with \
                         constants, or {REMEDY}",
                        column.name
                    );
                    let id = WarningId::UnreadMigration;
                    replay.warn(Warning::at(id, location.clone(), message));
                }
                for edit in change.edits(&table, &replay.catalog) {
                    replay.edit(edit, location.clone());
                }
            }
            Action::Sql(text) => replay.run_text(&text, location, certain),
            Action::PartOfSql(parts) => {
                let part = |part: &Option<String>| part.as_deref().map_or(HOLE.into(), quoted);
                let parts = Vec::from_iter(parts.iter().map(part));
                replay.run_text(&format!("EXEC ({})", parts.join(" + ")), location, certain);
            }
            Action::Script(path, variables) => {
                let (mut options, mut warnings) = (self.options.clone(), Vec::new());
                options.variables.extend(variables);
                match Script::load(&path, &options, &mut warnings) {
                    Ok(script) if certain => replay.run(&script),
                    Ok(script) => replay.run_text(&script.text, location, certain),
                    Err(error) => {
                        let message = format!("passed over a script: {error:#}");
                        warnings.push(Warning::at(WarningId::UnreadableFile, location, message));
                    }
                }
                warnings.into_iter().for_each(|own| replay.warn(own));
            }
            Action::Warn(id, message) => replay.warn(Warning::at(id, location, message)),
        }
    }
}
