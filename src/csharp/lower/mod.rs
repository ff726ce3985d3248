//! Parses a stretch of code and lowers it to a typed `Body`, resolving names on the way.

mod access;
mod arguments;
mod calls;
mod creation;
mod expressions;
mod extensions;
mod literals;
mod package_calls;
mod patterns;
mod precedence;
mod statements;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::declarations::Shape;
use super::outline::Problem;
use super::syntax::{self, Node};
use super::*;

/// Everything that walks a body recurses, and relies on this bound.
const MAX_NESTING: u32 = 1000;

struct Local {
    name: Rc<str>,
    ty: Type,
    /// The local of the same name that it hides.
    hidden: Option<LocalId>,
}

struct Lowerer<'a> {
    index: &'a Index,
    scope: Scope,
    role: Role,
    code: &'a Code,
    /// The lines that end before the code, by their count, and where those inside it end.
    lines: (usize, &'a [u32]),
    locals: Vec<Local>,
    /// The locals in scope, innermost last.
    visible: Vec<LocalId>,
    /// The innermost of each name.
    named: FxHashMap<Rc<str>, Option<LocalId>>,
    /// What `return` is expected to give here.
    returns: Type,
    /// The receiver that the next `?.` step applies to.
    conditional_receiver: Option<Expr>,
    nesting: u32,
    too_deep: bool,
}

impl Index {
    /// Parsed on first use, and kept.
    pub fn body<'a>(&self, code: &'a Code) -> &'a Body {
        code.lowered.get_or_init(|| Box::new(self.lower(code)))
    }

    /// Runs `read` on the body without keeping it, for work that visits much code once.
    pub fn with_body<T>(&self, code: &Code, read: impl FnOnce(&Body) -> T) -> T {
        match code.lowered.get() {
            Some(body) => read(body),
            None => read(&self.lower(code)),
        }
    }

    /// Frees what makes parsing quicker, for when little is left to parse.
    pub fn end_bulk_parsing(&self) {
        self.parser.forget_forms();
    }

    fn lower(&self, code: &Code) -> Body {
        let file = self.file(code.scope);
        let text = &file.text[code.range.clone()];
        let start = Site {
            scope: code.scope,
            offset: code.range.start,
        };
        let ends = file.line_ends();
        let before = |offset| ends.partition_point(|&end| (end as usize) < offset);
        let lines = before(code.range.start)..before(code.range.end);
        let mut lowerer = Lowerer {
            index: self,
            scope: code.scope,
            role: code.role,
            code,
            lines: (lines.start, &ends[lines]),
            locals: Vec::new(),
            visible: Vec::new(),
            named: FxHashMap::default(),
            returns: (code.scope.member.map(|m| self[m].ty.clone())).unwrap_or_default(),
            conditional_receiver: None,
            nesting: 0,
            too_deep: false,
        };
        let statements = match literals::plain(text).filter(|_| code.shape == Shape::Expression) {
            Some(value) => vec![Stmt::Return(Some(literals::expr(
                value,
                file.line(code.range.start),
            )))],
            None if code.shape == Shape::AutomaticAccessor => {
                Vec::from_iter(lowerer.automatic_accessor(file.line(code.range.start)))
            }
            None => lowerer.parse_and_lower(text, code.shape, start),
        };
        if lowerer.too_deep {
            self.report(
                start,
                Problem::Limit(format!("{MAX_NESTING} levels of nesting")),
            );
        }
        Body {
            scope: code.scope,
            statements,
        }
    }
}

/// What goes before and after code of this shape to make a file of it.
fn wrapper(shape: Shape) -> (&'static str, &'static str) {
    match shape {
        Shape::Statements | Shape::AutomaticAccessor => ("class C{C(){", "\n}}"),
        Shape::Expression => ("class C{C f=", "\n;}"),
        Shape::Arguments => ("class C{C():this", "{}}"),
        Shape::Attribute => ("class C{[", "]C f;}"),
    }
}

