//! The output folder, and back: the published formats and safe writing.
//!
//! [`Artifacts::render`] makes every file in memory, [`write`] puts them in a folder, and
//! [`Built::load`] reads that folder for the commands that need no sources.

mod folder;
mod manifest;
mod recorded;
mod schema_json;
mod settings;
mod write;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

pub use folder::Folder;
pub use manifest::{Manifest, ManifestEntry};
pub use recorded::Recorded;
#[cfg(test)]
pub use schema_json::Document;
pub use settings::Settings;
pub use write::{Written, write};

use crate::model::{Model, Table};
use crate::render::{Counted, CutReport, Renderer, Scope, safe_file_names};
use crate::sources::pretty_json;

pub const PROMPT: &str = "prompt.txt";
pub const CATALOG: &str = "catalog.txt";
pub const SCHEMA: &str = "schema.json";
pub const RENDERING: &str = "rendering.json";
pub const MANIFEST: &str = "manifest.json";
/// The copy of a Hugging Face tokenizer, which lets `select` count as `build` did.
const TOKENIZER: &str = "tokenizer.json";
const FRAGMENTS: &str = "tables";
/// Each version only adds keys, so the earlier ones read as they are.
const FORMAT_VERSION: u32 = 3;

/// Every file of one build, in memory.
pub struct Artifacts {
    pub prompt: Counted,
    pub catalog: Counted,
    pub schema: Counted,
    /// The path and text of each table's fragment, in the model's order.
    pub fragments: Vec<(String, Counted)>,
    /// What the prompt gave up to fit its budget.
    pub cuts: Vec<CutReport>,
    tokenizer: Option<String>,
    rendering: Option<String>,
    manifest: String,
}

impl Artifacts {
    pub fn render(
        model: &Model,
        renderer: &Renderer,
        budget: Option<usize>,
        languages: &[String],
    ) -> Result<Self> {
        let whole = Scope::whole(model);
        let settings = Settings::new(renderer, budget, languages);
        let schema = || {
            let text = schema_json::to_text(model, renderer.unbound_enums)?;
            renderer.tokenizer.counted(text)
        };
        let fragments = || {
            (model.tables.par_iter().zip(fragment_paths(&model.tables)))
                .map(|(table, path)| Ok((path, renderer.fragment(&whole.only(vec![table]))?)))
                .collect::<Result<_>>()
        };
        let ((fitted, catalog), (schema, fragments)) = rayon::join(
            || {
                rayon::join(
                    || renderer.prompt(&whole, budget),
                    || renderer.catalog(&whole),
                )
            },
            || rayon::join(schema, fragments),
        );
        let (prompt, cuts) = fitted?;
        let fragments = fragments?;
        let rendering = settings::RenderingFile {
            format_version: FORMAT_VERSION,
            settings: &settings,
        };
        let rendering = (settings != Settings::default()).then(|| pretty_json(&rendering));
        let mut artifacts = Self {
            prompt,
            catalog: catalog?,
            schema: schema?,
            fragments,
            cuts,
            tokenizer: renderer.tokenizer.definition().map(str::to_owned),
            rendering: rendering.transpose()?,
            manifest: String::new(),
        };
        let files = (artifacts.counted_files())
            .map(|(path, file)| ManifestEntry::new(path, file))
            .collect();
        artifacts.manifest = pretty_json(&Manifest {
            format_version: FORMAT_VERSION,
            settings,
            files,
        })?;
        Ok(artifacts)
    }

    /// The path and text of every file to commit, in the order to write them. Paths use `/`.
    ///
    /// `schema.json` comes after the files that are needed to render it, and before the fragments,
    /// which are known to be ours only through it.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let rest = self.counted_files().filter(|(path, _)| *path != SCHEMA);
        (self
            .tokenizer
            .as_deref()
            .map(|text| (TOKENIZER, text))
            .into_iter())
        .chain(self.rendering.as_deref().map(|text| (RENDERING, text)))
        .chain([(SCHEMA, &*self.schema.text)])
        .chain(rest.map(|(path, file)| (path, &*file.text)))
    }

    /// The build as a reader of the written files would get it.
    pub fn read_back(&self) -> Result<Recorded> {
        let beside = |name| self.rendering.clone().filter(|_| name == RENDERING);
        Ok(Recorded::parse(&self.schema.text, beside)?)
    }

    fn counted_files(&self) -> impl Iterator<Item = (&str, &Counted)> {
        let main = [
            (PROMPT, &self.prompt),
            (CATALOG, &self.catalog),
            (SCHEMA, &self.schema),
        ];
        let fragments = self.fragments.iter().map(|(path, file)| (&**path, file));
        main.into_iter().chain(fragments)
    }
}

/// A folder that `build` wrote, ready to render from as `build` did.
pub struct Built {
    pub model: Model,
    pub renderer: Renderer,
}

impl Built {
    pub fn load(folder: &Path) -> Result<Self> {
        let recorded = Recorded::read(folder)?;
        Ok(Self {
            renderer: recorded.settings_or_default(folder)?.renderer(folder)?,
            model: recorded.model,
        })
    }
}

fn fragment_paths(tables: &[Table]) -> Vec<String> {
    let names = tables.iter().map(|t| vec![&*t.name.schema, &*t.name.name]);
    let path = |stem| format!("{FRAGMENTS}/{stem}.txt");
    safe_file_names(names).into_iter().map(path).collect()
}
