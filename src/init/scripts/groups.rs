//! Sorts scripts into groups, by the folders that they are in and the tables that they name.
//!
//! A group's *home* is the folder of its database: `db` for both `db/Tables/Orders.sql` and
//! `db/1.2/Upgrade.sql`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Unit;
use crate::model::{ObjectName, is_among, words};
use crate::schema::scripts::{is_numbered, is_tool_folder, is_versioned};
use crate::schema::{is_aside, relative_path};
use crate::tsql::Outline;

/// A folder whose name has only these words holds one kind of a database's objects.
const PART_WORDS: &str = "table tables view views stored procedure procedures proc procs sproc \
    sprocs sp sps function functions trigger triggers index indexes indices constraint constraints \
    foreign key keys type types user defined synonyms sequences schemas programmability security \
    seed seeds data static reference lookup lookups initial ddl dml";

/// With a number, such a word starts the name of one step in a database's history.
const STAGE_WORDS: &str = "sprint release iteration phase milestone patch hotfix";

pub struct Layout<'s, 'a> {
    scripts: &'s [Unit<'a>],
    projects: &'s [&'s Path],
    /// The home of each script's group, if it has one.
    homes: Vec<Option<&'a Path>>,
    /// The homes of the scripts below each folder.
    below: BTreeMap<&'a Path, BTreeSet<Option<&'a Path>>>,
    /// Every table that some script creates.
    pub created: BTreeSet<&'s ObjectName>,
}

pub struct Group<'a> {
    pub home: &'a Path,
    pub units: Vec<Unit<'a>>,
    /// The home can stand for the group in `schema`: it holds no other script or project, and is
    /// not the top of the repository.
    pub has_folder: bool,
}

impl<'s, 'a> Layout<'s, 'a> {
    pub fn new(root: &'a Path, scripts: &'s [Unit<'a>], projects: &'s [&'s Path]) -> Self {
        let mut folders = BTreeMap::new();
        let mut home_of = |script: &'a Path| {
            let folder = script.parent().unwrap_or(root);
            *folders.entry(folder).or_insert_with(|| home(root, folder))
        };
        let own_homes = Vec::from_iter(scripts.iter().map(|script| home_of(script.path)));
        let mut tables = BTreeMap::<&Path, BTreeSet<&ObjectName>>::new();
        let mut homes = vec![None; scripts.len()];
        for (at, script) in scripts.iter().enumerate() {
            let is_migration = is_versioned(&relative_path(own_homes[at], script.path));
            if script.shapes_tables() || is_migration && !script.outline.dropped.is_empty() {
                tables
                    .entry(own_homes[at])
                    .or_default()
                    .extend(&script.outline.created);
                homes[at] = Some(own_homes[at]);
            }
        }
        // The other scripts, such as procedures and rows, join the group that has their tables.
        // Those directly in a home are placed one by one, and the rest a folder at a time.
        let mut bundles = BTreeMap::<&Path, Vec<usize>>::new();
        for (at, script) in scripts
            .iter()
            .enumerate()
            .filter(|(at, _)| homes[*at].is_none())
        {
            let folder = script
                .path
                .parent()
                .filter(|folder| !tables.contains_key(folder));
            bundles
                .entry(folder.unwrap_or(script.path))
                .or_default()
                .push(at);
        }
        for (path, members) in bundles {
            let mut outline = Outline::default();
            members
                .iter()
                .for_each(|&at| outline.absorb(&scripts[at].outline));
            let group = group_for(
                root,
                &Unit { path, outline },
                own_homes[members[0]],
                &tables,
            );
            members.iter().for_each(|&at| homes[at] = group);
        }
        let mut below = BTreeMap::<_, BTreeSet<_>>::new();
        for (script, home) in scripts.iter().zip(&homes) {
            for folder in script
                .path
                .ancestors()
                .skip(1)
                .take_while(|own| *own != root)
            {
                below.entry(folder).or_default().insert(*home);
            }
        }
        let created = tables.into_values().flatten().collect();
        Self {
            scripts,
            projects,
            homes,
            below,
            created,
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = Group<'a>> {
        let mut groups = BTreeMap::<&Path, BTreeMap<&Path, Vec<&Unit>>>::new();
        for (script, home) in self.scripts.iter().zip(&self.homes) {
            let Some(home) = *home else { continue };
            let above = script.path.ancestors().skip(1);
            let own =
                above.take_while(|folder| !home.starts_with(folder) && self.is_all(folder, home));
            let top = own.last().unwrap_or(script.path);
            groups
                .entry(home)
                .or_default()
                .entry(top)
                .or_default()
                .push(script);
        }
        groups.into_iter().map(|(home, units)| Group {
            home,
            units: units
                .into_iter()
                .map(|(top, scripts)| joined(top, &scripts))
                .collect(),
            has_folder: self.is_all(home, home),
        })
    }

    /// Whether the folder holds this group's scripts alone.
    fn is_all(&self, folder: &Path, home: &Path) -> bool {
        self.below
            .get(folder)
            .is_some_and(|homes| homes.iter().all(|own| *own == Some(home)))
            && !self
                .projects
                .iter()
                .any(|project| project.starts_with(folder))
    }
}

impl Unit<'_> {
    pub fn shapes_tables(&self) -> bool {
        !self.outline.created.is_empty() || !self.outline.changed.is_empty()
    }
}

/// The scripts below `top` as one, by the innermost folder that has them all.
fn joined<'a>(top: &'a Path, scripts: &[&Unit<'a>]) -> Unit<'a> {
    let mut outline = Outline::default();
    scripts
        .iter()
        .for_each(|script| outline.absorb(&script.outline));
    let mut folders = scripts[0]
        .path
        .ancestors()
        .skip(1)
        .take_while(|own| own.starts_with(top));
    let path = folders.find(|folder| scripts.iter().all(|script| script.path.starts_with(folder)));
    Unit {
        path: path.unwrap_or(top),
        outline,
    }
}

/// The home of the group that these scripts join: the nearest one above them, unless one beside
/// them creates more of the tables that they name.
fn group_for<'a>(
    root: &Path,
    bundle: &Unit,
    own_home: &Path,
    tables: &BTreeMap<&'a Path, BTreeSet<&ObjectName>>,
) -> Option<&'a Path> {
    let needs = BTreeSet::from_iter(bundle.outline.needs());
    let supplied = |home: &Path| tables[home].intersection(&needs).count();
    let mut above = bundle.path.ancestors();
    let around = above
        .find_map(|folder| tables.get_key_value(folder))
        .map(|(home, _)| *home);
    // The top of a repository has queries and tools that are no part of the schema.
    let around = around.filter(|home| {
        let uses_its_tables = || bundle.outline.has_modules && supplied(home) > 0;
        *home != root || own_home == root || uses_its_tables()
    });
    let is_near = |home: &&Path| {
        let mut near = home.ancestors().skip(1).take(2);
        near.any(|folder| Some(folder) == bundle.path.parent() || folder == own_home)
    };
    let beside = (tables.keys().rev().copied().filter(is_near))
        .filter(|home| supplied(home) * 3 >= needs.len())
        .filter(|home| supplied(home) > around.map_or(0, supplied))
        .max_by_key(|home| supplied(home));
    // A folder beside the tables may as well hold templates, or fixes for one customer.
    let place = relative_path(root, bundle.path);
    let name = place.rsplit('/').next().unwrap_or_default();
    let is_part =
        bundle.path.is_file() || words(name).iter().any(|word| is_among(PART_WORDS, word));
    beside.filter(|_| is_part && !is_aside(&place)).or(around)
}

