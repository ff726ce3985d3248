use super::ObjectName;

/// A function or a procedure that a query can use.
#[derive(Debug, Clone, PartialEq)]
pub struct Routine {
    pub name: ObjectName,
    pub description: Option<String>,
}
