//! Uses of packages: finds the library's row, and does what it says.

use super::conditions::without_case_change;
use super::*;
use crate::csharp::{Call, Primitive, library};
use crate::flow::library::{
    self as rows, CastForm, Derived, Kinds, Operand, Row, Source, SqlKind, Term, Then, Usage,
};

/// A call, a `new`, or a property or element that is read or set.
pub struct Use<'a> {
    usage: Usage,
    name: &'a str,
    target: Option<&'a Expr>,
    arguments: Vec<(Option<&'a str>, &'a Expr)>,
    ty: &'a Type,
    pub call: Option<&'a Call>,
    this: Option<Slot>,
    /// For each argument that is not a function.
    slots: Vec<Slot>,
    results: Vec<Slot>,
    new: Option<Slot>,
    rows: Slot,
}

impl<'a> Use<'a> {
    pub fn new(
        usage: Usage,
        name: &'a str,
        target: Option<&'a Expr>,
        arguments: Vec<(Option<&'a str>, &'a Expr)>,
        ty: &'a Type,
    ) -> Self {
        let (slots, results) = Default::default();
        Self {
            usage,
            name,
            target,
            arguments,
            ty,
            call: None,
            this: None,
            slots,
            results,
            new: None,
            rows: NOTHING,
        }
    }

    /// With a receiver and a value that have been read already.
    pub fn with(self, this: Option<Slot>, value: Slot) -> Self {
        Self {
            this,
            slots: vec![value],
            ..self
        }
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'a Expr> {
        self.arguments.iter().map(|argument| argument.1)
    }

    pub fn types(&self) -> &'a [Type] {
        self.call.map_or(&[], |call| &call.type_arguments)
    }

    fn position(&self, term: &Term) -> Option<usize> {
        let mut all = self.arguments.iter();
        match term {
            Term::Argument(at, name) => {
                let named =
                    all.position(|argument| name.is_some() && argument.0 == name.as_deref());
                named.or(self
                    .arguments
                    .get(*at)
                    .filter(|argument| argument.0.is_none() || name.is_none())
                    .map(|_| *at))
            }
            Term::Last => self.arguments.len().checked_sub(1),
            Term::FirstString => all.position(|argument| argument.1.ty == Type::STRING),
            _ => None,
        }
    }

    pub fn expr(&self, term: &Term) -> Option<&'a Expr> {
        match term {
            Term::This => self.target,
            _ => Some(self.arguments[self.position(term)?].1),
        }
    }
}

impl<'a> Sketcher<'a> {
    pub(super) fn row_for(&self, used: &Use<'a>) -> Option<&'a Row> {
        let is_own = used.call.is_some_and(|call| call.method.is_some());
        let fits = |kinds: &Option<Kinds>, expr: Option<&'a Expr>| {
            let mut kinds = kinds.iter().flat_map(|kinds| kinds.0.split('|')).peekable();
            kinds.peek().is_none()
                || expr.is_some_and(|expr| kinds.any(|kind| self.is_of_kind(expr, kind)))
        };
        self.context.library.find(used.usage, used.name, |pattern| {
            let argument = |at: usize| used.arguments.get(at).map(|argument| argument.1);
            (pattern.own || !is_own)
                && pattern
                    .arguments
                    .is_none_or(|count| count == used.arguments.len())
                && fits(&pattern.on, used.target)
                && fits(&pattern.arg0, argument(0))
                && fits(&pattern.arg1, argument(1))
                && fits(&pattern.arg2, argument(2))
                && (pattern.using.as_ref())
                    .is_none_or(|namespace| self.index.imports(self.body.scope, namespace))
        })
    }

