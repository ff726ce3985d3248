//! What `check` prints. Text and Markdown lay out the same sections.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::terminal::{quantity, thousands};
use crate::config::FILE_NAME;
use crate::drift::{Change, ChangeKind, OutdatedFile, Unaccepted};
use crate::model::{StaleNote, slashed};
use crate::render::{markdown, one_line};

/// Lists are cut here, so that a comment stays within what code hosts accept.
const MAX_MARKDOWN_ITEMS: usize = 50;
const MAX_FILES_SHOWN: usize = 5;

pub struct Report {
    pub config: Option<PathBuf>,
    pub folder: PathBuf,
    /// `None` when there is no output folder, and `--against` is all that was asked for.
    pub files: Option<Vec<OutdatedFile>>,
    /// `None` when the committed artifacts are missing or damaged.
    pub committed: Option<Comparison>,
    pub against: Option<Against>,
    pub stale_notes: Vec<StaleNote>,
    /// Says how old the profile is, when it is past its maximum age.
    pub old_profile: Option<String>,
}

pub struct Comparison {
    pub changes: Vec<Change>,
    /// `None` when the old prompt is not there.
    pub tokens_before: Option<usize>,
    pub tokens_after: usize,
}

pub struct Against {
    /// The folder or the revision.
    pub name: String,
    pub is_commit: bool,
    /// `None` when the commit has no artifacts.
    pub comparison: Option<Comparison>,
    pub unaccepted: Unaccepted,
}

enum Block {
    Heading(String),
    Paragraph(String),
    /// Lines of TOML to paste.
    Code(String),
    /// A title, and items that may each have a subject.
    List(&'static str, Vec<(Option<String>, String)>),
}

impl Report {
    pub fn passes(&self) -> bool {
        self.is_current()
            && self.stale_notes.is_empty()
            && self.old_profile.is_none()
            && self.against.as_ref().is_none_or(Against::passes)
    }

    fn is_current(&self) -> bool {
        self.files.as_ref().is_none_or(Vec::is_empty)
    }

    pub fn text(&self) -> String {
        let item = |(subject, text): &(Option<String>, String)| match subject {
            Some(subject) => format!("\n  {}: {}", one_line(subject), one_line(text)),
            None => format!("\n  {}", one_line(text)),
        };
        self.join(|block| match block {
            Block::Heading(text) | Block::Paragraph(text) | Block::Code(text) => text,
            Block::List(title, items) => {
                format!("{title}:{}", String::from_iter(items.iter().map(item)))
            }
        })
    }

    pub fn markdown(&self) -> String {
        let item = |(subject, text): &(Option<String>, String)| match subject {
            Some(subject) => format!(
                "\n- **{}**: {}",
                markdown::escape(subject),
                markdown::escape(text)
            ),
            None => format!("\n- {}", markdown::escape(text)),
        };
        self.join(|block| match block {
            Block::Heading(text) => format!("### {}", markdown::escape(&text)),
            Block::Paragraph(text) => markdown::escape(&text),
            Block::Code(text) => markdown::code_block("toml", &text),
            Block::List(title, items) => {
                let shown: String = items.iter().take(MAX_MARKDOWN_ITEMS).map(item).collect();
                match items.len().saturating_sub(MAX_MARKDOWN_ITEMS) {
                    0 => format!("{title}:\n{shown}"),
                    more => format!("{title}:\n{shown}\n- and {} more", thousands(more)),
                }
            }
        })
    }

    pub fn json(&self) -> Value {
        let note = |note: &StaleNote| {
            json!({
                "file": slashed(&note.location.file),
                "line": note.location.line,
                "note": note.key,
                "message": note.reason,
                "fix": note.fix,
            })
        };
        let against = self.against.as_ref().map(|against| {
            let comparison = against.comparison.as_ref();
            json!({
                "folder": against.name,
                "compared": comparison.is_some(),
                "passed": against.passes(),
                "changes": comparison.map_or(Vec::new(), Comparison::changes_json),
                "tokens": comparison.map(Comparison::tokens_json),
                "accept": against.lines_to_paste(),
            })
        });
        json!({
            "passed": self.passes(),
            "config": self.config.as_deref().map(slashed),
            "out": slashed(&self.folder),
            "up_to_date": self.files.as_ref().map(Vec::is_empty),
            "files": self.files.as_deref().unwrap_or_default(),
            "changes": self.committed.as_ref().map_or(Vec::new(), Comparison::changes_json),
            "tokens": self.committed.as_ref().map(Comparison::tokens_json),
            "stale_notes": Vec::from_iter(self.stale_notes.iter().map(note)),
            "old_profile": self.old_profile,
            "against": against,
        })
    }

    fn join(&self, render: impl Fn(Block) -> String) -> String {
        let mut blocks = self.folder_blocks();
        if !self.stale_notes.is_empty() {
            let item = |note: &StaleNote| {
                (
                    Some(note.location.to_string()),
                    format!("{}; {}", note.reason, note.fix),
                )
            };
            let items = self.stale_notes.iter().map(item).collect();
            blocks.push(Block::List("Stale notes, which fail the check", items));
        }
        blocks.extend(self.old_profile.iter().map(|age| {
            Block::Paragraph(format!(
                "{age}, which fails the check. Run schemagloss profile again."
            ))
        }));
        blocks.extend(self.against.iter().flat_map(Against::blocks));
        blocks
            .into_iter()
            .map(render)
            .collect::<Vec<_>>()
            .join("\n\n")
            + "\n"
    }

