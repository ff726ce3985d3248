use super::Evidence;

/// What a column's number counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// `minutes`
    pub name: String,
    pub evidence: Vec<Evidence>,
}
