use super::Evidence;

/// What the application's users see for a table, a column or a value.
#[derive(Debug, Clone, PartialEq)]
pub struct Label {
    pub text: String,
    /// `None` for the neutral text.
    pub language: Option<String>,
    pub evidence: Evidence,
}
