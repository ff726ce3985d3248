//! The calls that a query makes to the functions of the artifacts.

use super::reading::{Reading, is_local};
use super::subject::place;
use crate::model::{DEFAULT_SCHEMA, Model, Routine, RoutineKind};
use crate::tsql::ast::Relation;
use crate::tsql::trace::Node;
use crate::tsql::{Name, Shape, is_builtin_scalar_function, is_builtin_table_function};

pub struct Call<'m> {
    pub name: Name,
    /// The listed function that the name stands for, if there is one.
    pub function: Option<&'m Routine>,
    pub arguments: usize,
    /// It stands where a table does.
    pub is_source: bool,
}

impl<'m> Reading<'_, 'm> {
    /// Every call to a function that is not SQL Server's own, as far as its name tells.
    pub fn calls(&self) -> Vec<Call<'m>> {
        let is_method = |node| self.trace.reference(node).is_some();
        let call = |name: Name, arguments, is_source| Call {
            function: function(self.model, &name),
            name,
            arguments,
            is_source,
        };
        let sources = self.items.iter().filter_map(|item| match &item.relation {
            Relation::Function(name, arguments, _)
                if !is_builtin_table_function(name) && !is_method(Node::of(&item.relation)) =>
            {
                Some(call(name.clone(), arguments.len(), true))
            }
            _ => None,
        });
        let values = self.exprs.iter().filter_map(|seen| {
            let (parts, arguments) = seen.expr.as_call()?;
            let call = call(Name::from_parts(parts.to_vec()), arguments.len(), false);
            let is_own = match parts {
                [bare] => call.function.is_some() && !is_builtin_scalar_function(bare),
                _ => !is_method(Node::of(seen.expr)),
            };
            is_own.then_some(call)
        });
        sources.chain(values).collect()
    }
}

/// A bare name is looked for in the login's own schema first, so it must be the only one.
fn function<'m>(model: &'m Model, name: &Name) -> Option<&'m Routine> {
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
pub fn rows<'m>(model: &'m Model, name: &Name) -> Option<Shape<'m>> {
    Shape::of_function(function(model, name)?, |column| place(model, column))
}
