//! An audit in each format. Users' text stays text in all of them.

pub mod disclosure;
mod html;
mod prose;
mod sarif;

use anyhow::Result;
use serde::Serialize;

pub use html::html;
pub use prose::{markdown, text};
pub use sarif::sarif;

use super::baseline::Effect;
use super::coverage::Coverage;
use super::{Audit, Reported};
use crate::config::Severity;
use crate::model::slashed;
use crate::render::spreadsheet::inert;
use crate::sources::{pretty_json, without_spaces};

const FORMAT_VERSION: u32 = 1;
const CSV_HEADER: [&str; 9] = [
    "rule", "severity", "table", "column", "message", "fix", "note", "file", "line",
];

#[derive(Serialize)]
struct Published<'a> {
    format_version: u32,
    coverage: &'a Coverage,
    baseline: &'a Option<Effect>,
    findings: Vec<PublishedFinding<'a>>,
}

#[derive(Serialize)]
struct PublishedFinding<'a> {
    rule: &'static str,
    severity: Severity,
    table: Option<String>,
    column: Option<&'a str>,
    message: &'a str,
    fix: &'a str,
    note: Option<&'a str>,
    places: Vec<PublishedPlace<'a>>,
}

#[derive(Serialize)]
struct PublishedPlace<'a> {
    file: String,
    line: Option<u32>,
    label: &'a str,
}

impl<'a> Published<'a> {
    fn new(audit: &'a Audit) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            coverage: &audit.coverage,
            baseline: &audit.baseline,
            findings: audit.findings.iter().map(PublishedFinding::new).collect(),
        }
    }
}

impl<'a> PublishedFinding<'a> {
    fn new(found: &'a Reported) -> Self {
        let finding = &found.finding;
        let places = finding.places.iter().map(|place| PublishedPlace {
            file: slashed(&place.location.file),
            line: place.location.line,
            label: &place.label,
        });
        Self {
            rule: found.rule.name,
            severity: found.severity,
            table: finding.table.as_ref().map(ToString::to_string),
            column: finding.column.as_deref(),
            message: &finding.message,
            fix: &finding.fix,
            note: finding.note.as_deref(),
            places: places.collect(),
        }
    }
}

/// Whether `audit` wrote this file, in any format and version.
pub fn is_report(text: &str) -> bool {
    let json = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
    let start = without_spaces(&text[..text.floor_char_boundary(100)]);
    let is_csv = text.lines().next() == Some(&CSV_HEADER.join(","));
    let is_json =
        start.starts_with(r#"{"format_version":"#) && start.contains(r#","coverage":{"columns":"#);
    let is_sarif = json["runs"][0]["tool"]["driver"]["name"] == env!("CARGO_PKG_NAME")
        && json["runs"][1].is_null();
    let is_html = text.starts_with("<!doctype html>")
        && text.contains("\n<title>Schema audit</title>\n<style>\n");
    prose::is_report(text)
        || disclosure::is_report(text)
        || is_csv
        || is_json
        || is_sarif
        || is_html
}

pub fn json(audit: &Audit) -> Result<String> {
    pretty_json(&Published::new(audit))
}

pub fn csv(audit: &Audit) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(CSV_HEADER)?;
    for finding in Published::new(audit).findings {
        let place = finding.places.first();
        let cells: [&str; 9] = [
            finding.rule,
            &finding.severity.to_string(),
            finding.table.as_deref().unwrap_or_default(),
            finding.column.unwrap_or_default(),
            finding.message,
            finding.fix,
            finding.note.unwrap_or_default(),
            place.map_or("", |place| &place.file),
            &place
                .and_then(|place| place.line)
                .map(|line| line.to_string())
                .unwrap_or_default(),
        ];
        writer.write_record(cells.map(inert))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
