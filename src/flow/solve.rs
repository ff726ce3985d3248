//! Summarises every unit, callees first, and then works out what each member holds.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Nature;
use super::effect::{Action, Effect};
use super::sketch::{BODY, Kind, Sketch};
use super::summary::{Frame, MAX_STEPS_ON_MEMBERS, Members, Program};
use super::value::{Atom, Node, Place, Shape, UnitId, Value};
use crate::csharp::{Index, Member, MemberKind};

/// Units that call each other are summarised again while they grow, at most this often each.
const MAX_ROUNDS: usize = 4;
/// A public method of a class with such a base, or with such an attribute, answers requests.
const REQUEST_BASES: [&str; 4] = ["Controller", "ControllerBase", "PageModel", "Hub"];
const REQUEST_ATTRIBUTE: &str = "Http";

/// Returns the final effects, in the order of the sketches.
pub fn summarise(program: &mut Program, sketches: Vec<Sketch>) -> Vec<Vec<Effect>> {
    let positions: FxHashMap<_, _> = sketches.iter().map(|sketch| sketch.id).zip(0..).collect();
    let mut calls = DiGraph::<(), ()>::with_capacity(sketches.len(), 0);
    for _ in &sketches {
        calls.add_node(());
    }
    let mut direct = Vec::new();
    for (caller, sketch) in sketches.iter().enumerate() {
        for operation in &sketch.operations {
            if let Kind::Call(unit, ..) | Kind::Build(Shape::Function(unit)) = &operation.kind
                && let Some(&callee) = positions.get(unit)
            {
                calls.add_edge(NodeIndex::new(caller), NodeIndex::new(callee), ());
                direct.extend(matches!(operation.kind, Kind::Call(..)).then_some((caller, callee)));
            }
        }
    }
    let mut finished = vec![Vec::new(); sketches.len()];
    let (mut group_of, mut rounds) = (vec![usize::MAX; sketches.len()], vec![0; sketches.len()]);
    let ids: Vec<_> = sketches.iter().map(|sketch| sketch.id).collect();
    let mut sketches: Vec<_> = sketches.into_iter().map(Some).collect();
    let (mut pending, mut waiting) = (
        VecDeque::<NodeIndex>::new(),
        FxHashSet::<NodeIndex>::default(),
    );
    for (number, mut group) in kosaraju_scc(&calls).into_iter().enumerate() {
        group.sort_unstable();
        group
            .iter()
            .for_each(|unit| group_of[unit.index()] = number);
        pending.extend(&group);
        waiting.extend(&group);
        while let Some(unit) = pending.pop_front() {
            let (at, Some(sketch)) = (unit.index(), &sketches[unit.index()]) else {
                continue;
            };
            waiting.remove(&unit);
            rounds[at] += 1;
            let summary;

            (summary, finished[at]) = Frame::summarise(program, sketch);
            finished[at].shrink_to_fit();

            if program
                .summaries
                .get(&sketch.id)
                .map_or(summary != Default::default(), |old| *old != summary)
            {
                program.summaries.insert(sketch.id, summary);
                let callers = calls.neighbors_directed(unit, petgraph::Incoming);
                pending.extend(callers.filter(|c| {
                    group_of[c.index()] == number
                        && rounds[c.index()] < MAX_ROUNDS
                        && waiting.insert(*c)
                }));
            }
        }
        group.iter().for_each(|unit| sketches[unit.index()] = None);
    }
    let called: FxHashSet<_> = direct
        .into_iter()
        .filter(|call| group_of[call.0] != group_of[call.1])
        .map(|call| group_of[call.1])
        .collect();
    // Lambdas come last, since entering the method that one is passed to may run it.
    let mut order: Vec<_> = (0..ids.len()).collect();
    order.sort_by_key(|&at| ids[at].is_lambda());
    for at in order {
        let is_run = called.contains(&group_of[at]) || program.invoked.borrow().contains(&ids[at]);
        finished[at].extend(enter(program, ids[at], is_run));
    }
    finished
}

/// The effects of a unit whose arguments come from outside: a controller's action, or a unit that
/// no code runs.
fn enter(program: &Program, unit: UnitId, is_run: bool) -> Vec<Effect> {
    let (context, member) = (program.context, &program.context.index[unit.0]);
    let place = Place {
        member: unit.0,
        line: 0,
    };
    let mut frame = Frame::new(program, None, place);
    let is_action = unit.1 == BODY && answers_requests(context.index, member);
    if is_action || !is_run {
        frame.enter(unit);
    }
    for parameter in member
        .parameters
        .iter()
        .filter(|p| is_action && context.nature(&p.ty) == Nature::Class)
    {
        frame.emit(Effect::new(
            Action::Pair,
            Atom::Outside.into(),
            (&parameter.ty).into(),
            place,
        ));
    }
    frame.finished
}

fn answers_requests(index: &Index, member: &Member) -> bool {
    let is_base = |name: &str| REQUEST_BASES.iter().any(|base| name.ends_with(base));
    member.kind == MemberKind::Method
        && member.modifiers.is_public
        && !member.parameters.is_empty()
        && (member
            .attributes
            .iter()
            .any(|attribute| attribute.name.starts_with(REQUEST_ATTRIBUTE))
            || !member.modifiers.is_static
                && index
                    .ancestry(&index[member.owner].own_type())
                    .iter()
                    .any(|base| base.external_name().is_some_and(is_base)))
}

