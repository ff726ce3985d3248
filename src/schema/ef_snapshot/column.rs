//! A property as a column: its SQL Server type, whether it takes NULL, and its default.

use super::layout::Placement;
use super::model::{EntityId, Generated, Model, Property};
use crate::csharp::{Constant, Expr, ExprKind, Index, Operator, Primitive, Type};
use crate::model::{Column, TableKind};

/// How many foreign keys are followed to the key whose length a column takes.
const MAX_KEY_HOPS: usize = 16;

/// The SQL Server provider's type for each of .NET's structs that is not a primitive.
const STRUCTS: [(&str, &str); 6] = [
    ("Guid", "uniqueidentifier"),
    ("DateTime", "datetime2"),
    ("DateTimeOffset", "datetimeoffset"),
    ("TimeSpan", "time"),
    ("DateOnly", "date"),
    ("TimeOnly", "time"),
];

/// All but the column's name.
pub fn column(index: &Index, model: &Model, part: &Placement, property: &Property) -> Column {
    let id = part.entity;
    let in_key = model.root(id).key.contains(&property.name);
    let can_be_null = !property.required && !in_key && !is_value_type(&property.ty);
    let stated_type = property.column_type.clone();
    let mut column = Column {
        sql_type: stated_type.or_else(|| conventional_type(model, id, property)),
        nullable: can_be_null || property.in_optional,
        description: property.comment.clone(),
        ..Column::default()
    };
    if part.kind == TableKind::Table && !(in_key && part.extends.is_some()) {
        let value = || literal(index, property.default_value?);
        column.default = property.default_sql.clone().or_else(value);
        column.computed = property.computed.clone();
        column.identity = is_identity(model, id, property);
    }
    column
}

fn is_value_type(ty: &Type) -> bool {
    match ty {
        Type::Primitive(primitive) => !matches!(primitive, Primitive::String | Primitive::Object),
        _ => struct_type(ty).is_some(),
    }
}

fn struct_type(ty: &Type) -> Option<&'static str> {
    let name = ty.external_name()?;
    STRUCTS.iter().find(|s| s.0 == name).map(|s| s.1)
}

fn is_identity(model: &Model, id: EntityId, property: &Property) -> bool {
    let counts = property.ty.primitive().is_some_and(Primitive::is_integer);
    let has_default = property.default_value.is_some() || property.default_sql.is_some();
    let by_convention = counts && property.generated == Generated::OnAdd && !has_default;
    let chosen = property.identity;
    chosen.unwrap_or(by_convention && !model.uses_sequences)
        && referenced(model, id, property).is_none()
}

/// The key property that this one refers to, if it is in a foreign key.
fn referenced<'m>(
    model: &'m Model,
    id: EntityId,
    property: &Property,
) -> Option<(EntityId, &'m Property<'m>)> {
    let mut relationships = model.lineage(id).flat_map(|entity| &entity.relationships);
    relationships.find_map(|relationship| {
        let mut names = relationship.properties.iter();
        let position = names.position(|name| *name == property.name)?;
        let principal = relationship.principal?;
        let key = model.principal_key(relationship).get(position)?;
        Some((principal, model.find_property(principal, key)?))
    })
}

/// The type that the provider chooses when the snapshot states none, as before version 3.
fn conventional_type(model: &Model, id: EntityId, property: &Property) -> Option<String> {
    let hop = |&(id, property): &(EntityId, &Property)| referenced(model, id, property);
    let keys = std::iter::successors(Some((id, property)), hop).take(MAX_KEY_HOPS);
    let mut keys = keys.map(|(_, key)| key);
    let shaped = keys.find(|key| key.column_type.is_some() || key.max_length.is_some());
    let facets = shaped.unwrap_or(property);
    if facets.column_type.is_some() {
        return facets.column_type.clone();
    }
    let root = model.root(id);
    let indexed = root.key.contains(&property.name)
        || referenced(model, id, property).is_some()
        || model
            .lineage(id)
            .any(|e| e.indexed.contains(&property.name));
    let name = match property.ty.without_nullable() {
        // A JSON document has no type of its own.
        Type::Unknown => "nvarchar(max)",
        Type::Array(_) if is_row_version(property) => "rowversion",
        Type::Array(_) => return Some(sized("binary", facets, indexed)),
        Type::Primitive(primitive) => match primitive {
            Primitive::String if facets.ansi => return Some(sized("char", facets, indexed)),
            Primitive::String => return Some(sized("nchar", facets, indexed)),
            Primitive::Decimal => {
                let (precision, scale) = facets.precision.unwrap_or((18, Some(2)));
                return Some(format!("decimal({precision},{})", scale.unwrap_or(0)));
            }
            Primitive::Char => "nvarchar(1)",
            Primitive::Bool => "bit",
            Primitive::Byte => "tinyint",
            Primitive::SByte | Primitive::Short => "smallint",
            Primitive::UShort | Primitive::Int => "int",
            Primitive::UInt | Primitive::Long => "bigint",
            Primitive::ULong => "decimal(20,0)",
            Primitive::Float => "real",
            Primitive::Double => "float",
            Primitive::Object | Primitive::Void => "sql_variant",
        },
        other => match other.external_name()? {
            "Point" | "LineString" | "Polygon" | "MultiPolygon" | "Geometry" | "IPoint"
            | "IGeometry" => "geography",
            _ => struct_type(other)?,
        },
    };
    Some(name.to_owned())
}

fn is_row_version(property: &Property) -> bool {
    property.concurrency_token && property.generated == Generated::OnAddOrUpdate
}

/// `fixed` is `char`, `nchar` or `binary`. An index key has at most 900 bytes, and a value 8,000.
fn sized(fixed: &str, facets: &Property, indexed: bool) -> String {
    let (varying, width) = match fixed {
        "nchar" => ("nvarchar", 2),
        "char" => ("varchar", 1),
        _ => ("varbinary", 1),
    };
    let length = facets.max_length.or(indexed.then_some(900 / width));
    match length.filter(|length| (1..=8000 / width).contains(length)) {
        Some(length) if facets.fixed_length => format!("{fixed}({length})"),
        Some(length) => format!("{varying}({length})"),
        None => format!("{varying}(max)"),
    }
}

/// A default value as T-SQL.
fn literal(index: &Index, value: &Expr) -> Option<String> {
    let new = match &value.kind {
        ExprKind::New(new) => new,
        ExprKind::Real(digits) => return Some(digits.trim_end_matches(char::is_alphabetic).into()),
        ExprKind::Unary(Operator::Subtract, inner) => {
            return Some(format!("-{}", literal(index, inner)?));
        }
        _ => return Some(index.constant(value)?.stored()?.to_string()),
    };
    let arguments = new.arguments.iter().map_while(|a| index.constant(&a.value));
    let arguments: Vec<Constant> = arguments.collect();
    let numbers: Vec<i128> = arguments.iter().filter_map(Constant::as_integer).collect();
    match (value.ty.external_name()?, numbers.as_slice()) {
        ("Guid", []) => Some(arguments.first()?.stored()?.to_string()),
        ("DateOnly", [year, month, day]) | ("DateTime", [year, month, day, 0, 0, 0, 0]) => {
            Some(format!("'{year:04}-{month:02}-{day:02}'"))
        }
        ("DateTime", [year, month, day, hour, minute, second, milli]) => Some(format!(
            "'{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}'"
        )),
        ("TimeSpan", [0, hour, minute, second, 0]) | ("TimeOnly", [hour, minute, second]) => {
            Some(format!("'{hour:02}:{minute:02}:{second:02}'"))
        }
        _ => None,
    }
}
