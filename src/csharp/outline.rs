//! Boils one file down to its declarations, with names unresolved and ids local to the file.

use std::ops::Range;
use std::sync::OnceLock;

use super::declarations::Shape;
use super::names::{Level, Using};
use super::skeleton::Skeleton;
use super::syntax::{Node, Parser};
use super::*;

const MAX_DECLARATION_NESTING: u32 = 100;

#[derive(Default)]
pub struct Outline {
    /// The first is the file's own level.
    pub levels: Vec<Level>,
    pub global_usings: Vec<Using>,
    pub types: Vec<TypeDef>,
    pub members: Vec<Member>,
    pub docs: Vec<(usize, Range<usize>)>,
    pub problem: Option<Problem>,
}

/// Why some code was not read.
pub enum Problem {
    /// At this offset.
    Syntax(usize),
    Limit(String),
}

pub(super) struct Reader {
    pub outline: Outline,
    pub skeleton: Skeleton,
}

pub fn read(source: &str, parser: &Parser) -> Outline {
    let mut skeleton = Skeleton::new(source, parser.takes_shortcuts());
    let text = std::mem::take(&mut skeleton.text);
    let outline = Outline {
        levels: vec![Level::default()],
        docs: std::mem::take(&mut skeleton.docs),
        ..Outline::default()
    };
    let mut reader = Reader { outline, skeleton };
    match parser.parse(&text) {
        Ok(tree) => {
            let error = tree.errors.first().copied();
            let error = error.map(|offset| reader.skeleton.original_start(offset));
            reader.outline.problem = error.map(Problem::Syntax);
            reader.declarations(tree.root(), Scope::default(), 0);
            reader.top_level_statements(tree.root());
            backing_fields::add(&mut reader.outline, source);
        }
        Err(limit) => reader.outline.problem = Some(Problem::Limit(limit)),
    }
    reader.outline.shrink_to_fit();
    reader.outline
}

impl Outline {
    /// Most lists in the index have one item, where a vector would keep room for four.
    fn shrink_to_fit(&mut self) {
        for member in &mut self.members {
            member.attributes.shrink_to_fit();
            member.parameters.shrink_to_fit();
            member.code.shrink_to_fit();
        }
        for ty in &mut self.types {
            ty.attributes.shrink_to_fit();
        }
        for level in &mut self.levels {
            level.usings.shrink_to_fit();
        }
        self.members.shrink_to_fit();
        self.types.shrink_to_fit();
        self.levels.shrink_to_fit();
        self.docs.shrink_to_fit();
    }
}

impl Reader {
    fn declarations(&mut self, list: Node, scope: Scope, nesting: u32) {
        if nesting > MAX_DECLARATION_NESTING {
            let limit = format!("{MAX_DECLARATION_NESTING} nested declarations");
            self.outline.problem = Some(Problem::Limit(limit));
            return;
        }
        // Past an error, such as a merge marker, an enum's members and their numbers are guesses.
        let is_enum = list.kind() == "enum_member_declaration_list";
        let error = list.first_error().filter(|_| is_enum);
        let is_sound = |node: &Node| error.is_none_or(|error| node.range().end < error);
        for node in list.children().into_iter().take_while(is_sound) {
            match node.kind() {
                "using_directive" => self.using(node, scope),
                "namespace_declaration" | "file_scoped_namespace_declaration" => {
                    let inner = self.namespace(node, scope);
                    self.declarations(node.field("body").unwrap_or(node), inner, nesting + 1);
                }
                "class_declaration" => self.type_declaration(node, TypeKind::Class, scope, nesting),
                "enum_declaration" => self.type_declaration(node, TypeKind::Enum, scope, nesting),
                "interface_declaration" => {
                    self.type_declaration(node, TypeKind::Interface, scope, nesting);
                }
                "struct_declaration" | "record_declaration" => {
                    let kind = match node.child("struct") {
                        Some(_) => TypeKind::Struct,
                        None => TypeKind::Class,
                    };
                    self.type_declaration(node, kind, scope, nesting);
                }
                "extension_declaration" => self.extension_block(node, scope),
                _ => self.member_declaration(node, scope),
            }
        }
    }

    fn using(&mut self, node: Node, scope: Scope) {
        let Some(target) = node.children().pop().map(Node::written_type) else {
            return;
        };
        let using = match node.field("name") {
            Some(alias) => Using::Alias(alias.name().to_owned(), target),
            None if node.child("static").is_some() => Using::Static(target),
            None if matches!(&target, Type::External(name) if name.rooted) => {
                Using::Rooted(names::dotted(&target))
            }
            None => Using::Namespace(names::dotted(&target)),
        };
        match node.child("global") {
            Some(_) => self.outline.global_usings.push(using),
            None => self.outline.levels[scope.level as usize].usings.push(using),
        }
    }

    /// `namespace A.B` is two levels.
    fn namespace(&mut self, node: Node, mut scope: Scope) -> Scope {
        let name = node.field("name").and_then(|name| name.type_name(0));
        for segment in name.unwrap_or_default().segments {
            let levels = &mut self.outline.levels;
            levels.push(Level {
                parent: Some(scope.level),
                namespace: names::join(&levels[scope.level as usize].namespace, &segment.name),
                ..Level::default()
            });
            scope.level = levels.len() as u32 - 1;
        }
        scope
    }

