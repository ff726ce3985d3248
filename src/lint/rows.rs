//! How the rows of a SELECT's tables combine, with plain views and derived tables opened up.

use super::keys::{refers, unique_keys};
use super::reading::{Reading, definition};
use crate::model::{Literal, Table, TypeFamily, is_among, same_name, sort_distinct};
use crate::tsql::Place;
use crate::tsql::ast::{Expr, FromClause, Query, SelectItem};
use crate::tsql::trace::{Found, SourceId};

/// No more views and derived tables than this are opened up for one SELECT.
const MAX_OPENED: usize = 32;
const AGGREGATES: &str = "SUM AVG MIN MAX COUNT COUNT_BIG STRING_AGG STDEV STDEVP VAR VARP \
    CHECKSUM_AGG APPROX_COUNT_DISTINCT JSON_ARRAYAGG JSON_OBJECTAGG";

/// A position in `Rows::sets`, and the name of a column there.
pub type Cell = (usize, String);

/// What an expression is made of.
#[derive(Clone, Default)]
pub struct Term {
    pub cells: Vec<Cell>,
    /// Those that give its value, and do not only choose one.
    pub values: Vec<Cell>,
    is_plain: bool,
}

pub struct RowSet<'m> {
    pub alias: String,
    pub table: Option<&'m Table>,
    /// It is worked out anew for each row before it.
    pub is_lateral: bool,
    /// A condition that may well leave one row of it for each row of the others.
    is_narrowed: bool,
    /// The columns of dates that conditions bound.
    bounded: Vec<String>,
}

enum Fields {
    Set(usize),
    Opened(Vec<(String, Term)>),
}

#[derive(Default)]
pub struct Rows<'m> {
    pub sets: Vec<RowSet<'m>>,
    /// Each cell that equals a term.
    equalities: Vec<(Cell, Term)>,
    /// Those of the sources in reach.
    fields: Vec<(SourceId, Fields)>,
    opened: usize,
}

impl<'m> Rows<'m> {
    pub fn of(reading: &Reading<'_, 'm>, from: &FromClause) -> Self {
        let mut rows = Self::default();
        rows.add(reading, from);
        rows
    }

    fn add(&mut self, reading: &Reading<'_, 'm>, from: &FromClause) {
        for id in from
            .items
            .iter()
            .filter_map(|item| reading.trace.source_of(item))
        {
            let source = &reading.trace.sources[id];
            let terms = match (source.table, reading.query_of(id)) {
                (Some(table), _) => self.open_view(reading, table),
                (_, query) => query.and_then(|query| self.open(reading, query)),
            };
            let names = source.column_names().into_iter().map(str::to_owned);
            let fields = match (terms, source.table) {
                (Some(terms), Some(_)) => Fields::Opened(terms),
                (Some(terms), None) => {
                    Fields::Opened(names.zip(terms.into_iter().map(|(_, term)| term)).collect())
                }
                (None, table) => {
                    self.sets.push(RowSet {
                        alias: source.alias.clone(),
                        table,
                        is_lateral: reading.items[id].lateral,
                        is_narrowed: false,
                        bounded: Vec::new(),
                    });
                    Fields::Set(self.sets.len() - 1)
                }
            };
            self.fields.push((id, fields));
        }
        for condition in from.conditions.iter().flat_map(Expr::conjuncts) {
            self.restrict(reading, condition);
        }
    }

    fn open_view(
        &mut self,
        reading: &Reading<'_, 'm>,
        view: &Table,
    ) -> Option<Vec<(String, Term)>> {
        let (names, query) = definition(view)?;
        let queries = [query];
        let outer = std::mem::take(&mut self.fields);
        let terms = self.open(&Reading::new(reading.model, &queries, &[]), &queries[0]);
        self.fields = outer;
        let mut terms = terms?;
        for ((own, _), name) in terms.iter_mut().zip(names) {
            *own = name;
        }
        Some(terms)
    }

