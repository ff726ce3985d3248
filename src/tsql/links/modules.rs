//! Readings of a module that only a description of it needs.

use super::{ReadProcedure, Reader};
use crate::model::{ObjectName, Schema, SqlLinks, Table, same_name};
use crate::tsql::ast::{Returns, RoutineHeader, Statement};
use crate::tsql::{Name, Names, Parser, bracketed};

/// Reads the body of a scalar or multi-statement function. Each result set is something that it
/// may return.
pub fn read_function_body(
    name: &ObjectName,
    header: &RoutineHeader,
    body: Parser,
    schema: &Schema,
) -> SqlLinks {
    let names = Names::new(schema, &name.schema);
    let tables = |name: &Name| names.table(name);
    let read = Reader::new(names, &tables).module(name, header.parameters.clone(), |reader| {
        let Returns::Table(Some(variable), elements) = &header.returns else {
            reader.returns_values = true;
            return reader.read(body);
        };
        let table = Name::of_table_variable(variable);
        reader.resolver.variables.declare(variable, false);
        reader.resolver.declare_table(&table.name, elements);
        reader.read(body);
        reader.results.clear();
        let rows = format!("SELECT * FROM {}", bracketed(&table.name));
        if let Some((_, Statement::Select(query))) = Parser::new(&rows).next_statement() {
            reader.select(&query);
        }
    });
    read.procedure.links
}

/// Reads the body of a trigger, in which these two tables are `inserted` and `deleted`.
pub fn read_trigger_body(
    name: &ObjectName,
    body: Parser,
    [inserted, deleted]: [Option<&Table>; 2],
    schema: &Schema,
) -> ReadProcedure {
    let names = Names::new(schema, &name.schema);
    let tables = |name: &Name| {
        let is_named = |rows| name.schema.is_none() && same_name(&name.name, rows);
        match () {
            () if is_named("inserted") => inserted,
            () if is_named("deleted") => deleted,
            () => names.table(name),
        }
    };
    Reader::new(names, &tables).module(name, Vec::new(), |reader| reader.read(body))
}
