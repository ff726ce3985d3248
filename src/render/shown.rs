//! A table and its columns, as templates see them.

use serde::Serialize;

use super::comment::Comment;

#[derive(Serialize)]
pub struct TableContext {
    pub name: String,
    pub label: String,
    pub is_view: bool,
    /// `NODE` or `EDGE`.
    pub graph: Option<&'static str>,
    /// A view's own SQL, from after its name.
    pub definition: Option<String>,
    pub comment: Comment,
    /// The comment without what `definition` says.
    pub definition_comment: Comment,
    pub summary: String,
    pub synonyms: Vec<String>,
    pub column_count: usize,
    /// Without those that `mirror` and `groups` give. Empty for a view that is `SELECT *`.
    pub columns: Vec<ColumnContext>,
    pub mirror: Option<Mirror>,
    pub groups: Vec<String>,
    /// Keys of several columns. Those of one are on their column.
    pub primary_key: Option<String>,
    pub unique_keys: Vec<String>,
    pub foreign_keys: Vec<KeyContext>,
    /// For a view, the tables that its columns come from.
    pub sources: Vec<String>,
    pub related: Vec<String>,
}

/// How a copy of a table differs from its original.
#[derive(Serialize)]
pub struct Mirror {
    /// The original's name.
    pub of: String,
    /// The columns keep their keys, defaults and comments, and not only their types and values.
    pub exact: bool,
    /// Columns of the original that the copy lacks.
    pub without: Vec<String>,
    /// Every column that it takes from the original can be NULL.
    pub all_nullable: bool,
    pub nullable: Vec<String>,
    pub not_null: Vec<String>,
}

#[derive(Serialize)]
pub struct KeyContext {
    pub columns: String,
    pub references: String,
}

#[derive(Clone, Serialize)]
pub struct ColumnContext {
    pub name: String,
    pub label: String,
    /// SQL Server gives it to a graph table.
    pub pseudo: bool,
    #[serde(rename = "type")]
    pub sql_type: Option<String>,
    pub base_type: Option<String>,
    pub nullable: Option<bool>,
    pub primary_key: bool,
    pub unique: bool,
    pub references: Vec<String>,
    pub default: Option<String>,
    pub computed: Option<String>,
    pub select: Option<String>,
    pub origin: Option<String>,
    /// The type of a view's column can be read from its source, in the same text.
    pub source_shown: bool,
    pub comment: Comment,
    /// Its values in words, with those that a reader finds by following its key.
    #[serde(skip)]
    pub holds: Vec<String>,
    /// A budget has left nothing but the name.
    pub bare: bool,
}

impl ColumnContext {
    pub fn is_only_a_name(&self) -> bool {
        self.nullable.is_none()
            && !self.primary_key
            && self.references.is_empty()
            && self.comment.is_empty()
            && self.origin.is_none()
    }
}
