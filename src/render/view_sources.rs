//! A view as a SELECT that shows where its columns come from.
//!
//! The model has no view's text. Naming the source of a column gives a reader its type and its
//! meaning for a token or two, and keeps the prompt valid T-SQL.

use super::Scope;
use super::gloss::table_name;
use crate::model::{Column, Table};
use crate::tsql::quote_name;

pub struct ViewSources<'a> {
    /// In the order in which the view's columns first use them.
    pub tables: Vec<&'a Table>,
    /// The view has exactly the columns of one table that the same text shows.
    pub is_star: bool,
}

impl<'a> ViewSources<'a> {
    pub fn of(view: &Table, scope: &Scope<'a>) -> Self {
        let sources: Vec<_> = view.columns.iter().map(|c| source_of(c, scope)).collect();
        let mut tables: Vec<&Table> = Vec::new();
        for (table, _) in sources.iter().flatten() {
            if !tables.iter().any(|seen| seen.name == table.name) {
                tables.push(table);
            }
        }
        let is_star = matches!(tables[..], [table] if scope.shows(&table.name)
        && table.columns.len() == view.columns.len()
        && (view.columns.iter().zip(&table.columns).zip(&sources)).all(|((own, base), source)| {
            own.name == base.name && source.is_some_and(|(_, column)| column.name == base.name)
        }));
        Self { tables, is_star }
    }

    /// The column's item in the select list, if it passes another through.
    pub fn select_item(&self, column: &Column, scope: &Scope) -> Option<String> {
        let (table, source) = source_of(column, scope)?;
        let mut item = quote_name(&source.name).into_owned();
        let holders = self
            .tables
            .iter()
            .filter(|t| t.column(&source.name).is_some());
        if holders.count() > 1 {
            item = format!("{}.{item}", table_name(&table.name));
        }
        if source.name != column.name {
            item = format!("{item} AS {}", quote_name(&column.name));
        }
        Some(item)
    }
}

pub fn source_of<'a>(column: &Column, scope: &Scope<'a>) -> Option<(&'a Table, &'a Column)> {
    scope.column(column.passes_through.as_ref()?)
}
