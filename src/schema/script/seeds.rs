//! Follows the rows that a script puts in small tables. A change that cannot be followed makes a
//! table's rows unknown until it is emptied.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::evaluate::{Evaluator, Row, Variables};
use crate::model::{Location, MAX_SEEDED_ROWS, ObjectName, Table, same_name};
use crate::schema::catalog::{Catalog, Object, Rows, Value};
use crate::tsql::ast::{Action, Change, FromItem, Inserted, ObjectKind, When};
use crate::tsql::{Name, Parser, query_columns};

/// `certain` is false under a condition that could not be decided.
pub fn apply(
    change: &Change,
    certain: bool,
    place: Location,
    catalog: &mut Catalog,
    variables: &mut Variables,
) {
    for (table, _) in change.outputs.iter().flat_map(|output| &output.into) {
        forget(catalog, &table.object());
    }
    let (name, alias) = target(change);
    let Some(object) = catalog.get(&name).filter(|_| {
        !change
            .ctes
            .iter()
            .any(|cte| same_name(&cte.name, &name.name))
    }) else {
        // A change through a common table expression reaches a table that it selects from.
        let sources = change
            .ctes
            .iter()
            .flat_map(|cte| &cte.query.branches[0].from.items);
        sources
            .filter_map(table_of)
            .for_each(|table| forget(catalog, &table));
        return;
    };
    if object.kind != ObjectKind::Table {
        return forget(catalog, &name);
    }
    let mut edit = Edit {
        evaluator: Evaluator::new(catalog, variables),
        table: &object.table,
        alias,
        appends: false,
        was_searched: &object.rows.was_searched,
        rows: Rows {
            known: Some(Vec::new()),
            origin: object.rows.origin.clone().or(Some(place.clone())),
            was_searched: object.rows.was_searched.clone(),
            ..object.rows
        },
    };
    // Between two scripts the application may add rows, and a restart skips numbers.
    let is_later = object
        .rows
        .origin
        .as_ref()
        .is_some_and(|first| first.file != place.file);
    edit.rows.next_identity.take_if(|_| is_later);
    let followed = edit.run(
        change,
        object.rows.known.as_deref(),
        certain && !change.limited,
    );
    let Edit { rows, appends, .. } = edit;
    let Ok(object) = catalog.get_mut(&name) else {
        return;
    };
    let old = std::mem::replace(&mut object.rows, rows).known;
    let rows = &mut object.rows;
    if let Some(mut all) = old.filter(|_| appends) {
        all.extend(rows.known.take().into_iter().flatten());
        rows.known = Some(all);
    }
    let count = rows.known.as_ref().map_or(0, Vec::len);
    if followed.is_none() || variables.used_guess() || count > MAX_SEEDED_ROWS {
        (rows.known, rows.next_identity) = (None, None);
    }
}

/// A change to a view or a synonym may reach any table behind it.
pub fn forget(catalog: &mut Catalog, changed: &ObjectName) {
    let mut seen = FxHashSet::default();
    let mut pending = vec![changed.clone()];
    while let Some(name) = pending.pop() {
        if let Ok(object) = catalog.get_mut(&name)
            && seen.insert(object.id)
        {
            (object.rows.known, object.rows.next_identity) = (None, None);
            pending.extend(objects_behind(object));
        }
    }
}

fn objects_behind(object: &Object) -> Vec<ObjectName> {
    let names = RefCell::new(Vec::new());
    let note = |name: &Name| {
        // A name with no schema is looked for in the view's own too.
        let schema = name.schema.as_ref().unwrap_or(&object.table.name.schema);
        let meanings = [name.object(), ObjectName::new(schema, &name.name)];
        names.borrow_mut().extend(meanings);
    };
    if object.kind == ObjectKind::Synonym {
        object.target.iter().for_each(note);
    } else if object.kind == ObjectKind::View
        && let Ok((_, query)) = Parser::view(&object.text)
    {
        query_columns(&query, &[], &|name| {
            note(name);
            None
        });
    }
    names.into_inner()
}

/// The table that changes, and the name that conditions know it by.
fn target(change: &Change) -> (ObjectName, &str) {
    let named = change.target.object();
    let mut items = change.from.items.iter();
    let item = items.find(|item| {
        same_name(item.exposed_name(), &named.name) || table_of(item) == Some(named.clone())
    });
    let listed = item.and_then(|item| Some((table_of(item)?, item.exposed_name())));
    listed.unwrap_or((named, &change.target.name))
}

fn table_of(item: &FromItem) -> Option<ObjectName> {
    item.table().map(Name::object)
}

/// Builds a table's new rows from its old ones. Its methods give `None` when they cannot.
struct Edit<'a> {
    evaluator: Evaluator<'a>,
    table: &'a Table,
    alias: &'a str,
    was_searched: &'a Cell<bool>,
    rows: Rows,
    /// `rows` go after the old ones, which spares each INSERT a copy of them.
    appends: bool,
}

impl<'a> Edit<'a> {
    fn run(&mut self, change: &Change, old: Option<&'a [Vec<Value>]>, certain: bool) -> Option<()> {
        let unconditional =
            certain && change.from.conditions.is_empty() && change.from.items.len() <= 1;
        match change.actions.as_slice() {
            [(_, Action::Truncate)] if certain => {
                self.rows.next_identity = Some(self.rows.identity.0);
                (self.rows.origin, self.rows.was_searched) = (None, Cell::default());
                return Some(());
            }
            [(When::Always, Action::Delete)] if unconditional => return Some(()),
            _ => {}
        }
        let old = old?;
        self.evaluator.define_ctes(&change.ctes);
        match change.actions.as_slice() {
            [(When::Always, action @ (Action::Update(_) | Action::Delete))] => {
                let decidable = certain && change.from.items.len() <= 1;
                old.iter().try_for_each(|row| {
                    let holds = self.on(row, |evaluator| {
                        evaluator.all(&change.from.conditions).holds()
                    });
                    self.carry(row, action, holds.filter(|_| decidable))
                })
            }
            _ if !certain => None,
            [(When::Always, Action::Insert(columns, inserted))] => {
                self.appends = true;
                self.insert(columns, inserted)
            }
            _ => self.merge(change, old),
        }
    }

