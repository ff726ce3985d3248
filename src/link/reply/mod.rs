//! Linking by a model: what it is asked, and how its reply is read.
//!
//! Its reasoning is dropped. What is left is read as `json` if it has some that names a table, and
//! else as `lines` of lists and prose. A table too many costs tokens and one too few costs the
//! answer, so a name is turned down only where the reply plainly says so.

mod json;
mod lines;
mod refusals;
mod tokens;

use anyhow::Result;

use super::lists::lists;
use super::names;
use crate::model::{Model, Table};
use crate::render::{Renderer, Scope};
use tokens::Lexicon;

const MAX_QUOTED_CHARS: usize = 120;
/// Ten names with their reasons take a tenth of this. Much of the reading compares a word with
/// all the others of its line, so this bounds its time.
const MAX_ANSWER_BYTES: usize = 20_000;

/// The system prompt of the first call. The question follows it as the user's message.
pub fn catalog_prompt(model: &Model, renderer: &Renderer, limit: usize) -> Result<String> {
    let catalog = renderer.catalog(&Scope::whole(model))?.text;
    Ok(format!(
        "{catalog}\nName the tables that a query for the user's question needs: at most {limit}, \
         the most important first, as they are written above. Reply with only their names, joined \
         by commas.\n"
    ))
}

/// How surely a reply means a table that it names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// In a remark on another table.
    Aside,
    /// A word of prose that is also a table's name in another case.
    Loose,
    Refused,
    Named,
}

/// What the parts of a reply come to.
#[derive(Default)]
struct Findings {
    mentions: Vec<(usize, Standing)>,
    /// What stands where a name would, and is none.
    unknown: Vec<String>,
    other_words: Vec<String>,
}

#[derive(Default)]
pub struct Reading {
    /// In the reply's order, each once.
    pub tables: Vec<usize>,
    /// Names that are a slip away from a table's, with that table.
    pub misspelt: Vec<(String, usize)>,
    /// Each kind of thing that was not taken, in words for the user.
    pub passed_over: Vec<String>,
}

pub fn read(tables: &[Table], reply: &str) -> Reading {
    let whole = without_reasoning(reply);
    let answer = within_limit(&whole);
    let lexicon = Lexicon::new(tables);
    let findings = json::read(&lexicon, answer).unwrap_or_else(|| lines::read(&lexicon, answer));
    let with = |standing| {
        let mut found = Vec::new();
        for &(table, _) in findings.mentions.iter().filter(|(_, own)| *own == standing) {
            found.extend((!found.contains(&table)).then_some(table));
        }
        found
    };
    let (mut refused, mut taken) = (with(Standing::Refused), with(Standing::Named));
    refused.retain(|table| !taken.contains(table));
    if taken.is_empty() {
        taken = with(Standing::Loose);
        taken.retain(|table| !refused.contains(table));
    }

    let mut reading = Reading::default();
    if whole.len() < reply.len() {
        reading.passed_over.push("the reasoning".to_owned());
    }
    if answer.len() < whole.len() {
        let rest = format!("what follows the limit of {MAX_ANSWER_BYTES} bytes");
        reading.passed_over.push(rest);
    }
    for name in &findings.unknown {
        let remark = format!("`{name}`, which is no table");
        match names::slip(tables, name) {
            Some(table) => reading.misspelt.push((name.clone(), table)),
            None if reading.passed_over.contains(&remark) => {}
            None => reading.passed_over.push(remark),
        }
    }
    let needless = |&at: &usize| format!("{}, which is said not to be needed", tables[at].name);
    reading.passed_over.extend(refused.iter().map(needless));
    let mut aside = with(Standing::Aside);
    aside.retain(|table| !taken.contains(table) && !refused.contains(table));
    let remarked = |&at: &usize| format!("{}, which is only in a remark", tables[at].name);
    reading.passed_over.extend(aside.iter().map(remarked));
    if !findings.other_words.is_empty() {
        let words = findings.other_words.join(" ");
        let start = String::from_iter(words.chars().take(MAX_QUOTED_CHARS));
        let more = if start.len() < words.len() { "…" } else { "" };
        reading
            .passed_over
            .push(format!("the words \"{start}{more}\""));
    }
    reading.tables = taken;
    reading
}

/// It is cut between entries or words, since a part of a name may be another name.
fn within_limit(answer: &str) -> &str {
    if answer.len() <= MAX_ANSWER_BYTES {
        return answer;
    }
    let start = &answer[..answer.floor_char_boundary(MAX_ANSWER_BYTES)];
    let entry_end = start
        .rfind(['\n', ','])
        .filter(|&end| end > start.len() / 2);
    let word_end = || start.rfind(|letter: char| !letter.is_alphanumeric() && letter != '_');
    &start[..entry_end.or_else(word_end).unwrap_or(start.len())]
}

/// A server may strip the opening tag, and a reply that is cut short has no closing one.
fn without_reasoning(reply: &str) -> String {
    const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";
    let mut text = reply
        .rsplit(FINAL_CHANNEL)
        .next()
        .unwrap_or(reply)
        .to_owned();
    let tags = lists().replies.reasoning_tags.iter();
    let pairs = tags.map(|tag| (format!("<{tag}>"), format!("</{tag}>")));
    let others = [("[think]", "[/think]"), ("◁think▷", "◁/think▷")];
    for (open, close) in pairs.chain(others.map(|(a, b)| (a.to_owned(), b.to_owned()))) {
        text = without_spans(&text, &open, &close);
    }
    text
}

fn without_spans(text: &str, open: &str, close: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut kept, mut from) = (String::new(), 0);
    for (end, _) in lower.match_indices(close) {
        match lower[from..end].find(open) {
            Some(length) => kept.push_str(&text[from..from + length]),
            None => kept.clear(),
        }
        kept.push('\n');
        from = end + close.len();
    }
    // In brackets it may be a table's name.
    let unclosed = lower[from..].find(open).filter(|_| !open.starts_with('['));
    kept + &text[from..unclosed.map_or(text.len(), |length| from + length)]
}
