//! The words and strings in members' code, found without parsing it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::lexer::{Lexer, Token, is_word_byte};
use super::*;

/// How many lists the words are spread over.
const LISTS: usize = 1 << 12;

/// Hashes of words, each with a member that has it, in the members' order. A collision only parses
/// more.
pub(super) struct Mentions(Vec<Vec<(u32, MemberId)>>);

impl Index {
    /// The members whose code has this word, in strings too.
    pub fn mentioning(&self, word: &str) -> Vec<MemberId> {
        let key = hash(word.as_bytes());
        let list = self.mentions().0[list_of(key)].iter();
        let mut members: Vec<_> = list
            .filter(|(own, _)| *own == key)
            .map(|found| found.1)
            .collect();
        members.dedup();
        members
    }

    /// Does ahead of time what the first call of `mentioning` would.
    pub fn find_mentions(&self) {
        self.mentions();
    }

    /// The string literals in its code, without their quotes, and with escapes and holes as
    /// they are written.
    pub fn strings_in(&self, member: MemberId) -> impl Iterator<Item = &str> {
        self[member].code.iter().flat_map(|code| {
            let text = &self.file(code.scope).text[code.range.clone()];
            let quoted = Lexer::new(text).filter(|(token, _)| *token == Token::Quoted);
            quoted.filter_map(|(_, range)| {
                let literal = text.get(range)?.trim_start_matches(['$', '@']);
                Some(literal.strip_prefix('"')?.trim_matches('"'))
            })
        })
    }

    fn mentions(&self) -> &Mentions {
        self.mentions.get().unwrap_or_else(|| {
            // Not inside `get_or_init`: a thread that waits for parallel work takes on other work.
            let own = (self.members.par_iter())
                .filter(|m| !m.code.is_empty() && !self.is_in_package(m.site.scope));
            let keyed: Vec<_> = own.map(|member| (member.id, self.keys(member))).collect();
            let mut sizes = vec![0; LISTS];
            (keyed.iter().flat_map(|(_, keys)| keys)).for_each(|&key| sizes[list_of(key)] += 1);
            let mut lists: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
            for (id, keys) in keyed {
                keys.into_iter()
                    .for_each(|key| lists[list_of(key)].push((key, id)));
            }
            self.mentions.get_or_init(|| Mentions(lists))
        })
    }

    /// Most that come again are left out.
    fn keys(&self, member: &Member) -> Vec<u32> {
        let (mut keys, mut recent) = (Vec::new(), [None; 128]);
        let mut add_words = |text: &[u8]| {
            let words = text.split(|&byte| !is_word_byte(byte));
            let hashes = words.filter(|word| !word.is_empty()).map(hash);
            keys.extend(hashes.filter(|&key| recent[key as usize % 128].replace(key) != Some(key)));
        };
        for code in &member.code {
            let text = &*with_plain_spaces(&self.file(code.scope).text[code.range.clone()]);
            // No comment starts after the last slash.
            let end = memchr::memrchr(b'/', text.as_bytes()).unwrap_or_default();
            let mut start = 0;
            for (token, range) in Lexer::new(text).take_while(|(_, range)| range.start <= end) {
                if token == Token::Comment {
                    add_words(&text.as_bytes()[start..range.start]);
                    start = range.end;
                }
            }
            add_words(&text.as_bytes()[start..]);
        }
        keys
    }
}

fn list_of(key: u32) -> usize {
    key as usize % LISTS
}

/// A no-break space parts words, in C# and in the SQL inside it.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => text.into(),
        false => text.replace('\u{A0}', " ").into(),
    }
}

pub(super) fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
