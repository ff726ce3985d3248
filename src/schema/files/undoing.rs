//! Scripts that undo an installation, which are known by what they do to the catalog.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::order::is_versioned;
use crate::model::{is_among, words};
use crate::schema::catalog::{Catalog, ObjectId};
use crate::tsql::{Lexer, mentions};

const VERBS: &str =
    "drop uninstall teardown tear destroy remove delete clean cleanup clear reset wipe";
/// Words that leave a name such as `DropAllTables` as general as `Drop`.
const FILLERS: &str = "sql script scripts all everything the and down up db database schema objects \
    table tables views procedures procs sprocs stored functions triggers indexes constraints keys \
    foreign data server sqlserver mssql ms";

/// The number of columns and the file of each table.
pub struct Tables(BTreeMap<ObjectId, (usize, Arc<Path>)>);

pub enum Verdict {
    Runs,
    /// It adds nothing, and is named as an uninstaller is.
    Undoes,
    /// It drops this many tables, and its name does not say why.
    SeemsToUndo(usize),
    /// A numbered script that drops most tables. It counts as a migration only if a later script
    /// creates tables again.
    Empties,
}

impl Tables {
    pub fn of(catalog: &Catalog) -> Self {
        let tables = catalog.tables();
        Self(
            tables
                .map(|o| (o.id, (o.table.columns.len(), o.location.file.clone())))
                .collect(),
        )
    }

    pub fn adds_to(&self, before: &Self) -> bool {
        (self.0.iter())
            .any(|(id, (columns, _))| before.0.get(id).is_none_or(|old| old.0 < *columns))
    }
}

/// Whether the script is worth judging. `place` is its path within the source.
pub fn may_undo(text: &str, place: &str) -> bool {
    let creates = || {
        let mut tokens = Lexer::new(text);
        while let Some(token) = tokens.next() {
            if token.is("CREATE")
                && !{ tokens }
                    .nth(1)
                    .is_some_and(|name| name.text.starts_with('#'))
            {
                return true;
            }
        }
        false
    };
    is_named_undoing(place) || mentions(text, "drop") && !creates()
}

/// `Drop.sql`, `UninstallRoles.sql` or `Drop/02.sql`, but not `DropLegacy.sql` or `007_drop.sql`.
pub fn is_named_undoing(place: &str) -> bool {
    let mut names = place.split('/');
    names.any(|name| !is_versioned(name) && is_bare(name) || mentions(name, "uninstall"))
}

fn is_bare(name: &str) -> bool {
    let mut own = words(name);
    own.retain(|word| !is_among(FILLERS, word));
    !own.is_empty() && own.iter().all(|word| is_among(VERBS, word))
}

pub fn judge(place: &str, before: &Tables, after: &Tables) -> Verdict {
    let gone = Vec::from_iter(before.0.iter().filter(|(id, _)| !after.0.contains_key(id)));
    let name = place.rsplit('/').next().unwrap_or_default();
    let takes_most = gone.len() * 2 > before.0.len();
    let mirrors_a_script = gone.first().is_some_and(|(_, (_, file))| {
        gone.iter().all(|(_, (_, own))| own == file) && after.0.values().all(|(_, own)| own != file)
    });
    match () {
        () if after.adds_to(before) => Verdict::Runs,
        () if is_named_undoing(place) => Verdict::Undoes,
        () if is_versioned(place) => match takes_most && (after.0.is_empty() || is_bare(name)) {
            true => Verdict::Empties,
            false => Verdict::Runs,
        },
        () if takes_most || mirrors_a_script && gone.len() > 1 => Verdict::SeemsToUndo(gone.len()),
        () => Verdict::Runs,
    }
}
