//! Works out which column or variable each name in a query stands for.
//!
//! A `Resolver` walks queries, gives the `Shape` of their results, and notes as `Fact`s where
//! values meet. Views need the first, and links both. For `lint` it also leaves a `Trace` of
//! every name.

mod calls;
mod change;
mod condition;
mod expression;
mod measure;
mod names;
mod scope;
pub mod trace;
mod value;
mod variables;

use std::borrow::Cow;
use std::rc::Rc;

pub use names::{Names, find_table};
pub use value::{MAX_ORIGINS, Origin, Place, Slot, Value, screened};
pub use variables::Variables;

use super::Name;
use super::ast::{
    Cte, Expr, FromClause, FromItem, Query, Relation, Select, SelectItem, TableElement,
};
use crate::model::{Column, ColumnName, Literal, Routine, RoutineKind, Table, same_name};
use scope::{Bound, Columns};
use trace::{Node, Trace};

/// SQL Server's limit on the columns of a SELECT. It stops `*` from doubling without end.
const MAX_RESULT_COLUMNS: usize = 4096;

/// Finds the table or view that a name stands for.
pub type Tables<'a> = &'a Lookup<'a>;
type Lookup<'a> = dyn Fn(&Name) -> Option<&'a Table> + 'a;
type Functions<'a> = dyn Fn(&Name) -> Option<Shape<'a>> + 'a;

