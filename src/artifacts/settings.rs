//! How a build was rendered, so that what reads its artifacts can render as it did.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::TOKENIZER;
use crate::config::{DescriptionLength, Style, TokenizerChoice, UnboundEnums};
use crate::render::{Renderer, Templates, Tokenizer};

/// The settings that the artifacts were rendered with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Settings {
    pub tokenizer: String,
    pub style: Style,
    pub descriptions: DescriptionLength,
    #[serde(default)]
    pub unbound_enums: UnboundEnums,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<usize>,
    /// Those whose translations of labels were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// The source of each replaced template, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub templates: BTreeMap<String, String>,
}

/// `rendering.json`, which a build with the default settings does without.
#[derive(Serialize)]
pub(super) struct RenderingFile<'a> {
    pub format_version: u32,
    #[serde(flatten)]
    pub settings: &'a Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tokenizer: TokenizerChoice::O200K.to_owned(),
            style: Style::default(),
            descriptions: DescriptionLength::default(),
            unbound_enums: UnboundEnums::default(),
            budget: None,
            languages: Vec::new(),
            templates: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub(super) fn new(renderer: &Renderer, budget: Option<usize>, languages: &[String]) -> Self {
        Self {
            tokenizer: renderer.tokenizer.name().to_owned(),
            style: renderer.style,
            descriptions: renderer.descriptions,
            unbound_enums: renderer.unbound_enums,
            budget,
            languages: languages.to_vec(),
            templates: renderer.templates.replacements().clone(),
        }
    }

    pub fn renderer(self, folder: &Path) -> Result<Renderer> {
        Ok(Renderer {
            style: self.style,
            descriptions: self.descriptions,
            unbound_enums: self.unbound_enums,
            tokenizer: Tokenizer::recorded(&self.tokenizer, &folder.join(TOKENIZER))?,
            templates: Templates::with_replacements(self.templates)?,
        })
    }

    pub(super) fn copies_tokenizer(&self) -> bool {
        let choice = TokenizerChoice::parse(&self.tokenizer, Path::new(""));
        matches!(choice, TokenizerChoice::File(_))
    }
}
