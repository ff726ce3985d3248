//! Boils each body down to a flat list of operations on numbered slots.
//!
//! Locals are followed here, in order, and leave no trace. Nothing here needs to know what another
//! body does, so all are sketched in parallel.

mod calls;
mod conditions;
mod conversions;
mod expressions;
mod json;
mod mapper;
mod members;
mod rows;
mod statements;
mod units;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::context::{Context, Nature};
use super::effect::{Action, Reach};
use super::value::*;
use crate::csharp::{
    Body, Expr, ExprKind, Index, LocalId, Member, MemberId, MemberKind, Role, Stmt, Type, TypeId,
};
use crate::model::{BlindKind, Literal};
use conditions::Guard;
pub use members::tuple_key;

/// The position of the operation that gives a value.
pub type Slot = usize;

const NOTHING: Slot = 0;
const OUTSIDE: Slot = 1;
const FOREIGN: Slot = 2;
/// The units of a member, by their numbers. Its lambdas come after them.
pub const BODY: u32 = 0;
pub const SETTER: u32 = 1;
const INITIALISER: u32 = 2;
/// Few bodies need more room.
const USUAL_OPERATIONS: usize = 64;

pub struct Sketch {
    pub id: UnitId,
    pub operations: Vec<Operation>,
}

pub struct Operation {
    pub kind: Kind,
    /// Earlier slots. Only a union at the head of a loop has later ones.
    pub operands: SmallVec<[Slot; 2]>,
    pub line: u32,
}

pub enum Kind {
    Constant(Value),
    Unseen(BlindKind, Box<str>),
    Union,
    Build(Shape),
    /// `Step::When` for a value that is stored or passed on. It is dropped unless that value
    /// depends on an input.
    Restrict(bool),
    /// A new handle, with its first items.
    Object,
    /// Its operands are the subject, the object and the row of an `Effect`.
    Effect(Box<Action>),
    /// An operand for each input.
    Call(UnitId, Box<[Input]>, Reach),
    /// What the last call left in this `out` parameter, or else the operand.
    Output(usize),
    /// A call that is given SQL, and is taken to run it: `db.Fetch<Order>("SELECT …", id)`. The
    /// operands are its result, the SQL, the later arguments and the type that it reads. It does
    /// nothing if the named unit is seen to run the argument at this position itself.
    Guess(Option<(UnitId, usize)>),
    /// The result, or what an `out` parameter is left with.
    Return(Option<usize>),
}

/// What one member's code gives.
#[derive(Default)]
pub struct Sketches {
    pub units: Vec<Sketch>,
    /// The members that a mapper's configuration sets by hand, for a source and a destination.
    pub set_by_hand: Vec<((TypeId, TypeId), String)>,
    lambdas: u32,
}

/// What can be assigned and read back within one body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(LocalId),
    Input(Input),
    /// A field, by the slot that reads it.
    Field(Slot),
    Element(Slot, Slot),
}

struct Sketcher<'a> {
    context: &'a Context<'a>,
    index: &'a Index,
    member: &'a Member,
    body: &'a Body,
    role: Role,
    found: Sketches,
    draft: Draft,
    /// Local functions, and lambdas that are kept in a local. Each is read where it is used.
    functions: FxHashMap<LocalId, &'a Expr>,
    inlined: Vec<&'a Expr>,
    line: u32,
}

/// The unit that is being sketched.
#[derive(Default)]
struct Draft {
    operations: Vec<Operation>,
    constants: FxHashMap<Value, Slot>,
    classes: FxHashMap<TypeId, Slot>,
    variables: FxHashMap<Variable, Slot>,
    /// Each assignment so far, with the slot that it replaced.
    trail: Vec<(Variable, Option<Slot>)>,
    /// The unions at the heads of the open loops.
    loop_heads: Vec<(Variable, Slot)>,
    guards: Vec<Guard>,
    /// What each lambda that is being read in place returns.
    returned: Vec<Vec<Slot>>,
    reassigned: Vec<usize>,
    /// For a lambda's own unit, the variables that it takes from outside.
    captured: Option<Vec<Variable>>,
}

