//! Splits T-SQL text into tokens. It never fails: what it cannot place is a `Symbol`.

use std::borrow::Cow;

use super::reserved::is_reserved;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A reserved word, which cannot be a name unless it is quoted.
    Keyword,
    Word,
    /// `[name]` or `"name"`.
    Quoted,
    Text,
    Number,
    Variable,
    Symbol,
    /// `GO` with nothing but comments on its line.
    Go,
    /// A whole line that is a sqlcmd command, such as `:r file`.
    Directive,
    /// A string, quoted name or comment that runs to the end of the text.
    Unterminated,
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Token<'a> {
    /// Whether this is the given symbol, or the given unquoted word in any case.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text) && self.kind != TokenKind::Go
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Quoted)
    }

    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    /// The name or string without its quotes, or the variable without its first `@`.
    pub fn value(&self) -> Cow<'a, str> {
        match self.kind {
            TokenKind::Variable => Cow::Borrowed(&self.text[1..]),
            TokenKind::Quoted | TokenKind::Text => {
                let quoted = self.text.trim_start_matches(['N', 'n']);
                let (inner, close) = quoted[1..].split_at(quoted.len() - 2);
                if inner.contains(close) {
                    Cow::Owned(inner.replace(&close.repeat(2), close))
                } else {
                    Cow::Borrowed(inner)
                }
            }
            _ => Cow::Borrowed(self.text),
        }
    }
}

const DIRECTIVES: &[&str] = &[
    "r", "setvar", "on", "connect", "out", "error", "exit", "quit", "reset", "xml", "listvar",
];

/// Files are read with `\n` alone, but a server's text is as it was typed.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A position in the text. Copying it is how a reader looks ahead.
#[derive(Debug, Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        Some(self.token()).filter(|token| token.kind != TokenKind::End)
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// The next token, and `End` for ever after the last.
    pub fn token(&mut self) -> Token<'a> {
        let previous_end = self.position;
        self.skip_trivia();
        let (kind, length) = self.measure(previous_end);
        let offset = self.position;
        self.position += length;
        let text = &self.text[offset..self.position];
        Token { kind, text, offset }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn skip_trivia(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches(is_space);
            self.position = self.text.len() - rest.len();
            self.position += match rest.as_bytes() {
                [b'-', b'-', ..] => line_length(rest),
                [b'/', b'*', ..] => match comment_length(rest.as_bytes()) {
                    Some(length) => length,
                    None => return,
                },
                _ => return,
            };
        }
    }

    fn measure(&self, previous_end: usize) -> (TokenKind, usize) {
        let rest = self.rest();
        let quoted = |kind, opening: usize, close| match closing(&rest.as_bytes()[opening..], close)
        {
            Some(length) => (kind, opening + length),
            None => (TokenKind::Unterminated, rest.len()),
        };
        match rest.as_bytes() {
            [] => (TokenKind::End, 0),
            [b'\'', ..] => quoted(TokenKind::Text, 1, b'\''),
            [b'N' | b'n', b'\'', ..] => quoted(TokenKind::Text, 2, b'\''),
            [b'[', ..] => quoted(TokenKind::Quoted, 1, b']'),
            [b'"', ..] => quoted(TokenKind::Quoted, 1, b'"'),
            [b'/', b'*', ..] => (TokenKind::Unterminated, rest.len()),
            [b'0'..=b'9', ..] | [b'.' | b'$', b'0'..=b'9', ..] => {
                (TokenKind::Number, number_length(rest.as_bytes()))
            }
            [b'@', ..] => (TokenKind::Variable, word_length(rest)),
            [b':' | b'!', ..] if self.at_directive() => (TokenKind::Directive, line_length(rest)),
            [b'<' | b'>' | b'!' | b'+' | b'-' | b'*' | b'/', b'=', ..]
            | [b'%' | b'&' | b'|' | b'^', b'=', ..]
            | [b'<' | b'!', b'>', ..]
            | [b'!', b'<', ..]
            | [b'|', b'|', ..]
            | [b':', b':', ..] => (TokenKind::Symbol, 2),
            _ => match word_length(rest) {
                0 => (TokenKind::Symbol, rest.ceil_char_boundary(1)),
                length => self.classify_word(length, previous_end),
            },
        }
    }

    fn classify_word(&self, length: usize, previous_end: usize) -> (TokenKind, usize) {
        let (word, after) = self.rest().split_at(length);
        let is_first =
            || previous_end == 0 || self.text[previous_end..self.position].contains(LINE_ENDS);
        if word.eq_ignore_ascii_case("GO") && is_first() {
            let filler = |c: char| is_blank(c) || c.is_ascii_digit() || c == ';';
            let tail = after.trim_start_matches(filler);
            if let [] | [b'\n' | b'\r', ..] | [b'-', b'-', ..] | [b'/', b'*', ..] = tail.as_bytes()
            {
                return (TokenKind::Go, self.rest().len() - tail.len());
            }
        }
        match is_reserved(word) {
            true => (TokenKind::Keyword, length),
            false => (TokenKind::Word, length),
        }
    }

    fn at_line_start(&self) -> bool {
        let before = self.text[..self.position].trim_end_matches(is_blank);
        before.is_empty() || before.ends_with(LINE_ENDS)
    }

    fn at_directive(&self) -> bool {
        let rest = self.rest();
        let known = rest.strip_prefix(':').is_some_and(|command| {
            let word = &command[..word_length(command)];
            DIRECTIVES.iter().any(|d| d.eq_ignore_ascii_case(word))
        });
        (known || rest.starts_with("!!")) && self.at_line_start()
    }
}

