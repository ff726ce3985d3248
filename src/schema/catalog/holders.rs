//! Finds the object that has a name or an id, as its own or as one of its constraints'.

use rustc_hash::FxHashMap;

use super::{Catalog, Constraint, Object, ObjectId};
use crate::model::{ObjectName, same_name};

/// Entries are only ever added, so each is checked against its object when it is used.
#[derive(Debug, Clone, Default)]
pub struct Holders {
    /// By lower-case name, in the order of their ids.
    by_name: FxHashMap<String, Vec<ObjectId>>,
    by_constraint: FxHashMap<ObjectId, ObjectId>,
}

impl Holders {
    pub fn add_name(&mut self, name: &str, holder: ObjectId) {
        let holders = self.by_name.entry(name.to_lowercase()).or_default();
        if let Err(at) = holders.binary_search(&holder) {
            holders.insert(at, holder);
        }
    }

    pub fn add_constraint(&mut self, constraint: &Constraint, table: ObjectId) {
        self.add_name(&constraint.name, table);
        self.by_constraint.insert(constraint.id, table);
    }
}

impl Catalog {
    /// The objects, of any schema, that have this name or a constraint or index of this name.
    pub fn holders_of_name(&self, name: &str) -> Vec<&Object> {
        let ids = self.holders.by_name.get(&name.to_lowercase());
        let objects = ids.into_iter().flatten().filter_map(|&id| self.by_id(id));
        objects
            .filter(|o| same_name(&o.table.name.name, name) || o.constraint(name).is_some())
            .collect()
    }

    /// The object with this id, or the table that was given the constraint or index with it.
    pub fn holder_of_id(&self, id: i128) -> Option<&Object> {
        let id = ObjectId::try_from(id).ok()?;
        self.by_id(*self.holders.by_constraint.get(&id).unwrap_or(&id))
    }

    /// The constraint of that name, which is unique in its schema, and its table.
    pub fn constraint(&self, name: &ObjectName) -> Option<(&Object, &Constraint)> {
        self.holders_of_name(&name.name)
            .into_iter()
            .find_map(|object| {
                let constraint = object.constraint(&name.name).filter(|c| !c.is_index())?;
                same_name(&object.table.name.schema, &name.schema).then_some((object, constraint))
            })
    }
}
