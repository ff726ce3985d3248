//! Runs simple queries over system views, followed rows and lists of values.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::entry::Entry;
use super::system_views::SystemView;
use super::{Evaluator, Truth};
use crate::model::{Literal, Table, same_name};
use crate::schema::catalog::Value;
use crate::schema::finish::is_bookkeeping;
use crate::tsql::ast::{
    Cte, Expr, FromClause, FromItem, Query, Relation, Select, SelectItem, Top, Values,
};
use crate::tsql::{MAX_NESTING, Name};

const AGGREGATES: [&str; 7] = [
    "COUNT",
    "COUNT_BIG",
    "MIN",
    "MAX",
    "SUM",
    "AVG",
    "STRING_AGG",
];

#[derive(Debug, Clone, Default)]
pub struct RowSet {
    pub names: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

#[derive(Clone)]
pub enum Row<'a> {
    System(Entry<'a>),
    Stored(&'a Table, &'a [Value]),
    Derived(Rc<RowSet>, usize),
}

impl<'a> Evaluator<'a> {
    /// The query's rows, if it is certain which they are.
    pub fn query(&mut self, query: &Query) -> Option<RowSet> {
        let outer_ctes = self.ctes.len();
        self.define_ctes(&query.ctes);
        let branches: Option<Vec<RowSet>> = query.branches.iter().map(|b| self.select(b)).collect();
        self.ctes.truncate(outer_ctes);
        let all = branches?.into_iter().reduce(|mut all, branch| {
            all.rows.extend(branch.rows);
            all
        });
        all.filter(|_| !query.subtracts && !query.serialized)
    }

    pub fn define_ctes(&mut self, ctes: &[Cte]) {
        for cte in ctes {
            let set = self
                .query(&cte.query)
                .map(|set| Rc::new(renamed(set, &cte.columns)));
            self.ctes.push((cte.name.clone(), set));
        }
    }

    /// One row that certainly matches is enough, whatever is unknown about the others.
    pub(super) fn exists(&mut self, query: &Query) -> Truth {
        if let [select] = query.branches.as_slice()
            && query.ctes.is_empty()
            && !select.items.iter().any(is_aggregate)
        {
            let mut found = false;
            let certain = self.scan(&select.from, &mut |_| found = true);
            return if found || certain {
                found.into()
            } else {
                Truth::Unknown
            };
        }
        self.query(query)
            .map_or(Truth::Unknown, |set| (!set.rows.is_empty()).into())
    }

    /// Runs `SELECT @variable = …`, once for each row.
    pub fn assign(&mut self, select: &Select, order: &[(Expr, bool)]) {
        let assignments = select.items.iter().filter_map(|item| match item {
            SelectItem::Assign(variable, value) => Some((variable.as_str(), value)),
            _ => None,
        });
        let assignments: Vec<_> = assignments.collect();
        if assignments.is_empty() {
            return;
        }
        if let [(variable, _)] = assignments.as_slice()
            && select.items.iter().any(is_aggregate)
        {
            let counted = self.select(select).and_then(|set| set.rows.concat().pop());
            self.variables
                .set(variable, counted.unwrap_or(Value::Unknown));
            return;
        }
        if let Some(row) = self.first_row(select, order, &assignments) {
            for ((variable, _), value) in assignments.iter().zip(row) {
                self.variables.set(variable, value);
            }
            return;
        }
        let mut rows = 0;
        let certain = self.scan(&select.from, &mut |evaluator| {
            rows += 1;
            for (variable, value) in &assignments {
                let value = evaluator.value(value);
                evaluator.variables.set(variable, value);
            }
        });
        if !certain || (select.top.is_some() && rows > 1) || select.items.iter().any(is_aggregate) {
            // What the text is made of still tells whether it could change a table.
            for (variable, value) in assignments {
                let sketch = self.value(value).sketch() + super::GAP;
                self.variables.set(variable, Value::from_sketch(sketch));
            }
        }
    }

