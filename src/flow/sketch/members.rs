//! Reading and writing parameters, fields, properties and elements.

use super::rows::Use;
use super::*;
use crate::csharp::{Argument, Initializer, library};
use crate::flow::context::Location;
use crate::flow::library::Usage;

/// Each field of a tuple or an anonymous object also goes by its position.
pub fn tuple_key(position: usize) -> String {
    format!("Item{}", position + 1)
}

impl<'a> Sketcher<'a> {
    pub(super) fn variable_of(&mut self, expr: &Expr) -> Option<Variable> {
        match &expr.kind {
            ExprKind::Local(local) => Some(Variable::Local(*local)),
            ExprKind::Parameter(member, at) if *member == self.member.id && self.is_called() => {
                Some(Variable::Input(Input::Argument(*at)))
            }
            // Code that keeps its SQL in a field gives it a new text in each method.
            ExprKind::Member {
                member: Some(member),
                target,
                ..
            } if (expr.ty == Type::STRING || expr.ty.external_name() == Some("StringBuilder"))
                && self.index[*member].kind == MemberKind::Field
                && target
                    .as_ref()
                    .is_none_or(|target| matches!(target.kind, ExprKind::This)) =>
            {
                let read = self.location(*member, target.as_deref()).read;
                matches!(read.atoms(), [Atom::Member(_)])
                    .then(|| Variable::Field(self.constant(read)))
            }
            _ => None,
        }
    }

    /// Whether the member that is being read gets its arguments from calls. Methods do, and the
    /// properties of wrappers. Any other property is one `Node` for all objects.
    fn is_called(&self) -> bool {
        !self.member.holds_value() || self.context.is_wrapper(self.member.owner)
    }

    pub(super) fn location(&self, member: MemberId, target: Option<&Expr>) -> Location {
        let is_own =
            target.is_some_and(|target| matches!(target.kind, ExprKind::This | ExprKind::Base));
        self.context.location(
            member,
            target.map_or(&Type::Unknown, |target| &target.ty),
            is_own,
        )
    }

    fn own_location(&self, member: MemberId) -> Location {
        self.context.location(member, &Type::Unknown, true)
    }

    pub(super) fn parameter(&mut self, expr: &Expr, member: MemberId, position: usize) -> Slot {
        if let Some(variable) = self.variable_of(expr) {
            return self.variable(variable);
        }
        if member == self.member.id {
            return self.constant(self.own_location(member).written);
        }
        let node = Atom::Member(Node::Parameter(member, position as u16));
        let this = self.variable(Variable::Input(Input::This));
        self.read_field(this, node.into(), self.index[member].owner, &expr.ty)
    }

    pub(super) fn keep_primary_parameters(&mut self) {
        let (constructor, this) = (self.member, self.variable(Variable::Input(Input::This)));
        for (at, parameter) in constructor.parameters.iter().enumerate() {
            let node = Value::from(Atom::Member(Node::Parameter(constructor.id, at as u16)));
            let mut members = self.index.members_of(constructor.owner);
            let property = members.find(|member| member.kind == MemberKind::Positional(at));
            let property = property.map(|property| self.own_location(property.id).written);
            let value = self.variable(Variable::Input(Input::Argument(at)));
            for written in property.into_iter().chain([node]) {
                let location = Location {
                    written,
                    is_certain: true,
                    ..Location::default()
                };
                self.write_field(
                    this,
                    location,
                    (constructor.owner, &parameter.ty),
                    value,
                    NOTHING,
                );
            }
        }
    }

    /// What a getter returns, or an initialiser gives.
    pub(super) fn keep_in_own_member(&mut self, value: Slot) {
        let location = self.own_location(self.member.id);
        let own = Atom::Member(Node::Value(self.member.id));
        let target = location.read.only(|atom| {
            *atom == own || matches!(atom, Atom::Column(_)) && self.role == Role::Value
        });
        let target = self.constant(target);
        self.effect(Action::Store, target, value);
    }

