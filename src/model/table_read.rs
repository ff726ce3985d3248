use super::{Location, ObjectName};

/// One query's use of one table, in the code, a procedure or a view. No fetch by key is one.
#[derive(Debug, Clone)]
pub struct TableRead {
    pub table: ObjectName,
    /// The member, procedure or view that has the query.
    pub symbol: String,
    pub location: Option<Location>,
    pub tests: Vec<ColumnTest>,
    /// It may have further conditions, which cannot be seen.
    pub is_open: bool,
}

/// A comparison of one column with constants, which the query's rows must pass.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnTest {
    pub column: String,
    /// Spelled alike wherever it means the same.
    pub sql: String,
    /// The caller can turn it off.
    pub is_optional: bool,
}
