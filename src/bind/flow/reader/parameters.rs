//! Gives values to the parameters of commands.

use super::*;

impl<'a> Reader<'a> {
    /// Copies commands and rows to a holder, and gives it any parameters among the atoms.
    pub(super) fn hand_over(&mut self, atoms: &[Atom], to: Node) {
        (self.facts.handovers).extend(holders(atoms).into_iter().map(|from| (from, to)));
        self.send(&[to], atoms);
    }

    pub(super) fn parameter(&mut self, name: String, value: &[Atom]) -> Atom {
        let node = self.new_site();
        self.flow(value, node);
        Atom::Parameter(name, node)
    }

    pub(super) fn send(&mut self, commands: &[Node], atoms: &[Atom]) {
        for atom in atoms {
            match atom {
                Atom::Parameter(name, node) => {
                    self.access(commands, &AccessKind::Send(name.clone(), *node))
                }
                Atom::Field(name, value) => self.send_value(commands, name, value),
                _ => {}
            }
        }
    }

    pub(super) fn send_value(&mut self, commands: &[Node], name: &str, value: &[Atom]) {
        if !value.is_empty() && !commands.is_empty() {
            let parameter = self.parameter(name.to_owned(), value);
            self.send(commands, &[parameter]);
        }
    }

    pub(super) fn sendable(&mut self, value: &'a Expr) -> Atoms {
        let atoms = self.value(value);
        self.as_sent(value, &atoms)
    }

    /// The atoms of a value as a parameter, where a type handler may have the last word.
    pub(super) fn as_sent(&self, value: &Expr, atoms: &[Atom]) -> Atoms {
        match self.nature(&value.ty) {
            Nature::Coded(list) => self
                .context
                .sent_code(list)
                .map(Atom::Code)
                .into_iter()
                .collect(),
            _ => atoms.to_vec(),
        }
    }

    pub(super) fn access(&mut self, holders: &[Node], kind: &AccessKind) {
        let place = self.place();
        let accesses = holders.iter().map(|&holder| Access {
            holder,
            kind: kind.clone(),
            place,
        });
        self.facts.accesses.extend(accesses);
    }
}
