//! `.hbm.xml` files.

use roxmltree::Node;

use super::class_map::{Certainty, ClassMap, Column, Inheritance, Item, Rows, Table};
use super::{table_name, types};
use crate::csharp::{Index, Type, TypeId};
use crate::model::Literal;
use crate::orm::Form;
use crate::orm::shared::members::{NUMBER, find_member};
use crate::orm::shared::xml::{MAX_NESTING, documents, location};
use crate::sources::SourceFile;
use crate::sources::xml::children;

pub fn read(index: &Index) -> Vec<ClassMap> {
    let mut maps = Vec::new();
    for (file, document) in documents(index, ".hbm.xml") {
        let root = document.root_element();
        let reader = Reader { index, file, root };
        maps.extend(root.descendants().filter_map(|node| reader.class_map(node)));
    }
    maps
}

struct Reader<'a> {
    index: &'a Index,
    file: &'a SourceFile,
    root: Node<'a, 'a>,
}

impl Reader<'_> {
    fn class_map(&self, node: Node) -> Option<ClassMap> {
        let inheritance = match node.tag_name().name() {
            "class" => Inheritance::Root,
            "subclass" => Inheritance::Shared,
            "joined-subclass" => Inheritance::Joined,
            "union-subclass" => Inheritance::Union,
            _ => return None,
        };
        let namespace = self.root.attribute("namespace");
        let class = types::named(self.index, node.attribute("name")?, namespace).declared()?;
        let discriminator = children(node, "discriminator").next();
        let discriminator = discriminator.filter(|node| !is_formula(*node));
        let literal = |value: &str| match value {
            "null" | "not null" => None,
            _ => Some(Literal::Text(value.to_owned())),
        };
        Some(ClassMap {
            class,
            inheritance,
            table: self.table(node, &self.index[class].name),
            key: self.inner_column(node, "key", "id"),
            items: self.items(node, class, MAX_NESTING),
            discriminator: discriminator.map(|node| self.column(node, "class")),
            discriminator_value: node.attribute("discriminator-value").map(literal),
            unions_subclasses: false,
            is_filtered: node.has_attribute("where"),
            is_not_created: node.attribute("schema-action") == Some("none")
                || node.has_attribute("subselect")
                || children(node, "subselect").next().is_some(),
            mapping_class: None,
            location: location(self.file, node),
        })
    }

    fn table(&self, node: Node, default: &str) -> Table {
        let schema = node.attribute("schema").or(self.root.attribute("schema"));
        Table {
            names: vec![table_name(
                schema,
                node.attribute("table").unwrap_or(default),
            )],
            certainty: Certainty::Settled,
        }
    }

    fn items(&self, parent: Node, class: TypeId, depth: usize) -> Vec<Item> {
        let Some(depth) = depth.checked_sub(1) else {
            return Vec::new();
        };
        let mut items = Vec::new();
        for node in parent.children().filter(Node::is_element) {
            match (node.tag_name().name(), node.attribute("name")) {
                ("natural-id" | "properties", _) | ("composite-id", None) => {
                    items.extend(self.items(node, class, depth));
                }
                ("join", _) => items.push(Item::Join {
                    table: self.table(node, ""),
                    key: self.inner_column(node, "key", "id"),
                    items: self.items(node, class, depth),
                }),
                _ if is_formula(node) => {}
                ("id", None) | ("any" | "dynamic-component", _) => items.push(Item::Unread),
                _ if children(node, "column").count() > 1 => items.push(Item::Unread),
                (_, Some(member)) => items.extend(self.item(node, class, member.to_owned(), depth)),
                _ => {}
            }
        }
        items
    }

    fn item(&self, node: Node, class: TypeId, member: String, depth: usize) -> Option<Item> {
        Some(match node.tag_name().name() {
            "id" | "property" | "key-property" | "version" | "timestamp" => {
                let column = self.column(node, &member);
                let form = self.form(&column, class, &member);
                Item::Property {
                    member,
                    column,
                    form,
                }
            }
            "many-to-one" if node.has_attribute("property-ref") => Item::Unread,
            "many-to-one" | "key-many-to-one" => Item::Reference {
                column: self.column(node, &member),
                member,
            },
            "component" | "composite-id" | "nested-composite-element" => {
                let inner = find_member(self.index, class, &member)?.1.declared()?;
                Item::Component {
                    member,
                    prefix: String::new(),
                    items: self.items(node, inner, depth),
                }
            }
            "set" | "bag" | "list" | "idbag" | "array" | "map" => Item::Collection {
                table: self.table(node, &member),
                key: self.inner_column(node, "key", "id"),
                index: (["index", "list-index", "map-key"].into_iter())
                    .find_map(|tag| Some(self.column(children(node, tag).next()?, "idx"))),
                rows: self.rows(node, class, &member, depth)?,
                member,
            },
            _ => return None,
        })
    }

    fn rows(&self, collection: Node, class: TypeId, member: &str, depth: usize) -> Option<Rows> {
        collection.children().find_map(|node| {
            Some(match node.tag_name().name() {
                "element" => {
                    let column = self.column(node, "elt");
                    let form = self.form(&column, class, member);
                    Rows::Values(column, form)
                }
                "composite-element" => {
                    let element = types::element(self.index, class, member).declared()?;
                    Rows::Components(self.items(node, element, depth))
                }
                "one-to-many" => Rows::Entities,
                "many-to-many" => Rows::Links(self.column(node, "elt")),
                _ => return None,
            })
        })
    }

    fn inner_column(&self, node: Node, tag: &'static str, default: &str) -> Column {
        let inner = children(node, tag).next();
        let unknown = Column {
            certainty: Certainty::Unknown,
            ..Column::default()
        };
        inner.map_or(unknown, |inner| self.column(inner, default))
    }

    fn column(&self, node: Node, default: &str) -> Column {
        let nested = children(node, "column").next();
        let stated = |name| {
            nested
                .and_then(|n| n.attribute(name))
                .or(node.attribute(name))
        };
        let number = |name| stated(name)?.parse().ok();
        let name = node
            .attribute("column")
            .or(nested.and_then(|n| n.attribute("name")));
        let tag = node.tag_name().name();
        let generator = children(node, "generator")
            .next()
            .and_then(|g| g.attribute("class"));
        Column {
            names: vec![name.unwrap_or(default).to_owned()],
            certainty: match children(node, "column").count() {
                0 | 1 => Certainty::Settled,
                _ => Certainty::Unknown,
            },
            ty: self.stated_type(node),
            sql_type: stated("sql-type").map(str::to_owned),
            length: number("length"),
            precision: number("precision"),
            scale: number("scale"),
            not_null: stated("not-null") == Some("true") || matches!(tag, "version" | "timestamp"),
            is_key: matches!(tag, "id" | "key-property" | "key-many-to-one"),
            is_unconstrained: stated("not-found") == Some("ignore")
                || stated("foreign-key") == Some("none"),
            is_identity: matches!(
                generator.or(node.attribute("generator")),
                Some("identity" | "native")
            ),
        }
    }

    fn stated_type(&self, node: Node) -> Option<Type> {
        let nested = || children(node, "type").next()?.attribute("name");
        let written = node.attribute("type").or_else(nested)?;
        let mut typedefs = children(self.root, "typedef");
        let typedef = typedefs.find(|typedef| typedef.attribute("name") == Some(written));
        let written = typedef
            .and_then(|t| t.attribute("class"))
            .unwrap_or(written);
        Some(types::named(
            self.index,
            written,
            self.root.attribute("namespace"),
        ))
    }

    fn form(&self, column: &Column, class: TypeId, member: &str) -> Form {
        (column.ty.as_ref()).map_or(NUMBER, |stated| {
            types::form(self.index, class, member, stated)
        })
    }
}

fn is_formula(node: Node) -> bool {
    node.has_attribute("formula") || children(node, "formula").next().is_some()
}
