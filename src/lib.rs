//! Compiles a C# application and its SQL Server schema into token-counted prompt artifacts.

mod model;
mod mssql;
mod schema;
mod sources;
mod tsql;
