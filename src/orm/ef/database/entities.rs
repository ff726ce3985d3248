//! Writes a finished draft as the model that its snapshot would record.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::properties::properties;
use crate::csharp::{Constant, Type};
use crate::model::TableKind;
use crate::orm::TableName;
use crate::orm::ef::DraftId;
use crate::orm::ef::builder::Builder;
use crate::orm::ef::context::Version;
use crate::orm::ef::draft::{Draft, IndexDraft, Strategy};
use crate::orm::ef::foreign_keys::ForeignKey;
use crate::orm::ef::store::{
    Entity, EntityId, Model, Ownership, Property, Relationship, Store, StoreName,
};

const QUERYING_METHODS: [&str; 5] = [
    "FromSql",
    "FromSqlRaw",
    "FromSqlInterpolated",
    "SqlQuery",
    "SqlQueryRaw",
];

pub fn model<'i>(builder: &mut Builder<'i>, is_created: bool) -> Model<'i> {
    let draft = &mut builder.host.draft;
    let stated = Vec::from_iter(draft.types.iter().map(|own| own.properties.len()));
    let (mut live, keys) = draft.complete();
    draft.doubt_renaming_loops(&live, &stated);
    live.retain(|id| !draft.is_complex(*id));
    live.sort_by_cached_key(|id| draft.depth(*id));
    let positions: FxHashMap<DraftId, EntityId> = live.iter().copied().zip(0..).collect();
    let mut model = Model {
        is_ef6: draft.context.version == Version::Six,
        uses_sequences: draft.uses_sequences,
        ..Model::default()
    };
    for id in live {
        let properties = properties(builder, id, &keys);
        let draft = &mut builder.host.draft;
        let has_table = draft.has_table(id, is_created);
        let mut entity = draft.entity_of(id, &positions, properties);
        if !has_table {
            (entity.table.name, entity.view.name) = (StoreName::None, StoreName::None);
        }
        draft.add_keys(id, &keys, &positions, &mut entity);
        model.entities.push(entity);
    }
    model
}

impl<'i> Draft<'i> {
    /// `stated` is how many properties each type had before the conventions were applied.
    fn doubt_renaming_loops(&mut self, live: &[DraftId], stated: &[usize]) {
        let [tables, columns] = self.renaming_loops.clone();
        for &id in live {
            let count = stated.get(id).copied();
            let mut added = self.types[id]
                .properties
                .iter()
                .skip(count.unwrap_or_default());
            let has_shadows =
                self.table_owner(id) == id && added.any(|own| self.member(id, &own.name).is_none());
            let location = tables
                .clone()
                .filter(|_| count.is_none())
                .or(columns.clone().filter(|_| has_shadows));
            if let Some(location) = location {
                let cause = "a loop may also rename link tables and shadow columns".to_owned();
                self.doubt(Some(id), location, cause);
            }
        }
    }

    /// Greater than that of its base type, and of its owner.
    fn depth(&self, id: DraftId) -> usize {
        match &self.types[id].owner {
            Some(ownership) => self.depth(ownership.owner) + 1,
            None => self.lineage(id).len(),
        }
    }

    /// False where the table cannot be known, which is noted as a doubt, or seems not to exist.
    fn has_table(&mut self, id: DraftId, is_created: bool) -> bool {
        let (index, draft) = (self.index, &self.types[id]);
        let class = &index[self.class(id)];
        let is_stated = self.stated_table(id).is_some() || draft.view.is_some();
        let is_keyless = self.is_keyless(id);
        let lacks_key = !is_keyless && draft.owner.is_none() && self.key(id).is_empty();
        let mut chain = index.class_chain(class.id);
        let (cause, has_table) = match index
            .unresolved_base(class.id)
            .and_then(Type::external_name)
        {
            _ if draft.table.unknown => return false,
            _ if is_keyless && !is_stated && !is_created && self.is_query_result(id) => {
                return false;
            }
            _ if chain.any(|class| index[class].attribute("Abridged").is_some()) => (
                "a package's own tables are known only in part".to_owned(),
                false,
            ),
            Some(base) if self.root(id) == id && self.is_entity_base(base) => {
                (format!("the base class {base} is not in the source"), true)
            }
            _ if draft.presumed => {
                let is_plausible = !lacks_key && !class.modifiers.is_abstract;
                (
                    "a scan that cannot be evaluated picks the entities".to_owned(),
                    is_plausible,
                )
            }
            _ if lacks_key && draft.view.is_none() && !draft.tableless => {
                ("no primary key was found".to_owned(), draft.named)
            }
            _ => return true,
        };
        self.doubt(Some(id), index.location(class.sites[0]), cause);
        has_table
    }

