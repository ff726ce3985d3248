//! Simple names, member access and indexing.

use super::super::names::Meaning;
use super::*;

/// What stands before a dot.
pub enum Qualifier {
    Value(Expr),
    Namespace(String),
}

impl Lowerer<'_> {
    pub(super) fn name_or_access(&mut self, node: Node) -> Option<Expr> {
        Some(match self.qualifier(node)? {
            Qualifier::Value(value) => value,
            Qualifier::Namespace(name) => self.unresolved(node, &name),
        })
    }

    pub(super) fn qualifier(&mut self, node: Node) -> Option<Qualifier> {
        match node.kind() {
            "identifier" | "generic_name" => Some(self.simple_name(node)),
            "predefined_type" => Some(self.meant(node, Meaning::Type(node.written_type()))),
            "member_access_expression"
            | "qualified_name"
            | "alias_qualified_name"
            | "member_binding_expression" => {
                let name = self.segment(node.field("name")?);
                let outer = self.receiver(node, &name.name)?;
                Some(self.qualified(outer, &name, node))
            }
            _ => Some(Qualifier::Value(self.value(node))),
        }
    }

    /// The left side of a member access.
    pub(super) fn receiver(&mut self, access: Node, member: &str) -> Option<Qualifier> {
        if access.kind() == "member_binding_expression" {
            return self.conditional_receiver.take().map(Qualifier::Value);
        }
        let left = ["expression", "qualifier", "alias"]
            .iter()
            .find_map(|f| access.field(f))?;
        if left.text() == "global" {
            return Some(Qualifier::Namespace(String::new()));
        }
        // `a.b.c` recurses here, so its depth is counted here. `expr` counts that of the rest.
        let found = match left.field("name") {
            Some(_) => self.deeper(|this| this.qualifier(left))?,
            None => self.qualifier(left)?,
        };
        // With a property named as its type is, `Status.Paid` means the type.
        if let Qualifier::Value(value) = &found
            && let Some(id) = value.ty.declared()
            && self.index[id].name == left.name()
            && self.index.has_static_member(id, member)
        {
            let ty = value.ty.without_nullable().clone();
            return Some(self.meant(left, Meaning::Type(ty)));
        }
        Some(found)
    }

    pub(super) fn segment(&self, node: Node) -> Segment {
        let mut segment = node.segment(0);
        for argument in &mut segment.arguments {
            *argument = self.index.resolve(argument, self.scope);
        }
        segment
    }

    fn simple_name(&mut self, node: Node) -> Qualifier {
        if node.kind() == "identifier"
            && let Some(value) = self.variable(node, node.name())
        {
            return Qualifier::Value(value);
        }
        let segment = self.segment(node);
        let name = segment.name.as_str();
        if let Some(meaning) = self.index.simple_name(&segment, self.scope) {
            return self.meant(node, meaning);
        }
        let (target, methods) = self.methods_in_scope(node, name);
        if !methods.is_empty() {
            return Qualifier::Value(self.method_group(node, target, methods));
        }
        match Primitive::from_system_name(name) {
            Some(primitive) => self.meant(node, Meaning::Type(Type::Primitive(primitive))),
            None => Qualifier::Value(self.unresolved(node, name)),
        }
    }

    /// The local, parameter, field or property that a bare name stands for.
    pub(super) fn variable(&self, node: Node, name: &str) -> Option<Expr> {
        let index = self.index;
        if let Some(local) = self.local(name) {
            let ty = self.locals[local.0 as usize].ty.clone();
            return Some(self.at(node, ExprKind::Local(local), ty));
        }
        let member = self.scope.member.map(|id| &index[id]);
        if let Some(own) = member.and_then(|member| self.parameter(node, member, name)) {
            return Some(own);
        }
        if let Some(member) = member.filter(|_| self.role == Role::Setter && name == "value") {
            let kind = ExprKind::Parameter(member.id, member.parameters.len());
            return Some(self.at(node, kind, member.ty.clone()));
        }
        let captured = || {
            let primary = index.primary_constructor(self.scope.owner?)?;
            self.parameter(node, primary, name)
        };
        let field = || {
            let owners = index
                .enclosing(self.scope)
                .chain(index.static_imports(self.scope));
            let (id, ty) = (owners.map(|owner| index[owner].own_type()))
                .find_map(|owner| index.find_value(&owner, name))?;
            let kind = ExprKind::Member {
                target: (!index[id].modifiers.is_static).then(|| Box::new(self.this(node))),
                name: name.into(),
                member: Some(id),
            };
            Some(self.at(node, kind, ty))
        };
        // In an initialiser a primary constructor's parameter hides a member; elsewhere the reverse.
        match self.role {
            Role::Value => captured().or_else(field),
            _ => field().or_else(captured).or_else(|| {
                (name == backing_fields::KEYWORD).then(|| self.backing_field(self.line(node)))?
            }),
        }
    }

    /// What `field` stands for in an accessor.
    fn backing_field(&self, line: u32) -> Option<Expr> {
        let name = backing_fields::name(&self.index[self.scope.member?]);
        let (id, ty) = self.index.find_value(&self.own_type(), &name)?;
        let this = Expr {
            kind: ExprKind::This,
            ty: self.own_type(),
            line,
        };
        let kind = ExprKind::Member {
            target: (!self.index[id].modifiers.is_static).then(|| Box::new(this)),
            name: name.into(),
            member: Some(id),
        };
        Some(Expr { kind, ty, line })
    }

    /// `return field;` or `field = value;`
    pub(super) fn automatic_accessor(&self, line: u32) -> Option<Stmt> {
        let field = self.backing_field(line)?;
        if self.role == Role::Getter {
            return Some(Stmt::Return(Some(field)));
        }
        let ty = field.ty.clone();
        let typed = |kind| Expr {
            kind,
            ty: ty.clone(),
            line,
        };
        let value = typed(ExprKind::Parameter(self.scope.member?, 0));
        Some(Stmt::Expr(typed(ExprKind::Assign(
            None,
            Box::new(field),
            Box::new(value),
        ))))
    }

    fn parameter(&self, node: Node, member: &Member, name: &str) -> Option<Expr> {
        let position = member.parameters.iter().position(|p| p.name == name)?;
        let ty = member.parameters[position].ty.clone();
        Some(self.at(node, ExprKind::Parameter(member.id, position), ty))
    }

    /// The methods that a bare name can mean, and `this` if they may need it.
    pub(super) fn methods_in_scope(&self, node: Node, name: &str) -> (Option<Expr>, Candidates) {
        let index = self.index;
        let owners = index
            .enclosing(self.scope)
            .chain(index.static_imports(self.scope));
        let mut groups = owners.map(|owner| index.methods_named(&index[owner].own_type(), name));
        let methods = groups.find(|group| !group.is_empty()).unwrap_or_default();
        let needs_this = methods
            .iter()
            .any(|(id, _)| !index[*id].modifiers.is_static);
        (needs_this.then(|| self.this(node)), methods)
    }

    fn this(&self, node: Node) -> Expr {
        self.at(node, ExprKind::This, self.own_type())
    }

    fn method_group(&self, node: Node, target: Option<Expr>, methods: Candidates) -> Expr {
        let ty = self
            .index
            .as_member_of(&self.index[methods[0].0].ty, &methods[0].1);
        let ids = methods.into_iter().map(|(id, _)| id).collect();
        self.at(node, ExprKind::MethodGroup(target.map(Box::new), ids), ty)
    }

    fn qualified(&self, outer: Qualifier, name: &Segment, node: Node) -> Qualifier {
        let container = match &outer {
            Qualifier::Namespace(namespace) => Some(Meaning::Namespace(namespace.clone())),
            Qualifier::Value(value) => {
                matches!(value.kind, ExprKind::TypeName).then(|| Meaning::Type(value.ty.clone()))
            }
        };
        if let Some(inner) = container.and_then(|c| self.index.inside(&c, name, self.scope)) {
            return self.meant(node, inner);
        }
        match outer {
            Qualifier::Value(value) => Qualifier::Value(self.member_of(value, &name.name, node)),
            _ if let Some(primitive) = Primitive::from_system_name(&name.name) => {
                self.meant(node, Meaning::Type(Type::Primitive(primitive)))
            }
            _ => Qualifier::Value(self.unresolved(node, &name.name)),
        }
    }

    pub(super) fn member_of(&self, mut target: Expr, name: &str, node: Node) -> Expr {
        let owner = self.bounded(&target.ty);
        let unwraps = name == "Value" && matches!(owner, Type::Nullable(_));
        let (member, ty) = match self.index.find_value(&owner, name).filter(|_| !unwraps) {
            Some((member, ty)) => (Some(member), ty),
            None => {
                let methods = self.index.methods_named(&owner, name);
                if !methods.is_empty() {
                    return self.method_group(node, Some(target), methods);
                }
                if name == "Result" && matches!(target.kind, ExprKind::Call(_)) {
                    return target;
                }
                target = match self.extension_property(target, name, node) {
                    Ok(getter) => return getter,
                    Err(target) => target,
                };
                // `DateTime.Now`: a package's type is known only by its name.
                let owner = match target.member_name() {
                    Some(ty @ ("DateTime" | "DateTimeOffset")) if owner == Type::Unknown => {
                        self.index.resolve_name(ty, self.scope)
                    }
                    _ => owner,
                };
                (None, self.library_property(&owner, name))
            }
        };
        let kind = ExprKind::Member {
            target: Some(Box::new(target)),
            name: name.into(),
            member,
        };
        self.at(node, kind, ty)
    }

    fn library_property(&self, owner: &Type, name: &str) -> Type {
        match owner {
            Type::Fields(fields) => {
                let named = |(at, field): &(usize, &(String, Type))| {
                    field.0 == name || syntax::tuple_field_name("", *at) == name
                };
                let found = fields.iter().enumerate().find(named);
                found.map(|(_, field)| field.1.clone()).unwrap_or_default()
            }
            _ if name == "DayOfWeek" => self.index.resolve_name("System.DayOfWeek", self.scope),
            _ => library::property_type(owner, name),
        }
    }

    pub(super) fn indexing(&mut self, node: Node) -> Option<Expr> {
        let (target, subscript) = match node.field("expression") {
            Some(target) => (self.value(target), node.field("subscript")?),
            None => (self.conditional_receiver.take()?, node),
        };
        let keys = subscript
            .children()
            .into_iter()
            .filter_map(Node::last_operand);
        let keys = keys.map(|key| self.value(key)).collect();
        let ty = match self.index.methods_named(&target.ty, "this").first() {
            Some((indexer, owner)) => self.index.as_member_of(&self.index[*indexer].ty, owner),
            None => match self.element_of(&target.ty) {
                pair if pair.external_name() == Some("KeyValuePair") => creation::part_of(&pair, 1),
                element => element,
            },
        };
        Some(self.at(node, ExprKind::Index(Box::new(target), keys), ty))
    }

    fn meant(&self, node: Node, meaning: Meaning) -> Qualifier {
        match meaning {
            Meaning::Namespace(namespace) => Qualifier::Namespace(namespace),
            Meaning::Type(ty) => Qualifier::Value(self.at(node, ExprKind::TypeName, ty)),
        }
    }

    pub(super) fn unresolved(&self, node: Node, name: &str) -> Expr {
        let kind = ExprKind::Member {
            target: None,
            name: name.into(),
            member: None,
        };
        self.at(node, kind, Type::Unknown)
    }
}
