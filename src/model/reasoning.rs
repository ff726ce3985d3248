use super::{Binding, ColumnName, EnumDefinition, Location, ObjectName};

/// How the bindings came about, for `explain` and `audit`. No artifact holds it.
#[derive(Debug, Clone, Default)]
pub struct Reasoning {
    /// Every claim, including those that lost, sorted by column and then by rank.
    pub claims: Vec<Claim>,
    pub enums: Vec<EnumDefinition>,
    pub mapped_members: Vec<MappedMember>,
    pub missing_columns: Vec<MissingColumn>,
}

/// One reason to think that a column holds an enum.
#[derive(Debug, Clone)]
pub struct Claim {
    pub column: ColumnName,
    pub binding: Binding,
    pub rank: Rank,
    pub outcome: Outcome,
}

/// The first outranks the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Note,
    Declared,
    Flow,
    Key,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// It is the column's binding, or agrees with it.
    Accepted,
    /// A claim of higher rank says something else.
    Outranked,
    /// A claim of the same rank says something else, so neither binds.
    Conflicting,
    /// Set aside, for this reason.
    Rejected(String),
}

/// A C# member that an ORM maps to a column of the schema.
#[derive(Debug, Clone)]
pub struct MappedMember {
    pub column: ColumnName,
    pub symbol: String,
    pub location: Location,
}

/// A mapped C# member whose table has no such column.
#[derive(Debug, Clone)]
pub struct MissingColumn {
    pub table: ObjectName,
    pub column: String,
    pub symbol: String,
    pub location: Location,
}