    /// We have no assemblies, so a type goes by its name, or by the name that it is reached through.
    fn is_of_kind(&self, expr: &'a Expr, kind: &str) -> bool {
        let is_static = matches!(
            expr.kind,
            ExprKind::TypeName
                | ExprKind::Member {
                    target: None,
                    member: None,
                    ..
                }
        );
        match kind {
            "handle" => {
                self.nature(&expr.ty) == Nature::Holder || expr.ty == Type::Unknown && !is_static
            }
            "holder" => self.nature(&expr.ty) == Nature::Holder,
            "text" => expr.ty == Type::STRING && !is_static && !self.is_function(expr),
            "enum" => self.index.is_enum(&expr.ty),
            "static" => is_static,
            "collection" => self.index.element_type(&expr.ty).is_some(),
            "number" => expr.ty.primitive().is_some_and(Primitive::is_integer),
            "function" => self.is_function(expr),
            "value" => !is_static,
            "unknown" => expr.ty == Type::Unknown && !is_static,
            "dictionary" => library::is_dictionary(&expr.ty),
            _ => {
                let declared = expr.ty.declared().map(|id| self.index[id].name.as_str());
                let primitive = expr.ty.primitive().map(Primitive::system_name);
                let qualifier = match &expr.kind {
                    ExprKind::Member {
                        target: Some(owner),
                        member: None,
                        ..
                    } if kind.ends_with('.') => owner.member_name(),
                    ExprKind::Member {
                        name, member: None, ..
                    } if !kind.ends_with('.') => Some(name.as_str()),
                    _ => None,
                };
                let mut names = [expr.ty.external_name(), declared, primitive, qualifier]
                    .into_iter()
                    .flatten();
                names.any(|name| rows::matches(kind.trim_end_matches('.'), name))
            }
        }
    }

    pub(super) fn package(&mut self, mut used: Use<'a>) -> Slot {
        let (line, row) = (self.line, self.row_for(&used));
        let compares = row.is_some_and(|row| row.test.is_some() || row.cast.is_some());
        let plain = |expr| {
            if compares {
                without_case_change(expr)
            } else {
                expr
            }
        };
        if used.this.is_none() {
            used.this = Some(
                used.target
                    .map_or(OUTSIDE, |target| self.value(plain(target))),
            );
        }
        for &(_, argument) in &used.arguments[used.slots.len()..] {
            let slot = match &argument.kind {
                _ if self.is_function(argument) => NOTHING,
                ExprKind::Interpolated(parts)
                    if row
                        .and_then(|row| row.sql.as_ref())
                        .is_some_and(|sql| sql.kind == SqlKind::Interpolated) =>
                {
                    let pieces: Vec<_> = parts.iter().map(|part| self.sent_piece(part)).collect();
                    self.build(Shape::Text, &pieces)
                }
                _ => self.value(plain(argument)),
            };
            used.slots.push(slot);
        }
        self.line = line;
        let Some(row) = row else {
            return self.without_row(used);
        };
        let splits =
            matches!(&row.returns, Some(Source::Derived(derived)) if derived.split.is_some());
        if !splits {
            self.call_functions(&mut used, &row.lambdas);
        }
        self.line = line;
        let result = self.follow_row(row, &mut used);
        let out = row
            .out
            .as_ref()
            .map_or(OUTSIDE, |source| self.source_slot(source, &mut used));
        self.set_outputs(&used, out);
        if let Some(source) = &row.becomes {
            let next = self.source_slot(source, &mut used);
            self.rebind_receiver(used.target, next);
            return result.unwrap_or(next);
        }
        result.unwrap_or(OUTSIDE)
    }

    fn sent_piece(&mut self, part: &'a Expr) -> Slot {
        let slot = self.value(part);
        if matches!(part.kind, ExprKind::Literal(_)) {
            slot
        } else {
            self.build(Shape::Hole, &[slot])
        }
    }

    fn without_row(&mut self, mut used: Use<'a>) -> Slot {
        let this = used.this.unwrap_or(OUTSIDE);
        if used.usage == Usage::Get
            && used
                .target
                .is_some_and(|target| self.is_of_kind(target, "unknown"))
            && this > FOREIGN
        {
            let name = self.text(used.name);
            return self.step(Step::Part, &[this, name]);
        }
        let has_sql = used
            .slots
            .iter()
            .any(|&slot| self.may_be_sql(slot, used.name, 0));
        for (at, &(_, argument)) in used
            .arguments
            .iter()
            .enumerate()
            .filter(|_| used.usage != Usage::Set)
        {
            if self.is_function(argument) {
                used.slots[at] = if has_sql {
                    self.value(argument)
                } else {
                    self.invoke(argument, &[])
                };
            }
        }
        self.set_outputs(&used, OUTSIDE);
        if matches!(used.usage, Usage::Get | Usage::Set) {
            return OUTSIDE;
        }
        let owner = used.target.map_or_else(
            || self.index[self.member.owner].own_type(),
            |target| target.ty.clone(),
        );
        let is_tied =
            used.usage == Usage::Call && !self.index.methods_named(&owner, used.name).is_empty();
        let kind = if is_tied {
            BlindKind::TiedOverload
        } else {
            BlindKind::NoLibraryRow
        };
        let result = self.lose(kind, used.name, if has_sql { &[] } else { &used.slots });
        if has_sql {
            self.guess(used.name, &used.slots, used.types(), result, |_| None)
        } else {
            result
        }
    }

