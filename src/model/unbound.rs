use super::{DeclaredMember, ObjectName};

/// An enum, or a list of constants, that no column is known to hold.
#[derive(Debug, Clone, PartialEq)]
pub struct UnboundEnum {
    /// The full name, with nested types joined by `.`.
    pub id: String,
    pub flags: bool,
    pub members: Vec<DeclaredMember>,
    /// Whether the code shows it heading for the database.
    pub is_likely: bool,
    /// Those that it may concern, sorted, and empty when that is not known.
    pub tables: Vec<ObjectName>,
}
