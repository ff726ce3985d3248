//! Follows each enum from where it is seen, along the copies, to wherever it reaches.
//!
//! An enum goes forward with the value. One that a value is tested for also goes backward, to
//! where the value came from. Never forward and then backward: two values that are passed to one
//! parameter tell nothing about each other.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::graph::{Code, Edge, Form, Link, Node, Origin, Sighting};
use crate::csharp::{Type, TypeKind};
use crate::model::TypeFamily;

pub struct Trails<'a> {
    pub steps: Vec<Step<'a>>,
    at_node: FxHashMap<Node, Vec<usize>>,
    /// Nodes that no trail leaves.
    ends: FxHashSet<Node>,
}

/// An enum's arrival at a node, by the shortest way.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub node: Node,
    pub origin: &'a Origin,
    /// The step before, and the edge from there.
    pub previous: Option<(usize, &'a Edge)>,
    pub goes_backward: bool,
}

#[derive(Default)]
pub struct Adjacency<'a> {
    outgoing: FxHashMap<Node, Vec<&'a Edge>>,
    incoming: FxHashMap<Node, Vec<&'a Edge>>,
}

impl<'a> Adjacency<'a> {
    pub fn new(edges: impl Iterator<Item = &'a Edge>) -> Self {
        let mut adjacency = Self::default();
        for edge in edges {
            adjacency.outgoing.entry(edge.from).or_default().push(edge);
            if edge.link != Link::Comparison {
                adjacency.incoming.entry(edge.to).or_default().push(edge);
            }
        }
        adjacency
    }

    /// The copies into a node.
    pub fn incoming(&self, node: Node) -> &[&'a Edge] {
        self.incoming.get(&node).map_or(&[], |edges| edges)
    }
}

/// Where different enums meet, all of them stop. Stopping there can undo meetings further on, so
/// the first meetings are settled first.
pub fn follow<'a>(context: &Context, edges: &Adjacency<'a>, origins: &[&'a Origin]) -> Trails<'a> {
    let mut ends = FxHashSet::default();
    loop {
        let trails = Trails::spread(context, edges, origins, ends);
        let meetings = trails.first_meetings();
        if meetings.is_empty() {
            return trails;
        }
        ends = trails.ends;
        ends.extend(meetings);
    }
}

impl<'a> Trails<'a> {
    fn spread(
        context: &Context,
        edges: &Adjacency<'a>,
        origins: &[&'a Origin],
        ends: FxHashSet<Node>,
    ) -> Self {
        let mut trails = Self {
            steps: Vec::new(),
            at_node: FxHashMap::default(),
            ends,
        };
        let first = |&origin: &&'a Origin| Step {
            node: origin.node,
            origin,
            previous: None,
            goes_backward: origin.sighting != Sighting::Written,
        };
        let mut pending: VecDeque<_> = origins.iter().map(first).collect();
        while let Some(step) = pending.pop_front() {
            let Some(at) = trails.record(step) else {
                continue;
            };
            if !trails.leaves(context, &step) {
                continue;
            }
            let next = |node, edge, goes_backward| Step {
                node,
                previous: Some((at, edge)),
                goes_backward,
                ..step
            };
            if step.goes_backward && !gathers_unlike_values(context, step.node, edges) {
                pending.extend(
                    edges
                        .incoming(step.node)
                        .iter()
                        .map(|&e| next(e.from, e, true)),
                );
            }
            if step.goes_forward() {
                let outgoing = edges.outgoing.get(&step.node).into_iter().flatten();
                pending.extend(outgoing.map(|&edge| next(edge.to, edge, false)));
            }
        }
        trails
    }

    /// `None` when the node has already been reached by the same code, going the same way.
    fn record(&mut self, step: Step<'a>) -> Option<usize> {
        let at_node = self.at_node.entry(step.node).or_default();
        let repeats = |old: &Step| {
            old.code() == step.code()
                && old.goes_backward == step.goes_backward
                && old.origin.sighting == step.origin.sighting
        };
        if at_node.iter().any(|&at| repeats(&self.steps[at])) {
            return None;
        }
        at_node.push(self.steps.len());
        self.steps.push(step);
        Some(self.steps.len() - 1)
    }

    /// An identity key is copied everywhere, and its foreign keys are followed later anyway.
    pub fn leaves(&self, context: &Context, step: &Step) -> bool {
        let is_identity = context.column(step.node).is_some_and(|(_, c)| c.identity);
        !is_identity && could_hold(context, step) && !self.end_at(step.node)
    }

    /// Whether different enums met at the node, so that none went on.
    pub fn end_at(&self, node: Node) -> bool {
        self.ends.contains(&node)
    }

    pub fn at(&self, node: Node) -> impl Iterator<Item = &Step<'a>> {
        let positions = self.at_node.get(&node).into_iter().flatten();
        positions.map(|&at| &self.steps[at])
    }

    /// The step and those before it, back to the origin.
    pub fn way_to<'s>(&'s self, step: &'s Step<'a>) -> impl Iterator<Item = &'s Step<'a>> {
        std::iter::successors(Some(step), |step| Some(&self.steps[step.previous?.0]))
    }

    /// Parameters are not meetings: what a method stores from one, it stores from every caller.
    fn is_meeting(&self, node: Node) -> bool {
        let mut lists = self.at(node).map(|step| step.code().list);
        let first = lists.next();
        (node.is_storage() || matches!(node, Node::Return(_)))
            && !self.end_at(node)
            && lists.any(|list| Some(list) != first)
    }

    fn first_meetings(&self) -> Vec<Node> {
        let all: FxHashSet<_> = (self.at_node.keys().copied())
            .filter(|&node| self.is_meeting(node))
            .collect();
        let is_first = |&node: &Node| {
            let is_direct = |step: &&Step<'a>| {
                !(self.way_to(step)).any(|s| s.node != node && all.contains(&s.node))
            };
            let lists = self.at(node).filter(is_direct).map(|step| step.code().list);
            lists.collect::<FxHashSet<_>>().len() > 1
        };
        let first: Vec<_> = all.iter().copied().filter(is_first).collect();
        if first.is_empty() {
            all.into_iter().collect()
        } else {
            first
        }
    }
}

