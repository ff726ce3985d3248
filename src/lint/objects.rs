//! Finds the model's tables, columns and functions by the names that a query gives them.

use crate::model::{ColumnName, DEFAULT_SCHEMA, Model, ObjectName, Routine, RoutineKind, Table};
use crate::schema::MAX_VIEW_DEPTH;
use crate::tsql::{Name, Place, Shape, find_table};

pub fn named_table<'m>(model: &'m Model, name: &Name) -> Option<&'m Table> {
    let synonym = model.synonyms.iter().find(|own| name.stands_for(&own.name));
    match synonym {
        _ if !is_local(name) => None,
        Some(synonym) => table(model, &synonym.target),
        None => find_table(&model.tables, name),
    }
}

/// Whether the name is that of a lasting object, with no database or server before it.
pub fn is_local(name: &Name) -> bool {
    name.server.is_none() && name.database.is_none() && !name.is_temporary()
}

fn table<'m>(model: &'m Model, name: &ObjectName) -> Option<&'m Table> {
    let parts = vec![name.schema.clone(), name.name.clone()];
    find_table(&model.tables, &Name::from_parts(parts))
}

pub fn place<'m>(model: &'m Model, name: &ColumnName) -> Option<Place<'m>> {
    let table = table(model, &name.table)?;
    let column = table.column(&name.column)?;
    Some(Place { table, column })
}

/// The column itself, or the one that a view passes through.
pub fn base<'m>(model: &'m Model, own: Place<'m>) -> Place<'m> {
    let source = |own: &Place<'m>| place(model, own.column.passes_through.as_ref()?);
    let chain = std::iter::successors(Some(own), source);
    chain.take(MAX_VIEW_DEPTH + 1).last().unwrap_or(own)
}

/// A bare name is looked for in the login's own schema first, so it must be the only one.
pub fn function<'m>(model: &'m Model, name: &Name) -> Option<&'m Routine> {
    let synonym = model.synonyms.iter().find(|own| name.stands_for(&own.name));
    let is_it = |own: &&Routine| match synonym {
        Some(synonym) => own.name.matches(&synonym.target),
        None if name.schema.is_none()
            && (own.has_namesake || own.name.schema != DEFAULT_SCHEMA) =>
        {
            false
        }
        None => name.stands_for(&own.name),
    };
    let mut functions = (model.routines.iter()).filter(|own| own.kind != RoutineKind::Procedure);
    functions.find(is_it).filter(|_| is_local(name))
}

/// The columns of a listed table-valued function.
pub fn function_rows<'m>(model: &'m Model, name: &Name) -> Option<Shape<'m>> {
    Shape::of_function(function(model, name)?, |column| place(model, column))
}
