//! FreeSql's two fluent APIs: `ConfigEntity`, and `Entity` in the manner of Entity Framework.

use std::collections::BTreeMap;

use super::{Run, scans};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Call, ExprKind, Initializer, Type, TypeId};
use crate::orm::code_first::settings::{Settings, Subject};
use crate::orm::code_first::sites;
use crate::orm::shared::running::within_limits;

/// An index's settings are kept as those of a member named `index A,B`, which no real one can be.
const INDEX: &str = "index ";

/// Runs each method that configures a class.
pub fn run_all(run: &mut Run) {
    let index = run.index;
    let mut roots = BTreeMap::new();
    sites::visit(index, "ConfigEntity", |site| match &site.expr.kind {
        ExprKind::Call(call) if starts(call) => drop(roots.insert(site.member.id, site.member)),
        _ => {}
    });
    let calls = sites::calls(index, "Entity").into_iter();
    roots.extend(
        calls
            .filter(|(_, call)| starts(call))
            .map(|(site, _)| (site.member.id, site.member)),
    );
    for root in roots.into_values() {
        scans::run_member(run, root);
    }
    let applies = ["ApplyConfiguration", "ApplyConfigurationsFromAssembly"];
    if applies.iter().all(|name| index.mentioning(name).is_empty()) {
        return;
    }
    for class in index.types().filter(|class| !class.modifiers.is_abstract) {
        let own = class.own_type();
        let configuration = index.external_ancestor(&own, "IEntityTypeConfiguration");
        let entity = configuration.and_then(|own| own.arguments().first()?.declared());
        let takes_builder = |(method, _): &(_, _)| {
            let method: &crate::csharp::Member = &index[*method];
            (method.parameters.iter())
                .any(|own| own.ty.external_name() == Some("EfCoreTableFluent"))
        };
        if let Some(entity) = entity
            && index
                .methods_named(&own, "Configure")
                .iter()
                .any(takes_builder)
        {
            run.host.running = Some(index.location(class.sites[0]));
            within_limits(run, class.sites[0], |run| {
                let (this, builder) = (run.some_instance(own), handle(run, (entity, None)));
                run.call_named(&this, "Configure", vec![Value::Handle(builder)]);
            });
        }
    }
}

/// The fields of each unique index, as written.
pub fn unique_indexes(run: &mut Run, class: TypeId) -> Vec<String> {
    let all = Vec::from_iter(
        run.host
            .configured
            .clone()
            .into_iter()
            .filter(|((own, _), _)| *own == class),
    );
    let unique = all
        .into_iter()
        .filter(|(_, handle)| run.host.settings(*handle).is_on("IsUnique"));
    Vec::from_iter(unique.filter_map(|((_, name), _)| Some(name?.strip_prefix(INDEX)?.to_owned())))
}

fn starts(call: &Call) -> bool {
    match &*call.name {
        _ if call.method.is_some() => false,
        "ConfigEntity" => true,
        "Entity" => follows_code_first(call),
        _ => false,
    }
}

fn follows_code_first(call: &Call) -> bool {
    sites::is_called_on(call, &["CodeFirst", "ICodeFirst"])
        || matches!(call.target.as_ref().map(|own| &own.kind), Some(ExprKind::Call(earlier)) if starts(earlier))
}

fn handle(run: &mut Run, subject: Subject) -> usize {
    if let Some(handle) = run.host.configured.get(&subject) {
        return *handle;
    }
    let mut settings = Settings::default();
    settings.subject = Some(subject.clone());
    let handle = run.host.object(settings);
    run.host.configured.insert(subject, handle);
    handle
}

pub fn call<'i>(run: &mut Run<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    if starts(call.syntax) {
        let class = call.subject_type().and_then(Type::declared)?;
        let builder = Value::Handle(handle(run, (class, None)));
        let _ = run.invoke(call.arguments.last()?, vec![builder]);
        return Some(Value::Unknown);
    }
    let Value::Handle(own) = call.target else {
        return None;
    };
    let (class, member) = run.host.settings(own).subject.clone()?;
    let first = call.argument(0);
    let of = |run: &mut Run, name: &String| handle(run, (class, Some(name.clone())));
    let mut set = |name, value| run.host.configure(own, name, value);
    match (call.name, member.is_some()) {
        ("Property" | "HasOne" | "HasMany", false) => {
            return Some(Value::Handle(of(run, selected(&first).first()?)));
        }
        ("HasIndex" | "Index", false) => {
            let fields = selected(&call.argument(usize::from(call.name == "Index")));
            let index = of(run, &format!("{INDEX}{}", fields.join(",")));
            if call.name == "HasIndex" {
                return Some(Value::Handle(index));
            }
            run.host.configure(index, "IsUnique", call.argument(2));
        }
        ("HasKey" | "Ignore" | "Navigate", false) => {
            let (name, value) = match call.name {
                "HasKey" => ("IsPrimary", Value::bool(true)),
                "Ignore" => ("IsIgnore", Value::bool(true)),
                _ => ("Bind", call.argument(1)),
            };
            for member in selected(&first) {
                let member = of(run, &member);
                run.host.configure(member, name, value.clone());
            }
        }
        ("ToView", _) => {
            set("Name", first);
            set("DisableSyncStructure", Value::bool(true));
        }
        ("Precision" | "HasPrecision", _) => {
            set("Precision", first);
            call.arguments
                .get(1)
                .into_iter()
                .for_each(|scale| set("Scale", scale.clone()));
        }
        ("ToTable" | "HasColumnName", _) => set("Name", first),
        ("HasColumnType", _) => set("DbType", first),
        ("HasMaxLength", _) => set("StringLength", first),
        ("HasForeignKey", _) => set("Bind", Value::text(selected(&first).join(","))),
        ("IsRequired", _) => set("IsNullable", Value::bool(false)),
        ("IsRowVersion", _) => set("IsVersion", Value::bool(true)),
        ("IsUnique" | "JsonMap", _) => set(call.name, Value::bool(true)),
        // The source's own extension methods are left to the interpreter.
        (name, _) if !run.index.extension_methods(name, call.scope).is_empty() => return None,
        // The other calls set what they are named for.
        (name, _) => run.host.configure(own, name, first),
    }
    Some(call.target.clone())
}

/// The members in `"A, B"`, `x => x.A` or `x => new { x.A, x.B }`.
fn selected(selector: &Value) -> Vec<String> {
    let Some(ExprKind::Lambda(_, statements)) = selector.as_lambda().map(|own| &own.kind) else {
        return crate::orm::code_first::links::names(selector.as_text().map(str::to_owned));
    };
    let Some(result) = crate::csharp::sole_return(statements).map(|own| own.without_casts()) else {
        return Vec::new();
    };
    let parts = match &result.kind {
        ExprKind::New(new) => Vec::from_iter(new.initializers.iter().filter_map(|own| match own {
            Initializer::Member { value, .. } => Some(value),
            _ => None,
        })),
        _ => vec![result],
    };
    Vec::from_iter(
        parts
            .iter()
            .filter_map(|own| own.member_name())
            .map(str::to_owned),
    )
}
