//! One library's attributes. Several libraries have a `[Table]`, so the namespace decides.

use super::members::reference;
use crate::csharp::{Attribute, Index, Member, Type, TypeDef, TypeId};
use crate::orm::{Discriminator, DiscriminatorValue, Entity, Reference};

#[derive(Clone, Copy)]
pub struct Attributes<'i> {
    pub index: &'i Index,
    pub namespace: &'static str,
}

impl<'i> Attributes<'i> {
    pub fn all(self, attributes: &'i [Attribute], name: &str) -> Vec<&'i Attribute> {
        let own = |a: &Attribute| self.index.comes_from(&a.ty, a.code.scope, self.namespace);
        let named = attributes.iter().filter(|a| a.name == name);
        named.filter(|attribute| own(attribute)).collect()
    }

    pub fn on(self, member: &'i Member, name: &str) -> Option<&'i Attribute> {
        self.all(&member.attributes, name).first().copied()
    }

    /// On the class, or else on its nearest base class that has it.
    pub fn on_class(self, class: TypeId, name: &str) -> Option<&'i Attribute> {
        let ancestry = self.index.ancestry(&self.index[class].own_type());
        let mut classes = ancestry.iter().filter_map(Type::declared);
        classes.find_map(|id| self.all(&self.index[id].attributes, name).first().copied())
    }

    /// The classes that carry one of these attributes themselves.
    pub fn classes(self, names: &[&str]) -> Vec<TypeId> {
        let has =
            |class: &TypeDef, name| !self.all(&self.index[class.id].attributes, name).is_empty();
        let marked = |class: &&TypeDef| names.iter().any(|name| has(class, name));
        self.index
            .types()
            .filter(marked)
            .map(|class| class.id)
            .collect()
    }

    /// The name that is the first argument, or `Name = …`.
    pub fn name(self, attribute: Option<&Attribute>) -> Option<String> {
        let name = self.index.attribute_text(attribute?, Some(0), "Name");
        name.filter(|name| !name.is_empty())
    }

    pub fn text(self, attribute: &Attribute, name: &str) -> Option<String> {
        self.index.attribute_text(attribute, None, name)
    }

    pub fn flag(self, attribute: &Attribute, name: &str) -> Option<bool> {
        self.index.attribute_flag(attribute, None, name)
    }

    /// The `typeof` that is the first argument, or `Type = …`.
    pub fn type_argument(self, attribute: &'i Attribute) -> Option<&'i Type> {
        self.index
            .attribute_argument(attribute, Some(0), "Type")?
            .as_typeof()
    }

    /// An `[Association]` whose `ThisKey` and `OtherKey` list members, as in LINQ to SQL.
    pub fn association(self, entity: &Entity, member: &'i Member, to: TypeId) -> Option<Reference> {
        let association = self.on(member, "Association")?;
        let key = |name| -> Option<Vec<String>> {
            let names = self.text(association, name)?;
            Some(names.split(',').map(|n| n.trim().to_owned()).collect())
        };
        let column = |name: &String| entity.property(name)?.columns.first().cloned();
        let columns: Vec<String> = key("ThisKey")?.iter().map(column).collect::<Option<_>>()?;
        Some(Reference {
            principal_key: key("OtherKey").unwrap_or_default(),
            ..reference(self.index, member, &columns, to)
        })
    }

    /// The classes that `[InheritanceMapping]` puts in this class's table.
    pub fn mapped_subclasses(self, class: TypeId) -> Vec<TypeId> {
        let mappings = self.all(&self.index[class].attributes, "InheritanceMapping");
        let classes = mappings
            .iter()
            .filter_map(|a| self.type_argument(a)?.declared());
        classes.filter(|derived| *derived != class).collect()
    }

    /// The `[Column(IsDiscriminator = true)]`, with the codes of `[InheritanceMapping]`.
    pub fn discriminator(self, entity: &Entity) -> Option<Discriminator> {
        let index = self.index;
        let mappings = self.all(&index[entity.class].attributes, "InheritanceMapping");
        let value = |mapping: &&'i Attribute| {
            let code = index.attribute_argument(mapping, None, "Code")?;
            Some(DiscriminatorValue {
                class: self.type_argument(mapping)?.declared()?,
                stored: index.constant(code)?.stored()?,
                constant: code.member(),
            })
        };
        let values: Vec<DiscriminatorValue> = mappings.iter().filter_map(value).collect();
        let property = entity.properties.iter().find(|property| {
            let column = property.member.and_then(|id| self.on(&index[id], "Column"));
            column.is_some_and(|column| self.flag(column, "IsDiscriminator") == Some(true))
        })?;
        // An enum explains its column itself, in the form that it is stored in.
        (!values.is_empty() && !index.is_enum(&property.ty)).then(|| Discriminator {
            property: property.name.clone(),
            complete: values.len() == mappings.len(),
            values,
        })
    }
}
