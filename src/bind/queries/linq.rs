//! The LINQ queries of a body, each followed from its table through variables and helpers.

use rustc_hash::FxHashMap;

use super::Demands;
use crate::bind::mapping::Placed;
use crate::bind::translate::{Mapped, RunsIn, conjuncts};
use crate::csharp::library::SequenceMethod;
use crate::csharp::{
    Body, Call, Expr, ExprKind, LocalId, Member, MemberId, Operator, Role, Stmt, Type, TypeId,
    sole_return,
};
use crate::model::{TableRead, is_among};

/// How many helpers deep a query is followed.
const MAX_DEPTH: usize = 3;
const QUERY_TYPES: &str =
    "IQueryable IOrderedQueryable DbSet IDbSet DbQuery ObjectSet ObjectQuery Table ITable";
/// A package's methods that start a query, whose result is known only as a sequence.
const STARTS: &str = "Set Query GetTable CreateObjectSet";
const FILTERS: &str =
    "Where Any Count LongCount First FirstOrDefault Single SingleOrDefault Last LastOrDefault";
/// After these it is a fetch by key, a write, or SQL that is counted as a text.
const UNCOUNTED: &str =
    "Find FromSql FromSqlRaw FromSqlInterpolated SqlQuery ExecuteUpdate ExecuteDelete";

pub type Entities = FxHashMap<TypeId, usize>;

