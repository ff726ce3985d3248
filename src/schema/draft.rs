//! What each kind of source hands to `finish`, and how several sources merge.

use rustc_hash::FxHashMap;

use crate::model::{
    Location, MappedClass, ObjectName, Origins, Procedure, Routine, Schema, Synonym, Table,
    TableType, Warning, WarningId,
};

/// The extended properties that describe an object, best first.
pub const DESCRIPTIONS: [&str; 2] = ["MS_Description", "Description"];

/// Ends the text that is made up for a routine whose source gives only its header.
pub const UNKNOWN_BODY: &str = "EXTERNAL NAME [].[].[]";

/// A schema as its source spells it: in any order, with types and expressions in any of their
/// forms, and with views and procedures still as text.
#[derive(Debug, Default)]
pub struct Draft {
    /// Every name that the sources give the database.
    pub databases: Vec<String>,
    pub compatibility_level: Option<u16>,
    /// Tables and views. A view's columns are whatever is known without its text: they stand when
    /// there is no text that gives them, and their descriptions are kept either way.
    pub tables: Vec<Table>,
    /// The folded names of the tables that the source maps in part, and leaves to another to make.
    pub borrowed: Vec<ObjectName>,
    pub view_texts: Vec<ModuleText>,
    /// The columns that scripts gave a view when they made it, whatever its tables gained later.
    pub view_columns: FxHashMap<ObjectName, Vec<String>>,
    pub procedure_texts: Vec<ModuleText>,
    /// Of every kind of function, though only inline table-valued ones have links.
    pub function_texts: Vec<ModuleText>,
    /// Each with the table or view that it is on.
    pub trigger_texts: Vec<(ModuleText, ObjectName)>,
    pub disabled_triggers: Vec<ObjectName>,
    /// The history table of each temporal table, and then that table.
    pub temporal_histories: Vec<(ObjectName, ObjectName)>,
    pub routine_notes: RoutineNotes,
    /// The procedures are to be described, as the functions are.
    pub lists_procedures: bool,
    /// Those that are described already.
    pub routines: Vec<Routine>,
    /// Procedures, triggers and functions whose links are known already.
    pub procedures: Vec<Procedure>,
    pub triggers: Vec<Procedure>,
    pub functions: Vec<Procedure>,
    pub table_types: Vec<TableType>,
    pub synonyms: Vec<Synonym>,
    pub mapped_classes: Vec<MappedClass>,
    pub origins: Origins,
    pub is_partial: bool,
}

/// What the text of a function or a procedure does not say of it.
#[derive(Debug, Default)]
pub struct RoutineNotes {
    /// For each routine, the texts with the name of their parameter or column, or else no name.
    pub descriptions: FxHashMap<ObjectName, Vec<(String, String)>>,
    /// The base type of each alias type, by its folded name.
    pub aliases: FxHashMap<ObjectName, String>,
}

/// A whole CREATE statement, as `sys.sql_modules` has it. The name inside it is not used.
#[derive(Debug, Clone)]
pub struct ModuleText {
    pub name: ObjectName,
    pub text: String,
    pub location: Option<Location>,
}

impl ModuleText {
    /// A warning about the given offset in the text.
    pub(super) fn warning(&self, id: WarningId, offset: usize, message: String) -> Warning {
        let lines = self.text[..offset].matches('\n').count() as u32;
        let location = self.location.clone().map(|start| Location {
            line: start.line.map(|line| line + lines),
            ..start
        });
        Warning {
            location,
            message,
            id,
        }
    }
}

impl From<Schema> for Draft {
    fn from(schema: Schema) -> Self {
        Self {
            tables: schema.tables,
            databases: Vec::from_iter(schema.database),
            compatibility_level: schema.compatibility_level,
            procedures: schema.procedures,
            triggers: schema.triggers,
            functions: schema.functions,
            routines: schema.routines,
            table_types: schema.table_types,
            synonyms: schema.synonyms,
            mapped_classes: schema.mapped_classes,
            is_partial: schema.is_partial,
            ..Self::default()
        }
    }
}

