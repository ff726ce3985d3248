//! What is known of one relationship between two types of the model.

use super::DraftId;
use crate::model::Location;

/// A relationship, as seen from one of its ends.
#[derive(Clone)]
pub struct Relationship {
    pub from: DraftId,
    pub to: DraftId,
    pub navigation: Option<String>,
    pub inverse: Option<String>,
    /// Whether one `from` has many `to`s.
    pub to_many: bool,
    pub from_many: bool,
    /// Nothing has said what the other end is, so a navigation that leads back may be it.
    pub is_open: bool,
    pub is_configured: bool,
    /// In a one-to-one relationship, whether `from` is the end that has the key.
    pub from_depends: Option<bool>,
    /// Whether a `from` must have a `to`.
    pub needs_to: Option<bool>,
    pub needs_from: Option<bool>,
    pub key: Vec<String>,
    /// The names that EF6 is given for the columns of a key that has no properties.
    pub key_columns: Vec<String>,
    pub principal_key: Vec<String>,
    pub is_unconstrained: bool,
    /// `from` is owned by `to`.
    pub is_ownership: bool,
    /// In a many-to-many relationship, the entity of the link table.
    pub link: Option<DraftId>,
    /// That table's keys to `from` and to `to`, where EF6 names them.
    pub link_keys: [Vec<String>; 2],
    /// Where `from` is a link, the navigation that passes over it to `to`.
    pub skip_navigation: Option<String>,
    pub location: Location,
}

impl Relationship {
    pub fn new(from: DraftId, to: DraftId, to_many: bool, location: Location) -> Self {
        Self {
            from,
            to,
            navigation: None,
            inverse: None,
            to_many,
            from_many: !to_many,
            is_open: true,
            is_configured: false,
            from_depends: None,
            needs_to: None,
            needs_from: None,
            key: Vec::new(),
            key_columns: Vec::new(),
            principal_key: Vec::new(),
            is_unconstrained: false,
            is_ownership: false,
            link: None,
            link_keys: Default::default(),
            skip_navigation: None,
            location,
        }
    }

    pub fn reversed(mut self) -> Self {
        std::mem::swap(&mut self.from, &mut self.to);
        std::mem::swap(&mut self.navigation, &mut self.inverse);
        std::mem::swap(&mut self.to_many, &mut self.from_many);
        std::mem::swap(&mut self.needs_to, &mut self.needs_from);
        self.link_keys.reverse();
        self.from_depends = self.from_depends.map(|depends| !depends);
        self
    }

    pub fn is_one_to_one(&self) -> bool {
        !self.to_many && !self.from_many
    }

    /// Takes in what is said later of the same relationship, seen from the same end.
    pub fn absorb(&mut self, later: Self) {
        if later.navigation.is_some() || !later.is_open {
            self.to_many = later.to_many;
        }
        if later.inverse.is_some() || !later.is_open {
            self.from_many = later.from_many;
        }
        self.navigation = later.navigation.or(self.navigation.take());
        self.inverse = later.inverse.or(self.inverse.take());
        self.is_open &= later.is_open && (self.navigation.is_none() || self.inverse.is_none());
        self.from_depends = later.from_depends.or(self.from_depends);
        self.needs_to = later.needs_to.or(self.needs_to);
        self.needs_from = later.needs_from.or(self.needs_from);
        self.is_unconstrained |= later.is_unconstrained;
        self.link = later.link.or(self.link);
        let [left, right] = &mut self.link_keys;
        let own = [
            &mut self.key,
            &mut self.key_columns,
            &mut self.principal_key,
            left,
            right,
        ];
        let stated = [later.key, later.key_columns, later.principal_key]
            .into_iter()
            .chain(later.link_keys);
        for (own, stated) in own
            .into_iter()
            .zip(stated)
            .filter(|(_, stated)| !stated.is_empty())
        {
            *own = stated;
        }
    }
}
