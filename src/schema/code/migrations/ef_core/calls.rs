//! The methods of `MigrationBuilder` and of its table builder.

use super::column;
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::model::{DEFAULT_SCHEMA, ObjectName, is_among};
use crate::schema::code::migrations::arguments::Arguments;
use crate::schema::code::migrations::change::{Change, Column, Key, index, references};
use crate::schema::code::migrations::plan::{Origin, Plan};
use crate::schema::code::migrations::rows::{Row, Rows, literal};
use crate::schema::code::migrations::{Library, Runner};
use crate::tsql::ast::ConstraintKind;
use crate::tsql::holes::HOLE;
use crate::tsql::parse_expression;

const IGNORED: &str = "AlterDatabase EnsureSchema DropSchema CreateSequence AlterSequence \
    DropSequence RenameSequence RestartSequence";

/// The operations on one table, with the parameters that may be passed by position.
const OPERATIONS: [(&str, &str); 5] = [
    ("CreateTable", "name columns schema constraints"),
    ("DropTable AlterTable", "name schema"),
    ("RenameTable", "name schema newName newSchema"),
    ("InsertData UpdateData DeleteData", "table"),
    (
        "AddColumn AlterColumn DropColumn RenameColumn RenameIndex CreateIndex DropIndex \
         AddPrimaryKey DropPrimaryKey AddForeignKey DropForeignKey AddUniqueConstraint \
         DropUniqueConstraint AddCheckConstraint CreateCheckConstraint DropCheckConstraint",
        "name table",
    ),
];

#[derive(Default)]
pub struct EfCore {
    builders: Vec<Builder>,
    /// How many of them belong to earlier migrations.
    finished: usize,
}

/// Where a column is added or altered, in which table, and how.
type Step = (Origin, ObjectName, fn(Column) -> Change);

#[expect(clippy::large_enum_variant, reason = "most builders are columns")]
enum Builder {
    Migration,
    /// The `table` of `table => new { … }`.
    Columns,
    /// With the step that adds or alters it, unless it is in a new table.
    Column(Column, Option<Step>),
    /// With the position of each property's column.
    Table(ObjectName, Vec<(String, usize)>),
    /// `AlterTable`, with whether the table is said to be temporal after it.
    Altered(ObjectName, bool),
    /// Any other operation, which may still be annotated.
    Done,
}

impl Library for EfCore {
    const LABEL: &'static str = "EF Core migrations";

    fn enter<'i>(runner: &mut Runner<'i, Self>, migration: &Value<'i>) -> Vec<Value<'i>> {
        let _ = runner.set_property(migration, "ActiveProvider", provider());
        vec![runner.host.library.hold(Builder::Migration)]
    }

    fn call<'i>(runner: &mut Runner<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let library = &mut runner.host.library;
        match (&mut library.builders[call.target.as_handle()?], call.name) {
            (Builder::Column(column, _), "Annotation") => column::annotate(column, call),
            (Builder::Table(table, _), "Annotation") if is_temporal(call) => {
                let table = table.clone();
                runner.record(call, Some(table), Some(vec![Change::Version(true)]));
            }
            (Builder::Altered(table, stays), "Annotation" | "OldAnnotation")
                if is_temporal(call) =>
            {
                *stays |= call.name == "Annotation";
                let (table, change) = (table.clone(), Change::Version(*stays));
                runner.record(call, Some(table), Some(vec![change]));
            }
            (_, "Annotation" | "OldAnnotation") => {}
            (Builder::Columns, "Column") => {
                let column = column::of(call, Arguments::new(call, "type"));
                return Some(library.hold(Builder::Column(column, None)));
            }
            (Builder::Table(table, _), _) => {
                let table = table.clone();
                let parameters = match call.name {
                    "PrimaryKey" | "UniqueConstraint" => "name columns",
                    "ForeignKey" => "name column principalTable principalColumn principalSchema",
                    "CheckConstraint" => "name sql",
                    _ => return None,
                };
                let key = key(runner, call, Arguments::new(call, parameters));
                runner.record(call, Some(table), key.map(|key| vec![Change::AddKey(key)]));
            }
            (Builder::Migration, "Sql") => runner.sql(call),
            (Builder::Migration, "IsSqlServer") => return Some(Value::bool(true)),
            (Builder::Migration, "IsSqlite" | "IsNpgsql" | "IsMySql" | "IsOracle") => {
                return Some(Value::bool(false));
            }
            (Builder::Migration, name) if is_among(IGNORED, name) => {}
            (Builder::Migration, _) => return operation(runner, call),
            _ => return None,
        }
        Some(call.target.clone())
    }

    fn property<'i>(&mut self, handle: usize, name: &str) -> Value<'i> {
        match &self.builders[handle] {
            Builder::Migration if name == "ActiveProvider" => provider(),
            Builder::Table(_, columns) => {
                let found = columns.iter().find(|(property, _)| property == name);
                let column = found.and_then(|(_, at)| self.column(*at));
                column.map_or(Value::Unknown, |column| Value::text(&column.name))
            }
            _ => Value::Unknown,
        }
    }

    fn leave(&mut self, plan: &mut Plan) {
        for builder in &self.builders[self.finished..] {
            if let Builder::Column(column, Some((origin, table, change))) = builder {
                plan.change(origin, table, change(column.clone()));
            }
        }
        self.finished = self.builders.len();
    }
}

