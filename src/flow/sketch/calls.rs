//! Calls of the source's methods, and functions as values.

use super::rows::Use;
use super::*;
use crate::csharp::json::JsonOptions;
use crate::csharp::{Argument, Call, Primitive, walk};
use crate::flow::library::Usage;

/// Local functions are read again at each call, within these bounds.
const MAX_INLINED: usize = 24;
const MAX_OPERATIONS_TO_INLINE: usize = 20_000;

impl<'a> Sketcher<'a> {
    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Slot {
        if self.configure_mapper(call) {
            return OUTSIDE;
        }
        let arguments = call
            .arguments
            .iter()
            .map(|argument| (argument.name.as_deref(), &argument.value));
        let mut used = Use::new(
            Usage::Call,
            &call.name,
            call.target.as_ref(),
            arguments.collect(),
            &expr.ty,
        );
        used.call = Some(call);
        let slot = match (call.method, &call.target) {
            (Some(_), _) if self.row_for(&used).is_some() => self.package(used),
            (Some(method), target) => {
                let receiver = target
                    .as_ref()
                    .map(|target| (self.value(target), &target.ty));
                let is_base = target
                    .as_ref()
                    .is_some_and(|target| matches!(target.kind, ExprKind::Base));
                self.line = expr.line;
                match is_base {
                    true => self.call_bodies(
                        method,
                        Some(vec![method]),
                        &call.name,
                        receiver,
                        &call.arguments,
                        &call.type_arguments,
                    ),
                    false => self.source_call(
                        method,
                        &call.name,
                        receiver,
                        &call.arguments,
                        &call.type_arguments,
                    ),
                }
            }
            (None, Some(function))
                if call.name == "Invoke"
                    && function.ty.declared().is_none()
                    && !matches!(function.kind, ExprKind::This) =>
            {
                let given: Vec<_> = call
                    .arguments
                    .iter()
                    .map(|argument| self.value(&argument.value))
                    .collect();
                self.invoke(function, &given)
            }
            (None, _) => self.package(used),
        };
        self.line = expr.line;
        self.converted(expr).unwrap_or(slot)
    }

    pub(super) fn source_call(
        &mut self,
        method: MemberId,
        name: &str,
        receiver: Option<(Slot, &Type)>,
        arguments: &'a [Argument],
        type_arguments: &[Type],
    ) -> Slot {
        let bodies = match self.index[method].is_constructor() {
            true => Some(vec![method]),
            false => self.context.bodies(
                method,
                receiver.map_or(&Type::Unknown, |receiver| receiver.1),
            ),
        };
        self.call_bodies(method, bodies, name, receiver, arguments, type_arguments)
    }

    fn call_bodies(
        &mut self,
        method: MemberId,
        bodies: Option<Vec<MemberId>>,
        name: &str,
        receiver: Option<(Slot, &Type)>,
        arguments: &'a [Argument],
        type_arguments: &[Type],
    ) -> Slot {
        let line = self.line;
        let slots: Vec<_> = arguments
            .iter()
            .map(|argument| self.value(&argument.value))
            .collect();
        let mut given = self.by_parameter(&self.index[method], arguments, &slots);
        given.extend(receiver.map(|receiver| (Input::This, receiver.0)));
        for (at, ty) in type_arguments.iter().enumerate() {
            given.push((Input::MethodType(at), self.type_slot(ty)));
        }
        self.line = line;
        let outs = || arguments.iter().zip(&slots).filter(|both| both.0.is_out);
        let (mut results, mut outputs) = (Vec::new(), vec![Vec::new(); outs().count()]);
        // Of a family of converters or strategies, only one runs for any one value.
        let reach = match bodies.as_ref().map_or(0, Vec::len) {
            0 | 1 => self.reach(),
            2 => self.reach().min(Reach::SomeTexts),
            _ => Reach::OneKind,
        };
        for &body in bodies.iter().flatten() {
            let mut given = given.clone();
            for (at, ty) in self
                .class_arguments(body, receiver.map(|receiver| receiver.1))
                .iter()
                .enumerate()
            {
                given.push((Input::ClassType(at), self.type_slot(ty)));
            }
            let (inputs, operands): (Vec<_>, Vec<_>) = given.into_iter().unzip();
            results.push(self.push(
                Kind::Call(UnitId(body, BODY), inputs.into(), reach),
                &operands,
            ));
            for ((argument, &before), output) in outs().zip(&mut outputs) {
                output.extend(
                    argument
                        .parameter
                        .map(|at| self.push(Kind::Output(at), &[before])),
                );
            }
        }
        for ((argument, _), output) in outs().zip(outputs) {
            let slot = if output.is_empty() {
                OUTSIDE
            } else {
                self.union(output)
            };
            self.store_output(argument, slot);
        }
        let result = match &bodies {
            Some(bodies) if !bodies.is_empty() => self.union(results),
            Some(_) => self.lose(BlindKind::UnreadBody, name, &slots),
            None => self.lose(BlindKind::Limit, name, &slots),
        };
        let body = bodies.and_then(|bodies| bodies.first().copied());
        let taken_by = |at: usize| Some((UnitId(body?, BODY), arguments[at].parameter?));
        let object = receiver.filter(|_| self.index[method].is_constructor());
        let guessed = self.guess(name, &slots, type_arguments, result, taken_by);
        if let Some((object, _)) = object.filter(|_| guessed != result) {
            self.effect(Action::Put, object, guessed);
        }
        guessed
    }

