//! Which table, view, procedure, function or table type a name stands for.

use super::Place;
use crate::model::{
    ColumnName, DEFAULT_SCHEMA, ObjectName, Procedure, Routine, Schema, Table, TableType,
    compare_names, same_name,
};
use crate::tsql::Name;

/// Resolves the names in a module or a command as SQL Server does.
///
/// The schema's lists must be sorted by their folded names.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    schema: &'a Schema,
    /// The schema that is tried first.
    home: &'a str,
}

type NameOf<T> = fn(&T) -> &ObjectName;

impl<'a> Names<'a> {
    pub fn new(schema: &'a Schema, home: &'a str) -> Self {
        Self { schema, home }
    }

    pub fn table(&self, name: &Name) -> Option<&'a Table> {
        self.find(&self.schema.tables, |table| &table.name, name)
    }

    pub fn table_named(&self, name: &ObjectName) -> Option<&'a Table> {
        search(&self.schema.tables, |t| &t.name, &name.schema, &name.name)
    }

    pub fn place(&self, name: &ColumnName) -> Option<Place<'a>> {
        let table = self.table_named(&name.table)?;
        let column = table.column(&name.column)?;
        Some(Place { table, column })
    }

    pub fn procedure(&self, name: &Name) -> Option<&'a Procedure> {
        self.find(&self.schema.procedures, |procedure| &procedure.name, name)
    }

    pub fn function(&self, name: &Name) -> Option<&'a Procedure> {
        self.find(&self.schema.functions, |function| &function.name, name)
    }

    pub fn routine(&self, name: &Name) -> Option<&'a Routine> {
        self.find(&self.schema.routines, |routine| &routine.name, name)
    }

    pub fn table_type(&self, name: &Name) -> Option<&'a TableType> {
        self.best(&self.schema.table_types, |of_type| &of_type.name, name)
    }

    /// A name with a database in it finds nothing, unless that is known to be this database.
    fn find<T>(&self, items: &'a [T], name_of: NameOf<T>, name: &Name) -> Option<&'a T> {
        let own = self.schema.database.as_deref();
        let is_own = |database| own.is_some_and(|own| same_name(own, database));
        if name.server.is_some()
            || !name.database.as_deref().is_none_or(is_own)
            || name.is_temporary()
        {
            return None;
        }
        self.best(items, name_of, name).or_else(|| {
            let synonym = self.best(&self.schema.synonyms, |synonym| &synonym.name, name)?;
            search(items, name_of, &synonym.target.schema, &synonym.target.name)
        })
    }

    fn best<T>(&self, items: &'a [T], name_of: NameOf<T>, name: &Name) -> Option<&'a T> {
        best(items, name_of, name, self.home)
    }
}

/// The table or view that a query means, whatever database it names. They must be sorted.
pub fn find_table<'a>(tables: &'a [Table], name: &Name) -> Option<&'a Table> {
    best(tables, |table| &table.name, name, DEFAULT_SCHEMA)
}

fn best<'a, T>(items: &'a [T], name_of: NameOf<T>, name: &Name, home: &str) -> Option<&'a T> {
    let within = |schema: &str| search(items, name_of, schema, &name.name);
    // The application's user may have a default schema of its own.
    let only = || {
        let mut named = (items.iter()).filter(|i| same_name(&name_of(i).name, &name.name));
        named.next().filter(|_| named.next().is_none())
    };
    match &name.schema {
        Some(schema) => within(schema),
        None => within(home)
            .or_else(|| within(DEFAULT_SCHEMA))
            .or_else(only),
    }
}

/// Prefers the exact spelling, since a case-sensitive database can have both.
fn search<'a, T>(items: &'a [T], name_of: NameOf<T>, schema: &str, name: &str) -> Option<&'a T> {
    let order = |item: &T| {
        let own = name_of(item);
        compare_names(&own.schema, schema).then_with(|| compare_names(&own.name, name))
    };
    let start = items.partition_point(|item| order(item).is_lt());
    let alike = items[start..].iter().take_while(|item| order(item).is_eq());
    alike.min_by_key(|item| name_of(item).name != name)
}
