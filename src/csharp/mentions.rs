//! The words and strings in members' code, found without parsing it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::lexer::{Lexer, Token, is_word_byte};
use super::*;

/// Hashes of words, sorted, and beside each a member that has it. A collision only parses more.
pub(super) struct Mentions(Vec<u32>, Vec<MemberId>);

impl Index {
    /// The members whose code has this word, in strings too.
    pub fn mentioning(&self, word: &str) -> Vec<MemberId> {
        self.members_with(hash(word.as_bytes())).to_vec()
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

    fn members_with(&self, key: u32) -> &[MemberId] {
        let Mentions(keys, members) = self.mentions.get().unwrap_or_else(|| {
            // Not inside `get_or_init`: a thread that waits for parallel work takes on other work.
            let keyed = |member: &Member| {
                let id = member.id;
                self.keys(member).into_iter().map(move |key| (key, id))
            };
            let own = (self.members.par_iter()).filter(|m| !self.is_in_package(m.site.scope));
            let mut all: Vec<_> = own.flat_map_iter(keyed).collect();
            all.par_sort_unstable();
            let (keys, members) = all.into_iter().unzip();
            self.mentions.get_or_init(|| Mentions(keys, members))
        });
        &members[keys.partition_point(|&k| k < key)..keys.partition_point(|&k| k <= key)]
    }

    fn keys(&self, member: &Member) -> Vec<u32> {
        let mut keys = Vec::new();
        for code in &member.code {
            let text = &*with_plain_spaces(&self.file(code.scope).text[code.range.clone()]);
            let mut start = 0;
            for (token, range) in Lexer::new(text) {
                if token == Token::Comment {
                    add_words(&text.as_bytes()[start..range.start], &mut keys);
                    start = range.end;
                }
            }
            add_words(&text.as_bytes()[start..], &mut keys);
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

fn add_words(text: &[u8], keys: &mut Vec<u32>) {
    let words = text.split(|&byte| !is_word_byte(byte));
    keys.extend(words.filter(|word| !word.is_empty()).map(hash));
}

/// A no-break space parts words, in C# and in the SQL inside it.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => text.into(),
        false => text.replace('\u{A0}', " ").into(),
    }
}

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
