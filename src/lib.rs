//! Compiles a C# application and its SQL Server schema into token-counted prompt artifacts.

mod artifacts;
mod cli;
mod compile;
mod config;
mod model;
mod mssql;
mod render;
mod schema;
mod sources;
mod tsql;

#[doc(hidden)]
pub use cli::main as run_command_line;
