//! Fluent NHibernate's `ClassMap<T>` and `SubclassMap<T>`, and its automapping.
//!
//! It stores an enum's name by default.

use super::class_map::{ClassMap, Inheritance, Item};
use super::{automapping, table_name, types};
use crate::csharp::{Call, Index, Type, TypeId};
use crate::orm::Form;
use crate::orm::shared::calls::{
    Chain, block, block_calls, construction, mapping_classes, named_type, selected, text,
};
use crate::orm::shared::members::{
    NAME, NUMBER, UNKNOWN_CONVERTER, find_member, is_scalar, public_members,
};
use crate::orm::shared::xml::MAX_NESTING;

const NAMESPACE: &str = "FluentNHibernate.Mapping";

pub fn read(index: &Index) -> Vec<ClassMap> {
    let kinds = [
        ("ClassMap", Inheritance::Root),
        ("SubclassMap", Inheritance::AsRootSays),
    ];
    let classes = kinds.into_iter().flat_map(|(base, inheritance)| {
        let classes = mapping_classes(index, NAMESPACE, base).into_iter();
        classes.map(move |(map, class)| (map, class, inheritance))
    });
    let classes: Vec<_> = classes.collect();
    let mut automapped = automapping::classes(index);
    automapped.retain(|class, _| !classes.iter().any(|mapped| mapped.1 == *class));
    if classes.is_empty() && automapped.is_empty() {
        return Vec::new();
    }
    let reader = Reader {
        index,
        components: mapping_classes(index, NAMESPACE, "ComponentMap"),
        has_conventions: has_type_conventions(index),
    };
    let written = classes.into_iter().map(|(mapping, class, inheritance)| {
        let map = ClassMap::new(class, inheritance, index.location(index[mapping].sites[0]));
        reader.filled(map, mapping, &construction(index, mapping))
    });
    let automatic = automapped
        .iter()
        .map(|(&class, overrides)| reader.automapped(class, overrides));
    written.chain(automatic).collect()
}

/// Whether a convention chooses types for properties that state none.
fn has_type_conventions(index: &Index) -> bool {
    let is_convention = |ty: &Type| {
        ty.external_name()
            .is_some_and(|n| n.ends_with("Convention"))
    };
    let setters = index.mentioning("CustomType");
    let builders = index.mentioning("ConventionBuilder");
    let mut owners = setters.iter().map(|&id| &index[index[id].owner]);
    owners.any(|owner| owner.bases.iter().any(is_convention))
        || builders.iter().any(|id| setters.contains(id))
        || !index.mentioning("EnumerationPropertyConvention").is_empty()
}

struct Reader<'i> {
    index: &'i Index,
    /// Each `ComponentMap<T>`, with its `T`.
    components: Vec<(TypeId, TypeId)>,
    has_conventions: bool,
}

