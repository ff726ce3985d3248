//! EF6 code migrations: their calls, completed by the models that they store.

mod calls;
mod column;
mod stored;

use anyhow::Result;

use super::{Runner, candidate, classes_with_up, for_another_engine, grouped, up};
use crate::csharp::{Constant, ExprKind, Index, TypeDef, TypeId, walk};
use crate::model::{Warning, WarningId};
use crate::schema::Candidate;
use crate::schema::code::{Reader, Search};
use calls::Ef6;
use stored::History;

pub const READER: Reader = Reader {
    marks: &["DbMigration"],
    is_model: false,
    read,
};

const METADATA: &str = "IMigrationMetadata";

fn read<'i>(search: &Search<'i>) -> Result<Vec<Candidate<'i>>> {
    let index = search.index;
    let classes = classes_with_up(search, |class| extends(index, class, "DbMigration"));
    // A configuration runs the migrations of one namespace.
    let set_of = |id: TypeId| (index.project_id(index[id].scope()), index[id].qualifier());
    let sets = grouped(classes, set_of).into_iter();
    sets.map(|classes| read_set(search, classes)).collect()
}

fn read_set<'i>(search: &Search<'i>, all: Vec<TypeId>) -> Result<Candidate<'i>> {
    let index = search.index;
    let (mut classes, mut unlisted): (Vec<_>, Vec<_>) =
        (all.iter()).partition(|&&id| extends(index, &index[id], METADATA));
    if classes.is_empty() {
        std::mem::swap(&mut classes, &mut unlisted);
    }
    unlisted.retain(|&id| index.derived_types(id).is_empty());
    classes.sort_by_cached_key(|&class| id(index, class));
    let last = classes[classes.len() - 1];
    if let Some(provider) = stored::other_provider(search, last) {
        return Ok(for_another_engine::<Ef6>(search, &all, &provider));
    }
    let mut found = candidate(search, &all, move |runner: &mut Runner<Ef6>| {
        let mut history = History::default();
        for (position, &class) in classes.iter().enumerate() {
            if let Some(&previous) = classes[..position].last() {
                history.follow_automatic_changes(runner, previous, class);
            }
            up(runner, class);
            // The first may adopt a database, which then only its model tells of.
            if position == 0 || class == last {
                history.complete(runner, class);
            }
            history.remember(runner);
        }
    })?;
    found.warnings.extend(unlisted.iter().map(|&id| {
        let message = format!(
            "passed over {}, which Entity Framework does not run, since it has no designer file; \
             restore that file, or delete the class",
            index[id].name
        );
        Warning::at(
            WarningId::UnreadSource,
            index.location(index[id].sites[0]),
            message,
        )
    }));
    match configuration(index, &index[last]) {
        // The code migrations may then be incomplete. They are not tied to their context, so that
        // its model may compete with them.
        Some(configuration) if migrates_automatically(index, configuration) => {
            found.warnings.push(Warning::at(
                WarningId::AssumedChange,
                index.location(configuration.sites[0]),
                "automatic migrations are on, and the database is taken to be as the last code \
                 migration left it; if the model has changed since, add a migration, or give \
                 --schema the context",
            ));
        }
        configuration => found.context = configuration.and_then(|own| context(index, own)),
    }
    Ok(found)
}

fn extends(index: &Index, class: &TypeDef, base: &str) -> bool {
    index.external_ancestor(&class.own_type(), base).is_some()
}

/// The timestamp and the name, which the file is named by too.
fn id(index: &Index, class: TypeId) -> String {
    let stated = index.members_of(class).find(|member| member.name == "Id");
    let stated = stated.and_then(|member| index.strings_in(member.id).next());
    let file = index.path(index[class].scope()).file_name();
    stated.map_or(
        file.unwrap_or_default().to_string_lossy().into(),
        str::to_owned,
    )
}

/// The migration's `DbMigrationsConfiguration`: the one that names its namespace, or one in that
/// namespace, or the project's only one.
fn configuration<'i>(index: &'i Index, migration: &TypeDef) -> Option<&'i TypeDef> {
    let project = index.project_id(migration.scope());
    let all = index.types().filter(|class| {
        index.project_id(class.scope()) == project
            && !class.modifiers.is_abstract
            && extends(index, class, "DbMigrationsConfiguration")
    });
    let (all, wanted) = (Vec::from_iter(all), migration.qualifier());
    let names_it = |class: &&&TypeDef| {
        let mut members = class.members.iter();
        members.any(|&member| index.strings_in(member).any(|text| text == wanted))
    };
    let found = all.iter().find(names_it);
    let found = found.or_else(|| all.iter().find(|class| class.qualifier() == wanted));
    found.or(all.first().filter(|_| all.len() == 1)).copied()
}

fn context(index: &Index, configuration: &TypeDef) -> Option<String> {
    let base = index.external_ancestor(&configuration.own_type(), "DbMigrationsConfiguration")?;
    Some(index[base.arguments().first()?.declared()?].name.clone())
}

fn migrates_automatically(index: &Index, configuration: &TypeDef) -> bool {
    let mut is_on = false;
    let constructors = index.constructors(configuration.id).into_iter();
    for code in constructors.flat_map(|id| &index[id].code) {
        walk(&index.body(code).statements, &mut |expr| {
            if let ExprKind::Assign(None, place, value) = &expr.kind
                && place.member_name() == Some("AutomaticMigrationsEnabled")
            {
                is_on = index.constant(value) == Some(Constant::Bool(true));
            }
        });
    }
    is_on
}
