//! Stands in for Entity Framework while a context's own configuration code is run.
//!
//! A builder and the metadata that it builds are one handle. A call that does not matter here
//! returns its target, so that a chain goes on.

mod configurations;
mod conversions;
mod discriminator;
mod doubts;
mod entity;
mod facets;
mod indexes;
mod metadata;
mod model;
mod property;
mod relationship;
mod rules;
mod selectors;
mod table;
mod trees;

use rustc_hash::FxHashMap;

use super::DraftId;
use super::context::{Context, set_element};
use super::conversion::{Conversion, Method};
use super::draft::Draft;
use super::naming::Force;
use super::options::Customizer;
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{Constant, Index, Type, TypeId};
use crate::model::{Location, Warning, WarningId};
use selectors::{selected_name, selected_names, selected_path};

/// For evaluating the converters and seeds afterwards.
const CONVERSION_STEPS: usize = 5_000_000;

pub type Builder<'i> = Evaluator<'i, Library<'i>>;

pub struct Library<'i> {
    pub draft: Draft<'i>,
    handles: Vec<Handle>,
    positions: FxHashMap<Handle, usize>,
    /// The configuration classes that have been applied.
    applied: Vec<TypeId>,
    /// The application's own conventions, which run last.
    conventions: Vec<Value<'i>>,
    /// The properties named so far inside `SplitToTable` or EF6's `Map`.
    fragment: Vec<String>,
    rules: Vec<rules::Rule<'i>>,
    /// Whether the code now running is such a rule's, or a convention's.
    yields: bool,
    /// The context, while its `OnModelCreating` waits for a customizer to call it.
    waiting: Option<Value<'i>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Handle {
    Model,
    Conventions,
    /// EF6's `Configurations`.
    Configurations,
    /// EF6's `Types()` or `Properties()`, by position in `Library::rules`.
    Rule(usize),
    /// The rules for every property of a type, by position in `Draft::bulk`.
    Bulk(usize),
    Type(DraftId),
    /// The builder inside `ToTable`, and one of its columns.
    Table(DraftId),
    Column(DraftId, String),
    Index(DraftId, usize),
    Navigation(DraftId, String),
    /// The builder inside `SplitToTable` or EF6's `Map`.
    Fragment(DraftId),
    /// With the type whose value is set by a `HasValue` that names none.
    Discriminator(DraftId),
    Property(DraftId, String),
    /// The elements of a collection property.
    Element(DraftId, String),
    Relationship(usize),
    /// In a hand-built expression tree: the entity, one of its members, and a test of that.
    Row,
    RowMember(String),
    RowTest(String, Constant),
    /// Something whose configuration changes no table, column or stored value.
    Inert,
}

/// Runs all of the context's configuration, in at most this many steps.
pub fn configure<'i>(index: &'i Index, context: Context, steps: usize) -> Builder<'i> {
    let class = &index[context.class];
    let (ty, customizer) = (class.own_type(), context.customizer);
    let library = Library {
        draft: Draft::new(index, context),
        handles: Vec::new(),
        positions: FxHashMap::default(),
        applied: Vec::new(),
        conventions: Vec::new(),
        fragment: Vec::new(),
        rules: Vec::new(),
        yields: false,
        waiting: None,
    };
    let mut builder = Evaluator::new(index, library, steps);
    add_sets(&mut builder.host.draft, &ty);
    let (this, model) = (builder.some_instance(ty), builder.host.value(Handle::Model));
    builder.call_named(&this, "ConfigureConventions", vec![model.clone()]);
    builder.host.waiting = Some(this.clone());
    if !customizer.is_some_and(|customizer| customizer.is_certain) {
        create_model(&mut builder);
    }
    if let Some(Customizer { class, is_certain }) = customizer {
        let customizer = builder.some_instance(index[class].own_type());
        let run = |b: &mut Builder<'i>| {
            b.call_named(&customizer, "Customize", vec![model.clone(), this.clone()])
        };
        let ran = if is_certain {
            run(&mut builder)
        } else {
            builder.doubtfully(run)
        };
        if ran.is_none() {
            create_model(&mut builder);
        }
    }
    configurations::apply_attributed(&mut builder);
    builder.host.yields = true;
    rules::apply_all(&mut builder);
    // A convention yields to explicit configuration, so what it sets is only possible.
    for convention in std::mem::take(&mut builder.host.conventions) {
        let arguments = vec![model.clone(), Value::Unknown];
        builder.doubtfully(|b| b.call_named(&convention, "ProcessModelFinalizing", arguments));
    }
    if let Some(limit) = builder.limit_passed(steps) {
        index.warn(Warning::at(
            WarningId::Limit,
            index.location(class.sites[0]),
            format!(
                "this context's configuration passed the limit of {limit}, \
                 so the rest of it is unknown; give the missing meanings in notes"
            ),
        ));
        let missed = Conversion::of_any_type(Method::Unknown);
        builder.host.draft.strays.push(missed);
        let cause = "the configuration was not run to its end".to_owned();
        builder
            .host
            .draft
            .doubt(None, index.location(class.sites[0]), cause);
    }
    builder.allow_steps(CONVERSION_STEPS);
    builder
}

