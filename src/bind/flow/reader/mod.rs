//! Reads one member's code into facts for the graph.
//!
//! An expression evaluates to the atoms that its value may be a plain copy of. Locals only name
//! atoms, so they are no nodes, and anything computed has no atoms at all.

mod calls;
mod commands;
mod conversions;
mod data_objects;
mod mapper;
mod parameters;
mod sql_text;
mod statements;
mod stores;
mod values;

use rustc_hash::FxHashMap;
use sql_text::Text;

use super::context::{Context, Nature};
use super::graph::*;
use crate::csharp::{self, Body, Expr, ExprKind, Index, LocalId, Member, MemberId, Role, Type};

/// More than any real value is a copy of. It keeps generated code from taking quadratic time.
const MAX_ATOMS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
enum Atom {
    Node(Node),
    Code(Code),
    /// A member of an anonymous object or a tuple.
    Field(String, Vec<Atom>),
    Holder(Node),
    /// A parameter object, by its name, and the node for its value.
    Parameter(String, Node),
}

type Atoms = Vec<Atom>;

struct Reader<'a> {
    context: &'a Context<'a>,
    index: &'a Index,
    member: &'a Member,
    body: &'a Body,
    facts: &'a mut Facts,
    sites: &'a mut u32,
    variables: FxHashMap<Variable, Binding>,
    /// Locals that hold the position of a column.
    ordinals: FxHashMap<LocalId, Key>,
    /// How many branches and loops are around the code being read.
    branches: u32,
    /// What each open lambda returns, after what the member itself does.
    returned: Vec<Atoms>,
    /// Nodes whose range has been tested so far, with the bound if it is a plain number.
    ranged: Vec<(Node, Option<i128>)>,
    /// The numbers that nodes have been compared with so far.
    singled_out: Vec<(Node, i128)>,
    /// How many callers are waiting on a summary of this member.
    summary_depth: u32,
    /// Inside a part of a string, where strings are not followed: that would take exponential time.
    in_text: bool,
    line: u32,
}

/// What can be assigned and read back within one body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(LocalId),
    /// A parameter or a field that holds a command or SQL text.
    Outer(Node),
    /// `parameters[2]`
    Element(LocalId, i128),
}

#[derive(Default, Clone)]
struct Binding {
    atoms: Atoms,
    text: Option<Text>,
    /// `branches` where it was last given a whole new value.
    branches: u32,
}

pub fn read(context: &Context, member: MemberId) -> Facts {
    let member = &context.index[member];
    let (mut facts, mut sites) = (Facts::default(), 0);
    for code in &member.code {
        context.index.with_body(code, |body| {
            let mut reader = Reader::new(context, member, body, &mut facts, &mut sites);
            let returned = reader.read_body();
            if code.role != Role::Setter {
                reader.deliver(returned);
            }
        });
    }
    facts
}

/// The parameters that a short method hands back unchanged, such as one that replaces null.
///
/// They are followed at each call, so that the callers of one helper do not mix.
fn passed_through(context: &Context, method: &Member, summary_depth: u32) -> Vec<usize> {
    const MAX_DEPTH: u32 = 3;
    const MAX_HELPER_BYTES: usize = 500;
    let code = method.code(Role::Body);
    let Some(code) = code.filter(|c| c.size() <= MAX_HELPER_BYTES && summary_depth < MAX_DEPTH)
    else {
        return Vec::new();
    };
    context.passed_through.get((method.id, summary_depth), || {
        let (mut facts, mut sites) = (Facts::default(), 0);
        let body = context.index.body(code);
        let mut reader = Reader::new(context, method, body, &mut facts, &mut sites);
        reader.summary_depth = summary_depth + 1;
        let positions = nodes(&reader.read_body())
            .into_iter()
            .filter_map(|node| match node {
                Node::Parameter(owner, position) if owner == method.id => Some(position),
                _ => None,
            });
        positions.collect()
    })
}

impl<'a> Reader<'a> {
    fn new(
        context: &'a Context<'a>,
        member: &'a Member,
        body: &'a Body,
        facts: &'a mut Facts,
        sites: &'a mut u32,
    ) -> Self {
        Self {
            context,
            index: context.index,
            member,
            body,
            facts,
            sites,
            variables: FxHashMap::default(),
            ordinals: FxHashMap::default(),
            branches: 0,
            returned: vec![Vec::new()],
            ranged: Vec::new(),
            singled_out: Vec::new(),
            summary_depth: 0,
            in_text: false,
            line: 0,
        }
    }

    fn read_body(&mut self) -> Atoms {
        self.statements(&self.body.statements);
        self.returned.pop().unwrap_or_default()
    }

    /// Sends what the code returns to the member that it belongs to.
    fn deliver(&mut self, mut returned: Atoms) {
        let member = self.member;
        let is_own = |node| matches!(node, Node::Parameter(m, _) if m == member.id);
        returned.retain(|atom| !matches!(atom, Atom::Node(node) if is_own(*node)));
        self.store(&returned, &self.result_nodes(), &member.ty);
    }

    fn result_nodes(&self) -> Vec<Node> {
        match self.member.holds_value() {
            true => self.own_nodes(),
            false => vec![Node::Return(self.member.id)],
        }
    }

    /// The nodes for the field or property that this code belongs to.
    fn own_nodes(&self) -> Vec<Node> {
        let owner = self.index[self.member.owner].own_type();
        self.context.member_nodes(self.member.id, &owner, true)
    }

    fn place(&self) -> Place {
        Place {
            member: self.member.id,
            line: self.line,
        }
    }

    fn new_site(&mut self) -> Node {
        *self.sites += 1;
        Node::Site(self.member.id, *self.sites)
    }

    fn nature(&self, ty: &Type) -> Nature {
        self.context.nature(ty)
    }

    fn in_branch<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.branches += 1;
        let result = read(self);
        self.branches -= 1;
        result
    }
}

fn nodes(atoms: &[Atom]) -> Vec<Node> {
    let node = |atom: &Atom| match atom {
        Atom::Node(node) => Some(*node),
        _ => None,
    };
    atoms.iter().filter_map(node).collect()
}

fn holders(atoms: &[Atom]) -> Vec<Node> {
    let holder = |atom: &Atom| match atom {
        Atom::Holder(node) => Some(*node),
        _ => None,
    };
    atoms.iter().filter_map(holder).collect()
}

fn codes(atoms: &[Atom]) -> impl Iterator<Item = &Code> {
    atoms.iter().filter_map(|atom| match atom {
        Atom::Code(code) => Some(code),
        _ => None,
    })
}

fn merge(into: &mut Atoms, more: impl IntoIterator<Item = Atom>) {
    for atom in more {
        let is_parameter = matches!(atom, Atom::Parameter(..));
        if is_parameter || into.len() < MAX_ATOMS && !into.contains(&atom) {
            into.push(atom);
        }
    }
}
