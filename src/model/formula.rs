use super::Evidence;

/// A member that the code works out from a row, as T-SQL on that row's table.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    pub name: String,
    pub sql: String,
    /// It goes in a WHERE clause, and not in a select list.
    pub is_condition: bool,
    pub evidence: Evidence,
}
