//! Finds the code that configures a library, and runs it for a `Host`.

use std::collections::BTreeSet;

use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{ExprKind, Index, Member, MemberId, Site, Type, TypeDef, TypeId, walk};
use crate::model::{Warning, WarningId};

/// For one mapping class or method. One that maps a thousand classes takes a tenth of it.
pub const STEPS: usize = 1_000_000;
/// How many methods may stand between a configuring method and the values of its arguments.
const MAX_CALLERS: usize = 3;
/// Past this many callers, or callers that ran out of steps, a method runs with unknown arguments.
const MAX_CALLERS_RUN: usize = 200;
const MAX_CALLERS_CUT_SHORT: usize = 5;

/// A host whose library may be called from anywhere.
pub trait Reachable<'i>: Host<'i> {
    /// The members from whose code the library has been called.
    fn reached(&mut self) -> &mut BTreeSet<MemberId>;
}

/// The members that have one of these words, where one of these namespaces is imported.
pub fn users(index: &Index, words: &[&str], namespaces: &[&str]) -> BTreeSet<MemberId> {
    let imports = |id: &MemberId| {
        let scope = index[*id].site.scope;
        namespaces.iter().any(|name| index.imports(scope, name))
    };
    let mentions = words.iter().flat_map(|word| index.mentioning(word));
    mentions.filter(imports).collect()
}

/// Runs each member until it has called the library: first through its callers, which know its
/// arguments, then alone, and last each of its lambdas.
pub fn run_users<'i, H: Reachable<'i>>(
    evaluator: &mut Evaluator<'i, H>,
    users: &BTreeSet<MemberId>,
) {
    let index = evaluator.index;
    let (mut started, mut cut_short) = (BTreeSet::new(), 0);
    for user in users.iter().map(|&id| &index[id]) {
        let is_reached = |e: &mut Evaluator<'i, H>| e.host.reached().contains(&user.id);
        let mut was_cut_short = false;
        for caller in outermost_callers(index, user, MAX_CALLERS) {
            if started.len() >= MAX_CALLERS_RUN || cut_short >= MAX_CALLERS_CUT_SHORT {
                was_cut_short = true;
            } else if caller != user.id && started.insert(caller) {
                evaluator.allow_steps(STEPS);
                evaluator.run_member(&index[caller]);
                was_cut_short |= evaluator.is_cut_short();
                cut_short += usize::from(evaluator.exhausted());
            }
        }
        if (was_cut_short || !is_reached(evaluator)) && started.insert(user.id) {
            within_limits(evaluator, user.site, |e| e.run_member(user));
        }
        for body in user.code.iter().map(|code| index.body(code)) {
            walk(&body.statements, &mut |expr| {
                if matches!(expr.kind, ExprKind::Lambda(..)) && !is_reached(evaluator) {
                    within_limits(evaluator, user.site, |e| {
                        let lambda = e.value_in(body, expr).unwrap_or_default();
                        let _ = e.invoke(&lambda, Vec::new());
                    });
                }
            });
        }
    }
}

fn outermost_callers(index: &Index, method: &Member, hops: usize) -> BTreeSet<MemberId> {
    let takes_nothing = method.parameters.is_empty()
        && method.type_parameters.is_empty()
        && index[method.owner].type_parameters.is_empty();
    let mut found = BTreeSet::new();
    if takes_nothing || hops == 0 {
        return found;
    }
    let name: &str = match method.is_constructor() {
        true => &index[method.owner].name,
        false => &method.name,
    };
    for caller in index.mentioning(name).into_iter().map(|id| &index[id]) {
        if caller.id != method.id && uses(index, caller, method.id) {
            let further = outermost_callers(index, caller, hops - 1);
            found.extend(further.is_empty().then_some(caller.id));
            found.extend(further);
        }
    }
    found
}

fn uses(index: &Index, caller: &Member, method: MemberId) -> bool {
    let mut found = false;
    for code in &caller.code {
        walk(&index.body(code).statements, &mut |expr| {
            found |= match &expr.kind {
                ExprKind::Call(call) => call.method == Some(method),
                ExprKind::New(new) => new.constructor == Some(method),
                ExprKind::MethodGroup(_, methods) => methods.contains(&method),
                _ => false,
            };
        });
    }
    found
}

