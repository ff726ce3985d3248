//! Which column names a lookup table's rows, and whether those rows may be copied.
//!
//! Seeded rows and a profile's go through the same test. A table of people looks much like a table
//! of statuses, so rows are copied only when something shows that they are codes.

use std::collections::BTreeSet;

use super::{
    Column, Literal, LookupRow, MAX_LOOKUP_ROWS, Personhood, Table, holds_secret, personhood,
};

const MAX_LABEL_CHARS: usize = 200;
/// Labels that are longer than this, on average, are explanations.
const MAX_READABLE_CHARS: usize = 60;
/// This many digits in a row are taken for a phone or document number.
const MIN_CONTACT_DIGITS: usize = 9;

/// A table's rows by column position. A cell that is NULL or unknown is `None`.
pub type Cells = [Vec<Option<Literal>>];

/// Why a table's rows are not copied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Withheld {
    /// It is no lookup table, or a key or a label is unknown.
    Unfit,
    Secret,
    Personal,
    /// Neither its name nor its labels show that they are not people.
    InDoubt,
}

impl Table {
    /// Also copies the rows' keys and labels to `lookup_rows`, if they are fit for that.
    pub fn set_seeded_rows(&mut self, rows: Vec<Vec<Option<Literal>>>) {
        self.seeded_rows = rows;
        self.copy_seeded_rows(false);
    }

    /// `is_enum` says that an enum shows the rows to be codes.
    pub fn copy_seeded_rows(&mut self, is_enum: bool) {
        if let Ok((label, rows)) = self.labelled(&self.seeded_rows, is_enum) {
            (self.lookup_label, self.lookup_rows) = (Some(label), rows);
        }
    }

    /// Takes rows that a snapshot or a profile has saved, unless the table's notes or the rows
    /// themselves forbid it.
    pub fn set_lookup_rows(&mut self, label: Option<String>, rows: Vec<LookupRow>) {
        let columns = self.label_columns();
        let saved = label.as_ref().and_then(|name| self.column(name));
        let column = match label {
            Some(_) => saved.filter(|saved| columns.contains(saved)),
            None => columns.first().copied(),
        };
        if let Some(column) = column.filter(|column| fault_in(column, &rows).is_none()) {
            (self.lookup_label, self.lookup_rows) = (Some(column.name.clone()), rows);
        }
    }

    /// The name of the column that labels the rows best, and each key with its label, sorted.
    pub fn labelled<'a>(
        &'a self,
        cells: &Cells,
        is_enum: bool,
    ) -> Result<(String, Vec<LookupRow>), Withheld> {
        let columns = self.label_columns();
        let with_rows = |column: &&'a Column| Some((*column, self.rows_by(column, cells)?));
        let mut choices: Vec<_> = columns.iter().filter_map(with_rows).collect();
        let is_label = |column: &Column| self.label_rank(column).is_some();
        let abbreviations =
            (choices.first().filter(|(column, _)| is_label(column))).map(|(_, rows)| rows.clone());
        // A column that is not named like a label must show by its text that it names the rows.
        choices.retain(|(column, rows)| {
            let is_unique =
                BTreeSet::from_iter(rows.iter().map(|row| &row.name)).len() == rows.len();
            let is_wording = columns.len() == 1
                || abbreviations
                    .as_ref()
                    .is_some_and(|short| spells_out(short, rows))
                || is_cleared(rows);
            match column.is_shown_by_note() {
                true => is_unique,
                false => is_label(column) || (is_unique && is_wording && is_readable(rows)),
            }
        });
        let best = choices.iter().position(|(_, rows)| is_readable(rows));
        let (column, rows) = choices
            .into_iter()
            .nth(best.unwrap_or(0))
            .ok_or(Withheld::Unfit)?;
        let is_codes = is_enum || self.is_named_as_lookup() || column.is_shown_by_note();
        match fault_in(column, &rows) {
            Some(fault) => Err(fault),
            None if is_codes || is_cleared(&rows) => Ok((column.name.clone(), rows)),
            None => Err(Withheld::InDoubt),
        }
    }

    fn rows_by(&self, label: &Column, cells: &Cells) -> Option<Vec<LookupRow>> {
        let key = self.column_position(self.primary_key.first()?)?;
        let label = self.column_position(&label.name)?;
        let row = |row: &Vec<_>| match (&row[key], &row[label]) {
            (Some(key), Some(Literal::Text(name))) if name.chars().count() <= MAX_LABEL_CHARS => {
                Some(LookupRow {
                    key: Literal::clone(key),
                    name: name.trim().to_owned(),
                })
            }
            _ => None,
        };
        let mut rows: Vec<_> = cells.iter().map(row).collect::<Option<_>>()?;
        rows.sort_by(|a, b| a.key.cmp(&b.key));
        rows.dedup();
        let is_keyed = rows.windows(2).all(|pair| pair[0].key != pair[1].key);
        (is_keyed && (1..=MAX_LOOKUP_ROWS).contains(&rows.len())).then_some(rows)
    }
}