    /// A field is mostly one `Node` for all objects. This gives the setting of one that is kept for
    /// each object instead: a command or the like, or a wrapper's text or dictionary.
    fn kept_apart(&self, place: &Value, owner: TypeId, ty: &Type) -> Option<Setting> {
        let [Atom::Member(node)] = place.atoms() else {
            return None;
        };
        let is_holder = self.nature(ty) == Nature::Holder;
        let may_feed_command = *ty == Type::STRING || library::is_dictionary(ty);
        let is_handle = is_holder || *ty != Type::STRING;
        (is_holder || may_feed_command && self.context.is_wrapper(owner))
            .then_some(Setting::Field(*node, is_handle))
    }

    fn read_field(&mut self, object: Slot, read: Value, owner: TypeId, ty: &Type) -> Slot {
        let object = if self.context.is_wrapper(owner) && object != NOTHING {
            object
        } else {
            OUTSIDE
        };
        match self.kept_apart(&read, owner, ty) {
            Some(setting) => self.step(Step::Get(setting), &[object]),
            None => self.constant(read),
        }
    }

    fn write_field(
        &mut self,
        object: Slot,
        location: Location,
        (owner, ty): (TypeId, &Type),
        value: Slot,
        row: Slot,
    ) {
        if !self.nature(ty).is_followed() || value == NOTHING {
            return;
        }
        if let Some(setting) = self.kept_apart(&location.written, owner, ty) {
            let object = if self.context.is_wrapper(owner) && object != NOTHING {
                object
            } else {
                OUTSIDE
            };
            let field = self.build(Shape::Setting(setting), &[value]);
            self.effect(Action::Put, object, field);
        }
        let value = self.union([
            value,
            if location.is_certain {
                NOTHING
            } else {
                OUTSIDE
            },
        ]);
        let (target, value) = (
            self.constant(location.written),
            self.restricted(value, false),
        );
        self.effect_in_row(Action::Store, target, value, row);
    }

    /// A receiver's value matters only if it may be a wrapper.
    pub(super) fn receiver(&mut self, target: Option<&'a Expr>, owner: TypeId) -> Slot {
        match target {
            Some(target) if self.nature(&self.index[owner].own_type()) == Nature::Holder => {
                self.value(target)
            }
            _ => {
                target.into_iter().for_each(|target| self.visit(target));
                NOTHING
            }
        }
    }

    /// The accessors that are followed as calls: those of an indexer, or of a wrapper's property.
    fn accessors(&self, member: MemberId, receiver: &Type, role: Role) -> Vec<MemberId> {
        let declared = &self.index[member];
        if declared.kind != MemberKind::Indexer && self.nature(receiver) != Nature::Holder {
            return Vec::new();
        }
        let mut bodies = match declared.kind {
            MemberKind::Indexer => self.context.bodies(member, receiver).unwrap_or_default(),
            _ => self
                .context
                .implementations(member)
                .iter()
                .copied()
                .chain([member])
                .filter(|&m| self.context.is_wrapper(self.index[m].owner))
                .collect(),
        };
        bodies.retain(|&body| self.index[body].code(role).is_some());
        bodies
    }

    fn call_accessors(
        &mut self,
        bodies: &[MemberId],
        unit: u32,
        object: Slot,
        arguments: &[Slot],
    ) -> Slot {
        let inputs: Vec<_> = (0..arguments.len())
            .map(Input::Argument)
            .chain([Input::This])
            .collect();
        let (operands, reach) = ([arguments, &[object]].concat(), self.reach());
        let calls = bodies.iter().map(|&body| {
            self.push(
                Kind::Call(UnitId(body, unit), inputs[..].into(), reach),
                &operands,
            )
        });
        let calls: Vec<_> = calls.collect();
        self.union(calls)
    }

