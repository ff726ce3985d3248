//! What `lint` says of a query.

use std::fmt;

use serde::Serialize;

use crate::model::{ColumnName, Literal, ObjectName};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// False when the text could not be read as a query. There are then no findings.
    pub checked: bool,
    pub findings: Vec<Finding>,
    /// Why the text must not be run, as a sentence with the remedy. It is `None` only for exactly
    /// one SELECT that changes nothing, of which every token was read and every name placed. A name
    /// that the artifacts lack is not here: it is an `unknown-name` finding.
    pub refusal: Option<String>,
    /// The result's columns in order, unless some are unknown, as with `*` on a system view.
    pub columns: Option<Vec<ResultColumn>>,
    /// Each `*`, at any depth, but for `COUNT(*)` and `EXISTS (SELECT * …)`, which read no column.
    pub stars: Vec<Star>,
    /// The tables and views of the artifacts that the text names, sorted.
    pub tables: Vec<ObjectName>,
    /// The functions of the artifacts that it calls, sorted.
    pub functions: Vec<ObjectName>,
    /// What else it reads or calls. No artifact says what those read in turn.
    pub unlisted: Vec<Unlisted>,
    /// In order of first use.
    pub parameters: Vec<Parameter>,
}

/// What checking a query showed. It prints as a line for each finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Lint {
    /// False when the text could not be read as a query. There are then no findings.
    pub checked: bool,
    /// Why it could not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why a text that was checked is still not one to run, as when it has `INTO`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// In the order of the rules.
    pub findings: Vec<Finding>,
}

/// A fault in a query.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that the query breaks.
    pub rule: Rule,
    /// The table or view, as `dbo.Orders`.
    pub table: Option<String>,
    /// Its column.
    pub column: Option<String>,
    /// What is wrong, and what to write instead.
    pub message: String,
}

/// A kind of fault in a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Rule {
    /// A table or column that does not exist, or is hidden.
    UnknownName,
    /// A literal that the column never holds.
    ImpossibleValue,
    /// `=` on a column that holds several values at once.
    FlagsCompared,
    /// A table that the application always filters, read without that filter.
    MissingFilter,
    /// A column that is never filled or never differs, or an empty table.
    NoSuchData,
    /// Text with several spellings, or with `''` for a missing value.
    DirtyColumn,
    /// Keys of different tables equated, or a conditional join without its condition.
    UnknownJoin,
    /// A sum or average over rows that a join repeats.
    MultipliedSum,
    /// A literal outside ASCII with no `N`.
    LostCharacters,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ResultColumn {
    /// Empty for an expression with no alias.
    pub name: String,
    /// The one column of a table or view whose stored values it shows unchanged.
    pub shows: Option<ColumnName>,
    /// Set when each of its values is one cell of a table's row, which an aggregate's is not.
    pub cell: Option<StoredCell>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredCell {
    /// The same for the result's columns that come from the same row.
    pub row: usize,
    /// In the table behind any plain views.
    pub column: ColumnName,
    /// The columns of that row that the query's conditions hold to one value.
    pub pinned: Vec<(String, Literal)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Star {
    /// `*` or `o.*`. PIVOT and UNPIVOT, which take in every column, count as one.
    pub written: String,
    /// The tables and views that it takes columns from directly. A derived table has stars of its own.
    pub tables: Vec<ObjectName>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unlisted {
    /// A view or function of `sys` or `INFORMATION_SCHEMA`.
    System(String),
    /// A function of the database's own, scalar or table-valued.
    Function(String),
    /// A name with a database or a server in it, which may also be this database.
    Elsewhere(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// Without its `@`, as first written.
    pub name: String,
    pub compared_with: Vec<ColumnName>,
}

#[doc(hidden)]
impl From<Report> for Lint {
    fn from(report: Report) -> Self {
        Self {
            checked: report.checked,
            reason: report.refusal.clone().filter(|_| !report.checked),
            refusal: report.refusal.filter(|_| report.checked),
            findings: report.findings,
        }
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reason {
            Some(reason) => writeln!(f, "Not checked: {reason}."),
            None if self.findings.is_empty() => writeln!(f, "No findings."),
            None => (self.findings.iter()).try_for_each(|finding| writeln!(f, "{finding}")),
        }
    }
}

impl Rule {
    pub(crate) const ALL: [Self; 9] = [
        Self::UnknownName,
        Self::ImpossibleValue,
        Self::FlagsCompared,
        Self::MissingFilter,
        Self::NoSuchData,
        Self::DirtyColumn,
        Self::UnknownJoin,
        Self::MultipliedSum,
        Self::LostCharacters,
    ];

    /// The name that users see, such as `unknown-name`.
    pub fn name(self) -> &'static str {
        match self {
            Self::UnknownName => "unknown-name",
            Self::ImpossibleValue => "impossible-value",
            Self::FlagsCompared => "flags-compared",
            Self::MissingFilter => "missing-filter",
            Self::NoSuchData => "no-such-data",
            Self::DirtyColumn => "dirty-column",
            Self::UnknownJoin => "unknown-join",
            Self::MultipliedSum => "multiplied-sum",
            Self::LostCharacters => "lost-characters",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rule| rule.name() == name)
    }
}

impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        rule.name()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `rule: message`
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.message)
    }
}
