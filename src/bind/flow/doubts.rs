//! Reasons not to believe a trail that reaches a column.
//!
//! A trail proves that the enum is among the column's values. That it is all of them needs more:
//! nothing else joins on the way, or the names agree. Names alone never make a claim.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::graph::{Facts, Form, Link, Node, Sighting};
use super::trails::{Adjacency, Step, Trails};
use crate::bind::naming::names_agree;
use crate::csharp::CodeListKind;
use crate::model::{Binding, ForeignKey, Literal, Table, TypeFamily};

const ONLY_SOME_ROWS: &str = "the server numbers this key's rows, and the code names only some";
const OTHER_VALUES_JOIN: &str = "other values take the same way to the column";
const DOES_NOT_FIT: &str = "the column cannot hold all of these values";
const OTHER_SPELLINGS: &str = "the code looks for other spellings before it parses the text";
pub const ONLY_SOME_VALUES: &str = "the column also takes values that are not among these";

/// A column that is filled from more places than this is taken to hold anything.
const MAX_SOURCES: usize = 100;

pub struct Doubts<'a> {
    context: &'a Context<'a>,
    trails: &'a Trails<'a>,
    edges: &'a Adjacency<'a>,
    other_writes: FxHashMap<Node, Vec<Option<&'a Literal>>>,
    spellings: &'a [(Node, String)],
}

impl<'a> Doubts<'a> {
    pub fn new(
        context: &'a Context<'a>,
        facts: &'a Facts,
        edges: &'a Adjacency<'a>,
        trails: &'a Trails<'a>,
    ) -> Self {
        let mut other_writes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (node, literal) in &facts.other_writes {
            other_writes
                .entry(*node)
                .or_default()
                .push(literal.as_ref());
        }
        Self {
            context,
            trails,
            edges,
            other_writes,
            spellings: &facts.spellings,
        }
    }

