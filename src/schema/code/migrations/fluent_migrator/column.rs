//! The calls that give a column its type and its options, and values as the library writes them.

use super::calls::FluentMigrator;
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::model::{is_among, simple_name};
use crate::schema::code::migrations::Runner;
use crate::schema::code::migrations::arguments::Arguments;
use crate::schema::code::migrations::change::Column;
use crate::schema::code::migrations::rows::{self, Row, quoted};
use crate::tsql::holes::HOLE;

const FIXED_TYPES: [(&str, &str); 14] = [
    ("AsBoolean", "bit"),
    ("AsByte", "tinyint"),
    ("AsCurrency", "money"),
    ("AsDate", "date"),
    ("AsDateTime", "datetime"),
    ("AsDateTime2", "datetime2"),
    ("AsDouble", "float"),
    ("AsFloat", "real"),
    ("AsGuid", "uniqueidentifier"),
    ("AsInt16", "smallint"),
    ("AsInt32", "int"),
    ("AsInt64", "bigint"),
    ("AsTime", "time"),
    ("AsXml", "xml"),
];
/// Each with its size when none is given, and the largest that is not `max`.
const SIZED_TYPES: [(&str, &str, i128, i128); 5] = [
    ("AsAnsiString", "varchar", 255, 8000),
    ("AsBinary", "varbinary", 8000, 8000),
    ("AsFixedLengthAnsiString", "char", 255, 8000),
    ("AsFixedLengthString", "nchar", 255, 4000),
    ("AsString", "nvarchar", 255, 4000),
];
const SYSTEM_METHODS: [(&str, &str); 6] = [
    ("CurrentDateTime", "getdate()"),
    ("CurrentDateTimeOffset", "sysdatetimeoffset()"),
    ("CurrentUTCDateTime", "getutcdate()"),
    ("CurrentUser", "CURRENT_USER"),
    ("NewGuid", "newid()"),
    ("NewSequentialId", "newsequentialid()"),
];
/// Nothing that they set is a part of a schema as we keep it.
const IGNORED: &str = "RowGuid Sparse WithColumnAdditionalDescription \
    WithColumnAdditionalDescriptions";

/// The outer `None` is a call that sets no type, and the inner a type that is not known.
pub fn sql_type(call: &PackageCall) -> Option<Option<String>> {
    if let Some((_, name)) = FIXED_TYPES.iter().find(|own| own.0 == call.name) {
        return Some(Some((*name).to_owned()));
    }
    let arguments = Arguments::new(call, "size precision");
    if let Some(&(_, name, usual, most)) = SIZED_TYPES.iter().find(|own| own.0 == call.name) {
        let size = match arguments.text("size") {
            Some(_collation) => Some(None),
            None => arguments.optional_number("size"),
        };
        return Some(size.map(
            |size| match size.filter(|size| *size > 0).unwrap_or(usual) {
                size if size > most => format!("{name}(max)"),
                size => format!("{name}({size})"),
            },
        ));
    }
    Some(match call.name {
        "AsCustom" => call.argument(0).as_text().map(str::to_owned),
        "AsDecimal" => (arguments.optional_number("size"))
            .zip(arguments.optional_number("precision"))
            .map(|(size, scale)| format!("decimal({},{})", size.unwrap_or(19), scale.unwrap_or(5))),
        "AsDateTimeOffset" => (Arguments::new(call, "precision").optional_number("precision"))
            .map(|digits| format!("datetimeoffset({})", digits.unwrap_or(7))),
        _ => return None,
    })
}

/// `None` for a call that is no option of a column.
pub fn set_option<'i>(
    runner: &Runner<'i, FluentMigrator>,
    column: &mut Column,
    call: &PackageCall<'i>,
) -> Option<()> {
    let first = call.argument(0);
    let text = first.as_text().map(str::to_owned);
    match call.name {
        "Identity" => {
            let number = |at| call.argument(at).as_number().unwrap_or(1);
            column.identity = Some((number(0), number(1)));
        }
        "WithDefault" | "WithDefaultValue" => {
            let function = text.filter(|text| text.ends_with("()"));
            let written = || Arguments::new(call, "value").literal("value");
            column.default = function.or(literal(runner, &first)).or_else(written);
        }
        "WithColumnDescription" => column.description = text,
        "Computed" => column.computed = text,
        name if is_among(IGNORED, name) => {}
        _ => return None,
    }
    Some(())
}

/// An enum is written as its name.
fn literal(runner: &Runner<FluentMigrator>, value: &Value) -> Option<String> {
    match value {
        Value::Enum(value) => Some(quoted(&runner.index[value.member?].name)),
        Value::Symbol(name) if name.contains("SystemMethods.") => {
            let method = SYSTEM_METHODS
                .iter()
                .find(|own| own.0 == simple_name(name))?;
            Some(method.1.to_owned())
        }
        Value::Object(object) if object.ty.external_name() == Some("RawSql") => {
            value.field("Value")?.as_text().map(str::to_owned)
        }
        _ => rows::literal(value),
    }
}

pub fn cell(runner: &Runner<FluentMigrator>, value: &Value) -> String {
    literal(runner, value).unwrap_or(HOLE.to_owned())
}

/// The properties of an object, or the entries of a dictionary.
pub fn row<'i>(runner: &mut Runner<'i, FluentMigrator>, value: &Value<'i>) -> Option<Row> {
    let index = runner.index;
    let names: Vec<String> = match runner.type_of(value) {
        Type::Fields(fields) => fields.iter().map(|(name, _)| name.clone()).collect(),
        ty @ Type::Declared(..) => {
            let members = index
                .value_members(&ty)
                .into_iter()
                .map(|(id, _)| &index[id]);
            let properties = members.filter(|own| own.is_property() && own.modifiers.is_public);
            properties.map(|own| own.name.to_string()).collect()
        }
        _ => {
            let entry = |entry: &Value| {
                let name = entry.field("Key")?.as_text()?.to_owned();
                Some((name, cell(runner, &entry.field("Value")?)))
            };
            return value.exact_items()?.iter().map(entry).collect();
        }
    };
    let cells = names.into_iter().map(|name| {
        let value = runner.property(value, &name).unwrap_or_default();
        (name, cell(runner, &value))
    });
    Some(cells.collect())
}
