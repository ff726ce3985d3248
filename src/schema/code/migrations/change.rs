//! What a migration can do to one table, and the edits that a script would make for the same.

use super::rows::Rows;
use crate::model::{self, ObjectName, PeriodBound, same_name};
use crate::schema::catalog::Catalog;
use crate::schema::draft::DESCRIPTIONS;
use crate::schema::script::Edit;
use crate::tsql::ast::{
    Alteration, ColumnDefinition, Constraint, ConstraintKind, Definition, Expr, ObjectKind,
    TableElement, Versioning,
};
use crate::tsql::{Name, parse_data_type, parse_expression};

#[derive(Clone)]
pub enum Change {
    Create(Vec<Column>),
    Drop,
    /// A new schema, a new name, or both.
    Rename(Option<String>, Option<String>),
    Describe(String),
    /// Whether it is a temporal table.
    Version(bool),
    AddColumn(Column),
    AlterColumn(Column),
    RenameColumn(String, String),
    DropColumn(String),
    AddKey(Key),
    /// By its name, or with none by its kind and columns.
    DropKey(Key),
    RenameKey(String, String),
    Rows(Rows),
}

/// Types and expressions are SQL.
#[derive(Clone, Default)]
pub struct Column {
    pub name: String,
    /// `None` when it could not be worked out.
    pub sql_type: Option<String>,
    pub nullable: bool,
    /// The seed and the increment.
    pub identity: Option<(i128, i128)>,
    pub default: Option<String>,
    pub computed: Option<String>,
    pub description: Option<String>,
    /// Ends of the table's period, each with the name of its column unless that is this one.
    pub period: Vec<(PeriodBound, Option<String>)>,
}

/// A constraint or an index.
#[derive(Clone)]
pub struct Key {
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
}

impl Key {
    pub fn new(kind: ConstraintKind, columns: Vec<String>, name: Option<String>) -> Self {
        Self {
            name,
            columns,
            kind,
        }
    }

    pub fn named(name: String) -> Self {
        Self::new(ConstraintKind::Unique, Vec::new(), Some(name))
    }

    pub fn default_of(column: String) -> Self {
        Self::new(ConstraintKind::Default(Expr::Null), vec![column], None)
    }

    /// The table's constraints that this key stands for. One with no name is found by its kind and
    /// columns, since the names that libraries make up differ between their versions.
    fn names_in(&self, catalog: &Catalog, table: &ObjectName) -> Vec<String> {
        let all = catalog.get(table).into_iter().flat_map(|o| &o.constraints);
        let found = all.filter(|own| match (&self.name, &self.kind, &own.kind) {
            (Some(name), ..) if same_name(name, &own.name) => true,
            (_, ConstraintKind::PrimaryKey, ConstraintKind::PrimaryKey) => true,
            (Some(_), ..) => false,
            (_, ConstraintKind::ForeignKey(a, _), ConstraintKind::ForeignKey(b, _))
                if !a.stands_for(&b.object()) && catalog.get(&a.object()).is_some() =>
            {
                false
            }
            (_, a, b) => {
                let mut pairs = self.columns.iter().zip(&own.columns);
                std::mem::discriminant(a) == std::mem::discriminant(b)
                    && self.columns.len() == own.columns.len()
                    && pairs.all(|(a, b)| same_name(a, b))
            }
        });
        found.map(|own| own.name.clone()).collect()
    }
}

pub fn index(unique: bool, filtered: bool) -> ConstraintKind {
    ConstraintKind::Index { unique, filtered }
}

pub fn references(table: &ObjectName, columns: Vec<String>) -> ConstraintKind {
    ConstraintKind::ForeignKey(Name::of_object(table), columns)
}

impl From<&model::Column> for Column {
    fn from(column: &model::Column) -> Self {
        Self {
            name: column.name.clone(),
            sql_type: column.sql_type.clone(),
            nullable: column.nullable,
            identity: column.identity.then_some((1, 1)),
            ..Self::default()
        }
    }
}

impl Column {
    fn definition(&self) -> ColumnDefinition {
        let computed = self.computed.as_deref().and_then(parse_expression);
        // A type that is given as text may have the column's options after it.
        let types = (self.sql_type.iter()).flat_map(|text| {
            let ends = text.rmatch_indices(' ').map(|(end, _)| end);
            [text.len()].into_iter().chain(ends).map(|end| &text[..end])
        });
        let data_type = types.filter_map(parse_data_type).next();
        let is_own = |name: &Option<String>| name.as_ref().is_none_or(|own| *own == self.name);
        let period = self.period.iter().find(|(_, name)| is_own(name));
        ColumnDefinition {
            name: self.name.clone(),
            hidden: period.is_some(),
            period: period.map(|(bound, _)| *bound),
            data_type: data_type.filter(|_| computed.is_none()),
            nullable: Some(self.nullable || computed.is_some()),
            identity: self.identity,
            computed,
            ..ColumnDefinition::default()
        }
    }

