//! The unit of a column that a library or `DATEADD` takes as an amount, or that is written from one.

use std::collections::BTreeMap;

use super::effect::Action;
use super::evidence::{Gathered, UseKind};
use super::value::{Atom, ColumnId, Value};
use crate::model::{Evidence, EvidenceKind, ObjectName, SqlLinks, Table, Unit};
use crate::tsql;

/// A copy of a copy is followed this far.
const MAX_COPIES: usize = 4;

/// One use of a column as an amount.
#[derive(Clone)]
pub struct Measurement {
    pub unit: String,
    /// False if it only suggests the unit, as `AddSeconds(x * 60)` does. It can still contradict
    /// another.
    pub proves: bool,
    pub evidence: Evidence,
}

type Measurements = BTreeMap<ColumnId, Vec<Measurement>>;

/// `declared` has what the columns' value converters show.
pub fn judge(gathered: &Gathered, declared: &[(ColumnId, Measurement)]) -> Vec<(ColumnId, Unit)> {
    let mut all = Measurements::new();
    let found = (declared.iter().cloned().chain(read(gathered)))
        .chain(written(gathered))
        .chain(in_schema(gathered));
    for (column, measurement) in found {
        all.entry(column).or_default().push(measurement);
    }
    let context = gathered.context;
    let can_have_unit = |id: ColumnId| {
        let (table, column) = id.of(context.schema);
        column.is_amount() && !column.identity && table.key_from(&column.name).is_none()
    };
    let agreed = all.iter().filter_map(|(&id, own)| Some((id, agreed(own)?)));
    let mut units: BTreeMap<_, _> = agreed.filter(|(id, _)| can_have_unit(*id)).collect();
    for _ in 0..MAX_COPIES {
        let open = (gathered.uses.keys())
            .filter(|id| !all.contains_key(id) && !units.contains_key(id) && can_have_unit(**id));
        let copies =
            Vec::from_iter(open.filter_map(|&id| Some((id, copied(gathered, id, &units)?))));
        if copies.is_empty() {
            break;
        }
        units.extend(copies);
    }
    units.into_iter().collect()
}

/// The unit that all agree on, if one of them proves it. `seconds` agrees with `seconds since 1970
/// UTC`, and the longer is taken.
fn agreed(measurements: &[Measurement]) -> Option<Unit> {
    let proofs = measurements.iter().filter(|own| own.proves);
    let best = proofs.min_by_key(|own| std::cmp::Reverse(own.unit.len()))?;
    (measurements
        .iter()
        .all(|own| best.unit.starts_with(&own.unit)))
    .then(|| Unit {
        name: best.unit.clone(),
        evidence: vec![best.evidence.clone()],
    })
}

fn read(gathered: &Gathered) -> Vec<(ColumnId, Measurement)> {
    let mut found = Vec::new();
    for effect in &gathered.solution.effects {
        let Action::Measure(unit, proves) = &effect.action else {
            continue;
        };
        let (columns, is_sure) = gathered.columns_read(effect);
        // A column that is only among what a shared member holds shows nothing either way.
        for column in columns.into_iter().filter(|_| is_sure) {
            let measurement = Measurement {
                unit: unit.to_string(),
                proves: *proves && !gathered.context.column(column).holds_any_setting(),
                evidence: gathered.place_of(effect),
            };
            found.push((column, measurement));
        }
    }
    found
}

/// The amounts that are written to columns. They prove no unit if the column is also given other
/// kinds of value.
fn written(gathered: &Gathered) -> Vec<(ColumnId, Measurement)> {
    let mut found = Vec::new();
    for &column in gathered.uses.keys() {
        if !gathered.context.column(column).is_amount() {
            continue;
        }
        let writes = gathered.writes(column);
        let is_alien = |atom: &Atom| match atom {
            Atom::Column(columns) => !columns.contains(&column),
            _ => matches!(atom, Atom::Foreign | Atom::Code(_) | Atom::Unseen(_)),
        };
        let proves = !writes.iter().flat_map(|write| &write.0).any(is_alien)
            && !gathered.context.column(column).holds_any_setting();
        for (atoms, used) in writes {
            for atom in atoms {
                if let Atom::Amount(unit) = atom {
                    let measurement = Measurement {
                        unit: unit.to_string(),
                        proves,
                        evidence: gathered.origin_of(used),
                    };
                    found.push((column, measurement));
                }
            }
        }
    }
    found
}

/// What procedures, triggers, views and computed columns do by themselves.
fn in_schema(gathered: &Gathered) -> Vec<(ColumnId, Measurement)> {
    let (context, schema) = (gathered.context, gathered.context.schema);
    let mut found = Vec::new();
    let mut add = |name: &ObjectName, links: &SqlLinks| {
        for measure in &links.measures {
            let value = Value::union(measure.value.iter().map(|own| context.sql_value(own)));
            for column in gathered.sole_column(value.atoms()).into_iter().flatten() {
                let measurement = Measurement {
                    unit: measure.unit.clone(),
                    proves: measure.proves && !context.column(column).holds_any_setting(),
                    evidence: Evidence {
                        kind: EvidenceKind::Sql,
                        symbol: name.to_string(),
                        location: None,
                    },
                };
                found.push((column, measurement));
            }
        }
    };
    for module in (schema.procedures.iter().chain(&schema.triggers)).chain(&schema.functions) {
        add(&module.name, &module.links);
    }
    for table in &schema.tables {
        for query in queries(table) {
            add(&table.name, &tsql::links(&query, schema, &[]));
        }
    }
    found
}

/// A view's query and each computed column as one, where they have a `DATEADD`.
fn queries(table: &Table) -> Vec<String> {
    let adds = |text: &&str| text.to_ascii_uppercase().contains("DATEADD");
    let of_view = (table.definition.as_deref().filter(adds))
        .and_then(|text| Some(text.split_once("AS ")?.1.to_owned()));
    let computed = (table.columns.iter()).filter_map(|own| own.computed.as_deref().filter(adds));
    let from = || {
        [&table.name.schema, &table.name.name]
            .map(|own| tsql::quote_name(own))
            .join(".")
    };
    (computed.map(|expression| format!("SELECT {expression} FROM {}", from())))
        .chain(of_view)
        .collect()
}

/// The unit of the columns that are all that this one is written from.
fn copied(gathered: &Gathered, column: ColumnId, units: &BTreeMap<ColumnId, Unit>) -> Option<Unit> {
    let mut found: Option<Unit> = None;
    for used in gathered.uses[&column]
        .iter()
        .filter(|used| used.kind == UseKind::Write)
    {
        for atom in &used.atoms {
            let sources = match atom {
                Atom::Column(sources) => sources.iter().filter(|&&source| source != column),
                _ if atom.is_blank() => continue,
                _ => return None,
            };
            for source in sources {
                let name = &units.get(source)?.name;
                let unit = found.get_or_insert_with(|| Unit {
                    name: name.clone(),
                    evidence: vec![gathered.origin_of(used)],
                });
                if unit.name != *name {
                    return None;
                }
            }
        }
    }
    found
}
