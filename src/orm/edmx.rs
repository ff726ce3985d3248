//! Entity Framework's designer models, versions 1 to 6: the `.edmx` file alone says which table and
//! column a property is.

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::shared::members::{NUMBER, class_of, find_member, instance_members, property, sharing};
use super::shared::xml::{MAX_NESTING, documents, location};
use super::{
    Condition, Discriminator, DiscriminatorValue, Entity, EntityModel, Property, QueryFilter,
    TableName,
};
use crate::csharp::{Index, TypeId, TypeKind};
use crate::model::{Literal, simple_name};
use crate::sources::SourceFile;
use crate::sources::xml::{children, descendants};

pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let documents = documents(index, ".edmx");
    let readers = documents.iter();
    let readers = readers.filter_map(|(file, document)| Reader::new(index, file, document.root()));
    readers.map(|reader| reader.model()).collect()
}

struct Reader<'a, 'i> {
    index: &'i Index,
    file: &'a SourceFile,
    mappings: Node<'a, 'i>,
    /// The storage model's entity sets, by name.
    tables: FxHashMap<&'a str, TableName>,
    /// The conceptual model's entity and complex types, by name.
    types: FxHashMap<&'a str, Node<'a, 'i>>,
    /// The classes that the generated context has sets of.
    in_context: Vec<TypeId>,
}

/// The mapping of one class to one table.
struct Fragment<'a, 'i> {
    node: Node<'a, 'i>,
    class: TypeId,
    type_name: &'a str,
    table: &'a str,
}

impl<'a, 'i> Reader<'a, 'i> {
    /// `None` for a model of another kind of database.
    fn new(index: &'i Index, file: &'a SourceFile, root: Node<'a, 'i>) -> Option<Self> {
        let section = |name| descendants(root, name).next();
        let storage = children(section("StorageModels")?, "Schema").next()?;
        let concepts = section("ConceptualModels")?;
        if storage
            .attribute("Provider")
            .is_some_and(|name| !name.ends_with(".Data.SqlClient"))
        {
            return None;
        }
        let named = |node: Node<'a, 'i>| Some((plain_attribute(node, "Name")?, node));
        let sets = descendants(storage, "EntitySet").filter_map(named);
        let types = descendants(concepts, "EntityType").chain(descendants(concepts, "ComplexType"));
        let containers = descendants(concepts, "EntityContainer").filter_map(named);
        let contexts = containers.flat_map(|(name, _)| index.types_named(name));
        let contexts = contexts.filter(|&&id| index.project_id(index[id].scope()) == file.project);
        let members = contexts.flat_map(|&context| instance_members(index, context));
        Some(Self {
            index,
            file,
            mappings: section("Mappings")?,
            tables: sets
                .map(|(name, set)| (name, table_name(name, set)))
                .collect(),
            types: types.filter_map(named).collect(),
            in_context: members
                .filter_map(|(_, ty)| ty.arguments().first()?.declared())
                .collect(),
        })
    }

