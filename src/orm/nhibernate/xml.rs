//! `.hbm.xml` files.

use roxmltree::Node;

use super::class_map::{ClassMap, Inheritance, Item};
use super::{table_name, types};
use crate::csharp::{Index, TypeId};
use crate::model::Literal;
use crate::orm::shared::members::{NUMBER, find_member};
use crate::orm::shared::xml::{MAX_NESTING, children, documents, location};
use crate::orm::{Form, TableName};
use crate::sources::SourceFile;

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
            table: node.attribute("table").map(str::to_owned),
            schema: self.schema(node).map(str::to_owned),
            items: self.items(node, class, MAX_NESTING),
            discriminator: discriminator.map(|node| column(node).unwrap_or("class".to_owned())),
            discriminator_value: node.attribute("discriminator-value").map(literal),
            is_filtered: node.has_attribute("where"),
            ..ClassMap::new(class, inheritance, location(self.file, node))
        })
    }

    fn schema<'n>(&'n self, node: Node<'n, '_>) -> Option<&'n str> {
        node.attribute("schema").or(self.root.attribute("schema"))
    }

    fn table(&self, node: Node) -> Option<TableName> {
        let table = node.attribute("table").or(node.attribute("name"))?;
        Some(table_name(self.schema(node), table))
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
                ("join", _) => items.extend(self.table(node).map(|table| Item::Join {
                    table,
                    items: self.items(node, class, depth),
                })),
                (_, Some(member)) => items.extend(self.item(node, class, member.to_owned(), depth)),
                _ => {}
            }
        }
        items
    }

    fn item(&self, node: Node, class: TypeId, member: String, depth: usize) -> Option<Item> {
        if is_formula(node) || children(node, "column").count() > 1 {
            return None;
        }
        Some(match node.tag_name().name() {
            "id" | "property" | "key-property" | "version" | "timestamp" => Item::Property {
                column: column(node),
                form: self.form(node, class, &member).unwrap_or(NUMBER),
                member,
            },
            "many-to-one" | "key-many-to-one" if !node.has_attribute("property-ref") => {
                Item::Reference {
                    column: column(node).unwrap_or(member.clone()),
                    member,
                }
            }
            "component" | "composite-id" => {
                let inner = find_member(self.index, class, &member)?.1.declared()?;
                Item::Component {
                    member,
                    prefix: String::new(),
                    items: self.items(node, inner, depth),
                }
            }
            "set" | "bag" | "list" | "idbag" | "array" => {
                let element = children(node, "element").next()?;
                Item::Elements {
                    table: self.table(node)?,
                    column: column(element)?,
                    form: self.form(element, class, &member),
                    member,
                }
            }
            _ => return None,
        })
    }

    fn form(&self, node: Node, class: TypeId, member: &str) -> Option<Form> {
        let nested = || children(node, "type").next()?.attribute("name");
        let written = node.attribute("type").or_else(nested)?;
        let mut typedefs = children(self.root, "typedef");
        let typedef = typedefs.find(|typedef| typedef.attribute("name") == Some(written));
        let written = typedef
            .and_then(|t| t.attribute("class"))
            .unwrap_or(written);
        let stated = types::named(self.index, written, self.root.attribute("namespace"));
        Some(types::form(self.index, class, member, &stated))
    }
}

fn column(node: Node) -> Option<String> {
    let nested = || children(node, "column").next()?.attribute("name");
    node.attribute("column").or_else(nested).map(str::to_owned)
}

fn is_formula(node: Node) -> bool {
    node.has_attribute("formula") || children(node, "formula").next().is_some()
}
