//! Tables that the application creates with SQL in its own strings.
//!
//! Nothing says when each string runs, so they are taken in the order of their files and lines.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{Reader, Search};
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{Body, Expr, ExprKind, Index, Member, MemberId, Operator, Scope, Type, walk};
use crate::model::{Location, Warning, WarningId, is_among, slashed, sort_distinct, words};
use crate::schema::catalog::Catalog;
use crate::schema::files::order::version_key;
use crate::schema::paths::common_folder;
use crate::schema::script::Replay;
use crate::schema::{Candidate, Kind, Nature};
use crate::tsql::ast::{Alteration, Definition, ObjectKind, Statement};
use crate::tsql::{Lexer, Parser, engine_named, other_engine};

pub const READER: Reader = Reader {
    marks: &[
        "CREATE TABLE",
        "create table",
        "Create Table",
        "Create table",
    ],
    is_model: false,
    read,
};

const KIND: Kind = Kind {
    label: "SQL in C# strings",
    nature: Nature::Scripts,
};
const STEPS: usize = 100_000;
const VERBS: &str = "CREATE create Create ALTER alter Alter";
const OBJECTS: &str = "table view procedure proc function unique or";
/// Prose has the words of a statement too, but does not start with one of these.
const FIRST_WORDS: &[&str] = &[
    "ALTER", "BEGIN", "CREATE", "DECLARE", "DROP", "EXEC", "EXECUTE", "IF", "SET", "USE",
];
/// Words in the name of a member that takes the database back.
const UNDOING: &str = "down downgrade rollback revert undo uninstall";
/// Words in the name of a table that is there for one job.
const STAGING: &str = "temp tmp temporary stage staging stg scratch";
const SQL_SERVER: [&str; 2] = ["System.Data.SqlClient", "Microsoft.Data.SqlClient"];
const OTHER_DRIVERS: [&str; 9] = [
    "Microsoft.Data.Sqlite",
    "System.Data.SQLite",
    "Mono.Data.Sqlite",
    "SQLite",
    "Npgsql",
    "MySql.Data.MySqlClient",
    "MySqlConnector",
    "Oracle.ManagedDataAccess.Client",
    "FirebirdSql.Data.FirebirdClient",
];

/// `None` for a text with a part that is known only at run time.
type Text = (Location, Option<String>);

fn read<'i>(search: &Search<'i>) -> Result<Vec<Candidate<'i>>> {
    let index = search.index;
    let mut members = Vec::from_iter(VERBS.split(' ').flat_map(|verb| index.mentioning(verb)));
    sort_distinct(&mut members);
    members.retain(|&id| {
        index.strings_in(id).any(has_definition)
            && may_build_the_database(index, &index[id])
            && search.covers(index[id].site.scope)
    });
    let mut projects = BTreeMap::<usize, Vec<MemberId>>::new();
    for id in members {
        let project = index.project_id(index[id].site.scope);
        projects.entry(project).or_default().push(id);
    }
    let mut found = Vec::new();
    for members in projects.into_values() {
        let mut texts = Vec::from_iter(members.iter().flat_map(|&id| texts(index, &index[id])));
        texts.sort_by_cached_key(|(place, _)| (version_key(&slashed(&place.file)), place.line));
        let mut seen = FxHashSet::default();
        texts.retain(|(_, text)| text.is_none() || seen.insert(text.clone()));
        let mut files = Vec::from_iter(texts.iter().map(|(place, _)| &*place.file));
        files.dedup();
        let path = match files[..] {
            [only] => only.to_owned(),
            _ => common_folder(files),
        };
        let candidate = Candidate::of_steps(&path, KIND, move |start| Ok(replay(&texts, start)))?;
        found.extend((candidate.table_count() > 0).then_some(candidate));
    }
    Ok(found)
}

fn has_definition(text: &str) -> bool {
    let words = || {
        text.split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|w| !w.is_empty())
    };
    // The `n` of an escaped line end may be joined to the verb.
    let is_verb = |word: &str| {
        ["create", "alter"]
            .iter()
            .any(|verb| word.to_lowercase().ends_with(verb))
    };
    (words().zip(words().skip(1)))
        .any(|(verb, what)| is_verb(verb) && is_among(OBJECTS, &what.to_lowercase()))
}

/// Migrations have readers of their own.
fn may_build_the_database(index: &Index, member: &Member) -> bool {
    let class = &index[member.owner];
    let names = words(&member.name).into_iter().chain(words(&class.name));
    let is_migration = index.unresolved_base(class.id).is_some()
        && !index.methods_named(&class.own_type(), "Up").is_empty();
    !is_migration
        && !names.into_iter().any(|word| is_among(UNDOING, &word))
        && !has_another_driver(index, member.site.scope)
}

/// The file's own imports decide, and else its project's packages.
fn has_another_driver(index: &Index, scope: Scope) -> bool {
    let imports = |names: &[&str]| names.iter().any(|name| index.imports(scope, name));
    if imports(&SQL_SERVER) || imports(&OTHER_DRIVERS) {
        return !imports(&SQL_SERVER);
    }
    let packages = &index.project(scope).packages;
    let is_ours = |name: &String| {
        ["sqlclient", "sqlserver"]
            .iter()
            .any(|own| name.to_lowercase().contains(own))
    };
    packages.iter().any(|name| engine_named(name).is_some()) && !packages.iter().any(is_ours)
}

