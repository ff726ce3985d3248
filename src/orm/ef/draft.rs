//! What a context's configuration has said, before the conventions fill in the rest.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::DraftId;
use super::context::Context;
use super::conversion::{Conversion, Conversions};
use super::facets::Facets;
use super::naming::Name;
use super::relationship::Relationship;
use crate::csharp::eval::{Item, Value};
use crate::csharp::{Attribute, Index, Member, MemberId, MemberKind, Type, TypeId};
use crate::model::Location;
use crate::orm::{QueryFilter, TableName};

/// A generic class can refer to ever larger instances of itself.
const MAX_GENERIC_NESTING: usize = 3;

/// The built-in class that stands in where an entity has none.
const PROPERTY_BAG: &str = "PropertyBag";

/// The name of a discriminator that the configuration does not name.
pub const DEFAULT_DISCRIMINATOR: &str = "Discriminator";

pub struct Draft<'i> {
    pub index: &'i Index,
    pub context: Context,
    pub types: Vec<TypeDraft<'i>>,
    /// The types that are not owned.
    entities: FxHashMap<Type, DraftId>,
    pub relationships: Vec<Relationship>,
    pub default_schema: Option<String>,
    pub ignored_classes: Vec<TypeId>,
    /// Owned or complex wherever they are used.
    pub owned_classes: Vec<TypeId>,
    /// Those of them that are complex.
    pub complex_classes: Vec<TypeId>,
    /// Rules for every property of a type.
    pub bulk: Vec<(Type, PropertyDraft<'i>)>,
    /// Conversions that were set on a property that could not be identified.
    pub strays: Vec<Conversion<'i>>,
    /// Whether tables are named for their `DbSet` (Core) or in the plural (EF6).
    pub conventional_tables: bool,
    pub uses_sequences: bool,
    /// Where a loop over the model calls `SetTableName`, and `SetColumnName`. In the application it
    /// also renames link tables and shadow columns, which are added here only after it has run.
    pub renaming_loops: [Option<Location>; 2],
    /// Why the tables may differ from those that are read, each with the type that it concerns.
    pub doubts: BTreeMap<(String, Option<DraftId>), Location>,
}

#[derive(Default)]
pub struct TypeDraft<'i> {
    pub ty: Type,
    /// The entity's name, where it is not its class's.
    pub shared_name: Option<String>,
    pub owner: Option<Ownership>,
    /// In a `DbSet`, or named in the configuration.
    pub named: bool,
    /// Named only by a scan that may not have picked it, and so no base for other entities.
    pub presumed: bool,
    /// In the model, as of the last discovery.
    pub live: bool,
    pub sets: Vec<String>,
    pub table: Name,
    pub schema: Option<String>,
    pub view: Option<TableName>,
    /// Mapped to a query, a function or nothing.
    pub tableless: bool,
    pub json: bool,
    pub json_column: Option<String>,
    /// Its key inside a document, if one is stated: `None` where that could not be evaluated.
    pub json_name: Option<Option<String>>,
    /// Excluded from migrations.
    pub is_borrowed: bool,
    /// The properties that bound a temporal table's rows.
    pub period: Option<[String; 2]>,
    pub checks: Vec<String>,
    pub indexes: Vec<IndexDraft>,
    /// Properties, each with the name that its column has in this type's table alone.
    pub renamed: Vec<(String, String)>,
    pub required_navigations: Vec<(String, bool)>,
    pub keyless: bool,
    pub strategy: Option<Strategy>,
    /// Cut off from its base class by `HasBaseType(null)`.
    pub is_root: bool,
    pub key: Vec<String>,
    pub properties: Vec<PropertyDraft<'i>>,
    pub ignored: Vec<String>,
    pub comment: Option<String>,
    pub discriminator: Option<String>,
    pub discriminator_is_open: bool,
    /// This class's value, and the constant that gave it.
    pub discriminator_value: Option<(Value<'i>, Option<MemberId>)>,
    /// Each with its name, which is empty for the one that has none.
    pub filters: Vec<(String, QueryFilter<'i>)>,
    pub seeds: Vec<Item<'i>>,
}

#[derive(Clone, Default)]
pub struct IndexDraft {
    pub properties: Vec<String>,
    pub is_unique: bool,
    /// An alternate key.
    pub is_key: bool,
    pub is_filtered: Option<bool>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Ownership {
    pub owner: DraftId,
    pub navigation: String,
    pub many: bool,
}

/// What each table of a hierarchy is for: TPH, TPT or TPC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    Hierarchy,
    Type,
    ConcreteType,
}

#[derive(Clone, Default)]
pub struct PropertyDraft<'i> {
    pub name: String,
    /// From `Property<T>("name")`, for a property that the class lacks.
    pub ty: Type,
    pub column: Name,
    /// As in `TypeDraft`.
    pub json_name: Option<Option<String>>,
    pub facets: Facets<'i>,
    /// Set by a rule or under an unknown condition, so that they yield to attributes.
    pub weak_facets: Facets<'i>,
    /// The table that entity splitting moves it to.
    pub table: Option<TableName>,
    pub conversions: Conversions<'i>,
    /// For a collection, those of each element.
    pub element_conversions: Conversions<'i>,
    pub comment: Option<String>,
    pub location: Option<Location>,
}

