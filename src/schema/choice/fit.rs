//! How much of what the code needs a schema has.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use super::queries::{Named, Queries};
use super::shape::{Columns, Shape};
use crate::csharp::{Index, TypeDef};
use crate::model::{ObjectName, plain_name, simple_name};
use crate::orm::{Entity, EntityModel, is_split};

/// A model with less than this percentage of its members in the schema is another database's.
const OWN_PERCENT: usize = 20;
/// With less than this percentage of the mapped members, a schema fits badly.
const MAPPED_PERCENT: usize = 85;
/// It also fits badly with less than this percentage of the tables in SQL text, counting only the
/// missing ones that are joined to a table which it has.
const JOINED_PERCENT: usize = 80;
/// Fewer missing members, or tables in SQL text, than this prove nothing.
const MIN_MISSING: usize = 4;
const EXAMPLES: usize = 3;

/// The tables and columns that the code cannot run without.
#[derive(Default)]
pub struct Needs {
    models: Vec<Vec<Need>>,
    pub(super) queries: Queries,
}

/// One mapped class. Each name has alternatives, in lower case.
struct Need {
    /// Its full name.
    class: String,
    tables: Vec<(Option<String>, String)>,
    members: Vec<(String, Vec<String>)>,
    /// A plug-in has its table only where it is installed.
    is_optional: bool,
}

#[derive(Debug, Default, Clone)]
pub struct Fit {
    pub entities: Share,
    pub members: Share,
    /// The tables that SQL text names.
    pub queried: Share,
    /// Where no model is this database's: the tables that a class is named and shaped like, and
    /// the procedures that the code names.
    pub namesakes: usize,
    pub procedures: usize,
    /// The mapped columns of each table.
    pub(super) mapped: BTreeMap<ObjectName, BTreeSet<String>>,
    /// The positions of the models that belong to this database.
    pub(super) models: Vec<usize>,
    missing: Vec<String>,
    unknown_tables: Vec<String>,
    /// Those of them that a statement joins to a table which is there, so that they must be too.
    joined: BTreeSet<String>,
    tables: usize,
}

#[derive(Debug, Default, Clone, Copy, serde::Serialize)]
pub struct Share {
    pub found: usize,
    pub of: usize,
}

impl Needs {
    pub fn new(index: &Index, models: &[EntityModel]) -> Self {
        let of_model = |model: &EntityModel| {
            let needs = model.entities.iter().map(|entity| Need::of(index, entity));
            Vec::from_iter(needs.filter(|need| !need.tables.is_empty() && !need.members.is_empty()))
        };
        Self {
            models: models
                .iter()
                .map(of_model)
                .filter(|needs| !needs.is_empty())
                .collect(),
            queries: Queries::of(index),
        }
    }

    /// Where tables were left out on purpose, only those that are there are judged.
    pub fn fit(&self, shape: &Shape) -> Fit {
        let is_partial = shape.is_partial;
        let of_model = |needs: &Vec<Need>| {
            let mut fit = Fit::default();
            let judged = needs
                .iter()
                .filter(|need| !(is_partial || need.is_optional) || need.table(shape).is_some());
            judged.for_each(|need| need.measure(shape, &mut fit));
            fit
        };
        let fits: Vec<Fit> = self.models.iter().map(of_model).collect();
        // A model of an older version, kept to import from it, has the same tables as the right one.
        let is_superseded = |own: &Fit| {
            let mut better = fits
                .iter()
                .filter(|other| other.members.reaches(MAPPED_PERCENT));
            own.members.falls_short(MAPPED_PERCENT)
                && better.any(|other| {
                    let shared = own
                        .mapped
                        .keys()
                        .filter(|table| other.mapped.contains_key(table));
                    shared.count() * 2 > own.mapped.len()
                })
        };
        let own = |at: &usize| {
            let members = fits[*at].members;
            members.found > 0 && members.reaches(OWN_PERCENT) && !is_superseded(&fits[*at])
        };
        let mut fit = Fit {
            models: (0..fits.len()).filter(own).collect(),
            ..Fit::default()
        };
        for (at, part) in fits.into_iter().enumerate() {
            if fit.models.is_empty() || fit.models.contains(&at) {
                fit.add(part);
            }
        }
        for (schema, name) in &self.queries.tables {
            let is_found = shape.find(schema.as_deref(), name).is_some();
            if is_found || !is_partial {
                fit.queried.count(is_found);
                fit.unknown_tables.extend((!is_found).then(|| name.clone()));
            }
        }
        let is_found = |(schema, name): &&Named| shape.find(schema.as_deref(), name).is_some();
        for tables in self.queries.together.iter().filter(|_| !is_partial) {
            if tables.iter().any(|table| is_found(&table)) {
                let missing = tables.iter().filter(|table| !is_found(table));
                fit.joined.extend(missing.map(|(_, name)| name.clone()));
            }
        }
        fit.tables = shape.table_count();
        fit
    }
}

