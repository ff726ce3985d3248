//! The values that a column holds, in words: `bit flags: 1=Read, 2=Write`.

use serde::Serialize;

use super::descriptions::{is_unprintable, one_line, shortened};
use super::label;
use crate::config::DescriptionLength;
use crate::model::{
    Binding, BoundValue, Column, DeclaredMember, ListForm, Literal, RowCondition, Storage, Table,
    ValueListOrigin, letters, simple_name, sort_distinct,
};
use crate::tsql::quote_name;

/// How a cell holds its values, which settles how a query tests for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Single,
    BitFlags,
    NamedFlags,
    /// Flags that a converter stores, so that only single members are known.
    ConvertedFlags,
    JsonArray,
    Delimited,
    Unknown,
}

/// What is known of one column's values.
#[derive(Debug, Clone, PartialEq)]
pub struct Values {
    /// The full name of the enum or the lookup table, or else of the column.
    pub id: String,
    /// Set when the column has these values in some rows only.
    pub when: Option<RowCondition>,
    pub form: Form,
    pub complete: bool,
    /// Says how a cell holds the values, and is empty when it simply holds one.
    pub lead: String,
    /// `0=New, 1=Paid`
    pub list: String,
    /// One of two literals that differ only in case, which the usual collations ignore.
    pub case_twin: Option<Literal>,
}

impl Values {
    /// The values that the column has in any row, then those that it has under each condition.
    pub fn of(table: &Table, column: &Column, length: DescriptionLength) -> Vec<Self> {
        let of_binding = |binding: &Binding, listed: Option<Self>| match binding.values.is_empty() {
            true => unknown_form(binding, listed),
            // The CHECK then knows better what the column holds.
            false if binding.values.iter().all(|value| value.forbidden) => {
                listed.unwrap_or_else(|| unknown_form(binding, None))
            }
            false => of_enum(binding, length),
        };
        // An enum outranks a list of values, unless its literals are not known.
        let in_any_row = match &column.meaning.binding {
            Some(binding) => Some(of_binding(binding, listed(table, column))),
            None => listed(table, column),
        };
        let conditional = column.meaning.values_when.iter().map(|held| Self {
            when: Some(held.when.clone()),
            ..of_binding(&held.binding, None)
        });
        in_any_row.into_iter().chain(conditional).collect()
    }

    /// The whole phrase, with `list` standing for the values.
    pub fn phrase(&self, list: &str) -> String {
        let includes = if self.complete { "" } else { "includes " };
        let phrase = match (&*self.lead, list) {
            (lead, "") => lead.to_owned(),
            ("", list) => format!("{includes}{list}"),
            (lead, list) => format!("{lead}: {includes}{list}"),
        };
        let advice = self.case_twin.as_ref().map(|twin| {
            let twin = literal(twin);
            let twin = twin.trim_start_matches('N');
            format!("; case counts, so test as in = N{twin} COLLATE Latin1_General_BIN2")
        });
        conditional(self.when.as_ref(), phrase + &advice.unwrap_or_default())
    }
}

/// `when Kind = 1: …`, or the phrase alone.
pub fn conditional(when: Option<&RowCondition>, phrase: String) -> String {
    match when {
        Some(when) => format!(
            "when {} = {}: {phrase}",
            quote_name(&when.column),
            literal(&when.equals)
        ),
        None => phrase,
    }
}

/// `Free = 0, Gold = 1`: in C#'s order, since these need not be what a column stores.
pub fn declared(members: &[DeclaredMember]) -> String {
    let member = |member: &DeclaredMember| match &member.value {
        Some(value) => format!("{} = {}", member.name, literal(value)),
        None => member.name.clone(),
    };
    members.iter().map(member).collect::<Vec<_>>().join(", ")
}

pub fn of_enum(binding: &Binding, length: DescriptionLength) -> Values {
    let (form, lead) = match (&binding.list, binding.flags, binding.storage) {
        (Some(ListForm::JsonArray), ..) => (Form::JsonArray, "JSON array of".to_owned()),
        (Some(ListForm::Delimited(separator)), ..) => {
            let separator = literal(&Literal::Text(separator.clone()));
            (Form::Delimited, format!("list joined by {separator}"))
        }
        (None, false, _) => (Form::Single, String::new()),
        (None, true, Storage::Value) => (Form::BitFlags, "bit flags".to_owned()),
        (None, true, Storage::Name) => (Form::NamedFlags, "flag names joined by ', '".to_owned()),
        (None, true, _) => (
            Form::ConvertedFlags,
            "flags, combined in an unknown way".to_owned(),
        ),
    };
    let mut aliases: Vec<Vec<&BoundValue>> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    let allowed = || binding.values.iter().filter(|value| !value.forbidden);
    for value in allowed() {
        let first = (value.alias_of.as_ref())
            .and_then(|name| binding.values.iter().find(|v| v.name == *name));
        let position = *positions
            .entry(&first.unwrap_or(value).stored)
            .or_insert(aliases.len());
        aliases.resize(aliases.len().max(position + 1), Vec::new());
        aliases[position].push(value);
    }

    let members = aliases.iter().map(|names| member(names, length));
    let other_rows = (binding.other_rows.iter()).map(|row| pair(&row.key, Some(&row.name)));
    Values {
        id: binding.id.clone(),
        when: None,
        form,
        complete: binding.complete,
        lead,
        case_twin: case_twin(allowed().map(|value| &value.stored)),
        list: members.chain(other_rows).collect::<Vec<_>>().join(", "),
    }
}

