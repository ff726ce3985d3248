use std::cmp::Ordering;
use std::fmt;

pub const DEFAULT_SCHEMA: &str = "dbo";

/// A table, view or procedure, unquoted and in the case it was declared with.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectName {
    pub schema: String,
    pub name: String,
}

impl ObjectName {
    pub fn new(schema: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            schema: schema.into(),
            name: name.into(),
        }
    }

    pub fn matches(&self, other: &Self) -> bool {
        same_name(&self.name, &other.name) && same_name(&self.schema, &other.schema)
    }

    /// A key for maps and sorting that ignores case.
    pub fn folded(&self) -> Self {
        Self::new(self.schema.to_lowercase(), self.name.to_lowercase())
    }

    /// The full name of the table, or of this column of it.
    pub fn with_part(&self, column: Option<&str>) -> String {
        column.map_or(self.to_string(), |column| format!("{self}.{column}"))
    }

    pub fn column(&self, column: impl Into<String>) -> ColumnName {
        ColumnName {
            table: self.clone(),
            column: column.into(),
        }
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.schema, self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ColumnName {
    pub table: ObjectName,
    pub column: String,
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table, self.column)
    }
}

/// The last part of a dotted name: `Status` of `Shop.Order.Status`.
pub fn simple_name(full: &str) -> &str {
    full.rsplit_once('.').map_or(full, |(_, last)| last)
}

/// Compares identifiers as a case-insensitive collation does.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    let lower = |text| str::chars(text).flat_map(char::to_lowercase);
    lower(a).eq(lower(b))
}

/// Orders identifiers as their lower-case forms are ordered.
pub fn compare_names(a: &str, b: &str) -> Ordering {
    if a.is_ascii() && b.is_ascii() {
        let lower = |text| str::bytes(text).map(|byte| byte.to_ascii_lowercase());
        return lower(a).cmp(lower(b));
    }
    a.to_lowercase().cmp(&b.to_lowercase())
}

/// `InProgress`, `IN_PROGRESS` and `In progress` are all `inprogress`.
pub fn plain_name(name: &str) -> String {
    name.replace(['_', ' '], "").to_lowercase()
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
