//! Primary keys: as configured, else by attribute, else by convention.

use super::draft::{Draft, DraftId};
use crate::csharp::Type;

impl Draft<'_> {
    /// A package's base class, such as `IdentityUser`, may declare the key.
    pub fn may_have_key(&self, ty: &Type) -> bool {
        let root = ty
            .declared()
            .and_then(|class| self.index.class_chain(class).last());
        let bases = root.and_then(|root| self.index[root].bases.first()?.external_name());
        bases.is_some_and(|base| base.starts_with("Identity"))
            || !self.conventional_key(ty).is_empty()
    }

    pub fn key(&self, id: DraftId) -> Vec<String> {
        let root = &self.types[self.root(id)];
        match root.key.is_empty() {
            true => self.conventional_key(&root.ty),
            false => root.key.clone(),
        }
    }

    fn conventional_key(&self, ty: &Type) -> Vec<String> {
        let index = self.index;
        let members = index.value_members(ty);
        let members = members.iter().map(|(id, _)| &index[*id]);
        let marked = members
            .clone()
            .filter(|m| self.attribute(m, "Key").is_some());
        let marked: Vec<_> = marked.map(|member| member.name.clone()).collect();
        let class = ty.declared().map_or("", |class| &index[class].name);
        let named = ["Id".to_owned(), format!("{class}Id")]
            .into_iter()
            .find_map(|name| {
                members
                    .clone()
                    .find(|member| member.name.eq_ignore_ascii_case(&name))
            });
        match named {
            Some(member) if marked.is_empty() => vec![member.name.clone()],
            _ => marked,
        }
    }
}
