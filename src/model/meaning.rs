use std::fmt;

use super::{
    ColumnFacts, Declaration, ForeignKey, Formula, History, JsonDocument, Label, Ledger, Location,
    LookupRow, Unit,
};

/// What the code, the notes and a profile add to a table.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TableMeaning {
    pub descriptions: Descriptions,
    pub labels: Vec<Label>,
    /// Other words for it, from the notes.
    pub synonyms: Vec<String>,
    pub formulas: Vec<Formula>,
    pub history: Option<History>,
    /// Conditions that the application adds to every query, and hand-written SQL does not get.
    pub filters: Vec<RowFilter>,
    /// Joins that the schema does not declare.
    pub joins: Vec<Join>,
    /// From a profile: 0 for an empty table, or else its size rounded down to a power of ten.
    pub min_rows: Option<u64>,
    /// The year and month of that size: `2026-03`.
    pub as_of: Option<String>,
}

/// What the code, the notes and a profile add to a column.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnMeaning {
    pub descriptions: Descriptions,
    pub labels: Vec<Label>,
    /// Other words for it, from the notes.
    pub synonyms: Vec<String>,
    pub unit: Option<Unit>,
    pub document: Option<JsonDocument>,
    pub binding: Option<Binding>,
    /// Where another column of the row says which enum this one holds. `binding` is then `None`.
    pub values_when: Vec<ConditionalBinding>,
    pub value_list: Option<ValueList>,
    /// Empty until `drift` has taken it from the build before.
    pub ledger: Ledger,
    /// Present when the member is `[Obsolete]`, holding its message, which may be empty.
    pub obsolete: Option<String>,
    pub facts: ColumnFacts,
    /// What a note says of saving and printing the text in its rows.
    pub show_values: Option<bool>,
}

impl ColumnMeaning {
    /// Each enum that the column holds, with the condition if it holds it in some rows only.
    pub fn bindings(&self) -> impl Iterator<Item = (Option<&RowCondition>, &Binding)> {
        let conditional = self.values_when.iter();
        (self.binding.iter().map(|binding| (None, binding)))
            .chain(conditional.map(|held| (Some(&held.when), &held.binding)))
    }

    /// With those inside its JSON.
    pub fn all_bindings_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        let conditional = self.values_when.iter_mut().map(|held| &mut held.binding);
        let inner = self
            .document
            .iter_mut()
            .flat_map(JsonDocument::bindings_mut);
        self.binding.iter_mut().chain(conditional).chain(inner)
    }

    pub fn holds_enum(&self) -> bool {
        self.bindings().next().is_some()
    }
}

/// Descriptions from outside the database. Its own stays on the table or column.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Descriptions {
    pub from_notes: Option<String>,
    pub from_code: Option<String>,
}

impl Descriptions {
    pub(super) fn after<'a>(
        &'a self,
        database: &'a Option<String>,
    ) -> impl Iterator<Item = &'a str> {
        let texts = [database, &self.from_notes, &self.from_code];
        texts.into_iter().filter_map(Option::as_deref)
    }
}

/// A value exactly as a column stores it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Literal {
    Number(i128),
    Text(String),
}

impl Literal {
    /// `0`, `-1` and `""` stand for "none" in columns of every kind.
    pub fn is_marker(&self) -> bool {
        match self {
            Self::Number(number) => *number <= 0,
            Self::Text(text) => {
                text.trim().is_empty() || text.parse::<i64>().is_ok_and(|number| number <= 0)
            }
        }
    }

    /// The digits or the text, with no quotes.
    pub fn unquoted(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// As the server compares them under a usual collation.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => super::same_name(a.trim_end(), b.trim_end()),
            _ => self == other,
        }
    }
}

/// Writes the literal as it goes in a WHERE clause.
impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => {
                let prefix = if text.is_ascii() { "" } else { "N" };
                write!(f, "{prefix}'{}'", text.replace('\'', "''"))
            }
        }
    }
}

/// The enum that a column holds, and in what form.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    /// The enum's full name, with nested types joined by `.`.
    pub id: String,
    pub description: Option<String>,
    pub storage: Storage,
    /// `[Flags]`: bits when the values are numbers, and `'A, B'` when they are names.
    pub flags: bool,
    /// Set when one cell holds several of the values.
    pub list: Option<ListForm>,
    /// In declaration order, and empty when the storage is unknown.
    pub values: Vec<BoundValue>,
    /// False when the column can hold values that the source does not settle.
    pub complete: bool,
    /// It would be complete, but the database shows a value beyond it. Never written to an artifact.
    pub contradicted: bool,
    /// In place of `values` when the storage is unknown: the list as C# declares it.
    pub declared: Vec<DeclaredMember>,
    /// Seeded rows that the list lacks.
    pub other_rows: Vec<LookupRow>,
    pub evidence: Vec<Evidence>,
    /// `None` for a note's own values. Never written to an artifact.
    pub declaration: Option<Declaration>,
}

/// A member as C# declares it, which need not be how a column stores it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclaredMember {
    pub name: String,
    /// `None` for an instance, and where the source does not settle it.
    pub value: Option<Literal>,
}

