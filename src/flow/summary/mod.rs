//! What each unit does with its inputs, and what that comes to at each call.
//!
//! A `Frame` works through one sketch. An effect that has no input left in it is final. The rest
//! make the unit's summary, and are applied again, with the arguments put in, wherever it is called.

mod by_name;
mod effects;
mod objects;
mod oversize;
mod sql;
mod steps;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::effect::{Action, Effect, Reach};
use super::sketch::{Kind, Operation, Sketch};
use super::value::*;
use crate::csharp::TypeId;
pub use sql::Commands;
pub use steps::MAX_STEPS_ON_MEMBERS;

/// A loop is worked through again while its head grows, at most this often.
const MAX_LOOP_ROUNDS: usize = 4;
/// Functions that are handed each other could otherwise be applied without end.
const MAX_INVOKE_DEPTH: usize = 8;

/// Past this many in one unit, the objects that its callees make are empty.
const MAX_OBJECTS: usize = 4096;

/// What frames share.
pub struct Program<'a> {
    pub context: &'a Context<'a>,
    pub summaries: FxHashMap<UnitId, Summary>,
    pub commands: Commands,
    pub set_by_hand: FxHashMap<(TypeId, TypeId), Vec<String>>,
    /// The units that have been run as values.
    pub invoked: RefCell<FxHashSet<UnitId>>,
}

#[derive(Default, PartialEq)]
pub struct Summary {
    result: Value,
    outputs: Vec<(usize, Value)>,
    /// In order, since a command is filled before it is run.
    pub effects: Vec<Effect>,
    /// The items of the objects that the rest refers to.
    objects: FxHashMap<usize, Vec<Atom>>,
}

pub struct Frame<'a> {
    program: &'a Program<'a>,
    context: &'a Context<'a>,
    /// What members hold, once the solver is at work.
    members: Option<&'a Members>,
    /// The members that have been looked at.
    pub read: Vec<Node>,
    /// Each item has the number of commands that had been run when it was put there.
    objects: Vec<Vec<(usize, Atom)>>,
    /// One object that holds the fields of all those that are not followed.
    shared_object: Option<usize>,
    runs: usize,
    open: Vec<Effect>,
    positions: FxHashMap<(Action, Value, Value), usize>,
    pub finished: Vec<Effect>,
    place: Place,
    depth: usize,
    /// The subjects that a step is being taken into, since a member may be an item of itself.
    entered: Vec<Value>,
    /// The steps that have been taken on what members hold.
    pub steps_taken: usize,
}

#[derive(Default)]
pub struct Members {
    pub values: FxHashMap<Node, Value>,
    /// SQL is put together from members only when they have all their texts.
    pub have_texts: bool,
    /// What each waiting step comes to, kept once no member grows any more.
    pub steps: Option<RefCell<FxHashMap<Atom, Value>>>,
}

/// One application of a summary.
struct Call<'s> {
    summary: &'s Summary,
    inputs: &'s dyn Fn(Input) -> Option<Value>,
    /// For each object of the summary, the copy that this call has made in the caller's frame.
    objects: FxHashMap<usize, usize>,
}

impl<'a> Program<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (summaries, commands, set_by_hand, invoked) = Default::default();
        Self {
            context,
            summaries,
            commands,
            set_by_hand,
            invoked,
        }
    }
}

impl<'a> Frame<'a> {
    pub fn new(program: &'a Program<'a>, members: Option<&'a Members>, place: Place) -> Self {
        Self {
            program,
            context: program.context,
            members,
            read: Vec::new(),
            objects: Vec::new(),
            shared_object: None,
            runs: 0,
            open: Vec::new(),
            positions: FxHashMap::default(),
            finished: Vec::new(),
            place,
            depth: 0,
            entered: Vec::new(),
            steps_taken: 0,
        }
    }

    /// The summary, and the final effects.
    pub fn summarise(program: &'a Program<'a>, sketch: &Sketch) -> (Summary, Vec<Effect>) {
        let mut values = vec![Value::NOTHING; sketch.operations.len()];
        for round in 1.. {
            let mut frame = Self::new(
                program,
                None,
                Place {
                    member: sketch.id.0,
                    line: 0,
                },
            );
            let (mut summary, mut outputs) = (Summary::default(), Vec::new());
            for (slot, operation) in sketch.operations.iter().enumerate() {
                frame.place.line = operation.line;
                values[slot] = frame.operate(operation, &values, &mut summary, &mut outputs);
            }
            let has_grown = |(slot, operation): (usize, &Operation)| {
                let operands = || operation.operands.iter();
                operands().any(|&other| other > slot)
                    && values[slot] != Value::union(operands().map(|&other| values[other].clone()))
            };
            if round == MAX_LOOP_ROUNDS || !sketch.operations.iter().enumerate().any(has_grown) {
                return frame.finish(summary);
            }
        }
        unreachable!("the last round returns")
    }