    pub(super) fn member_value(&mut self, expr: &'a Expr) -> Slot {
        let ExprKind::Member {
            target,
            name,
            member,
        } = &expr.kind
        else {
            return OUTSIDE;
        };
        let target = target.as_deref();
        if let Some(code) = self.instance_property(target, name) {
            return code;
        }
        let Some(member) = member.map(|id| &self.index[id]) else {
            return match target.map(|target| (target, target.ty.without_nullable())) {
                Some((target, Type::Fields(fields))) => {
                    let position = fields.iter().position(|field| field.0 == *name);
                    let key = position.map_or(name.to_string(), tuple_key);
                    let parts = [self.value(target), self.text(&key)];
                    self.step(Step::Part, &parts)
                }
                _ => self.package(Use::new(Usage::Get, name, target, Vec::new(), &expr.ty)),
            };
        };
        if let Some(constant) = self.context.constant(member.id) {
            return self.constant(constant);
        }
        let object = self.receiver(target, member.owner);
        if !self.nature(&expr.ty).is_followed() {
            return NOTHING;
        }
        if let Some(text) = (member.ty == Type::STRING && member.modifiers.is_readonly)
            .then(|| self.index.fixed_text(member.id))
            .flatten()
        {
            return self.text(&text);
        }
        if let Some(slot) = self
            .variable_of(expr)
            .and_then(|v| self.draft.variables.get(&v))
        {
            return *slot;
        }
        let read = self.location(member.id, target).read;
        let getters = self.accessors(
            member.id,
            target.map_or(&Type::Unknown, |t| &t.ty),
            Role::Getter,
        );
        match getters.is_empty() || matches!(read.atoms(), [Atom::Column(_)]) {
            true => self.read_field(object, read, member.owner, &member.ty),
            false => self.call_accessors(&getters, BODY, object, &[]),
        }
    }

    /// The source's indexer that suits the key.
    fn indexer(&self, target: &Expr, keys: &[Expr]) -> Option<MemberId> {
        let all = self.index.methods_named(&target.ty, "this");
        let suits = |id: &&(MemberId, Type)| {
            self.index[id.0]
                .parameters
                .iter()
                .map(|p| &p.ty)
                .eq(keys.iter().map(|key| &key.ty))
        };
        all.iter().find(suits).or(all.first()).map(|found| found.0)
    }

    pub(super) fn element(&mut self, expr: &'a Expr, target: &'a Expr, keys: &'a [Expr]) -> Slot {
        let slot = match self.indexer(target, keys) {
            Some(indexer) => {
                let object = self.value(target);
                let keys: Vec<_> = keys.iter().map(|key| self.value(key)).collect();
                match &self.accessors(indexer, &target.ty, Role::Getter)[..] {
                    [] => OUTSIDE,
                    getters => self.call_accessors(getters, BODY, object, &keys),
                }
            }
            None => {
                let keys = keys.iter().map(|key| (None, key)).collect();
                self.package(Use::new(Usage::Get, "[]", Some(target), keys, &expr.ty))
            }
        };
        self.converted(expr).unwrap_or(slot)
    }

    /// `given` is the expression that the slot comes from.
    pub(super) fn store(&mut self, target: &'a Expr, slot: Slot, given: &'a Expr) {
        self.line = target.line;
        if let Some(variable) = self.variable_of(target) {
            self.set(variable, slot);
        }
        match &target.kind {
            ExprKind::Member {
                target: owner,
                member: Some(member),
                ..
            } => {
                let object = self.receiver(owner.as_deref(), self.index[*member].owner);
                let receiver = owner.as_ref().map_or(&Type::Unknown, |owner| &owner.ty);
                let location = self.location(*member, owner.as_deref());
                self.write_member((object, receiver), *member, location, slot, NOTHING);
            }
            // `Parameters["@id"].Value = …` is `Parameters["@id"] = …`.
            ExprKind::Member {
                target: Some(owner),
                name,
                ..
            } if name == "Value"
                && matches!(&owner.kind, ExprKind::Index(_, keys) if keys.iter().all(|key| key.ty == Type::STRING)) =>
            {
                self.store(owner, slot, given);
            }
            ExprKind::Member {
                target: owner,
                name,
                ..
            } => {
                let setting = Use::new(
                    Usage::Set,
                    name,
                    owner.as_deref(),
                    vec![(None, given)],
                    &target.ty,
                );
                self.package(setting.with(None, slot));
            }
            ExprKind::Index(container, keys) => {
                let object = self.value(container);
                let mut slots: Vec<_> = keys.iter().map(|key| self.value(key)).collect();
                if let Some(indexer) = self.indexer(container, keys) {
                    let setters = self.accessors(indexer, &container.ty, Role::Setter);
                    slots.push(slot);
                    self.call_accessors(&setters, SETTER, object, &slots);
                } else if let Some(key) = keys.first() {
                    self.put_at(object, (slots[0], &key.ty), slot, &container.ty);
                }
            }
            _ => {}
        }
    }

