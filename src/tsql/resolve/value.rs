//! Where a value may come from.

use std::borrow::Cow;
use std::ptr;

use crate::model::{
    Column, ColumnName, Literal, SqlSource, SqlValue, Table, Wording, looks_private, names_secret,
    sort_distinct,
};

/// A value that could come from more places than this counts as computed.
pub const MAX_ORIGINS: usize = 64;
/// Longer text is no code.
const MAX_LITERAL_CHARS: usize = 50;

/// The number of a variable, or of a temporary table's column.
pub type Slot = usize;

/// A column of a table or view of the schema.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Origin<'a> {
    Column(Place<'a>),
    Slot(Slot),
    Literal(Literal),
    /// A temporary table's identity or computed column, which an INSERT leaves out.
    Generated,
    Computed,
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Value<'a> {
    /// Everything that this may be. NULL adds nothing.
    pub origins: Vec<Origin<'a>>,
    /// It is always its one origin, with no choice or conversion in between.
    pub is_plain: bool,
    pub sql_type: Option<Cow<'a, str>>,
    pub nullable: bool,
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.column, other.column)
    }
}

impl Place<'_> {
    pub fn name(self) -> ColumnName {
        self.table.name.column(&self.column.name)
    }
}

impl Origin<'_> {
    /// A slot is unknown here: only the whole text tells what it holds.
    pub fn source(&self) -> SqlSource {
        match self {
            Self::Column(place) => SqlSource::Column(place.name()),
            Self::Literal(literal) => SqlSource::Literal(literal.clone()),
            Self::Generated | Self::Computed => SqlSource::Computed,
            Self::Slot(_) | Self::Unknown => SqlSource::Unknown,
        }
    }
}

impl<'a> Value<'a> {
    pub fn of(origin: Origin<'a>) -> Self {
        Self {
            origins: vec![origin],
            is_plain: true,
            ..Self::null()
        }
    }

    pub fn null() -> Self {
        Self {
            origins: Vec::new(),
            is_plain: false,
            sql_type: None,
            nullable: true,
        }
    }

    pub fn computed() -> Self {
        Self::of(Origin::Computed)
    }

    pub fn unknown() -> Self {
        Self::of(Origin::Unknown)
    }

    pub fn of_column(table: &'a Table, column: &'a Column) -> Self {
        // Only a server knows a computed column's type, and every source must give the same view.
        let sql_type = column
            .sql_type
            .as_deref()
            .filter(|_| column.computed.is_none());
        Self {
            sql_type: sql_type.map(Cow::Borrowed),
            nullable: column.nullable,
            ..Self::of(Origin::Column(Place { table, column }))
        }
    }

    /// A value that may be any of these.
    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let united = values.into_iter().reduce(|mut all, value| {
            all.unite(&value);
            all
        });
        Self {
            is_plain: false,
            ..united.unwrap_or_else(Self::null)
        }
    }

    /// The value after an operation that keeps its codes and gives this type, as a CAST does.
    pub(super) fn typed(self, sql_type: Option<Cow<'a, str>>) -> Self {
        Self {
            origins: self.origins,
            sql_type,
            ..Self::null()
        }
    }

    /// The one place that this always comes from, unchanged.
    pub fn origin(&self) -> Option<&Origin<'a>> {
        self.origins.first().filter(|_| self.is_plain)
    }

    pub fn column(&self) -> Option<Place<'a>> {
        match self.origin()? {
            Origin::Column(place) => Some(*place),
            _ => None,
        }
    }

    /// Makes this a value that is either of the two.
    pub(super) fn unite(&mut self, other: &Self) {
        for origin in &other.origins {
            if !self.origins.contains(origin) {
                self.origins.push(origin.clone());
            }
        }
        self.is_plain &= other.is_plain && self.origins.len() == 1;
        if self.origins.len() > MAX_ORIGINS {
            self.origins = vec![Origin::Computed];
        }
        self.sql_type
            .take_if(|own| Some(&*own) != other.sql_type.as_ref());
        self.nullable |= other.nullable;
    }
}

/// The sources as one value, for a column, result or parameter of that name.
///
/// Values are saved in snapshots, so a text that is long, or that may be private, counts as computed.
pub fn screened(sources: impl IntoIterator<Item = SqlSource>, name: &str) -> SqlValue {
    let is_withheld = |text: &str| {
        text.chars().count() > MAX_LITERAL_CHARS
            || looks_private(text)
            || (!text.is_empty() && (Wording::of(name).is_private() || names_secret(name)))
    };
    let screen = |source| match source {
        SqlSource::Literal(Literal::Text(text)) if is_withheld(&text) => SqlSource::Computed,
        other => other,
    };
    let mut value = sources.into_iter().map(screen).collect();
    sort_distinct(&mut value);
    value
}