pub struct Resolver<'a> {
    tables: Box<Lookup<'a>>,
    /// Gives the columns of functions whose text is not at hand.
    functions: Option<Box<Functions<'a>>>,
    /// Finds functions. `None` for a view, since views get their columns before functions are read.
    pub names: Option<Names<'a>>,
    ctes: Vec<(String, Rc<Shape<'a>>, Node)>,
    /// The tables in reach, innermost query last.
    scopes: Vec<Vec<Bound<'a>>>,
    /// Values for which the current condition does not matter: -1 for `@p` in `@p = -1 OR Kind =
    /// @p`.
    guards: Vec<(Slot, Literal)>,
    pub variables: Variables<'a>,
    pub facts: Vec<Fact<'a>>,
    /// The schema's tables and views that have been named.
    pub named: Vec<&'a Table>,
    /// False once some of the text has turned out to be unknown.
    pub is_whole: bool,
    /// The procedures and functions that have been called, in lower case and without their schemas.
    pub called: Vec<String>,
    /// Only `lint` asks for a trace. With one, GROUP BY, ORDER BY and the like are resolved too,
    /// and a name reaches only the tables that SQL Server would let it. Links go without, since a
    /// command in code may be pieced together.
    trace: Option<Trace<'a>>,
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
    /// A value is put in a variable, or in a temporary table's column.
    Held(Slot, Value<'a>),
    /// One statement writes to one row.
    Written {
        values: Vec<(Place<'a>, Value<'a>)>,
        /// What its conditions require the row's columns to equal.
        required: Vec<(Place<'a>, Value<'a>)>,
    },
    Tested {
        subject: Value<'a>,
        value: Value<'a>,
        unless: Vec<Literal>,
        is_mask: bool,
    },
    /// `DATEADD` takes the value as so many of this unit.
    Measured {
        value: Value<'a>,
        unit: String,
        proves: bool,
    },
    /// Every row of the result has these two equal, and the third equal to its constant.
    Joined(Place<'a>, Place<'a>, Option<(Place<'a>, Literal)>),
}

/// The columns that a query gives a view or a new table, and whether that is all of them.
pub fn query_columns<'a>(
    query: &Query,
    names: &[String],
    tables: Tables<'a>,
) -> (Vec<Column>, bool) {
    columns_of(Resolver::new(tables).query(query).renamed(names))
}

/// The same for an inline function, which may select from the functions that are described already.
pub fn function_columns(query: &Query, names: Names) -> (Vec<Column>, bool) {
    let mut resolver = Resolver::new(move |name| names.table(name));
    resolver.functions = Some(Box::new(move |name: &Name| {
        Shape::of_function(names.routine(name)?, |column| names.place(column))
    }));
    columns_of(resolver.query(query))
}

fn columns_of(shape: Shape) -> (Vec<Column>, bool) {
    let complete = shape.gap.is_none();
    let named = shape
        .fields
        .into_iter()
        .filter(|(name, _)| !name.is_empty());
    let columns = named.map(|(name, value)| {
        let source = value.column();
        let origins = value.origins.iter().filter(|_| source.is_none());
        Column {
            sources: screened(origins.map(Origin::source), &name),
            name,
            nullable: value.nullable,
            masked: source.is_some_and(|source| source.column.masked),
            encrypted: source.is_some_and(|source| source.column.encrypted),
            passes_through: source.map(Place::name),
            sql_type: value.sql_type.map(Into::into),
            ..Column::default()
        }
    });
    (columns.collect(), complete)
}

impl<'a> Shape<'a> {
    pub fn unknown() -> Self {
        Self {
            fields: Vec::new(),
            gap: Some(0),
        }
    }

    /// The columns of a table-valued function. `place` finds the column that one passes through.
    pub fn of_function(
        function: &'a Routine,
        place: impl Fn(&ColumnName) -> Option<Place<'a>>,
    ) -> Option<Self> {
        let fields = function.results.iter().map(|field| {
            let source = field.column.as_ref().and_then(&place);
            let value = match source.filter(|source| source.column.sql_type == field.sql_type) {
                Some(source) => Value::of_column(source.table, source.column),
                None => Value::unknown(),
            };
            let value = Value {
                sql_type: field.sql_type.as_deref().map(Cow::Borrowed),
                nullable: true,
                ..value
            };
            (field.name.clone(), value)
        });
        (function.kind == RoutineKind::Table).then(|| Self {
            fields: fields.collect(),
            gap: function.has_more_columns.then_some(0),
        })
    }

    fn of_names<'n>(names: impl Iterator<Item = &'n String>) -> Self {
        Self {
            fields: names.map(|name| (name.clone(), Value::unknown())).collect(),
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
    pub fn united(mut self, other: Self) -> Self {
        let aligned = self.leading().len();
        for (at, (_, value)) in self.fields.iter_mut().enumerate() {
            match other.leading().get(at).filter(|_| at < aligned) {
                Some((_, other)) => value.unite(other),
                None => *value = Value::unknown(),
            }
        }
        self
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
    pub fn new(tables: impl Fn(&Name) -> Option<&'a Table> + 'a) -> Self {
        Self {
            tables: Box::new(tables),
            functions: None,
            ctes: Vec::new(),
            scopes: Vec::new(),
            guards: Vec::new(),
            variables: Variables::default(),
            facts: Vec::new(),
            named: Vec::new(),
            is_whole: true,
            called: Vec::new(),
            names: None,
            trace: None,
        }
    }

    pub fn query(&mut self, query: &Query) -> Shape<'a> {
        self.named_query(query, None)
    }

    /// Inside a common table expression, its own name stands for its first branch.
    fn named_query(&mut self, query: &Query, cte: Option<&Cte>) -> Shape<'a> {
        let outer_ctes = self.ctes.len();
        self.define_ctes(&query.ctes);
        let mut shape = self.select(&query.branches[0], Some(query));
        if let Some(cte) = cte {
            shape = shape.renamed(&cte.columns);
            self.ctes
                .push((cte.name.clone(), Rc::new(shape.clone()), Node::of(cte)));
        }
        for branch in &query.branches[1..] {
            shape = shape.united(self.select(branch, None));
        }
        self.ctes.truncate(outer_ctes);
        match query.serialized {
            true => Shape {
                fields: vec![(String::new(), Value::computed())],
                gap: None,
            },
            false => shape,
        }
    }

    fn define_ctes(&mut self, ctes: &[Cte]) {
        for cte in ctes {
            let shape = self.named_query(&cte.query, Some(cte));
            self.ctes
                .push((cte.name.clone(), Rc::new(shape), Node::of(cte)));
        }
    }

    /// A query's ORDER BY goes with its first branch.
    fn select(&mut self, select: &Select, first_of: Option<&Query>) -> Shape<'a> {
        self.enter(&select.from);
        self.conditions(&select.from);
        let mut shape = self.items(&select.items);
        for (_, value) in &mut shape.fields {
            value.nullable |= select.subtotals;
        }
        self.trace_all(select.keys.iter().chain(&select.from.operands));
        if let Some(query) = first_of {
            self.trace_order(query, &shape);
        }
        self.scopes.pop();
        shape
    }

    fn items(&mut self, items: &[SelectItem]) -> Shape<'a> {
        let mut shape = Shape::default();
        for item in items {
            match item {
                SelectItem::Star(qualifiers) => {
                    self.trace_star(item, qualifiers);
                    shape.append(self.star(qualifiers));
                }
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
        self.hold(variable, value);
    }

    /// Opens a scope, which the caller closes.
    fn enter(&mut self, from: &FromClause) {
        self.scopes.push(Vec::new());
        for item in &from.items {
            self.reach(0..if item.lateral { usize::MAX } else { 0 });
            let mut bound = self.bind(item);
            bound.source = self.trace_source(item, &bound);
            self.bring(bound);
        }
        self.reach(0..usize::MAX);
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
            source: 0,
            in_reach: true,
        }
    }

    fn cte(&self, name: &Name) -> Option<&(String, Rc<Shape<'a>>, Node)> {
        let mut ctes = self.ctes.iter();
        ctes.rfind(|(cte, ..)| name.schema.is_none() && same_name(cte, &name.name))
    }

    fn named_columns(&mut self, name: &Name) -> Columns<'a> {
        let derived = match name.is_temporary() {
            true => self.variables.table(&name.name),
            false => self.cte(name).map(|(_, shape, _)| shape),
        };
        let derived = derived.cloned().map(Columns::Derived);
        let stored = || {
            let table = (self.tables)(name)?;
            self.named.push(table);
            Some(Columns::Table(table))
        };
        derived
            .or_else(stored)
            .unwrap_or_else(|| Columns::Derived(Rc::new(Shape::unknown())))
    }

    fn derived(&mut self, relation: &Relation) -> Shape<'a> {
        if let Relation::Function(name, arguments, _) = relation {
            self.trace_function(relation, name, arguments);
        }
        match relation {
            Relation::Query(query) => self.query(query),
            Relation::Values(values) => self.rows(&values.rows),
            Relation::Function(_, _, columns) if !columns.is_empty() => {
                let columns = columns.iter().filter_map(TableElement::column);
                Shape::of_names(columns.map(|column| &column.name))
            }
            Relation::Pivot {
                input,
                removed,
                added,
            } => {
                self.enter(input);
                self.conditions(input);
                self.trace_all(&input.operands);
                let mut shape = self.star(&[]);
                self.scopes.pop();
                shape
                    .fields
                    .retain(|(name, _)| !removed.iter().any(|r| same_name(r, name)));
                shape.gap = shape.gap.map(|_| 0);
                shape.append(Shape::of_names(added.iter()));
                shape
            }
            Relation::Function(name, arguments, _) => self
                .function(name, arguments)
                .or_else(|| builtin_columns(name, arguments.len()))
                .or_else(|| self.functions.as_ref()?(name))
                .unwrap_or_else(Shape::unknown),
            Relation::Table(_) => Shape::unknown(),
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
        shapes.reduce(Shape::united).unwrap_or_default()
    }
}

/// The columns of the table-valued functions that SQL Server has, and that queries often use.
fn builtin_columns<'a>(name: &Name, arguments: usize) -> Option<Shape<'a>> {
    let names: &[&str] = match (&*name.name.to_ascii_uppercase(), arguments) {
        _ if name.schema.is_some() => return None,
        ("OPENJSON", _) => &["key", "value", "type"],
        ("STRING_SPLIT", 3) => &["value", "ordinal"],
        ("STRING_SPLIT" | "GENERATE_SERIES", _) => &["value"],
        _ => return None,
    };
    let names = Vec::from_iter(names.iter().map(ToString::to_string));
    Some(Shape::of_names(names.iter()))
}
