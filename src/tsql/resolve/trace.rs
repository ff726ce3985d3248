//! What each name of a query turned out to stand for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::{Bound, Columns};
use super::{Resolver, Shape, Value};
use crate::model::{Table, TypeFamily, is_among, same_name};
use crate::tsql::Name;
use crate::tsql::ast::{Expr, FromItem, Query, Relation, SelectItem};

/// The arguments of these name tables, servers and the like.
const TAKE_NAMES: &str = "CONTAINSTABLE FREETEXTTABLE SEMANTICKEYPHRASETABLE \
    SEMANTICSIMILARITYTABLE SEMANTICSIMILARITYDETAILSTABLE CHANGETABLE PREDICT OPENQUERY OPENROWSET \
    OPENDATASOURCE OPENXML";

/// The methods of `xml` and `hierarchyid`. Those of the spatial types start with `ST`.
const METHODS: &str = "value query exist nodes ToString GetLevel GetAncestor GetDescendant \
    IsDescendantOf GetReparentedValue AsGml AsTextZM AsBinaryZM MakeValid";

/// A part of a syntax tree, for as long as that tree stays where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(usize);

/// A position in `Trace::sources`.
pub type SourceId = usize;

#[derive(Default)]
pub struct Trace<'a> {
    pub sources: Vec<Source<'a>>,
    pub references: Vec<Reference<'a>>,
    by_item: FxHashMap<Node, SourceId>,
    by_name: FxHashMap<Node, usize>,
    stars: FxHashMap<Node, Result<Vec<SourceId>, Vec<SourceId>>>,
}

/// An item of a FROM clause.
pub struct Source<'a> {
    /// The name that qualifies its columns.
    pub alias: String,
    pub optional: bool,
    pub table: Option<&'a Table>,
    /// The columns of anything but a table or view.
    pub shape: Option<Rc<Shape<'a>>>,
    /// The common table expression that it names.
    pub cte: Option<Node>,
}

/// A name where a column should be.
pub struct Reference<'a> {
    pub parts: Vec<String>,
    pub found: Found<'a>,
}

pub enum Found<'a> {
    Column {
        source: SourceId,
        value: Value<'a>,
        /// The nearer tables, which lack it.
        passed: Vec<SourceId>,
    },
    /// A column of the result, in ORDER BY.
    Result,
    Ambiguous(Vec<SourceId>),
    /// It could belong to any of these, and the columns of some are unknown.
    Open(Vec<SourceId>),
    /// None of these has it.
    Missing(Vec<SourceId>),
    /// None of these answers to its qualifier.
    NoTable(Vec<SourceId>),
}

/// Resolves every name, and gives the columns of the last query.
pub fn trace<'a>(
    queries: &[Query],
    tables: impl Fn(&Name) -> Option<&'a Table> + 'a,
) -> (Trace<'a>, Shape<'a>) {
    trace_with_functions(queries, tables, |_| None)
}

/// `functions` gives the columns of a table-valued function.
pub fn trace_with_functions<'a>(
    queries: &[Query],
    tables: impl Fn(&Name) -> Option<&'a Table> + 'a,
    functions: impl Fn(&Name) -> Option<Shape<'a>> + 'a,
) -> (Trace<'a>, Shape<'a>) {
    let mut resolver = Resolver::new(tables);
    resolver.functions = Some(Box::new(functions));
    resolver.trace = Some(Trace::default());
    let mut shape = Shape::unknown();
    for query in queries {
        shape = resolver.query(query);
    }
    (resolver.trace.unwrap_or_default(), shape)
}

/// Whether the arguments of this table-valued function are left unresolved.
pub fn takes_names(function: &Name) -> bool {
    function.schema.is_none() && is_among(TAKE_NAMES, &function.name.to_ascii_uppercase())
}

/// Whether `xml`, `hierarchyid` or a spatial type has a method of this name.
pub fn is_method(name: &str) -> bool {
    let spatial = name.strip_prefix("ST");
    is_among(METHODS, name) || spatial.is_some_and(|rest| rest.contains(char::is_lowercase))
}

impl Node {
    pub fn of<T>(part: &T) -> Self {
        Self(std::ptr::from_ref(part).addr())
    }
}

impl<'a> Trace<'a> {
    pub fn source_of(&self, item: &FromItem) -> Option<SourceId> {
        self.by_item.get(&Node::of(item)).copied()
    }

    /// For a column, or for a call or a table-valued function that is a method of one.
    pub fn reference(&self, node: Node) -> Option<&Reference<'a>> {
        self.by_name.get(&node).map(|&at| &self.references[at])
    }

    /// What a `*` takes its columns from, or else the tables of which none answers to it.
    pub fn star(&self, item: &SelectItem) -> Option<&Result<Vec<SourceId>, Vec<SourceId>>> {
        self.stars.get(&Node::of(item))
    }

    fn note(&mut self, node: Node, parts: &[String], found: Found<'a>) {
        self.by_name.insert(node, self.references.len());
        let parts = parts.to_vec();
        self.references.push(Reference { parts, found });
    }
}

