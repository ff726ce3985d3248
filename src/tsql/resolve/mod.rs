//! Works out which column or variable each name in a query stands for.
//!
//! A `Resolver` walks queries, gives the `Shape` of their results, and notes as `Fact`s where
//! values meet. Views need the first, and links both.

mod change;
mod scope;
mod value;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use value::{Origin, Value};

use super::Name;
use super::ast::{
    ColumnDefinition, Cte, Expr, FromClause, FromItem, Query, Relation, Select, SelectItem,
    TableElement,
};
use crate::model::{Column, Table, same_name};
use scope::{Bound, Columns};

/// SQL Server's limit on the columns of a SELECT. It stops `*` from doubling without end.
const MAX_RESULT_COLUMNS: usize = 4096;

/// Finds the table or view that a name stands for.
pub type Tables<'a> = &'a dyn Fn(&Name) -> Option<&'a Table>;

pub struct Resolver<'a> {
    tables: Tables<'a>,
    ctes: Vec<(String, Rc<Shape<'a>>)>,
    /// Temporary tables and table variables, by lower-case name.
    temporary: FxHashMap<String, Rc<Shape<'a>>>,
    /// The tables in reach, innermost query last.
    scopes: Vec<Vec<Bound<'a>>>,
    pub facts: Vec<Fact<'a>>,
}

/// The columns of a result.
#[derive(Debug, Clone, Default)]
pub struct Shape<'a> {
    pub fields: Vec<(String, Value<'a>)>,
    /// Where unknown columns come in, as from `*` over a table that the schema lacks.
    pub gap: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum Fact<'a> {
    /// A value is stored in a column or a slot.
    Stored(Origin<'a>, Value<'a>),
    Compared(Value<'a>, Value<'a>),
    /// Every row of the result has these two equal.
    Joined(Origin<'a>, Origin<'a>),
}

/// The columns that a query gives a view or a new table, and whether that is all of them.
pub fn query_columns<'a>(
    query: &Query,
    names: &[String],
    tables: Tables<'a>,
) -> (Vec<Column>, bool) {
    let shape = Resolver::new(tables).query(query).renamed(names);
    let complete = shape.gap.is_none();
    let named = shape
        .fields
        .into_iter()
        .filter(|(name, _)| !name.is_empty());
    let columns = named.map(|(name, value)| {
        let source = value.column();
        Column {
            name,
            nullable: value.nullable,
            masked: source.is_some_and(|(_, column)| column.masked),
            encrypted: source.is_some_and(|(_, column)| column.encrypted),
            passes_through: source.map(|(table, column)| table.name.column(&column.name)),
            sql_type: value.sql_type.map(Into::into),
            ..Column::default()
        }
    });
    (columns.collect(), complete)
}

impl<'a> Shape<'a> {
    fn unknown() -> Self {
        Self {
            fields: Vec::new(),
            gap: Some(0),
        }
    }

