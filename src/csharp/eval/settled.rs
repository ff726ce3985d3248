//! Variables and fields that are read without running the code that led up to the read.
//!
//! Their initialiser gives their value only when nothing else in the source changes them.

use std::rc::Rc;

use super::frame::{Frame, Variable};
use super::{Evaluated, Evaluator, Host, Value};
use crate::csharp::index::locked;
use crate::csharp::{
    Code, Expr, ExprKind, LocalId, Member, MemberId, MemberKind, Role, Stmt, Type, walk,
};
use crate::model::simple_name;

/// The methods that change a collection.
const MUTATORS: [&str; 8] = [
    "Add",
    "AddRange",
    "AddOrUpdate",
    "TryAdd",
    "Insert",
    "Remove",
    "RemoveAll",
    "Clear",
];

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// A static field, a static property, a constant or an enum's member.
    pub(super) fn static_value(&mut self, id: MemberId, through: &Type) -> Evaluated<'i> {
        let member = &self.index[id];
        if member.kind == MemberKind::EnumMember {
            return Ok(self.enum_member(id));
        }
        let receiver = self.receiver(member, &Value::Unknown, through);
        if let Some(getter) = member.code(Role::Getter) {
            return self.run_code(getter, receiver);
        }
        let key = (id, receiver.owner.clone());
        if !self.statics.contains_key(&key) {
            // An initialiser that leads back here reads an unknown.
            self.statics.insert(key.clone(), Value::Unknown);
            let value = match member.code(Role::Value) {
                Some(code) => self.certainly(|e| e.run_code(code, receiver)),
                None => Ok(Value::Unknown),
            };
            self.statics.insert(key.clone(), value.unwrap_or_default());
            self.run_static_constructor(&key.1);
            if self.changes_later(member, &self.statics[&key]) {
                self.statics.insert(key.clone(), Value::Unknown);
            }
        }
        Ok(self.statics[&key].clone())
    }

    fn run_static_constructor(&mut self, owner: &Type) {
        let index = self.index;
        let Some(class) = owner.declared() else {
            return;
        };
        if !self.initialised.insert(owner.clone()) {
            return;
        }
        let mut members = index[class].members.iter().map(|id| &index[*id]);
        let constructor = members.find(|member| is_static_constructor(member));
        if let Some((member, code)) = constructor.and_then(|m| Some((m, m.code(Role::Body)?))) {
            let receiver = self.receiver(member, &Value::Unknown, owner);
            let _ = self.certainly(|evaluator| evaluator.run_code(code, receiver));
        }
    }

    pub(super) fn set_static(&mut self, id: MemberId, through: &Type, value: Value<'i>) {
        let member = &self.index[id];
        let owner = self.receiver(member, &Value::Unknown, through).owner;
        let settled = !self.in_doubt() && !self.changes_later(member, &value);
        let value = if settled { value } else { Value::Unknown };
        self.statics.insert((id, owner), value);
    }

    /// A field of an object whose constructor was not run.
    pub(super) fn settled_field(&mut self, member: &'i Member, this: &Value<'i>) -> Value<'i> {
        // Serialisers, binders and ORMs set public members without naming them.
        let open = member.modifiers.is_public && is_writable(member);
        let Some(code) = member.code(Role::Value).filter(|_| !open) else {
            return Value::Unknown;
        };
        let receiver = self.receiver(member, this, &Type::Unknown);
        let value = self.certainly(|evaluator| evaluator.run_code(code, receiver));
        let settled = value.ok().filter(|v| !self.changes_later(member, v));
        settled.unwrap_or_default()
    }

    /// Whether any code but a static constructor assigns the member, or changes what it holds.
    fn changes_later(&self, member: &Member, value: &Value<'i>) -> bool {
        let index = self.index;
        let has_parts = match value {
            Value::Unknown => return false,
            Value::Collection(_) => true,
            Value::Object(object) => object.ty.declared().is_none(),
            _ => false,
        };
        let is_static_readonly = member.modifiers.is_static && !is_writable(member);
        if (member.modifiers.is_const || is_static_readonly) && !has_parts {
            return false;
        }
        if let Some(&known) = locked(&index.changed).get(&member.id) {
            return known;
        }
        let users = index.mentioning(simple_name(&member.name)).into_iter();
        let users = users.map(|id| &index[id]).filter(|user| {
            let sees = member.modifiers.is_public || index.derives_from(user.owner, member.owner);
            sees && !(is_static_constructor(user) && user.owner == member.owner)
        });
        let is_place = |place: &Expr| place.member() == Some(member.id);
        let changes_it =
            |code| index.with_body(code, |body| changes(&body.statements, &is_place) > 0);
        // A name such as `List` or `Default` is in a great many bodies.
        let heirs = index.derived_types(member.owner);
        let may_name_it = |code: &&Code| {
            !member.modifiers.is_static || index.may_name_static_of(code, member.owner, &heirs)
        };
        let code = users.flat_map(|user| &user.code);
        let is_changed = code.filter(may_name_it).any(changes_it);
        locked(&index.changed).insert(member.id, is_changed);
        is_changed
    }

    /// A local of a body that is not being run. The statements of its block that set it up are run:
    ///
    /// ```text
    /// var options = new JsonSerializerOptions();
    /// options.Converters.Add(new JsonStringEnumConverter());
    /// ```
    pub(super) fn settled_local(&mut self, frame: &Rc<Frame<'i>>, local: LocalId) -> Value<'i> {
        let variable = Variable::Local(local);
        frame.declare(variable, Value::Unknown, self.region);
        let statements = &frame.body.statements;
        let Some((initialiser, following)) = declaration(statements, local) else {
            return Value::Unknown;
        };
        let is_local = |place: &Expr| Variable::named_by(place) == Some(variable);
        let changes_part = |expr: &Expr| {
            changed_place(expr).is_some_and(|p| !is_local(p) && is_within(p, &is_local))
        };
        let passes_it = |expr: &Expr| match &expr.kind {
            ExprKind::Call(call) => call.operands().any(is_local),
            _ => false,
        };
        let beside = following.iter().filter_map(|statement| match statement {
            Stmt::Expr(expr) => Some(expr),
            _ => None,
        });
        if changes(statements, &is_local) > beside.clone().filter(|e| changes_part(e)).count() {
            return Value::Unknown;
        }
        let value = self.evaluate(frame, initialiser).unwrap_or_default();
        frame.declare(variable, value.clone(), self.region);
        if matches!(value, Value::Object(_) | Value::Collection(_)) {
            for expr in beside.filter(|expr| changes_part(expr) || passes_it(expr)) {
                let _ = self.evaluate(frame, expr);
            }
        }
        value
    }
}

