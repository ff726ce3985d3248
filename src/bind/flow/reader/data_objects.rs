//! Commands, parameters and bulk copies as objects: made with `new`, and set up by assignment.

use super::*;
use crate::bind::flow::context::is_parameter_type;
use crate::csharp::{Call, Initializer, New};

impl<'a> Reader<'a> {
    /// `new SqlCommand(…)`, `new SqlParameter(…)` and other holders.
    pub(super) fn data_object(&mut self, expr: &'a Expr, new: &'a New) -> Option<Atoms> {
        let is_one = self.index.element_type(&expr.ty).is_none();
        (is_one && self.nature(&expr.ty) == Nature::Holder).then_some(())?;
        let atoms: Vec<_> = new.arguments.iter().map(|a| self.value(&a.value)).collect();
        let values: Vec<_> = new.arguments.iter().map(|a| &a.value).zip(&atoms).collect();
        let mut object = if expr.ty.external_name().is_some_and(is_parameter_type) {
            let name = values
                .first()
                .and_then(|(name, _)| self.constant_text(name));
            let given: Atoms = values
                .iter()
                .skip(1)
                .flat_map(|(v, atoms)| self.as_sent(v, atoms))
                .collect();
            vec![self.parameter(name.unwrap_or_default(), &given)]
        } else {
            let command = self
                .command_from(&values, expr)
                .unwrap_or_else(|| self.new_site());
            self.send_objects(command, &values);
            self.hand_over(&atoms.concat(), command);
            vec![Atom::Holder(command)]
        };
        for initializer in &new.initializers {
            if let Initializer::Member { name, value, .. } = initializer {
                self.set_property(&mut object, name, value);
            }
        }
        Some(object)
    }

    /// Follows `command.CommandText = …`, `parameter.Value = …` and `row["Status"] = …`, and
    /// returns whether that is what the assignment was.
    pub(super) fn assign_to_data_object(&mut self, target: &'a Expr, value: &'a Expr) -> bool {
        let (owner, property) = match &target.kind {
            ExprKind::Member {
                target: Some(owner),
                name,
                member: None,
            } => (&**owner, name.as_str()),
            _ => (target, "Value"),
        };
        if let ExprKind::Index(container, keys) = &owner.kind
            && property == "Value"
            && let Some(name) = keys.first().and_then(|key| self.constant_text(key))
        {
            let (container_atoms, given) = (self.value(container), self.sendable(value));
            self.send_value(&holders(&container_atoms), &name, &given);
            if let ExprKind::Local(local) = container.kind {
                self.rebind(
                    Variable::Local(local),
                    vec![Atom::Field(name, given)],
                    None,
                    false,
                );
            }
            return true;
        }
        if std::ptr::eq(owner, target) {
            return false;
        }
        let mut object = self.value(owner);
        self.set_property(&mut object, property, value);
        let is_data_object = object
            .iter()
            .any(|a| matches!(a, Atom::Holder(_) | Atom::Parameter(..)));
        if let Some(variable) = self.variable_of(owner).filter(|_| is_data_object) {
            self.rebind(variable, object, None, true);
        }
        true
    }

    fn set_property(&mut self, object: &mut Atoms, property: &str, value: &'a Expr) {
        let given = self.sendable(value);
        let parameter = object.iter_mut().rev().find_map(|atom| match atom {
            Atom::Parameter(name, node) => Some((name, *node)),
            _ => None,
        });
        match (property, parameter) {
            ("Value" | "SqlValue", Some((_, node))) => self.flow(&given, node),
            ("ParameterName", Some((name, _))) => {
                *name = self.constant_text(value).unwrap_or_default()
            }
            ("ParameterName", None) => {
                let name = self.constant_text(value).unwrap_or_default();
                *object = vec![self.parameter(name, &[])];
            }
            ("CommandText", _) => {
                let text = self.text(value).unwrap_or_default();
                self.change_command(object, |this, command| this.set_text(command, &text));
            }
            ("DestinationTableName", _) => {
                let table = self.constant_text(value).unwrap_or_default();
                let statement = Statement::BulkCopy(table, Vec::new());
                self.change_command(object, |this, copy| {
                    this.facts.commands.push((copy, statement, this.place()))
                });
            }
            _ => holders(object)
                .into_iter()
                .for_each(|holder| self.hand_over(&given, holder)),
        }
    }

    /// A command that already has a text, or that came from elsewhere, becomes a new one.
    fn change_command(&mut self, object: &mut Atoms, set: impl FnOnce(&mut Self, Node)) {
        let is_blank = |node: &Node| {
            matches!(node, Node::Site(..)) && !self.facts.commands.iter().any(|c| c.0 == *node)
        };
        let blank = holders(object).into_iter().find(is_blank);
        let command = blank.unwrap_or_else(|| self.new_site());
        set(self, command);
        *object = vec![Atom::Holder(command)];
    }

    pub(super) fn map_column(&mut self, call: &Call, copies: &[Node]) -> Option<()> {
        let pair = (
            self.constant_text(call.argument(0)?)?,
            self.constant_text(call.argument(1)?)?,
        );
        for (node, statement, _) in &mut self.facts.commands {
            if let (true, Statement::BulkCopy(_, pairs)) = (copies.contains(node), statement) {
                pairs.push(pair.clone());
            }
        }
        Some(())
    }
}
