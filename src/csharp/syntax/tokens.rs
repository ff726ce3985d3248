//! A text's tokens with their brackets paired, and where its lists part into items.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::grammar;
use crate::csharp::lexer::{Lexer, Token, is_word_byte};
use crate::csharp::types::PRIMITIVES;

/// Each `<` of `a < a < …` may open type arguments, which takes the parser quadratic time.
const MAX_OPEN_ANGLES: u32 = 1000;
/// Longer type arguments are left in their piece.
const MAX_TYPE_TOKENS: usize = 64;
/// A statement goes on if one of these comes next.
const CONTINUING_WORDS: [&str; 4] = ["else", "catch", "finally", "while"];

/// The grammar knows these words without having a node of their name.
const UNLISTED_KEYWORDS: [&str; 4] = ["_", "nint", "nuint", "u8"];
/// Keywords of the grammar that are only words of directives, where no piece is.
const DIRECTIVE_WORDS: &str = "annotations checksum define disable enable error hidden line nullable \
    region restore warning warnings";
const MODIFIERS: &str =
    "abstract internal override private protected public sealed virtual volatile";
/// These have other uses, but not after a modifier.
const LATER_MODIFIERS: [&str; 4] = ["async", "const", "readonly", "static"];

pub struct Tokens<'s> {
    pub source: &'s str,
    pub all: Vec<Paired>,
}

#[derive(Clone, Copy)]
pub struct Paired {
    pub token: Token,
    pub class: Class,
    pub start: u32,
    pub end: u32,
    /// The position of the bracket that closes this one, or else its own.
    pub closer: u32,
}

/// Tokens of one class, `Other` aside, can stand for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Keywords that are names elsewhere, such as `type` and `select`, do not count.
    Name,
    Primitive,
    Literal,
    Modifier,
    Other,
}

impl<'s> Tokens<'s> {
    /// `None` if the brackets do not pair. The error names the limit that was passed.
    pub fn new(source: &'s str) -> Result<Option<Self>, String> {
        let mut all: Vec<Paired> = Vec::with_capacity(source.len() / 6);
        let (mut open, mut angles) = (Vec::new(), 0);
        for (token, range) in Lexer::new(source) {
            let at = all.len();
            match token {
                Token::Comment | Token::Directive => continue,
                Token::Mark(b'(') => open.push((at, b')')),
                Token::Mark(b'[') => open.push((at, b']')),
                Token::Mark(b'{') => open.push((at, b'}')),
                Token::Mark(mark @ (b')' | b']' | b'}')) => match open.pop() {
                    Some((opener, closer)) if closer == mark => all[opener].closer = at as u32,
                    _ => return Ok(None),
                },
                _ => {}
            }
            match token {
                Token::Mark(b'<') if angles == MAX_OPEN_ANGLES => {
                    return Err(format!("{MAX_OPEN_ANGLES} levels of nesting"));
                }
                Token::Mark(b'<') => angles += 1,
                Token::Word | Token::Mark(b'.' | b',') => {}
                _ => angles = 0,
            }
            let previous = all.last().map(|previous| previous.class);
            all.push(Paired {
                token,
                class: class_of(token, source, range.clone(), previous),
                start: range.start as u32,
                end: range.end as u32,
                closer: at as u32,
            });
        }
        Ok(open.is_empty().then_some(Self { source, all }))
    }