    fn operate(
        &mut self,
        operation: &Operation,
        values: &[Value],
        summary: &mut Summary,
        outputs: &mut Vec<(usize, Value)>,
    ) -> Value {
        let operand = |at: usize| values[operation.operands[at]].clone();
        let operands = || operation.operands.iter().map(|&slot| values[slot].clone());
        match &operation.kind {
            Kind::Constant(value) => value.clone(),
            Kind::Unseen(kind, name) => {
                Atom::Unseen(Blind::at(self.place, *kind, Some(name))).into()
            }
            Kind::Union => Value::union(operands()),
            Kind::Build(shape) => self.build(*shape, operands().collect()),
            Kind::Restrict(holds) if operand(2).has_input() => {
                self.build(Shape::Step(Step::When(*holds)), operands().collect())
            }
            Kind::Restrict(_) => operand(2),
            Kind::Object => self.new_object(&Value::union(operands())),
            Kind::Effect(action) => {
                let effect = Effect::new(Action::clone(action), operand(0), operand(1), self.place);
                self.emit(Effect {
                    row: operand(2),
                    ..effect
                });
                Value::NOTHING
            }
            Kind::Call(unit, inputs, reach) => {
                let inputs = |input| inputs.iter().position(|&given| given == input).map(operand);
                let result;
                (result, *outputs) = self.apply(*unit, &inputs, Some(*reach));
                result
            }
            Kind::Output(at) => match outputs.iter().any(|output| output.0 == *at) {
                true => Value::union(
                    outputs
                        .iter()
                        .filter(|output| output.0 == *at)
                        .map(|output| output.1.clone()),
                ),
                false => operand(0),
            },
            Kind::Guess(Some((unit, at))) if self.runs_argument(*unit, *at) => operand(0),
            Kind::Guess(_) => self.guess([0, 1, 2, 3].map(operand)),
            Kind::Return(None) => {
                summary.result = Value::union([std::mem::take(&mut summary.result), operand(0)]);
                Value::NOTHING
            }
            Kind::Return(Some(at)) => {
                summary.outputs.push((*at, operand(0)));
                Value::NOTHING
            }
        }
    }

    fn finish(mut self, mut summary: Summary) -> (Summary, Vec<Effect>) {
        self.run_commands();
        // A returned list is reduced to its items. A command, a data table, a dictionary or a
        // wrapper stays an object, since the caller may go on to fill it.
        let returned = &self.context.index[self.place.member].ty;
        if self.context.nature(returned) != Nature::Holder
            && !returned
                .external_name()
                .is_some_and(|name| name.starts_with("Data") || name.contains("Dictionary"))
        {
            summary.result = self.frozen(&summary.result);
        }
        self.positions.clear();
        for mut effect in std::mem::take(&mut self.open) {
            if effect.action != Action::Invoke
                && !effect
                    .object
                    .atoms()
                    .iter()
                    .any(|item| matches!(item, Atom::Built(Shape::Setting(Setting::Field(..)), _)))
            {
                effect.object = self.frozen(&effect.object);
            }
            self.keep_open(effect);
        }
        let exported = self
            .open
            .iter()
            .flat_map(|effect| [&effect.subject, &effect.object]);
        let exported = exported
            .chain([&summary.result])
            .chain(summary.outputs.iter().map(|output| &output.1));
        let mut pending: Vec<_> = exported
            .filter(|value| value.has_handle())
            .flat_map(Value::atoms)
            .cloned()
            .collect();
        while let Some(atom) = pending.pop() {
            match atom {
                Atom::Handle(object) if !summary.objects.contains_key(&object) => {
                    pending.extend_from_slice(
                        summary
                            .objects
                            .entry(object)
                            .or_insert(self.latest_items(object)),
                    );
                }
                _ => pending.extend(
                    atom.parts()
                        .iter()
                        .filter(|part| part.has_handle())
                        .flat_map(Value::atoms)
                        .cloned(),
                ),
            }
        }
        self.open.shrink_to_fit();
        summary.effects = self.open;
        (summary, self.finished)
    }

    /// Applies a unit that nothing calls. Its inputs may be anything.
    pub fn enter(&mut self, unit: UnitId) {
        let owner = &self.context.index[self.context.index[unit.0].owner];
        let mut this = Value::from(&owner.own_type());
        if self.context.is_wrapper(owner.id) {
            this = self.new_object(&this);
        }
        self.apply(
            unit,
            &|input| (input == Input::This).then(|| this.clone()),
            Some(Reach::All),
        );
        self.run_commands();
    }

