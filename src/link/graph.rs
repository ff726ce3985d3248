//! Which tables join which, and how closely.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::roles::{Role, roles};
use super::words::stems;
use crate::model::{ObjectName, Table, TableKind, TypeFamily, words};

/// What a join costs. A route is the cheapest chain of them.
const OWNED: u32 = 10;
pub const REQUIRED: u32 = 15;
const OPTIONAL: u32 = 20;
const TO_A_LOOKUP: u32 = 40;
const AUDIT: u32 = 50;
/// Added for a join that only a name suggests, and for one from a log or a view.
const GUESSED: u32 = 5;
const SECONDARY: u32 = 10;

/// A hub has keys from at least this many tables, and from this share of them all.
const MIN_HUB_CHILDREN: usize = 5;
const HUB_SHARE: f32 = 0.4;

pub struct JoinGraph {
    pub roles: Vec<Role>,
    pub links: Vec<Link>,
    /// The ways out of each table.
    pub steps: Vec<Vec<Step>>,
    /// How many tables point to each.
    pub children: Vec<usize>,
    /// How many tables join each, in either direction.
    pub neighbours: Vec<usize>,
}

/// A key from one table to another.
pub struct Link {
    pub child: usize,
    pub parent: usize,
    /// The first of the key's columns.
    pub column: String,
    pub cost: u32,
    /// The child is a part of the parent: it is named after it, or it exists to link it.
    pub is_owned: bool,
    /// It says who acted on the row, as `CreatedBy` does.
    pub is_audit: bool,
    /// It points to a lookup table or a hub, as the keys of unrelated rows do.
    pub is_shared: bool,
    /// No key, code or note gives it, and only the column's name suggests it.
    pub is_guessed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    pub link: usize,
    pub to: usize,
    /// From the child to the parent.
    pub is_up: bool,
}

struct Key {
    columns: Vec<String>,
    parent: usize,
    is_guessed: bool,
}

impl JoinGraph {
    pub fn new(tables: &[Table]) -> Self {
        let roles = roles(tables);
        let keys = keys(tables, &roles);
        let mut links = Vec::new();
        for (child, keys) in keys.iter().enumerate() {
            let table = &tables[child];
            let is_keyed = |column| keys.iter().any(|key| key.columns.contains(column));
            let is_link_table = table.primary_key.iter().all(is_keyed);
            let others = keys.iter().filter(|key| key.parent != child);
            links.extend(others.map(|key| Link::new(table, child, key, is_link_table, &roles)));
        }
        let mut steps = vec![Vec::new(); tables.len()];
        for (link, &Link { child, parent, .. }) in links.iter().enumerate() {
            for (from, to, is_up) in [(child, parent, true), (parent, child, false)] {
                steps[from].push(Step { link, to, is_up });
            }
        }
        let count = |is_counted: fn(&&Step) -> bool| -> Vec<usize> {
            let tables = |steps: &Vec<Step>| {
                BTreeSet::from_iter(steps.iter().filter(is_counted).map(|step| step.to)).len()
            };
            steps.iter().map(tables).collect()
        };
        let (children, neighbours) = (count(|step| !step.is_up), count(|_| true));
        let base_tables = tables.iter().filter(|t| t.kind == TableKind::Table).count();
        for link in &mut links {
            let children = children[link.parent];
            let is_hub =
                children >= MIN_HUB_CHILDREN && children as f32 >= HUB_SHARE * base_tables as f32;
            link.is_shared |= is_hub && !link.is_owned;
        }
        Self {
            roles,
            links,
            steps,
            children,
            neighbours,
        }
    }
}

impl Link {
    fn new(table: &Table, child: usize, key: &Key, is_link_table: bool, roles: &[Role]) -> Self {
        let (own, parent) = (&roles[child], &roles[key.parent]);
        let is_named_after = !parent.stems.is_empty()
            && (own.stems.windows(parent.stems.len())).any(|run| run == parent.stems);
        let is_identified = key.columns.iter().all(|c| table.primary_key.contains(c));
        let exists_to_link = is_link_table && is_identified;
        let is_owned = is_named_after || exists_to_link;
        let columns = || key.columns.iter().filter_map(|name| table.column(name));
        let says_by = |name: &str| words(name).iter().skip(1).any(|word| word == "by");
        let is_audit = columns().any(|column| column.is_audit() || says_by(&column.name));
        let is_optional = columns().any(|column| column.nullable);
        let cost = match () {
            () if is_audit => AUDIT,
            () if is_owned => OWNED,
            () if parent.is_lookup => TO_A_LOOKUP,
            () if is_optional => OPTIONAL,
            () => REQUIRED,
        };
        Self {
            child,
            parent: key.parent,
            column: key.columns.first().cloned().unwrap_or_default(),
            cost: cost
                + GUESSED * u32::from(key.is_guessed)
                + SECONDARY * u32::from(own.is_secondary),
            is_owned: is_owned && !is_audit,
            is_audit,
            is_shared: parent.is_lookup && !is_owned,
            is_guessed: key.is_guessed,
        }
    }

    /// Whether it is a key such as `CreatedBy` or `CountryId`, which is seldom the way to a third
    /// table.
    pub fn is_aside(&self) -> bool {
        self.is_audit || self.is_shared
    }
}

/// Each table's keys: the known ones, and columns such as `OrderId` that are named after a table.
fn keys(tables: &[Table], roles: &[Role]) -> Vec<Vec<Key>> {
    let positions: FxHashMap<&ObjectName, usize> =
        tables.iter().map(|t| &t.name).zip(0..).collect();
    let is_base = |at: usize| tables[at].kind == TableKind::Table;
    let by_name: FxHashMap<_, usize> = (0..tables.len())
        .filter(|&at| is_base(at) && !roles[at].stems.is_empty())
        .map(|at| ((&tables[at].name.schema, roles[at].stems.concat()), at))
        .collect();
    let keys_of = |(at, table): (usize, &Table)| {
        // A history table has its owner's keys, and is reached through its owner alone.
        if let Some(parent) = roles[at].history_of {
            return vec![Key {
                columns: tables[parent].primary_key.clone(),
                parent,
                is_guessed: table.meaning.history.is_none(),
            }];
        }
        let known = table.all_links().filter_map(|key| {
            Some(Key {
                columns: key.columns.clone(),
                parent: *positions.get(&key.referenced_table)?,
                is_guessed: false,
            })
        });

        let loose = (table.columns.iter()).filter(|c| is_base(at) && !table.is_linked(c));
        let guessed = loose.filter_map(|column| {
            let mut name = stems(&column.name);
            let ending = name.pop_if(|last| matches!(&**last, "id" | "code" | "key"));
            // `ShippingAddressId` has a role before the table's name.
            let has_role = ending.is_some() && !table.is_sole_key(&column.name);
            let mut starts = (0..name.len()).take(if has_role { name.len() } else { 1 });
            let parent =
                starts.find_map(|at| by_name.get(&(&table.name.schema, name[at..].concat())))?;
            // `IsGiftCard` and a country's name in text are no keys.
            let target = &tables[*parent];
            let key = target.columns.iter().find(|c| target.is_sole_key(&c.name));
            let fits = key.is_none_or(|key| key.family() == column.family());
            let is_flag = column.family() == Some(TypeFamily::Bit);
            (!is_flag && (ending.is_some() || fits)).then(|| Key {
                columns: vec![column.name.clone()],
                parent: *parent,
                is_guessed: true,
            })
        });
        known.chain(guessed).collect()
    };
    tables.iter().enumerate().map(keys_of).collect()
}
