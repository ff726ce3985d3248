//! What the artifacts disclose, in each format that suits a list.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::FORMAT_VERSION;
use crate::audit::disclosure::{Disclosed, Kind};
use crate::render::{markdown::escape, one_line, spreadsheet::inert};
use crate::sources::pretty_json;

const TITLE: &str = "Text that the artifacts hold";
const COLUMNS: [&str; 6] = ["kind", "subject", "text", "origin", "file", "line"];

const SECTIONS: [(Kind, &str, &str); 3] = [
    (Kind::Row, "row", "From rows"),
    (Kind::Comment, "comment", "Comments"),
    (Kind::Literal, "literal", "Constants"),
];

/// Whether this is such a list, in any format.
pub(super) fn is_report(text: &str) -> bool {
    let first = text.lines().next().unwrap_or_default();
    let json = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
    let is_json = json["format_version"].is_u64() && json["disclosed"].is_array();
    first.trim_start_matches("# ") == TITLE || first == COLUMNS.join(",") || is_json
}

pub fn text(all: &[Disclosed]) -> Result<String> {
    let mut text = format!("{TITLE}\n");
    for (kind, _, heading) in SECTIONS {
        let entries = Vec::from_iter(all.iter().filter(|entry| entry.kind == kind));
        writeln!(text, "\n{heading}: {}", entries.len())?;
        for group in entries.chunk_by(|a, b| (&a.subject, origin(a)) == (&b.subject, origin(b))) {
            writeln!(
                text,
                "  {}  ({})",
                one_line(&group[0].subject),
                one_line(&origin(group[0]))
            )?;
            group
                .iter()
                .try_for_each(|entry| writeln!(text, "    {}", one_line(&entry.text)))?;
        }
    }
    Ok(text)
}

pub fn markdown(all: &[Disclosed]) -> Result<String> {
    let mut text = format!("# {TITLE}\n");
    for (kind, _, heading) in SECTIONS {
        writeln!(
            text,
            "\n## {heading}\n\n| Of | Text | Origin |\n|---|---|---|"
        )?;
        for entry in all.iter().filter(|entry| entry.kind == kind) {
            let cells = [&entry.subject, &entry.text, &origin(entry)].map(|cell| escape(cell));
            writeln!(text, "| {} |", cells.join(" | "))?;
        }
    }
    Ok(text)
}

pub fn json(all: &[Disclosed]) -> Result<String> {
    #[derive(Serialize)]
    struct Published<'a> {
        format_version: u32,
        disclosed: &'a [Disclosed],
    }
    pretty_json(&Published {
        format_version: FORMAT_VERSION,
        disclosed: all,
    })
}

pub fn csv(all: &[Disclosed]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for (kind, name, _) in SECTIONS {
        for entry in all.iter().filter(|entry| entry.kind == kind) {
            let (file, line) = (
                entry.file.as_deref(),
                entry.line.map(|line| line.to_string()),
            );
            let cells = [
                name,
                &entry.subject,
                &entry.text,
                entry.origin,
                file.unwrap_or_default(),
                &line.unwrap_or_default(),
            ];
            writer.write_record(cells.map(inert))?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn origin(entry: &Disclosed) -> String {
    let file = entry.file.iter().map(|file| format!(", {file}"));
    let line = entry.line.iter().map(|line| format!(":{line}"));
    [entry.origin.to_owned()]
        .into_iter()
        .chain(file)
        .chain(line)
        .collect()
}
