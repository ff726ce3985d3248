//! EF Core's migrations, for a project that has no model snapshot to speak for them.

mod calls;
mod column;

use anyhow::Result;

use super::{Runner, candidate, classes_with_up, for_another_engine, grouped, up};
use crate::csharp::{ExprKind, Index, Type, TypeDef, TypeId};
use crate::schema::Candidate;
use crate::schema::code::{Reader, Search};
use calls::EfCore;

pub const READER: Reader = Reader {
    marks: &["MigrationBuilder"],
    is_model: false,
    read,
};

/// How each provider's annotations start.
const OTHER_ENGINES: [(&str, &str); 5] = [
    ("Npgsql:", "PostgreSQL"),
    ("Sqlite:", "SQLite"),
    ("MySql:", "MySQL"),
    ("MySQL:", "MySQL"),
    ("Oracle:", "Oracle"),
];

fn read<'i>(search: &Search<'i>) -> Result<Vec<Candidate<'i>>> {
    let index = search.index;
    let takes_builder = |class: &TypeDef| {
        let mut parameters = (index.members_of(class.id))
            .filter(|member| member.name == "Up")
            .flat_map(|up| &up.parameters);
        parameters.any(|own| own.ty.external_name() == Some("MigrationBuilder"))
    };
    let classes = classes_with_up(search, takes_builder);
    let project = |id: TypeId| index.project_id(index[id].scope());
    let mut sets = grouped(classes, project);
    sets.retain(|classes| !has_snapshot(index, project(classes[0])));
    let by_context = sets.into_iter().flat_map(|mut classes| {
        // EF Core runs only the classes with `[Migration]`. That is in the designer files, so if no
        // class has it, those are taken to be missing.
        if classes
            .iter()
            .any(|&id| index[id].attribute("Migration").is_some())
        {
            classes.retain(|&id| index[id].attribute("Migration").is_some());
        }
        grouped(classes, |id| context(index, id))
    });
    by_context
        .map(|classes| read_set(search, classes))
        .collect()
}

fn has_snapshot(index: &Index, project: usize) -> bool {
    let mut methods = index.members().filter(|member| member.name == "BuildModel");
    index
        .model_snapshots()
        .iter()
        .any(|file| file.project == project)
        || methods.any(|method| index.project_id(method.site.scope) == project)
}

fn read_set<'i>(search: &Search<'i>, mut classes: Vec<TypeId>) -> Result<Candidate<'i>> {
    let index = search.index;
    let members = classes.iter().flat_map(|&id| &index[id].members);
    let texts = Vec::from_iter(members.flat_map(|&id| index.strings_in(id)));
    let is_annotated = |start: &str| texts.iter().any(|text| text.starts_with(start));
    if let Some((_, engine)) = OTHER_ENGINES.iter().find(|own| is_annotated(own.0))
        && !is_annotated("SqlServer:")
    {
        return Ok(for_another_engine::<EfCore>(search, &classes, engine));
    }
    classes.sort_by_cached_key(|&id| {
        let stated = index[id].attribute("Migration");
        let stated = stated.and_then(|own| index.attribute_text(own, Some(0), "id"));
        let file = index
            .path(index[id].scope())
            .file_name()
            .unwrap_or_default();
        stated.unwrap_or(file.to_string_lossy().into())
    });
    let in_order = classes.clone();
    let mut found = candidate(search, &classes, move |runner: &mut Runner<EfCore>| {
        in_order.iter().for_each(|&class| up(runner, class));
    })?;
    found.context = context(index, classes[0]).map(|id| index[id].name.clone());
    Ok(found)
}

fn context(index: &Index, class: TypeId) -> Option<TypeId> {
    let attribute = index[class].attribute("DbContext")?;
    match &index
        .attribute_argument(attribute, Some(0), "contextType")?
        .kind
    {
        ExprKind::TypeOf(Type::Declared(id, _)) => Some(*id),
        _ => None,
    }
}
