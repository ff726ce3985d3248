//! One running body: its variables, its `this` and its type arguments.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::Item;
use super::{Region, Value};
use crate::csharp::{Body, Expr, ExprKind, Index, LocalId, MemberId, Type};

pub type Variables<'i> = FxHashMap<Variable, Rc<Slot<'i>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variable {
    Local(LocalId),
    Parameter(MemberId, usize),
}

pub struct Slot<'i> {
    pub(super) value: RefCell<Value<'i>>,
    /// Where it was declared. A write from any other region may not happen.
    pub(super) region: Region,
}

/// What a member's code runs on.
#[derive(Clone, Default)]
pub(super) struct Receiver<'i> {
    pub this: Value<'i>,
    /// The member's declaring type, with its type arguments.
    pub owner: Type,
    /// The method's own.
    pub type_arguments: Vec<(&'i str, Type)>,
}

pub struct Frame<'i> {
    pub(super) body: &'i Body,
    pub(super) receiver: Receiver<'i>,
    pub(super) variables: RefCell<Variables<'i>>,
    /// For a lambda, the frame that made it.
    pub(super) outer: Option<Rc<Frame<'i>>>,
    /// Set when one expression is evaluated without running the statements before it.
    pub(super) detached: bool,
    /// A sub-expression whose value is given.
    pub(super) given: Option<(&'i Expr, Value<'i>)>,
    /// Every value that may have been returned, merged.
    pub(super) returned: RefCell<Option<Value<'i>>>,
    pub(super) yielded: RefCell<Option<Vec<Item<'i>>>>,
}

impl<'i> Frame<'i> {
    pub(super) fn new(body: &'i Body, receiver: Receiver<'i>) -> Self {
        Self {
            body,
            receiver,
            variables: RefCell::default(),
            outer: None,
            detached: false,
            given: None,
            returned: RefCell::default(),
            yielded: RefCell::default(),
        }
    }

    pub(super) fn detached(body: &'i Body, given: Option<(&'i Expr, Value<'i>)>) -> Rc<Self> {
        Rc::new(Self {
            detached: true,
            given,
            ..Self::new(body, Receiver::default())
        })
    }

    pub(super) fn for_lambda(outer: &Rc<Self>, captured: &Variables<'i>) -> Rc<Self> {
        Rc::new(Self {
            variables: RefCell::new(captured.clone()),
            outer: Some(outer.clone()),
            detached: outer.detached,
            given: outer.given.clone(),
            ..Self::new(outer.body, outer.receiver.clone())
        })
    }

    /// Each declaration makes a new slot, so a closure keeps its own turn of a loop.
    pub(super) fn declare(&self, variable: Variable, value: Value<'i>, region: Region) {
        let value = RefCell::new(value);
        let slot = Rc::new(Slot { value, region });
        self.variables.borrow_mut().insert(variable, slot);
    }

    /// A local function is made before the variables that it uses, and finds them outward.
    pub(super) fn slot(&self, variable: Variable) -> Option<Rc<Slot<'i>>> {
        let own = self.variables.borrow().get(&variable).cloned();
        own.or_else(|| self.outer.as_ref()?.slot(variable))
    }

    pub(super) fn read(&self, variable: Variable) -> Option<Value<'i>> {
        Some(self.slot(variable)?.value.borrow().clone())
    }

    pub(super) fn may_return(&self, value: Value<'i>) {
        let merged = match self.returned.take() {
            Some(earlier) => earlier.merge(&value),
            None => value,
        };
        self.returned.replace(Some(merged));
    }

    /// The given value, if this is the given sub-expression or names the same place.
    pub(super) fn given_value(&self, expr: &Expr) -> Option<Value<'i>> {
        let (given, value) = self.given.as_ref()?;
        (std::ptr::eq(*given, expr) || same_place(given, expr)).then(|| value.clone())
    }

    /// The type with this call's type arguments in place of the parameters.
    pub(super) fn resolve(&self, index: &Index, ty: &Type) -> Type {
        let Receiver {
            owner,
            type_arguments,
            ..
        } = &self.receiver;
        ty.substitute(&|name| {
            let own = type_arguments.iter().find(|(known, _)| *known == name);
            own.map(|(_, ty)| ty.clone()).or_else(|| {
                let parameters = &index[owner.declared()?].type_parameters;
                let position = parameters.iter().position(|p| p.name == name)?;
                owner.arguments().get(position).cloned()
            })
        })
    }
}

impl Variable {
    pub(super) fn named_by(expr: &Expr) -> Option<Self> {
        match expr.kind {
            ExprKind::Local(local) => Some(Self::Local(local)),
            ExprKind::Parameter(member, position) => Some(Self::Parameter(member, position)),
            _ => None,
        }
    }
}

fn same_place(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::This, ExprKind::This) => true,
        (ExprKind::Member { target: ours, .. }, ExprKind::Member { target: theirs, .. }) => {
            let targets = ours.as_deref().zip(theirs.as_deref());
            a.member_name() == b.member_name() && targets.is_some_and(|(a, b)| same_place(a, b))
        }
        _ => Variable::named_by(a).is_some_and(|variable| Variable::named_by(b) == Some(variable)),
    }
}
