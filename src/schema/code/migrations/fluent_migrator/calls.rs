//! What a migration inherits: the roots of its expressions, and its questions about the database.

use super::expression::{Expression, Verb};
use super::nop;
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{ExprKind, Index, Member, Type};
use crate::model::{DEFAULT_SCHEMA, ObjectName, same_name, simple_name};
use crate::schema::code::migrations::arguments::spread;
use crate::schema::code::migrations::plan::{Action, Plan};
use crate::schema::code::migrations::{Library, Runner};
use crate::tsql::bracketed;

const ROOTS: [(&str, Root); 8] = [
    ("Create", Root::Of(Verb::Create)),
    ("Alter", Root::Of(Verb::Alter)),
    ("Delete", Root::Of(Verb::Delete)),
    ("Rename", Root::Of(Verb::Rename)),
    ("Insert", Root::Of(Verb::Insert)),
    ("Update", Root::Of(Verb::Update)),
    ("Execute", Root::Execute),
    ("Schema", Root::Schema),
];
/// What the runner calls SQL Server: its general name, and that of its latest processor.
const ENGINE: [&str; 2] = ["SqlServer", "SqlServer2016"];

#[derive(Default)]
pub struct FluentMigrator {
    /// The schema of a table that is given none, unless that is the database's default.
    pub schema: Option<String>,
    pub(super) nop: Option<nop::Mapping>,
    builders: Vec<Builder>,
    /// How many of them belong to earlier migrations.
    finished: usize,
}

/// Whether something runs on SQL Server. `None` when that cannot be told.
type Applies = Option<bool>;

#[derive(Clone, Copy)]
enum Root {
    Of(Verb),
    Execute,
    Schema,
}

enum Builder {
    /// What `IfDatabase` gives.
    Engine(Applies),
    Root(Root, Applies),
    Expression(Box<Expression>),
    /// The calls so far of `Schema.Table(…).Column(…)`, each with the name that it was given.
    Question(Vec<(String, Option<String>)>),
    /// Any part of a chain for another engine.
    Skipped,
}

impl Library for FluentMigrator {
    const LABEL: &'static str = "FluentMigrator migrations";

    fn enter<'i>(runner: &mut Runner<'i, Self>, migration: &Value<'i>) -> Vec<Value<'i>> {
        for (name, root) in ROOTS {
            if runner
                .index
                .find_value(&runner.type_of(migration), name)
                .is_none()
            {
                let root = runner.host.library.hold(Builder::Root(root, Some(true)));
                let _ = runner.set_property(migration, name, root);
            }
        }
        Vec::new()
    }

    fn call<'i>(runner: &mut Runner<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        if let Some(value) = nop::call(runner, call) {
            return Some(value);
        }
        let Some(handle) = call.target.as_handle() else {
            return inherited_call(runner, call);
        };
        let builder = &mut runner.host.library.builders[handle];
        match builder {
            Builder::Skipped => {}
            Builder::Expression(_) => {
                let mut taken = std::mem::replace(builder, Builder::Skipped);
                let known = match &mut taken {
                    Builder::Expression(expression) => expression.call(runner, call),
                    _ => None,
                };
                runner.host.library.builders[handle] = taken;
                return known.map(|()| call.target.clone());
            }
            Builder::Question(asked) => {
                let asked = asked.clone();
                return ask(runner, asked, call);
            }
            &mut Builder::Root(root, applies) => return start(runner, root, applies, call),
            &mut Builder::Engine(applies) if call.name == "Delegate" => {
                let run = |runner: &mut Runner<'i, Self>| runner.invoke(&call.argument(0), vec![]);
                let _ = match applies {
                    Some(_) => run(runner),
                    None => runner.doubtfully(run),
                };
            }
            Builder::Engine(_) => return None,
        }
        Some(call.target.clone())
    }

    fn property<'i>(&mut self, handle: usize, name: &str) -> Value<'i> {
        match (&self.builders[handle], root(name)) {
            (Builder::Skipped, _) => Value::Handle(handle),
            (&Builder::Engine(applies), Some(root)) => self.hold(Builder::Root(root, applies)),
            _ => Value::Unknown,
        }
    }

    fn replaces(index: &Index, method: &Member) -> bool {
        nop::replaces(index, method)
    }

    /// Chooses among a helper's overloads, which are often written once each for `ICreateTable…`,
    /// `IAlterTable…` and so on.
    fn fits(&self, handle: usize, ty: &Type) -> bool {
        let (Builder::Expression(own), Some(name)) = (&self.builders[handle], ty.external_name())
        else {
            return true;
        };
        let families = ["CreateTable", "CreateColumn", "AlterTable", "AlterColumn"];
        let mut families = families.into_iter();
        let family = families.find(|family| name.trim_start_matches('I').starts_with(family));
        family.is_none_or(|family| family == format!("{:?}{}", own.verb, own.subject))
    }

    fn table_of(&self, handle: usize) -> Option<ObjectName> {
        match &self.builders[handle] {
            Builder::Expression(expression) => expression.table(),
            _ => None,
        }
    }

    fn leave(&mut self, plan: &mut Plan) {
        for builder in &self.builders[self.finished..] {
            if let Builder::Expression(expression) = builder {
                expression.add_to(plan);
            }
        }
        self.finished = self.builders.len();
    }
}

