//! What units and documents ask of the evidence: which columns a value is, and what is written.

use super::effect::Effect;
use super::evidence::{Gathered, Origin, Use, UseKind, sole_member};
use super::value::{Atom, ColumnId};
use crate::model::{Evidence, EvidenceKind};

impl<'a> Gathered<'a> {
    /// The columns that the subject is a copy of, and whether that is sure. It is not if they come
    /// through a member that also holds other values.
    pub fn columns_read(&self, effect: &Effect) -> (Vec<ColumnId>, bool) {
        let is_column = |atom: &Atom| matches!(atom, Atom::Column(_));
        let mut atoms = self.held(&effect.subject, effect);
        if !atoms.iter().any(is_column) {
            let member = sole_member(&effect.subject);
            atoms.extend(
                member
                    .into_iter()
                    .flat_map(|own| self.columns_filled_from(own)),
            );
        }
        let is_direct = !effect.subject.atoms().iter().any(Atom::waits);
        let is_alone = self.sole_column(&atoms).is_some() && !atoms.contains(&Atom::Foreign);
        let columns = atoms.iter().flat_map(|atom| match atom {
            Atom::Column(columns) => &columns[..],
            _ => &[],
        });
        (columns.copied().collect(), is_direct || is_alone)
    }

    /// Each write of the column, with its amounts and documents as they are.
    pub fn writes(&self, column: ColumnId) -> Vec<(Vec<Atom>, &Use<'a>)> {
        let uses = self.uses.get(&column).into_iter().flatten();
        let writes = uses.filter(|used| used.kind == UseKind::Write);
        let whole = writes.map(|used| match used.origin {
            Origin::Code(effect) if used.atoms.contains(&Atom::Foreign) => {
                (self.held(&effect.object, effect), used)
            }
            _ => (used.atoms.clone(), used),
        });
        whole.collect()
    }

    pub fn place_of(&self, effect: &Effect) -> Evidence {
        let kind = match effect.is_by_sql {
            true => EvidenceKind::Sql,
            false => EvidenceKind::Usage,
        };
        self.at(kind, effect.caller.unwrap_or(effect.place))
    }

    pub fn origin_of(&self, used: &Use) -> Evidence {
        match used.origin {
            Origin::Code(effect) => self.place_of(effect),
            Origin::Schema(name) => Evidence {
                kind: EvidenceKind::Sql,
                symbol: name.to_string(),
                location: None,
            },
        }
    }
}
