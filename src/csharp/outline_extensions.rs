//! The members of an `extension` block, as the static methods that they compile to.
//!
//! Each takes the receiver first. For a static member that is a type, and has no name.

use super::outline::{Reader, modifiers, type_parameters};
use super::syntax::Node;
use super::*;

/// What goes before an extension property's name, in those of its accessors.
pub const GETTER: &str = "get_";
pub const SETTER: &str = "set_";

impl Reader {
    pub(super) fn extension_block(&mut self, block: Node, scope: Scope) {
        let body = block.child("extension_body");
        for node in body.iter().flat_map(|body| body.children()) {
            let first = self.outline.members.len();
            match node.kind() {
                "method_declaration" => self.member_declaration(node, scope),
                "property_declaration" => self.extension_property(node, scope),
                _ => {}
            }
            let receiver = block.child("receiver_parameter");
            let named = receiver.filter(|_| !modifiers(node).is_static);
            for member in &mut self.outline.members[first..] {
                let ty = receiver.and_then(|receiver| receiver.field("type"));
                let ty = ty.map(Node::written_type).unwrap_or_default();
                let receiver = Parameter {
                    is_this: true,
                    ..parameter(named.map_or("", Node::field_name), ty)
                };
                member.parameters.insert(0, receiver);
                member.type_parameters.splice(0..0, type_parameters(block));
                member.modifiers.is_static = true;
            }
        }
    }

    fn extension_property(&mut self, node: Node, scope: Scope) {
        let ty = (node.field("type").map(Node::written_type)).unwrap_or_default();
        let listed = node.field("accessors").map(Node::children);
        let listed = (listed.into_iter().flatten())
            .map(|accessor| (accessor.field_name() == "get", accessor.field("body")));
        for (gets, body) in listed.chain(node.field("value").map(|arrow| (true, Some(arrow)))) {
            let name = [if gets { GETTER } else { SETTER }, node.field_name()].concat();
            let Some(mut method) = self.member(node, &name, MemberKind::Method, scope) else {
                return;
            };
            method.ty = match gets {
                true => ty.clone(),
                false => Type::Primitive(Primitive::Void),
            };
            (method.parameters).extend((!gets).then(|| parameter("value", ty.clone())));
            let inside = method.site.scope;
            (method.code).extend(body.and_then(|body| self.body(body, Role::Body, inside)));
            self.outline.members.push(method);
        }
    }
}

fn parameter(name: &str, ty: Type) -> Parameter {
    Parameter {
        name: name.into(),
        ty,
        is_this: false,
        is_params: false,
        default: None,
    }
}
