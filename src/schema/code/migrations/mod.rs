//! Migrations written in C#.
//!
//! A `Library` says what its calls mean, as `Change`s in a `Plan`. Everything else is shared: SQL
//! from strings, files and resources, the warnings for steps in doubt, and the replay.

mod arguments;
mod change;
pub mod ef6;
pub mod ef_core;
pub mod fluent_migrator;
mod host;
pub mod migrator_net;
mod plan;
mod resources;
mod rows;
pub mod simple_migrations;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Search;
use crate::csharp::eval::{Evaluator, PackageCall, Value};
use crate::csharp::{Index, Member, Role, Type, TypeDef, TypeId, TypeKind, on_deep_stack};
use crate::model::{Location, ObjectName, Warning, WarningId, sort_distinct};
use crate::schema::catalog::Catalog;
use crate::schema::paths::{common_folder, is_within, project_folder};
use crate::schema::{Candidate, Draft, Kind, Nature};
use crate::tsql::engine_named;
use host::Migrating;
use plan::Plan;

/// For one migration, which may create every table and seed thousands of rows.
const STEPS: usize = 2_000_000;

type Runner<'i, L> = Evaluator<'i, Migrating<'i, L>>;

/// One library's API. Its builders are `Value::Handle`s.
trait Library: Default + 'static {
    /// Follows "from", as in "from EF6 migrations".
    const LABEL: &'static str;

    /// Gives a migration what it inherits from the library, and returns the arguments of `Up`.
    fn enter<'i>(_runner: &mut Runner<'i, Self>, _migration: &Value<'i>) -> Vec<Value<'i>> {
        Vec::new()
    }

    /// `None` for a call that is not the library's.
    fn call<'i>(runner: &mut Runner<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>>;

    fn property<'i>(&mut self, _handle: usize, _name: &str) -> Value<'i> {
        Value::Unknown
    }

    fn element<'i>(&mut self, _handle: usize, _key: &Value<'i>) -> Value<'i> {
        Value::Unknown
    }

    /// The value of one of the library's dotted names.
    fn constant<'i>(_name: &str) -> Option<Value<'i>> {
        None
    }

    /// Whether `call` stands in for this method of the source.
    fn replaces(_index: &Index, _method: &Member) -> bool {
        false
    }

    /// Whether a builder can be passed as this type.
    fn fits(&self, _handle: usize, _ty: &Type) -> bool {
        true
    }

    /// The table that a builder works on.
    fn table_of(&self, _handle: usize) -> Option<ObjectName> {
        None
    }

    /// Called after `Up`, to add what the builders have collected.
    fn leave(&mut self, _plan: &mut Plan) {}
}

/// The classes in the searched path that can be run, with an `Up` of their own or an inherited one.
fn classes_with_up<'i>(search: &Search<'i>, is_wanted: impl Fn(&TypeDef) -> bool) -> Vec<TypeId> {
    let index = search.index;
    let methods = index.members();
    let methods = methods.filter(|m| m.name == "Up" && m.code(Role::Body).is_some());
    let mut classes: Vec<_> = methods
        .flat_map(|up| [vec![up.owner], index.derived_types(up.owner)].concat())
        .collect();
    sort_distinct(&mut classes);
    classes.retain(|&id| {
        let class = &index[id];
        class.kind == TypeKind::Class
            && !class.modifiers.is_abstract
            && is_wanted(class)
            && search.covers(class.scope())
    });
    // An application for several engines has a project or a namespace for each.
    let is_foreign = |id: &TypeId| {
        let (class, project) = (&index[*id], index.project(index[*id].scope()));
        engine_named(&format!(
            "{}/{}",
            project.name,
            class.qualifier().replace('.', "/")
        ))
        .is_some()
    };
    if !classes.iter().all(is_foreign) {
        classes.retain(|id| !is_foreign(id));
    }
    classes
}

/// The classes with equal keys, in the order of the keys.
fn grouped<K: Ord>(classes: Vec<TypeId>, key: impl Fn(TypeId) -> K) -> Vec<Vec<TypeId>> {
    let mut groups = std::collections::BTreeMap::<K, Vec<TypeId>>::new();
    for class in classes {
        groups.entry(key(class)).or_default().push(class);
    }
    groups.into_values().collect()
}

