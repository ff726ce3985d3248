//! NHibernate's dialect, and the column types that those for SQL Server create.

use super::class_map::Column;
use crate::csharp::{Index, StoredForm, Type};
use crate::model::Location;
use crate::orm::Form;
use crate::orm::code_first::system_name;

/// By the lower-case name of an NHibernate or .NET type, without `Type`. `#` takes a length.
const TYPES: [(&str, &str); 21] = [
    ("boolean bool", "bit"),
    ("byte", "tinyint"),
    ("int16 short", "smallint"),
    ("int32 int integer", "int"),
    ("int64 long timespan ticks utcticks", "bigint"),
    ("single float", "real"),
    ("double", "float"),
    ("currency", "money"),
    ("guid", "uniqueidentifier"),
    ("char character", "nchar(1)"),
    ("ansichar yesno yes_no truefalse true_false", "char(1)"),
    ("string uri enumstring genericenummapper", "nvarchar#"),
    ("ansistring", "varchar#"),
    ("stringclob", "nvarchar(max)"),
    ("byte[] binary", "varbinary#"),
    ("binaryblob", "varbinary(max)"),
    ("datetime2", "datetime2"),
    ("datetimeoffset", "datetimeoffset"),
    ("date dateonly", "date"),
    ("time timeastimespan timeonly", "time"),
    ("xdocument xdoc xmldocument xmldoc xml", "xml"),
];
const DATES: [&str; 5] = [
    "datetime",
    "localdatetime",
    "utcdatetime",
    "timestamp",
    "dbtimestamp",
];
const DEFAULT_LENGTH: i128 = 255;
const SQL_SERVER: &str = "MsSqlConfiguration MsSql2000Dialect MsSql2005Dialect MsSql2008Dialect \
    MsSql2012Dialect MsSqlAzure2008Dialect";
const OTHER_ENGINES: [(&str, &str); 4] = [
    (
        "SQLite",
        "SQLiteConfiguration SQLiteDialect MsSqliteConfiguration",
    ),
    (
        "PostgreSQL",
        "PostgreSQLConfiguration PostgreSQLDialect PostgreSQL82Dialect PostgreSQL83Dialect",
    ),
    (
        "MySQL",
        "MySQLConfiguration MySQLDialect MySQL5Dialect MySQL55Dialect MySQL57Dialect",
    ),
    (
        "Oracle",
        "OracleClientConfiguration OracleDataClientConfiguration OracleManagedDataClientConfiguration Oracle10gDialect",
    ),
];

/// Where another engine is named, when SQL Server never is.
pub fn other_engine(index: &Index) -> Option<(String, Location)> {
    let user = |words: &str| {
        words
            .split_whitespace()
            .find_map(|word| index.mentioning(word).pop())
    };
    let other = OTHER_ENGINES
        .iter()
        .find_map(|(engine, words)| Some((engine, user(words)?)));
    let (engine, user) = other.filter(|_| user(SQL_SERVER).is_none())?;
    Some(((*engine).to_owned(), index.location(index[user].site)))
}

pub struct Dialect<'i> {
    index: &'i Index,
    /// What a `DateTime` gets.
    date_time: &'static str,
}

impl<'i> Dialect<'i> {
    /// `datetime2` came with NHibernate 5, and needs SQL Server 2008.
    pub fn of(index: &'i Index) -> Self {
        let is_before = |package, first| {
            index
                .projects()
                .iter()
                .any(|p| p.version_of(package).is_some_and(|own| own < first))
        };
        let mentions = |words: &[&str]| words.iter().any(|word| !index.mentioning(word).is_empty());
        let states_version =
            (index.projects().iter()).any(|p| p.version_of("NHibernate").is_some());
        let has_old_package = is_before("NHibernate", (5, 0))
            || (!states_version && is_before("FluentNHibernate", (2, 1)));
        let old_dialects = [
            "MsSql2000",
            "MsSql2005",
            "MsSql2000Dialect",
            "MsSql2005Dialect",
        ];
        let has_old_dialect = mentions(&old_dialects) && !mentions(&["MsSql2008", "MsSql2012"]);
        let is_old = has_old_package || has_old_dialect;
        let date_time = if is_old { "datetime" } else { "datetime2" };
        Self { index, date_time }
    }

    /// For a member of this type. `None` where that is not known.
    pub fn sql_type(&self, column: &Column, own: &Type, form: &Form) -> Option<String> {
        if let Some(stated) = &column.sql_type {
            return Some(stated.to_lowercase());
        }
        let name = self
            .type_name(column.ty.as_ref(), own, form)?
            .to_lowercase();
        let name = name.strip_suffix("type").unwrap_or(&name);
        if DATES.contains(&name) {
            return Some(self.date_time.to_owned());
        }
        if matches!(name, "decimal" | "big_decimal") {
            let (precision, scale) = (column.precision.unwrap_or(19), column.scale.unwrap_or(5));
            return Some(format!("decimal({precision},{scale})"));
        }
        let (_, sql) = TYPES
            .iter()
            .find(|(names, _)| names.split(' ').any(|own| own == name))?;
        let limit = if sql.starts_with('n') { 4000 } else { 8000 };
        let length = column
            .length
            .or((*sql != "varbinary#").then_some(DEFAULT_LENGTH));
        let length = length.filter(|length| *length <= limit);
        Some(sql.replace(
            '#',
            &length.map_or("(max)".to_owned(), |length| format!("({length})")),
        ))
    }

    fn type_name(&self, stated: Option<&Type>, own: &Type, form: &Form) -> Option<String> {
        let index = self.index;
        let underlying = |ty: &Type| {
            Some(
                index
                    .underlying_type(ty.declared()?)
                    .system_name()
                    .to_owned(),
            )
        };
        match (stated, form) {
            (None, Form::Default(StoredForm::Name)) if index.is_enum(own) => {
                Some("String".to_owned())
            }
            (None, Form::Default(_)) if index.is_enum(own) => underlying(own),
            (None, _) => system_name(own).map(str::to_owned),
            (Some(stated), _) if index.is_enum(stated) => underlying(stated),
            (Some(stated), _) => {
                let ancestry = index.ancestry(stated);
                match ancestry.iter().find_map(system_name)? {
                    "EnumType" | "PersistentEnumType" => underlying(own),
                    "EnumCharType" => Some("Char".to_owned()),
                    name => Some(name.to_owned()),
                }
            }
        }
    }
}
