//! Stands in for `FluentMappingBuilder` and `MappingSchema` while the code that uses them is run.

use std::collections::{BTreeMap, BTreeSet};

use super::MAPPING;
use crate::csharp::eval::{Evaluator, Host, PackageCall, Region, Value};
use crate::csharp::{Index, MemberId, Type, TypeId};
use crate::orm::shared::configured::Configured;
use crate::orm::shared::members::{converted, find_member};
use crate::orm::shared::running::{Reachable, chained, run_users, selected, text, users};

const CONVERTER_SETTERS: [&str; 2] = ["SetConverter", "SetConvertExpression"];

type Builder<'i> = Evaluator<'i, Library>;

#[derive(Default)]
pub struct Library {
    pub classes: BTreeMap<TypeId, Configured>,
    /// The types that a `MappingSchema` converts by the application's own code.
    pub converted: Vec<TypeId>,
    /// The enums that it stores as text. `Enum` stands for all.
    pub as_text: Vec<Type>,
    handles: Vec<Handle>,
    reached: BTreeSet<MemberId>,
}

/// A builder, with the class and member that its chain last picked.
#[derive(Clone, Default)]
struct Handle {
    /// Where the `FluentMappingBuilder` was made.
    region: Region,
    class: Option<TypeId>,
    member: Option<String>,
}

pub fn read(index: &Index) -> Library {
    let mut found = users(index, &["HasAttribute"], &[MAPPING]);
    // The builder's is given an attribute. `property.HasAttribute<T>()` only asks about one.
    found.retain(|&id| {
        let calls = index.calls_in(&index[id], "HasAttribute");
        calls.iter().any(|site| !site.call.arguments.is_empty())
    });
    found.extend(users(index, &["Entity"], &[MAPPING]));
    found.retain(|&id| {
        let has_builder = || {
            index[id]
                .parameters
                .iter()
                .any(|p| p.ty.external_name() == Some("FluentMappingBuilder"))
        };
        !index.imports(index[id].site.scope, "Microsoft.EntityFrameworkCore") || has_builder()
    });
    found.extend(users(index, &CONVERTER_SETTERS, &[MAPPING]));
    found.extend(users(index, &["SetDefaultFromEnumType"], &[MAPPING]));
    found.extend(users(
        index,
        &["GetFluentMappingBuilder"],
        &["LinqToDB", MAPPING],
    ));
    let mut builder = Evaluator::new(index, Library::default(), 0);
    run_users(&mut builder, &found);
    builder.host
}

impl Library {
    fn value<'i>(&mut self, handle: Handle) -> Value<'i> {
        self.handles.push(handle);
        Value::Handle(self.handles.len() - 1)
    }
}

impl Reachable<'_> for Library {
    fn reached(&mut self) -> &mut BTreeSet<MemberId> {
        &mut self.reached
    }
}

impl<'i> Host<'i> for Library {
    fn call(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let value = schema_call(builder, call).or_else(|| builder_call(builder, call))?;
        builder.host.reached.extend(call.scope.member);
        Some(value)
    }
}

fn schema_call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    match call.name {
        "GetFluentMappingBuilder" => {
            let region = builder.region();
            return Some(builder.host.value(Handle {
                region,
                ..Handle::default()
            }));
        }
        "SetDefaultFromEnumType" if call.argument(1).as_type() == Some(&Type::STRING) => {
            builder.host.as_text.extend(call.subject_type().cloned());
        }
        name if CONVERTER_SETTERS.contains(&name) => {
            (builder.host.converted).extend(call.subject_type().and_then(Type::declared));
        }
        _ => return None,
    }
    Some(call.target.clone())
}

