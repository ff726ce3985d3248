//! A query's rows as they are stored, with what is known of them.

use std::collections::BTreeMap;

use super::codes::{Codes, stored_text};
use crate::lint::{Finding, ResultColumn, Rule, StoredCell};
use crate::model::{ConditionalBinding, Model, same_name};
use crate::mssql::{Caveat, Cell, ResultSet, Truncation};
use crate::render::one_line;

/// The faults that can make a condition match nothing.
const EMPTYING: [Rule; 6] = [
    Rule::ImpossibleValue,
    Rule::FlagsCompared,
    Rule::NoSuchData,
    Rule::DirtyColumn,
    Rule::UnknownJoin,
    Rule::LostCharacters,
];

pub struct Answer {
    /// Nothing in it is decoded, so two answers compare by this.
    pub stored: ResultSet,
    pub findings: Vec<Finding>,
    /// For each column.
    meanings: Vec<Meaning>,
}

enum Meaning {
    None,
    Always(Codes),
    /// Each list, with the position of the column that chooses it, and the value that does.
    ByRow(Vec<(usize, String, Codes)>),
    /// It depends on this column, which the result does not have.
    Undecided(String),
}

impl Answer {
    pub(super) fn new(
        stored: ResultSet,
        columns: Option<Vec<ResultColumn>>,
        findings: Vec<Finding>,
        model: &Model,
    ) -> Self {
        // Where the server gave other columns than were foreseen, no position can be trusted.
        let columns = columns.filter(|columns| columns.len() == stored.columns.len());
        let columns = columns.unwrap_or_default();
        let meaning = |at| {
            let found = columns
                .get(at)
                .and_then(|own| Meaning::of(own, &columns, model));
            found.unwrap_or(Meaning::None)
        };
        Self {
            meanings: (0..stored.columns.len()).map(meaning).collect(),
            stored,
            findings,
        }
    }

    pub fn is_coded(&self, column: usize) -> bool {
        matches!(
            self.meanings[column],
            Meaning::Always(_) | Meaning::ByRow(_)
        )
    }

    pub fn varies_by_row(&self) -> bool {
        (self.meanings.iter()).any(|meaning| matches!(meaning, Meaning::ByRow(_)))
    }

    /// What one cell means.
    pub fn name(&self, row: &[Cell], column: usize) -> Option<String> {
        let codes = match &self.meanings[column] {
            Meaning::Always(codes) => codes,
            Meaning::ByRow(lists) => {
                let applies = |(at, value, _): &&(usize, String, Codes)| {
                    code(&row[*at]).is_some_and(|held| same_name(&held, value))
                };
                &lists.iter().find(applies)?.2
            }
            Meaning::None | Meaning::Undecided(_) => return None,
        };
        codes.name(&code(&row[column])?)
    }

    /// The column's list, and each other value in it, by the cell's text. A value that means
    /// different things in different rows is left out.
    pub fn names(&self, column: usize) -> Option<BTreeMap<String, String>> {
        let mut names = BTreeMap::new();
        if let Meaning::Always(codes) = &self.meanings[column] {
            names.extend(
                codes
                    .named()
                    .into_iter()
                    .map(|(stored, name)| (stored, Some(name))),
            );
        }
        for row in self
            .stored
            .rows
            .iter()
            .filter(|row| row[column] != Cell::Null)
        {
            let name = self.name(row, column);
            let known = (names.entry(row[column].to_string())).or_insert_with(|| name.clone());
            known.take_if(|known| Some(&*known) != name.as_ref());
        }
        let named = names
            .into_iter()
            .filter_map(|(stored, name)| Some((stored, name?)));
        self.is_coded(column).then(|| named.collect())
    }

