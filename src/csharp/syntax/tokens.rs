//! A text's tokens with their brackets paired, and where its lists part into items.

use std::ops::Range;

use crate::csharp::lexer::{Lexer, Token};

/// Each `<` of `a < a < …` may open type arguments, which takes the parser quadratic time.
const MAX_OPEN_ANGLES: u32 = 1000;
/// A statement goes on if one of these comes next.
const CONTINUING_WORDS: [&str; 4] = ["else", "catch", "finally", "while"];

pub struct Tokens<'s> {
    source: &'s str,
    pub all: Vec<Paired>,
}

#[derive(Clone, Copy)]
pub struct Paired {
    pub token: Token,
    pub start: u32,
    pub end: u32,
    /// The position of the bracket that closes this one, or else its own.
    pub closer: u32,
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
            all.push(Paired {
                token,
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
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| Some(self.all.get(at)?.closer as usize + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }
}
