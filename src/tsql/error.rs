//! Why a statement could not be read, and the parser's limits.

use std::fmt;

/// How deep parentheses, subqueries and the like may nest.
pub const MAX_NESTING: usize = 100;

/// How many names and values one statement may have. It bounds the memory that a tree takes.
pub const MAX_TERMS: usize = 500_000;

#[derive(Debug, Clone, PartialEq)]
pub struct SyntaxError {
    pub offset: usize,
    pub problem: Problem,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    /// What should have come next, and the start of what did. A string's text is never kept.
    Expected(&'static str, String),
    TooDeep,
    TooLong,
    Unterminated,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.problem {
            Problem::Expected(expected, found) => write!(f, "expected {expected}, found {found}"),
            Problem::TooDeep => write!(f, "it nests deeper than the limit of {MAX_NESTING} levels"),
            Problem::TooLong => write!(f, "it has more than the limit of {MAX_TERMS} terms"),
            Problem::Unterminated => f.write_str("a quote, bracket or comment is never closed"),
        }
    }
}

impl std::error::Error for SyntaxError {}