    /// The columns of a query that gives a row for each row of its FROM clause.
    fn open(&mut self, reading: &Reading<'_, 'm>, query: &Query) -> Option<Vec<(String, Term)>> {
        let [select] = &query.branches[..] else {
            return None;
        };
        let is_plain = |item: &SelectItem| match item {
            SelectItem::Value(expr, _) => !spans_rows(expr),
            SelectItem::Star(_) => reading
                .trace
                .star(item)
                .into_iter()
                .flatten()
                .flatten()
                .all(|&id| {
                    (reading.trace.sources[id].shape.as_ref()).is_none_or(|s| s.gap.is_none())
                }),
            SelectItem::Assign(..) => false,
        };
        let is_cut = select.top.is_some() || !query.paging.is_empty() || query.serialized;
        if select.grouped
            || is_cut
            || self.opened >= MAX_OPENED
            || !select.items.iter().all(is_plain)
        {
            return None;
        }
        self.opened += 1;
        let outer = self.fields.len();
        self.add(reading, &select.from);
        let mut terms = Vec::new();
        for item in &select.items {
            if let SelectItem::Value(expr, alias) = item {
                let name = alias.as_ref().or(expr.column_name());
                terms.push((name.cloned().unwrap_or_default(), self.term(reading, expr)));
            }
            for &id in reading.trace.star(item).into_iter().flatten().flatten() {
                let source = &reading.trace.sources[id];
                let is_left_out = |name| {
                    source
                        .table
                        .and_then(|t| t.column(name))
                        .is_some_and(|c| c.hidden)
                };
                let names = source
                    .column_names()
                    .into_iter()
                    .filter(|name| !is_left_out(name));
                terms.extend(names.map(|name| (name.to_owned(), self.field(id, name))));
            }
        }
        self.fields.truncate(outer);
        Some(terms)
    }

    /// A column of an outer query is a constant here.
    pub fn field(&self, source: SourceId, name: &str) -> Term {
        match self.fields.iter().rfind(|(own, _)| *own == source) {
            None => Term::default(),
            Some((_, Fields::Opened(terms))) => {
                let found = terms.iter().find(|(own, _)| same_name(own, name));
                found.map(|(_, term)| term.clone()).unwrap_or_default()
            }
            Some((_, Fields::Set(set))) => {
                let cells = vec![(*set, name.to_owned())];
                Term {
                    values: cells.clone(),
                    cells,
                    is_plain: true,
                }
            }
        }
    }

    pub fn term(&self, reading: &Reading, expr: &Expr) -> Term {
        if let (Some(name), Some(Found::Column { source, .. })) =
            (expr.column_name(), reading.found(expr))
        {
            let names = reading.trace.sources[*source].column_names();
            let declared = names.into_iter().find(|own| same_name(own, name));
            return self.field(*source, declared.unwrap_or(name));
        }
        let chosen: Option<Vec<&Expr>> = match (expr, expr.as_builtin()) {
            (Expr::Case(case), _) => {
                let results = case.branches.iter().map(|(_, then)| then);
                Some(results.chain(&case.otherwise).collect())
            }
            (_, Some((name, [_, results @ ..]))) if name == "IIF" => Some(results.iter().collect()),
            _ => None,
        };
        let mut term = Term::default();
        for operand in expr.operands() {
            let part = self.term(reading, operand);
            term.cells.extend(part.cells);
            if chosen
                .as_ref()
                .is_none_or(|all| all.iter().any(|e| std::ptr::eq(*e, operand)))
            {
                term.values.extend(part.values);
            }
        }
        for seen in reading
            .inside(expr)
            .iter()
            .filter(|seen| seen.expr.column_name().is_some())
        {
            term.cells.extend(self.term(reading, seen.expr).cells);
        }
        sort_distinct(&mut term.cells);
        sort_distinct(&mut term.values);
        term
    }

