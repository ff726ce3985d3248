//! EXEC: the links of what is called become links of its caller.

use super::Reader;
use crate::model::{ColumnName, ParameterRole, SqlLinks, same_name};
use crate::tsql::ast::{Argument, Execute, Expr, Statement};
use crate::tsql::resolve::{Fact, Origin, Shape, Value};
use crate::tsql::{Lexer, Parser, TokenKind};

const MAX_DYNAMIC_DEPTH: usize = 2;
const MAX_DYNAMIC_BYTES: usize = 64 * 1024;

/// Stands for a part of dynamic SQL that is known only at run time.
const HOLE: &str = "@@hole";

impl<'a> Reader<'a> {
    pub(super) fn execute(&mut self, execute: &Execute) {
        if let Some(status) = &execute.status {
            self.store(status, Value::computed());
        }
        let name = &execute.procedure;
        if same_name(&name.name, "sp_executesql")
            && let Some((text, arguments)) = execute.arguments.split_first()
        {
            return self.execute_text(&text.value, arguments);
        }
        self.calls_others = true;
        match self
            .names
            .procedure(name)
            .filter(|called| Some(&called.name) != self.own_name)
        {
            Some(called) => self.call(&called.parameters, &called.links, &execute.arguments),
            None => self.call(&[], &SqlLinks::default(), &execute.arguments),
        }
    }

    /// `arguments` is what follows the text in `sp_executesql`: the declarations, then the values.
    pub(super) fn execute_text(&mut self, text: &Expr, arguments: &[Argument]) {
        let (declarations, values) = arguments.split_at(arguments.len().min(1));
        let declared: String = declarations
            .iter()
            .map(|list| self.text(&list.value))
            .collect();
        let variables = Lexer::new(&declared).filter(|token| token.kind == TokenKind::Variable);
        let parameters: Vec<String> = variables.map(|token| token.value().into_owned()).collect();
        let mut inner = Reader::new(self.names, self.tables, self.depth + 1);
        if self.depth < MAX_DYNAMIC_DEPTH {
            inner.read(Parser::new(&self.text(text)));
        }
        self.calls_others |= inner.calls_others;
        self.call(&parameters, &inner.finish(), values);
    }

    /// Keeps what is appended on any path, so that the text has every optional condition. Text that
    /// starts afresh and is not a whole statement may be one of several choices, and is a hole.
    pub(super) fn note_text(&mut self, variable: &str, value: &Expr) {
        let key = variable.to_lowercase();
        let mut text = self.text(value);
        if let Some(old) = self
            .texts
            .get(&key)
            .filter(|old| !text.starts_with(*old) && *old != HOLE)
        {
            let first = Parser::new(&text).next_statement();
            let whole = matches!(
                first,
                Some((_, Statement::Select(_) | Statement::Change(_)))
            );
            if !whole && *old != text {
                text = HOLE.to_owned();
            }
        }
        self.texts.insert(key, text);
    }

    fn text(&self, value: &Expr) -> String {
        let pieces = match value {
            Expr::Text(text) => return text.clone(),
            Expr::Variable(name) => {
                return self
                    .texts
                    .get(&name.to_lowercase())
                    .map_or(HOLE, String::as_str)
                    .to_owned();
            }
            Expr::Arithmetic(..) => value.children(),
            _ => return HOLE.to_owned(),
        };
        let mut text = String::new();
        for piece in pieces {
            text.push_str(&self.text(piece));
            if text.len() > MAX_DYNAMIC_BYTES {
                return HOLE.to_owned();
            }
        }
        text
    }

    fn call(&mut self, parameters: &[String], links: &SqlLinks, arguments: &[Argument]) {
        for (at, argument) in arguments.iter().enumerate() {
            let parameter = argument.name.as_ref().or(parameters.get(at));
            self.pass(argument, parameter.map_or("", String::as_str), links);
        }
        for columns in &links.result_sets {
            let fields = columns.iter().map(|column| {
                let source = column.source.as_ref().map(|source| self.origin(source));
                (
                    column.name.clone(),
                    source.map_or_else(Value::computed, Value::of),
                )
            });
            self.results.push(Shape {
                fields: fields.collect(),
                gap: None,
            });
        }
        for (a, b) in &links.joins {
            self.resolver
                .facts
                .push(Fact::Joined(self.origin(a), self.origin(b)));
        }
    }

    fn pass(&mut self, argument: &Argument, parameter: &str, links: &SqlLinks) {
        let value = self.resolver.value(&argument.value);
        let mut returned = Vec::new();
        for link in links
            .parameters
            .iter()
            .filter(|link| same_name(&link.parameter, parameter))
        {
            let column = self.origin(&link.column);
            let fact = match link.role {
                ParameterRole::Written => Fact::Stored(column, value.clone()),
                ParameterRole::Compared => Fact::Compared(Value::of(column), value.clone()),
                ParameterRole::Read => {
                    returned.push(Value::of(column));
                    continue;
                }
            };
            self.resolver.facts.push(fact);
        }
        if argument.output
            && let Expr::Variable(variable) = &argument.value
        {
            returned.extend(returned.is_empty().then(Value::computed));
            returned
                .into_iter()
                .for_each(|value| self.store(variable, value));
        }
    }

    fn store(&mut self, variable: &str, value: Value<'a>) {
        self.resolver
            .facts
            .push(Fact::Stored(Origin::variable(variable), value));
    }

    fn origin(&self, name: &ColumnName) -> Origin<'a> {
        let table = self.names.table_named(&name.table);
        let column =
            table.and_then(|table| Some(Origin::Column(table, table.column(&name.column)?)));
        column.unwrap_or(Origin::Computed)
    }
}
