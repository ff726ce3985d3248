//! A rule, and what it finds.

use super::Subject;
use crate::config::Severity;
use crate::model::{Binding, BoundValue, Column, Literal, Location, ObjectName, Table};
use crate::render::literal;
use crate::sources::toml_string;
use crate::tsql::quote_name;

const MAX_VALUES_NAMED: usize = 6;

/// One file under `rules/` defines each, and `rules::RULES` lists them.
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// One line on what it finds, for SARIF and the manual.
    pub summary: &'static str,
    pub check: fn(&Subject) -> Vec<Finding>,
}

#[derive(Debug, Clone, Default)]
pub struct Finding {
    pub table: Option<ObjectName>,
    pub column: Option<String>,
    /// Tells findings of one rule on one column apart in a baseline. It must outlast edits.
    pub detail: Option<String>,
    /// The reason, as a sentence without its full stop.
    pub message: String,
    /// What to do, likewise.
    pub fix: String,
    /// A notes entry to paste, where that is the fix.
    pub note: Option<String>,
    /// The first is where to start.
    pub places: Vec<Place>,
    /// Overrides the rule's.
    pub severity: Option<Severity>,
    /// From 0 to 100: how likely it is to deserve action. It orders findings of one severity.
    pub weight: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub location: Location,
    pub label: String,
}

impl Finding {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            fix: fix.into(),
            weight: 50,
            ..Self::default()
        }
    }

    /// The table or column, if the finding has one.
    pub fn subject(&self) -> Option<String> {
        (self.table.as_ref()).map(|table| table.with_part(self.column.as_deref()))
    }

    pub fn on_table(mut self, table: &Table) -> Self {
        self.table = Some(table.name.clone());
        self
    }

    pub fn on_column(mut self, table: &Table, column: &Column) -> Self {
        self.column = Some(column.name.clone());
        self.on_table(table)
    }

    /// Offers a notes entry for the table or column, with these lines of TOML.
    pub fn with_note(mut self, lines: &str) -> Self {
        let section = if self.column.is_some() {
            "columns"
        } else {
            "tables"
        };
        let table = self
            .table
            .iter()
            .flat_map(|name| [&name.schema, &name.name]);
        let key = toml_string(&note_name(table.chain(&self.column)));
        self.note = Some(format!("[{section}.{key}]\n{lines}"));
        self
    }

    /// A package is no place where the user can change anything.
    pub fn with_place(mut self, location: Location, label: impl Into<String>) -> Self {
        let label = label.into();
        let place = Place { location, label };
        if !place.location.is_package() && !self.places.contains(&place) {
            self.places.push(place);
        }
        self
    }

    /// Adds the place where the list is declared.
    pub fn with_declaration(self, binding: &Binding) -> Self {
        match &binding.declaration {
            Some(declaration) => self.with_place(declaration.location.clone(), &binding.id),
            None => self,
        }
    }

    pub fn with_weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = Some(severity);
        self
    }

    pub fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }
}

/// A dotted name as the notes read it back. Only a part that would be misread takes brackets.
pub fn note_name<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    let part =
        |part: &'a String| match part.contains(['.', '[', '"', '*', '?']) || part.trim() != part {
            true => quote_name(part),
            false => part.into(),
        };
    parts.into_iter().map(part).collect::<Vec<_>>().join(".")
}

/// `2=Paid`, or `'Paid'` where the name is what is stored.
pub fn member(value: &BoundValue) -> String {
    match &value.stored {
        Literal::Text(text) if *text == value.name => literal(&value.stored),
        stored => format!("{}={}", literal(stored), value.name),
    }
}

/// The first few, and how many more there are. `None` when there is nothing to name.
pub fn named(items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.collect();
    let (first, rest) = items.split_at(items.len().min(MAX_VALUES_NAMED));
    match rest.len() {
        0 => (!first.is_empty()).then(|| first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}
