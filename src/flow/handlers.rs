//! Dapper's type handlers, which decide how a value is sent as a parameter.

use rustc_hash::FxHashMap;

use super::value::Form;
use crate::csharp::{self, CodeList, CodeListKind, ExprKind, Index, Role, Type, TypeId};
use crate::orm::dapper;

/// The form that each registered handler gives its code list.
pub fn registered(index: &Index) -> FxHashMap<TypeId, Form> {
    let handles_enums = dapper::prefers_enum_handlers(index);
    let mut handlers = Vec::new();
    for code in (index.mentioning("AddTypeHandler").iter()).flat_map(|&m| &index[m].code) {
        csharp::walk(&index.body(code).statements, &mut |expr| match &expr.kind {
            ExprKind::Call(call) if call.name == "AddTypeHandler" => {
                handlers.extend(call.arguments.last().map(|handler| &handler.value.ty));
            }
            _ => {}
        });
    }
    let forms = handlers.into_iter().filter_map(|handler| {
        let ancestors = index.ancestry(handler);
        let base = (ancestors.iter()).find(|ty| {
            ty.external_name()
                .is_some_and(|n| n.ends_with("TypeHandler"))
        })?;
        let list = index.code_list(base.arguments().first()?.declared()?)?;
        let form = form_of(index, handler, base, &list).unwrap_or(Form::Unknown);
        (handles_enums || list.kind != CodeListKind::Enum).then_some((list.ty, form))
    });
    forms.collect()
}

fn form_of(index: &Index, handler: &Type, base: &Type, list: &CodeList) -> Option<Form> {
    if let Some(property) = smart_enum_property(base.external_name()?) {
        return Some(Form::Converted(
            index.instance_values(list, property)?.into(),
        ));
    }
    let (set_value, _) = *index.methods_named(handler, "SetValue").first()?;
    let body = index.body(index[set_value].code(Role::Body)?);
    let (mut assigned, mut operand) = (None, None);
    csharp::walk(&body.statements, &mut |expr| match &expr.kind {
        ExprKind::Assign(None, target, value) if target.member_name() == Some("Value") => {
            assigned = Some(&**value)
        }
        _ => {}
    });
    assigned?.walk(&mut |expr| {
        if matches!(expr.kind, ExprKind::Parameter(_, 1)) {
            operand = Some(expr);
        }
    });
    Some(Form::Converted(
        index.convert(body, assigned?, operand?, list)?.into(),
    ))
}

/// What a SmartEnum stores, given the name of a handler or base class from its Dapper package.
pub fn smart_enum_property(class: &str) -> Option<&'static str> {
    let (_, rest) = class.split_once("SmartEnumBy")?;
    ["Name", "Value"]
        .into_iter()
        .find(|property| rest.starts_with(property))
}
