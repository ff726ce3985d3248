use super::ColumnName;

/// What a piece of SQL proves about its parameters and results.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SqlLinks {
    pub parameters: Vec<ParameterLink>,
    /// One entry for each SELECT that returns rows to the caller, with `*` expanded.
    pub result_sets: Vec<Vec<ResultColumn>>,
    /// Columns of different tables that a JOIN or WHERE requires to be equal.
    pub joins: Vec<(ColumnName, ColumnName)>,
}

/// A parameter that meets a column with nothing computed in between.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ParameterLink {
    /// Without the `@`.
    pub parameter: String,
    pub column: ColumnName,
    pub role: ParameterRole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterRole {
    /// Stored by INSERT, UPDATE or MERGE.
    Written,
    /// Tested with `=`, `<>`, `IN` or `&`. A threshold such as `>=` is no link.
    Compared,
    /// Assigned from the column, as an output parameter is.
    Read,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ResultColumn {
    /// Empty for an expression without an alias.
    pub name: String,
    /// The table or view column returned unchanged, if it is one.
    pub source: Option<ColumnName>,
}
