//! Splits C# into just enough tokens to find where bodies, comments and directives lie.

use std::ops::Range;

/// Interpolated strings nest; real code stops at three or four levels.
const MAX_STRING_NESTING: u32 = 64;
const ASCII_WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// An identifier, a keyword or a number.
    Word,
    /// A string or a character.
    Quoted,
    Comment,
    Directive,
    /// `=>`
    Arrow,
    /// `==`, `!=`, `<=` or `>=`
    Comparison,
    Mark(u8),
}

#[derive(Clone)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.token(0)
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
        }
    }

    #[inline(always)]
    fn token(&mut self, nesting: u32) -> Option<(Token, Range<usize>)> {
        self.skip_space();
        let start = self.at;
        let token = match self.bytes[start..] {
            [] => return None,
            [first, ..] if is_word_byte(first) => {
                self.skip_while(|byte| ASCII_WORD_BYTES[usize::from(byte)]);
                while self.peek().is_some_and(is_word_byte) && !self.at_no_break_space() {
                    self.at += 1;
                }
                Token::Word
            }
            [b'/', b'/', ..] => self.rest_of_line(Token::Comment),
            [b'#', ..] => self.rest_of_line(Token::Directive),
            [b'/', b'*', ..] => {
                let end = memchr::memmem::find(&self.bytes[start + 2..], b"*/");
                self.at = end.map_or(self.bytes.len(), |end| start + end + 4);
                Token::Comment
            }
            [b'"' | b'\'', ..] | [b'$' | b'@', b'"' | b'$' | b'@', ..] => self.quoted(nesting),
            [b'=', b'>', ..] => self.take(2, Token::Arrow),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => self.take(2, Token::Comparison),
            [mark, ..] => self.take(1, Token::Mark(mark)),
        };
        Some((token, start..self.at))
    }

    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn at_no_break_space(&self) -> bool {
        matches!(self.bytes[self.at..], [0xC2, 0xA0, ..])
    }

    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let rest = self.bytes[self.at..].iter();
        self.at += rest.take_while(|&&byte| is_skipped(byte)).count();
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        loop {
            self.skip_while(|byte| byte <= b' ');
            if !self.at_no_break_space() {
                return;
            }
            self.at += 2;
        }
    }

    fn take(&mut self, length: usize, token: Token) -> Token {
        self.at = (self.at + length).min(self.bytes.len());
        token
    }

    pub fn rest_of_line(&mut self, token: Token) -> Token {
        let rest = &self.bytes[self.at..];
        self.take(memchr::memchr(b'\n', rest).unwrap_or(rest.len()), token)
    }

    fn run_of(&self, wanted: &[u8]) -> usize {
        let rest = self.bytes[self.at..].iter();
        rest.take_while(|byte| wanted.contains(byte)).count()
    }

    #[inline(never)]
    fn quoted(&mut self, nesting: u32) -> Token {
        let prefix = &self.bytes[self.at..self.at + self.run_of(b"$@")];
        let (verbatim, interpolated) = (prefix.contains(&b'@'), prefix.contains(&b'$'));
        self.at += prefix.len();
        let Some(quote @ (b'"' | b'\'')) = self.peek() else {
            return Token::Quoted;
        };
        let opening = self.run_of(b"\"");
        if opening >= 3 && !verbatim {
            let (fence, rest) = self.bytes[self.at..].split_at(opening);
            let length = memchr::memmem::find(rest, fence).unwrap_or(rest.len());
            return self.take(length + 2 * opening, Token::Quoted);
        }
        self.at += 1;
        loop {
            match self.bytes[self.at..] {
                [] => break,
                [b'\n', ..] if !verbatim => break,
                [b'"', b'"', ..] if verbatim => self.at += 2,
                [b'\\', _, ..] if !verbatim => self.at += 2,
                [b'{', b'{', ..] => self.at += 2,
                [b'{', ..] if interpolated && nesting < MAX_STRING_NESTING => self.hole(nesting),
                [byte, ..] if byte == quote => return self.take(1, Token::Quoted),
                _ => self.at += 1,
            }
        }
        Token::Quoted
    }

    /// Passes over `{expression:format}`, or stops where the format begins: that is plain text.
    fn hole(&mut self, nesting: u32) {
        let mut depth = 0_usize;
        while let Some((token, _)) = self.token(nesting + 1) {
            match token {
                Token::Mark(b'{' | b'(' | b'[') => depth += 1,
                Token::Mark(b'}' | b')' | b']') if depth > 1 => depth -= 1,
                Token::Mark(b'}' | b':') if depth <= 1 => return,
                _ => {}
            }
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    ASCII_WORD_BYTES[usize::from(byte)] | !byte.is_ascii()
}