    /// Why the step's claim is set aside, if it is.
    pub fn objection(&self, step: &Step<'a>, binding: &Binding) -> Option<&'static str> {
        let (table, column) = self.context.table_and_column(step.node)?;
        let is_direct = step.previous.is_none();
        let sighting = step.origin.sighting;
        if column.identity
            && !(is_direct && matches!(sighting, Sighting::Cast | Sighting::Compared))
            || refers_to_records(self.context, step.node) && !is_direct
        {
            return Some(ONLY_SOME_ROWS);
        }
        let is_text = column.family() == Some(TypeFamily::Text);
        if is_text && self.takes_other_literals(step.node, binding) {
            return Some(ONLY_SOME_VALUES);
        }
        if self.is_of_constants(step) && self.names_only_built_in_values(step, binding) {
            return Some(ONLY_SOME_VALUES);
        }
        let is_parsed = step.code().form == Form::Parsed;
        if is_parsed && is_text && self.has_other_spellings(step, binding) {
            return Some(OTHER_SPELLINGS);
        }
        // Input that is looked for in a column may be tried as an enum when it is not found.
        let is_looked_for = (step.previous).is_some_and(|(_, edge)| edge.link == Link::Comparison);
        if is_parsed && is_text && is_looked_for || self.has_stopped_rival(step) {
            return Some(OTHER_VALUES_JOIN);
        }
        if names_agree_at(self.context, step) {
            return None;
        }
        let is_record_key = is_primary_key(self.context, step.node) && table.holds_records();
        if is_record_key && sighting == Sighting::Compared {
            return Some(ONLY_SOME_VALUES);
        }
        if binding.list.is_none()
            && !binding
                .values
                .iter()
                .all(|value| column.can_hold(&value.stored))
        {
            return Some(DOES_NOT_FIT);
        }
        if is_text
            && sighting != Sighting::Cast
            && self.takes_other_values(step.node, step, binding)
        {
            return Some(ONLY_SOME_VALUES);
        }
        // One comparison says little about the other side, or where else a parameter goes.
        let compares_stored_values = |step: &Step| {
            (step.previous)
                .is_some_and(|(_, edge)| edge.link == Link::Comparison && edge.from.is_storage())
        };
        let is_guess = sighting == Sighting::Compared && !step.goes_backward
            || self.trails.way_to(step).any(compares_stored_values);
        let mut on_the_way = merging_nodes(self.trails, step);
        (is_guess || on_the_way.any(|node| self.takes_other_values(node, step, binding)))
            .then_some(OTHER_VALUES_JOIN)
    }

    /// An enum's type keeps other values out. Constants are all the values only if we see
    /// them written, and see nothing else.
    pub fn lists_all_values(&self, step: &Step, binding: &Binding) -> bool {
        let expects_others = |other: &Step| {
            other.previous.is_none()
                && other.origin.sighting == Sighting::AmongOthers
                && other.code().list == step.code().list
        };
        !numbered_by_server(self.context, step.node)
            && !self.trails.at(step.node).any(expects_others)
            && (!self.is_of_constants(step)
                || self.is_written(step.node, step) && !self.is_open(step, binding))
    }

    /// The nodes whose other sources must be known before the trails to columns are judged.
    pub fn nodes_to_check(&self) -> Vec<Node> {
        let mut nodes = Vec::new();
        for step in (self.trails.steps.iter()).filter(|step| matches!(step.node, Node::Column(..)))
        {
            if !names_agree_at(self.context, step) {
                nodes.extend(merging_nodes(self.trails, step));
            }
            if self.is_of_constants(step) {
                let sources = self.sources(step.node);
                let is_unknown = |node| {
                    self.other_writes
                        .get(node)
                        .is_some_and(|w| w.contains(&None))
                };
                if sources.len() <= MAX_SOURCES && !sources.iter().any(is_unknown) {
                    nodes.extend(sources);
                }
            }
        }
        nodes
    }

    /// Constants among values from elsewhere are a code list still, if the code writes them and
    /// no table has a row for each value.
    fn names_only_built_in_values(&self, step: &Step, binding: &Binding) -> bool {
        let is_key = referenced_key(self.context, step.node).is_some()
            || is_primary_key(self.context, step.node);
        refers_to_records(self.context, step.node)
            || (is_key || !self.is_written(step.node, step)) && self.is_open(step, binding)
    }

    /// One text that is no member's name may be a placeholder. Two are a spelling of their own.
    fn has_other_spellings(&self, step: &Step<'a>, binding: &Binding) -> bool {
        let way = self.trails.way_to(step).map(|step| step.node);
        let way: Vec<_> = way.filter(|n| !matches!(n, Node::Return(_))).collect();
        let is_name = |text| (binding.values.iter()).any(|v| v.name.eq_ignore_ascii_case(text));
        let others = (self.spellings.iter()).filter(|(n, text)| way.contains(n) && !is_name(text));
        others.map(|other| &other.1).collect::<FxHashSet<_>>().len() > 1
    }

    /// Whether another list that suits the column is written to a member that fills it, and was
    /// stopped there by meeting this one.
    fn has_stopped_rival(&self, step: &Step) -> bool {
        let sources = |node| self.edges.incoming(node).iter().map(|edge| edge.from);
        let sites = sources(step.node).filter(|node| matches!(node, Node::Site(..)));
        let near = sources(step.node).chain(sites.flat_map(sources));
        let mut stopped = (near.filter(|&n| self.trails.end_at(n))).flat_map(|n| self.trails.at(n));
        stopped.any(|rival| {
            let node = step.node;
            rival.code().list != step.code().list
                && rival.origin.sighting == Sighting::Written
                && !(self.trails.at(node)).any(|other| other.code().list == rival.code().list)
                && names_agree_at(self.context, &Step { node, ..*rival })
        })
    }

    fn is_of_constants(&self, step: &Step) -> bool {
        self.context
            .is_list_of(step.code().list, CodeListKind::Constants)
    }

    fn is_written(&self, node: Node, step: &Step) -> bool {
        let mut steps = self.trails.at(node);
        steps.any(|s| s.code().list == step.code().list && s.origin.sighting == Sighting::Written)
    }

    /// Whether any value of the column starts as something other than one of the constants.
    fn is_open(&self, step: &Step, binding: &Binding) -> bool {
        let sources = self.sources(step.node);
        let comes_from_outside = |node| {
            node != step.node
                && self.edges.incoming(node).is_empty()
                && !self.is_written(node, step)
        };
        sources.len() > MAX_SOURCES
            || (sources.iter())
                .any(|&node| comes_from_outside(node) || self.is_given_others(node, binding))
    }

    /// The node, and all that is copied into it.
    fn sources(&self, node: Node) -> Vec<Node> {
        let (mut found, mut seen) = (vec![node], FxHashSet::from_iter([node]));
        let mut next = 0;
        while let Some(&node) = found.get(next).filter(|_| found.len() <= MAX_SOURCES) {
            let from = self.edges.incoming(node).iter().map(|edge| edge.from);
            found.extend(from.filter(|&source| seen.insert(source)));
            next += 1;
        }
        found
    }

    fn is_given_others(&self, node: Node, binding: &Binding) -> bool {
        let mut writes = self.other_writes.get(&node).into_iter().flatten();
        writes.any(|literal| !literal.is_some_and(|literal| is_expected(literal, binding)))
    }

    /// Whether anything is put in the node that is not known to be of the step's code list.
    fn takes_other_values(&self, node: Node, step: &Step, binding: &Binding) -> bool {
        let brings_code =
            |source| (self.trails.at(source)).any(|other| other.code().list == step.code().list);
        let is_mixed = self
            .trails
            .at(node)
            .any(|other| other.code().list != step.code().list);
        is_mixed && !matches!(node, Node::Column(..))
            || self.is_given_others(node, binding)
            || self
                .edges
                .incoming(node)
                .iter()
                .any(|edge| !brings_code(edge.from))
    }

    fn takes_other_literals(&self, node: Node, binding: &Binding) -> bool {
        let literals: Vec<_> = self
            .other_writes
            .get(&node)
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let strangers = literals.iter().filter(|l| !is_expected(l, binding)).count();
        binding.list.is_none() && !binding.values.is_empty() && strangers * 2 > literals.len()
    }
}

/// The nodes before the column that the enum was copied into, and other values could be too.
fn merging_nodes<'s>(trails: &'s Trails, step: &'s Step) -> impl Iterator<Item = Node> {
    let before = trails.way_to(step).skip(1);
    before
        .filter(|step| !step.goes_backward && !matches!(step.node, Node::Column(..)))
        .map(|step| step.node)
}