/// The final effects, each once, and what they leave in the members.
#[derive(Default)]
pub struct Solution {
    pub effects: Vec<Effect>,
    pub members: Members,
    seen: FxHashSet<((Action, Value, Value), Value, bool)>,
    /// The effects to look at again when a member grows.
    readers: FxHashMap<Node, Vec<usize>>,
    registered: FxHashSet<(Node, usize)>,
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
    steps_taken: Vec<usize>,
}

impl Solution {
    pub fn new(program: &Program, effects: Vec<Vec<Effect>>) -> Self {
        let mut solution = Self::default();
        effects
            .into_iter()
            .flatten()
            .for_each(|effect| solution.add(effect));
        solution.settle(program);
        solution.members.have_texts = true;
        (0..solution.effects.len()).for_each(|at| solution.schedule(at));
        solution.settle(program);
        // A member that nothing fills is filled by something that we cannot see.
        let mut unfilled = Vec::new();
        for effect in &solution.effects {
            let mut note = |node| {
                unfilled.extend(Some(node).filter(|node| {
                    !matches!(node, Node::Given(_)) && !solution.members.values.contains_key(node)
                }))
            };
            each_member(&effect.object, &mut note);
            if effect.action != Action::Store {
                each_member(&effect.subject, &mut note);
            }
        }
        unfilled
            .into_iter()
            .for_each(|node| solution.grow(node, &Atom::Outside.into()));
        solution.settle(program);
        solution.members.steps = Some(Default::default());
        (solution.seen, solution.readers, solution.registered) = Default::default();
        solution.effects.shrink_to_fit();
        solution
    }

    /// The effects that ran out of steps while the members were being worked out.
    pub fn cut_short(&self) -> impl Iterator<Item = &Effect> {
        let effects = self.effects.iter().zip(&self.steps_taken);
        (effects.filter(|(_, steps)| **steps > MAX_STEPS_ON_MEMBERS)).map(|(effect, _)| effect)
    }

    /// Every atom that is in the values at any depth, or in a member that they lead to.
    pub fn within_reach<'a>(&'a self, mut pending: Vec<&'a Value>) -> Vec<&'a Atom> {
        let (mut atoms, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            for atom in value.atoms().iter().filter(|&atom| seen.insert(atom)) {
                match atom {
                    Atom::Member(node) => pending.extend(self.members.values.get(node)),
                    _ => pending.extend(atom.parts()),
                }
                atoms.push(atom);
            }
        }
        atoms
    }

    fn add(&mut self, effect: Effect) {
        if self
            .seen
            .insert((effect.key(), effect.row.clone(), effect.is_wholesale))
        {
            self.effects.push(effect);
            self.is_pending.push(false);
            self.steps_taken.push(0);
            self.schedule(self.effects.len() - 1);
        }
    }

    fn schedule(&mut self, at: usize) {
        if !std::mem::replace(&mut self.is_pending[at], true) {
            self.pending.push_back(at);
        }
    }

    fn grow(&mut self, node: Node, more: &Value) {
        let old = self.members.values.get(&node).cloned().unwrap_or_default();
        let new = Value::union([old.clone(), more.clone()]);
        if new != old {
            self.members.values.insert(node, new);
            let readers = self.readers.get(&node).cloned().unwrap_or_default();
            readers.into_iter().for_each(|at| self.schedule(at));
        }
    }

    fn settle(&mut self, program: &Program) {
        while let Some(at) = self.pending.pop_front() {
            self.is_pending[at] = false;
            let effect = self.effects[at].clone();
            let mut frame = Frame::new(program, Some(&self.members), effect.place);
            frame.steps_taken = self.steps_taken[at];
            let mut stored = Value::NOTHING;
            match (&effect.action, effect.object.atoms()) {
                (Action::Store, _)
                    if effect
                        .subject
                        .atoms()
                        .iter()
                        .any(|target| matches!(target, Atom::Member(_))) =>
                {
                    stored = frame.contents(&effect.object).only(|atom| !atom.is_blank());
                }
                (Action::Cast(..), [Atom::Type(ty)])
                    if matches!(program.context.nature(ty), Nature::Coded(_)) => {}
                (Action::Cast(..) | Action::Run, _) => frame.emit(effect.clone()),
                _ => {}
            }
            self.steps_taken[at] = frame.steps_taken;
            let Frame { read, finished, .. } = frame;
            for node in read
                .into_iter()
                .filter(|&node| self.registered.insert((node, at)))
            {
                self.readers.entry(node).or_default().push(at);
            }
            finished.into_iter().for_each(|effect| self.add(effect));
            for target in effect
                .subject
                .atoms()
                .iter()
                .filter(|_| !stored.is_nothing())
            {
                if let Atom::Member(node) = target {
                    self.grow(*node, &stored);
                }
            }
        }
    }
}

fn each_member(value: &Value, visit: &mut dyn FnMut(Node)) {
    for atom in value.atoms() {
        match atom {
            Atom::Member(node) => visit(*node),
            _ => atom
                .parts()
                .iter()
                .for_each(|part| each_member(part, visit)),
        }
    }
}
