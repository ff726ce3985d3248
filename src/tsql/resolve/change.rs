//! Which value goes into which column in INSERT, UPDATE and MERGE.

use super::scope::Bound;
use super::{Fact, Origin, Resolver, Shape, Value};
use crate::tsql::Name;
use crate::tsql::ast::{Action, Change, Expr, Inserted, Output, When};

impl<'a> Resolver<'a> {
    /// Returns the rows that an OUTPUT clause gives the caller.
    pub fn change(&mut self, change: &Change) -> Option<Shape<'a>> {
        self.define_ctes(&change.ctes);
        self.enter(&change.from);
        let inserts = matches!(change.actions[..], [(When::Always, Action::Insert(..))]);
        let target = match inserts {
            true => self.unlisted(&change.target),
            false => self.target(&change.target),
        };
        self.conditions(&change.from);
        for (when, action) in &change.actions {
            for extra in when.condition() {
                self.value(extra);
            }
            self.action(action, &target);
        }
        for alias in ["inserted", "deleted"] {
            let alias = Some(alias.to_owned());
            self.bring(Bound {
                alias,
                ..target.clone()
            });
        }
        let outputs = change
            .outputs
            .iter()
            .filter_map(|output| self.output(output));
        let returned = outputs.last();
        self.scopes.clear();
        self.ctes.clear();
        returned
    }

    /// The target is an alias or a table of the FROM clause, or else it joins that clause.
    fn target(&mut self, name: &Name) -> Bound<'a> {
        let qualifiers: Vec<String> = name.schema.iter().chain([&name.name]).cloned().collect();
        let scope = self.scopes.iter().flatten();
        let by_alias = scope.clone().find(|bound| bound.answers_to(&qualifiers));
        let by_table = || {
            scope
                .clone()
                .find(|bound| bound.name.object().matches(&name.object()))
        };
        by_alias.or_else(by_table).cloned().unwrap_or_else(|| {
            let target = self.unlisted(name);
            self.bring(target.clone());
            target
        })
    }

    fn unlisted(&self, name: &Name) -> Bound<'a> {
        Bound {
            name: name.clone(),
            alias: None,
            columns: self.named_columns(name),
            optional: false,
        }
    }

    fn action(&mut self, action: &Action, target: &Bound<'a>) {
        match action {
            Action::Insert(columns, inserted) => {
                let shape = match inserted {
                    Inserted::Values(values) => self.inserted_rows(&values.rows, target),
                    Inserted::Query(query) => self.query(query),
                    Inserted::Unknown => Shape::unknown(),
                };
                self.insert(target, columns, &shape);
            }
            Action::Update(assignments) => {
                for (assigned, value) in assignments {
                    let place = match assigned {
                        Expr::Column(parts) => parts.last().and_then(|name| target.field(name)),
                        variable => Some(self.value(variable)),
                    };
                    let value = self.value(value);
                    self.store(place, value);
                }
            }
            Action::Delete | Action::Truncate => {}
        }
    }

    /// The VALUES of a MERGE see its source but not its target, so shared names are not ambiguous.
    fn inserted_rows(&mut self, rows: &[Vec<Expr>], target: &Bound<'a>) -> Shape<'a> {
        let scope = self.scopes.last().into_iter().flatten();
        let sources = scope.filter(|b| b.name != target.name || b.alias != target.alias);
        self.scopes.push(sources.cloned().collect());
        let shape = self.rows(rows);
        self.scopes.pop();
        shape
    }

    fn insert(&mut self, target: &Bound<'a>, columns: &[String], source: &Shape<'a>) {
        let places: Vec<Option<Value>> = match columns.is_empty() {
            true => {
                let values = target.shape().fields.into_iter().map(|(_, value)| value);
                values.filter(is_insertable).map(Some).collect()
            }
            false => columns.iter().map(|name| target.field(name)).collect(),
        };
        // Lists of different lengths mean that a part of the text is missing.
        let aligned = source.gap.is_none() && source.fields.len() == places.len();
        for (at, place) in places.into_iter().enumerate() {
            let value = source.fields.get(at).filter(|_| aligned);
            self.store(
                place,
                value.map_or_else(Value::computed, |(_, value)| value.clone()),
            );
        }
    }

    fn store(&mut self, place: Option<Value<'a>>, value: Value<'a>) {
        if let Some(origin) = place.as_ref().and_then(Value::origin) {
            self.facts.push(Fact::Stored(origin.clone(), value));
        }
    }

    fn output(&mut self, output: &Output) -> Option<Shape<'a>> {
        let shape = self.items(&output.items);
        let Some((table, columns)) = &output.into else {
            return Some(shape);
        };
        self.insert(&self.unlisted(table), columns, &shape);
        None
    }
}

fn is_insertable(value: &Value) -> bool {
    match value.origin() {
        Some(Origin::Column(_, column)) => !column.identity && column.computed.is_none(),
        origin => origin != Some(&Origin::Generated),
    }
}
