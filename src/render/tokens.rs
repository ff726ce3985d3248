//! Counts tokens.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};
use tiktoken::CoreBpe;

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
    Tiktoken(&'static CoreBpe),
    HuggingFace {
        tokenizer: Box<tokenizers::Tokenizer>,
        definition: String,
    },
}

impl Tokenizer {
    pub fn load(choice: &TokenizerChoice) -> Result<Self> {
        let name = match choice {
            TokenizerChoice::O200k => TokenizerChoice::O200K,
            TokenizerChoice::Cl100k => TokenizerChoice::CL100K,
            TokenizerChoice::File(path) => return Self::from_file(path),
        };
        let bpe = tiktoken::get_encoding(name).expect("both vocabularies are built in");
        Ok(Self {
            name: name.to_owned(),
            engine: Engine::Tiktoken(bpe),
        })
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
            Engine::Tiktoken(bpe) => Ok(bpe.count(text)),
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
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FRAGMENT: &str = concat!(
        r"[A-Za-z]{1,9}|[А-Яа-яёé]{1,9}|[0-9]{1,5}|[ \t\r\n\x{A0}]{1,4}|[!-/:-@\[-`{-~]{1,4}",
        r"|'(s|T|ll|re)|[一-鿿ぁ-ん、。]{1,4}|\pM|\PC|<\|endoftext\|>",
    );

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(8),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn counts_are_those_of_the_reference_code(
            fragments in prop::collection::vec(FRAGMENT, 0..60),
        ) {
            let text = fragments.concat();
            for (choice, reference) in [
                (TokenizerChoice::O200k, tiktoken_rs::o200k_base_singleton()),
                (TokenizerChoice::Cl100k, tiktoken_rs::cl100k_base_singleton()),
            ] {
                let count = Tokenizer::load(&choice).unwrap().count(&text).unwrap();
                prop_assert_eq!(count, reference.count_ordinary(&text));
            }
        }
    }
}