    fn restrict(&mut self, reading: &Reading, condition: &Expr) {
        if let Some((left, [right])) = condition.membership().filter(|_| !has_subquery(condition)) {
            let (a, b) = (self.term(reading, left), self.term(reading, right));
            // `IsDeleted = 0` leaves most rows.
            let is_off = right.literal() == Some(Literal::Number(0))
                && self
                    .plain_place(&a)
                    .is_some_and(|p| p.column.family() == Some(TypeFamily::Bit));
            for (side, other) in [(&a, &b), (&b, &a)].into_iter().filter(|_| !is_off) {
                match &side.cells[..] {
                    // A function of one column mostly only changes its form.
                    [cell] if side.is_plain || !other.cells.is_empty() => {
                        self.equalities.push((cell.clone(), other.clone()));
                    }
                    [_, _, ..] => side
                        .cells
                        .iter()
                        .for_each(|c| self.sets[c.0].is_narrowed = true),
                    _ => {}
                }
            }
            return;
        }
        let cells = self.term(reading, condition).cells;
        let narrows = matches!(condition, Expr::IsNull(_))
            || has_subquery(condition)
            || cells.iter().any(|cell| cell.0 != cells[0].0);
        for cell in cells {
            let is_date =
                |place: Place| place.column.base_type().is_some_and(|t| t.contains("date"));
            let is_date = self.place(&cell).is_some_and(is_date);
            let set = &mut self.sets[cell.0];
            if is_date && !set.bounded.contains(&cell.1) {
                set.bounded.push(cell.1);
            }
            // Two dates make a period, of which one holds at a time.
            set.is_narrowed |= narrows || set.bounded.len() > 1;
        }
    }

    pub fn place(&self, (set, name): &Cell) -> Option<Place<'m>> {
        let table = self.sets[*set].table?;
        let column = table.column(name)?;
        Some(Place { table, column })
    }

    pub fn plain_place(&self, term: &Term) -> Option<Place<'m>> {
        self.place(term.cells.first().filter(|_| term.is_plain)?)
    }

    /// For each set, whether it may have just one row once these sets' rows and these cells are given.
    pub fn settled(&self, given: &[usize], keys: &[Term]) -> Vec<bool> {
        let mut settled = Vec::from_iter((0..self.sets.len()).map(|set| given.contains(&set)));
        let plain = keys.iter().filter(|key| key.is_plain);
        let mut known = Vec::from_iter(plain.flat_map(|key| &key.cells));
        loop {
            let before = (known.len(), settled.clone());
            for (cell, term) in &self.equalities {
                let is_known = |cell: &Cell| settled[cell.0] || known.contains(&cell);
                if !is_known(cell) && term.cells.iter().all(is_known) {
                    known.push(cell);
                }
            }
            for (set, is_settled) in settled.iter_mut().enumerate() {
                let mut own = Vec::from_iter(known.iter().copied().filter(|cell| cell.0 == set));
                sort_distinct(&mut own);
                *is_settled |= self.may_be_single(set, &own);
            }
            if before == (known.len(), settled.clone()) {
                return settled;
            }
        }
    }

    /// Whether these known cells may pick one row of the set. Many keys are not declared, so any
    /// two columns may be one, and so may a text such as a name.
    fn may_be_single(&self, set: usize, known: &[&Cell]) -> bool {
        let [cell] = known else {
            return known.len() > 1;
        };
        let Some(place @ Place { table, column }) = self.place(cell) else {
            return true;
        };
        let is_name = column.family() == Some(TypeFamily::Text)
            && !refers(place)
            && table.known_values(column).is_empty();
        self.sets[set].is_narrowed || is_name || is_unique(place) || table.definition.is_some()
    }

    /// The column by which a table that is not settled is joined to one that is, many rows to one.
    pub fn repeat(&self, settled: &[bool]) -> Option<Place<'m>> {
        self.equalities.iter().find_map(|(cell, term)| {
            let [(other, _)] = term.cells[..] else {
                return None;
            };
            let place = self.place(cell)?;
            let is_to_key = unique_keys(place.table).next().is_some()
                && self.plain_place(term).is_some_and(is_unique);
            (!settled[cell.0] && settled[other] && (refers(place) || is_to_key)).then_some(place)
        })
    }
}

fn is_unique(place: Place) -> bool {
    place.column.identity || place.table.is_unique(&place.column.name)
}

fn has_subquery(expr: &Expr) -> bool {
    matches!(expr, Expr::Subquery(_) | Expr::Exists(_))
        || expr.children().into_iter().any(has_subquery)
}

/// Whether it has an aggregate or a window function.
fn spans_rows(expr: &Expr) -> bool {
    matches!(expr, Expr::Special(_))
        || expr
            .as_builtin()
            .is_some_and(|(name, _)| is_among(AGGREGATES, &name))
        || expr.children().into_iter().any(spans_rows)
}