    /// What `SELECT TOP 1 … ORDER BY` assigns, if one row comes first by a number. Scripts find the
    /// next free key so.
    fn first_row(
        &mut self,
        select: &Select,
        order: &[(Expr, bool)],
        assignments: &[(&str, &Expr)],
    ) -> Option<Vec<Value>> {
        let is_plain = select.top == Some(Top::OneRow) && !select.items.iter().any(is_aggregate);
        // A number there is a position in the select list.
        let (key, descends) = order
            .first()
            .filter(|(key, _)| is_plain && key.column_name().is_some())?;
        let mut rows = Vec::new();
        let certain = self.scan(&select.from, &mut |evaluator| {
            let values: Vec<_> = assignments
                .iter()
                .map(|(_, v)| evaluator.value(v))
                .collect();
            rows.push(match evaluator.value(key) {
                Value::Known(Literal::Number(key)) => Some((key, values)),
                _ => None,
            });
        });
        let mut rows: Vec<_> = rows.into_iter().collect::<Option<_>>()?;
        rows.sort_by(|a, b| {
            if *descends {
                a.0.cmp(&b.0)
            } else {
                b.0.cmp(&a.0)
            }
        });
        let (key, values) = rows.pop()?;
        (certain && rows.last().is_none_or(|next| next.0 != key)).then_some(values)
    }

    /// `SELECT COUNT(*)`, or a count of something that is known in each row and never repeats.
    fn count(&mut self, select: &Select) -> Option<Value> {
        let [item] = select.items.as_slice() else {
            return None;
        };
        let (name, arguments) = selected(item)?.as_builtin()?;
        let counted = match arguments {
            _ if !name.starts_with("COUNT") || select.grouped => return None,
            [] | [Expr::Number(_)] => None,
            other => other.first(),
        };
        let mut rows = 0_u64;
        let mut seen = FxHashSet::default();
        let certain = self.scan(&select.from, &mut |evaluator| {
            rows += 1;
            if let Some(Value::Known(value)) = counted.map(|expr| evaluator.value(expr)) {
                seen.insert(value.to_string().to_lowercase());
            }
        });
        (certain && (counted.is_none() || seen.len() as u64 == rows)).then(|| Value::number(rows))
    }

    fn select(&mut self, select: &Select) -> Option<RowSet> {
        if select.items.iter().any(is_aggregate) {
            let name = match &select.items[0] {
                SelectItem::Value(_, alias) => alias.clone(),
                _ => None,
            };
            return Some(RowSet {
                names: vec![name.unwrap_or_default()],
                rows: vec![vec![self.count(select)?]],
            });
        }
        let mut set = RowSet::default();
        let certain = self.scan(&select.from, &mut |evaluator| {
            let (names, row) = evaluator.project(select).into_iter().unzip();
            set.names = names;
            set.rows.push(row);
        });
        (certain && !(select.top.is_some() && set.rows.len() > 1)).then_some(set)
    }

    fn project(&mut self, select: &Select) -> Vec<(String, Value)> {
        let mut cells = Vec::new();
        for item in &select.items {
            match item {
                SelectItem::Star(qualifiers) => {
                    let own = &self.bound[self.bound.len() - select.from.items.len()..];
                    let wanted = own
                        .iter()
                        .filter(|(alias, _)| answers_to(alias, qualifiers));
                    cells.extend(wanted.flat_map(|(_, row)| row.cells()));
                }
                SelectItem::Value(expr, alias) => {
                    let name = alias.as_ref().or(expr.column_name()).cloned();
                    cells.push((name.unwrap_or_default(), self.value(expr)));
                }
                SelectItem::Assign(..) => {}
            }
        }
        self.rows_left = self.rows_left.saturating_sub(cells.len());
        cells
    }

    /// Visits each combination of rows that certainly matches. Returns whether no other might.
    fn scan(&mut self, from: &FromClause, visit: &mut dyn FnMut(&mut Self)) -> bool {
        let simple = self.bound.len() + from.items.len() <= MAX_NESTING
            && !from.items.iter().any(|item| item.optional);
        // A scan costs a row even if it finds none, or nested ones could double at each level.
        simple && self.take_row() && self.join(from.items.iter().collect(), &from.conditions, visit)
    }

