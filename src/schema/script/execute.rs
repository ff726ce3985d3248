//! EXEC: dynamic SQL, the system procedures that change a schema, and the script's own procedures.

use super::Edit;
use super::batch::{Batch, Mode, Place};
use super::describe::{ADD, DROP, UPDATE};
use super::seeds;
use crate::model::{WarningId, same_name};
use crate::schema::catalog::Value;
use crate::tsql::ast::{Argument, Definition, Execute, Expr, ObjectKind, Statement};
use crate::tsql::{MAX_NESTING, Name, Parser, holes, parse_data_type, split_name};

/// How much dynamic SQL, and how much of called procedures, one source may run.
const MAX_EXECUTED_MEGABYTES: usize = 64;
/// An EXEC counts as at least this much text, which ends short procedures that call themselves.
const MIN_EXEC_BYTES: usize = 256;
/// An EXEC counts as this many levels of nesting.
const EXEC_LEVELS: usize = 4;

impl Batch<'_> {
    pub(super) fn execute(&mut self, execute: &Execute, mode: Mode) {
        let arguments = execute.arguments.as_slice();
        let name = execute.procedure.name.to_lowercase();
        match name.as_str() {
            "sp_rename" => match self.rename(arguments) {
                Some(edit) => self.edit(edit, mode),
                None => self.warn_of_unknown_arguments(&name),
            },
            "sp_addtype" => match self.add_type(arguments) {
                Some(edit) => self.edit(edit, mode),
                None => self.warn_of_unknown_arguments(&name),
            },
            "sp_refreshview" | "sp_refreshsqlmodule" => {
                // A name that is not written out comes from a loop over the views.
                let view = match arguments.first().map(|argument| &argument.value) {
                    Some(Expr::Text(name)) => Name::parse(name).map(|name| name.object()),
                    _ => None,
                };
                self.replay.catalog.refresh_views(view.as_ref());
            }
            "sp_dbcmptlevel" => {
                if let [_, Value::Known(level)] =
                    self.arguments(arguments, ["dbname", "new_cmptlevel"])
                {
                    self.replay.catalog.compatibility_level = level.to_string().parse().ok();
                }
            }
            ADD | UPDATE | DROP => self.describe(&name, arguments, mode),
            "sp_executesql" => {
                if let Some((text, rest)) = arguments.split_first() {
                    self.execute_text(&text.value, rest.get(1..).unwrap_or_default(), mode);
                }
            }
            _ => self.call(execute, mode),
        }
        for argument in arguments.iter().filter(|argument| argument.output) {
            if let Expr::Variable(variable) = &argument.value {
                self.variables.set(variable, Value::Unknown);
            }
        }
        if let Some(status) = &execute.status {
            self.variables.set(status, Value::number(0));
        }
    }

    pub(super) fn warn_of_unknown_arguments(&mut self, procedure: &str) {
        self.warn(WarningId::DynamicSql, format!(
            "passed over {procedure}, whose arguments are known only at run time; write them out, \
             or read the schema from the database"
        ));
    }

    /// The value of each parameter, passed by name or by position.
    pub(super) fn arguments<const N: usize>(
        &mut self,
        arguments: &[Argument],
        parameters: [&str; N],
    ) -> [Value; N] {
        std::array::from_fn(|at| {
            let argument = find_argument(arguments, at, parameters[at]);
            argument.map_or(Value::Null, |value| self.evaluator().value(value))
        })
    }

    fn rename(&mut self, arguments: &[Argument]) -> Option<Edit> {
        let [old, new, kind] = self.arguments(arguments, ["objname", "newname", "objtype"]);
        Some(Edit::Rename {
            old: split_name(old.as_text()?)?,
            new: new.as_text()?.to_owned(),
            kind: kind.as_text().map(str::to_owned),
        })
    }

    fn add_type(&mut self, arguments: &[Argument]) -> Option<Edit> {
        let [name, base, null] = self.arguments(arguments, ["typename", "phystype", "nulltype"]);
        Some(Edit::Define(Definition::CreateType(
            Name::from_parts(vec![name.as_text()?.to_owned()]),
            Some(parse_data_type(base.as_text()?)?),
            null.as_text().map(|null| same_name(null, "NULL")),
        )))
    }

    /// `arguments` are the values of `sp_executesql`'s parameters. Only named ones are known.
    pub(super) fn execute_text(&mut self, text: &Expr, arguments: &[Argument], mode: Mode) {
        let value = self.evaluator().value(text);
        if let Some(text) = value.as_text() {
            let named = arguments.iter().filter_map(|argument| {
                let name = argument.name.as_deref()?;
                Some((name, self.evaluator().value(&argument.value)))
            });
            let named = named.collect();
            return self.enter(Parser::new(text), text.len(), named, mode);
        }
        let sketch = holes::with_gaps_as_holes(&value.sketch());
        let mut parser = Parser::new(&sketch);
        while let Some((_, statement)) = parser.next_statement() {
            if let Statement::Change(change) = statement {
                seeds::forget(&mut self.replay.catalog, &change.target.object());
            }
        }
        if sketch.to_lowercase().contains("sp_refresh") {
            self.replay.catalog.refresh_views(None);
        }
        if might_change_tables(&sketch) {
            self.warn(
                WarningId::DynamicSql,
                "passed over dynamic SQL that might change a table, since its text is known only \
                 at run time; if it does, read the schema from the database or a dacpac"
                    .to_owned(),
            );
        }
    }

    /// Migrations often create a helper procedure, call it and drop it.
    fn call(&mut self, execute: &Execute, mode: Mode) {
        let called = self.replay.catalog.get(&execute.procedure.object());
        let Some(called) = called.filter(|object| object.kind == ObjectKind::Procedure) else {
            return;
        };
        let text = called.text.clone();
        let Ok((parameters, body)) = Parser::procedure(&text) else {
            return;
        };
        let variables = parameters.iter().enumerate().map(|(at, parameter)| {
            let value =
                find_argument(&execute.arguments, at, &parameter.name).or(parameter.value.as_ref());
            let value = value.map_or(Value::Unknown, |value| self.evaluator().value(value));
            (parameter.name.as_str(), value)
        });
        let variables = variables.collect();
        self.enter(body, text.len(), variables, mode);
    }

    fn enter(&mut self, parser: Parser, bytes: usize, arguments: Vec<(&str, Value)>, mode: Mode) {
        self.replay.executed_bytes += bytes.max(MIN_EXEC_BYTES);
        let depth = self.depth + EXEC_LEVELS;
        if self.replay.executed_bytes > MAX_EXECUTED_MEGABYTES << 20 || depth > MAX_NESTING {
            return self.warn(
                WarningId::Limit,
                format!(
                    "passed over an EXEC, being past the limit of {MAX_EXECUTED_MEGABYTES} MB of \
                 executed text or {} nested calls",
                    MAX_NESTING / EXEC_LEVELS
                ),
            );
        }
        let place = Place::Fixed(self.location());
        let database = self.replay.databases.current;
        let mut inner = Batch::new(self.replay, parser, place, depth);
        inner.variables = self.variables.of_callee(arguments);
        inner.run(mode);
        // A `USE` ends with the text that it stands in.
        self.replay.switch(database);
    }
}

fn find_argument<'a>(arguments: &'a [Argument], position: usize, name: &str) -> Option<&'a Expr> {
    let is_named = |argument: &&Argument| {
        argument
            .name
            .as_ref()
            .is_some_and(|own| same_name(own, name))
    };
    let positional = arguments
        .get(position)
        .filter(|argument| argument.name.is_none());
    positional
        .or_else(|| arguments.iter().find(is_named))
        .map(|argument| &argument.value)
}

/// Whether the text names a table's DDL, or has nothing known to go by.
fn might_change_tables(sketch: &str) -> bool {
    let known = holes::known_tokens(sketch).filter(|token| !token.is(";"));
    let tokens: Vec<_> = known.collect();
    let changes = tokens.windows(2).any(|pair| {
        pair[0].is("sp_rename")
            || (pair[0].is_any(&["CREATE", "ALTER", "DROP"])
                && pair[1].is_any(&["TABLE", "VIEW", "SCHEMA", "SECURITY"]))
    });
    changes || (tokens.is_empty() && !sketch.is_empty())
}
