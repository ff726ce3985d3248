use std::collections::BTreeSet;

use super::{
    Binding, BlindSpot, CodeUse, ColumnName, EnumDefinition, Lead, Location, ObjectName, Origins,
    Reason, TableRead, Warning, WarningId,
};

/// How the bindings came about, for `explain` and `audit`. No artifact holds it.
#[derive(Debug, Clone, Default)]
pub struct Reasoning {
    /// Every claim, including those that lost, sorted by column and then by rank.
    pub claims: Vec<Claim>,
    pub blind_spots: Vec<BlindSpot>,
    pub code_uses: Vec<CodeUse>,
    pub leads: Vec<Lead>,
    pub enums: Vec<EnumDefinition>,
    pub mapped_members: Vec<MappedMember>,
    pub package_types: Vec<PackageType>,
    pub missing_columns: Vec<MissingColumn>,
    /// Tables that have a class, and that no code seems to use.
    pub idle_tables: BTreeSet<ObjectName>,
    /// What the notes say of each table and column, sorted by name.
    pub noted: Vec<Noted>,
    pub stale_notes: Vec<StaleNote>,
    pub origins: Origins,
    /// Empty unless the settings ask for them.
    pub table_reads: Vec<TableRead>,
}

impl Reasoning {
    pub fn claims_on(&self, column: &ColumnName) -> &[Claim] {
        let start = self.claims.partition_point(|claim| claim.column < *column);
        let rest = &self.claims[start..];
        &rest[..rest.partition_point(|claim| claim.column == *column)]
    }

    pub fn noted(&self, table: &ObjectName, column: Option<&str>) -> Option<&Noted> {
        let found = (self.noted).binary_search_by(|noted| noted.name().cmp(&(table, column)));
        found.ok().map(|at| &self.noted[at])
    }
}

/// One reason to think that a column holds an enum.
#[derive(Debug, Clone)]
pub struct Claim {
    pub column: ColumnName,
    pub binding: Binding,
    pub rank: Rank,
    pub outcome: Outcome,
    /// The row of the verdict table that judged it, or what the lookup rows said.
    pub reason: Option<Reason>,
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

/// The type of a mapped member, which the source does not declare and which may be an enum.
#[derive(Debug, Clone)]
pub struct PackageType {
    pub column: ColumnName,
    pub name: String,
    /// It is the base class of the table's entity, and no member is known for the column.
    pub is_base: bool,
    /// The member, or the class that has the base.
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

/// What the notes say of a table or column, apart from its meaning.
#[derive(Debug, Clone)]
pub struct Noted {
    pub table: ObjectName,
    pub column: Option<String>,
    /// Each entry that names it.
    pub locations: Vec<Location>,
    pub hide: Option<bool>,
    /// `enum = false`
    pub holds_no_enum: bool,
    /// Each entry that says `enum = false` of it, even if another outranks that.
    pub waivers: Vec<(String, Location)>,
    /// The stored values, as written, whose noted names say nothing.
    pub unnamed_values: Vec<String>,
    /// `references = false`
    pub joins_nothing: bool,
    /// It has a `filter`, or `filter = false`.
    pub settles_filter: bool,
    /// The audit rules that are switched off, as written.
    pub ignored_rules: Vec<(String, Location)>,
}

impl Noted {
    pub fn name(&self) -> (&ObjectName, Option<&str>) {
        (&self.table, self.column.as_deref())
    }
}

/// A note that does not fit the schema or the code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StaleNote {
    pub location: Location,
    /// The entry's name or pattern.
    pub key: String,
    pub reason: String,
    pub fix: String,
}

impl std::fmt::Display for StaleNote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}; {}", self.location, self.reason, self.fix)
    }
}

impl From<&StaleNote> for Warning {
    fn from(note: &StaleNote) -> Self {
        Self::at(
            WarningId::StaleNote,
            note.location.clone(),
            format!("{}; {}", note.reason, note.fix),
        )
    }
}