    fn model(&self) -> EntityModel<'i> {
        let sets = descendants(self.mappings, "EntitySetMapping");
        let entities = sets.flat_map(|set| {
            let fragments = descendants(set, "MappingFragment");
            let fragments: Vec<Fragment> =
                fragments.flat_map(|node| self.fragments(node)).collect();
            self.entities(&fragments)
        });
        EntityModel {
            entities: entities.collect(),
        }
    }

    /// `TypeName` lists types as `Model.A;IsTypeOf(Model.B)`.
    fn fragments(&self, node: Node<'a, 'i>) -> Vec<Fragment<'a, 'i>> {
        let names = node
            .parent()
            .and_then(|parent| parent.attribute("TypeName"));
        let fragment = |name: &'a str| {
            let type_name = simple_name(name.trim().trim_end_matches(')'));
            Some(Fragment {
                node,
                class: self.class(type_name)?,
                type_name,
                table: node.attribute("StoreEntitySet")?,
            })
        };
        names
            .unwrap_or("")
            .split(';')
            .filter_map(fragment)
            .collect()
    }

    /// The generated class. The file does not say its namespace, and a domain class or a DTO often
    /// has the same name.
    fn class(&self, name: &str) -> Option<TypeId> {
        let index = self.index;
        let properties = children(*self.types.get(name)?, "Property");
        let properties: Vec<&str> = properties.filter_map(|p| p.attribute("Name")).collect();
        let rank = |&id: &TypeId| {
            let class = &index[id];
            let found = properties
                .iter()
                .filter(|p| find_member(index, id, p).is_some());
            let found = found.count();
            let mut sites = class.sites.iter();
            let beside =
                sites.any(|site| index.location(*site).file.parent() == self.file.path.parent());
            let in_project = index.project_id(class.scope()) == self.file.project;
            let generated = class.attribute("EdmEntityType").is_some();
            let rank = (
                self.in_context.contains(&id),
                generated && in_project,
                beside,
                found,
                in_project,
            );
            (class.kind == TypeKind::Class && found * 2 >= properties.len()).then_some((rank, id))
        };
        let mut ranked: Vec<_> = index.types_named(name).iter().filter_map(rank).collect();
        ranked.sort();
        let (best, id) = ranked.pop()?;
        ranked
            .last()
            .is_none_or(|(next, _)| *next < best)
            .then_some(id)
    }

    /// The entities of one set, which is one class hierarchy.
    fn entities(&self, fragments: &[Fragment<'a, 'i>]) -> Vec<Entity<'i>> {
        let mut entities = Vec::new();
        let mut seen = Vec::new();
        for fragment in fragments {
            let Some(table) = self.tables.get(fragment.table) else {
                continue;
            };
            if seen.contains(&(fragment.class, fragment.table)) {
                continue;
            }
            seen.push((fragment.class, fragment.table));
            let in_table = fragments
                .iter()
                .filter(|other| other.table == fragment.table);
            let in_table: Vec<&Fragment> = in_table.collect();
            let mut entity = Entity::new(fragment.class, vec![table.clone()]);
            entity.comment = self.summary(fragment.type_name, None);
            let mut parts = Vec::new();
            for other in &in_table {
                if self.index.derives_from(fragment.class, other.class) {
                    entity.shares_table |= other.class != fragment.class;
                    self.add_members(
                        &mut entity,
                        other.node,
                        other.type_name,
                        &mut parts,
                        MAX_NESTING,
                    );
                }
            }
            if !entity.shares_table {
                self.add_conditions(&mut entity, &in_table);
            }
            entities.push(entity);
            entities.append(&mut parts);
        }
        entities
    }

    fn add_members(
        &self,
        entity: &mut Entity<'i>,
        mapping: Node,
        type_name: &str,
        parts: &mut Vec<Entity<'i>>,
        depth: usize,
    ) {
        let index = self.index;
        for node in mapping.children() {
            let name = node
                .attribute("Name")
                .filter(|name| entity.property(name).is_none());
            let Some((member, ty)) = name.and_then(|name| find_member(index, entity.class, name))
            else {
                continue;
            };
            match (
                node.tag_name().name(),
                node.attribute("ColumnName"),
                class_of(index, &ty),
            ) {
                ("ScalarProperty", Some(column), _) => entity.properties.push(Property {
                    comment: self.summary(type_name, name),
                    ..property(index, &index[member], ty, column.to_owned(), NUMBER)
                }),
                ("ComplexProperty", _, Some(class)) if depth > 0 => {
                    let mut part = sharing(class, entity);
                    self.add_members(&mut part, node, &index[class].name, parts, depth - 1);
                    parts.push(part);
                }
                _ => {}
            }
        }
    }

    /// Conditions tell apart the classes that share a table. With one class they filter its rows.
    fn add_conditions(&self, entity: &mut Entity<'i>, fragments: &[&Fragment]) {
        let conditions = fragments.iter().flat_map(|fragment| {
            children(fragment.node, "Condition").map(|condition| (fragment.class, condition))
        });
        let conditions: Vec<(TypeId, Node)> = conditions.collect();
        let Some(&(_, first)) = conditions.first() else {
            return;
        };
        let location = location(self.file, first);
        if fragments
            .iter()
            .all(|fragment| fragment.class == entity.class)
        {
            return entity.filters.push(QueryFilter {
                certain: true,
                condition: Condition::Unknown,
                location,
            });
        }
        let Some(column) = first.attribute("ColumnName") else {
            return;
        };
        let values = conditions.iter().filter_map(|(class, condition)| {
            let on_column = condition.attribute("ColumnName") == Some(column);
            let value = condition.attribute("Value").filter(|_| on_column)?;
            Some(DiscriminatorValue {
                class: *class,
                stored: Literal::Text(value.to_owned()),
                constant: None,
            })
        });
        entity.discriminator = Some(Discriminator {
            property: column.to_owned(),
            values: values.collect(),
            // The model passes over the rows that meet no condition.
            complete: false,
        });
        entity.properties.push(Property::unbacked(column, location));
    }

    /// What the designer's Documentation box holds for a type or one of its properties.
    fn summary(&self, type_name: &str, property: Option<&str>) -> Option<String> {
        let mut node = *self.types.get(type_name)?;
        if property.is_some() {
            node = children(node, "Property").find(|p| p.attribute("Name") == property)?;
        }
        let summary = children(children(node, "Documentation").next()?, "Summary").next()?;
        summary.text().map(str::to_owned)
    }
}

/// A view, or a table without a key, has its real name in `store:Name` and `store:Schema`.
fn table_name(name: &str, set: Node) -> TableName {
    let any = |wanted: &str, prefixed: bool| {
        let mut attributes = set.attributes();
        let found = attributes.find(|a| a.name() == wanted && a.namespace().is_some() == prefixed);
        found.map(|attribute| attribute.value().to_owned())
    };
    let table = any("Table", false).or(any("Name", true));
    TableName::new(
        any("Schema", false).or(any("Schema", true)),
        table.unwrap_or(name.to_owned()),
    )
}

fn plain_attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut attributes = node.attributes();
    Some(
        attributes
            .find(|a| a.name() == name && a.namespace().is_none())?
            .value(),
    )
}