    fn put_at(&mut self, object: Slot, (key, key_type): (Slot, &Type), value: Slot, ty: &Type) {
        let is_position = *key_type == Type::INT && !library::is_dictionary(ty);
        let item = match self.known(key) {
            [Atom::Literal(literal, _)]
                if let (true, Literal::Number(at @ 0..)) = (is_position, &**literal) =>
            {
                self.build(Shape::Item(*at as usize), &[value])
            }
            _ if is_position => value,
            _ => self.build(Shape::Entry, &[key, value]),
        };
        self.effect(Action::Put, object, item);
        self.set(Variable::Element(self.same_object(object), key), value);
    }

    /// The first slot that reads the same field of the same object.
    pub(super) fn same_object(&self, slot: Slot) -> Slot {
        let operations = &self.draft.operations;
        let Kind::Build(shape @ Shape::Step(Step::Get(_))) = operations[slot].kind else {
            return slot;
        };
        let is_same = |other: &Operation| {
            matches!(other.kind, Kind::Build(own) if own == shape)
                && other.operands == operations[slot].operands
        };
        operations.iter().position(is_same).unwrap_or(slot)
    }

    pub(super) fn write_member(
        &mut self,
        (object, receiver): (Slot, &Type),
        member: MemberId,
        location: Location,
        value: Slot,
        row: Slot,
    ) {
        let declared = &self.index[member];
        let setters = self.accessors(member, receiver, Role::Setter);
        if setters.is_empty() || matches!(location.written.atoms(), [Atom::Column(_)]) {
            self.write_field(object, location, (declared.owner, &declared.ty), value, row);
        } else {
            self.call_accessors(&setters, SETTER, object, &[value]);
        }
    }

    pub(super) fn initialize(
        &mut self,
        object: Slot,
        made: &'a Expr,
        initializers: &'a [Initializer],
    ) {
        let (mut members, mut row) = (Vec::new(), Vec::new());
        for initializer in initializers {
            match initializer {
                Initializer::Member {
                    member: Some(member),
                    value,
                    ..
                } => {
                    let (slot, location) = (
                        self.value(value),
                        self.context.location(*member, &made.ty, false),
                    );
                    let is_enum = self.index.is_enum(&value.without_casts().ty);
                    let chosen = self
                        .source(value)
                        .filter(|_| is_enum)
                        .or(self.is_constant(slot).then_some(slot));
                    if let Some((column, chosen)) = made
                        .ty
                        .declared()
                        .and_then(|class| self.context.exact_column(*member, class))
                        .zip(chosen)
                    {
                        let column = self.constant(column);
                        row.push(self.build(Shape::Entry, &[column, chosen]));
                    }
                    members.push((*member, location, slot, value.line));
                }
                Initializer::Member { name, value, .. } => {
                    let slot = self.value(value);
                    let setting =
                        Use::new(Usage::Set, name, Some(made), vec![(None, value)], &value.ty);
                    self.package(setting.with(Some(object), slot));
                }
                Initializer::Index(key, value) => self.put_entry(object, key, value),
                Initializer::Add(items) if let [key, value] = &items[..] => {
                    self.put_entry(object, key, value)
                }
                Initializer::Add(items) => {
                    let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                    let items = self.union(items);
                    self.effect(Action::Put, object, items);
                }
            }
        }
        let row = self.union(row);
        for (member, location, slot, line) in members {
            self.line = line;
            self.write_member((object, &made.ty), member, location, slot, row);
        }
    }

    fn put_entry(&mut self, object: Slot, key: &'a Expr, value: &'a Expr) {
        let parts = [self.value(key), self.value(value)];
        let entry = self.build(Shape::Entry, &parts);
        self.effect(Action::Put, object, entry);
    }

    /// What an `out` or `ref` argument is left with.
    pub(super) fn store_output(&mut self, argument: &'a Argument, slot: Slot) {
        self.store(&argument.value, slot, &argument.value);
    }
}
