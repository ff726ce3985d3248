//! Checks the notes' queries against the finished model, and adds them to it.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::codes::Codes;
use super::parameters::{MAX_NAME_CHARS, Typed};
use super::value_type::ValueType;
use crate::link::find_table_or_column;
use crate::lint::{Linter, Report, Rule};
use crate::model::{
    ColumnName, Model, QueryParameter, SavedQuery, StaleNote, TypeFamily, closest, same_name,
};
use crate::notes::{Entry, ParameterDetails, QueryNote};

/// The names of the built-in tools start so.
const RESERVED_PREFIX: &str = "db_";

/// What is wrong, and the fix.
type Fault = (String, String);

/// A mistake in a query's form is an error. What a change to the schema or the code can cause is
/// returned, and must keep the model from being used.
pub fn save(entries: &[Entry<QueryNote>], model: &mut Model) -> Result<Vec<StaleNote>> {
    let mut stale = Vec::new();
    for Entry {
        key,
        location,
        note,
    } in entries
    {
        let (query, faults) = checked(key, note, model)
            .with_context(|| format!("{location}: in the saved query {key}"))?;
        stale.extend(faults.into_iter().map(|(reason, fix)| StaleNote {
            location: location.clone(),
            key: format!("queries.{key}"),
            reason: format!("in the saved query {key}, {reason}"),
            fix,
        }));
        model.queries.push(query);
    }
    Ok(stale)
}

fn checked(name: &str, note: &QueryNote, model: &Model) -> Result<(SavedQuery, Vec<Fault>)> {
    check_form(name, note)?;
    let sql = note.sql.trim().replace("\r\n", "\n");
    let report = Linter::new(model).check(&sql);
    if let Some(refusal) = &report.refusal {
        bail!("{refusal}");
    }
    let declared = note.parameters();
    check_names(&declared, &report)?;

    let is_ignored = |rule: Rule| note.ignore.iter().any(|name| name == rule.name());
    let findings = report
        .findings
        .iter()
        .filter(|found| !is_ignored(found.rule));
    let mut faults = Vec::from_iter(findings.map(|finding| {
        let reason = finding.to_string().trim_end_matches('.').to_owned();
        let fix = format!("correct it, or give it ignore = [\"{}\"]", finding.rule);
        (reason, fix)
    }));
    let mut parameters = Vec::new();
    for (name, details) in declared {
        match parameter(name, details, model).with_context(|| format!("for `{name}`"))? {
            Ok(parameter) => {
                let misfit = compared_elsewhere(&parameter, &report, model);
                faults.extend(misfit.filter(|_| !is_ignored(Rule::ImpossibleValue)));
                parameters.push(parameter);
            }
            Err(fault) => faults.push(fault),
        }
    }
    let has_unknown = report.findings.iter().any(|f| f.rule == Rule::UnknownName);
    let query = SavedQuery {
        name: name.to_owned(),
        description: note.description.trim().to_owned(),
        sql,
        parameters,
        ignore: note.ignore.clone(),
        tables: match report.unlisted.is_empty() && report.functions.is_empty() && !has_unknown {
            true => report.tables,
            false => Vec::new(),
        },
    };
    Ok((query, faults))
}

fn check_form(name: &str, note: &QueryNote) -> Result<()> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    ensure!(
        (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(is_in_name),
        "a tool's name is up to {MAX_NAME_CHARS} ASCII letters, digits, `_` and `-`; rename it"
    );
    ensure!(
        !name.to_lowercase().starts_with(RESERVED_PREFIX),
        "names that start with {RESERVED_PREFIX} are kept for the built-in tools; rename it"
    );
    ensure!(
        !note.description.trim().is_empty(),
        "`description` is empty; say what the query answers, since a model chooses it by that"
    );
    if let Some(unknown) = note.ignore.iter().find(|name| Rule::named(name).is_none()) {
        let names = Rule::ALL.map(Rule::name);
        let hint = match closest(unknown, names, |name| name) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the rules are {}", names.join(", ")),
        };
        bail!("`ignore` names no lint rule `{unknown}`; {hint}");
    }
    Ok(())
}