    fn type_declaration(&mut self, node: Node, kind: TypeKind, outside: Scope, nesting: u32) {
        let scope = self.add_type(node, node.field_name(), kind, outside);
        let mut bases = Vec::new();
        let mut base_arguments = None;
        for base in node.child("base_list").iter().flat_map(|l| l.children()) {
            match base.kind() {
                "argument_list" => base_arguments = Some(base),
                "primary_constructor_base_type" => {
                    bases.extend(base.field("type").map(Node::written_type));
                    base_arguments = base.child("argument_list");
                }
                _ => bases.push(base.written_type()),
            }
        }
        let attributes = self.attributes(node, scope);
        if let Some(definition) = self.outline.types.last_mut() {
            definition.bases = bases;
            definition.attributes = attributes;
            definition.modifiers = modifiers(node);
            definition.type_parameters = type_parameters(node);
        }
        self.primary_constructor(node, base_arguments, scope);
        if let Some(body) = node.field("body") {
            self.declarations(body, scope, nesting + 1);
        }
    }

    /// Returns the scope inside the new type.
    fn add_type(&mut self, node: Node, name: &str, kind: TypeKind, outside: Scope) -> Scope {
        let id = TypeId(self.outline.types.len() as u32);
        let container = match outside.owner {
            Some(outer) => &self.outline.types[outer.0 as usize].full_name,
            None => &self.outline.levels[outside.level as usize].namespace,
        };
        let scope = Scope {
            owner: Some(id),
            ..outside
        };
        self.outline.types.push(TypeDef {
            id,
            name: name.to_owned(),
            full_name: names::join(container, name),
            kind,
            modifiers: Modifiers::default(),
            outer: outside.owner,
            type_parameters: Vec::new(),
            bases: Vec::new(),
            attributes: Vec::new(),
            members: Vec::new(),
            nested: Vec::new(),
            sites: vec![self.site(node, scope)],
            written_bases: Vec::new(),
            has_syntax_error: node.first_error().is_some(),
        });
        scope
    }

    /// They become `Program.Main`, as they do for the compiler.
    fn top_level_statements(&mut self, root: Node) {
        let statements = || root.children_of_kind("global_statement");
        let (Some(first), Some(last)) = (statements().next(), statements().last()) else {
            return;
        };
        let scope = self.add_type(first, "Program", TypeKind::Class, Scope::default());
        let Some(mut main) = self.member(first, "Main", MemberKind::Method, scope) else {
            return;
        };
        let mut code = self.code(first, Role::Body, Shape::Statements, main.site.scope);
        code.range.end = self.skeleton.original(last.range()).end;
        main.modifiers.is_static = true;
        main.code.push(code);
        self.outline.members.push(main);
    }

    pub(super) fn site(&self, node: Node, scope: Scope) -> Site {
        let offset = self.skeleton.original_start(node.range().start);
        Site { scope, offset }
    }

    pub(super) fn code(&self, node: Node, role: Role, shape: Shape, scope: Scope) -> Code {
        Code {
            role,
            scope,
            range: self.skeleton.original(node.range()),
            shape,
            lowered: OnceLock::new(),
        }
    }

    pub(super) fn attributes(&self, declaration: Node, scope: Scope) -> Vec<Attribute> {
        let lists = declaration.children_of_kind("attribute_list");
        let nodes = lists.flat_map(|l| l.children_of_kind("attribute"));
        let attributes = nodes.filter_map(|node| {
            let ty = node.field("name")?.written_type();
            let name = ty.external_name()?;
            Some(Attribute {
                name: name.strip_suffix("Attribute").unwrap_or(name).to_owned(),
                ty,
                code: self.code(node, Role::Value, Shape::Attribute, scope),
            })
        });
        attributes.collect()
    }
}

pub(super) fn modifiers(declaration: Node) -> Modifiers {
    let written: Vec<_> = (declaration.children_of_kind("modifier").map(Node::text)).collect();
    let has = |keyword| written.contains(&keyword);
    Modifiers {
        is_public: has("public"),
        is_private: !has("public") && !has("internal"),
        is_static: has("static") || has("const"),
        is_const: has("const"),
        is_readonly: has("readonly"),
        is_abstract: has("abstract"),
        is_virtual: has("virtual"),
        is_override: has("override"),
        is_partial: has("partial"),
        is_explicit: declaration.child("explicit_interface_specifier").is_some(),
        has_question_mark: (declaration
            .child("variable_declaration")
            .unwrap_or(declaration))
        .field("type")
        .is_some_and(|ty| ty.kind() == "nullable_type"),
    }
}

pub(super) fn type_parameters(declaration: Node) -> Vec<TypeParameter> {
    let Some(list) = declaration.child("type_parameter_list") else {
        return Vec::new();
    };
    let parameter = |node: Node| {
        let name = node.field_name();
        let clauses = declaration.children_of_kind("type_parameter_constraints_clause");
        let own = clauses.filter(|c| c.child("identifier").map(Node::name) == Some(name));
        let constraints = own.flat_map(|c| c.children_of_kind("type_parameter_constraint"));
        TypeParameter {
            name: name.to_owned(),
            constraints: constraints
                .filter_map(|c| c.field("type").map(Node::written_type))
                .collect(),
        }
    };
    list.children().into_iter().map(parameter).collect()
}
