//! The sources that are C#: migrations, and models from which a library makes its tables.
//!
//! Each library has one `Reader`. Migrations are run by `csharp::eval`, and give their statements
//! to the replay that scripts use.

mod classes;
mod ef_model;
mod migrations;
mod strings;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::{Candidate, ReadOptions};
use crate::csharp::{Index, Scope, on_deep_stack};
use crate::sources::real_path;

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

pub fn is_within(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| real_path(path).ok();
    path.starts_with(folder)
        || (real(path).zip(real(folder))).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// The deepest folder that holds all of these files.
pub fn common_folder<'p>(files: impl IntoIterator<Item = &'p Path>) -> PathBuf {
    let mut files = files.into_iter();
    let mut folder = files.next().and_then(Path::parent).unwrap_or(Path::new(""));
    for file in files {
        let mut above = folder.ancestors();
        folder = (above.find(|above| file.starts_with(above))).unwrap_or(Path::new(""));
    }
    match folder.as_os_str().is_empty() {
        true => PathBuf::from("."),
        false => folder.to_owned(),
    }
}
