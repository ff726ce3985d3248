//! Which tables have the shape of a lookup table, and which hold records.

use super::{Column, Literal, Table, TableKind, TypeFamily, singular, word_lists, words};

/// A table with more rows than this is data, not a list of codes.
pub const MAX_LOOKUP_ROWS: usize = 50;
/// The rows of a table with more than this are not followed.
pub const MAX_SEEDED_ROWS: usize = 500;
const MAX_LOOKUP_COLUMNS: usize = 10;

impl Table {
    /// The columns that may name each row, the likeliest first, if this may be a lookup table.
    pub fn label_columns(&self) -> Vec<&Column> {
        let is_allowed = |column: &&Column| column.meaning.show_values != Some(false);
        let key = self.columns.iter().find(|c| self.is_sole_key(&c.name));
        let is_code =
            |key: &&Column| matches!(key.family(), Some(TypeFamily::Number | TypeFamily::Text));
        let Some(key) = key.filter(is_allowed).filter(is_code) else {
            return Vec::new();
        };
        let mut labels: Vec<_> = (self.columns.iter())
            .filter(|c| c.name != key.name && c.family() == Some(TypeFamily::Text) && !c.is_audit())
            .filter(|c| self.key_from(&c.name).is_none())
            .collect();
        let is_alone = labels.len() == 1;
        let is_noted =
            |c: &&Column| c.is_shown_by_note() && (is_alone || self.label_rank(c).is_some());
        let is_small = self.kind == TableKind::Table && self.width() <= MAX_LOOKUP_COLUMNS;
        if labels.iter().any(is_noted) {
            labels.retain(is_noted);
        } else if is_small && self.lists_codes(key) && !self.has_personal_column() {
            labels.retain(is_allowed);
        } else {
            labels.clear();
        }
        labels.sort_by_key(|column| self.label_rank(column).unwrap_or(usize::MAX));
        labels
    }

    /// Whether its name ends as `OrderStatuses` and `Countries` do.
    pub fn is_named_as_lookup(&self) -> bool {
        let (codes, name) = (&word_lists().codes, &self.name.name);
        let last = singular(&words(name).pop().unwrap_or_default());
        // A name such as `ORDERSTATUS` does not show where its words start.
        let is_joined = !name.contains(char::is_uppercase) || !name.contains(char::is_lowercase);
        [&codes.kinds, &codes.tables]
            .iter()
            .any(|list| list.has(&last) || (is_joined && list.has_ending_of(&last)))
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
        let (words, lists) = (words(&self.name.name), &word_lists().lookups);
        let private = |word: String| {
            lists.private_tables.has(&word) || lists.person_endings.has_ending_of(&word)
        };
        let marked = words.first().is_some_and(|first| lists.prefixes.has(first))
            || lists.prefixes.has(&self.name.schema.to_lowercase());
        // A table of codes has keys that were chosen by hand, and refers to no other table.
        let shaped = !key.identity && !self.refers_to_others() && self.width() <= 4;
        self.is_named_as_lookup()
            || ((marked || shaped) && !words.iter().map(|word| singular(word)).any(private))
    }

    /// Lower is better. `Name`, `StatusName` and `Status` all name the rows of `OrderStatuses`.
    pub(super) fn label_rank(&self, column: &Column) -> Option<usize> {
        let column = words(&column.name).concat();
        let table = words(&self.name.name).concat();
        let about_table = |prefix: &str| table.contains(prefix.trim_end_matches('y'));
        let suffixed = |label: &str| column.strip_suffix(label).is_some_and(about_table);
        let bare = || about_table(&column).then_some(1);
        let mut labels = word_lists().lookups.labels.iter();
        labels.position(suffixed).or_else(bare)
    }
}

impl Column {
    /// Whether a note says that what its rows hold may be saved and printed.
    pub fn is_shown_by_note(&self) -> bool {
        self.meaning.show_values == Some(true)
    }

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
