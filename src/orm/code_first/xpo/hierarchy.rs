//! Which classes XPO stores, and in which table.

use std::collections::BTreeSet;

use crate::csharp::{Attribute, Constant, ExprKind, Index, Type, TypeId, TypeKind};
use crate::orm::TableName;
use crate::orm::code_first::marks::Marks;
use crate::orm::code_first::sites;
use crate::orm::code_first::table::package_base;

pub struct Hierarchy<'i> {
    pub index: &'i Index,
    pub marks: Marks<'i>,
    persistent: BTreeSet<TypeId>,
}

impl<'i> Hierarchy<'i> {
    pub fn of(index: &'i Index) -> Option<Self> {
        let namespace = "DevExpress.Xpo";
        let marks = Marks { index, namespace };
        if !marks.are_in_use() {
            return None;
        }
        // A base class from an unknown package shows itself by the session that it is given.
        let takes_session = |class: TypeId| {
            let mut constructors = index.constructors(class).into_iter().map(|id| &index[id]);
            constructors.any(|own| {
                matches!(&own.parameters[..], [only] if only.ty.external_name() == Some("Session")
                    && index.comes_from(&only.ty, own.site.scope, namespace))
            })
        };
        let has_xpo_base = |class| package_base(index, class).is_some() && takes_session(class);
        let is_xpo = |class: TypeId| {
            index[class].full_name == "DevExpress.Xpo.PersistentBase"
                || marks.on_class(class, "Persistent").is_some()
                || has_xpo_base(class)
        };
        let classes = index.types_with_packages().filter(|class| {
            class.kind == TypeKind::Class
                && class.type_parameters.is_empty()
                && index.class_chain(class.id).any(is_xpo)
                // XAF has classes of the same names for Entity Framework.
                && !index.imports(class.scope(), "DevExpress.Persistent.BaseImpl.EF")
                && marks.on_class(class.id, "NonPersistent").is_none()
        });
        Some(Self {
            index,
            marks,
            persistent: classes.map(|class| class.id).collect(),
        })
    }

    /// The source's classes, and those of packages that it names or leads to.
    pub fn in_use(&self) -> BTreeSet<TypeId> {
        let index = self.index;
        let is_named = |class: TypeId| {
            let mut is_named = false;
            sites::visit(index, &index[class].name, |site| {
                is_named |=
                    matches!(&site.expr.kind, ExprKind::TypeOf(ty) if ty.declared() == Some(class));
            });
            is_named
        };
        let mut pending = Vec::from_iter(self.persistent.iter().copied());
        pending.retain(|class| !index.is_in_package(index[*class].scope()) || is_named(*class));
        let mut found = BTreeSet::new();
        while let Some(class) = pending.pop() {
            if found.insert(class) {
                pending.extend(self.parent(class));
                let members = self.own_members(class).into_iter();
                pending
                    .extend(members.filter_map(|(_, ty)| self.stored(element(&ty).unwrap_or(&ty))));
            }
        }
        found
    }

    /// The persistent class that the type is.
    pub fn stored(&self, ty: &Type) -> Option<TypeId> {
        ty.declared()
            .filter(|class| self.persistent.contains(class))
    }

    pub fn parent(&self, class: TypeId) -> Option<TypeId> {
        (self.index.class_chain(class).skip(1)).find(|own| self.persistent.contains(own))
    }

    pub fn root(&self, class: TypeId) -> TypeId {
        let stored = self
            .index
            .class_chain(class)
            .filter(|own| self.persistent.contains(own));
        stored.last().unwrap_or(class)
    }

    /// `[MapInheritance(MapInheritanceType.ParentTable)]`
    pub fn shares_table(&self, class: TypeId) -> bool {
        let mapping = self.marks.on_class(class, "MapInheritance");
        let kind = mapping.and_then(|own| self.index.attribute_argument(own, Some(0), "MapType"));
        kind.and_then(|own| own.member_name()) == Some("ParentTable")
            && self.parent(class).is_some()
    }

    pub fn table_name(&self, class: TypeId) -> TableName {
        let index = self.index;
        let mut stored = index
            .class_chain(class)
            .filter(|own| self.persistent.contains(own));
        let owner = stored.find(|own| !self.shares_table(*own)).unwrap_or(class);
        let stated = self.mapped_name(&index[owner].attributes);
        stated.map_or(TableName::new(None, &index[owner].name), TableName::parse)
    }

    /// The name in `[Persistent]`, or in the older `[MapTo]`.
    pub fn mapped_name(&self, attributes: &'i [Attribute]) -> Option<String> {
        let mut stated = ["Persistent", "MapTo"]
            .into_iter()
            .filter_map(|name| self.marks.among(attributes, name));
        let name = stated.find_map(|own| self.index.attribute_text(own, Some(0), "MapTo"));
        name.filter(|name| !name.is_empty())
    }

    /// The nearest attribute of this name, unless it turns its feature off.
    pub fn switch(&self, class: TypeId, name: &str) -> Option<&'i Attribute> {
        let attribute = self.marks.inherited(class, name)?;
        let is_off =
            (self.index.attribute_argument(attribute, Some(0), "Enabled")).is_some_and(|own| {
                self.index.constant(own) == Some(Constant::Bool(false))
                    || matches!(
                        own.member_name(),
                        Some("NoLocking" | "LockModified" | "LockAll")
                    )
            });
        (!is_off).then_some(attribute)
    }
}

/// What an association's collection holds.
pub fn element(ty: &Type) -> Option<&Type> {
    let is_collection = matches!(ty.external_name()?, "XPCollection" | "IList");
    ty.arguments().first().filter(|_| is_collection)
}
