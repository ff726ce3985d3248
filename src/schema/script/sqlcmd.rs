//! What sqlcmd does to a script before the server sees it: `:setvar`, `$(Name)` and `:r`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::DATABASE_VARIABLE;
use crate::model::{DEFAULT_SCHEMA, Location, Warning, WarningId, is_among};
use crate::schema::ReadOptions;
use crate::schema::paths::locate;
use crate::sources::{read_text, real_path};
use crate::tsql::{Lexer, TokenKind};

/// The size of one script, together with what it includes.
const MAX_SCRIPT_MEGABYTES: usize = 200;
const MAX_INCLUDES: usize = 10_000;
const MAX_INCLUDE_DEPTH: usize = 32;

/// DNN's tokens, for the schema and for a prefix of every name.
const OWNER: &str = "databaseowner";
const QUALIFIER: &str = "objectqualifier";

/// Where the rollback half of a dbmate, goose or sql-migrate file starts.
const ROLLBACK_MARKS: [&str; 3] = [
    "\n-- migrate:down",
    "\n-- +goose Down",
    "\n-- +migrate Down",
];

/// A script as the server would get it.
#[derive(Debug, Default)]
pub struct Script {
    pub text: String,
    /// The offset at which each stretch of a file starts, and where that is in the file.
    stretches: Vec<(usize, Arc<Path>, u32)>,
    /// The canonical paths of the files that it includes.
    pub included: Vec<PathBuf>,
    /// The database to start in and to read, if the user named one.
    pub(super) database: Option<String>,
}

/// Finds the lines of offsets, in time linear in the script if they come in order.
pub struct Lines<'a> {
    script: &'a Script,
    offset: usize,
    line: u32,
}

struct Expansion<'a> {
    options: &'a ReadOptions,
    /// By lower-case name.
    variables: BTreeMap<String, String>,
    open: Vec<PathBuf>,
    script: Script,
    warnings: &'a mut Vec<Warning>,
}

impl Script {
    pub fn load(path: &Path, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Self> {
        let mut expansion = Expansion::new(options, warnings);
        let chosen = expansion.variables.get(&DATABASE_VARIABLE.to_lowercase());
        expansion.script.database = chosen.cloned();
        expansion.file(path)?;
        Ok(expansion.script)
    }

    /// A text whose includes have been resolved already, as a dacpac's have.
    pub fn from_text(text: String, path: &Path) -> Self {
        Self {
            text,
            stretches: vec![(0, path.into(), 1)],
            ..Self::default()
        }
    }

    pub fn files(&self) -> impl Iterator<Item = Arc<Path>> {
        self.stretches.iter().map(|(_, file, _)| file.clone())
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines {
            script: self,
            offset: 0,
            line: 1,
        }
    }
}

impl Lines<'_> {
    pub fn locate(&mut self, offset: usize) -> Location {
        let stretches = &self.script.stretches;
        let after = stretches.partition_point(|(start, ..)| *start <= offset);
        let (start, file, first_line) = &stretches[after - 1];
        if self.offset <= *start || self.offset > offset {
            (self.offset, self.line) = (*start, *first_line);
        }
        self.line += count_lines(&self.script.text[self.offset..offset]);
        self.offset = offset;
        Location::line(file.clone(), self.line)
    }
}