impl EfCore {
    fn hold<'i>(&mut self, builder: Builder) -> Value<'i> {
        self.builders.push(builder);
        Value::Handle(self.builders.len() - 1)
    }

    fn column(&self, at: usize) -> Option<&Column> {
        match &self.builders[at] {
            Builder::Column(column, _) => Some(column),
            _ => None,
        }
    }
}

fn provider<'i>() -> Value<'i> {
    Value::text("Microsoft.EntityFrameworkCore.SqlServer")
}

fn is_temporal(annotation: &PackageCall) -> bool {
    annotation.argument(0).as_text() == Some("SqlServer:IsTemporal")
        && annotation.argument(1).as_bool() == Some(true)
}

fn table_named(arguments: Arguments, schema: &str, name: &str) -> Option<ObjectName> {
    let schema = arguments.optional_text(schema)?;
    Some(ObjectName::new(
        schema.as_deref().unwrap_or(DEFAULT_SCHEMA),
        arguments.text(name)?,
    ))
}

fn operation<'i>(runner: &mut Runner<'i, EfCore>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let (_, parameters) = OPERATIONS.iter().find(|own| is_among(own.0, call.name))?;
    let arguments = Arguments::new(call, parameters);
    let name = if call.name.ends_with("Table") {
        "name"
    } else {
        "table"
    };
    let table = table_named(arguments, "schema", name);
    let column = || Some(column::of(call, arguments)).filter(|own| !own.name.is_empty());
    match (call.name, table) {
        ("AddColumn" | "AlterColumn", Some(table)) if let Some(column) = column() => {
            let change = match call.name {
                "AddColumn" => Change::AddColumn,
                _ => Change::AlterColumn,
            };
            let step = (runner.origin(call), table, change);
            return Some(
                runner
                    .host
                    .library
                    .hold(Builder::Column(column, Some(step))),
            );
        }
        ("CreateTable", Some(table))
            if let Some(built) = create_table(runner, call, arguments, &table) =>
        {
            return Some(built);
        }
        (_, table) => {
            let changes = changes(runner, call, arguments);
            runner.record(call, table.clone(), changes);
            if let Some(table) = table.filter(|_| call.name == "AlterTable") {
                return Some(runner.host.library.hold(Builder::Altered(table, false)));
            }
        }
    }
    Some(runner.host.library.hold(Builder::Done))
}

fn create_table<'i>(
    runner: &mut Runner<'i, EfCore>,
    call: &PackageCall<'i>,
    arguments: Arguments<'_, 'i>,
    table: &ObjectName,
) -> Option<Value<'i>> {
    let builder = runner.host.library.hold(Builder::Columns);
    let built = runner
        .invoke(arguments.get("columns")?, vec![builder])
        .ok()?;
    let Type::Fields(fields) = runner.type_of(&built) else {
        return None;
    };
    let (mut columns, mut positions) = (Vec::new(), Vec::new());
    for (name, _) in fields.iter() {
        let at = built.field(name)?.as_handle()?;
        let Builder::Column(column, _) = &mut runner.host.library.builders[at] else {
            return None;
        };
        if column.name.is_empty() {
            column.name.clone_from(name);
        }
        columns.push(column.clone());
        positions.push((name.clone(), at));
    }
    let description = arguments.text("comment").map(Change::Describe);
    let changes = [Change::Create(columns)].into_iter().chain(description);
    runner.record(call, Some(table.clone()), Some(changes.collect()));
    let builder = runner
        .host
        .library
        .hold(Builder::Table(table.clone(), positions));
    if let Some(constraints) = arguments.get("constraints") {
        let _ = runner.invoke(constraints, vec![builder.clone()]);
    }
    Some(builder)
}