impl<'i> Draft<'i> {
    pub fn new(index: &'i Index, context: Context) -> Self {
        Self {
            index,
            context,
            types: Vec::new(),
            entities: FxHashMap::default(),
            relationships: Vec::new(),
            default_schema: None,
            ignored_classes: Vec::new(),
            owned_classes: Vec::new(),
            complex_classes: Vec::new(),
            bulk: Vec::new(),
            strays: Vec::new(),
            conventional_tables: true,
            uses_sequences: false,
            renaming_loops: [None, None],
            doubts: BTreeMap::new(),
        }
    }

    pub fn find(&self, ty: &Type) -> Option<DraftId> {
        self.entities.get(ty).copied()
    }

    /// The draft of one of the source's classes, made if need be.
    pub fn entity(&mut self, ty: &Type) -> Option<DraftId> {
        let ty = ty.without_nullable();
        ty.declared()
            .filter(|class| ty.nesting() <= MAX_GENERIC_NESTING && !self.is_bag(*class))?;
        Some(self.find(ty).unwrap_or_else(|| {
            self.entities.insert(ty.clone(), self.types.len());
            self.add(ty, None)
        }))
    }

    /// The same, and puts it in the model.
    pub fn named_entity(&mut self, ty: &Type) -> Option<DraftId> {
        let id = self.entity(ty)?;
        self.types[id].named = true;
        self.types[id].presumed = false;
        Some(id)
    }

    /// The same for a class that is given as a `Type` or by name, as a scan gives it.
    pub fn scanned_entity(&mut self, ty: &Type, in_doubt: bool) -> Option<DraftId> {
        let id = self.entity(ty)?;
        let draft = &mut self.types[id];
        draft.presumed |= in_doubt && !draft.named && !draft.live;
        draft.named = true;
        Some(id)
    }

    /// The entity of this name, whose class others may share. Most have none of the source's.
    pub fn shared_entity(&mut self, ty: &Type, name: String) -> Option<DraftId> {
        let bag = self
            .index
            .types_named(PROPERTY_BAG)
            .iter()
            .find(|class| self.is_bag(**class))?;
        let ty = ty
            .declared()
            .map_or_else(|| self.index[*bag].own_type(), |_| ty.clone());
        let id = self
            .find_shared(&name)
            .unwrap_or_else(|| self.add(&ty, None));
        self.types[id].shared_name = Some(name);
        self.types[id].named = true;
        Some(id)
    }

    pub fn find_shared(&self, name: &str) -> Option<DraftId> {
        (self.types.iter()).position(|draft| draft.shared_name.as_deref() == Some(name))
    }

    fn is_bag(&self, class: TypeId) -> bool {
        self.index[class].name == PROPERTY_BAG
            && self.index.is_in_package(self.index[class].scope())
    }

    pub fn is_classless(&self, id: DraftId) -> bool {
        self.is_bag(self.class(id))
    }

    pub fn doubt(&mut self, subject: Option<DraftId>, location: Location, cause: String) {
        self.doubts.entry((cause, subject)).or_insert(location);
    }

    /// Notes an entity that has no draft, because the source lacks its class.
    pub fn doubt_unresolved(&mut self, ty: &Type, location: Location) {
        if let Some(name) = ty
            .without_nullable()
            .external_name()
            .filter(|name| *name != "Dictionary")
        {
            self.doubt(
                None,
                location,
                format!("the entity {name} is not in the source"),
            );
        }
    }

    pub fn find_owned(&self, owner: DraftId, navigation: &str) -> Option<DraftId> {
        let is_it = |o: &Ownership| o.owner == owner && o.navigation == navigation;
        let mut types = self.types.iter();
        types.position(|draft| draft.owner.as_ref().is_some_and(is_it))
    }

