//! Pairs the ends of relationships: those that are configured, and those that navigations imply.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::DraftId;
use super::context::Version;
use super::discovery::Role;
use super::draft::Draft;
use super::relationship::Relationship;
use crate::model::Location;

/// A navigation, by the type that declares it.
type End = (DraftId, String);

impl Draft<'_> {
    /// Every relationship once, with both of its ends.
    pub fn paired_relationships(&mut self, live: &[DraftId]) -> Vec<Relationship> {
        let (mut all, ends) = self.configured_relationships();
        self.add_ownerships(live, &mut all);
        for &from in live {
            for mapped in self.members(from) {
                let (Role::Navigation { to, many }, Some(member)) = (mapped.role, mapped.member)
                else {
                    continue;
                };
                let is_own = self.home(from, &mapped.name) == from;
                if !is_own
                    || !self.types[to].live
                    || ends.contains_key(&(from, mapped.name.clone()))
                {
                    continue;
                }
                let leads_to_owner = |r: &&mut Relationship| {
                    r.is_ownership
                        && (r.from, r.to) == (from, to)
                        && !many
                        && r.navigation.is_none()
                };
                match all.iter_mut().find(leads_to_owner) {
                    Some(ownership) => ownership.navigation = Some(mapped.name),
                    None => all.push(Relationship {
                        navigation: Some(mapped.name),
                        ..Relationship::new(from, to, many, self.index.location(member.site))
                    }),
                }
            }
        }
        let mut all: Vec<_> = all.into_iter().map(Some).collect();
        self.pair_by_attributes(&mut all);
        self.pair_by_convention(live, &mut all);
        all.into_iter().flatten().collect()
    }

    /// Merges the statements about one relationship, which may be configured from both ends.
    fn configured_relationships(&mut self) -> (Vec<Relationship>, FxHashMap<End, usize>) {
        let (mut all, mut ends) = (Vec::<Relationship>::new(), FxHashMap::default());
        for stated in std::mem::take(&mut self.relationships) {
            if !self.types[stated.from].live || !self.types[stated.to].live {
                continue;
            }
            let [near, far] = self.ends(&stated);
            let known = [&near, &far]
                .into_iter()
                .flatten()
                .find_map(|end| ends.get(end));
            let at = known.copied().unwrap_or(all.len());
            match all.get_mut(at) {
                Some(earlier) => {
                    let [its_near, its_far] = self.ends(earlier);
                    let is_same = |a: &Option<End>, b: &Option<End>| a.is_some() && a == b;
                    let is_aligned = is_same(&near, &its_near) || is_same(&far, &its_far);
                    earlier.absorb(if is_aligned {
                        stated
                    } else {
                        stated.reversed()
                    });
                }
                None => all.push(stated),
            }
            ends.extend([near, far].into_iter().flatten().map(|end| (end, at)));
        }
        (all, ends)
    }

    fn ends(&self, of: &Relationship) -> [Option<End>; 2] {
        [(of.from, &of.navigation), (of.to, &of.inverse)].map(|(id, name)| {
            name.as_ref()
                .map(|name| (self.home(id, name), name.clone()))
        })
    }

    fn add_ownerships(&self, live: &[DraftId], all: &mut Vec<Relationship>) {
        for &id in live {
            let is_stated = || all.iter().any(|r| r.is_ownership && r.from == id);
            if self.types[id].owner.is_some() && !self.is_complex(id) && !is_stated() {
                let location = self.index.location(self.index[self.class(id)].sites[0]);
                all.extend(self.ownership(id, location));
            }
        }
    }

    pub fn ownership(&self, owned: DraftId, location: Location) -> Option<Relationship> {
        let ownership = self.types[owned].owner.as_ref()?;
        Some(Relationship {
            inverse: Some(ownership.navigation.clone()),
            from_many: ownership.many,
            is_open: false,
            is_ownership: true,
            from_depends: Some(true),
            needs_to: Some(true),
            ..Relationship::new(owned, ownership.owner, false, location)
        })
    }

    fn pair_by_attributes(&self, all: &mut [Option<Relationship>]) {
        for at in 0..all.len() {
            let other = open(&all[at]).and_then(|own| {
                let (member, _) = self.member(own.from, own.navigation.as_ref()?)?;
                let attribute = self.attribute(member, "InverseProperty")?;
                let name = self.index.attribute_text(attribute, Some(0), "property")?;
                let home = self.home(own.to, &name);
                all.iter().position(|other| {
                    open(other)
                        .is_some_and(|r| r.from == home && r.navigation.as_ref() == Some(&name))
                })
            });
            if let Some(other) = other.filter(|other| *other != at) {
                pair(all, at, other);
            }
        }
    }

    /// Two types that each have one navigation to the other have one relationship.
    fn pair_by_convention(&mut self, live: &[DraftId], all: &mut [Option<Relationship>]) {
        let mut groups = BTreeMap::<_, Vec<(usize, DraftId)>>::new();
        for (at, own) in all
            .iter()
            .enumerate()
            .filter_map(|(at, r)| Some((at, open(r)?)))
        {
            let types = (own.from.min(own.to), own.from.max(own.to));
            groups.entry(types).or_default().push((at, own.from));
        }
        let order = self.mapping_order(live);
        for ((first, second), mut group) in groups {
            let leads_both_ways = first == second || group.iter().any(|end| end.1 != group[0].1);
            if !leads_both_ways || group.len() == 1 {
                continue;
            }
            group.sort_by_key(|(_, from)| std::cmp::Reverse(order.get(from)));
            if let [(a, _), (b, _)] = group[..] {
                if ![a, b]
                    .iter()
                    .all(|at| all[*at].as_ref().is_some_and(|r| self.has_own_key(r)))
                {
                    pair(all, a, b);
                }
            } else if self.context.version == Version::Core {
                // EF Core refuses to choose, so configuration that was missed must have paired them.
                for (at, _) in group {
                    all[at].take_if(|own| own.to_many && !own.is_configured);
                }
            }
        }
    }

    /// EF6 follows navigations depth first. The end that it reaches last leads a link table's name.
    fn mapping_order(&mut self, live: &[DraftId]) -> FxHashMap<DraftId, usize> {
        let mut order = FxHashMap::default();
        let is_ef6 = self.context.version == Version::Six;
        let mut pending = Vec::from_iter(live.iter().rev().copied().filter(|_| is_ef6));
        while let Some(id) = pending.pop() {
            if !order.contains_key(&id) {
                order.insert(id, order.len());
                pending.extend(self.members(id).iter().rev().filter_map(|m| match m.role {
                    Role::Navigation { to, .. } => Some(to),
                    _ => None,
                }));
            }
        }
        order
    }
}

fn open(relationship: &Option<Relationship>) -> Option<&Relationship> {
    (relationship.as_ref()).filter(|own| own.is_open && own.navigation.is_some())
}

fn pair(all: &mut [Option<Relationship>], kept: usize, other: usize) {
    if let Some(other) = all[other].take()
        && let Some(kept) = &mut all[kept]
    {
        kept.absorb(other.reversed());
    }
}
