//! Gives views their columns and their definitions, from their text.

use std::cell::RefCell;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Positions;
use super::view_text::screened;
use crate::model::{
    Column, ObjectName, Schema, Table, TableKind, Warning, WarningId, sort_distinct,
};
use crate::schema::ModuleText;
use crate::tsql::ast::Query;
use crate::tsql::{Name, Names, Parser, has_secret_literal, query_columns, quote_name};

/// SQL Server's limit on views over views.
pub const MAX_VIEW_DEPTH: usize = 32;

struct View<'a> {
    module: &'a ModuleText,
    position: usize,
    names: Vec<String>,
    query: Query,
    query_text: &'a str,
}

/// What a view's text gives.
struct Resolved {
    columns: Vec<Column>,
    has_all_columns: bool,
    definition: String,
    reads: Vec<ObjectName>,
    has_row_filter: bool,
}

/// `bound` has the columns that some of the views had when they were made.
pub fn resolve(
    schema: &mut Schema,
    texts: &[ModuleText],
    bound: &FxHashMap<ObjectName, Vec<String>>,
    warnings: &mut Vec<Warning>,
) {
    let mut pending = parse(schema, texts, warnings);
    for _ in 0..MAX_VIEW_DEPTH {
        let waiting: FxHashSet<ObjectName> = pending
            .iter()
            .map(|view| schema.tables[view.position].name.clone())
            .collect();
        let resolved: Vec<_> = pending
            .par_iter()
            .map(|view| view.resolve(schema, &waiting))
            .collect();
        let mut later = Vec::new();
        for (view, resolved) in pending.into_iter().zip(resolved) {
            let Some(mut resolved) = resolved else {
                later.push(view);
                continue;
            };
            let table = &mut schema.tables[view.position];
            if !resolved.has_all_columns && !has_typed_columns(table) {
                warnings.push(view.module.warning(WarningId::UnknownColumns, 0, format!(
                    "view {} selects * from something that the schema lacks, so some or all of its \
                     columns are left out; list them in the view, or add the source that has it",
                    table.name
                )));
            }
            if has_secret_literal(view.query_text, false) {
                warnings.push(view.module.warning(WarningId::PrivateText, 0, format!(
                    "left out a part of view {}, since it looks as if it holds a secret; remove \
                     the secret, or if there is none, describe the view in the notes",
                    table.name
                )));
            }
            if let Some(names) = bound.get(&table.name) {
                resolved.columns = as_bound(names, resolved.columns);
            }
            adopt(table, resolved.columns);
            table.definition = Some(resolved.definition);
            table.reads = resolved.reads;
            table.has_row_filter |= resolved.has_row_filter;
        }
        pending = later;
    }
    warnings.extend(pending.iter().map(|view| {
        view.module.warning(
            WarningId::Limit,
            0,
            format!(
                "view {} depends on itself, or on views nested deeper than the limit of \
             {MAX_VIEW_DEPTH}, so its columns are unknown; check its definition",
                view.module.name
            ),
        )
    }));
    schema
        .tables
        .retain(|table| table.kind == TableKind::Table || !table.columns.is_empty());
}

fn parse<'a>(
    schema: &Schema,
    texts: &'a [ModuleText],
    warnings: &mut Vec<Warning>,
) -> Vec<View<'a>> {
    let positions = Positions::new(&schema.tables);
    let parsed: Vec<_> = texts
        .par_iter()
        .map(|module| Parser::view_with_text(&module.text))
        .collect();
    let mut views = Vec::new();
    for (module, parsed) in texts.iter().zip(parsed) {
        match (positions.get(&module.name), parsed) {
            (Some(position), Ok((names, query, query_text))) => views.push(View {
                module,
                position,
                names,
                query,
                query_text,
            }),
            (_, Err(error)) => warnings.push(module.warning(
                WarningId::SqlSyntax,
                error.offset,
                format!(
                    "cannot read the columns of view {}: {error}; check its syntax",
                    module.name
                ),
            )),
            (None, Ok(_)) => {}
        }
    }
    views
}

impl View<'_> {
    /// `None` while this selects from a view that is still waiting for its own columns.
    fn resolve(&self, schema: &Schema, waiting: &FxHashSet<ObjectName>) -> Option<Resolved> {
        let names = Names::new(schema, &self.module.name.schema);
        let read = RefCell::new(Vec::new());
        let tables = |name: &Name| {
            let table = names.table(name)?;
            read.borrow_mut().push(table.name.clone());
            Some(table).filter(|table| !table.columns.is_empty())
        };
        let (columns, has_all_columns) = query_columns(&self.query, &self.names, &tables);
        let mut reads = read.take();
        if reads.iter().any(|name| waiting.contains(name)) {
            return None;
        }
        sort_distinct(&mut reads);
        let is_filtered = |name| names.table_named(name).is_some_and(|t| t.has_row_filter);
        // A dacpac lists the columns of every view, so a list is kept only where it renames some.
        let renames = !self.names.is_empty() && {
            let (own, _) = query_columns(&self.query, &[], &tables);
            !own.iter().map(|column| &column.name).eq(&self.names)
        };
        let quoted = Vec::from_iter(self.names.iter().map(|name| quote_name(name)));
        let list = renames.then(|| format!("({}) ", quoted.join(", ")));
        Some(Resolved {
            columns,
            has_all_columns,
            definition: screened(&format!(
                "{}AS {}",
                list.unwrap_or_default(),
                self.query_text
            )),
            has_row_filter: reads.iter().any(is_filtered),
            reads,
        })
    }
}

/// The columns of these names. One that its table has since renamed is known only by its name.
fn as_bound(names: &[String], columns: Vec<Column>) -> Vec<Column> {
    let now = Table {
        columns,
        ..Table::default()
    };
    let column = |name: &String| {
        now.column(name).cloned().unwrap_or_else(|| Column {
            name: name.clone(),
            nullable: true,
            ..Column::default()
        })
    };
    names.iter().map(column).collect()
}

/// Only a server or a snapshot gives a view typed columns before its text is read.
fn has_typed_columns(view: &Table) -> bool {
    view.columns.iter().any(|column| column.sql_type.is_some())
}

/// Gives the view the columns that its text has. A list from a server is kept, since `*` means the
/// columns that there were when the view was made. Each column's details still come from the text,
/// so that files and a server give the same.
fn adopt(view: &mut Table, resolved: Vec<Column>) {
    let mut from_text = Table::default();
    for mut column in resolved {
        if from_text.column(&column.name).is_none() {
            column.description = view
                .column(&column.name)
                .and_then(|c| c.description.clone());
            from_text.columns.push(column);
        }
    }
    if !has_typed_columns(view) {
        view.columns = from_text.columns;
        return;
    }
    for column in &mut view.columns {
        if let Some(resolved) = from_text.column(&column.name) {
            column.clone_from(resolved);
        }
    }
}
