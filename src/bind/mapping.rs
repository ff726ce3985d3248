//! Checks each ORM's model against the schema: which entity is which table, and which member is
//! which column.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::csharp::{Index, MemberId};
use crate::flow::Mapping;
use crate::model::{
    ColumnName, DEFAULT_SCHEMA, MappedMember, MissingColumn, ObjectName, Reasoning, Schema, Table,
    same_name,
};
use crate::orm::{Entity, EntityModel, Form, Property, TableName, is_split};

/// An entity whose table the schema has.
pub struct Placed<'m> {
    /// Which model it belongs to.
    pub model: usize,
    pub entity: &'m Entity<'m>,
    /// A position in `Schema::tables`.
    pub table: usize,
    /// Each property that has a column, with that column's position.
    pub columns: Vec<(&'m Property, usize)>,
    pub missing: Vec<&'m Property>,
}

/// The entities that fit the schema. One that does not belongs to another database.
pub fn place<'m>(models: &'m [EntityModel<'m>], schema: &Schema) -> Vec<Placed<'m>> {
    let tables = Tables::new(schema);
    let placed = models.iter().enumerate();
    placed
        .flat_map(|(position, model)| place_model(position, model, &tables))
        .collect()
}

/// The members that no converter stands in front of.
pub fn mappings(placed: &[Placed<'_>], schema: &Schema) -> Vec<Mapping> {
    let mappings = placed.iter().flat_map(|placed| {
        let plain = placed
            .columns
            .iter()
            .filter(|(property, _)| !matches!(property.form, Form::Converted(_)));
        plain.filter_map(|(property, column)| {
            Some(Mapping {
                column: placed.column_name(*column, schema),
                class: placed.entity.class,
                member: property.member?,
            })
        })
    });
    mappings.collect()
}

/// Records which member is which column, and which members have no column.
pub fn record(index: &Index, placed: &[Placed<'_>], schema: &Schema, reasoning: &mut Reasoning) {
    let mut seen = FxHashSet::default();
    for placed in placed {
        let found = placed.columns.iter().map(|(p, column)| (*p, Some(*column)));
        for (property, column) in found.chain(placed.missing.iter().map(|p| (*p, None))) {
            let is_new = |member: &MemberId| seen.insert((placed.table, column, *member));
            let Some(member) = property.member.filter(is_new) else {
                continue;
            };
            let (symbol, location) = (index.symbol(member), property.location.clone());
            match column {
                Some(column) => reasoning.mapped_members.push(MappedMember {
                    column: placed.column_name(column, schema),
                    symbol,
                    location,
                }),
                None => reasoning.missing_columns.push(MissingColumn {
                    table: schema.tables[placed.table].name.clone(),
                    column: property.columns.first().unwrap_or(&property.name).clone(),
                    symbol,
                    location,
                }),
            }
        }
    }
}

impl Placed<'_> {
    pub fn column_name(&self, column: usize, schema: &Schema) -> ColumnName {
        let table = &schema.tables[self.table];
        table.name.column(&table.columns[column].name)
    }

    /// The position of the column of the property of this name.
    pub fn column_of(&self, property: &str) -> Option<usize> {
        let mut columns = self.columns.iter();
        columns.find_map(|(p, column)| (p.name == property).then_some(*column))
    }
}

/// The position of the first candidate that the table has.
pub fn first_column(table: &Table, candidates: &[String]) -> Option<usize> {
    candidates
        .iter()
        .find_map(|name| table.column_position(name))
}

struct Tables<'s> {
    schema: &'s Schema,
    /// By lower-case name: each table's own name and its synonyms, with its position.
    by_name: FxHashMap<String, Vec<(&'s ObjectName, usize)>>,
}

impl<'s> Tables<'s> {
    fn new(schema: &'s Schema) -> Self {
        let mut by_name: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for (position, table) in schema.tables.iter().enumerate() {
            let named = by_name.entry(table.name.name.to_lowercase());
            named.or_default().push((&table.name, position));
        }
        for synonym in &schema.synonyms {
            let mut named = by_name
                .get(&synonym.target.name.to_lowercase())
                .into_iter()
                .flatten();
            if let Some(&(_, position)) = named.find(|(name, _)| name.matches(&synonym.target)) {
                let named = by_name.entry(synonym.name.name.to_lowercase());
                named.or_default().push((&synonym.name, position));
            }
        }
        Self { schema, by_name }
    }

    /// With `anywhere`, a name without a schema is that of the only table so named.
    fn find(&self, entity: &Entity, name: &TableName, anywhere: bool) -> Option<usize> {
        let named = self.by_name.get(&name.name.to_lowercase())?;
        let mut positions: Vec<_> = named.iter().map(|(_, position)| *position).collect();
        positions.dedup();
        if name.has_unknown_schema() && positions.len() > 1 {
            positions.retain(|&at| has_most_columns(&self.schema.tables[at], entity));
        }
        let fits_any_schema = name.has_unknown_schema() || (anywhere && name.schema.is_none());
        if fits_any_schema {
            return positions.first().copied().filter(|_| positions.len() == 1);
        }
        let wanted = name.schema.as_deref().unwrap_or(DEFAULT_SCHEMA);
        let in_schema = named
            .iter()
            .filter(|(own, _)| same_name(&own.schema, wanted));
        let best = in_schema.min_by_key(|(own, _)| own.name != name.name);
        best.map(|(_, position)| *position)
    }

    /// The tables of an entity that has one for each period.
    fn periods(&self, entity: &Entity) -> Vec<usize> {
        let Some(split) = entity.tables.first().filter(|own| is_split(&own.name)) else {
            return Vec::new();
        };
        let schema = split.schema.as_deref().unwrap_or(DEFAULT_SCHEMA);
        let is_own = |at: &usize| {
            let name = &self.schema.tables[*at].name;
            same_name(&name.schema, schema) && split.covers_period(&name.name)
        };
        (0..self.schema.tables.len()).filter(is_own).collect()
    }
}

fn has_most_columns(table: &Table, entity: &Entity) -> bool {
    let properties = entity.properties.iter();
    let found = properties.filter(|property| first_column(table, &property.columns).is_some());
    found.count() * 2 > entity.properties.len()
}

fn place_model<'m>(
    position: usize,
    model: &'m EntityModel<'m>,
    tables: &Tables<'_>,
) -> Vec<Placed<'m>> {
    let attempt = |anywhere| {
        let placed = model.entities.iter().flat_map(|entity| {
            let mut candidates = entity.tables.iter();
            let table = candidates.find_map(|name| tables.find(entity, name, anywhere));
            let all = table.into_iter().chain(tables.periods(entity));
            all.map(|table| place_entity(position, entity, table, tables.schema))
        });
        placed.collect::<Vec<_>>()
    };
    let mut placed = attempt(false);
    // The application's login may have another default schema, or one set at run time.
    if placed.is_empty() {
        placed = attempt(true);
    }
    let misfits = misfits(&placed);
    placed.retain(|placed| !misfits.contains(&placed.table));
    placed
}

