//! Calls of packages' methods, whose signatures are not in the source: what their lambdas receive,
//! and what they return.

use super::super::library::{MAPPING, SequenceMethod, sequence_of};
use super::arguments::Pending;
use super::*;

/// What `ExecuteUpdate` gives its lambda.
const SETTERS: &str = "SetPropertyCalls";

impl Lowerer<'_> {
    /// Lowers the arguments of a package's method, and returns the type of its result.
    pub(super) fn library_call(&mut self, call: &mut Call, pending: Vec<Pending>) -> Type {
        let owner = (call.target.as_ref().map(|t| t.ty.clone())).unwrap_or_default();
        let element = self.index.element_type(&self.bounded(&owner));
        let name = call.name.strip_suffix("Async").unwrap_or(&call.name);
        call.arguments = self.arguments_with(pending, |this, done| {
            let element = element.clone().unwrap_or_default();
            let other = done
                .first()
                .map(|a| this.element_of(&a.value.ty))
                .unwrap_or_default();
            match (name, done.len()) {
                ("TryParse", _) => vec![call.type_arguments.first().unwrap_or(&owner).clone()],
                ("TryGetValue", _) => vec![creation::part_of(&element, 1)],
                ("Join" | "GroupJoin", 2) => vec![other],
                ("Join", 3) | ("SelectMany", 1) => vec![element, other],
                ("GroupJoin", 3) => vec![element, sequence_of(other)],
                ("ExecuteUpdate", _) => vec![Type::named(SETTERS, vec![element])],
                ("SetProperty", _) => owner.arguments().to_vec(),
                // AutoMapper: the destination, then options whose `MapFrom` takes the source.
                ("ForMember" | "ForPath" | "Map", 0) | ("Ignore", _)
                    if library::is_mapping(&owner) =>
                {
                    owner.arguments().last().cloned().into_iter().collect()
                }
                ("ForMember" | "ForPath" | "ForCtorParam", _) => vec![owner.clone()],
                (_, _) if library::is_mapping(&owner) => owner.arguments().to_vec(),
                // Dapper's multi-mapping: one object for each type argument but the last.
                ("Query", _) if call.type_arguments.len() > 2 => call.type_arguments.clone(),
                // Its lambda starts from the last include, not from the elements.
                ("ThenInclude", _) => Vec::new(),
                _ => vec![element.or(&library::lambda_subject(&owner, &call.type_arguments))],
            }
        });
        let sequence = SequenceMethod::named(name).zip(element);
        match (name, sequence) {
            (_, Some((method, element))) => self.sequence_result(call, method, element),
            ("Invoke", _) => {
                let result = library::delegate_signature(&owner).and_then(|s| s.1);
                result.cloned().unwrap_or_default()
            }
            ("GetValueOrDefault", _) if library::is_dictionary(&owner) => {
                owner.arguments().last().cloned().unwrap_or_default()
            }
            ("CreateMap" | "NewConfig" | "ForType", _) => {
                Type::named(MAPPING, call.type_arguments.clone())
            }
            ("ReverseMap" | "TwoWays", _) => {
                Type::named(MAPPING, owner.arguments().iter().rev().cloned().collect())
            }
            _ if matches!(owner.external_name(), Some(MAPPING | SETTERS))
                || library::returns_itself(&owner, name) =>
            {
                owner
            }
            ("New" | "True" | "False" | "Create", _) if call.is_on("PredicateBuilder") => {
                Type::named("ExpressionStarter", call.type_arguments.clone())
            }
            _ if library::is_transparent(name) => owner.without_nullable().clone(),
            ("FromResult", _) => (call.argument(0).map(|a| a.ty.clone())).unwrap_or_default(),
            _ => library::method_type(&owner, name, &call.type_arguments),
        }
    }

    fn sequence_result(&self, call: &Call, method: SequenceMethod, element: Type) -> Type {
        let is_function =
            |e: &&Expr| matches!(e.kind, ExprKind::Lambda(..) | ExprKind::MethodGroup(..));
        let results: Vec<_> = call
            .operands()
            .filter(is_function)
            .map(|f| f.ty.clone())
            .collect();
        let last = results.last().cloned().unwrap_or_default();
        let is_extreme = matches!(call.name.trim_end_matches("Async"), "Min" | "Max");
        match method {
            SequenceMethod::Keeps => sequence_of(element),
            SequenceMethod::Picks if is_extreme && !results.is_empty() => last,
            SequenceMethod::Picks => element,
            SequenceMethod::Flattens if results.len() == 1 => sequence_of(self.element_of(&last)),
            SequenceMethod::Projects | SequenceMethod::Flattens => sequence_of(last),
            SequenceMethod::Groups | SequenceMethod::Indexes => {
                let key = results.first().cloned().unwrap_or_default();
                let pair = vec![key, results.get(1).cloned().unwrap_or(element)];
                match call.name.starts_with("ToDictionary") {
                    true => Type::named("Dictionary", pair),
                    false => Type::named("ILookup", pair),
                }
            }
            SequenceMethod::Visits => Type::Unknown,
        }
    }
}