    /// What a reader must know to draw the right conclusion, apart from the findings.
    pub fn notes(&self) -> Vec<String> {
        let count = self.stored.rows.len();
        let cut = self.stored.truncated.map(|truncation| match truncation {
            Truncation::Rows => format!(
                "The result is truncated: it has more rows than the {count} shown. To count or add \
                 up, do so in SQL."
            ),
            Truncation::Bytes => format!(
                "The result is truncated at the limit of bytes: it has more rows than the {count} \
                 shown. Select fewer columns, or LEFT(column, 200) of long ones."
            ),
            Truncation::Values => "The result is truncated in its first row, at the limit of \
                bytes, and each value that was cut ends in …. Read a part with SUBSTRING."
                .to_owned(),
        });
        let mut notes = Vec::from_iter(cut.or_else(|| self.why_empty()));
        for (at, heading) in self.stored.columns.iter().enumerate() {
            let name = match heading.name.as_str() {
                "" => format!("Column {}", at + 1),
                name => one_line(name),
            };
            notes.extend(heading.caveat.map(|caveat| match caveat {
                Caveat::ClrType => {
                    format!("{name} is shown as bytes. Call .ToString() on it for its text.")
                }
                Caveat::InexactMoney => format!(
                    "{name} has amounts whose last places are rounded. Cast it to decimal(19,4)."
                ),
            }));
            if let Meaning::Undecided(other) = &self.meanings[at] {
                notes.push(format!(
                    "What {name} means depends on {other}. To have it decoded, select that from the same row."
                ));
            }
        }
        notes
    }

    /// An aggregate of no rows is a lone 0 or NULL.
    fn why_empty(&self) -> Option<String> {
        let is_nothing = |cell: &Cell| matches!(cell, Cell::Null | Cell::Integer(0));
        let outcome = match &self.stored.rows[..] {
            [] => "No row matched",
            [only] if only.iter().all(is_nothing) => "Perhaps no row matched",
            _ => return None,
        };
        let found = |rule: &Rule| self.findings.iter().any(|finding| finding.rule == *rule);
        let rules = Vec::from_iter(EMPTYING.into_iter().filter(found).map(Rule::name));
        (!rules.is_empty()).then(|| {
            format!(
                "{outcome}, which these findings may explain: {}. Correct the query before you \
                 trust the result.",
                rules.join(", ")
            )
        })
    }
}

impl Meaning {
    fn of(own: &ResultColumn, columns: &[ResultColumn], model: &Model) -> Option<Self> {
        let (table, column) = model.column(own.shows.as_ref()?)?;
        if let Some(codes) = Codes::of_column(model, table, column) {
            let has_names = codes.members.iter().any(|member| member.name.is_some());
            if has_names && column.meaning.values_when.is_empty() {
                return Some(Self::Always(codes));
            }
        }
        let behind = (own.cell.as_ref()).and_then(|cell| model.column(&cell.column));
        let conditional = &behind
            .map_or(column, |(_, column)| column)
            .meaning
            .values_when;
        let undecided = Self::Undecided(conditional.first()?.when.column.clone());
        let Some(cell) = &own.cell else {
            return Some(undecided);
        };
        let mut lists = Vec::new();
        for ConditionalBinding { when, binding } in conditional {
            let Some(codes) = Codes::of_binding(binding) else {
                continue;
            };
            if let Some((_, value)) = cell.pinned.iter().find(|(name, _)| *name == when.column) {
                match value.is_same(&when.equals) {
                    true => return Some(Self::Always(codes)),
                    false => continue,
                }
            }
            let decides =
                |other: &StoredCell| other.row == cell.row && other.column.column == when.column;
            let Some(at) = columns
                .iter()
                .position(|c| c.cell.as_ref().is_some_and(decides))
            else {
                return Some(undecided);
            };
            lists.push((at, stored_text(&when.equals), codes));
        }
        (!lists.is_empty()).then_some(Self::ByRow(lists))
    }
}

/// The cell as `Codes` spell a stored value.
fn code(cell: &Cell) -> Option<String> {
    match cell {
        Cell::Integer(number) => Some(number.to_string()),
        Cell::Text(text) | Cell::Guid(text) => Some(text.trim_end_matches(' ').to_owned()),
        Cell::Decimal(digits) => {
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            fraction
                .bytes()
                .all(|digit| digit == b'0')
                .then(|| whole.to_owned())
        }
        Cell::Null | Cell::Float(_) | Cell::Binary(_) | Cell::Moment(_) => None,
    }
}
