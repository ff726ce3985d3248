//! What a `.csproj` says about its files: what they can see, and what kind of project they make.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use rustc_hash::FxHashSet;

use super::build_settings::BuildSettings;
use super::links::Links;
use super::real_path;

/// Each makes the project a program that runs tests.
const TEST_RUNNERS: [&str; 5] = [
    "microsoft.net.test.sdk",
    "mstest",
    "mstest.sdk",
    "tunit",
    "xunit.v3",
];
/// The start of the names of packages and assemblies that tests need, and other code may use.
const TEST_FRAMEWORKS: [&str; 6] = [
    "microsoft.visualstudio.qualitytools",
    "microsoft.visualstudio.testplatform",
    "mstest",
    "nunit",
    "tunit",
    "xunit",
];
const PROGRAM_SDKS: [&str; 3] = [".web", ".worker", ".blazorwebassembly"];
const TEST_PROJECT_GUID: &str = "3ac096d0-a1c2-e12c-1390-a8335801fdab";
const WEB_PROJECT_GUID: &str = "349c5851-65df-11da-9384-00065b846f21";
const TEST_SUFFIXES: [&str; 4] = [".tests", ".test", ".unittests", ".integrationtests"];
/// How far above an element a condition is looked for.
const MAX_NESTING: usize = 32;

#[derive(Debug, Default)]
pub struct Project {
    pub name: String,
    /// Packages and assemblies, which may be built from another of the projects.
    pub packages: Vec<String>,
    /// `<Using>` items, as C# directives.
    pub global_usings: String,
    pub settings: BuildSettings,
    /// The projects whose types it can name, itself included; `None` when that cannot be told.
    pub visible: Option<Vec<usize>>,
    pub root_namespace: String,
    /// The projects that it refers to itself.
    pub(super) referenced: Vec<usize>,
    /// A reference leads outside what was read, and so possibly back into it.
    pub(super) has_unknown_reference: bool,
    /// An executable or a web application.
    pub is_program: bool,
    pub(super) has_test_name: bool,
    pub(super) has_test_framework: bool,
    /// The test framework is a `<Reference>` or in `packages.config`. Such classic projects have no
    /// runner package that marks them as tests.
    pub(super) has_classic_test_framework: bool,
    pub(super) links: Links,
    /// The `.projitems` of the shared projects that it imports.
    pub(super) shared_items: Vec<PathBuf>,
    /// The major and minor version of each package or assembly that states one.
    versions: Vec<(String, (u32, u32))>,
    has_test_runner: bool,
    /// `IsTestProject`, which outranks the runner.
    stated_as_test: Option<bool>,
    assembly_name: Option<String>,
    references: Vec<PathBuf>,
    /// A classic project compiles only what it lists.
    listed_files: Option<FxHashSet<String>>,
    removed_files: Vec<globset::GlobMatcher>,
}

impl Project {
    pub(super) fn named(name: String) -> Self {
        let lower = name.to_lowercase();
        Self {
            root_namespace: name.clone(),
            has_test_name: TEST_SUFFIXES.iter().any(|suffix| lower.ends_with(suffix)),
            name,
            ..Self::default()
        }
    }

