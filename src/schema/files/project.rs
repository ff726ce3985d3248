//! Which scripts make up a database project: classic SSDT, Microsoft.Build.Sql or
//! MSBuild.Sdk.SqlProj.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::GlobBuilder;
use roxmltree::Node;

use super::{folder, xml};
use crate::model::{Location, Warning, WarningId};
use crate::schema::finish::glob_text;
use crate::schema::paths::{has_extension, locate, parent, relative};
use crate::sources::{Encoding, read_text};
use crate::tsql::is_case_sensitive;

/// That of SQL Server 2000.
const OLDEST_LEVEL: u16 = 80;
const CONTENT_SDK: &str = "MSBuild.Sdk.SqlProj";

#[derive(Debug, Default)]
pub struct Project {
    /// The scripts that declare objects.
    pub scripts: Vec<PathBuf>,
    pub pre_deploy: Vec<PathBuf>,
    pub post_deploy: Vec<PathBuf>,
    /// The default values of its sqlcmd variables.
    pub variables: BTreeMap<String, String>,
    /// Projects whose objects go in the same database.
    pub references: Vec<PathBuf>,
    pub compatibility_level: Option<u16>,
    pub is_case_sensitive: bool,
}

struct Items<'a> {
    path: &'a Path,
    folder: &'a Path,
    /// The scripts below the folder, which wildcards choose from.
    candidates: Vec<PathBuf>,
    warnings: &'a mut Vec<Warning>,
}

pub fn is_project(path: &Path) -> bool {
    let builds_sql = || {
        let text = read_text(path, encoding_rs::UTF_8, &mut Vec::new());
        text.is_ok_and(|text| text.contains(&format!("\"{CONTENT_SDK}")))
    };
    has_extension(path, "sqlproj") || (has_extension(path, "csproj") && builds_sql())
}

pub fn read(
    path: &Path,
    encoding: &'static Encoding,
    warnings: &mut Vec<Warning>,
) -> Result<Project> {
    let text = read_text(path, encoding, warnings)?;
    let document = xml::parse(&text, path)?;
    let root = document.root_element();
    let folder = parent(path);
    let mut candidates = folder::list(folder, warnings);
    candidates.retain(|file| has_extension(file, "sql"));
    let sdk = root
        .descendants()
        .find_map(|node| match node.tag_name().name() {
            "Sdk" => node.attribute("Name"),
            _ => node.attribute("Sdk"),
        });
    let disabled =
        |name| child_text(root, name).is_some_and(|value| value.eq_ignore_ascii_case("false"));
    let takes_all =
        sdk.is_some() && !disabled("EnableDefaultSqlItems") && !disabled("EnableDefaultItems");
    let mut project = Project {
        scripts: if takes_all {
            candidates.clone()
        } else {
            Vec::new()
        },
        compatibility_level: ["CompatibilityMode", "DSP", "SqlServerVersion"]
            .into_iter()
            .find_map(|name| level_in(child_text(root, name)?)),
        is_case_sensitive: ["ModelCollation", "DefaultCollation"]
            .into_iter()
            .any(|name| child_text(root, name).is_some_and(is_case_sensitive)),
        ..Project::default()
    };
    let build = if sdk.is_some_and(|sdk| sdk.starts_with(CONTENT_SDK)) {
        "Content"
    } else {
        "Build"
    };
    let mut items = Items {
        path,
        folder,
        candidates,
        warnings,
    };
    let groups = root
        .children()
        .filter(|node| node.tag_name().name() == "ItemGroup");
    for item in groups.flat_map(|group| group.children()) {
        items.add(item, build, &mut project);
    }
    project.scripts.retain(|script| {
        !project.pre_deploy.contains(script) && !project.post_deploy.contains(script)
    });
    project.scripts.sort();
    project.scripts.dedup();
    Ok(project)
}

