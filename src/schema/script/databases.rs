//! The databases that scripts visit, of which one is read.
//!
//! Two names in one script are two databases. From script to script, one database often goes by
//! several names, since each author's copy had its own.

use std::cmp::Reverse;
use std::mem;

use super::{Edit, Replay};
use crate::model::{Location, ObjectName, Warning, WarningId, is_among, same_name, words};
use crate::schema::catalog::Catalog;
use crate::schema::finish::is_system_database;
use crate::tsql::ast::{Definition, Statement};
use crate::tsql::{Name, Outline, Parser};

/// sqlcmd's name for the database that a session starts in.
pub const DATABASE_VARIABLE: &str = "SQLCMDDBNAME";
/// Further databases are merged into the last.
const MAX_DATABASES: usize = 100;
/// What tells one copy of a database from another.
const COPY_WORDS: &str = "db database dev development test testing qa uat stage staging prod \
    production live local new old copy v";

#[derive(Clone)]
pub(super) struct Databases {
    /// Each script starts in the first, which is the one that is read.
    all: Vec<Database>,
    pub current: usize,
    created: Vec<Created>,
    /// The user has named the first.
    is_chosen: bool,
}

#[derive(Clone, Default)]
struct Database {
    names: Vec<String>,
    /// Empty while this is the current one, whose state the `Replay` holds.
    parked: State,
    /// The script that is running has called it by name.
    is_named_here: bool,
}

#[derive(Clone)]
struct Created {
    name: String,
    is_case_sensitive: bool,
    /// The running script created it after making tables in the first database, so it is not
    /// another name for that one.
    is_apart: bool,
}

#[derive(Clone, Default)]
pub(super) struct State {
    catalog: Catalog,
    deferred: Vec<(Edit, Location)>,
    missed: Vec<ObjectName>,
}

impl Default for Databases {
    fn default() -> Self {
        Self::starting_in(Vec::new())
    }
}

impl Databases {
    pub fn starting_in(names: Vec<String>) -> Self {
        let first = Database {
            names,
            ..Database::default()
        };
        Self {
            all: vec![first],
            current: 0,
            created: Vec::new(),
            is_chosen: false,
        }
    }

    pub fn choose(&mut self, name: &str) {
        if !self.is_chosen && self.all[0].is_unnamed() {
            self.all[0].names.push(name.to_owned());
        }
        self.is_chosen = true;
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|database| database.is(name))
    }

    fn created(&self, name: &str) -> Option<&Created> {
        self.created.iter().find(|own| same_name(&own.name, name))
    }

    fn add(&mut self) -> usize {
        if self.all.len() < MAX_DATABASES {
            self.all.push(Database::default());
        }
        self.all.len() - 1
    }
}

impl Database {
    fn is(&self, name: &str) -> bool {
        self.names.iter().any(|own| same_name(own, name))
    }

    fn is_unnamed(&self) -> bool {
        self.names.iter().all(|name| is_system_database(name))
    }
}

/// Whether the names may be those of one database, as `Shop` and `Shop_Dev` are.
pub fn may_be_copies(first: &str, second: &str) -> bool {
    let is_variable = |name: &str| name.contains(['$', '{', '%', '<']);
    let stem = |name: &str| {
        let mut own = words(name);
        own.retain(|word| !is_among(COPY_WORDS, word));
        own.concat()
    };
    is_variable(first) || is_variable(second) || stem(first) == stem(second)
}

impl Replay {
    pub(super) fn switch(&mut self, to: usize) {
        for at in [self.databases.current, to] {
            let parked = &mut self.databases.all[at].parked;
            mem::swap(&mut self.catalog, &mut parked.catalog);
            mem::swap(&mut self.deferred, &mut parked.deferred);
            mem::swap(&mut self.missed, &mut parked.missed);
        }
        self.databases.current = to;
    }

    fn catalog_of(&self, at: usize) -> &Catalog {
        match at == self.databases.current {
            true => &self.catalog,
            false => &self.databases.all[at].parked.catalog,
        }
    }

    /// `rest` is what follows the `USE`.
    pub(super) fn use_database(&mut self, name: &str, rest: Parser) {
        let known = self.databases.find(name);
        let is_settled = |at: &usize| *at == 0 || self.catalog_of(*at).objects().next().is_some();
        let at = (known.filter(is_settled))
            .or_else(|| self.known_otherwise(name, rest))
            .or(known)
            .unwrap_or_else(|| self.databases.add());
        self.name(at, name);
        self.switch(at);
    }

