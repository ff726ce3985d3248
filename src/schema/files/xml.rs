//! Parses the XML of projects and dacpacs, within limits.

use std::path::Path;

use anyhow::{Context, Result};
use roxmltree::{Document, ParsingOptions};

const MAX_NODES: u32 = 8_000_000;

pub fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<'a>> {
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