impl Reader<'_> {
    fn automapped(&self, class: TypeId, overrides: &[Chain]) -> ClassMap {
        let index = self.index;
        let map = ClassMap::new(
            class,
            Inheritance::Root,
            index.location(index[class].sites[0]),
        );
        let mut map = self.filled(map, class, overrides);
        let starts = overrides.iter().filter_map(|chain| chain.calls.first());
        let overridden: Vec<String> = starts.filter_map(|call| selected(index, call)).collect();
        for (member, ty) in public_members(index, class, false) {
            if is_scalar(index, &ty) && !overridden.contains(&member.name) {
                map.items.push(Item::Property {
                    member: member.name.clone(),
                    column: None,
                    form: if member.name == "Id" {
                        NUMBER
                    } else {
                        self.default_form()
                    },
                });
            }
        }
        map
    }

    fn default_form(&self) -> Form {
        if self.has_conventions {
            Form::NumberIfNumeric
        } else {
            NAME
        }
    }

    fn filled(&self, mut map: ClassMap, mapping: TypeId, chains: &[Chain]) -> ClassMap {
        let index = self.index;
        for call in chains.iter().filter_map(|chain| chain.calls.first()) {
            match call.name.as_str() {
                "DiscriminateSubClassesOnColumn" => {
                    map.discriminator = text(index, call, 0);
                    let own = call
                        .argument(1)
                        .map(|value| index.constant(value)?.stored());
                    map.discriminator_value =
                        own.filter(|_| !call.type_arguments.iter().any(|t| index.is_enum(t)));
                }
                "UseUnionSubclassForInheritanceMapping" => map.unions_subclasses = true,
                _ => map.apply(index, mapping, call),
            }
        }
        map.items = self.items(chains, map.class, MAX_NESTING);
        map
    }

    fn items(&self, chains: &[Chain], class: TypeId, depth: usize) -> Vec<Item> {
        let Some(depth) = depth.checked_sub(1) else {
            return Vec::new();
        };
        let mut items = Vec::new();
        for chain in chains {
            match chain.calls.split_first() {
                Some((first, keys)) if first.name == "CompositeId" || first.name == "NaturalId" => {
                    let keys = keys
                        .iter()
                        .filter_map(|key| self.item(key, &block_calls(key, 1), class, depth));
                    items.extend(keys);
                }
                Some((first, rest)) => items.extend(self.item(first, rest, class, depth)),
                None => {}
            }
        }
        items
    }

    fn item(&self, first: &Call, rest: &[&Call], class: TypeId, depth: usize) -> Option<Item> {
        let index = self.index;
        let member = selected(index, first)?;
        let find = |names: &[&str]| {
            rest.iter()
                .rfind(|call| names.contains(&call.name.as_str()))
                .copied()
        };
        let stated = |names: &[&str]| text(index, find(names)?, 0);
        let column = stated(&["Column", "ColumnName", "Add"]).or(text(index, first, 1));
        if find(&["Formula", "PropertyRef"]).is_some() {
            return None;
        }
        Some(match first.name.as_str() {
            "Map" | "KeyProperty" | "Property" | "Id" | "Version" => {
                let default = match first.name.as_str() {
                    "Id" | "Version" => NUMBER,
                    _ => self.default_form(),
                };
                let custom = find(&["CustomType", "Type"]);
                let form = custom.map_or(default, |call| self.form(call, class, &member));
                Item::Property {
                    member,
                    column,
                    form,
                }
            }
            "References" | "KeyReference" => Item::Reference {
                column: column.unwrap_or(format!("{member}_id")),
                member,
            },
            "Component" => {
                let inner = find_member(index, class, &member)?.1.declared()?;
                let mut chains = block(first, 1);
                if let Some(&(map, _)) = self
                    .components
                    .iter()
                    .find(|c| c.1 == inner && chains.is_empty())
                {
                    chains = construction(index, map);
                }
                Item::Component {
                    prefix: stated(&["ColumnPrefix"])
                        .unwrap_or_default()
                        .replace("{property}", &member),
                    items: self.items(&chains, inner, depth),
                    member,
                }
            }
            "HasMany" | "HasManyToMany" => {
                let element = find(&["Element"])?;
                let mut details = block_calls(element, 1).into_iter();
                let custom = details.find(|call| call.name == "Type");
                Item::Elements {
                    table: table_name(stated(&["Schema"]).as_deref(), &stated(&["Table"])?),
                    column: text(index, element, 0)?,
                    form: custom.map(|call| self.form(call, class, &member)),
                    member,
                }
            }
            "Join" => {
                let chains = block(first, 1);
                let mut calls = chains.iter().flat_map(|chain| &chain.calls);
                let schema = calls
                    .find(|call| call.name == "Schema")
                    .and_then(|c| text(index, c, 0));
                Item::Join {
                    table: table_name(schema.as_deref(), &member),
                    items: self.items(&chains, class, depth),
                }
            }
            _ => return None,
        })
    }

    fn form(&self, custom: &Call, class: TypeId, member: &str) -> Form {
        let index = self.index;
        let written = text(index, custom, 0).map(|name| types::named(index, &name, None));
        let stated = named_type(custom).cloned().or(written);
        stated.map_or(UNKNOWN_CONVERTER, |stated| {
            types::form(index, class, member, &stated)
        })
    }
}
