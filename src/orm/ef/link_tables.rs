//! The entity between the two ends of a many-to-many relationship.

use super::DraftId;
use super::context::Version;
use super::draft::Draft;
use super::relationship::Relationship;
use crate::csharp::Type;

impl Draft<'_> {
    /// The link of this relationship, made if need be. EF6 names it for its ends in their order,
    /// and EF Core in the alphabet's.
    pub fn link_of(&mut self, relationship: &Relationship) -> Option<DraftId> {
        relationship.link.or_else(|| {
            let mut names = [relationship.from, relationship.to].map(|id| self.class_name(id));
            if self.context.version == Version::Core {
                names.sort_unstable();
            }
            let name = names.concat();
            let numbered = (1..).map(|number| format!("{name}{number}"));
            let is_taken = |name: &String| {
                let mut others = 0..self.types.len();
                others.any(|id| self.types[id].named && self.entity_name(id) == name)
            };
            let name = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| !is_taken(name))?;
            self.shared_entity(&Type::Unknown, name)
        })
    }

    /// Gives the link a relationship to each end that it has none to yet.
    pub fn add_link(
        &mut self,
        relationship: Relationship,
        all: &mut Vec<Relationship>,
        live: &mut Vec<DraftId>,
    ) -> Option<DraftId> {
        let link = self.link_of(&relationship)?;
        if !std::mem::replace(&mut self.types[link].live, true) {
            live.push(link);
        }
        let [from_key, to_key] = relationship.link_keys;
        let mut ends = [
            (relationship.from, relationship.inverse, from_key),
            (relationship.to, relationship.navigation, to_key),
        ];
        let is_core = self.context.version == Version::Core;
        // `UsingEntity` is given the far end first.
        if is_core {
            ends.reverse();
        }
        let mut used = None;
        for (end, navigation, key) in ends {
            let leads_there =
                |at: &usize| (all[*at].from, all[*at].to) == (link, end) && Some(*at) != used;
            let at = (0..all.len()).find(leads_there).unwrap_or_else(|| {
                let own = Relationship::new(link, end, false, relationship.location.clone());
                all.push(Relationship { key, ..own });
                all.len() - 1
            });
            all[at].skip_navigation = navigation.filter(|_| is_core);
            all[at].needs_to.get_or_insert(true);
            used = Some(at);
        }
        Some(link)
    }

    /// A link with no key of its own has those of its ends.
    pub fn add_link_key(&mut self, link: DraftId, all: &[Relationship]) {
        let ends = all
            .iter()
            .filter(|own| own.from == link && own.needs_to == Some(true));
        let mut keys = Vec::from_iter(ends.map(|own| own.key.clone()));
        if self.context.version == Version::Core {
            keys.sort();
        }
        if self.key(link).is_empty() {
            self.types[link].key = keys.concat();
        }
    }
}
