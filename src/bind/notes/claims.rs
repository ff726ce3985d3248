//! Turns a note's `enum` and `values` into claims.

use std::collections::BTreeSet;

use super::names::{self, Pair};
use super::targets::Miss;
use crate::bind::form;
use crate::csharp::{CodeList, CodeListKind, Index, StoredForm};
use crate::model::{
    Binding, BoundValue, Claim, Column, Declaration, ListForm, Literal, Outcome, Rank, Reasoning,
    Storage, Table, TypeFamily, closest, same_name, simple_name,
};
use crate::notes::{ColumnNote, Entry, NameOrFalse, NotedStorage};
use crate::sources::toml_string;

/// A pattern passes over the columns that cannot hold its values, as long as one can.
pub fn add(
    entry: &Entry<ColumnNote>,
    columns: &[(&Table, &Column)],
    index: Option<&Index>,
    reasoning: &mut Reasoning,
) {
    let Some((first_table, first)) = columns.first().filter(|_| !entry.note.denies_enum()) else {
        return;
    };
    let name = entry.note.code_list.as_ref().and_then(NameOrFalse::name);
    let list = match name
        .map(|name| find_list(index, name, entry.note.declared_in.as_deref()))
        .transpose()
    {
        Ok(list) => list,
        Err(miss) => return reasoning.stale_notes.push(miss.in_note(entry)),
    };
    let own_id = first_table.name.column(&first.name).to_string();
    let mut misses = Vec::new();
    for (table, column) in columns {
        let name = table.name.column(&column.name);
        let earlier = reasoning.claims.iter().filter(|claim| claim.column == name);
        let earlier: Vec<_> = earlier.cloned().collect();
        let binding = match &list {
            Some((index, list)) => of_code_list(index, list, &entry.note, column, &earlier),
            None => of_values(&own_id, &entry.note, column, &earlier),
        };
        match binding {
            // Every name was a placeholder.
            Ok(binding) if binding.values.is_empty() && list.is_none() => {}
            Ok(binding) => reasoning.claims.push(Claim {
                column: name,
                binding: with_overrides(binding, entry),
                rank: Rank::Note,
                outcome: Outcome::Accepted,
                reason: None,
            }),
            Err(miss) => misses.push(miss),
        }
    }
    if misses.len() == columns.len() {
        reasoning.stale_notes.push(misses.remove(0).in_note(entry));
    }
}

fn with_overrides(binding: Binding, entry: &Entry<ColumnNote>) -> Binding {
    Binding {
        flags: entry.note.flags.unwrap_or(binding.flags),
        complete: entry.note.complete.unwrap_or(binding.complete),
        evidence: vec![super::evidence(entry)],
        ..binding
    }
}

/// By its full name, or by as much of the end of it as tells it from the others.
fn find_list<'a>(
    index: Option<&'a Index>,
    name: &str,
    home: Option<&str>,
) -> Result<(&'a Index, CodeList), Miss> {
    let index = index.ok_or_else(|| {
        let fix = "pass --code, or list its `values` in its place";
        Miss::new(
            format!("the note names the enum `{name}`, but no code was read"),
            fix,
        )
    })?;
    let name = name.replace('+', ".");
    let simple = simple_name(&name);
    let full_name = |list: &CodeList| index[list.ty].full_name.clone();
    let named = index.types_named(simple).iter();
    let mut lists: Vec<_> = named.filter_map(|&ty| index.code_list(ty)).collect();
    match lists.iter().any(|list| full_name(list) == name) {
        true => lists.retain(|list| full_name(list) == name),
        false => lists.retain(|list| full_name(list).ends_with(&format!(".{name}"))),
    }
    if let Some(home) = home.filter(|_| !lists.is_empty()) {
        let homes = homes(index, &lists);
        lists.retain(|list| form::declaration(index, list).is_in(home));
        if lists.is_empty() {
            let reason = format!("no `{name}` is declared in `{home}`");
            return Err(Miss::new(reason, format!("set `declared_in` to {homes}")));
        }
    }
    let members = |list: &CodeList| -> Vec<_> {
        let members = list.members.iter();
        members
            .map(|m| (&index[m.id].name, m.value.clone()))
            .collect()
    };
    lists.dedup_by(|a, b| full_name(a) == full_name(b) && members(a) == members(b));
    if lists.len() > 1 {
        let names: BTreeSet<_> = lists.iter().map(full_name).collect();
        let names = Vec::from_iter(names);
        if let [only] = &names[..] {
            let reason = format!(
                "{only} is declared {} times, with different members",
                lists.len()
            );
            return Err(Miss::new(
                reason,
                format!("set `declared_in` to {}", homes(index, &lists)),
            ));
        }
        let reason = format!("`{name}` could be {}", names.join(" or "));
        return Err(Miss::new(
            reason,
            "write its full name, or list its `values`",
        ));
    }
    lists.pop().map(|list| (index, list)).ok_or_else(|| {
        let ids = index.enums().into_iter().map(|definition| definition.id);
        let meant = closest(simple, ids, |id| simple_name(id));
        Miss::offering(format!("the code has no enum `{name}`"), meant)
    })
}

