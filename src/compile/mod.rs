//! The order of the steps from settings to the finished model.

mod exported;
#[cfg(test)]
mod real_server;
mod secrets;
#[cfg(test)]
pub mod staged;

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, bail};

use crate::bind;
use crate::config::{CodeSettings, SourceSettings};
use crate::csharp::{Index, give_back_memory, on_deep_stack};
use crate::flow::Library;
use crate::model::EnumDefinition;
use crate::model::{Location, Model, ProfileFit, Reasoning, Schema, Warning};
use crate::notes::{Entry, Notes, QueryNote};
use crate::profile::Profile;
use crate::schema::{self, ReadOptions, Source, Traced};
use crate::sources::{self, CodeOptions};

pub struct Compilation {
    pub model: Model,
    pub reasoning: Reasoning,
    pub profile: Option<ProfileFit>,
    pub inputs: Inputs,
    /// The saved queries as written, which only a finished model can check.
    pub queries: Vec<Entry<QueryNote>>,
}

/// What was read, for the summary.
pub struct Inputs {
    pub code_folders: Vec<PathBuf>,
    pub code_files: usize,
    /// Without passwords.
    pub schema_sources: Vec<String>,
    pub warning_count: usize,
}

#[derive(Clone, Copy)]
pub enum Step {
    Code,
    Schema {
        code_files: usize,
    },
    Meanings,
    /// What is left takes less memory.
    Finishing,
}

/// `progress` is told of each step as it starts.
pub fn compile(
    settings: &SourceSettings,
    warnings: &mut Vec<Warning>,
    progress: &(dyn Fn(Step) + Sync),
) -> Result<Compilation> {
    let sources = schema_sources(settings)?;
    let profile = settings.profile.as_deref().map(Profile::read).transpose()?;
    let mut notes = match &settings.notes {
        Some(path) => Notes::read(path, settings.code.encodings.of(path))?,
        None => Notes::default(),
    };
    let read_rows = |path: &PathBuf| {
        let text = sources::read_toml_text(path, |_| Ok(settings.code.encodings.of(path)))?;
        Ok((path.clone(), text))
    };
    let library: Vec<_> = (settings.library.iter().map(read_rows)).collect::<Result<_>>()?;

    progress(Step::Code);
    let mut code_warnings = Vec::new();
    let index = on_deep_stack(|| read_code(&settings.code, &mut code_warnings))?;
    give_back_memory();
    let code_files = index.as_ref().map_or(0, Index::file_count);
    progress(Step::Schema { code_files });
    let schema = thread::scope(|scope| {
        // Reading a schema keeps only one core busy.
        let prepare = || {
            index
                .iter()
                .for_each(|index| on_deep_stack(|| index.find_mentions()))
        };
        drop(thread::Builder::new().spawn_scoped(scope, prepare));
        read_schema(&sources, settings, index.as_ref(), warnings)
    });
    warnings.append(&mut code_warnings);
    let Traced {
        mut schema,
        mut origins,
        left_out,
        modules,
    } = schema?;
    bind::prepare(&mut notes, &mut schema, &left_out)?;
    let mut dropped = Vec::new();
    if let Some((profile, path)) = profile.as_ref().zip(settings.profile.as_deref()) {
        for table in profile.add_lookup_rows(&mut schema) {
            origins.entry(table).or_default().rows = Some(Location::file(path));
        }
        dropped = profile.dropped_from(&[&schema.tables[..], &left_out.schema.tables].concat());
    }

    progress(Step::Meanings);
    let mut reasoning = bind::bind(
        index.as_ref(),
        &Library::new(&library)?,
        &notes,
        &mut schema,
        warnings,
        || progress(Step::Finishing),
    );
    reasoning.origins = origins;
    if settings.lists_queries {
        reasoning.table_reads = bind::table_reads(index.as_ref(), &modules, &schema);
    }
    let mut unbound_enums = (index.as_ref())
        .map(|index| bind::unbound_enums(index, &schema.tables, &reasoning))
        .unwrap_or_default();
    let routines = bind::routines::offered(&mut schema, &reasoning, settings.procedures);
    bind::hide(&mut schema.tables, &mut reasoning);
    secrets::withhold(&mut schema.tables, &mut unbound_enums, &reasoning, warnings);
    let profile = profile.map(|profile| ProfileFit {
        max_age_days: settings.max_profile_age,
        made_at: profile.oldest(),
        other_rows: profile.other_rows(&schema.tables),
        changes: [dropped, profile.apply(&mut schema.tables)].concat(),
    });

    drop(index);
    give_back_memory();

    check_strict(settings, warnings)?;
    let mut synonyms = std::mem::take(&mut schema.synonyms);
    bind::routines::aim_synonyms(&mut synonyms, &schema, &routines);
    let mut model = Model {
        synonyms,
        routines,
        tables: schema.tables,
        unbound_enums,
        compatibility_level: schema.compatibility_level,
        about: notes.about,
        terms: notes.terms,
        queries: Vec::new(),
    };
    exported::drop_superseded_parts(&mut model, !settings.code.folders.is_empty());
    Ok(Compilation {
        model,
        reasoning,
        profile,
        queries: notes.queries,
        inputs: Inputs {
            code_folders: settings.code.folders.clone(),
            code_files,
            schema_sources: sources.iter().map(Source::to_string).collect(),
            warning_count: warnings.len(),
        },
    })
}