fn place_entity<'m>(
    model: usize,
    entity: &'m Entity<'m>,
    table: usize,
    schema: &Schema,
) -> Placed<'m> {
    let (mut columns, mut missing) = (Vec::new(), Vec::new());
    for property in &entity.properties {
        match first_column(&schema.tables[table], &property.columns) {
            Some(column) => columns.push((property, column)),
            // Another version of the package may lack it.
            None if property.location.is_package() => {}
            None => missing.push(property),
        }
    }
    Placed {
        model,
        entity,
        table,
        columns,
        missing,
    }
}

/// The tables that lack most of the columns that the model's members map to them.
fn misfits(placed: &[Placed<'_>]) -> FxHashSet<usize> {
    let mut members: FxHashMap<usize, FxHashSet<(&[String], bool)>> = FxHashMap::default();
    for placed in placed {
        let found = placed.columns.iter().map(|(property, _)| (*property, true));
        let missing = placed.missing.iter().map(|property| (*property, false));
        let backed = found.chain(missing).filter(|(p, _)| p.member.is_some());
        let of_table = members.entry(placed.table).or_default();
        of_table.extend(backed.map(|(property, found)| (&property.columns[..], found)));
    }
    let misfits = members.into_iter().filter(|(_, members)| {
        let found = members.iter().filter(|(_, found)| *found).count();
        found * 2 < members.len()
    });
    misfits.map(|(table, _)| table).collect()
}
