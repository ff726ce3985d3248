use super::{
    ColumnMeaning, ColumnName, Literal, ObjectName, PeriodBound, Routine, SqlLinks, SqlValue,
    TableMeaning, same_name,
};

/// `OPENJSON` needs this compatibility level, whatever the server's version.
pub const JSON_LEVEL: u16 = 130;

/// One database, whatever it was read from.
///
/// Every name that refers to a table or column is spelled as that table or column declares it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schema {
    /// The database's name, where its sources agree on one.
    pub database: Option<String>,
    /// Such as 130, where a source gives it.
    pub compatibility_level: Option<u16>,
    /// Tables and views, sorted by schema and name, ignoring case.
    pub tables: Vec<Table>,
    pub procedures: Vec<Procedure>,
    /// Procedures with no parameters, in which `inserted` and `deleted` are their table.
    pub triggers: Vec<Procedure>,
    /// Inline table-valued functions, each with one result set.
    pub functions: Vec<Procedure>,
    /// The functions that a query can use, and the procedures if they were asked for, sorted.
    pub routines: Vec<Routine>,
    /// The types of table-valued parameters, sorted.
    pub table_types: Vec<TableType>,
    /// Other names for tables, views, functions and procedures of this database, sorted.
    pub synonyms: Vec<Synonym>,
    /// Known only where the source is an EF Core model snapshot.
    pub mapped_classes: Vec<MappedClass>,
    /// Patterns have left some of the database's tables out, here or when a snapshot was saved.
    pub is_partial: bool,
}

/// What a model snapshot says of one class in one table or view.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MappedClass {
    /// The full name, with `+` before a nested class.
    pub class: String,
    pub table: ObjectName,
    /// True for an owned or derived class in another's table.
    pub shares_table: bool,
    /// Each property's name, with its column's.
    pub columns: Vec<(String, String)>,
}

