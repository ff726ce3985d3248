//! What is said of a table or a column, remark by remark.

use super::descriptions::{distinct, one_line, sentences, shortened};
use super::detail::{Cut, Detail};
use super::facts;
use super::values::{Values, conditional};
use crate::config::{DescriptionLength, Style};
use crate::model::{Column, DEFAULT_SCHEMA, Descriptions, Join, ObjectName, Table};
use crate::tsql::quote_name;

/// A longer expression costs more than it tells.
const MAX_EXPRESSION_CHARS: usize = 160;

/// Everything known of one table or column, for a place where no prompt surrounds it.
pub struct Gloss {
    pub remarks: Vec<String>,
    pub values: Option<String>,
}

impl Gloss {
    pub fn of_table(table: &Table, length: DescriptionLength) -> Self {
        let detail = Detail::new(Style::default(), length);
        Self {
            remarks: [table_descriptions(table, &detail), table_facts(table)].concat(),
            values: None,
        }
    }

    pub fn of_column(table: &Table, column: &Column, length: DescriptionLength) -> Self {
        let descriptions =
            column_descriptions(table, column, &Detail::new(Style::default(), length));
        let values = Values::of(table, column, length);
        let phrases: Vec<_> = values
            .iter()
            .map(|values| values.phrase(&values.list))
            .collect();
        Self {
            remarks: [descriptions, column_facts(table, column)].concat(),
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

/// The name as a query would write it.
pub fn table_name(name: &ObjectName) -> String {
    match &*name.schema {
        DEFAULT_SCHEMA => quote_name(&name.name).into_owned(),
        schema => format!("{}.{}", quote_name(schema), quote_name(&name.name)),
    }
}

pub fn column_list(columns: &[String]) -> String {
    let quoted: Vec<_> = columns.iter().map(|name| quote_name(name)).collect();
    quoted.join(", ")
}

pub fn table_descriptions(table: &Table, detail: &Detail) -> Vec<String> {
    let others = &table.meaning.descriptions;
    descriptions(&table.description, others, table, detail)
}

/// The warnings and joins that no budget removes.
pub fn table_facts(table: &Table) -> Vec<String> {
    let filters = table
        .meaning
        .filters
        .iter()
        .map(|filter| match &filter.sql {
            Some(sql) => format!("The application reads only rows where {sql}"),
            None => "The application hides some rows by a filter that is not translated".to_owned(),
        });
    let joins = table.meaning.joins.iter();
    let joins = joins
        .filter(|join| join.key.columns.len() > 1)
        .map(join_phrase);
    distinct(facts::size(table).into_iter().chain(filters).chain(joins))
}

/// The enum's own comment speaks for a column that has none, and no source column to do so.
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

/// The warnings and joins that no budget removes.
pub fn column_facts(table: &Table, column: &Column) -> Vec<String> {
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
    let joins = (table.meaning.joins.iter())
        .filter(|join| join.key.columns == [&*column.name])
        .map(join_phrase);
    [obsolete, encrypted, masked]
        .into_iter()
        .flatten()
        .chain(facts::remarks(table, column))
        .chain(joins)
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

fn join_phrase(Join { key, when, .. }: &Join) -> String {
    let (table, columns) = (
        table_name(&key.referenced_table),
        column_list(&key.referenced_columns),
    );
    let phrase = match key.columns.len() {
        1 => format!("joins {table}.{columns}"),
        _ => format!("({}) joins {table} ({columns})", column_list(&key.columns)),
    };
    conditional(when.as_ref(), phrase)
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
    distinct(written.map(|text| one_line(text)).chain(from_code))
}
