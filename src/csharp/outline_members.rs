//! The members of a file's outline.

use super::declarations::Shape;
use super::outline::{Reader, modifiers, type_parameters};
use super::syntax::Node;
use super::*;

impl Reader {
    pub(super) fn member_declaration(&mut self, node: Node, scope: Scope) {
        let (name, kind) = match node.kind() {
            "field_declaration" => return self.fields(node, scope),
            "property_declaration" => (node.field_name(), MemberKind::Property),
            "method_declaration" => (node.field_name(), MemberKind::Method),
            "enum_member_declaration" => (node.field_name(), MemberKind::EnumMember),
            "constructor_declaration" => (".ctor", MemberKind::Constructor),
            "indexer_declaration" => ("this", MemberKind::Indexer),
            "conversion_operator_declaration" => ("operator", MemberKind::Conversion),
            _ => return,
        };
        let Some(mut member) = self.member(node, name, kind, scope) else {
            return;
        };
        let scope = member.site.scope;
        let ty = node.field("type").or_else(|| node.field("returns"));
        member.ty = ty.map(Node::written_type).unwrap_or_default();
        if kind == MemberKind::Method {
            member.type_parameters = type_parameters(node);
        }
        if let Some(list) = node.field("parameters") {
            member.parameters = self.parameters(list, scope);
        }
        if let Some(body) = node.field("body") {
            member.code.extend(self.body(body, Role::Body, scope));
        }
        if kind == MemberKind::Constructor
            && let Some(chained) = node.child("constructor_initializer")
            && let Some(arguments) = chained.child("argument_list")
        {
            let role = (chained.child("base")).map_or(Role::ThisCall, |_| Role::BaseCall);
            let code = self.code(arguments, role, Shape::Arguments, scope);
            member.code.push(code);
        }
        self.accessors(node, &mut member);
        self.outline.members.push(member);
    }

    fn accessors(&self, node: Node, member: &mut Member) {
        let (scope, is_public) = (member.site.scope, member.modifiers.is_public);
        for accessor in node.field("accessors").iter().flat_map(|l| l.children()) {
            let (role, slot) = match accessor.field_name() {
                "get" => (Role::Getter, &mut member.getter),
                "set" | "init" => (Role::Setter, &mut member.setter),
                _ => continue,
            };
            let is_public = is_public && accessor.child("modifier").is_none();
            *slot = Some(Accessor { is_public });
            let body = accessor.field("body");
            (member.code).extend(body.and_then(|body| self.body(body, role, scope)));
        }
        match node.field("value") {
            Some(arrow) if arrow.kind() == "arrow_expression_clause" => {
                member.getter = Some(Accessor { is_public });
                member.code.extend(self.body(arrow, Role::Getter, scope));
            }
            Some(value) => member.code.push(self.value(value, scope)),
            None => {}
        }
    }

    fn fields(&mut self, node: Node, scope: Scope) {
        let Some(declaration) = node.child("variable_declaration") else {
            return;
        };
        let ty = declaration.field("type").map(Node::written_type);
        for variable in declaration.children_of_kind("variable_declarator") {
            let name = variable.field_name();
            let Some(mut field) = self.member(node, name, MemberKind::Field, scope) else {
                return;
            };
            field.ty = ty.clone().unwrap_or_default();
            let value = variable.assigned_value();
            (field.code).extend(value.map(|value| self.value(value, field.site.scope)));
            self.outline.members.push(field);
        }
    }

    pub(super) fn primary_constructor(
        &mut self,
        declaration: Node,
        base_arguments: Option<Node>,
        scope: Scope,
    ) {
        let Some(list) = declaration.child("parameter_list") else {
            return;
        };
        let kind = MemberKind::PrimaryConstructor;
        let Some(mut constructor) = self.member(list, ".ctor", kind, scope) else {
            return;
        };
        let inside = constructor.site.scope;
        constructor.parameters = self.parameters(list, inside);
        let base_call = |node| self.code(node, Role::BaseCall, Shape::Arguments, inside);
        constructor.code.extend(base_arguments.map(base_call));
        self.outline.members.push(constructor);
        if declaration.kind() != "record_declaration" {
            return;
        }
        for (position, node) in list.children_of_kind("parameter").enumerate() {
            let kind = MemberKind::Positional(position);
            if let Some(mut property) = self.member(node, node.field_name(), kind, scope) {
                let accessor = Some(Accessor { is_public: true });
                property.modifiers.is_public = true;
                (property.getter, property.setter) = (accessor, accessor);
                property.ty = (node.field("type").map(Node::written_type)).unwrap_or_default();
                self.outline.members.push(property);
            }
        }
    }

    /// The next member, with what every kind has. `None` outside a type.
    pub(super) fn member(
        &self,
        node: Node,
        name: &str,
        kind: MemberKind,
        outside: Scope,
    ) -> Option<Member> {
        let owner = outside.owner?;
        let id = MemberId(self.outline.members.len() as u32);
        let member = Some(id);
        let scope = Scope { member, ..outside };
        let mut modifiers = modifiers(node);
        let owner_kind = self.outline.types[owner.0 as usize].kind;
        modifiers.is_public |= matches!(owner_kind, TypeKind::Interface | TypeKind::Enum);
        modifiers.is_static |= kind == MemberKind::EnumMember;
        modifiers.is_const |= kind == MemberKind::EnumMember;
        Some(Member {
            id,
            owner,
            name: name.into(),
            kind,
            modifiers,
            ty: Type::Unknown,
            type_parameters: Vec::new(),
            parameters: Vec::new(),
            attributes: self.attributes(node, scope),
            getter: None,
            setter: None,
            code: Vec::new(),
            site: self.site(node, scope),
        })
    }

    fn parameters(&self, list: Node, scope: Scope) -> Vec<Parameter> {
        let parameter = |node: Node, is_params| {
            let default = node.assigned_value();
            Parameter {
                name: node.field_name().into(),
                ty: (node.field("type").map(Node::written_type)).unwrap_or_default(),
                is_this: node.tokens().any(|token| token.text() == "this"),
                is_params,
                default: default.map(|value| Box::new(self.value(value, scope))),
            }
        };
        let plain = list.children_of_kind("parameter");
        // The grammar puts the name and type of a `params` array on the list itself.
        let rest = list.field("name").map(|_| parameter(list, true));
        plain.map(|p| parameter(p, false)).chain(rest).collect()
    }

    pub(super) fn body(&self, node: Node, role: Role, scope: Scope) -> Option<Code> {
        Some(match node.kind() {
            "block" => self.code(node, role, Shape::Statements, scope),
            _ => self.code(node.last_operand()?, role, Shape::Expression, scope),
        })
    }

    fn value(&self, node: Node, scope: Scope) -> Code {
        self.code(node, Role::Value, Shape::Expression, scope)
    }
}