fn check_names(declared: &[(&str, ParameterDetails)], report: &Report) -> Result<()> {
    for used in report.parameters.iter().map(|parameter| &parameter.name) {
        ensure!(
            declared.iter().any(|(name, _)| same_name(name, used)),
            "@{used} has no type; add it to `parameters`, as in {used} = \"int\""
        );
    }
    for (at, (name, _)) in declared.iter().enumerate() {
        ensure!(
            !declared[..at]
                .iter()
                .any(|(other, _)| same_name(other, name)),
            "`parameters` has `{name}` twice; remove one"
        );
        ensure!(
            (report.parameters.iter()).any(|used| same_name(&used.name, name)),
            "the SQL does not use @{name}; remove it from `parameters`"
        );
    }
    Ok(())
}

fn parameter(
    name: &str,
    details: ParameterDetails,
    model: &Model,
) -> Result<Result<QueryParameter, Fault>> {
    let fault = |error: anyhow::Error| {
        let message = format!("{error:#}");
        let (reason, fix) = message.split_once("; ").unwrap_or((&message, "correct it"));
        (format!("for `{name}`, {reason}"), fix.to_owned())
    };
    let written = details.type_or_column.trim();
    let (sql_type, column) = match written.contains('.') {
        true => match of_column(written, model) {
            Ok((sql_type, column)) => (sql_type, Some(column)),
            Err(error) => return Ok(Err(fault(error))),
        },
        false => (written.to_owned(), None),
    };
    let parameter = QueryParameter {
        name: name.to_owned(),
        sql_type: ValueType::parse(&sql_type)?.1,
        column,
        default: details.default_text(),
        description: details.description.map(|text| text.trim().to_owned()),
        optional: details.optional,
    };
    let typed = Typed::new(&parameter, model)?;
    Ok(
        match parameter.default.as_ref().map(|_| typed.bind(Value::Null)) {
            Some(Err(error)) => Err(fault(error)),
            _ => Ok(parameter),
        },
    )
}

/// A parameter for a column of lists is one item, which may be a number in a text.
fn of_column(written: &str, model: &Model) -> Result<(String, ColumnName)> {
    let (table, Some(column)) = find_table_or_column(&model.tables, written)? else {
        bail!("{written} is a table; name one of its columns, or a type");
    };
    let name = table.name.column(&column.name);
    let codes = Codes::of_column(model, table, column);
    let sql_type = match (codes.filter(|codes| codes.list.is_some()), &column.sql_type) {
        (Some(_), _) => "nvarchar(4000)",
        (None, Some(own)) if TypeFamily::of(own) == TypeFamily::Text && !own.contains('(') => {
            "nvarchar(max)"
        }
        (None, Some(own)) => own,
        (None, None) => bail!("the type of {name} is not known; name a type instead"),
    };
    Ok((sql_type.to_owned(), name))
}

/// A parameter that takes one enum's names, and is compared with a column that holds another.
fn compared_elsewhere(parameter: &QueryParameter, report: &Report, model: &Model) -> Option<Fault> {
    let held = |name: &ColumnName| model.column(name)?.1.meaning.binding.as_ref();
    let (own, name) = (parameter.column.as_ref()?, &parameter.name);
    let taken = held(own)?;
    let used = report
        .parameters
        .iter()
        .find(|used| same_name(&used.name, name))?;
    let differs = |other: &&ColumnName| {
        held(other).is_some_and(|held| held.id != taken.id && !held.agrees_with(taken))
    };
    let other = used.compared_with.iter().find(differs)?;
    Some((
        format!("@{name} takes the values of {own}, and is compared with {other}"),
        format!("write {name} = \"{other}\""),
    ))
}
