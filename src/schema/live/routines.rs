//! Functions and procedures. One with no text to read, being written in C# or encrypted, is given
//! the header that the catalog describes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::columns::{by_column, sql_type};
use super::{ColumnId, Objects};
use crate::model::{Literal, ObjectName, TypeFamily};
use crate::mssql::Row;
use crate::schema::draft::{DESCRIPTIONS, UNKNOWN_BODY};
use crate::schema::{Draft, ModuleText};
use crate::tsql::{bracketed, is_pseudo_column};

/// The class of a parameter's extended properties.
const PARAMETER: Option<i64> = Some(2);

struct Parts<'a> {
    schemas: BTreeMap<i64, &'a str>,
    types: BTreeMap<i64, &'a Row>,
    parameters: BTreeMap<ColumnId, &'a Row>,
    columns: BTreeMap<ColumnId, &'a Row>,
}

pub(super) fn add<'a>(catalog: &'a Catalog, objects: &mut Objects<'a>, draft: &mut Draft) {
    let typed = |row: &'a Row| Some((row.number("user_type_id")?, row));
    let parts = Parts {
        schemas: objects.schemas.clone(),
        types: catalog.types.iter().filter_map(typed).collect(),
        parameters: by_column(&catalog.parameters, "object_id", "parameter_id"),
        columns: by_column(&catalog.columns, "object_id", "column_id"),
    };
    draft.routine_notes.aliases = parts.aliases();
    let mut properties = Vec::from_iter(&catalog.properties);
    properties.retain(|row| row.number("class") == PARAMETER);
    let of_parameters = DESCRIPTIONS.map(|name| {
        let is_named = |row: &&Row| {
            row.text("name_text")
                .is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        by_column(
            properties.iter().copied().filter(is_named),
            "major_id",
            "minor_id",
        )
    });
    let procedures = objects.named(&catalog.procedures).into_iter();
    let functions = objects.named(&catalog.functions).into_iter();
    let routines = (procedures.map(|own| (own, false))).chain(functions.map(|own| (own, true)));
    for ((id, row, name), is_function) in routines {
        let own = objects
            .description((id, 0))
            .map(|text| (String::new(), text));
        let parameters = within(&parts.parameters, id).filter_map(|(at, row)| {
            let mut texts = of_parameters.iter().filter_map(|found| found.get(at));
            let text = texts.find_map(|property| property.text("value_text"))?;
            Some((row.text("name_text")?.to_owned(), text.to_owned()))
        });
        let columns = within(&parts.columns, id).filter_map(|(at, row)| {
            Some((row.text("name_text")?.to_owned(), objects.description(*at)?))
        });
        let descriptions = own.into_iter().chain(parameters).chain(columns).collect();
        (draft.routine_notes.descriptions).insert(name.clone(), descriptions);

        // Only these have text that the meanings of columns rest on.
        let text = match !is_function || row.text("type_text") == Some("IF") {
            true => objects.module_text(id, &name).map(|module| module.text),
            false => objects.definition_text(id).map(str::to_owned),
        };
        // A server may lack the view of parameters.
        let header = || (!parts.parameters.is_empty()).then(|| parts.header(id, is_function));
        let Some(text) = text.or_else(header) else {
            continue;
        };
        let module = ModuleText {
            name,
            text,
            location: None,
        };
        match is_function {
            true => draft.function_texts.push(module),
            false => draft.procedure_texts.push(module),
        }
    }
}

fn within<'a>(
    rows: &'a BTreeMap<ColumnId, &'a Row>,
    object: i64,
) -> impl Iterator<Item = (&'a ColumnId, &'a &'a Row)> {
    rows.range((object, 1)..=(object, i64::MAX))
}

impl Parts<'_> {
    fn aliases(&self) -> FxHashMap<ObjectName, String> {
        let alias = |row: &&Row| {
            let is_alias = row.is_set("is_user_defined") && !is_named_type(row);
            let name = self.type_name(row).filter(|_| is_alias)?;
            Some((name.folded(), sql_type(row, &self.types)?))
        };
        self.types.values().filter_map(alias).collect()
    }

    fn type_name(&self, row: &Row) -> Option<ObjectName> {
        let schema = *self.schemas.get(&row.number("schema_id")?)?;
        Some(ObjectName::new(schema, row.text("name_text")?))
    }

    fn type_of(&self, row: &Row) -> String {
        let declared = row
            .number("user_type_id")
            .and_then(|id| self.types.get(&id));
        let own = declared.filter(|row| row.is_set("is_user_defined") && is_named_type(row));
        let named = own.and_then(|row| self.type_name(row));
        let named = named.map(|own| format!("{}.{}", bracketed(&own.schema), bracketed(&own.name)));
        (named.or_else(|| sql_type(row, &self.types))).unwrap_or_else(|| "sql_variant".to_owned())
    }

    /// A scalar function's result is its parameter 0.
    fn header(&self, id: i64, is_function: bool) -> String {
        let parameters = within(&self.parameters, id).map(|(_, row)| self.parameter(row));
        let parameters = Vec::from_iter(parameters).join(", ");
        let columns = within(&self.columns, id).filter_map(|(_, row)| {
            let name = row
                .text("name_text")
                .filter(|name| !is_pseudo_column(name))?;
            Some(format!("{} {}", bracketed(name), self.type_of(row)))
        });
        let returns = match self.parameters.get(&(id, 0)) {
            _ if !is_function => {
                return format!("CREATE PROCEDURE p {parameters} AS {UNKNOWN_BODY}");
            }
            Some(row) => self.type_of(row),
            None => format!("TABLE ({})", Vec::from_iter(columns).join(", ")),
        };
        format!("CREATE FUNCTION f({parameters}) RETURNS {returns} AS {UNKNOWN_BODY}")
    }

    /// The catalog has the defaults only of routines in C#.
    fn parameter(&self, row: &Row) -> String {
        let sql_type = self.type_of(row);
        let default = match (row.text("value_text"), TypeFamily::of(&sql_type)) {
            _ if !row.is_set("has_default_value") => String::new(),
            (None, _) => " = NULL".to_owned(),
            (Some(text), TypeFamily::Number | TypeFamily::Bit) => format!(" = {text}"),
            (Some(text), _) => format!(" = {}", Literal::Text(text.to_owned())),
        };
        let name = row.text("name_text").unwrap_or_default();
        let output = if row.is_set("is_output") {
            " OUTPUT"
        } else {
            ""
        };
        format!("{name} {sql_type}{default}{output}")
    }
}

/// A table type or a CLR type, which has no base type to stand for it.
fn is_named_type(row: &Row) -> bool {
    row.is_set("is_table_type") || row.is_set("is_assembly_type")
}
