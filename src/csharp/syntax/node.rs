//! The nodes of a tree, and the types that they spell.

use std::ops::Range;
use std::sync::Arc;

use super::{Entry, Tree, children};
use crate::csharp::{Primitive, Segment, Type, TypeName};

const MAX_TYPE_NESTING: u32 = 64;

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    at: usize,
}

impl<'t> Tree<'t> {
    pub fn root(&'t self) -> Node<'t> {
        Node { tree: self, at: 0 }
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> Entry {
        self.tree.entries[self.at]
    }

    pub fn kind(self) -> &'t str {
        self.entry().kind()
    }

    pub fn text(self) -> &'t str {
        self.tree.source.get(self.range()).unwrap_or_default()
    }

    /// An identifier's text: `@` is not part of a name.
    pub fn name(self) -> &'t str {
        self.text().trim_start_matches('@')
    }

    pub fn range(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    /// The offset of the first syntax error in the node, or of a token that is missing at its end.
    pub fn first_error(self) -> Option<usize> {
        let (errors, range) = (&self.tree.errors, self.range());
        let first = errors.get(errors.partition_point(|&error| error < range.start));
        first.copied().filter(|&error| error <= range.end)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.tokens().find(|child| child.entry().field() == name)
    }

    pub fn field_name(self) -> &'t str {
        self.field("name").map_or("", Self::name)
    }

    /// Every child but comments and directives, keywords and punctuation included.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        children(&self.tree.entries, self.at).map(move |at| Self { at, ..self })
    }

    pub fn children(self) -> Vec<Self> {
        self.tokens().filter(|child| child.is_named()).collect()
    }

    pub fn is_named(self) -> bool {
        self.entry().is_named()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children_of_kind(kind).next()
    }

    pub fn children_of_kind(self, kind: &str) -> impl Iterator<Item = Self> {
        self.tokens().filter(move |child| child.kind() == kind)
    }

    pub fn last_operand(self) -> Option<Self> {
        self.tokens().filter(|child| child.is_operand()).last()
    }

    pub fn operands(self) -> Vec<Self> {
        self.tokens().filter(|child| child.is_operand()).collect()
    }

    /// `this` and `base` count although they are keywords.
    fn is_operand(self) -> bool {
        self.is_named() || matches!(self.kind(), "this" | "base")
    }

    /// What follows the `=` among its children.
    pub fn assigned_value(self) -> Option<Self> {
        self.tokens().skip_while(|child| child.kind() != "=").nth(1)
    }

    /// The type as written, with no name resolved.
    pub fn written_type(self) -> Type {
        self.nested_type(0).unwrap_or_default()
    }

    fn nested_type(self, nesting: u32) -> Option<Type> {
        let inner = |node: Self| node.field("type")?.nested_type(nesting + 1);
        Some(match self.kind() {
            _ if nesting > MAX_TYPE_NESTING => return None,
            "predefined_type" => Type::Primitive(Primitive::from_keyword(self.text())?),
            "nullable_type" => inner(self)?.nullable(),
            "array_type" => Type::Array(Box::new(inner(self)?)),
            "ref_type" | "scoped_type" => inner(self)?,
            "tuple_type" => {
                let elements = self.children().into_iter().enumerate();
                let fields = elements.map(|(at, element)| {
                    let name = tuple_field_name(element.field_name(), at);
                    (name, inner(element).unwrap_or_default())
                });
                Type::Fields(fields.collect())
            }
            _ => Type::External(Arc::new(self.type_name(nesting)?)),
        })
    }

    /// A dotted name, whether it was parsed as a type or as an expression.
    pub fn type_name(self, nesting: u32) -> Option<TypeName> {
        let (qualifier, last) = match self.kind() {
            _ if nesting > MAX_TYPE_NESTING => return None,
            "identifier" | "generic_name" => (None, self),
            "qualified_name" => (self.field("qualifier"), self.field("name")?),
            "member_access_expression" => (self.field("expression"), self.field("name")?),
            "alias_qualified_name" => (self.field("alias"), self.field("name")?),
            _ => return None,
        };
        let mut name = match qualifier {
            Some(alias) if alias.text() == "global" => TypeName {
                rooted: true,
                segments: Vec::new(),
            },
            Some(qualifier) => qualifier.type_name(nesting + 1)?,
            None => TypeName::default(),
        };
        name.segments.reserve_exact(1);
        name.segments.push(last.segment(nesting));
        Some(name)
    }

    /// An identifier or a generic name.
    pub fn segment(self, nesting: u32) -> Segment {
        let (name, arguments) = match self.kind() {
            "generic_name" => (self.child("identifier"), self.child("type_argument_list")),
            _ => (Some(self), None),
        };
        let arguments = arguments.map(|list| {
            let written = list.children().into_iter();
            let mut types: Vec<_> = written
                .map(|ty| ty.nested_type(nesting + 1).unwrap_or_default())
                .collect();
            // `typeof(Map<,>)` names none.
            types.resize(list.children_of_kind(",").count() + 1, Type::Unknown);
            types
        });
        Segment {
            name: name.map_or("", Self::name).into(),
            arguments: arguments.unwrap_or_default(),
        }
    }
}

pub fn tuple_field_name(given: &str, position: usize) -> String {
    match given {
        "" => format!("Item{}", position + 1),
        name => name.to_owned(),
    }
}
