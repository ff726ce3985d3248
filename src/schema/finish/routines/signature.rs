//! What a function or a procedure takes and returns, and which columns those values belong to.

use rustc_hash::FxHashMap;

use crate::model::{
    ColumnName, ObjectName, ResultColumn, Routine, RoutineField, RoutineKind, Schema, SqlLinks,
    SqlSource, Table, TypeFamily, same_name,
};
use crate::schema::ModuleText;
use crate::tsql::ast::{DataType, Declaration, Returns, RoutineHeader, TableElement};
use crate::tsql::{Name, Names, Parser, TypeUse, function_columns, quote_name, read_function_body};

/// `aliases` has the base type of each alias type, by its folded name.
pub fn read(
    module: &ModuleText,
    header: &RoutineHeader,
    body: Parser,
    aliases: &FxHashMap<ObjectName, String>,
    schema: &Schema,
) -> Routine {
    let name = &module.name;
    let names = Names::new(schema, &name.schema);
    let sql_type = |data_type: &DataType| type_text(data_type, &name.schema, aliases);
    let parameter = |declared: &Declaration| RoutineField {
        name: format!("@{}", declared.name),
        sql_type: declared.data_type.as_ref().map(sql_type),
        default: (declared.value.as_ref()).map(|value| value.canonical(&Table::default())),
        is_output: declared.is_output,
        ..RoutineField::default()
    };
    let result = |name: &str, data_type: Option<&DataType>| RoutineField {
        name: name.to_owned(),
        sql_type: data_type.map(sql_type),
        ..RoutineField::default()
    };
    let mut routine = Routine {
        name: name.clone(),
        kind: RoutineKind::Table,
        parameters: header.parameters.iter().map(parameter).collect(),
        ..Routine::default()
    };
    let own = Name::of_object(name);
    let of_body = || (!header.is_external).then(|| read_function_body(name, header, body, schema));
    let links = match &header.returns {
        Returns::Value(data_type) => {
            routine.kind = RoutineKind::Scalar;
            routine.results = vec![result("", Some(data_type))];
            of_body()
        }
        Returns::Table(_, elements) => {
            let columns = elements.iter().filter_map(TableElement::column);
            routine.results =
                Vec::from_iter(columns.map(|c| result(&c.name, c.data_type.as_ref())));
            routine.has_more_columns = elements.is_empty()
                || (elements.iter()).any(|element| matches!(element, TableElement::Unreadable(_)));
            of_body()
        }
        Returns::Query => {
            (routine.results, routine.has_more_columns) = inline_columns(module, names);
            names.function(&own).map(|read| read.links.clone())
        }
        Returns::Nothing => {
            let links = names.procedure(&own).map(|read| read.links.clone());
            routine.kind = RoutineKind::Procedure;
            routine.results = Vec::from_iter(
                (links.iter().flat_map(only_result)).map(|column| result(&column.name, None)),
            );
            routine.has_more_columns = true;
            links
        }
    };
    if let Some(links) = links.filter(|links| links.is_whole) {
        tie_to_columns(&mut routine, &links, names);
    }
    routine
}

/// An alias gives way to its base type. Any other type of the user's keeps its schema.
fn type_text(data_type: &DataType, home: &str, aliases: &FxHashMap<ObjectName, String>) -> String {
    if data_type.is_builtin() {
        return data_type.canonical(TypeUse::Column);
    }
    let name = &data_type.name;
    let at_home = ObjectName::new(name.schema.as_deref().unwrap_or(home), &name.name);
    let base = [at_home, name.object()].map(|name| aliases.get(&name.folded()));
    base[0].or(base[1]).cloned().unwrap_or_else(|| {
        let parts = name.schema.iter().chain([&name.name]);
        Vec::from_iter(parts.map(|part| quote_name(part))).join(".")
    })
}

/// With whether there may be more.
fn inline_columns(module: &ModuleText, names: Names) -> (Vec<RoutineField>, bool) {
    let Ok((_, query)) = Parser::inline_function(&module.text) else {
        return (Vec::new(), true);
    };
    let (columns, is_complete) = function_columns(&query, names);
    let fields = columns.into_iter().map(|column| RoutineField {
        name: column.name,
        sql_type: column.sql_type,
        column: column.passes_through,
        ..RoutineField::default()
    });
    (fields.collect(), !is_complete)
}

/// A procedure's result, if every SELECT in it gives the same named columns.
fn only_result(links: &SqlLinks) -> &[ResultColumn] {
    let names = |set: &[ResultColumn]| Vec::from_iter(set.iter().map(|c| c.name.to_lowercase()));
    match &links.result_sets[..] {
        [first, others @ ..]
            if links.is_whole
                && first.iter().all(|column| !column.name.is_empty())
                && others.iter().all(|other| names(other) == names(first)) =>
        {
            first
        }
        _ => &[],
    }
}

fn tie_to_columns(routine: &mut Routine, links: &SqlLinks, names: Names) {
    let suits = |field: &RoutineField, column: &ColumnName| {
        let family = names.place(column).and_then(|place| place.column.family());
        (field.sql_type.as_deref()).is_none_or(|own| Some(TypeFamily::of(own)) == family)
    };
    for parameter in &mut routine.parameters {
        let column = column_of_parameter(&parameter.name[1..], links);
        parameter.column = column.filter(|column| suits(parameter, column)).cloned();
    }
    for result in routine.results.iter_mut().filter(|r| r.column.is_none()) {
        let sets = links.result_sets.iter();
        let found = sets.flat_map(|set| set.iter().find(|own| same_name(&own.name, &result.name)));
        let column = only(found.flat_map(|own| &own.value)).and_then(SqlSource::column);
        result.column = column.filter(|column| suits(result, column)).cloned();
    }
}

/// The one column that it is compared with or stored in, as it was passed.
fn column_of_parameter<'a>(name: &str, links: &'a SqlLinks) -> Option<&'a ColumnName> {
    let is_in = |value: &[SqlSource]| {
        (value.iter()).any(|own| matches!(own, SqlSource::Parameter(own) if same_name(own, name)))
    };
    let tests = links.tests.iter().filter(|test| is_in(&test.value));
    let writes = links.writes.iter().filter(|write| is_in(&write.value));
    let columns = (tests.map(|test| &test.column)).chain(writes.map(|write| &write.column));
    only(columns).filter(|_| !links.outputs.iter().any(|(own, _)| same_name(own, name)))
}

/// The item that all are equal to.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items
        .next()
        .filter(|first| items.all(|item| item == *first))
}