    fn of_names<'n>(names: impl Iterator<Item = &'n String>) -> Self {
        Self {
            fields: names
                .map(|name| (name.clone(), Value::computed()))
                .collect(),
            gap: None,
        }
    }

    /// The fields whose position is known.
    pub fn leading(&self) -> &[(String, Value<'a>)] {
        &self.fields[..self.gap.unwrap_or(self.fields.len())]
    }

    fn renamed(self, names: &[String]) -> Self {
        if names.is_empty() {
            return self;
        }
        let mut renamed = Self::of_names(names.iter());
        for ((_, value), (_, known)) in renamed.fields.iter_mut().zip(self.leading()) {
            value.clone_from(known);
        }
        renamed
    }

    /// The result of a set operator, which takes its names from the left.
    fn unite(&mut self, other: &Self) {
        let aligned = self.leading().len();
        for (at, (_, value)) in self.fields.iter_mut().enumerate() {
            match other.leading().get(at).filter(|_| at < aligned) {
                Some((_, other)) => value.unite(other),
                None => *value = Value::computed(),
            }
        }
    }

    fn append(&mut self, other: Self) {
        self.gap = self.gap.or(other.gap.map(|gap| gap + self.fields.len()));
        self.fields.extend(other.fields);
        if self.fields.len() > MAX_RESULT_COLUMNS {
            *self = Self::unknown();
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn new(tables: Tables<'a>) -> Self {
        Self {
            tables,
            ctes: Vec::new(),
            temporary: FxHashMap::default(),
            scopes: Vec::new(),
            facts: Vec::new(),
        }
    }

    pub fn query(&mut self, query: &Query) -> Shape<'a> {
        self.named_query(query, None)
    }

    /// Inside a common table expression, its own name stands for its first branch.
    fn named_query(&mut self, query: &Query, cte: Option<&Cte>) -> Shape<'a> {
        let outer_ctes = self.ctes.len();
        self.define_ctes(&query.ctes);
        let mut shape = self.select(&query.branches[0]);
        if let Some(cte) = cte {
            shape = shape.renamed(&cte.columns);
            self.ctes.push((cte.name.clone(), Rc::new(shape.clone())));
        }
        for branch in &query.branches[1..] {
            shape.unite(&self.select(branch));
        }
        self.ctes.truncate(outer_ctes);
        match query.serialized {
            true => Shape::of_names([&String::new()].into_iter()),
            false => shape,
        }
    }

    fn define_ctes(&mut self, ctes: &[Cte]) {
        for cte in ctes {
            let shape = self.named_query(&cte.query, Some(cte));
            self.ctes.push((cte.name.clone(), Rc::new(shape)));
        }
    }

    fn select(&mut self, select: &Select) -> Shape<'a> {
        self.enter(&select.from);
        self.conditions(&select.from);
        let mut shape = self.items(&select.items);
        for (_, value) in &mut shape.fields {
            value.nullable |= select.subtotals;
        }
        self.scopes.pop();
        shape
    }

    fn items(&mut self, items: &[SelectItem]) -> Shape<'a> {
        let mut shape = Shape::default();
        for item in items {
            match item {
                SelectItem::Star(qualifiers) => shape.append(self.star(qualifiers)),
                SelectItem::Assign(variable, value) => self.assign(variable, value),
                SelectItem::Value(expr, alias) => {
                    let name = alias.as_ref().or(expr.column_name());
                    shape
                        .fields
                        .push((name.cloned().unwrap_or_default(), self.value(expr)));
                }
            }
        }
        shape
    }

    pub fn assign(&mut self, variable: &str, value: &Expr) {
        let value = self.value(value);
        self.facts
            .push(Fact::Stored(Origin::variable(variable), value));
    }

    /// Opens a scope, which the caller closes.
    fn enter(&mut self, from: &FromClause) {
        self.scopes.push(Vec::new());
        for item in &from.items {
            let bound = self.bind(item);
            self.bring(bound);
        }
    }

    fn bring(&mut self, bound: Bound<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(bound);
        }
    }

    fn bind(&mut self, item: &FromItem) -> Bound<'a> {
        let (name, columns) = match &item.relation {
            Relation::Table(name) => (name.clone(), self.named_columns(name)),
            derived => {
                let shape = self.derived(derived).renamed(&item.columns);
                (Name::default(), Columns::Derived(Rc::new(shape)))
            }
        };
        Bound {
            name,
            alias: item.alias.clone(),
            columns,
            optional: item.optional,
        }
    }

    fn named_columns(&self, name: &Name) -> Columns<'a> {
        let is_named =
            |(cte, _): &&(String, _)| name.schema.is_none() && same_name(cte, &name.name);
        let derived = match name.is_temporary() {
            true => self.temporary.get(&name.name.to_lowercase()),
            false => self.ctes.iter().rfind(is_named).map(|(_, shape)| shape),
        };
        let derived = derived.cloned().map(Columns::Derived);
        let stored = || (self.tables)(name).map(Columns::Table);
        derived
            .or_else(stored)
            .unwrap_or_else(|| Columns::Derived(Rc::new(Shape::unknown())))
    }

    fn derived(&mut self, relation: &Relation) -> Shape<'a> {
        match relation {
            Relation::Query(query) => self.query(query),
            Relation::Values(values) => self.rows(&values.rows),
            Relation::Function(_, _, columns) if !columns.is_empty() => {
                Shape::of_names(column_definitions(columns).map(|column| &column.name))
            }
            Relation::Pivot {
                input,
                removed,
                added,
            } => {
                self.enter(input);
                let mut shape = self.star(&[]);
                self.scopes.pop();
                shape
                    .fields
                    .retain(|(name, _)| !removed.iter().any(|r| same_name(r, name)));
                shape.gap = shape.gap.map(|_| 0);
                shape.append(Shape::of_names(added.iter()));
                shape
            }
            Relation::Table(_) | Relation::Function(..) => Shape::unknown(),
        }
    }

    fn rows(&mut self, rows: &[Vec<Expr>]) -> Shape<'a> {
        let shapes = rows.iter().map(|row| Shape {
            fields: row
                .iter()
                .map(|cell| (String::new(), self.value(cell)))
                .collect(),
            gap: None,
        });
        let united = shapes.reduce(|mut all, row| {
            all.unite(&row);
            all
        });
        united.unwrap_or_default()
    }

    /// Makes a temporary table or a table variable known. Each of its columns is a slot.
    pub fn declare_table(&mut self, name: &str, elements: &[TableElement]) {
        let fields = column_definitions(elements).map(|column| {
            let generated = column.identity.is_some() || column.computed.is_some();
            let value = match generated {
                true => Value::of(Origin::Generated),
                false => Value::of(Origin::cell(name, &column.name)),
            };
            (column.name.clone(), value)
        });
        let shape = Shape {
            fields: fields.collect(),
            gap: None,
        };
        self.temporary.insert(name.to_lowercase(), Rc::new(shape));
    }

    /// `SELECT … INTO #name`.
    pub fn select_into(&mut self, name: &str, mut shape: Shape<'a>) {
        for (column, value) in &mut shape.fields {
            let slot = Origin::cell(name, column);
            let stored = std::mem::replace(value, Value::of(slot.clone()));
            self.facts.push(Fact::Stored(slot, stored));
        }
        self.temporary.insert(name.to_lowercase(), Rc::new(shape));
    }
}

fn column_definitions(elements: &[TableElement]) -> impl Iterator<Item = &ColumnDefinition> {
    elements.iter().filter_map(|element| match element {
        TableElement::Column(column) => Some(column),
        _ => None,
    })
}
