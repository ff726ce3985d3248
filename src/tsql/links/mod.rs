//! What SQL text does with its parameters and with columns.
//!
//! The order of statements is not followed: a variable or a temporary table is everything that is
//! ever put in it.

mod calls;
mod dynamic;
mod modules;
mod slots;
mod summary;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

pub use modules::{read_function_body, read_trigger_body};

use super::ast::{
    Action, Change, Declaration, Definition, Expr, Inserted, Query, SelectItem, Statement, Subject,
};
use super::resolve::{Names, Resolver, Shape, Tables, Value};
use super::{Name, Parser, SyntaxError};
use crate::model::{DEFAULT_SCHEMA, ObjectName, Procedure, Schema, SqlLinks};

/// Procedures that call each other could multiply their result sets without end.
const MAX_RESULT_SETS: usize = 100;

/// Reads SQL as an application sends it. Every variable that it does not declare is a parameter.
/// A fragment, or text that is not SQL, gives whatever links it has, which may be none.
///
/// Each of `table_parameters` is a parameter's name without its `@`, and the name of its table type.
pub fn links(sql: &str, schema: &Schema, table_parameters: &[(String, String)]) -> SqlLinks {
    let names = Names::new(schema, DEFAULT_SCHEMA);
    let read = |tables: &dyn Fn(&Name) -> Option<_>| {
        let tables = |name: &Name| tables(name);
        let mut reader = Reader::new(names, &tables);
        let variables = &mut reader.resolver.variables;
        variables.undeclared_are_parameters = true;
        for (parameter, type_name) in table_parameters {
            if let Some(of_type) = Name::parse(type_name).and_then(|name| names.table_type(&name)) {
                variables.declare_typed_table(parameter, of_type, true);
            }
        }
        reader.read(Parser::new(sql));
        reader.finish()
    };
    if schema.database.is_none() {
        // SSMS writes the database into every name. Only a command that mixes databases shows that
        // some of its tables are another's.
        let databases = RefCell::new(FxHashSet::default());
        let links = read(&|name| {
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
        if databases.into_inner().len() <= 1 {
            return links;
        }
    }
    read(&|name| names.table(name))
}

pub struct ReadProcedure {
    pub procedure: Procedure,
    /// What its links depend on: procedures and functions, in lower case and without their schemas.
    pub called: Vec<String>,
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
    Ok(Reader::new(names, &tables).module(name, parameters, |reader| reader.read(body)))
}

/// Reads a whole CREATE FUNCTION statement of an inline table-valued function.
pub fn read_function(
    name: &ObjectName,
    text: &str,
    schema: &Schema,
) -> Result<ReadProcedure, SyntaxError> {
    let (parameters, query) = Parser::inline_function(text)?;
    let names = Names::new(schema, &name.schema);
    let tables = |name: &Name| names.table(name);
    Ok(
        Reader::new(names, &tables).module(name, parameters, |reader| {
            let shape = reader.resolver.query(&query);
            reader.resolver.is_whole &= shape.gap.is_none();
            reader.results.push(shape);
        }),
    )
}

/// Reads a whole CREATE TRIGGER statement. `table` is what it is on now, which its text may not say.
pub fn read_trigger(
    name: &ObjectName,
    table: &ObjectName,
    text: &str,
    schema: &Schema,
) -> Result<ReadProcedure, SyntaxError> {
    let (_, _, body) = Parser::trigger(text)?;
    let rows = Names::new(schema, &name.schema).table_named(table);
    Ok(read_trigger_body(name, body, [rows; 2], schema))
}

struct Reader<'a> {
    names: Names<'a>,
    tables: Tables<'a>,
    resolver: Resolver<'a>,
    defaults: summary::Defaults,
    results: Vec<Shape<'a>>,
    cursors: FxHashMap<String, Shape<'a>>,
    /// Every piece of literal text that was put in each variable, for dynamic SQL.
    texts: FxHashMap<String, String>,
    /// How deep in dynamic SQL the current text is.
    depth: usize,
    own_name: Option<&'a ObjectName>,
    /// Each RETURN gives a result, as in a scalar function.
    returns_values: bool,
    unreadable: Option<SyntaxError>,
}

impl<'a> Reader<'a> {
    fn new(names: Names<'a>, tables: Tables<'a>) -> Self {
        let mut resolver = Resolver::new(tables);
        resolver.names = Some(names);
        Self {
            names,
            tables,
            resolver,
            defaults: summary::Defaults::new(),
            results: Vec::new(),
            cursors: FxHashMap::default(),
            texts: FxHashMap::default(),
            depth: 0,
            own_name: None,
            returns_values: false,
            unreadable: None,
        }
    }

    fn module(
        mut self,
        name: &'a ObjectName,
        parameters: Vec<Declaration>,
        read_body: impl FnOnce(&mut Self),
    ) -> ReadProcedure {
        self.own_name = Some(name);
        for parameter in &parameters {
            self.declare(parameter, true);
            if let Some(default) = parameter.value.as_ref().and_then(Expr::literal) {
                self.defaults.insert(parameter.name.clone(), default);
            }
        }
        read_body(&mut self);
        ReadProcedure {
            procedure: Procedure {
                name: name.clone(),
                parameters: parameters.into_iter().map(|p| p.name).collect(),
                links: self.finish(),
            },
            called: self.resolver.called,
            unreadable: self.unreadable,
        }
    }

    fn read(&mut self, text: Parser) {
        let mut parser = text;
        while let Some((_, statement)) = parser.next_statement() {
            self.statement(&statement);
            self.results.truncate(MAX_RESULT_SETS);
        }
        if self.unreadable.is_some() {
            self.resolver.is_whole = false;
            let names = text.table_names();
            let tables = names.iter().filter_map(self.tables);
            self.resolver.named.extend(tables);
        }
    }

    fn finish(&self) -> SqlLinks {
        summary::summarise(&self.resolver, &self.results, &self.defaults)
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::If(condition) | Statement::While(condition) => {
                drop(self.resolver.value(condition))
            }
            Statement::Declare(declarations) => {
                for declaration in declarations {
                    self.declare(declaration, false);
                    if let Some(value) = &declaration.value {
                        self.assign(&declaration.name, value);
                    }
                }
            }
            Statement::Assign(variable, value) => self.assign(variable, value),
            Statement::Return(Some(value)) if self.returns_values => self.results.push(Shape {
                fields: vec![(String::new(), self.resolver.value(value))],
                gap: None,
            }),
            Statement::Select(query) => self.select(query),
            Statement::Change(change) => self.change(change),
            Statement::Cursor(name, query) => {
                self.cursors
                    .insert(name.to_lowercase(), self.resolver.query(query));
            }
            Statement::Fetch(cursor, variables) => self.fetch(cursor, variables),
            Statement::Execute(execute) => self.execute(execute),
            Statement::ExecuteText(text) => self.execute_text(text, &[]),
            Statement::Define(Definition::CreateTable(name, elements)) if name.is_temporary() => {
                self.resolver.declare_table(&name.name, elements);
            }
            Statement::Unreadable(subject, error) => {
                // The result sets that follow keep their places.
                self.results
                    .extend((*subject == Subject::Query).then(Shape::default));
                self.unreadable.get_or_insert_with(|| error.clone());
            }
            _ => {}
        }
    }

    fn declare(&mut self, declaration: &Declaration, is_parameter: bool) {
        let Declaration { name, .. } = declaration;
        let variables = &mut self.resolver.variables;
        variables.declare(name, is_parameter);
        let user_type = declaration.data_type.as_ref().filter(|t| !t.is_builtin());
        if let Some(of_type) = user_type.and_then(|t| self.names.table_type(&t.name)) {
            variables.declare_typed_table(name, of_type, is_parameter);
        } else if let Some(elements) = &declaration.table {
            self.resolver
                .declare_table(&Name::of_table_variable(name).name, elements);
        }
    }

    fn assign(&mut self, variable: &str, value: &Expr) {
        self.resolver.assign(variable, value);
        self.note_text(variable, value);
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

    fn change(&mut self, change: &Change) {
        let earlier = std::mem::take(&mut self.results);
        if let [(_, Action::Insert(_, Inserted::Executed(call)))] = change.actions.as_slice() {
            self.statement(call);
        }
        let executed = std::mem::replace(&mut self.results, earlier).into_iter();
        let executed = executed
            .reduce(Shape::united)
            .unwrap_or_else(Shape::unknown);
        self.results.extend(self.resolver.change(change, &executed));
    }

    fn fetch(&mut self, cursor: &str, variables: &[String]) {
        let fields = self
            .cursors
            .get(&cursor.to_lowercase())
            .map_or(&[][..], Shape::leading);
        for (at, variable) in variables.iter().enumerate() {
            let value = fields
                .get(at)
                .map_or_else(Value::unknown, |(_, value)| value.clone());
            self.resolver.hold(variable, value);
        }
    }
}
