//! Which table, view or procedure a name stands for.

use crate::model::{DEFAULT_SCHEMA, ObjectName, Procedure, Schema, Table, same_name};
use crate::tsql::Name;

/// Resolves the names in a module or a command as SQL Server does.
///
/// The schema's tables, procedures and synonyms must be sorted by their folded names.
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

    pub(super) fn table_named(&self, name: &ObjectName) -> Option<&'a Table> {
        search(&self.schema.tables, |table| &table.name, name)
    }

    pub(super) fn procedure(&self, name: &Name) -> Option<&'a Procedure> {
        self.find(&self.schema.procedures, |procedure| &procedure.name, name)
    }

    /// A name with a database in it may be another database's, so it finds nothing.
    fn find<T>(&self, items: &'a [T], name_of: NameOf<T>, name: &Name) -> Option<&'a T> {
        if name.database.is_some() || name.is_temporary() {
            return None;
        }
        self.best(items, name_of, name).or_else(|| {
            let synonym = self.best(&self.schema.synonyms, |synonym| &synonym.name, name)?;
            search(items, name_of, &synonym.target)
        })
    }

    fn best<T>(&self, items: &'a [T], name_of: NameOf<T>, name: &Name) -> Option<&'a T> {
        let within = |schema: &str| search(items, name_of, &ObjectName::new(schema, &name.name));
        // The application's user may have a default schema of its own.
        let only = || {
            let mut named = (items.iter()).filter(|i| same_name(&name_of(i).name, &name.name));
            named.next().filter(|_| named.next().is_none())
        };
        match &name.schema {
            Some(schema) => within(schema),
            None => within(self.home)
                .or_else(|| within(DEFAULT_SCHEMA))
                .or_else(only),
        }
    }
}

/// Prefers the exact spelling, since a case-sensitive database can have both.
fn search<'a, T>(items: &'a [T], name_of: NameOf<T>, name: &ObjectName) -> Option<&'a T> {
    let folded = name.folded();
    let start = items.partition_point(|item| name_of(item).folded() < folded);
    let alike = items[start..]
        .iter()
        .take_while(|item| name_of(item).matches(name));
    alike.min_by_key(|item| name_of(item).name != name.name)
}