/// The full name as C# writes it: `Shop.Order.Ship#Shop.Geo+Address` is `Shop.Geo.Address`.
pub fn class_in_snapshot(written: &str) -> String {
    written
        .rsplit('#')
        .next()
        .unwrap_or(written)
        .replace('+', ".")
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Synonym {
    pub name: ObjectName,
    pub target: ObjectName,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableType {
    pub name: ObjectName,
    pub columns: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub name: ObjectName,
    pub kind: TableKind,
    /// The database's own description: MS_Description.
    pub description: Option<String>,
    pub columns: Vec<Column>,
    pub primary_key: Vec<String>,
    /// Unique constraints and unfiltered unique indexes.
    pub unique_keys: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
    /// The columns of the foreign keys that are disabled, or were never checked against the rows.
    pub unchecked_keys: Vec<Vec<String>>,
    /// An enabled security policy has a filter predicate on it, or on a table that this view reads.
    pub has_row_filter: bool,
    /// It is system-versioned, so `FOR SYSTEM_TIME` gives its past rows.
    pub is_temporal: bool,
    /// It is in `dbo`, and another schema has an object of its name, which a bare name may mean.
    pub has_namesake: bool,
    /// What follows a view's name, on one line: `AS SELECT …`. A part that is withheld is `…`.
    pub definition: Option<String>,
    /// The tables and views that a view reads, sorted.
    pub reads: Vec<ObjectName>,
    /// The expressions of enabled, trusted CHECK constraints.
    pub checks: Vec<String>,
    /// Key and name of each seeded row, when this is a small lookup table.
    pub lookup_rows: Vec<LookupRow>,
    /// The column that those names come from.
    pub lookup_label: Option<String>,
    /// Every seeded row, fit to print or not, by column position. A cell that is NULL or unknown is
    /// `None`. Empty if the rows are not known. It must never reach an artifact or a snapshot.
    pub seeded_rows: Vec<Vec<Option<Literal>>>,
    /// Empty until `bind` has run, but for `history`, which the schema alone proves.
    pub meaning: TableMeaning,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TableKind {
    #[default]
    Table,
    View,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    pub name: String,
    /// Lower case without spaces, as `decimal(18,2)`. Files do not give it for most expressions.
    pub sql_type: Option<String>,
    pub nullable: bool,
    pub identity: bool,
    pub default: Option<String>,
    pub computed: Option<String>,
    pub masked: bool,
    pub encrypted: bool,
    /// `SELECT *` leaves it out.
    pub hidden: bool,
    /// Set for the two columns of a temporal table's period.
    pub period: Option<PeriodBound>,
    /// A table's text, whose collation is known to tell upper case from lower.
    pub case_sensitive: bool,
    /// The database's own description: MS_Description.
    pub description: Option<String>,
    /// The only values that a CHECK constraint allows.
    pub allowed_values: Vec<Literal>,
    /// For a view's column, the column that it passes through unchanged.
    pub passes_through: Option<ColumnName>,
    /// For any other column of a view, what it may be.
    pub sources: SqlValue,
    /// Empty until `bind` has run.
    pub meaning: ColumnMeaning,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub referenced_table: ObjectName,
    pub referenced_columns: Vec<String>,
}

/// A seeded row: the value of the table's one-column primary key, and the row's name.
#[derive(Debug, Clone, PartialEq)]
pub struct LookupRow {
    pub key: Literal,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Procedure {
    pub name: ObjectName,
    /// In declaration order, without the `@`.
    pub parameters: Vec<String>,
    pub links: SqlLinks,
}

/// What a column's type can hold, as far as stored codes are concerned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeFamily {
    Bit,
    /// Integers, and the exact decimals that wide enums are kept in.
    Number,
    Text,
    Guid,
    Other,
}

impl Schema {
    /// Prefers the exact spelling, since a case-sensitive database can have both.
    pub fn table(&self, name: &ObjectName) -> Option<&Table> {
        let exact = self.tables.iter().find(|table| table.name == *name);
        exact.or_else(|| self.tables.iter().find(|table| table.name.matches(name)))
    }
}

impl Table {
    /// The database's, the notes', then the code's.
    pub fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.meaning.descriptions.after(&self.description)
    }

    /// Whether this column alone is the primary key.
    pub fn is_sole_key(&self, column: &str) -> bool {
        self.primary_key == [column]
    }

    /// Whether this column alone is the primary key or a unique one.
    pub fn is_unique(&self, column: &str) -> bool {
        self.is_sole_key(column) || self.unique_keys.iter().any(|key| *key == [column])
    }

    /// Whether the column is part of any foreign key or join.
    pub fn is_linked(&self, column: &Column) -> bool {
        self.all_links()
            .any(|key| key.columns.contains(&column.name))
    }

    /// The foreign keys, then the joins from code or notes that hold for every row.
    pub fn links(&self) -> impl Iterator<Item = &ForeignKey> {
        let joins = self.meaning.joins.iter().filter(|join| join.when.is_none());
        self.foreign_keys.iter().chain(joins.map(|join| &join.key))
    }

    /// The links, with the joins that hold for some rows only.
    pub fn all_links(&self) -> impl Iterator<Item = &ForeignKey> {
        let joins = self.meaning.joins.iter().map(|join| &join.key);
        self.foreign_keys.iter().chain(joins)
    }

    /// Whether every row is known to obey this foreign key.
    pub fn enforces(&self, key: &ForeignKey) -> bool {
        !self.unchecked_keys.contains(&key.columns)
    }

    /// The first of the links that is on this column alone.
    pub fn key_from(&self, column: &str) -> Option<&ForeignKey> {
        self.links().find(|key| key.columns == [column])
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.column_position(name).map(|at| &self.columns[at])
    }

    /// Prefers the exact spelling, since a case-sensitive database can have both.
    pub fn column_position(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column.name == name);
        exact.or_else(|| self.columns.iter().position(|c| same_name(&c.name, name)))
    }
}

impl Column {
    /// The database's, the notes', then the code's.
    pub fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.meaning.descriptions.after(&self.description)
    }

    /// The type without its length or precision.
    pub fn base_type(&self) -> Option<&str> {
        self.sql_type.as_deref()?.split('(').next()
    }

    /// `int NOT NULL DEFAULT 0`
    pub fn definition(&self) -> String {
        let parts = [
            self.sql_type.clone(),
            self.computed.as_ref().map(|sql| format!("AS {sql}")),
            Some(if self.nullable { "NULL" } else { "NOT NULL" }.to_owned()),
            self.default.as_ref().map(|sql| format!("DEFAULT {sql}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    pub fn family(&self) -> Option<TypeFamily> {
        self.sql_type.as_deref().map(TypeFamily::of)
    }
}

impl TypeFamily {
    pub fn of(sql_type: &str) -> Self {
        let base = sql_type.split(['(', ' ']).next().unwrap_or_default();
        match base.to_ascii_lowercase().as_str() {
            "bit" => Self::Bit,
            "tinyint" | "smallint" | "int" | "bigint" | "decimal" | "numeric" => Self::Number,
            "char" | "nchar" | "varchar" | "nvarchar" | "text" | "ntext" | "sysname" | "json" => {
                Self::Text
            }
            "uniqueidentifier" => Self::Guid,
            _ => Self::Other,
        }
    }
}