/// Each project's classes that have `[Migration(n)]` of one of these namespaces, in that order.
fn numbered<'i, L: Library>(
    search: &Search<'i>,
    namespaces: &[&str],
) -> Result<Vec<Candidate<'i>>> {
    let index = search.index;
    let version = |class: &TypeDef| {
        let attribute = class.attribute("Migration")?;
        let mut namespaces = namespaces.iter();
        namespaces.find(|own| index.comes_from(&attribute.ty, class.scope(), own))?;
        index
            .constant(index.attribute_argument(attribute, Some(0), "version")?)?
            .as_integer()
    };
    let mut classes = classes_with_up(search, |class| version(class).is_some());
    classes.sort_by_cached_key(|&id| version(&index[id]));
    let read = |classes: Vec<TypeId>| {
        let in_order = classes.clone();
        candidate(search, &classes, move |runner: &mut Runner<L>| {
            in_order.iter().for_each(|&class| up(runner, class));
        })
    };
    let sets = grouped(classes, |id| index.project_id(index[id].scope()));
    sets.into_iter().map(read).collect()
}

/// One set of migrations as a source. `run` takes them in their order.
fn candidate<'i, L: Library>(
    search: &Search<'i>,
    classes: &[TypeId],
    run: impl Fn(&mut Runner<'i, L>) + Send + Sync + 'i,
) -> Result<Candidate<'i>> {
    let (index, options) = (search.index, search.options);
    let steps = move |start: &Catalog| {
        let host = Plan::new(index, options, start.clone());
        Ok(on_deep_stack(|| {
            let mut runner = Evaluator::new(index, Migrating::new(host), STEPS);
            run(&mut runner);
            runner.host.plan.replay
        }))
    };
    Candidate::of_steps(&home(search, classes), kind::<L>(), steps)
}

fn for_another_engine<'i, L: Library>(
    search: &Search<'i>,
    classes: &[TypeId],
    engine: &str,
) -> Candidate<'i> {
    let path = home(search, classes);
    let message = format!(
        "these {} are for {engine}; give --schema a source that was made for SQL Server",
        L::LABEL
    );
    let warning = Warning::at(WarningId::UnreadSource, Location::file(&*path), message);
    Candidate::of_tables(&path, kind::<L>(), Draft::default(), vec![warning])
}

fn kind<L: Library>() -> Kind {
    Kind {
        label: L::LABEL,
        nature: Nature::Migrations,
    }
}

/// The folder that has the migrations. `Migrations/2024` gives `Migrations`, which will have next
/// year's too.
fn home(search: &Search, classes: &[TypeId]) -> PathBuf {
    let index = search.index;
    let common = common_folder(classes.iter().map(|&id| index.path(index[id].scope())));
    if !is_within(&common, search.within) {
        return search.within.to_owned();
    }
    let project = project_folder(&common);
    let is_dated = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.contains(|letter: char| letter.is_ascii_digit())
            && *folder != project
            && (folder.parent()).is_some_and(|above| is_within(above, search.within))
    };
    let lasting = common.ancestors().find(|folder| !is_dated(folder));
    lasting.unwrap_or(&common).to_owned()
}

/// Runs one migration, and makes its changes.
fn up<L: Library>(runner: &mut Runner<L>, class: TypeId) {
    let index = runner.index;
    runner.allow_steps(STEPS);
    let ty = index[class].own_type();
    let made = runner.instantiate(ty.clone());
    let migration = made.unwrap_or_else(|_| runner.some_instance(ty));
    let arguments = L::enter(runner, &migration);
    let ended = runner.call_named(&migration, "Up", arguments);
    let problem = match (ended, runner.limit_passed(STEPS)) {
        (_, Some(limit)) => Some(format!("it passes the limit of {limit}")),
        (Some(Ok(_)), _) => None,
        (Some(Err(_)), _) => Some("it throws".to_owned()),
        (None, _) => Some("its Up method takes arguments that are not known".to_owned()),
    };
    let Migrating { plan, library, .. } = &mut runner.host;
    library.leave(plan);
    if let Some(problem) = problem {
        let what = format!("a part of {}, since {problem}", index[class].name);
        let origin = plan.origin_of(class);
        plan.doubt(&origin, None, what);
    }
    plan.replay
        .files
        .insert(index.location(index[class].sites[0]).file);
    plan.apply();
}
