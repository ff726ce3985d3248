//! The TOML files that users write for us.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::check_format_version;
use super::text::{Encoding, read_text_within};
use crate::model::{Location, closest};

const MAX_MEGABYTES: u64 = 8;

/// Turns the spans of a parsed file into places.
#[derive(Debug, Clone)]
pub struct Lines {
    file: Arc<Path>,
    ends: Vec<usize>,
}

impl Lines {
    pub fn at(&self, offset: usize) -> Location {
        let line = self.ends.partition_point(|&end| end < offset) + 1;
        Location::line(self.file.clone(), line as u32)
    }
}

/// TOML is UTF-8. For a file that is not, `encoding` is asked, and gets what could be read of it.
pub fn read_toml_text(
    path: &Path,
    encoding: impl FnOnce(&str) -> Result<&'static Encoding>,
) -> Result<String> {
    let read = |encoding| -> Result<_> {
        let mut undecodable = Vec::new();
        let text = read_text_within(MAX_MEGABYTES, path, encoding, &mut undecodable)?;
        Ok((with_plain_spaces(text), undecodable.pop()))
    };
    let (mut text, mut undecodable) = read(encoding_rs::UTF_8)?;
    if undecodable.is_some() {
        (text, undecodable) = read(encoding(&text)?)?;
    }
    match undecodable {
        Some(warning) => bail!(warning),
        None => Ok(text),
    }
}

/// Text pasted from a web page has no-break spaces, which TOML accepts only inside strings.
fn with_plain_spaces(text: String) -> String {
    match text.parse::<toml::Table>() {
        Ok(_) => text,
        Err(_) => text.replace('\u{a0}', " "),
    }
}

/// Parses a file whose optional `format_version` is `supported` or older.
pub fn parse_toml<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    supported: u32,
) -> Result<(T, Lines)> {
    // A newer file is likely to have unknown keys too, and its version is the better message.
    let version = declared_version(text).unwrap_or_default();
    check_format_version(path, version, supported)?;
    let lines = Lines {
        file: path.into(),
        ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
    };
    match toml::from_str(text) {
        Ok(parsed) => Ok((parsed, lines)),
        // The parser's own text quotes the line, which may hold a password.
        Err(error) => {
            let start = error.span().map_or(0, |span| span.start);
            let (before, after) = text.split_at_checked(start).unwrap_or_default();
            let message = error.message();
            let hint = hint(message, before, after).map_or(String::new(), |h| format!("; {h}"));
            Err(anyhow!("{}: {message}{hint}", lines.at(start)))
        }
    }
}

fn declared_version(text: &str) -> Option<u64> {
    let table: toml::Table = toml::from_str(text).ok()?;
    table.get("format_version")?.as_integer()?.try_into().ok()
}

/// `before` and `after` are the file's text on either side of the fault.
fn hint(message: &str, before: &str, after: &str) -> Option<String> {
    if message.contains("escape") {
        return Some(
            "write a path with / or in 'single quotes', like any text that has a \\".into(),
        );
    }
    if after.starts_with(['“', '”', '„', '‘', '’', '«']) {
        return Some("TOML takes only straight quotes".into());
    }
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    if before[line_start..].starts_with("```") || after.starts_with("```") {
        return Some("remove the ``` lines, which are Markdown's".into());
    }
    let is_bare = ["f64", "u32", "usize", "a boolean"].map(|kind| message.ends_with(kind));
    if message.starts_with("invalid type: string") && is_bare.contains(&true) {
        return Some("write a number, true or false without quotes".into());
    }
    if message.starts_with("duplicate key") {
        return Some("merge it with the earlier one".into());
    }
    if !message.starts_with("unknown ") {
        return None;
    }
    if before.ends_with('.') {
        return Some("put a name that has dots in quotes, as in \"dbo.Orders\"".into());
    }
    // Serde writes "unknown field `a`, expected one of `b`, `c`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    let nearest = closest(quoted.next()?, quoted, |name| name)?;
    Some(format!("did you mean `{nearest}`?"))
}

/// A TOML string on one line, which serves as a key too.
pub fn toml_string(text: &str) -> String {
    // JSON's escapes are a subset of TOML's, which also wants DEL escaped.
    let quoted = serde_json::Value::from(text).to_string();
    quoted.replace('\u{7f}', "\\u007F")
}
