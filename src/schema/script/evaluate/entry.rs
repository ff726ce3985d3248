//! The rows of the system views, and their fields.
//!
//! Related views share one set of fields: a row of `sys.columns` also answers to `column_name`.
//! That does no harm, since a working script asks only for real ones.

use crate::model::Column;
use crate::schema::catalog::{Catalog, Constraint, Object, Property, UserType, Value};
use crate::tsql::ast::{ConstraintKind, ObjectKind};

/// One row of a system view.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Object(&'a Object),
    Constraint(&'a Object, &'a Constraint),
    Column(&'a Object, usize),
    Index(&'a Object, &'a Constraint),
    KeyColumn(&'a Object, &'a Constraint, usize),
    Property(&'a Object, &'a Property),
    Schema(&'a str),
    Type(&'a str, Option<&'a UserType>),
}

impl<'a> Entry<'a> {
    pub fn owner(self) -> Option<&'a Object> {
        match self {
            Self::Object(object)
            | Self::Constraint(object, _)
            | Self::Column(object, _)
            | Self::Index(object, _)
            | Self::KeyColumn(object, ..)
            | Self::Property(object, _) => Some(object),
            Self::Schema(_) | Self::Type(..) => None,
        }
    }

    /// As in `sys.objects.type`.
    pub fn type_code(self) -> &'static str {
        match self {
            Self::Constraint(_, constraint) => constraint_code(constraint),
            Self::Object(object) => match object.kind {
                ObjectKind::Table => "U",
                ObjectKind::View => "V",
                ObjectKind::Procedure => "P",
                ObjectKind::Function => "FN",
                ObjectKind::Trigger => "TR",
                ObjectKind::Synonym => "SN",
                ObjectKind::Type => "TT",
                ObjectKind::Policy => "SP",
            },
            _ => "",
        }
    }

    /// `OBJECTPROPERTY`.
    pub fn has_property(self, property: &str) -> Option<Value> {
        let codes: &[&str] = match property.to_lowercase().as_str() {
            "isusertable" | "istable" => &["U"],
            "isview" => &["V"],
            "isprocedure" => &["P"],
            "istrigger" => &["TR"],
            "isforeignkey" => &["F"],
            "isprimarykey" => &["PK"],
            "isuniquecnst" => &["UQ"],
            "ischeckcnst" => &["C"],
            "isdefaultcnst" => &["D"],
            "isconstraint" => &["F", "PK", "UQ", "C", "D"],
            "ismsshipped" => &[],
            _ => return None,
        };
        Some(Value::number(codes.contains(&self.type_code())))
    }

    /// `name` is in lower case. `None` is a field that this entry lacks, or that is not modelled.
    pub fn field(self, catalog: &Catalog, name: &str) -> Option<Value> {
        let table = self.owner().map(|object| &object.table.name);
        match (self, name) {
            (_, "table_name") => Some(Value::text(&table?.name)),
            (_, "table_schema" | "constraint_schema" | "routine_schema" | "specific_schema") => {
                Some(Value::text(&table?.schema))
            }
            (Self::Object(_) | Self::Constraint(..), "schema_id") => {
                Some(Value::text(&table?.schema))
            }
            (Self::Object(_) | Self::Constraint(..), "type" | "xtype") => {
                Some(Value::text(self.type_code()))
            }
            (Self::Object(object), _) => object_field(object, name),
            (Self::Constraint(object, constraint), _) => {
                constraint_field(catalog, object, constraint, name)
            }
            (Self::Property(object, _), "major_id") => Some(Value::number(object.id)),
            (_, "object_id" | "id") => Some(Value::number(self.owner()?.id)),
            (Self::Column(_, at), "column_id" | "colid" | "columnid" | "ordinal_position") => {
                Some(Value::number(at as u64 + 1))
            }
            (Self::Column(object, at), _) => column_field(object, &object.table.columns[at], name),
            (Self::Index(_, index), _) => index_field(index, name),
            (Self::KeyColumn(object, key, at), _) => {
                key_column_field(catalog, object, key, at, name)
            }
            (Self::Property(object, property), _) => property_field(object, property, name),
            (Self::Schema(schema), "name" | "schema_name" | "schema_id") => {
                Some(Value::text(schema))
            }
            (Self::Type(own, _), "name" | "user_type_id" | "system_type_id") => {
                Some(Value::text(own))
            }
            (Self::Type(_, own), "schema_id") => {
                Some(Value::text(own.map_or("sys", |t| &t.name.schema)))
            }
            (Self::Type(_, own), "is_user_defined") => Some(Value::number(own.is_some())),
            (Self::Type(_, own), "is_table_type") => {
                Some(Value::number(own.is_some_and(|t| t.base.is_none())))
            }
            (Self::Schema(_) | Self::Type(..), _) => None,
        }
    }
}

pub fn constraint_code(constraint: &Constraint) -> &'static str {
    match constraint.kind {
        ConstraintKind::PrimaryKey => "PK",
        ConstraintKind::Unique => "UQ",
        ConstraintKind::ForeignKey(..) => "F",
        ConstraintKind::Check(_) => "C",
        ConstraintKind::Default(_) => "D",
        ConstraintKind::Index { .. } => "",
    }
}

fn column_id(object: &Object, column: &str) -> Option<Value> {
    Some(Value::number(
        object.table.column_position(column)? as u64 + 1,
    ))
}

