//! Sources that are recognised and cannot be read, so that each is named with what to do instead.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use super::paths::{common_folder, has_extension, is_within};
use crate::csharp::{Index, TypeDef};
use crate::model::{Location, Warning, WarningId};

/// A file says what it is within this many bytes.
const HEAD_BYTES: u64 = 512;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    what: String,
    #[serde(default)]
    extensions: Vec<String>,
    #[serde(default)]
    in_head: String,
    #[serde(default)]
    bases: Vec<String>,
    instead: String,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Rows {
        source: Vec<Row>,
    }
    let text = include_str!("../../grammars/unread_sources.toml");
    toml::from_str::<Rows>(text)
        .expect("the built-in rows are valid")
        .source
});

/// One warning for each kind that is among these files, or the classes below the folder.
pub fn unread_sources(files: &[PathBuf], index: Option<&Index>, folder: &Path) -> Vec<Warning> {
    let of_row = |row: &Row| {
        let own = files
            .iter()
            .map(PathBuf::as_path)
            .filter(|file| row.is_its_file(file));
        let classes = index.into_iter().flat_map(|index| {
            let classes = index.types().filter(|class| row.is_its_class(index, class));
            classes.map(|class| index.path(class.scope()))
        });
        let place =
            match Vec::from_iter(own.chain(classes.filter(|file| is_within(file, folder))))[..] {
                [] => return None,
                [only] => only.to_owned(),
                ref several => common_folder(several.iter().copied()),
            };
        let message = format!("{} cannot be read; {}", row.what, row.instead);
        Some(Warning::at(
            WarningId::UnreadSource,
            Location::file(place),
            message,
        ))
    };
    ROWS.iter().filter_map(of_row).collect()
}

impl Row {
    fn is_its_file(&self, file: &Path) -> bool {
        self.extensions
            .iter()
            .any(|extension| has_extension(file, extension))
            && (self.in_head.is_empty() || head(file).contains(&self.in_head))
    }

    fn is_its_class(&self, index: &Index, class: &TypeDef) -> bool {
        let base = class.bases.first().filter(|_| !self.bases.is_empty());
        let declared = || Some(&*index[base?.declared()?].name);
        let name = base.and_then(|base| base.external_name()).or_else(declared);
        name.is_some_and(|name| self.bases.iter().any(|own| own == name))
    }
}

/// The start of a file, or nothing if it cannot be read.
pub fn head(file: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}