impl<'a> Expansion<'a> {
    fn new(options: &'a ReadOptions, warnings: &'a mut Vec<Warning>) -> Self {
        let built_in = [
            ("flyway:defaultschema", "dbo"),
            (OWNER, "dbo"),
            (QUALIFIER, ""),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let given = options
            .variables
            .iter()
            .map(|(name, value)| (name.to_lowercase(), value.clone()));
        Self {
            options,
            variables: built_in.into_iter().chain(given).collect(),
            open: Vec::new(),
            script: Script::default(),
            warnings,
        }
    }

    fn file(&mut self, path: &Path) -> Result<()> {
        let size = fs::metadata(path)
            .with_context(|| format!("cannot read {}", path.display()))?
            .len();
        self.check_size(usize::try_from(size)?, path)?;
        let mut text = read_text(path, self.options.encodings.of(path), self.warnings)?;
        let start = &text.as_bytes()[..text.len().min(1024)];
        ensure!(
            memchr::memchr_iter(0, start).count() <= start.len() / 10,
            "{} is not text; if it is UTF-16 without a byte order mark, pass --encoding utf-16le",
            path.display()
        );
        if let Some(rollback) = ROLLBACK_MARKS.iter().find_map(|mark| text.find(mark)) {
            text.truncate(rollback);
        }
        self.open.push(path.to_owned());
        let expanded = self.text(&text, path.into());
        self.open.pop();
        expanded
    }

    fn check_size(&self, added: usize, path: &Path) -> Result<()> {
        ensure!(
            self.script.text.len().saturating_add(added) <= MAX_SCRIPT_MEGABYTES << 20,
            "{} takes a script past the limit of {MAX_SCRIPT_MEGABYTES} MB; script the schema \
             without its data",
            path.display()
        );
        Ok(())
    }

    fn text(&mut self, text: &str, file: Arc<Path>) -> Result<()> {
        let (mut start, mut line) = (0, 1);
        if text.lines().any(|line| line.trim_start().starts_with(':')) {
            for directive in Lexer::new(text).filter(|token| token.kind == TokenKind::Directive) {
                let before = &text[start..directive.offset];
                self.append(before, &file, line)?;
                (start, line) = (directive.end(), line + count_lines(before));
                self.directive(directive.text, Location::line(file.clone(), line))?;
            }
        }
        self.append(&text[start..], &file, line)
    }

    fn append(&mut self, text: &str, file: &Arc<Path>, line: u32) -> Result<()> {
        self.script
            .stretches
            .push((self.script.text.len(), file.clone(), line));
        for piece in substitute(text, &self.variables) {
            self.check_size(piece.len(), file)?;
            self.script.text.push_str(piece);
        }
        Ok(())
    }

    fn directive(&mut self, line: &str, location: Location) -> Result<()> {
        /// Stops `:setvar a $(a)$(a)` from doubling without end.
        const MAX_VALUE_BYTES: usize = 64 * 1024;

        let (command, rest) = split_word(line);
        let rest = rest.split(" --").next().unwrap_or_default();
        let pieces = substitute(rest, &self.variables);
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() > MAX_VALUE_BYTES {
            let message = format!(
                "passed over a sqlcmd command longer than the limit of {MAX_VALUE_BYTES} bytes"
            );
            self.warnings
                .push(Warning::at(WarningId::Limit, location, message));
            return Ok(());
        }
        let rest = pieces.concat();
        if command.eq_ignore_ascii_case(":setvar") {
            let (name, value) = split_word(&rest);
            let unquoted = value
                .strip_prefix('"')
                .and_then(|value| value.strip_suffix('"'));
            let value = unquoted.map_or(value.to_owned(), |value| value.replace("\"\"", "\""));
            self.variables.insert(name.to_lowercase(), value);
        } else if command.eq_ignore_ascii_case(":r") {
            self.include(rest.replace('"', "").trim_end_matches(';'), location)?;
        }
        Ok(())
    }

    /// SSDT looks beside the including file, and sqlcmd where it was started.
    fn include(&mut self, written: &str, location: Location) -> Result<()> {
        ensure!(
            self.script.included.len() < MAX_INCLUDES && self.open.len() < MAX_INCLUDE_DEPTH,
            "{location}: :r goes past the limit of {MAX_INCLUDES} files or {MAX_INCLUDE_DEPTH} levels"
        );
        let real = |path: &PathBuf| real_path(path).unwrap_or_else(|_| path.clone());
        let open: Vec<_> = self.open.iter().map(real).collect();
        let beside = [&*location.file, &open[0]].map(|file| file.parent());
        let found = beside
            .into_iter()
            .flatten()
            .find_map(|folder| locate(folder, written));
        let found = found.and_then(|path| Some((real_path(&path).ok()?, path)));
        let problem = match found {
            None => "there is no such file; correct the path, or set its variables with --var",
            Some((canonical, _)) if open.contains(&canonical) => "the file includes itself",
            Some((canonical, path)) => {
                self.script.included.push(canonical);
                return self.file(&path);
            }
        };
        self.warnings.push(Warning::at(
            WarningId::UnreadableFile,
            location,
            format!("passed over `:r {written}`: {problem}"),
        ));
        Ok(())
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// The pieces of the text, with the known variables replaced: sqlcmd's `$(Name)`, Flyway's
/// `${name}`, DbUp's `$name$`, grate's `{{Name}}`, DNN's two tokens and SSMS's template parameters.
fn substitute<'t>(text: &'t str, variables: &'t BTreeMap<String, String>) -> Vec<&'t str> {
    const MAX_NAME_BYTES: usize = 128;

    let mut pieces = Vec::new();
    let mut done = 0;
    for at in memchr::memchr3_iter(b'$', b'{', b'<', text.as_bytes()) {
        let (opener, closer) = match text.as_bytes()[at..] {
            _ if at < done => continue,
            [b'<', ..] => (1, ">"),
            [b'$', b'(', ..] => (2, ")"),
            [b'$', b'{', ..] => (2, "}"),
            [b'$', ..] => (1, "$"),
            [b'{', b'{', ..] => (2, "}}"),
            _ => (1, "}"),
        };
        let rest = &text[at + opener..];
        let mut bytes = rest.bytes().take(MAX_NAME_BYTES);
        let Some(length) = bytes.position(|byte| byte == closer.as_bytes()[0]) else {
            continue;
        };
        let (name, default) = match (closer, &rest[..length]) {
            (">", inner) => match template_parameter(inner) {
                Some((name, default)) => (name, Some(default)),
                None => continue,
            },
            ("$", name @ "schema") => (name, Some(DEFAULT_SCHEMA)),
            (_, name) => (name, None),
        };
        let (name, is_token) = (name.to_lowercase(), (opener, closer) == (1, "}"));
        if let Some(after) = rest[length..].strip_prefix(closer)
            && let Some(value) = variables.get(&name).map(String::as_str).or(default)
            && (!is_token || name == OWNER || name == QUALIFIER)
        {
            pieces.push(&text[done..at]);
            if is_token && name == OWNER {
                // DNN's owner brings its own dot, and YetAnotherForum's does not.
                let dot = if after.starts_with(['.', ']']) {
                    ""
                } else {
                    "."
                };
                pieces.extend([value.trim_end_matches('.'), dot]);
            } else {
                pieces.push(value);
            }
            done = text.len() - after.len();
        }
    }
    pieces.push(&text[done..]);
    pieces
}

/// The name and the default in `<owner, sysname, dbo>`.
fn template_parameter(inner: &str) -> Option<(&str, &str)> {
    let mut parts = inner.splitn(3, ',').map(str::trim);
    let (name, kind, default) = (parts.next()?, parts.next()?, parts.next()?);
    let is_word =
        |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_word(name) && is_word(default) && is_among("sysname varchar nvarchar", kind))
        .then_some((name, default))
}
