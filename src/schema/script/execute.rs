//! EXEC: dynamic SQL, the system procedures that change a schema, and the script's own procedures.

use super::Edit;
use super::batch::{Batch, Mode, Place};
use super::evaluate::{GAP, Variables};
use super::seeds;
use crate::model::{EXPORT_START, ObjectName, same_name, without_exported_part};
use crate::schema::catalog::Value;
use crate::schema::draft::DESCRIPTIONS;
use crate::tsql::ast::{Argument, Definition, Execute, Expr, ObjectKind, Statement};
use crate::tsql::{Lexer, MAX_NESTING, Name, Parser, parse_data_type, split_name};

/// How much dynamic SQL, and how much of called procedures, one source may run.
const MAX_EXECUTED_MEGABYTES: usize = 64;
/// An EXEC counts as at least this much text, which ends short procedures that call themselves.
const MIN_EXEC_BYTES: usize = 256;
/// An EXEC counts as this many levels of nesting.
const EXEC_LEVELS: usize = 4;

const LEVELS: [&str; 6] = [
    "level0type",
    "level0name",
    "level1type",
    "level1name",
    "level2type",
    "level2name",
];

impl Batch<'_> {
    pub(super) fn execute(&mut self, execute: &Execute, mode: Mode) {
        let arguments = execute.arguments.as_slice();
        let name = execute.procedure.name.to_lowercase();
        let mut edit = match name.as_str() {
            "sp_rename" => Some(self.rename(arguments)),
            "sp_addextendedproperty" | "sp_updateextendedproperty" => {
                self.describe(arguments, true)
            }
            "sp_dropextendedproperty" => self.describe(arguments, false),
            "sp_addtype" => Some(self.add_type(arguments)),
            "sp_executesql" => {
                if let Some((text, rest)) = arguments.split_first() {
                    self.execute_text(&text.value, rest.get(1..).unwrap_or_default(), mode);
                }
                None
            }
            _ => {
                self.call(execute, mode);
                None
            }
        };
        if let Some(Some(edit)) = &mut edit
            && name == "sp_addextendedproperty"
            && mode == Mode::Assumed
        {
            self.keep_what_is_written(edit);
        }
        match edit {
            Some(Some(edit)) => self.edit(edit, mode),
            Some(None) if name.ends_with("extendedproperty") && self.has_replaced_exports() => {}
            Some(None) => self.warn(format!(
                "passed over {name}, whose arguments are known only at run time; write them out, \
                 or read the schema from the database"
            )),
            None => {}
        }
        for argument in arguments.iter().filter(|argument| argument.output) {
            if let Expr::Variable(variable) = &argument.value {
                self.set(variable, Value::Unknown);
            }
        }
        if let Some(status) = &execute.status {
            self.set(status, Value::number(0));
        }
    }

    /// The value of each parameter, passed by name or by position.
    fn arguments<const N: usize>(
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

    /// The outer `None` is a property of something other than a table, a view or a column.
    fn describe(&mut self, arguments: &[Argument], has_value: bool) -> Option<Option<Edit>> {
        let [a, b, c, d, e, f] = LEVELS;
        let [property, value, _, schema, kind, object, part, column] = match has_value {
            true => self.arguments(arguments, ["name", "value", a, b, c, d, e, f]),
            false => {
                let [name, a, b, c, d, e, f] =
                    self.arguments(arguments, ["name", a, b, c, d, e, f]);
                [name, Value::Null, a, b, c, d, e, f]
            }
        };
        let is = |value: &Value, wanted: &str| {
            value.as_text().is_none_or(|text| same_name(text, wanted))
        };
        let of_table = kind != Value::Null && (is(&kind, "TABLE") || is(&kind, "VIEW"));
        let describes = DESCRIPTIONS.iter().any(|name| is(&property, name));
        (describes && of_table && is(&part, "COLUMN")).then(|| {
            let optional = |value: &Value| match value {
                Value::Null => Some(None),
                Value::Known(_) => Some(Some(value.sketch())),
                _ => None,
            };
            Some(Edit::Describe {
                object: ObjectName::new(schema.as_text()?, object.as_text()?),
                column: optional(&column)?,
                property: property.as_text()?.to_owned(),
                value: optional(&value)?,
            })
        })
    }

    /// Adding a property that exists would fail, so a guard that we could not decide prevents it.
    /// The script from `export` then puts its marked part beside what is there.
    fn keep_what_is_written(&mut self, edit: &mut Edit) {
        let Edit::Describe {
            object,
            column,
            property,
            value: Some(value),
        } = edit
        else {
            return;
        };
        let marked = value.find(EXPORT_START);
        self.exported += usize::from(marked.is_some());
        let object = self.replay.catalog.get(object);
        if let Some(old) = object.and_then(|o| o.property(column.as_deref(), property)) {
            *value = marked.map_or(old.to_owned(), |at| {
                let written = without_exported_part(old).unwrap_or_default();
                format!("{written} {}", &value[at..])
            });
        }
    }

    /// That script ends with a cursor over the marked parts, to replace or remove each. Nothing is
    /// lost by not following it, unless some part is left from an earlier export.
    fn has_replaced_exports(&self) -> bool {
        let properties = self.replay.catalog.objects().flat_map(|o| &o.properties);
        let marked = properties.filter(|property| property.value.contains(EXPORT_START));
        self.exported > 0 && marked.count() <= self.exported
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
                Some((
                    argument.name.as_ref()?.to_lowercase(),
                    self.evaluator().value(&argument.value),
                ))
            });
            let variables = named.collect();
            return self.enter(Parser::new(text), text.len(), variables, mode);
        }
        let sketch = value.sketch().replace(GAP, "@@gap");
        let mut parser = Parser::new(&sketch);
        while let Some((_, statement)) = parser.next_statement() {
            if let Statement::Change(change) = statement {
                seeds::forget(&mut self.replay.catalog, &change.target.object());
            }
        }
        if might_change_tables(&sketch) {
            self.warn(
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
            (parameter.name.to_lowercase(), value)
        });
        let variables = variables.collect();
        self.enter(body, text.len(), variables, mode);
    }

    fn enter(&mut self, parser: Parser, bytes: usize, variables: Variables, mode: Mode) {
        self.replay.executed_bytes += bytes.max(MIN_EXEC_BYTES);
        let depth = self.depth + EXEC_LEVELS;
        if self.replay.executed_bytes > MAX_EXECUTED_MEGABYTES << 20 || depth > MAX_NESTING {
            return self.warn(format!(
                "passed over an EXEC, being past the limit of {MAX_EXECUTED_MEGABYTES} MB of \
                 executed text or {} nested calls",
                MAX_NESTING / EXEC_LEVELS
            ));
        }
        let place = Place::Fixed(self.location());
        let mut inner = Batch::new(self.replay, parser, place, depth);
        inner.variables = variables;
        inner.run(mode);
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
    let known =
        Lexer::new(sketch).filter(|token| !token.text.starts_with("@@gap") && !token.is(";"));
    let tokens: Vec<_> = known.collect();
    let changes = tokens.windows(2).any(|pair| {
        pair[0].is("sp_rename")
            || (pair[0].is_any(&["CREATE", "ALTER", "DROP"])
                && pair[1].is_any(&["TABLE", "VIEW", "SCHEMA"]))
    });
    changes || (tokens.is_empty() && !sketch.is_empty())
}
