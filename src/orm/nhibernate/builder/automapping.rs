//! The classes and members that Fluent NHibernate maps without being told of each.

use std::collections::{BTreeMap, BTreeSet};

use super::fluent::fill_component;
use super::part::{Key, Kind, Layer, PartId, Style};
use super::{Builder, add, configure, implied, set};
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Member, Type, TypeDef, TypeId, TypeKind};
use crate::orm::nhibernate::class_map::Inheritance;
use crate::orm::shared::members::{class_of, is_scalar, public_members, reflected};
use crate::orm::shared::running::{STEPS, derived_classes, within_limits};

/// Components inside components.
const MAX_NESTING: usize = 4;

#[derive(Default, Clone)]
pub struct Automapping<'i> {
    projects: BTreeSet<usize>,
    /// An `IAutomappingConfiguration`.
    rules: Option<Value<'i>>,
    filters: Vec<Value<'i>>,
    /// True for `IncludeBase`, and false for `IgnoreBase`.
    bases: BTreeMap<TypeId, bool>,
}

/// A call on `AutoMap`. Gives the position of the new automapping.
pub fn start<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> usize {
    let at = builder.host.configuration.automappings.len();
    (builder.host.configuration.automappings).push(Automapping::default());
    add_sources(builder, at, call);
    at
}

fn add_sources<'i>(builder: &mut Builder<'i>, at: usize, call: &PackageCall<'i>) {
    let index = builder.index;
    let automapping = &mut builder.host.configuration.automappings[at];
    let samples = call.type_arguments.iter().filter_map(Type::declared);
    (automapping.projects).extend(samples.map(|class| index.project_id(index[class].scope())));
    let given = (call.arguments.iter()).flat_map(|v| v.exact_items().unwrap_or(vec![v.clone()]));
    for value in given {
        match value {
            Value::Assembly(scope) => _ = automapping.projects.insert(index.project_id(scope)),
            Value::Function(_) => automapping.filters.push(value),
            Value::Object(_) => automapping.rules = Some(value),
            // A filter that is not known.
            _ => automapping.filters.push(Value::Unknown),
        }
    }
}

pub fn call<'i>(builder: &mut Builder<'i>, at: usize, call: &PackageCall<'i>) -> Option<()> {
    match call.name {
        "Where" | "AddEntityAssembly" => add_sources(builder, at, call),
        "IgnoreBase" | "IncludeBase" => {
            let bases = &mut builder.host.configuration.automappings[at].bases;
            bases.insert(call.subject_type()?.declared()?, call.name == "IncludeBase");
        }
        _ => return None,
    }
    Some(())
}

/// Adds a part for each class that no mapping class has, and that may be automapped.
pub fn run(builder: &mut Builder<'_>) {
    let index = builder.index;
    let mut automappings = std::mem::take(&mut builder.host.configuration.automappings);
    let overrides = derived_classes(index, |_, base| {
        base.external_name() == Some("IAutoMappingOverride")
    });
    // An override shows that its class is automapped, wherever that is set up.
    let overridden = overrides
        .iter()
        .filter_map(|(_, base)| base.arguments().first()?.declared());
    let overridden = overridden.chain(
        builder
            .host
            .configuration
            .overrides
            .iter()
            .filter_map(|o| o.0),
    );
    let overridden: BTreeSet<_> = overridden.collect();
    if automappings.is_empty() && overridden.is_empty() {
        return;
    }
    automappings.push(Automapping::default());
    let classes = builder
        .host
        .parts
        .iter()
        .filter(|part| matches!(part.kind, Kind::Class(_)));
    let mut mapped: BTreeMap<_, _> = classes.map(|part| (part.class, true)).collect();
    let mut found = Vec::new();
    for (at, automapping) in automappings.iter().enumerate() {
        for class in index.types().filter(|class| class.kind == TypeKind::Class) {
            let is_scanned = (automapping.projects).contains(&index.project_id(class.scope()));
            // The last automapping was added above, for the classes that only an override shows.
            let is_implied = at + 1 == automappings.len() && overridden.contains(&class.id);
            let is_ignored = |own: &Automapping| own.bases.get(&class.id) == Some(&false);
            if (is_scanned || is_implied)
                && !mapped.contains_key(&class.id)
                && !automappings.iter().any(is_ignored)
            {
                builder.allow_steps(STEPS);
                let verdict = automapping.maps(builder, class, overridden.contains(&class.id));
                if verdict != Some(false) {
                    mapped.insert(class.id, verdict.is_some());
                    found.push((
                        class,
                        automapping,
                        verdict.is_some() && !automapping.projects.is_empty(),
                    ));
                }
            }
        }
    }
    for (class, automapping, is_certain) in found {
        let parent = index
            .class_chain(class.id)
            .skip(1)
            .find(|base| mapped.get(base) == Some(&true));
        let ty = parent.map(|parent| Value::Type(index[parent].own_type()));
        let parent = parent.filter(|_| {
            automapping.ask(builder, "IsConcreteBaseType", ty.unwrap_or_default(), false)
                != Some(true)
        });
        let inheritance = parent.map_or(Inheritance::Root, |_| Inheritance::AsRootSays);
        let id = builder.host.add_class(
            class.id,
            inheritance,
            Style::Fluent,
            index.location(class.sites[0]),
        );
        builder.host.parts[id].is_certain = is_certain;
        within_limits(builder, class.sites[0], |builder| {
            apply_overrides(builder, id, &overrides);
            let has_subclasses = index
                .derived_types(class.id)
                .iter()
                .any(|other| mapped.contains_key(other));
            if parent.is_none() && has_subclasses {
                automapping.discriminate(builder, id);
            }
            let members = Members {
                automapping,
                mapped: &mapped,
            };
            members.add(builder, id, parent, MAX_NESTING);
        });
    }
}

