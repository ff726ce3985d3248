//! Finds the contexts, and tells EF Core's from EF6's.

use super::naming::Naming;
use super::options::{Customizer, Options};
use crate::csharp::library::is_interface_name;
use crate::csharp::{Index, Member, Type, TypeDef, TypeId, TypeKind};

const CONFIGURING_METHODS: [&str; 2] = ["OnModelCreating", "ConfigureConventions"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Core,
    Six,
}

pub struct Context {
    pub class: TypeId,
    /// That class, or the nearest base that adds to the model.
    pub configured_in: TypeId,
    /// The package's class that it derives from.
    pub base: Type,
    pub version: Version,
    /// The rewritings that conventional names may undergo.
    pub namings: Vec<Naming>,
    pub customizer: Option<Customizer>,
}

/// The contexts that may be configured for SQL Server.
pub fn find(index: &Index) -> Vec<Context> {
    let Some((mut contexts, options)) = find_all(index) else {
        return Vec::new();
    };
    contexts.retain(|context| {
        let mut family = index
            .derived_types(context.configured_in)
            .into_iter()
            .chain([context.configured_in]);
        family.any(|class| !options.is_for_another_provider(class))
    });
    contexts
}

/// One context for each model, whatever its provider.
pub fn find_all(index: &Index) -> Option<(Vec<Context>, Options<'_>)> {
    let all: Vec<(&TypeDef, Type)> = index
        .types()
        .filter_map(|class| Some((class, package_base(index, class)?)))
        .collect();
    if all.is_empty() {
        return None;
    }
    let options = Options::read(index, &all.iter().map(|c| c.0.id).collect::<Vec<_>>());
    let ours = |class: TypeId| !options.is_for_another_provider(class);
    // A derived context includes its base's model, and may correct it.
    let is_extended = |class: TypeId| {
        let mut derived = index.derived_types(class).into_iter();
        derived.any(|derived| adds_to_model(index, derived) && ours(derived))
    };
    let contexts = all.into_iter().filter(|(class, _)| {
        let is_own = |base: TypeId| !index.is_in_package(index[base].scope());
        let is_distinct =
            adds_to_model(index, class.id) || !index.base_class(class.id).is_some_and(is_own);
        is_distinct && !is_extended(class.id)
    });
    let contexts = contexts.map(|(declared, base)| {
        let class = concrete_class(index, &options, declared.id).unwrap_or(declared.id);
        Context {
            class,
            configured_in: declared.id,
            base: package_base(index, &index[class]).unwrap_or(base),
            version: version(index, class),
            namings: options.namings(class),
            customizer: options.customizer(class),
        }
    });
    Some((contexts.collect(), options))
}

/// Of a context and the classes that derive from it only to choose a provider, SQL Server's.
fn concrete_class(index: &Index, options: &Options, context: TypeId) -> Option<TypeId> {
    let family = [context].into_iter().chain(index.derived_types(context));
    let concrete = family.filter(|class| {
        let mut below = index
            .class_chain(*class)
            .take_while(|class| *class != context);
        !below.any(|class| adds_to_model(index, class))
            && !index[*class].modifiers.is_abstract
            && index[*class].type_parameters.is_empty()
    });
    concrete.min_by_key(|class| {
        let name = index[*class].name.to_lowercase();
        let is_named_for_it = name.contains("sqlserver") || name.contains("mssql");
        (
            options.only_other_provider(*class).is_some(),
            !is_named_for_it,
        )
    })
}

/// `DbContext`, or a package's subclass of it such as `IdentityDbContext<TUser>`.
fn package_base(index: &Index, class: &TypeDef) -> Option<Type> {
    if class.kind != TypeKind::Class || class.bases.is_empty() {
        return None;
    }
    let root = &index[index.class_chain(class.id).last()?];
    let name = root.bases.first()?.external_name()?;
    let mut members = index.members_of(root.id);
    let acts_as_context = name.ends_with("Context") && adds_to_model(index, root.id);
    let is_context = name.ends_with("DbContext")
        || acts_as_context
        || members.any(|member| member.name == "OnModelCreating" && member.modifiers.is_override);
    let base = || index.external_ancestor(&class.own_type(), name);
    (is_context && !is_interface_name(name)).then(base)?
}

fn adds_to_model(index: &Index, class: TypeId) -> bool {
    let configures = |member: &Member| CONFIGURING_METHODS.contains(&member.name.as_str());
    let mut members = index.members_of(class);
    members.any(|member| configures(member) || set_element(&member.ty).is_some())
}

/// The `T` of `DbSet<T>`.
pub fn set_element(ty: &Type) -> Option<&Type> {
    let ty = ty.without_nullable();
    let is_set = matches!(ty.external_name()?, "DbSet" | "IDbSet");
    ty.arguments().first().filter(|_| is_set)
}

fn version(index: &Index, class: TypeId) -> Version {
    let is_six = index.class_chain(class).any(|class| {
        let mut sites = index[class].sites.iter();
        let imports = sites.any(|site| {
            let has = |namespace| index.imports(site.scope, namespace);
            (has("System.Data.Entity") || has("Microsoft.AspNet.Identity.EntityFramework"))
                && !has("Microsoft.EntityFrameworkCore")
        });
        let mut parameters = index.members_of(class).flat_map(|m| &m.parameters);
        let mut bases = index[class].bases.iter().filter_map(qualifier);
        imports
            || parameters.any(|p| p.ty.external_name() == Some("DbModelBuilder"))
            || bases.any(|qualifier| qualifier == "Entity")
    });
    if is_six { Version::Six } else { Version::Core }
}

/// The `Entity` of `System.Data.Entity.DbContext`.
fn qualifier(ty: &Type) -> Option<&str> {
    match ty {
        Type::External(name) => Some(&name.segments.iter().rev().nth(1)?.name),
        _ => None,
    }
}
