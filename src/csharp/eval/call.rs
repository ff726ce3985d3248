//! Calls: into the source's methods and lambdas, or out to the host and the base class library.

use std::rc::Rc;

use super::dispatch::Given;
use super::frame::{Frame, Receiver, Variable};
use super::value::{Function, Item};
use super::{Evaluated, Evaluator, Host, Thrown, Value};
use crate::csharp::overloads::position_of;
use crate::csharp::{Argument, Call, Code, Expr, ExprKind, Member, MemberId, Role, Scope, Type};

/// A call of a method that the source does not have.
pub struct PackageCall<'i> {
    pub target: Value<'i>,
    pub name: &'i str,
    pub type_arguments: Vec<Type>,
    pub arguments: Vec<Value<'i>>,
    pub syntax: &'i Call,
    /// The syntax of `arguments`.
    pub written: &'i [Argument],
    pub scope: Scope,
    pub line: u32,
    pub(super) frame: Rc<Frame<'i>>,
}

impl<'i> PackageCall<'i> {
    pub fn argument(&self, position: usize) -> Value<'i> {
        self.arguments.get(position).cloned().unwrap_or_default()
    }

    /// The argument written with this name, or else the unnamed one at this position.
    pub fn named_argument(&self, position: usize, name: &str) -> Option<&Value<'i>> {
        let written = self.written;
        let named = written.iter().position(|a| a.name.as_deref() == Some(name));
        let unnamed = || written.get(position)?.name.is_none().then_some(position);
        self.arguments.get(named.or_else(unnamed)?)
    }

    /// The type argument of `F<T>()`, or the first argument of `F(typeof(T))`.
    pub fn subject_type(&self) -> Option<&Type> {
        let argument = || self.arguments.first()?.as_type();
        self.type_arguments.first().or_else(argument)
    }
}

