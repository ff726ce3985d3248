//! The entries of each kind of file of texts.

use std::path::Path;

use roxmltree::{Document, Error, Node, ParsingOptions};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::TextFormat;
use crate::model::{Location, Warning, WarningId};
use crate::sources::xml::children;

pub type Entries = FxHashMap<String, String>;

/// Groups of a language pack that are nested deeper than this are not read.
const MAX_NESTING: usize = 32;

pub fn entries(format: TextFormat, path: &Path, text: &str) -> Result<Entries, Warning> {
    let broken = |id, line, problem: String| {
        let message =
            format!("its texts are left out, because it is not valid {problem}; repair it");
        Warning::at(id, Location::line(path, line), message)
    };
    let xml = || {
        let options = ParsingOptions {
            // A few lines of entities can stand for gigabytes.
            allow_dtd: !text.contains("<!ENTITY"),
            ..ParsingOptions::default()
        };
        Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
            Error::DtdDetected => Warning::at(
                WarningId::InvalidXml,
                Location::file(path),
                "its texts are left out, because it declares XML entities; write their text where they are used",
            ),
            _ => broken(WarningId::InvalidXml, error.pos().row, format!("XML ({error})")),
        })
    };
    match format {
        TextFormat::Resx => Ok(of_resx(&xml()?)),
        TextFormat::Pack => Ok(of_pack(&xml()?, path)),
        // Other libraries keep JSON in such folders too.
        TextFormat::Abp if !text.to_lowercase().contains("\"texts\"") => Ok(Entries::default()),
        TextFormat::Abp => of_abp(text).map_err(|e| {
            let line = u32::try_from(e.line()).unwrap_or(1);
            broken(WarningId::UnreadableFile, line, format!("JSON ({e})"))
        }),
    }
}

fn of_resx(document: &Document) -> Entries {
    let is_string = |data: &Node| {
        let class = data.attribute("type").and_then(|ty| ty.split(',').next());
        !data.has_attribute("mimetype") && class.is_none_or(|ty| ty.trim() == "System.String")
    };
    let mut entries = Entries::default();
    for data in children(document.root_element(), "data").filter(is_string) {
        if let Some(name) = data.attribute("name") {
            let value = children(data, "value").next().unwrap_or(data);
            // The build takes the first of two entries with one name.
            entries.entry(name.to_owned()).or_insert(inner_text(value));
        }
    }
    entries
}

/// Its keys are compared in lower case.
fn of_pack(document: &Document, path: &Path) -> Entries {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_of_module = name.to_lowercase().starts_with("resources.");
    let is_resource = |node: &Node| node.has_tag_name("LocaleResource");
    let entry = |node: Node| {
        let around = node.ancestors().take(MAX_NESTING).filter(is_resource);
        let groups = Vec::from_iter(around);
        // A module's keys start with a prefix of its own, unless they say otherwise.
        let stated = groups.iter().find_map(|own| own.attribute("AppendRootKey"));
        let is_whole = !is_of_module || stated.is_some_and(|it| it.eq_ignore_ascii_case("false"));
        let names = groups.iter().rev().map(|own| own.attribute("Name"));
        let key = names.collect::<Option<Vec<_>>>()?.join(".");
        let value = children(node, "Value").next().filter(|_| is_whole)?;
        Some((key.to_lowercase(), inner_text(value)))
    };
    let resources = document.descendants().filter(is_resource);
    resources.filter_map(entry).collect()
}

fn of_abp(text: &str) -> serde_json::Result<Entries> {
    let file: serde_json::Map<String, Value> = serde_json::from_slice(&strict_json(text))?;
    let texts = (file.iter()).find(|(name, _)| name.eq_ignore_ascii_case("texts"));
    let all = texts.and_then(|(_, texts)| texts.as_object()).into_iter();
    let entry = |(key, value): (&String, &Value)| Some((key.clone(), value.as_str()?.to_owned()));
    Ok(all.flatten().filter_map(entry).collect())
}

/// With spaces for the comments and trailing commas that ABP allows.
fn strict_json(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut comma) = (0, None);
    while at < bytes.len() {
        let rest = &text.as_bytes()[at..];
        let through = |end: &[u8]| {
            memchr::memmem::find(&rest[2..], end).map_or(rest.len(), |found| 2 + found + end.len())
        };
        let length = match rest {
            [b'/', b'/', ..] => through(b"\n"),
            [b'/', b'*', ..] => through(b"*/"),
            [b'"', ..] => {
                let mut end = 1;
                while end < rest.len() && rest[end] != b'"' {
                    end += 1 + usize::from(rest[end] == b'\\');
                }
                end + 1
            }
            _ => 1,
        };
        match rest[0] {
            b'/' if length > 1 => (bytes[at..at + length].iter_mut())
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' '),
            b',' => comma = Some(at),
            b'}' | b']' => comma.take().into_iter().for_each(|at| bytes[at] = b' '),
            byte if byte.is_ascii_whitespace() => {}
            _ => comma = None,
        }
        at += length;
    }
    bytes
}

fn inner_text(node: Node) -> String {
    let texts = node.children().filter(Node::is_text);
    texts.filter_map(|text| text.text()).collect()
}
