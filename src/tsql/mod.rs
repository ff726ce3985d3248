//! T-SQL syntax: tokens, statements, names, and what a query proves about columns.
//!
//! `Parser` yields one `ast::Statement` at a time and never gives up on a text. Nothing here reads
//! a file or knows what running a statement would do.

pub mod ast;
mod builtins;
mod dialect;
mod error;
pub mod holes;
mod inspect;
mod lexer;
mod links;
mod names;
mod outline;
mod parser;
mod print;
mod reach;
mod reserved;
mod resolve;
mod secrets;
mod skim;
mod types;
mod view_text;

pub use builtins::{is_builtin_scalar_function, is_builtin_table_function, is_catalog};
pub use dialect::{engine_named, other_engine};
pub use error::{MAX_NESTING, SyntaxError};
pub use lexer::{Lexer, Token, TokenKind};
pub use links::{
    ReadProcedure, links, read_function, read_function_body, read_procedure, read_trigger,
    read_trigger_body,
};
pub use names::{
    Name, bracketed, bracketed_name, is_pseudo_column, parse_object_name, qualified_name,
    quote_name, split_name, table_name,
};
pub use outline::Outline;
pub use parser::{Parser, Queries, Unread, parse_data_type, parse_expression, parse_queries};
pub use reach::{CATALOG_FUNCTIONS, Mentions};
pub use resolve::{
    Names, Origin, Place, Shape, Value, find_table, function_columns, query_columns, trace,
};
pub use secrets::{has_secret_literal, has_secret_token};
pub use skim::{may_define, mentions};
pub use types::{TypeUse, builtin_types, is_case_sensitive};
pub use view_text::ViewText;