    /// The argument, default or `params` array of each parameter whose type is followed.
    fn by_parameter(
        &mut self,
        method: &'a Member,
        arguments: &'a [Argument],
        slots: &[Slot],
    ) -> Vec<(Input, Slot)> {
        let mut given = Vec::new();
        for (at, parameter) in method.parameters.iter().enumerate() {
            let nature = self.nature(&parameter.ty);
            if matches!(nature, Nature::Class | Nature::Amount) {
                continue;
            }
            let taken = arguments
                .iter()
                .zip(slots)
                .filter(|both| both.0.parameter == Some(at));
            let (taken, slots): (Vec<&Argument>, Vec<Slot>) = taken.unzip();
            let default = parameter.default.as_ref().filter(|_| slots.is_empty());
            let slot = match (
                &taken[..],
                default.and_then(|code| self.index.body(code).value()),
            ) {
                (_, Some(default)) => self.value(default),
                ([only], _) if JsonOptions::is_type(&parameter.ty) => {
                    self.json_options(&[&only.value])
                }
                ([only], _)
                    if !parameter.is_params
                        || self.index.element_type(&only.value.ty).is_some() =>
                {
                    slots[0]
                }
                _ => self.items(&slots),
            };
            let slot = if nature == Nature::Plain {
                self.restricted(slot, false)
            } else {
                slot
            };
            given.push((Input::Argument(at), slot));
            if let ([only], Some(Primitive::Object)) = (&taken[..], parameter.ty.primitive()) {
                given.push((Input::ArgumentType(at), self.written_type(&only.value)));
            }
        }
        given
    }

    /// The type arguments of the class that has this body. Behind an `IStore<Order>`, a `Store<T>`
    /// is taken to be a `Store<Order>`.
    fn class_arguments(&self, body: MemberId, receiver: Option<&Type>) -> Vec<Type> {
        let owner = &self.index[self.index[body].owner];
        let Some(receiver) = receiver.filter(|_| !owner.type_parameters.is_empty()) else {
            return Vec::new();
        };
        let seen = self.context.seen_as(receiver, owner.id);
        let arguments = seen.as_ref().unwrap_or(receiver).arguments();
        if arguments.len() == owner.type_parameters.len() {
            arguments.to_vec()
        } else {
            Vec::new()
        }
    }

    /// The result of a call that cannot be followed. A code that goes in is noted.
    pub(super) fn lose(&mut self, kind: BlindKind, name: &str, operands: &[Slot]) -> Slot {
        for &slot in operands {
            let is_converted =
                matches!(self.known(slot), [Atom::Code(code)] if code.form != Form::Whole);
            if is_converted {
                self.effect(
                    Action::Lose(Blind::at(self.place(), kind, Some(name))),
                    slot,
                    NOTHING,
                );
            }
        }
        self.push(Kind::Unseen(kind, name.into()), &[])
    }

    /// A call that is given SQL is taken to run it, with the arguments that follow.
    pub(super) fn guess(
        &mut self,
        name: &str,
        arguments: &[Slot],
        types: &[Type],
        result: Slot,
        taken_by: impl Fn(usize) -> Option<(UnitId, usize)>,
    ) -> Slot {
        let Some(at) = arguments
            .iter()
            .position(|&slot| self.may_be_sql(slot, name, 0))
        else {
            return result;
        };
        let rest = self.items(&arguments[at + 1..]);
        let ty = types.first().map_or(NOTHING, |ty| self.type_slot(ty));
        self.push(
            Kind::Guess(taken_by(at)),
            &[result, arguments[at], rest, ty],
        )
    }

