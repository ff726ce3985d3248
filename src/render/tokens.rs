//! Counts tokens.

use std::collections::HashSet;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};
use tiktoken_rs::{CoreBPE, cl100k_base_singleton, o200k_base_singleton};

use crate::config::TokenizerChoice;
use crate::sources::read_unicode;

const NAME_HASH_DIGITS: usize = 12;

/// A text and its size in tokens.
#[derive(Debug, Clone, PartialEq)]
pub struct Counted {
    pub text: String,
    pub tokens: usize,
}

pub struct Tokenizer {
    name: String,
    engine: Engine,
}

enum Engine {
    Tiktoken(&'static CoreBPE),
    HuggingFace {
        tokenizer: Box<tokenizers::Tokenizer>,
        definition: String,
    },
}

impl Tokenizer {
    pub fn load(choice: &TokenizerChoice) -> Result<Self> {
        let (name, bpe) = match choice {
            TokenizerChoice::O200k => (TokenizerChoice::O200K, o200k_base_singleton()),
            TokenizerChoice::Cl100k => (TokenizerChoice::CL100K, cl100k_base_singleton()),
            TokenizerChoice::File(path) => return Self::from_file(path),
        };
        Ok(Self {
            name: name.to_owned(),
            engine: Engine::Tiktoken(bpe),
        })
    }

    /// Starts on a built-in vocabulary in the background, so that a later `load` finds it ready.
    pub fn preload(choice: &TokenizerChoice) {
        let vocabulary = match choice {
            TokenizerChoice::O200k => o200k_base_singleton,
            TokenizerChoice::Cl100k => cl100k_base_singleton,
            TokenizerChoice::File(_) => return,
        };
        thread::spawn(vocabulary);
    }

    /// The tokenizer that a build named, given where that build would have copied a file's.
    pub fn recorded(name: &str, copy: &Path) -> Result<Self> {
        match TokenizerChoice::parse(name, Path::new("")) {
            TokenizerChoice::File(_) => Self::from_file(copy),
            built_in => Self::load(&built_in),
        }
    }

    fn from_file(path: &Path) -> Result<Self> {
        let shown = path.display();
        ensure!(
            path.is_file(),
            "there is no tokenizer `{shown}`; use {}, {} or the path of a Hugging Face tokenizer.json",
            TokenizerChoice::O200K,
            TokenizerChoice::CL100K
        );
        let definition = read_unicode(path)?;
        let invalid = |error| anyhow!("{shown} is not a Hugging Face tokenizer.json: {error}");
        let mut tokenizer: tokenizers::Tokenizer = definition.parse().map_err(invalid)?;
        // Many files ask for a fixed length, which would be the count of every text.
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(invalid)?;
        Ok(Self {
            // Nearly every model's file has the same name, so the content tells them apart.
            name: format!(
                "tokenizer.json@{}",
                &sha256(&definition)[..NAME_HASH_DIGITS]
            ),
            engine: Engine::HuggingFace {
                tokenizer: Box::new(tokenizer),
                definition,
            },
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text of the file that the tokenizer came from, unless it is built in.
    pub fn definition(&self) -> Option<&str> {
        match &self.engine {
            Engine::Tiktoken(_) => None,
            Engine::HuggingFace { definition, .. } => Some(definition),
        }
    }

    pub fn count(&self, text: &str) -> Result<usize> {
        match &self.engine {
            // `count_ordinary` panics where this gives an error.
            Engine::Tiktoken(bpe) => bpe.count(text, &HashSet::new()),
            Engine::HuggingFace { tokenizer, .. } => (tokenizer.encode_fast(text, false))
                .map(|encoding| encoding.len())
                .map_err(|error| anyhow!(error)),
        }
        .with_context(|| format!("{} cannot count the text", self.name))
    }

    pub fn counted(&self, text: String) -> Result<Counted> {
        let tokens = self.count(&text)?;
        Ok(Counted { text, tokens })
    }
}

/// In lower-case hexadecimal.
pub fn sha256(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_special_token_in_a_description_counts_as_text() {
        for choice in [TokenizerChoice::O200k, TokenizerChoice::Cl100k] {
            let tokenizer = Tokenizer::load(&choice).unwrap();
            assert_eq!(tokenizer.count("hello world").unwrap(), 2);
            assert_eq!(tokenizer.count("<|endoftext|>").unwrap(), 7);
        }
    }

    #[test]
    fn a_text_that_the_pattern_cannot_split_is_an_error() {
        let tokenizer = Tokenizer::load(&TokenizerChoice::O200k).unwrap();
        let error = tokenizer.count(&" ".repeat(1_100_000)).unwrap_err();
        assert_eq!(error.to_string(), "o200k_base cannot count the text");
    }
}
