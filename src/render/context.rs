//! What templates see. Users' templates depend on it, and `docs/templates.md` describes it.
//!
//! Names arrive quoted for T-SQL, and comments arrive on one line.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Scope;
use super::advice::{self, Convention};
use super::descriptions::{is_unprintable, one_line, opening, sentences};
use super::detail::{Cut, Detail};
use super::examples::{self, ExampleContext};
use super::facts;
use super::gloss::{self, column_list, name_among};
use super::routine::{self, RoutineContext};
use super::shared_values::{SharedEnum, SharedValues};
use super::unbound::{self, UnboundContext};
use super::values::Values;
use super::views::{self, ViewSources, source_of};
use crate::config::{Style, UnboundEnums};
use crate::model::{Column, ForeignKey, ObjectName, Table, TableKind};
use crate::tsql::{is_pseudo_column, quote_name, table_name};

const MAX_SUMMARY_CHARS: usize = 80;

#[derive(Serialize)]
pub struct Context {
    style: Style,
    whole: bool,
    about: Vec<String>,
    terms: Vec<TermContext>,
    uses: BTreeSet<Convention>,
    enums: Vec<SharedEnum>,
    tables: Vec<TableContext>,
    routines: Vec<RoutineContext>,
    unbound_enums: Vec<UnboundContext>,
    examples: Vec<ExampleContext>,
}

#[derive(Serialize)]
struct TermContext {
    name: String,
    definition: String,
}

#[derive(Serialize)]
struct TableContext {
    name: String,
    label: String,
    is_view: bool,
    /// `NODE` or `EDGE`.
    graph: Option<&'static str>,
    /// A view's own SQL, from after its name.
    definition: Option<String>,
    comment: String,
    /// The comment without what `definition` says.
    definition_comment: String,
    summary: String,
    column_count: usize,
    /// Empty for a view that is `SELECT *`.
    columns: Vec<ColumnContext>,
    /// Keys of several columns. Those of one are on their column.
    primary_key: Option<String>,
    unique_keys: Vec<String>,
    foreign_keys: Vec<KeyContext>,
    /// For a view, the tables that its columns come from.
    sources: Vec<String>,
    related: Vec<String>,
}

#[derive(Serialize)]
struct KeyContext {
    columns: String,
    references: String,
}

#[derive(Serialize)]
struct ColumnContext {
    name: String,
    label: String,
    /// SQL Server gives it to a graph table.
    pseudo: bool,
    #[serde(rename = "type")]
    sql_type: Option<String>,
    base_type: Option<String>,
    nullable: Option<bool>,
    primary_key: bool,
    unique: bool,
    references: Vec<String>,
    default: Option<String>,
    computed: Option<String>,
    select: Option<String>,
    origin: Option<String>,
    /// The type of a view's column can be read from its source, in the same text.
    source_shown: bool,
    comment: String,
    /// A budget has left nothing but the name.
    bare: bool,
}

impl Context {
    pub fn new(scope: &Scope, detail: &Detail, unbound_enums: UnboundEnums) -> Self {
        let values: Vec<Vec<_>> = (scope.tables.iter())
            .map(|t| {
                t.columns
                    .iter()
                    .map(|c| own_values(t, c, scope, detail))
                    .collect()
            })
            .collect();
        let printed = (scope.tables.iter().zip(&values))
            .filter(|(table, _)| detail.keeps(Cut::Values, table))
            .flat_map(|(_, values)| values.iter().flatten());
        let mut builder = Builder {
            scope,
            detail,
            shared: SharedValues::among(printed),
            uses: BTreeSet::new(),
        };
        let mut tables: Vec<_> = (scope.tables.iter().zip(&values))
            .map(|(table, values)| builder.table(table, values))
            .collect();
        tables.sort_by_key(|table| table.is_view);
        let about = scope.about.unwrap_or_default().lines().map(one_line);
        let terms = scope.terms.iter().map(|term| TermContext {
            name: one_line(&term.name),
            definition: one_line(&term.definition),
        });
        Self {
            style: detail.style(),
            whole: scope.is_whole(),
            about: about.filter(|line| !line.is_empty()).collect(),
            terms: terms.collect(),
            uses: builder.uses,
            enums: builder.shared.into_enums(),
            tables,
            routines: routine::listed(scope, detail),
            unbound_enums: unbound::listed(scope, detail, unbound_enums),
            examples: examples::listed(scope, detail),
        }
    }

    pub fn column_count(&self) -> usize {
        self.tables.iter().map(|table| table.column_count).sum()
    }
}

impl ColumnContext {
    fn is_only_a_name(&self) -> bool {
        self.nullable.is_none()
            && !self.primary_key
            && self.references.is_empty()
            && self.comment.is_empty()
            && self.origin.is_none()
    }
}