pub fn sketch(context: &Context, member: &Member) -> Sketches {
    let (mut found, mut draft) = (Sketches::default(), None);
    let empty = Body::default();
    let mut read = |role, body: &Body, ends: Option<u32>| {
        let mut sketcher = Sketcher {
            context,
            index: context.index,
            member,
            body,
            role,
            found: std::mem::take(&mut found),
            draft: draft.take().unwrap_or_else(Draft::new),
            functions: FxHashMap::default(),
            inlined: Vec::new(),
            line: 0,
        };
        sketcher.read_unit();
        if let Some(unit) = ends {
            sketcher.finish(unit, Draft::default());
        }
        (found, draft) = (sketcher.found, ends.is_none().then_some(sketcher.draft));
    };
    let is_constant = member.kind == MemberKind::EnumMember
        || member.holds_value() && context.constant(member.id).is_some();
    let units = [
        (Role::BaseCall, None),
        (Role::ThisCall, None),
        (Role::Body, Some(BODY)),
        (Role::Getter, Some(BODY)),
        (Role::Setter, Some(SETTER)),
        (Role::Value, Some(INITIALISER)),
    ];
    for (role, ends) in units.into_iter().filter(|_| !is_constant) {
        match member.code(role) {
            Some(code) => context.index.with_body(code, |body| read(role, body, ends)),
            None if role == Role::Body && member.is_constructor() => read(role, &empty, ends),
            None => {}
        }
    }
    found
}

impl UnitId {
    pub fn is_lambda(self) -> bool {
        self.1 > INITIALISER
    }
}

impl Draft {
    fn new() -> Self {
        let constant = |value| Operation {
            kind: Kind::Constant(value),
            operands: SmallVec::new(),
            line: 0,
        };
        let mut operations = Vec::with_capacity(USUAL_OPERATIONS);
        operations
            .extend([Value::NOTHING, Atom::Outside.into(), Atom::Foreign.into()].map(constant));
        Self {
            operations,
            ..Self::default()
        }
    }

    /// Drops what no effect, call or result needs.
    fn into_operations(self) -> Vec<Operation> {
        let acts = |&slot: &Slot| {
            matches!(
                self.operations[slot].kind,
                Kind::Effect(_) | Kind::Call(..) | Kind::Guess(_) | Kind::Return(_)
            )
        };
        let mut pending: Vec<_> = (0..self.operations.len()).filter(acts).collect();
        let mut is_needed = vec![false; self.operations.len()];
        while let Some(slot) = pending.pop() {
            if !std::mem::replace(&mut is_needed[slot], true) {
                pending.extend(&self.operations[slot].operands);
            }
        }
        let count = |kept: &mut usize, &is_needed: &bool| {
            Some(std::mem::replace(kept, *kept + usize::from(is_needed)))
        };
        let moved: Vec<_> = is_needed.iter().scan(0, count).collect();
        let mut kept = Vec::with_capacity(is_needed.iter().filter(|&&is_needed| is_needed).count());
        let all = self.operations.into_iter().zip(is_needed);
        kept.extend(all.filter(|both| both.1).map(|both| both.0));
        for slot in kept
            .iter_mut()
            .flat_map(|operation| &mut operation.operands)
        {
            *slot = moved[*slot];
        }
        kept
    }
}

impl<'a> Sketcher<'a> {
    fn read_unit(&mut self) {
        if self.member.kind == MemberKind::PrimaryConstructor && self.role == Role::Body {
            self.line = self
                .index
                .location(self.member.site)
                .line
                .unwrap_or_default();
            self.keep_primary_parameters();
        }
        if self.statements(&self.body.statements) {
            self.leave(NOTHING);
        }
    }

    /// Ends the unit, and goes on with another.
    fn finish(&mut self, unit: u32, next: Draft) -> UnitId {
        let id = UnitId(self.member.id, unit);
        let operations = std::mem::replace(&mut self.draft, next).into_operations();
        self.found
            .units
            .reserve_exact(usize::from(self.found.units.is_empty()));
        self.found.units.push(Sketch { id, operations });
        id
    }

    fn push(&mut self, kind: Kind, operands: &[Slot]) -> Slot {
        let (operands, line) = (SmallVec::from_slice(operands), self.line);
        self.draft.operations.push(Operation {
            kind,
            operands,
            line,
        });
        self.draft.operations.len() - 1
    }

    fn constant(&mut self, value: impl Into<Value>) -> Slot {
        let value = value.into();
        match value.atoms() {
            [] => NOTHING,
            [Atom::Outside] => OUTSIDE,
            [Atom::Foreign] => FOREIGN,
            _ if let Some(&slot) = self.draft.constants.get(&value) => slot,
            _ => {
                let slot = self.push(Kind::Constant(value.clone()), &[]);
                self.draft.constants.insert(value, slot);
                slot
            }
        }
    }