impl Items<'_> {
    fn add(&mut self, item: Node, build: &str, project: &mut Project) {
        match item.tag_name().name() {
            kind if kind == build => {
                let removed = self.matching(item, "Remove");
                project.scripts.retain(|script| !removed.contains(script));
                project.scripts.extend(
                    self.included(item)
                        .into_iter()
                        .filter(|f| has_extension(f, "sql")),
                );
            }
            "None" => {
                let others = self.matching(item, "Include");
                project.scripts.retain(|script| !others.contains(script));
            }
            "PreDeploy" => project.pre_deploy.extend(self.included(item)),
            "PostDeploy" => project.post_deploy.extend(self.included(item)),
            "SqlCmdVariable" => {
                let name = item.attribute("Include").map(str::to_owned);
                project
                    .variables
                    .extend(name.zip(child_text(item, "DefaultValue").map(str::to_owned)));
            }
            "ProjectReference" => {
                let elsewhere = ["DatabaseSqlCmdVariable", "DatabaseVariableLiteralValue"]
                    .into_iter()
                    .any(|name| item.has_attribute(name) || child_text(item, name).is_some());
                let referenced = self.matching(item, "Include").into_iter();
                project
                    .references
                    .extend(referenced.filter(|path| !elsewhere && is_project(path)));
            }
            _ => {}
        }
    }

    fn included(&mut self, item: Node) -> Vec<PathBuf> {
        let mut files = self.matching(item, "Include");
        if let Some(written) = item
            .attribute("Include")
            .filter(|written| files.is_empty() && !written.contains('*'))
        {
            let line = item.document().text_pos_at(item.range().start).row;
            let message = format!(
                "passed over {written}, which does not exist; restore it, or remove it from the project"
            );
            self.warnings.push(Warning::at(
                WarningId::UnreadableFile,
                Location::line(self.path, line),
                message,
            ));
        }
        let excluded = self.matching(item, "Exclude");
        files.retain(|file| !excluded.contains(file));
        files
    }

    /// The files that an attribute's list of paths and wildcards names.
    fn matching(&self, item: Node, attribute: &str) -> Vec<PathBuf> {
        let list = item.attribute(attribute).unwrap_or_default();
        let list = list
            .replace("$(MSBuildProjectDirectory)", ".")
            .replace("$(MSBuildThisFileDirectory)", "./");
        let patterns = list
            .split(';')
            .map(str::trim)
            .filter(|pattern| !pattern.is_empty());
        let files = patterns.flat_map(|pattern| match pattern.contains(['*', '?']) {
            true => self.wildcard(pattern),
            false => Vec::from_iter(locate(self.folder, &unescape(pattern))),
        });
        files.collect()
    }

    fn wildcard(&self, pattern: &str) -> Vec<PathBuf> {
        let glob = glob_text(
            unescape(pattern)
                .replace('\\', "/")
                .trim_start_matches("./"),
        );
        let Ok(glob) = GlobBuilder::new(&glob)
            .case_insensitive(true)
            .literal_separator(true)
            .build()
        else {
            return Vec::new();
        };
        let matcher = glob.compile_matcher();
        let matches = |file: &&PathBuf| matcher.is_match(relative(self.folder, file));
        self.candidates.iter().filter(matches).cloned().collect()
    }
}

/// The compatibility level in `110`, or in a platform such as `Sql110`. Azure's platforms have none.
pub fn level_in(text: &str) -> Option<u16> {
    let mut numbers = text.split(|letter: char| !letter.is_ascii_digit());
    numbers.find_map(|digits| digits.parse().ok().filter(|level| *level >= OLDEST_LEVEL))
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = node
        .descendants()
        .find(|child| child.tag_name().name() == name)?;
    Some(child.text()?.trim()).filter(|text| !text.is_empty())
}

/// MSBuild writes `(` as `%28`, and so on.
fn unescape(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok());
        result.push(code.map_or('%', char::from));
        result.push_str(&piece[code.map_or(0, |_| 2)..]);
    }
    result
}