fn apply_overrides(builder: &mut Builder<'_>, id: PartId, classes: &[(TypeId, Type)]) {
    let index = builder.index;
    let (class, mapping) = (builder.host.parts[id].class, builder.host.stated(id));
    for (target, function) in builder.host.configuration.overrides.clone() {
        if target.is_none_or(|target| index.derives_from(class, target)) {
            configure(builder, &[function], &mapping);
        }
    }
    for (own, base) in classes {
        // One for a base class that has a table is not repeated in its subclasses' tables.
        let target = base.arguments().first().and_then(Type::declared);
        let is_root = builder.host.parts[id].kind == Kind::Class(Inheritance::Root);
        let inherits = |target| is_root && index.derives_from(class, target);
        if target.is_some_and(|target| target == class || inherits(target)) {
            let object = builder
                .instantiate(index[*own].own_type())
                .unwrap_or_default();
            builder.call_named(&object, "Override", vec![mapping.clone()]);
        }
    }
}

impl<'i> Automapping<'i> {
    fn maps(
        &self,
        builder: &mut Builder<'i>,
        class: &TypeDef,
        is_overridden: bool,
    ) -> Option<bool> {
        let index = builder.index;
        let ty = Value::Type(class.own_type());
        let is_layer = class.modifiers.is_abstract
            && self.ask(builder, "AbstractClassIsLayerSupertype", ty.clone(), true) != Some(false);
        if self.bases.get(&class.id) == Some(&true) {
            return Some(true);
        }
        let members = public_members(index, class.id, false);
        let has_package_base = index.class_chain(class.id).any(|own| {
            (index[own].bases.first()).is_some_and(|base| {
                base.external_name()
                    .is_some_and(|name| name.contains("Entity"))
            })
        });
        let has_id = is_overridden
            || has_package_base
            || members
                .iter()
                .any(|(m, _)| self.is_id(builder, class.id, m) != Some(false));
        if is_layer
            || !has_id
            || !class.type_parameters.is_empty()
            || self.ask(builder, "IsComponent", ty.clone(), false) == Some(true)
        {
            return Some(false);
        }
        let mut verdicts = vec![self.ask(builder, "ShouldMap", ty.clone(), true)];
        for filter in &self.filters {
            verdicts.push(
                builder
                    .invoke(filter, vec![ty.clone()])
                    .unwrap_or_default()
                    .as_bool(),
            );
        }
        let is_refused = verdicts.contains(&Some(false));
        (is_refused || !verdicts.contains(&None)).then_some(!is_refused)
    }

    fn ask(
        &self,
        builder: &mut Builder<'i>,
        rule: &str,
        subject: Value<'i>,
        default: bool,
    ) -> Option<bool> {
        self.answer(builder, rule, subject)
            .map_or(Some(default), |answer| answer.as_bool())
    }