impl FluentMigrator {
    fn hold<'i>(&mut self, builder: Builder) -> Value<'i> {
        self.builders.push(builder);
        Value::Handle(self.builders.len() - 1)
    }

    pub(super) fn add<'i>(&mut self, expression: Expression) -> Value<'i> {
        self.hold(Builder::Expression(expression.into()))
    }

    pub(super) fn expression(&mut self, value: &Value) -> Option<&mut Expression> {
        match &mut self.builders[value.as_handle()?] {
            Builder::Expression(expression) => Some(expression),
            _ => None,
        }
    }

    pub(super) fn default_schema(&self) -> String {
        self.schema.as_deref().unwrap_or(DEFAULT_SCHEMA).to_owned()
    }
}

fn root(name: &str) -> Option<Root> {
    ROOTS.iter().find(|root| root.0 == name).map(|root| root.1)
}

fn inherited_call<'i>(
    runner: &mut Runner<'i, FluentMigrator>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let target = call.syntax.target.as_ref();
    // `Create.Table(…)` may have been resolved to the application's own class `Create`. In a
    // migration, it is the property that the library's base class has.
    if let Some(target) = target.filter(|target| matches!(target.kind, ExprKind::TypeName)) {
        let root = root(&runner.index[target.ty.declared()?].name)?;
        return start(runner, root, Some(true), call);
    }
    match call.name {
        "Insert" if call.target.is_symbol("RawSql") => {
            let raw = runner.instantiate(Type::named("RawSql", Vec::new())).ok()?;
            runner.set_property(&raw, "Value", call.argument(0)).ok()?;
            Some(raw)
        }
        "IfDatabase" if runner.is_migration(&call.target) => {
            let builder = match applies(runner, call) {
                Some(false) => Builder::Skipped,
                applies => Builder::Engine(applies),
            };
            Some(runner.host.library.hold(builder))
        }
        _ => None,
    }
}

fn applies<'i>(runner: &mut Runner<'i, FluentMigrator>, call: &PackageCall<'i>) -> Applies {
    if let [test @ Value::Function(_)] = &call.arguments[..] {
        let answers =
            ENGINE.map(|name| runner.invoke(test, vec![Value::text(name)]).ok()?.as_bool());
        return answers[0].filter(|_| answers[0] == answers[1]);
    }
    let mut applies = Some(false);
    for engine in spread(&call.arguments)? {
        let name = match &engine {
            Value::Symbol(constant) => Some(simple_name(constant)),
            _ => engine.as_text(),
        };
        match name {
            Some(name) if ENGINE.iter().any(|own| same_name(own, name)) => return Some(true),
            Some(name) if !name.to_lowercase().starts_with("sqlserver201") => {}
            _ => applies = None,
        }
    }
    applies
}

