//! What the code's comments and attributes say of tables, columns and enums.

mod wording;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::captions::{caption_of_column, caption_of_table};
use super::mapping::Placed;
use crate::csharp::{Index, Member, MemberId, Type, TypeId};
use crate::model::{Binding, Schema, Table, simple_name};
use crate::orm::instance_members;
pub use wording::{Siblings, adds_content, split_sentence};
use wording::{combined, informative};

/// Describes each table by its class and each column by its member. The first that has something
/// to say is taken.
pub fn describe(index: &Index, placed: &[Placed], schema: &mut Schema) {
    describe_tables(index, placed, schema);
    describe_columns(index, placed, schema);
    mark_obsolete(index, placed, schema);
}

fn describe_tables(index: &Index, placed: &[Placed], schema: &mut Schema) {
    let principals = || placed.iter().filter(|placed| !placed.entity.shares_table);
    let classes = principals().map(|placed| &index[placed.entity.class]);
    let siblings = Siblings::new(
        "",
        classes.map(|c| (c.name.as_str(), class_summary(index, c.id))),
    );
    for Placed { entity, table, .. } in principals() {
        let class = &index[entity.class];
        let table = &mut schema.tables[*table];
        let summary =
            class_summary(index, class.id).filter(|text| !siblings.is_pasted(&class.name, text));
        let texts = [
            entity.comment.clone(),
            summary,
            (caption_of_table(index, class.id).description).and_then(|text| text.neutral()),
        ];
        let description = &mut table.meaning.descriptions.from_code;
        *description = description
            .take()
            .or_else(|| combined(texts, &table.name.name));
    }
}

/// A persistence model often derives from a documented domain class of the same name.
fn class_summary(index: &Index, class: TypeId) -> Option<String> {
    let ancestry = index.ancestry(&index[class].own_type());
    let mut classes = ancestry
        .iter()
        .filter_map(Type::declared)
        .filter(|&id| index[id].name == index[class].name);
    classes.find_map(|id| index.type_summary(id))
}

fn describe_columns(index: &Index, placed: &[Placed], schema: &mut Schema) {
    let mapped = placed.iter().map(|placed| {
        let columns = placed.columns.iter().map(|&(property, column)| Mapped {
            column,
            name: &property.name,
            member: property.member,
            comment: &property.comment,
        });
        (placed.entity.class, placed.table, Vec::from_iter(columns))
    });
    let described: Vec<_> = (Vec::from_iter(mapped).into_par_iter())
        .map(|(class, table, columns)| {
            (
                table,
                descriptions(index, class, &schema.tables[table], &columns),
            )
        })
        .collect();
    for (table, texts) in described {
        for (column, text) in texts {
            let column = &mut schema.tables[table].columns[column];
            column.meaning.descriptions.from_code.get_or_insert(text);
        }
    }
}

/// What describing a column needs of its property, and threads can share.
struct Mapped<'a> {
    column: usize,
    name: &'a str,
    member: Option<MemberId>,
    comment: &'a Option<String>,
}

/// Each with its column's position.
fn descriptions(
    index: &Index,
    class: TypeId,
    table: &Table,
    columns: &[Mapped],
) -> Vec<(usize, String)> {
    let members = instance_members(index, class);
    let members = members
        .iter()
        .map(|(member, _)| (member.name.as_str(), index.member_summary(member.id)));
    let siblings = Siblings::new(&index[class].name, members);
    let describe = |mapped: &Mapped| {
        let summary = (mapped
            .member
            .and_then(|member| index.member_summary(member)))
        .filter(|text| !siblings.is_pasted(mapped.name, text));
        let stated = (mapped.member)
            .and_then(|id| caption_of_column(index, class, id).description?.neutral());
        let names = format!("{} {}", table.name.name, table.columns[mapped.column].name);
        Some((
            mapped.column,
            combined([mapped.comment.clone(), summary, stated], &names)?,
        ))
    };
    columns.iter().filter_map(describe).collect()
}

/// A column is obsolete when every member that maps to it is.
fn mark_obsolete(index: &Index, placed: &[Placed], schema: &mut Schema) {
    let message = |member: &Member| {
        let attribute = member.attribute("Obsolete")?;
        Some(
            index
                .attribute_text(attribute, Some(0), "message")
                .unwrap_or_default(),
        )
    };
    let mut messages: FxHashMap<(usize, usize), Option<String>> = FxHashMap::default();
    for placed in placed {
        for (property, column) in &placed.columns {
            let own = property.member.and_then(|member| message(&index[member]));
            let all = messages
                .entry((placed.table, *column))
                .or_insert(own.clone());
            *all = own.and(all.take());
        }
    }
    for ((table, column), message) in messages {
        schema.tables[table].columns[column].meaning.obsolete = message;
    }
}

/// Leaves an enum and its members only the descriptions that are worth their tokens.
///
/// The column plays no part, so that an enum reads the same wherever it is printed.
pub fn filtered(mut binding: Binding) -> Binding {
    let name = simple_name(&binding.id);
    binding.description = binding
        .description
        .and_then(|text| informative(&text, name));
    if binding
        .values
        .iter()
        .any(|value| value.description.is_some())
    {
        let all = binding.values.iter();
        let siblings = Siblings::new(name, all.map(|v| (v.name.as_str(), v.description.clone())));
        for value in &mut binding.values {
            let own = value.description.take();
            let own = own.filter(|text| !siblings.is_pasted(&value.name, text));
            value.description =
                own.and_then(|text| informative(&text, &format!("{name} {}", value.name)));
        }
    }
    binding
}