    pub fn text(&self, at: usize) -> &'s str {
        let Paired { start, end, .. } = self.all[at];
        (self.source.get(start as usize..end as usize)).unwrap_or_default()
    }

    pub fn class(&self, at: usize) -> Class {
        self.all.get(at).map_or(Class::Other, |token| token.class)
    }

    pub fn is_mark(&self, at: usize, mark: u8) -> bool {
        (self.all.get(at)).is_some_and(|found| found.token == Token::Mark(mark))
    }

    pub fn touches_next(&self, at: usize) -> bool {
        (self.all.get(at + 1)).is_some_and(|next| next.start == self.all[at].end)
    }

    /// What follows the token, or the brackets that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.all[at].closer as usize + 1
    }

    /// Where a type such as `A.B<C>?[]` ends, if one starts here.
    pub fn end_of_type(&self, start: usize) -> Option<usize> {
        matches!(self.class(start), Class::Name | Class::Primitive).then_some(())?;
        let mut at = start + 1;
        loop {
            at = match self.all.get(at)?.token {
                Token::Mark(b'.') if self.class(at + 1) == Class::Name => at + 2,
                Token::Mark(b'<') => self.end_of_type_arguments(at)?,
                Token::Mark(b'?') => at + 1,
                Token::Mark(b'[') if self.is_mark(at + 1, b']') => at + 2,
                _ => return Some(at),
            };
        }
    }

    /// What follows the type arguments of `A<B>(` or `new A<B> {`, if they start here.
    pub fn end_of_generic_use(&self, at: usize) -> Option<usize> {
        self.is_mark(at, b'<').then_some(())?;
        let end = self.end_of_type_arguments(at)?;
        (self.is_mark(end, b'(') || self.is_mark(end, b'{')).then_some(end)
    }

    /// What follows the `>` that closes this `<`, if only the parts of types lie between.
    fn end_of_type_arguments(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        for at in self.outermost(opener..self.all.len()).take(MAX_TYPE_TOKENS) {
            match (self.all[at].token, self.all[at].class) {
                (Token::Mark(b'<'), _) => depth += 1,
                (Token::Mark(b'>'), _) if depth == 1 => return Some(at + 1),
                (Token::Mark(b'>'), _) => depth -= 1,
                (Token::Mark(b'.' | b',' | b'?'), _) | (_, Class::Name | Class::Primitive) => {}
                (Token::Mark(b'['), _) if self.is_mark(at + 1, b']') => {}
                _ => return None,
            }
        }
        None
    }

    /// The stretches of a plain `$"text {a.B} text"`, each with whether any name or text could
    /// stand in its place.
    pub fn interpolated_parts(&self, at: usize) -> Option<Vec<(Range<u32>, bool)>> {
        let inner = self.text(at).strip_prefix("$\"")?.strip_suffix('"')?;
        if inner.contains(['"', '\\', '\n']) {
            return None;
        }
        let mut end = self.all[at].start;
        let mut parts = Vec::new();
        let mut add = |part: &str, is_free| {
            let range = end..end + part.len() as u32;
            end = range.end;
            parts.extend((!part.is_empty()).then_some((range, is_free)));
        };
        add("$\"", false);
        for (position, stretch) in inner.split('{').enumerate() {
            let mut text = stretch;
            if position > 0 {
                let hole;
                (hole, text) = stretch.split_once('}')?;
                for (step, word) in hole.split('.').enumerate() {
                    add(if step == 0 { "{" } else { "." }, false);
                    add(word, is_name(word));
                }
                add("}", false);
            }
            (!text.contains('}')).then(|| add(text, true))?;
        }
        add("\"", false);
        Some(parts)
    }

    /// Where the label at the start of a `switch` section ends, if one starts here.
    pub fn end_of_label(&self, list: Range<usize>) -> Option<usize> {
        let first = self.text(list.start);
        (first == "case" || first == "default" && self.is_mark(list.start + 1, b':')).then(|| {
            let colon = (self.outermost(list.clone())).find(|&at| self.is_mark(at, b':'));
            colon.map_or(list.end, |colon| colon + 1)
        })
    }

    /// Where the first label and its statements end.
    pub fn end_of_section(&self, list: Range<usize>) -> usize {
        let mut at = self.end_of_label(list.clone()).unwrap_or(list.end);
        while at < list.end && self.end_of_label(at..list.end).is_none() {
            at = self.end_of_statement(at..list.end);
        }
        at
    }

    /// Where the first statement or declaration ends. In doubt it takes the next one with it.
    pub fn end_of_statement(&self, list: Range<usize>) -> usize {
        let mut has_value = false;
        let mut ends = self.outermost(list.clone()).filter_map(|at| {
            let after = self.all[at].closer as usize + 1;
            let next = self.all.get(after)?.token;
            let may_end = match self.all[at].token {
                Token::Mark(b';') => true,
                Token::Mark(b'{') => !has_value && matches!(next, Token::Word | Token::Mark(b'[')),
                token => {
                    has_value |= matches!(token, Token::Arrow | Token::Mark(b'='))
                        || self.text(at) == "return";
                    false
                }
            };
            (may_end && !CONTINUING_WORDS.contains(&self.text(after))).then_some(after)
        });
        ends.next().unwrap_or(list.end)
    }

    /// The first comma that surely ends an item: not one of `Map<A, B>` or `orderby a, b`.
    pub fn end_of_element(&self, list: Range<usize>) -> usize {
        let mut depth = 0_u32;
        let comma = self.outermost(list.clone()).find(|&at| {
            match self.all[at].token {
                Token::Mark(b',') => return depth == 0,
                Token::Mark(b'<') => depth += 1,
                Token::Mark(b'>') => depth = depth.saturating_sub(1),
                Token::Word if self.text(at) == "orderby" => depth += 1,
                _ => {}
            }
            false
        });
        comma.unwrap_or(list.end)
    }

    /// Passes over what is in brackets, and over the closing ones.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| Some(self.all.get(at)?.closer as usize + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.bytes().all(is_word_byte)
        && class_of(Token::Word, word, 0..word.len(), None) == Class::Name
}

