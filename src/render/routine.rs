//! Functions, procedures and synonyms, as a template sees them.

use serde::Serialize;

use super::Scope;
use super::descriptions::{one_line, sentences, single_line};
use super::detail::{Cut, Detail};
use super::values::Values;
use crate::model::{Routine, RoutineField, RoutineKind};
use crate::tsql::{qualified_name, quote_name};

/// Of the routines that also read tables which a text does not show, it lists this many.
const MAX_PARTLY_SHOWN: usize = 12;

#[derive(Serialize)]
pub struct RoutineContext {
    /// `scalar`, `table`, `procedure` or `synonym`. The routines that are not listed are one `more`.
    kind: &'static str,
    /// With its schema.
    name: String,
    parameters: Vec<String>,
    has_defaults: bool,
    /// A type, a list of columns, what a synonym stands for, or how many more there are.
    result: String,
    comment: String,
}

pub fn listed(scope: &Scope, detail: &Detail) -> Vec<RoutineContext> {
    if !detail.keeps_everywhere(Cut::Routines) {
        return Vec::new();
    }
    let (routines, more) = chosen(scope);
    let synonyms = scope.synonyms.iter().filter_map(|synonym| {
        let target = match scope.shows(&synonym.target) {
            true => scope.name_of(&synonym.target),
            false => qualified_name(&routines.iter().find(|r| r.name == synonym.target)?.name),
        };
        Some(plain(
            "synonym",
            single_line(&qualified_name(&synonym.name)),
            single_line(&target),
        ))
    });
    let more = (more > 0).then(|| plain("more", String::new(), more.to_string()));
    let described = routines.iter().map(|own| context(own, scope, detail));
    described.chain(more).chain(synonyms).collect()
}

/// Those that read a table which is shown, and how many of them there is no room for.
fn chosen<'a>(scope: &Scope<'a>) -> (Vec<&'a Routine>, usize) {
    if scope.is_whole() {
        return (scope.routines.iter().collect(), 0);
    }
    let ranked = scope.routines.iter().enumerate().filter_map(|(at, own)| {
        let shown = own.reads.iter().filter(|name| scope.shows(name)).count();
        (shown > 0).then(|| (own.reads.len() - shown, at))
    });
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_unstable();
    let room = ranked.partition_point(|&(unshown, _)| unshown == 0) + MAX_PARTLY_SHOWN;
    let more = ranked.len().saturating_sub(room);
    ranked.truncate(room);
    ranked.sort_unstable_by_key(|&(_, at)| at);
    let routines = ranked.into_iter().map(|(_, at)| &scope.routines[at]);
    (routines.collect(), more)
}

fn plain(kind: &'static str, name: String, result: String) -> RoutineContext {
    RoutineContext {
        kind,
        name,
        parameters: Vec::new(),
        has_defaults: false,
        result,
        comment: String::new(),
    }
}

fn context(routine: &Routine, scope: &Scope, detail: &Detail) -> RoutineContext {
    let mut results = Vec::from_iter(routine.results.iter().map(declared));
    let is_open = routine.kind == RoutineKind::Table && routine.has_more_columns;
    results.extend(is_open.then(|| "…".to_owned()));
    let own = routine.description.as_deref().map(one_line);
    let of_fields = routine.fields().filter_map(|field| {
        let description = field.description.as_deref().map(one_line);
        let said = Vec::from_iter(description.into_iter().chain(values(field, scope, detail)));
        let name = if field.name.is_empty() {
            "Result"
        } else {
            &field.name
        };
        (!said.is_empty()).then(|| format!("{name}: {}", sentences(&said)))
    });
    RoutineContext {
        kind: match routine.kind {
            RoutineKind::Scalar => "scalar",
            RoutineKind::Table => "table",
            RoutineKind::Procedure => "procedure",
        },
        name: single_line(&qualified_name(&routine.name)),
        parameters: routine.parameters.iter().map(declared).collect(),
        has_defaults: routine.parameters.iter().any(|own| own.default.is_some()),
        result: results.join(", "),
        comment: single_line(&sentences(&Vec::from_iter(
            own.into_iter().chain(of_fields),
        ))),
    }
}

/// `@from date = NULL`. A length tells a caller nothing.
fn declared(field: &RoutineField) -> String {
    let name = match field.name.starts_with('@') {
        true => Some(field.name.clone()),
        false => (!field.name.is_empty()).then(|| quote_name(&field.name).into_owned()),
    };
    let base_type = field
        .sql_type
        .as_deref()
        .and_then(|own| own.split('(').next());
    let parts = [
        name,
        base_type.map(str::to_owned),
        field.default.as_ref().map(|value| format!("= {value}")),
        field.is_output.then(|| "OUTPUT".to_owned()),
    ];
    single_line(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
}

/// The codes of the column that it belongs to: by that column's name, if the text shows it.
fn values(field: &RoutineField, scope: &Scope, detail: &Detail) -> Option<String> {
    let (table, column) = scope.column(field.column.as_ref()?)?;
    let all = Values::of(table, column, detail.length(Cut::MemberDescriptions, table));
    let values = all.into_iter().find(|values| values.when.is_none())?;
    Some(match scope.shows(&table.name) {
        true => {
            let table = scope.name_of(&table.name);
            format!("coded as {table}.{}", quote_name(&column.name))
        }
        false => values.phrase(&values.list),
    })
}