/// The folder of a database, which may be above `1.2/`, `Views/` or `dbo/Tables/Sales/`.
fn home<'a>(root: &'a Path, folder: &'a Path) -> &'a Path {
    let name = |folder: &Path| {
        folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let has_kinds = |folder: &Path| {
        let name = name(folder).to_lowercase();
        name.ends_with("tables") || name == "table" || is_tool_folder(folder)
    };
    let is_part = |folder: &Path| {
        let name = name(folder);
        let own = words(&name);
        // `Data` alone is as often the code's own folder, with the whole schema in it.
        let is_kind = own.iter().all(|word| is_among(PART_WORDS, word))
            && !is_among("data ddl", &own.concat());
        is_kind
            || is_numbered(&name)
            || has_kinds(folder)
            || folder.with_file_name("dbo").is_dir()
            || is_one_of_a_series(folder, &name)
            || (folder.ancestors().take(2)).any(|own| own != root && is_stage(own))
            || folder
                .parent()
                .is_some_and(|above| above != root && has_kinds(above))
    };
    let mut folders = folder.ancestors();
    folders
        .find(|&folder| folder == root || !is_part(folder))
        .unwrap_or(root)
}

/// As `Release 2.1` is, beside `Release 2.2`.
fn is_one_of_a_series(folder: &Path, name: &str) -> bool {
    let siblings = || folder.parent()?.read_dir().ok();
    is_versioned(name)
        && siblings().into_iter().flatten().flatten().any(|entry| {
            let other = entry.file_name().to_string_lossy().into_owned();
            other != name && is_versioned(&other) && words(&other) == words(name)
        })
}

/// `Sprint08`, or `Release 3 Azure migration`.
fn is_stage(folder: &Path) -> bool {
    let name = folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let start = name.split_once(|letter: char| letter.is_ascii_digit());
    start.is_some_and(|(word, _)| is_among(STAGE_WORDS, word.trim_end_matches([' ', '_', '-'])))
}