fn is_static_constructor(member: &Member) -> bool {
    member.is_constructor() && member.modifiers.is_static
}

fn is_writable(member: &Member) -> bool {
    match member.kind {
        MemberKind::Field => !member.modifiers.is_readonly,
        _ => member.setter.is_some(),
    }
}

/// How many expressions change the place, or something inside it.
fn changes(statements: &[Stmt], is_place: &dyn Fn(&Expr) -> bool) -> usize {
    let mut count = 0;
    walk(statements, &mut |expr| {
        count += usize::from(changed_place(expr).is_some_and(|place| is_within(place, is_place)));
        if let ExprKind::Call(call) = &expr.kind {
            let outs = call.arguments.iter().filter(|argument| argument.is_out);
            count += outs.filter(|argument| is_place(&argument.value)).count();
        }
    });
    count
}

/// What an assignment assigns. A call such as `a.Add(b)` stands for the inside of its target.
fn changed_place(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Assign(_, place, _) => Some(place),
        ExprKind::Call(call) if MUTATORS.contains(&call.name.as_str()) => Some(expr),
        _ => None,
    }
}

fn is_within(expr: &Expr, is_place: &dyn Fn(&Expr) -> bool) -> bool {
    let outer = match &expr.kind {
        ExprKind::Member { target, .. } => target.as_deref(),
        ExprKind::Index(target, _) => Some(&**target),
        ExprKind::Call(call) => call.target.as_ref(),
        _ => None,
    };
    is_place(expr) || outer.is_some_and(|outer| is_within(outer, is_place))
}

/// A local's initialiser, and the statements after it in its block.
fn declaration(statements: &[Stmt], local: LocalId) -> Option<(&Expr, &[Stmt])> {
    let mut blocks = vec![statements];
    walk(statements, &mut |expr| {
        if let ExprKind::Lambda(_, body) = &expr.kind {
            blocks.push(body);
        }
    });
    while let Some(block) = blocks.pop() {
        for (position, statement) in block.iter().enumerate() {
            match statement {
                Stmt::Declare(declared, value) if *declared == local => {
                    return Some((value.as_ref()?, &block[position + 1..]));
                }
                Stmt::If(_, a, b) | Stmt::Try(a, b) => blocks.extend([&a[..], &b[..]]),
                Stmt::ForEach(_, _, body) | Stmt::Loop(body) => blocks.push(body),
                Stmt::Switch(_, sections) => {
                    blocks.extend(sections.iter().map(|section| &section.statements[..]));
                }
                _ => {}
            }
        }
    }
    None
}
