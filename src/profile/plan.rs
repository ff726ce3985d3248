//! Decides, from the schema alone, what to ask about each table and what may be saved.

use std::collections::BTreeMap;

use super::file::Skipped;
use super::{Estimates, Options, privacy};
use crate::model::{Column, ObjectName, Table, TypeFamily};

/// The keys of a table with more rows are ids, and one that is missing is no unknown code.
const MAX_CODES: u64 = 300;

#[derive(Debug)]
pub struct TablePlan<'a> {
    pub table: &'a Table,
    pub columns: Vec<ColumnPlan<'a>>,
    pub max_rows: u32,
    pub values: bool,
    /// Set when the table is a lookup table, and its rows were asked for.
    pub lookup: Option<Lookup<'a>>,
    pub sample: bool,
}

#[derive(Debug)]
pub struct ColumnPlan<'a> {
    pub column: &'a Column,
    pub kind: Kind,
    pub listing: Listing,
    /// The column that this one spells out: `CountryId`, for `CountryName`.
    pub id_column: Option<&'a Column>,
    /// The lookup table that this column's numbers should be in.
    pub lookup: Option<Lookup<'a>>,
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
    /// The codes of an enum column, however rare.
    Codes,
    Values,
}

/// A table of a key and a name, which other tables refer to.
#[derive(Debug, Clone, Copy)]
pub struct Lookup<'a> {
    pub table: &'a ObjectName,
    pub key: &'a Column,
    pub name: &'a Column,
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
        .map(|&lookup| (lookup.table, lookup))
        .collect()
}

fn as_lookup(table: &Table) -> Option<Lookup<'_>> {
    let [key] = &table.primary_key[..] else {
        return None;
    };
    let (key, name) = (table.column(key)?, table.lookup_name_column()?);
    let is_lookup = matches!(Kind::of(key), Kind::Integer | Kind::Text)
        && skipped(key).or(skipped(name)).is_none();
    is_lookup.then_some(Lookup {
        table: &table.name,
        key,
        name,
    })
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
        let is_lookup = table.lookup_name_column().is_some();
        let plan_column = |column| {
            let is_personal = privacy::is_personal_column(column, is_lookup);
            ColumnPlan {
                column,
                kind: Kind::of(column),
                listing: listing(table, column, is_personal, options.values),
                id_column: id_column(table, column),
                lookup: lookup_of(table, column, lookups),
            }
        };
        let readable = table.columns.iter().filter(|c| skipped(c).is_none());
        Self {
            table,
            columns: readable.map(plan_column).collect(),
            max_rows: options.max_rows,
            values: options.values,
            lookup: lookups.get(&table.name).copied().filter(|_| options.values),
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

fn listing(table: &Table, column: &Column, is_personal: bool, values: bool) -> Listing {
    let kind = Kind::of(column);
    let is_only = |key: &Vec<String>| key[..] == [column.name.as_str()];
    let is_unique = table.is_sole_key(&column.name) || table.unique_keys.iter().any(is_only);
    let is_reference = table
        .all_links()
        .any(|key| key.columns.contains(&column.name));
    let is_id = kind == Kind::Integer && (column.identity || is_reference);
    match &column.meaning.binding {
        _ if !matches!(kind, Kind::Integer | Kind::Text) => Listing::Nothing,
        Some(binding) if binding.list.is_some() => Listing::Nothing,
        Some(_) => Listing::Codes,
        None if is_id => Listing::Nothing,
        None if is_personal => Listing::Personal,
        None if is_unique => Listing::Nothing,
        None if values => Listing::Values,
        None if kind == Kind::Text => Listing::Spellings,
        None => Listing::Nothing,
    }
}

/// `CountryId`, for `Country`, `CountryName`, `country_title` or `CountryCode`.
fn id_column<'a>(table: &'a Table, column: &Column) -> Option<&'a Column> {
    if Kind::of(column) != Kind::Text {
        return None;
    }
    let name = column.name.to_lowercase();
    let stems = ["", "name", "title", "code"].map(|suffix| name.strip_suffix(suffix));
    let stems = (stems.into_iter().flatten())
        .map(|stem| stem.trim_end_matches('_'))
        .filter(|stem| !stem.is_empty());
    stems
        .flat_map(|stem| [format!("{stem}id"), format!("{stem}_id")])
        .filter_map(|id| table.column(&id))
        .filter(|id| matches!(Kind::of(id), Kind::Integer | Kind::Guid))
        .find(|id| skipped(id).is_none() && !table.is_sole_key(&id.name))
}

fn lookup_of<'a>(table: &Table, column: &Column, lookups: &Lookups<'a>) -> Option<Lookup<'a>> {
    let is_number = |column: &Column| column.family() == Some(TypeFamily::Number);
    if column.meaning.binding.is_some() || !is_number(column) {
        return None;
    }
    table
        .links()
        .filter(|key| key.columns == [column.name.as_str()])
        .find_map(|key| {
            let lookup = *lookups.get(&key.referenced_table)?;
            let is_its_key = key.referenced_columns == [lookup.key.name.as_str()];
            (is_its_key && is_number(lookup.key)).then_some(lookup)
        })
}