/// The names in attributes such as `[Table("…")]`, which may be a package's own.
pub fn stated_tables(index: &Index, class: &TypeDef) -> impl Iterator<Item = String> {
    let naming = (class.attributes.iter()).filter(|own| own.name.contains("Table"));
    naming.filter_map(|own| index.attribute_text(own, Some(0), "Name"))
}

/// Whether the path is below a folder of plug-ins.
pub fn is_plug_in(path: &Path) -> bool {
    path.iter().any(|name| name.eq_ignore_ascii_case("plugins"))
}

impl Need {
    fn of(index: &Index, entity: &Entity) -> Self {
        let lower = |name: &String| name.to_lowercase();
        let tables = entity
            .tables
            .iter()
            .filter(|t| !is_split(&t.name))
            .map(|t| (t.schema.as_ref().map(lower), lower(&t.name)));
        let stated = stated_tables(index, &index[entity.class]).filter(|name| !is_split(name));
        let members = (entity.properties.iter())
            .filter(|own| own.member.is_some() && !own.location.is_package());
        Self {
            class: index[entity.class].full_name.clone(),
            is_optional: is_plug_in(index.path(index[entity.class].scope())),
            tables: tables
                .chain(stated.map(|name| (None, lower(&name))))
                .collect(),
            members: members
                .map(|own| (own.name.clone(), own.columns.iter().map(lower).collect()))
                .collect(),
        }
    }

    /// The class's table: the one that the ORM's rules give, or else the one that a model snapshot
    /// states, or else one that is named like the class and has most of its members. A package's
    /// conventions can rename what we work out.
    fn table<'s>(&self, shape: &'s Shape) -> Option<(ObjectName, &'s Columns)> {
        let mut named = self.tables.iter();
        let stated = || {
            let table = shape.classes.get(&self.class)?.first()?.table.folded();
            shape.find(Some(&table.schema), &table.name)
        };
        let namesake = || {
            let (name, columns) = shape.namesake(simple_name(&self.class))?;
            let found = self.columns(shape, columns).flatten().count();
            (columns.is_some() && found * 2 > self.members.len()).then_some((name, columns))
        };
        (named.find_map(|(schema, name)| shape.find(schema.as_deref(), name)))
            .or_else(stated)
            .or_else(namesake)
    }

    /// Each member's column in the table.
    fn columns(&self, shape: &Shape, columns: &Columns) -> impl Iterator<Item = Option<String>> {
        self.members.iter().map(move |(member, names)| {
            let Some(columns) = columns else {
                return names.first().cloned();
            };
            let stated = || {
                let mut pairs = shape
                    .classes
                    .get(&self.class)?
                    .iter()
                    .flat_map(|own| &own.columns);
                Some(
                    pairs
                        .find(|(property, _)| property == member)?
                        .1
                        .to_lowercase(),
                )
            };
            let respelt = || {
                columns
                    .iter()
                    .filter(|own| plain_name(own) == plain_name(member))
                    .min()
                    .cloned()
            };
            (names.iter().find(|name| columns.contains(*name)).cloned())
                .or_else(stated)
                .or_else(respelt)
        })
    }

    fn measure(&self, shape: &Shape, fit: &mut Fit) {
        let (class, table) = (simple_name(&self.class), self.table(shape));
        fit.entities.count(table.is_some());
        let Some((table, columns)) = table else {
            fit.members.of += self.members.len();
            return fit.missing.push(format!("a table for {class}"));
        };
        let mapped = fit.mapped.entry(table).or_default();
        for ((member, _), column) in self.members.iter().zip(self.columns(shape, columns)) {
            fit.members.count(column.is_some());
            fit.missing
                .extend(column.is_none().then(|| format!("{class}.{member}")));
            mapped.extend(column);
        }
    }
}

