//! Stands in for Fluent NHibernate and for mapping by code while the application's code is run.
//!
//! Its configuration runs first, then its mapping classes, its automapping, and its conventions.

mod automapping;
mod by_code;
mod class_maps;
mod collections;
mod configuration;
mod conventions;
mod fluent;
mod inspection;
mod map_classes;
mod part;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use super::class_map::{ClassMap, Inheritance};
use crate::csharp::eval::{Evaluator, Host, PackageCall, Region, Value};
use crate::csharp::{Index, MemberId, TypeId};
use crate::model::Location;
use crate::orm::shared::running::{Reachable, chained, construct, run_users, users, within_limits};
use configuration::Configuration;
use map_classes::MapClasses;
use part::{Key, Kind, Layer, Part, PartId, Style};

type Builder<'i> = Evaluator<'i, Library<'i>>;

#[derive(Default)]
struct Library<'i> {
    parts: Vec<Part<'i>>,
    handles: Vec<Handle>,
    map_classes: MapClasses,
    /// The mapping classes that are being constructed, each with the part that it fills.
    building: Vec<(TypeId, PartId)>,
    configuration: Configuration<'i>,
    /// What each acceptance criteria object has found so far.
    verdicts: Vec<Option<bool>>,
    /// Whether the running convention looks for a wrapper such as `GenericEnumMapper<T>`. Which one
    /// an enum has varies by version.
    sees_enum_wrappers: bool,
    /// The likeliest plural that a package's pluraliser gave, with all that it may have given.
    plurals: BTreeMap<String, Vec<String>>,
    reached: BTreeSet<MemberId>,
}

#[derive(Clone, Copy)]
enum Handle {
    Part(PartId, Layer),
    /// After `.Not`.
    Negated(PartId, Layer),
    /// A property such as `.Cascade`, whose next call returns to the part.
    Aside(PartId, Layer),
    /// A collection's `.KeyColumns` or the like, with the part that has the column.
    Columns(PartId, PartId),
    /// `.GeneratedBy`
    Generator(PartId, Layer),
    /// `.SchemaAction`
    SchemaAction(PartId, Layer),
    /// The part's member, as Fluent NHibernate's `Member` or NHibernate's `PropertyPath`.
    Member(PartId),
    /// Acceptance criteria for a part, by position in `verdicts`.
    Criteria(PartId, usize),
    /// Any step of `Fluently.Configure()` or `AutoMap`, with its position among the automappings.
    Configuration(Region, Option<usize>),
    /// The `.Conventions` of such a step.
    Conventions(Region, Option<usize>),
    /// By position among those made by `ConventionBuilder` and its shortcuts.
    Convention(usize),
    /// Something whose configuration changes no table, column or stored value.
    Inert,
}

pub fn read(index: &Index) -> Vec<ClassMap> {
    let map_classes = MapClasses::find(index);
    let entities = map_classes.entities.clone();
    let library = Library {
        map_classes,
        ..Library::default()
    };
    let mut builder = Evaluator::new(index, library, 0);
    let mut configuring = users(index, &configuration::WORDS, &configuration::NAMESPACES);
    configuring.extend(by_code::mapper_users(index));
    run_users(&mut builder, &configuring);
    for map in entities {
        let site = index[map.map].sites[0];
        let id =
            builder
                .host
                .add_class(map.class, map.inheritance, map.style, index.location(site));
        if map.inheritance == Inheritance::AsRootSays {
            // Fluent NHibernate's default is the short name; NHibernate's own is the full name.
            let name = Value::text(&index[map.class].name);
            set(
                &mut builder,
                id,
                Layer::Convention,
                Key::DiscriminatorValue,
                name,
            );
        }
        within_limits(&mut builder, site, |builder| fill(builder, map.map, id));
    }
    automapping::run(&mut builder);
    conventions::apply(&mut builder);
    by_code::raise_events(&mut builder);
    class_maps::finish(index, &builder.host)
}

/// Runs a mapping class's constructor, whose calls on `this` are made on the part.
fn fill(builder: &mut Builder<'_>, map: TypeId, id: PartId) {
    if builder.host.building.iter().all(|(other, _)| *other != map) {
        builder.host.building.push((map, id));
        construct(builder, map);
        builder.host.building.pop();
    }
}

impl<'i> Library<'i> {
    fn value(&mut self, handle: Handle) -> Value<'i> {
        self.handles.push(handle);
        Value::Handle(self.handles.len() - 1)
    }

    fn stated(&mut self, id: PartId) -> Value<'i> {
        self.value(Handle::Part(id, Layer::Stated))
    }

    fn add_class(
        &mut self,
        class: TypeId,
        inheritance: Inheritance,
        style: Style,
        location: Location,
    ) -> PartId {
        self.parts.push(Part {
            kind: Kind::Class(inheritance),
            style,
            class,
            member: String::new(),
            children: Vec::new(),
            region: Region::default(),
            is_certain: true,
            is_key: false,
            location,
            settings: BTreeMap::new(),
        });
        self.parts.len() - 1
    }

    fn child(&self, parent: PartId, kind: Kind) -> Option<PartId> {
        let mut children = self.parts[parent].children.iter().copied();
        children.rfind(|&child| self.parts[child].kind == kind)
    }

    fn handle(&self, value: &Value<'i>) -> Option<Handle> {
        match value {
            Value::Handle(position) => Some(self.handles[*position]),
            Value::Object(object) => {
                let mut maps = self.building.iter();
                let (_, id) = maps.rfind(|(map, _)| Some(*map) == object.ty.declared())?;
                Some(Handle::Part(*id, Layer::Stated))
            }
            _ => None,
        }
    }
}

