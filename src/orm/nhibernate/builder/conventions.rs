//! Runs Fluent NHibernate's conventions on each part that they accept.

use super::part::{Key, Kind, Layer, PartId, Style};
use super::{Builder, Handle, configure, implied, inspection, set};
use crate::csharp::eval::{PackageCall, Value, both};
use crate::csharp::{Index, Member, Operator, Type, TypeId};
use crate::model::simple_name;
use crate::orm::nhibernate::class_map::Inheritance;
use crate::orm::nhibernate::types;
use crate::orm::shared::running::{STEPS, derived_classes, is_from, selected, within_limits};

/// The shortcuts that change no name and no type.
const INERT: [&str; 9] = [
    "AutoImport",
    "Cache",
    "DefaultAccess",
    "DefaultCascade",
    "DefaultLazy",
    "DynamicInsert",
    "DynamicUpdate",
    "LazyLoad",
    "OptimisticLock",
];
/// The properties of `ConventionBuilder` that are not named as their role is.
const BUILDER_ROLES: [(&str, &str); 4] = [
    ("Id", "Identity"),
    ("Reference", "ManyToOne"),
    ("HasMany", "OneToManyCollection"),
    ("HasManyToMany", "ManyToManyCollection"),
];

/// A role is what the library calls a part: `Property` in `IPropertyInstance`.
#[derive(Clone)]
pub enum Convention<'i> {
    /// An instance of one of the source's classes.
    Object(Value<'i>),
    /// For a role: a function that fills in criteria, if any, and one that changes the part.
    Functions(String, Option<Value<'i>>, Value<'i>),
    /// For a role: a function that gives its table or column.
    Name(&'static str, Key, Value<'i>),
    /// `ForeignKey.EndsWith` with its suffix, or `ForeignKey.Format` with its function.
    ForeignKey(Value<'i>),
}

impl Convention<'_> {
    pub fn class(&self) -> Option<&Type> {
        match self {
            Self::Object(Value::Object(object)) => Some(&object.ty),
            _ => None,
        }
    }
}

pub fn classes(index: &Index) -> Vec<TypeId> {
    let found = derived_classes(index, |class, base| {
        base.external_name()
            .is_some_and(|name| name.ends_with("Convention"))
            && is_from(index, class, base, "FluentNHibernate.Conventions")
    });
    let mut classes: Vec<_> = found.into_iter().map(|(class, _)| class).collect();
    classes.retain(|&class| index[class].type_parameters.is_empty());
    classes.dedup();
    classes
}

/// A call of `ConventionBuilder` or of one of its shortcuts.
pub fn build<'i>(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
    let (Value::Symbol(target), first) = (&call.target, call.argument(0)) else {
        return None;
    };
    let last = simple_name(target);
    let convention = match (last, call.name) {
        (_, "Always" | "When") if target.contains("ConventionBuilder.") => {
            let renamed = BUILDER_ROLES.iter().find(|(name, _)| *name == last);
            let role = renamed.map_or(last, |(_, role)| role).to_owned();
            Convention::Functions(
                role,
                (call.name == "When").then_some(first),
                call.arguments.last()?.clone(),
            )
        }
        ("Table", "Is") => Convention::Name("Class", Key::Table, first),
        (_, "Is") if call.target.is_symbol("PrimaryKey.Name") => {
            Convention::Name("Identity", Key::Column, first)
        }
        ("ForeignKey", "EndsWith" | "Format") => Convention::ForeignKey(first),
        _ if INERT.contains(&last)
            && builder
                .index
                .imports(call.scope, "FluentNHibernate.Conventions.Helpers") =>
        {
            return Some(builder.host.value(Handle::Inert));
        }
        _ => return None,
    };
    let built = &mut builder.host.configuration.built;
    built.push((convention, std::ptr::from_ref(call.syntax).addr()));
    let handle = Handle::Convention(built.len() - 1);
    Some(builder.host.value(handle))
}

/// Where the registrations are not all in sight, each of the source's conventions may be among them.
pub fn apply(builder: &mut Builder<'_>) {
    let index = builder.index;
    let configuration = &builder.host.configuration;
    let mut conventions = configuration.registered.clone();
    if builder.host.parts.is_empty() {
        return;
    }
    if !configuration.is_seen || configuration.has_unknown_registration {
        for ty in classes(index).into_iter().map(|id| index[id].own_type()) {
            if conventions
                .iter()
                .all(|(other, _)| other.class() != Some(&ty))
            {
                builder.allow_steps(STEPS);
                let object = builder.instantiate(ty).unwrap_or_default();
                conventions.push((Convention::Object(object), false));
            }
        }
    }
    let wrappers = ["EnumStringType", "GenericEnumMapper"]
        .map(|word| index.mentioning(word))
        .concat();
    for id in 0..builder.host.parts.len() {
        for role in roles(builder, id) {
            for (convention, is_certain) in &conventions {
                let class = convention.class().and_then(Type::declared);
                builder.host.sees_enum_wrappers = wrappers.iter().any(|&user| {
                    class.is_none_or(|class| index.derives_from(class, index[user].owner))
                });
                let site = index[class.unwrap_or(builder.host.parts[id].class)].sites[0];
                within_limits(builder, site, |builder| {
                    match (accepts(builder, convention, id, role), is_certain) {
                        (Some(false), _) => {}
                        (Some(true), true) => change(builder, convention, id, role),
                        _ => builder.doubtfully(|builder| change(builder, convention, id, role)),
                    }
                });
            }
        }
    }
}

