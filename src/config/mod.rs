//! What a run was asked to do: `schemagloss.toml` and the command line, merged once.
//!
//! [`ConfigFlags::load`] finds the file and gives a [`Config`]. Its methods lay flags over it, and
//! nothing after them knows where a setting came from.

mod acceptance;
mod allowance;
mod audit;
mod file;
mod flags;
mod settings;

use std::path::{Path, PathBuf};
use std::{env, iter};

use anyhow::{Context, Result, anyhow, ensure};

pub use acceptance::Acceptance;
pub use allowance::Allowance;
pub use audit::*;
pub use file::ConfigFile;
pub use flags::*;
pub use settings::*;

use crate::model::same_name;
use crate::sources::{Encodings, language_name};

pub const FILE_NAME: &str = "schemagloss.toml";
pub const DEFAULT_OUT: &str = "out";

/// The configuration file, or an empty one when there is none.
pub struct Config {
    pub path: Option<PathBuf>,
    file: ConfigFile,
    encodings: Encodings,
}

impl Config {
    /// `encoding` is the flag, which the file itself may need.
    pub fn read(path: Option<PathBuf>, encoding: &[String]) -> Result<Self> {
        let file = path.as_deref().map(|path| ConfigFile::read(path, encoding));
        let file = file.transpose()?.unwrap_or_default();
        Ok(Self {
            encodings: file.encodings(path.as_deref(), encoding)?,
            path,
            file,
        })
    }

    pub fn sources(&self, flags: &SourceFlags) -> Result<SourceSettings> {
        let schema = self.schema(&flags.schema);
        ensure!(
            !schema.is_empty(),
            "no schema was given; pass --schema with a script, a folder, a project or a \
             connection string, or set `schema` in {FILE_NAME} (`schemagloss init` writes one)"
        );
        let mut variables = self.file.variables.clone();
        for (name, value) in &flags.variables {
            variables.retain(|earlier, _| !same_name(earlier, name));
            variables.insert(name.clone(), value.clone());
        }
        Ok(SourceSettings {
            code: CodeSettings {
                languages: languages(&overridden(&flags.languages, &self.file.languages)),
                ..self.code(&flags.code)
            },
            schema,
            variables,
            include: overridden(&flags.include, &self.file.include),
            exclude: overridden(&flags.exclude, &self.file.exclude),
            procedures: flags.procedures || self.file.procedures,
            library: self.paths_from(&flags.library, &self.file.library),
            notes: self.path_from(&flags.notes, &self.file.notes),
            profile: self.path_from(&flags.profile, &self.file.profile),
            max_profile_age: self.file.max_profile_age,
            lists_queries: false,
            strict: flags.strict || self.file.strict,
            allow: (self.file.allow.iter())
                .map(|text| {
                    text.parse()
                        .map_err(|error| anyhow!("{FILE_NAME}: in `allow`, {error}"))
                })
                .chain(flags.allow.iter().cloned().map(Ok))
                .collect::<Result<_>>()?,
        })
    }

    /// `include` and `exclude` as the file has them.
    pub fn table_patterns(&self) -> (Vec<String>, Vec<String>) {
        (self.file.include.to_vec(), self.file.exclude.to_vec())
    }

    pub fn code(&self, flags: &CodeFlags) -> CodeSettings {
        CodeSettings {
            folders: self.paths_from(&flags.folders, &self.file.code),
            encodings: self.encodings.clone(),
            include_tests: flags.include_tests || self.file.include_tests,
            languages: Vec::new(),
        }
    }

    pub fn rendering(&self, flags: &OutputFlags) -> RenderSettings {
        let file = &self.file;
        let tokenizer = match (&flags.tokenizer, &file.tokenizer) {
            (Some(name), _) => TokenizerChoice::parse(name, Path::new("")),
            (None, Some(name)) => TokenizerChoice::parse(&portable(name), self.folder()),
            (None, None) => TokenizerChoice::default(),
        };
        RenderSettings {
            style: flags.style.or(file.style).unwrap_or_default(),
            descriptions: flags.descriptions.or(file.descriptions).unwrap_or_default(),
            unbound_enums: flags
                .unbound_enums
                .or(file.unbound_enums)
                .unwrap_or_default(),
            tokenizer,
            budget: flags.budget.or(file.budget),
            templates: self.path_from(&flags.templates, &file.templates),
        }
    }

