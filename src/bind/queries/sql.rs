//! The tables that SQL reads, and what it requires of each.

use rayon::prelude::*;

use super::Demands;
use crate::bind::translate::{Cell, Condition, Term};
use crate::model::{Column, Literal, Location, Schema, TableRead, TypeFamily, same_name};
use crate::schema::ModuleText;
use crate::tsql::ast::{
    Action, Comparison, Expr, FromClause, Inserted, Query, Relation, SelectItem, Statement,
};
use crate::tsql::{Parser, find_table};

/// The queries of views, procedures and inline functions.
pub fn in_modules(modules: &[ModuleText], schema: &Schema) -> Vec<TableRead> {
    let reads = |module: &ModuleText| {
        let (text, symbol) = (&module.text, module.name.to_string());
        let place = |offset: usize| {
            let lines = text[..offset].matches('\n').count() as u32;
            let start = module.location.clone()?;
            let line = start.line.map(|line| line + lines);
            Some(Location { line, ..start })
        };
        let mut reader = Reader::new(schema, &symbol, &place);
        let view = Parser::view(text).map(|(_, query)| query);
        match view.or_else(|_| Parser::inline_function(text).map(|(_, query)| query)) {
            Ok(query) => reader.query(&query),
            Err(_) => Parser::procedure(text)
                .into_iter()
                .for_each(|(_, body)| reader.statements(body)),
        }
        reader.reads
    };
    modules.par_iter().flat_map_iter(reads).collect()
}

pub(super) fn in_text(
    text: &str,
    schema: &Schema,
    symbol: &str,
    place: Place<'_>,
) -> Vec<TableRead> {
    let mut reader = Reader::new(schema, symbol, place);
    reader.statements(Parser::new(text));
    reader.reads
}

/// Where an offset in the text is.
type Place<'a> = &'a dyn Fn(usize) -> Option<Location>;

struct Reader<'a> {
    schema: &'a Schema,
    symbol: &'a str,
    place: Place<'a>,
    /// That of the statement in hand.
    offset: usize,
    /// The common table expressions, which hide tables of their names.
    named: Vec<String>,
    reads: Vec<TableRead>,
}

impl<'a> Reader<'a> {
    fn new(schema: &'a Schema, symbol: &'a str, place: Place<'a>) -> Self {
        Self {
            schema,
            symbol,
            place,
            offset: 0,
            named: Vec::new(),
            reads: Vec::new(),
        }
    }

