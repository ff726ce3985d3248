//! nopCommerce 4, which makes a table from a class and its entity builder.
//!
//! Its own code does that by reflection, and a plug-in's repository lacks it, so it is not run.

use rustc_hash::FxHashMap;

use super::calls::FluentMigrator;
use super::expression::{Expression, Verb};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Index, Member, Primitive, Type, TypeId};
use crate::model::{ObjectName, is_among, same_name};
use crate::orm::nop::{Names, builders, mapped_members};
use crate::schema::code::migrations::Runner;
use crate::schema::code::migrations::arguments::Arguments;
use crate::schema::code::migrations::change::Column;

const CREATING: &str = "TableFor BuildTable CreateTableIfNotExists";
const OTHERS: &str = "ForeignKey AsNopDateTime2 GetTableName GetColumnName";
const KEY: &str = "Id";

pub struct Mapping {
    names: Names,
    builders: FxHashMap<TypeId, TypeId>,
}

pub fn replaces(index: &Index, method: &Member) -> bool {
    index[method.owner].full_name.starts_with("Nop.Data.")
        && (is_among(CREATING, &method.name) || is_among(OTHERS, &method.name))
}

pub fn call<'i>(
    runner: &mut Runner<'i, FluentMigrator>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let index = runner.index;
    if !(is_among(CREATING, call.name) || is_among(OTHERS, call.name)) {
        return None;
    }
    let namespaces = [
        "Nop",
        "Nop.Data.Extensions",
        "Nop.Data.Mapping",
        "Nop.Data.Migrations",
    ];
    if !namespaces.iter().any(|own| index.imports(call.scope, own)) {
        return None;
    }
    let receiver = call.target.clone();
    let schema = runner.host.library.default_schema();
    if call.name == "AsNopDateTime2" {
        let (column, _) = runner
            .host
            .library
            .expression(&receiver)?
            .columns
            .last_mut()?;
        column.sql_type = Some("datetime2(6)".to_owned());
        return Some(receiver);
    }
    let ty = call.subject_type()?;
    let names = &mapping(runner).names;
    let table = names.table(index, ty);
    match call.name {
        "GetTableName" => Some(Value::text(table?)),
        "GetColumnName" => Some(Value::text(
            names.column(ty.declared(), call.arguments.get(1)?.as_text()?),
        )),
        "ForeignKey" => {
            let arguments = Arguments::new(call, "primaryTableName primaryColumnName");
            let table = ObjectName::new(
                schema,
                arguments.optional_text("primaryTableName")?.or(table)?,
            );
            let column = arguments
                .optional_text("primaryColumnName")?
                .unwrap_or(KEY.to_owned());
            runner
                .host
                .library
                .expression(&receiver)?
                .refer(&table, column, None);
            Some(receiver)
        }
        _ => {
            let name = ObjectName::new(&schema, table.as_ref()?);
            let exists = runner.host.plan.replay.catalog.get(&name).is_some();
            if !(exists && call.name == "CreateTableIfNotExists") {
                let expression =
                    Expression::new(Verb::Create, "Table", table, runner.origin(call), schema);
                if ty
                    .declared()
                    .and_then(|class| create(runner, class, expression))
                    .is_none()
                {
                    runner.record(call, Some(name), None);
                }
            }
            Some(Value::Unknown)
        }
    }
}

fn mapping<'a>(runner: &'a mut Runner<FluentMigrator>) -> &'a Mapping {
    let index = runner.index;
    runner.host.library.nop.get_or_insert_with(|| Mapping {
        names: Names::read(index),
        builders: builders(index),
    })
}

/// The builder's columns, a key unless it set one, and then every other property of a plain type.
fn create(
    runner: &mut Runner<FluentMigrator>,
    class: TypeId,
    expression: Expression,
) -> Option<()> {
    let index = runner.index;
    let table = runner.host.library.add(expression);
    if let Some(&builder) = mapping(runner).builders.get(&class) {
        let builder = runner.instantiate(index[builder].own_type()).ok()?;
        runner
            .call_named(&builder, "MapEntity", vec![table.clone()])?
            .ok()?;
    }
    let names = &mapping(runner).names;
    let members = mapped_members(index, class).into_iter();
    let others = Vec::from_iter(members.filter_map(|(member, ty)| {
        Some(Column {
            name: names.column(Some(class), &member.name),
            sql_type: Some(sql_type(index, &ty)?.to_owned()),
            nullable: matches!(ty, Type::Nullable(_) | Type::STRING | Type::Array(_)),
            ..Column::default()
        })
        .filter(|_| member.name != KEY)
    }));
    let expression = runner.host.library.expression(&table)?;
    if expression.primary_key.columns.is_empty() {
        let key = Column {
            name: KEY.to_owned(),
            sql_type: Some("int".to_owned()),
            identity: Some((1, 1)),
            ..Column::default()
        };
        expression.columns.insert(0, (key, false));
        expression.primary_key.columns.push(KEY.to_owned());
    }
    for column in others {
        if !expression
            .columns
            .iter()
            .any(|own| same_name(&own.0.name, &column.name))
        {
            expression.columns.push((column, false));
        }
    }
    Some(())
}

fn sql_type(index: &Index, ty: &Type) -> Option<&'static str> {
    let ty = ty.without_nullable();
    Some(match (ty, ty.external_name()) {
        (&Type::INT, _) => "int",
        (&Type::BOOL, _) => "bit",
        (&Type::STRING, _) => "nvarchar(max)",
        (Type::Primitive(Primitive::Long), _) => "bigint",
        (Type::Primitive(Primitive::Decimal), _) => "decimal(18,4)",
        (Type::Array(element), _) if element.primitive() == Some(Primitive::Byte) => {
            "varbinary(max)"
        }
        (_, Some("Guid")) => "uniqueidentifier",
        (_, Some("DateTime")) => {
            // Versions before 4.60 have the helpers, but not the one for a precision.
            let is_old = !index.types_named("NopEntityBuilder").is_empty()
                && index.mentioning("AsNopDateTime2").is_empty();
            if is_old { "datetime2" } else { "datetime2(6)" }
        }
        _ => return None,
    })
}
