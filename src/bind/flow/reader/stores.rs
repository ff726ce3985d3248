//! Assignments, arguments and tests: where atoms become edges and origins.

use super::*;
use crate::csharp::{Constant, MemberKind, Operator};

impl<'a> Reader<'a> {
    pub(super) fn assign(
        &mut self,
        operator: Option<Operator>,
        target: &'a Expr,
        value: &'a Expr,
    ) -> Atoms {
        if operator.is_none() && self.assign_to_data_object(target, value) {
            return Vec::new();
        }
        let text = self.assigned_text(operator, target, value);
        let mut atoms = self.value(value);
        match operator {
            None | Some(Operator::Coalesce) => {}
            Some(Operator::BitAnd | Operator::BitOr | Operator::BitXor) => {
                let current = self.value(target);
                atoms = self.mask(&current, &atoms);
            }
            Some(_) => atoms.clear(),
        }
        if let ExprKind::Member {
            target: Some(owner),
            ..
        }
        | ExprKind::Index(owner, _) = &target.kind
        {
            self.value(owner);
        }
        self.line = target.line;
        let targets = self.nodes_of(target);
        self.write(value, &atoms, &targets, &target.ty);
        if let Some(variable) = self.variable_of(target) {
            self.rebind(variable, atoms.clone(), text, operator.is_none());
        }
        if let Some(Variable::Element(array, _)) = self.element_variable(target) {
            self.rebind(Variable::Local(array), atoms.clone(), None, false);
        }
        atoms
    }

    pub(super) fn variable_of(&self, expr: &Expr) -> Option<Variable> {
        match expr.kind {
            ExprKind::Local(local) => Some(Variable::Local(local)),
            ExprKind::Index(..) => self.element_variable(expr),
            _ => self
                .nodes_of(expr)
                .first()
                .map(|&node| Variable::Outer(node)),
        }
    }

    /// A value given inside a branch is one more that the variable may have. A command is the
    /// exception: the code that follows fills in the new one.
    pub(super) fn rebind(
        &mut self,
        variable: Variable,
        atoms: Atoms,
        text: Option<Text>,
        replaces: bool,
    ) {
        let branches = self.branches;
        let binding = self.variables.entry(variable).or_default();
        let is_data_object = atoms
            .iter()
            .any(|a| matches!(a, Atom::Holder(_) | Atom::Parameter(..)));
        if replaces && (binding.branches == branches || is_data_object) {
            binding.atoms.clear();
        }
        merge(&mut binding.atoms, atoms);
        if replaces || text.is_some() {
            binding.text = text;
        }
    }

    /// Stores an expression's atoms, and notes a value that has none.
    pub(super) fn write(&mut self, value: &Expr, atoms: &[Atom], targets: &[Node], ty: &Type) {
        self.note_if_other(value, atoms, targets, ty);
        self.store(atoms, targets, ty);
    }

    pub(super) fn note_if_other(
        &mut self,
        value: &Expr,
        atoms: &[Atom],
        targets: &[Node],
        ty: &Type,
    ) {
        if atoms.is_empty() && self.nature(ty) == Nature::Plain && !self.is_nothing(value) {
            let literal = self.index.constant(value).and_then(|c| c.stored());
            (self.facts.other_writes).extend(targets.iter().map(|&node| (node, literal.clone())));
        }
    }

    /// `ty` is the type of the targets.
    pub(super) fn store(&mut self, atoms: &[Atom], targets: &[Node], ty: &Type) {
        match self.nature(ty) {
            Nature::Plain => targets.iter().for_each(|&target| self.flow(atoms, target)),
            Nature::Holder => targets
                .iter()
                .for_each(|&target| self.hand_over(atoms, target)),
            Nature::Coded(list) => {
                if let Some(code) = self.context.plain_code(list) {
                    self.test(atoms, &code);
                }
            }
            Nature::Other => {}
        }
    }

    pub(super) fn flow(&mut self, atoms: &[Atom], to: Node) {
        for from in nodes(atoms) {
            self.edge(from, to, Link::Copy);
        }
        for code in codes(atoms) {
            self.origin(to, code, Sighting::Written);
        }
    }

