//! Follows the builder calls of `BuildModel` into a `Model`.

use rustc_hash::FxHashMap;

use super::chain::{Step, chains};
use crate::csharp::{Index, Stmt};
use crate::model::TableKind;
use crate::orm::ef_store::{
    Entity, EntityId, Generated, Model, Ownership, Property, Relationship, Store, StoreName,
};

/// The model, and the lines of the entities that it does not name by a text.
pub fn read<'a>(index: &'a Index, statements: &'a [Stmt]) -> (Model<'a>, Vec<u32>) {
    let mut reader = Reader::default();
    for step in chains(index, statements).iter().flatten() {
        reader.model_step(step);
    }
    inherit_schemas(&mut reader.model);
    (reader.model, reader.unread)
}

/// Before version 6, a single owned type's table is written without the schema of its owner.
fn inherit_schemas(model: &mut Model) {
    for id in 0..model.entities.len() {
        let entity = &model.entities[id];
        let ownership = entity.owner.as_ref().filter(|ownership| !ownership.many);
        let Some(ownership) = ownership.filter(|_| entity.table.schema.is_none()) else {
            continue;
        };
        let owners = (model.lineage(ownership.owner).map(|owner| &owner.table))
            .find(|table| table.name != StoreName::Unstated)
            .filter(|table| model.is_before(6) || table.name == entity.table.name);
        model.entities[id].table.schema = owners.and_then(|table| table.schema.clone());
    }
}

#[derive(Default)]
struct Reader<'a> {
    model: Model<'a>,
    ids: FxHashMap<String, EntityId>,
    unread: Vec<u32>,
}

impl<'a> Reader<'a> {
    fn model_step(&mut self, step: &Step<'a>) {
        self.model.marks.extend(step.vendor);
        self.model.marks.insert(step.name);
        match step.name {
            "Entity" | "SharedTypeEntity" => match step.text(0) {
                Some(name) => {
                    let known = self.ids.get(&name).copied();
                    let id = known.unwrap_or_else(|| self.add(name, None));
                    self.entity_block(id, step);
                }
                None => self.unread.push(step.line),
            },
            "DefaultSchema" => self.model.default_schema = step.text(0),
            "ProductVersion" => {
                let major = |version: String| version.split('.').next()?.parse().ok();
                self.model.major_version = step.text(0).and_then(major);
            }
            _ => self.model.uses_sequences |= identity(step) == Some(false),
        }
    }

    fn add(&mut self, name: String, owner: Option<Ownership>) -> EntityId {
        let id = self.model.entities.len();
        self.ids.entry(name.clone()).or_insert(id);
        self.model.entities.push(Entity {
            name,
            owner,
            ..Entity::default()
        });
        id
    }

    fn entity_block(&mut self, id: EntityId, step: &Step<'a>) {
        for chain in step.block() {
            let vendors = chain.iter().filter_map(|step| step.vendor);
            self.model.marks.extend(vendors);
            self.entity_chain(id, &chain);
        }
    }

