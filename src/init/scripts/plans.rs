//! The ways to read one group of scripts: for each database in it, and for each full script.
//!
//! A *full* script creates the whole database. With `Install.sql` beside `Upgrade_1.1.sql`, the
//! plan leaves out the upgrade if `Install.sql` has its columns already.

use std::collections::BTreeSet;
use std::path::Path;

use super::Unit;
use super::groups::{Group, Layout};
use crate::model::{ObjectName, slashed, words};
use crate::schema::scripts::{
    Stage, is_named_undoing, is_numbered, is_system_database, is_tool_part, is_versioned,
    may_be_copies, version_key,
};
use crate::schema::{is_aside, relative_path};

/// Of dumps whose names differ only in their numbers, the code chooses among the latest.
const MAX_VERSIONS: usize = 4;

pub struct Plan<'a> {
    pub paths: Vec<&'a Path>,
    /// The whole folder, which will also take in scripts that are added later. It is preferred to
    /// `paths` if it gives as many tables and no more warnings.
    pub whole: Option<Vec<&'a Path>>,
    tables: BTreeSet<ObjectName>,
}

struct Planner<'p, 'a> {
    layout: &'p Layout<'p, 'a>,
    group: &'p Group<'a>,
}

pub fn of<'p, 'a>(layout: &'p Layout<'p, 'a>, group: &'p Group<'a>) -> Vec<Plan<'a>> {
    let planner = Planner { layout, group };
    let mut units = Vec::from_iter(&group.units);
    units.sort_by_cached_key(|unit| version_key(&planner.place(unit)));
    let databases = planner.by_database(units).into_iter();
    databases.flat_map(|units| planner.plans(&units)).collect()
}

pub fn drop_old_versions(plans: &mut Vec<Plan>) {
    plans.retain(|plan| !plan.paths.is_empty());
    let name = |plan: &Plan| slashed(plan.paths[0]);
    let keys = Vec::from_iter(
        plans
            .iter()
            .map(|plan| (words(&name(plan)), version_key(&name(plan)))),
    );
    let is_later = |at: usize, other: usize| {
        keys[other].0 == keys[at].0
            && keys[other].1 > keys[at].1
            && plans[at].tables.intersection(&plans[other].tables).count() * 2
                > plans[at].tables.len()
    };
    let later = |at| {
        (0..plans.len())
            .filter(|&other| is_later(at, other))
            .count()
    };
    let mut kept = Vec::from_iter((0..plans.len()).map(|at| later(at) < MAX_VERSIONS)).into_iter();
    plans.retain(|_| kept.next() == Some(true));
}

impl<'p, 'a> Planner<'p, 'a> {
    fn place(&self, unit: &Unit) -> String {
        match unit.path.starts_with(self.group.home) {
            true => relative_path(self.group.home, unit.path),
            false => unit
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }

    /// Splits the scripts by the database that their `USE` names, if those that create tables name
    /// several. A script that names several itself is left to the replay.
    fn by_database(&self, units: Vec<&'p Unit<'a>>) -> Vec<Vec<&'p Unit<'a>>> {
        let database = |unit: &'p Unit<'a>| {
            let mut names = unit
                .outline
                .databases
                .iter()
                .filter(|name| !is_system_database(name));
            let first = names.next()?;
            names
                .all(|name| may_be_copies(name, first))
                .then_some(first)
        };
        let supplied = |set: &[&Unit], unit: &Unit| {
            let has =
                |table: &&ObjectName| set.iter().any(|own| own.outline.created.contains(*table));
            unit.outline.needs().filter(has).count()
        };
        let (mut named, rest): (Vec<&Unit>, Vec<_>) = (units.iter().copied())
            .partition(|unit| database(unit).is_some() && !unit.outline.created.is_empty());
        named.sort_by_key(|unit| std::cmp::Reverse(unit.outline.created.len()));
        let mut sets: Vec<Vec<&Unit>> = Vec::new();
        let is_in = |set: &[&'p Unit<'a>], unit: &'p Unit<'a>| {
            (database(set[0]).zip(database(unit))).is_some_and(|(a, b)| may_be_copies(a, b))
        };
        for unit in named {
            match sets
                .iter_mut()
                .find(|set| is_in(set, unit) || supplied(set, unit) > 0)
            {
                Some(set) => set.push(unit),
                None => sets.push(vec![unit]),
            }
        }
        if sets.len() < 2 {
            return vec![units];
        }
        for unit in rest {
            let best = sets
                .iter_mut()
                .rev()
                .max_by_key(|set| (is_in(set, unit), supplied(set, unit)));
            best.into_iter().for_each(|set| set.push(unit));
        }
        for set in &mut sets {
            set.sort_by_cached_key(|unit| version_key(&self.place(unit)));
        }
        sets
    }

    /// `units` are in the order of their versions.
    fn plans(&self, units: &[&Unit<'a>]) -> Vec<Plan<'a>> {
        let is_numbered = |at: usize| is_numbered(&self.place(units[at]));
        let size = |at: &usize| units[*at].outline.created.len();
        let complete = (0..units.len()).filter(|&at| units[at].outline.stands_alone());
        let has_tool = units.iter().any(|unit| is_tool_part(unit.path));
        let Some(fullest) = complete.clone().max_by_key(size).filter(|_| !has_tool) else {
            return vec![self.plan(units)];
        };
        let versions =
            Vec::from_iter(complete.filter(|&at| is_version_of(units[at], units[fullest])));
        // A migration may well build many tables again.
        let changes = |at: usize| {
            is_numbered(at) && !versions.contains(&at) && !units[at].outline.changed.is_empty()
        };
        let is_rebuilt_in_turn = || (0..units.len()).any(changes) && rebuilds(units, &versions);
        let is_one_history = versions.iter().all(|&at| is_numbered(at))
            && (versions.len() == 1 || is_rebuilt_in_turn());
        if is_one_history {
            return vec![self.plan(units)];
        }
        let mut plans = Vec::new();
        for &full in versions.iter().rev() {
            let old = self.outdated_by(full, units, &versions);
            let is_kept = |at: &usize| *at == full || !versions.contains(at) && !old.contains(at);
            let kept = Vec::from_iter((0..units.len()).filter(is_kept).map(|at| units[at]));
            let mut plan = self.plan(&kept);
            let grows = kept
                .iter()
                .any(|unit| !unit.outline.changed.is_empty() && is_versioned(&self.place(unit)));
            if grows && versions.len() == 1 && !old.is_empty() {
                plan.whole = self.as_folder(units);
            }
            plans.push(plan);
            if full == fullest {
                // An upgrade that adds columns which the full script lacks is a plan of its own.
                // `schema::choose` runs it after the full script if the code then fits better.
                let has_news = |unit: &&Unit| {
                    let (known, all) = columns_known(unit, units[full]);
                    known < all
                        && !unit.outline.changed.is_empty()
                        && !self.is_for_lost_tables(unit)
                };
                let upgrades = old.iter().map(|&at| units[at]).filter(has_news);
                plans.extend(upgrades.map(|unit| self.plan(&[unit])));
            }
        }
        plans
    }

    /// The upgrades whose work the full script has done already.
    fn outdated_by(&self, full: usize, units: &[&Unit], versions: &[usize]) -> Vec<usize> {
        let place = |at: usize| self.place(units[at]);
        let follows = |at: usize| at > full && is_numbered(&place(full)) && is_numbered(&place(at));
        let others =
            Vec::from_iter((0..units.len()).filter(|&at| !versions.contains(&at) && !follows(at)));
        let is_absorbed = |at: usize| {
            let (known, all) = columns_known(units[at], units[full]);
            known * 2 > all
        };
        let last = others
            .iter()
            .rfind(|&&at| is_absorbed(at) && is_versioned(&place(at)));
        let lost = others
            .iter()
            .filter(|&&at| self.is_for_lost_tables(units[at]));
        // With many such tables, the folder continues a schema that is kept in another form.
        let is_baseline = lost.count() * 2 <= units[full].outline.created.len();
        let is_old = |at: &usize| {
            let comes_before = Some(at) < last
                && is_versioned(&place(*at))
                && !units[*at].outline.changed.is_empty();
            is_absorbed(*at) || comes_before || is_baseline && self.is_for_lost_tables(units[*at])
        };
        others.iter().copied().filter(is_old).collect()
    }

    /// Whether it only changes tables that no script creates any more.
    fn is_for_lost_tables(&self, unit: &Unit) -> bool {
        let changed = &unit.outline.changed;
        unit.outline.created.is_empty()
            && !changed.is_empty()
            && changed
                .iter()
                .all(|table| !self.layout.created.contains(table))
    }

    fn plan(&self, units: &[&Unit<'a>]) -> Plan<'a> {
        let tables = units.iter().flat_map(|unit| &unit.outline.created);
        Plan {
            paths: self.as_folder(units).unwrap_or_else(|| self.listed(units)),
            whole: None,
            tables: tables.cloned().collect(),
        }
    }

    /// The home and what lies outside it, if these units are all that is in it.
    fn as_folder(&self, units: &[&Unit<'a>]) -> Option<Vec<&'a Path>> {
        let Group {
            home, has_folder, ..
        } = *self.group;
        let (inside, outside): (Vec<&Unit>, Vec<_>) =
            units.iter().partition(|unit| unit.path.starts_with(home));
        let all = self
            .group
            .units
            .iter()
            .filter(|unit| unit.path.starts_with(home));
        (has_folder && inside.len() == all.count())
            .then(|| [vec![home], self.listed(&outside)].concat())
    }

    /// In the order in which they can run, without what a new database does not need.
    fn listed(&self, units: &[&Unit<'a>]) -> Vec<&'a Path> {
        let mut units = units.to_vec();
        units.retain(|unit| {
            let place = self.place(unit);
            let is_migration = is_versioned(&place) && !unit.outline.dropped.is_empty();
            unit.shapes_tables() || is_migration || !(is_aside(&place) || is_named_undoing(&place))
        });
        units.sort_by_cached_key(|unit| match unit.path.starts_with(self.group.home) {
            true => Stage::of(&self.place(unit), || unit.outline.clone()),
            false => Stage::Rest,
        });
        units.iter().map(|unit| unit.path).collect()
    }
}

/// Whether each full script after the first also drops or changes tables, as a migration would.
fn rebuilds(units: &[&Unit], versions: &[usize]) -> bool {
    let mut later = versions[1..].iter().map(|&at| &units[at].outline);
    later.all(|own| !own.dropped.is_empty() || !own.changed.is_empty())
}

/// Whether both are the whole database, at one time or another.
fn is_version_of(unit: &Unit, fullest: &Unit) -> bool {
    let (own, all) = (&unit.outline.created, &fullest.outline.created);
    let shared = own.intersection(all).count();
    shared * 2 > own.len() && shared * 4 >= all.len() && shared >= all.len().min(2)
}

/// How many of the columns that it adds are in the full script, and how many it adds.
fn columns_known(unit: &Unit, full: &Unit) -> (usize, usize) {
    let known = unit.outline.columns.iter().filter_map(|(table, columns)| {
        Some(
            full.outline
                .columns
                .get(table)?
                .intersection(columns)
                .count(),
        )
    });
    (
        known.sum(),
        unit.outline.columns.values().map(BTreeSet::len).sum(),
    )
}
