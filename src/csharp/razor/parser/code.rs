//! C#, with markup wherever a statement may stand.

use super::Parser;
use crate::csharp::lexer::{Lexer, Token};

/// Where a stretch of C# ends.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// At the bracket that closes it, or at the quote that closes its attribute. That is not copied.
    Before(u8),
    /// After the first `{ … }` or `;`.
    Statement,
}

/// A pair of brackets in C#.
struct Brackets {
    closer: u8,
    holds_statements: bool,
    /// After `new`, braces hold an initialiser, where `@class` is a name.
    has_new: bool,
}

impl Parser<'_> {
    /// Copies C#, and reads the markup inside it. Whatever it opens, it closes.
    pub(super) fn code(&mut self, end: End) {
        let mut open = Vec::new();
        let mut inside = Brackets {
            closer: 0,
            holds_statements: end == End::Before(b'}'),
            has_new: false,
        };
        let mut starts_statement = inside.holds_statements;
        let (mut lexer, mut copied_to) = (Lexer::new(self.source), self.at);
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            if let (End::Before(closer), []) = (end, &open[..])
                && self.eat(&[closer])
            {
                return;
            }
            lexer.at = self.at;
            let Some((token, range)) = lexer.next() else {
                break;
            };
            self.at = range.end;
            let may_be_markup = starts_statement && inside.holds_statements;
            match (token, self.rest()) {
                (Token::Comment, _) => {}
                (Token::Mark(b'@'), [b'*', ..]) => self.deeper(Self::transition),
                (Token::Mark(b'@'), [b':', ..]) => self.deeper(|this| {
                    this.markup_until(b"\n");
                }),
                (Token::Mark(b'@'), [b'<', ..]) => {
                    self.at += 1;
                    self.write(self.at, "item=>{");
                    self.deeper(Self::element);
                    self.out.text.push('}');
                    starts_statement = false;
                }
                (Token::Mark(b'@'), _) if may_be_markup => self.deeper(Self::transition),
                (Token::Mark(b'<'), _) if may_be_markup => self.deeper(Self::element),
                (Token::Mark(mark @ (b')' | b']' | b'}')), _) if mark != inside.closer => {
                    self.at = range.start;
                    break;
                }
                _ => {
                    let text = &self.source[range.clone()];
                    self.write(range.start, if copied_to < range.start { " " } else { "" });
                    self.copy(range.start);
                    copied_to = self.at;
                    if token != Token::Directive {
                        starts_statement = matches!(text, "{" | "}" | ";" | ":");
                    }
                    match text {
                        "(" | "[" | "{" => {
                            let inner = inside.open(text, &self.out.text);
                            open.push(std::mem::replace(&mut inside, inner));
                        }
                        ")" | "]" | "}" => inside = open.pop().unwrap_or(inside),
                        "new" => inside.has_new = true,
                        ";" => inside.has_new = false,
                        _ => {}
                    }
                    if end == End::Statement && open.is_empty() && matches!(text, "}" | ";") {
                        return;
                    }
                }
            }
        }
        open.push(inside);
        let unclosed = open[1..].iter().rev();
        (self.out.text).extend(unclosed.map(|brackets| char::from(brackets.closer)));
    }
}

impl Brackets {
    /// The pair that this bracket opens inside these. `code` ends with the bracket.
    fn open(&self, bracket: &str, code: &str) -> Self {
        let is_lambda = code[..code.len() - 1].trim_end().ends_with("=>");
        Self {
            closer: match bracket {
                "(" => b')',
                "[" => b']',
                _ => b'}',
            },
            holds_statements: bracket == "{" && (is_lambda || !self.has_new),
            has_new: false,
        }
    }
}
