//! Which keys a column's values are taken from.

use std::ptr;

use super::objects::{base, place};
use crate::model::{ForeignKey, Model, RowCondition, Table};
use crate::tsql::Place;

/// A chain of keys is followed no further than this.
const MAX_TARGETS: usize = 32;

/// The column of the referenced table that goes with this one.
pub fn target<'m>(model: &'m Model, key: &ForeignKey, column: &str) -> Option<Place<'m>> {
    let at = key.columns.iter().position(|own| own == column)?;
    let name = key.referenced_table.column(key.referenced_columns.get(at)?);
    Some(base(model, place(model, &name)?))
}

/// The columns given, those that they refer to in every row, and so on from there.
pub fn reach<'m>(model: &'m Model, start: &[Place<'m>]) -> Vec<Place<'m>> {
    let mut reached = start.to_vec();
    let mut next = 0;
    while let Some(&own) = reached.get(next).filter(|_| next < MAX_TARGETS) {
        for target in own
            .table
            .links()
            .filter_map(|key| target(model, key, &own.column.name))
        {
            if !reached.contains(&target) {
                reached.push(target);
            }
        }
        next += 1;
    }
    reached
}

/// The columns that this one refers to in some rows only, each with the condition.
pub fn conditional<'m>(model: &'m Model, own: Place<'m>) -> Vec<(&'m RowCondition, Place<'m>)> {
    let joins = own.table.meaning.joins.iter();
    let joins = joins.filter_map(|join| {
        Some((
            join.when.as_ref()?,
            target(model, &join.key, &own.column.name)?,
        ))
    });
    joins.collect()
}

pub fn refers(own: Place) -> bool {
    (own.table.links()).any(|key| key.columns.contains(&own.column.name))
}

/// The primary key and the unique ones.
pub fn unique_keys(table: &Table) -> impl Iterator<Item = &Vec<String>> {
    let keys = [&table.primary_key].into_iter().chain(&table.unique_keys);
    keys.filter(|key| !key.is_empty())
}

/// The links from one table to another.
pub fn between<'m>(from: &'m Table, to: &Table) -> impl Iterator<Item = &'m ForeignKey> {
    from.links().filter(|key| key.referenced_table == to.name)
}

pub fn is_same_table(a: Place, b: Place) -> bool {
    ptr::eq(a.table, b.table)
}