/// Runs `OnModelCreating`, once.
fn create_model(builder: &mut Builder<'_>) {
    if let Some(context) = builder.host.waiting.take() {
        let model = builder.host.value(Handle::Model);
        builder.call_named(&context, "OnModelCreating", vec![model]);
    }
}

fn add_sets(draft: &mut Draft<'_>, context: &Type) {
    let index = draft.index;
    for (member, ty) in index.value_members(context) {
        let member = &index[member];
        let element =
            set_element(&ty).filter(|_| member.is_property() && !member.modifiers.is_static);
        if let Some(id) = element.and_then(|element| draft.named_entity(element)) {
            draft.types[id].sets.push(member.name.to_string());
        } else if let Some(element) = element {
            draft.doubt_unresolved(element, index.location(member.site));
        }
    }
    if draft.is_identity_context() {
        for argument in draft.context.base.clone().arguments() {
            draft.named_entity(argument);
        }
    }
}

impl<'i> Library<'i> {
    fn value(&mut self, handle: Handle) -> Value<'i> {
        let position = self.positions.entry(handle).or_insert_with_key(|handle| {
            self.handles.push(handle.clone());
            self.handles.len() - 1
        });
        Value::Handle(*position)
    }

    /// The builder of an entity. That of a package's class is inert.
    fn entity(&mut self, ty: Option<&Type>) -> Value<'i> {
        match ty.filter(|ty| !matches!(ty, Type::Unknown | Type::Parameter(_))) {
            Some(ty) => {
                let id = self.draft.named_entity(ty);
                self.value(id.map_or(Handle::Inert, Handle::Type))
            }
            None => Value::Unknown,
        }
    }

    /// What a call is made on. An EF6 configuration or convention class is its own builder.
    fn target(&mut self, value: &Value<'i>) -> Option<Handle> {
        let index = self.draft.index;
        match value {
            Value::Handle(position) => Some(self.handles[*position].clone()),
            Value::Object(object) if object.ty.declared().is_some() => {
                let base = |name| index.external_ancestor(&object.ty, name);
                if base("Convention").is_some() {
                    return Some(Handle::Model);
                }
                let complex = base("ComplexTypeConfiguration");
                let configured = base("EntityTypeConfiguration").or(complex.clone())?;
                let id = self.draft.named_entity(configured.arguments().first()?)?;
                if complex.is_some() {
                    self.draft.owned_classes.push(self.draft.class(id));
                }
                Some(Handle::Type(id))
            }
            _ => None,
        }
    }
}