impl Draft {
    /// Adds a later source. What both define stays as it is here, gaining only descriptions,
    /// seeded rows, and what is known of its rows and their past. Returns each table that they
    /// define differently, with the difference.
    pub(super) fn merge(&mut self, mut later: Self) -> Vec<(ObjectName, String)> {
        let names = self.tables.iter().map(|table| table.name.folded());
        let known: FxHashMap<ObjectName, usize> = names.zip(0..).collect();
        let mut conflicts = Vec::new();
        for mut table in later.tables {
            let name = table.name.folded();
            let is_borrowed = later.borrowed.contains(&name);
            let Some(&at) = known.get(&name) else {
                self.tables.push(table);
                self.borrowed.extend(is_borrowed.then_some(name));
                continue;
            };
            if !is_borrowed && self.borrowed.contains(&name) {
                self.borrowed.retain(|other| *other != name);
                std::mem::swap(&mut self.tables[at], &mut table);
            } else if !is_borrowed
                && let Some(difference) = super::normal::difference(&self.tables[at], &table)
            {
                conflicts.push((table.name.clone(), difference));
            }
            complete(&mut self.tables[at], table);
        }
        let is_new = |view: &ModuleText| !known.contains_key(&view.name.folded());
        later.view_texts.retain(is_new);
        self.view_texts.extend(later.view_texts);
        later
            .view_columns
            .retain(|name, _| !known.contains_key(&name.folded()));
        self.view_columns.extend(later.view_columns);
        self.compatibility_level = lower_level(self.compatibility_level, later.compatibility_level);
        self.procedure_texts.extend(later.procedure_texts);
        self.trigger_texts.extend(later.trigger_texts);
        self.databases.extend(later.databases);
        self.procedures.extend(later.procedures);
        self.triggers.extend(later.triggers);
        self.function_texts.extend(later.function_texts);
        self.functions.extend(later.functions);
        self.routines.extend(later.routines);
        self.disabled_triggers.extend(later.disabled_triggers);
        self.temporal_histories.extend(later.temporal_histories);
        for (name, texts) in later.routine_notes.descriptions {
            let own = self.routine_notes.descriptions.entry(name);
            own.or_default().extend(texts);
        }
        for (name, base) in later.routine_notes.aliases {
            self.routine_notes.aliases.entry(name).or_insert(base);
        }
        self.table_types.extend(later.table_types);
        self.synonyms.extend(later.synonyms);
        self.mapped_classes.extend(later.mapped_classes);
        self.is_partial |= later.is_partial;
        for (name, origin) in later.origins {
            let own = self.origins.entry(name).or_insert_with(|| origin.clone());
            own.rows = own.rows.take().or(origin.rows);
        }
        conflicts
    }
}

/// Where sources disagree, SQL for the lower compatibility level runs on both.
pub fn lower_level(first: Option<u16>, second: Option<u16>) -> Option<u16> {
    first.into_iter().chain(second).min()
}

fn complete(table: &mut Table, other: Table) {
    table.has_row_filter |= other.has_row_filter;
    table.is_temporal |= other.is_temporal;
    table.meaning.history = table
        .meaning
        .history
        .take()
        .or(other.meaning.history.clone());
    table
        .unchecked_keys
        .extend_from_slice(&other.unchecked_keys);
    table.description = table.description.take().or(other.description.clone());
    if table.seeded_rows.is_empty() {
        let positions = table.columns.iter().map(|c| other.column_position(&c.name));
        let reordered =
            |row: &Vec<Option<_>>| positions.clone().map(|at| row[at?].clone()).collect();
        table.seeded_rows = other.seeded_rows.iter().map(reordered).collect();
    }
    if table.lookup_rows.is_empty() {
        (table.lookup_label, table.lookup_rows) = (other.lookup_label, other.lookup_rows);
    }
    for column in other.columns {
        if let Some(at) = table.column_position(&column.name) {
            let own = &mut table.columns[at];
            own.description = own.description.take().or(column.description);
            own.period = own.period.or(column.period);
        }
    }
}