/// What a call of one of the source's methods is made on and with.
#[derive(Clone, Default)]
pub(super) struct Invocation<'i> {
    pub this: Value<'i>,
    /// The type that a static method is reached through.
    pub owner: Type,
    pub type_arguments: Vec<Type>,
    pub given: Vec<Given<'i>>,
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// Calls a lambda or a method group.
    pub fn invoke(&mut self, function: &Value<'i>, arguments: Vec<Value<'i>>) -> Evaluated<'i> {
        let Value::Function(function) = function else {
            return Ok(Value::Unknown);
        };
        match &**function {
            Function::Lambda {
                expr,
                frame,
                captured,
            } => {
                let ExprKind::Lambda(parameters, statements) = &expr.kind else {
                    return Ok(Value::Unknown);
                };
                let frame = Frame::for_lambda(frame, captured);
                let mut arguments = arguments.into_iter();
                for parameter in parameters {
                    let value = arguments.next().unwrap_or_default();
                    frame.declare(Variable::Local(*parameter), value, self.region);
                }
                self.enter(&frame, statements)
            }
            Function::Methods {
                this,
                owner,
                overloads,
            } => {
                let invocation = Invocation {
                    owner: owner.clone(),
                    ..Invocation::on(this, arguments)
                };
                match self.choose(overloads, &invocation.given) {
                    Some(method) => self.call_virtual(method, &mut { invocation }),
                    None => Ok(Value::Unknown),
                }
            }
        }
    }

    /// Calls the object's method of this name, if the source has one that takes the arguments.
    pub fn call_named(
        &mut self,
        this: &Value<'i>,
        name: &str,
        arguments: Vec<Value<'i>>,
    ) -> Option<Evaluated<'i>> {
        let mut invocation = Invocation::on(this, arguments);
        let method = self.method_of(&self.type_of(this), name, &invocation.given)?;
        Some(self.call_virtual(method, &mut invocation))
    }

    pub fn call_method(
        &mut self,
        method: MemberId,
        this: &Value<'i>,
        arguments: Vec<Value<'i>>,
    ) -> Evaluated<'i> {
        self.call_virtual(method, &mut Invocation::on(this, arguments))
    }

    pub(super) fn call(
        &mut self,
        frame: &Rc<Frame<'i>>,
        call: &'i Call,
        line: u32,
    ) -> Evaluated<'i> {
        let this = match &call.target {
            Some(target) => self.evaluate(frame, target)?,
            None => frame.receiver.this.clone(),
        };
        let resolve = |ty| frame.resolve(self.index, ty);
        let mut invocation = Invocation {
            this,
            owner: self.static_owner(frame, call.target.as_ref()),
            type_arguments: call.type_arguments.iter().map(resolve).collect(),
            given: self.arguments(frame, &call.arguments)?,
        };
        let on_base = matches!(&call.target, Some(target) if matches!(target.kind, ExprKind::Base));
        // Lowering cannot see a package's methods, so it takes `table.Column(…)` for the source's
        // extension method of that name. The host's own method comes first, as in C#.
        let extensions = match invocation.given.first() {
            Some((_, Value::Handle(_))) if call.target.is_none() && H::HIDES_EXTENSIONS => {
                self.index.extension_methods(&call.name, frame.body.scope)
            }
            _ => Vec::new(),
        };
        if !extensions.is_empty() {
            let mut own = invocation.clone();
            own.this = own.given.remove(0).1;
            // The host gets only the type arguments that were written, not the inferred ones.
            let receiver = &call.arguments[0].value.ty;
            (own.type_arguments).retain(|ty| *ty != Type::Unknown && ty != receiver);
            if let Some(value) = H::call(self, &package_call(frame, call, line, &own)) {
                return Ok(value);
            }
        }
        let method = call.method.or_else(|| {
            let ty = self.type_of(&invocation.this);
            let ty = if on_base { &Type::Unknown } else { &ty };
            let own = self.method_of(ty, &call.name, &invocation.given);
            own.or_else(|| self.choose(&extensions, &invocation.given))
        });
        let value = match method.filter(|id| !H::replaces(self.index, &self.index[*id])) {
            // Nothing tells `a?.F()` from `a.F()`, and the latter would throw.
            Some(_) if call.target.is_some() && invocation.this.is_null() => Value::NULL,
            Some(method) if on_base => self.call_exact(method, &mut invocation)?,
            Some(method) => self.call_virtual(method, &mut invocation)?,
            None => return self.call_package(frame, call, line, invocation),
        };
        for (argument, (_, value)) in call.arguments.iter().zip(invocation.given) {
            if argument.is_out {
                self.assign(frame, &argument.value, value)?;
            }
        }
        Ok(value)
    }

    pub(super) fn arguments(
        &mut self,
        frame: &Rc<Frame<'i>>,
        arguments: &'i [Argument],
    ) -> Result<Vec<Given<'i>>, Thrown> {
        let values = arguments.iter().map(|argument| {
            let value = self.evaluate(frame, &argument.value)?;
            Ok((argument.name.as_deref(), value))
        });
        values.collect()
    }

    fn method_of(&self, ty: &Type, name: &str, given: &[Given<'i>]) -> Option<MemberId> {
        ty.declared()?;
        let methods = self.index.methods_named(ty, name).into_iter();
        self.choose(&methods.map(|(id, _)| id).collect::<Vec<_>>(), given)
    }

    fn call_package(
        &mut self,
        frame: &Rc<Frame<'i>>,
        syntax: &'i Call,
        line: u32,
        mut invocation: Invocation<'i>,
    ) -> Evaluated<'i> {
        let call = package_call(frame, syntax, line, &invocation);
        for argument in syntax.arguments.iter().filter(|argument| argument.is_out) {
            self.assign(frame, &argument.value, Value::Unknown)?;
        }
        if let Some(value) = H::call(self, &call) {
            return Ok(value);
        }
        if let Some(value) = self.library_call(&call) {
            return value;
        }
        // Lowering cannot choose an extension method when a package's type is the receiver.
        invocation.given.insert(0, (None, call.target.clone()));
        let extensions = self.index.extension_methods(call.name, call.scope);
        match self.choose(&extensions, &invocation.given) {
            Some(method) if call.target.is_known() => self.call_exact(method, &mut invocation),
            _ => Ok(self.unfollowed(&call)),
        }
    }

    /// A call that is not followed may run any function, and change any collection, that it has.
    fn unfollowed(&mut self, call: &PackageCall<'i>) -> Value<'i> {
        let only_checks = call.name.starts_with("ThrowIf")
            || matches!(&call.target, Value::Symbol(class) if class.contains("Guard"));
        let operands = [&call.target].into_iter().chain(&call.arguments);
        for operand in operands.filter(|_| !only_checks) {
            if let Some(Value::Collection(converters)) = operand.field("Converters") {
                converters.forget();
            }
            match operand {
                Value::Collection(collection) => collection.forget(),
                _ if operand.as_lambda().is_some() => {
                    let _ = self.doubtfully(|evaluator| evaluator.invoke(operand, Vec::new()));
                }
                _ => {}
            }
        }
        match only_checks {
            true => Value::Unknown,
            false => H::unfollowed(self, call),
        }
    }

    /// Runs whichever override the object has. On an unknown object that may be any of them.
    pub(super) fn call_virtual(
        &mut self,
        method: MemberId,
        invocation: &mut Invocation<'i>,
    ) -> Evaluated<'i> {
        let bodies = self.dispatch(method, &invocation.this);
        if let [only] = bodies[..] {
            return self.call_exact(only, invocation);
        }
        let is_handle = |(_, value): &Given<'i>| matches!(value, Value::Handle(_));
        if invocation.given.iter().any(is_handle) {
            for body in bodies {
                let _ = self.doubtfully(|e| e.call_exact(body, &mut invocation.clone()));
            }
        }
        invocation.given.fill(Given::default());
        Ok(Value::Unknown)
    }

    /// Afterwards, `invocation.given` holds what each parameter was left with.
    fn call_exact(&mut self, method: MemberId, invocation: &mut Invocation<'i>) -> Evaluated<'i> {
        let method = self.with_body(method);
        let Some(code) = method.code(Role::Body) else {
            invocation.given.fill(Given::default());
            return Ok(Value::Unknown);
        };
        let arguments = self.bind_arguments(method, &invocation.given)?;
        let receiver = Receiver {
            type_arguments: self.infer(method, &invocation.type_arguments, &arguments),
            ..self.receiver(method, &invocation.this, &invocation.owner)
        };
        let frame = self.frame_for(code, receiver, method.id, &arguments);
        let value = self.enter(&frame, &frame.body.statements)?;
        for (position, (name, value)) in invocation.given.iter_mut().enumerate() {
            let parameter = position_of(method, position, *name);
            let left = parameter.and_then(|at| frame.read(Variable::Parameter(method.id, at)));
            *value = left.unwrap_or_default();
        }
        Ok(value)
    }

    /// One value for each parameter, with defaults filled in and `params` gathered.
    pub(super) fn bind_arguments(
        &mut self,
        method: &'i Member,
        given: &[Given<'i>],
    ) -> Result<Vec<Value<'i>>, Thrown> {
        let mut taken = vec![Vec::new(); method.parameters.len()];
        for (position, (name, value)) in given.iter().enumerate() {
            if let Some(at) = position_of(method, position, *name) {
                taken[at].push(value.clone());
            }
        }
        let pairs = method.parameters.iter().zip(taken);
        let values = pairs.map(
            |(parameter, values)| match (&values[..], &parameter.default) {
                ([only @ (Value::Collection(_) | Value::Unknown)], _) => Ok(only.clone()),
                _ if parameter.is_params => Ok(self.list(values.into_iter().map(Item::certain))),
                ([value, ..], _) => Ok(value.clone()),
                ([], Some(default)) => self.run_code(default, Receiver::default()),
                ([], None) => Ok(Value::Unknown),
            },
        );
        values.collect()
    }

    /// What a member's code runs on, when it is reached through an object or else a type.
    pub(super) fn receiver(&self, member: &Member, this: &Value<'i>, ty: &Type) -> Receiver<'i> {
        let this = match this {
            Value::Object(_) if !member.modifiers.is_static => this.clone(),
            _ => Value::Unknown,
        };
        let through = self.type_of(&this).or(ty);
        let mut ancestry = self.index.ancestry(&through).into_iter();
        let owner = ancestry.find(|ty| ty.declared() == Some(member.owner));
        Receiver {
            this,
            owner: owner.unwrap_or(Type::Declared(member.owner, Vec::new())),
            type_arguments: Vec::new(),
        }
    }

    /// The type that a static member is reached through.
    pub(super) fn static_owner(&self, frame: &Frame<'i>, target: Option<&Expr>) -> Type {
        match target {
            Some(target) => frame.resolve(self.index, &target.ty),
            None => frame.receiver.owner.clone(),
        }
    }

    pub(super) fn frame_for(
        &self,
        code: &'i Code,
        receiver: Receiver<'i>,
        member: MemberId,
        arguments: &[Value<'i>],
    ) -> Rc<Frame<'i>> {
        let frame = Frame::new(self.index.body(code), receiver);
        for (position, value) in arguments.iter().enumerate() {
            let parameter = Variable::Parameter(member, position);
            frame.declare(parameter, value.clone(), self.region);
        }
        Rc::new(frame)
    }

    /// Runs code that has no parameters: a getter, an initialiser or an attribute.
    pub(super) fn run_code(&mut self, code: &'i Code, receiver: Receiver<'i>) -> Evaluated<'i> {
        let frame = Rc::new(Frame::new(self.index.body(code), receiver));
        self.enter(&frame, &frame.body.statements)
    }
}

fn package_call<'i>(
    frame: &Rc<Frame<'i>>,
    syntax: &'i Call,
    line: u32,
    invocation: &Invocation<'i>,
) -> PackageCall<'i> {
    PackageCall {
        target: invocation.this.clone(),
        name: &syntax.name,
        type_arguments: invocation.type_arguments.clone(),
        arguments: invocation.given.iter().map(|(_, v)| v.clone()).collect(),
        syntax,
        written: &syntax.arguments[syntax.arguments.len() - invocation.given.len()..],
        scope: frame.body.scope,
        line,
        frame: frame.clone(),
    }
}

impl<'i> Invocation<'i> {
    pub(super) fn on(this: &Value<'i>, arguments: Vec<Value<'i>>) -> Self {
        Self {
            this: this.clone(),
            given: arguments.into_iter().map(|value| (None, value)).collect(),
            ..Self::default()
        }
    }
}
