//! NHibernate's own mapping by code: `ClassMapping<T>` classes, and calls on a `ModelMapper`.

use super::class_map::{ClassMap, Inheritance, Item};
use super::{table_name, types};
use crate::csharp::{Call, Index, Type, TypeId};
use crate::orm::Form;
use crate::orm::shared::calls::{
    Chain, block, block_calls, construction, mapping_classes, named_type, selected, text,
};
use crate::orm::shared::members::{NUMBER, find_member};
use crate::orm::shared::uses::library_calls;
use crate::orm::shared::xml::MAX_NESTING;

/// The `ModelMapper` methods. Each has a class whose name adds `Mapping`.
const KINDS: [(&str, Inheritance); 4] = [
    ("Class", Inheritance::Root),
    ("Subclass", Inheritance::Shared),
    ("JoinedSubclass", Inheritance::Joined),
    ("UnionSubclass", Inheritance::Union),
];

pub fn read(index: &Index) -> Vec<ClassMap> {
    let mut maps = Vec::new();
    for (kind, inheritance) in KINDS {
        let namespace = "NHibernate.Mapping.ByCode.Conformist";
        for (mapping, class) in mapping_classes(index, namespace, &format!("{kind}Mapping")) {
            let map = ClassMap::new(class, inheritance, index.location(index[mapping].sites[0]));
            maps.push(filled(index, map, mapping, &construction(index, mapping)));
        }
        for (caller, call) in library_calls(index, "NHibernate.Mapping.ByCode", kind) {
            if let Some(class) = call.type_arguments.first().and_then(Type::declared) {
                let map = ClassMap::new(class, inheritance, index.location(caller.site));
                maps.push(filled(index, map, caller.owner, &block(call, 0)));
            }
        }
    }
    maps
}

fn filled(index: &Index, mut map: ClassMap, mapping: TypeId, chains: &[Chain]) -> ClassMap {
    for call in chains.iter().flat_map(|chain| &chain.calls) {
        map.apply(index, mapping, call);
        if call.name == "Discriminator" {
            let details = Details::of(index, call, 0);
            map.discriminator = Some(details.column().unwrap_or("class".to_owned()));
        }
    }
    map.items = items(index, chains, map.class, MAX_NESTING);
    map
}

fn items(index: &Index, chains: &[Chain], class: TypeId, depth: usize) -> Vec<Item> {
    let Some(depth) = depth.checked_sub(1) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for call in chains.iter().flat_map(|chain| &chain.calls) {
        match call.name.as_str() {
            "ComposedId" | "NaturalId" => found.extend(items(index, &block(call, 0), class, depth)),
            _ => found.extend(item(index, call, class, depth)),
        }
    }
    found
}

fn item(index: &Index, call: &Call, class: TypeId, depth: usize) -> Option<Item> {
    let member = selected(index, call)?;
    let details = Details::of(index, call, 1);
    if details
        .find("Formula")
        .or(details.find("PropertyRef"))
        .is_some()
    {
        return None;
    }
    let table = || {
        let name = details.text("Table").unwrap_or(member.clone());
        table_name(details.text("Schema").as_deref(), &name)
    };
    Some(match call.name.as_str() {
        "Id" | "Property" | "Version" => Item::Property {
            column: details.column(),
            form: details.form(class, &member).unwrap_or(NUMBER),
            member,
        },
        "ManyToOne" => Item::Reference {
            column: details.column().unwrap_or(member.clone()),
            member,
        },
        "Component" | "ComponentAsId" => {
            let inner = find_member(index, class, &member)?.1.declared()?;
            Item::Component {
                member,
                prefix: String::new(),
                items: items(index, &block(call, 1), inner, depth),
            }
        }
        "Set" | "Bag" | "List" | "IdBag" => {
            let element = Details::of(index, Details::of(index, call, 2).find("Element")?, 0);
            Item::Elements {
                table: table(),
                column: element.column()?,
                form: element.form(class, &member),
                member,
            }
        }
        "Join" => Item::Join {
            table: table(),
            items: items(index, &block(call, 1), class, depth),
        },
        _ => return None,
    })
}

/// The calls in a lambda that configures one thing.
struct Details<'i> {
    index: &'i Index,
    calls: Vec<&'i Call>,
}

impl<'i> Details<'i> {
    fn of(index: &'i Index, call: &'i Call, position: usize) -> Self {
        let calls = block_calls(call, position);
        Self { index, calls }
    }

    fn find(&self, name: &str) -> Option<&'i Call> {
        self.calls.iter().rfind(|call| call.name == name).copied()
    }

    fn text(&self, name: &str) -> Option<String> {
        text(self.index, self.find(name)?, 0)
    }

    fn column(&self) -> Option<String> {
        let nested = || Self::of(self.index, self.find("Column")?, 0).text("Name");
        self.text("Column").or_else(nested)
    }

    /// The type is also given as a member of `NHibernateUtil`.
    fn form(&self, class: TypeId, member: &str) -> Option<Form> {
        let call = self.find("Type")?;
        let built_in = || Some(Type::named(call.argument(0)?.member_name()?, Vec::new()));
        let stated = named_type(call)
            .cloned()
            .or_else(built_in)
            .unwrap_or_default();
        Some(types::form(self.index, class, member, &stated))
    }
}