impl Fit {
    fn add(&mut self, part: Self) {
        self.entities.add(part.entities);
        self.members.add(part.members);
        self.missing.extend(part.missing);
        for (table, columns) in part.mapped {
            self.mapped.entry(table).or_default().extend(columns);
        }
    }

    /// Whether the schema is out of date or another database's. If a model belongs to this
    /// database, its members decide. Otherwise the schema must explain more of the code than it
    /// leaves unexplained, since SQL text also names the tables of other databases and engines.
    pub fn is_bad(&self) -> bool {
        let lacks_members = self.members.falls_short(MAPPED_PERCENT);
        let in_joins = Share {
            found: self.queried.found,
            of: self.queried.found + self.joined.len(),
        };
        if in_joins.falls_short(JOINED_PERCENT) || !self.models.is_empty() && lacks_members {
            return true;
        }
        // Each procedure that the code calls explains one of the tables that no SQL text or class
        // does.
        let unspoken = self
            .tables
            .saturating_sub(self.queried.found.max(self.namesakes));
        let explained = self.queried.found + self.namesakes + self.procedures.min(unspoken);
        self.models.is_empty()
            && (lacks_members || self.queried.missing() >= MIN_MISSING)
            && explained < self.queried.missing() + self.entities.missing()
    }

    /// Whether the code names any table or procedure at all.
    pub fn is_measured(&self) -> bool {
        self.entities.of + self.queried.of + self.namesakes + self.procedures > 0
    }

    pub(super) fn examples(&self) -> String {
        let all = match self.members.falls_short(MAPPED_PERCENT) {
            true => self.missing.clone(),
            false if self.joined.len() >= MIN_MISSING => self.joined.iter().cloned().collect(),
            false => self.unknown_tables.clone(),
        };
        let more = if all.len() > EXAMPLES {
            " and more"
        } else {
            ""
        };
        format!("{}{more}", all[..all.len().min(EXAMPLES)].join(", "))
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares = [
            (self.entities, "mapped classes"),
            (self.members, "mapped members"),
            (self.queried, "tables named in SQL"),
        ];
        let measured = shares.iter().filter(|(share, _)| share.of > 0);
        let parts = measured.map(|(share, what)| format!("{} of {} {what}", share.found, share.of));
        let counts = [
            (self.namesakes, "table", "named like a class"),
            (self.procedures, "procedure", "that the code calls"),
        ];
        let counts = counts.iter().filter(|(count, ..)| *count > 0);
        let parts = parts.chain(counts.map(|(count, noun, rest)| {
            format!(
                "{count} {noun}{} {rest}",
                if *count == 1 { "" } else { "s" }
            )
        }));
        f.write_str(&Vec::from_iter(parts).join(", "))
    }
}

impl Share {
    fn count(&mut self, is_found: bool) {
        self.found += usize::from(is_found);
        self.of += 1;
    }

    fn add(&mut self, other: Self) {
        self.found += other.found;
        self.of += other.of;
    }

    fn reaches(self, percent: usize) -> bool {
        self.found * 100 >= self.of * percent
    }

    fn falls_short(self, percent: usize) -> bool {
        !self.reaches(percent) && self.missing() >= MIN_MISSING
    }

    fn missing(self) -> usize {
        self.of - self.found
    }
}