/// Given no member, a part inside a collection, such as its key, takes the collection's member.
fn add(builder: &mut Builder<'_>, parent: PartId, kind: Kind, member: Option<String>) -> PartId {
    let (region, id) = (builder.region(), builder.host.parts.len());
    let parent = &mut builder.host.parts[parent];
    parent.children.push(id);
    let holder = parent.holder(builder.index);
    let inherited = || holder.map_or(parent.member.clone(), |_| String::new());
    let part = Part {
        kind,
        style: parent.style,
        class: holder.unwrap_or(parent.class),
        member: member.unwrap_or_else(inherited),
        children: Vec::new(),
        region,
        is_certain: region == parent.region,
        is_key: kind == Kind::Id || parent.kind == Kind::CompositeId,
        location: parent.location.clone(),
        settings: BTreeMap::new(),
    };
    builder.host.parts.push(part);
    id
}

/// The one part of this kind that its parent has whether or not the code names it.
fn implied(builder: &mut Builder<'_>, parent: PartId, kind: Kind) -> PartId {
    builder.host.child(parent, kind).unwrap_or_else(|| {
        let (id, region) = (
            add(builder, parent, kind, None),
            builder.host.parts[parent].region,
        );
        let part = &mut builder.host.parts[id];
        (part.region, part.is_certain) = (region, true);
        id
    })
}

fn set<'i>(builder: &mut Builder<'i>, id: PartId, layer: Layer, key: Key, value: Value<'i>) {
    let is_certain = match layer {
        Layer::Stated => builder.region() == builder.host.parts[id].region || !builder.in_doubt(),
        Layer::Convention => !builder.in_doubt(),
    };
    builder.host.parts[id].set(layer, key, value, is_certain);
}

/// Runs each of these that is a function on the value.
fn configure<'i>(builder: &mut Builder<'i>, functions: &[Value<'i>], value: &Value<'i>) {
    for function in functions {
        let _ = builder.invoke(function, vec![value.clone()]);
    }
}

impl<'i> Reachable<'i> for Library<'i> {
    fn reached(&mut self) -> &mut BTreeSet<MemberId> {
        &mut self.reached
    }
}

impl<'i> Host<'i> for Library<'i> {
    fn call(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let Some(handle) = builder.host.handle(&call.target) else {
            // In a mapping class, `SchemaAction.None()` starts from an inherited property.
            if let Some(&(_, id)) = builder
                .host
                .building
                .last()
                .filter(|_| call.target.is_symbol("SchemaAction"))
            {
                settings::modified_call(builder, Handle::SchemaAction(id, Layer::Stated), call);
            }
            let value =
                configuration::start(builder, call).or_else(|| by_code::mapper_call(builder, call));
            builder
                .host
                .reached
                .extend(value.as_ref().and(call.scope.member));
            return value.or_else(|| inspection::helper_call(builder, call));
        };
        builder.host.reached.extend(call.scope.member);
        let (known, next) = match handle {
            Handle::Part(id, layer) => (part_call(builder, id, layer, call), handle),
            Handle::Negated(id, layer)
            | Handle::Aside(id, layer)
            | Handle::Generator(id, layer)
            | Handle::SchemaAction(id, layer) => {
                settings::modified_call(builder, handle, call);
                (None, Handle::Part(id, layer))
            }
            Handle::Columns(collection, id) => {
                settings::call(builder, id, Layer::Stated, call);
                (None, Handle::Part(collection, Layer::Stated))
            }
            Handle::Member(id) => return inspection::member_call(builder, id, call),
            Handle::Criteria(id, at) => (conventions::criteria_call(builder, id, at, call), handle),
            Handle::Configuration(region, automapping) => (
                configuration::call(builder, region, automapping, call),
                handle,
            ),
            Handle::Conventions(region, automapping) => (
                configuration::conventions_call(builder, region, automapping, call),
                handle,
            ),
            Handle::Convention(_) | Handle::Inert => (None, handle),
        };
        known.or_else(|| chained(builder.index, call, builder.host.value(next)))
    }

    fn property(builder: &mut Builder<'i>, position: usize, name: &str) -> Value<'i> {
        let next = match (builder.host.handles[position], name) {
            (Handle::Part(id, layer), "Not") => Handle::Negated(id, layer),
            (Handle::Negated(id, layer), "Not") => Handle::Part(id, layer),
            (Handle::Part(id, layer), "GeneratedBy") => Handle::Generator(id, layer),
            (Handle::Part(id, layer), "SchemaAction") => Handle::SchemaAction(id, layer),
            (Handle::Part(id, Layer::Convention), _) => {
                return inspection::property(builder, id, name);
            }
            (Handle::Part(id, layer), _) => {
                fluent::property(builder, id, name).unwrap_or(Handle::Aside(id, layer))
            }
            (Handle::Member(id), _) => return inspection::member_property(builder, id, name),
            (Handle::Configuration(region, automapping), "Conventions") => {
                Handle::Conventions(region, automapping)
            }
            (same, _) => same,
        };
        builder.host.value(next)
    }
}

fn part_call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    layer: Layer,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let structural = match (builder.host.parts[id].style, layer) {
        (Style::ByCode, _) => by_code::call(builder, id, layer, call),
        (_, Layer::Stated) => fluent::call(builder, id, call),
        (_, Layer::Convention) => None,
    };
    structural.or_else(|| settings::call(builder, id, layer, call))
}
