//! Tables, columns and keys in `schema.json`.

use serde::{Deserialize, Serialize};

use super::document::JsonDocument;
use super::evidence::Evidence;
use super::facts::Facts;
use super::formula::Formula;
use super::history::History;
use super::label::Label;
use super::ledger::Ledger;
use super::meaning::{ConditionalEnum, Enum, Filter, LookupRow, RowCondition, ValueList};
use super::names::ColumnName;
use super::unit::Unit;
use super::{convert, is_default, published_enum};
use crate::model;
use crate::render::joined_description;
use crate::sources::Stored;

published_enum!(TableKind { Table, View });

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Table {
    schema: String,
    name: String,
    kind: TableKind,
    /// The texts of `descriptions`, joined.
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    descriptions: Descriptions,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Label>,
    /// Other words for it, from the notes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    synonyms: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    history: Option<History>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    formulas: Vec<Formula>,
    /// What follows a view's name, on one line and without comments. `…` stands for a withheld part.
    #[serde(default, skip_serializing_if = "is_default")]
    definition: Option<String>,
    /// Row-level security hides some of its rows, or of a table that it reads.
    #[serde(default, skip_serializing_if = "is_default")]
    has_row_filter: bool,
    /// It is system-versioned, so `FOR SYSTEM_TIME` gives its past rows.
    #[serde(default, skip_serializing_if = "is_default")]
    temporal: bool,
    /// Another schema has an object of this name, so a query must write `dbo.` before it.
    #[serde(default, skip_serializing_if = "is_default")]
    has_namesake: bool,
    primary_key: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unique_keys: Vec<Vec<String>>,
    /// Only those that the schema declares.
    foreign_keys: Vec<ForeignKey>,
    /// Joins known only from code or notes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joins: Vec<Join>,
    /// The expressions of CHECK constraints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    filters: Vec<Filter>,
    /// The seeded rows of a small lookup table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lookup_rows: Vec<LookupRow>,
    /// From a profile: 0 for an empty table, or else its size rounded down to a power of ten.
    #[serde(default, skip_serializing_if = "is_default")]
    min_rows: Option<u64>,
    /// The year and month of `min_rows`.
    #[serde(default, skip_serializing_if = "is_default")]
    as_of: Option<String>,
    columns: Vec<Column>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Column {
    name: String,
    /// Lower case without spaces, or null for an expression whose type the source does not give.
    #[serde(rename = "type")]
    sql_type: Option<String>,
    nullable: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    identity: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    default: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    computed: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    masked: bool,
    /// `SELECT *` leaves it out.
    #[serde(default, skip_serializing_if = "is_default")]
    hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    period: Option<PeriodBound>,
    #[serde(default, skip_serializing_if = "is_default")]
    encrypted: bool,
    /// Its collation is known to tell upper case from lower.
    #[serde(default, skip_serializing_if = "is_default")]
    case_sensitive: bool,
    /// The texts of `descriptions`, joined.
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    descriptions: Descriptions,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Label>,
    /// Other words for it, from the notes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    synonyms: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<Unit>,
    #[serde(rename = "json", default, skip_serializing_if = "Option::is_none")]
    document: Option<JsonDocument>,
    /// The message of the member's `[Obsolete]`, which may be empty.
    #[serde(default, skip_serializing_if = "is_default")]
    obsolete: Option<String>,
    /// For a view's column, the column that it returns unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    passes_through: Option<ColumnName>,
    /// The only values that a CHECK constraint allows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    allowed_values: Vec<Stored>,
    #[serde(rename = "enum", default, skip_serializing_if = "Option::is_none")]
    binding: Option<Enum>,
    /// In place of `enum`, where another column of the row says which enum this one holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values_when: Vec<ConditionalEnum>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value_list: Option<ValueList>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ledger: Option<Ledger>,
    #[serde(default, skip_serializing_if = "is_default")]
    facts: Facts,
}

/// A description's parts, by where each was written.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Descriptions {
    /// MS_Description.
    #[serde(skip_serializing_if = "is_default")]
    database: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    notes: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    code: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct ForeignKey {
    columns: Vec<String>,
    references: References,
    /// It is disabled or was never verified, so some rows may break it.
    #[serde(default, skip_serializing_if = "is_default")]
    unchecked: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Join {
    columns: Vec<String>,
    references: References,
    /// Present when only these rows join so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    when: Option<RowCondition>,
    evidence: Evidence,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct References {
    schema: String,
    table: String,
    columns: Vec<String>,
}

published_enum! {
    /// The end of a temporal table's period that the column holds, in UTC.
    PeriodBound { Start, End }
}

impl From<model::Table> for Table {
    fn from(table: model::Table) -> Self {
        let foreign_key = |key: &model::ForeignKey| ForeignKey {
            unchecked: !table.enforces(key),
            ..key.clone().into()
        };
        Self {
            description: joined_description(table.descriptions()),
            foreign_keys: table.foreign_keys.iter().map(foreign_key).collect(),
            definition: table.definition,
            has_row_filter: table.has_row_filter,
            temporal: table.is_temporal,
            has_namesake: table.has_namesake,

            schema: table.name.schema,
            name: table.name.name,
            kind: table.kind.into(),
            descriptions: Descriptions::new(table.description, table.meaning.descriptions),
            labels: convert(table.meaning.labels),
            synonyms: table.meaning.synonyms,
            history: table.meaning.history.map(Into::into),
            formulas: convert(table.meaning.formulas),
            primary_key: table.primary_key,
            unique_keys: table.unique_keys,
            joins: convert(table.meaning.joins),
            checks: table.checks,
            filters: convert(table.meaning.filters),
            min_rows: table.meaning.min_rows,
            as_of: table.meaning.as_of,
            lookup_rows: convert(table.lookup_rows),
            columns: convert(table.columns),
        }
    }
}

impl From<Table> for model::Table {
    fn from(table: Table) -> Self {
        let (description, descriptions) = table.descriptions.split();
        let unchecked = table.foreign_keys.iter().filter(|key| key.unchecked);
        Self {
            unchecked_keys: unchecked.map(|key| key.columns.clone()).collect(),
            reads: Vec::new(),
            definition: table.definition,
            has_row_filter: table.has_row_filter,
            is_temporal: table.temporal,
            has_namesake: table.has_namesake,
            seeded_rows: Vec::new(),
            lookup_label: None,
            name: model::ObjectName::new(table.schema, table.name),
            kind: table.kind.into(),
            description,
            columns: convert(table.columns),
            primary_key: table.primary_key,
            unique_keys: table.unique_keys,
            foreign_keys: convert(table.foreign_keys),
            checks: table.checks,
            lookup_rows: convert(table.lookup_rows),
            meaning: model::TableMeaning {
                descriptions,
                labels: convert(table.labels),
                synonyms: table.synonyms,
                history: table.history.map(Into::into),
                formulas: convert(table.formulas),
                filters: convert(table.filters),
                joins: convert(table.joins),
                min_rows: table.min_rows,
                as_of: table.as_of,
            },
        }
    }
}

impl From<model::Column> for Column {
    fn from(column: model::Column) -> Self {
        Self {
            description: joined_description(column.descriptions()),
            name: column.name,
            sql_type: column.sql_type,
            nullable: column.nullable,
            identity: column.identity,
            default: column.default,
            computed: column.computed,
            masked: column.masked,
            hidden: column.hidden,
            period: column.period.map(Into::into),
            encrypted: column.encrypted,
            case_sensitive: column.case_sensitive,
            descriptions: Descriptions::new(column.description, column.meaning.descriptions),
            labels: convert(column.meaning.labels),
            synonyms: column.meaning.synonyms,
            unit: column.meaning.unit.map(Into::into),
            document: column.meaning.document.map(Into::into),
            obsolete: column.meaning.obsolete,
            passes_through: column.passes_through.map(Into::into),
            allowed_values: convert(column.allowed_values),
            binding: column.meaning.binding.map(Into::into),
            values_when: convert(column.meaning.values_when),
            value_list: column.meaning.value_list.map(Into::into),
            ledger: (!is_default(&column.meaning.ledger)).then(|| column.meaning.ledger.into()),
            facts: column.meaning.facts.into(),
        }
    }
}

impl From<Column> for model::Column {
    fn from(column: Column) -> Self {
        let (description, descriptions) = column.descriptions.split();

        Self {
            sources: Vec::new(),
            name: column.name,
            sql_type: column.sql_type,
            nullable: column.nullable,
            identity: column.identity,
            default: column.default,
            computed: column.computed,
            masked: column.masked,
            hidden: column.hidden,
            period: column.period.map(Into::into),
            encrypted: column.encrypted,
            case_sensitive: column.case_sensitive,
            description,
            allowed_values: convert(column.allowed_values),
            passes_through: column.passes_through.map(Into::into),
            meaning: model::ColumnMeaning {
                descriptions,
                labels: convert(column.labels),
                synonyms: column.synonyms,
                unit: column.unit.map(Into::into),
                document: column.document.map(Into::into),
                binding: column.binding.map(Into::into),
                values_when: convert(column.values_when),
                value_list: column.value_list.map(Into::into),
                ledger: column.ledger.map(Into::into).unwrap_or_default(),
                obsolete: column.obsolete,
                facts: column.facts.into(),
                show_values: None,
            },
        }
    }
}

impl Descriptions {
    fn new(database: Option<String>, others: model::Descriptions) -> Self {
        Self {
            database,
            notes: others.from_notes,
            code: others.from_code,
        }
    }

    fn split(self) -> (Option<String>, model::Descriptions) {
        let others = model::Descriptions {
            from_notes: self.notes,
            from_code: self.code,
        };
        (self.database, others)
    }
}

impl From<model::ForeignKey> for ForeignKey {
    fn from(key: model::ForeignKey) -> Self {
        Self {
            columns: key.columns,
            references: References {
                schema: key.referenced_table.schema,
                table: key.referenced_table.name,
                columns: key.referenced_columns,
            },
            unchecked: false,
        }
    }
}

impl From<ForeignKey> for model::ForeignKey {
    fn from(key: ForeignKey) -> Self {
        Self {
            columns: key.columns,
            referenced_table: model::ObjectName::new(key.references.schema, key.references.table),
            referenced_columns: key.references.columns,
        }
    }
}

impl From<model::Join> for Join {
    fn from(join: model::Join) -> Self {
        let key = ForeignKey::from(join.key);
        Self {
            columns: key.columns,
            references: key.references,
            when: join.when.map(Into::into),
            evidence: join.evidence.into(),
        }
    }
}

impl From<Join> for model::Join {
    fn from(join: Join) -> Self {
        let key = ForeignKey {
            columns: join.columns,
            references: join.references,
            unchecked: false,
        };
        Self {
            key: key.into(),
            when: join.when.map(Into::into),
            evidence: join.evidence.into(),
        }
    }
}
