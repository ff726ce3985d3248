//! Parses the XML of projects and dacpacs, within limits.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, ParsingOptions};

const MAX_NODES: u32 = 8_000_000;
/// They take as much memory as nodes, and the parser has no limit for them.
const MAX_ATTRIBUTES: usize = 3_000_000;

pub fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<'a>> {
    ensure!(
        memchr::memchr_iter(b'=', text.as_bytes()).count() <= MAX_ATTRIBUTES,
        "the XML of {} is past the limit of {MAX_ATTRIBUTES} attributes; give --schema scripts instead",
        path.display()
    );
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text, options).with_context(|| {
        format!(
            "cannot read the XML of {}; restore or rebuild it",
            path.display()
        )
    })
}
