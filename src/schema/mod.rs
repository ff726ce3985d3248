//! Reads each kind of source into one `Schema`.
//!
//! Every source gives a `Draft`; the drafts are merged; and `finish` makes the result the same
//! whichever source it came from. Scripts and dacpacs get there through a `Catalog`.

mod catalog;
mod draft;
mod files;
mod finish;
mod live;
pub mod snapshot;
mod source;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

pub use draft::{Draft, ModuleText};
pub use source::Source;

use crate::model::{Schema, Warning};
use crate::sources::Encoding;

#[derive(Debug, Clone)]
pub struct ReadOptions {
    /// The encoding of files that have no byte order mark.
    pub encoding: &'static Encoding,
    /// Values for `$(Name)` in scripts.
    pub variables: BTreeMap<String, String>,
    /// Patterns of the tables to keep. None keeps all.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            encoding: encoding_rs::UTF_8,
            variables: BTreeMap::new(),
            include: Vec::new(),
            exclude: Vec::new(),
        }
    }
}

pub fn read(
    sources: &[Source],
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Schema> {
    let selection = finish::Selection::new(&options.include, &options.exclude)?;
    let mut merged = Draft::default();
    for source in sources {
        let draft = read_source(source, options, warnings)?;
        for (table, difference) in merged.merge(draft) {
            warnings.push(Warning::new(format!(
                "{table} is defined differently in {source} and an earlier source, which is kept: \
                 {difference}; bring them into line, or give only one"
            )));
        }
    }
    let mut schema = finish::finish(merged, warnings);
    let names: Vec<String> = sources.iter().map(Source::to_string).collect();
    ensure!(
        !schema.tables.is_empty(),
        "no tables found in {}; give --schema a script or folder with CREATE TABLE statements, a \
         .sqlproj, a .dacpac, an EF Core model snapshot or a connection string",
        names.join(", ")
    );
    selection.apply(&mut schema, warnings);
    ensure!(
        !schema.tables.is_empty(),
        "no table is left after --include and --exclude; check their patterns"
    );
    Ok(schema)
}

fn read_source(
    source: &Source,
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Draft> {
    match source {
        Source::Path(path) if snapshot::is_snapshot_name(path) => Ok(snapshot::read(path)?.into()),
        Source::Path(path) => files::read(path, options, warnings),
        _ => live::read(&source.server()?.context("no server is named")?, warnings),
    }
}
