//! What value flow saw of codes that it could not tie to a column.

use super::{ColumnName, Literal, Location, ObjectName};

/// A place where a value could not be followed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlindSpot {
    pub kind: BlindKind,
    /// The member that the place is in.
    pub symbol: String,
    pub location: Location,
    /// The method without a row, the tied method, or the name that was not found.
    pub subject: Option<String>,
    /// The full names of the lists that go into it, or that what comes out is cast to.
    pub lists: Vec<String>,
    /// Those that are written from it.
    pub columns: Vec<ColumnName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BlindKind {
    /// A command whose text is not known.
    UnknownSql,
    /// A parameter or result whose name is not known, or names no column.
    UnknownName,
    /// A package's method that no library row describes.
    NoLibraryRow,
    TiedOverload,
    UnreadBody,
    Limit,
}

/// A place where C# or SQL treats a column as a code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CodeUse {
    pub column: ColumnName,
    /// What it is compared with or switched on.
    pub literals: Vec<Literal>,
    /// A package's type, or a list, that it is cast to.
    pub cast_to: Option<String>,
    pub symbol: String,
    pub location: Option<Location>,
}

/// A sign that a list heads for the database.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lead {
    /// The full name of an enum or a class of constants.
    pub list: String,
    /// Those that it may concern, and empty when that is not known.
    pub tables: Vec<ObjectName>,
    /// Set when it met this column, without enough evidence to bind.
    pub column: Option<ColumnName>,
    pub symbol: String,
    pub location: Option<Location>,
}
