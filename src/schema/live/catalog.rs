//! The catalog views, each read whole by one flat query.
//!
//! `*` brings whichever columns this version of the server has, so no version is checked. Text is
//! also cast to nvarchar, the one form that decodes under every collation.

use crate::mssql::{Database, Failure, FailureKind, Row};

const NAME: &str = "CAST(name AS nvarchar(128)) AS name_text";
const DEFINITION: &str = "CAST(definition AS nvarchar(max)) AS definition_text";
const TARGET: &str = "CAST(base_object_name AS nvarchar(1035)) AS target_text";
const VALUE: &str = "CAST(value AS nvarchar(4000)) AS value_text";
const KIND: &str = "RTRIM(CAST(type AS nvarchar(2))) AS type_text";
const DEFAULT: &str = "CAST(default_value AS nvarchar(4000)) AS value_text";
const PARAMETER: &str = "object_id, parameter_id, system_type_id, user_type_id, max_length, \
    precision, scale, is_output, has_default_value";

/// Scalar, inline and multi-statement ones, then those in C#.
const FUNCTIONS: &str = "objects WHERE type IN ('FN', 'IF', 'TF', 'FS', 'FT')";

const NO_SUCH_OBJECT: u32 = 208;
/// Babelfish's number for the same.
const NO_SUCH_RELATION: u32 = 33_557_097;

pub struct Catalog {
    pub database: Vec<Row>,
    pub schemas: Vec<Row>,
    pub tables: Vec<Row>,
    pub views: Vec<Row>,
    pub procedures: Vec<Row>,
    pub triggers: Vec<Row>,
    pub functions: Vec<Row>,
    pub parameters: Vec<Row>,
    pub table_types: Vec<Row>,
    pub synonyms: Vec<Row>,
    pub columns: Vec<Row>,
    pub types: Vec<Row>,
    pub defaults: Vec<Row>,
    pub computed_columns: Vec<Row>,
    pub checks: Vec<Row>,
    pub indexes: Vec<Row>,
    pub index_columns: Vec<Row>,
    pub foreign_keys: Vec<Row>,
    pub foreign_key_columns: Vec<Row>,
    pub policies: Vec<Row>,
    pub predicates: Vec<Row>,
    pub options: Vec<Row>,
    pub properties: Vec<Row>,
    pub modules: Vec<Row>,
}

impl Catalog {
    pub fn read(database: &mut impl Database) -> Result<Self, Failure> {
        let mut select = |view: &str, columns: &[&str]| {
            database.query(&format!("SELECT {} FROM sys.{view}", columns.join(", ")))
        };
        Ok(Self {
            schemas: select("schemas", &[NAME, "*"])?,
            tables: select("tables", &[NAME, "*"])?,
            views: select("views", &[NAME, "*"])?,
            procedures: select("procedures", &[NAME, "*"])?,
            triggers: select("triggers", &[NAME, "*"])?,
            functions: select(FUNCTIONS, &[NAME, KIND, "*"])?,
            // Without `*`, which would bring each default as it is stored.
            parameters: optional(select("parameters", &[NAME, DEFAULT, PARAMETER]))?,
            table_types: select("table_types", &[NAME, "*"])?,
            synonyms: select("synonyms", &[NAME, TARGET, "*"])?,
            columns: select("columns", &[NAME, "*"])?,
            types: select("types", &[NAME, "*"])?,
            defaults: select("default_constraints", &[DEFINITION, "*"])?,
            computed_columns: select("computed_columns", &[DEFINITION, "*"])?,
            checks: select("check_constraints", &[DEFINITION, "*"])?,
            indexes: select("indexes", &["*"])?,
            index_columns: select("index_columns", &["*"])?,
            foreign_keys: select("foreign_keys", &["*"])?,
            foreign_key_columns: select("foreign_key_columns", &["*"])?,
            // Without `*`, which would bring each value as it is stored, and one may not decode.
            properties: select(
                "extended_properties",
                &[NAME, VALUE, "class, major_id, minor_id"],
            )?,
            // Without `*`, which would send every body twice.
            modules: select("sql_modules", &[DEFINITION, "object_id"])?,
            policies: optional(select("security_policies", &["object_id", "is_enabled"]))?,
            predicates: optional(select(
                "security_predicates",
                &["object_id", "target_object_id", "predicate_type"],
            ))?,
            options: optional(select(
                "databases WHERE name = DB_NAME()",
                &["compatibility_level"],
            ))?,
            database: database.query("SELECT DB_NAME() AS name_text")?,
        })
    }
}

/// No rows, from a server that lacks the view. Security policies came with SQL Server 2016.
fn optional(rows: Result<Vec<Row>, Failure>) -> Result<Vec<Row>, Failure> {
    rows.or_else(|failure| match failure.kind {
        FailureKind::Rejected(NO_SUCH_OBJECT | NO_SUCH_RELATION) => Ok(Vec::new()),
        _ => Err(failure),
    })
}
