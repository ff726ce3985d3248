use super::{ColumnName, ObjectName};

/// A function or a procedure that a query can use.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Routine {
    pub name: ObjectName,
    pub kind: RoutineKind,
    pub description: Option<String>,
    pub parameters: Vec<RoutineField>,
    /// The columns of its rows. A scalar function has one, with no name.
    pub results: Vec<RoutineField>,
    /// It may return columns that `results` lacks.
    pub has_more_columns: bool,
    /// The tables and views that it names, or a routine that it calls does, sorted.
    pub reads: Vec<ObjectName>,
    /// Another schema has a routine of its name, which a bare name may mean.
    pub has_namesake: bool,
    /// Decides whether it may be shown, and is in no artifact.
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RoutineKind {
    #[default]
    Scalar,
    Table,
    Procedure,
}

/// A parameter or a result.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RoutineField {
    /// A parameter's has its `@`.
    pub name: String,
    pub sql_type: Option<String>,
    /// `…` if it is withheld.
    pub default: Option<String>,
    pub is_output: bool,
    pub description: Option<String>,
    /// The one column that it is taken from, compared with or stored in.
    pub column: Option<ColumnName>,
}

/// What a routine could give away of the tables that it reads.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reach {
    /// Those that it names or takes in by `*`, sorted.
    pub columns: Vec<ColumnName>,
    /// Some of what it runs is unknown, so it could read anything.
    pub is_open: bool,
}

impl Routine {
    pub fn fields(&self) -> impl Iterator<Item = &RoutineField> {
        self.parameters.iter().chain(&self.results)
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut RoutineField> {
        self.parameters.iter_mut().chain(&mut self.results)
    }

    /// Its own, then those of its fields.
    pub fn descriptions_mut(&mut self) -> impl Iterator<Item = &mut Option<String>> {
        let fields = self.parameters.iter_mut().chain(&mut self.results);
        std::iter::once(&mut self.description).chain(fields.map(|field| &mut field.description))
    }
}
