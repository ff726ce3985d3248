//! Turns a finished draft into entities: one for each class in each table that holds part of it.

use super::DraftId;
use super::builder::Builder;
use super::discovery::{Mapped, Role};
use super::discriminator::discriminator;
use super::draft::{Draft, PropertyDraft, Strategy};
use super::encoding::encoding;
use super::foreign_keys::ForeignKey;
use super::json;
use super::seeds::seeds;
use super::stored_form::stored_form;
use crate::orm::{Entity, EntityModel, Property, Reference, TableName};

/// Keys that are foreign keys to keys that are foreign keys.
const MAX_KEY_CHAIN: usize = 8;

pub fn finish<'i>(builder: &mut Builder<'i>) -> EntityModel<'i> {
    let (live, keys) = builder.host.draft.complete();
    let mut entities = Vec::new();
    for id in live {
        let draft = &builder.host.draft;
        if !draft.is_in_json(id) && !draft.is_classless(id) {
            entities.extend(entities_of(builder, id, &keys));
        }
    }
    entities.retain(|entity: &Entity<'_>| !entity.tables.is_empty());
    EntityModel { entities }
}

fn entities_of<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    keys: &[ForeignKey<'i>],
) -> Vec<Entity<'i>> {
    let draft = &mut builder.host.draft;
    let (members, others): (Vec<_>, Vec<_>) =
        (draft.members(id).into_iter()).partition(|mapped| mapped.role == Role::Column);
    let (class, key) = (draft.class(id), draft.key(id));
    let mut own = Entity::new(class, draft.tables(id));
    own.shares_table = draft.table_owner(id) != id;
    let mut entities = vec![own];
    let mut all = Vec::new();
    for mapped in &members {
        let configured = builder.host.draft.configuration(id, &mapped.name);
        let tables = builder.host.draft.tables_of(id, mapped, &configured);
        let property = property(builder, id, mapped, configured, keys);
        if tables != entities[0].tables && key.contains(&mapped.name) {
            entities[0].properties.push(property.clone());
        }
        let position = entities.iter().position(|entity| entity.tables == tables);
        let position = position.unwrap_or_else(|| {
            entities.push(share(&entities[0], tables));
            entities.len() - 1
        });
        entities[position].properties.push(property.clone());
        all.push(property);
    }
    let documents = others
        .iter()
        .filter_map(|mapped| json::column(builder, id, mapped, keys));
    entities[0].properties.extend(documents);
    entities[0].discriminator = discriminator(builder, id);
    entities[0].seeds = seeds(builder, id, &all);
    let draft = &builder.host.draft;
    describe(draft, id, &mut entities[0]);
    for entity in &mut entities {
        entity.references = references(draft, id, entity, keys);
    }
    entities.extend(elsewhere(draft, id, &entities[0], all));
    entities
}

fn share<'i>(of: &Entity<'i>, tables: Vec<TableName>) -> Entity<'i> {
    Entity {
        shares_table: true,
        ..Entity::new(of.class, tables)
    }
}

/// The same columns in a view, and an owned type's in each table that repeats its owner's.
fn elsewhere<'i>(
    draft: &Draft<'i>,
    id: DraftId,
    own: &Entity<'i>,
    all: Vec<Property>,
) -> Vec<Entity<'i>> {
    let host = draft.table_owner(id);
    let mut places: Vec<_> = draft
        .view(host)
        .into_iter()
        .map(|view| vec![view])
        .collect();
    if draft.types[id].owner.is_some() && draft.strategy(host) == Some(Strategy::ConcreteType) {
        places.extend(
            draft
                .family(host)
                .into_iter()
                .skip(1)
                .map(|derived| draft.tables(derived)),
        );
    }
    let entities = places.into_iter().map(|tables| {
        let mut entity = share(own, tables);
        entity.shares_table = host != id;
        entity.properties.clone_from(&all);
        entity.references.clone_from(&own.references);
        describe(draft, id, &mut entity);
        entity
    });
    entities.collect()
}

fn describe<'i>(draft: &Draft<'i>, id: DraftId, entity: &mut Entity<'i>) {
    entity.comment = draft.comment(id);
    // Under TPC, each table holds the columns that the root's filter tests.
    let repeats = draft.strategy(id) == Some(Strategy::ConcreteType);
    let filtered = &draft.types[if repeats { draft.root(id) } else { id }];
    entity.filters = filtered
        .filters
        .iter()
        .map(|(_, filter)| filter.clone())
        .collect();
}

