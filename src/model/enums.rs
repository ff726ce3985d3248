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
    /// `None` when it rests on a package's constant.
    pub value: Option<i128>,
    /// The value is the one with no build symbol defined, and `#if` could give another.
    pub depends_on_build: bool,
    pub description: Option<String>,
    pub obsolete: bool,
}