fn changes<'i>(
    runner: &mut Runner<'i, EfCore>,
    call: &PackageCall<'i>,
    arguments: Arguments<'_, 'i>,
) -> Option<Vec<Change>> {
    let name = || arguments.text("name");
    Some(vec![match call.name {
        "CreateTable" | "AddColumn" | "AlterColumn" => return None,
        "DropTable" => Change::Drop,
        "AlterTable" => {
            return Some(Vec::from_iter(
                arguments.text("comment").map(Change::Describe),
            ));
        }
        "RenameTable" => {
            let schema = arguments.optional_text("newSchema")?;
            Change::Rename(schema, arguments.optional_text("newName")?)
        }
        "DropColumn" => Change::DropColumn(name()?),
        "RenameColumn" => Change::RenameColumn(name()?, arguments.text("newName")?),
        "RenameIndex" => Change::RenameKey(name()?, arguments.text("newName")?),
        "InsertData" | "UpdateData" | "DeleteData" => {
            let rows = data(call.name, arguments).unwrap_or(vec![Rows::Unknown]);
            return Some(rows.into_iter().map(Change::Rows).collect());
        }
        method if method.starts_with("Drop") => Change::DropKey(Key::named(name()?)),
        _ => Change::AddKey(key(runner, call, arguments)?),
    }])
}

fn key<'i>(
    runner: &mut Runner<'i, EfCore>,
    call: &PackageCall<'i>,
    arguments: Arguments<'_, 'i>,
) -> Option<Key> {
    let kind = match call
        .name
        .trim_start_matches("Add")
        .trim_start_matches("Create")
    {
        "PrimaryKey" => ConstraintKind::PrimaryKey,
        "UniqueConstraint" => ConstraintKind::Unique,
        "Index" => index(
            arguments.flag("unique", false)?,
            arguments.get("filter").is_some(),
        ),
        "ForeignKey" => {
            let columns = arguments
                .names("principalColumn")
                .or(arguments.names("principalColumns"));
            let table = table_named(arguments, "principalSchema", "principalTable")?;
            references(&table, columns.unwrap_or_default())
        }
        _ => {
            let check = ConstraintKind::Check(parse_expression(&arguments.text("sql")?)?);
            return Some(Key::new(check, Vec::new(), arguments.text("name")));
        }
    };
    let columns = match arguments.get("column").or(arguments.get("columns"))? {
        selector @ Value::Function(_) => runner.selected(selector, &call.target)?,
        _ => arguments.names("column").or(arguments.names("columns"))?,
    };
    Some(Key::new(kind, columns, arguments.text("name")))
}

fn data(method: &str, arguments: Arguments) -> Option<Vec<Rows>> {
    // Each has overloads for one value, for one row, and for several rows.
    let rows = |column: &str, value: &str| -> Option<Vec<Row>> {
        let columns = arguments
            .names(column)
            .or(arguments.names(&format!("{column}s")))?;
        let cells = match arguments.get(&format!("{value}s")) {
            Some(values) => {
                let values = values.exact_items()?.into_iter();
                values
                    .flat_map(|own| own.exact_items().unwrap_or(vec![own]))
                    .collect()
            }
            None => vec![arguments.get(value).cloned().unwrap_or(Value::NULL)],
        };
        let cell = |value: &Value| literal(value).unwrap_or(HOLE.to_owned());
        let row = |cells: &[Value]| {
            columns
                .iter()
                .cloned()
                .zip(cells.iter().map(cell))
                .collect()
        };
        Some(cells.chunks(columns.len().max(1)).map(row).collect())
    };
    let (values, keys) = (|| rows("column", "value"), || rows("keyColumn", "keyValue"));
    Some(match method {
        "InsertData" => values()?.into_iter().map(Rows::Insert).collect(),
        "DeleteData" => keys()?.into_iter().map(Rows::Delete).collect(),
        _ => (values()?.into_iter().zip(keys()?))
            .map(|(new, old)| Rows::Update(new, old))
            .collect(),
    })
}
