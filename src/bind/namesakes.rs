//! Enum members of a table's class that no ORM maps, beside a column of their name.
//!
//! `OrderInfo.Status` and `Orders.StatusId` make a lead. Names alone never make a claim.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::mapping::Placed;
use crate::csharp::{CodeListKind, Index, TypeId, TypeKind};
use crate::model::{Lead, Schema, Table, TableKind, essence, nouns, word_lists};
use crate::orm::instance_members;

pub fn leads(index: &Index, placed: &[Placed<'_>], schema: &Schema) -> Vec<Lead> {
    let mapped = placed
        .iter()
        .map(|placed| (placed.table, placed.entity.class));
    let pairs: BTreeSet<_> = mapped.chain(named_for_tables(index, schema)).collect();
    (pairs.into_iter())
        .flat_map(|(table, class)| of_class(index, &schema.tables[table], class))
        .collect()
}

/// Each table's position, with a class that has its name.
fn named_for_tables(index: &Index, schema: &Schema) -> Vec<(usize, TypeId)> {
    let mut tables = FxHashMap::<Vec<String>, Vec<usize>>::default();
    for (at, table) in schema.tables.iter().enumerate() {
        if table.kind == TableKind::Table {
            tables.entry(table.nouns()).or_default().push(at);
        }
    }
    let mut pairs = Vec::new();
    for class in index
        .types()
        .filter(|ty| matches!(ty.kind, TypeKind::Class | TypeKind::Struct))
    {
        let mut name = nouns(&class.name);
        if !tables.contains_key(&name) {
            name.pop_if(|last| word_lists().names.row_classes.has(last));
        }
        pairs.extend(
            tables
                .get(&name)
                .into_iter()
                .flatten()
                .map(|&at| (at, class.id)),
        );
    }
    pairs
}

fn of_class(index: &Index, table: &Table, class: TypeId) -> Vec<Lead> {
    let mut leads = Vec::new();
    for (member, ty) in instance_members(index, class) {
        let list = ty
            .without_nullable()
            .declared()
            .and_then(|ty| index.code_list(ty));
        let Some(list) = list.filter(|list| list.kind != CodeListKind::Constants) else {
            continue;
        };
        let name = essence(&member.name);
        // Beside `Gateway`, a `GatewayId` is something else.
        let exact = table.column(&member.name);
        let columns = exact
            .map_or(&table.columns[..], std::slice::from_ref)
            .iter();
        let namesakes = columns.filter(|c| c.can_hold_codes() && essence(&c.name) == name);
        leads.extend(namesakes.map(|column| Lead {
            list: index[list.ty].full_name.clone(),
            tables: vec![table.name.clone()],
            column: Some(table.name.column(&column.name)),
            symbol: index.symbol(member.id),
            location: Some(index.location(member.site)),
        }));
    }
    leads
}
