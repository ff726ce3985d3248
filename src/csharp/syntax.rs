//! The only file that touches tree-sitter: parsing under limits, and nodes paired with their text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, Parser};

use super::{Primitive, Segment, Type, TypeName};

/// A tree takes up to 80 times the size of its text.
const MAX_PARSE_MEGABYTES: usize = 4;
/// Chains such as `a < a < …` take quadratic time.
const MAX_PARSE_SECONDS: u64 = 10;
const MAX_TYPE_NESTING: u32 = 64;

pub struct Tree<'s> {
    raw: tree_sitter::Tree,
    source: &'s str,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    raw: tree_sitter::Node<'t>,
    source: &'t str,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        let language = tree_sitter_c_sharp::LANGUAGE.into();
        parser.set_language(&language).expect("the grammar is built with the parser");
        parser
    });
}

/// The error names the limit that was passed.
pub fn parse(source: &str) -> Result<Tree<'_>, String> {
    if source.len() > MAX_PARSE_MEGABYTES << 20 {
        return Err(format!("{MAX_PARSE_MEGABYTES} MB of code in one piece"));
    }
    let deadline = Instant::now() + Duration::from_secs(MAX_PARSE_SECONDS);
    let mut in_time = |_: &_| match Instant::now() < deadline {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let plain = without_no_break_spaces(source);
    let mut read = |offset, _| plain.as_bytes().get(offset..).unwrap_or_default();
    let tree = PARSER.with_borrow_mut(|parser| {
        // Otherwise a parse that was cancelled would resume on this text.
        parser.reset();
        parser.parse_with_options(&mut read, None, Some(options))
    });
    let raw = tree.ok_or_else(|| format!("{MAX_PARSE_SECONDS} seconds of parsing"))?;
    Ok(Tree { raw, source })
}

/// The grammar misses a raw string that follows one. Offsets are kept, so nodes have the true text.
fn without_no_break_spaces(source: &str) -> Cow<'_, str> {
    const CHARACTER: &str = "'\u{A0}'";
    if !source.contains('\u{A0}') {
        return source.into();
    }
    let pieces = source.split(CHARACTER).map(|p| p.replace('\u{A0}', "  "));
    pieces.collect::<Vec<_>>().join(CHARACTER).into()
}

impl Tree<'_> {
    pub fn root(&self) -> Node<'_> {
        Node {
            raw: self.raw.root_node(),
            source: self.source,
        }
    }

    /// The offset of the first syntax error.
    pub fn first_error(&self) -> Option<usize> {
        let mut node = Some(self.raw.root_node()).filter(tree_sitter::Node::has_error)?;
        while let Some(child) = node.children(&mut node.walk()).find(|c| c.has_error()) {
            node = child;
        }
        Some(node.start_byte())
    }
}

impl<'t> Node<'t> {
    fn with(self, raw: tree_sitter::Node<'t>) -> Self {
        Self { raw, ..self }
    }

    pub fn kind(self) -> &'t str {
        // The library measures and validates the C string at each call.
        static KINDS: LazyLock<Vec<String>> = LazyLock::new(|| {
            let language = Language::from(tree_sitter_c_sharp::LANGUAGE);
            let ids = 0..language.node_kind_count() as u16;
            ids.map(|id| language.node_kind_for_id(id).unwrap_or_default().to_owned())
                .collect()
        });
        KINDS
            .get(usize::from(self.raw.kind_id()))
            .map_or("ERROR", |kind| kind)
    }

    pub fn text(self) -> &'t str {
        self.source.get(self.range()).unwrap_or_default()
    }

    /// An identifier's text: `@` is not part of a name.
    pub fn name(self) -> &'t str {
        self.text().trim_start_matches('@')
    }

    pub fn range(self) -> Range<usize> {
        self.raw.byte_range()
    }

    pub fn row(self) -> u32 {
        self.raw.start_position().row as u32
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| self.with(raw))
    }

    pub fn field_name(self) -> &'t str {
        self.field("name").map_or("", Self::name)
    }

    /// Every child but comments and directives, keywords and punctuation included.
    pub fn tokens(self) -> Vec<Self> {
        let mut cursor = self.raw.walk();
        let children = self.raw.children(&mut cursor);
        let kept = children.filter(|raw| !raw.is_extra() || raw.is_error());
        kept.map(|raw| self.with(raw)).collect()
    }

    pub fn children(self) -> Vec<Self> {
        let mut children = self.tokens();
        children.retain(|child| child.is_named());
        children
    }

    pub fn is_named(self) -> bool {
        self.raw.is_named()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().into_iter().find(|child| child.kind() == kind)
    }

    pub fn children_of_kind(self, kind: &str) -> Vec<Self> {
        let mut children = self.tokens();
        children.retain(|child| child.kind() == kind);
        children
    }

    /// The last child, where `this` and `base` count although they are keywords.
    pub fn last_operand(self) -> Option<Self> {
        self.operands().pop()
    }

    pub fn operands(self) -> Vec<Self> {
        let mut children = self.tokens();
        children.retain(|child| child.is_named() || matches!(child.kind(), "this" | "base"));
        children
    }

    /// What follows the `=` among its children.
    pub fn assigned_value(self) -> Option<Self> {
        let mut rest = self.tokens().into_iter().skip_while(|c| c.kind() != "=");
        rest.nth(1)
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
            types.resize(list.children_of_kind(",").len() + 1, Type::Unknown);
            types
        });
        Segment {
            name: name.map_or("", Self::name).to_owned(),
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
