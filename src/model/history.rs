use super::{Column, Evidence, ObjectName, Table};

/// The table holds versions of another's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    pub of: ObjectName,
    pub versions: Versions,
    /// The T-SQL condition that picks each row's last version.
    pub current: Option<String>,
    pub evidence: Evidence,
}

/// Which versions of a row a history has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Versions {
    /// What a change left, and perhaps what it replaced. A deleted row may keep a last version.
    Changed,
    /// What a change left, until the next change or the row's deletion closes it.
    Closed,
    /// Only what a change replaced.
    Replaced,
    /// Only the row as it was when it was deleted.
    Deleted,
}

/// The end of a temporal table's period that a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PeriodBound {
    Start,
    End,
}

impl PeriodBound {
    pub const BOTH: [Self; 2] = [Self::Start, Self::End];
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

impl Table {
    /// The columns at which each version starts and ends.
    pub fn period(&self) -> Option<[&Column; 2]> {
        let [start, end] =
            PeriodBound::BOTH.map(|bound| self.columns.iter().find(|c| c.period == Some(bound)));
        Some([start?, end?])
    }
}