    /// Takes in a project file, its `packages.config`, a `.projitems`, or a `Directory.Build.props`
    /// or `.targets`. `folder` is the project's own.
    pub(super) fn read(
        &mut self,
        xml: &str,
        file: &Path,
        folder: &Path,
    ) -> Result<(), roxmltree::Error> {
        let document = roxmltree::Document::parse(xml.trim_start())?;
        // With the system's own slash at its end, since no other separates after `\\?\`.
        let beside = file.with_file_name("").display().to_string();
        self.settings.set("MSBuildThisFileDirectory", &beside, true);
        self.settings
            .set("MSBuildProjectDirectory", &folder.to_string_lossy(), true);
        let is_classic = document.root_element().has_attribute("ToolsVersion")
            && !document.root_element().has_attribute("Sdk");
        for node in document.descendants().filter(roxmltree::Node::is_element) {
            let always =
                !(node.ancestors().take(MAX_NESTING)).any(|n| n.has_attribute("Condition"));
            let text = node.text().unwrap_or_default().trim();
            let tag = node.tag_name().name();
            if node
                .parent()
                .is_some_and(|p| p.tag_name().name() == "PropertyGroup")
                || tag == "DefineConstants"
            {
                self.settings.set(tag, text, always);
            }
            self.note_version(node);
            if tag == "Compile" {
                self.add_links(node, folder, always);
            }
            match (tag, node.attribute("Include")) {
                ("ProjectReference", Some(path)) => {
                    self.references.push(folder.join(path.replace('\\', "/")));
                }
                ("PackageReference" | "Reference", Some(name)) => {
                    let name = name.split(',').next().unwrap_or_default().trim();
                    self.add_package(name, always);
                    self.has_classic_test_framework |=
                        tag == "Reference" && is_test_framework(name);
                }
                ("package", _) => {
                    let name = node.attribute("id").unwrap_or_default();
                    self.add_package(name, false);
                    self.has_classic_test_framework |= is_test_framework(name);
                }
                ("Import", _) => {
                    let path = self
                        .settings
                        .expand(node.attribute("Project").unwrap_or_default());
                    if path.to_lowercase().ends_with(".projitems") {
                        self.shared_items
                            .push(Path::new(&beside).join(path.replace('\\', "/")));
                    }
                }
                ("Project", _) => self.add_sdks(node.attribute("Sdk")),
                ("Sdk", _) => self.add_sdks(node.attribute("Name")),
                ("OutputType", _) => self.is_program |= text.to_lowercase().ends_with("exe"),
                ("AzureFunctionsVersion", _) => self.is_program = true,
                ("ProjectTypeGuids", _) => {
                    let has = |guid| text.to_lowercase().contains(guid);
                    self.is_program |= has(WEB_PROJECT_GUID);
                    self.has_test_runner |= has(TEST_PROJECT_GUID);
                }
                ("AssemblyName", _) => self.assembly_name = Some(text.to_owned()),
                ("RootNamespace", _) if !text.contains('$') => {
                    text.clone_into(&mut self.root_namespace)
                }
                ("Using", Some(names)) => self.add_usings(node, names),
                ("Compile", Some(path)) if is_classic => {
                    let listed = self.listed_files.get_or_insert_default();
                    listed.insert(path.replace('\\', "/").to_lowercase());
                }
                ("Compile", Some(path)) if !may_lead_outside(path) => self.removed_files.clear(),
                ("Compile", None) if always => self.remove(node.attribute("Remove")),
                ("IsTestProject", _) if always => {
                    self.stated_as_test = Some(text.eq_ignore_ascii_case("true"));
                }
                _ => {}
            }
        }
        // A list with wildcards, escapes or properties may name any file, so it is not used.
        self.listed_files.take_if(|listed| {
            listed
                .iter()
                .any(|path| !path.starts_with("..") && path.contains(['*', '%', '$']))
        });
        Ok(())
    }

    fn add_package(&mut self, name: &str, always: bool) {
        let lower = name.to_lowercase();
        self.has_test_runner |= always && TEST_RUNNERS.contains(&&*lower);
        self.has_test_framework |= is_test_framework(name);
        self.packages.push(name.to_owned());
    }

    fn note_version(&mut self, item: roxmltree::Node) {
        let included = item.attribute("Include");
        let stated = match item.tag_name().name() {
            "PackageReference" => included.zip(item.attribute("Version")),
            "package" => item.attribute("id").zip(item.attribute("version")),
            "Reference" => included.and_then(|name| name.split_once(", Version=")),
            _ => None,
        };
        let Some((name, version)) = stated else {
            return;
        };
        let version = self.settings.expand(version);
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        if let Some(version) = numbers.next().flatten().zip(numbers.next().flatten()) {
            self.versions.push((name.to_owned(), version));
        }
    }

    pub fn version_of(&self, package: &str) -> Option<(u32, u32)> {
        let mut versions = self.versions.iter();
        versions
            .rfind(|(name, _)| name.eq_ignore_ascii_case(package))
            .map(|own| own.1)
    }

    fn add_links(&mut self, item: roxmltree::Node, folder: &Path, always: bool) {
        for (attribute, adds) in [("Include", true), ("Exclude", false), ("Remove", false)] {
            let list = item
                .attribute(attribute)
                .filter(|_| always || attribute != "Remove");
            for written in list.unwrap_or_default().split(';').map(str::trim) {
                if may_lead_outside(written) {
                    self.links
                        .push(folder, &self.settings.expand(written), adds);
                }
            }
        }
    }