    fn entity_chain(&mut self, id: EntityId, chain: &[Step<'a>]) {
        let Some((first, rest)) = chain.split_first() else {
            return;
        };
        let entity = &mut self.model.entities[id];
        let turns_on = |name| rest.iter().any(|step| step.name == name && step.is_on());
        match first.name {
            "Property" | "PrimitiveCollection" | "IndexerProperty" => {
                let Some(name) = first.names().pop() else {
                    return self.unread.push(first.line);
                };
                let property = entity.property(name);
                if let Some(ty) = first.type_arguments.first() {
                    property.ty = ty.clone();
                }
                rest.iter().for_each(|step| set_facet(property, step));
            }
            "Key" => entity.key = first.names(),
            "Index" | "AlternateKey" => {
                entity.indexed.extend(first.names());
                let filtered = |step: &Step| step.name == "Filter" && step.text(0).is_some();
                let unique = first.name == "AlternateKey" || turns_on("IsUnique");
                if unique && !rest.iter().any(filtered) {
                    entity.unique_keys.push(first.names());
                }
            }
            "Navigation" if turns_on("IsRequired") => {
                entity.required_navigations.extend(first.text(0));
            }
            "Navigation" => {}
            "Discriminator" => entity.has_discriminator = true,
            "BaseType" => {
                let base = first.text(0).and_then(|name| self.ids.get(&name).copied());
                entity.base = base.filter(|&base| base < id);
            }
            "One" | "WithOwner" => self.relationship(id, first, rest),
            "OwnsOne" | "OwnsMany" => self.owned(id, first),
            "ComplexProperty" | "ComplexCollection" => self.complex(id, first),
            _ => chain.iter().for_each(|step| set_mapping(entity, step)),
        }
    }

    fn relationship(&mut self, id: EntityId, first: &Step<'a>, rest: &[Step<'a>]) {
        let entities = &mut self.model.entities;
        let mut relationship = Relationship::default();
        // The keys of a one-to-one relationship start with the name of their entity.
        let skipped = rest.iter().filter(|step| step.name == "WithOne").count();
        for step in rest {
            let names = || step.names().into_iter().skip(skipped).collect();
            match step.name {
                "WithOne" => relationship.inverse = step.text(0),
                "ForeignKey" => relationship.properties = names(),
                "PrincipalKey" => relationship.principal_key = names(),
                "IsConstrained" => relationship.is_unconstrained |= !step.is_on(),
                "ExcludeForeignKeyFromMigrations" => relationship.is_unconstrained |= step.is_on(),
                _ => {}
            }
        }
        relationship.principal = first.text(0).and_then(|name| self.ids.get(&name).copied());
        // Before version 3 an ownership is a `HasOne`, and before 2.2 an owned type has no key.
        if let Some(ownership) = &entities[id].owner
            && (first.name == "WithOwner"
                || relationship.inverse.as_ref() == Some(&ownership.navigation))
        {
            relationship.principal = Some(ownership.owner);
            relationship.inverse = Some(ownership.navigation.clone());
            if entities[id].key.is_empty() {
                entities[id].key.clone_from(&relationship.properties);
            }
        }
        entities[id].relationships.push(relationship);
    }

    fn owned(&mut self, owner: EntityId, step: &Step<'a>) {
        let (Some(name), Some(navigation)) = (step.text(0), step.text(1)) else {
            return self.unread.push(step.line);
        };
        let ownership = Ownership {
            owner,
            navigation,
            many: step.name == "OwnsMany",
        };
        let id = self.add(name, Some(ownership));
        self.entity_block(id, step);
    }

    /// A complex type has no identity, so its members become properties of what holds it.
    fn complex(&mut self, holder: EntityId, step: &Step<'a>) {
        let Some(name) = step.names().into_iter().next() else {
            return self.unread.push(step.line);
        };
        let id = self.add(String::new(), None);
        self.entity_block(id, step);
        let complex = std::mem::take(&mut self.model.entities[id]);
        self.model.entities[id].table.name = StoreName::None;
        let members = match complex.json_column {
            Some(document) => vec![Property {
                required: true,
                ..document
            }],
            None => complex.properties,
        };
        let members = members.into_iter().map(|member| Property {
            name: match member.name.as_str() {
                "" => name.clone(),
                own => format!("{name}_{own}"),
            },
            in_optional: member.in_optional || !complex.required,
            ..member
        });
        self.model.entities[holder].properties.extend(members);
    }
}

/// Applies a call that says where or how a whole entity is stored.
fn set_mapping<'a>(entity: &mut Entity<'a>, step: &Step<'a>) {
    match step.name {
        "ToTable" | "TableName" => set_store(&mut entity.table, step),
        "ToView" | "ViewName" => set_store(&mut entity.view, step),
        "Schema" => entity.table.schema = step.text(0),
        "SplitToTable" | "SplitToView" => {
            let mut store = Store::default();
            set_store(&mut store, step);
            let kind = match step.name {
                "SplitToView" => TableKind::View,
                _ => TableKind::Table,
            };
            entity.splits.push((kind, store));
        }
        "ToFunction" | "FunctionName" | "ToSqlQuery" | "SqlQuery" => {
            if entity.table.name == StoreName::Unstated && step.text(0).is_some() {
                entity.table.name = StoreName::None;
            }
        }
        "ToJson" | "ContainerColumnName" => {
            entity
                .json_column
                .get_or_insert_with(Property::document)
                .column = step.text(0);
        }
        "ColumnType" | "ContainerColumnType" => {
            entity
                .json_column
                .get_or_insert_with(Property::document)
                .column_type = step.text(0);
        }
        "UseTpcMappingStrategy" => entity.table_per_concrete_type = true,
        "DiscriminatorProperty" => entity.has_discriminator = true,
        "IsRequired" => entity.required = step.is_on(),
        "Data" => entity.seeds.extend(&step.arguments),
        _ => set_table_detail(&mut entity.table, step),
    }
}

