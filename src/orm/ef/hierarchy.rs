//! How the model's types derive from each other, and what they share by that.

use super::DraftId;
use super::draft::{Draft, PropertyDraft};
use super::facets::Facets;
use crate::csharp::{Type, TypeId};

impl<'i> Draft<'i> {
    /// The type, then its base classes that are in the model, from the nearest.
    pub fn lineage(&self, id: DraftId) -> Vec<DraftId> {
        let mut lineage = vec![id];
        let draft = &self.types[id];
        if draft.owner.is_some() || self.index.base_class(self.class(id)).is_none() {
            return lineage;
        }
        for ancestor in self.index.ancestry(&draft.ty).iter().skip(1) {
            let cut = lineage.last().is_some_and(|last| self.types[*last].is_root);
            let base = self.find(ancestor).filter(|base| {
                let draft = &self.types[*base];
                (draft.live || draft.named)
                    && !draft.presumed
                    && !self.ignored_classes.contains(&self.class(*base))
            });
            lineage.extend(base.filter(|_| !cut));
        }
        lineage
    }

    pub fn root(&self, id: DraftId) -> DraftId {
        self.lineage(id).pop().unwrap_or(id)
    }

    /// The type and those in the model that derive from it.
    pub fn family(&self, id: DraftId) -> Vec<DraftId> {
        let derived = self.index.derived_types(self.class(id)).into_iter();
        let derived = derived.filter_map(|class| self.find(&self.index[class].own_type()));
        let derived = derived.filter(|d| self.types[*d].live && self.lineage(*d).contains(&id));
        let mut family: Vec<_> = derived.chain([id]).collect();
        family.sort_unstable_by_key(|member| (*member != id, *member));
        family
    }

    /// The type's class, and those above it that are not in the model.
    pub fn own_classes(&self, id: DraftId) -> impl Iterator<Item = TypeId> {
        let base = self.lineage(id).get(1).map(|base| self.class(*base));
        (self.index.class_chain(self.class(id))).take_while(move |class| Some(*class) != base)
    }

    pub fn property_type(&self, id: DraftId, name: &str) -> Type {
        let declared = self.member(id, name).map(|(_, ty)| ty);
        declared.unwrap_or_else(|| self.configuration(id, name).ty)
    }

    /// The property's facets, each from the strongest source that states it.
    pub fn facets(&self, id: DraftId, name: &str) -> Facets<'i> {
        let mut configured = self.configuration(id, name);
        configured.fill_from(&self.bulk_rules(&self.property_type(id, name)));
        if let Some((member, _)) = self.member(id, name) {
            configured.facets.fill_from(&self.annotated_facets(member));
        }
        configured.facets.fill_from(&configured.weak_facets);
        configured.facets
    }

    /// The highest type in the hierarchy that has the member.
    pub fn home(&self, id: DraftId, name: &str) -> DraftId {
        let has = |id: &DraftId| {
            self.member(*id, name).is_some() || self.types[*id].find_property(name).is_some()
        };
        self.lineage(id)
            .into_iter()
            .skip(1)
            .rfind(has)
            .unwrap_or(id)
    }

    /// All that was configured for the property, through any type that shares it.
    pub fn configuration(&self, id: DraftId, name: &str) -> PropertyDraft<'i> {
        let mut drafts = vec![id];
        match &self.types[id].owner {
            None => drafts.extend(self.family(self.home(id, name))),
            // EF6 configures a complex type for all its uses at once.
            Some(_) => drafts.extend(self.find(&self.types[id].ty)),
        }
        let mut merged = PropertyDraft::default();
        for draft in drafts
            .iter()
            .filter_map(|id| self.types[*id].find_property(name))
        {
            merged.fill_from(draft);
        }
        merged
    }
}
