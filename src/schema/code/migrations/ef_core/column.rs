//! The column that `Column<T>`, `AddColumn<T>` or `AlterColumn<T>` makes on SQL Server.

use crate::csharp::eval::PackageCall;
use crate::csharp::{Primitive, Type};
use crate::model::PeriodBound;
use crate::schema::code::migrations::arguments::Arguments;
use crate::schema::code::migrations::change::Column;
use crate::schema::designer::Facets;

pub fn of(call: &PackageCall, arguments: Arguments) -> Column {
    Column {
        name: arguments.text("name").unwrap_or_default(),
        sql_type: sql_type(call, arguments),
        nullable: arguments.flag("nullable", false) != Some(false),
        identity: None,
        default: (arguments.text("defaultValueSql")).or(arguments
            .get("defaultValue")
            .and(arguments.literal("defaultValue"))),
        computed: arguments.text("computedColumnSql"),
        description: arguments.text("comment"),
        period: Vec::new(),
    }
}

/// Before version 9, a column has the names of the period's columns, whether or not it is one.
pub fn annotate(column: &mut Column, call: &PackageCall) {
    let (name, value) = (call.argument(0), call.argument(1));
    let name = name.as_text().unwrap_or_default();
    if name == "SqlServer:Identity" || value.is_symbol("IdentityColumn") {
        column.identity = Some((1, 1));
    }
    let bound = match name.strip_prefix("SqlServer:Temporal") {
        Some("IsPeriodStartColumn" | "PeriodStartColumnName") => PeriodBound::Start,
        Some("IsPeriodEndColumn" | "PeriodEndColumnName") => PeriodBound::End,
        _ => return,
    };
    if value.as_text().is_some() || value.as_bool() == Some(true) {
        (column.period).push((bound, value.as_text().map(str::to_owned)));
    }
}

/// Before version 5, a migration states only a type that differs from the provider's own.
fn sql_type(call: &PackageCall, arguments: Arguments) -> Option<String> {
    if let Some(stated) = arguments.optional_text("type")? {
        return Some(stated);
    }
    let facets = Facets {
        length: arguments.optional_number("maxLength")?,
        precision: arguments.optional_number("precision")?,
        scale: arguments.optional_number("scale")?,
    };
    let is_fixed = arguments.flag("fixedLength", false)?;
    let ty = call.type_arguments.first()?.without_nullable();
    let name = match (ty.primitive(), ty.external_name()) {
        _ if arguments.flag("rowVersion", false)? => "rowversion",
        (Some(Primitive::String), _) if arguments.flag("unicode", true)? => {
            return Some(facets.sized("nchar", is_fixed));
        }
        (Some(Primitive::String), _) => return Some(facets.sized("char", is_fixed)),
        _ if matches!(ty, Type::Array(_)) => return Some(facets.sized("binary", is_fixed)),
        (Some(Primitive::Decimal), _) if facets.precision.is_none() => "decimal(18,2)",
        (Some(Primitive::Decimal), _) => "decimal",
        (Some(Primitive::Bool), _) => "bit",
        (Some(Primitive::Byte), _) => "tinyint",
        (Some(Primitive::Short), _) => "smallint",
        (Some(Primitive::Int), _) => "int",
        (Some(Primitive::Long), _) => "bigint",
        (Some(Primitive::Float), _) => "real",
        (Some(Primitive::Double), _) => "float",
        (_, Some("Guid")) => "uniqueidentifier",
        (_, Some("DateTime")) => "datetime2",
        (_, Some("DateTimeOffset")) => "datetimeoffset",
        (_, Some("DateOnly")) => "date",
        (_, Some("TimeSpan" | "TimeOnly")) => "time",
        _ => return None,
    };
    Some(facets.on(name))
}