impl Source<'_> {
    pub fn column_names(&self) -> Vec<&str> {
        let stored = self.table.iter().flat_map(|table| &table.columns);
        let derived = self.shape.iter().flat_map(|shape| &shape.fields);
        let derived = derived.map(|(name, _)| &**name);
        stored.map(|column| &*column.name).chain(derived).collect()
    }
}

/// Without a trace, each of these does nothing.
impl<'a> Resolver<'a> {
    pub(super) fn trace_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        if self.trace.is_some() {
            exprs.into_iter().for_each(|expr| drop(self.value(expr)));
        }
    }

    pub(super) fn trace_source(&mut self, item: &FromItem, bound: &Bound<'a>) -> SourceId {
        let cte = match &item.relation {
            Relation::Table(name) if self.trace.is_some() => self.cte(name).map(|cte| cte.2),
            _ => None,
        };
        let Some(trace) = &mut self.trace else {
            return 0;
        };
        let (table, shape) = match &bound.columns {
            Columns::Table(table) => (Some(*table), None),
            Columns::Derived(shape) => (None, Some(Rc::clone(shape))),
        };
        trace.by_item.insert(Node::of(item), trace.sources.len());
        trace.sources.push(Source {
            alias: item.exposed_name().to_owned(),
            optional: item.optional,
            table,
            shape,
            cte,
        });
        trace.sources.len() - 1
    }

    pub(super) fn trace_column(&mut self, expr: &Expr, parts: &[String], found: Found<'a>) {
        if self.trace.is_none() {
            return;
        }
        // `Location.Lat` is a property of a column.
        let owners = (1..parts.len()).rev().map(|length| &parts[..length]);
        let mut owners = owners.filter(|_| matches!(found, Found::NoTable(_)));
        let owner = owners.find_map(|owner| match self.find(owner) {
            Found::Column { ref value, .. } if !may_have_members(value) => None,
            Found::NoTable(_) => None,
            Found::Missing(_) if owner.len() == 1 => None,
            found => Some((owner, found)),
        });
        let (parts, found) = owner.unwrap_or((parts, found));
        self.note(Node::of(expr), parts, found);
    }

    /// `a.b(…)` is a method of the column `a`, or else a function in the schema `a`.
    pub(super) fn trace_receiver(&mut self, node: Node, name: &[String]) {
        let Some((method, receiver)) = name.split_last() else {
            return;
        };
        if self.trace.is_none() || receiver.is_empty() {
            return;
        }
        let is_method =
            is_among(METHODS, method) || (method.starts_with("ST") && receiver != ["dbo"]);
        let found = self.find(receiver);
        let is_column = match &found {
            Found::Column { value, .. } => may_have_members(value),
            Found::NoTable(_) => false,
            _ => receiver.len() > 1,
        };
        if is_method || is_column {
            self.note(node, receiver, found);
        }
    }

    pub(super) fn trace_function(&mut self, relation: &Relation, name: &Name, arguments: &[Expr]) {
        if self.trace.is_some() && !takes_names(name) {
            let qualifiers = [&name.server, &name.database, &name.schema];
            let parts = qualifiers.into_iter().flatten().chain([&name.name]);
            self.trace_receiver(Node::of(relation), &Vec::from_iter(parts.cloned()));
            self.trace_all(arguments);
        }
    }

    /// A key that is no more than a name may be that of a result's column.
    pub(super) fn trace_order(&mut self, query: &Query, result: &Shape<'a>) {
        if self.trace.is_none() {
            return;
        }
        let is_result = |name: &String| result.fields.iter().any(|(own, _)| same_name(own, name));
        for (key, _) in &query.order {
            match key {
                Expr::Column(parts)
                    if (parts.len() == 1 || query.branches.len() > 1)
                        && parts.last().is_some_and(is_result) =>
                {
                    self.note(Node::of(key), parts, Found::Result);
                }
                _ => drop(self.value(key)),
            }
        }
        self.trace_all(&query.paging);
    }

    pub(super) fn trace_star(&mut self, item: &SelectItem, qualifiers: &[String]) {
        if self.trace.is_none() {
            return;
        }
        // `o.*` may name a table of an outer query.
        let depth = if qualifiers.is_empty() { 1 } else { usize::MAX };
        let mut scopes = self.scopes.iter().rev().take(depth).map(|scope| {
            let named = scope.iter().filter(|bound| bound.answers_to(qualifiers));
            Vec::from_iter(named.map(|bound| bound.source))
        });
        let sources = scopes.find(|sources| qualifiers.is_empty() || !sources.is_empty());
        let sources = sources.ok_or_else(|| self.sources_in_reach());
        if let Some(trace) = &mut self.trace {
            trace.stars.insert(Node::of(item), sources);
        }
    }

    fn note(&mut self, node: Node, parts: &[String], found: Found<'a>) {
        if let Some(trace) = &mut self.trace {
            trace.note(node, parts, found);
        }
    }
}

fn may_have_members(value: &Value) -> bool {
    (value.sql_type.as_deref()).is_none_or(|sql_type| TypeFamily::of(sql_type) == TypeFamily::Other)
}