fn object_field(object: &Object, name: &str) -> Option<Value> {
    let is_table = object.kind == ObjectKind::Table;
    Some(match name {
        "name" | "routine_name" | "specific_name" => Value::text(&object.table.name.name),
        "object_id" | "id" => Value::number(object.id),
        "parent_object_id" | "is_ms_shipped" => Value::number(0),
        "table_type" => Value::text(if is_table { "BASE TABLE" } else { "VIEW" }),
        "type_desc" if is_table => Value::text("USER_TABLE"),
        // The low bits of the old `sysstat` are 3 for a table, 2 for a view and 4 for a procedure.
        "sysstat" => Value::number(match object.kind {
            ObjectKind::Table => 3,
            ObjectKind::View => 2,
            ObjectKind::Procedure => 4,
            _ => return None,
        }),
        _ => return None,
    })
}

fn constraint_field(
    catalog: &Catalog,
    object: &Object,
    constraint: &Constraint,
    name: &str,
) -> Option<Value> {
    Some(match (name, &constraint.kind) {
        ("name" | "constraint_name", _) => Value::text(&constraint.name),
        ("object_id" | "id" | "constraint_object_id", _) => Value::number(constraint.id),
        ("parent_object_id" | "parent_obj", _) => Value::number(object.id),
        ("parent_column_id", _) => match constraint.columns.as_slice() {
            [column] => column_id(object, column)?,
            _ => Value::number(0),
        },
        ("referenced_object_id", ConstraintKind::ForeignKey(target, _)) => {
            Value::number(catalog.get(&target.object())?.id)
        }
        ("constraint_type", ConstraintKind::PrimaryKey) => Value::text("PRIMARY KEY"),
        ("constraint_type", ConstraintKind::Unique) => Value::text("UNIQUE"),
        ("constraint_type", ConstraintKind::ForeignKey(..)) => Value::text("FOREIGN KEY"),
        ("constraint_type", ConstraintKind::Check(_)) => Value::text("CHECK"),
        _ => return None,
    })
}

fn column_field(object: &Object, column: &Column, name: &str) -> Option<Value> {
    let is_default =
        |c: &&Constraint| constraint_code(c) == "D" && c.columns == [column.name.as_str()];
    let arguments = column
        .sql_type
        .as_deref()
        .unwrap_or_default()
        .split(['(', ',', ')']);
    let argument = |at: usize| match arguments.clone().nth(at)? {
        "max" => Some(-1),
        digits => digits.parse::<i32>().ok().map(i128::from),
    };
    Some(match name {
        "name" | "column_name" => Value::text(&column.name),
        "is_nullable" | "isnullable" | "allowsnull" => Value::number(column.nullable),
        "is_identity" | "isidentity" => Value::number(column.identity),
        "is_computed" | "iscomputed" => Value::number(column.computed.is_some()),
        "data_type" | "user_type_id" | "system_type_id" => Value::text(column.base_type()?),
        "default_object_id" | "cdefault" => Value::number(
            object
                .constraints
                .iter()
                .find(is_default)
                .map_or(0, |c| c.id),
        ),
        "character_maximum_length" => argument(1).map_or(Value::Null, Value::number),
        "precision" | "numeric_precision" => argument(1).map_or(Value::Present, Value::number),
        "scale" | "numeric_scale" => argument(2).map_or(Value::Present, Value::number),
        "max_length" | "length" => match (column.base_type(), argument(1)) {
            (Some("nchar" | "nvarchar"), Some(length)) if length > 0 => Value::number(length * 2),
            (Some("nvarchar" | "char" | "varchar" | "binary" | "varbinary"), Some(length)) => {
                Value::number(length)
            }
            (Some("bit" | "tinyint"), _) => Value::number(1),
            (Some("smallint"), _) => Value::number(2),
            (Some("int"), _) => Value::number(4),
            (Some("bigint"), _) => Value::number(8),
            _ => Value::Present,
        },
        _ => return None,
    })
}

fn index_field(index: &Constraint, name: &str) -> Option<Value> {
    Some(match name {
        "name" => Value::text(&index.name),
        "index_id" => Value::number(index.id),
        "is_primary_key" => Value::number(index.kind == ConstraintKind::PrimaryKey),
        "is_unique_constraint" => Value::number(index.kind == ConstraintKind::Unique),
        "is_unique" => Value::number(!matches!(
            index.kind,
            ConstraintKind::Index { unique: false, .. }
        )),
        _ => return None,
    })
}

fn key_column_field(
    catalog: &Catalog,
    object: &Object,
    key: &Constraint,
    at: usize,
    name: &str,
) -> Option<Value> {
    match name {
        "column_name" => Some(Value::text(&key.columns[at])),
        "column_id" | "parent_column_id" => column_id(object, &key.columns[at]),
        "index_id" => Some(Value::number(key.id)),
        "name" => None,
        _ => constraint_field(catalog, object, key, name),
    }
}

fn property_field(object: &Object, property: &Property, name: &str) -> Option<Value> {
    match name {
        "name" => Some(Value::text(&property.name)),
        "value" => Some(Value::text(&property.value)),
        "class" => Some(Value::number(1)),
        "minor_id" => property
            .column
            .as_ref()
            .map_or(Some(Value::number(0)), |column| column_id(object, column)),
        _ => None,
    }
}
