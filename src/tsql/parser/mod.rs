//! Reads T-SQL one statement at a time, so that a script of any length takes little memory.
//!
//! This file is the cursor over tokens; its siblings each add one part of the grammar.

mod call;
mod change;
mod database;
mod definition;
mod expression;
mod from;
mod policy;
mod queries;
mod query;
mod routine;
mod statement;
mod table;

pub use queries::{Queries, Unread, parse_queries};

use super::ast::{DataType, Expr};
use super::error::{MAX_NESTING, MAX_TERMS, Problem, SyntaxError};
use super::{Lexer, Name, Token, TokenKind};

type Parsed<T> = Result<T, SyntaxError>;

/// A position in the text. A copy of it can look ahead or go back.
#[derive(Debug, Clone, Copy)]
pub struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token<'a>,
    previous_end: usize,
    depth: usize,
    /// How many names and values the current statement has had.
    terms: usize,
    /// The first token that was passed over unread, or at which a fragment broke off.
    unread: Option<Token<'a>>,
    /// Where the first row starts that is past the limit of a VALUES list.
    excess_row: Option<usize>,
}

/// Reads a text that is one expression and nothing more.
pub fn parse_expression(text: &str) -> Option<Expr> {
    Parser::new(text).whole(Parser::expression)
}

