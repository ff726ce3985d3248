//! AutoMapper profiles: each pair of members is an assignment.

use super::*;
use crate::csharp::{Call, CodeListKind, sole_return};
use crate::model::same_name;

impl<'a> Reader<'a> {
    /// Reads a whole `CreateMap<A, B>().ForMember(…)` chain, if that is what `outermost` ends.
    pub(super) fn read_mapper(&mut self, outermost: &'a Call) -> bool {
        let mut chain: Vec<_> = std::iter::successors(Some(outermost), |call| {
            match &call.operands().next()?.kind {
                ExprKind::Call(inner) if call.name != "CreateMap" => Some(&**inner),
                _ => None,
            }
        })
        .collect();
        chain.reverse();
        let ("CreateMap", [source, destination]) = (&*chain[0].name, &chain[0].type_arguments[..])
        else {
            return false;
        };
        let mut sides = (source, destination);
        let mut set_by_hand = Vec::new();
        for calls in chain[1..].split(|call| call.name == "ReverseMap") {
            set_by_hand.extend(calls.iter().filter_map(|call| self.for_member(call)));
            let is_custom = |c: &&Call| c.name == "ConvertUsing" || c.name.starts_with("ForAll");
            if !calls.iter().any(is_custom) {
                self.pair_by_name(sides.0, sides.1, &set_by_hand);
            }
            sides = (sides.1, sides.0);
        }
        true
    }

    /// Returns the name of the member that the call configures.
    fn for_member(&mut self, call: &'a Call) -> Option<&'a str> {
        let selector = call.argument(0).filter(|_| call.name.starts_with("For"))?;
        let name = selector.selected_path()?.last()?.member_name()?;
        let target = *selector.selected_path()?.last()?;
        let mut source = None;
        call.argument(1)?.walk(&mut |expr| match &expr.kind {
            ExprKind::Call(option) if option.name == "MapFrom" => source = option.argument(0),
            _ => {}
        });
        if let Some(source) = source
            && let ExprKind::Lambda(_, body) = &source.kind
            && let Some(value) = sole_return(body)
        {
            let atoms = self.value(value);
            self.pair(&atoms, &value.ty, &self.nodes_of(target), &target.ty);
        }
        Some(name)
    }

    fn pair_by_name(&mut self, source: &Type, destination: &Type, set_by_hand: &[&str]) {
        let sources = self.index.value_members(source);
        for (to, to_type) in self.index.value_members(destination) {
            let name = &self.index[to].name;
            let same = sources
                .iter()
                .find(|(id, _)| same_name(&self.index[*id].name, name));
            let is_paired =
                self.index[to].modifiers.is_public && !set_by_hand.contains(&name.as_str());
            let Some((from, from_type)) = same.filter(|_| is_paired) else {
                continue;
            };
            let atoms: Atoms = match self.nature(from_type) {
                Nature::Plain => (self.context.member_nodes(*from, source, false).into_iter())
                    .map(Atom::Node)
                    .collect(),
                Nature::Coded(list) => self
                    .context
                    .plain_code(list)
                    .map(Atom::Code)
                    .into_iter()
                    .collect(),
                _ => continue,
            };
            let targets = self.context.member_nodes(to, destination, false);
            self.pair(&atoms, from_type, &targets, &to_type);
        }
    }

    /// The mapper turns an enum into its name for a string, and parses a string for an enum.
    fn pair(&mut self, atoms: &[Atom], from: &Type, targets: &[Node], to: &Type) {
        match self.nature(to) {
            Nature::Coded(list)
                if *from == Type::STRING && self.context.is_list_of(list, CodeListKind::Enum) =>
            {
                self.test(atoms, &Code::new(list, Form::Parsed));
            }
            _ if *to == Type::STRING => self.store(&self.named_if_enum(from, atoms), targets, to),
            _ => self.store(atoms, targets, to),
        }
    }
}
