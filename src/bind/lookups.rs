//! A lookup table's rows never choose a list, but they check it.

use std::collections::BTreeSet;

use crate::csharp::{CodeList, Index, StoredForm};
use crate::model::{
    Binding, BoundValue, Claim, Column, ColumnName, Literal, Outcome, Rank, Reason, Schema,
    Storage, Table, TypeFamily, words,
};

/// The rows behind a key, or behind a column that refers to one.
pub struct Rows<'a> {
    table: &'a Table,
    key: usize,
}

#[derive(PartialEq)]
pub enum Fit {
    Unknown,
    /// Every row is a member.
    Whole,
    /// Some rows are not.
    Part,
    /// The rows that are not members belong to other lists.
    OneOfSeveral,
    Refuted,
}

impl<'a> Rows<'a> {
    pub fn behind(column: &ColumnName, schema: &'a Schema) -> Option<Self> {
        let own = schema.table(&column.table)?;
        let (table, key) = match own.key_from(&column.column) {
            Some(key) => (
                schema.table(&key.referenced_table)?,
                key.referenced_columns.first()?,
            ),
            None => (
                own,
                own.primary_key
                    .first()
                    .filter(|_| own.is_sole_key(&column.column))?,
            ),
        };
        Self::of(table, key)
    }

    pub fn of(table: &'a Table, key: &str) -> Option<Self> {
        let key = table.column_position(key)?;
        Some(Self { table, key })
    }

    pub fn are_numbered_records(&self) -> bool {
        self.table.columns[self.key].identity && self.table.holds_records()
    }

    /// A second text column may tell several lists apart.
    pub fn may_be_one_list(&self) -> bool {
        let others = self
            .table
            .columns
            .iter()
            .enumerate()
            .filter(|(at, _)| *at != self.key);
        others
            .filter(|(_, column)| column.family() == Some(TypeFamily::Text) && !column.is_audit())
            .count()
            <= 1
    }

    fn keys(&self) -> BTreeSet<&'a Literal> {
        let printed = self
            .table
            .lookup_rows
            .iter()
            .filter(|_| self.table.is_sole_key(&self.table.columns[self.key].name));
        let seeded = self
            .table
            .seeded_rows
            .iter()
            .filter_map(|row| row[self.key].as_ref());
        printed.map(|row| &row.key).chain(seeded).collect()
    }

    pub fn fit(&self, binding: &Binding) -> Fit {
        let keys = self.keys();
        if keys.is_empty()
            || binding.storage == Storage::Unknown
            || binding.list.is_some()
            || binding.flags
        {
            return Fit::Unknown;
        }
        let others = keys.iter().filter(|key| !is_member(key, binding)).count();
        let rowless = binding
            .values
            .iter()
            .filter(|value| !keys.iter().any(|key| key.is_same(&value.stored)))
            .count();
        let mostly_differ = rowless * 2 > binding.values.len() && others * 2 > keys.len();
        if mostly_differ
            || binding
                .values
                .iter()
                .any(|value| self.has_under_another_key(value, binding))
        {
            Fit::Refuted
        } else if others == 0 {
            Fit::Whole
        } else if self.has_several_lists(binding) {
            Fit::OneOfSeveral
        } else {
            Fit::Part
        }
    }

    /// Whether the rows number the member otherwise: the enum has `Paid = 1`, and the row `Paid`
    /// has the key 2.
    fn has_under_another_key(&self, member: &BoundValue, binding: &Binding) -> bool {
        let name = words(&member.name).concat();
        let spells =
            |label: &str| label.len() >= member.name.len() / 2 && words(label).concat() == name;
        let seeded = self.table.seeded_rows.iter().filter(|row| {
            row.iter()
                .flatten()
                .any(|cell| matches!(cell, Literal::Text(text) if spells(text)))
        });
        let printed = self
            .table
            .lookup_rows
            .iter()
            .filter(|row| spells(&row.name))
            .map(|row| &row.key);
        let keys: Vec<_> = seeded
            .filter_map(|row| row[self.key].as_ref())
            .chain(printed)
            .collect();
        matches!(member.stored, Literal::Number(_))
            && !keys.contains(&&member.stored)
            && keys
                .iter()
                .any(|key| is_member(key, binding) || self.keys().contains(&member.stored))
    }

    /// Whether another column has one value on all the members' rows, and others elsewhere.
    fn has_several_lists(&self, binding: &Binding) -> bool {
        let (own, others): (Vec<_>, Vec<_>) = self.table.seeded_rows.iter().partition(|row| {
            row[self.key]
                .as_ref()
                .is_some_and(|key| is_member(key, binding))
        });
        let tells_apart = |(at, column): (usize, &Column)| {
            let group = &own[0][at];
            column.family() != Some(TypeFamily::Bit)
                && group.is_some()
                && own.iter().all(|row| row[at] == *group)
                && others
                    .iter()
                    .all(|row| row[at].is_some() && row[at] != *group)
        };
        own.len() > 1 && self.table.columns.iter().enumerate().any(tells_apart)
    }

    /// Where the keys match the members' `EnumMember` values better than their names.
    pub fn better_form(&self, index: &Index, list: &CodeList) -> Option<StoredForm> {
        let keys = self.keys();
        let names = list.members.iter().map(|member| &index[member.id]);
        let given = names.clone().map(|member| {
            let value = member
                .attribute("EnumMember")
                .and_then(|attribute| index.attribute_text(attribute, None, "Value"));
            Literal::Text(value.unwrap_or_else(|| member.name.to_string()))
        });
        let is_key = |text: &Literal| keys.iter().any(|key| key.is_same(text));
        let by_name = names
            .map(|member| Literal::Text(member.name.to_string()))
            .filter(is_key)
            .count();
        (given.clone().filter(is_key).count() > by_name)
            .then(|| StoredForm::Converted(given.map(Some).collect()))
    }
}

/// Sets aside a claim that the rows refute, and adds the rows that it lacks.
pub fn check(claim: &mut Claim, schema: &Schema) {
    let is_open = claim.rank != Rank::Note && claim.outcome == Outcome::Accepted;
    let Some(rows) = Rows::behind(&claim.column, schema).filter(|_| is_open) else {
        return;
    };
    match rows.fit(&claim.binding) {
        Fit::Refuted => reject(claim, Reason::RowsRefute),
        Fit::OneOfSeveral
            if rows.table.name == claim.column.table
                && rows.table.is_sole_key(&claim.column.column) =>
        {
            reject(claim, Reason::SeveralLists)
        }
        Fit::Part => {
            let others = rows
                .table
                .lookup_rows
                .iter()
                .filter(|row| !is_member(&row.key, &claim.binding));
            claim.binding.other_rows = others.cloned().collect();
            claim.binding.complete = false;
        }
        Fit::Unknown | Fit::Whole | Fit::OneOfSeveral => {}
    }
}

fn reject(claim: &mut Claim, reason: Reason) {
    (claim.outcome, claim.reason) = (Outcome::Rejected(reason.to_string()), Some(reason));
}

fn is_member(key: &Literal, binding: &Binding) -> bool {
    binding
        .values
        .iter()
        .any(|value| key.is_same(&value.stored))
}