    pub fn owned(&mut self, ty: &Type, ownership: Ownership) -> Option<DraftId> {
        ty.declared()?;
        let found = self.find_owned(ownership.owner, &ownership.navigation);
        Some(found.unwrap_or_else(|| self.add(ty.without_nullable(), Some(ownership))))
    }

    fn add(&mut self, ty: &Type, owner: Option<Ownership>) -> DraftId {
        self.types.push(TypeDraft {
            ty: ty.clone(),
            owner,
            ..TypeDraft::default()
        });
        self.types.len() - 1
    }

    pub fn class(&self, id: DraftId) -> TypeId {
        let class = self.types[id].ty.declared();
        class.expect("only the source's types are drafted")
    }

    pub fn class_name(&self, id: DraftId) -> &'i str {
        &self.index[self.class(id)].name
    }

    pub fn entity_name(&self, id: DraftId) -> &str {
        (self.types[id].shared_name.as_deref()).unwrap_or(self.class_name(id))
    }

    pub fn member(&self, id: DraftId, name: &str) -> Option<(&'i Member, Type)> {
        let (member, ty) = self.index.find_value(&self.types[id].ty, name)?;
        Some((&self.index[member], ty))
    }

    /// What `ConfigureConventions` says of a type: its own rule first, then its bases'. A rule for
    /// `T` reaches `T?`, and not the reverse.
    pub fn bulk_rules(&self, declared: &Type) -> PropertyDraft<'i> {
        let ty = declared.without_nullable();
        let covers = |rule: &Type| {
            let is_definition = rule.declared().is_some() && rule.declared() == ty.declared();
            is_definition || self.index.is_assignable(rule, ty) == Some(true)
        };
        let of = |ty| self.bulk.iter().filter(move |(rule, _)| rule == ty);
        let exact = of(declared).chain(of(ty));
        let general = (self.bulk.iter())
            .filter(|(rule, _)| !matches!(rule, Type::Nullable(_)) && rule != ty && covers(rule));
        let mut merged = PropertyDraft::default();
        exact
            .chain(general)
            .for_each(|(_, rules)| merged.fill_from(rules));
        merged
    }

    /// The attribute on the member, or on one that it overrides.
    pub fn attribute(&self, member: &'i Member, name: &str) -> Option<&'i Attribute> {
        let index = self.index;
        let inherited = || {
            let mut overridden = index.overridden(member.id).into_iter();
            overridden.find_map(|base| index[base].attribute(name))
        };
        // A record's parameter declares no property if the record inherits one of that name.
        let of_base_record = || {
            let bases = index.class_chain(member.owner).skip(1);
            let mut members = bases.flat_map(|base| index.members_of(base));
            members.find_map(|base| base.attribute(name).filter(|_| base.name == member.name))
        };
        let own = member.attribute(name);
        own.or_else(|| match member.kind {
            MemberKind::Positional(_) => of_base_record(),
            _ => member.modifiers.is_override.then(inherited)?,
        })
    }
}

impl<'i> TypeDraft<'i> {
    pub fn ignores(&self, member: &str) -> bool {
        self.ignored.iter().any(|name| name == member)
    }

    pub fn find_property(&self, name: &str) -> Option<&PropertyDraft<'i>> {
        self.properties.iter().find(|p| p.name == name)
    }

    pub fn property(&mut self, name: &str) -> &mut PropertyDraft<'i> {
        let position = self.properties.iter().position(|p| p.name == name);
        let position = position.unwrap_or_else(|| {
            self.properties.push(PropertyDraft {
                name: name.to_owned(),
                ..PropertyDraft::default()
            });
            self.properties.len() - 1
        });
        &mut self.properties[position]
    }
}

impl PropertyDraft<'_> {
    /// Takes from the other draft what this one leaves open.
    pub fn fill_from(&mut self, other: &Self) {
        if self.ty == Type::Unknown {
            self.ty = other.ty.clone();
        }
        if !self.column.is_set() {
            self.column = other.column.clone();
        }
        self.conversions.fill_from(&other.conversions);
        self.element_conversions
            .fill_from(&other.element_conversions);
        self.facets.fill_from(&other.facets);
        self.weak_facets.fill_from(&other.weak_facets);
        self.json_name = self.json_name.take().or(other.json_name.clone());
        self.table = self.table.take().or(other.table.clone());
        self.comment = self.comment.take().or(other.comment.clone());
        self.location = self.location.take().or(other.location.clone());
    }
}