    pub fn audit(&self, flags: &AuditFlags) -> AuditSettings {
        let file = &self.file.audit;
        AuditSettings {
            min_coverage: flags.min_coverage.or(file.min_coverage),
            fail_on: flags.fail_on.or(file.fail_on),
            baseline: self.path_from(&flags.baseline, &file.baseline),
            ignore: overridden(&flags.ignore, &file.ignore),
        }
    }

    /// The folder of the artifacts.
    pub fn out(&self, flag: &Option<PathBuf>) -> PathBuf {
        self.path_from(flag, &self.file.out)
            .unwrap_or_else(|| self.resolve(DEFAULT_OUT))
    }

    /// The folder of the artifacts, by another version of the file.
    pub fn out_according_to(&self, text: &str) -> Option<PathBuf> {
        let file: toml::Table = text.parse().ok()?;
        Some(
            self.resolve(
                file.get("out")
                    .map_or(Some(DEFAULT_OUT), toml::Value::as_str)?,
            ),
        )
    }

    pub fn profile(&self) -> Option<PathBuf> {
        self.path_from(&None, &self.file.profile)
    }

    /// The schema sources that `pull` writes.
    pub fn snapshots(&self) -> Vec<PathBuf> {
        let is_snapshot =
            |text: &&String| text.to_lowercase().ends_with(".json") && !text.contains('=');
        let sources = self.file.schema.iter().filter(is_snapshot);
        sources.map(|text| self.resolve(text)).collect()
    }

    pub fn acceptances(&self) -> &[Acceptance] {
        &self.file.accept
    }

    fn schema(&self, flags: &[String]) -> Vec<SchemaArgument> {
        let argument = |text: String, folder: &Path| SchemaArgument {
            text,
            relative_to: folder.to_owned(),
        };
        if !flags.is_empty() {
            return flags
                .iter()
                .map(|text| argument(text.clone(), Path::new("")))
                .collect();
        }
        let configured = |text: &String| {
            // In a connection string, a backslash names an instance.
            let is_path = !text.contains('=') && !text.contains("://");
            argument(
                if is_path {
                    portable(text)
                } else {
                    text.clone()
                },
                self.folder(),
            )
        };
        self.file.schema.iter().map(configured).collect()
    }

    fn path_from(&self, flag: &Option<PathBuf>, configured: &Option<String>) -> Option<PathBuf> {
        flag.clone()
            .or_else(|| configured.as_ref().map(|path| self.resolve(path)))
    }

    fn paths_from(&self, flags: &[PathBuf], configured: &[String]) -> Vec<PathBuf> {
        let configured: Vec<_> = configured.iter().map(|path| self.resolve(path)).collect();
        overridden(flags, &configured)
    }

    fn resolve(&self, path: &str) -> PathBuf {
        self.folder().join(portable(path))
    }

    pub fn folder(&self) -> &Path {
        let parent = self.path.as_deref().and_then(Path::parent);
        parent.unwrap_or(Path::new(""))
    }
}

/// The path stays relative, so that messages name files as the user would type them.
fn nearest_file() -> Result<Option<PathBuf>> {
    let here = env::current_dir().context("cannot read the working folder")?;
    let depth = here.ancestors().position(|f| f.join(FILE_NAME).is_file());
    Ok(depth.map(|depth| iter::repeat_n("..", depth).chain([FILE_NAME]).collect()))
}

/// Each may be a list with commas. What is no language's name is kept for the warning.
fn languages(given: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for text in given.iter().flat_map(|list| list.split(',')).map(str::trim) {
        let name = language_name(&text.to_lowercase()).unwrap_or_else(|| text.to_owned());
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The file is shared between systems, so either slash separates folders.
fn portable(path: &str) -> String {
    path.replace('\\', "/")
}

fn overridden<T: Clone>(flags: &[T], configured: &[T]) -> Vec<T> {
    if flags.is_empty() { configured } else { flags }.to_vec()
}
