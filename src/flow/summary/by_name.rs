//! Members that a library reads or fills by their names: from rows, from another object, or from
//! a request.

use std::sync::Arc;

use super::steps::as_rows;
use super::*;
use crate::csharp::{MemberId, Type};
use crate::flow::context::Nature;
use crate::model::{Literal, same_name};

impl Frame<'_> {
    /// Reads rows as objects of this type, or as tuples.
    pub(super) fn fill(&mut self, effect: &Effect, ty: &Type) {
        if !matches!(effect.action, Action::Cast(Form::Unknown, _)) {
            return;
        }
        let rows = self.contents(&effect.subject).map(|atom| match atom {
            Atom::Built(Shape::SomeCell, rows) => Some(rows[0].clone()),
            _ => (!atom.waits() && as_rows(atom).is_none()).then_some(Value::NOTHING),
        });
        let (waiting, rows) = (rows.only(Atom::waits), rows.only(|atom| !atom.waits()));
        self.keep(effect.causing(effect.action.clone(), waiting, ty.into()));
        if rows.is_nothing() {
            return;
        }
        let effect = Effect {
            is_by_sql: true,
            ..effect.clone()
        };
        if let Type::Fields(fields) = ty {
            for (at, (_, field)) in fields.iter().enumerate() {
                let cell = self.stepped(Step::Part, &rows, &Literal::Number(at as i128).into());
                self.emit(effect.causing(effect.action.clone(), cell, field.into()));
            }
        }
        for (member, member_type) in self.context.data_members(ty).iter() {
            let name = &self.context.index[*member].name;
            for column in self.context.type_maps.columns(ty.declared(), name) {
                let cell = self.stepped(Step::Part, &rows, &Literal::Text(column).into());
                self.assign(&effect, (ty, *member, member_type), cell, Form::Unknown);
            }
        }
    }

    pub(super) fn pair(&mut self, effect: Effect) {
        if effect.is_open() {
            return self.keep(effect);
        }
        let types = |value: &Value| -> Vec<Arc<Type>> {
            let classes = value.atoms().iter().filter_map(|atom| match atom {
                Atom::Type(ty) => Some(
                    self.context
                        .index
                        .element_type(ty)
                        .map_or(ty.clone(), Arc::new),
                ),
                _ => None,
            });
            classes.collect()
        };
        let (sources, destinations) = (types(&effect.subject), types(&effect.object));
        for destination in &destinations {
            if effect.subject.atoms() == [Atom::Outside] {
                let wholesale = Effect {
                    is_wholesale: true,
                    ..effect.clone()
                };
                self.fill_from_outside(&wholesale, destination, &mut Vec::new());
            }
            sources
                .iter()
                .for_each(|source| self.copy_members(&effect, source, destination));
        }
    }

    fn fill_from_outside(&mut self, effect: &Effect, ty: &Type, seen: &mut Vec<TypeId>) {
        let Some(class) = ty.declared().filter(|class| !seen.contains(class)) else {
            return;
        };
        seen.push(class);
        let context = self.context;
        for (member, member_type) in context.data_members(ty).iter() {
            let location = context.location(*member, ty, false);
            match context.nature(member_type) {
                Nature::Plain
                    if context.index[*member]
                        .setter
                        .is_none_or(|setter| setter.is_public) =>
                {
                    self.emit(effect.causing(
                        Action::Store,
                        location.written,
                        Atom::Outside.into(),
                    ));
                }
                // An entity's navigations lead to the whole model.
                Nature::Class if !context.is_entity(class) => {
                    let inner = context.index.element_type(member_type);
                    self.fill_from_outside(effect, inner.as_ref().unwrap_or(member_type), seen);
                }
                _ => {}
            }
        }
    }

    /// A mapper turns an enum into its name for a string, and parses a string for an enum.
    fn copy_members(&mut self, effect: &Effect, source: &Type, destination: &Type) {
        let (program, index) = (self.program, self.context.index);
        let by_hand = source
            .declared()
            .zip(destination.declared())
            .and_then(|pair| program.set_by_hand.get(&pair));
        for (member, ty) in self.context.data_members(destination).iter() {
            let name = &index[*member].name;
            if !index[*member].modifiers.is_public
                || by_hand.is_some_and(|names| names.iter().any(|own| own == name || own == "*"))
            {
                continue;
            }
            let step = if *ty == Type::STRING {
                Step::Text
            } else {
                Step::Number
            };
            let given = self.member_named(source, name).map(|atom| match atom {
                Atom::Code(code) => Some(self.context.converted(code, step)),
                _ => None,
            });
            self.assign(effect, (destination, *member, ty), given, Form::Parsed);
        }
    }

    pub(super) fn member_named(&self, owner: &Type, name: &str) -> Value {
        let members = self.context.data_members(owner);
        let Some((member, ty)) = members
            .iter()
            .find(|member| same_name(&self.context.index[member.0].name, name))
        else {
            return Value::NOTHING;
        };
        match self.context.nature(ty) {
            Nature::Coded(list) => Code::new(list, Form::Whole).into(),
            Nature::Class | Nature::Amount => Atom::Foreign.into(),
            _ => self.context.location(*member, owner, false).read,
        }
    }

    fn assign(
        &mut self,
        effect: &Effect,
        (owner, member, ty): (&Type, MemberId, &Type),
        value: Value,
        form: Form,
    ) {
        if value.is_nothing() || self.context.index.element_type(ty).is_some() {
            return;
        }
        match self.context.nature(ty) {
            Nature::Coded(_) => {
                self.emit(effect.causing(Action::Cast(form, None), value, ty.into()))
            }
            Nature::Plain => {
                // To load an entity is not to write its columns.
                let written = self.context.location(member, owner, false).written;
                let target =
                    written.only(|target| !effect.is_by_sql || matches!(target, Atom::Member(_)));
                self.emit(effect.causing(Action::Store, target, value));
            }
            _ => {}
        }
    }
}
