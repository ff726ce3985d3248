//! `manifest.json`: the files of a build, and how they were rendered.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, MANIFEST, PROMPT, TOKENIZER, read_json};
use crate::config::{DescriptionLength, Style, TokenizerChoice, UnboundEnums};
use crate::render::{Counted, Renderer, sha256};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format_version: u32,
    pub tokenizer: String,
    pub style: Style,
    pub descriptions: DescriptionLength,
    #[serde(default)]
    pub unbound_enums: UnboundEnums,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<usize>,
    /// The source of each replaced template, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub templates: BTreeMap<String, String>,
    pub files: Vec<ManifestEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ManifestEntry {
    pub path: String,
    pub tokens: usize,
    pub sha256: String,
}

impl Manifest {
    pub(super) fn new(
        renderer: &Renderer,
        budget: Option<usize>,
        files: Vec<ManifestEntry>,
    ) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            tokenizer: renderer.tokenizer.name().to_owned(),
            style: renderer.style,
            descriptions: renderer.descriptions,
            unbound_enums: renderer.unbound_enums,
            budget,
            templates: renderer.templates.replacements().clone(),
            files,
        }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        read_json(folder, MANIFEST)
    }

    pub fn prompt_tokens(&self) -> usize {
        let prompt = self.files.iter().find(|entry| entry.path == PROMPT);
        prompt.map_or(0, |entry| entry.tokens)
    }

    /// The files that the build wrote, apart from the manifest.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let choice = TokenizerChoice::parse(&self.tokenizer, Path::new(""));
        let copy = matches!(choice, TokenizerChoice::File(_)).then_some(TOKENIZER);
        self.files.iter().map(|entry| &*entry.path).chain(copy)
    }
}

impl ManifestEntry {
    pub(super) fn new(path: &str, file: &Counted) -> Self {
        Self {
            path: path.to_owned(),
            tokens: file.tokens,
            sha256: sha256(&file.text),
        }
    }
}