fn class_of(token: Token, source: &str, range: Range<usize>, previous: Option<Class>) -> Class {
    static KEYWORDS: LazyLock<FxHashMap<&str, Class>> = LazyLock::new(|| {
        let others = grammar::unnamed_kinds().map(|word| (word, Class::Other));
        let all = |words: &'static str, class| words.split(' ').map(move |word| (word, class));
        (others.chain(PRIMITIVES.map(|primitive| (primitive.1, Class::Primitive))))
            .chain(UNLISTED_KEYWORDS.map(|word| (word, Class::Other)))
            .chain(all(DIRECTIVE_WORDS, Class::Name))
            .chain(all(MODIFIERS, Class::Modifier))
            .chain(all("false null true", Class::Literal))
            .collect()
    });
    if !matches!(token, Token::Word | Token::Quoted) {
        return Class::Other;
    }
    let (before, after) = (
        &source.as_bytes()[..range.start],
        &source.as_bytes()[range.end..],
    );
    let text = source.get(range).unwrap_or_default();
    let is_literal = match (token, text.as_bytes()) {
        (Token::Word, _) if !text.is_ascii() => false,
        (Token::Word, [b'A'..=b'Z', ..]) => return Class::Name,
        // Not a part of `1.5` or `1e-5`.
        (Token::Word, digits @ [b'0'..=b'9', ..]) => {
            digits.iter().all(u8::is_ascii_digit)
                && !after.starts_with(b".")
                && !matches!(before, [.., b'.'] | [.., b'e' | b'E', b'+' | b'-'])
        }
        // `@class` is two tokens.
        (Token::Word, _) if before.ends_with(b"@") => return Class::Name,
        (Token::Word, _)
            if previous == Some(Class::Modifier) && LATER_MODIFIERS.contains(&text) =>
        {
            return Class::Modifier;
        }
        (Token::Word, _) => return KEYWORDS.get(text).copied().unwrap_or(Class::Name),
        (_, [b'"', b'"', b'"', rest @ ..]) if !matches!(rest, [_, .., b'"', b'"', b'"']) => false,
        // Not `"a"u8`.
        (_, [b'"', .., b'"'] | [b'@', b'"', .., b'"']) => {
            !after.first().is_some_and(|&b| is_word_byte(b))
        }
        (_, [b'\'', character, b'\'']) => !b"'\\".contains(character),
        _ => false,
    };
    if is_literal {
        Class::Literal
    } else {
        Class::Other
    }
}
