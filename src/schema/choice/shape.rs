//! The names that a schema has, which is all that the code can be compared with.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    MappedClass, ObjectName, Schema, Table, TableKind, class_in_snapshot, plain_name, singular,
};
use crate::schema::candidate::{Candidate, Part};
use crate::schema::finish::is_bookkeeping;
use crate::tsql::ast::{ConstraintKind, ObjectKind};

/// Names are in lower case, but for those of procedures.
#[derive(Default, Clone)]
pub struct Shape {
    /// By their own name, and then by schema.
    objects: BTreeMap<String, BTreeMap<String, Columns>>,
    pub procedures: FxHashSet<String>,
    /// Some tables were left out on purpose.
    pub is_partial: bool,
    /// The tables that its foreign keys lead to.
    pub referenced: Vec<ObjectName>,
    /// Where a model snapshot says that each class is, by its full name.
    pub classes: FxHashMap<String, Vec<MappedClass>>,
    /// The tables and views, by the `stem` of their names.
    by_stem: FxHashMap<String, Vec<ObjectName>>,
}

/// `None` for a view, a synonym or a function, whose columns take more work to know.
pub type Columns = Option<FxHashSet<String>>;

impl Shape {
    pub fn of(candidate: &Candidate) -> Self {
        let mut shape = Self::default();
        match &candidate.part {
            Part::Draft(draft) => {
                draft.tables.iter().for_each(|table| shape.add(table));
                shape.add_classes(&draft.mapped_classes);
                let names = draft.procedures.iter().map(|own| &own.name.name);
                shape.procedures.extend(names.cloned());
                draft
                    .synonyms
                    .iter()
                    .for_each(|s| shape.insert(&s.name, None));
            }
            Part::Catalog(catalog) => {
                for object in catalog.objects() {
                    let name = &object.table.name;
                    match object.kind {
                        ObjectKind::Table => shape.add(&object.table),
                        ObjectKind::Procedure => _ = shape.procedures.insert(name.name.clone()),
                        ObjectKind::View | ObjectKind::Synonym | ObjectKind::Function => {
                            shape.insert(name, None)
                        }
                        _ => {}
                    }
                    for constraint in &object.constraints {
                        if let ConstraintKind::ForeignKey(table, _) = &constraint.kind {
                            shape.referenced.push(table.object().folded());
                        }
                    }
                }
            }
        }
        shape
    }

    pub fn of_schema(schema: &Schema) -> Self {
        let mut shape = Self {
            is_partial: schema.is_partial,
            procedures: (schema.procedures.iter().map(|own| own.name.name.clone())).collect(),
            ..Self::default()
        };
        schema.tables.iter().for_each(|table| shape.add(table));
        shape.add_classes(&schema.mapped_classes);
        let others = schema.synonyms.iter().map(|synonym| &synonym.name);
        let others = others.chain(schema.functions.iter().map(|function| &function.name));
        others.for_each(|name| shape.insert(name, None));
        shape
    }

    fn add(&mut self, table: &Table) {
        if !is_bookkeeping(table) {
            let columns = table.columns.iter().map(|c| c.name.to_lowercase());
            self.insert(
                &table.name,
                (table.kind == TableKind::Table).then(|| columns.collect()),
            );
            let keys = table.foreign_keys.iter();
            self.referenced
                .extend(keys.map(|key| key.referenced_table.folded()));
        }
    }

    fn add_classes<'a>(&mut self, classes: impl IntoIterator<Item = &'a MappedClass>) {
        for mapped in classes {
            let class = self
                .classes
                .entry(class_in_snapshot(&mapped.class))
                .or_default();
            class.push(mapped.clone());
        }
    }

    /// The only object that is named like the class, whatever its schema and number.
    pub fn namesake(&self, class: &str) -> Option<(ObjectName, &Columns)> {
        match &self.by_stem.get(&stem(class))?[..] {
            [only] => self.find(Some(&only.schema), &only.name),
            _ => None,
        }
    }

    fn insert(&mut self, name: &ObjectName, columns: Columns) {
        if !self.has(&name.folded()) {
            self.by_stem
                .entry(stem(&name.name))
                .or_default()
                .push(name.folded());
        }
        let ObjectName { schema, name } = name.folded();
        self.objects
            .entry(name)
            .or_default()
            .entry(schema)
            .or_insert(columns);
    }

    /// As when sources are merged, the first definition stays.
    pub fn with(mut self, other: &Self) -> Self {
        for (name, columns) in other.objects() {
            self.insert(&name, columns.clone());
        }
        self.add_classes(other.classes.values().flatten());
        self.procedures.extend(other.procedures.iter().cloned());
        self.referenced.extend_from_slice(&other.referenced);
        self
    }

    /// A name with no schema may be in any, since that depends on the login.
    pub fn find(&self, schema: Option<&str>, name: &str) -> Option<(ObjectName, &Columns)> {
        let named = self.objects.get(name)?;
        let default = || named.get_key_value("dbo").or(named.first_key_value());
        let (schema, columns) =
            schema.map_or_else(default, |schema| named.get_key_value(schema))?;
        Some((ObjectName::new(schema, name), columns))
    }

    pub fn has(&self, name: &ObjectName) -> bool {
        self.find(Some(&name.schema), &name.name).is_some()
    }

    pub fn objects(&self) -> impl Iterator<Item = (ObjectName, &Columns)> {
        self.objects.iter().flat_map(|(name, schemas)| {
            (schemas.iter()).map(move |(schema, columns)| (ObjectName::new(schema, name), columns))
        })
    }

    pub fn tables(&self) -> impl Iterator<Item = (ObjectName, &FxHashSet<String>)> {
        (self.objects()).filter_map(|(name, columns)| Some((name, columns.as_ref()?)))
    }

    pub fn table_count(&self) -> usize {
        self.tables().count()
    }

    pub fn column_count(&self) -> usize {
        self.tables().map(|(_, columns)| columns.len()).sum()
    }

    /// Whether most tables of the smaller are in the other, in whichever schema.
    pub fn is_same_database(&self, other: &Self) -> bool {
        let is_shared = |(name, _): &(ObjectName, _)| other.objects.contains_key(&name.name);
        self.tables().filter(is_shared).count() * 2 > self.table_count().min(other.table_count())
    }

    /// The percentage of the other's columns that are here too.
    pub fn percent_of(&self, other: &Self) -> usize {
        let shared = other.tables().map(|(name, columns)| {
            let own = self
                .find(Some(&name.schema), &name.name)
                .or(self.find(None, &name.name));
            match own {
                Some((_, Some(own))) => own.intersection(columns).count(),
                Some((_, None)) => columns.len(),
                None => 0,
            }
        });
        shared.sum::<usize>() * 100 / other.column_count().max(1)
    }
}

/// What `Orders`, `OrderEntity` and `OrderInfo` have in common.
pub fn stem(name: &str) -> String {
    let name = plain_name(name);
    let bare = ["entity", "info", "model", "record"]
        .iter()
        .find_map(|end| name.strip_suffix(end));
    singular(bare.filter(|bare| !bare.is_empty()).unwrap_or(&name))
}
