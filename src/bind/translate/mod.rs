//! Translates C# on an entity to T-SQL on its table, for query filters and formulas.
//!
//! The code is run on a symbolic row, with the members that it calls put in place. Each step gives
//! `None` unless the SQL means what the C# means, and that ends the whole translation. Where the
//! C# would throw, the SQL may give anything.

mod columns;
mod compare;
mod condition;
mod dates;
mod expressions;
mod library;
mod members;
mod navigations;
mod numbers;
mod print;
mod statements;
mod term;
mod text;
mod value;

use rustc_hash::FxHashMap;

use super::mapping::Placed;
use crate::csharp::{Expr, ExprKind, Index, LocalId, MemberId, Operator};
use crate::model::Schema;
pub use condition::Condition;
pub use print::{Printer, fallbacks};
pub use term::{Cell, Term};
pub use value::{Kind, Row, Value};

/// How many expressions one translation may look at.
const MAX_STEPS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Mapped<'a, 'm> {
    pub index: &'a Index,
    pub placed: &'a [Placed<'m>],
    pub schema: &'a Schema,
}

/// Where the C# runs.
#[derive(Clone, Copy, PartialEq)]
pub enum RunsIn {
    /// On objects that were loaded, with their navigations.
    Memory,
    /// On the server, once the ORM has translated it.
    Query,
    /// The same, in a global filter. Those of other tables are left to those tables.
    Filter,
}

/// For one piece of code on one entity.
pub struct Translator<'a, 'm> {
    index: &'a Index,
    placed: &'a [Placed<'m>],
    schema: &'a Schema,
    entity: usize,
    runs: RunsIn,
    steps: std::cell::Cell<usize>,
}

/// What the names in one body stand for.
#[derive(Clone, Default)]
struct Frame {
    member: Option<MemberId>,
    this: Option<Value>,
    parameters: Vec<Value>,
    locals: FxHashMap<LocalId, Value>,
    /// What a property pattern tests.
    subject: Option<Value>,
    /// How many calls deep it is.
    depth: usize,
}

impl<'a, 'm> Mapped<'a, 'm> {
    /// `entity` is a position in `placed`.
    pub fn translator(self, entity: usize, runs: RunsIn) -> Translator<'a, 'm> {
        Translator {
            index: self.index,
            placed: self.placed,
            schema: self.schema,
            entity,
            runs,
            steps: 0.into(),
        }
    }
}

impl<'a> Translator<'a, '_> {
    pub fn row(&self) -> Row {
        Row {
            entity: self.entity,
            path: String::new(),
            via: Vec::new(),
            is_owned: false,
        }
    }

    pub fn printer(&self) -> Printer<'a> {
        Printer::new(self.schema, self.placed[self.entity].table)
    }

    /// Where `expr` is true, when `row` is the variable that holds the entity.
    pub fn condition(&self, expr: &Expr, row: LocalId) -> Option<Condition> {
        let mut frame = Frame::default();
        frame.locals.insert(row, Value::Row(self.row()));
        self.value(expr, &mut frame)?.is(true)
    }
}

/// The operands of `&&`.
pub fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(Operator::And, a, b) => [conjuncts(a), conjuncts(b)].concat(),
        _ => vec![expr],
    }
}