/// One stored value, with every name that the enum has for it.
fn member(aliases: &[&BoundValue], length: DescriptionLength) -> String {
    let is_obsolete = aliases.iter().all(|value| value.obsolete);
    let current = || {
        aliases
            .iter()
            .filter(|value| is_obsolete || !value.obsolete)
    };
    let names = current()
        .map(|value| &*value.name)
        .collect::<Vec<_>>()
        .join("/");
    let description = current().find_map(|value| shortened(value.description.as_deref()?, length));
    let shown = current().find_map(|value| label::of_value(&value.labels));
    let remarks: Vec<&str> = (shown.as_deref().into_iter())
        .chain(is_obsolete.then_some("obsolete"))
        .chain(
            description
                .as_deref()
                .map(|text| text.trim_end_matches('.')),
        )
        .collect();
    let mut stored = Vec::from_iter(aliases.iter().map(|value| value.stored.clone()));
    sort_distinct(&mut stored);
    let pair = match &stored[..] {
        [only] => pair(only, Some(&names)),
        several => format!("IN ({})={}", literals(several), one_line(&names)),
    };
    match remarks[..] {
        [] => pair,
        _ => format!("{pair} ({})", remarks.join("; ")),
    }
}

fn unknown_form(binding: &Binding, listed: Option<Values>) -> Values {
    let name = one_line(simple_name(&binding.id));
    let in_code = match &binding.declared[..] {
        [] => String::new(),
        members => format!(" (in C#: {})", declared(members)),
    };
    Values {
        id: binding.id.clone(),
        when: None,
        form: Form::Unknown,
        complete: listed.as_ref().is_none_or(|values| values.complete),
        lead: format!("{name} in an unknown stored form{in_code}"),
        case_twin: None,
        list: listed.map(|values| values.list).unwrap_or_default(),
    }
}

/// Values from a CHECK constraint, seeded rows, a discriminator, constants or a profile.
fn listed(table: &Table, column: &Column) -> Option<Values> {
    let is_key = table.is_sole_key(&column.name);
    let mut id = table.name.column(&column.name).to_string();
    let (pairs, complete): (Vec<String>, bool) = match &column.meaning.value_list {
        Some(list) => {
            if list.origin == ValueListOrigin::Lookup {
                let key = table.key_from(&column.name);
                id = key
                    .map_or(&table.name, |key| &key.referenced_table)
                    .to_string();
            }
            let pairs = list
                .values
                .iter()
                .map(|v| pair(&v.stored, v.name.as_deref()));
            (pairs.collect(), list.complete)
        }
        None if is_key && !table.lookup_rows.is_empty() => {
            id = table.name.to_string();
            let rows = table.lookup_rows.iter();
            (
                rows.map(|row| pair(&row.key, Some(&row.name))).collect(),
                false,
            )
        }
        None if column.allowed_values.is_empty() => {
            let facts = &column.meaning.facts;
            (
                facts.values.iter().map(literal).collect(),
                !facts.may_hold_others,
            )
        }
        None => (column.allowed_values.iter().map(literal).collect(), true),
    };
    (!pairs.is_empty()).then(|| Values {
        id,
        when: None,
        form: Form::Single,
        complete,
        lead: String::new(),
        list: pairs.join(", "),
        case_twin: case_twin(
            table
                .known_values(column)
                .into_iter()
                .map(|(stored, _)| stored),
        ),
    })
}

fn case_twin<'a>(literals: impl Iterator<Item = &'a Literal>) -> Option<Literal> {
    let mut seen = rustc_hash::FxHashMap::default();
    for literal in literals {
        if let Literal::Text(text) = literal
            && *seen.entry(text.to_lowercase()).or_insert(text) != text
        {
            return Some(literal.clone());
        }
    }
    None
}

/// A name that only spells the literal again is left out.
fn pair(stored: &Literal, name: Option<&str>) -> String {
    let is_spelled =
        |name: &&str| matches!(stored, Literal::Text(text) if letters(text) == letters(name));
    match name.filter(|name| !is_spelled(name)).map(one_line) {
        Some(name) if name.contains([',', '=']) => format!("{}=\"{name}\"", literal(stored)),
        Some(name) if !name.is_empty() => format!("{}={name}", literal(stored)),
        _ => literal(stored),
    }
}

/// The literal as T-SQL on one line, and still exact.
pub fn literal(value: &Literal) -> String {
    let Literal::Text(text) = value else {
        return value.to_string();
    };
    if !text.contains(is_unprintable) {
        return value.to_string();
    }
    let mut terms = Vec::new();
    for run in text.split_inclusive(is_unprintable) {
        let printable = run.trim_end_matches(is_unprintable);
        if !printable.is_empty() {
            terms.push(Literal::Text(printable.to_owned()).to_string());
        }
        let codes = run[printable.len()..].chars().map(u32::from);
        terms.extend(codes.map(|code| format!("NCHAR({code})")));
    }
    terms.join(" + ")
}

pub fn literals(values: &[Literal]) -> String {
    let literals: Vec<_> = values.iter().map(literal).collect();
    literals.join(", ")
}
