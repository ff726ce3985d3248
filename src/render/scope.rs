use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::name_among;
use crate::model::{
    Column, ColumnName, Model, ObjectName, Routine, SavedQuery, Synonym, Table, Term, UnboundEnum,
};

/// The part of a model that one text shows.
pub struct Scope<'a> {
    pub compatibility_level: Option<u16>,
    pub about: Option<&'a str>,
    pub terms: Vec<&'a Term>,
    /// Saved queries that read only what is shown.
    pub examples: Vec<&'a SavedQuery>,
    pub tables: Vec<&'a Table>,
    /// All of the model's.
    pub routines: &'a [Routine],
    pub synonyms: &'a [Synonym],
    pub unbound_enums: &'a [UnboundEnum],
    shown: FxHashSet<&'a ObjectName>,
    whole_model: Arc<FxHashMap<&'a ObjectName, &'a Table>>,
}

impl<'a> Scope<'a> {
    pub fn whole(model: &'a Model) -> Self {
        Self {
            compatibility_level: model.compatibility_level,
            about: model.about.as_deref(),
            terms: model.terms.iter().collect(),
            examples: Vec::new(),
            tables: model.tables.iter().collect(),
            routines: &model.routines,
            synonyms: &model.synonyms,
            unbound_enums: &model.unbound_enums,
            shown: model.tables.iter().map(|table| &table.name).collect(),
            whole_model: Arc::new(model.tables.iter().map(|t| (&t.name, t)).collect()),
        }
    }

    /// Narrows the scope to these tables, and no terms or examples.
    pub fn only(&self, tables: Vec<&'a Table>) -> Self {
        Self {
            compatibility_level: self.compatibility_level,
            about: self.about,
            terms: Vec::new(),
            examples: Vec::new(),
            shown: tables.iter().map(|table| &table.name).collect(),
            tables,
            routines: self.routines,
            synonyms: self.synonyms,
            unbound_enums: self.unbound_enums,
            whole_model: Arc::clone(&self.whole_model),
        }
    }

    pub fn shows(&self, name: &ObjectName) -> bool {
        self.shown.contains(name)
    }

    pub fn is_whole(&self) -> bool {
        self.shown.len() == self.whole_model.len()
    }

    /// Any table of the model, shown or not.
    pub fn table(&self, name: &ObjectName) -> Option<&'a Table> {
        self.whole_model.get(name).copied()
    }

    /// As a query would write it.
    pub fn name_of(&self, table: &ObjectName) -> String {
        name_among(table, &|name| self.table(name))
    }

    pub fn column(&self, name: &ColumnName) -> Option<(&'a Table, &'a Column)> {
        let table = self.table(&name.table)?;
        Some((table, table.column(&name.column)?))
    }
}
