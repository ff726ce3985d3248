//! The source's own members, whose code is put in the place of their use.

use super::term::Term;
use super::value::{Row, Value};
use super::{Frame, RunsIn, Translator};
use crate::csharp::{
    Call, Code, Expr, ExprKind, Member, MemberId, MemberKind, Role, TypeId, TypeKind, walk,
};

/// How many calls deep members are put in place. The limit also ends recursion.
const MAX_DEPTH: usize = 8;
/// A longer body does more than work out a value, and is not worth parsing.
const MAX_BODY_BYTES: usize = 3000;
const CHANGING_METHODS: [&str; 7] = [
    "Add",
    "AddRange",
    "Insert",
    "Remove",
    "RemoveAll",
    "RemoveAt",
    "Clear",
];

impl<'a> Translator<'a, '_> {
    /// What a member gives: one of the entity's, or a static one that takes these arguments.
    pub fn result_of(&self, member: &Member, arguments: Vec<Value>) -> Option<Value> {
        let this = (!member.modifiers.is_static).then(|| Value::Row(self.row()));
        self.inline(member, this, arguments, 0)
    }

    /// What the lambda that a member holds or returns gives for the row.
    pub fn result_of_lambda(&self, member: &'a Member) -> Option<Value> {
        self.apply(
            self.definition(member)?,
            Value::Row(self.row()),
            &Frame::default(),
        )
    }

    /// The member that runs on every object of the class. `None` if a class below overrides it.
    pub fn dispatch(&self, member: MemberId, class: TypeId) -> Option<&'a Member> {
        let index = self.index;
        let others = Vec::from_iter(
            index
                .implementations(member)
                .into_iter()
                .map(|id| &index[id]),
        );
        if (others.iter())
            .any(|other| other.owner != class && index.derives_from(other.owner, class))
        {
            return None;
        }
        let nearest = index.class_chain(class).find_map(|owner| {
            let own = others.iter().filter(|other| other.owner == owner);
            own.max_by_key(|other| other.modifiers.is_explicit).copied()
        });
        Some(nearest.unwrap_or(&index[member]))
    }

    pub(super) fn access(
        &self,
        expr: &Expr,
        target: Option<&Expr>,
        name: &str,
        member: Option<MemberId>,
        frame: &mut Frame,
    ) -> Option<Value> {
        if let Some(member) = member
            .map(|id| &self.index[id])
            .filter(|m| m.modifiers.is_static)
        {
            return self.static_value(member, frame.depth);
        }
        let target = target?;
        if let Some(value) = self.library_value(expr, target, name) {
            return Some(value);
        }
        match self.value(target, frame)? {
            Value::Row(row) => {
                let is_base = matches!(target.kind, ExprKind::Base);
                self.member_of(row, name, member, is_base, frame.depth)
            }
            value => self
                .library_property(value, name)
                .filter(|_| member.is_none()),
        }
    }

    fn member_of(
        &self,
        row: Row,
        name: &str,
        member: Option<MemberId>,
        is_base: bool,
        depth: usize,
    ) -> Option<Value> {
        if self.runs != RunsIn::Memory
            && let Some(value) = self.mapped(&row, name)
        {
            return Some(value);
        }
        let class = self.placed[row.entity].entity.class;
        let visible = self
            .index
            .find_value(&self.index[class].own_type(), name)
            .map(|found| found.0);
        let member = match member.or(visible) {
            None => return self.mapped(&row, name),
            Some(member) if is_base => &self.index[member],
            Some(member) => self.dispatch(member, class)?,
        };
        if Some(member.id) == visible
            && let Some(value) = self.mapped(&row, name)
        {
            let is_changed = matches!(value, Value::Scalar(..)) && self.has_logic(member);
            return (!is_changed).then_some(value);
        }
        match member.kind {
            MemberKind::Field => self.behind_property(&row, member),
            _ => self.inline(member, Some(Value::Row(row)), Vec::new(), depth),
        }
    }

    /// Whether a getter may give something else than what was loaded.
    fn has_logic(&self, property: &Member) -> bool {
        property.code(Role::Getter).is_some_and(|code| {
            match self.index.body(code).value().map(|value| &value.kind) {
                Some(ExprKind::Member { target, .. }) => !matches!(
                    target.as_deref().map(|own| &own.kind),
                    Some(ExprKind::This | ExprKind::Base)
                ),
                Some(ExprKind::Call(call)) => !call.name.starts_with("Get"),
                _ => true,
            }
        })
    }

    /// A field holds what the mapped property that returns it holds.
    fn behind_property(&self, row: &Row, field: &Member) -> Option<Value> {
        let users = self
            .index
            .mentioning(&field.name)
            .into_iter()
            .map(|id| &self.index[id]);
        users
            .filter(|user| user.owner == field.owner)
            .find_map(|property| {
                let returned = self.index.body(property.code(Role::Getter)?).value()?;
                let returned = match &returned.kind {
                    ExprKind::Call(call) if matches!(&*call.name, "AsReadOnly" | "ToList") => {
                        call.target.as_ref()?
                    }
                    _ => returned,
                };
                (returned.member() == Some(field.id)).then(|| self.mapped(row, &property.name))?
            })
    }

    fn static_value(&self, member: &'a Member, depth: usize) -> Option<Value> {
        let index = self.index;
        if member.modifiers.is_const
            && let Some(constant) = index.member_constant(member.id)
        {
            return Some(Value::Constant(constant));
        }
        if member.kind == MemberKind::EnumMember {
            return None;
        }
        if member.ty.declared() == Some(member.owner) && index.code_list(member.owner).is_some() {
            return Some(Value::Instance(member.id));
        }
        if member.code(Role::Getter).is_some() {
            return self.inline(member, None, Vec::new(), depth);
        }
        let mut frame = Frame {
            depth: Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?,
            ..Frame::default()
        };
        let value = self
            .value(self.definition(member)?, &mut frame)?
            .held_as(&member.ty)?;
        // A static field that holds `DateTime.Now` keeps the time at which the program started.
        let mut has_clock = false;
        value.walk(&mut |term| has_clock |= matches!(term, Term::Call(_, all) if all.is_empty()));
        let is_settled = !value.is_fixed() || index.member_constant(member.id).is_some();
        (is_settled && !has_clock).then_some(value)
    }

    /// The one expression that a member returns, or is given and keeps.
    fn definition(&self, member: &'a Member) -> Option<&'a Expr> {
        let is_kept = || {
            let is_fixed =
                member.modifiers.is_readonly || member.is_property() && member.setter.is_none();
            member.modifiers.is_const || is_fixed && !self.is_changed(member)
        };
        let code = self
            .code(member)
            .or_else(|| member.code(Role::Value).filter(|_| is_kept()))?;
        self.index.body(code).value()
    }

    /// Whether a constructor sets it again, or any code changes the list that it holds.
    fn is_changed(&self, member: &Member) -> bool {
        let is_it = |expr: &Expr| match &expr.kind {
            ExprKind::Index(list, _) => list.member() == Some(member.id),
            _ => expr.member() == Some(member.id),
        };
        let is_list = self.index.element_type(&member.ty).is_some();
        let users = self
            .index
            .mentioning(&member.name)
            .into_iter()
            .map(|id| &self.index[id]);
        let mut found = false;
        for code in users
            .filter(|user| is_list || user.is_constructor())
            .flat_map(|user| &user.code)
        {
            walk(&self.index.body(code).statements, &mut |expr| {
                found |= match &expr.kind {
                    ExprKind::Assign(_, target, _) => is_it(target),
                    ExprKind::Call(call) => {
                        CHANGING_METHODS.contains(&&*call.name)
                            && call.target.as_ref().is_some_and(is_it)
                    }
                    _ => false,
                }
            });
        }
        found
    }

    fn code<'c>(&self, member: &'c Member) -> Option<&'c Code> {
        let code = member.code(Role::Getter).or(member.code(Role::Body))?;
        let varies = self.index.mentions_in_another_build(member, "");
        (code.size() <= MAX_BODY_BYTES && !varies).then_some(code)
    }

    fn inline(
        &self,
        member: &Member,
        this: Option<Value>,
        parameters: Vec<Value>,
        depth: usize,
    ) -> Option<Value> {
        let code = self.code(member).filter(|_| depth < MAX_DEPTH)?;
        let frame = Frame {
            member: Some(member.id),
            this,
            parameters,
            depth: depth + 1,
            ..Frame::default()
        };
        self.returned(&self.index.body(code).statements, frame)?
            .held_as(&member.ty)
    }

    pub(super) fn call(&self, call: &Call, method: MemberId, frame: &mut Frame) -> Option<Value> {
        let (mut method, mut this) = (&self.index[method], None);
        if !method.modifiers.is_static {
            let target = call.target.as_ref()?;
            let Value::Row(row) = self.value(target, frame)? else {
                return None;
            };
            if !matches!(target.kind, ExprKind::Base) {
                method = self.dispatch(method.id, self.placed[row.entity].entity.class)?;
            }
            this = Some(Value::Row(row));
        }
        let mut parameters = Vec::new();
        for (at, parameter) in method.parameters.iter().enumerate() {
            let given = call
                .arguments
                .iter()
                .filter(|own| own.parameter == Some(at));
            let mut given = self.values(given.map(|argument| &argument.value), frame)?;
            parameters.push(match &given[..] {
                [Value::List(_)] => given.remove(0),
                _ if parameter.is_params => Value::List(given),
                [] => self.value(self.index.body(parameter.default.as_ref()?).value()?, frame)?,
                _ => given.remove(0),
            });
        }
        let is_plain = call.arguments.iter().all(|argument| !argument.is_out);
        self.inline(method, this, parameters, frame.depth)
            .filter(|_| is_plain)
    }

    /// What a lambda, or a static member that holds one, gives for an argument.
    pub(super) fn apply(&self, function: &Expr, argument: Value, frame: &Frame) -> Option<Value> {
        let held = match &function.kind {
            ExprKind::Lambda(parameters, statements) if parameters.len() == 1 => {
                let mut frame = frame.clone();
                frame.locals.insert(parameters[0], argument);
                return self.returned(statements, frame);
            }
            ExprKind::Call(call) if call.name == "Compile" => {
                return self.apply(call.target.as_ref()?, argument, frame);
            }
            ExprKind::Call(call) if call.arguments.is_empty() => &self.index[call.method?],
            _ => &self.index[function.member()?],
        };
        let inner = Frame {
            depth: frame.depth + 1,
            ..Frame::default()
        };
        let is_shared =
            held.modifiers.is_static && self.index[held.owner].kind != TypeKind::Interface;
        let definition = self
            .definition(held)
            .filter(|_| is_shared && frame.depth < MAX_DEPTH)?;
        self.apply(definition, argument, &inner)
    }
}