/// Each class's first position among the placed entities.
pub fn entities(placed: &[Placed<'_>]) -> Entities {
    let all = placed.iter().enumerate().rev();
    all.map(|(at, placed)| (placed.entity.class, at)).collect()
}

pub fn reads(
    mapped: Mapped<'_, '_>,
    entities: &Entities,
    member: &Member,
    body: &Body,
) -> Vec<TableRead> {
    let mut reader = Reader {
        mapped,
        entities,
        queries: Vec::new(),
        frame: Frame::default(),
        branches: 0,
    };
    reader.statements(&body.statements);
    // A query that the member returns is counted in the caller, which may add conditions.
    let handed_on = if is_query_type(&member.ty) {
        reader.frame.returned
    } else {
        Vec::new()
    };
    let queries = reader.queries.iter().enumerate();
    let counted =
        queries.filter(|(at, query)| query.is_run && query.is_counted && !handed_on.contains(at));
    let reads = counted.filter_map(|(_, query)| {
        Some(TableRead {
            table: mapped.schema.tables[query.demands.table].name.clone(),
            symbol: mapped.index.symbol(member.id),
            location: Some(mapped.index.location_at(body.scope, query.line)),
            tests: query.demands.tests(mapped.schema)?,
            is_open: query.is_open,
        })
    });
    reads.collect()
}

struct Query {
    entity: usize,
    demands: Demands,
    line: u32,
    /// Inside how many branches it starts. A condition that is added in a further one is optional.
    branches: usize,
    /// Something reads its rows: it is not only a table to add to.
    is_run: bool,
    /// It is not counted elsewhere, and is no write or fetch by key.
    is_counted: bool,
    /// It may have conditions that cannot be seen.
    is_open: bool,
}

/// A position in `Reader::queries`.
type QueryId = usize;

#[derive(Default)]
struct Frame {
    locals: FxHashMap<LocalId, QueryId>,
    parameters: FxHashMap<usize, QueryId>,
    /// The parameters of lambdas, to which a repository may give its table.
    open: Vec<LocalId>,
    returned: Vec<QueryId>,
    /// The entity that a type parameter stands for.
    generic: Option<usize>,
    depth: usize,
}

struct Reader<'a, 'm> {
    mapped: Mapped<'a, 'm>,
    entities: &'a Entities,
    queries: Vec<Query>,
    frame: Frame,
    branches: usize,
}

fn is_query_type(ty: &Type) -> bool {
    ty.external_name()
        .is_some_and(|name| is_among(QUERY_TYPES, name))
}

impl Reader<'_, '_> {
    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Expr(expr) | Stmt::Yield(expr) => drop(self.expr(expr)),
                Stmt::Declare(local, Some(value)) => drop(self.assign(*local, value)),
                Stmt::Return(Some(value)) => {
                    let returned = self.expr(value);
                    self.frame.returned.extend(returned);
                }
                Stmt::If(when, then, otherwise) => {
                    self.expr(when);
                    self.branch(|this| {
                        [then, otherwise]
                            .into_iter()
                            .for_each(|own| this.statements(own))
                    });
                }
                Stmt::Switch(_, sections) => {
                    self.branch(|this| {
                        sections
                            .iter()
                            .for_each(|own| this.statements(&own.statements))
                    });
                }
                Stmt::ForEach(_, rows, body) => {
                    self.run(rows);
                    self.statements(body);
                }
                Stmt::Loop(body) | Stmt::Try(body, _) => self.statements(body),
                _ => {}
            }
        }
    }

    fn branch<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.branches += 1;
        let result = read(self);
        self.branches -= 1;
        result
    }

    fn assign(&mut self, local: LocalId, value: &Expr) -> Option<QueryId> {
        let query = self.expr(value)?;
        self.frame.locals.insert(local, query);
        Some(query)
    }

    fn run(&mut self, rows: &Expr) -> Option<QueryId> {
        let query = self.expr(rows)?;
        self.queries[query].is_run = true;
        Some(query)
    }

    /// The query whose rows the expression holds.
    fn expr(&mut self, expr: &Expr) -> Option<QueryId> {
        match &expr.kind {
            ExprKind::Local(local)
                if self.frame.open.contains(local) && is_query_type(&expr.ty) =>
            {
                self.frame.open.retain(|other| other != local);
                let query = self.start(&expr.ty, expr.line)?;
                self.frame.locals.insert(*local, query);
                Some(query)
            }
            ExprKind::Local(local) => self.frame.locals.get(local).copied(),
            ExprKind::Parameter(_, at) => self.frame.parameters.get(at).copied(),
            ExprKind::Assign(None, target, value) => match target.kind {
                ExprKind::Local(local) => self.assign(local, value),
                _ => self.expr(value),
            },
            ExprKind::Cast(inner) => self.expr(inner),
            ExprKind::Conditional(when, then, otherwise) => {
                self.expr(when);
                self.branch(|this| this.expr(then).or(this.expr(otherwise)))
            }
            ExprKind::Member {
                member: Some(member),
                ..
            } if is_query_type(&expr.ty) => self.given_by(*member, expr, FxHashMap::default()),
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Query(clauses) => self.clauses(clauses),
            ExprKind::Lambda(parameters, statements) => {
                self.frame.open.extend(parameters);
                let returned = self.frame.returned.len();
                self.statements(statements);
                self.frame.returned.truncate(returned);
                None
            }
            _ => {
                expr.each_child(&mut |child| _ = self.expr(child));
                None
            }
        }
    }

    fn entity_of(&self, ty: &Type) -> Option<usize> {
        match ty {
            Type::Parameter(_) => self.frame.generic,
            _ => self.entities.get(&ty.declared()?).copied(),
        }
    }

    fn start(&mut self, sequence: &Type, line: u32) -> Option<QueryId> {
        Some(self.start_on(self.entity_of(sequence.arguments().first()?)?, line))
    }

    fn start_on(&mut self, entity: usize, line: u32) -> QueryId {
        self.queries.push(Query {
            entity,
            demands: Demands::on(self.mapped.placed[entity].table),
            line,
            branches: self.branches,
            is_run: false,
            is_counted: true,
            is_open: false,
        });
        self.queries.len() - 1
    }

    /// The query that a member of the source returns, when its parameters hold these.
    fn given_by(
        &mut self,
        member: MemberId,
        used: &Expr,
        parameters: FxHashMap<usize, QueryId>,
    ) -> Option<QueryId> {
        let index = self.mapped.index;
        let passed = parameters.values().min().copied();
        let generic = used
            .ty
            .arguments()
            .first()
            .and_then(|own| self.entity_of(own));
        if passed.is_none() && generic.is_none() {
            return None;
        }
        let code_of = |id: MemberId| index[id].code(Role::Getter).or(index[id].code(Role::Body));
        let code = code_of(member).or_else(|| match index.implementations(member)[..] {
            [only] => code_of(only),
            _ => None,
        });
        let (first, mut returned) = (self.queries.len(), None);
        if let Some(code) = code.filter(|_| self.frame.depth < MAX_DEPTH) {
            let inner = Frame {
                parameters,
                generic,
                depth: self.frame.depth + 1,
                ..Frame::default()
            };
            let outer = std::mem::replace(&mut self.frame, inner);
            self.statements(&index.body(code).statements);
            returned = std::mem::replace(&mut self.frame, outer).returned.pop();
        }
        // The member's other queries are counted when its own body is read.
        for (at, query) in self.queries.iter_mut().enumerate().skip(first) {
            query.is_counted &= Some(at) == returned;
            (query.line, query.branches) = (used.line, self.branches);
        }
        // A table as it is: a context's own, or a generic repository's.
        let is_plain = code.is_none() && index[member].holds_value()
            || matches!(index[member].ty.arguments(), [Type::Parameter(_)]);
        match returned.or(passed) {
            None if is_plain => self.start(&used.ty, used.line),
            query => query.filter(|&query| generic == Some(self.queries[query].entity)),
        }
    }

    fn call(&mut self, call: &Call, expr: &Expr) -> Option<QueryId> {
        let name = call.name.strip_suffix("Async").unwrap_or(&call.name);
        let receiver = call.target.as_ref().and_then(|target| self.expr(target));
        let mut passed = FxHashMap::default();
        for (at, argument) in call.arguments.iter().enumerate() {
            let query = self.expr(&argument.value);
            passed.extend(query.map(|query| (argument.parameter.unwrap_or(at), query)));
        }
        let Some(query) = receiver else {
            passed
                .values()
                .for_each(|&query| self.queries[query].is_run = true);
            return match call.method {
                Some(method) if !passed.is_empty() || is_query_type(&expr.ty) => {
                    let query = self.given_by(method, expr, passed)?;
                    self.filter(
                        query,
                        call.arguments
                            .iter()
                            .filter_map(|own| predicate(&own.value))
                            .next(),
                    );
                    Some(query)
                }
                None if is_among(STARTS, name) && call.arguments.is_empty() => {
                    self.start(&expr.ty, expr.line)
                }
                _ => self.repository_call(call, expr.line),
            };
        };
        let method = SequenceMethod::named(name);
        // A joined query's conditions may be written on the joined rows, where they are not
        // followed.
        let joined = passed
            .values()
            .filter(|_| method != Some(SequenceMethod::Keeps));
        joined.for_each(|&other| self.queries[other].is_open = true);
        self.queries[query].is_run |= method.is_some();
        self.queries[query].is_counted &= !is_among(UNCOUNTED, name);
        if let Some(argument) = call.argument(0).filter(|_| is_among(FILTERS, name)) {
            let test = predicate(argument);
            let is_test = name == "Where"
                || (argument.ty.external_name())
                    .is_some_and(|own| is_among("Expression Func", own));
            self.queries[query].is_open |= is_test && test.is_none();
            self.filter(query, test);
        }
        // A package's own operator, such as `WithCache`, keeps the rows.
        matches!(method, None | Some(SequenceMethod::Keeps)).then_some(query)
    }

    /// `repository.List(order => …)`
    fn repository_call(&mut self, call: &Call, line: u32) -> Option<QueryId> {
        let (index, owner) = (self.mapped.index, &call.target.as_ref()?.ty);
        let test = call
            .arguments
            .iter()
            .find_map(|own| predicate(&own.value))?;
        let name = owner
            .declared()
            .map(|id| &*index[id].name)
            .or(owner.external_name())?;
        let is_write = ["Delete", "Remove", "Update"]
            .iter()
            .any(|verb| call.name.contains(verb));
        if !name.contains("Repository") || is_write {
            return None;
        }
        let ancestry = index.ancestry(owner);
        let entity = ancestry
            .iter()
            .find_map(|base| self.entity_of(base.arguments().first()?))?;
        let query = self.start_on(entity, line);
        self.queries[query].is_run = true;
        self.filter(query, Some(test));
        Some(query)
    }

    fn filter(&mut self, query: QueryId, test: Option<(LocalId, &Expr)>) {
        if let Some((row, condition)) = test {
            self.queries[query].is_run = true;
            self.require(query, row, condition, &[]);
        }
    }

    /// Query syntax.
    fn clauses(&mut self, clauses: &[Stmt]) -> Option<QueryId> {
        let (mut rows, mut selected) = (Vec::<(LocalId, Option<QueryId>)>::new(), None);
        for clause in clauses {
            match clause {
                Stmt::ForEach(row, source, _) => rows.push((*row, self.run(source))),
                Stmt::Expr(condition) => {
                    self.expr(condition);
                    for &(row, query) in &rows {
                        let others =
                            Vec::from_iter(rows.iter().map(|own| own.0).filter(|own| *own != row));
                        query
                            .into_iter()
                            .for_each(|query| self.require(query, row, condition, &others));
                    }
                }
                Stmt::Yield(Expr {
                    kind: ExprKind::Local(local),
                    ..
                }) => {
                    selected = rows
                        .iter()
                        .find(|own| own.0 == *local)
                        .and_then(|own| own.1);
                }
                _ => self.statements(std::slice::from_ref(clause)),
            }
        }
        selected
    }

    /// `joined` are the other rows of the query. A key that equals one of theirs is not given.
    fn require(&mut self, query: QueryId, row: LocalId, condition: &Expr, joined: &[LocalId]) {
        let (mapped, query) = (self.mapped, &mut self.queries[query]);
        let (placed, is_optional) = (&mapped.placed[query.entity], self.branches > query.branches);
        let translated = |part| {
            mapped
                .translator(query.entity, RunsIn::Query)
                .condition(part, row)
        };
        let column = |expr: &Expr| match &expr.without_casts().kind {
            ExprKind::Member {
                target: Some(target),
                name,
                ..
            } if uses(target, &[row]) => {
                let at = placed
                    .column_of(name)
                    .filter(|_| matches!(target.kind, ExprKind::Local(_)))?;
                Some(mapped.schema.tables[placed.table].columns[at].name.clone())
            }
            _ => None,
        };
        for part in conjuncts(condition) {
            let sides = match &part.kind {
                ExprKind::Binary(Operator::Equal, left, right) => vec![&**left, &**right],
                ExprKind::Call(call) if is_among("Equals Contains", &call.name) => {
                    call.operands().collect()
                }
                _ => Vec::new(),
            };
            if !is_optional && !uses(part, joined) {
                query
                    .demands
                    .fixed
                    .extend(sides.into_iter().filter_map(column));
            }
            match (translated(part), &part.kind) {
                (Some(test), _) => query.demands.conditions.push((test, is_optional)),
                (None, ExprKind::Binary(Operator::Or, left, right)) => {
                    let choices = [&**left, &**right].into_iter().filter_map(translated);
                    query
                        .demands
                        .conditions
                        .extend(choices.map(|test| (test, true)));
                }
                _ => {}
            }
        }
    }
}

/// The parameter and the body of a lambda that tests one row.
fn predicate(expr: &Expr) -> Option<(LocalId, &Expr)> {
    match &expr.kind {
        ExprKind::Lambda(parameters, body) if parameters.len() == 1 && expr.ty == Type::BOOL => {
            Some((parameters[0], sole_return(body)?))
        }
        _ => None,
    }
}

fn uses(expr: &Expr, locals: &[LocalId]) -> bool {
    let mut found = false;
    expr.walk(&mut |part| {
        found |= matches!(&part.kind, ExprKind::Local(own) if locals.contains(own))
    });
    found
}
