//! Settings as the rest of the program sees them, with every path resolved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Allowance;
use crate::model::UnboundEnum;
use crate::sources::Encodings;

/// What to read.
#[derive(Clone)]
pub struct SourceSettings {
    pub code: CodeSettings,
    pub schema: Vec<SchemaArgument>,
    pub variables: BTreeMap<String, String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub procedures: bool,
    pub library: Vec<PathBuf>,
    pub notes: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    /// In days.
    pub max_profile_age: Option<u32>,
    pub strict: bool,
    pub allow: Vec<Allowance>,
    /// Only the audit has a use for that, and it takes time.
    pub lists_queries: bool,
}

#[derive(Debug, Clone)]
pub struct CodeSettings {
    pub folders: Vec<PathBuf>,
    /// For every file without a byte order mark, SQL included.
    pub encodings: Encodings,
    pub include_tests: bool,
    /// Those whose translations of labels are wanted, in their usual case.
    pub languages: Vec<String>,
}

/// A schema source as the user wrote it. It may hold a password, so it is not `Debug`.
#[derive(Clone)]
pub struct SchemaArgument {
    pub text: String,
    pub relative_to: PathBuf,
}

/// How to turn the model into text.
#[derive(Debug, Clone, Default)]
pub struct RenderSettings {
    pub style: Style,
    pub descriptions: DescriptionLength,
    pub unbound_enums: UnboundEnums,
    pub tokenizer: TokenizerChoice,
    pub budget: Option<usize>,
    pub templates: Option<PathBuf>,
}

/// The syntax of the prompt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Style {
    /// Valid T-SQL
    #[default]
    Ddl,
    /// Fewer tokens: no keywords and no lengths
    Compact,
}

/// How much of the code's comments the prompt takes. The database's and the notes' stay whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DescriptionLength {
    /// Nothing
    None,
    /// The first sentence
    #[default]
    Short,
    /// Everything
    Full,
}

/// Which of the enums that no column is known to hold the artifacts list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum UnboundEnums {
    /// Those that head for the database
    #[default]
    Likely,
    /// Every one
    All,
    /// No enum
    None,
}

impl UnboundEnums {
    pub fn includes(self, unbound: &UnboundEnum) -> bool {
        match self {
            Self::Likely => unbound.is_likely,
            Self::All => true,
            Self::None => false,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TokenizerChoice {
    #[default]
    O200k,
    Cl100k,
    /// A Hugging Face `tokenizer.json`.
    File(PathBuf),
}

impl TokenizerChoice {
    pub const O200K: &str = "o200k_base";
    pub const CL100K: &str = "cl100k_base";

    pub fn parse(name: &str, relative_to: &Path) -> Self {
        match name {
            Self::O200K => Self::O200k,
            Self::CL100K => Self::Cl100k,
            path => Self::File(relative_to.join(path)),
        }
    }
}
