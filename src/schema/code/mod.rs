//! The sources that are C#: migrations, and models from which a library makes its tables.
//!
//! Each library has one `Reader`. Migrations are run by `csharp::eval`, and give their statements
//! to the replay that scripts use.

mod classes;
mod ef_model;
mod migrations;
mod strings;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::paths::is_within;
use super::{Candidate, ReadOptions};
use crate::csharp::{Index, Scope, on_deep_stack};

pub struct Reader {
    /// A source of this kind has a C# file with one of these texts. Without one, nothing is parsed.
    pub marks: &'static [&'static str],
    /// Whether it reads entity classes, which any record of the real database outranks.
    pub is_model: bool,
    /// One candidate for each database. A source that is recognised and cannot be read is one with
    /// no tables, and an `unread-source` warning that says what to do instead.
    pub read: for<'i> fn(&Search<'i>) -> Result<Vec<Candidate<'i>>>,
}

pub const READERS: &[Reader] = &[
    ef_model::READER,
    classes::SQLSUGAR,
    classes::FREESQL,
    classes::XPO,
    classes::ORMLITE,
    migrations::ef6::READER,
    migrations::ef_core::READER,
    migrations::fluent_migrator::READER,
    migrations::migrator_net::READER,
    migrations::simple_migrations::READER,
    strings::READER,
    classes::NHIBERNATE,
];

#[derive(Clone, Copy)]
pub struct Search<'i> {
    /// The application, with its migrations.
    pub index: &'i Index,
    pub options: &'i ReadOptions,
    /// The file or folder in which to look. What a source there refers to may be anywhere.
    pub within: &'i Path,
}

impl<'i> Search<'i> {
    pub fn run(&self, readers: &[&Reader]) -> Result<Vec<Candidate<'i>>> {
        let read = |reader: &&Reader| (reader.read)(self);
        let found: Result<Vec<_>> = on_deep_stack(|| readers.par_iter().map(read).collect());
        Ok(found?.into_iter().flatten().collect())
    }

    /// Whether this code is in the file or folder that is searched.
    pub fn covers(&self, scope: Scope) -> bool {
        is_within(self.index.path(scope), self.within)
    }
}
