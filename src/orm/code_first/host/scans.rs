//! Runs the code that gathers classes for a call such as `InitTables(types)`.

use std::collections::BTreeMap;

use super::Run;
use crate::csharp::eval::{Item, PackageCall, Value};
use crate::csharp::{Call, Constant, Expr, ExprKind, Index, Member, Scope, Type, TypeId};
use crate::orm::code_first::sites::{self, Site};

/// How many methods may stand between the one that gathers the classes and the call.
const MAX_CALLERS: usize = 3;
pub const STEPS: usize = 200_000;
const STEPS_PER_TYPE: usize = 200;
/// A test that uses one of these is a test of types.
const REFLECTION: [&str; 12] = [
    "IsDefined",
    "GetCustomAttribute",
    "GetCustomAttributes",
    "IsAssignableFrom",
    "IsAssignableTo",
    "IsSubclassOf",
    "GetInterfaces",
    "BaseType",
    "Namespace",
    "IsClass",
    "IsAbstract",
    "IsInterface",
];
const LISTINGS: [&str; 4] = [
    "GetTypes",
    "GetExportedTypes",
    "ExportedTypes",
    "DefinedTypes",
];

/// What one call is given.
pub struct Scan<'i> {
    call: &'i Call,
    /// Each class, with whether it is certainly among them.
    pub classes: BTreeMap<TypeId, bool>,
    /// It may be given others.
    pub is_open: bool,
    /// An assembly was not known and all classes were tried, or a condition was not.
    pub is_wide: bool,
}

impl<'i> Scan<'i> {
    pub fn is_settled(&self) -> bool {
        !self.is_open && !self.classes.is_empty()
    }

    fn add(&mut self, items: Vec<Item<'i>>) {
        for item in items {
            match item.value {
                Value::Type(Type::Declared(class, _)) => {
                    *self.classes.entry(class).or_default() |= item.certain;
                }
                other => self.is_open |= !other.is_known(),
            }
        }
    }
}

/// Runs the method that has the call, and then its callers while that leaves anything unknown.
/// `None` for a call that only passes on a parameter of a method that nothing calls.
pub fn evaluate<'i>(run: &mut Run<'i>, site: Site<'i>, call: &'i Call) -> Option<Scan<'i>> {
    let is_parameter = matches!(call.argument(0)?.kind, ExprKind::Parameter(..));
    if is_parameter && callers(run.index, &[site.member]).is_empty() {
        return None;
    }
    let mut roots = vec![site.member];
    let mut scan = attempt(run, call, &roots);
    for _ in 0..MAX_CALLERS {
        if scan.is_settled() {
            break;
        }
        roots = callers(run.index, &roots);
        let wider = attempt(run, call, &roots);
        if !wider.classes.is_empty() {
            scan = wider;
        }
    }
    Some(scan)
}

fn attempt<'i>(run: &mut Run<'i>, call: &'i Call, roots: &[&'i Member]) -> Scan<'i> {
    let empty = || Scan {
        call,
        classes: BTreeMap::new(),
        is_open: false,
        is_wide: false,
    };
    run.host.scan = Some(empty());
    let mut is_cut_short = false;
    for root in roots {
        run_member(run, root);
        is_cut_short |= run.is_cut_short();
    }
    let mut scan = run.host.scan.take().unwrap_or_else(empty);
    scan.is_open |= is_cut_short;
    scan
}

pub fn run_member<'i>(run: &mut Run<'i>, member: &'i Member) {
    run.host.running = Some(run.index.location(member.site));
    run.allow_steps(STEPS + STEPS_PER_TYPE * run.index.types().count());
    run.run_member(member);
}