    fn set_outputs(&mut self, used: &Use<'a>, slot: Slot) {
        for argument in used
            .call
            .iter()
            .flat_map(|call| &call.arguments)
            .filter(|argument| argument.is_out)
        {
            self.store_output(argument, slot);
        }
    }

    /// `builder.Append(a).Append(b)` changes `builder`.
    fn rebind_receiver(&mut self, mut target: Option<&'a Expr>, slot: Slot) {
        while let Some(ExprKind::Call(inner)) = target.map(|target| &target.kind) {
            target = inner.target.as_ref();
        }
        if let Some(variable) = target.and_then(|target| self.variable_of(target)) {
            self.set(variable, slot);
        }
    }

    fn call_functions(&mut self, used: &mut Use<'a>, given: &[Vec<Operand>]) {
        for at in 0..used.arguments.len() {
            if self.is_function(used.arguments[at].1) && used.usage != Usage::Set {
                let operands = given
                    .get(used.results.len())
                    .or(given.last())
                    .into_iter()
                    .flatten();
                let slots: Vec<_> = operands
                    .map(|operand| self.operand(operand, used))
                    .collect();
                used.slots[at] = self.invoke(used.arguments[at].1, &slots);
                used.results.push(used.slots[at]);
            }
        }
    }

    fn follow_row(&mut self, row: &Row, used: &mut Use<'a>) -> Option<Slot> {
        if let Some(sql) = &row.sql {
            let (command, mut text) = (self.operand(&sql.to, used), self.operand(&sql.text, used));
            if sql.kind == SqlKind::BulkCopy {
                text = self.build(Shape::BulkCopy, &[text]);
            }
            self.put_setting(command, Setting::Sql, text);
        }
        if let Some(command) = &row.run {
            let command = self.operand(command, used);
            let given = row.send.as_ref().filter(|send| {
                !matches!(send.value.as_ref().map(|v| &v.0[..]), Some([Term::Rows]))
            });
            given.into_iter().for_each(|send| self.send(send, used));
            used.rows = self.run(command);
            row.send
                .iter()
                .filter(|_| given.is_none())
                .for_each(|send| self.send(send, used));
        } else if let Some(send) = &row.send {
            self.send(send, used);
        }
        for (action, operands) in [
            (Action::Test, &row.test),
            (Action::Join, &row.join),
            (Action::Pair, &row.pair),
        ] {
            let Some([subject, object]) = operands
                .as_ref()
                .map(|both| both.each_ref().map(|o| self.operand(o, used)))
            else {
                continue;
            };
            match action {
                Action::Test => self.test(subject, object),
                Action::Join => self.join(subject, object),
                _ => self.effect(action, subject, object),
            }
        }
        if let Some([selector, value]) = &row.store
            && let Some(selector) = selector.0.first().and_then(|term| used.expr(term))
            && let Some(target) = selector.selected_path().and_then(|mut path| path.pop())
        {
            let value = self.operand(value, used);
            self.store(target, value, target);
        }
        for (operand, unit) in &row.measures {
            if let Some(argument) = operand.0.first().and_then(|term| used.expr(term)) {
                let slot = self.operand(operand, used);
                self.measure(argument, slot, unit);
            }
        }
        let json = row.json.as_ref().and_then(|json| self.json(json, used));
        let cast = row.cast.as_ref().map(|cast| {
            let (value, ty) = (
                self.operand(&cast.value, used),
                self.operand(&cast.to, used),
            );
            let form = match cast.form {
                CastForm::Value => Form::Value,
                CastForm::Parsed => Form::Parsed,
                CastForm::Either => Form::Unknown,
            };
            self.read_as(value, ty, form)
        });
        row.returns
            .as_ref()
            .map(|source| self.source_slot(source, used))
            .or(cast)
            .or(json)
    }

