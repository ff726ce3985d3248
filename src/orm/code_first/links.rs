//! Navigation properties as references, which these libraries know of and the database does not.

use super::table::ClassTable;
use crate::csharp::{Index, Member, TypeId};
use crate::orm::Reference;
use crate::orm::shared::members::reference;

pub struct Link<'i> {
    /// The navigation that tells of it, on either side.
    pub member: &'i Member,
    /// The class that holds the key, with the key's properties.
    pub from: (TypeId, Vec<String>),
    /// With no properties for its primary key.
    pub to: (TypeId, Vec<String>),
}

/// The properties in `"A, B"`.
pub fn names(list: Option<String>) -> Vec<String> {
    let names = list.iter().flat_map(|list| list.split(',')).map(str::trim);
    Vec::from_iter(names.filter(|name| !name.is_empty()).map(str::to_owned))
}

pub fn add(index: &Index, links: Vec<Link>, tables: &mut [ClassTable]) {
    for Link { member, from, to } in links {
        let Some(table) = tables.iter_mut().find(|table| table.class == from.0) else {
            continue;
        };
        let entity = table.entity();
        let columns = (from.1.iter()).map(|name| Some(entity.property(name)?.columns.clone()));
        if let Some(columns) = columns.collect::<Option<Vec<_>>>() {
            entity.references.push(Reference {
                inverse: None,
                columns,
                principal_key: to.1,
                ..reference(index, member, &[], to.0)
            });
        }
    }
}