    fn add_sdks(&mut self, list: Option<&str>) {
        for versioned in items(list.unwrap_or_default()) {
            let name = versioned
                .split('/')
                .next()
                .unwrap_or_default()
                .to_lowercase();
            self.has_test_runner |= TEST_RUNNERS.contains(&&*name);
            self.is_program |= PROGRAM_SDKS.iter().any(|end| name.ends_with(end));
        }
    }

    fn add_usings(&mut self, node: roxmltree::Node, names: &str) {
        let prefix = match (node.attribute("Alias"), node.attribute("Static")) {
            (Some(alias), _) => format!("{alias} = "),
            (_, Some(flag)) if flag.eq_ignore_ascii_case("true") => "static ".to_owned(),
            _ => String::new(),
        };
        for name in items(names) {
            self.global_usings += &format!("global using {prefix}{name};\n");
        }
    }

    fn remove(&mut self, patterns: Option<&str>) {
        let globs = items(patterns.unwrap_or_default()).filter_map(|pattern| {
            GlobBuilder::new(&pattern.replace('\\', "/"))
                .case_insensitive(true)
                .literal_separator(true)
                .build()
                .ok()
        });
        let matchers = globs.map(|glob| glob.compile_matcher());
        self.removed_files.extend(matchers);
    }

    /// `file` is relative to the project.
    pub(super) fn compiles(&self, file: &Path) -> bool {
        let spelled = file.to_string_lossy().replace('\\', "/").to_lowercase();
        let is_listed = |listed: &FxHashSet<String>| listed.contains(&spelled);
        self.listed_files.as_ref().is_none_or(is_listed)
            && !self.removed_files.iter().any(|glob| glob.is_match(file))
    }

    /// An executable or a web application that is not there to run tests.
    pub(super) fn is_real_program(&self) -> bool {
        self.is_program && !self.says_it_is_test() && !self.has_test_name
    }

    pub(super) fn says_it_is_test(&self) -> bool {
        self.stated_as_test.unwrap_or(self.has_test_runner)
    }
}

fn is_test_framework(name: &str) -> bool {
    let lower = name.to_lowercase();
    TEST_FRAMEWORKS.iter().any(|start| lower.starts_with(start))
}

fn may_lead_outside(path: &str) -> bool {
    path.contains("..") || path.starts_with('$')
}

/// The entries of an MSBuild list, without those that need a property's value.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let entries = list.split(';').map(str::trim);
    entries.filter(|entry| !entry.is_empty() && !entry.contains('$'))
}

/// Fills in what each refers to and sees. `files` holds their real paths, in the same order.
pub(super) fn link(projects: &mut [Project], files: &[&Path]) {
    for at in 0..projects.len() {
        let found = direct_references(&projects[at], projects, files);
        projects[at].has_unknown_reference |= found.contains(&None);
        projects[at].referenced = found.into_iter().flatten().collect();
    }
    // A library with tests of its own beside its code is still a part of the program that uses it.
    let programs = (0..projects.len()).filter(|&at| projects[at].is_real_program());
    let used = reached(projects, programs);
    for (project, is_used) in projects.iter_mut().zip(used) {
        project.has_test_runner &= !is_used || project.has_test_name;
    }
    for at in 0..projects.len() {
        let is_reached = reached(projects, [at]);
        let visible: Vec<_> = (0..projects.len()).filter(|&to| is_reached[to]).collect();
        let is_known = !visible.iter().any(|&to| projects[to].has_unknown_reference);
        projects[at].visible = is_known.then_some(visible);
    }
}

/// For each project, whether it is one of these or they refer to it, at any distance.
pub(super) fn reached(projects: &[Project], from: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut reached = vec![false; projects.len()];
    let mut pending = Vec::from_iter(from);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut reached[at], true) {
            pending.extend(&projects[at].referenced);
        }
    }
    reached
}

/// `None` for a project that was not read.
fn direct_references(project: &Project, all: &[Project], files: &[&Path]) -> Vec<Option<usize>> {
    let named = |name: &str| {
        let is_it = |own: &String| own.eq_ignore_ascii_case(name);
        (all.iter()).position(|p| is_it(&p.name) || p.assembly_name.as_ref().is_some_and(is_it))
    };
    let packages = project.packages.iter().filter_map(|p| named(p));
    let projects = project.references.iter().map(|reference| {
        let path = real_path(reference).ok();
        let exact = files.iter().position(|&file| Some(file) == path.as_deref());
        exact.or_else(|| named(reference.file_stem()?.to_str()?))
    });
    packages.map(Some).chain(projects).collect()
}