    /// False once the statement has looked at all the rows that it may.
    fn take_row(&mut self) -> bool {
        let allowed = self.rows_left > 0;
        self.rows_left -= usize::from(allowed);
        allowed
    }

    fn join(
        &mut self,
        mut rest: Vec<&FromItem>,
        conditions: &[Expr],
        visit: &mut dyn FnMut(&mut Self),
    ) -> bool {
        if rest.is_empty() {
            let holds = self.all(conditions).holds();
            if holds == Some(true) {
                visit(self);
            }
            return holds.is_some();
        }
        let item = rest.remove(self.best_start(&rest, conditions).unwrap_or(0));
        let Some(rows) = self.relation(item, conditions) else {
            return false;
        };
        let mut certain = true;
        for row in rows {
            if !self.take_row() {
                return false;
            }
            certain &= self.with_row(item.exposed_name(), row, |evaluator| {
                // Columns of the tables still to come are unknown, so this prunes only what must fail.
                let hopeless = !rest.is_empty() && evaluator.all(conditions).holds() == Some(false);
                hopeless || evaluator.join(rest.clone(), conditions, visit)
            });
        }
        certain
    }

    /// The first view whose rows can be looked up. Only a join of system views is reordered, since
    /// the order of other tables is that of their columns under `*`.
    fn best_start(&mut self, items: &[&FromItem], conditions: &[Expr]) -> Option<usize> {
        let view = |item: &&FromItem| match &item.relation {
            Relation::Table(name) if items.len() > 1 => SystemView::named(name),
            _ => None,
        };
        let views: Vec<SystemView> = items.iter().map(view).collect::<Option<_>>()?;
        (items.iter().zip(views)).position(|(item, view)| {
            self.located(view, item.exposed_name(), conditions)
                .is_some()
        })
    }

    pub fn with_row<T>(
        &mut self,
        alias: &str,
        row: Row<'a>,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.bind(alias, row);
        let result = action(self);
        self.unbind();
        result
    }

    pub fn bind(&mut self, alias: &str, row: Row<'a>) {
        self.bound.push((alias.to_owned(), row));
    }

    pub fn unbind(&mut self) {
        self.bound.pop();
    }

    pub fn relation(&mut self, item: &FromItem, conditions: &[Expr]) -> Option<Vec<Row<'a>>> {
        let set = match &item.relation {
            Relation::Table(name) => return self.named(name, item.exposed_name(), conditions),
            Relation::Query(query) => self.query(query)?,
            Relation::Values(values) => self.values(values)?,
            Relation::Function(name, arguments, _)
                if same_name(&name.name, "fn_listextendedproperty") =>
            {
                let arguments: Vec<Value> = arguments.iter().map(|a| self.value(a)).collect();
                let entries = super::system_views::listed_properties(self.catalog, &arguments)?;
                return Some(entries.into_iter().map(Row::System).collect());
            }
            _ => return None,
        };
        Some(derived_rows(Rc::new(renamed(set, &item.columns))))
    }

    pub fn values(&mut self, values: &Values) -> Option<RowSet> {
        let rows = values
            .rows
            .iter()
            .map(|row| row.iter().map(|cell| self.value(cell)).collect());
        let set = RowSet {
            names: Vec::new(),
            rows: rows.collect(),
        };
        (!values.truncated).then_some(set)
    }

