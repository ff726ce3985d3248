//! Migrator.NET, whose `Database` makes each change at once.

use super::arguments::{names, spread};
use super::change::{Change, Column, Key, references};
use super::rows::{Row, Rows, literal};
use super::{Library, Runner, numbered};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Constant, Primitive};
use crate::model::{ObjectName, same_name, simple_name};
use crate::schema::code::Reader;
use crate::tsql::ast::ConstraintKind;
use crate::tsql::holes::HOLE;
use crate::tsql::{Name, parse_expression};

pub const READER: Reader = Reader {
    marks: &["Migrator.Framework"],
    is_model: false,
    read: |search| {
        numbered::<MigratorNet>(
            search,
            &["Migrator.Framework", "DotNetProjects.Migrator.Framework"],
        )
    },
};

const DATABASE: usize = 0;
/// What `Database["MySql"]` gives.
const NO_DATABASE: usize = 1;

const NOT_NULL: i128 = 2;
const IDENTITY: i128 = 4;
const UNIQUE: i128 = 8;
const PRIMARY_KEY: i128 = 64;
/// The type that tells a `ColumnProperty` from a size or a default.
const FLAGS: Primitive = Primitive::ULong;

const TYPES: [(&str, &str); 15] = [
    ("Boolean", "bit"),
    ("Byte", "tinyint"),
    ("Currency", "money"),
    ("Date", "datetime"),
    ("DateTime", "datetime"),
    ("DateTime2", "datetime2"),
    ("DateTimeOffset", "datetimeoffset"),
    ("Double", "float"),
    ("Guid", "uniqueidentifier"),
    ("Int16", "smallint"),
    ("Int32", "int"),
    ("Int64", "bigint"),
    ("Single", "real"),
    ("Time", "datetime"),
    ("Xml", "xml"),
];
/// Each with its size when none is given, its largest size, and what it is beyond that.
const SIZED_TYPES: [(&str, &str, i128, i128, &str); 5] = [
    ("AnsiString", "varchar", 255, 8000, "text"),
    ("AnsiStringFixedLength", "char", 255, 8000, "char(255)"),
    ("Binary", "varbinary", 8000, 8000, "image"),
    ("String", "nvarchar", 255, 4000, "ntext"),
    ("StringFixedLength", "nchar", 255, 4000, "nchar(255)"),
];

#[derive(Default)]
struct MigratorNet;

impl Library for MigratorNet {
    const LABEL: &'static str = "Migrator.NET migrations";

    fn enter<'i>(runner: &mut Runner<'i, Self>, migration: &Value<'i>) -> Vec<Value<'i>> {
        let _ = runner.set_property(migration, "Database", Value::Handle(DATABASE));
        Vec::new()
    }

    fn constant<'i>(name: &str) -> Option<Value<'i>> {
        let flags = match name.rsplit_once("ColumnProperty.")?.1 {
            "NotNull" => NOT_NULL,
            "Identity" => IDENTITY,
            "Unique" => UNIQUE,
            "PrimaryKey" => PRIMARY_KEY | NOT_NULL,
            "PrimaryKeyWithIdentity" => PRIMARY_KEY | NOT_NULL | IDENTITY,
            _ => 0,
        };
        Some(Value::Constant(Constant::Integer(flags, FLAGS)))
    }

    fn element<'i>(&mut self, _handle: usize, key: &Value<'i>) -> Value<'i> {
        let database = |name| {
            if same_name(name, "SqlServer") {
                DATABASE
            } else {
                NO_DATABASE
            }
        };
        key.as_text()
            .map_or(Value::Unknown, |name| Value::Handle(database(name)))
    }

    fn call<'i>(runner: &mut Runner<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        if call.target.as_handle()? == NO_DATABASE {
            return Some(Value::Unknown);
        }
        let is_named =
            call.name.starts_with("Add") && !["AddTable", "AddColumn"].contains(&call.name);
        let table = table(&call.argument(usize::from(is_named)));
        match call.name {
            "ExecuteNonQuery" | "ExecuteQuery" | "ExecuteScalar" => runner.sql(call),
            "TableExists" | "ColumnExists" | "ConstraintExists" | "PrimaryKeyExists" => {
                runner.host.plan.apply();
                return Some(Value::truth(exists(runner, call, table)));
            }
            "Select" | "SelectScalar" | "GetTables" | "GetColumns" | "GetColumnByName" => {}
            "BeginTransaction" | "Commit" => {}
            _ => {
                let changes = changes(call)?;
                runner.record(call, table, changes);
            }
        }
        Some(Value::Unknown)
    }
}

fn table(name: &Value) -> Option<ObjectName> {
    Some(Name::parse(name.as_text()?)?.object())
}

fn exists(
    runner: &Runner<MigratorNet>,
    call: &PackageCall,
    table: Option<ObjectName>,
) -> Option<bool> {
    let Some(table) = runner.host.plan.replay.catalog.get(&table?) else {
        return Some(false);
    };
    Some(match call.name {
        "TableExists" => true,
        "ColumnExists" => table.table.column(call.argument(1).as_text()?).is_some(),
        _ => table.constraint(call.argument(1).as_text()?).is_some(),
    })
}

