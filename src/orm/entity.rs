//! What every ORM module returns: which class is which table, and which member is which column.
//!
//! Names are those that the ORM would use. `bind` checks them against the real schema.

use crate::csharp::json::JsonShape;
use crate::csharp::{Constant, Expr, MemberId, StoredForm, Type, TypeId};
use crate::model::{ListForm, Literal, Location};
use crate::tsql::parse_object_name;

/// The classes that one context, mapping file or library maps.
#[derive(Debug, Default)]
pub struct EntityModel<'i> {
    pub entities: Vec<Entity<'i>>,
}

/// One class as one table holds it.
///
/// A class that is spread over two tables, or owned in two places, is two entities. A derived
/// class repeats the inherited members whose columns are in its own table.
#[derive(Debug)]
pub struct Entity<'i> {
    pub class: TypeId,
    /// Candidates, best first: the first that the schema has is the table or view.
    pub tables: Vec<TableName>,
    /// True for an owned, complex or derived class that has only a share in another's table.
    pub shares_table: bool,
    pub properties: Vec<Property>,
    /// From the ORM's own configuration, such as `HasComment`.
    pub comment: Option<String>,
    pub references: Vec<Reference>,
    pub discriminator: Option<Discriminator>,
    pub filters: Vec<QueryFilter<'i>>,
    /// Seeded rows: the name of each property whose value is known, with what is stored.
    /// `None` stands for a row that could not be evaluated.
    pub seeds: Vec<Option<Vec<(String, Literal)>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TableName {
    /// `None` is the database's default schema, and an empty name one that could not be evaluated.
    pub schema: Option<String>,
    pub name: String,
}

/// A mapped member, of any type.
#[derive(Debug, Clone)]
pub struct Property {
    pub name: String,
    /// `None` for a property that only the model has.
    pub member: Option<MemberId>,
    /// Candidates, best first: the first that the table has is the column.
    pub columns: Vec<String>,
    /// As declared, with type arguments substituted. For a list, the collection's type.
    pub ty: Type,
    pub form: Form,
    /// Set when one cell holds a collection. `form` is then that of each element.
    pub list: Option<ListForm>,
    pub encoding: Option<Encoding>,
    pub comment: Option<String>,
    /// Where the member is declared, or else configured.
    pub location: Location,
}

/// How a property's value is written to its column.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// The library's default: a plain value goes as it is, and an enum goes in this form.
    Default(StoredForm),
    /// A plain value goes as it is. An enum is its name in a text column, and else its number.
    ByColumnType,
    /// A plain value goes as it is. An enum is its number in a numeric column, and else unknown.
    NumberIfNumeric,
    /// A plain value goes as it is, and an enum as its number. The library cannot read that from
    /// a text column, where a converter must have been missed.
    NumberUnlessText,
    /// A converter stands between member and column. Only for an enum, an enum-like class or a
    /// `bool`, whose members are false and true, can the form be other than unknown.
    Converted(StoredForm),
}

/// What a converter, or the library itself, makes of a value that is no code.
#[derive(Debug, Clone, PartialEq)]
pub enum Encoding {
    Json(JsonShape),
    /// A package's property or method of this name, on a value of this type: `TotalSeconds`.
    Member(String, Type),
}

/// A foreign key that the model knows of.
#[derive(Debug, Clone)]
pub struct Reference {
    /// The member that leads to the referenced entity.
    pub navigation: Option<MemberId>,
    /// The name of the principal's member that leads back.
    pub inverse: Option<String>,
    /// For each part of the key, candidate column names in this entity's table.
    pub columns: Vec<Vec<String>>,
    /// Another entity of the same model.
    pub principal: TypeId,
    /// The principal's properties. Empty for its table's primary key.
    pub principal_key: Vec<String>,
    pub symbol: String,
    pub location: Location,
}

/// The column that tells the classes of one hierarchy apart. Only the root entity has it.
#[derive(Debug, Clone)]
pub struct Discriminator {
    /// The name of one of the entity's properties.
    pub property: String,
    pub values: Vec<DiscriminatorValue>,
    /// False when rows may have other values.
    pub complete: bool,
}

#[derive(Debug, Clone)]
pub struct DiscriminatorValue {
    pub class: TypeId,
    /// As written. The column's type decides whether it is a number or text.
    pub stored: Literal,
    /// The named constant that gave the value.
    pub constant: Option<MemberId>,
}

/// A condition that the ORM adds to every query on the entity.
#[derive(Debug, Clone)]
pub struct QueryFilter<'i> {
    pub condition: Condition<'i>,
    /// False when it is set under a condition that could not be evaluated.
    pub certain: bool,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub enum Condition<'i> {
    /// A lambda over the entity.
    Lambda(&'i Expr),
    /// The property of this name has this value.
    Equals(String, Constant),
    Unknown,
}

impl Encoding {
    /// JSON whose keys are not known.
    pub const SOME_JSON: Self = Self::Json(JsonShape::Unknown);
}

impl Entity<'_> {
    pub fn new(class: TypeId, tables: Vec<TableName>) -> Self {
        Self {
            class,
            tables,
            shares_table: false,
            properties: Vec::new(),
            comment: None,
            references: Vec::new(),
            discriminator: None,
            filters: Vec::new(),
            seeds: Vec::new(),
        }
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|p| p.name == name)
    }
}

impl Property {
    /// A column that the mapping names and no member holds.
    pub fn unbacked(column: &str, location: Location) -> Self {
        Self {
            name: column.to_owned(),
            member: None,
            columns: vec![column.to_owned()],
            ty: Type::Unknown,
            form: Form::Default(StoredForm::Value),
            list: None,
            encoding: None,
            comment: None,
            location,
        }
    }
}

impl TableName {
    pub fn new(schema: Option<String>, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { schema, name }
    }

    pub fn has_unknown_schema(&self) -> bool {
        self.schema.as_deref() == Some("")
    }

    /// Whether this is the name of one period's table, where `{…}` stands for the period's digits.
    pub fn covers_period(&self, table: &str) -> bool {
        let (table, pattern) = (table.to_lowercase(), self.name.to_lowercase());
        let is_digit = |letter: char| letter.is_ascii_digit();
        let mut parts = pattern.split(['{', '}']).step_by(2).enumerate();
        let rest = parts.try_fold(&*table, |rest, (at, part)| match at {
            0 => rest.strip_prefix(part),
            _ => rest.trim_start_matches(is_digit).strip_prefix(part),
        });
        rest == Some("") && table.contains(is_digit)
    }

    /// A name that is written as in SQL, such as `dbo.[Order Details]`.
    pub fn parse(written: String) -> Self {
        let (schema, name) = parse_object_name(&written).unwrap_or((None, written));
        Self { schema, name }
    }
}

/// Whether a table's name stands for one table for each period, as `Log_{yyyyMM}` does.
pub fn is_split(name: &str) -> bool {
    name.contains('{')
}
