//! Expressions that make objects, tuples and collections.

use super::*;

impl Lowerer<'_> {
    pub(super) fn object(&mut self, node: Node, expected: &Type) -> Option<Expr> {
        let ty = self
            .type_of(node.field("type"))
            .or(expected.without_nullable());
        let arguments = node.child("argument_list").map(Node::children);
        let mut new = self.construction(&ty, &arguments.unwrap_or_default());
        for item in node
            .child("initializer_expression")
            .iter()
            .flat_map(|i| i.operands())
        {
            new.initializers.extend(self.initializer(item, &ty));
        }
        Some(self.at(node, ExprKind::New(Box::new(new)), ty))
    }

    pub(super) fn attribute(&mut self, node: Node) -> Option<Expr> {
        let ty = (self.index).resolve_attribute(&node.field("name")?.written_type(), self.scope);
        let all = node.child("attribute_argument_list").map(Node::children);
        let (assigned, arguments): (Vec<_>, Vec<_>) = (all.unwrap_or_default().into_iter())
            .partition(|argument| {
                argument.child("=").is_some() || argument.child("assignment_expression").is_some()
            });
        let mut new = self.construction(&ty, &arguments);
        for argument in assigned {
            let item = argument.child("assignment_expression").unwrap_or(argument);
            new.initializers.extend(self.member_initializer(item, &ty));
        }
        Some(self.at(node, ExprKind::New(Box::new(new)), ty))
    }

    pub(super) fn chained_constructor(&mut self, node: Node) -> Option<Expr> {
        let target = match self.role {
            Role::BaseCall => self.at(node, ExprKind::Base, self.base_type()),
            _ => self.at(node, ExprKind::This, self.own_type()),
        };
        let new = self.construction(&target.ty, &node.child("argument_list")?.children());
        let call = Call {
            target: Some(target),
            name: ".ctor".into(),
            type_arguments: Vec::new(),
            arguments: new.arguments,
            method: new.constructor,
        };
        Some(self.at(node, ExprKind::Call(Box::new(call)), Type::Unknown))
    }

    fn construction(&mut self, ty: &Type, nodes: &[Node]) -> New {
        let constructors = ty.declared().map(|id| self.index.constructors(id));
        let candidates = constructors
            .into_iter()
            .flatten()
            .map(|id| (id, ty.clone()));
        let pending = self.pending_arguments(nodes);
        let chosen = self.choose(&candidates.collect(), &pending, &[]);
        let constructor = chosen.as_ref().and_then(|choice| choice.certain_method());
        let arguments = match chosen {
            Some(mut choice) => self.arguments_for(&mut choice, pending),
            // A converter takes a lambda from its first type argument, and then one back.
            None if ty.external_name() == Some("ValueConverter") => {
                self.arguments_with(pending, |_, done| {
                    ty.arguments()
                        .get(done.len())
                        .cloned()
                        .into_iter()
                        .collect()
                })
            }
            None => self.arguments_with(pending, |_, _| Vec::new()),
        };
        New {
            constructor,
            arguments,
            ..New::default()
        }
    }

    fn initializer(&mut self, item: Node, owner: &Type) -> Option<Initializer> {
        let element = self.element_of(owner);
        Some(match (item.kind(), item.field("left")) {
            ("assignment_expression", Some(left)) if left.kind() == "identifier" => {
                self.member_initializer(item, owner)?
            }
            ("assignment_expression", Some(left)) => Initializer::Index(
                self.expr(left.last_operand()?.last_operand()?, &part_of(&element, 0)),
                self.expr(item.field("right")?, &part_of(&element, 1)),
            ),
            ("initializer_expression", _) => {
                let parts = item.operands().into_iter().enumerate();
                let values = parts.map(|(at, part)| self.expr(part, &part_of(&element, at)));
                Initializer::Add(values.collect())
            }
            _ => Initializer::Add(vec![self.expr(item, &element)]),
        })
    }

    /// `Name = value`.
    fn member_initializer(&mut self, item: Node, owner: &Type) -> Option<Initializer> {
        let parts = item.operands();
        let name = parts.first()?.name();
        let (member, ty) = self.index.find_value(&self.bounded(owner), name).unzip();
        let ty = ty.unwrap_or_default();
        let node = *parts.last()?;
        let sets_members = node.kind() == "initializer_expression"
            && node.child("assignment_expression").is_some();
        let value = if sets_members {
            let items = node.operands().into_iter();
            let new = New {
                initializers: self.deeper(|this| {
                    Some(items.filter_map(|i| this.initializer(i, &ty)).collect())
                })?,
                ..New::default()
            };
            self.at(node, ExprKind::New(Box::new(new)), ty)
        } else {
            self.expr(node, &ty)
        };
        let name = name.to_owned();
        Some(Initializer::Member {
            name,
            member,
            value,
        })
    }

    pub(super) fn with_expression(&mut self, node: Node) -> Option<Expr> {
        let original = self.value(*node.operands().first()?);
        let ty = original.ty.clone();
        let items = node.children_of_kind("with_initializer");
        let new = New {
            initializers: items
                .filter_map(|i| self.member_initializer(i, &ty))
                .collect(),
            original: Some(original),
            ..New::default()
        };
        Some(self.at(node, ExprKind::New(Box::new(new)), ty))
    }

    pub(super) fn anonymous_object(&mut self, node: Node) -> Expr {
        let tokens: Vec<_> = node.tokens().collect();
        let mut fields = Vec::new();
        for declarator in tokens.split(|t| matches!(t.kind(), "new" | "{" | "," | "}")) {
            let (name, value) = match *declarator {
                [name, _, value] => (name.name(), value),
                [value] => (implied_name(value), value),
                _ => continue,
            };
            fields.push((name.to_owned(), self.value(value)));
        }
        self.fields(node, fields)
    }

    pub(super) fn tuple(&mut self, node: Node, expected: &Type) -> Expr {
        let mut fields = Vec::new();
        for (at, argument) in node.children().into_iter().enumerate() {
            let Some(value) = argument.last_operand() else {
                continue;
            };
            let name = match (expected, argument.field("name")) {
                (Type::Fields(target), _) if at < target.len() => &target[at].0,
                (_, Some(given)) => given.name(),
                _ => implied_name(value),
            };
            let name = syntax::tuple_field_name(name, at);
            fields.push((name, self.expr(value, &part_of(expected, at))));
        }
        self.fields(node, fields)
    }

    fn fields(&self, node: Node, fields: Vec<(String, Expr)>) -> Expr {
        let types = fields
            .iter()
            .map(|(name, value)| (name.clone(), value.ty.clone()));
        let ty = Type::Fields(types.collect());
        let initializer = |(name, value)| Initializer::Member {
            name,
            member: None,
            value,
        };
        let new = New {
            initializers: fields.into_iter().map(initializer).collect(),
            ..New::default()
        };
        self.at(node, ExprKind::New(Box::new(new)), ty)
    }

    pub(super) fn collection(&mut self, node: Node, expected: &Type) -> Expr {
        let ty = self.type_of(node.field("type")).or(expected);
        let element = self.element_of(&ty);
        let list = match node.kind() {
            "collection_expression" | "initializer_expression" => Some(node),
            _ => node.child("initializer_expression"),
        };
        let nodes = list.map(Node::operands).unwrap_or_default();
        let items: Vec<_> = nodes.into_iter().map(|n| self.expr(n, &element)).collect();
        let ty = match (element, items.first()) {
            (Type::Unknown, Some(first)) => Type::Array(Box::new(first.ty.clone())),
            _ => ty,
        };
        self.at(node, ExprKind::Collection(items), ty)
    }
}

/// The name that `new { x.Status }` gives its member.
fn implied_name(value: Node<'_>) -> &str {
    match value.kind() {
        "identifier" => value.name(),
        "conditional_access_expression" => value.last_operand().map_or("", implied_name),
        _ => value.field_name(),
    }
}

/// The type at this position of a tuple or a key-value pair.
pub fn part_of(ty: &Type, position: usize) -> Type {
    let part = match ty.without_nullable() {
        Type::Fields(fields) => fields.get(position).map(|field| &field.1),
        _ if ty.external_name() == Some("KeyValuePair") => ty.arguments().get(position),
        _ => None,
    };
    part.cloned().unwrap_or_default()
}
