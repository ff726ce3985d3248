//! Which classes are in the model, and which of their members are mapped.

use super::DraftId;
use super::context::Version;
use super::draft::{Draft, Ownership};
use crate::csharp::{Member, Primitive, Type, TypeId, TypeKind};

/// Owned types within owned types.
const MAX_OWNERSHIP_DEPTH: usize = 6;
/// Generic classes that refer to each other can make ever more types.
const MAX_TYPES: usize = 20_000;

/// The packages' types that are stored in one column.
const SCALARS: [&str; 13] = [
    "DateTime",
    "DateTimeOffset",
    "DateOnly",
    "TimeOnly",
    "TimeSpan",
    "Guid",
    "Uri",
    "HierarchyId",
    "DbGeography",
    "DbGeometry",
    "Geometry",
    "Point",
    "IPAddress",
];

pub struct Mapped<'i> {
    pub name: String,
    /// `None` for a shadow property.
    pub member: Option<&'i Member>,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Column,
    Navigation { to: DraftId, many: bool },
    Owned(DraftId),
}

impl<'i> Draft<'i> {
    /// The types that are named, and all that they lead to.
    pub fn discover(&mut self) -> Vec<DraftId> {
        let mut found = Vec::new();
        let mut pending: Vec<DraftId> = (0..self.types.len()).rev().collect();
        pending.retain(|id| self.types[*id].named);
        self.types.iter_mut().for_each(|draft| draft.live = false);
        while let Some(id) = pending.pop() {
            let class = self.class(id);
            let as_owned = self.types[id].owner.is_none() && self.is_owned_class(class);
            let ignored = self.is_ignored_class(class, self.types[id].named);
            if self.types[id].live || ignored || as_owned || found.len() >= MAX_TYPES {
                continue;
            }
            self.types[id].live = true;
            found.push(id);
            pending.extend(self.members(id).iter().filter_map(|m| match m.role {
                Role::Navigation { to: id, .. } | Role::Owned(id) => Some(id),
                Role::Column => None,
            }));
            pending.extend(self.implied_subclasses(id));
        }
        found.sort_unstable();
        found
    }

    /// EF6 takes in the derived classes of every assembly that has a named entity.
    fn implied_subclasses(&mut self, id: DraftId) -> Vec<DraftId> {
        if self.context.version == Version::Core || self.types[id].owner.is_some() {
            return Vec::new();
        }
        let (index, class) = (self.index, self.class(id));
        let project = |class: TypeId| index.project_id(index[class].scope());
        let is_own = |class: TypeId| !index.is_in_package(index[class].scope());
        let is_scanned = |derived: TypeId| {
            let named = (0..self.types.len()).filter(|id| self.types[*id].named);
            let mut classes = named.map(|id| self.class(id)).chain([class]);
            classes.any(|other| is_own(other) && project(other) == project(derived))
        };
        let mut derived = index.derived_types(class);
        derived.retain(|d| is_own(*d) && index[*d].type_parameters.is_empty() && is_scanned(*d));
        derived
            .into_iter()
            .filter_map(|d| self.entity(&index[d].own_type()))
            .collect()
    }

    fn is_ignored_class(&self, class: TypeId, named: bool) -> bool {
        let mut chain = self.index.class_chain(class);
        let marked = chain.any(|class| self.index[class].attribute("NotMapped").is_some());
        let is_ignored_by_attribute = marked && !named;
        self.ignored_classes.contains(&class) || is_ignored_by_attribute
    }

    fn is_owned_class(&self, class: TypeId) -> bool {
        let marked = |name| self.index[class].attribute(name).is_some();
        self.owned_classes.contains(&class) || marked("Owned") || marked("ComplexType")
    }

    /// A complex type has no identity, and an owned one has. EF6 has only the first kind.
    pub fn is_complex(&self, id: DraftId) -> bool {
        self.types[id].owner.as_ref().is_some_and(|ownership| {
            let class = self.class(id);
            self.context.version == Version::Six
                || self.complex_classes.contains(&class)
                || self.index[class].attribute("ComplexType").is_some()
                || self.is_complex(ownership.owner)
        })
    }

    /// Whether nothing but its type could keep the member out of the model.
    pub fn is_mapped_by_convention(&self, id: DraftId, member: &'i Member) -> bool {
        let is_ignored = |id: DraftId| self.types[id].ignores(&member.name);
        self.is_visible(member)
            && member.setter.is_some()
            && !self.lineage(id).into_iter().any(is_ignored)
    }

    fn is_visible(&self, member: &'i Member) -> bool {
        member.is_property()
            && !member.modifiers.is_static
            && member.getter.is_some_and(|get| get.is_public)
            && self.attribute(member, "NotMapped").is_none()
    }

    /// The mapped property of this name, in any case.
    pub fn column_property(&self, id: DraftId, name: &str) -> Option<String> {
        let mut configured = self
            .lineage(id)
            .into_iter()
            .flat_map(|id| &self.types[id].properties);
        let configured = configured.find(|own| own.name.eq_ignore_ascii_case(name));
        configured.map(|own| own.name.clone()).or_else(|| {
            let mut members = self.index.value_members(&self.types[id].ty).into_iter();
            let (member, _) =
                members.find(|(own, _)| self.index[*own].name.eq_ignore_ascii_case(name))?;
            // Its type may be any, since a foreign key takes the conversion of its key.
            let member = &self.index[member];
            self.is_mapped_by_convention(id, member)
                .then(|| member.name.to_string())
        })
    }