fn builder_call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let index = builder.index;
    let receiver = call
        .syntax
        .target
        .as_ref()
        .and_then(|t| t.ty.external_name());
    let mut handle = match &call.target {
        Value::Handle(position) => builder.host.handles[*position].clone(),
        Value::Object(object) if object.ty.external_name() == Some("FluentMappingBuilder") => {
            Handle {
                region: object.region,
                ..Handle::default()
            }
        }
        Value::Unknown if receiver == Some("FluentMappingBuilder") => Handle::default(),
        Value::Unknown
            if call.name == "Entity"
                && receiver.is_none()
                && index.imports(call.scope, MAPPING) =>
        {
            Handle::default()
        }
        _ => return None,
    };
    let first = call.argument(0);
    let picks_member = first.as_lambda().is_some();
    match call.name {
        "Entity" => {
            let class = call.type_arguments.first().and_then(Type::declared);
            (handle.class, handle.member) = (class.filter(|_| is_for_sql_server(&first)), None);
        }
        "Property" | "Member" | "HasColumn" | "Ignore" => handle.member = selected(builder, &first),
        "HasAttribute" => {
            let named = call.type_arguments.first().and_then(Type::declared);
            handle.class = named.or(handle.class);
            if picks_member {
                handle.member = selected(builder, &first);
            }
        }
        "Association" => handle.member = None,
        _ => {}
    }
    let is_known = handle
        .class
        .is_some_and(|class| configure(builder, class, &handle, call));
    let next = builder.host.value(handle);
    if is_known || call.name == "Entity" {
        return Some(next);
    }
    chained(index, call, next)
}

/// `Entity<T>(configuration)` may name one database.
fn is_for_sql_server(configuration: &Value<'_>) -> bool {
    match configuration {
        Value::Symbol(name) => name.contains("SqlServer") || !name.contains("ProviderName."),
        _ => (configuration.as_text())
            .is_none_or(|name| name.is_empty() || name.starts_with("SqlServer")),
    }
}

/// Whether the call is one of those that matter.
fn configure<'i>(
    builder: &mut Builder<'i>,
    class: TypeId,
    handle: &Handle,
    call: &PackageCall<'i>,
) -> bool {
    let (index, first) = (builder.index, call.argument(0));
    let is_certain = builder.region() == handle.region;
    let form = matches!(call.name, "HasConversion" | "HasConversionFunc").then(|| {
        let member = handle
            .member
            .as_ref()
            .and_then(|name| find_member(index, class, name));
        converted(
            index,
            &member.map(|(_, ty)| ty).unwrap_or_default(),
            |list| builder.literals(list, |builder, member| builder.invoke(&first, vec![member])),
        )
    });
    let attribute = call
        .arguments
        .last()
        .filter(|_| call.name == "HasAttribute");
    let (attribute, given) = match attribute {
        Some(value @ Value::Object(object)) => {
            let positional = Some(object.package_argument(0)).filter(Value::is_known);
            (
                object.ty.external_name(),
                value.field("Name").or(positional),
            )
        }
        _ => (None, Some(first)),
    };
    let configured = builder.host.classes.entry(class).or_default();
    let column =
        (handle.member.clone()).map(|member| configured.columns.entry(member).or_default());
    let name = given.as_ref().map(text);
    match (attribute.unwrap_or(call.name), column, name) {
        ("HasTableName", _, Some(name)) => configured.table.set(name, is_certain),
        ("TableAttribute", _, name) => {
            name.into_iter()
                .for_each(|name| configured.table.set(name, is_certain));
            if let Some(schema) = call.argument(0).field("Schema") {
                configured.schema.set(text(&schema), is_certain);
            }
        }
        ("HasSchemaName", ..) if given.is_some_and(|name| name.is_null()) => {}
        ("HasSchemaName", _, Some(name)) => configured.schema.set(name, is_certain),
        ("IsColumnRequired", ..) => configured.columns_required = Some(true),
        ("IsColumnNotRequired", ..) => configured.columns_required = Some(false),
        ("HasColumnName" | "ColumnAttribute", Some(column), Some(name)) => {
            column.name.set(name, is_certain)
        }
        (
            "Ignore" | "IsNotColumn" | "IsAlias" | "IsExpression" | "NotColumnAttribute",
            Some(column),
            _,
        ) => column.ignored = true,
        (_, Some(column), _) if let Some(form) = form => column.form.set(form, is_certain),
        _ => return matches!(call.name, "Property" | "Member" | "HasColumn"),
    }
    true
}
