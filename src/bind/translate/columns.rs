//! What a mapped property holds, given its type, its converter and its column's type.

use super::term::{Cell, Term};
use super::value::{Held, Kind, Numeric, Row, Value};
use super::{RunsIn, Translator};
use crate::bind::declared;
use crate::bind::mapping::Placed;
use crate::csharp::{CodeListKind, Constant, Primitive, Type};
use crate::model::{Column, Literal, TypeFamily};
use crate::orm::{Form, Property};

impl Translator<'_, '_> {
    /// The column or the navigation of this name.
    pub fn mapped(&self, row: &Row, name: &str) -> Option<Value> {
        (self.column(row, name))
            .or_else(|| self.navigation(row, name))
            .or_else(|| {
                self.other_parts(row)
                    .find_map(|part| self.column(&part, name))
            })
    }

    pub(super) fn cell(&self, row: &Row, position: usize) -> Cell {
        let column = &self.schema.tables[self.placed[row.entity].table].columns[position];
        Cell::of(column, &row.path)
    }

    pub(super) fn column(&self, row: &Row, name: &str) -> Option<Value> {
        let entity = &self.placed[row.entity];
        let &(property, position) = entity.columns.iter().find(|(own, _)| own.name == name)?;
        let column = &self.schema.tables[entity.table].columns[position];
        let mut cell = self.cell(row, position);
        let kind = self.kind(entity, property, column).unwrap_or(Kind::Opaque);
        let is_required = match &property.ty {
            Type::Primitive(own) => !matches!(own, Primitive::String | Primitive::Object),
            Type::External(_) => kind != Kind::Opaque,
            ty => !matches!(ty, Type::Nullable(_)) && self.index.is_enum(ty),
        };
        // The column of a class in a hierarchy is NULL only in the other classes' rows.
        let loads_null =
            cell.nullable && self.runs == RunsIn::Memory && !entity.entity.shares_table;
        cell.nullable &= !is_required || loads_null;
        let term = match column.base_type() {
            Some("text" | "ntext") => Term::Column(cell).cast("nvarchar(max)"),
            _ => Term::Column(cell),
        };
        let value = Value::Scalar(row.reach(term.clone()), kind);
        if !(is_required && loads_null) {
            return Some(value);
        }
        // An ORM that does not throw on a NULL leaves the type's default there.
        let default = self.default_of(&property.ty).filter(|_| row.via.is_empty());
        match default {
            Some(default) => value.or_else(default),
            None => Some(Value::Scalar(row.reach(term), Kind::Opaque)),
        }
    }

    fn kind(&self, entity: &Placed<'_>, property: &Property, column: &Column) -> Option<Kind> {
        if property.list.is_some() || column.encrypted {
            return None;
        }
        if property.ty.declared().is_some() {
            return self.coded(entity, property, column);
        }
        if matches!(property.form, Form::Converted(_)) {
            let truths = [false, true].map(|truth| Value::Constant(Constant::Bool(truth)));
            let stored = declared::stored_truths(property, column)?;
            return Some(Kind::Coded(truths.into_iter().zip(stored).collect()));
        }
        let (ty, stored) = (property.ty.without_nullable(), kind_of_column(column));
        let own = match (ty.primitive(), ty.external_name()) {
            _ if *ty == Type::Unknown => return stored,
            (Some(Primitive::Bool), _) => Kind::Bool,
            (Some(Primitive::String | Primitive::Char), _) => Kind::Text,
            (_, Some("Guid")) => Kind::Guid,
            (_, Some("DateOnly")) => Kind::Day,
            (_, Some("DateTime")) => Kind::Time,
            (_, Some("DateTimeOffset")) => Kind::Instant,
            _ => Kind::Number(Numeric::of(ty)?, Held::Decimal),
        };
        if column.sql_type.is_none() {
            return Some(own)
                .filter(|own| !matches!(own, Kind::Number(Numeric::Decimal | Numeric::Float, _)));
        }
        match (own, stored?) {
            (Kind::Number(Numeric::Integer, _), Kind::Number(..)) if !column.is_whole_number() => {
                None
            }
            (Kind::Number(numeric, _), Kind::Number(_, held)) => Some(Kind::Number(numeric, held)),
            (Kind::Bool, Kind::Number(..)) => Some(Kind::Bool),
            (Kind::Time, Kind::Day) => Some(Kind::Day),
            (own, stored) => (own == stored).then_some(own),
        }
    }

    /// An enum that is stored as its numbers is a number like any other.
    fn coded(&self, entity: &Placed<'_>, property: &Property, column: &Column) -> Option<Kind> {
        let list = self.index.code_list(property.ty.declared()?)?;
        let binding = declared::typed(self.index, entity, property, column)?;
        let codes = list.members.iter().map(|member| {
            let mut values = binding.values.iter();
            let stored = values
                .find(|own| own.name == self.index[member.id].name)?
                .stored
                .clone();
            Some(match list.kind {
                CodeListKind::Enum => (Value::Constant(member.value.clone()?), stored),
                _ => (Value::Instance(member.id), stored),
            })
        });
        let codes: Vec<_> = codes.collect::<Option<_>>()?;
        let is_plain = codes.iter().all(|code| {
            matches!(code, (Value::Constant(own), Literal::Number(stored)) if own.as_integer() == Some(*stored))
        });
        Some(match kind_of_column(column) {
            Some(Kind::Number(_, held)) if is_plain => Kind::Number(Numeric::Integer, held),
            _ => Kind::Coded(codes),
        })
    }
}

fn kind_of_column(column: &Column) -> Option<Kind> {
    Some(match column.base_type()? {
        "bit" => Kind::Bool,
        "tinyint" | "smallint" => Kind::Number(Numeric::Integer, Held::Narrow),
        "int" | "bigint" => Kind::Number(Numeric::Integer, Held::Integer),
        "money" | "smallmoney" => Kind::Number(Numeric::Decimal, Held::Money),
        "decimal" | "numeric" => Kind::Number(Numeric::Decimal, Held::Decimal),
        "float" | "real" => Kind::Number(Numeric::Float, Held::Float),
        "date" => Kind::Day,
        "datetime" | "datetime2" | "smalldatetime" => Kind::Time,
        "datetimeoffset" => Kind::Instant,
        "uniqueidentifier" => Kind::Guid,
        _ => return (column.family() == Some(TypeFamily::Text)).then_some(Kind::Text),
    })
}
