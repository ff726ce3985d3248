//! The column that tells apart the classes that share a table.

use super::DraftId;
use super::builder::Builder;
use super::draft::{DEFAULT_DISCRIMINATOR, Draft};
use crate::csharp::Type;
use crate::model::Literal;
use crate::orm::{Discriminator, DiscriminatorValue};

impl Draft<'_> {
    /// Gives each hierarchy in one table the default discriminator, unless it has another.
    pub fn add_discriminators(&mut self, live: &[DraftId]) {
        for &id in live {
            let is_root = self.types[id].owner.is_none() && self.root(id) == id;
            let sharing = || {
                self.family(id)
                    .into_iter()
                    .filter(|d| self.table_owner(*d) == id)
            };
            if is_root && self.types[id].discriminator.is_none() && sharing().count() > 1 {
                self.types[id].discriminator = Some(DEFAULT_DISCRIMINATOR.to_owned());
                self.types[id].property(DEFAULT_DISCRIMINATOR).ty = Type::STRING;
            }
        }
    }
}

pub fn discriminator(builder: &mut Builder<'_>, root: DraftId) -> Option<Discriminator> {
    let draft = &builder.host.draft;
    let property = draft.types[root].discriminator.clone()?;
    let declared = draft.member(root, &property).map(|(_, ty)| ty);
    let is_text =
        declared.unwrap_or_else(|| draft.configuration(root, &property).ty) == Type::STRING;
    let mut complete = !draft.types[root].discriminator_is_open;
    let mut values = Vec::new();
    for id in draft.family(root) {
        let draft = &builder.host.draft;
        let (class, name) = (draft.class(id), draft.class_name(id));
        let (stored, constant) = match draft.types[id].discriminator_value.clone() {
            Some((value, constant)) => (builder.stored(&value).flatten(), constant),
            None if builder.index[class].modifiers.is_abstract => continue,
            None => (is_text.then(|| Literal::Text(name.to_owned())), None),
        };
        complete &= stored.is_some();
        values.extend(stored.map(|stored| DiscriminatorValue {
            class,
            stored,
            constant,
        }));
    }
    Some(Discriminator {
        property,
        values,
        complete,
    })
}
