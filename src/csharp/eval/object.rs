//! Objects: making them, and reading and writing their fields and properties.

use std::cell::RefCell;
use std::rc::Rc;

use super::dispatch::Given;
use super::frame::{Frame, Receiver};
use super::value::Object;
use super::{Evaluated, Evaluator, Host, Thrown, Value};
use crate::csharp::syntax::tuple_field_name;
use crate::csharp::{
    Expr, ExprKind, Initializer, Member, MemberId, MemberKind, New, Role, Type, TypeId,
};
use crate::model::capitalised;

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// An object of this type that was made somewhere else, with unknown arguments.
    pub fn some_instance(&self, ty: Type) -> Value<'i> {
        Value::Object(self.allocate(ty, false))
    }

    /// What `new T()` gives, or some instance when the class has no such constructor.
    pub fn instantiate(&mut self, ty: Type) -> Evaluated<'i> {
        self.construct(ty, None, &[])
    }

    pub(super) fn allocate(&self, ty: Type, constructed: bool) -> Rc<Object<'i>> {
        Rc::new(Object {
            ty,
            constructed,
            region: self.region,
            fields: RefCell::default(),
            captured: RefCell::default(),
            package_arguments: RefCell::default(),
        })
    }

    pub(super) fn create(
        &mut self,
        frame: &Rc<Frame<'i>>,
        ty: Type,
        new: &'i New,
    ) -> Evaluated<'i> {
        if new.original.is_some() {
            return Ok(Value::Unknown);
        }
        let given = self.arguments(frame, &new.arguments)?;
        let is_tuple = matches!(ty, Type::Fields(_));
        let object = self.construct(ty, new.constructor, &given)?;
        for (position, initializer) in new.initializers.iter().enumerate() {
            match initializer {
                Initializer::Member { name, value, .. } => {
                    let value = self.evaluate(frame, value)?;
                    if is_tuple {
                        self.set_property(&object, &tuple_name(position), value.clone())?;
                    }
                    self.set_property(&object, name, value)?;
                }
                Initializer::Index(key, value) => {
                    let key = self.evaluate(frame, key)?;
                    let value = self.evaluate(frame, value)?;
                    self.set_element(&object, key, value);
                }
                Initializer::Add(parts) => {
                    let parts = parts.iter().map(|part| self.evaluate(frame, part));
                    let parts = parts.collect::<Result<Vec<_>, _>>()?;
                    self.add_item(&object, &parts);
                }
            }
        }
        Ok(object)
    }

    pub(super) fn construct(
        &mut self,
        ty: Type,
        constructor: Option<MemberId>,
        given: &[Given<'i>],
    ) -> Evaluated<'i> {
        let values = || given.iter().map(|(_, value)| value.clone());
        if let Some(made) = self.library_new(&ty, &values().collect::<Vec<_>>()) {
            return Ok(made);
        }
        let class = match &ty {
            Type::Unknown | Type::Parameter(_) => return Ok(Value::Unknown),
            Type::Declared(class, _) => Some(*class),
            _ => None,
        };
        let constructor = constructor.or_else(|| self.constructor_of(class?, given));
        let declares_any = class.is_some_and(|class| !self.index.constructors(class).is_empty());
        if constructor.is_none() && declares_any {
            return Ok(self.some_instance(ty));
        }
        let object = self.allocate(ty, true);
        let this = Value::Object(object.clone());
        self.deeper(|evaluator| {
            evaluator.initialise(&object, class, constructor, given)?;
            Ok(this)
        })
    }

    fn constructor_of(&self, class: TypeId, given: &[Given<'i>]) -> Option<MemberId> {
        self.choose(&self.index.constructors(class), given)
    }

    /// Runs one class's initialisers and constructor, with its base's between them. `class` is
    /// `None` for a package's base class, which only keeps its arguments.
    fn initialise(
        &mut self,
        object: &Rc<Object<'i>>,
        class: Option<TypeId>,
        constructor: Option<MemberId>,
        given: &[Given<'i>],
    ) -> Result<(), Thrown> {
        let Some(class) = class else {
            self.initialise_package_part(object, given);
            return Ok(());
        };
        let this = Value::Object(object.clone());
        let base = self.index.base_class(class);
        let Some(constructor) = constructor.map(|id| &self.index[id]) else {
            self.initialise_fields(object, class, &[])?;
            return self.initialise_next(object, base, None, &[]);
        };
        let arguments = self.bind_arguments(constructor, given)?;
        if constructor.kind == MemberKind::PrimaryConstructor {
            let mut captured = object.captured.borrow_mut();
            captured.insert(constructor.id, arguments.clone());
        }
        if constructor.code(Role::ThisCall).is_some() {
            let (next, given) = self.chained(constructor, Role::ThisCall, &this, &arguments)?;
            self.initialise_next(object, Some(class), next, &given)?;
        } else {
            self.initialise_fields(object, class, &arguments)?;
            let (next, given) = self.chained(constructor, Role::BaseCall, &this, &arguments)?;
            self.initialise_next(object, base, next, &given)?;
        }
        if let Some(code) = constructor.code(Role::Body) {
            let receiver = self.receiver(constructor, &this, &Type::Unknown);
            let frame = self.frame_for(code, receiver, constructor.id, &arguments);
            self.enter(&frame, &frame.body.statements)?;
        }
        Ok(())
    }

    fn initialise_next(
        &mut self,
        object: &Rc<Object<'i>>,
        class: Option<TypeId>,
        constructor: Option<MemberId>,
        given: &[Given<'i>],
    ) -> Result<(), Thrown> {
        let constructor = constructor.or_else(|| self.constructor_of(class?, given));
        let run = |evaluator: &mut Self| {
            evaluator.initialise(object, class, constructor, given)?;
            Ok(Value::Unknown)
        };
        self.deeper(run).map(drop)
    }

    /// The constructor and arguments of a `: base(…)` or `: this(…)`.
    fn chained(
        &mut self,
        constructor: &'i Member,
        role: Role,
        this: &Value<'i>,
        arguments: &[Value<'i>],
    ) -> Result<(Option<MemberId>, Vec<Given<'i>>), Thrown> {
        let Some(code) = constructor.code(role) else {
            return Ok((None, Vec::new()));
        };
        let receiver = self.receiver(constructor, this, &Type::Unknown);
        let frame = self.frame_for(code, receiver, constructor.id, arguments);
        match frame.body.value().map(|expr| &expr.kind) {
            Some(ExprKind::Call(call)) => {
                Ok((call.method, self.arguments(&frame, &call.arguments)?))
            }
            _ => Ok((None, Vec::new())),
        }
    }

    fn initialise_fields(
        &mut self,
        object: &Rc<Object<'i>>,
        class: TypeId,
        arguments: &[Value<'i>],
    ) -> Result<(), Thrown> {
        let (index, this) = (self.index, Value::Object(object.clone()));
        let members = index[class].members.iter().map(|id| &index[*id]);
        for member in members.filter(|m| m.holds_value() && !is_shared(m)) {
            let value = match (member.kind, member.code(Role::Value)) {
                (MemberKind::Positional(at), _) => arguments.get(at).cloned().unwrap_or_default(),
                (_, Some(code)) => {
                    self.run_code(code, self.receiver(member, &this, &Type::Unknown))?
                }
                _ => continue,
            };
            object
                .fields
                .borrow_mut()
                .insert(member.name.to_string(), value);
        }
        Ok(())
    }

    fn initialise_package_part(&self, object: &Object<'i>, given: &[Given<'i>]) {
        let known = self.package_parameters(&object.ty);
        let mut fields = object.fields.borrow_mut();
        for (position, (written, value)) in given.iter().enumerate() {
            let name = match written {
                _ if matches!(object.ty, Type::Fields(_)) => Some(tuple_name(position)),
                // A package's constructor sets the property that is named like its parameter.
                Some(written) => Some(capitalised(written)),
                None => known.get(position).map(|name| (*name).to_owned()),
            };
            fields.extend(name.map(|name| (name, value.clone())));
        }
        let values = given.iter().map(|(_, value)| value.clone());
        object.package_arguments.replace(values.collect());
    }

    pub(super) fn member(
        &mut self,
        frame: &Rc<Frame<'i>>,
        target: Option<&'i Expr>,
        name: &str,
        member: Option<MemberId>,
    ) -> Evaluated<'i> {
        let member = member.map(|id| &self.index[id]);
        if let Some(member) = member.filter(|member| is_shared(member)) {
            return self.static_value(member.id, &self.static_owner(frame, target));
        }
        let Some(target) = target else {
            let inherited = frame.receiver.this.field(name);
            return Ok(inherited.unwrap_or_else(|| Value::Symbol(name.into())));
        };
        let object = self.evaluate(frame, target)?;
        // As in `this.Database.ProviderName`, where only the end of the name matters.
        let holder = target.member_name().unwrap_or_default();
        if let (None, Value::Unknown) = (member, &object)
            && let Some(value) = H::constant(&format!("{holder}.{name}"))
        {
            return Ok(value);
        }
        match member {
            Some(member) if !object.is_known() || matches!(target.kind, ExprKind::Base) => {
                self.read_member(member, &object)
            }
            _ => self.property(&object, name),
        }
    }

    /// The value's field or property of this name.
    pub fn property(&mut self, target: &Value<'i>, name: &str) -> Evaluated<'i> {
        match target {
            Value::Handle(handle) => return Ok(H::property(self, *handle, name)),
            Value::Object(object) => {
                if let Some((member, _)) = self.index.find_value(&object.ty, name) {
                    return self.read_member(&self.index[member], target);
                }
            }
            _ => {}
        }
        match target.field(name) {
            Some(value) => Ok(value),
            None => self.library_property(target, name),
        }
    }

    fn read_member(&mut self, member: &'i Member, this: &Value<'i>) -> Evaluated<'i> {
        let Receiver { this, owner, .. } = self.receiver(member, this, &Type::Unknown);
        if member.modifiers.is_overridable() && !this.is_known() {
            return Ok(Value::Unknown);
        }
        if let Some(getter) = member.code(Role::Getter) {
            return self.run_code(getter, self.receiver(member, &this, &owner));
        }
        Ok(match (&this, this.field(&member.name)) {
            (_, Some(value)) => value,
            (Value::Object(object), None) if object.constructed => {
                self.default_of(&self.index.as_member_of(&member.ty, &owner))
            }
            _ => self.settled_field(member, &this),
        })
    }

    pub fn set_property(
        &mut self,
        target: &Value<'i>,
        name: &str,
        value: Value<'i>,
    ) -> Result<(), Thrown> {
        let Value::Object(object) = target else {
            if let Value::Handle(handle) = target {
                H::assign(self, *handle, name, value);
            }
            return Ok(());
        };
        let member = self.index.find_value(&object.ty, name);
        let member = member.map(|(id, _)| &self.index[id]);
        if let Some((member, setter)) = member.and_then(|m| Some((m, m.code(Role::Setter)?))) {
            let receiver = self.receiver(member, target, &Type::Unknown);
            let frame = self.frame_for(setter, receiver, member.id, &[value]);
            return self.enter(&frame, &frame.body.statements).map(drop);
        }
        let value = if object.region == self.region {
            value
        } else {
            target.field(name).unwrap_or_default().merge(&value)
        };
        object.fields.borrow_mut().insert(name.to_owned(), value);
        Ok(())
    }
}

/// Whether the member belongs to its type, and not to each object.
fn is_shared(member: &Member) -> bool {
    let modifiers = member.modifiers;
    modifiers.is_static || modifiers.is_const || member.kind == MemberKind::EnumMember
}

pub(super) fn tuple_name(position: usize) -> String {
    tuple_field_name("", position)
}

pub(super) fn tuple_parts(tuple: &New) -> impl Iterator<Item = &Expr> {
    let named = tuple.initializers.iter().filter_map(|part| match part {
        Initializer::Member { value, .. } => Some(value),
        _ => None,
    });
    let arguments = tuple.arguments.iter().map(|argument| &argument.value);
    arguments.chain(named)
}