/// Reads a text that is one data type and nothing more.
pub fn parse_data_type(text: &str) -> Option<DataType> {
    Parser::new(text).whole(Parser::data_type)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        let token = lexer.token();
        Self {
            text,
            lexer,
            token,
            previous_end: 0,
            depth: 0,
            terms: 0,
            unread: None,
            excess_row: None,
        }
    }

    /// The text that has not been read yet.
    pub fn rest(&self) -> &'a str {
        &self.text[self.token.offset.min(self.text.len())..]
    }

    fn whole<T>(mut self, parse: fn(&mut Self) -> Parsed<T>) -> Option<T> {
        let parsed = parse(&mut self).ok()?;
        (self.token.kind == TokenKind::End).then_some(parsed)
    }

    fn bump(&mut self) -> Token<'a> {
        self.previous_end = self.token.end();
        std::mem::replace(&mut self.token, self.lexer.token())
    }

    fn peek(&self) -> Token<'a> {
        { self.lexer }.token()
    }

    fn at(&self, text: &str) -> bool {
        self.token.is(text)
    }

    fn at_any(&self, texts: &[&str]) -> bool {
        self.token.is_any(texts)
    }

    fn at_batch_end(&self) -> bool {
        use TokenKind::{End, Go, Unterminated};
        matches!(self.token.kind, End | Go | Unterminated)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_any(&[text])
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        let found = self.at_any(texts);
        if found {
            self.bump();
        }
        found
    }

    /// Takes all of the words in turn, or none.
    fn eat_all(&mut self, texts: &[&str]) -> bool {
        let mut ahead = *self;
        let found = texts.iter().all(|text| ahead.eat(text));
        if found {
            *self = ahead;
        }
        found
    }

    fn expect(&mut self, text: &'static str) -> Parsed<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(text)),
        }
    }

    fn expected(&self, what: &'static str) -> SyntaxError {
        let found = match self.token.kind {
            TokenKind::Unterminated => return self.error(Problem::Unterminated),
            TokenKind::End => "the end of the text".to_owned(),
            TokenKind::Text => "a string".to_owned(),
            _ => {
                let start: String = self.token.text.chars().take(40).collect();
                format!("`{}`", start.trim_end().escape_debug())
            }
        };
        self.error(Problem::Expected(what, found))
    }

    fn error(&self, problem: Problem) -> SyntaxError {
        let offset = self.token.offset;
        SyntaxError { offset, problem }
    }

    /// Every rule that can reach itself again goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(Problem::TooDeep));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn count_term(&mut self) -> Parsed<()> {
        self.terms += 1;
        match self.terms > MAX_TERMS {
            true => Err(self.error(Problem::TooLong)),
            false => Ok(()),
        }
    }

    fn text_from(&self, offset: usize) -> &'a str {
        &self.text[offset..self.previous_end.max(offset)]
    }

    /// Passes over one token, or over everything up to the parenthesis that closes it.
    fn skip(&mut self) {
        self.leave_unread();
        let mut open = 0_usize;
        while !self.at_batch_end() {
            let token = self.bump();
            open += usize::from(token.is("("));
            open = open.saturating_sub(usize::from(token.is(")")));
            if open == 0 || self.at(";") || self.at("CREATE") {
                return;
            }
        }
    }

    fn skip_group(&mut self) {
        if self.at("(") {
            self.skip();
        }
    }

    fn leave_unread(&mut self) {
        self.unread.get_or_insert(self.token);
    }

    /// Whether the text ends here, as a fragment does where the program goes on to add to it.
    fn breaks_off(&mut self) -> bool {
        let is_over = self.token.kind == TokenKind::End;
        if is_over {
            self.leave_unread();
        }
        is_over
    }

    /// Passes over hints or options in parentheses. They do not count as unread, unless they hold a
    /// SELECT or are never closed.
    fn options(&mut self) {
        let mut inside = *self;
        self.skip_group();
        let (unread, mut open) = (inside.unread, 0_isize);
        while inside.token.offset < self.token.offset && !inside.at("SELECT") {
            let token = inside.bump();
            open += isize::from(token.is("(")) - isize::from(token.is(")"));
        }
        if open == 0 {
            self.unread = unread;
        }
    }

    /// Goes back, and gives `None`, if what comes next has another form.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let before = *self;
        match parse(self) {
            Err(error) if matches!(error.problem, Problem::Expected(..)) => {
                *self = before;
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// The values in a part of a statement. One that cannot be read is passed over.
    fn values_in(&mut self, parse: fn(&mut Self) -> Parsed<Vec<Expr>>) -> Parsed<Vec<Expr>> {
        Ok(self.attempt(parse)?.unwrap_or_else(|| {
            self.skip();
            Vec::new()
        }))
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            self.count_term()?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let parsed = parse(self)?;
        self.expect(")")?;
        Ok(parsed)
    }

    fn take_value(&mut self) -> String {
        self.bump().value().into_owned()
    }

    fn identifier(&mut self) -> Parsed<String> {
        self.count_term()?;
        match self.token.is_name() {
            true => Ok(self.take_value()),
            false => Err(self.expected("a name")),
        }
    }

    /// A name where nothing else could stand, so that a reserved word is one too.
    fn any_identifier(&mut self) -> Parsed<String> {
        match self.token.kind {
            TokenKind::Keyword => Ok(self.take_value()),
            _ => self.identifier(),
        }
    }

    fn variable(&mut self) -> Parsed<String> {
        match self.token.kind {
            TokenKind::Variable => Ok(self.take_value()),
            _ => Err(self.expected("a variable")),
        }
    }

    /// Stops before the `.*` of `a.b.*`.
    fn dotted(&mut self) -> Parsed<Vec<String>> {
        let mut parts = vec![self.identifier()?];
        while self.at(".") && !self.peek().is("*") {
            self.count_term()?;
            self.bump();
            parts.push(match self.at(".") {
                true => String::new(),
                false => self.any_identifier()?,
            });
        }
        Ok(parts)
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.token.kind == TokenKind::Variable {
            return Ok(Name::of_table_variable(&self.take_value()));
        }
        self.dotted().map(Name::from_parts)
    }

    /// `(a, t.b DESC)`, or nothing.
    fn column_list(&mut self) -> Parsed<Vec<String>> {
        if !self.at("(") {
            return Ok(Vec::new());
        }
        self.parenthesized(|parser| {
            parser.list(|parser| {
                let mut column = parser.any_identifier()?;
                while parser.eat(".") {
                    column = parser.any_identifier()?;
                }
                parser.eat_any(&["ASC", "DESC"]);
                Ok(column)
            })
        })
    }

    fn data_type(&mut self) -> Parsed<DataType> {
        let national = self.eat("NATIONAL");
        let mut name = match self.eat_all(&["DOUBLE", "PRECISION"]) {
            true => Name::from_parts(vec!["float".to_owned()]),
            false => self.dotted().map(Name::from_parts)?,
        };
        let varying = self.eat("VARYING");
        if national || varying {
            let base = name.name.to_ascii_lowercase().replace("character", "char");
            let national = national || base == "nchar";
            name.name = format!(
                "{}{}{}",
                if national { "n" } else { "" },
                if varying { "var" } else { "" },
                base.trim_start_matches('n')
            );
        }
        let mut arguments = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                self.count_term()?;
                match self.token.kind {
                    TokenKind::Number | TokenKind::Word | TokenKind::Quoted => {
                        arguments.push(self.take_value());
                    }
                    _ if self.at_any(&[",", "."]) => _ = self.bump(),
                    _ => return Err(self.expected("a length")),
                }
            }
        }
        Ok(DataType { name, arguments })
    }
}
