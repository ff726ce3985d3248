//! One reading of a database, which may have rivals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Draft;
use super::catalog::Catalog;
use super::finish::is_bookkeeping;
use super::script::{Replay, may_be_copies};
use crate::model::{Location, ObjectName, Table, TableKind, Warning};
use crate::tsql::ast::ObjectKind;

pub struct Candidate<'i> {
    /// What `--schema` needs to give it again.
    pub paths: Vec<PathBuf>,
    pub kind: Kind,
    /// The simple name of the Entity Framework context that it belongs to.
    pub context: Option<String>,
    /// The database that it was asked for, of several that its scripts fill.
    pub database: Option<String>,
    /// The names of those that its scripts fill, its own first.
    pub databases: Vec<String>,
    pub warnings: Vec<Warning>,
    pub(super) part: Part,
    /// The tables that it changes and never creates.
    pub(super) missed: Vec<ObjectName>,
    /// The files that its statements or its tables stand in.
    pub(super) files: BTreeSet<Arc<Path>>,
    steps: Option<Steps<'i>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    /// Follows "from", as in "from EF6 migrations".
    pub label: &'static str,
    pub nature: Nature,
}

/// The most trustworthy first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// Read from the server.
    Pulled,
    Project,
    Migrations,
    Scripts,
    /// Made from another source, which may have more.
    Derived,
    /// Classes from which the application creates its tables.
    CreatingModel,
    /// Classes that map tables which something else may have made.
    Model,
}

/// What the source gave: stated tables, or a catalog that later statements can still change.
pub(super) enum Part {
    Draft(Box<Draft>),
    Catalog(Box<Catalog>),
}

/// Runs its statements on a database that starts as this catalog.
type Steps<'i> = Box<dyn Fn(&Catalog) -> Result<Replay> + Send + Sync + 'i>;

impl<'i> Candidate<'i> {
    /// A source that states its tables.
    pub(super) fn of_tables(path: &Path, kind: Kind, draft: Draft, warnings: Vec<Warning>) -> Self {
        Self {
            paths: vec![path.to_owned()],
            kind,
            context: None,
            database: None,
            databases: Vec::new(),
            warnings,
            part: Part::Draft(draft.into()),
            missed: Vec::new(),
            files: BTreeSet::from([path.into()]),
            steps: None,
        }
    }

    pub(super) fn of_server(draft: Draft) -> Self {
        let kind = Kind {
            label: "a server",
            nature: Nature::Pulled,
        };
        Self::of_tables(Path::new(""), kind, draft, Vec::new())
    }

    /// A source of statements. They run at once on an empty database, and again if they turn out
    /// to continue another source.
    pub(super) fn of_steps(
        path: &Path,
        kind: Kind,
        steps: impl Fn(&Catalog) -> Result<Replay> + Send + Sync + 'i,
    ) -> Result<Self> {
        let mut candidate =
            Self::of_replay(vec![path.to_owned()], kind, steps(&Catalog::default())?);
        candidate.steps = Some(Box::new(steps));
        Ok(candidate)
    }

    fn of_replay(paths: Vec<PathBuf>, kind: Kind, mut replay: Replay) -> Self {
        let (mut missed, files) = (
            std::mem::take(&mut replay.missed),
            std::mem::take(&mut replay.files),
        );
        let (databases, mut warnings) = (replay.filled_databases(), Vec::new());
        let catalog = replay.finish(&mut warnings);
        missed.retain(|name| catalog.get(name).is_none());
        missed.sort();
        missed.dedup();
        Self {
            paths,
            kind,
            context: None,
            database: None,
            databases,
            warnings,
            part: Part::Catalog(catalog.into()),
            missed,
            files,
            steps: None,
        }
    }

    /// How many of the tables that the later one changes, and lacks, are here.
    pub(super) fn supplies(&self, later: &Self) -> usize {
        let has = |name: &&ObjectName| match &self.part {
            Part::Catalog(catalog) => catalog.get(name).is_some(),
            // Of the sources that state their tables, only an EF Core model snapshot can be
            // continued, and only by migrations.
            Part::Draft(draft) => {
                [self, later]
                    .iter()
                    .all(|own| own.kind.nature == Nature::Migrations)
                    && draft.tables.iter().any(|table| table.name.matches(name))
            }
        };
        let missed = later.missed.iter().filter(|_| later.steps.is_some());
        missed.filter(has).count()
    }

    /// Whether both are scripts of one database, with no table in common.
    pub(super) fn leads_on_to(&self, later: &Self) -> bool {
        let mut names = self.databases.iter().zip(&later.databases);
        [self, later]
            .iter()
            .all(|own| own.kind.nature == Nature::Scripts)
            && matches!(self.part, Part::Catalog(_))
            && later.steps.is_some()
            && names.all(|(own, other)| may_be_copies(own, other))
            && !self.overlaps(later)
    }

    /// Whether the statements of both create some table.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (Part::Catalog(own), Part::Catalog(other)) = (&self.part, &other.part) else {
            return false;
        };
        own.tables()
            .any(|object| other.get(&object.table.name).is_some())
    }

    /// The database after both. The later has to be statements.
    pub(super) fn followed_by(&self, later: &Self) -> Result<Self> {
        let Some(steps) = &later.steps else {
            bail!("{} cannot follow {}", later.kind.label, self.kind.label);
        };
        let replay = match &self.part {
            Part::Catalog(catalog) => steps(catalog)?,
            Part::Draft(draft) => {
                steps(&Catalog::of_draft(draft, &Location::file(&*self.paths[0])))?
            }
        };
        let paths = [&self.paths[..], &later.paths].concat();
        let mut both = Self::of_replay(paths, later.kind, replay);
        both.context = later.context.clone().or(self.context.clone());
        both.database = self.database.clone().or(later.database.clone());
        both.warnings.retain(|own| !self.warnings.contains(own));
        both.warnings.splice(..0, self.warnings.iter().cloned());
        both.files.extend(self.files.iter().cloned());
        Ok(both)
    }

    /// Whether all of the other's statements run as a part of this one.
    pub(super) fn runs(&self, other: &Self) -> bool {
        !other.files.is_empty() && other.files.is_subset(&self.files)
    }

    pub fn table_count(&self) -> usize {
        let tables = self.tables().filter(|table| table.kind == TableKind::Table);
        BTreeSet::from_iter(tables.map(|table| table.name.folded())).len()
    }

    /// Whether it defines or changes anything.
    pub fn has_statements(&self) -> bool {
        use ObjectKind::{Function, Procedure, Synonym, View};
        let has_modules = match &self.part {
            Part::Draft(draft) => !draft.procedures.is_empty() || !draft.synonyms.is_empty(),
            Part::Catalog(catalog) => (catalog.objects())
                .any(|object| matches!(object.kind, Procedure | View | Synonym | Function)),
        };
        has_modules || !self.missed.is_empty() || self.tables().next().is_some()
    }

    /// Without those in which a migration tool keeps its own records.
    fn tables(&self) -> impl Iterator<Item = &Table> {
        let all: Box<dyn Iterator<Item = &Table>> = match &self.part {
            Part::Draft(draft) => Box::new(draft.tables.iter()),
            Part::Catalog(catalog) => Box::new(catalog.tables().map(|object| &object.table)),
        };
        all.filter(|table| !is_bookkeeping(table))
    }

    pub fn is_model(&self) -> bool {
        self.kind.nature >= Nature::CreatingModel
    }
}

impl From<Part> for Draft {
    fn from(part: Part) -> Self {
        match part {
            Part::Draft(draft) => *draft,
            Part::Catalog(catalog) => (*catalog).into(),
        }
    }
}
