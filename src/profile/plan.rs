//! Decides, from the schema alone, what to ask about each table and what may be saved.

use std::collections::BTreeMap;

use super::file::Skipped;
use super::{Estimates, Options, privacy};
use crate::model::{Column, ObjectName, Table, TypeFamily, word_lists, words};

/// The keys of a table with more rows are ids, and one that is missing is no unknown code.
const MAX_CODES: u64 = 300;

#[derive(Debug)]
pub struct TablePlan<'a> {
    pub table: &'a Table,
    pub columns: Vec<ColumnPlan<'a>>,
    pub max_rows: u32,
    pub values: bool,
    /// Set when the table is a lookup table.
    pub lookup: Option<Lookup<'a>>,
    pub sample: bool,
}

#[derive(Debug)]
pub struct ColumnPlan<'a> {
    pub column: &'a Column,
    pub kind: Kind,
    pub listing: Listing,
    /// The columns that this one may spell out: `CountryId`, for `CountryName`.
    pub ids: Vec<IdColumn<'a>>,
    /// The lookup table that this column's numbers should be in.
    pub lookup: Option<Lookup<'a>>,
}

/// An id that a text column may spell out, as `CountryName` does `CountryId`.
#[derive(Debug, Clone)]
pub struct IdColumn<'a> {
    pub column: &'a Column,
    /// The text's name is the id's noun, as in `CountryText` and `DeliveryCountry`.
    pub is_named: bool,
    pub lookup: Option<Lookup<'a>>,
}

/// A text column's position among those of the query, and an id that it may follow.
pub type Pair<'a> = (usize, &'a IdColumn<'a>);

impl IdColumn<'_> {
    /// Whether the id is known to be a code, so that the texts which spell it are too.
    pub fn is_code(&self) -> bool {
        self.column.meaning.binding.is_some()
            || self
                .lookup
                .as_ref()
                .is_some_and(|lookup| lookup.table.is_named_as_lookup())
    }
}

/// What SQL Server can do with a column. A type that is not known to allow more is `Opaque`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Bit,
    Integer,
    Fraction,
    Text,
    /// `text` and `ntext`, which can be neither compared nor grouped.
    LegacyText,
    Time,
    Guid,
    Opaque,
}

/// How much is read of a column's distinct values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Listing {
    Nothing,
    /// Nothing, since its name looks personal or secret.
    Personal,
    /// Only whether some differ just in case or spaces. The text stays on the server.
    Spellings,
    /// The members of a column's enum, however rare.
    Codes,
    /// The values, if they are few and short enough to be codes.
    ShortValues,
    /// The values, since a note asks for them.
    Values,
}

/// A table of keys and labels, which other tables refer to.
#[derive(Debug, Clone)]
pub struct Lookup<'a> {
    pub table: &'a Table,
    pub key: &'a Column,
    /// At least one.
    pub labels: Vec<&'a Column>,
}

pub type Lookups<'a> = BTreeMap<&'a ObjectName, Lookup<'a>>;

pub fn lookups<'a>(tables: &'a [Table], estimates: &Estimates) -> Lookups<'a> {
    let is_small = |table: &&Table| estimates.get(&table.name) <= Some(&MAX_CODES);
    let candidates: Lookups = (tables.iter().filter(is_small))
        .filter_map(|table| Some((&table.name, as_lookup(table)?)))
        .collect();
    let referenced = tables.iter().flat_map(Table::links);
    referenced
        .filter_map(|key| candidates.get(&key.referenced_table))
        .map(|lookup| (&lookup.table.name, lookup.clone()))
        .collect()
}

fn as_lookup(table: &Table) -> Option<Lookup<'_>> {
    let [key] = &table.primary_key[..] else {
        return None;
    };
    let (key, mut labels) = (table.column(key)?, table.label_columns());
    labels.retain(|label| skipped(label).is_none());
    let is_lookup = matches!(Kind::of(key), Kind::Integer | Kind::Text)
        && skipped(key).is_none()
        && !labels.is_empty();
    is_lookup.then_some(Lookup { table, key, labels })
}

pub fn skipped(column: &Column) -> Option<Skipped> {
    let reasons = [
        (column.masked, Skipped::Masked),
        (column.encrypted, Skipped::Encrypted),
        // `$node_id` and the other columns of a graph table are computed by the server.
        (
            column.computed.is_some() || column.name.starts_with('$'),
            Skipped::Computed,
        ),
    ];
    (reasons.into_iter()).find_map(|(applies, reason)| applies.then_some(reason))
}

