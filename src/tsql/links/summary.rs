//! Turns the facts of one text into its links.

use std::collections::BTreeMap;

use super::slots::{Slots, Sources};
use crate::model::{
    Column, Literal, ResultColumn, SqlJoin, SqlLinks, SqlMeasure, SqlSource, SqlTest, SqlValue,
    SqlWrite, TypeFamily,
};
use crate::tsql::resolve::{Fact, Origin, Place, Resolver, Shape, Value, screened};

/// A parameter that goes to longer text does not tell kinds of rows apart.
const MAX_KIND_CHARS: u32 = 100;

/// The declared default of each parameter that has one.
pub(super) type Defaults = BTreeMap<String, Literal>;

pub(super) fn summarise(resolver: &Resolver, results: &[Shape], defaults: &Defaults) -> SqlLinks {
    let inputs = &resolver.variables.inputs;
    let summary = Summary {
        slots: Slots::solve(inputs, &resolver.facts),
        defaults,
    };
    let mut links = SqlLinks {
        result_sets: results.iter().map(|set| summary.results(set)).collect(),
        tables: resolver.named.iter().map(|t| t.name.clone()).collect(),
        is_whole: resolver.is_whole,
        ..SqlLinks::default()
    };
    let mut outputs: BTreeMap<&String, Sources> = BTreeMap::new();
    for fact in &resolver.facts {
        match fact {
            Fact::Held(slot, value) => {
                if let Some(SqlSource::Parameter(name)) = &inputs[*slot] {
                    let output = outputs.entry(name).or_default();
                    output.extend(summary.sources(value));
                }
            }
            Fact::Written { values, required } => {
                summary.write(values, required, &mut links.writes);
            }
            Fact::Tested {
                subject,
                value,
                unless,
                is_mask,
            } => (links.tests).extend(summary.test(subject, value, unless, *is_mask)),
            Fact::Measured {
                value,
                unit,
                proves,
            } => {
                links.measures.extend(summary.measure(value, unit, *proves));
            }
            Fact::Joined(a, b, when) => links.joins.extend(join(*a, *b, when)),
        }
    }
    let output = |(name, sources): (&String, _)| (name.clone(), screened(sources, name));
    links.outputs = outputs.into_iter().map(output).collect();
    links.settle();
    links
}

struct Summary<'a> {
    slots: Slots,
    defaults: &'a Defaults,
}

