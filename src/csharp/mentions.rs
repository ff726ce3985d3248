//! Which members' code has which words, so that only code that can matter is parsed.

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

    /// The same, out of these, in the time that the shorter list takes. Both lists are sorted.
    pub fn mentioning_among(&self, word: &str, members: &[MemberId]) -> Vec<MemberId> {
        let mut lists = [self.members_with(hash(word.as_bytes())), members];
        lists.sort_by_key(|list| list.len());
        let [short, long] = lists;
        let shared = short.iter().filter(|id| long.binary_search(id).is_ok());
        shared.copied().collect()
    }

    /// The members whose code has what looks like a cast to this type.
    pub fn casting_to(&self, type_name: &str) -> Vec<MemberId> {
        self.members_with(!hash(type_name.as_bytes())).to_vec()
    }

    /// The members whose code has this word inside a string, in any case.
    pub fn quoting(&self, word: &str) -> Vec<MemberId> {
        self.members_with(quoted_hash(word.as_bytes())).to_vec()
    }

    /// The text of each of the member's bodies, for tests that are cheaper than parsing it.
    pub fn source_of(&self, member: MemberId) -> impl Iterator<Item = &str> {
        (self[member].code.iter()).map(|code| &self.file(code.scope).text[code.range.clone()])
    }

    fn members_with(&self, key: u32) -> &[MemberId] {
        let Mentions(keys, members) = self.mentions.get().unwrap_or_else(|| {
            // Not inside `get_or_init`: a thread that waits for parallel work takes on other work.
            let keyed = |member: &Member| {
                let id = member.id;
                self.keys(member).into_iter().map(move |key| (key, id))
            };
            let mut all: Vec<_> = self.members.par_iter().flat_map_iter(keyed).collect();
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
                } else if token == Token::Quoted {
                    let words = text.as_bytes()[range].split(|&byte| !is_word_byte(byte));
                    keys.extend(words.filter(|word| !word.is_empty()).map(quoted_hash));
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
    let mut at = 0;
    while at < text.len() {
        let length = word_length(&text[at..]);
        if length > 0 {
            let key = hash(&text[at..at + length]);
            let before = text[..at].trim_ascii_end();
            let after = text[at + length..].trim_ascii_start();
            let is_enclosed =
                matches!(before.last(), Some(b'(' | b'.' | b':')) && ends_a_cast(after);
            keys.push(key);
            if is_enclosed || before.ends_with(b" as") {
                keys.push(!key);
            }
        }
        at += length.max(1);
    }
}

/// A no-break space parts words, in C# and in the SQL inside it.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => text.into(),
        false => text.replace('\u{A0}', " ").into(),
    }
}

/// A closing parenthesis and then an operand, which tells a cast from a call's last argument.
fn ends_a_cast(text: &[u8]) -> bool {
    let rest = text.strip_prefix(b"?").unwrap_or(text).strip_prefix(b")");
    let next = rest.and_then(|rest| rest.trim_ascii_start().first());
    next.is_some_and(|&byte| is_word_byte(byte) || b"(@~".contains(&byte))
}

fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_word_byte(byte)).count()
}

fn quoted_hash(word: &[u8]) -> u32 {
    hash(&word.to_ascii_lowercase()).rotate_left(1)
}

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
