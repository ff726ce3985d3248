//! FluentMigrator: which classes run, and in what order.

mod calls;
mod column;
mod expression;
mod nop;
mod selection;

use anyhow::Result;

use super::plan::Action;
use super::{Runner, candidate, classes_with_up, for_another_engine, grouped, up};
use crate::csharp::{Expr, ExprKind, Index, TypeId, walk};
use crate::model::{WarningId, is_among};
use crate::schema::Candidate;
use crate::schema::code::{Reader, Search};
use crate::tsql::engine_named;
use calls::FluentMigrator;
use selection::{Migration, Turn};

pub const READER: Reader = Reader {
    marks: &["FluentMigrator", "void Up("],
    is_model: false,
    read,
};

const SQL_SERVER: &str = "AddSqlServer AddSqlServer2005 AddSqlServer2008 AddSqlServer2012 \
    AddSqlServer2014 AddSqlServer2016";
/// The methods that give the runner another engine.
const OTHER_ENGINES: [(&str, &str); 5] = [
    (
        "PostgreSQL",
        "AddPostgres AddPostgres92 AddPostgres10_0 AddPostgres11_0 AddPostgres15_0",
    ),
    ("MySQL", "AddMySql AddMySql4 AddMySql5 AddMySql8"),
    ("SQLite", "AddSQLite"),
    (
        "Oracle",
        "AddOracle AddOracleManaged AddOracle12C AddOracle12CManaged",
    ),
    ("Firebird", "AddFirebird"),
];
const CONVENTIONS: &str = "DefaultConventionSet DefaultSchemaConvention";

fn read<'i>(search: &Search<'i>) -> Result<Vec<Candidate<'i>>> {
    let index = search.index;
    let classes = classes_with_up(search, |class| selection::marker(index, class).is_some());
    let by_namespace = runs_one_namespace(index);
    let set = |id: TypeId| {
        let own = Some(index[id].qualifier()).filter(|_| by_namespace);
        (index.project_id(index[id].scope()), own)
    };
    let sets = grouped(classes, set).into_iter();
    sets.map(|classes| read_set(search, classes)).collect()
}

/// Whether a runner is limited to one namespace, without those below it. Each namespace is then a
/// database of its own.
fn runs_one_namespace(index: &Index) -> bool {
    let mut runners = ["TypeFilterOptions", "RunnerContext"]
        .iter()
        .flat_map(|word| index.mentioning(word));
    let (filters, nests) = (
        index.mentioning("Namespace"),
        index.mentioning("NestedNamespaces"),
    );
    runners.any(|runner| filters.contains(&runner) && !nests.contains(&runner))
}

fn read_set<'i>(search: &Search<'i>, classes: Vec<TypeId>) -> Result<Candidate<'i>> {
    let index = search.index;
    if let Some(engine) = only_runner(index, classes[0]).or_else(|| other_engine(index)) {
        return Ok(for_another_engine::<FluentMigrator>(
            search, &classes, engine,
        ));
    }
    let migrations = selection::in_order(index, &classes);
    let default_schema = default_schema(index);
    candidate(
        search,
        &classes,
        move |runner: &mut Runner<FluentMigrator>| {
            let plan = &mut runner.host.plan;
            if let Some((class, written)) = default_schema {
                match index.constant(written) {
                    Some(schema) => {
                        runner.host.library.schema = schema.as_text().map(str::to_owned)
                    }
                    None => {
                        let origin = plan.origin_of(class);
                        plan.doubt(
                            &origin,
                            None,
                            "a default schema that is known only at run time",
                        );
                    }
                }
            }
            for (position, migration) in migrations.iter().enumerate() {
                warn_of_order(runner, migration, migrations[..position].last());
                match migration.certain {
                    true => up(runner, migration.class),
                    false => runner.doubtfully(|runner| up(runner, migration.class)),
                }
            }
        },
    )
}

fn warn_of_order(
    runner: &mut Runner<FluentMigrator>,
    own: &Migration,
    previous: Option<&Migration>,
) {
    let (index, plan) = (runner.index, &mut runner.host.plan);
    let problem = match (&own.turn, previous) {
        (Turn::Unknown(_), Some(_)) => "has a version that cannot be worked out".to_owned(),
        (Turn::Version(_), Some(previous)) if previous.turn == own.turn => {
            format!("has the version of {}", index[previous.class].name)
        }
        _ => return,
    };
    let message = format!(
        "{} {problem}, so it may have been run out of turn; give it a number of its own, or read \
         the schema from the database",
        index[own.class].name
    );
    let origin = plan.origin_of(own.class);
    plan.add(&origin, Action::Warn(WarningId::AssumedChange, message));
}

/// The engine of the project's runner packages, if none of them can reach SQL Server.
fn only_runner(index: &Index, class: TypeId) -> Option<&'static str> {
    let packages = index.project(index[class].scope()).packages.iter();
    let packages = packages.map(|name| name.to_lowercase());
    let runners = packages
        .filter(|name| name.starts_with("fluentmigrator.runner") && !name.ends_with(".core"));
    let engines: Option<Vec<_>> = runners.map(|name| engine_named(&name)).collect();
    engines?.pop()
}

/// The engine that the application's runner is given, if it is never given SQL Server.
fn other_engine(index: &Index) -> Option<&'static str> {
    let runners = index.mentioning("ConfigureRunner");
    let users = |methods: &'static str| methods.split(' ').flat_map(|name| index.mentioning(name));
    let mut engines = OTHER_ENGINES.iter();
    let engine = engines.find(|(_, methods)| users(methods).any(|own| runners.contains(&own)))?;
    users(SQL_SERVER).next().is_none().then_some(engine.0)
}

/// What the runner's conventions are given as the schema, and the class that does so.
fn default_schema(index: &Index) -> Option<(TypeId, &Expr)> {
    let mut found = None;
    for member in CONVENTIONS
        .split(' ')
        .flat_map(|name| index.mentioning(name))
    {
        for code in &index[member].code {
            walk(&index.body(code).statements, &mut |expr| {
                if let ExprKind::New(new) = &expr.kind
                    && expr
                        .ty
                        .external_name()
                        .is_some_and(|name| is_among(CONVENTIONS, name))
                    && let Some(schema) = new.arguments.first()
                {
                    found.get_or_insert((index[member].owner, &schema.value));
                }
            });
        }
    }
    found
}
