//! What is said of a table or a column, remark by remark.

use super::descriptions::{distinct, one_line, sentences, shortened};
use super::detail::{Cut, Detail};
use super::names::{Tables, column_list, name_among};
use super::repetition::said_once;
use super::values::{Values, conditional};
use super::{document, facts, formula, history, label, unit, views};
use crate::config::{DescriptionLength, Style};
use crate::model::{
    Column, Descriptions, ForeignKey, Join, Label, Model, ObjectName, Table, TableKind,
};
use crate::tsql::is_pseudo_column;

/// A longer expression costs more than it tells.
const MAX_EXPRESSION_CHARS: usize = 160;

/// Everything known of one table or column, for a place where no prompt surrounds it.
pub struct Gloss {
    pub remarks: Vec<String>,
    pub values: Option<String>,
}

impl Gloss {
    pub fn of_table(model: &Model, table: &Table, length: DescriptionLength) -> Self {
        let tables = |name: &ObjectName| model.table(name);
        let rows = Vec::from_iter(views::rows_or_warning(table));
        let detail = Detail::new(Style::default(), length);
        Self {
            remarks: [
                table_descriptions(table, &detail),
                table_facts(table, &tables, &detail),
                rows,
            ]
            .concat(),
            values: None,
        }
    }

    pub fn of_column(
        model: &Model,
        table: &Table,
        column: &Column,
        length: DescriptionLength,
    ) -> Self {
        let tables = |name: &ObjectName| model.table(name);
        let detail = Detail::new(Style::default(), length);
        let descriptions = column_descriptions(table, column, &detail);
        let values = Values::of(table, column, length);
        let phrases: Vec<_> = values
            .iter()
            .map(|values| values.phrase(&values.list))
            .collect();
        Self {
            remarks: [descriptions, column_facts(table, column, &tables, &detail)].concat(),
            values: (!phrases.is_empty()).then(|| sentences(&phrases)),
        }
    }

    pub fn into_remarks(self) -> Vec<String> {
        self.remarks.into_iter().chain(self.values).collect()
    }

    pub fn text(self) -> String {
        sentences(&self.into_remarks())
    }
}

pub fn table_descriptions(table: &Table, detail: &Detail) -> Vec<String> {
    let others = &table.meaning.descriptions;
    descriptions(&table.description, others, table, detail)
}

/// What follows the descriptions. No budget removes its warnings and joins.
pub fn table_facts(table: &Table, tables: Tables, detail: &Detail) -> Vec<String> {
    let filters = table
        .meaning
        .filters
        .iter()
        .map(|filter| match &filter.sql {
            Some(sql) => format!("The application reads only rows where {sql}"),
            None => "The application hides some rows by a filter that is not translated".to_owned(),
        });
    let security =
        (table.has_row_filter).then(|| "Row-level security may hide rows from a query".to_owned());
    let joins = loose_joins(table, tables, |columns| columns.len() > 1);
    let meaning = &table.meaning;
    let warnings = [history::remark(table, tables), facts::size(table), security];
    let facts = distinct(warnings.into_iter().flatten().chain(filters).chain(joins));
    [
        other_names(&meaning.labels, &meaning.synonyms, table, detail),
        facts,
        formula::remarks(table, detail),
    ]
    .concat()
}

/// A column with no description takes its enum's, unless it is a view's, whose source has that.
pub fn column_descriptions(table: &Table, column: &Column, detail: &Detail) -> Vec<String> {
    let own = descriptions(
        &column.description,
        &column.meaning.descriptions,
        table,
        detail,
    );
    if !own.is_empty() || column.passes_through.is_some() {
        return own;
    }
    let of_enum = column.meaning.binding.as_ref().and_then(|binding| {
        let length = detail.length(Cut::CodeDescriptions, table);
        shortened(binding.description.as_deref()?, length)
    });
    of_enum.into_iter().collect()
}