    fn on<T>(&mut self, row: &'a [Value], action: impl FnOnce(&mut Evaluator<'a>) -> T) -> T {
        self.evaluator
            .with_row(self.alias, Row::Stored(self.table, row), action)
    }

    fn push(&mut self, row: Vec<Value>) {
        self.rows.known.get_or_insert_default().push(row);
    }

    /// Takes an old row over, after an UPDATE or DELETE that may or may not apply to it.
    fn carry(&mut self, row: &'a [Value], action: &Action, applies: Option<bool>) -> Option<()> {
        let mut new = row.to_vec();
        match (action, applies) {
            (_, Some(false)) => {}
            (Action::Update(assignments), _) => {
                for (target, value) in assignments {
                    let at = self.table.column_position(target.column_name()?)?;
                    let value =
                        applies.map_or(Value::Unknown, |_| self.on(row, |e| e.value(value)));
                    new[at] = self.stored(at, value);
                }
            }
            _ => return applies.map(drop),
        }
        self.push(new);
        Some(())
    }

    fn insert(&mut self, columns: &[String], inserted: &Inserted) -> Option<()> {
        let set = match inserted {
            Inserted::Values(values) => self.evaluator.values(values)?,
            Inserted::Query(query) => {
                // Which row gets which identity depends on an order that we do not compute.
                let reorders = query.distinct
                    || !query.order.is_empty()
                    || query.branches.iter().any(|b| b.grouped);
                self.rows.next_identity.take_if(|_| reorders);
                self.evaluator.query(query)?
            }
            Inserted::Executed(_) | Inserted::Defaults | Inserted::File => return None,
        };
        let all = &self.table.columns;
        let positions: Vec<usize> = match columns.is_empty() {
            true => (0..all.len())
                .filter(|&at| !all[at].identity && all[at].computed.is_none() && !all[at].hidden)
                .collect(),
            false => columns
                .iter()
                .map(|name| self.table.column_position(name))
                .collect::<Option<_>>()?,
        };
        set.rows.into_iter().try_for_each(|cells| {
            (cells.len() == positions.len()).then(|| self.insert_row(&positions, cells))
        })
    }

    fn insert_row(&mut self, positions: &[usize], cells: Vec<Value>) {
        let mut row = vec![Value::Unknown; self.table.columns.len()];
        for (&at, cell) in positions.iter().zip(cells) {
            row[at] = self.stored(at, cell);
        }
        if let Some(at) = self.table.columns.iter().position(|column| column.identity) {
            // A row that is added only if it is missing gets whichever key is next by then.
            let next = self.rows.next_identity.filter(|_| !self.was_searched.get());
            if !positions.contains(&at) {
                row[at] = next.map_or(Value::Unknown, Value::number);
            }
            let step = Some(self.rows.identity.1).filter(|step| *step > 0);
            let after = row[at]
                .as_number()
                .zip(step)
                .and_then(|(used, step)| used.checked_add(step));
            self.rows.next_identity = next.zip(after).map(|(next, after)| next.max(after));
        }
        self.push(row);
    }

    fn stored(&self, at: usize, value: Value) -> Value {
        match value {
            Value::Known(literal) => self.table.columns[at]
                .stored(literal)
                .map_or(Value::Unknown, Value::Known),
            other => other,
        }
    }

    fn merge(&mut self, change: &Change, old: &'a [Vec<Value>]) -> Option<()> {
        let [_, source] = change.from.items.as_slice() else {
            return None;
        };
        let incoming = self.evaluator.relation(source, &[])?;
        // MERGE adds only what is missing, and in no promised order.
        self.rows.next_identity = None;
        let mut matched = vec![false; old.len()];
        for row in incoming {
            self.evaluator.bind(source.exposed_name(), row);
            self.merge_row(change, old, &mut matched)?;
            self.evaluator.unbind();
        }
        let mut unmatched = old.iter().zip(matched).filter(|(_, matched)| !matched);
        unmatched.try_for_each(|(row, _)| {
            self.first_action(change, row, |when| matches!(when, When::NotInSource(_)))
        })
    }

    fn merge_row(
        &mut self,
        change: &Change,
        old: &'a [Vec<Value>],
        matched: &mut [bool],
    ) -> Option<()> {
        let mut is_new = true;
        for (row, matched) in old.iter().zip(matched) {
            if self.on(row, |evaluator| {
                evaluator.all(&change.from.conditions).holds()
            })? {
                (*matched, is_new) = (true, false);
                self.first_action(change, row, |when| matches!(when, When::Matched(_)))?;
            }
        }
        for (when, action) in change.actions.iter().filter(|_| is_new) {
            if let Action::Insert(columns, inserted) = action
                && self.evaluator.all(when.condition()).holds()?
            {
                self.insert(columns, inserted)?;
            }
        }
        Some(())
    }

    fn first_action(
        &mut self,
        change: &Change,
        row: &'a [Value],
        is_case: fn(&When) -> bool,
    ) -> Option<()> {
        for (when, action) in change.actions.iter().filter(|(when, _)| is_case(when)) {
            let applies = self.on(row, |evaluator| evaluator.all(when.condition()).holds());
            if applies != Some(false) {
                return self.carry(row, action, applies);
            }
        }
        self.push(row.to_vec());
        Some(())
    }
}