    /// The base classes of value objects and observable objects have no stored members.
    fn is_entity_base(&self, name: &str) -> bool {
        !["Object", "ValueObject", "ObservableObject", "BindableBase"].contains(&name)
    }

    /// A keyless class with no table of its own name mostly holds the rows of a procedure.
    fn is_query_result(&self, id: DraftId) -> bool {
        let (index, sets) = (self.index, &self.types[id].sets);
        let names = sets.iter().map(String::as_str).chain([self.class_name(id)]);
        let users = Vec::from_iter(names.flat_map(|name| index.mentioning(name)));
        let mut queries = QUERYING_METHODS
            .iter()
            .flat_map(|method| index.mentioning(method));
        sets.is_empty() || queries.any(|member| users.contains(&member))
    }

    fn entity_of(
        &self,
        id: DraftId,
        positions: &FxHashMap<DraftId, EntityId>,
        properties: Vec<Property<'i>>,
    ) -> Entity<'i> {
        let draft = &self.types[id];
        let family = self.family(self.root(id));
        let per_concrete_type =
            (family.iter()).any(|id| self.strategy(*id) == Some(Strategy::ConcreteType));
        let has_no_rows = per_concrete_type && self.index[self.class(id)].modifiers.is_abstract;
        let mut table = match self.table_owner(id) == id {
            true => store(self.tables(id).into_iter().next().filter(|_| !has_no_rows)),
            false => Store::default(),
        };
        if let (StoreName::Named(name), Some(likeliest)) = (&mut table.name, &draft.table.likeliest)
        {
            name.clone_from(likeliest);
        }
        table.comment = self.comment(id);
        table.checks.clone_from(&draft.checks);
        table.is_borrowed = draft.is_borrowed;
        table.period.clone_from(&draft.period);
        table.properties = (draft.renamed.iter().rev().cloned())
            .map(|(own, name)| (own, Some(name)))
            .collect();
        let owner = draft.owner.as_ref().and_then(|ownership| {
            Some(Ownership {
                owner: *positions.get(&ownership.owner)?,
                navigation: ownership.navigation.clone(),
                many: ownership.many,
            })
        });
        Entity {
            name: self.entity_name(id).to_owned(),
            base: self
                .lineage(id)
                .get(1)
                .and_then(|base| positions.get(base))
                .copied(),
            owner,
            properties,
            key: self.key(id),
            splits: self.splits(id, &table),
            table,
            view: self
                .view(id)
                .map(|view| store(Some(view)))
                .unwrap_or_default(),
            table_per_concrete_type: per_concrete_type,
            required_navigations: self.required_navigations(id),
            json_column: draft.json.then(|| Property {
                column: draft.json_column.clone(),
                ..Property::document()
            }),
            ..Entity::default()
        }
    }

    fn splits(&self, id: DraftId, own: &Store) -> Vec<(TableKind, Store)> {
        let mut splits = BTreeMap::<_, Store>::new();
        for property in &self.types[id].properties {
            let is_other = |table: &&TableName| own.name != StoreName::Named(table.name.clone());
            if let Some(table) = property.table.as_ref().filter(is_other) {
                let schema = table.schema.clone().or(self.default_schema.clone());
                let split = splits.entry(&table.name);
                let split =
                    split.or_insert_with(|| store(Some(TableName::new(schema, &table.name))));
                split.properties.push((property.name.clone(), None));
            }
        }
        splits
            .into_values()
            .map(|split| (TableKind::Table, split))
            .collect()
    }

    fn required_navigations(&self, id: DraftId) -> Vec<String> {
        let members = self.index.value_members(&self.types[id].ty).into_iter();
        let navigations = members.filter(|(_, ty)| ty.declared().is_some());
        let names = navigations.map(|(member, _)| self.index[member].name.to_string());
        names
            .filter(|name| self.requires_navigation(id, name))
            .collect()
    }

    /// Whether the owned or complex value, or the other part of a split row, is always there.
    pub fn requires_navigation(&self, id: DraftId, name: &str) -> bool {
        let mut stated = self.types[id].required_navigations.iter().rev();
        let declared = || {
            self.member(id, name).is_some_and(|(member, _)| {
                self.attribute(member, "Required").is_some()
                    || self.index.is_declared_non_null(member)
            })
        };
        self.context.version == Version::Six
            || stated
                .find(|(own, _)| own == name)
                .map_or_else(declared, |(_, required)| *required)
    }

    fn add_keys(
        &self,
        id: DraftId,
        keys: &[ForeignKey<'i>],
        positions: &FxHashMap<DraftId, EntityId>,
        entity: &mut Entity<'i>,
    ) {
        let is_core = self.context.version == Version::Core;
        let mut indexes = self.indexes(id);
        for key in keys {
            if key.dependent == id {
                entity.relationships.push(Relationship {
                    principal: positions.get(&key.principal).copied(),
                    inverse: key.inverse.clone(),
                    properties: key.properties.clone(),
                    principal_key: key.principal_key.clone(),
                    is_unconstrained: key.is_unconstrained,
                });
                indexes.extend((key.is_unique && is_core).then(|| IndexDraft {
                    properties: key.properties.clone(),
                    is_unique: true,
                    ..IndexDraft::default()
                }));
            }
            indexes.extend((key.principal == id).then(|| IndexDraft {
                properties: key.principal_key.clone(),
                is_key: true,
                ..IndexDraft::default()
            }));
        }
        let is_shared = self.table_owner(id) != id;
        for index in indexes
            .into_iter()
            .filter(|own| own.properties != entity.key)
        {
            let mut parts =
                (entity.properties.iter_mut()).filter(|own| index.properties.contains(&own.name));
            if index.is_key {
                parts.by_ref().for_each(|part| part.required = true);
            }
            // EF Core leaves NULLs out of a unique index by a filter.
            let has_nulls = is_core && (is_shared || parts.any(|part| !part.required));
            let covers_all_rows = !index.is_filtered.unwrap_or(has_nulls);
            let is_unique = index.is_key || (index.is_unique && covers_all_rows);
            if is_unique && !entity.unique_keys.contains(&index.properties) {
                entity.unique_keys.push(index.properties.clone());
            }
            entity.indexed.extend(index.properties);
        }
    }

    /// As configured, and as `[Index]` says on the class (EF Core) or on its properties (EF6).
    fn indexes(&self, id: DraftId) -> Vec<IndexDraft> {
        let index = self.index;
        let is_unique =
            |attribute| self.index.attribute_flag(attribute, None, "IsUnique") == Some(true);
        let mut indexes = self.types[id].indexes.clone();
        let on_class = self
            .own_classes(id)
            .flat_map(|class| &index[class].attributes);
        indexes.extend(
            on_class
                .filter(|own| own.name == "Index")
                .map(|attribute| IndexDraft {
                    properties: self.listed_properties(attribute),
                    is_unique: is_unique(attribute),
                    ..IndexDraft::default()
                }),
        );
        let mut named = BTreeMap::<String, Vec<_>>::new();
        let members = self
            .own_classes(id)
            .flat_map(|class| index.members_of(class));
        for member in members.filter(|_| self.context.version == Version::Six) {
            for attribute in member.attributes.iter().filter(|own| own.name == "Index") {
                let name = index.attribute_argument(attribute, Some(0), "name");
                let name = name
                    .and_then(|name| index.constant(name))
                    .as_ref()
                    .and_then(Constant::display);
                let order = self.index.attribute_number(attribute, Some(1), "Order");
                let parts = named.entry(name.unwrap_or_else(|| format!("IX_{}", member.name)));
                parts
                    .or_default()
                    .push((order, member.name.to_string(), is_unique(attribute)));
            }
        }
        indexes.extend(named.into_values().map(|mut parts| {
            parts.sort();
            IndexDraft {
                is_unique: parts.iter().any(|(.., is_unique)| *is_unique),
                properties: parts.into_iter().map(|(_, name, _)| name).collect(),
                ..IndexDraft::default()
            }
        }));
        indexes
    }
}

fn store(table: Option<TableName>) -> Store {
    let (name, schema) = match table {
        Some(table) => (StoreName::Named(table.name), table.schema),
        None => (StoreName::None, None),
    };
    Store {
        name,
        schema,
        ..Store::default()
    }
}
