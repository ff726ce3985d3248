//! Variables, parameters and temporary tables. Each value that they can hold has a numbered slot.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Fact, Origin, Resolver, Shape, Slot, Value};
use crate::model::{SqlSource, TableType};
use crate::tsql::ast::{ConstraintKind, TableElement};
use crate::tsql::{Name, holes};

#[derive(Default)]
pub struct Variables<'a> {
    /// For each slot, what the caller puts in it.
    pub inputs: Vec<Option<SqlSource>>,
    /// As in a command, where whatever is not declared is sent with it.
    pub undeclared_are_parameters: bool,
    /// The slots of each batch's variables by lower-case name, with dynamic SQL's last.
    outer: Vec<FxHashMap<String, Slot>>,
    current: FxHashMap<String, Slot>,
    /// By lower-case `table.column`, so that a table that is made twice is one table.
    cells: FxHashMap<String, Slot>,
    tables: FxHashMap<String, Rc<Shape<'a>>>,
}

impl<'a> Variables<'a> {
    /// `None` for a built-in value such as `@@ROWCOUNT`, and for a hole.
    pub fn slot(&mut self, name: &str) -> Option<Slot> {
        if name.starts_with('@') {
            let name = holes::variable_in(name)?;
            return self.outer.last()?.get(&name.to_lowercase()).copied();
        }
        let is_parameter = self.undeclared_are_parameters && self.outer.is_empty();
        Some(self.declare(name, is_parameter))
    }

    /// The variable's slot, which is new unless it has been met before.
    pub fn declare(&mut self, name: &str, is_parameter: bool) -> Slot {
        *self.current.entry(name.to_lowercase()).or_insert_with(|| {
            let input = is_parameter.then(|| SqlSource::Parameter(name.to_owned()));
            add_slot(&mut self.inputs, input)
        })
    }

    /// Dynamic SQL has variables of its own, and shares the temporary tables.
    pub fn enter_batch(&mut self) {
        self.outer.push(std::mem::take(&mut self.current));
    }

    pub fn leave_batch(&mut self) {
        self.current = self.outer.pop().unwrap_or_default();
    }

    pub fn table(&self, name: &str) -> Option<&Rc<Shape<'a>>> {
        self.tables.get(&name.to_lowercase())
    }

    pub fn table_variable(&self, variable: &str) -> Option<&Rc<Shape<'a>>> {
        self.table(&Name::of_table_variable(variable).name)
    }

    /// Makes known a table variable, or a table-valued parameter, whose type has a name.
    pub fn declare_typed_table(&mut self, name: &str, of_type: &TableType, is_parameter: bool) {
        let fields = of_type.columns.iter().enumerate().map(|(at, column)| {
            let input = is_parameter.then(|| SqlSource::Cell(name.to_owned(), at));
            let slot = add_slot(&mut self.inputs, input);
            (column.clone(), Value::of(Origin::Slot(slot)))
        });
        let shape = Shape {
            fields: fields.collect(),
            gap: None,
        };
        self.add_table(&Name::of_table_variable(name).name, shape);
    }

    fn add_table(&mut self, name: &str, shape: Shape<'a>) {
        self.tables.insert(name.to_lowercase(), Rc::new(shape));
    }

    fn cell(&mut self, table: &str, column: &str) -> Slot {
        let cell = self.cells.entry(format!("{table}.{column}").to_lowercase());
        *cell.or_insert_with(|| add_slot(&mut self.inputs, None))
    }
}

fn add_slot(inputs: &mut Vec<Option<SqlSource>>, input: Option<SqlSource>) -> Slot {
    inputs.push(input);
    inputs.len() - 1
}

impl<'a> Resolver<'a> {
    /// Makes a temporary table or a table variable known.
    pub fn declare_table(&mut self, name: &str, elements: &[TableElement]) {
        let columns = elements.iter().filter_map(TableElement::column);
        let fields = columns.map(|column| {
            let origin = match column.identity.is_some() || column.computed.is_some() {
                true => Origin::Generated,
                false => Origin::Slot(self.variables.cell(name, &column.name)),
            };
            (column.name.clone(), Value::of(origin))
        });
        let shape = Shape {
            fields: fields.collect(),
            gap: None,
        };
        self.variables.add_table(name, shape);
        for element in elements {
            if let TableElement::Constraint(constraint) = element
                && let (ConstraintKind::Default(default), [column]) =
                    (&constraint.kind, constraint.columns.as_slice())
            {
                let default = self.value(default);
                let slot = self.variables.cell(name, column);
                self.facts.push(Fact::Held(slot, default));
            }
        }
    }

    /// `SELECT … INTO #name`.
    pub fn select_into(&mut self, name: &str, mut shape: Shape<'a>) {
        for (column, value) in &mut shape.fields {
            let slot = self.variables.cell(name, column);
            let held = std::mem::replace(value, Value::of(Origin::Slot(slot)));
            self.facts.push(Fact::Held(slot, held));
        }
        self.variables.add_table(name, shape);
    }
}