/// Runs the code at `site` on a new budget, and warns if it could not be run to its end.
pub fn within_limits<'i, H: Host<'i>>(
    evaluator: &mut Evaluator<'i, H>,
    site: Site,
    run: impl FnOnce(&mut Evaluator<'i, H>),
) {
    evaluator.allow_steps(STEPS);
    run(evaluator);
    let Some(limit) = evaluator.limit_passed(STEPS) else {
        return;
    };
    evaluator.index.warn(Warning::at(
        WarningId::Limit,
        evaluator.index.location(site),
        format!(
            "this mapping code passed the limit of {limit}, so the rest of it is unknown; \
             give the missing meanings in notes"
        ),
    ));
}

/// Runs the constructor that has the fewest parameters, with unknown arguments.
pub fn construct<'i, H: Host<'i>>(evaluator: &mut Evaluator<'i, H>, class: TypeId) {
    let index = evaluator.index;
    let constructors = index.constructors(class).into_iter().map(|id| &index[id]);
    match constructors.min_by_key(|constructor| constructor.parameters.len()) {
        Some(constructor) => evaluator.run_member(constructor),
        None => _ = evaluator.instantiate(index[class].own_type()),
    }
}

/// The concrete classes under a package's class or interface, each with that base.
pub fn derived_classes(
    index: &Index,
    is_base: impl Fn(&TypeDef, &Type) -> bool,
) -> Vec<(TypeId, Type)> {
    let mut found = Vec::new();
    for direct in index.types() {
        let listed = direct.bases.iter().filter(|base| is_base(direct, base));
        for name in listed.filter_map(Type::external_name) {
            let all = [direct.id]
                .into_iter()
                .chain(index.derived_types(direct.id));
            let concrete = all.filter(|&id| !index[id].modifiers.is_abstract);
            found.extend(concrete.filter_map(|id| {
                Some((id, index.external_ancestor(&index[id].own_type(), name)?))
            }));
        }
    }
    found.sort();
    found.dedup();
    found
}

pub fn is_from(index: &Index, class: &TypeDef, base: &Type, namespace: &str) -> bool {
    (class.sites.iter()).any(|site| index.comes_from(base, site.scope, namespace))
}

/// The concrete classes that derive from a library's generic class, each with its type argument.
pub fn mapping_classes(index: &Index, namespace: &str, name: &str) -> Vec<(TypeId, TypeId)> {
    let classes = derived_classes(index, |class, base| {
        base.external_name() == Some(name) && is_from(index, class, base, namespace)
    });
    let mapped =
        |(class, base): (TypeId, Type)| Some((class, base.arguments().first()?.declared()?));
    classes.into_iter().filter_map(mapped).collect()
}

/// The member that `x => x.Name`, a `MemberInfo` or a string picks.
pub fn selected<'i, H: Host<'i>>(
    evaluator: &mut Evaluator<'i, H>,
    value: &Value<'i>,
) -> Option<String> {
    if let Some(lambda) = value.as_lambda() {
        return match lambda.selected_path()?[..] {
            [member] => member.member_name().map(str::to_owned),
            _ => None,
        };
    }
    match value {
        Value::Reflected(_) => text(&evaluator.property(value, "Name").ok()?),
        _ => text(value),
    }
}

pub fn text(value: &Value<'_>) -> Option<String> {
    value.as_text().map(str::to_owned)
}

/// What a builder's call that changes nothing here gives, so that its chain goes on. `None` for
/// what the interpreter can run itself.
pub fn chained<'i>(index: &Index, call: &PackageCall<'i>, builder: Value<'i>) -> Option<Value<'i>> {
    let is_objects = matches!(call.name, "GetType" | "ToString" | "Equals");
    let is_the_sources = !index.extension_methods(call.name, call.scope).is_empty();
    (!is_objects && !is_the_sources).then_some(builder)
}
