//! Follows values through variables and temporary tables, and turns facts into links.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{ColumnName, ParameterLink, ParameterRole, ResultColumn, SqlLinks};
use crate::tsql::resolve::{Fact, Origin, Shape, Value};

/// How many copies a value is followed through.
const MAX_COPIES: usize = 8;

#[derive(Default)]
pub(super) struct Slots<'a> {
    /// Each parameter's name as first written, by lower-case name.
    parameters: FxHashMap<String, String>,
    locals: FxHashSet<String>,
    /// Everything that is put in each slot, constants and the slot itself aside.
    stored: FxHashMap<String, Vec<Origin<'a>>>,
}

#[derive(Clone, PartialEq)]
enum Source {
    Parameter(String),
    Column(ColumnName),
}

impl<'a> Slots<'a> {
    pub fn of_procedure(parameters: &[String]) -> Self {
        Self {
            parameters: parameters
                .iter()
                .map(|name| (name.to_lowercase(), name.clone()))
                .collect(),
            ..Self::default()
        }
    }

    pub fn declare(&mut self, variable: &str) {
        self.locals.insert(variable.to_lowercase());
    }

    pub fn links(mut self, facts: &[Fact<'a>], results: &[Shape<'a>]) -> SqlLinks {
        facts.iter().for_each(|fact| self.note(fact));
        let mut links = SqlLinks::default();
        for fact in facts {
            self.link(fact, &mut links);
        }
        links.parameters.sort();
        links.parameters.dedup();
        links.joins.sort();
        links.joins.dedup();
        links.result_sets = results.iter().map(|shape| self.result_set(shape)).collect();
        links
    }

    fn note(&mut self, fact: &Fact<'a>) {
        let (first, second) = match fact {
            Fact::Stored(place, value) => (std::slice::from_ref(place), &value.origins),
            Fact::Compared(left, right) => (left.origins.as_slice(), &right.origins),
            Fact::Joined(..) => return,
        };
        for origin in first.iter().chain(second) {
            if let Origin::Slot(key, written) = origin
                && !written.is_empty()
                && !self.locals.contains(key)
            {
                self.parameters
                    .entry(key.clone())
                    .or_insert_with(|| written.clone());
            }
        }
        if let Fact::Stored(place @ Origin::Slot(key, _), value) = fact {
            let stored = self.stored.entry(key.clone()).or_default();
            for origin in &value.origins {
                if origin != place && *origin != Origin::Constant && !stored.contains(origin) {
                    stored.push(origin.clone());
                }
            }
        }
    }

    fn link(&self, fact: &Fact<'a>, links: &mut SqlLinks) {
        let mut meet = |parameters: &[Source], columns: &[Source], role| {
            for (parameter, column) in parameters
                .iter()
                .flat_map(|p| columns.iter().map(move |c| (p, c)))
            {
                if let (Source::Parameter(parameter), Source::Column(column)) = (parameter, column)
                {
                    links.parameters.push(ParameterLink {
                        parameter: parameter.clone(),
                        column: column.clone(),
                        role,
                    });
                }
            }
        };
        match fact {
            Fact::Stored(place @ Origin::Column(..), value) => {
                let column = self.source(place, 0);
                meet(
                    &self.sources(value),
                    column.as_slice(),
                    ParameterRole::Written,
                );
            }
            Fact::Stored(place @ Origin::Slot(key, _), value)
                if self.parameters.contains_key(key) =>
            {
                let parameter = self.source(place, 0);
                meet(
                    parameter.as_slice(),
                    &self.sources(value),
                    ParameterRole::Read,
                );
            }
            Fact::Stored(..) => {}
            Fact::Compared(left, right) => {
                let (left, right) = (self.sources(left), self.sources(right));
                meet(&left, &right, ParameterRole::Compared);
                meet(&right, &left, ParameterRole::Compared);
            }
            Fact::Joined(a, b) => {
                if let (Some(a), Some(b)) = (column_of(a), column_of(b))
                    && a.table != b.table
                {
                    links.joins.push(if a < b { (a, b) } else { (b, a) });
                }
            }
        }
    }

    fn sources(&self, value: &Value) -> Vec<Source> {
        value
            .origins
            .iter()
            .filter_map(|origin| self.source(origin, 0))
            .collect()
    }

    /// A parameter stays itself unless something other than a column is put in it. Any other slot
    /// is a copy of the one thing that is put in it.
    fn source(&self, origin: &Origin, copies: usize) -> Option<Source> {
        let Origin::Slot(key, _) = origin else {
            return column_of(origin).map(Source::Column);
        };
        let stored = self.stored.get(key).map_or(&[][..], Vec::as_slice);
        if let Some(name) = self.parameters.get(key) {
            let plain = stored.iter().all(|origin| self.is_column(origin));
            return plain.then(|| Source::Parameter(name.clone()));
        }
        match stored {
            [only] if copies < MAX_COPIES => self.source(only, copies + 1),
            _ => None,
        }
    }

    fn is_column<'o>(&'o self, mut origin: &'o Origin<'o>) -> bool {
        for _ in 0..MAX_COPIES {
            match origin {
                Origin::Slot(key, _) if !self.parameters.contains_key(key) => {
                    match self.stored.get(key).map(Vec::as_slice) {
                        Some([only]) => origin = only,
                        _ => return false,
                    }
                }
                _ => break,
            }
        }
        matches!(origin, Origin::Column(..))
    }

    fn result_set(&self, shape: &Shape) -> Vec<ResultColumn> {
        let column = |(name, value): &(String, Value)| ResultColumn {
            name: name.clone(),
            source: match value.origin().and_then(|origin| self.source(origin, 0)) {
                Some(Source::Column(column)) => Some(column),
                _ => None,
            },
        };
        shape.leading().iter().map(column).collect()
    }
}

fn column_of(origin: &Origin) -> Option<ColumnName> {
    match origin {
        Origin::Column(table, column) => Some(table.name.column(&column.name)),
        _ => None,
    }
}
