use super::{Evidence, ObjectName};

/// The table holds versions of another's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    pub of: ObjectName,
    /// The T-SQL condition that picks each row's current version.
    pub current: Option<String>,
    pub evidence: Evidence,
}

impl History {
    /// What can still be said without the hidden tables, and the SQL that names hidden things.
    pub fn without(
        mut self,
        hides_table: &dyn Fn(&ObjectName) -> bool,
        hides_sql: &dyn Fn(&str) -> bool,
    ) -> Option<Self> {
        self.current.take_if(|sql| hides_sql(sql));
        (!hides_table(&self.of)).then_some(self)
    }
}