/// A note may show people, but never a secret.
fn fault_in(label: &Column, rows: &[LookupRow]) -> Option<Withheld> {
    let keys = rows.iter().filter_map(|row| match &row.key {
        Literal::Text(text) => Some(text),
        Literal::Number(_) => None,
    });
    let mut texts = rows.iter().map(|row| &row.name).chain(keys);
    if texts.clone().any(|text| holds_secret(text)) {
        return Some(Withheld::Secret);
    }
    let is_personal = texts.any(|text| is_contact(text) || personhood(text) == Personhood::Surely)
        || is_mostly(rows, |label| personhood(label) == Personhood::Likely);
    (is_personal && !label.is_shown_by_note()).then_some(Withheld::Personal)
}

fn is_contact(text: &str) -> bool {
    let is_guid = text.len() == 36 && text.matches('-').count() == 4;
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && !"-()".contains(c));
    let is_long = |run: &str| run.matches(char::is_numeric).count() >= MIN_CONTACT_DIGITS;
    let is_phone = text.starts_with('+') && is_long(text);
    text.contains('@') || text.contains("://") || is_phone || (!is_guid && numbers.any(is_long))
}

fn is_mostly(rows: &[LookupRow], holds: impl Fn(&str) -> bool) -> bool {
    rows.iter().filter(|row| holds(&row.name)).count() * 2 > rows.len()
}

fn is_cleared(rows: &[LookupRow]) -> bool {
    is_mostly(rows, |label| personhood(label) == Personhood::No)
}

/// `Jury service`, and not `JS`, `JURY_SVC`, `fa-gavel` or a paragraph.
fn is_readable(rows: &[LookupRow]) -> bool {
    let is_wording = |label: &str| {
        let is_identifier = label.contains(['_', '#'])
            || (label.contains('-')
                && !label.contains([' '])
                && !label.contains(char::is_uppercase));
        let is_short = label.is_ascii() && label.len() < 3;
        let has_words =
            label.contains(' ') || label.contains(|c: char| c.is_alphabetic() && !c.is_uppercase());
        has_words && !is_identifier && !is_short
    };
    let length: usize = rows.iter().map(|row| row.name.chars().count()).sum();
    length <= MAX_READABLE_CHARS * rows.len() && is_mostly(rows, is_wording)
}

/// Whether the letters of most abbreviations come in that order in the other labels.
fn spells_out(abbreviations: &[LookupRow], rows: &[LookupRow]) -> bool {
    let fits = |(short, long): &(&LookupRow, &LookupRow)| {
        let (short, long) = (short.name.to_lowercase(), long.name.to_lowercase());
        let mut rest = long.chars();
        (short.chars().filter(|c| c.is_alphabetic())).all(|letter| rest.any(|own| own == letter))
    };
    abbreviations.iter().zip(rows).filter(fits).count() * 2 > rows.len()
}
