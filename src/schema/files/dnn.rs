//! The scripts that DNN runs when it installs a module on a new site.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::{Location, Warning, WarningId};
use crate::schema::paths::{has_extension, parent, stem};
use crate::sources::{read_text, real_path};

/// How far above its scripts a manifest may be, as in `Providers/DataProviders/SqlDataProvider`.
const MANIFEST_LEVELS: usize = 5;

type Version = Vec<u32>;

/// In the order that they run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Install(Version),
    Versioned(Version),
    /// It runs after every installation and upgrade.
    Upgrade,
    Uninstall,
}

pub fn is_dnn_script(path: &Path) -> bool {
    has_extension(path, "sqldataprovider")
}

/// Each folder is a module of its own.
pub fn order(scripts: &[PathBuf], warnings: &mut Vec<Warning>) -> Vec<PathBuf> {
    let mut modules = BTreeMap::<&Path, Vec<&PathBuf>>::new();
    for script in scripts {
        modules.entry(parent(script)).or_default().push(script);
    }
    let of_module = |(folder, scripts): (&Path, Vec<&PathBuf>)| module(folder, &scripts, warnings);
    modules.into_iter().flat_map(of_module).collect()
}

fn module(folder: &Path, scripts: &[&PathBuf], warnings: &mut Vec<Warning>) -> Vec<PathBuf> {
    let name = |script: &Path| stem(script).to_lowercase();
    let whole = real_path(folder).unwrap_or_else(|_| folder.to_owned());
    let mut manifests = whole.ancestors().take(MANIFEST_LEVELS).map(listed_in);
    let listed = manifests.find(|listed| scripts.iter().any(|own| listed.contains_key(&name(own))));
    let mut roles = Vec::new();
    for &script in scripts {
        let name = name(script);
        let entry = listed.as_ref().map(|listed| listed.get(&name));
        let own = || {
            entry
                .flatten()
                .cloned()
                .flatten()
                .or_else(|| version(&name))
        };
        let role = match () {
            () if name.starts_with("uninstall") => Role::Uninstall,
            () if entry == Some(None) => {
                let message = "passed over, since the module's .dnn manifest does not list it; \
                               list it there if it should run";
                let place = Location::file(script.as_path());
                warnings.push(Warning::at(
                    WarningId::UnreadSource,
                    place,
                    message.to_owned(),
                ));
                continue;
            }
            () if name.starts_with("install") => Role::Install(own().unwrap_or_default()),
            () if name.starts_with("upgrade") => Role::Upgrade,
            () => own().map_or(Role::Upgrade, Role::Versioned),
        };
        roles.push((role, script));
    }
    roles.sort();
    let installed = roles.iter().rev().find_map(|(role, _)| match role {
        Role::Install(version) => Some(version),
        _ => None,
    });
    let runs = |role: &Role| match role {
        Role::Install(version) => Some(version) == installed,
        Role::Versioned(version) => Some(version) > installed,
        other => *other == Role::Upgrade,
    };
    let running = roles.iter().filter(|(role, _)| runs(role));
    running.map(|(_, script)| (*script).clone()).collect()
}

/// The scripts in the folder's manifests, by their lower-case stem, each with its version.
fn listed_in(folder: &Path) -> BTreeMap<String, Option<Version>> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut manifests = Vec::from_iter(entries.map(|entry| entry.path()));
    manifests.retain(|file| {
        ["dnn", "dnn5", "dnn6", "dnn7"]
            .iter()
            .any(|own| has_extension(file, own))
    });
    manifests.sort();
    let mut listed = BTreeMap::new();
    for manifest in manifests {
        let text = read_text(&manifest, encoding_rs::UTF_8, &mut Vec::new()).unwrap_or_default();
        // Without a manifest, the names tell the same.
        let Ok(document) = super::xml::parse(&text, &manifest) else {
            continue;
        };
        for script in document
            .descendants()
            .filter(|node| node.has_tag_name("script"))
        {
            let child = |name| {
                script
                    .children()
                    .find(|node| node.has_tag_name(name))?
                    .text()
            };
            let file = child("name").and_then(|name| name.trim().rsplit(['/', '\\']).next());
            let name = file.map(|file| stem(Path::new(file)).to_lowercase());
            listed.extend(name.map(|name| (name, child("version").and_then(version))));
        }
    }
    listed
}

fn version(text: &str) -> Option<Version> {
    let parts = Vec::from_iter(text.trim().split('.').filter_map(|part| part.parse().ok()));
    Some(parts).filter(|parts| !parts.is_empty())
}
