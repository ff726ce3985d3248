//! The links of what is called become facts of its caller, with the arguments put in.

use std::rc::Rc;

use super::{Fact, Names, Origin, Place, Resolver, Shape, Value};
use crate::model::{ColumnName, SqlLinks, SqlSource, SqlValue, same_name};
use crate::tsql::Name;
use crate::tsql::ast::{Argument, Expr};

/// An argument, and the parameter that it goes to.
pub struct Passed<'a> {
    /// Empty if it is not known.
    parameter: String,
    value: Value<'a>,
    /// The columns of a table variable.
    table: Option<Rc<Shape<'a>>>,
    output: bool,
}

impl<'a> Resolver<'a> {
    /// Notes that something unknown runs with these arguments.
    pub fn lose_sight(&mut self, arguments: &[Passed<'a>]) {
        self.is_whole = false;
        for passed in arguments {
            self.give_back(passed, Value::unknown());
        }
    }

    pub fn passed(&mut self, parameters: &[String], arguments: &[Argument]) -> Vec<Passed<'a>> {
        let passed = arguments.iter().enumerate().map(|(at, argument)| {
            let parameter = argument.name.as_ref().or(parameters.get(at));
            let table = match &argument.value {
                Expr::Variable(name) => self.variables.table_variable(name).cloned(),
                _ => None,
            };
            Passed {
                parameter: parameter.cloned().unwrap_or_default(),
                value: self.value(&argument.value),
                table,
                output: argument.output,
            }
        });
        passed.collect()
    }

    /// Puts the arguments in the variables of the current batch.
    pub fn receive(&mut self, arguments: &[Passed<'a>]) {
        for passed in arguments {
            let Some(slot) = self.variables.slot(&passed.parameter) else {
                continue;
            };
            let own = Origin::Slot(slot);
            if passed.value.origin() != Some(&own) {
                let held = Fact::Held(slot, passed.value.clone());
                self.facts.push(held);
                self.give_back(passed, Value::of(own));
            }
        }
    }

    fn give_back(&mut self, passed: &Passed<'a>, value: Value<'a>) {
        if let Some(Origin::Slot(slot)) = passed.value.origin().filter(|_| passed.output) {
            self.facts.push(Fact::Held(*slot, value));
        }
    }

    /// The rows of an inline table-valued function of the schema.
    pub(super) fn function(&mut self, name: &Name, arguments: &[Expr]) -> Option<Shape<'a>> {
        let arguments = arguments.iter().map(|value| Argument {
            name: None,
            value: value.clone(),
            output: false,
        });
        let names = self.names?;
        self.called.push(name.name.to_lowercase());
        let called = names.function(name)?;
        let passed = self.passed(&called.parameters, &Vec::from_iter(arguments));
        let mut shape = self.apply(names, &called.links, &passed).pop()?;
        // Columns after those of an unknown `*` are not in the links.
        shape.gap = (!called.links.is_whole).then_some(shape.fields.len());
        Some(shape)
    }

    /// Returns the result sets.
    pub fn apply(
        &mut self,
        names: Names<'a>,
        links: &SqlLinks,
        arguments: &[Passed<'a>],
    ) -> Vec<Shape<'a>> {
        let place = |name: &ColumnName| names.place(name);
        let argument = |name: &str| arguments.iter().find(|a| same_name(&a.parameter, name));
        let source = |source: &SqlSource| match source {
            SqlSource::Parameter(name) => {
                argument(name).map_or_else(Value::null, |a| a.value.clone())
            }
            SqlSource::Cell(name, at) => argument(name).map_or_else(Value::null, |passed| {
                let field = passed.table.as_ref().and_then(|t| t.leading().get(*at));
                field.map_or_else(Value::unknown, |(_, value)| value.clone())
            }),
            SqlSource::Column(name) => {
                Value::of(place(name).map_or(Origin::Unknown, Origin::Column))
            }
            SqlSource::Literal(literal) => Value::of(Origin::Literal(literal.clone())),
            SqlSource::Computed => Value::computed(),
            SqlSource::Unknown => Value::unknown(),
        };
        let value = |value: &SqlValue| Value::any_of(value.iter().map(source));

        let writes = links.writes.iter().filter_map(|write| {
            let written = place(&write.column)?;
            let required = write.row.iter().filter_map(|(name, fixed)| {
                let column = written.table.column(name)?;
                Some((Place { column, ..written }, source(fixed)))
            });
            Some(Fact::Written {
                values: vec![(written, value(&write.value))],
                required: required.collect(),
            })
        });
        let tests = links.tests.iter().map(|test| Fact::Tested {
            subject: source(&SqlSource::Column(test.column.clone())),
            value: value(&test.value),
            unless: test.unless.clone(),
            is_mask: test.is_mask,
        });
        let joins = links.joins.iter().filter_map(|join| {
            let when = join.when.as_ref();
            let when = when.and_then(|(column, literal)| Some((place(column)?, literal.clone())));
            Some(Fact::Joined(place(&join.left)?, place(&join.right)?, when))
        });
        let measures = links.measures.iter().map(|measure| Fact::Measured {
            value: value(&measure.value),
            unit: measure.unit.clone(),
            proves: measure.proves,
        });
        self.facts
            .extend(writes.chain(tests).chain(joins).chain(measures));
        let tables = links
            .tables
            .iter()
            .filter_map(|name| names.table_named(name));
        self.named.extend(tables);
        self.is_whole &= links.is_whole;
        for passed in arguments {
            let mut outputs = links.outputs.iter();
            match outputs.find(|(name, _)| same_name(name, &passed.parameter)) {
                Some((_, output)) => self.give_back(passed, value(output)),
                None if !links.is_whole => self.give_back(passed, Value::unknown()),
                None => {}
            }
        }
        let results = links.result_sets.iter().map(|columns| {
            let fields = columns.iter().map(|c| (c.name.clone(), value(&c.value)));
            Shape {
                fields: fields.collect(),
                gap: None,
            }
        });
        results.collect()
    }
}