fn roles(builder: &Builder<'_>, id: PartId) -> &'static [&'static str] {
    let library = &builder.host;
    let part = &library.parts[id];
    match part.kind {
        _ if part.style == Style::ByCode => &[],
        Kind::Class(Inheritance::Root) => &["Class"],
        // It is one or the other, and a convention for the wrong one changes nothing.
        Kind::Class(_) => &["Subclass", "JoinedSubclass"],
        Kind::Id => &["Identity"],
        Kind::Version => &["Version"],
        Kind::Property if part.is_key => &["KeyProperty"],
        Kind::Property => &["Property"],
        Kind::Reference if part.is_key => &["KeyManyToOne"],
        Kind::Reference => &["ManyToOne"],
        Kind::Join => &["Join"],
        Kind::Collection if library.child(id, Kind::Link).is_some() => {
            &["Collection", "ManyToManyCollection"]
        }
        Kind::Collection => &["Collection", "OneToManyCollection"],
        _ => &[],
    }
}

/// The object's method of this name whose last parameter is, or is criteria for, this interface.
fn method<'i>(index: &'i Index, ty: &Type, name: &str, interface: &str) -> Option<&'i Member> {
    let mut methods = index
        .methods_named(ty, name)
        .into_iter()
        .map(|(id, _)| &index[id]);
    methods.find(|method| {
        let taken = method
            .parameters
            .last()
            .map(|p| p.ty.arguments().first().unwrap_or(&p.ty));
        !method.code.is_empty() && taken.and_then(Type::external_name) == Some(interface)
    })
}

fn accepts<'i>(
    builder: &mut Builder<'i>,
    convention: &Convention<'i>,
    id: PartId,
    role: &str,
) -> Option<bool> {
    let index = builder.index;
    match (convention, convention.class()) {
        (Convention::Object(object), Some(ty)) => {
            if let Some(accept) = method(index, ty, "Accept", &format!("I{role}Inspector")) {
                return verdict(builder, id, |b, criteria| {
                    _ = b.call_method(accept.id, object, vec![criteria])
                });
            }
            match role {
                "Property" => accepts_by_base_class(builder, ty, id),
                _ => Some(true),
            }
        }
        (Convention::Functions(own, ..), _) if own != role => Some(false),
        (Convention::Functions(_, Some(accept), _), _) => verdict(builder, id, |b, criteria| {
            _ = b.invoke(accept, vec![criteria])
        }),
        (Convention::Name(own, ..), _) => Some(*own == role),
        _ => Some(true),
    }
}

fn accepts_by_base_class(builder: &mut Builder<'_>, convention: &Type, id: PartId) -> Option<bool> {
    let index = builder.index;
    let argument = |name| {
        index
            .external_ancestor(convention, name)?
            .arguments()
            .first()
            .cloned()
    };
    let part = &builder.host.parts[id];
    let own = types::element(index, part.class, &part.member);
    if let Some(attribute) = argument("AttributePropertyConvention") {
        return Some(!inspection::attribute(builder, id, &attribute).is_null());
    }
    let Some(user_type) = argument("UserTypeConvention") else {
        return Some(true);
    };
    // The library tests the `GenericEnumMapper<T>` around an enum, which no user type returns.
    if index.is_enum(&own) {
        return Some(false);
    }
    let user_type = builder.instantiate(user_type).ok()?;
    let returned = builder.property(&user_type, "ReturnedType").ok()?;
    let own = own.without_nullable();
    index.is_assignable(returned.as_type()?, own).or(Some(
        returned.as_type()?.external_name() == own.external_name(),
    ))
}

fn verdict<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    fill: impl FnOnce(&mut Builder<'i>, Value<'i>),
) -> Option<bool> {
    let at = builder.host.verdicts.len();
    builder.host.verdicts.push(Some(true));
    let criteria = builder.host.value(Handle::Criteria(id, at));
    fill(builder, criteria);
    builder.host.verdicts[at]
}