    /// The same for a type. Most are plain classes, whose value is made only once in a unit.
    fn type_constant(&mut self, ty: &Type) -> Slot {
        let Type::Declared(class, arguments) = ty.without_nullable() else {
            return self.constant(ty);
        };
        match self.draft.classes.get(class) {
            _ if !arguments.is_empty() => self.constant(ty),
            Some(&slot) => slot,
            None => {
                let slot = self.constant(ty);
                self.draft.classes.insert(*class, slot);
                slot
            }
        }
    }

    fn text(&mut self, text: &str) -> Slot {
        self.constant(Literal::Text(text.to_owned()))
    }

    /// The atoms of a slot that needs no working out.
    fn known(&self, slot: Slot) -> &[Atom] {
        match &self.draft.operations[slot].kind {
            Kind::Constant(value) => value.atoms(),
            _ => &[],
        }
    }

    fn union(&mut self, slots: impl IntoIterator<Item = Slot>) -> Slot {
        let slots = slots.into_iter().filter(|&slot| slot != NOTHING);
        let mut slots: SmallVec<[Slot; 8]> = slots.collect();
        slots.sort_unstable();
        slots.dedup();
        match slots[..] {
            [] => NOTHING,
            [only] => only,
            _ => self.push(Kind::Union, &slots),
        }
    }

    fn build(&mut self, shape: Shape, parts: &[Slot]) -> Slot {
        self.push(Kind::Build(shape), parts)
    }

    fn step(&mut self, step: Step, parts: &[Slot]) -> Slot {
        self.build(Shape::Step(step), parts)
    }

    /// The slots as the items of an array.
    fn items(&mut self, slots: &[Slot]) -> Slot {
        let items = slots
            .iter()
            .enumerate()
            .map(|(at, &slot)| self.build(Shape::Item(at), &[slot]));
        let items: Vec<_> = items.collect();
        self.union(items)
    }

    fn effect(&mut self, action: Action, subject: Slot, object: Slot) {
        self.effect_in_row(action, subject, object, NOTHING);
    }

    fn effect_in_row(&mut self, action: Action, subject: Slot, object: Slot, row: Slot) {
        let guarded = match action {
            Action::Store | Action::Cast(..) | Action::Test | Action::Mask => self.guarded_row(),
            _ => NOTHING,
        };
        let row = self.union([row, guarded]);
        self.push(Kind::Effect(action.into()), &[subject, object, row]);
    }

    fn place(&self) -> Place {
        Place {
            member: self.member.id,
            line: self.line,
        }
    }

    fn nature(&self, ty: &Type) -> Nature {
        self.context.nature(ty)
    }

    fn variable(&mut self, variable: Variable) -> Slot {
        if let Some(&slot) = self.draft.variables.get(&variable) {
            return slot;
        }
        match (variable, &mut self.draft.captured) {
            (Variable::Field(slot), _) => slot,
            (Variable::Element(container, key), _) => self.step(Step::Part, &[container, key]),
            (_, Some(captured)) => {
                let at = captured.iter().position(|other| *other == variable);
                let at = at.unwrap_or_else(|| {
                    captured.push(variable);
                    captured.len() - 1
                });
                self.constant(Atom::Input(Input::Captured(at)))
            }
            (Variable::Input(input), None) => self.constant(Atom::Input(input)),
            (Variable::Local(_), None) => OUTSIDE,
        }
    }

    fn set(&mut self, variable: Variable, slot: Slot) {
        let draft = &mut self.draft;
        draft
            .trail
            .push((variable, draft.variables.insert(variable, slot)));
        for &(_, head) in draft.loop_heads.iter().filter(|head| head.0 == variable) {
            draft.operations[head].operands.push(slot);
        }
        if let Variable::Input(Input::Argument(at)) = variable
            && !draft.reassigned.contains(&at)
        {
            draft.reassigned.push(at);
        }
    }

    /// A type as a value. A type parameter is an input.
    fn type_slot(&mut self, ty: &Type) -> Slot {
        let Type::Parameter(name) = ty.without_nullable() else {
            return if *ty == Type::Unknown {
                OUTSIDE
            } else {
                self.constant(ty)
            };
        };
        let position =
            |all: &[crate::csharp::TypeParameter]| all.iter().position(|p| *p.name == **name);
        let of_method = position(&self.member.type_parameters).map(Input::MethodType);
        let of_class =
            position(&self.index[self.member.owner].type_parameters).map(Input::ClassType);
        of_method
            .or(of_class)
            .map_or(OUTSIDE, |input| self.variable(Variable::Input(input)))
    }
}
