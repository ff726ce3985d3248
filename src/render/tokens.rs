//! Counts tokens.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, Once, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use tiktoken_rs::{CoreBPE, cl100k_base_singleton, o200k_base_singleton};

use crate::config::TokenizerChoice;
use crate::sources::read_unicode;

const NAME_HASH_DIGITS: usize = 12;
const MAX_KEPT_TEXTS: usize = 100_000;
const MAX_KEPT_BYTES: usize = 1000;

static O200K: Vocabulary = Vocabulary::new(o200k_base_singleton);
static CL100K: Vocabulary = Vocabulary::new(cl100k_base_singleton);

struct Vocabulary {
    get: fn() -> &'static CoreBPE,
    started: Once,
}

impl Vocabulary {
    const fn new(get: fn() -> &'static CoreBPE) -> Self {
        let started = Once::new();
        Self { get, started }
    }
}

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
    Tiktoken {
        /// Waits until it is loaded.
        vocabulary: fn() -> &'static CoreBPE,
        /// Of lines and of words: the artifacts repeat their own and each other's.
        counts: Mutex<FxHashMap<Box<str>, usize>>,
    },
    HuggingFace {
        tokenizer: Box<tokenizers::Tokenizer>,
        definition: String,
    },
}

impl Tokenizer {
    pub fn load(choice: &TokenizerChoice) -> Result<Self> {
        let (name, vocabulary) = match choice {
            TokenizerChoice::O200k => (TokenizerChoice::O200K, &O200K),
            TokenizerChoice::Cl100k => (TokenizerChoice::CL100K, &CL100K),
            TokenizerChoice::File(path) => return Self::from_file(path),
        };
        // Without a thread, the first count loads it.
        (vocabulary.started).call_once(|| drop(thread::Builder::new().spawn(vocabulary.get)));
        Ok(Self {
            name: name.to_owned(),
            engine: Engine::Tiktoken {
                vocabulary: vocabulary.get,
                counts: Mutex::default(),
            },
        })
    }

    /// Starts on a built-in vocabulary in the background, so that the first count finds it ready.
    pub fn preload(choice: &TokenizerChoice) {
        if !matches!(choice, TokenizerChoice::File(_)) {
            drop(Self::load(choice));
        }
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
            Engine::Tiktoken { .. } => None,
            Engine::HuggingFace { definition, .. } => Some(definition),
        }
    }

    pub fn count(&self, text: &str) -> Result<usize> {
        match &self.engine {
            Engine::Tiktoken { vocabulary, counts } => {
                // `count_ordinary` panics where this gives an error.
                let afresh = |word: &str| vocabulary().count(word, &HashSet::new());
                let by_words = |line: &str| {
                    let words = separate_words(line);
                    words.map(|word| remembered(counts, word, afresh)).sum()
                };
                let lines = separate_lines(text);
                lines.map(|line| remembered(counts, line, by_words)).sum()
            }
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

fn remembered(
    counts: &Mutex<FxHashMap<Box<str>, usize>>,
    text: &str,
    count: impl FnOnce(&str) -> Result<usize>,
) -> Result<usize> {
    let known = || counts.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&count) = known().get(text) {
        return Ok(count);
    }
    let count = count(text)?;
    let mut known = known();
    if known.len() < MAX_KEPT_TEXTS && text.len() <= MAX_KEPT_BYTES {
        known.insert(text.into(), count);
    }
    Ok(count)
}

/// The text, cut before each space that follows a letter, a digit or a mark. No token of a built-in
/// vocabulary has a space there.
fn separate_words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_apart = |&at: &usize| bytes[at] == b' ' && bytes[at - 1].is_ascii_graphic();
    cut_at(text, (1..bytes.len()).filter(is_apart))
}

fn cut_at(text: &str, starts: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
    starts.chain([text.len()]).scan(0, |start, end| {
        Some(&text[std::mem::replace(start, end)..end])
    })
}

/// The text, cut at each line end that no token of a built-in vocabulary reaches across. One may
/// take in blank lines, and a slash that starts a line.
fn separate_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_apart = |&start: &usize| {
        let rest = &text[start..];
        !rest.starts_with('/')
            && rest
                .trim_start_matches(' ')
                .starts_with(|c: char| !c.is_whitespace())
    };
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    cut_at(text, starts.filter(is_apart))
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
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_special_token_in_a_description_counts_as_text() {
        for choice in [TokenizerChoice::O200k, TokenizerChoice::Cl100k] {
            let tokenizer = Tokenizer::load(&choice).unwrap();
            assert_eq!(tokenizer.count("hello world").unwrap(), 2);
            assert_eq!(tokenizer.count("<|endoftext|>").unwrap(), 7);
        }
    }

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn lines_and_words_have_the_tokens_of_the_whole(text in "([aB1sé'/,{\t\r\u{a0}]| {1,3}|\n){0,40}") {
            for (choice, whole) in [
                (TokenizerChoice::O200k, o200k_base_singleton()),
                (TokenizerChoice::Cl100k, cl100k_base_singleton()),
            ] {
                let count = Tokenizer::load(&choice).unwrap().count(&text).unwrap();
                assert_eq!(count, whole.encode_ordinary(&text).len());
            }
        }
    }

    #[test]
    fn a_text_that_the_pattern_cannot_split_is_an_error() {
        let tokenizer = Tokenizer::load(&TokenizerChoice::O200k).unwrap();
        let error = tokenizer.count(&" ".repeat(1_100_000)).unwrap_err();
        assert_eq!(error.to_string(), "o200k_base cannot count the text");
    }
}
