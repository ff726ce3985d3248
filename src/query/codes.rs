//! A column's stored values and their names, in both directions.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::{
    Binding, Column, ListForm, Literal, LookupRow, Model, Storage, Table, same_name,
};

#[derive(Debug, Clone)]
pub struct Codes {
    pub members: Vec<Member>,
    /// The column holds no other value.
    pub complete: bool,
    /// A value is a sum of members.
    pub are_bits: bool,
    pub list: Option<ListForm>,
}

#[derive(Debug, Clone)]
pub struct Member {
    /// A number's digits, or a text without the spaces at its end, which the server ignores.
    pub stored: String,
    pub name: Option<String>,
    pub is_obsolete: bool,
}

pub fn stored_text(literal: &Literal) -> String {
    literal.unquoted().trim_end_matches(' ').to_owned()
}

impl Member {
    fn new(stored: &Literal, name: Option<&String>) -> Self {
        Self {
            stored: stored_text(stored),
            name: name.cloned(),
            is_obsolete: false,
        }
    }

    fn of_row(row: &LookupRow) -> Self {
        Self::new(&row.key, Some(&row.name))
    }

    /// What a caller writes for it.
    pub fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.stored)
    }
}

impl Codes {
    /// What it holds in every row: its own values, or those of the key that it refers to.
    pub fn of_column(model: &Model, table: &Table, column: &Column) -> Option<Self> {
        Self::own(table, column).or_else(|| {
            let key = table.key_from(&column.name)?;
            let referenced = key.referenced_table.column(key.referenced_columns.first()?);
            let (table, column) = model.column(&referenced)?;
            Self::own(table, column).filter(|_| !table.lookup_rows.is_empty())
        })
    }

    fn own(table: &Table, column: &Column) -> Option<Self> {
        let meaning = &column.meaning;
        if let Some(codes) = meaning.binding.as_ref().and_then(Self::of_binding) {
            return Some(codes);
        }
        let (members, complete): (Vec<_>, _) = match &meaning.value_list {
            Some(list) => {
                let values = list.values.iter();
                let members = values.map(|value| Member::new(&value.stored, value.name.as_ref()));
                (members.collect(), list.complete)
            }
            None if table.is_sole_key(&column.name) && !table.lookup_rows.is_empty() => (
                table.lookup_rows.iter().map(Member::of_row).collect(),
                false,
            ),
            None => {
                let allowed = column.allowed_values.iter();
                (
                    allowed.map(|value| Member::new(value, None)).collect(),
                    true,
                )
            }
        };
        (!members.is_empty()).then_some(Self {
            members,
            complete,
            are_bits: false,
            list: None,
        })
    }

    /// `None` when it is not known how the members are stored.
    pub fn of_binding(binding: &Binding) -> Option<Self> {
        let allowed = binding.values.iter().filter(|value| !value.forbidden);
        let mut members = Vec::from_iter(allowed.map(|value| Member {
            is_obsolete: value.obsolete,
            ..Member::new(&value.stored, Some(&value.name))
        }));
        if members.is_empty() {
            return None;
        }
        members.extend(binding.other_rows.iter().map(Member::of_row));
        let are_named_flags = binding.flags && binding.storage == Storage::Name;
        let joined = are_named_flags.then(|| ListForm::Delimited(",".to_owned()));
        Some(Self {
            members,
            complete: binding.complete,
            are_bits: binding.flags && binding.storage == Storage::Value,
            list: binding.list.clone().or(joined),
        })
    }

    /// Each single value that has a name.
    pub fn named(&self) -> BTreeMap<String, String> {
        let stored = self.members.iter().map(|member| &member.stored);
        (stored.filter_map(|stored| Some((stored.clone(), self.member_name(stored)?)))).collect()
    }

    /// What a whole cell means. A part of it that has no name is called unknown.
    pub fn name(&self, stored: &str) -> Option<String> {
        let items = match &self.list {
            None => return self.item_name(stored),
            Some(ListForm::Delimited(separator)) => {
                let separator = Some(separator.trim())
                    .filter(|s| !s.is_empty())
                    .unwrap_or(separator);
                let items = stored.split(separator).map(str::trim);
                Vec::from_iter(items.filter(|item| !item.is_empty()).map(str::to_owned))
            }
            Some(ListForm::JsonArray) => {
                let items = serde_json::from_str::<Vec<Value>>(stored).ok()?.into_iter();
                Vec::from_iter(items.map(|item| match item {
                    Value::String(text) => text,
                    other => other.to_string(),
                }))
            }
        };
        let names = Vec::from_iter(items.iter().map(|item| self.item_name(item)));
        names.iter().any(Option::is_some).then(|| {
            let named = names.into_iter().zip(&items);
            let named = named.map(|(name, item)| name.unwrap_or_else(|| format!("unknown {item}")));
            Vec::from_iter(named).join(", ")
        })
    }

    fn item_name(&self, stored: &str) -> Option<String> {
        let bits = || self.bit_names(stored.parse().ok().filter(|_| self.are_bits)?);
        self.member_name(stored).or_else(bits)
    }

    /// Every current name that the value has. Case counts only where it tells two values apart.
    fn member_name(&self, stored: &str) -> Option<String> {
        let all = self.members.iter();
        let mut found = Vec::from_iter(all.clone().filter(|member| member.stored == stored));
        if found.is_empty() {
            found.extend(all.filter(|member| same_name(&member.stored, stored)));
        }
        if found.iter().any(|member| member.stored != found[0].stored) {
            return None;
        }
        if found.iter().any(|member| !member.is_obsolete) {
            found.retain(|member| !member.is_obsolete);
        }
        let names = Vec::from_iter(found.iter().filter_map(|member| member.name.as_deref()));
        (!names.is_empty()).then(|| names.join("/"))
    }

    fn bit_names(&self, value: i128) -> Option<String> {
        let members = self.members.iter();
        let mut masks = Vec::from_iter(members.filter_map(|m| m.stored.parse::<i128>().ok()));
        // Single bits first. A member of several is named only for bits that have no name alone.
        masks.sort_by_key(|mask| (mask.count_ones(), *mask));
        let (mut names, mut left) = (Vec::new(), value);
        for mask in masks {
            if value & mask == mask && left & mask != 0 {
                names.extend(self.member_name(&mask.to_string()));
                left &= !mask;
            }
        }
        if names.is_empty() {
            return None;
        }
        names.extend((left != 0).then(|| format!("unknown {left}")));
        Some(names.join(", "))
    }
}