    /// The database that earlier scripts made under another name, or under none.
    fn known_otherwise(&self, name: &str, rest: Parser) -> Option<usize> {
        let (all, created) = (&self.databases.all, self.databases.created(name));
        let is_own = !is_system_database(name);
        if is_own && all[0].is_unnamed() && !created.is_some_and(|own| own.is_apart) {
            return Some(0);
        }
        let mut earlier = Vec::from_iter(0..all.len());
        earlier.retain(|&at| !all[at].is_named_here && self.catalog_of(at).has_tables());
        let outline = Outline::of_stretch(Some(rest).filter(|_| !earlier.is_empty())?);
        let supplies = |at: &usize| outline.needs().any(|table| self.catalog_of(*at).has(table));
        let is_copy = |at: &usize| {
            is_own && created.is_none() && all[*at].names.iter().any(|own| may_be_copies(own, name))
        };
        let mut earlier = earlier.into_iter();
        earlier.clone().find(supplies).or(earlier.find(is_copy))
    }

    fn name(&mut self, at: usize, name: &str) {
        if !self.databases.all[at].is(name) {
            for other in &mut self.databases.all {
                other.names.retain(|own| !same_name(own, name));
            }
            self.databases.all[at].names.push(name.to_owned());
            if self
                .databases
                .created(name)
                .is_some_and(|own| own.is_case_sensitive)
            {
                self.within(at, |replay| replay.catalog.set_case_sensitive(true));
            }
        }
        self.databases.all[at].is_named_here = true;
    }

    fn within(&mut self, at: usize, action: impl FnOnce(&mut Self)) {
        let current = self.databases.current;
        self.switch(at);
        action(self);
        self.switch(current);
    }

    /// The database that a name with three parts leads to. `rest` is what follows its statement.
    pub(super) fn database_of(
        &mut self,
        name: &Name,
        is_whole: bool,
        rest: Parser,
    ) -> Option<usize> {
        let database = name.database.as_deref().filter(|_| !name.is_temporary())?;
        let full = match &name.server {
            Some(server) => format!("{server}.{database}"),
            None => database.to_owned(),
        };
        if let Some(at) = self.databases.find(&full) {
            return Some(at);
        }
        // Some tools write the database into every name, and never say `USE`.
        let first = self.catalog_of(0);
        let would_stay_empty = || !first.has_tables() && !creates_a_table_here(rest);
        let is_first = self.databases.all[0].is_unnamed()
            && name.server.is_none()
            && !is_system_database(database)
            && (!is_whole || would_stay_empty());
        if is_first && !is_whole {
            return Some(0);
        }
        let at = if is_first { 0 } else { self.databases.add() };
        self.name(at, &full);
        Some(at)
    }

    pub(super) fn create_database(&mut self, name: String, collation: Option<&str>) {
        self.databases
            .created
            .retain(|own| !same_name(&own.name, &name));
        if self.databases.created.len() < MAX_DATABASES {
            self.databases.created.push(Created {
                name: name.clone(),
                is_case_sensitive: false,
                is_apart: self.changes > self.changes_before && self.catalog_of(0).has_tables(),
            });
        }
        collation.inspect(|collation| self.collate(&name, collation));
    }

    pub(super) fn collate(&mut self, database: &str, collation: &str) {
        let is_sensitive = crate::tsql::is_case_sensitive(collation);
        let created = self.databases.created.iter_mut();
        for own in created.filter(|own| same_name(&own.name, database)) {
            own.is_case_sensitive = is_sensitive;
        }
        self.alter_database(database, |catalog| catalog.set_case_sensitive(is_sensitive));
    }

    /// Changes an option of that database. One that nothing has used yet may be the first.
    pub(super) fn alter_database(&mut self, name: &str, change: impl FnOnce(&mut Catalog)) {
        let may_be_first = !is_system_database(name)
            && (self.databases.all[0].names.iter())
                .all(|own| is_system_database(own) || may_be_copies(own, name));
        let at = match same_name(name, "CURRENT") {
            true => Some(self.databases.current),
            false => self.databases.find(name).or(may_be_first.then_some(0)),
        };
        if let Some(at) = at {
            self.within(at, |replay| change(&mut replay.catalog));
        }
    }

