//! Objects with more items than one value can have, such as a dictionary of thousands of entries.

use super::*;
use crate::flow::value::{Blind, Code};
use crate::model::BlindKind;

impl Frame<'_> {
    /// What stands for items that are too many. The codes among them are kept, or else reported.
    pub(super) fn oversize(&mut self, items: &[Atom]) -> Value {
        if let Some(entry) = as_one_entry(items) {
            return entry;
        }
        let mut codes = Vec::new();
        add_codes(items, &mut codes);
        let lost = Action::Lose(Blind::at(self.place, BlindKind::Limit, None));
        self.keep(Effect::new(
            lost,
            Value::from_iter(codes),
            Value::NOTHING,
            self.place,
        ));
        Atom::Limit.into()
    }
}

/// A dictionary whose values are all of one enum gives that enum, whatever the key.
fn as_one_entry(items: &[Atom]) -> Option<Value> {
    let values = items.iter().map(|item| match item {
        Atom::Built(Shape::Entry, entry) => Some(entry[1].clone()),
        _ => None,
    });
    let values = Value::union(values.collect::<Option<Vec<_>>>()?);
    let list_of = |atom: &Atom| match atom {
        Atom::Code(code) => Some(code.list),
        _ => None,
    };
    let list = list_of(values.atoms().first()?)?;
    let is_one_list = values
        .atoms()
        .iter()
        .all(|atom| list_of(atom) == Some(list));
    is_one_list.then(|| Shape::Entry.of([Atom::Outside.into(), values]))
}

/// Without their members' names, which may themselves be too many.
fn add_codes(atoms: &[Atom], codes: &mut Vec<Atom>) {
    for atom in atoms {
        if let Atom::Code(code) = atom {
            codes.push(Atom::Code(Code::new(code.list, code.form.clone()).into()));
        }
        (atom.parts().iter()).for_each(|part| add_codes(part.atoms(), codes));
    }
}