fn callers<'i>(index: &'i Index, methods: &[&'i Member]) -> Vec<&'i Member> {
    let mut found = BTreeMap::new();
    for method in methods {
        let callees = [vec![method.id], index.overridden(method.id)].concat();
        let mut calls = sites::calls(index, &method.name);
        calls.retain(|(_, call)| call.method.is_none_or(|id| callees.contains(&id)));
        found.extend(calls.iter().map(|(site, _)| (site.member.id, site.member)));
    }
    found.into_values().collect()
}

/// The call that is watched, and the ways to an assembly's classes.
pub fn call<'i>(run: &mut Run<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    if std::ptr::eq(run.host.scan.as_ref()?.call, call.syntax) {
        return record(run, call);
    }
    let function = call.argument(0);
    if call.name == "WhereIF" && matches!(call.target, Value::Collection(_)) {
        let applies = function.as_bool();
        return Some(match applies {
            Some(false) => call.target.clone(),
            _ => filter(
                run,
                call.target.items(),
                &call.argument(1),
                applies.is_some(),
            ),
        });
    }
    if call.target.is_known() {
        return None;
    }
    let uses = |names: &[&str]| function.as_lambda().is_some_and(|own| mentions(own, names));
    match call.name {
        "Load" | "LoadFrom" | "LoadFile" | "LoadFromAssemblyName" | "LoadFromAssemblyPath" => {
            let mut names = Vec::from_iter(function.as_text().map(str::to_owned));
            call.syntax.argument(0)?.walk(&mut |part| {
                if let ExprKind::Literal(Constant::Text(text)) = &part.kind {
                    names.push(text.clone());
                }
            });
            let scope = names.iter().find_map(|name| assembly(run.index, name))?;
            Some(Value::Assembly(scope))
        }
        "GetTypes" | "GetExportedTypes" if call.arguments.is_empty() => {
            let types = all_types(run, None);
            Some(run.list(types))
        }
        "SelectMany" if uses(&LISTINGS) => {
            let mut items = run.invoke(&function, vec![Value::Unknown]).ok()?.items();
            // The interpreter's own list of an unknown assembly ends with any number of others.
            if items.len() > 1 && items.pop_if(|last| !last.value.is_known()).is_some() {
                items.iter_mut().for_each(|item| item.certain = true);
                run.host.scan.as_mut()?.is_wide = true;
            }
            Some(run.list(items))
        }
        "Where" | "FindAll" if uses(&REFLECTION) => {
            let types = all_types(run, None);
            Some(filter(run, types, &function, true))
        }
        _ => None,
    }
}

fn filter<'i>(
    run: &mut Run<'i>,
    items: Vec<Item<'i>>,
    test: &Value<'i>,
    applies: bool,
) -> Value<'i> {
    let kept = items.into_iter().filter_map(|Item { value, certain }| {
        let passes = run.invoke(test, vec![value.clone()]).ok()?.as_bool();
        let certain = certain && passes == Some(true);
        (passes != Some(false) || !applies).then_some(Item { value, certain })
    });
    let kept = Vec::from_iter(kept);
    run.list(kept)
}

fn record<'i>(run: &mut Run<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let mut items = Vec::new();
    let mut is_one_by_one = false;
    for argument in &call.arguments {
        match argument {
            Value::Type(_) => {
                is_one_by_one = true;
                items.push(Item::certain(argument.clone()));
            }
            // An assembly's name, unless it follows a class and names its table.
            Value::Constant(Constant::Text(name)) if !is_one_by_one => {
                match assembly(run.index, name) {
                    Some(scope) => items.extend(all_types(run, Some(scope))),
                    None => items.push(Item::default()),
                }
            }
            Value::Constant(Constant::Bool(_)) => {}
            _ if is_one_by_one => {}
            _ => items.extend(argument.items()),
        }
    }
    let in_doubt = run.in_doubt();
    let scan = run.host.scan.as_mut()?;
    scan.is_wide |= is_one_by_one && in_doubt;
    scan.add(items);
    Some(Value::Unknown)
}

fn all_types<'i>(run: &mut Run<'i>, assembly: Option<Scope>) -> Vec<Item<'i>> {
    let index = run.index;
    if let Some(scan) = &mut run.host.scan {
        scan.is_wide |= assembly.is_none();
    }
    let project = assembly.map(|scope| index.project_id(scope));
    let types = (index.types())
        .filter(|class| project.is_none_or(|project| index.project_id(class.scope()) == project));
    Vec::from_iter(types.map(|own| Item::certain(Value::Type(Type::Declared(own.id, Vec::new())))))
}

/// Some code of the project that builds the assembly of this name or path.
fn assembly(index: &Index, written: &str) -> Option<Scope> {
    let name = written.rsplit(['/', '\\']).next()?;
    let name = name.strip_suffix(".dll").unwrap_or(name);
    let mut scopes = index.types().map(|class| class.scope());
    scopes.find(|scope| !name.is_empty() && index.project(*scope).name.eq_ignore_ascii_case(name))
}

fn mentions(lambda: &Expr, names: &[&str]) -> bool {
    let mut is_found = false;
    lambda.walk(&mut |expr| {
        is_found |= match &expr.kind {
            ExprKind::Call(call) => names.contains(&&*call.name),
            _ => expr.member_name().is_some_and(|name| names.contains(&name)),
        };
    });
    is_found
}