/// What `declared_in` can say to choose each of the lists.
fn homes(index: &Index, lists: &[CodeList]) -> String {
    let all: Vec<_> = lists
        .iter()
        .map(|list| form::declaration(index, list))
        .collect();
    let home = |own: &Declaration| {
        let others: Vec<_> = all.iter().filter(|other| *other != own).collect();
        toml_string(&own.home_among(&others))
    };
    all.iter().map(home).collect::<Vec<_>>().join(" or ")
}

fn of_code_list(
    index: &Index,
    list: &CodeList,
    note: &ColumnNote,
    column: &Column,
    earlier: &[Claim],
) -> Result<Binding, Miss> {
    // The code may know the form, where the note only settles which enum it is.
    let known = (earlier.iter().map(|claim| &claim.binding))
        .filter(|b| b.id == index[list.ty].full_name && b.storage != Storage::Unknown)
        .filter(|b| {
            note.declared_in.is_none() || b.declaration == Some(form::declaration(index, list))
        })
        .find(|binding| note.list().is_none_or(|list| binding.list == Some(list)));
    let is_text = column.family() == Some(TypeFamily::Text);
    let is_json = note.list() == Some(ListForm::JsonArray);
    let form = match note.storage {
        Some(NotedStorage::Name) => StoredForm::Name,
        None if is_text && !is_json && list.kind == CodeListKind::Enum => StoredForm::Name,
        Some(NotedStorage::Value) | None => StoredForm::Value,
    };
    let plain = match known.filter(|_| note.storage.is_none()) {
        Some(known) => Ok(known.clone()),
        None => in_form(index, list, &form, note, column),
    };
    let pairs = note.values();
    if pairs.is_empty() {
        return plain;
    }
    // The values are either new names for the enum's own, or what a converter makes of its members.
    let are_names = |plain: &Binding| match names::members_among(&pairs, plain) {
        members if known.is_some() && members == pairs.len() => true,
        members => members > 0 && !names::moves_members(&pairs, plain),
    };
    if let Some(plain) = plain.ok().filter(are_names) {
        return with_names(plain, note, column);
    }
    let mut binding = in_form(
        index,
        list,
        &converted(index, list, note, column)?,
        note,
        column,
    )?;
    binding.complete &= pairs.len() >= list.members.len();
    Ok(binding)
}

fn in_form(
    index: &Index,
    list: &CodeList,
    form: &StoredForm,
    note: &ColumnNote,
    column: &Column,
) -> Result<Binding, Miss> {
    let id = &index[list.ty].full_name;
    let binding = form::binding(index, list, form, note.list(), column, Vec::new());
    let fits = |binding: &Binding| binding.values.iter().any(|v| column.can_hold(&v.stored));
    binding.filter(fits).ok_or_else(|| {
        let what = if matches!(form, StoredForm::Name) {
            "names"
        } else {
            "values"
        };
        let reason = format!("{} cannot hold the {what} of {id}", described(column));
        Miss::new(reason, "say what it stores with `storage` or `values`")
    })
}