    fn statements(&mut self, mut parser: Parser<'_>) {
        while let Some((offset, statement)) = parser.next_statement() {
            self.offset = offset;
            self.named.clear();
            match &statement {
                Statement::Select(query) | Statement::Cursor(_, query) => self.query(query),
                Statement::If(value) | Statement::While(value) | Statement::Assign(_, value) => {
                    self.subqueries(value)
                }
                Statement::Declare(all) => {
                    (all.iter().flat_map(|own| &own.value)).for_each(|value| self.subqueries(value))
                }
                Statement::Change(change) if change.ctes.is_empty() => {
                    for (_, action) in &change.actions {
                        if let Action::Insert(_, Inserted::Query(query)) = action {
                            self.query(query);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn query(&mut self, query: &Query) {
        for cte in &query.ctes {
            self.named.push(cte.name.clone());
            self.query(&cte.query);
        }
        for select in &query.branches {
            self.clause(&select.from);
            for item in &select.items {
                if let SelectItem::Value(value, _) | SelectItem::Assign(_, value) = item {
                    self.subqueries(value);
                }
            }
        }
    }

    fn subqueries(&mut self, expr: &Expr) {
        match expr {
            Expr::Exists(query) | Expr::Subquery(query) => self.query(query),
            _ => expr
                .children()
                .into_iter()
                .for_each(|child| self.subqueries(child)),
        }
    }

    fn clause(&mut self, from: &FromClause) {
        for (at, item) in from.items.iter().enumerate() {
            match &item.relation {
                Relation::Query(query) => self.query(query),
                Relation::Table(name)
                    if !self.named.iter().any(|own| same_name(own, &name.name)) =>
                {
                    let tables = &self.schema.tables;
                    let table =
                        find_table(tables, name).and_then(|table| tables.element_offset(table));
                    self.reads
                        .extend(table.and_then(|table| self.read(from, at, table)));
                }
                _ => {}
            }
        }
        from.conditions
            .iter()
            .for_each(|condition| self.subqueries(condition));
    }

    fn read(&self, from: &FromClause, item: usize, position: usize) -> Option<TableRead> {
        let table = &self.schema.tables[position];
        let column = |expr: &Expr| match expr {
            Expr::Column(parts) => match &parts[..] {
                [.., alias, _] if !same_name(alias, from.items[item].exposed_name()) => None,
                _ => table.column(parts.last()?),
            },
            _ => None,
        };
        let mut demands = Demands::on(position);
        for part in from.conditions.iter().flat_map(required) {
            if let Some((left, [right, ..])) = part.membership() {
                let sides = [(left, right), (right, left)].into_iter();
                let given = sides
                    .filter(|(_, other)| !matches!(other, Expr::Column(_) | Expr::Subquery(_)));
                demands
                    .fixed
                    .extend(given.filter_map(|(own, _)| Some(column(own)?.name.clone())));
            }
            match truth(part, true, &column) {
                Some(condition) => demands.conditions.push((condition, false)),
                None => {
                    let choices = part.disjuncts().into_iter();
                    let choices = choices.filter_map(|choice| truth(choice, true, &column));
                    demands
                        .conditions
                        .extend(choices.map(|choice| (choice, true)));
                }
            }
        }
        Some(TableRead {
            table: table.name.clone(),
            symbol: self.symbol.to_owned(),
            location: (self.place)(self.offset),
            tests: demands.tests(self.schema)?,
            is_open: false,
        })
    }
}

/// The conjuncts, and with each OR what all of its choices require.
fn required(condition: &Expr) -> Vec<&Expr> {
    let mut parts = condition.conjuncts();
    for part in parts.clone() {
        if let [first, rest @ ..] = &part.disjuncts()[..]
            && !rest.is_empty()
        {
            let is_shared = |own: &&Expr| rest.iter().all(|other| other.conjuncts().contains(own));
            parts.extend(first.conjuncts().into_iter().filter(is_shared));
        }
    }
    parts
}

/// Where a test of columns against constants is true, or else false.
fn truth<'t>(
    expr: &Expr,
    holds: bool,
    column: &dyn Fn(&Expr) -> Option<&'t Column>,
) -> Option<Condition> {
    let term = |column: &Column| Term::Column(Cell::of(column, ""));
    let among = |subject: &Expr, values: &[Expr], holds: bool| {
        let (subject, fallback) = match subject.as_builtin() {
            Some((name, [inner, fallback])) if name == "ISNULL" || name == "COALESCE" => {
                (inner, Some(fallback))
            }
            _ => (subject, None),
        };
        let column = column(subject)?;
        let values = values.iter().map(|value| stored(value, column));
        let values = values.collect::<Option<Vec<_>>>()?;
        let admits_null = match fallback {
            Some(fallback) => values.contains(&stored(fallback, column)?) == holds,
            None => false,
        };
        let null = Condition::all([Condition::Always(admits_null), term(column).is_null()]);
        Some(Condition::any([
            Condition::among(&term(column), values, holds),
            null,
        ]))
    };
    match expr {
        Expr::Not(inner) => truth(inner, !holds, column),
        Expr::IsNull(inner) => {
            let null = term(column(inner)?).is_null();
            Some(if holds { null } else { null.not() })
        }
        Expr::In(subject, values) => among(subject, values, holds),
        Expr::Compare(left, comparison @ (Comparison::Equal | Comparison::NotEqual), right) => {
            let holds = holds == (*comparison == Comparison::Equal);
            among(left, std::slice::from_ref(right), holds)
                .or_else(|| among(right, std::slice::from_ref(left), holds))
        }
        Expr::And(parts) | Expr::Or(parts) => {
            let parts = parts.iter().map(|part| truth(part, holds, column));
            let parts = parts.collect::<Option<Vec<_>>>()?;
            Some(match matches!(expr, Expr::And(_)) == holds {
                true => Condition::all(parts),
                false => Condition::any(parts),
            })
        }
        _ => None,
    }
}

fn stored(value: &Expr, column: &Column) -> Option<Literal> {
    match (value, column.family()) {
        (Expr::Cast(cast), Some(TypeFamily::Bit)) => stored(&cast.value, column),
        (Expr::Text(word), Some(TypeFamily::Bit))
            if let Ok(truth) = word.to_lowercase().parse::<bool>() =>
        {
            Some(Literal::Number(truth.into()))
        }
        // A value that the code puts into the text is no constant.
        (Expr::Text(text), _) if text.contains('@') => None,
        _ => column.stored(value.literal()?),
    }
}