/// What follows the descriptions. No budget removes its warnings, unit and joins.
pub fn column_facts(
    table: &Table,
    column: &Column,
    tables: Tables,
    detail: &Detail,
) -> Vec<String> {
    let obsolete = column
        .meaning
        .obsolete
        .as_deref()
        .map(|message| match one_line(message) {
            message if message.is_empty() => "Obsolete".to_owned(),
            message => format!("Obsolete: {message}"),
        });
    let encrypted = column
        .encrypted
        .then(|| "Encrypted: a query cannot read or compare it".to_owned());
    let masked = column.masked.then(|| "Masked in results".to_owned());
    // The DDL must give the column some type, so this says not to believe it.
    let is_untyped = table.kind == TableKind::Table
        && column.sql_type.is_none()
        && column.computed.is_none()
        && !is_pseudo_column(&column.name);
    let untyped = is_untyped.then(|| "Its real type is unknown".to_owned());
    let joins = loose_joins(table, tables, |columns| columns == [&*column.name]);
    let meaning = &column.meaning;
    let contents = [
        unit::remark(column),
        document::remark(table, column, detail),
    ];
    other_names(&meaning.labels, &meaning.synonyms, table, detail)
        .into_iter()
        .chain([obsolete, encrypted, masked, untyped].into_iter().flatten())
        .chain(contents.into_iter().flatten())
        .chain(facts::remarks(table, column))
        .chain(joins)
        .collect()
}

/// What users call a table or a column.
fn other_names(
    labels: &[Label],
    synonyms: &[String],
    table: &Table,
    detail: &Detail,
) -> Vec<String> {
    let words = Vec::from_iter(synonyms.iter().map(|word| one_line(word)));
    let also = (!words.is_empty()).then(|| format!("Also called {}", words.join(", ")));
    let names = label::remark(labels).into_iter().chain(also);
    names
        .filter(|_| detail.keeps(Cut::WrittenDescriptions, table))
        .collect()
}

/// The expression of a computed column whose type stands in its place.
pub fn computed_remark(column: &Column) -> Option<String> {
    let expression = column
        .computed
        .as_ref()
        .filter(|_| column.sql_type.is_some())?;
    is_brief(expression).then(|| format!("Computed as {expression}"))
}

/// A default that tells a reader something: the clock of a time, a stand-in value or a code.
pub fn telling_default(column: &Column, has_values: bool) -> Option<&str> {
    let default = column.default.as_deref().filter(|text| is_brief(text))?;
    let bare = default.trim_matches(['(', ')', ' ']).to_ascii_lowercase();
    let is_clock = [
        "getdate",
        "getutcdate",
        "sysdatetime",
        "sysutcdatetime",
        "current_timestamp",
    ]
    .iter()
    .any(|clock| bare.starts_with(clock));
    let text = bare.trim_start_matches('n').strip_prefix('\'');
    let is_code = text.is_some_and(|text| text.contains(|c: char| c.is_alphanumeric() && c != '0'));
    (is_clock || (!has_values && (is_code || bare.starts_with('-')))).then_some(default)
}

fn is_brief(expression: &str) -> bool {
    expression.len() <= MAX_EXPRESSION_CHARS && !expression.contains('\n')
}

/// The joins on some columns that nothing enforces: unchecked foreign keys, then the application's.
fn loose_joins(
    table: &Table,
    tables: Tables,
    is_wanted: impl Fn(&[String]) -> bool,
) -> Vec<String> {
    let unchecked = (table.foreign_keys.iter())
        .filter(|key| is_wanted(&key.columns) && !table.enforces(key))
        .map(|key| join_phrase(key, "unchecked key to", tables));
    let joins = (table.meaning.joins.iter())
        .filter(|join| is_wanted(&join.key.columns))
        .map(|Join { key, when, .. }| {
            conditional(when.as_ref(), join_phrase(key, "joins", tables))
        });
    unchecked.chain(joins).collect()
}

fn join_phrase(key: &ForeignKey, verb: &str, tables: Tables) -> String {
    let table = name_among(&key.referenced_table, tables);
    let columns = column_list(&key.referenced_columns);
    match key.columns.len() {
        1 => format!("{verb} {table}.{columns}"),
        _ => format!("({}) {verb} {table} ({columns})", column_list(&key.columns)),
    }
}

fn descriptions(
    database: &Option<String>,
    others: &Descriptions,
    table: &Table,
    detail: &Detail,
) -> Vec<String> {
    let written = [database, &others.from_notes].into_iter().flatten();
    let written = written.filter(|_| detail.keeps(Cut::WrittenDescriptions, table));
    let length = detail.length(Cut::CodeDescriptions, table);
    let from_code = others
        .from_code
        .as_deref()
        .and_then(|text| shortened(text, length));
    said_once(written.map(|text| one_line(text)).chain(from_code))
}

/// The descriptions of one table or column, each whole, as one text.
pub fn joined_description<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let parts = said_once(texts.into_iter().map(str::to_owned));
    (!parts.is_empty()).then(|| sentences(&parts))
}

pub fn is_described(column: &Column) -> bool {
    joined_description(column.descriptions()).is_some()
}
