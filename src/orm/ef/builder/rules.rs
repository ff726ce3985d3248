//! EF6's `Types()` and `Properties()`: rules that run last, and yield to all else.

use super::{Builder, Handle};
use crate::csharp::Type;
use crate::csharp::eval::{PackageCall, Value};
use crate::orm::ef::DraftId;
use crate::orm::ef::discovery::Role;

#[derive(Clone)]
pub(super) struct Rule<'i> {
    for_properties: bool,
    /// Unknown for all.
    ty: Type,
    tests: Vec<Value<'i>>,
    /// `Having`: what it gives is passed to the action, and null leaves the subject out.
    capture: Option<Value<'i>>,
    action: Option<Value<'i>>,
}

pub(super) fn start<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Value<'i> {
    let rule = Rule {
        for_properties: call.name == "Properties",
        ty: call.type_arguments.first().cloned().unwrap_or_default(),
        tests: Vec::new(),
        capture: None,
        action: None,
    };
    add(builder, rule)
}

fn add<'i>(builder: &mut Builder<'i>, rule: Rule<'i>) -> Value<'i> {
    builder.host.rules.push(rule);
    builder
        .host
        .value(Handle::Rule(builder.host.rules.len() - 1))
}

pub(super) fn call<'i>(
    builder: &mut Builder<'i>,
    position: usize,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let mut rule = builder.host.rules.get(position)?.clone();
    match call.name {
        "Where" => rule.tests.push(call.argument(0)),
        "Having" => rule.capture = Some(call.argument(0)),
        "Configure" => rule.action = Some(call.argument(0)),
        _ => return None,
    }
    if builder.in_doubt() {
        rule.tests.push(Value::Unknown);
    }
    Some(add(builder, rule))
}

pub(super) fn apply_all(builder: &mut Builder<'_>) {
    for rule in std::mem::take(&mut builder.host.rules)
        .iter()
        .filter(|rule| rule.action.is_some())
    {
        for id in builder.host.draft.discover() {
            for (subject, handle) in subjects(builder, rule, id) {
                apply(builder, rule, &subject, handle);
            }
        }
    }
}

/// Each as the rule's tests see it, and as its action does.
fn subjects<'i>(
    builder: &mut Builder<'i>,
    rule: &Rule<'i>,
    id: DraftId,
) -> Vec<(Value<'i>, Handle)> {
    let (index, draft) = (builder.index, &mut builder.host.draft);
    let fits = |ty: &Type| index.is_assignable(rule.ty.without_nullable(), ty.without_nullable());
    let class = draft.types[id].ty.clone();
    if !rule.for_properties {
        let is_entity = draft.types[id].owner.is_none() && !draft.is_classless(id);
        let applies = is_entity && fits(&class) != Some(false);
        return Vec::from_iter(applies.then_some((Value::Type(class), Handle::Type(id))));
    }
    let columns = draft.members(id).into_iter().filter(|mapped| {
        let is_own = mapped.role == Role::Column && draft.home(id, &mapped.name) == id;
        is_own && (rule.ty == Type::Unknown || fits(&mapped.ty) == Some(true))
    });
    let subjects = columns.filter_map(|mapped| {
        Some((
            Value::reflected(mapped.member?.id, &class),
            Handle::Property(id, mapped.name),
        ))
    });
    subjects.collect()
}

fn apply<'i>(builder: &mut Builder<'i>, rule: &Rule<'i>, subject: &Value<'i>, handle: Handle) {
    let mut ask = |test: &Value<'i>| {
        builder
            .invoke(test, vec![subject.clone()])
            .unwrap_or_default()
    };
    let mut answers = Vec::from_iter(rule.tests.iter().map(|test| ask(test).as_bool()));
    let captured = rule.capture.as_ref().map(ask);
    answers.extend((captured.iter()).map(|value| value.is_known().then(|| !value.is_null())));
    let (Some(action), false) = (&rule.action, answers.contains(&Some(false))) else {
        return;
    };
    let arguments = [builder.host.value(handle)]
        .into_iter()
        .chain(captured)
        .collect();
    let _ = match answers.contains(&None) {
        true => builder.doubtfully(|builder| builder.invoke(action, arguments)),
        false => builder.invoke(action, arguments),
    };
}