pub fn property<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    mapped: &Mapped<'i>,
    mut configured: PropertyDraft<'i>,
    keys: &[ForeignKey<'i>],
) -> Property {
    let (index, draft) = (builder.index, &builder.host.draft);
    let mut columns = draft.columns(id, &mapped.name, &configured);
    let mut renamed = draft.types[id].renamed.iter();
    columns.splice(
        ..0,
        renamed
            .rfind(|(own, _)| *own == mapped.name)
            .map(|(_, name)| name.clone()),
    );
    let attribute = mapped
        .member
        .and_then(|member| draft.attribute(member, "Comment"));
    let attributed = attribute.and_then(|a| index.attribute_text(a, Some(0), "comment"));
    let comment = configured.comment.clone().or(attributed);
    let declared = mapped.member.map(|member| index.location(member.site));
    let location = declared.or(configured.location.clone());
    let location = location.unwrap_or_else(|| index.location(index[draft.class(id)].sites[0]));
    if mapped.ty.declared().is_some() {
        draft.inherit_conversion(id, &mapped.name, &mut configured, keys);
    }
    let encoding = encoding(draft, &mapped.ty, &configured);
    let (form, list) = stored_form(builder, mapped.member, &mapped.ty, configured);
    Property {
        name: mapped.name.clone(),
        member: mapped.member.map(|member| member.id),
        columns,
        ty: mapped.ty.clone(),
        form,
        list,
        encoding,
        comment,
        location,
    }
}

fn references<'i>(
    draft: &Draft<'i>,
    id: DraftId,
    entity: &Entity<'i>,
    keys: &[ForeignKey<'i>],
) -> Vec<Reference> {
    let lineage = draft.lineage(id);
    let own = (keys.iter())
        .filter(|key| lineage.contains(&key.dependent) && !draft.is_classless(key.principal));
    let references = own.filter_map(|key| {
        let columns = key
            .properties
            .iter()
            .map(|name| Some(entity.property(name)?.columns.clone()));
        Some(Reference {
            navigation: key.navigation.map(|member| member.id),
            inverse: key.inverse.clone(),
            columns: columns.collect::<Option<_>>()?,
            principal: draft.class(key.principal),
            principal_key: key.principal_key.clone(),
            symbol: key.symbol.clone(),
            location: key.location.clone(),
        })
    });
    references.collect()
}

impl<'i> Draft<'i> {
    /// Applies the conventions. Gives the types that are in the model, and their foreign keys.
    pub fn complete(&mut self) -> (Vec<DraftId>, Vec<ForeignKey<'i>>) {
        let mut live = self.discover();
        self.add_discriminators(&live);
        let keys = self.foreign_keys(&mut live);
        (live, keys)
    }

    pub fn comment(&self, id: DraftId) -> Option<String> {
        let attribute = self.index[self.class(id)].attribute("Comment");
        let attributed = attribute.and_then(|a| self.index.attribute_text(a, Some(0), "comment"));
        self.types[id].comment.clone().or(attributed)
    }

    fn is_in_json(&self, id: DraftId) -> bool {
        let draft = &self.types[id];
        draft.json
            || draft
                .owner
                .as_ref()
                .is_some_and(|o| self.is_in_json(o.owner))
    }

    pub fn view(&self, id: DraftId) -> Option<TableName> {
        let mut view = self.types[id].view.clone()?;
        view.schema = view.schema.or(self.default_schema.clone());
        Some(view)
    }

    /// The candidates for the table that holds one of the type's columns.
    fn tables_of(
        &self,
        id: DraftId,
        mapped: &Mapped<'i>,
        configured: &PropertyDraft<'i>,
    ) -> Vec<TableName> {
        if let Some(split) = &configured.table {
            let schema = split.schema.clone().or(self.default_schema.clone());
            return vec![TableName::new(schema, &split.name)];
        }
        match self.strategy(id) {
            Some(Strategy::ConcreteType) => self.tables(id),
            _ => self.tables(self.home(id, &mapped.name)),
        }
    }

    /// A foreign key with no conversion of its own takes that of the key which it references.
    pub fn inherit_conversion(
        &self,
        id: DraftId,
        name: &str,
        configured: &mut PropertyDraft<'i>,
        keys: &[ForeignKey<'i>],
    ) {
        let referenced = |(id, name): &(DraftId, &str)| {
            let lineage = self.lineage(*id);
            let mut own = keys.iter().filter(|key| lineage.contains(&key.dependent));
            own.find_map(|key| {
                let part = key
                    .properties
                    .iter()
                    .position(|property| property == name)?;
                Some((key.principal, key.principal_key.get(part)?.as_str()))
            })
        };
        let chain = std::iter::successors(Some((id, name)), referenced);
        for (principal, key) in chain.skip(1).take(MAX_KEY_CHAIN) {
            let theirs = self.configuration(principal, key);
            configured.conversions.fill_from(&theirs.conversions);
            let own = &mut configured.facets.column_type;
            *own = own.take().or(theirs.facets.column_type);
        }
    }
}