    /// The database with the most tables becomes the first, where the next script starts.
    pub fn end_session(&mut self) {
        for at in (0..self.databases.all.len()).rev() {
            self.switch(at);
            self.catalog.remove_temporary();
            self.databases.all[at].is_named_here = false;
        }
        (self.databases.created.iter_mut()).for_each(|own| own.is_apart = false);
        if self.databases.is_chosen || self.databases.all.len() == 1 {
            return;
        }
        let size = |at: &usize| (self.catalog_of(*at).tables().count(), Reverse(*at));
        let largest = (0..self.databases.all.len())
            .max_by_key(size)
            .unwrap_or_default();
        self.switch(largest);
        self.databases.all.swap(0, largest);
        self.databases.current = 0;
    }

    pub(super) fn copy_states(&self) -> Vec<State> {
        let mut states = Vec::from_iter(self.databases.all.iter().map(|own| own.parked.clone()));
        states[self.databases.current] = State {
            catalog: self.catalog.clone(),
            deferred: self.deferred.clone(),
            missed: self.missed.clone(),
        };
        states
    }

    pub(super) fn restore_states(&mut self, states: Vec<State>) {
        let mut states = states.into_iter();
        for database in &mut self.databases.all {
            database.parked = states.next().unwrap_or_default();
        }
        let current = mem::take(&mut self.databases.all[self.databases.current].parked);
        (self.catalog, self.deferred, self.missed) =
            (current.catalog, current.deferred, current.missed);
    }

    /// The databases that have tables, by the name that chooses each.
    pub fn filled_databases(&self) -> Vec<String> {
        let all = self.databases.all.iter().enumerate();
        let filled = all.filter(|(at, _)| self.catalog_of(*at).has_tables());
        filled
            .filter_map(|(_, own)| own.names.last().cloned())
            .collect()
    }

    /// Names the database that is read, and reports the others.
    pub(super) fn finish_databases(&mut self) {
        let Databases {
            all,
            created,
            is_chosen,
            ..
        } = &self.databases;
        let mut names = all[0].names.clone();
        if all[0].is_unnamed() {
            let unused = created
                .iter()
                .filter(|own| self.databases.find(&own.name).is_none());
            names.extend(unused.map(|own| own.name.clone()));
        }
        let counted = |name: &str, catalog: &Catalog| match catalog.tables().count() {
            1 => format!("{name} (1 table)"),
            count => format!("{name} ({count} tables)"),
        };
        let others = all[1..]
            .iter()
            .filter(|own| own.parked.catalog.has_tables());
        let name = |own: &Database| {
            own.names
                .first()
                .map_or("the default one", |name| name)
                .to_owned()
        };
        let listed = others
            .clone()
            .map(|own| counted(&name(own), &own.parked.catalog));
        let first = others
            .clone()
            .flat_map(|own| own.parked.catalog.tables())
            .next();
        let warning = first.filter(|_| !is_chosen || !self.catalog.has_tables()).map(|table| {
            let message = format!(
                "the scripts make tables in several databases: read {}, and passed over {}; choose \
                 one with --var {DATABASE_VARIABLE}=NAME",
                counted(&name(&all[0]), &self.catalog),
                Vec::from_iter(listed).join(", ")
            );
            Warning::at(WarningId::UnreadSource, table.location.clone(), message)
        });
        self.catalog.databases.extend(names);
        warning.into_iter().for_each(|warning| self.warn(warning));
    }
}

/// The object that a statement acts on, and whether it creates or drops a whole table.
pub(super) fn subject(statement: &Statement) -> Option<(&Name, bool)> {
    Some(match statement {
        Statement::Define(Definition::CreateTable(name, _)) => (name, true),
        Statement::Define(Definition::Drop(_, names)) => (names.first()?, true),
        Statement::Define(Definition::AlterTable(name, _) | Definition::CreateIndex(name, _)) => {
            (name, false)
        }
        Statement::Define(Definition::DropIndexes(indexes)) => (&indexes.first()?.0, false),
        Statement::Select(query) => (query.branches[0].into.as_ref()?, true),
        Statement::Change(change) => (&change.target, false),
        Statement::Execute(execute) => (&execute.procedure, false),
        Statement::Reseed(name) => (name, false),
        _ => return None,
    })
}

fn creates_a_table_here(mut rest: Parser) -> bool {
    std::iter::from_fn(|| rest.next_statement()).any(|(_, statement)| {
        matches!(statement, Statement::Define(Definition::CreateTable(name, _))
            if name.database.is_none() && !name.is_temporary())
    })
}
