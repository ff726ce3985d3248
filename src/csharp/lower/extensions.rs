//! The source's extension methods and properties, whose receiver becomes their first argument.

use super::super::library::SequenceMethod;
use super::super::outline_extensions::{GETTER, SETTER};
use super::arguments::{Choice, Pending};
use super::*;

impl Lowerer<'_> {
    /// If one of the source's extension methods fits, the target becomes the first argument.
    pub(super) fn extension<'t>(
        &self,
        call: &mut Call,
        pending: &mut Vec<Pending<'t>>,
        node: Node<'t>,
    ) -> Option<Choice> {
        let target = call.target.as_ref()?;
        // These are LINQ's or the object's own, unless the receiver is known to be something else.
        let is_common = SequenceMethod::named(&call.name).is_some()
            || matches!(
                &*call.name,
                "ToString" | "Equals" | "Contains" | "Add" | "Parse"
            );
        if is_common && target.ty.declared().is_none() {
            return None;
        }
        let methods = self.extensions_for(target, &call.name);
        methods.first()?;
        let receiver = Pending {
            name: None,
            value: call.target.take(),
            node,
            is_out: false,
        };
        pending.insert(0, receiver);
        let choice = self.choose(&methods, pending, &call.type_arguments);
        if choice.is_none() {
            call.target = pending.remove(0).value;
        }
        choice
    }

    /// A type has only the static members of extension blocks, whose receiver has no name.
    fn extensions_for(&self, target: &Expr, name: &str) -> Candidates {
        let all = self.index.extensions_named(name);
        if !matches!(target.kind, ExprKind::TypeName) {
            return all;
        }
        let is_static = |id: MemberId| self.index[id].parameters[0].name.is_empty();
        all.iter()
            .filter(|(id, _)| is_static(*id))
            .cloned()
            .collect()
    }

    /// The call of an extension property's getter, or else the target back again.
    pub(super) fn extension_property(
        &self,
        target: Expr,
        name: &str,
        node: Node,
    ) -> Result<Expr, Expr> {
        // A value of an unknown type may have a property of its own by this name.
        if target.ty == Type::Unknown {
            return Err(target);
        }
        let name = [GETTER, name].concat();
        let getters = self.extensions_for(&target, &name);
        if getters.is_empty() {
            return Err(target);
        }
        let mut pending = [Pending {
            name: None,
            value: Some(target),
            node,
            is_out: false,
        }];
        let choice = self.choose(&getters, &pending, &[]);
        let target = pending[0]
            .value
            .take()
            .unwrap_or_else(|| self.unknown(node));
        let Some(choice) = choice.filter(|choice| choice.certain_method().is_some()) else {
            return Err(target);
        };
        let call = Call {
            target: None,
            name: name.into(),
            type_arguments: choice.type_arguments.clone(),
            arguments: vec![positional(target, 0)],
            method: choice.certain_method(),
        };
        Ok(self.at(
            node,
            ExprKind::Call(Box::new(call)),
            self.result_of(&choice),
        ))
    }

    /// An assignment to an extension property is a call of its setter. A compound one gives it a
    /// value that is not followed.
    pub(super) fn assigned(
        &self,
        operator: Option<Operator>,
        mut target: Box<Expr>,
        mut value: Box<Expr>,
    ) -> ExprKind {
        let setter = |getter: MemberId| {
            let getter = &self.index[getter];
            let name = [SETTER, getter.name.strip_prefix(GETTER)?].concat();
            let mut siblings = self.index.members_of(getter.owner);
            siblings.find(|m| m.name == name && m.site.offset == getter.site.offset)
        };
        let ExprKind::Call(call) = &mut target.kind else {
            return ExprKind::Assign(operator, target, value);
        };
        let Some(setter) = call.method.and_then(setter) else {
            return ExprKind::Assign(operator, target, value);
        };
        if operator.is_some() {
            let (ty, line) = (target.ty.clone(), value.line);
            value = Box::new(Expr {
                kind: ExprKind::Other(vec![*value]),
                ty,
                line,
            });
        }
        (call.name, call.method) = (setter.name.clone(), Some(setter.id));
        call.arguments.push(positional(*value, 1));
        target.kind
    }
}

fn positional(value: Expr, position: usize) -> Argument {
    Argument {
        name: None,
        value,
        is_out: false,
        parameter: Some(position),
    }
}
