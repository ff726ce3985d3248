//! An application's own attributes, such as `[LocalizedDescription("Key", typeof(Texts))]`.

use super::{Part, Text};
use crate::csharp::*;
use crate::sources::TextFormat;

impl Index {
    /// `None` for an attribute that gives no caption.
    pub(super) fn custom_part(&self, class: TypeId) -> Option<Part> {
        let base = self.unresolved_base(class).and_then(Type::external_name);
        let names = base.into_iter().chain([&*self[class].name]);
        names
            .map(|name| name.trim_end_matches("Attribute"))
            .find_map(|name| match name {
                _ if name.ends_with("Description") => Some(Part::Description),
                _ if name.ends_with("DisplayName") || name.ends_with("Display") => Some(Part::Name),
                _ => None,
            })
    }

    pub(super) fn custom_text<'i>(
        &'i self,
        class: TypeId,
        attribute: &'i Attribute,
        owner: TypeId,
    ) -> Option<Text<'i>> {
        let ExprKind::New(new) = &self.body(&attribute.code).value()?.kind else {
            return None;
        };
        let assigned = new.initializers.iter().filter_map(|item| match item {
            Initializer::Member { value, .. } => Some(value),
            _ => None,
        });
        let given = Vec::from_iter(new.arguments.iter().map(|a| &a.value).chain(assigned));
        let text = |value: &&Expr| Some(self.constant(value)?.as_text()?.to_owned());
        let key = given.iter().find_map(text)?;
        let scope = attribute.code.scope;
        let (mut classes, changes_key) = self.resource_classes_in(class);
        if let Some(stated) = given.iter().find_map(|value| type_of(value)) {
            classes = vec![stated.clone()];
        }
        match &classes[..] {
            _ if changes_key => None,
            [only] => Some(self.resource(only, key, scope)).filter(|text| {
                // The type may be there for another purpose.
                !text.files.0.is_empty() || text.written.is_some()
            }),
            [] if self.shows_argument(class, attribute) => {
                Some(self.plain_text(key, attribute, owner))
            }
            [] => Some(Text::entry(self.texts_of(TextFormat::Pack), key)),
            _ => None,
        }
    }

    fn code_of_attribute(&self, class: TypeId) -> impl Iterator<Item = &Code> {
        let members = self.class_chain(class).flat_map(|id| self.members_of(id));
        members.flat_map(|member| &member.code)
    }

    /// The classes of resources that an attribute's code names, and whether it looks up another
    /// key than the one that it is given.
    fn resource_classes_in(&self, class: TypeId) -> (Vec<Type>, bool) {
        let (mut classes, mut changes_key) = (Vec::new(), false);
        for code in self.code_of_attribute(class) {
            walk(&self.body(code).statements, &mut |expr| match &expr.kind {
                ExprKind::TypeOf(ty) if !self.resx_of(ty, code.scope).0.is_empty() => {
                    classes.push(ty.clone());
                }
                ExprKind::Member {
                    member: Some(id),
                    name,
                    ..
                } if name == "ResourceManager" && self[*id].modifiers.is_static => {
                    classes.push(self[self[*id].owner].own_type());
                }
                ExprKind::Call(call) if matches!(&*call.name, "GetString" | "GetProperty") => {
                    changes_key |= call.argument(0).is_some_and(is_composed);
                }
                _ => {}
            });
        }
        classes.sort();
        classes.dedup();
        (classes, changes_key)
    }

    /// Whether the class has the name or the base of .NET's own, and only hands its text on.
    fn shows_argument(&self, class: TypeId, attribute: &Attribute) -> bool {
        let base = self.unresolved_base(class).and_then(Type::external_name);
        let is_standard = [base.unwrap_or_default(), &attribute.name]
            .map(|name| name.trim_end_matches("Attribute"))
            .iter()
            .any(|name| matches!(*name, "Description" | "DisplayName" | "Display"));
        let mut computes = false;
        for code in self.code_of_attribute(class) {
            walk(&self.body(code).statements, &mut |expr| {
                computes |= match &expr.kind {
                    ExprKind::Call(call) if call.name == ".ctor" => (call.argument(0))
                        .is_some_and(|first| !matches!(first.kind, ExprKind::Parameter(_, 0))),
                    ExprKind::Call(_) | ExprKind::Index(..) => true,
                    _ => is_composed(expr),
                };
            });
        }
        is_standard && !computes
    }
}

fn type_of(value: &Expr) -> Option<&Type> {
    match &value.kind {
        ExprKind::TypeOf(ty) => Some(ty),
        _ => None,
    }
}

fn is_composed(text: &Expr) -> bool {
    match &text.kind {
        ExprKind::Binary(Operator::Add, ..) | ExprKind::Interpolated(_) => true,
        ExprKind::Call(call) => matches!(&*call.name, "Format" | "Concat" | "Join" | "Replace"),
        _ => false,
    }
}
