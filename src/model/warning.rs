use std::fmt;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use clap::ValueEnum;

/// A place in a file, by the path that it was read through.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: Arc<Path>,
    /// From 1. `None` stands for the whole file.
    pub line: Option<u32>,
}

const PACKAGE_MARK: &str = " (package)";

impl Location {
    /// What a package declares, which is in no file of the user's.
    pub fn package(name: &str) -> Self {
        Self::file(Path::new(&format!("{name}{PACKAGE_MARK}")))
    }

    pub fn is_package(&self) -> bool {
        self.line.is_none() && self.file.to_string_lossy().ends_with(PACKAGE_MARK)
    }

    pub fn file(file: impl Into<Arc<Path>>) -> Self {
        Self {
            file: file.into(),
            line: None,
        }
    }

    pub fn line(file: impl Into<Arc<Path>>, line: u32) -> Self {
        Self {
            file: file.into(),
            line: Some(line),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&slashed(&self.file))?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The path with `/` on every system, so that a report is the same on each.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    // After this prefix, Windows takes a slash for part of a name.
    match text.starts_with(r"\\?\") {
        true => text.into_owned(),
        false => text.replace(MAIN_SEPARATOR, "/"),
    }
}

/// Something that was passed over or could not be read. The run goes on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub location: Option<Location>,
    /// The cause, then the remedy.
    pub message: String,
    pub id: WarningId,
}

impl Warning {
    pub fn new(id: WarningId, message: impl Into<String>) -> Self {
        Self {
            location: None,
            message: message.into(),
            id,
        }
    }

    pub fn at(id: WarningId, location: Location, message: impl Into<String>) -> Self {
        Self {
            location: Some(location),
            ..Self::new(id, message)
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{} [{}]", self.message, self.id)
    }
}

/// The kind of a warning. Users write these names in `allow`, so they must not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum WarningId {
    AssumedChange,
    BadEncoding,
    ConflictingDefinition,
    CsharpSyntax,
    DynamicSql,
    ExportLoss,
    HaltedScript,
    HiddenDefinitions,
    InvalidXml,
    Limit,
    MissingObject,
    MissingText,
    NotProfiled,
    NothingCompared,
    PrivateText,
    SchemaMisfit,
    ScriptOrder,
    SqlSyntax,
    StaleNote,
    StrayFile,
    TestLibrary,
    UncertainModel,
    UnknownColumns,
    UnknownLanguage,
    UnmatchedPattern,
    UnreadMigration,
    UnreadSource,
    UnreadableFile,
    UnsetVariable,
}

impl fmt::Display for WarningId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value()
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_is_documented() {
        let page = include_str!("../../docs/warnings.md");
        for id in WarningId::value_variants() {
            assert!(page.contains(&format!("| `{id}` |")), "{id}");
        }
    }
}
