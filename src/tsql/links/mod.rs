//! What SQL text proves about its parameters and results.
//!
//! The order of statements is not followed: a variable is a plain copy only if everything that is
//! ever put in it comes from one place.

mod calls;
mod names;
mod slots;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

pub use names::Names;

use super::ast::{Declaration, Definition, Query, SelectItem, Statement, Subject};
use super::resolve::{Fact, Origin, Resolver, Shape, Tables, Value};
use super::{Name, Parser, SyntaxError};
use crate::model::{DEFAULT_SCHEMA, ObjectName, Procedure, Schema, SqlLinks};
use slots::Slots;

/// Procedures that call each other could multiply their result sets without end.
const MAX_RESULT_SETS: usize = 100;

/// Reads SQL as an application sends it. Every variable that it does not declare is a parameter.
/// A fragment, or text that is not SQL, gives whatever links it has, which may be none.
pub fn links(sql: &str, schema: &Schema) -> SqlLinks {
    let names = Names::new(schema, DEFAULT_SCHEMA);

    // SSMS writes the database into every name. Only a command that mixes databases shows that some
    // of its tables are another's.
    let databases = RefCell::new(FxHashSet::default());
    let links = read_command(sql, names, &|name| {
        if name.server.is_some() || name.is_temporary() {
            return None;
        }
        databases
            .borrow_mut()
            .insert(name.database.as_deref().map(str::to_lowercase));
        names.table(&Name {
            database: None,
            ..name.clone()
        })
    });
    match databases.into_inner().len() {
        0 | 1 => links,
        _ => read_command(sql, names, &|name| names.table(name)),
    }
}

fn read_command<'a>(sql: &str, names: Names<'a>, tables: Tables<'a>) -> SqlLinks {
    let mut reader = Reader::new(names, tables, 0);
    reader.read(Parser::new(sql));
    reader.finish()
}

pub struct ReadProcedure {
    pub procedure: Procedure,
    /// Its links depend on those of other procedures in the schema.
    pub calls_others: bool,
    /// The first statement that could not be read.
    pub unreadable: Option<SyntaxError>,
}

/// Reads a whole CREATE PROCEDURE statement.
pub fn read_procedure(
    name: &ObjectName,
    text: &str,
    schema: &Schema,
) -> Result<ReadProcedure, SyntaxError> {
    let (parameters, body) = Parser::procedure(text)?;
    let names = Names::new(schema, &name.schema);
    let tables = |name: &Name| names.table(name);
    let mut reader = Reader::new(names, &tables, 0);
    reader.own_name = Some(name);
    let parameters: Vec<String> = parameters.into_iter().map(|p| p.name).collect();
    reader.slots = Slots::of_procedure(&parameters);
    reader.read(body);
    Ok(ReadProcedure {
        calls_others: reader.calls_others,
        unreadable: reader.unreadable.take(),
        procedure: Procedure {
            name: name.clone(),
            parameters,
            links: reader.finish(),
        },
    })
}

struct Reader<'a> {
    names: Names<'a>,
    tables: Tables<'a>,
    resolver: Resolver<'a>,
    slots: Slots<'a>,
    results: Vec<Shape<'a>>,
    cursors: FxHashMap<String, Shape<'a>>,
    /// Every piece of literal text that was put in each variable, for dynamic SQL.
    texts: FxHashMap<String, String>,
    /// How deep in dynamic SQL this text is.
    depth: usize,
    own_name: Option<&'a ObjectName>,
    calls_others: bool,
    unreadable: Option<SyntaxError>,
}

impl<'a> Reader<'a> {
    fn new(names: Names<'a>, tables: Tables<'a>, depth: usize) -> Self {
        Self {
            names,
            tables,
            resolver: Resolver::new(tables),
            slots: Slots::default(),
            results: Vec::new(),
            cursors: FxHashMap::default(),
            texts: FxHashMap::default(),
            depth,
            own_name: None,
            calls_others: false,
            unreadable: None,
        }
    }

    fn read(&mut self, mut parser: Parser) {
        while let Some((_, statement)) = parser.next_statement() {
            self.statement(statement);
            self.results.truncate(MAX_RESULT_SETS);
        }
    }

    fn finish(self) -> SqlLinks {
        self.slots.links(&self.resolver.facts, &self.results)
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::If(condition) | Statement::While(condition) => {
                drop(self.resolver.value(&condition))
            }
            Statement::Declare(declarations) => declarations.iter().for_each(|d| self.declare(d)),
            Statement::Assign(variable, value) => {
                self.resolver.assign(&variable, &value);
                self.note_text(&variable, &value);
            }
            Statement::Select(query) => self.select(&query),
            Statement::Change(change) => self.results.extend(self.resolver.change(&change)),
            Statement::Cursor(name, query) => {
                self.cursors
                    .insert(name.to_lowercase(), self.resolver.query(&query));
            }
            Statement::Fetch(cursor, variables) => self.fetch(&cursor, &variables),
            Statement::Execute(execute) => self.execute(&execute),
            Statement::ExecuteText(text) => self.execute_text(&text, &[]),
            Statement::Define(Definition::CreateTable(name, elements)) if name.is_temporary() => {
                self.resolver.declare_table(&name.name, &elements);
            }
            Statement::Unreadable(subject, error) => {
                // The result sets that follow keep their places.
                self.results
                    .extend((subject == Subject::Query).then(Shape::default));
                self.unreadable.get_or_insert(error);
            }
            _ => {}
        }
    }

    fn declare(&mut self, declaration: &Declaration) {
        self.slots.declare(&declaration.name);
        if let Some(elements) = &declaration.table {
            self.resolver
                .declare_table(&Name::of_table_variable(&declaration.name).name, elements);
        }
        if let Some(value) = &declaration.value {
            self.resolver.assign(&declaration.name, value);
            self.note_text(&declaration.name, value);
        }
    }

    fn select(&mut self, query: &Query) {
        let shape = self.resolver.query(query);
        let first = &query.branches[0];
        let mut assigns = false;
        for item in &first.items {
            if let SelectItem::Assign(variable, value) = item {
                self.note_text(variable, value);
                assigns = true;
            }
        }
        match &first.into {
            Some(table) => self.resolver.select_into(&table.name, shape),
            None if assigns => {}
            None => self.results.push(shape),
        }
    }

    fn fetch(&mut self, cursor: &str, variables: &[String]) {
        let fields = self
            .cursors
            .get(&cursor.to_lowercase())
            .map_or(&[][..], Shape::leading);
        for (at, variable) in variables.iter().enumerate() {
            let value = fields
                .get(at)
                .map_or_else(Value::computed, |(_, value)| value.clone());
            self.resolver
                .facts
                .push(Fact::Stored(Origin::variable(variable), value));
        }
    }
}
