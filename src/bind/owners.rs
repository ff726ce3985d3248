//! A column such as `OwnerId` is a key of whichever table another column of its row names.

use crate::model::{
    Column, EvidenceKind, Join, RowCondition, Schema, Table, singular, word_lists, words,
};

/// Adds the condition to a join that a query makes on such a column: `Notes.OwnerId` joins `Orders`
/// only where `OwnerType` is `Order`. The query's ON need not show that, since its WHERE or its
/// caller may test the kind.
pub fn narrow_joins(schema: &mut Schema) {
    for at in 0..schema.tables.len() {
        let table = &schema.tables[at];
        let conditions = (table.meaning.joins.iter()).map(|join| condition(join, table, schema));
        let conditions = Vec::from_iter(conditions);
        for (join, when) in schema.tables[at].meaning.joins.iter_mut().zip(conditions) {
            join.when = join.when.take().or(when);
        }
    }
}

fn condition(join: &Join, table: &Table, schema: &Schema) -> Option<RowCondition> {
    let is_from_query = matches!(join.evidence.kind, EvidenceKind::Usage | EvidenceKind::Sql);
    let mut open = table
        .columns
        .iter()
        .filter(|column| may_be_any_key(column, table));
    let only = open.next().filter(|_| open.next().is_none())?;
    if !is_from_query || join.key.columns != [&*only.name] {
        return None;
    }
    let noun = |name: &str| singular(&words(name).concat());
    let target = noun(&join.key.referenced_table.name);
    table.columns.iter().find_map(|kind| {
        let values = table.known_values(kind).into_iter();
        let named = Vec::from_iter(values.filter_map(|(stored, name)| Some((stored, noun(name?)))));
        let (stored, _) = named.iter().find(|(_, name)| *name == target)?;
        let names_another = |other: &Table| {
            let other = noun(&other.name.name);
            other != target && named.iter().any(|(_, name)| *name == other)
        };
        schema
            .tables
            .iter()
            .any(names_another)
            .then(|| RowCondition {
                column: kind.name.clone(),
                equals: (*stored).clone(),
            })
    })
}

fn may_be_any_key(column: &Column, table: &Table) -> bool {
    let is_declared = (table.foreign_keys.iter()).any(|key| key.columns.contains(&column.name));
    let any_table = &word_lists().codes.any_table;
    let is_vague =
        matches!(&words(&column.name)[..], [.., noun, id] if id == "id" && any_table.has(noun));
    is_vague && !is_declared && !table.is_sole_key(&column.name)
}