pub fn criteria_call<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    at: usize,
    call: &PackageCall<'i>,
) -> Option<Value<'i>> {
    let holds = match (call.name, &call.arguments[..]) {
        ("Expect", [test]) => {
            let inspector = builder.host.value(Handle::Part(id, Layer::Convention));
            builder
                .invoke(test, vec![inspector])
                .unwrap_or_default()
                .as_bool()
        }
        ("Expect", [selector, test]) if test.is_symbol("Set") => {
            let key = selected(builder, selector).and_then(|name| inspection::key_of(&name));
            key.map(|key| builder.host.parts[id].states(key) != test.is_symbol("Not.Set"))
        }
        ("Any" | "Either", alternatives) => {
            let each = |other| {
                verdict(builder, id, |b, criteria| {
                    _ = b.invoke(other, vec![criteria])
                })
            };
            let verdicts: Vec<_> = alternatives.iter().map(each).collect();
            let any = verdicts.contains(&Some(true));
            (any || !verdicts.contains(&None)).then_some(any)
        }
        ("Expect" | "SameAs" | "OppositeOf", _) => None,
        _ => return None,
    };
    // A failed test under an unknown condition may never be made, so its verdict is unknown.
    let holds = holds.filter(|holds| *holds || !builder.in_doubt());
    let so_far = &mut builder.host.verdicts[at];
    *so_far = both(*so_far, holds);
    Some(call.target.clone())
}

fn change<'i>(builder: &mut Builder<'i>, convention: &Convention<'i>, id: PartId, role: &str) {
    let instance = builder.host.value(Handle::Part(id, Layer::Convention));
    match convention {
        Convention::Functions(_, _, apply) => {
            configure(builder, std::slice::from_ref(apply), &instance)
        }
        Convention::Name(_, key, name) => {
            let name = builder.invoke(name, vec![instance]).unwrap_or_default();
            set(builder, id, Layer::Convention, *key, name);
        }
        Convention::ForeignKey(rule) => {
            name_keys(builder, id, role, |builder, member, class| match rule {
                Value::Function(_) => builder
                    .invoke(rule, vec![member, class])
                    .unwrap_or_default(),
                _ => {
                    let named = if member.is_null() { class } else { member };
                    let name = builder.property(&named, "Name").unwrap_or_default();
                    builder.binary(&name, Operator::Add, rule)
                }
            })
        }
        Convention::Object(object) => change_by_object(builder, object, instance, id, role),
    }
}

fn change_by_object<'i>(
    builder: &mut Builder<'i>,
    object: &Value<'i>,
    instance: Value<'i>,
    id: PartId,
    role: &str,
) {
    let (index, ty) = (builder.index, builder.type_of(object));
    let base = |name| index.external_ancestor(&ty, name);
    let argument = |name| base(name)?.arguments().first().cloned();
    if let Some(apply) = method(index, &ty, "Apply", &format!("I{role}Instance")) {
        let attribute = argument("AttributePropertyConvention")
            .map(|wanted| inspection::attribute(builder, id, &wanted));
        let _ = builder.call_method(
            apply.id,
            object,
            attribute.into_iter().chain([instance]).collect(),
        );
    } else if let ("Property", Some(user_type)) = (role, argument("UserTypeConvention")) {
        set(
            builder,
            id,
            Layer::Convention,
            Key::Type,
            Value::of_type(user_type),
        );
    } else if role == "ManyToManyCollection" && base("ManyToManyTableNameConvention").is_some() {
        set(builder, id, Layer::Convention, Key::Table, Value::Unknown);
    } else if base("ForeignKeyConvention").is_some() {
        name_keys(builder, id, role, |builder, member, class| {
            let name = builder.call_named(object, "GetKeyName", vec![member, class]);
            name.and_then(Result::ok).unwrap_or_default()
        });
    }
}

/// `name` is given the member, or else null, and the class that the key refers to.
fn name_keys<'i>(
    builder: &mut Builder<'i>,
    id: PartId,
    role: &str,
    name: impl FnOnce(&mut Builder<'i>, Value<'i>, Value<'i>) -> Value<'i>,
) {
    let (column, member, class) = match role {
        "ManyToOne" => (id, builder.host.value(Handle::Member(id)), "Class"),
        "ManyToManyCollection" => (implied(builder, id, Kind::Link), Value::NULL, "ChildType"),
        "JoinedSubclass" => (implied(builder, id, Kind::Key), Value::NULL, "Extends"),
        "Collection" | "Join" => (implied(builder, id, Kind::Key), Value::NULL, "EntityType"),
        _ => return,
    };
    let class = inspection::property(builder, id, class);
    let name = name(builder, member, class);
    set(builder, column, Layer::Convention, Key::Column, name);
}
