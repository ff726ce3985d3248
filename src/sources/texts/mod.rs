//! The files that hold what an application shows its users. Each is read when it is first needed.

mod formats;
mod language;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};

use super::text::{decode, read_bytes};
use crate::model::{Location, Warning, WarningId};
use formats::Entries;
use language::distance;
pub use language::language_name;

const MAX_MEGABYTES: u64 = 32;
/// Stands in where there is no neutral text.
const ENGLISH: &str = "en";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TextFormat {
    Resx,
    /// A language pack of nopCommerce or Smartstore.
    Pack,
    /// ABP's `Localization/…/en.json`.
    Abp,
}

#[derive(Debug)]
pub struct TextFile {
    pub path: Arc<Path>,
    pub project: usize,
    pub format: TextFormat,
    /// Its path in the project with dots, which a `.resx` shares with its translations.
    pub name: String,
    /// `None` for the neutral texts.
    pub language: Option<String>,
    contents: OnceLock<(Entries, Option<Warning>)>,
}

impl TextFormat {
    /// `name` is the file's, in lower case.
    pub(super) fn of(name: &str, path: &Path) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let is_localization = |folder: &std::ffi::OsStr| {
            (folder.to_string_lossy().to_lowercase()).contains("localization")
        };
        let is_in_localization = || path.iter().rev().skip(1).take(4).any(is_localization);
        match extension {
            "resx" => Some(Self::Resx),
            "xml" if stem.ends_with(".nopres") || stem.ends_with(".smres") => Some(Self::Pack),
            "xml" if stem.starts_with("resources.") && is_in_localization() => Some(Self::Pack),
            "json" if language_name(stem).is_some() && is_in_localization() => Some(Self::Abp),
            _ => None,
        }
    }
}

impl TextFile {
    /// `inside` is its path from its project's folder. `None` for a pack of an unknown language.
    pub(super) fn new(
        path: &Path,
        inside: &Path,
        project: usize,
        format: TextFormat,
    ) -> Option<Self> {
        let stem = path.file_stem()?.to_string_lossy();
        let folders = inside.parent()?.iter().map(|part| part.to_string_lossy());
        let mut parts = Vec::from_iter(folders.map(String::from));
        let (own, language) = match (format, stem.rsplit_once('.')) {
            (TextFormat::Resx, Some((own, last))) if language_name(last).is_some() => {
                (own, language_name(last))
            }
            (TextFormat::Resx, _) => (&*stem, None),
            _ if stem.eq_ignore_ascii_case("defaultResources.nopres") => (&*stem, None),
            _ => {
                let named = stem.split('.').filter(|part| *part != "all");
                let mut places = named.chain(parts.last().map(String::as_str));
                (&*stem, Some(places.find_map(language_name)?))
            }
        };
        parts.push(own.to_owned());
        Some(Self {
            path: path.into(),
            project,
            format,
            name: parts.join("."),
            language,
            contents: OnceLock::new(),
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.contents().0.keys().map(String::as_str)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        let entries = &self.contents().0;
        let text = match self.format {
            TextFormat::Pack => entries.get(&key.to_lowercase()),
            _ => entries.get(key),
        };
        text.map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    pub fn serves(&self, language: &str) -> bool {
        (self.language.as_ref()).is_some_and(|own| distance(language, own).is_some())
    }

    /// What was wrong with it, if it has been read.
    pub fn fault(&self) -> Option<&Warning> {
        self.contents.get()?.1.as_ref()
    }

    fn contents(&self) -> &(Entries, Option<Warning>) {
        let nothing = |fault| (Entries::default(), Some(fault));
        self.contents
            .get_or_init(|| self.read().unwrap_or_else(nothing))
    }

    fn read(&self) -> Result<(Entries, Option<Warning>), Warning> {
        let warning = |id, message| Warning::at(id, Location::file(self.path.clone()), message);
        let bytes = read_bytes(&self.path, MAX_MEGABYTES)
            .map_err(|error| warning(WarningId::UnreadableFile, format!("passed over: {error}")))?;
        let (text, failed) = decode(&bytes, declared_encoding(&bytes).unwrap_or(UTF_8));
        let fault = failed.map(|encoding| {
            let message = format!(
                "some bytes are not valid {}, so the texts that have them are lost; save it as UTF-8",
                encoding.name()
            );
            warning(WarningId::BadEncoding, message)
        });
        Ok((formats::entries(self.format, &self.path, &text)?, fault))
    }
}

/// What `<?xml … encoding="windows-1251"?>` names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = bytes.strip_prefix(b"<?xml")?.split(|&b| b == b'>').next()?;
    let after = &head[memchr::memmem::find(head, b"encoding")?..];
    let label = after.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)?;
    // If this could be read byte by byte, the file is not UTF-16, whatever it declares.
    Some(Encoding::for_label(label)?.output_encoding())
}

/// Files that hold the same keys, in several languages.
#[derive(Clone, Default)]
pub struct Texts<'a>(pub Vec<&'a TextFile>);

impl<'a> Texts<'a> {
    /// The text in the nearest language that has one, and its file. `None` asks for the neutral
    /// one. Files that are equally near must agree.
    pub fn get(&self, key: &str, language: Option<&str>) -> Option<(&'a str, &'a TextFile)> {
        let rank = |file: &TextFile| match (language, file.language.as_deref()) {
            (None, None) => Some(0),
            (None, Some(own)) => Some(distance(ENGLISH, own)?.saturating_add(1)),
            (Some(wanted), own) => distance(wanted, own?),
        };
        let mut files = Vec::from_iter(self.0.iter().filter_map(|&f| Some((rank(f)?, f))));
        files.sort_by_key(|(rank, _)| *rank);
        let found = |equals: &[(usize, &'a TextFile)]| {
            let texts = equals.iter().filter_map(|&(_, f)| Some((f.text(key)?, f)));
            Some(Vec::from_iter(texts)).filter(|texts| !texts.is_empty())
        };
        let texts = files.chunk_by(|a, b| a.0 == b.0).find_map(found)?;
        (texts.iter().all(|other| other.0 == texts[0].0)).then_some(texts[0])
    }
}
