//! What a `.csproj` says about its files: what they can see, and whether they are tests.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use rustc_hash::FxHashSet;

const TEST_PACKAGES: [&str; 9] = [
    "microsoft.net.test.sdk",
    "microsoft.visualstudio.qualitytools.unittestframework",
    "mstest",
    "mstest.testframework",
    "nunit",
    "nunit.framework",
    "tunit",
    "xunit",
    "xunit.v3",
];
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
    /// `DefineConstants` that hold in every configuration.
    pub symbols: Vec<String>,
    /// The projects whose types it can name, itself included; `None` when that cannot be told.
    pub visible: Option<Vec<usize>>,
    pub(super) references: Vec<PathBuf>,
    is_test: bool,
    /// A classic project compiles only what it lists.
    listed_files: Option<FxHashSet<String>>,
    removed_files: Vec<globset::GlobMatcher>,
}

impl Project {
    pub(super) fn named(name: String) -> Self {
        let lower = name.to_lowercase();
        Self {
            is_test: TEST_SUFFIXES.iter().any(|suffix| lower.ends_with(suffix)),
            name,
            ..Self::default()
        }
    }

    /// Takes in a project file, or a `Directory.Build.props` or `.targets` above it.
    pub(super) fn read(&mut self, xml: &str, folder: &Path) -> Result<(), roxmltree::Error> {
        let document = roxmltree::Document::parse(xml.trim_start())?;
        let is_classic = document.root_element().has_attribute("ToolsVersion")
            && !document.root_element().has_attribute("Sdk");
        for node in document.descendants().filter(roxmltree::Node::is_element) {
            let always =
                !(node.ancestors().take(MAX_NESTING)).any(|n| n.has_attribute("Condition"));
            let text = node.text().unwrap_or_default().trim();
            match (node.tag_name().name(), node.attribute("Include")) {
                ("ProjectReference", Some(path)) => {
                    self.references.push(folder.join(path.replace('\\', "/")));
                }
                ("PackageReference" | "Reference", Some(name)) => {
                    let name = name.split(',').next().unwrap_or_default().trim();
                    self.is_test |= always && TEST_PACKAGES.contains(&&*name.to_lowercase());
                    self.packages.push(name.to_owned());
                }
                ("Using", Some(names)) => self.add_usings(node, names),
                ("Compile", Some(path)) if is_classic => {
                    let listed = self.listed_files.get_or_insert_default();
                    listed.insert(path.replace('\\', "/").to_lowercase());
                }
                ("Compile", Some(_)) => self.removed_files.clear(),
                ("Compile", None) if always => self.remove(node.attribute("Remove")),
                ("IsTestProject", _) if always => self.is_test = text.eq_ignore_ascii_case("true"),
                ("DefineConstants", _) if always => {
                    self.symbols.extend(items(text).map(str::to_owned));
                }
                _ => {}
            }
        }
        // Wildcards and escapes make the list say less than it seems to.
        self.listed_files
            .take_if(|listed| listed.iter().any(|path| path.contains(['*', '%', '$'])));
        Ok(())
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

    /// Whether a file, given relative to the project, is compiled into the application.
    pub(super) fn ships(&self, file: &Path) -> bool {
        let spelled = file.to_string_lossy().replace('\\', "/").to_lowercase();
        let is_listed = |listed: &FxHashSet<String>| listed.contains(&spelled);
        !self.is_test
            && self.listed_files.as_ref().is_none_or(is_listed)
            && !self.removed_files.iter().any(|glob| glob.is_match(file))
    }

    pub(super) fn is_test(&self) -> bool {
        self.is_test
    }
}

/// The entries of an MSBuild list, without those that need a property's value.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let entries = list.split(';').map(str::trim);
    entries.filter(|entry| !entry.is_empty() && !entry.contains('$'))
}

/// Fills in `visible`. `files` holds each project's canonical file, in the same order.
pub(super) fn link(projects: &mut [Project], files: &[PathBuf]) {
    let direct: Vec<_> = (projects.iter())
        .map(|project| direct_references(project, projects, files))
        .collect();
    for (start, project) in projects.iter_mut().enumerate() {
        let mut visible = vec![start];
        let mut next = 0;
        while let Some(Some(references)) = visible.get(next).map(|&at| &direct[at]) {
            for reference in references {
                if !visible.contains(reference) {
                    visible.push(*reference);
                }
            }
            next += 1;
        }
        project.visible = (next == visible.len()).then_some(visible);
    }
}

/// `None` when a reference leads outside what was read, and so possibly back into it.
fn direct_references(project: &Project, all: &[Project], files: &[PathBuf]) -> Option<Vec<usize>> {
    let named = |name: &str| all.iter().position(|p| p.name.eq_ignore_ascii_case(name));
    let packages = project.packages.iter();
    let mut found: Vec<_> = packages.filter_map(|p| named(p)).collect();
    for reference in &project.references {
        let path = reference.canonicalize().ok();
        let exact = files.iter().position(|file| Some(file) == path.as_ref());
        found.push(exact.or_else(|| named(reference.file_stem()?.to_str()?))?);
    }
    Some(found)
}