    /// The result and the outputs of a call. An input that is not given may be anything. With no
    /// reach, it has no effects.
    fn apply(
        &mut self,
        unit: UnitId,
        inputs: &dyn Fn(Input) -> Option<Value>,
        reach: Option<Reach>,
    ) -> (Value, Vec<(usize, Value)>) {
        let Some(summary) = self.program.summaries.get(&unit) else {
            return Default::default();
        };
        let mut call = Call {
            summary,
            inputs,
            objects: FxHashMap::default(),
        };
        let mut last_row = (Value::NOTHING, Value::NOTHING);
        for (effect, reach) in summary.effects.iter().zip(reach.into_iter().cycle()) {
            if last_row.0 != effect.row {
                last_row = (effect.row.clone(), self.substitute(&effect.row, &mut call));
            }
            let (subject, object) = (
                self.substitute(&effect.subject, &mut call),
                self.substitute(&effect.object, &mut call),
            );
            let caller = Some(self.place).filter(|place| place.line > 0);
            self.emit(Effect {
                row: last_row.1.clone(),
                caller: caller.or(effect.caller),
                ..effect.causing(effect.action.within(reach), subject, object)
            });
        }
        let outputs = summary
            .outputs
            .iter()
            .map(|(at, value)| (*at, self.substitute(value, &mut call)));
        let outputs = outputs.collect();
        (self.substitute(&summary.result, &mut call), outputs)
    }

    fn substitute(&mut self, value: &Value, call: &mut Call) -> Value {
        if !value.has_input() && !value.has_handle() {
            return value.clone();
        }
        value.map(|atom| match atom {
            Atom::Input(input) => {
                Some((call.inputs)(*input).unwrap_or_else(|| Atom::Outside.into()))
            }
            Atom::Handle(theirs) => Some(Atom::Handle(self.instantiate(*theirs, call)).into()),
            Atom::Built(shape, parts)
                if parts
                    .iter()
                    .any(|part| part.has_input() || part.has_handle()) =>
            {
                let parts = parts
                    .iter()
                    .map(|part| self.substitute(part, call))
                    .collect();
                Some(self.build(*shape, parts))
            }
            _ => None,
        })
    }

    fn instantiate(&mut self, theirs: usize, call: &mut Call) -> usize {
        if let Some(&ours) = call.objects.get(&theirs) {
            return ours;
        }
        let ours = self.objects.len();
        self.objects.push(Vec::new());
        call.objects.insert(theirs, ours);
        for item in call
            .summary
            .objects
            .get(&theirs)
            .into_iter()
            .flatten()
            .filter(|_| ours < MAX_OBJECTS)
        {
            let item = self.substitute(&item.clone().into(), call);
            self.add_items(ours, &item);
        }
        ours
    }

    fn invoke(&mut self, unit: UnitId, captured: &[Value], arguments: &Value, acts: bool) -> Value {
        if self.depth >= MAX_INVOKE_DEPTH {
            return Atom::Limit.into();
        }
        self.program.invoked.borrow_mut().insert(unit);
        let inputs = |input| match input {
            Input::Argument(at) => arguments
                .built(Shape::Item(at))
                .next()
                .map(|item| item[0].clone()),
            Input::Captured(at) => captured.get(at).cloned(),
            _ => None,
        };
        self.depth += 1;
        let (result, _) = self.apply(unit, &inputs, acts.then_some(Reach::All));
        self.depth -= 1;
        result
    }

    /// Whether the unit runs this argument, or hands it on in an object or as its result.
    fn runs_argument(&self, unit: UnitId, position: usize) -> bool {
        fn mentions(atoms: &[Atom], input: &Atom) -> bool {
            atoms.iter().any(|atom| {
                atom == input
                    || atom
                        .parts()
                        .iter()
                        .any(|part| part.has_input() && mentions(part.atoms(), input))
            })
        }
        self.program.summaries.get(&unit).is_some_and(|summary| {
            let commands = summary
                .effects
                .iter()
                .filter(|effect| matches!(effect.action, Action::Run | Action::Put));
            let values = commands
                .flat_map(|effect| [&effect.subject, &effect.object])
                .chain([&summary.result]);
            let mut all = values
                .map(Value::atoms)
                .chain(summary.objects.values().map(Vec::as_slice));
            all.any(|atoms| mentions(atoms, &Atom::Input(Input::Argument(position))))
        })
    }
}
