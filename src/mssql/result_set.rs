//! The rows of somebody else's query, by position, gathered up to their limits.

use tiberius::{ColumnData, ColumnType};

use super::cell::{Cell, MAX_EXACT_MONEY, is_money};

/// `FOR XML` and `FOR JSON` send one text as many rows, in a column whose name ends so.
const DOCUMENT_MARK: &str = "_F52E2B61-18A1-11d1-B105-00805F49916B";
/// The bytes counted for the separator after each cell, so that empty cells count too.
const CELL_OVERHEAD: usize = 1;
/// No value is cut shorter than this, so numbers, dates and GUIDs stay whole.
const MIN_CUT_BYTES: usize = 48;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ResultSet {
    pub columns: Vec<Heading>,
    /// As stored.
    pub rows: Vec<Vec<Cell>>,
    pub truncated: Option<Truncation>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Heading {
    /// It may be empty, or repeat another.
    pub name: String,
    pub caveat: Option<Caveat>,
}

/// Why a column's cells say less than the server knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caveat {
    /// `geography`, `geometry`, `hierarchyid` and the like arrive as bytes.
    ClrType,
    /// An amount is so large that its last places are lost.
    InexactMoney,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Truncation {
    /// More rows follow than the limit of rows.
    Rows,
    /// The next row would pass the limit of bytes.
    Bytes,
    /// The first row alone passes the limit of bytes, so its long values are cut and end in `…`.
    Values,
}

#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub rows: usize,
    pub bytes: usize,
}

impl ResultSet {
    pub fn size(&self) -> usize {
        self.rows.iter().map(|row| row_size(row)).sum()
    }

    /// Keeps the first rows that fit.
    pub fn shorten(&mut self, bytes: usize) {
        let mut used = 0;
        let fits = |row: &&Vec<Cell>| {
            used += row_size(row);
            used <= bytes
        };
        match self.rows.iter().take_while(fits).count() {
            all if all == self.rows.len() => {}
            0 => {
                self.rows.truncate(1);
                self.truncated = Some(match cut_values(&mut self.rows[0], bytes) {
                    true => Truncation::Values,
                    false => self.truncated.unwrap_or(Truncation::Bytes),
                });
            }
            some => {
                self.rows.truncate(some);
                self.truncated = Some(Truncation::Bytes);
            }
        }
    }
}

fn row_size(row: &[Cell]) -> usize {
    row.iter().map(|cell| cell.size() + CELL_OVERHEAD).sum()
}

/// Shares the bytes among the cells, so that short ones stay whole. Says whether it cut any.
fn cut_values(row: &mut [Cell], mut bytes: usize) -> bool {
    let mut cells = Vec::from_iter(row);
    cells.sort_by_key(|cell| cell.size());
    let (count, mut has_cut) = (cells.len(), false);
    for (at, cell) in cells.into_iter().enumerate() {
        let share = (bytes / (count - at)).max(MIN_CUT_BYTES);
        if cell.size() + CELL_OVERHEAD > share {
            let text = cell.to_string();
            let end = text.floor_char_boundary(share - CELL_OVERHEAD - '…'.len_utf8());
            *cell = Cell::Text(format!("{}…", &text[..end]));
            has_cut = true;
        }
        bytes = bytes.saturating_sub(cell.size() + CELL_OVERHEAD);
    }
    has_cut
}

/// Takes rows until there is no room.
pub(super) struct Collector {
    pub result: ResultSet,
    room: Room,
    used: usize,
    is_document: bool,
}

impl Collector {
    pub fn new(room: Room) -> Self {
        Self {
            result: ResultSet::default(),
            room,
            used: 0,
            is_document: false,
        }
    }

    pub fn start(&mut self, columns: &[tiberius::Column]) {
        self.is_document = matches!(columns, [only] if only.name().ends_with(DOCUMENT_MARK));
        let heading = |column: &tiberius::Column| Heading {
            name: (column.name().strip_suffix(DOCUMENT_MARK))
                .map_or_else(|| column.name().to_owned(), str::to_lowercase),
            caveat: (column.column_type() == ColumnType::Udt).then_some(Caveat::ClrType),
        };
        self.result.columns = columns.iter().map(heading).collect();
    }

    /// Sets `truncated` once it wants no more.
    pub fn add(&mut self, row: tiberius::Row) {
        let result = &mut self.result;
        if !self.is_document && result.rows.len() == self.room.rows {
            result.truncated = Some(Truncation::Rows);
            return;
        }
        let types = Vec::from_iter(row.columns().iter().map(tiberius::Column::column_type));
        let mut cells = Vec::new();
        for ((data, sql_type), heading) in row.into_iter().zip(types).zip(&mut result.columns) {
            let is_huge = matches!(data, ColumnData::F64(Some(n)) if n.abs() >= MAX_EXACT_MONEY);
            if is_huge && is_money(sql_type) {
                heading.caveat = Some(Caveat::InexactMoney);
            }
            cells.push(Cell::new(data, sql_type));
        }
        let document = result.rows.first_mut().filter(|_| self.is_document);
        match (document.map(Vec::as_mut_slice), &cells[..]) {
            (Some([Cell::Text(text)]), [Cell::Text(more)]) => {
                self.used += more.len();
                text.push_str(more);
            }
            _ => {
                self.used += row_size(&cells);
                result.rows.push(cells);
            }
        }
        if self.used > self.room.bytes {
            result.shorten(self.room.bytes);
        }
    }
}