/// The outer `None` is a call that is not the library's, and the inner one that is not understood.
fn changes(call: &PackageCall) -> Option<Option<Vec<Change>>> {
    let from = |at: usize| call.arguments.get(at..).unwrap_or_default();
    let text = |at: usize| call.argument(at).as_text().map(str::to_owned);
    let list = |at: usize| names(&[call.argument(at)]);
    let key = |kind: Option<_>, columns: Option<_>, name| {
        Some(Change::AddKey(Key::new(kind?, columns?, name)))
    };
    let principal = |at: usize| Some(references(&table(&call.argument(at))?, list(at + 1)?));
    let rows = |rows: Option<Rows>| Some(Change::Rows(rows.unwrap_or(Rows::Unknown)));
    let change = match (call.name, call.arguments.len()) {
        ("AddTable", _) => return Some(create(from(1 + usize::from(text(1).is_some())))),
        ("AddColumn" | "ChangeColumn", _) => {
            let change = if call.name == "AddColumn" {
                Change::AddColumn
            } else {
                Change::AlterColumn
            };
            let built = column(from(1)).map(|own| [vec![change(own.0.clone())], keys(&[own])]);
            return Some(built.map(|changes| changes.concat()));
        }
        ("RemoveTable", _) => Some(Change::Drop),
        ("RenameTable", _) => text(1).map(|new| Change::Rename(None, Some(new))),
        ("RemoveColumn", _) => text(1).map(Change::DropColumn),
        ("RenameColumn", _) => text(1)
            .zip(text(2))
            .map(|(old, new)| Change::RenameColumn(old, new)),
        ("RemoveForeignKey" | "RemoveConstraint", _) => {
            text(1).map(Key::named).map(Change::DropKey)
        }
        ("AddPrimaryKey", _) => key(Some(ConstraintKind::PrimaryKey), names(from(2)), text(0)),
        ("AddUniqueConstraint", _) => key(Some(ConstraintKind::Unique), names(from(2)), text(0)),
        ("AddCheckConstraint", _) => {
            let check = text(2).and_then(|sql| parse_expression(&sql));
            key(check.map(ConstraintKind::Check), Some(Vec::new()), text(0))
        }
        ("AddForeignKey", _) => key(principal(3), list(2), text(0)),
        ("GenerateForeignKey", 4..) => key(principal(2), list(1), None),
        ("GenerateForeignKey", _) => {
            let kind = table(&call.argument(1)).map(|to| references(&to, vec!["Id".to_owned()]));
            key(kind, text(1).map(|to| vec![format!("{to}Id")]), None)
        }
        ("Insert", _) => rows(row(call).map(Rows::Insert)),
        ("Delete", _) => rows(row(call).map(Rows::Delete)),
        ("Update", _) => rows(None),
        _ => return None,
    };
    Some(change.map(|change| vec![change]))
}

fn row(call: &PackageCall) -> Option<Row> {
    let values = spread(&[call.argument(2)])?.into_iter();
    let values = values.map(|value| literal(&value).unwrap_or(HOLE.to_owned()));
    Some(
        names(&[call.argument(1)])?
            .into_iter()
            .zip(values)
            .collect(),
    )
}

fn create(columns: &[Value]) -> Option<Vec<Change>> {
    let columns = spread(columns)?.into_iter().map(|own| column(&[own]));
    let columns: Vec<_> = columns.collect::<Option<_>>()?;
    let create = Change::Create(columns.iter().map(|own| own.0.clone()).collect());
    Some([vec![create], keys(&columns)].concat())
}

fn keys(columns: &[(Column, i128)]) -> Vec<Change> {
    let with =
        |flag| (columns.iter().filter(move |own| own.1 & flag != 0)).map(|own| own.0.name.clone());
    let primary = Some(Vec::from_iter(with(PRIMARY_KEY))).filter(|key| !key.is_empty());
    let primary = primary.map(|key| Key::new(ConstraintKind::PrimaryKey, key, None));
    let unique = with(UNIQUE).map(|name| Key::new(ConstraintKind::Unique, vec![name], None));
    primary
        .into_iter()
        .chain(unique)
        .map(Change::AddKey)
        .collect()
}

/// From a `Column`, or from what its constructor takes: a name and a type, and then any of a size,
/// its properties and a default.
fn column(parts: &[Value]) -> Option<(Column, i128)> {
    let (name, kind, mut rest) = match parts {
        [Value::Object(made)] => {
            return column(&made.package_arguments());
        }
        [name, Value::Symbol(kind), rest @ ..] => (name.as_text()?, simple_name(kind), rest),
        _ => return None,
    };
    let mut take = |wanted| match rest.split_first()? {
        (Value::Constant(Constant::Integer(number, width)), after) if *width == wanted => {
            rest = after;
            Some(*number)
        }
        _ => None,
    };
    let (size, flags) = (
        take(Primitive::Int).filter(|size| *size > 0),
        take(FLAGS).unwrap_or(0),
    );
    let is_unsure = rest.len() > 1 || matches!(rest, [Value::Unknown]);
    let column = Column {
        name: name.to_owned(),
        sql_type: sql_type(kind, size).filter(|_| !is_unsure),
        nullable: flags & NOT_NULL == 0,
        identity: (flags & IDENTITY != 0).then_some((1, 1)),
        // Text is written as it is, and so is SQL.
        default: rest
            .first()
            .and_then(|own| own.as_text().map(str::to_owned).or(literal(own))),
        ..Column::default()
    };
    Some((column, flags))
}

fn sql_type(kind: &str, size: Option<i128>) -> Option<String> {
    if kind == "Decimal" {
        return Some(format!(
            "decimal(19,{})",
            size.filter(|scale| *scale <= 19).unwrap_or(5)
        ));
    }
    let Some(&(_, name, usual, most, beyond)) = SIZED_TYPES.iter().find(|own| own.0 == kind) else {
        return TYPES
            .iter()
            .find(|own| own.0 == kind)
            .map(|own| own.1.to_owned());
    };
    Some(match size.unwrap_or(usual) {
        size if size > most => beyond.to_owned(),
        size => format!("{name}({size})"),
    })
}