/// The stored value that the note gives for each member.
fn converted(
    index: &Index,
    list: &CodeList,
    note: &ColumnNote,
    column: &Column,
) -> Result<StoredForm, Miss> {
    let names: Vec<&str> = list.members.iter().map(|m| &*index[m.id].name).collect();
    let mut literals = vec![None; names.len()];
    for (stored, name) in note.values() {
        let exact = names.iter().position(|&own| own == name);
        let Some(at) = exact.or_else(|| names.iter().position(|own| same_name(own, name))) else {
            let reason = format!("{} has no member `{name}`", index[list.ty].full_name);
            return Err(Miss::offering(reason, closest(name, &names, |own| own)));
        };
        if literals[at]
            .replace(literal(stored, note, column)?)
            .is_some()
        {
            let fix = "leave `enum` out to give one name to several values";
            return Err(Miss::new(format!("`{name}` has two values"), fix));
        }
    }
    Ok(StoredForm::Converted(literals))
}

/// The enum under the note's names, with the noted values that it lacks.
fn with_names(mut binding: Binding, note: &ColumnNote, column: &Column) -> Result<Binding, Miss> {
    let (named, unnamed) = note.named_and_unnamed();
    binding.complete = unnamed
        .iter()
        .all(|key| names::members_among(&[(key, "")], &binding) > 0);
    for pair in names::rename(&mut binding, &named) {
        binding.values.push(noted_value(pair, note, column)?);
    }
    Ok(binding)
}

fn noted_value(
    (stored, name): Pair,
    note: &ColumnNote,
    column: &Column,
) -> Result<BoundValue, Miss> {
    Ok(BoundValue {
        labels: Vec::new(),
        stored: literal(stored, note, column)?,
        name: name.trim().to_owned(),
        member: None,
        alias_of: None,
        forbidden: false,
        description: None,
        obsolete: false,
    })
}

/// With `enum = false` beside them, the values owe nothing to the code.
fn of_values(
    id: &str,
    note: &ColumnNote,
    column: &Column,
    earlier: &[Claim],
) -> Result<Binding, Miss> {
    let behind = names::enum_behind(&note.values(), earlier)
        .filter(|_| note.code_list.is_none())
        .filter(|binding| note.list().is_none_or(|list| binding.list == Some(list)));
    if let Some(binding) = behind {
        return with_names(binding, note, column);
    }
    let (named, unnamed) = note.named_and_unnamed();
    let values: Vec<_> = (named
        .into_iter()
        .map(|pair| noted_value(pair, note, column)))
    .collect::<Result<_, _>>()?;
    let are_names = (values.iter()).all(|value| value.stored == Literal::Text(value.name.clone()));
    Ok(Binding {
        id: id.to_owned(),
        description: None,
        storage: if are_names {
            Storage::Name
        } else {
            Storage::Value
        },
        flags: false,
        list: note.list(),
        values,
        complete: unnamed.is_empty(),
        declared: Vec::new(),
        other_rows: Vec::new(),
        contradicted: false,
        evidence: Vec::new(),
        declaration: None,
    })
}

/// A TOML key is always text, so the column's type says what it stands for.
fn literal(written: &str, note: &ColumnNote, column: &Column) -> Result<Literal, Miss> {
    let is_list = note.list().is_some();
    let is_text = matches!(column.family(), Some(TypeFamily::Text | TypeFamily::Guid));
    let literal = match written.trim().parse::<i128>() {
        Ok(number) if !is_text || is_list && number.to_string() == written.trim() => {
            Literal::Number(number)
        }
        _ => Literal::Text(written.to_owned()),
    };
    let cell = match is_list {
        true => Literal::Text(written.to_owned()),
        false => literal.clone(),
    };
    if !column.can_hold(&cell) {
        let reason = format!("{} cannot hold {literal}", described(column));
        return Err(Miss::new(
            reason,
            "write each of `values` as stored = \"name\"",
        ));
    }
    Ok(literal)
}

fn described(column: &Column) -> String {
    match &column.sql_type {
        Some(sql_type) => format!("the {sql_type} column {}", column.name),
        None => format!("the column {}", column.name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_of_a_list_keeps_its_leading_zeros() {
        let note: ColumnNote = toml::from_str("list = ','").unwrap();
        let column = Column {
            sql_type: Some("varchar(20)".to_owned()),
            ..Column::default()
        };
        let stored = |written| literal(written, &note, &column).ok();
        assert_eq!(stored("7"), Some(Literal::Number(7)));
        assert_eq!(stored("07"), Some(Literal::Text("07".to_owned())));
    }
}
