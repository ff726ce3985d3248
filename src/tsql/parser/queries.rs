//! Reads a text of SELECTs, and fails unless every token of them was understood.

use super::query::MAX_VALUES_ROWS;
use super::{Parser, SyntaxError};
use crate::tsql::ast::{Query, Statement};
use crate::tsql::{Token, TokenKind};

/// Some SELECTs, perhaps among statements that set variables and options.
#[derive(Debug, Default)]
pub struct Queries {
    pub queries: Vec<Query>,
    /// Whether the text is one SELECT and no more.
    pub is_alone: bool,
}

/// Why a text could not be read as `Queries`.
#[derive(Debug)]
pub enum Unread<'a> {
    Syntax(SyntaxError),
    /// Where a part starts that was passed over, or is missing.
    Part(Token<'a>),
    /// A VALUES list has more rows than this limit, from this offset on.
    Rows {
        offset: usize,
        limit: usize,
    },
    /// The start of a statement of another kind.
    Statement(Token<'a>),
    NoQuery,
}

pub fn parse_queries(text: &str) -> Result<Queries, Unread<'_>> {
    let mut parser = Parser::new(text);
    let (mut queries, mut statements) = (Vec::new(), 0);
    loop {
        while parser.eat(";") {}
        let first = parser.token;
        if first.kind == TokenKind::Directive {
            return Err(Unread::Statement(first));
        }
        (parser.unread, parser.excess_row) = (None, None);
        let Some((_, statement)) = parser.next_statement() else {
            break;
        };
        statements += 1;
        match (statement, parser.unread) {
            (Statement::Unreadable(_, error), _) => return Err(Unread::Syntax(error)),
            (Statement::Select(_), Some(Token { offset, .. }))
                if parser.excess_row == Some(offset) =>
            {
                let limit = MAX_VALUES_ROWS;
                return Err(Unread::Rows { offset, limit });
            }
            (Statement::Select(_), Some(token)) => return Err(Unread::Part(token)),
            (Statement::Select(query), None) => queries.push(query),
            (Statement::Declare(_) | Statement::EndOfBatch, _) => {}
            _ if first.is_any(&["SET", "USE"]) => {}
            _ => return Err(Unread::Statement(first)),
        }
    }
    if queries.is_empty() {
        return Err(Unread::NoQuery);
    }
    Ok(Queries {
        queries,
        is_alone: statements == 1,
    })
}
