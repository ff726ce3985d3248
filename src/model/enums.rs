use super::Location;

/// A C# enum, with the values that the compiler gives it.
#[derive(Debug, Clone, PartialEq)]
pub struct EnumDefinition {
    /// The full name, with nested types joined by `.`.
    pub id: String,
    pub flags: bool,
    pub description: Option<String>,
    pub members: Vec<EnumMember>,
    pub location: Location,
}

#[derive(Debug, Clone, PartialEq)]
pub struct EnumMember {
    pub name: String,
    /// `None` when the source does not settle it: a package's constant, or a build symbol.
    pub value: Option<i128>,
    pub description: Option<String>,
    pub obsolete: bool,
}
