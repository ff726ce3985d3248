//! The configuration of AutoMapper and Mapster: each pair of members is an assignment.

use super::*;
use crate::csharp::{Call, sole_return};

impl<'a> Sketcher<'a> {
    /// Reads a whole `CreateMap<A, B>().ForMember(…)` or `NewConfig<A, B>().Map(…)` chain, if that
    /// is what `outermost` ends.
    pub(super) fn configure_mapper(&mut self, outermost: &'a Call) -> bool {
        let is_start = |call: &Call| matches!(&*call.name, "CreateMap" | "NewConfig" | "ForType");
        let before = |call: &&'a Call| match &call.operands().next()?.kind {
            ExprKind::Call(inner) if !is_start(call) => Some(&**inner),
            _ => None,
        };
        if !is_start(outermost)
            && !outermost
                .operands()
                .next()
                .is_some_and(|first| crate::csharp::library::is_mapping(&first.ty))
        {
            return false;
        }
        let mut chain: Vec<_> = std::iter::successors(Some(outermost), before).collect();
        chain.reverse();
        let (true, [source, destination]) = (is_start(chain[0]), &chain[0].type_arguments[..])
        else {
            return false;
        };
        let (mut sides, mut by_hand) = ((source, destination), Vec::new());
        for calls in chain[1..].split(|call| matches!(&*call.name, "ReverseMap" | "TwoWays")) {
            by_hand.extend(calls.iter().flat_map(|call| self.configure_members(call)));
            let is_custom = |call: &&Call| {
                matches!(&*call.name, "ConvertUsing" | "MapWith" | "IgnoreNonMapped")
                    || call.name.starts_with("ForAll")
            };
            let everything = calls.iter().any(is_custom).then_some("*");
            if let Some(pair) = sides.0.declared().zip(sides.1.declared()) {
                let names = by_hand.iter().copied().chain(everything);
                self.found
                    .set_by_hand
                    .extend(names.map(|name| (pair, name.to_owned())));
            }
            let types = [self.type_slot(sides.0), self.type_slot(sides.1)];
            self.effect(Action::Pair, types[0], types[1]);
            sides = (sides.1, sides.0);
        }
        true
    }

    /// Returns the names of the members that the call configures.
    fn configure_members(&mut self, call: &'a Call) -> Vec<&'a str> {
        let arguments = || call.arguments.iter().map(|argument| &argument.value);
        let selected = |selector: &'a Expr| selector.selected_path()?.pop();
        let name = |selector: &'a Expr| match &selector.kind {
            ExprKind::NameOf(name, _) => Some(name.as_str()),
            ExprKind::Literal(constant) => constant.as_text(),
            _ => selected(selector)?.member_name(),
        };
        let mut source = call.argument(1).filter(|_| call.name == "Map");
        match &*call.name {
            "Ignore" => return arguments().filter_map(name).collect(),
            "Map" | "ForMember" | "ForPath" => arguments().skip(1).for_each(|options| {
                options.walk(&mut |expr| match &expr.kind {
                    ExprKind::Call(option) if option.name == "MapFrom" => {
                        source = option.argument(0)
                    }
                    _ => {}
                });
            }),
            _ => {
                arguments().for_each(|argument| self.visit(argument));
                return Vec::new();
            }
        }
        if let Some((target, source)) = call.argument(0).and_then(selected).zip(source) {
            let given = self.invoke(source, &[]);
            let from = match &source.kind {
                ExprKind::Lambda(_, body) => {
                    sole_return(body).map_or(&Type::Unknown, |value| &value.ty)
                }
                _ => &Type::Unknown,
            };
            self.pair(given, from, target);
        }
        Vec::from_iter(call.argument(0).and_then(name))
    }

    /// The mapper turns an enum into its name for a string, and parses a string for an enum.
    fn pair(&mut self, given: Slot, from: &Type, target: &'a Expr) {
        if matches!(self.nature(&target.ty), Nature::Coded(_)) && self.nature(from).is_followed() {
            let ty = self.type_slot(&target.ty);
            self.read_as(given, ty, Form::Parsed);
        } else {
            let step = if target.ty == Type::STRING {
                Step::Text
            } else {
                Step::Number
            };
            let given = self.converted_by(step, given, from);
            self.store(target, given, target);
        }
    }
}
