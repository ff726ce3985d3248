//! One class as the table that its library would make.

use std::collections::BTreeSet;

use super::settings::Settings;
use crate::csharp::{Index, Member, Primitive, Scope, Type, TypeId};
use crate::model::{Column, DEFAULT_SCHEMA, Location, ObjectName, Table};
use crate::orm::{Entity, Property, TableName};
use crate::tsql::parse_data_type;

/// The remedy in a warning about a table that cannot be worked out.
pub const PULL: &str = "`pull` the schema from the server to be sure";

pub struct ClassTable<'i> {
    /// For a table that the library adds, a class that needs it.
    pub class: TypeId,
    /// The class in this table, then any other that has a share in it.
    pub entities: Vec<Entity<'i>>,
    /// Several classes may each have a part of one table.
    pub table: Table,
    pub presence: Presence,
    /// The code that creates the table.
    pub creators: Vec<Scope>,
    /// `None` is the default connection.
    pub database: Option<String>,
    pub doubts: BTreeSet<Doubt>,
}

/// How sure it is that the database has the table. The surest is last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The class says that its table or view is made elsewhere.
    Foreign,
    /// The class is only written as an entity.
    #[default]
    Declared,
    Queried,
    Created,
}

/// A warning that names every table that has it, between its cause and its remedy.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    /// `None` for where the first of those tables is declared.
    pub location: Option<Location>,
    pub cause: String,
    pub remedy: &'static str,
}

impl<'i> ClassTable<'i> {
    /// The first of the names is the one that the library would create.
    pub fn new(class: TypeId, names: Vec<TableName>) -> Self {
        let name = names.first().map(object_name).unwrap_or_default();
        Self {
            entities: vec![Entity::new(class, names)],
            ..Self::added(class, name)
        }
    }

    /// A table that no class maps.
    pub fn added(class: TypeId, name: ObjectName) -> Self {
        Self {
            class,
            entities: Vec::new(),
            table: Table {
                name,
                ..Table::default()
            },
            presence: Presence::default(),
            creators: Vec::new(),
            database: None,
            doubts: BTreeSet::new(),
        }
    }

    pub fn entity(&mut self) -> &mut Entity<'i> {
        &mut self.entities[0]
    }

    /// Adds a property and its column, which takes the property's first name.
    pub fn push(&mut self, property: Property, column: Column, is_key: bool) {
        let name = property.columns.first().unwrap_or(&property.name).clone();
        self.push_column(Column { name, ..column }, is_key);
        self.entity().properties.push(property);
    }

    pub fn push_column(&mut self, mut column: Column, is_key: bool) {
        column.sql_type = column.sql_type.filter(|own| is_sql_server_type(own));
        // Two members may share a column.
        if self.table.column(&column.name).is_some() {
            return;
        }
        if is_key {
            self.table.primary_key.push(column.name.clone());
        }
        self.table.columns.push(column);
    }

    /// Adds a unique index on these properties or columns.
    pub fn add_unique(&mut self, names: &[String]) {
        let column = |name: &String| match self.entities[0].property(name) {
            Some(property) => property.columns.first().cloned(),
            None => Some(self.table.column(name)?.name.clone()),
        };
        let key: Option<Vec<String>> = names.iter().map(column).collect();
        (self.table.unique_keys).extend(key.filter(|key| !key.is_empty()));
    }

    /// Notes the code, if any, that leaves one of these settings in doubt.
    pub fn doubt(&mut self, settings: &Settings, names: &[&str], what: &str) {
        if let Some(by) = settings.doubted_by(names) {
            let cause =
                format!("what this does to {what} cannot be worked out, and is left out for");
            self.doubts.insert(Doubt::at(by.clone(), cause));
        }
    }

    /// The same for a member: whether it is a column, and if so the settings that name and shape it.
    pub fn doubt_column(
        &mut self,
        settings: &Settings,
        is_column: bool,
        naming: &[&str],
        shaping: &[&str],
    ) {
        self.doubt(settings, &["IsIgnore"], "which columns there are");
        if is_column {
            self.doubt(settings, naming, "columns' names");
            self.doubt(settings, shaping, "columns' types, keys or nullability");
        }
    }

    /// Notes the package's class, if any, whose members the class inherits.
    pub fn doubt_package_base(&mut self, index: &Index) {
        if let Some(base) = package_base(index, self.class) {
            self.doubts.insert(Doubt::new(
                format!("the columns that `{base}` declares are missing from"),
                "add the source of its package to --code, or `pull` the schema from the server",
            ));
        }
    }
}

impl Doubt {
    pub fn new(cause: impl Into<String>, remedy: &'static str) -> Self {
        Self {
            location: None,
            cause: cause.into(),
            remedy,
        }
    }

    pub fn at(location: Location, cause: impl Into<String>) -> Self {
        Self {
            location: Some(location),
            ..Self::new(cause, PULL)
        }
    }
}

pub fn object_name(name: &TableName) -> ObjectName {
    ObjectName::new(name.schema.as_deref().unwrap_or(DEFAULT_SCHEMA), &name.name)
}

/// A display width, as in `int(11)`, is MySQL's.
fn is_sql_server_type(written: &str) -> bool {
    parse_data_type(written).is_some_and(|ty| {
        let is_integer = ty.name.name.to_lowercase().ends_with("int");
        ty.is_builtin() && (ty.arguments.is_empty() || !is_integer)
    })
}

/// The name of the class above this one that the source does not have.
pub fn package_base(index: &Index, class: TypeId) -> Option<String> {
    let name = index.unresolved_base(class)?.external_name()?;
    // Classes that only raise change notifications have no properties.
    (!["ObservableObject", "BindableBase", "MarshalByRefObject"].contains(&name))
        .then(|| name.to_owned())
}

/// The type's name in `System`, without any `?`, and `Byte[]` for that array.
pub fn system_name(ty: &Type) -> Option<&str> {
    match ty.without_nullable() {
        Type::Primitive(primitive) => Some(primitive.system_name()),
        Type::Array(element) if **element == Type::Primitive(Primitive::Byte) => Some("Byte[]"),
        other => other.external_name(),
    }
}

/// The SQL type that a list of `CSharpName=sql_type` pairs gives.
pub fn listed_type(list: &'static str, ty: &Type) -> Option<&'static str> {
    let name = system_name(ty)?;
    let mut pairs = list
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='));
    pairs.find_map(|(own, sql)| (own == name).then_some(sql))
}

/// Whether it is one of the packages' enums that entities often hold, all of which are `int`s.
pub fn is_package_enum(ty: &Type) -> bool {
    let name = ty.without_nullable().external_name();
    matches!(
        name,
        Some("DbType" | "DataType" | "LogLevel" | "HttpStatusCode")
    )
}

pub fn can_be_null(ty: &Type) -> bool {
    matches!(ty, Type::Nullable(_) | Type::Array(_) | &Type::STRING)
}

/// Whether a package declares the type, which may be an enum or a class.
pub fn is_unresolved(ty: &Type) -> bool {
    let ty = ty.without_nullable();
    match ty {
        Type::Unknown => true,
        Type::External(_) => ty.arguments().is_empty(),
        _ => false,
    }
}

/// Orders members by the class that declares them, the highest first.
pub fn base_first(index: &Index, class: TypeId, members: &mut [(&Member, Type)]) {
    let chain = Vec::from_iter(index.class_chain(class));
    members.sort_by_key(|(member, _)| chain.iter().rev().position(|own| *own == member.owner));
}
