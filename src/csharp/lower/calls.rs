//! Calls: which method is meant, and its arguments.

use super::access::Qualifier;
use super::arguments::{Choice, Pending};
use super::*;

impl Lowerer<'_> {
    pub(super) fn name_of(&mut self, node: Node, named: Node) -> Expr {
        let name = named.field("name").unwrap_or(named).segment(0).name;
        let kind = ExprKind::NameOf(name.into(), Box::new(self.value(named)));
        self.at(node, kind, Type::STRING)
    }

    pub(super) fn invocation(&mut self, node: Node) -> Option<Expr> {
        let function = node.field("function")?;
        let nodes = node.field("arguments")?.children();
        if function.text() == "nameof" {
            return Some(self.name_of(node, nodes.first()?.last_operand()?));
        }
        let (target, name, methods) = self.callee(function)?;
        let mut pending = self.pending_arguments(&nodes);
        let mut call = Call {
            target,
            name: name.name,
            type_arguments: name.arguments,
            arguments: Vec::new(),
            method: None,
        };
        let chosen = self.choose(&methods, &pending, &call.type_arguments);
        let ty = match chosen.or_else(|| self.extension(&mut call, &mut pending, function)) {
            Some(mut choice) => {
                call.arguments = self.arguments_for(&mut choice, pending);
                call.method = choice.certain_method();
                call.type_arguments = choice.type_arguments.clone();
                self.result_of(&choice)
            }
            None => self.library_call(&mut call, pending),
        };
        // A chain of calls is reported at the line of each one's name.
        let place = function.field("name").unwrap_or(node);
        Some(self.at(place, ExprKind::Call(Box::new(call)), ty))
    }

    /// The target, the name, and the source's methods that it could mean.
    fn callee(&mut self, function: Node) -> Option<Callee> {
        let invoke = |delegate| {
            let name = "Invoke".into();
            Some((
                Some(delegate),
                Segment {
                    name,
                    arguments: Vec::new(),
                },
                Candidates::default(),
            ))
        };
        match function.kind() {
            "identifier" | "generic_name" => {
                let name = self.segment(function);
                let (target, methods) = self.methods_in_scope(function, &name.name);
                let is_local = self.local(&name.name).is_some();
                let variable = self.variable(function, &name.name);
                match variable.filter(|_| is_local || methods.is_empty()) {
                    Some(delegate) => invoke(delegate),
                    None => Some((target, name, methods)),
                }
            }
            "member_access_expression" | "member_binding_expression" | "qualified_name" => {
                let name = self.segment(function.field("name")?);
                let target = match self.receiver(function, &name.name)? {
                    Qualifier::Value(value) => value,
                    Qualifier::Namespace(namespace) => self.unresolved(function, &namespace),
                };
                let owner = self.bounded(&target.ty);
                let methods = self.index.methods_named(&owner, &name.name);
                let field = self.index.find_value(&owner, &name.name);
                if field.is_some_and(|(_, ty)| library::delegate_signature(&ty).is_some()) {
                    return invoke(self.member_of(target, &name.name, function));
                }
                Some((Some(target), name, methods))
            }
            _ => invoke(self.value(function)),
        }
    }

    pub(super) fn pending_arguments<'t>(&mut self, nodes: &[Node<'t>]) -> Vec<Pending<'t>> {
        let pending = nodes.iter().filter_map(|argument| {
            let node = argument.tokens().last()?;
            let waits = matches!(
                node.kind(),
                "lambda_expression"
                    | "anonymous_method_expression"
                    | "collection_expression"
                    | "implicit_object_creation_expression"
                    | "declaration_expression"
            );
            Some(Pending {
                name: argument.field("name").map(|name| name.name().to_owned()),
                value: (!waits).then(|| self.value(node)),
                node,
                is_out: argument
                    .tokens()
                    .any(|token| matches!(token.kind(), "out" | "ref")),
            })
        });
        let mut all = Vec::with_capacity(nodes.len());
        all.extend(pending);
        all
    }

    pub(super) fn arguments_for(
        &mut self,
        choice: &mut Choice,
        pending: Vec<Pending>,
    ) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(pending.len());
        for (at, argument) in pending.into_iter().enumerate() {
            let value = argument.value.unwrap_or_else(|| {
                let declared = self.declared_parameter(choice, at, None);
                let value = self.expr(argument.node, &self.instantiated(choice, &declared));
                let result = library::delegate_signature(&declared).and_then(|s| s.1);
                self.infer(choice, result.unwrap_or(&declared), &value.ty);
                value
            });
            arguments.push(Argument {
                name: argument.name,
                value,
                is_out: argument.is_out,
                parameter: choice.parameter_of(at),
            });
        }
        arguments
    }

    /// `inputs` gives, from the arguments so far, what the next one receives: a lambda's
    /// parameters, or the type of an `out var` or `new()`.
    pub(super) fn arguments_with(
        &mut self,
        pending: Vec<Pending>,
        inputs: impl Fn(&Self, &[Argument]) -> Vec<Type>,
    ) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(pending.len());
        for argument in pending {
            let is_lambda = argument.lambda_arity().is_some();
            let value = argument.value.unwrap_or_else(|| {
                let mut inputs = inputs(self, &arguments);
                let expected = match is_lambda {
                    true => Type::named("Action", inputs),
                    false => inputs.pop().unwrap_or_default(),
                };
                self.expr(argument.node, &expected)
            });
            arguments.push(Argument {
                name: argument.name,
                value,
                is_out: argument.is_out,
                parameter: None,
            });
        }
        arguments
    }
}

type Callee = (Option<Expr>, Segment, Candidates);
