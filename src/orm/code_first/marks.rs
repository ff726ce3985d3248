//! A library's attributes, with those that the source derives from them.

use crate::csharp::{Attribute, Index, Member, Type, TypeId};

#[derive(Clone, Copy)]
pub struct Marks<'i> {
    pub index: &'i Index,
    pub namespace: &'static str,
}

impl<'i> Marks<'i> {
    /// Whether any code imports the namespace.
    pub fn are_in_use(self) -> bool {
        let mut last = None;
        let mut scopes = (self.index.types().map(|class| class.scope()))
            .filter(|scope| last.replace(scope.file) != Some(scope.file));
        scopes.any(|scope| self.index.imports(scope, self.namespace))
    }

    pub fn all(self, attributes: &'i [Attribute], name: &str) -> Vec<&'i Attribute> {
        Vec::from_iter(attributes.iter().filter(|own| self.is(own, name)))
    }

    pub fn among(self, attributes: &'i [Attribute], name: &str) -> Option<&'i Attribute> {
        attributes.iter().find(|own| self.is(own, name))
    }

    pub fn on_class(self, class: TypeId, name: &str) -> Option<&'i Attribute> {
        self.among(&self.index[class].attributes, name)
    }

    /// On the class, or else on the nearest class above it.
    pub fn inherited(self, class: TypeId, name: &str) -> Option<&'i Attribute> {
        (self.index.class_chain(class)).find_map(|own| self.on_class(own, name))
    }

    /// On the member, or else on one that it overrides.
    pub fn on_member(self, member: &'i Member, name: &str) -> Option<&'i Attribute> {
        let index = self.index;
        self.among(&member.attributes, name).or_else(|| {
            let above = (member.modifiers.is_override).then(|| index.overridden(member.id))?;
            (above.iter()).find_map(|id| self.among(&index[*id].attributes, name))
        })
    }

    fn is(self, attribute: &Attribute, name: &str) -> bool {
        let index = self.index;
        let is_named = |own: &str| own.strip_suffix("Attribute").unwrap_or(own) == name;
        let Type::Declared(class, _) = attribute.ty else {
            return attribute.name == name
                && index.comes_from(&attribute.ty, attribute.code.scope, self.namespace);
        };
        // The library's own source may be among the application's.
        index.class_chain(class).map(|id| &index[id]).any(|class| {
            let is_its_base = |base: &Type| {
                base.external_name().is_some_and(is_named)
                    && index.comes_from(base, class.scope(), self.namespace)
            };
            let is_itself = is_named(&class.name) && class.qualifier() == self.namespace;
            is_itself || class.bases.first().is_some_and(is_its_base)
        })
    }
}