impl<'a> TablePlan<'a> {
    pub fn new(table: &'a Table, lookups: &Lookups<'a>, options: &Options) -> Self {
        let values = options.values.contains(&table.name);
        let is_number = |column: &Column| column.family() == Some(TypeFamily::Number);
        let plan_column = |column| ColumnPlan {
            column,
            kind: Kind::of(column),
            listing: listing(table, column, values),
            ids: spelled_ids(table, column, lookups),
            lookup: lookup_of(table, column, lookups).filter(|lookup| {
                column.meaning.binding.is_none() && is_number(column) && is_number(lookup.key)
            }),
        };
        let readable = table.columns.iter().filter(|c| skipped(c).is_none());
        Self {
            table,
            columns: readable.map(plan_column).collect(),
            max_rows: options.max_rows,
            values,
            lookup: lookups.get(&table.name).cloned(),
            sample: options.samples.contains(&table.name),
        }
    }
}

impl Kind {
    pub fn of(column: &Column) -> Self {
        let is_whole = column.sql_type.as_ref().is_some_and(|t| t.ends_with(",0)"));
        match column.base_type().unwrap_or_default() {
            "bit" => Self::Bit,
            "tinyint" | "smallint" | "int" | "bigint" => Self::Integer,
            "decimal" | "numeric" if is_whole => Self::Integer,
            "decimal" | "numeric" | "money" | "smallmoney" | "float" | "real" => Self::Fraction,
            "char" | "nchar" | "varchar" | "nvarchar" => Self::Text,
            "text" | "ntext" => Self::LegacyText,
            "date" | "time" | "datetime" | "datetime2" | "smalldatetime" | "datetimeoffset" => {
                Self::Time
            }
            "uniqueidentifier" => Self::Guid,
            _ => Self::Opaque,
        }
    }
}

fn listing(table: &Table, column: &Column, values: bool) -> Listing {
    let kind = Kind::of(column);

    let is_id = kind == Kind::Integer && (column.identity || table.is_linked(column));
    match &column.meaning.binding {
        _ if !matches!(kind, Kind::Integer | Kind::Text) => Listing::Nothing,
        Some(binding) if binding.list.is_some() => Listing::Nothing,
        Some(_) => Listing::Codes,
        None if column.is_shown_by_note() => Listing::Values,
        None if is_id || column.meaning.show_values == Some(false) => Listing::Nothing,
        None if privacy::is_personal_column(column, !table.label_columns().is_empty()) => {
            Listing::Personal
        }
        None if table.is_unique(&column.name) => Listing::Nothing,
        None if values => Listing::ShortValues,
        None if kind == Kind::Text => Listing::Spellings,
        None => Listing::Nothing,
    }
}

/// The lookup table whose key the column refers to.
fn lookup_of<'a>(table: &Table, column: &Column, lookups: &Lookups<'a>) -> Option<Lookup<'a>> {
    let mut keys = table
        .links()
        .filter(|key| key.columns == [column.name.as_str()]);
    keys.find_map(|key| {
        let lookup = lookups.get(&key.referenced_table)?;
        (key.referenced_columns == [lookup.key.name.as_str()]).then(|| lookup.clone())
    })
}

/// The ids that the text may spell out, the likeliest first.
fn spelled_ids<'a>(table: &'a Table, text: &Column, lookups: &Lookups<'a>) -> Vec<IdColumn<'a>> {
    if Kind::of(text) != Kind::Text
        || text.meaning.holds_enum()
        || table.key_from(&text.name).is_some()
    {
        return Vec::new();
    }
    let name = words(&text.name).concat();
    let candidate = |id: &'a Column| {
        let is_usable =
            id.name != text.name && skipped(id).is_none() && !table.is_sole_key(&id.name);
        let is_named =
            matches!(Kind::of(id), Kind::Integer | Kind::Guid) && names_the_thing(&name, id);
        let lookup = lookup_of(table, id, lookups);
        (is_usable && (is_named || lookup.is_some())).then_some(IdColumn {
            column: id,
            is_named,
            lookup,
        })
    };
    let mut ids: Vec<_> = table.columns.iter().filter_map(candidate).collect();
    ids.sort_by_key(|id| std::cmp::Reverse((id.is_named, id.column.name.len())));
    ids
}

fn names_the_thing(text: &str, id: &Column) -> bool {
    let id = words(&id.name).concat();
    let wordings = word_lists().lookups.wordings.iter();
    let mut stems = wordings
        .filter_map(|wording| text.strip_suffix(wording))
        .chain([text]);
    (id.strip_suffix("id").filter(|noun| !noun.is_empty()))
        .is_some_and(|noun| stems.any(|stem| stem.ends_with(noun)))
}
