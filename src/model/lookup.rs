//! Which tables are lookup tables, the only ones whose seeded rows may be copied.
//!
//! The rule errs towards copying nothing: a table of people looks much like a table of statuses.

use super::{
    Column, Literal, LookupRow, Table, TableKind, TypeFamily, singular, word_lists, words,
};

/// A table with more rows than this is data, not a list of codes.
pub const MAX_LOOKUP_ROWS: usize = 50;
/// The rows of a table with more than this are not followed.
pub const MAX_SEEDED_ROWS: usize = 500;
const MAX_LOOKUP_COLUMNS: usize = 10;
const MAX_LABEL_CHARS: usize = 200;

impl Table {
    /// The column that names each row, if this is a lookup table.
    pub fn lookup_name_column(&self) -> Option<&Column> {
        let [key] = self.primary_key.as_slice() else {
            return None;
        };
        let key = self.column(key)?;
        let small = self.kind == TableKind::Table && self.width() <= MAX_LOOKUP_COLUMNS;
        let coded = matches!(key.family()?, TypeFamily::Number | TypeFamily::Text);
        if !small || !coded || !self.lists_codes(key) || self.has_personal_column() {
            return None;
        }
        let texts = self
            .columns
            .iter()
            .filter(|column| column.name != key.name && column.family() == Some(TypeFamily::Text));
        let ranked = texts.filter_map(|column| Some((self.label_rank(&column.name)?, column)));
        ranked
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, column)| column)
    }

    /// Whether it refers to another table, is wide, or is about people. Any other table is a list of
    /// choices, whatever its name.
    pub fn holds_records(&self) -> bool {
        self.refers_to_others() || self.width() > MAX_LOOKUP_COLUMNS || self.has_personal_column()
    }

    /// Whether the column is the key of a table of records, or refers to one.
    pub fn is_record_key(&self, column: &Column, schema: &super::Schema) -> bool {
        match self.key_from(&column.name) {
            Some(key) => schema
                .table(&key.referenced_table)
                .is_some_and(Self::holds_records),
            None => self.is_sole_key(&column.name) && self.holds_records(),
        }
    }

    /// Also copies the rows' keys and names to `lookup_rows`, if they are fit for that.
    pub fn set_seeded_rows(&mut self, rows: Vec<Vec<Option<Literal>>>) {
        if let Some(labelled) = self.labelled(&rows) {
            self.set_lookup_rows(labelled);
        }
        self.seeded_rows = rows;
    }

    fn labelled(&self, rows: &[Vec<Option<Literal>>]) -> Option<Vec<LookupRow>> {
        rows.first()?;
        let name = self.column_position(&self.lookup_name_column()?.name)?;
        let key = self.column_position(self.primary_key.first()?)?;
        let labelled = rows.iter().map(|row| match (&row[key], &row[name]) {
            (Some(key), Some(Literal::Text(name))) => Some(LookupRow {
                key: key.clone(),
                name: name.trim().to_owned(),
            }),
            _ => None,
        });
        labelled.collect()
    }

    /// Keeps all of the seeded rows, sorted, if this is a lookup table and they are fit to copy.
    /// Each row's name must come from `lookup_name_column`.
    pub fn set_lookup_rows(&mut self, mut rows: Vec<LookupRow>) {
        rows.sort_by(|a, b| a.key.cmp(&b.key));
        rows.dedup();
        let is_label = |text: &str| {
            text.chars().count() <= MAX_LABEL_CHARS && !text.contains('@') && !text.contains("://")
        };
        let fit = |row: &LookupRow| is_label(&row.name) && is_label(&row.key.to_string());
        let distinct = rows.windows(2).all(|pair| pair[0].key != pair[1].key);
        let lookup = rows.len() <= MAX_LOOKUP_ROWS && self.lookup_name_column().is_some();
        if lookup && distinct && rows.iter().all(fit) {
            self.lookup_rows = rows;
        }
    }

    /// How many columns it has, besides those for auditing.
    fn width(&self) -> usize {
        self.columns.iter().filter(|c| !c.is_audit()).count()
    }

    fn refers_to_others(&self) -> bool {
        let mut columns = self.foreign_keys.iter().flat_map(|key| &key.columns);
        columns.any(|name| !self.column(name).is_some_and(Column::is_audit))
    }

    fn has_personal_column(&self) -> bool {
        self.columns.iter().any(Column::is_personal)
    }

    fn lists_codes(&self, key: &Column) -> bool {
        let (codes, lists) = (&word_lists().codes, &word_lists().lookups);
        let words = words(&self.name.name);
        let (Some(first), Some(last)) = (words.first(), words.last().map(|w| singular(w))) else {
            return false;
        };
        if codes.kinds.has(&last) || codes.tables.has(&last) {
            return true;
        }
        let private = |word: String| {
            lists.private_tables.has(&word) || lists.person_endings.has_ending_of(&word)
        };
        let marked =
            lists.prefixes.has(first) || lists.prefixes.has(&self.name.schema.to_lowercase());
        // Codes are chosen by hand, and refer to nothing.
        let shaped = !key.identity && !self.refers_to_others() && self.width() <= 4;
        (marked || shaped) && !words.iter().map(|word| singular(word)).any(private)
    }

    /// Lower is better. `Name`, `StatusName` and `Status` all name the rows of `OrderStatuses`.
    fn label_rank(&self, column: &str) -> Option<usize> {
        let column = words(column).concat();
        let table = words(&self.name.name).concat();
        let about_table = |prefix: &str| table.contains(prefix.trim_end_matches('y'));
        let suffixed = |label: &str| column.strip_suffix(label).is_some_and(about_table);
        let bare = || about_table(&column).then_some(1);
        let mut labels = word_lists().lookups.labels.iter();
        labels.position(suffixed).or_else(bare)
    }
}

impl Column {
    /// The literal as this column stores it, where SQL Server would convert it.
    pub fn stored(&self, literal: Literal) -> Option<Literal> {
        match (self.family(), literal) {
            (Some(TypeFamily::Text), Literal::Number(number)) => {
                Some(Literal::Text(number.to_string()))
            }
            (Some(TypeFamily::Number | TypeFamily::Bit), Literal::Text(text)) => {
                text.trim().parse().ok().map(Literal::Number)
            }
            (_, literal) => Some(literal),
        }
    }
}
