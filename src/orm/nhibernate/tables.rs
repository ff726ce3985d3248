//! The tables that `SchemaExport` would make from the mappings.

use super::class_map::{Certainty, ClassMap, Column, Inheritance, Item, Rows, Table};
use super::dialect::{Dialect, other_engine};
use super::doubts::{lacks_columns, left_out, named_or_left_out, push};
use super::{Maps, types, unquoted};
use crate::csharp::{Index, Scope, Type, TypeId};
use crate::model::{self, ForeignKey, ObjectName};
use crate::orm::Form;
use crate::orm::code_first::{ClassModel, ClassTable, Presence, object_name};
use crate::orm::shared::members::NUMBER;

const CREATORS: [&str; 3] = ["SchemaExport", "SchemaUpdate", "SchemaAutoAction"];

pub fn read(index: &Index) -> ClassModel<'_> {
    let maps = Maps::read(index);
    if maps.all.is_empty() {
        return ClassModel::default();
    }
    let creators = CREATORS.iter().flat_map(|word| index.mentioning(word));
    let mut reader = Reader {
        index,
        maps: &maps,
        dialect: Dialect::of(index),
        creators: creators.map(|id| index[id].site.scope).collect(),
        tables: Vec::new(),
        additions: Vec::new(),
    };
    let (shared, own): (Vec<_>, Vec<_>) =
        (maps.all.iter()).partition(|map| maps.inheritance(map) == Inheritance::Shared);
    own.into_iter()
        .chain(shared)
        .for_each(|map| reader.add_class(map));
    reader.tables.append(&mut reader.additions);
    ClassModel {
        tables: reader.tables,
        other_engine: other_engine(index),
    }
}

struct Reader<'m, 'i> {
    index: &'i Index,
    maps: &'m Maps<'i>,
    dialect: Dialect<'i>,
    creators: Vec<Scope>,
    tables: Vec<ClassTable<'i>>,
    /// Collections' tables and keys, which yield to the columns that classes map themselves.
    additions: Vec<ClassTable<'i>>,
}

/// Where a list of items is.
#[derive(Clone, Copy)]
struct Place<'a> {
    map: &'a ClassMap,
    /// The class or component that has the members.
    holder: TypeId,
    prefix: &'a str,
}