/// A column's values, unless the same text gives them at the column that it points to.
fn own_values(table: &Table, column: &Column, scope: &Scope, detail: &Detail) -> Vec<Values> {
    let length = detail.length(Cut::MemberDescriptions, table);
    let mut own = Values::of(table, column, length);
    if own.is_empty() {
        return own;
    }
    let is_lookup = column.meaning.binding.is_none() && !table.is_sole_key(&column.name);
    let keys = table
        .links()
        .filter(|key| is_lookup && key.columns == [&*column.name]);
    let targets = keys.filter_map(|key| {
        scope.column(&key.referenced_table.column(key.referenced_columns.first()?))
    });
    let others = source_of(column, scope).into_iter().chain(targets);
    for (other, target) in others.filter(|(other, _)| scope.shows(&other.name)) {
        for there in Values::of(other, target, length) {
            own.retain(|own| {
                (&own.when, &own.lead, &own.list) != (&there.when, &there.lead, &there.list)
            });
        }
    }
    own
}

struct Builder<'a> {
    scope: &'a Scope<'a>,
    detail: &'a Detail,
    shared: SharedValues,
    uses: BTreeSet<Convention>,
}

impl Builder<'_> {
    fn table(&mut self, table: &Table, values: &[Vec<Values>]) -> TableContext {
        let is_view = table.kind == TableKind::View;
        let sources = ViewSources::of(table, self.scope);
        let mut columns: Vec<_> = (table.columns.iter().zip(values))
            .map(|(column, values)| self.column(table, column, values, &sources))
            .collect();
        if sources.is_star && columns.iter().all(|column| column.comment.is_empty()) {
            columns.clear();
        }
        self.note(Convention::Views, is_view);
        self.note(
            Convention::ViewExpressions,
            is_view && columns.iter().any(|c| c.select.is_none()),
        );
        self.note(
            Convention::UncheckedKeys,
            table.foreign_keys.iter().any(|key| !table.enforces(key)),
        );
        self.note(Convention::Joins, !table.meaning.joins.is_empty());
        self.note(
            Convention::Conditions,
            table.meaning.joins.iter().any(|join| join.when.is_some()),
        );
        self.note(
            Convention::Filters,
            table.meaning.filters.iter().any(|f| f.sql.is_some()),
        );
        let has_nulls = table.columns.iter().any(|column| column.nullable);
        self.note(
            Convention::CutNullability,
            has_nulls && !self.detail.keeps(Cut::Nullability, table),
        );

        let descriptions = gloss::table_descriptions(table, self.detail);
        let emptiness = facts::size(table).filter(|_| table.meaning.min_rows == Some(0));
        let summary = (emptiness.as_ref().or(descriptions.first()))
            .map(|text| opening(text, MAX_SUMMARY_CHARS));
        let name = table_name(table);
        let composite_keys = enforced_keys(table).filter(|key| key.columns.len() > 1);
        let tables = |name: &ObjectName| self.scope.table(name);
        let remarks = [
            descriptions,
            gloss::table_facts(table, &tables, self.detail),
        ]
        .concat();
        let has_query = self.detail.keeps(Cut::ViewQueries, table);
        let source_names = Vec::from_iter(sources.tables.iter().map(|source| table_name(source)));
        let rows = match views::rows(table).filter(|_| has_query) {
            Some(rows) => rows,
            None if !is_view => String::new(),
            None if source_names.is_empty() => views::SOME_ROWS.to_owned(),
            None => format!(
                "Columns from {}. {}",
                source_names.join(", "),
                views::SOME_ROWS
            ),
        };
        let graph = [("$node_id", "NODE"), ("$edge_id", "EDGE")]
            .into_iter()
            .find(|(column, _)| !is_view && table.column(column).is_some());
        TableContext {
            label: single_line(&name),
            name,
            is_view,
            summary: summary.unwrap_or_default(),
            graph: graph.map(|(_, kind)| kind),
            definition: sources
                .definition(table)
                .filter(|_| has_query)
                .map(str::to_owned),
            definition_comment: comment(&remarks),
            comment: comment(&[remarks, vec![rows]].concat()),
            column_count: table.columns.len(),
            columns,
            primary_key: (table.primary_key.len() > 1).then(|| column_list(&table.primary_key)),
            unique_keys: (self.unique_keys(table).filter(|key| key.len() > 1))
                .map(|key| column_list(key))
                .collect(),
            foreign_keys: composite_keys
                .map(|key| KeyContext {
                    columns: column_list(&key.columns),
                    references: self.references(key),
                })
                .collect(),
            sources: source_names,
            related: related(table, &sources, self.scope),
        }
    }

    fn column(
        &mut self,
        table: &Table,
        column: &Column,
        values: &[Values],
        sources: &ViewSources,
    ) -> ColumnContext {
        let keeps = |cut| self.detail.keeps(cut, table);
        let has_values = column.meaning.holds_enum() || !values.is_empty();
        let default = gloss::telling_default(column, has_values).filter(|_| keeps(Cut::Extras));
        let keys = enforced_keys(table).filter(|key| key.columns == [&*column.name]);
        let source = source_of(column, self.scope);
        let mut context = ColumnContext {
            bare: false,
            name: quote_name(&column.name).into_owned(),
            label: single_line(&quote_name(&column.name)),
            pseudo: is_pseudo_column(&column.name),
            sql_type: column.sql_type.clone().filter(|_| keeps(Cut::Types)),
            base_type: column
                .base_type()
                .filter(|_| keeps(Cut::Types))
                .map(str::to_owned),
            nullable: keeps(Cut::Nullability).then_some(column.nullable),
            primary_key: table.is_sole_key(&column.name),
            unique: self.unique_keys(table).any(|key| *key == [&*column.name]),
            references: keys.map(|key| self.references(key)).collect(),
            default: default.map(str::to_owned),
            computed: column.computed.clone().filter(|_| keeps(Cut::Extras)),
            select: sources.select_item(column, self.scope),
            origin: sources
                .origin(column, self.scope)
                .map(|origin| single_line(&origin)),
            source_shown: source.is_some_and(|(base, _)| self.scope.shows(&base.name)),
            comment: self.column_comment(table, column, values),
        };
        self.uses.extend(advice::for_type(column));
        context.bare = context.is_only_a_name();
        context
    }

    fn column_comment(&mut self, table: &Table, column: &Column, values: &[Values]) -> String {
        let scope = self.scope;
        let tables = |name: &ObjectName| scope.table(name);
        let remarks_of = |table, column| {
            let mut remarks = gloss::column_descriptions(table, column, self.detail);
            remarks.extend(
                gloss::computed_remark(column).filter(|_| self.detail.keeps(Cut::Extras, table)),
            );
            remarks.extend(gloss::column_facts(table, column, &tables, self.detail));
            remarks
        };
        let mut remarks = remarks_of(table, column);
        // What is known of a view's source is said once: there if that is shown, or else here.
        if let Some((base, source)) = source_of(column, self.scope) {
            let of_source = remarks_of(base, source);
            remarks.retain(|remark| !of_source.contains(remark));
            if !self.scope.shows(&base.name) {
                remarks.extend(of_source);
            }
        }
        if self.detail.keeps(Cut::Values, table) {
            remarks.extend(
                values
                    .iter()
                    .map(|values| self.values_phrase(column, values)),
            );
        } else if !values.is_empty() {
            self.uses.insert(Convention::CutValues);
            remarks.push("coded".to_owned());
        }
        comment(&remarks)
    }

    fn values_phrase(&mut self, column: &Column, values: &Values) -> String {
        self.note(Convention::Conditions, values.when.is_some());
        self.note(Convention::Values, !values.list.is_empty());
        self.note(Convention::PartialValues, !values.complete);
        self.uses.insert(Convention::Form(values.form));
        let level = self.scope.compatibility_level;
        self.uses
            .extend(advice::for_form(values.form, column, level));
        self.shared.phrase(values)
    }

    fn note(&mut self, convention: Convention, is_used: bool) {
        self.uses.extend(is_used.then_some(convention));
    }

    fn unique_keys<'t>(&self, table: &'t Table) -> impl Iterator<Item = &'t Vec<String>> + use<'t> {
        let is_kept = self.detail.keeps(Cut::Extras, table);
        (table.unique_keys.iter()).filter(move |key| is_kept && **key != table.primary_key)
    }

    /// Names the referenced columns only where they are not the primary key.
    fn references(&self, key: &ForeignKey) -> String {
        let name = name_among(&key.referenced_table, &|name| self.scope.table(name));
        let target = self.scope.table(&key.referenced_table);
        let is_primary = target.is_some_and(|table| table.primary_key == key.referenced_columns);
        match is_primary || key.referenced_columns.is_empty() {
            true => name,
            false => format!("{name} ({})", column_list(&key.referenced_columns)),
        }
    }
}

/// An unchecked key is a remark, since `REFERENCES` would promise a match for every row.
fn enforced_keys(table: &Table) -> impl Iterator<Item = &ForeignKey> {
    table.foreign_keys.iter().filter(|key| table.enforces(key))
}

/// The other tables that a table points to, or that a view reads.
fn related(table: &Table, sources: &ViewSources, scope: &Scope) -> Vec<String> {
    let referenced = table.all_links().map(|key| &key.referenced_table);
    let names: BTreeSet<_> = referenced
        .chain(sources.tables.iter().map(|t| &t.name))
        .collect();
    let others = names.into_iter().filter(|name| **name != table.name);
    others
        .map(|name| single_line(&name_among(name, &|name| scope.table(name))))
        .collect()
}

fn comment(remarks: &[String]) -> String {
    single_line(&sentences(remarks))
}

/// Unlike `one_line`, this keeps the spaces inside names and literals.
fn single_line(text: &str) -> String {
    text.replace(is_unprintable, " ")
}