impl Summary<'_> {
    fn sources(&self, value: &Value) -> Sources {
        let mut sources = self.slots.sources(value);
        let defaults = sources.iter().filter_map(|source| match source {
            SqlSource::Parameter(name) => self.defaults.get(name).cloned(),
            _ => None,
        });
        let defaults: Vec<_> = defaults.map(SqlSource::Literal).collect();
        sources.extend(defaults);
        sources
    }

    fn results(&self, shape: &Shape) -> Vec<ResultColumn> {
        let column = |(name, value): &(String, Value)| ResultColumn {
            name: name.clone(),
            value: screened(self.sources(value), name),
        };
        shape.leading().iter().map(column).collect()
    }

    fn write(
        &self,
        values: &[(Place, Value)],
        required: &[(Place, Value)],
        writes: &mut Vec<SqlWrite>,
    ) {
        let is_kept = |(place, _): &&(Place, Value)| values.iter().all(|(set, _)| set != place);
        let cells = values.iter().chain(required.iter().filter(is_kept));
        let mut row: Vec<_> = cells
            .filter_map(|(place, value)| self.fixed(place.column, value))
            .collect();
        row.sort();
        row.dedup_by(|a, b| a.0 == b.0);
        for (place, value) in values {
            let (column, value) = (place.name(), stored(self.sources(value), place.column));
            if value.iter().all(|source| source.column() == Some(&column)) {
                continue;
            }
            let has_row = could_hold_codes(place.column)
                && value.iter().any(|s| matches!(s, SqlSource::Parameter(_)));
            let others = row
                .iter()
                .filter(|(name, _)| has_row && *name != column.column);
            let row = others.cloned().collect();
            writes.push(SqlWrite { column, value, row });
        }
    }

    /// Nothing is said of a value that may have been computed, or be anything.
    fn measure(&self, value: &Value, unit: &str, proves: bool) -> Option<SqlMeasure> {
        let mut sources = self.slots.sources(value);
        sources.retain(|source| !matches!(source, SqlSource::Literal(_)));
        let is_opaque = |s: &SqlSource| matches!(s, SqlSource::Computed | SqlSource::Unknown);
        (!sources.is_empty() && !sources.iter().any(is_opaque)).then(|| SqlMeasure {
            value: sources.into_iter().collect(),
            unit: unit.to_owned(),
            proves,
        })
    }

    /// The one literal or parameter that a column of a written row has.
    fn fixed(&self, column: &Column, value: &Value) -> Option<(String, SqlSource)> {
        if !could_hold_codes(column) || matches!(value.origin()?, Origin::Column(_)) {
            return None;
        }
        let is_short = column.family() == Some(TypeFamily::Number)
            || column.max_length().is_some_and(|max| max <= MAX_KIND_CHARS);
        let [source] = stored(self.slots.sources(value), column).try_into().ok()?;
        let is_fixed = match source {
            SqlSource::Literal(_) => true,
            SqlSource::Parameter(_) => is_short,
            _ => false,
        };
        is_fixed.then(|| (column.name.clone(), source))
    }

    /// Nothing is said where either side may have been computed, or be anything.
    fn test(
        &self,
        subject: &Value,
        value: &Value,
        unless: &[Literal],
        is_mask: bool,
    ) -> Option<SqlTest> {
        let subject = self.sources(subject);
        let mut columns = subject.iter().filter_map(SqlSource::column);
        let column = columns.next().filter(|_| columns.next().is_none())?;
        let mut value = self.sources(value);
        // `ISNULL(Kind, -1) = ISNULL(@p, -1)` does not look for -1.
        value.retain(|source| match source {
            SqlSource::Literal(literal) => !subject.contains(source) && !unless.contains(literal),
            other => other.column().is_none(),
        });
        let value = screened(value, &column.column);
        let is_opaque = |s: &SqlSource| matches!(s, SqlSource::Computed | SqlSource::Unknown);
        if value.is_empty() || subject.iter().chain(&value).any(is_opaque) {
            return None;
        }
        let unless = unless.iter().cloned().map(SqlSource::Literal);
        let unless = screened(unless, &column.column).into_iter();
        Some(SqlTest {
            column: column.clone(),
            value,
            unless: unless.filter_map(into_literal).collect(),
            is_mask,
        })
    }
}

fn join(a: Place, b: Place, when: &Option<(Place, Literal)>) -> Option<SqlJoin> {
    let (a, b) = (a.name(), b.name());
    let when = when.as_ref().and_then(|(place, literal)| {
        let constant = stored([SqlSource::Literal(literal.clone())].into(), place.column).pop()?;
        Some((place.name(), into_literal(constant)?))
    });
    let (left, right) = if a < b { (a, b) } else { (b, a) };
    (left.table != right.table).then_some(SqlJoin { left, right, when })
}

/// The sources, with their literals as the column stores them.
fn stored(sources: Sources, column: &Column) -> SqlValue {
    let converted = sources.into_iter().map(|source| match source {
        SqlSource::Literal(literal) => {
            let stored = column.stored(literal);
            stored.map_or(SqlSource::Computed, SqlSource::Literal)
        }
        other => other,
    });
    screened(converted, &column.name)
}

fn could_hold_codes(column: &Column) -> bool {
    column.is_whole_number() || column.family() == Some(TypeFamily::Text)
}

fn into_literal(source: SqlSource) -> Option<Literal> {
    match source {
        SqlSource::Literal(literal) => Some(literal),
        _ => None,
    }
}
