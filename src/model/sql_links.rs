//! What a piece of SQL does with its parameters and with columns: the summary of a procedure, a
//! trigger or a command.

use super::{ColumnName, Literal, ObjectName};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SqlLinks {
    pub writes: Vec<SqlWrite>,
    pub tests: Vec<SqlTest>,
    /// Each parameter that is assigned, without its `@`, and what is put there.
    pub outputs: Vec<(String, SqlValue)>,
    /// One entry for each SELECT that returns rows to the caller, in order, with `*` expanded.
    pub result_sets: Vec<Vec<ResultColumn>>,
    pub joins: Vec<SqlJoin>,
    pub measures: Vec<SqlMeasure>,
    /// Every table or view of the schema that the text names, or a procedure that it calls.
    pub tables: Vec<ObjectName>,
    /// False if a statement could not be read, or dynamic SQL or a called procedure is unknown.
    pub is_whole: bool,
}

/// Everything that a value may be, sorted. NULL adds nothing.
pub type SqlValue = Vec<SqlSource>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SqlSource {
    /// Without the `@`.
    Parameter(String),
    /// The column at this position of a table-valued parameter.
    Cell(String, usize),
    Column(ColumnName),
    Literal(Literal),
    /// Has a meaning of its own: arithmetic, a count, composed text, a date, a new identity, or a
    /// value that passed a limit.
    Computed,
    /// Could be anything, perhaps a code: an unknown table, unpacked JSON, XML or text, a user's
    /// function, or a hole in dynamic SQL.
    Unknown,
}

/// A value that INSERT, UPDATE or MERGE stores.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SqlWrite {
    pub column: ColumnName,
    pub value: SqlValue,
    /// The other columns of the row that the statement sets to, or requires to equal, one literal
    /// or one parameter. Only those that could hold a code, and only if `value` has a parameter.
    pub row: Vec<(String, SqlSource)>,
}

/// `=`, `<>`, `IN`, a simple CASE or `&`. A threshold such as `>=` is no test.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SqlTest {
    /// The only column on its side.
    pub column: ColumnName,
    /// Parameters, cells and literals only.
    pub value: SqlValue,
    /// The values that turn the test off: -1 in `@p = -1 OR Kind = @p`.
    pub unless: Vec<Literal>,
    /// Tested with `&`.
    pub is_mask: bool,
}

/// A number that `DATEADD` takes as so many of a unit.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SqlMeasure {
    /// Columns and parameters only.
    pub value: SqlValue,
    pub unit: String,
    /// False where it is multiplied first, and so only suggests the unit.
    pub proves: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResultColumn {
    /// Empty for an expression without an alias.
    pub name: String,
    pub value: SqlValue,
}

/// Columns of different tables that a JOIN or WHERE requires to be equal, the lesser name first.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SqlJoin {
    pub left: ColumnName,
    pub right: ColumnName,
    /// Another column of either row that the same ON tests for a constant.
    pub when: Option<(ColumnName, Literal)>,
}

impl SqlSource {
    pub fn column(&self) -> Option<&ColumnName> {
        match self {
            Self::Column(column) => Some(column),
            _ => None,
        }
    }
}

impl SqlLinks {
    /// Sorts every list but the results, and removes what is repeated.
    pub fn settle(&mut self) {
        sort_distinct(&mut self.writes);
        sort_distinct(&mut self.tests);
        sort_distinct(&mut self.outputs);
        sort_distinct(&mut self.joins);
        sort_distinct(&mut self.measures);
        sort_distinct(&mut self.tables);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut SqlValue> {
        let results = self.result_sets.iter_mut().flatten();
        (self.writes.iter_mut().map(|write| &mut write.value))
            .chain(self.tests.iter_mut().map(|test| &mut test.value))
            .chain(self.measures.iter_mut().map(|measure| &mut measure.value))
            .chain(self.outputs.iter_mut().map(|(_, value)| value))
            .chain(results.map(|result| &mut result.value))
    }
}

pub fn sort_distinct<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
