//! What `ColumnBuilder` makes on SQL Server.

use crate::csharp::eval::PackageCall;
use crate::schema::code::migrations::arguments::Arguments;
use crate::schema::code::migrations::change::Column;
use crate::schema::designer::Facets;

const WHOLE: &str = "nullable identity defaultValue defaultValueSql name storeType";
const PLAIN: &str = "nullable defaultValue defaultValueSql name storeType";
const TIME: &str = "nullable precision defaultValue defaultValueSql name storeType";
const DECIMAL: &str =
    "nullable precision scale defaultValue defaultValueSql name storeType identity";
const STRING: &str =
    "nullable maxLength fixedLength unicode defaultValue defaultValueSql name storeType";
const BINARY: &str =
    "nullable maxLength fixedLength defaultValue defaultValueSql timestamp name storeType";

/// Each method with its type and its parameters.
const METHODS: [(&str, &str, &str); 17] = [
    ("Binary", "binary", BINARY),
    ("Boolean", "bit", PLAIN),
    ("Byte", "tinyint", WHOLE),
    ("DateTime", "datetime", TIME),
    ("DateTimeOffset", "datetimeoffset", TIME),
    ("Decimal", "decimal", DECIMAL),
    ("Double", "float", PLAIN),
    ("Geography", "geography", PLAIN),
    ("Geometry", "geometry", PLAIN),
    ("Guid", "uniqueidentifier", WHOLE),
    ("HierarchyId", "hierarchyid", PLAIN),
    ("Int", "int", WHOLE),
    ("Long", "bigint", WHOLE),
    ("Short", "smallint", WHOLE),
    ("Single", "real", PLAIN),
    ("String", "char", STRING),
    ("Time", "time", TIME),
];

pub fn of(call: &PackageCall) -> Option<Column> {
    let (_, family, parameters) = METHODS.iter().find(|method| method.0 == call.name)?;
    let arguments = Arguments::new(call, parameters);
    let is_generated = arguments.flag("identity", false) == Some(true);
    let is_guid = call.name == "Guid";
    let generator = (is_generated && is_guid).then(|| "newsequentialid()".to_owned());
    let default = arguments.literal("defaultValue");
    Some(Column {
        name: arguments.text("name").unwrap_or_default(),
        sql_type: sql_type(family, arguments),
        nullable: arguments.flag("nullable", true) != Some(false),
        identity: (is_generated && !is_guid).then_some((1, 1)),
        // An empty default stands for a value that is not known.
        default: (default.or(arguments.text("defaultValueSql")).or(generator))
            .or(arguments.get("defaultValue").map(|_| String::new())),
        ..Column::default()
    })
}

fn sql_type(family: &str, arguments: Arguments) -> Option<String> {
    let facets = Facets {
        length: arguments.optional_number("maxLength")?,
        precision: arguments.optional_number("precision")?,
        scale: arguments.optional_number("scale")?,
    };
    let name = match (arguments.optional_text("storeType")?, family) {
        _ if arguments.flag("timestamp", false)? => "rowversion".to_owned(),
        (Some(stated), _) => stated,
        (None, "char" | "binary") => {
            let is_wide = family == "char" && arguments.flag("unicode", true)?;
            let family = if is_wide { "nchar" } else { family };
            return Some(facets.sized(family, arguments.flag("fixedLength", false)?));
        }
        (None, _) => family.to_owned(),
    };
    Some(facets.on(&name))
}

/// A required column that is added later gets a default, for the rows that are there.
pub fn for_existing_rows(mut column: Column) -> Column {
    let base = (column.sql_type.as_deref()).and_then(|name| name.split('(').next());
    let empty = match base.unwrap_or_default() {
        "bit" | "tinyint" | "smallint" | "int" | "bigint" | "decimal" | "money" | "float"
        | "real" => "0",
        "char" | "nchar" | "varchar" | "nvarchar" => "''",
        "datetime" | "datetime2" => "'1900-01-01T00:00:00.000'",
        "uniqueidentifier" => "'00000000-0000-0000-0000-000000000000'",
        _ => return column,
    };
    if !column.nullable && column.identity.is_none() {
        column.default.get_or_insert(empty.to_owned());
    }
    column
}