/// The member's strings that define something in T-SQL, each in the whole that it is built into.
fn texts<'i>(index: &'i Index, member: &'i Member) -> Vec<Text> {
    let mut evaluator = Evaluator::new(index, Passed::default(), STEPS);
    evaluator.run_member(member);
    let place = format!(
        "{}/{}",
        index[member.owner].full_name.replace('.', "/"),
        member.name
    );
    let mut found = Vec::new();
    for body in member.code.iter().map(|code| index.body(code)) {
        for expr in whole_strings(body) {
            evaluator.allow_steps(STEPS);
            let value = evaluator.value_in(body, expr).unwrap_or_default();
            let location = index.location_at(body.scope, expr.line);
            let Some(own) = value.as_text() else {
                found.extend(creates_with_holes(expr).then_some((location, None)));
                continue;
            };
            let is_about_tables = has_definition(own) || own.to_lowercase().contains("drop table");
            let wholes = evaluator.host.0.iter().filter(|whole| whole.contains(own));
            let text = wholes
                .max_by_key(|whole| whole.len())
                .map_or(own, String::as_str);
            if is_about_tables && defines(text) && other_engine(text, &place).is_none() {
                found.push((location, Some(text.to_owned())));
            }
        }
    }
    found
}

/// Literals, sums and formats that are no part of a larger one.
fn whole_strings(body: &Body) -> Vec<&Expr> {
    let (mut found, mut inner) = (Vec::new(), FxHashSet::default());
    walk(&body.statements, &mut |expr| {
        let is_string = match &expr.kind {
            ExprKind::Literal(constant) => constant.as_text().is_some(),
            ExprKind::Call(call) => is_among("Format Concat Join Replace", &call.name),
            kind => matches!(
                kind,
                ExprKind::Interpolated(_) | ExprKind::Binary(Operator::Add, ..)
            ),
        };
        if is_string && !inner.contains(&std::ptr::from_ref(expr)) {
            found.push(expr);
            expr.walk(&mut |part| _ = inner.insert(std::ptr::from_ref(part)));
        }
    });
    found
}

fn creates_with_holes(expr: &Expr) -> bool {
    let mut written = String::new();
    expr.walk(&mut |part| {
        if let ExprKind::Literal(constant) = &part.kind {
            written.extend(constant.as_text().map(|text| text.to_lowercase() + " "));
        }
    });
    let after = written.split_once("create table").map(|(_, after)| after);
    starts_as_sql(&written)
        && after.is_some_and(|after| !after.trim_start_matches([' ', '[']).starts_with('#'))
}

fn starts_as_sql(text: &str) -> bool {
    Lexer::new(text)
        .next()
        .is_some_and(|first| first.is_any(FIRST_WORDS))
}

/// Whether the text creates or changes a lasting object. Switching a constraint or a trigger on or
/// off does not count.
fn defines(text: &str) -> bool {
    let mut parser = Parser::new(text);
    let mut statements = std::iter::from_fn(|| parser.next_statement());
    starts_as_sql(text)
        && statements.any(|(_, statement)| match statement {
            Statement::Define(Definition::CreateTable(name, elements)) => {
                let mut types = elements
                    .iter()
                    .filter_map(|own| own.column()?.data_type.as_ref());
                !name.is_temporary() && types.any(|own| own.is_builtin())
            }
            Statement::Define(Definition::AlterTable(name, change)) => {
                !name.is_temporary()
                    && !matches!(
                        change,
                        Alteration::Enable { .. }
                            | Alteration::EnableTriggers(..)
                            | Alteration::Other
                    )
            }
            Statement::Define(_) => true,
            Statement::Execute(_) | Statement::ExecuteText(_) => has_definition(text),
            _ => false,
        })
}

fn replay(texts: &[Text], start: &Catalog) -> Replay {
    let mut replay = Replay::new(start.clone());
    for (location, text) in texts {
        replay.files.insert(location.file.clone());
        match text {
            Some(text) => replay.run_text(text, location.clone(), true),
            None => replay.warn(Warning::at(
                WarningId::DynamicSql,
                location.clone(),
                "passed over a CREATE TABLE with a part that is known only at run time; if the \
                 table lasts, read the schema from the database or a dacpac",
            )),
        }
        replay.end_session();
    }
    let names = replay
        .catalog
        .objects()
        .map(|object| object.table.name.clone());
    let staging = names.filter(|name| {
        let mut all = words(&name.schema).into_iter().chain(words(&name.name));
        start.get(name).is_none() && all.any(|word| is_among(STAGING, &word))
    });
    for name in Vec::from_iter(staging) {
        replay.catalog.remove(ObjectKind::Table, &name);
    }
    replay
}

/// The texts that reach a package, where those that were built in steps are whole.
#[derive(Default)]
struct Passed(Vec<String>);

impl<'i> Host<'i> for Passed {
    fn call(evaluator: &mut Evaluator<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let command = match &call.target {
            Value::Object(object) => call
                .target
                .field("CommandText")
                .or(Some(object.package_argument(0))),
            _ => None,
        };
        let texts = call
            .arguments
            .iter()
            .chain(&command)
            .filter_map(Value::as_text);
        let texts = texts.filter(|text| starts_as_sql(text) && has_definition(text));
        evaluator.host.0.extend(texts.map(str::to_owned));
        let command = Type::named("DbCommand", Vec::new());
        (call.name == "CreateCommand").then(|| evaluator.instantiate(command).unwrap_or_default())
    }
}