    fn folder_blocks(&self) -> Vec<Block> {
        let config = self
            .config
            .as_deref()
            .map(|path| format!(" (by {})", slashed(path)));
        let heading = |state: &str| {
            let (folder, config) = (slashed(&self.folder), config.clone().unwrap_or_default());
            Block::Heading(format!("The artifacts in {folder} {state}{config}"))
        };
        let files = match self.files.as_deref() {
            None => return vec![heading("were not checked, since there are none")],
            Some([]) => return vec![heading("are up to date")],
            Some(files) => files,
        };
        let remedy = match files.iter().any(|file| file.state == "stray") {
            true => "Delete the stray files, run schemagloss build, and commit the result.",
            false => "Run schemagloss build, and commit the result.",
        };
        let remedy = Block::Paragraph(remedy.to_owned());
        let Some(committed) = &self.committed else {
            return vec![heading("are missing or damaged"), remedy];
        };
        let mut blocks = vec![heading("are out of date")];
        blocks.extend(committed.blocks());
        let mut names: Vec<_> = (files.iter().take(MAX_FILES_SHOWN))
            .map(|file| format!("{} ({})", file.path, file.state))
            .collect();
        if files.len() > MAX_FILES_SHOWN {
            names.push(format!(
                "and {} more",
                thousands(files.len() - MAX_FILES_SHOWN)
            ));
        }
        blocks.extend([
            Block::Paragraph(format!("Files: {}.", names.join(", "))),
            remedy,
        ]);
        blocks
    }
}

impl Against {
    fn passes(&self) -> bool {
        self.unaccepted.columns == 0
    }

    fn lines_to_paste(&self) -> Option<String> {
        let entries = Vec::from_iter(self.unaccepted.acceptances.iter().map(ToString::to_string));
        (!entries.is_empty()).then(|| entries.join("\n\n"))
    }

    fn blocks(&self) -> Vec<Block> {
        let name = &self.name;
        let Some(comparison) = &self.comparison else {
            let heading = format!("Nothing was compared, since {name} has no artifacts");
            return vec![Block::Heading(heading)];
        };
        let has = |test: fn(ChangeKind) -> bool| comparison.changes.iter().any(|c| test(c.kind));
        let columns = quantity(self.unaccepted.columns, "column");
        let verdict = match self.passes() {
            true if has(ChangeKind::is_grave) => "every changed meaning is accepted".into(),
            true => "every stored value keeps its meaning".into(),
            false if has(ChangeKind::misreads_rows) => {
                format!("stored values changed meaning in {columns}")
            }
            false => format!("the meaning of stored values is lost in {columns}"),
        };
        let mut blocks = vec![Block::Heading(format!("Against {name}, {verdict}"))];
        blocks.extend(comparison.blocks());
        let Some(lines) = self.lines_to_paste() else {
            return blocks;
        };
        if has(|kind| kind == ChangeKind::LedgerLost) {
            let flag = if self.is_commit {
                "--against-ref"
            } else {
                "--against"
            };
            let remedy = format!("To restore the ledger, run schemagloss build {flag} {name}");
            blocks.push(Block::Paragraph(remedy));
        }
        let remedy = format!(
            "Undo the change, or give each new member a value that was never used. If it is meant \
             and the rows were migrated, pass --accept with the column's name, or add this to the \
             end of {FILE_NAME}:"
        );
        blocks.extend([Block::Paragraph(remedy), Block::Code(lines)]);
        blocks
    }
}

impl Comparison {
    fn blocks(&self) -> Vec<Block> {
        let (grave, other): (Vec<_>, Vec<_>) =
            (self.changes.iter()).partition(|change| change.kind.is_grave());
        let (misread, lost) = grave
            .into_iter()
            .partition(|change| change.kind.misreads_rows());
        let lists = [
            (
                "Stored values that now mean something else, in old rows too",
                misread,
            ),
            ("Stored values whose meaning is lost", lost),
            ("Changes", other),
        ];
        let item = |change: &Change| (change.subject(), change.message.clone());
        let mut blocks: Vec<_> = (lists.into_iter().filter(|(_, changes)| !changes.is_empty()))
            .map(|(title, changes)| Block::List(title, changes.into_iter().map(item).collect()))
            .collect();
        if blocks.is_empty() {
            blocks.push(Block::Paragraph("No meaning changed.".to_owned()));
        }
        let after = self.tokens_after;
        if let Some(before) = self.tokens_before.filter(|before| *before != after) {
            let sign = if after > before { '+' } else { '-' };
            let [before, after, by] = [before, after, after.abs_diff(before)].map(thousands);
            let text = format!("The prompt goes from {before} to {after} tokens ({sign}{by}).");
            blocks.push(Block::Paragraph(text));
        }
        blocks
    }

    fn changes_json(&self) -> Vec<Value> {
        let change = |change: &Change| {
            json!({
                "kind": change.kind,
                "table": change.table.as_ref().map(ToString::to_string),
                "column": change.column,
                "message": change.message,
            })
        };
        self.changes.iter().map(change).collect()
    }

    fn tokens_json(&self) -> Value {
        json!({ "before": self.tokens_before, "after": self.tokens_after })
    }
}