/// Includes the marks that joined files and pasted web pages leave, DOS's end of file, and NUL.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0')
}

fn is_blank(c: char) -> bool {
    !LINE_ENDS.contains(&c) && is_space(c)
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// Block comments nest.
fn comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The length up to and including `close`, which is escaped by doubling.
fn closing(bytes: &[u8], close: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr(close, &bytes[at..])? + 1;
        if bytes.get(at) != Some(&close) {
            return Some(at);
        }
        at += 1;
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| test(byte)).count()
    };
    if let [b'0', b'x' | b'X', ..] = bytes {
        return run(2, u8::is_ascii_hexdigit);
    }
    let mut at = run(usize::from(bytes[0] == b'$'), u8::is_ascii_digit);
    if bytes.get(at) == Some(&b'.') {
        at = run(at + 1, u8::is_ascii_digit);
    }
    // An exponent needs no digits, so `1eEXEC` is a number and a keyword. Money has none.
    match bytes[at..] {
        _ if bytes[0] == b'$' => at,
        [b'e' | b'E', b'+' | b'-', ..] => run(at + 2, u8::is_ascii_digit),
        [b'e' | b'E', ..] => run(at + 1, u8::is_ascii_digit),
        _ => at,
    }
}

/// A script variable that has no value, `$(Name)`, `${name}` or `{{Name}}`, stays inside its word.
fn word_length(text: &str) -> usize {
    let mut closer = None;
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        match c {
            '{' if text[at..].starts_with("{{") || previous == '{' => closer = Some('}'),
            '}' if closer.is_none() && previous == '}' => {}
            '(' if previous == '$' => closer = Some(')'),
            '{' if previous == '$' => closer = Some('}'),
            '_' | '@' | '#' | '$' => {}
            _ if closer == Some(c) => closer = None,
            _ if c.is_ascii_alphanumeric() || !(c.is_ascii() || is_space(c)) => {}
            _ => return at,
        }
        previous = c;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::TokenKind::*;
    use super::*;

    fn values(text: &str) -> Vec<String> {
        Lexer::new(text).map(|t| t.value().into_owned()).collect()
    }

    fn kinds(text: &str) -> Vec<TokenKind> {
        Lexer::new(text).map(|token| token.kind).collect()
    }

    #[test]
    fn quotes_are_escaped_by_doubling() {
        assert_eq!(
            values(r#"[a]]b] "c""d" N'it''s' '' 'N'"#),
            ["a]b", "c\"d", "it's", "", "N"]
        );
    }

    #[test]
    fn comments_nest_and_odd_spaces_separate() {
        assert_eq!(
            values("a /* /* b */ c */ d -- e\nf\u{a0}g\u{feff}"),
            ["a", "d", "f", "g"]
        );
    }

    #[test]
    fn go_separates_only_on_its_own_line() {
        assert_eq!(
            kinds("go 2 -- twice\nselect go\ngo, x\n GO"),
            [Go, Keyword, Word, Word, Symbol, Word, Go]
        );
    }

    #[test]
    fn a_comment_may_stand_before_go() {
        assert_eq!(
            kinds("x\n/* note */ GO\ny /* z */ go"),
            [Word, Go, Word, Word]
        );
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        assert_eq!(
            kinds("-- all\rSELECT\rGO\r:r a.sql\rx"),
            [Keyword, Go, Directive, Word]
        );
    }

    #[test]
    fn numbers_and_operators() {
        assert_eq!(
            values("1.5e-3<>.5 0x1F>=$2 1e 2.E+ 1eEXEC $1e"),
            [
                "1.5e-3", "<>", ".5", "0x1F", ">=", "$2", "1e", "2.E+", "1e", "EXEC", "$1", "e"
            ]
        );
    }

    #[test]
    fn what_is_left_open_runs_to_the_end() {
        for text in ["'a", "[a]]", "/* /* */", "N'"] {
            assert_eq!(kinds(text), [Unterminated], "{text}");
        }
    }

    #[test]
    fn directives_start_a_line() {
        assert_eq!(kinds(":r it's.sql\nx :r"), [Directive, Word, Symbol, Word]);
    }
}