/// Picks some of a table's rows.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RowCondition {
    pub column: String,
    pub equals: Literal,
}

impl fmt::Display for RowCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.column, self.equals)
    }
}

/// The enum that a column holds in some of the rows.
#[derive(Debug, Clone, PartialEq)]
pub struct ConditionalBinding {
    pub when: RowCondition,
    pub binding: Binding,
}

impl Binding {
    /// Whether its source means it to be all of the column's values, so that any other is a fault.
    pub fn claims_all(&self) -> bool {
        self.complete || self.contradicted
    }

    /// Lists that give the same names to the same literals are one list.
    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.storage == Storage::Unknown || other.storage == Storage::Unknown {
            return self.id == other.id;
        }
        let pairs = |binding: &Self| -> std::collections::BTreeSet<_> {
            let values = binding.values.iter();
            values
                .map(|value| (value.stored.clone(), value.name_in_code().to_lowercase()))
                .collect()
        };
        self.list == other.list
            && self.values.len() == other.values.len()
            && pairs(self) == pairs(other)
    }

    /// `Shop.Rights by value, as flags`
    pub fn summary(&self) -> String {
        let storage = match self.storage {
            Storage::Value => "by value",
            Storage::Name => "by name",
            Storage::Custom => "through a converter",
            Storage::Unknown => "in an unknown form",
        };
        let flags = if self.flags { ", as flags" } else { "" };
        let list = match &self.list {
            None => String::new(),
            Some(ListForm::JsonArray) => ", as a JSON array".to_owned(),
            Some(ListForm::Delimited(separator)) => format!(", joined by '{separator}'"),
        };
        format!("{} {storage}{flags}{list}", self.id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Storage {
    /// The member's number or constant.
    Value,
    /// The member's C# name.
    Name,
    /// What a converter or an attribute makes of the member.
    Custom,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ListForm {
    JsonArray,
    /// Joined by this separator.
    Delimited(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct BoundValue {
    pub stored: Literal,
    pub name: String,
    /// Set where the notes name the enum's values, on each that is a member.
    pub member: Option<NotedMember>,
    pub description: Option<String>,
    pub labels: Vec<Label>,
    pub obsolete: bool,
    /// An earlier member with the same value in C#, where the two are stored differently.
    pub alias_of: Option<String>,
    /// A CHECK constraint keeps it out of the column.
    pub forbidden: bool,
}

/// The member behind a name from the notes.
#[derive(Debug, Clone, PartialEq)]
pub struct NotedMember {
    pub name: String,
    /// The note gives its value, and so does not follow a renumbering. No artifact holds this.
    pub is_noted_by_value: bool,
}

impl NotedMember {
    pub fn named(name: String) -> Self {
        Self {
            name,
            is_noted_by_value: false,
        }
    }
}

impl BoundValue {
    pub fn name_in_code(&self) -> &str {
        self.member
            .as_ref()
            .map_or(&self.name, |member| &member.name)
    }
}

/// One step in the proof of a meaning.
#[derive(Debug, Clone, PartialEq)]
pub struct Evidence {
    pub kind: EvidenceKind,
    /// A C# member, a procedure or a column.
    pub symbol: String,
    /// Never written to an artifact, so that moving code changes none.
    pub location: Option<Location>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EvidenceKind {
    Note,
    /// A mapped member of the enum's type.
    Typed,
    /// A cast, comparison, assignment or mapper pairing.
    Usage,
    /// A constant from a class of constants, or a member of an enum-like class.
    Constants,
    /// A plain copy on the way between the enum and the column.
    Copy,
    /// The member that an ORM maps to the column.
    Mapping,
    /// SQL text or a stored procedure.
    Sql,
    /// A foreign key to or from a bound column.
    Lookup,
    /// A view's column that passes a bound column through, or the reverse.
    View,
    /// An attribute such as `[Display]`, or a file of the application's texts.
    Display,
}

impl EvidenceKind {
    /// The name that users see.
    pub fn label(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Typed => "typed",
            Self::Usage => "usage",
            Self::Constants => "constants",
            Self::Copy => "copy",
            Self::Mapping => "mapping",
            Self::Sql => "sql",
            Self::Lookup => "lookup",
            Self::View => "view",
            Self::Display => "display",
        }
    }
}

/// Known values of a column that are not an enum.
#[derive(Debug, Clone, PartialEq)]
pub struct ValueList {
    pub origin: ValueListOrigin,
    /// False when the column is known to hold these values, and may hold others.
    pub complete: bool,
    pub values: Vec<ListedValue>,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueListOrigin {
    Check,
    /// Seeded rows of a lookup table.
    Lookup,
    /// The values that tell the classes of one hierarchy apart.
    Discriminator,
    /// Constants that name some of the values.
    Constants,
    /// What a converter stores for false and for true.
    Converter,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListedValue {
    pub stored: Literal,
    pub name: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RowFilter {
    /// A T-SQL condition on the table, or `None` when the filter could not be translated.
    pub sql: Option<String>,
    pub evidence: Evidence,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Join {
    pub key: ForeignKey,
    /// Set when only some rows join so. A column can have a join for each condition.
    pub when: Option<RowCondition>,
    pub evidence: Evidence,
}