fn start<'i>(
    runner: &mut Runner<'i, FluentMigrator>,
    root: Root,
    applies: Applies,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let mut origin = runner.origin(call);
    origin.certain &= applies.is_some();
    let (first, schema) = (call.argument(0), runner.host.library.default_schema());
    match (root, call.name) {
        (Root::Schema, _) => return ask(runner, Vec::new(), call),
        (Root::Of(verb), "Schema") => {
            let name = first.as_text().filter(|_| verb == Verb::Create);
            let sql = name.map(|name| format!("CREATE SCHEMA {}", bracketed(name)));
            sql.into_iter()
                .for_each(|sql| runner.host.plan.add(&origin, Action::Sql(sql)));
            return Some(runner.host.library.hold(Builder::Skipped));
        }
        (Root::Of(_), "Sequence") => return Some(runner.host.library.hold(Builder::Skipped)),
        (Root::Of(verb), _) => {
            let expression = Expression::start(verb, call, origin, schema)?;
            return Some(runner.host.library.add(expression));
        }
        (_, "Sql") => {
            let fill = |sql: String, (name, value): (String, String)| {
                sql.replace(&format!("$({name})"), &value)
            };
            let text = first
                .as_text()
                .map(|sql| variables(call).into_iter().fold(sql.to_owned(), fill));
            runner.sql_from(&origin, call, &text.map_or(Value::Unknown, Value::text));
        }
        (_, "Script" | "EmbeddedScript") => {
            let name = runner.file_name(call);
            (runner.host.plan).script(&origin, call.scope, name, variables(call));
        }
        (_, "WithConnection") if origin.certain => drop(runner.invoke(&first, Vec::new())),
        (_, "WithConnection") => drop(runner.doubtfully(|runner| runner.invoke(&first, vec![]))),
        _ => return None,
    }
    Some(Value::Unknown)
}

/// The values for `$(name)` that are given with a script.
fn variables(call: &PackageCall) -> Vec<(String, String)> {
    let entries = call.arguments.iter().skip(1).flat_map(Value::items);
    let text = |entry: &Value, part| match entry.field(part)? {
        Value::Constant(constant) => constant.display(),
        _ => None,
    };
    (entries.filter_map(|entry| text(&entry.value, "Key").zip(text(&entry.value, "Value"))))
        .collect()
}

/// `Up` only collects its expressions, so it sees the database as the last migration left it.
fn ask<'i>(
    runner: &mut Runner<'i, FluentMigrator>,
    mut asked: Vec<(String, Option<String>)>,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    match call.name {
        "Schema" | "Table" | "Column" | "Index" | "Constraint" | "Sequence" => {
            let name = call.argument(0);
            if !(name.is_null() && call.name == "Schema") {
                asked.push((call.name.to_owned(), name.as_text().map(str::to_owned)));
            }
            Some(runner.host.library.hold(Builder::Question(asked)))
        }
        "Exists" => Some(Value::truth(exists(runner, &asked))),
        _ => None,
    }
}

fn exists(runner: &Runner<FluentMigrator>, asked: &[(String, Option<String>)]) -> Option<bool> {
    let catalog = &runner.host.plan.replay.catalog;
    let (mut schema, mut table, mut exists) = (runner.host.library.default_schema(), None, true);
    for (kind, name) in asked {
        let name = name.as_deref()?;
        exists = match kind.as_str() {
            "Schema" => {
                name.clone_into(&mut schema);
                let mut all = catalog
                    .schemas()
                    .iter()
                    .map(String::as_str)
                    .chain([DEFAULT_SCHEMA]);
                all.any(|own| same_name(own, name))
            }
            "Table" => {
                table = catalog.get(&ObjectName::new(&schema, name));
                table.is_some()
            }
            "Column" => table.is_some_and(|own| own.table.column(name).is_some()),
            "Index" | "Constraint" => table.is_some_and(|own| own.constraint(name).is_some()),
            _ => return None,
        };
    }
    Some(exists)
}
