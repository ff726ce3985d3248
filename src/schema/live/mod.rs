//! Reads a live database: `catalog` fetches the catalog views, and the rest joins their rows.

mod catalog;
mod columns;
mod keys;
mod routines;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::draft::DESCRIPTIONS;
use super::{Draft, ModuleText};
use crate::model::{ObjectName, Synonym, Table, TableKind, Warning, WarningId};
use crate::mssql::{Connection, ConnectionString, Row};
use crate::tsql::Name;
use catalog::Catalog;

/// How many objects a warning names.
const MAX_NAMED: usize = 3;

pub fn read(server: &ConnectionString, warnings: &mut Vec<Warning>) -> Result<Draft> {
    let catalog = Catalog::read(&mut Connection::new(server)?)?;
    let (draft, hidden) = assemble(&catalog);
    ensure!(
        !draft.tables.is_empty(),
        "no tables are visible in {server}; check Database= in the connection string, and have \
         an administrator run GRANT VIEW DEFINITION TO this login's user"
    );
    if !hidden.is_empty() {
        let mut names: Vec<_> = hidden
            .iter()
            .take(MAX_NAMED)
            .map(|n| n.to_string())
            .collect();
        if hidden.len() > MAX_NAMED {
            names.push(format!("{} more", hidden.len() - MAX_NAMED));
        }
        warnings.push(Warning::new(WarningId::HiddenDefinitions, format!(
            "{server} hides the definitions in {}, so keys, defaults, checks, views and procedures are \
             incomplete and whole tables may be missing; have an administrator run GRANT VIEW \
             DEFINITION TO this login's user (nothing shows an object created WITH ENCRYPTION)",
            names.join(", ")
        )));
    }
    Ok(draft)
}

/// The schema, and the objects with a definition that this login may not see.
fn assemble(catalog: &Catalog) -> (Draft, BTreeSet<ObjectName>) {
    let mut objects = Objects::new(catalog);
    let mut draft = Draft::default();
    for (id, row, name) in objects.named(&catalog.tables) {
        const SYSTEM_VERSIONED: Option<i64> = Some(2);
        if !is_internal_table(row) {
            let table = objects.add_table(id, name, TableKind::Table);
            table.is_temporal = row.number("temporal_type") == SYSTEM_VERSIONED;
        }
    }
    for (id, _, name) in objects.named(&catalog.views) {
        draft.view_texts.extend(objects.module_text(id, &name));
        objects.add_table(id, name, TableKind::View);
    }
    routines::add(catalog, &mut objects, &mut draft);
    for (_, row, name) in objects.named(&catalog.synonyms) {
        let target = row.text("target_text").and_then(Name::parse);
        let local = target.filter(|target| target.database.is_none());
        draft.synonyms.extend(local.map(|target| Synonym {
            name,
            target: target.object(),
        }));
    }
    for row in &catalog.triggers {
        let trigger = objects.trigger(row);
        let disabled = trigger.iter().filter(|_| row.is_set("is_disabled"));
        (draft.disabled_triggers).extend(disabled.map(|(own, _)| own.name.clone()));
        draft.trigger_texts.extend(trigger);
    }
    draft.table_types = columns::table_types(catalog, &objects);
    let names = catalog
        .database
        .iter()
        .filter_map(|row| row.text("name_text"));
    draft.databases = names.map(str::to_owned).collect();
    columns::add(catalog, &mut objects);
    keys::add(catalog, &mut objects);
    for id in filtered_tables(catalog) {
        objects
            .tables
            .entry(id)
            .and_modify(|table| table.has_row_filter = true);
    }
    let mut levels = catalog
        .options
        .iter()
        .filter_map(|row| row.number("compatibility_level"));
    draft.compatibility_level = levels.find_map(|level| level.try_into().ok());
    draft.tables = objects.tables.into_values().collect();
    (draft, objects.hidden)
}

/// The tables on which an enabled security policy has a filter predicate.
fn filtered_tables(catalog: &Catalog) -> impl Iterator<Item = i64> {
    const FILTER: Option<i64> = Some(0);
    let enabled = catalog
        .policies
        .iter()
        .filter(|row| row.is_set("is_enabled"));
    let enabled: BTreeSet<_> = enabled.map(|row| row.number("object_id")).collect();
    (catalog.predicates.iter())
        .filter(move |row| {
            row.number("predicate_type") == FILTER && enabled.contains(&row.number("object_id"))
        })
        .filter_map(|row| row.number("target_object_id"))
}

/// The history of a temporal or ledger table, or what is left of a dropped ledger table.
fn is_internal_table(row: &Row) -> bool {
    const HISTORY: Option<i64> = Some(1);
    row.number("temporal_type") == HISTORY
        || row.number("ledger_type") == HISTORY
        || row.is_set("is_dropped_ledger_table")
}

