//! Which tables are lookup tables, the only ones whose seeded rows may be copied.
//!
//! The rule errs towards copying nothing: a table of people looks much like a table of statuses.

use super::{Column, Literal, LookupRow, Table, TableKind, TypeFamily, is_among, words};

/// A table with more rows than this is data, not a list of codes.
pub const MAX_LOOKUP_ROWS: usize = 50;
const MAX_LOOKUP_COLUMNS: usize = 10;
const MAX_LABEL_CHARS: usize = 100;

/// A table whose name ends in one of these lists codes.
const CODE_WORDS: &str = "type status state kind category role level priority reason method mode \
    channel currency country language unit stage phase step tier severity frequency class group \
    source action outcome result rating grade size color colour genre format region zone \
    permission lookup enum code flag option term period";
/// So does one whose schema or first word is one of these.
const LOOKUP_PREFIXES: &str =
    "lookup lookups lkp lkup lk lu ref reference enum enums dict dictionary";
/// A table with one of these in a column's name is about people, or holds secrets.
const PRIVATE_WORDS: &str = "email mail phone mobile fax password pwd hash salt secret token \
    address street zip postcode birth birthday dob ssn passport iban salary login username \
    firstname lastname fullname surname first last middle nick nickname credential";
/// A table whose name has one of these may list people or settings, unless it ends in a code word.
const PRIVATE_TABLES: &str = "person people staff admin account contact patient child guest \
    friend family profile pupil athlete chef coach nurse pilot judge lead identity principal \
    login setting config configuration parameter secret key token credential connection";
/// As in user, author, artist, employee, technician, applicant, client and salesman.
const PERSON_ENDINGS: &str = "er or ist ee ian ant ent man men";
const LABELS: &str = "name displayname systemname title label code description";

impl Table {
    /// The column that names each row, if this is a lookup table.
    pub fn lookup_name_column(&self) -> Option<&Column> {
        let [key] = self.primary_key.as_slice() else {
            return None;
        };
        let key = self.column(key)?;
        let small = self.kind == TableKind::Table && self.columns.len() <= MAX_LOOKUP_COLUMNS;
        let coded = matches!(key.family()?, TypeFamily::Number | TypeFamily::Text);
        if !small || !coded || self.columns.iter().any(is_private) || !self.lists_codes(key) {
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

    /// Whether it is narrow and refers to nothing, as a list of choices does, whatever its name.
    pub fn has_lookup_shape(&self) -> bool {
        self.columns.len() <= MAX_LOOKUP_COLUMNS
            && self.foreign_keys.is_empty()
            && !self.columns.iter().any(is_private)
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

    fn lists_codes(&self, key: &Column) -> bool {
        let words = words(&self.name.name);
        let (Some(first), Some(last)) = (words.first(), words.last()) else {
            return false;
        };
        if has_noun(CODE_WORDS, last) {
            return true;
        }
        let private = |word: &String| {
            let singular = word.trim_end_matches('s');
            has_noun(PRIVATE_TABLES, word)
                || PERSON_ENDINGS.split(' ').any(|e| singular.ends_with(e))
        };
        let marked = is_among(LOOKUP_PREFIXES, first)
            || is_among(LOOKUP_PREFIXES, &self.name.schema.to_lowercase());
        // Codes are chosen by hand, and refer to nothing.
        let shaped = !key.identity && self.foreign_keys.is_empty() && self.columns.len() <= 4;
        (marked || shaped) && !words.iter().any(private)
    }

    /// Lower is better. `Name`, `StatusName` and `Status` all name the rows of `OrderStatuses`.
    fn label_rank(&self, column: &str) -> Option<usize> {
        let column = words(column).concat();
        let table = words(&self.name.name).concat();
        let about_table = |prefix: &str| table.contains(prefix.trim_end_matches('y'));
        let suffixed = |label: &str| column.strip_suffix(label).is_some_and(about_table);
        let bare = || about_table(&column).then_some(1);
        LABELS.split(' ').position(suffixed).or_else(bare)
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

fn is_private(column: &Column) -> bool {
    let words = words(&column.name);
    let audit = |word: &String| is_among("modified updated changed edited", word);
    let private = |word: &String| is_among(PRIVATE_WORDS, word);
    column.masked || column.encrypted || (words.iter().any(private) && !words.iter().any(audit))
}

fn has_noun(list: &str, word: &str) -> bool {
    let from_ies = word.strip_suffix("ies").map(|stem| format!("{stem}y"));
    let singulars = [
        word.strip_suffix('s'),
        word.strip_suffix("es"),
        from_ies.as_deref(),
    ];
    let mut forms = singulars.into_iter().flatten().chain([word]);
    forms.any(|form| is_among(list, form))
}