    /// What the application's own override of a rule gives for a type or a member.
    fn answer(
        &self,
        builder: &mut Builder<'i>,
        rule: &str,
        subject: Value<'i>,
    ) -> Option<Value<'i>> {
        let (index, rules) = (builder.index, self.rules.as_ref()?);
        let taken = if subject.as_type().is_some() {
            "Type"
        } else {
            "Member"
        };
        let mut methods = index
            .methods_named(&builder.type_of(rules), rule)
            .into_iter();
        let (method, _) = methods.find(|(id, _)| {
            index[*id]
                .parameters
                .iter()
                .all(|p| p.ty.external_name() == Some(taken))
        })?;
        Some(
            builder
                .call_method(method, rules, vec![subject])
                .unwrap_or_default(),
        )
    }

    fn is_id(&self, builder: &mut Builder<'i>, class: TypeId, member: &Member) -> Option<bool> {
        let reflected = reflected(builder.index, class, member);
        self.ask(
            builder,
            "IsId",
            reflected,
            member.name.eq_ignore_ascii_case("id"),
        )
    }

    fn discriminate(&self, builder: &mut Builder<'i>, id: PartId) {
        let ty = Value::Type(builder.index[builder.host.parts[id].class].own_type());
        if self.ask(builder, "IsDiscriminated", ty.clone(), false) == Some(true)
            && builder.host.child(id, Kind::Discriminator).is_none()
        {
            let column = self.answer(builder, "GetDiscriminatorColumn", ty);
            let part = implied(builder, id, Kind::Discriminator);
            set(
                builder,
                part,
                Layer::Stated,
                Key::Column,
                column.unwrap_or(Value::text("discriminator")),
            );
        }
    }
}

struct Members<'a, 'i> {
    automapping: &'a Automapping<'i>,
    mapped: &'a BTreeMap<TypeId, bool>,
}

impl<'i> Members<'_, 'i> {
    /// Adds those that no override has mapped, and that the parent's table does not have.
    fn add(&self, builder: &mut Builder<'i>, id: PartId, parent: Option<TypeId>, depth: usize) {
        let index = builder.index;
        let Some(class) = builder.host.parts[id].holder(index).filter(|_| depth > 0) else {
            return;
        };
        let parts = &builder.host.parts;
        let children = parts[id].children.iter();
        let stated = children.flat_map(|child| [child].into_iter().chain(&parts[*child].children));
        let stated = stated
            .map(|&part| &parts[part])
            .filter(|part| part.class == class);
        let stated: BTreeSet<_> = stated.map(|part| part.member.clone()).collect();
        for (member, ty) in public_members(index, class, false) {
            let reflected = reflected(builder.index, class, member);
            let is_inherited = parent.is_some_and(|parent| {
                index
                    .find_value(&index[parent].own_type(), &member.name)
                    .is_some()
            });
            if is_inherited
                || stated.contains(&*member.name)
                || self
                    .automapping
                    .ask(builder, "ShouldMap", reflected.clone(), true)
                    == Some(false)
            {
                continue;
            }
            let is_top = depth == MAX_NESTING;
            let kind = self.kind(builder, class, member, &ty, is_top);
            let new = add(builder, id, kind, Some(member.name.to_string()));
            match kind {
                Kind::Component => {
                    let prefix =
                        self.automapping
                            .answer(builder, "GetComponentColumnPrefix", reflected);
                    set(
                        builder,
                        new,
                        Layer::Stated,
                        Key::Prefix,
                        prefix.unwrap_or(Value::text(&*member.name)),
                    );
                    if !fill_component(builder, new) {
                        self.add(builder, new, None, depth - 1);
                    }
                }
                Kind::Collection if is_many_to_many(builder, class, &ty) => {
                    _ = implied(builder, new, Kind::Link)
                }
                _ => {}
            }
        }
    }

    fn kind(
        &self,
        builder: &mut Builder<'i>,
        class: TypeId,
        member: &Member,
        ty: &Type,
        is_top: bool,
    ) -> Kind {
        let index = builder.index;
        let is_entity = |ty: &Type| {
            ty.declared()
                .is_some_and(|id| self.mapped.contains_key(&id))
        };
        let is_version = ["version", "timestamp"].contains(&&*member.name.to_lowercase())
            && !index.is_enum(ty)
            && *ty != Type::STRING;
        if is_scalar(index, ty) {
            return match () {
                () if is_top && self.automapping.is_id(builder, class, member) == Some(true) => {
                    Kind::Id
                }
                () if is_top && is_version => Kind::Version,
                () => Kind::Property,
            };
        }
        let is_component = class_of(index, ty).is_some()
            && self
                .automapping
                .ask(builder, "IsComponent", Value::Type(ty.clone()), false)
                == Some(true);
        match index.element_type(ty) {
            _ if is_component => Kind::Component,
            _ if is_entity(ty) => Kind::Reference,
            Some(element) if is_entity(&element) => Kind::Collection,
            _ => Kind::Unread,
        }
    }
}

/// Whether the collection's elements have a collection of its class.
fn is_many_to_many(builder: &Builder<'_>, class: TypeId, collection: &Type) -> bool {
    let index = builder.index;
    let element = |ty: &Type| index.element_type(ty)?.declared();
    let other = element(collection).filter(|other| *other != class);
    other.is_some_and(|other| {
        public_members(index, other, false)
            .iter()
            .any(|(_, ty)| element(ty) == Some(class))
    })
}