/// An object's id and a column's, which is 0 for the object itself.
type ColumnId = (i64, i64);

fn column_id(row: &Row, object: &str, column: &str) -> Option<ColumnId> {
    Some((row.number(object)?, row.number(column)?))
}

/// The objects of one catalog, by the ids through which its rows refer to them.
struct Objects<'a> {
    schemas: BTreeMap<i64, &'a str>,
    modules: BTreeMap<i64, &'a Row>,
    properties: BTreeMap<(ColumnId, String), &'a Row>,
    tables: BTreeMap<i64, Table>,
    column_names: BTreeMap<ColumnId, String>,
    hidden: BTreeSet<ObjectName>,
}

impl<'a> Objects<'a> {
    fn new(catalog: &'a Catalog) -> Self {
        // Other classes, such as indexes, reuse the ids of objects and columns.
        const OBJECT_OR_COLUMN: Option<i64> = Some(1);
        let schema = |row: &'a Row| Some((row.number("schema_id")?, row.text("name_text")?));
        let module = |row: &'a Row| Some((row.number("object_id")?, row));
        let property = |row: &'a Row| {
            let id = column_id(row, "major_id", "minor_id")?;
            let name = row.text("name_text")?.to_lowercase();
            (row.number("class") == OBJECT_OR_COLUMN).then_some(((id, name), row))
        };
        Self {
            schemas: catalog.schemas.iter().filter_map(schema).collect(),
            modules: catalog.modules.iter().filter_map(module).collect(),
            properties: catalog.properties.iter().filter_map(property).collect(),
            tables: BTreeMap::new(),
            column_names: BTreeMap::new(),
            hidden: BTreeSet::new(),
        }
    }

    /// The users' own objects among the rows, without those of SQL Server and its tools.
    fn named(&self, rows: &'a [Row]) -> Vec<(i64, &'a Row, ObjectName)> {
        let named = |row: &'a Row| {
            let id = row.number("object_id")?;
            let schema = *self.schemas.get(&row.number("schema_id")?)?;
            let name = ObjectName::new(schema, row.text("name_text")?);
            let of_tool = self.property((id, 0), "microsoft_database_tools_support");
            let is_shipped = row.is_set("is_ms_shipped") || schema == "sys" || of_tool.is_some();
            (!is_shipped && !row.is_set("is_dropped_ledger_view")).then_some((id, row, name))
        };
        rows.iter().filter_map(named).collect()
    }

    fn add_table(&mut self, id: i64, name: ObjectName, kind: TableKind) -> &mut Table {
        let table = Table {
            name,
            kind,
            description: self.description((id, 0)),
            ..Table::default()
        };
        self.tables.entry(id).or_insert(table)
    }

    fn definition_text(&self, id: i64) -> Option<&'a str> {
        self.modules.get(&id)?.text("definition_text")
    }

    /// A procedure written in C# has no row in `sys.sql_modules`. A hidden one has NULL there.
    fn module_text(&mut self, id: i64, name: &ObjectName) -> Option<ModuleText> {
        let text = self.modules.get(&id)?.text("definition_text");
        if text.is_none() {
            self.hidden.insert(name.clone());
        }
        Some(ModuleText {
            name: name.clone(),
            text: text?.to_owned(),
            location: None,
        })
    }

    /// A trigger on the database has the parent 0, which is no table's id.
    fn trigger(&mut self, row: &Row) -> Option<(ModuleText, ObjectName)> {
        let table = self.tables.get(&row.number("parent_id")?)?.name.clone();
        let name = ObjectName::new(&table.schema, row.text("name_text")?);
        let id = row
            .number("object_id")
            .filter(|_| !row.is_set("is_ms_shipped"))?;
        Some((self.module_text(id, &name)?, table))
    }

    /// The expression of a table's default, check or computed column. NULL means hidden.
    fn definition(&mut self, table: i64, row: &Row) -> Option<String> {
        let text = row.text("definition_text");
        if text.is_none() {
            self.hidden.insert(self.tables.get(&table)?.name.clone());
        }
        text.map(str::to_owned)
    }

    fn description(&self, id: ColumnId) -> Option<String> {
        let texts = DESCRIPTIONS
            .iter()
            .filter_map(|name| self.property(id, name)?.text("value_text"));
        texts
            .map(str::to_owned)
            .find(|text| !text.trim().is_empty())
    }

    fn property(&self, id: ColumnId, name: &str) -> Option<&'a Row> {
        self.properties.get(&(id, name.to_lowercase())).copied()
    }
}