fn names_agree_at(context: &Context, step: &Step) -> bool {
    let list = &context.index[step.code().list].name;
    (context.column(step.node)).is_some_and(|(name, _)| names_agree(list, &name))
}

/// Whether the column is an identity key or refers to one, so that rows can add to its values.
fn numbered_by_server(context: &Context, node: Node) -> bool {
    context
        .column(node)
        .is_some_and(|(_, column)| column.identity)
        || numbered_table(context, node).is_some()
}

/// Whether the column refers to rows that users make, as opposed to a list of choices.
fn refers_to_records(context: &Context, node: Node) -> bool {
    numbered_table(context, node).is_some_and(|table| table.holds_records())
}

fn numbered_table<'a>(context: &Context<'a>, node: Node) -> Option<&'a Table> {
    let key = referenced_key(context, node)?;
    let table = context.schema.table(&key.referenced_table)?;
    table
        .column(key.referenced_columns.first()?)?
        .identity
        .then_some(table)
}

fn referenced_key<'a>(context: &Context<'a>, node: Node) -> Option<&'a ForeignKey> {
    let (table, column) = context.table_and_column(node)?;
    table.key_from(&column.name)
}

fn is_primary_key(context: &Context, node: Node) -> bool {
    (context.table_and_column(node)).is_some_and(|(table, column)| table.is_sole_key(&column.name))
}

/// Zero is what a number is before anything is chosen.
fn is_expected(literal: &Literal, binding: &Binding) -> bool {
    *literal == Literal::Number(0) || binding.values.iter().any(|value| value.stored == *literal)
}