/// The schema with no meanings, and no code read.
pub fn schema_alone(settings: &SourceSettings, warnings: &mut Vec<Warning>) -> Result<Schema> {
    let Traced {
        mut schema,
        origins,
        left_out,
        ..
    } = read_schema(&schema_sources(settings)?, settings, None, warnings)?;
    bind::prepare(&mut Notes::default(), &mut schema, &left_out)?;
    let reasoning = Reasoning {
        origins,
        ..Reasoning::default()
    };
    secrets::withhold(&mut schema.tables, &mut [], &reasoning, warnings);
    check_strict(settings, warnings)?;
    Ok(schema)
}

pub fn enums(settings: &CodeSettings, warnings: &mut Vec<Warning>) -> Result<Vec<EnumDefinition>> {
    let Some(index) = read_code(settings, warnings)? else {
        return Ok(Vec::new());
    };
    let enums = index.enums();
    warnings.extend(index.take_warnings());
    Ok(enums)
}

pub fn schema_sources(settings: &SourceSettings) -> Result<Vec<Source>> {
    (settings.schema.iter())
        .map(|source| Source::parse(&source.text, &source.relative_to))
        .collect()
}

pub fn check_strict(settings: &SourceSettings, warnings: &[Warning]) -> Result<()> {
    let is_fatal = |warning: &&Warning| {
        settings.strict && !settings.allow.iter().any(|allowed| allowed.covers(warning))
    };
    let fatal = Vec::from_iter(warnings.iter().filter(is_fatal));
    if let Some(first) = fatal.first() {
        bail!(
            "--strict makes warnings fatal, and there were {}; fix them, or let a known one pass, \
             as with --allow {}",
            fatal.len(),
            first.id
        );
    }
    Ok(())
}

fn read_code(settings: &CodeSettings, warnings: &mut Vec<Warning>) -> Result<Option<Index>> {
    if settings.folders.is_empty() {
        return Ok(None);
    }
    let options = CodeOptions {
        encodings: settings.encodings.clone(),
        include_tests: settings.include_tests,
        include_migrations: false,
        languages: settings.languages.clone(),
    };
    let codebase = sources::load_code(&settings.folders, &options, warnings)?;
    Ok(Some(Index::new(codebase, warnings)))
}

fn read_schema(
    sources: &[Source],
    settings: &SourceSettings,
    index: Option<&Index>,
    warnings: &mut Vec<Warning>,
) -> Result<Traced> {
    let options = ReadOptions {
        encodings: settings.code.encodings.clone(),
        code: settings.code.folders.clone(),
        variables: settings.variables.clone(),
        include: settings.include.clone(),
        exclude: settings.exclude.clone(),
        procedures: settings.procedures,
        skips_data: false,
    };
    schema::read_traced(sources, &options, index, warnings)
}