    fn put_setting(&mut self, object: Slot, setting: Setting, value: Slot) {
        let setting = self.build(Shape::Setting(setting), &[value]);
        self.effect(Action::Put, object, setting);
    }

    /// Returns its rows.
    fn run(&mut self, command: Slot) -> Slot {
        let text = self.step(Step::Get(Setting::Sql), &[command]);
        self.effect(Action::Run, text, command);
        self.build(Shape::Rows(Selection::default()), &[text, NOTHING])
    }

    fn send(&mut self, send: &rows::Send, used: &mut Use<'a>) {
        let to = self.operand(&send.to, used);
        let [name, value, fields] = [&send.name, &send.value, &send.fields]
            .map(|o| o.as_ref().map(|o| self.operand(o, used)));
        let mut item = self.union(value.into_iter().chain(fields));
        if let Some(name) = name.filter(|_| send.parameter) {
            let parameter = self.term(&Term::New, used);
            self.put_setting(parameter, Setting::Name, name);
            self.effect(Action::Put, parameter, item);
            item = parameter;
        } else if let Some(name) = name {
            item = self.build(Shape::Entry, &[name, item]);
        }
        match send.setting {
            Some(rows::Role::Name) => self.put_setting(to, Setting::Name, item),
            Some(rows::Role::Column) => self.put_setting(to, Setting::Column, item),
            Some(rows::Role::Mapping) => self.put_setting(to, Setting::Mapping, item),
            Some(rows::Role::TableType) => self.put_setting(to, Setting::TableType, item),
            None if to > FOREIGN && item != NOTHING && to != item && !self.is_code(to) => {
                self.effect(Action::Put, to, item)
            }
            None => {}
        }
    }

    fn source_slot(&mut self, source: &Source, used: &mut Use<'a>) -> Slot {
        let derived = match source {
            Source::Plain(operand) => return self.operand(operand, used),
            Source::Derived(derived) => derived,
        };
        if let Some(unit) = &derived.unit {
            return self.constant(Atom::Amount(unit.as_str().into()));
        }
        let mut slot = derived
            .copy
            .as_ref()
            .map_or(NOTHING, |operand| self.operand(operand, used));
        if let Some(command) = &derived.rows {
            let command = self.operand(command, used);
            slot = self.run(command);
        }
        if let Some(key) = &derived.key {
            let element = Variable::Element(self.same_object(slot), self.operand(key, used));
            slot = match (self.draft.variables.get(&element), element) {
                (None, Variable::Element(_, key)) => self.step(Step::Part, &[slot, key]),
                _ => self.variable(element),
            };
        }
        if let Some(names) = &derived.split {
            return self.split(slot, names, used);
        }
        let ty = derived.read_as.as_ref().map(|ty| self.operand(ty, used));
        if let Some(ty) = ty.filter(|&ty| ty != NOTHING) {
            slot = self.read_as(slot, ty, Form::Unknown);
        }
        derived
            .then
            .map_or(slot, |then| self.then(then, slot, derived, used))
    }

    /// Dapper's `Query<Order, Customer, TResult>(sql, (o, c) => …)`: each type but the last takes a
    /// part of the row, and the function is given them all.
    fn split(&mut self, rows: Slot, names: &Operand, used: &mut Use<'a>) -> Slot {
        let (names, count) = (
            self.operand(names, used),
            used.types().len().saturating_sub(1),
        );
        let parts = used.types()[..count].iter().enumerate().map(|(at, ty)| {
            let (part, ty) = (
                self.step(Step::Split(at as u32, count as u32), &[rows, names]),
                self.type_slot(ty),
            );
            self.read_as(part, ty, Form::Unknown)
        });
        let parts: Vec<_> = parts.collect();
        let function = used
            .arguments
            .iter()
            .find(|argument| self.is_function(argument.1));
        function.map_or(OUTSIDE, |function| self.invoke(function.1, &parts))
    }

