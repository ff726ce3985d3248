//! Gives the names in a note's `values` to the members of the enum that the column holds.
//!
//! The column then stays tied to the enum, so a new member is listed and a renumbering is seen.

use crate::bind::ranks::{judge, winner};
use crate::model::{Binding, BoundValue, Claim, Literal, NotedMember, Rank, Storage, same_name};

/// A key of `values` as written, with its name.
pub type Pair<'a> = (&'a str, &'a str);

/// The enum that the code gives the column, unless the note is there to say something else.
pub fn enum_behind(pairs: &[Pair], claims: &[Claim]) -> Option<Binding> {
    let mut claims = claims.to_vec();
    judge(&mut claims);
    let binding = winner(&claims).filter(|binding| binding.storage != Storage::Unknown)?;
    let members = members_among(pairs, binding);
    // An enum that is known only from how the code uses the column may be wrong, so most of the
    // note must agree with it.
    let fits = match claims[0].rank {
        Rank::Declared => members > 0,
        _ => members * 2 > pairs.len() && members * 2 >= binding.values.len(),
    };
    fits.then(|| binding.clone())
}

/// How many of the keys stand for members.
pub fn members_among(pairs: &[Pair], binding: &Binding) -> usize {
    let is_member = |(key, _): &&Pair| find(key, binding).is_some();
    pairs.iter().filter(is_member).count()
}

/// Whether a member's name is given to a value that is not that member's.
pub fn moves_members(pairs: &[Pair], binding: &Binding) -> bool {
    pairs.iter().any(|(key, name)| {
        let mut namesakes = binding
            .values
            .iter()
            .filter(|value| same_name(&value.name, name));
        let is_there = |value: &BoundValue| is_written(&value.stored, key) || value.name == *key;
        namesakes.clone().next().is_some() && !namesakes.any(is_there)
    })
}

/// Returns the pairs that stand for no member.
pub fn rename<'a>(binding: &mut Binding, pairs: &[Pair<'a>]) -> Vec<Pair<'a>> {
    let places: Vec<_> = pairs.iter().map(|(key, _)| find(key, binding)).collect();
    for value in &mut binding.values {
        value.member = Some(NotedMember::named(value.name.clone()));
    }
    let mut others = Vec::new();
    for (&(key, name), place) in pairs.iter().zip(places) {
        let Some(value) = place.map(|at| &mut binding.values[at]) else {
            others.push((key, name));
            continue;
        };
        if let Some(member) = &mut value.member {
            member.is_noted_by_value = member.name != key;
        }
        name.trim().clone_into(&mut value.name);
    }
    others
}

/// The member that has this stored value, or else this name.
fn find(key: &str, binding: &Binding) -> Option<usize> {
    let values = || binding.values.iter().enumerate();
    let by_value = values().filter(|(_, value)| is_written(&value.stored, key));
    (by_value.min_by_key(|(_, value)| value.obsolete))
        .or_else(|| values().find(|(_, value)| value.name == key))
        .map(|(at, _)| at)
}

fn is_written(stored: &Literal, key: &str) -> bool {
    match stored {
        Literal::Number(number) => key.trim().parse() == Ok(*number),
        Literal::Text(text) => text == key,
    }
}
