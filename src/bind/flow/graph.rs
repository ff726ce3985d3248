//! The value-flow graph: places that hold a value, the copies between them, and where enums enter.

use std::sync::Arc;

use crate::csharp::{MemberId, Type, TypeId};
use crate::model::{ListForm, Literal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    /// A column by the position of its table and its own, and every member mapped to it.
    Column(usize, usize),
    /// A field or property that is no column.
    Member(MemberId),
    Parameter(MemberId, usize),
    Return(MemberId),
    /// Something made inside a member's code: a command, its parameter, a value read from a row.
    Site(MemberId, u32),
}

/// A line of a member's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub member: MemberId,
    pub line: u32,
}

/// Values of one code list, in one form.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Code {
    pub list: TypeId,
    pub form: Form,
    pub several: Option<ListForm>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Value,
    Name,
    Converted(Arc<[Option<Literal>]>),
    /// The number where the column is numeric, and most likely the name where it is text.
    Parsed,
    /// The number where the column is numeric. In text, a library reads names and digits alike.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Copy,
    /// An equality test: it passes an enum on, and says nothing of where a value came from.
    Comparison,
    /// A command's parameter or result.
    Sql,
}

#[derive(Debug, Clone)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub link: Link,
    pub place: Place,
}

/// Where an enum meets a plain value.
#[derive(Debug, Clone)]
pub struct Origin {
    pub node: Node,
    pub code: Code,
    pub sighting: Sighting,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sighting {
    /// The enum is put there. That says nothing of what else is.
    Written,
    /// What is there is read as the enum, and so is whatever was put there.
    Cast,
    /// What is there is compared with one of the enum's members.
    Compared,
    /// Either, after a test of its range: only some of its values may be the enum's.
    InRange,
    /// The same, where the range ends beyond the enum's values: the code expects others.
    AmongOthers,
}

/// SQL that some code runs.
#[derive(Debug, Clone)]
pub enum Statement {
    Text(String),
    /// By position in the schema.
    Procedure(usize),
    /// The destination, and the pairs of source and destination column that are mapped.
    BulkCopy(String, Vec<(String, String)>),
}

/// Something done with a command, a reader or a row, before it is known which SQL that holds.
#[derive(Debug, Clone)]
pub struct Access {
    pub holder: Node,
    pub kind: AccessKind,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub enum AccessKind {
    /// The node's value is given to the parameter of this name.
    Send(String, Node),
    /// An object's members are the parameters of their names.
    SendObject(Type),
    Read(Key, Node),
    /// Rows become objects of these types, matched by name.
    ReadObjects(Vec<Type>),
    /// This bag of parameters, or table of rows, was filled for the holder.
    Adopt(Node),
}

#[derive(Debug, Clone)]
pub enum Key {
    Name(String),
    Position(usize),
}

/// What some code contributes to the graph.
#[derive(Debug, Default)]
pub struct Facts {
    pub edges: Vec<Edge>,
    pub origins: Vec<Origin>,
    /// Copies of commands, readers and rows.
    pub handovers: Vec<(Node, Node)>,
    pub commands: Vec<(Node, Statement, Place)>,
    pub accesses: Vec<Access>,
    /// Writes of what we cannot follow, with the value when it is a literal.
    pub other_writes: Vec<(Node, Option<Literal>)>,
    /// The texts that nodes are compared with.
    pub spellings: Vec<(Node, String)>,
    /// The keys of LINQ joins.
    pub joins: Vec<(Node, Node, Place)>,
}

impl Facts {
    pub fn absorb(&mut self, other: Self) {
        self.edges.extend(other.edges);
        self.origins.extend(other.origins);
        self.handovers.extend(other.handovers);
        self.commands.extend(other.commands);
        self.accesses.extend(other.accesses);
        self.other_writes.extend(other.other_writes);
        self.spellings.extend(other.spellings);
        self.joins.extend(other.joins);
    }
}

impl Code {
    pub fn new(list: TypeId, form: Form) -> Self {
        Self {
            list,
            form,
            several: None,
        }
    }
}

impl Node {
    /// A column or a member: it keeps a value between calls, whoever put it there.
    pub fn is_storage(self) -> bool {
        matches!(self, Self::Column(..) | Self::Member(_))
    }
}