fn set_store(store: &mut Store, step: &Step) {
    if !step.starts_with_lambda() {
        store.name = step.text(0).map_or(StoreName::None, StoreName::Named);
        store.schema = step.text(1).or(store.schema.take());
    }
    for chain in step.block() {
        match chain.as_slice() {
            [first, rest @ ..] if first.name == "Property" => {
                let renaming = rest.iter().find(|step| step.name == "ColumnName");
                let column = renaming.and_then(|step| step.text(0));
                store.properties.extend(first.text(0).zip(Some(column)));
            }
            steps => steps.iter().for_each(|step| set_table_detail(store, step)),
        }
    }
}

fn set_table_detail(store: &mut Store, step: &Step) {
    match step.name {
        "Comment" => store.comment = step.text(0),
        "ExcludeFromMigrations" | "IsTableExcludedFromMigrations" => {
            store.is_borrowed = step.is_on();
        }
        "IsTemporal" => {
            let period = store.period.take().filter(|_| step.is_on());
            let usual = || ["PeriodStart", "PeriodEnd"].map(str::to_owned);
            store.period = period.or_else(|| step.is_on().then(usual));
            for detail in step.block().iter().flatten() {
                set_table_detail(store, detail);
            }
        }
        "PeriodStart" | "TemporalPeriodStartPropertyName" => set_bound(store, 0, step),
        "PeriodEnd" | "TemporalPeriodEndPropertyName" => set_bound(store, 1, step),
        "UseHistoryTable" => store.history = (step.text(0), step.text(1)),
        "CheckConstraint" => store.checks.extend(step.text(1)),
        _ => {}
    }
}

fn set_bound(store: &mut Store, at: usize, step: &Step) {
    if let Some((period, name)) = store.period.as_mut().zip(step.text(0)) {
        period[at] = name;
    }
}

fn set_facet<'a>(property: &mut Property<'a>, step: &Step<'a>) {
    match step.name {
        "ColumnName" => property.column = step.text(0),
        "ColumnType" => property.column_type = step.text(0),
        "ColumnOrder" => property.order = step.integer(0),
        "IsRequired" => property.required = step.is_on(),
        "MaxLength" => property.max_length = step.integer(0),
        "Precision" => property.precision = step.integer(0).zip(Some(step.integer(1))),
        "IsUnicode" | "Unicode" => property.ansi = !step.is_on(),
        "IsFixedLength" => property.fixed_length = step.is_on(),
        "IsConcurrencyToken" => property.concurrency_token = step.is_on(),
        "ValueGeneratedOnAdd" => property.generated = Generated::OnAdd,
        "ValueGeneratedOnAddOrUpdate" => property.generated = Generated::OnAddOrUpdate,
        "DefaultValue" => property.default_value = step.arguments.first().copied(),
        "DefaultValueSql" => property.default_sql = step.text(0),
        "ComputedColumnSql" => property.computed = step.text(0),
        "Comment" => property.comment = step.text(0),
        _ => property.identity = identity(step).or(property.identity),
    }
}

/// Whether the step chooses IDENTITY, if it chooses how keys are made at all.
fn identity(step: &Step) -> Option<bool> {
    match step.name {
        "UseIdentityColumn" | "UseIdentityColumns" => Some(true),
        "UseHiLo" | "UseSequence" | "UseKeySequences" => Some(false),
        "ValueGenerationStrategy" => {
            Some(step.arguments.first()?.member_name()? == "IdentityColumn")
        }
        _ => None,
    }
}