    /// Gives an argument to a method, and to every override of it.
    pub(super) fn pass(&mut self, value: &Expr, atoms: &[Atom], method: MemberId, position: usize) {
        let declared = &self.index[method];
        let Some(parameter) = declared
            .parameters
            .get(position)
            .filter(|p| self.nature(&p.ty) != Nature::Other)
        else {
            return;
        };
        let methods = [method]
            .into_iter()
            .chain(self.index.implementations(method));
        let mut targets: Vec<_> = methods.map(|m| Node::Parameter(m, position)).collect();
        if declared.kind == MemberKind::PrimaryConstructor {
            let owner = self.index[declared.owner].own_type();
            let mut members = self.index.members_of(declared.owner);
            if let Some(property) = members.find(|m| m.kind == MemberKind::Positional(position)) {
                targets.extend(self.context.member_nodes(property.id, &owner, true));
            }
        }
        self.write(value, atoms, &targets, &parameter.ty);
    }

    /// The atoms of a call's result, whichever override runs.
    pub(super) fn returned_by(&self, method: MemberId, ty: &Type) -> Atoms {
        let atom = match self.nature(ty) {
            Nature::Plain => Atom::Node,
            Nature::Holder => Atom::Holder,
            _ => return Vec::new(),
        };
        let methods = [method]
            .into_iter()
            .chain(self.index.implementations(method));
        methods
            .take(MAX_ATOMS)
            .map(|m| atom(Node::Return(m)))
            .collect()
    }

    pub(super) fn compare(&mut self, left: &[Atom], right: &[Atom]) {
        for (one, other) in [(left, right), (right, left)] {
            codes(one).for_each(|code| self.sight(other, code, Sighting::Compared));
            for to in nodes(other).into_iter().filter(|node| node.is_storage()) {
                (nodes(one).into_iter()).for_each(|from| self.edge(from, to, Link::Comparison));
            }
        }
    }

    /// Notes that the atoms are read as this code.
    pub(super) fn test(&mut self, atoms: &[Atom], code: &Code) {
        self.sight(atoms, code, Sighting::Cast);
    }

    fn sight(&mut self, atoms: &[Atom], code: &Code, bare: Sighting) {
        for node in nodes(atoms) {
            if self.has_own_numbering(node, code) {
                continue;
            }
            let bounds = self.ranged.iter().filter(|range| range.0 == node);
            let sighting = match bounds.map(|range| range.1).max() {
                Some(Some(bound)) if self.is_beyond(bound, code) => Sighting::AmongOthers,
                Some(_) => Sighting::InRange,
                None => bare,
            };
            self.origin(node, code, sighting);
        }
    }

    pub(super) fn single_out(&mut self, atoms: &[Atom], value: &Expr) {
        let tested = nodes(atoms).into_iter();
        match &value.kind {
            ExprKind::Literal(Constant::Integer(number @ 1.., _)) => {
                self.singled_out.extend(tested.map(|node| (node, *number)));
            }
            ExprKind::Literal(Constant::Text(text)) if !text.is_empty() => {
                (self.facts.spellings).extend(tested.map(|node| (node, text.clone())));
            }
            _ => {}
        }
    }

    pub(super) fn limit(&mut self, atoms: &[Atom], bound: &Expr) {
        let bound = match bound.kind {
            ExprKind::Literal(Constant::Integer(number, _)) => Some(number),
            _ => None,
        };
        (self.ranged).extend(nodes(atoms).into_iter().map(|node| (node, bound)));
    }

    /// A bound just past the last member only checks the value.
    fn is_beyond(&self, bound: i128, code: &Code) -> bool {
        let list = self.context.code_list(code.list).filter(|list| !list.flags);
        let members = list.iter().flat_map(|list| &list.members);
        let greatest = members.filter_map(|m| m.value.as_ref()?.as_integer()).max();
        code.form == Form::Value && greatest.is_some_and(|greatest| bound > greatest + 1)
    }

    /// Whether the code has dealt with a number that the enum lacks, as in `day == 7 ? Sunday : …`.
    fn has_own_numbering(&self, node: Node, code: &Code) -> bool {
        let is_member = |number| {
            let list = self.context.code_list(code.list);
            let mut members = list.iter().flat_map(|list| &list.members);
            members.any(|m| {
                m.value
                    .as_ref()
                    .is_none_or(|v| v.as_integer() == Some(number))
            })
        };
        (self.singled_out.iter()).any(|&(tested, number)| tested == node && !is_member(number))
    }

    fn edge(&mut self, from: Node, to: Node, link: Link) {
        if from != to {
            let place = self.place();
            self.facts.edges.push(Edge {
                from,
                to,
                link,
                place,
            });
        }
    }

    fn origin(&mut self, node: Node, code: &Code, sighting: Sighting) {
        let (code, place) = (code.clone(), self.place());
        self.facts.origins.push(Origin {
            node,
            code,
            sighting,
            place,
        });
    }
}