impl Lowerer<'_> {
    fn parse_and_lower(&mut self, text: &str, shape: Shape, start: Site) -> Vec<Stmt> {
        let (before, after) = wrapper(shape);
        let source = [before, text, after].concat();
        let tree = match self.index.parser.parse(&source) {
            Ok(tree) => tree,
            Err(limit) => {
                self.index.report(start, Problem::Limit(limit));
                return Vec::new();
            }
        };
        if let Some(&offset) = tree.errors.first() {
            self.index
                .report(start, Problem::Syntax(self.offset_in_file(offset)));
        }
        self.wrapped(tree.root(), shape).unwrap_or_default()
    }

    /// Lowers what the wrapper class holds.
    fn wrapped(&mut self, root: Node, shape: Shape) -> Option<Vec<Stmt>> {
        let member = root
            .last_operand()?
            .field("body")?
            .children()
            .into_iter()
            .next()?;
        let value = match shape {
            Shape::Statements | Shape::AutomaticAccessor => {
                return Some(self.block(member.field("body")?));
            }
            Shape::Expression => {
                let variable = member.child("variable_declaration")?.last_operand()?;
                self.expr(variable.assigned_value()?, &self.returns.clone())
            }
            Shape::Arguments => {
                self.chained_constructor(member.child("constructor_initializer")?)?
            }
            Shape::Attribute => self.attribute(member.child("attribute_list")?.last_operand()?)?,
        };
        Some(vec![Stmt::Return(Some(value))])
    }

    fn offset_in_file(&self, in_tree: usize) -> usize {
        let (before, _) = wrapper(self.code.shape);
        self.code.range.start + in_tree.saturating_sub(before.len()).min(self.code.size())
    }

    fn line(&self, node: Node) -> u32 {
        let ((before, ends), offset) = (self.lines, self.offset_in_file(node.range().start));
        let inside = ends.partition_point(|&end| (end as usize) < offset);
        self.index.file(self.scope).line_after(before + inside)
    }

    fn at(&self, node: Node, kind: ExprKind, ty: Type) -> Expr {
        let line = self.line(node);
        let ty = ty.within_limit();
        Expr { kind, ty, line }
    }

    fn unknown(&self, node: Node) -> Expr {
        self.at(node, ExprKind::Other(Vec::new()), Type::Unknown)
    }

    /// The type that a node names; unknown for `var`.
    fn type_of(&self, node: Option<Node>) -> Type {
        match node.filter(|node| node.text() != "var") {
            Some(node) => self.index.resolve(&node.written_type(), self.scope),
            None => Type::Unknown,
        }
    }

    fn own_type(&self) -> Type {
        (self.scope.owner.map(|ty| self.index[ty].own_type())).unwrap_or_default()
    }

    fn base_type(&self) -> Type {
        let mut ancestors = self.index.ancestry(&self.own_type()).into_iter();
        ancestors.nth(1).unwrap_or_default()
    }

    /// Where the members of a value of this type are found: for a type parameter, its constraint.
    fn bounded(&self, ty: &Type) -> Type {
        let Type::Parameter(name) = ty.without_nullable() else {
            return ty.clone();
        };
        let parameter = self.index.type_parameter(name, self.scope);
        let mut constraints = parameter.into_iter().flat_map(|p| &p.constraints);
        (constraints.find(|c| c.declared().is_some()).unwrap_or(ty)).clone()
    }

    fn element_of(&self, collection: &Type) -> Type {
        (self.index.element_type(&self.bounded(collection))).unwrap_or_default()
    }

    fn declare(&mut self, name: &str, ty: Type) -> LocalId {
        let id = LocalId(self.locals.len() as u32);
        let name = Rc::<str>::from(name);
        let hidden = self.named.insert(name.clone(), Some(id)).flatten();
        self.locals.push(Local { name, ty, hidden });
        self.visible.push(id);
        id
    }

    fn local(&self, name: &str) -> Option<LocalId> {
        *self.named.get(name)?
    }

    /// Runs `lower`, and then forgets the locals that it declared.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.visible.len();
        let lowered = lower(self);
        for id in self.visible.drain(outside..).rev() {
            let Local { name, hidden, .. } = &self.locals[id.0 as usize];
            self.named.insert(name.clone(), *hidden);
        }
        lowered
    }

    /// Runs `lower` one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.nesting >= MAX_NESTING {
            self.too_deep = true;
            return None;
        }
        self.nesting += 1;
        let lowered = lower(self);
        self.nesting -= 1;
        lowered
    }
}
