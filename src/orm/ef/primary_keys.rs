//! Primary keys: as configured, else by attribute, else by convention.

use super::DraftId;
use super::draft::Draft;
use super::relationship::Relationship;
use crate::csharp::{Member, Type};

impl<'i> Draft<'i> {
    /// A package's base class may declare the key.
    pub fn may_have_key(&self, ty: &Type) -> bool {
        let base = ty
            .declared()
            .and_then(|class| self.index.unresolved_base(class));
        base.and_then(Type::external_name)
            .is_some_and(|base| base.contains("Entity") || base.starts_with("Identity"))
            || !self.conventional_key(ty).is_empty()
    }

    pub fn is_keyless(&self, id: DraftId) -> bool {
        let root = self.root(id);
        let mut classes = self.index.class_chain(self.class(root));
        let is_marked = self.types[root].key.is_empty()
            && classes.any(|class| self.index[class].attribute("Keyless").is_some());
        self.types[root].keyless || is_marked
    }

    /// An owned type is known by its owner's key, and in a collection by a number too.
    pub fn add_owned_key(&mut self, ownership: &Relationship) {
        let id = ownership.from;
        let mut key = self.marked_key(&self.types[id].ty);
        if !self.types[id].key.is_empty() {
            return;
        }
        if key.is_empty() {
            key.clone_from(&ownership.key);
            if ownership.from_many {
                let own = self.column_property(id, "Id");
                if own.is_none() {
                    self.types[id].property("Id").ty = Type::INT;
                }
                key.push(own.unwrap_or_else(|| "Id".to_owned()));
            }
        }
        self.types[id].key = key;
    }

    /// The names of a key's parts, as `[Column(Order = …)]` sorts them.
    pub fn in_column_order(&self, members: impl Iterator<Item = &'i Member>) -> Vec<String> {
        let mut members = Vec::from_iter(members);
        members.sort_by_cached_key(|member| {
            self.index
                .attribute_number(self.column_attribute(member)?, None, "Order")
        });
        members
            .iter()
            .map(|member| member.name.to_string())
            .collect()
    }

    pub fn key(&self, id: DraftId) -> Vec<String> {
        let root = &self.types[self.root(id)];
        match root.key.is_empty() {
            true if self.is_keyless(id) => Vec::new(),
            true => self.conventional_key(&root.ty),
            false => root.key.clone(),
        }
    }

    fn marked_key(&self, ty: &Type) -> Vec<String> {
        let index = self.index;
        let mut classes = ty
            .declared()
            .into_iter()
            .flat_map(|class| index.class_chain(class));
        let listed = classes.find_map(|class| index[class].attribute("PrimaryKey"));
        let members = index
            .value_members(ty)
            .into_iter()
            .map(|(id, _)| &index[id]);
        match listed {
            Some(attribute) => self.listed_properties(attribute),
            None => self.in_column_order(members.filter(|m| self.attribute(m, "Key").is_some())),
        }
    }

    fn conventional_key(&self, ty: &Type) -> Vec<String> {
        let (index, marked) = (self.index, self.marked_key(ty));
        if !marked.is_empty() {
            return marked;
        }
        let members = index.value_members(ty);
        let members = members.iter().map(|(id, _)| &index[*id]);
        let properties =
            members.filter(|m| m.is_property() && self.attribute(m, "NotMapped").is_none());
        let class = ty.declared().map_or("", |class| &index[class].name);
        let named = |name: String| {
            properties
                .clone()
                .find(|m| m.name.eq_ignore_ascii_case(&name))
        };
        let member = ["Id".to_owned(), format!("{class}Id")]
            .into_iter()
            .find_map(named);
        Vec::from_iter(member.map(|member| member.name.to_string()))
    }
}
