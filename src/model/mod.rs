//! Plain data that every other module shares: the schema, what its columns mean, and warnings.
//!
//! Nothing here is serialised directly. Published formats have types of their own.

mod capacity;
mod declaration;
mod document;
mod enums;
mod exported;
mod facts;
mod formula;
mod history;
mod known_values;
mod label;
mod ledger;
mod lookup;
mod lookup_rows;
mod meaning;
mod names;
mod nouns;
mod origin;
mod passwords;
mod people;
mod placeholders;
mod privacy;
mod reason;
mod reasoning;
mod routine;
mod saved_query;
mod schema;
mod secrets;
mod sentences;
mod spelling;
mod sql_links;
mod table_read;
mod term;
mod traces;
mod unbound;
mod undecoded;
mod unit;
mod warning;
mod word_lists;
mod words;

pub use declaration::*;
pub use document::*;
pub use enums::*;
pub use exported::*;
pub use facts::*;
pub use formula::*;
pub use history::*;
pub use known_values::*;
pub use label::*;
pub use ledger::*;
pub use lookup::*;
pub use lookup_rows::*;
pub use meaning::*;
pub use names::*;
pub use nouns::*;
pub use origin::*;
pub use passwords::*;
pub use people::*;
pub use placeholders::*;
pub use privacy::*;
pub use reason::*;
pub use reasoning::*;
pub use routine::*;
pub use saved_query::*;
pub use schema::*;
pub use secrets::*;
pub use sentences::*;
pub use spelling::*;
pub use sql_links::*;
pub use table_read::*;
pub use term::*;
pub use traces::*;
pub use unbound::*;
pub use undecoded::*;
pub use unit::*;
pub use warning::*;
pub use word_lists::*;
pub use words::*;

/// The finished model: what the artifacts are rendered from, and what `schema.json` reads back to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model {
    /// Tables and views, sorted by name, with their `meaning` filled in.
    pub tables: Vec<Table>,
    /// Other names for those tables and views, sorted.
    pub synonyms: Vec<Synonym>,
    /// Sorted by name.
    pub routines: Vec<Routine>,
    /// Sorted by name. The setting `unbound_enums` chooses which of them the artifacts get.
    pub unbound_enums: Vec<UnboundEnum>,
    pub compatibility_level: Option<u16>,
    pub about: Option<String>,
    pub terms: Vec<Term>,
    /// In the order of the notes. Empty until `query` has checked them.
    pub queries: Vec<SavedQuery>,
}

impl Model {
    /// The name must be spelled as the table declares it.
    pub fn table(&self, name: &ObjectName) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == *name)
    }

    pub fn column(&self, name: &ColumnName) -> Option<(&Table, &Column)> {
        let table = self.table(&name.table)?;
        Some((table, table.column(&name.column)?))
    }
}