impl<'i> Reader<'_, 'i> {
    fn add_class(&mut self, map: &ClassMap) {
        let (index, maps) = (self.index, self.maps);
        let (lineage, inheritance) = (maps.lineage(map), maps.inheritance(map));
        let Some(home) = maps.home(map) else { return };
        let mut table = self.table(map, &home.table);
        if home.is_not_created {
            let cause = "these classes map a view or a query, so they are left out:";
            return self.tables.push(left_out(table, cause));
        }
        if inheritance == Inheritance::Joined {
            let parent = lineage.get(1).map(|parent| parent.class);
            self.add_reference(
                &mut table,
                &Column {
                    is_key: true,
                    ..map.key.clone()
                },
                "",
                parent,
            );
        }
        let repeated = if inheritance == Inheritance::Union {
            &lineage[..]
        } else {
            &lineage[..1]
        };
        for source in repeated.iter().rev() {
            let place = Place {
                map: source,
                holder: source.class,
                prefix: "",
            };
            self.add_items(&mut table, place, &source.items);
        }
        if let Some(column) = &map.discriminator {
            let column = Column {
                not_null: true,
                ..column.clone()
            };
            self.add_column(&mut table, &column, "", &Type::STRING, &NUMBER);
        }
        if inheritance == Inheritance::Root && table.table.primary_key.is_empty() {
            table.doubt_package_base(index);
        }
        let is_union = |other: &ClassMap| {
            index.derives_from(other.class, map.class)
                && maps.inheritance(other) == Inheritance::Union
        };
        if !(index[map.class].modifiers.is_abstract && maps.all.iter().any(is_union)) {
            self.tables.push(named_or_left_out(table, &home.table));
        }
    }

    fn table(&self, map: &ClassMap, table: &Table) -> ClassTable<'i> {
        let name = match table.names.first() {
            Some(name) if !name.has_unknown_schema() => object_name(name),
            name => ObjectName::new(
                "?",
                name.map_or(&self.index[map.class].name, |name| &name.name),
            ),
        };
        ClassTable {
            presence: if self.creators.is_empty() {
                Presence::Queried
            } else {
                Presence::Created
            },
            creators: self.creators.clone(),
            ..ClassTable::added(map.mapping_class.unwrap_or(map.class), name)
        }
    }

    fn add_items(&mut self, table: &mut ClassTable<'i>, place: Place, items: &[Item]) {
        for item in items {
            let own = types::element(self.index, place.holder, item.member());
            match item {
                Item::Property { column, form, .. } => {
                    self.add_column(table, column, place.prefix, &own, form)
                }
                Item::Reference { column, .. } => {
                    self.add_reference(table, column, place.prefix, own.declared())
                }
                Item::Component { prefix, items, .. } => {
                    match own.declared().filter(|_| !items.is_empty()) {
                        Some(holder) => {
                            let prefix = &format!("{}{prefix}", place.prefix);
                            self.add_items(
                                table,
                                Place {
                                    holder,
                                    prefix,
                                    ..place
                                },
                                items,
                            );
                        }
                        None => lacks_columns(table),
                    }
                }
                Item::Join {
                    table: name,
                    key,
                    items,
                } => {
                    let mut joined = self.table(place.map, name);
                    self.add_reference(
                        &mut joined,
                        &Column {
                            is_key: true,
                            ..key.clone()
                        },
                        "",
                        Some(place.map.class),
                    );
                    self.add_items(&mut joined, place, items);
                    self.additions.push(named_or_left_out(joined, name));
                }
                Item::Collection {
                    table: name,
                    key,
                    index,
                    rows,
                    ..
                } => {
                    self.add_collection(place.map, &own, name, (key, index.as_ref()), rows);
                }
                Item::Unread => lacks_columns(table),
            }
        }
    }

    fn add_collection(
        &mut self,
        map: &ClassMap,
        element: &Type,
        name: &Table,
        (key, index): (&Column, Option<&Column>),
        rows: &Rows,
    ) {
        let home = element
            .declared()
            .and_then(|class| self.maps.home(self.maps.of(class)?));
        let (map_of_table, name) = match (rows, home) {
            (Rows::Entities | Rows::ReferringEntities, Some(home)) if !home.is_not_created => {
                (home, &home.table)
            }
            (Rows::Entities | Rows::ReferringEntities, _) => return,
            _ => (map, name),
        };
        let mut table = self.table(map_of_table, name);
        let is_own_table = !matches!(rows, Rows::Entities | Rows::ReferringEntities);
        let required = |column: &Column| Column {
            not_null: column.not_null || is_own_table,
            ..column.clone()
        };
        let own_map = element.declared().and_then(|class| self.maps.of(class));
        let is_in_join = !is_own_table && own_map.is_some_and(|own| joins_column(own, key));
        if !matches!(rows, Rows::ReferringEntities) && !is_in_join {
            self.add_reference(&mut table, &required(key), "", Some(map.class));
        }
        match (rows, element.declared()) {
            (Rows::Values(column, form), _) => {
                self.add_column(&mut table, column, "", element, form)
            }
            (Rows::Components(items), Some(holder)) => self.add_items(
                &mut table,
                Place {
                    map,
                    holder,
                    prefix: "",
                },
                items,
            ),
            (Rows::Links(column), target) => {
                self.add_reference(&mut table, &required(column), "", target)
            }
            _ => {}
        }
        if let Some(index) = index {
            self.add_column(&mut table, &required(index), "", &Type::INT, &NUMBER);
        }
        self.additions.push(named_or_left_out(table, name));
    }

    fn add_column(
        &self,
        table: &mut ClassTable,
        column: &Column,
        prefix: &str,
        own: &Type,
        form: &Form,
    ) {
        push(
            table,
            column,
            prefix,
            self.dialect.sql_type(column, own, form),
        );
    }

    fn add_reference(
        &self,
        table: &mut ClassTable,
        column: &Column,
        prefix: &str,
        target: Option<TypeId>,
    ) {
        let key = target.and_then(|class| self.key_of(class));
        let stated = column.sql_type.as_deref().map(str::to_lowercase);
        let sql_type = stated.or(key.as_ref().and_then(|(_, sql_type)| sql_type.clone()));
        let name = push(table, column, prefix, sql_type);
        // Only the schema tools make constraints. Otherwise the mapping gives a join.
        let is_constrained = !self.creators.is_empty() && !column.is_unconstrained;
        if let (Some(name), Some((Some(key), _)), true) = (name, key, is_constrained) {
            table.table.foreign_keys.push(ForeignKey {
                columns: vec![name],
                ..key
            });
        }
    }

    /// A foreign key to the class, whose `columns` the caller fills in, and the key's SQL type.
    /// `None` unless the class's key is one column.
    fn key_of(&self, class: TypeId) -> Option<(Option<ForeignKey>, Option<String>)> {
        let (maps, map) = (self.maps, self.maps.of(class)?);
        let root = *maps.lineage(map).last()?;
        let mut keys = root.items.iter().filter_map(|item| match item {
            Item::Property {
                member,
                column,
                form,
            } if column.is_key => Some((member, column, form)),
            _ => None,
        });
        let (member, id, form) = keys.next().filter(|_| keys.next().is_none())?;
        let sql_type =
            self.dialect
                .sql_type(id, &types::element(self.index, root.class, member), form);
        let home = maps.home(map)?;
        let column = if maps.inheritance(home) == Inheritance::Joined {
            &home.key
        } else {
            id
        };
        let is_known = home.table.certainty.max(column.certainty) != Certainty::Unknown
            && !home.is_not_created
            && !home.unions_subclasses;
        let key = (home.table.names.first().zip(column.names.first())).filter(|_| is_known);
        let key = key.map(|(table, column)| ForeignKey {
            columns: Vec::new(),
            referenced_table: object_name(table),
            referenced_columns: vec![unquoted(column)],
        });
        Some((key, sql_type))
    }
}

/// Whether the class has a reference by this column in a joined table.
fn joins_column(map: &ClassMap, key: &Column) -> bool {
    let mut joined = map.items.iter().flat_map(|item| match item {
        Item::Join { items, .. } => &items[..],
        _ => &[],
    });
    joined.any(|item| match item {
        Item::Reference { column, .. } => (column.names.first().zip(key.names.first()))
            .is_some_and(|(own, key)| model::same_name(own, key)),
        _ => false,
    })
}