    /// Whether a text starts as SQL does, or names a procedure. Only its first two pieces are
    /// looked at. A second piece costs 100 of the 200 levels, so that the search cannot branch far.
    pub(super) fn may_be_sql(&self, slot: Slot, method: &str, depth: usize) -> bool {
        let Operation { kind, operands, .. } = &self.draft.operations[slot];
        match kind {
            Kind::Constant(value) if let Some(Literal::Text(text)) = value.literal() => {
                crate::flow::text::starts_as_sql(text)
                    || self.context.library.may_run_procedure(method)
                        && self.context.procedure(text).is_some()
            }
            Kind::Union | Kind::Build(Shape::Text | Shape::Step(Step::Format | Step::Text))
                if depth < 200 =>
            {
                let first = operands
                    .iter()
                    .take(2)
                    .filter(|&&operand| operand < slot)
                    .enumerate();
                first
                    .into_iter()
                    .any(|(at, &operand)| self.may_be_sql(operand, method, depth + 1 + at * 100))
            }
            _ => false,
        }
    }

    fn lambda_of(&self, function: &'a Expr) -> Option<&'a Expr> {
        match &function.kind {
            ExprKind::Lambda(..) => Some(function),
            ExprKind::Local(local)
                if !self.draft.variables.contains_key(&Variable::Local(*local)) =>
            {
                self.functions.get(local).copied()
            }
            _ => None,
        }
    }

    pub(super) fn is_function(&self, expr: &'a Expr) -> bool {
        let is_delegate = matches!(
            expr.ty.external_name(),
            Some("Func" | "Action" | "Predicate" | "Expression")
        );
        is_delegate
            || matches!(expr.kind, ExprKind::MethodGroup(..))
            || self.lambda_of(expr).is_some()
    }

    /// What a function returns for these arguments. A lambda is read in place.
    pub(super) fn invoke(&mut self, function: &'a Expr, arguments: &[Slot]) -> Slot {
        let Some(
            lambda @ Expr {
                kind: ExprKind::Lambda(parameters, body),
                ..
            },
        ) = self.lambda_of(function)
        else {
            let parts = [self.value(function), self.items(arguments)];
            self.effect(Action::Invoke, parts[0], parts[1]);
            return self.step(Step::Invoke, &parts);
        };
        self.within(lambda, |this| {
            for (at, parameter) in parameters.iter().enumerate() {
                this.set(
                    Variable::Local(*parameter),
                    arguments.get(at).copied().unwrap_or(OUTSIDE),
                );
            }
            this.draft.returned.push(Vec::new());
            this.perhaps(body);
            let returned = this.draft.returned.pop().unwrap_or_default();
            this.union(returned)
        })
    }

    fn within(&mut self, lambda: &'a Expr, read: impl FnOnce(&mut Self) -> Slot) -> Slot {
        let is_named = self
            .functions
            .values()
            .any(|&named| std::ptr::eq(named, lambda));
        let is_spent = self.inlined.len() >= MAX_INLINED
            || self.draft.operations.len() + self.found.units.len() * 100
                > MAX_OPERATIONS_TO_INLINE;
        if is_named && is_spent || self.inlined.iter().any(|&open| std::ptr::eq(open, lambda)) {
            return OUTSIDE;
        }
        self.inlined.push(lambda);
        let slot = read(self);
        self.inlined.pop();
        slot
    }

    /// A function as a value. A lambda that uses no parameter of a followed type is read in place,
    /// and stands for its result.
    pub(super) fn function(&mut self, function: &'a Expr) -> Slot {
        let (parameters, body) = match &function.kind {
            ExprKind::Lambda(parameters, body) => (parameters, body),
            ExprKind::MethodGroup(_, methods) if let [method] = methods[..] => {
                return self.build(Shape::Function(UnitId(method, BODY)), &[]);
            }
            _ => return OUTSIDE,
        };
        let mut follows_one = false;
        walk(body, &mut |expr| {
            follows_one |= matches!(expr.kind, ExprKind::Local(local) if parameters.contains(&local))
                && self.nature(&expr.ty).is_followed();
        });
        if !follows_one {
            return self.invoke(function, &[]);
        }
        self.within(function, |this| {
            let own = Draft {
                captured: Some(Vec::new()),
                ..Draft::new()
            };
            let outer = std::mem::replace(&mut this.draft, own);
            for (at, parameter) in parameters.iter().enumerate() {
                let input = this.constant(Atom::Input(Input::Argument(at)));
                this.set(Variable::Local(*parameter), input);
            }
            this.statements(body);
            let captured = this.draft.captured.take().unwrap_or_default();
            this.found.lambdas += 1;
            let unit = this.finish(INITIALISER + this.found.lambdas, outer);
            let captured: Vec<_> = captured
                .into_iter()
                .map(|variable| this.variable(variable))
                .collect();
            this.build(Shape::Function(unit), &captured)
        })
    }
}
