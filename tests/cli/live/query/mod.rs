//! `query`, and the tools of `serve` that run queries.

mod guard;
mod hidden;
mod limits;
pub mod stage;
mod tools;
mod values;

use serde_json::Value;

use super::server::Reply;
use super::wire;

/// Rows by position, each value a number, a string or null.
fn table(names: &[&str], rows: Value) -> Reply {
    let rows: Vec<Vec<Value>> = serde_json::from_value(rows).unwrap();
    Reply::Tokens(wire::table(names, &rows))
}
