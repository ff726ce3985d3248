//! EXEC: the links of what is called become facts of its caller, with the arguments put in.

use std::rc::Rc;

use super::Reader;
use crate::model::{ColumnName, SqlLinks, SqlSource, SqlValue, is_among, same_name};
use crate::tsql::ast::{Argument, Execute, Expr};
use crate::tsql::resolve::{Fact, Origin, Place, Shape, Value};

/// System procedures that touch no table and return no rows.
const HARMLESS: &str =
    "sp_xml_preparedocument sp_xml_removedocument sp_getapplock sp_releaseapplock";

/// An argument, and the parameter that it goes to.
pub(super) struct Passed<'a> {
    /// Empty if it is not known.
    parameter: String,
    value: Value<'a>,
    /// The columns of a table variable.
    table: Option<Rc<Shape<'a>>>,
    output: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn execute(&mut self, execute: &Execute) {
        if let Some(status) = &execute.status {
            self.resolver.hold(status, Value::unknown());
        }
        let (name, arguments) = (&execute.procedure, &execute.arguments);
        if same_name(&name.name, "sp_executesql")
            && let Some((text, arguments)) = arguments.split_first()
        {
            return self.execute_text(&text.value, arguments);
        }
        if is_among(HARMLESS, &name.name.to_lowercase()) {
            return;
        }
        self.calls_others = true;
        match self.names.procedure(name) {
            // A procedure that calls itself gives its own parameters more values.
            Some(called) if Some(&called.name) == self.own_name => {
                let passed = self.passed(&called.parameters, arguments);
                self.receive(&passed);
            }
            Some(called) => {
                let passed = self.passed(&called.parameters, arguments);
                self.apply(&called.links, &passed);
            }
            None => {
                let passed = self.passed(&[], arguments);
                self.lose_sight(&passed);
            }
        }
    }

    /// Notes that something unknown runs with these arguments.
    pub(super) fn lose_sight(&mut self, arguments: &[Passed<'a>]) {
        self.resolver.is_whole = false;
        for passed in arguments {
            self.give_back(passed, Value::unknown());
        }
    }

    pub(super) fn passed(
        &mut self,
        parameters: &[String],
        arguments: &[Argument],
    ) -> Vec<Passed<'a>> {
        let passed = arguments.iter().enumerate().map(|(at, argument)| {
            let parameter = argument.name.as_ref().or(parameters.get(at));
            let table = match &argument.value {
                Expr::Variable(name) => self.resolver.variables.table_variable(name).cloned(),
                _ => None,
            };
            Passed {
                parameter: parameter.cloned().unwrap_or_default(),
                value: self.resolver.value(&argument.value),
                table,
                output: argument.output,
            }
        });
        passed.collect()
    }

    /// Puts the arguments in the variables of the current batch.
    pub(super) fn receive(&mut self, arguments: &[Passed<'a>]) {
        for passed in arguments {
            let Some(slot) = self.resolver.variables.slot(&passed.parameter) else {
                continue;
            };
            let own = Origin::Slot(slot);
            if passed.value.origin() != Some(&own) {
                let held = Fact::Held(slot, passed.value.clone());
                self.resolver.facts.push(held);
                self.give_back(passed, Value::of(own));
            }
        }
    }

    fn give_back(&mut self, passed: &Passed<'a>, value: Value<'a>) {
        if let Some(Origin::Slot(slot)) = passed.value.origin().filter(|_| passed.output) {
            self.resolver.facts.push(Fact::Held(*slot, value));
        }
    }

    fn apply(&mut self, links: &SqlLinks, arguments: &[Passed<'a>]) {
        let names = self.names;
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
        self.resolver.facts.extend(writes.chain(tests).chain(joins));
        let tables = links
            .tables
            .iter()
            .filter_map(|name| names.table_named(name));
        self.resolver.named.extend(tables);
        self.resolver.is_whole &= links.is_whole;
        self.results.extend(links.result_sets.iter().map(|columns| {
            let fields = columns.iter().map(|c| (c.name.clone(), value(&c.value)));
            Shape {
                fields: fields.collect(),
                gap: None,
            }
        }));
        for passed in arguments {
            let mut outputs = links.outputs.iter();
            match outputs.find(|(name, _)| same_name(name, &passed.parameter)) {
                Some((_, output)) => self.give_back(passed, value(output)),
                None if !links.is_whole => self.give_back(passed, Value::unknown()),
                None => {}
            }
        }
    }
}