impl Step<'_> {
    pub fn code(&self) -> &Code {
        &self.origin.code
    }

    /// A value that is read as an enum is one in its other uses too, if it is the same value
    /// there: a method's result is not, nor a parameter that only fed the cast.
    pub fn goes_forward(&self) -> bool {
        let is_own_variable = self.previous.is_none() && !matches!(self.node, Node::Return(_));
        !self.goes_backward || is_own_variable || self.node.is_storage()
    }
}

/// A GUID is neither an enum's number nor its name.
fn could_hold(context: &Context, step: &Step) -> bool {
    let index = context.index;
    let is_guid = |ty: &Type| ty.without_nullable().external_name() == Some("Guid");
    let holds_guid = match step.node {
        Node::Member(member) | Node::Return(member) => is_guid(&index[member].ty),
        Node::Parameter(method, position) => index[method]
            .parameters
            .get(position)
            .is_some_and(|p| is_guid(&p.ty)),
        node => (context.table_and_column(node))
            .is_some_and(|(_, column)| column.family() == Some(TypeFamily::Guid)),
    };
    let code = step.code();
    !holds_guid
        || matches!(code.form, Form::Converted(_))
        || index[code.list].kind != TypeKind::Enum
}

/// Whether a member or a result comes from members of different names, as an option's `Value`
/// does. That one user casts it says nothing of the rest.
fn gathers_unlike_values(context: &Context, node: Node, edges: &Adjacency) -> bool {
    let (Node::Member(member) | Node::Return(member)) = node else {
        return false;
    };
    let simple = |name: &String| name.replace('_', "").to_lowercase();
    let name_of = |edge: &&Edge| match edge.from {
        Node::Member(source) => Some(simple(&context.index[source].name)),
        column => context.column(column).map(|(_, c)| simple(&c.name)),
    };
    let mut names: FxHashSet<_> = edges.incoming(node).iter().filter_map(name_of).collect();
    names.remove(&simple(&context.index[member].name));
    names.len() > 1
}
