//! Global query filters, as T-SQL conditions on the filtered table.

use super::mapping::Placed;
use super::translate::{Condition, Mapped, RunsIn, Value, conjuncts};
use crate::csharp::{ExprKind, Index, sole_return};
use crate::model::{Evidence, EvidenceKind, RowFilter, Schema, Table};
use crate::orm::{self, QueryFilter};
use crate::tsql::{quote_name, table_name};

pub fn add_filters(index: &Index, placed: &[Placed<'_>], schema: &mut Schema) {
    for (at, entity) in placed.iter().enumerate() {
        for filter in &entity.entity.filters {
            let evidence = Evidence {
                kind: EvidenceKind::Mapping,
                symbol: index[entity.entity.class].full_name.clone(),
                location: Some(filter.location.clone()),
            };
            let mapped = Mapped {
                index,
                placed,
                schema,
            };
            let own = conditions(mapped, at, filter);
            let mut found = Vec::from_iter(own.iter().map(|sql| (entity.table, sql.clone())));
            for (at, heir) in heirs(index, placed, entity) {
                let direct = conditions(mapped, at, filter);
                let (table, root) = (&schema.tables[heir.table], &schema.tables[entity.table]);
                found.extend(own.iter().map(|sql| match direct == own {
                    true => (heir.table, sql.clone()),
                    false => (
                        heir.table,
                        sql.as_ref().and_then(|sql| through_key(sql, table, root)),
                    ),
                }));
            }
            for (table, sql) in found {
                let filters = &mut schema.tables[table].meaning.filters;
                if !filters.iter().any(|other| other.sql == sql) {
                    let evidence = evidence.clone();
                    filters.push(RowFilter { sql, evidence });
                }
            }
        }
    }
}

/// The other tables that hold a part of the filtered entity's rows: a derived class's, or its own.
fn heirs<'p, 'm>(
    index: &Index,
    placed: &'p [Placed<'m>],
    root: &Placed<'m>,
) -> Vec<(usize, &'p Placed<'m>)> {
    let mut classes = index.derived_types(root.entity.class);
    classes.push(root.entity.class);
    let family = (placed.iter().enumerate())
        .filter(|(_, p)| p.model == root.model && classes.contains(&p.entity.class));
    let (in_root, elsewhere): (Vec<_>, Vec<_>) = family.partition(|(_, p)| p.table == root.table);
    let is_heir = |(_, heir): &(_, &Placed)| {
        heir.entity.filters.is_empty()
            && in_root
                .iter()
                .any(|(_, p)| p.entity.class == heir.entity.class)
    };
    elsewhere.into_iter().filter(is_heir).collect()
}

/// A condition on `root`, for a table whose rows have the same keys.
fn through_key(sql: &str, table: &Table, root: &Table) -> Option<String> {
    let ([own], [key]) = (&table.primary_key[..], &root.primary_key[..]) else {
        return None;
    };
    let (own, key, root) = (quote_name(own), quote_name(key), table_name(root));
    Some(format!("{own} IN (SELECT {key} FROM {root} WHERE {sql})"))
}

/// What can be translated, then `None` if anything is left, as a tenant's id usually is.
fn conditions(
    mapped: Mapped<'_, '_>,
    entity: usize,
    filter: &QueryFilter<'_>,
) -> Vec<Option<String>> {
    let translator = mapped.translator(entity, RunsIn::Filter);
    let parts = match &filter.condition {
        orm::Condition::Lambda(lambda) => match &lambda.kind {
            ExprKind::Lambda(parameters, body)
                if let ([row], Some(condition)) = (&parameters[..], sole_return(body)) =>
            {
                let parts = conjuncts(condition).into_iter();
                parts.map(|part| translator.condition(part, *row)).collect()
            }
            _ => vec![None],
        },
        orm::Condition::Equals(property, value) => {
            let column = translator.mapped(&translator.row(), property);
            vec![column.and_then(|column| column.equals(&Value::Constant(value.clone())))]
        }
        orm::Condition::Unknown => vec![None],
    };
    let known = Condition::all(parts.iter().flatten().cloned());
    let says_nothing = known == Condition::Always(true);
    let translated = translator
        .printer()
        .conjunct(&known)
        .filter(|_| !says_nothing);
    let is_whole = !parts.contains(&None) && (says_nothing || translated.is_some());
    match filter.certain {
        true => (translated.map(Some).into_iter())
            .chain((!is_whole).then_some(None))
            .collect(),
        // The filter may not apply, so the prompt says only that some rows are hidden.
        false => Vec::from_iter(translated.map(|_| None)),
    }
}
