//! The calls that a query makes to the functions of the artifacts.

use super::objects::function;
use super::reading::Reading;
use crate::model::Routine;
use crate::tsql::ast::Relation;
use crate::tsql::trace::Node;
use crate::tsql::{Name, is_builtin_scalar_function, is_builtin_table_function};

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
