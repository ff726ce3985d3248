use super::{Literal, RowCondition};

/// What earlier builds knew of a column. With its present values, it is all that it has had.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ledger {
    /// How many builds have removed or renamed one of its values. Accepting a change at one
    /// revision does not accept the same change at a later one.
    pub revision: u32,
    /// Sorted.
    pub former_values: Vec<FormerValue>,
}

/// A stored value, with a name that it no longer has.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FormerValue {
    pub when: Option<RowCondition>,
    pub stored: Literal,
    /// For a lookup row, check digits in place of its label, which is row text.
    pub name: String,
    pub is_row: bool,
    /// The value was left with no name, rather than given another.
    pub is_removed: bool,
    /// What the notes called it.
    pub noted: Option<String>,
}
