//! Reads each kind of source into one `Schema`.
//!
//! Every source gives a `Draft`; the drafts are merged; and `finish` makes the result the same
//! whichever source it came from. Scripts and dacpacs get there through a `Catalog`.

mod candidate;
mod catalog;
mod choice;
mod code;
mod designer;
mod draft;
mod ef_snapshot;
mod files;
mod finish;
mod live;
mod local;
mod normal;
mod paths;
mod script;
pub mod snapshot;
mod source;
#[cfg(test)]
mod tests;
mod unread;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

pub use candidate::{Candidate, Kind, Nature};
pub use choice::{Evidence, Fit, Other, choose, is_aside};
pub use designer::is_designed;
pub use draft::{Draft, ModuleText};
pub use ef_snapshot::mapped_classes;
pub use files::{is_package, is_project, list as list_files};
pub use finish::{LeftOut, MAX_VIEW_DEPTH, Selection, wildcards, withhold_from_views};
pub use local::{in_code, of_paths};
pub use paths::{has_extension, relative as relative_path};
pub use source::Source;
pub use unread::{head, unread_sources};

/// What it takes to sort loose scripts into sources.
pub mod scripts {
    pub use super::files::dnn::is_dnn_script;
    pub use super::files::loose::{is_script, of_other_engine, outline};
    pub use super::files::of_database;
    pub use super::files::order::{
        Stage, forward_only, is_numbered, is_tool_folder, is_tool_part, is_versioned, version_key,
    };
    pub use super::files::undoing::is_named_undoing;
    pub use super::finish::is_system_database;
    pub use super::script::{DATABASE_VARIABLE, may_be_copies};
}

use crate::csharp::Index;
use crate::model::{Location, Origin, Origins, Schema, Warning, WarningId};
use crate::sources::Encodings;

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub encodings: Encodings,
    /// The application's folders, which a source in C# may refer to.
    pub code: Vec<PathBuf>,
    /// Values for `$(Name)` in scripts.
    pub variables: BTreeMap<String, String>,
    /// Patterns of the tables to keep. None keeps all.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Procedures are described, as functions are.
    pub procedures: bool,
    /// Long scripts that hold only rows need not run, since only the tables are wanted.
    pub skips_data: bool,
}

/// A schema, with what only messages and notes need to know of it.
pub struct Traced {
    pub schema: Schema,
    pub origins: Origins,
    pub left_out: LeftOut,
    /// The views, functions and procedures, where their source has their text.
    pub modules: Vec<ModuleText>,
}

#[cfg(test)]
pub fn read(
    sources: &[Source],
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Schema> {
    Ok(read_traced(sources, options, None, warnings)?.schema)
}

pub fn read_traced(
    sources: &[Source],
    options: &ReadOptions,
    application: Option<&Index>,
    warnings: &mut Vec<Warning>,
) -> Result<Traced> {
    let selection = Selection::new(&options.include, &options.exclude)?;
    let mut merged = Draft {
        lists_procedures: options.procedures,
        ..Draft::default()
    };
    for (source, mut draft) in read_drafts(sources, options, application, warnings)? {
        if let Source::Path(path) = source {
            let origin = || Origin {
                definition: Some(Location::file(path.as_path())),
                rows: None,
            };
            for table in &draft.tables {
                draft
                    .origins
                    .entry(table.name.clone())
                    .or_insert_with(origin);
            }
        }
        for (table, difference) in merged.merge(draft) {
            warnings.push(Warning::new(WarningId::ConflictingDefinition, format!(
                "{table} is defined differently in {source} and an earlier source, which is kept: \
                 {difference}; bring them into line, or give only one"
            )));
        }
    }
    let origins = std::mem::take(&mut merged.origins);
    let modules = [
        &merged.view_texts[..],
        &merged.function_texts,
        &merged.procedure_texts,
    ]
    .concat();
    let mut schema = finish::finish(merged, warnings);
    let names: Vec<String> = sources.iter().map(Source::to_string).collect();
    let mut passed_over = warnings
        .iter()
        .filter(|own| own.id == WarningId::UnreadSource);
    if let Some(why) = passed_over.next_back().filter(|_| schema.tables.is_empty()) {
        bail!("no tables found in {}: {why}", names.join(", "));
    }
    ensure!(
        !schema.tables.is_empty(),
        "no tables found in {}; give --schema a script or folder with CREATE TABLE statements, a \
         .sqlproj, a .dacpac, migrations, a model in C# or a connection string, or let \
         `schemagloss init` find the source",
        names.join(", ")
    );
    let left_out = selection.apply(&mut schema, warnings);
    ensure!(
        !schema.tables.is_empty(),
        "no table is left after --include and --exclude; check their patterns"
    );
    Ok(Traced {
        schema,
        origins,
        left_out,
        modules,
    })
}

/// Runs a script that is in no file.
#[cfg(any(test, fuzzing))]
pub fn read_script_text(text: &str) -> Schema {
    let script = script::Script::from_text(text.to_owned(), std::path::Path::new("a.sql"));
    let mut replay = script::Replay::default();
    replay.run(&script);
    finish::finish(replay.finish(&mut Vec::new()).into(), &mut Vec::new())
}

fn read_drafts<'a>(
    sources: &'a [Source],
    options: &ReadOptions,
    application: Option<&Index>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<(&'a Source, Draft)>> {
    let code = local::Code::new(options, application, sources);
    let mut parts: Vec<(&Source, Candidate)> = Vec::new();
    for source in sources {
        let found = match source {
            Source::Path(path) => local::read(path, &code, !parts.is_empty(), warnings)?,
            _ => {
                let draft = live::read(&source.server()?.context("no server is named")?, warnings)?;
                vec![Candidate::of_server(draft)]
            }
        };
        for later in found {
            // Statements stand alone, unless they change the tables of an earlier source or are
            // the next of several scripts.
            let supplier = parts
                .iter()
                .rposition(|(_, part)| part.supplies(&later) > 0);
            let previous = parts
                .len()
                .checked_sub(1)
                .filter(|&at| parts[at].1.leads_on_to(&later));
            match supplier.or(previous).map(|at| &mut parts[at].1) {
                Some(part) => *part = part.followed_by(&later)?,
                None => parts.push((source, later)),
            }
        }
    }
    let draft = |(source, mut candidate): (_, Candidate)| {
        warnings.append(&mut candidate.warnings);
        (source, candidate.part.into())
    };
    let drafts = parts.into_iter().map(draft).collect();
    warnings.extend(code.take_warnings());
    Ok(drafts)
}