impl<'i> Host<'i> for Library<'i> {
    fn call(builder: &mut Builder<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let handle = builder.host.target(&call.target);
        doubts::note(builder, handle.as_ref(), call);
        let Some(handle) = handle else {
            return trees::call(builder, call).or_else(|| model::unattached_call(builder, call));
        };
        let known = match &handle {
            Handle::Model => model::call(builder, call),
            Handle::Conventions => model::conventions_call(builder, call),
            Handle::Configurations => configurations::call(builder, call),
            Handle::Rule(position) => rules::call(builder, *position, call),
            Handle::Table(id) => table::call(builder, *id, call),
            Handle::Column(id, name) => table::column_call(builder, *id, name, call),
            Handle::Index(id, position) => indexes::call(builder, *id, *position, call),
            Handle::Navigation(id, name) => entity::navigation_call(builder, *id, name, call),
            Handle::Type(id) => entity::call(builder, *id, call)
                .or_else(|| relationship::start(builder, *id, call))
                .or_else(|| metadata::type_call(builder, *id, call))
                .or_else(|| doubts::note_entity_method(builder, *id, call)),
            Handle::Fragment(id) => entity::fragment_call(builder, *id, call),
            Handle::Discriminator(id) => discriminator::call(builder, *id, call),
            Handle::Bulk(_) | Handle::Property(..) | Handle::Element(..) => {
                property::call(builder, &handle, call)
            }
            Handle::Relationship(position) => relationship::call(builder, *position, call),
            Handle::Row | Handle::RowMember(_) | Handle::RowTest(..) => Some(Value::Unknown),
            Handle::Inert => None,
        };
        let is_question = call.name.starts_with("Get") || call.name.starts_with("Find");
        let is_the_sources = || {
            !builder
                .index
                .extension_methods(call.name, call.scope)
                .is_empty()
        };
        known.or_else(|| (!is_question && !is_the_sources()).then(|| call.target.clone()))
    }

    fn property(builder: &mut Builder<'i>, position: usize, name: &str) -> Value<'i> {
        let handle = builder.host.handles[position].clone();
        match (name, handle) {
            ("Model" | "Metadata" | "Builder", Handle::Model) | ("Metadata" | "Builder", _) => {
                Value::Handle(position)
            }
            ("Conventions", Handle::Model) => builder.host.value(Handle::Conventions),
            ("Configurations", Handle::Model) => builder.host.value(Handle::Configurations),
            (_, handle) => metadata::property(builder, handle, name).unwrap_or_default(),
        }
    }

    fn constant(name: &str) -> Option<Value<'i>> {
        let is_provider = name == "Database.ProviderName";
        is_provider.then(|| Value::text("Microsoft.EntityFrameworkCore.SqlServer"))
    }

    fn type_of(&self, position: usize) -> Type {
        let draft = &self.draft;
        match &self.handles[position] {
            Handle::Type(id) => match &draft.types[*id].owner {
                None => Type::named("EntityTypeBuilder", vec![draft.types[*id].ty.clone()]),
                Some(ownership) => {
                    let types = [ownership.owner, *id].map(|id| draft.types[id].ty.clone());
                    Type::named("OwnedNavigationBuilder", types.into())
                }
            },
            Handle::Property(id, name) => {
                Type::named("PropertyBuilder", vec![draft.property_type(*id, name)])
            }
            _ => Type::named("Builder", Vec::new()),
        }
    }
}

/// Runs the call's configuring functions on a builder. With any, the call returns its own
/// target, and with none that builder.
fn configure_or_return<'i>(
    builder: &mut Builder<'i>,
    call: &PackageCall<'i>,
    skip: usize,
    inner: Value<'i>,
) -> Value<'i> {
    let mut result = inner.clone();
    for argument in call.arguments.iter().skip(skip) {
        if matches!(argument, Value::Function(_)) {
            let _ = builder.invoke(argument, vec![inner.clone()]);
            result = call.target.clone();
        }
    }
    result
}

fn location(builder: &Builder<'_>, call: &PackageCall<'_>) -> Location {
    builder.index.location_at(call.scope, call.line)
}

fn force(builder: &Builder<'_>, call: &PackageCall<'_>) -> Force {
    match () {
        () if builder.host.yields => Force::Yielding,
        // A loop over the model mostly tests whether a name was stated before it sets one.
        () if builder.in_doubt() && call.name.starts_with("Set") => Force::Yielding,
        () if builder.in_doubt() => Force::Possible,
        () => Force::Certain,
    }
}