    fn then(&mut self, then: Then, slot: Slot, derived: &Derived, used: &mut Use<'a>) -> Slot {
        let copied = derived
            .copy
            .as_ref()
            .and_then(|operand| used.expr(operand.0.first()?));
        let ty = copied
            .filter(|_| derived.read_as.is_none() && derived.key.is_none())
            .map_or(&Type::Unknown, |expr| &expr.ty);
        if matches!(then, Then::Format | Then::AppendFormat | Then::Append) {
            let pieces = self.pieces(derived.with.as_ref(), used);
            if then == Then::Append {
                return pieces
                    .into_iter()
                    .fold(slot, |text, piece| self.append(text, piece));
            }
            let items = self.items(&pieces);
            let text = self.step(Step::Format, &[slot, items]);
            return if then == Then::Format {
                text
            } else {
                self.append(used.this.unwrap_or(NOTHING), text)
            };
        }
        let with = derived
            .with
            .as_ref()
            .map_or(NOTHING, |operand| self.operand(operand, used));
        match then {
            Then::Text => self.converted_by(Step::Text, slot, ty),
            Then::Number => self.converted_by(Step::Number, slot, ty),
            Then::Round => self.rounded(slot),
            Then::Values => self.step(Step::Value, &[slot]),
            Then::Result => self.step(Step::Result, &[slot, with]),
            Then::Entry => self.build(Shape::Entry, &[slot, with]),
            _ => {
                let items = self.converted_by(Step::Text, slot, ty);
                self.build(Shape::Listed, &[items, with])
            }
        }
    }

    /// Each value as a part of a string, in order.
    fn pieces(&mut self, operand: Option<&Operand>, used: &mut Use<'a>) -> Vec<Slot> {
        let mut pieces = Vec::new();
        for term in operand.iter().flat_map(|operand| &operand.0) {
            let positions = match (term, used.position(term)) {
                (Term::Rest(from), _) => *from..used.slots.len(),
                (_, Some(at)) => at..at + 1,
                _ => 0..0,
            };
            if positions.is_empty() && !matches!(term, Term::Rest(_)) {
                pieces.push(self.term(term, used));
            }
            pieces.extend(
                positions.map(|at| self.as_piece(used.slots[at], &used.arguments[at].1.ty)),
            );
        }
        pieces
    }

    fn operand(&mut self, operand: &Operand, used: &mut Use<'a>) -> Slot {
        let slots: SmallVec<[_; 4]> = operand.0.iter().map(|term| self.term(term, used)).collect();
        self.union(slots)
    }

    pub(super) fn term(&mut self, term: &Term, used: &mut Use<'a>) -> Slot {
        match term {
            Term::This => used.this.unwrap_or(OUTSIDE),
            Term::New if used.usage == Usage::New && !self.nature(used.ty).is_followed() => NOTHING,
            Term::New => *used.new.get_or_insert_with(|| self.push(Kind::Object, &[])),
            Term::Argument(..) | Term::Last | Term::FirstString => {
                used.position(term).map_or(NOTHING, |at| used.slots[at])
            }
            // A lone collection is the `params` array itself.
            Term::Rest(from) => match used.arguments.get(*from..).unwrap_or_default() {
                [(_, only)] if matches!(only.ty, Type::Array(_)) => used.slots[*from],
                _ => self.items(used.slots.get(*from..).unwrap_or_default()),
            },
            Term::Type(at) => used
                .types()
                .get(*at)
                .map_or(NOTHING, |ty| self.type_slot(ty)),
            Term::OutType => used
                .arguments
                .last()
                .map_or(NOTHING, |last| self.type_slot(&last.1.ty)),
            Term::Result(at) => at
                .map_or(used.results.last(), |at| used.results.get(at))
                .copied()
                .unwrap_or(NOTHING),
            Term::Rows => used.rows,
            Term::Keys => self.step(Step::Key, &[used.this.unwrap_or(OUTSIDE)]),
            Term::TextType => self.constant(&Type::STRING),
            Term::LineEnd => self.text("\n"),
            Term::Number(number) => self.constant(Literal::Number(*number)),
            Term::Foreign => FOREIGN,
            Term::Outside => OUTSIDE,
            Term::Nothing => NOTHING,
        }
    }
}