    /// The mapped members, inherited ones included.
    pub fn members(&mut self, id: DraftId) -> Vec<Mapped<'i>> {
        let index = self.index;
        let mut lineage = self.lineage(id);
        if self.types[id].owner.is_some() {
            lineage.extend(self.find(&self.types[id].ty));
        }
        let mut mapped = Vec::new();
        for (member, ty) in index.value_members(&self.types[id].ty) {
            let member = &index[member];
            let role = self.role(&lineage, member, &ty);
            mapped.extend(role.map(|role| Mapped {
                name: member.name.to_string(),
                member: Some(member),
                ty,
                role,
            }));
        }
        for property in lineage.iter().flat_map(|id| &self.types[*id].properties) {
            let is_new = !mapped.iter().any(|m| m.name == property.name);
            if is_new && self.member(id, &property.name).is_none() {
                mapped.push(Mapped {
                    name: property.name.clone(),
                    member: None,
                    ty: property.ty.clone(),
                    role: Role::Column,
                });
            }
        }
        mapped
    }

    fn role(&mut self, lineage: &[DraftId], member: &'i Member, ty: &Type) -> Option<Role> {
        let name = &member.name;
        let mut drafts = lineage.iter().map(|id| &self.types[*id]);
        if member.modifiers.is_static || drafts.clone().any(|draft| draft.ignores(name)) {
            return None;
        }
        if drafts.any(|draft| draft.find_property(name).is_some()) {
            return Some(Role::Column);
        }
        let element = self.collection_element(ty);
        let target = element.as_ref().unwrap_or(ty).without_nullable();
        let class = target.declared().filter(|_| !self.index.is_enum(target));
        if class.is_some()
            && let Some(owned) = lineage.iter().find_map(|id| self.find_owned(*id, name))
        {
            return Some(Role::Owned(owned));
        }
        let is_unmapped_collection = element.is_some() && !self.is_mapped_collection(ty);
        if !self.is_visible(member) || is_unmapped_collection {
            return None;
        }
        match class.filter(|_| !self.is_converted_class(ty)) {
            Some(_) if member.setter.is_some() || element.is_some() => {
                self.class_role(lineage[0], name, target, element.is_some())
            }
            None if member.setter.is_some() => self.is_column_type(ty).then_some(Role::Column),
            _ => None,
        }
    }

    fn class_role(&mut self, id: DraftId, name: &str, target: &Type, many: bool) -> Option<Role> {
        let class = target.declared()?;
        let named = self.find(target).is_some_and(|id| self.types[id].named);
        if self.is_ignored_class(class, named) {
            return None;
        }
        let owners =
            std::iter::successors(Some(id), |id| Some(self.types[*id].owner.as_ref()?.owner));
        let owners: Vec<_> = owners.collect();
        let leads_back = owners.iter().any(|owner| self.class(*owner) == class);
        let by_convention = match self.context.version {
            Version::Core => owners.len() > 1 && !leads_back,
            Version::Six => !many && !self.may_have_key(target),
        };
        let is_class = self.index[class].kind == TypeKind::Class;
        let is_owned_by_convention = by_convention && is_class && !named;
        if self.is_owned_class(class) || is_owned_by_convention {
            let ownership = Ownership {
                owner: self.home(id, name),
                navigation: name.to_owned(),
                many,
            };
            let nests = !leads_back && owners.len() <= MAX_OWNERSHIP_DEPTH;
            return nests
                .then(|| self.owned(target, ownership))?
                .map(Role::Owned);
        }
        let to = is_class.then(|| self.entity(target))??;
        Some(Role::Navigation { to, many })
    }

    pub fn collection_element(&self, ty: &Type) -> Option<Type> {
        let ty = ty.without_nullable();
        let is_collection = matches!(ty, Type::External(_) | Type::Array(_));
        is_collection.then(|| self.index.element_type(ty))?
    }

    /// EF6 maps only what it can add to, and bytes.
    fn is_mapped_collection(&self, ty: &Type) -> bool {
        let name = ty.external_name().unwrap_or_default();
        self.context.version == Version::Core
            || !(name.starts_with("IReadOnly") || matches!(name, "IEnumerable" | "IQueryable"))
    }

    pub fn is_column_type(&self, ty: &Type) -> bool {
        let is_core = self.context.version == Version::Core;
        let is_scalar = |ty: &Type| {
            let name = ty.without_nullable().external_name();
            ty.primitive().is_some_and(|primitive| match primitive {
                Primitive::Object => false,
                Primitive::Char | Primitive::UShort | Primitive::UInt | Primitive::ULong => is_core,
                _ => true,
            }) || self.index.is_enum(ty)
                || name.is_some_and(|name| SCALARS.contains(&name))
        };
        let is_bytes = *ty == Type::Array(Box::new(Type::Primitive(Primitive::Byte)));
        let element = self.collection_element(ty).filter(is_scalar);
        let is_list = element.is_some() && is_core;
        is_scalar(ty) || is_bytes || is_list || self.is_converted_class(ty)
    }

    pub fn is_smart_enum(&self, ty: &Type) -> bool {
        let derives = |base| self.index.external_ancestor(ty, base).is_some();
        ty.declared().is_some() && (derives("SmartEnum") || derives("SmartFlagEnum"))
    }

    fn is_converted_class(&self, ty: &Type) -> bool {
        let is_converted = self.bulk_rules(ty).conversions.is_set();
        let ty = ty.without_nullable();
        let is_entity = self.find(ty).is_some_and(|id| self.types[id].named);
        let is_stored_by_value = self.is_smart_enum(ty) && !is_entity;
        is_converted || is_stored_by_value
    }
}
