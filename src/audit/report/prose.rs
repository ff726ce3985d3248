//! The formats that people read top to bottom: text and Markdown.

use std::path::Path;

use crate::audit::coverage::{Counts, TableCoverage};
use crate::audit::{Audit, RULES, Reported};
use crate::model::slashed;
use crate::render::markdown::{code_block, escape};
use crate::render::one_line;

/// The summary comes last, where a terminal leaves it in view.
pub fn text(audit: &Audit, limit: usize, config: Option<&Path>) -> String {
    let mut parts: Vec<_> = audit
        .findings
        .iter()
        .take(limit)
        .map(finding_text)
        .collect();
    parts.extend(more(audit.findings.len(), limit, "findings"));
    let gaps = audit.coverage.gaps();
    if !gaps.is_empty() {
        let row = |table: &&TableCoverage| {
            let [explained, described] = shares(&table.counts);
            format!(
                "{explained:>10}  {described:>10}  {}",
                one_line(&table.table)
            )
        };
        let mut rows = vec![" Explained   Described  Tables with unexplained codes".to_owned()];
        rows.extend(gaps.iter().take(limit).map(row));
        rows.extend(more(gaps.len(), limit, "tables"));
        parts.push(rows.join("\n"));
    }
    let config = ("Config", config.map_or("none".to_owned(), slashed));
    let rows = [config].into_iter().chain(summary(audit));
    parts.push(
        rows.map(|(label, text)| format!("{label:<10} {text}\n"))
            .collect(),
    );
    parts.join("\n\n")
}

/// Markdown starts with the summary, and text ends with it.
pub fn is_report(text: &str) -> bool {
    let summary = text.trim_end().rsplit("\n\n").next().unwrap_or_default();
    let mut labels = summary
        .lines()
        .map(|line| line.get(..11).map(str::trim_end));
    let is_text = labels
        .by_ref()
        .take(2)
        .eq([Some("Config"), Some("Coverage")])
        && labels.any(|label| label == Some("Findings"));
    is_text || text.starts_with("## Schema audit\n\n- **Coverage:** ")
}

fn finding_text(found: &Reported) -> String {
    let finding = &found.finding;
    let subject = one_line(&finding.subject().unwrap_or_default());
    let mut lines = vec![
        format!("{}[{}] {subject}", found.severity, found.rule.name)
            .trim_end()
            .to_owned(),
        format!("  {}", sentence(&finding.message)),
    ];
    let places = finding.places.iter();
    lines
        .extend(places.map(|place| format!("  at {}  {}", place.location, one_line(&place.label))));
    lines.push(format!("  fix: {}", sentence(&finding.fix)));
    lines.extend(
        finding
            .note
            .iter()
            .flat_map(|note| note.lines())
            .map(|line| format!("    {line}")),
    );
    lines.join("\n")
}

pub fn markdown(audit: &Audit, limit: usize) -> String {
    let item = |(label, text): (_, String)| format!("- **{label}:** {}", escape(&text));
    let items: Vec<_> = summary(audit).into_iter().map(item).collect();
    let mut parts = vec!["## Schema audit".to_owned(), items.join("\n")];
    let gaps = audit.coverage.gaps();
    if !gaps.is_empty() {
        let row = |table: &&TableCoverage| {
            format!(
                "\n| {} | {} |",
                escape(&table.table),
                shares(&table.counts).join(" | ")
            )
        };
        let rows: String = gaps.iter().take(limit).map(row).collect();
        parts.push(format!(
            "| Table with unexplained codes | Explained | Described |\n|---|--:|--:|{rows}"
        ));
        parts.extend(more(gaps.len(), limit, "tables"));
    }
    parts.extend(audit.findings.iter().take(limit).flat_map(finding_markdown));
    parts.extend(more(audit.findings.len(), limit, "findings"));
    parts.join("\n\n") + "\n"
}

fn finding_markdown(found: &Reported) -> Vec<String> {
    let finding = &found.finding;
    let subject = finding
        .subject()
        .map(|name| format!("{}: ", escape(&name)))
        .unwrap_or_default();
    let places: Vec<_> = (finding.places.iter())
        .map(|place| {
            format!(
                "- {}",
                escape(&format!("{}: {}", place.location, place.label))
            )
        })
        .collect();
    let mut parts = vec![
        format!("### {subject}`{}` ({})", found.rule.name, found.severity),
        escape(&format!(
            "{} {}",
            sentence(&finding.message),
            sentence(&finding.fix)
        )),
    ];
    parts.extend((!places.is_empty()).then(|| places.join("\n")));
    parts.extend(finding.note.iter().map(|note| code_block("toml", note)));
    parts
}

fn summary(audit: &Audit) -> Vec<(&'static str, String)> {
    let whole = &audit.coverage.whole;
    let [explained, described] = shares(whole);
    let by_rule = RULES.iter().filter_map(|rule| {
        let count = audit
            .findings
            .iter()
            .filter(|found| found.rule.name == rule.name)
            .count();
        (count > 0).then(|| format!("{count} {}", rule.name))
    });
    let findings = match audit.findings.len() {
        0 => "none".to_owned(),
        count => format!("{count}: {}", by_rule.collect::<Vec<_>>().join(", ")),
    };
    let mut rows = vec![
        (
            "Coverage",
            format!(
                "{explained} code-like columns explained ({}%)",
                whole.percent
            ),
        ),
        (
            "Described",
            format!("{described} columns ({}%)", whole.described_percent),
        ),
        ("Findings", findings),
    ];
    if whole.waived > 0 {
        let text = format!("{} more, by `enum = false` in the notes", whole.waived);
        rows.insert(1, ("Waived", text));
    }
    rows.extend(audit.baseline.iter().map(|effect| {
        let advice = if effect.fixed > 0 {
            "; --update-baseline drops those"
        } else {
            ""
        };
        (
            "Baseline",
            format!(
                "{} accepted, {} since fixed{advice}",
                effect.accepted, effect.fixed
            ),
        )
    }));
    rows
}

fn shares(counts: &Counts) -> [String; 2] {
    [
        (counts.explained, counts.code_like),
        (counts.described, counts.columns),
    ]
    .map(|(part, whole)| format!("{part} of {whole}"))
}

fn more(count: usize, limit: usize, things: &str) -> Option<String> {
    (count > limit).then(|| {
        format!(
            "Not listed: {} of the {things}; --limit 0 lists them all.",
            count - limit
        )
    })
}

pub fn sentence(text: &str) -> String {
    let stop = if text.ends_with('?') { "" } else { "." };
    format!("{}{stop}", one_line(text))
}