    fn named(&mut self, name: &Name, alias: &str, conditions: &[Expr]) -> Option<Vec<Row<'a>>> {
        if let Some((_, set)) = self
            .ctes
            .iter()
            .rfind(|(cte, _)| same_name(cte, &name.name))
        {
            return set.clone().map(derived_rows);
        }
        if name.database.is_some() {
            return None;
        }
        if let Some(view) = SystemView::named(name) {
            let located = self.located(view, alias, conditions);
            let entries = view.entries(self.catalog, located.as_ref())?;
            return Some(entries.into_iter().map(Row::System).collect());
        }
        let object = self.catalog.get(&name.object());
        let bare = Table {
            name: name.object(),
            ..Table::default()
        };
        // No migration has been applied to the empty database that we start from.
        if is_bookkeeping(object.map_or(&bare, |object| &object.table)) {
            return Some(Vec::new());
        }
        if !conditions.is_empty() {
            object?.rows.was_searched.set(true);
        }
        let rows = object?.rows.known.as_ref()?.iter();
        rows.map(|row| Some(Row::Stored(&object?.table, row)))
            .collect()
    }

    /// An id or a name that the conditions require of the view's rows. It saves a full scan.
    fn located(&mut self, view: SystemView, alias: &str, conditions: &[Expr]) -> Option<Value> {
        let conjuncts = conditions.iter().flat_map(Expr::conjuncts);
        let equalities: Vec<_> = conjuncts.filter_map(Expr::membership).collect();
        view.locating_fields().iter().find_map(|field| {
            equalities.iter().find_map(|equality| {
                let other = match *equality {
                    (own, [other]) | (other, [own]) if is_field(own, alias, field) => other,
                    _ => return None,
                };
                // A subquery here would be run again for each level that it is nested.
                let value = (!matches!(other, Expr::Subquery(_))).then(|| self.value(other))?;
                matches!(value, Value::Known(_) | Value::Null).then_some(value)
            })
        })
    }

    pub(super) fn column(&self, parts: &[String]) -> Value {
        let found = parts.split_last().and_then(|(name, qualifiers)| {
            let mut rows = self
                .bound
                .iter()
                .rev()
                .filter(|(alias, _)| answers_to(alias, qualifiers));
            rows.find_map(|(_, row)| match row {
                Row::System(entry) => entry.field(self.catalog, &name.to_lowercase()),
                Row::Stored(table, cells) => cells.get(table.column_position(name)?).cloned(),
                Row::Derived(set, at) => {
                    let position = set.names.iter().position(|own| same_name(own, name))?;
                    set.rows[*at].get(position).cloned()
                }
            })
        });
        found.unwrap_or(Value::Unknown)
    }
}

impl Row<'_> {
    fn cells(&self) -> Vec<(String, Value)> {
        match self {
            Self::System(_) => Vec::new(),
            Self::Stored(table, cells) => table
                .columns
                .iter()
                .map(|c| c.name.clone())
                .zip(cells.to_vec())
                .collect(),
            Self::Derived(set, at) => set
                .names
                .iter()
                .cloned()
                .zip(set.rows[*at].clone())
                .collect(),
        }
    }
}

/// `OBJECT_NAME(field)` counts too, since an object is found by its name as by its id.
fn is_field(expr: &Expr, alias: &str, field: &str) -> bool {
    match expr {
        Expr::Column(parts) => parts.split_last().is_some_and(|(name, qualifiers)| {
            same_name(name, field) && answers_to(alias, qualifiers)
        }),
        _ => matches!(expr.as_builtin(), Some((function, [id]))
            if function == "OBJECT_NAME" && is_field(id, alias, field)),
    }
}

fn answers_to(alias: &str, qualifiers: &[String]) -> bool {
    qualifiers
        .last()
        .is_none_or(|qualifier| same_name(qualifier, alias))
}

fn renamed(mut set: RowSet, names: &[String]) -> RowSet {
    if !names.is_empty() {
        set.names = names.to_vec();
    }
    set
}

fn derived_rows<'a>(set: Rc<RowSet>) -> Vec<Row<'a>> {
    (0..set.rows.len())
        .map(|at| Row::Derived(set.clone(), at))
        .collect()
}

fn selected(item: &SelectItem) -> Option<&Expr> {
    match item {
        SelectItem::Value(expr, _) | SelectItem::Assign(_, expr) => Some(expr),
        SelectItem::Star(_) => None,
    }
}

fn is_aggregate(item: &SelectItem) -> bool {
    fn aggregates(expr: &Expr) -> bool {
        expr.as_builtin()
            .is_some_and(|(name, _)| AGGREGATES.contains(&name.as_str()))
            || expr.children().into_iter().any(aggregates)
    }
    selected(item).is_some_and(aggregates)
}