    pub fn is_untyped(&self) -> bool {
        let definition = self.definition();
        definition.data_type.is_none() && definition.computed.is_none()
    }
}

impl Change {
    pub fn columns(&self) -> &[Column] {
        match self {
            Self::Create(columns) => columns,
            Self::AddColumn(column) | Self::AlterColumn(column) => std::slice::from_ref(column),
            _ => &[],
        }
    }

    /// Whether it bears on which tables, columns or foreign keys there are.
    pub fn reshapes(&self) -> bool {
        match self {
            Self::AddKey(key) | Self::DropKey(key) => {
                matches!(key.kind, ConstraintKind::ForeignKey(..))
            }
            Self::Describe(_) | Self::Version(_) | Self::RenameKey(..) | Self::Rows(_) => false,
            _ => true,
        }
    }

    /// Whether the table is already as this would leave it, so that a guard around it is moot.
    pub fn is_made(&self, table: &ObjectName, catalog: &Catalog) -> bool {
        let table = catalog.get(table).map(|object| &object.table);
        let has = |column| table.is_some_and(|table| table.column(column).is_some());
        match self {
            Self::Create(_) => table.is_some(),
            Self::Drop => table.is_none(),
            Self::AddColumn(column) => has(&column.name),
            Self::DropColumn(column) => !has(column),
            _ => false,
        }
    }

    /// A change of rows has none.
    pub fn edits(&self, table: &ObjectName, catalog: &Catalog) -> Vec<Edit> {
        let name = || Name::of_object(table);
        let alter = |alteration| Edit::Define(Definition::AlterTable(name(), alteration));
        let add = |element| {
            alter(Alteration::Add {
                elements: vec![element],
                checked: true,
            })
        };
        let add_key = |key: Key| {
            add(TableElement::Constraint(Constraint {
                name: key.name,
                columns: key.columns,
                kind: key.kind,
            }))
        };
        let remove = |columns, constraints| {
            alter(Alteration::Drop {
                columns,
                constraints,
            })
        };
        let rename = |part: Option<&String>, new: &String, kind: &str| Edit::Rename {
            old: ([&table.schema, &table.name]
                .into_iter()
                .chain(part)
                .cloned())
            .collect(),
            new: new.clone(),
            kind: Some(kind.to_owned()),
        };
        let describe = |column: Option<&String>, text: &String| Edit::Describe {
            object: table.clone(),
            column: column.cloned(),
            property: DESCRIPTIONS[0].to_owned(),
            value: Some(text.clone()),
        };
        let element = |column: &Column| TableElement::Column(column.definition());
        let mut edits = vec![match self {
            Self::Create(columns) => {
                let elements = columns.iter().map(element).collect();
                Edit::Define(Definition::CreateTable(name(), elements))
            }
            Self::Drop => Edit::Define(Definition::Drop(ObjectKind::Table, vec![name()])),
            Self::Rename(schema, new) => {
                let renamed = ObjectName::new(&table.schema, new.as_ref().unwrap_or(&table.name));
                let moved = schema.clone().map(|schema| {
                    Edit::Define(Definition::Transfer(
                        schema,
                        ObjectKind::Table,
                        Name::of_object(&renamed),
                    ))
                });
                let new = new.iter().map(|new| rename(None, new, "OBJECT"));
                return new.chain(moved).collect();
            }
            Self::Describe(text) => describe(None, text),
            Self::Version(true) => alter(Alteration::SetVersioning(Versioning::On(None))),
            Self::Version(false) => alter(Alteration::SetVersioning(Versioning::Off)),
            Self::AddColumn(column) => add(element(column)),
            Self::AlterColumn(column) => alter(Alteration::AlterColumn(column.definition().into())),
            Self::RenameColumn(old, new) => rename(Some(old), new, "COLUMN"),
            Self::DropColumn(column) => remove(vec![column.clone()], Vec::new()),
            Self::AddKey(key) => add_key(key.clone()),
            Self::DropKey(key) => remove(Vec::new(), key.names_in(catalog, table)),
            Self::RenameKey(old, new) => rename(Some(old), new, "INDEX"),
            Self::Rows(_) => return Vec::new(),
        }];
        for column in self.columns() {
            let default = column.default.as_deref().and_then(parse_expression);
            edits.extend(default.map(|value| {
                let name = format!("DF_{}_{}", table.name, column.name);
                let columns = vec![column.name.clone()];
                add_key(Key::new(
                    ConstraintKind::Default(value),
                    columns,
                    Some(name),
                ))
            }));
            let description = column.description.as_ref();
            edits.extend(description.map(|text| describe(Some(&column.name), text)));
        }
        edits
    }
}
