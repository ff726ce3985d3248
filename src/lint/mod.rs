//! Checks a query against what the database means, with no server.
//!
//! `tsql` reads the text and resolves its names. A `Reading` lists the parts of the query with what
//! they stand for, each file of `rules` looks there for one kind of fault, and `refusal` says
//! whether the text may be run.

mod calls;
mod held;
mod keys;
mod objects;
mod outline;
mod reading;
mod refusal;
mod report;
mod rows;
mod rules;
mod same_row;
mod subject;

pub use report::*;

use crate::model::Model;
use crate::tsql::{Lexer, Token, parse_queries};
use reading::Reading;

/// Cheap to make: it only borrows the model.
#[derive(Clone, Copy)]
pub struct Linter<'m> {
    model: &'m Model,
}

impl<'m> Linter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model }
    }

    pub fn check(&self, sql: &str) -> Report {
        let tokens: Vec<Token> = Lexer::new(sql).collect();
        let refused = refusal::of_tokens(sql, &tokens);
        let parsed = match parse_queries(sql) {
            Ok(parsed) => parsed,
            Err(unread) => {
                return Report {
                    refusal: refused.or_else(|| Some(refusal::of_unread(sql, &tokens, &unread))),
                    ..Report::default()
                };
            }
        };
        let reading = Reading::new(self.model, &parsed.queries, &tokens);
        Report {
            checked: true,
            findings: rules::findings(&reading),
            refusal: refused.or_else(|| refusal::of_reading(&parsed, &reading)),
            columns: outline::columns(&reading, &parsed.queries),
            stars: outline::stars(&reading),
            tables: outline::tables(&reading),
            functions: outline::functions(&reading),
            unlisted: outline::unlisted(&reading),
            parameters: outline::parameters(&reading),
        }
    }
}
