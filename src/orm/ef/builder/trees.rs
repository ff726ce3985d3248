//! The expression trees that code builds by hand to give many entities one filter.

use super::{Builder, Handle, selected_name};
use crate::csharp::Constant;
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::Condition;

/// A call on `Expression` or `ReplacingExpressionVisitor`. A constant's tree is the constant, and
/// a lambda's is its body.
pub(super) fn call<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    if call.target.is_symbol("ReplacingExpressionVisitor") {
        return Some(call.argument(2));
    }
    if !call.target.is_symbol("Expression") {
        return None;
    }
    let is_equality = call.argument(0).is_symbol("ExpressionType.Equal");
    let arguments = &call.arguments[usize::from(is_equality)..];
    let name = if is_equality { "Equal" } else { call.name };
    let first = builder.host.target(arguments.first()?);
    let tree = match (name, first, &arguments[1..]) {
        ("Parameter", ..) => Handle::Row,
        ("Constant" | "Convert" | "Lambda", ..) => return Some(call.argument(0)),
        ("Property" | "PropertyOrField" | "MakeMemberAccess", Some(Handle::Row), [member]) => {
            Handle::RowMember(selected_name(builder, member)?)
        }
        // `EF.Property<T>(row, "name")`
        ("Call", _, [.., row, member]) if builder.host.target(row) == Some(Handle::Row) => {
            Handle::RowMember(member.as_text()?.to_owned())
        }
        ("Not", Some(Handle::RowMember(member)), []) => {
            Handle::RowTest(member, Constant::Bool(false))
        }
        ("Equal", Some(Handle::RowMember(member)), [Value::Constant(value)]) => {
            Handle::RowTest(member, value.clone())
        }
        _ => return Some(Value::Unknown),
    };
    Some(builder.host.value(tree))
}

/// What a filter tests, whether it is written as a lambda or built as a tree.
pub(super) fn condition<'i>(builder: &mut Builder<'i>, filter: &Value<'i>) -> Condition<'i> {
    match (filter.as_lambda(), builder.host.target(filter)) {
        (Some(lambda), _) => Condition::Lambda(lambda),
        (_, Some(Handle::RowTest(property, value))) => Condition::Equals(property, value),
        (_, Some(Handle::RowMember(property))) => Condition::Equals(property, Constant::Bool(true)),
        _ => Condition::Unknown,
    }
}
