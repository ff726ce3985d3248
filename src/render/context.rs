//! What templates see. Users' templates depend on it, and `docs/templates.md` describes it.
//!
//! Names arrive quoted for T-SQL, and comments arrive on one line.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Scope;
use super::advice::{self, Convention};
use super::comment::Comment;
use super::descriptions::{one_line, opening, single_line};
use super::detail::{Cut, Detail};
use super::examples::{self, ExampleContext};
use super::facts;
use super::fold::Folds;
use super::gloss;
use super::names::column_list;
use super::repetition::{beyond_a_key, said_once};
use super::routine::{self, RoutineContext};
use super::shared_values::{self, SharedEnum};
use super::shown::{ColumnContext, KeyContext, TableContext};
use super::unbound::{self, UnboundContext};
use super::values::Values;
use super::views::{self, ViewSources, source_of};
use crate::config::{DescriptionLength, Style, UnboundEnums};
use crate::model::{Column, ForeignKey, ObjectName, Table, TableKind};
use crate::tsql::{is_pseudo_column, quote_name, table_name};

const MAX_SUMMARY_CHARS: usize = 80;
/// Stands for values that a budget has cut.
const CODED: &str = "coded";

#[derive(Serialize)]
pub struct Context {
    style: Style,
    whole: bool,
    about: Vec<String>,
    terms: Vec<TermContext>,
    uses: BTreeSet<Convention>,
    enums: Vec<SharedEnum>,
    #[serde(flatten)]
    folds: Folds,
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

impl Context {
    pub fn new(
        scope: &Scope,
        detail: &Detail,
        unbound_enums: UnboundEnums,
        is_folded: bool,
    ) -> Self {
        let mut builder = Builder {
            scope,
            detail,
            is_folded,
            uses: BTreeSet::new(),
        };
        let mut tables = Vec::from_iter(scope.tables.iter().map(|table| builder.table(table)));
        let mut folds = Folds::default();
        if is_folded && detail.style() == Style::Compact {
            folds.fold_columns(&mut tables, &scope.tables);
        }
        let enums = shared_values::share(folds.columns(&mut tables), is_folded);
        if is_folded {
            folds.fold_comments(&mut tables);
        }
        for column in folds.columns(&mut tables) {
            column.bare = column.is_only_a_name();
        }
        for mirror in tables.iter().filter_map(|table| table.mirror.as_ref()) {
            builder.note(Convention::Mirrors, !mirror.exact);
            builder.note(Convention::ExactMirrors, mirror.exact);
        }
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
            enums,
            folds,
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

/// A column's values, unless the same text gives them at the column that it points to.
fn own_values(
    mut own: Vec<Values>,
    table: &Table,
    column: &Column,
    scope: &Scope,
    length: DescriptionLength,
) -> Vec<Values> {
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
    is_folded: bool,
    uses: BTreeSet<Convention>,
}

impl Builder<'_> {
    fn table(&mut self, table: &Table) -> TableContext {
        let is_view = table.kind == TableKind::View;
        let sources = ViewSources::of(table, self.scope);
        let mut columns: Vec<_> = (table.columns.iter())
            .map(|column| self.column(table, column, &sources))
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
        let remarks = Comment {
            descriptions,
            facts: gloss::table_facts(table, &tables, self.detail),
            values: Vec::new(),
        };
        let has_query = self.detail.keeps(Cut::ViewQueries, table);
        let source_names = Vec::from_iter(sources.tables.iter().map(|source| table_name(source)));
        let rows = match views::rows(table).filter(|_| has_query) {
            Some(rows) => rows,
            None if source_names.is_empty() => views::SOME_ROWS.to_owned(),
            None => format!(
                "Columns from {}. {}",
                source_names.join(", "),
                views::SOME_ROWS
            ),
        };
        let mut comment = remarks.clone();
        comment.facts.extend(is_view.then_some(rows));
        let graph = [("$node_id", "NODE"), ("$edge_id", "EDGE")]
            .into_iter()
            .find(|(column, _)| !is_view && table.column(column).is_some());
        TableContext {
            label: single_line(&name),
            name,
            is_view,
            summary: summary.unwrap_or_default(),
            synonyms: table.meaning.synonyms.iter().map(|s| one_line(s)).collect(),
            graph: graph.map(|(_, kind)| kind),
            definition: sources
                .definition(table)
                .filter(|_| has_query)
                .map(str::to_owned),
            definition_comment: remarks,
            comment,
            column_count: table.columns.len(),
            columns,
            mirror: None,
            groups: Vec::new(),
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

    fn column(&mut self, table: &Table, column: &Column, sources: &ViewSources) -> ColumnContext {
        self.uses.extend(advice::for_type(column));
        let keeps = |cut| self.detail.keeps(cut, table);
        let length = self.detail.length(Cut::MemberDescriptions, table);
        let values = Values::of(table, column, length);
        let holds = values.iter().map(|values| match keeps(Cut::Values) {
            true => values.phrase(&values.list),
            false => CODED.to_owned(),
        });
        let holds = holds.collect();
        let values = own_values(values, table, column, self.scope, length);
        let has_values = column.meaning.holds_enum() || !values.is_empty();
        let default = gloss::telling_default(column, has_values).filter(|_| keeps(Cut::Extras));
        let keys = enforced_keys(table).filter(|key| key.columns == [&*column.name]);
        let source = source_of(column, self.scope);
        ColumnContext {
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
            holds,
        }
    }

    fn column_comment(&mut self, table: &Table, column: &Column, values: Vec<Values>) -> Comment {
        let mut comment = self.remarks(table, column);
        let stored = source_of(column, self.scope).map_or(column, |(_, source)| source);
        let level = self.scope.compatibility_level;
        (self.uses).extend(super::document::conventions(stored, level));
        // What is known of a view's source is said once: there if that is shown, or else here.
        if let Some((base, source)) = source_of(column, self.scope) {
            let of_source = self.remarks(base, source);
            for (own, there) in [
                (&mut comment.descriptions, of_source.descriptions),
                (&mut comment.facts, of_source.facts),
            ] {
                own.retain(|remark| !there.contains(remark));
                if !self.scope.shows(&base.name) {
                    own.extend(there);
                }
            }
            comment.descriptions = said_once(comment.descriptions);
        }
        let keys = enforced_keys(table).filter(|key| key.columns == [&*column.name]);
        for key in keys.filter(|_| self.is_folded) {
            let (own, target) = (&column.name, &key.referenced_table);
            let names = format!("{own} {target} {}", key.referenced_columns.concat());
            let texts = comment.descriptions.into_iter();
            comment.descriptions = Vec::from_iter(texts.filter_map(|t| beyond_a_key(t, &names)));
        }
        if self.detail.keeps(Cut::Values, table) {
            (values.iter()).for_each(|values| self.note_values(column, values));
            comment.values = values;
        } else if !values.is_empty() {
            self.uses.insert(Convention::CutValues);
            comment.facts.push(CODED.to_owned());
        }
        comment
    }

    fn remarks(&self, table: &Table, column: &Column) -> Comment {
        let tables = |name: &ObjectName| self.scope.table(name);
        let computed =
            gloss::computed_remark(column).filter(|_| self.detail.keeps(Cut::Extras, table));
        let facts = gloss::column_facts(table, column, &tables, self.detail);
        Comment {
            descriptions: gloss::column_descriptions(table, column, self.detail),
            facts: computed.into_iter().chain(facts).collect(),
            values: Vec::new(),
        }
    }

    fn note_values(&mut self, column: &Column, values: &Values) {
        self.note(Convention::Conditions, values.when.is_some());
        self.note(Convention::Values, !values.list.is_empty());
        self.note(Convention::PartialValues, !values.complete);
        self.uses.insert(Convention::Form(values.form));
        let level = self.scope.compatibility_level;
        self.uses
            .extend(advice::for_form(values.form, column, level));
    }

    fn note(&mut self, convention: Convention, is_used: bool) {
        self.uses.extend(is_used.then_some(convention));
    }

    fn unique_keys<'t>(&self, table: &'t Table) -> impl Iterator<Item = &'t Vec<String>> + use<'t> {
        let is_kept = self.detail.keeps(Cut::Extras, table);
        let is_brief = self.is_folded && self.detail.style() == Style::Compact;
        let primary = &table.primary_key;
        // Any columns that include the primary key are unique.
        let is_implied = move |key: &Vec<String>| match is_brief && !primary.is_empty() {
            true => primary.iter().all(|column| key.contains(column)),
            false => key == primary,
        };
        (table.unique_keys.iter()).filter(move |key| is_kept && !is_implied(key))
    }

    /// Names the referenced columns only where they are not the primary key.
    fn references(&self, key: &ForeignKey) -> String {
        let name = self.scope.name_of(&key.referenced_table);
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
        .map(|name| single_line(&scope.name_of(name)))
        .collect()
}
