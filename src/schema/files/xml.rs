//! Parses the XML of projects and dacpacs, within limits.

use std::path::Path;

use anyhow::{Context, Result, bail};
use roxmltree::{Document, Error, ParsingOptions};

const MAX_NODES: u32 = 8_000_000;
/// They take as much memory as nodes, and the parser has no limit for them.
const MAX_ATTRIBUTES: usize = 3_000_000;

pub fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<'a>> {
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    let parsed = match memchr::memchr_iter(b'=', text.as_bytes()).count() {
        ..=MAX_ATTRIBUTES => Document::parse_with_options(text, options),
        _ => Err(Error::AttributesLimitReached),
    };
    let path = path.display();
    if let Err(Error::NodesLimitReached | Error::AttributesLimitReached) = parsed {
        bail!(
            "the XML of {path} is past the limit of {MAX_ATTRIBUTES} attributes or {MAX_NODES} \
             nodes; give --schema scripts instead"
        );
    }
    parsed.with_context(|| format!("cannot read the XML of {path}; restore or rebuild it"))
}
