//! Reads a reply's lists, markdown tables and prose.

use super::refusals::{refused, says_needless};
use super::tokens::{Lexicon, Token};
use super::{Findings, Standing};
use crate::link::lists::lists;
use crate::link::names;
use crate::model::is_content;

const BULLETS: &str = "-+•·–—>✓✔✅";
const SEPARATORS: &str = ",;，、；";

struct Reader<'a> {
    lexicon: &'a Lexicon<'a>,
    findings: Findings,
    /// What is being read is turned down, by its heading or by its own remark.
    is_refused: bool,
}

pub fn read(lexicon: &Lexicon, reply: &str) -> Findings {
    let mut reader = Reader {
        lexicon,
        findings: Findings::default(),
        is_refused: false,
    };
    let text = without_tags(reply);
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    let is_rule = |line: &&str| line.contains('|') && line.chars().all(|c| "|-: ".contains(c));
    let (mut is_under_refusal, mut need_column) = (false, None);
    let mut follows_item = false;
    for (at, &line) in lines.iter().enumerate() {
        let tokens = lexicon.tokens(line);
        let cells = Vec::from_iter(tokens.split(|token| token.is_any("|")));
        let is_item = is_item(line, &tokens);
        let is_row = line.starts_with('|') || need_column.is_some() && cells.len() > 1;
        let is_fence =
            line.starts_with("```") && !line.trim_start_matches('`').contains(['`', ' ']);
        let names_some = tokens.iter().any(Token::is_table);
        let is_heading =
            !names_some && ((line.starts_with(['#', '*']) && !is_item) || ends_in_colon(&tokens));
        // A heading such as "Not needed:" holds for the list that follows it.
        let starts_list = || !follows_item && reader.is_list(&tokens);
        is_under_refusal = is_under_refusal && (is_item || is_row || is_fence || starts_list());
        follows_item = is_item || is_row;
        reader.is_refused = is_under_refusal;
        if lines.get(at + 1).is_some_and(is_rule) {
            let asks = |t: &Token| lists().replies.need_keys.has_part_of(&t.lower);
            need_column = Some(cells.iter().position(|cell| cell.iter().any(asks)));
            reader.pass_over(&tokens);
        } else if is_fence {
            reader.pass_over(&tokens);
        } else if is_row {
            reader.row(&cells, need_column.flatten());
        } else if is_heading {
            is_under_refusal = says_needless(&tokens, true);
            reader.pass_over(&tokens);
        } else {
            reader.is_refused |=
                line.contains("~~") && tokens.iter().filter(|t| t.is_table()).count() == 1;
            reader.line(&tokens, is_item);
        }
    }
    reader.findings
}

/// `<answer>` and the like part names as a line break does. `Role<string>` has no closing tag.
fn without_tags(reply: &str) -> String {
    let mut text = reply.to_owned();
    for (name, _) in reply
        .split("</")
        .skip(1)
        .filter_map(|rest| rest.split_once('>'))
    {
        text = (text.replace(&format!("<{name}>"), "\n")).replace(&format!("</{name}>"), "\n");
    }
    text
}

fn is_item(line: &str, tokens: &[Token]) -> bool {
    match tokens {
        [number, mark, ..] if number.text.parse::<u16>().is_ok() => mark.is_any(".):"),
        [bullet, ..] => bullet.is_any(BULLETS) || line.starts_with("* "),
        [] => false,
    }
}

fn ends_in_colon(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|token| token.is_any(":："))
}

impl Reader<'_> {
    /// The first cell with a name is the row's subject, and the others remark on it.
    fn row(&mut self, cells: &[&[Token]], need_column: Option<usize>) {
        let is_no =
            |cell: &&[Token]| matches!(cell, [t, ..] if matches!(&*t.lower, "no" | "нет" | "nein"));
        self.is_refused |= cells.iter().any(|cell| says_needless(cell, false))
            || need_column.and_then(|at| cells.get(at)).is_some_and(is_no);
        let has_table = |cell: &&[Token]| cell.iter().any(Token::is_table) && self.is_list(cell);
        let subject = (cells.iter().position(has_table)).or_else(|| {
            cells
                .iter()
                .position(|cell| cell.iter().any(Token::is_word))
        });
        for (at, cell) in cells.iter().enumerate() {
            match Some(at) == subject {
                true => self.line(cell, true),
                false => self.remark(cell),
            }
        }
    }

    /// Entries such as `Users (13)` and `Orders — the totals`, a label before them, or prose.
    fn line(&mut self, tokens: &[Token], is_item: bool) {
        let mut rest = tokens;
        while let Some(start) = rest.iter().position(Token::is_word) {
            let was_refused = self.is_refused;
            self.is_refused |= says_needless(&rest[..start], true);
            rest = &rest[start..];
            let end = (0..rest.len()).find(|&at| starts_remark(rest, at));
            let (head, tail) = rest.split_at(end.unwrap_or(rest.len()));
            let has_table = head.iter().any(Token::is_table);
            let is_label = !has_table && tail.first().is_some_and(|t| t.is_any(":："));
            if is_label && (!is_item || self.is_list(&tail[1..])) {
                self.is_refused |= says_needless(head, true);
                self.pass_over(head);
                rest = tail;
                continue;
            }
            let is_unknown_name = is_item && !has_table && head.len() == 1;
            if !self.is_list(head) && !is_unknown_name {
                return self.prose(rest, is_item);
            }
            let remark = remark_in(tail);
            let is_needless = says_needless(remark, false);
            let last = head
                .iter()
                .rposition(Token::is_table)
                .filter(|_| is_needless);
            self.list(&head[..last.unwrap_or(head.len())]);
            self.is_refused |= is_needless;
            self.list(&head[last.unwrap_or(head.len())..]);
            self.remark(remark);
            (self.is_refused, rest) = (was_refused, &tail[remark.len()..]);
        }
    }

    /// Whether it has only names and words such as "and". In `Users, Ordrs`, a lone word counts as
    /// a misspelt name.
    fn is_list(&self, tokens: &[Token]) -> bool {
        let is_name =
            |t: &&Token| t.is_table() || names::slip(self.lexicon.tables, &t.text).is_some();
        if matches!(tokens, [word] if word.is_word()) {
            return true;
        }
        let is_entry = |entry: &[Token]| {
            let words = Vec::from_iter(entry.iter().filter(|token| !token.is_joiner()));
            words.len() == 1 || words.iter().all(is_name)
        };
        let mut entries = tokens.split(|token| token.is_any(SEPARATORS));
        entries.all(is_entry) && tokens.iter().any(|token| is_name(&token))
    }

    fn list(&mut self, tokens: &[Token]) {
        for (token, is_refused) in tokens.iter().zip(refused(tokens)) {
            if token.is_table() {
                self.mention(
                    token,
                    if is_refused {
                        Standing::Refused
                    } else {
                        Standing::Named
                    },
                );
            } else if token.is_joiner() || !is_content(&token.lower) || self.is_refused {
                self.pass_over(std::slice::from_ref(token));
            } else {
                self.findings.unknown.push(token.text.clone());
            }
        }
    }

    fn prose(&mut self, tokens: &[Token], is_item: bool) {
        // Under a heading such as "Not needed:", only the names that open the sentence are turned
        // down.
        let listed = tokens
            .iter()
            .take_while(|t| t.is_table() || t.is_joiner() && !t.is_any(".;"));
        let listed = listed.count();
        for (at, (token, is_refused)) in tokens.iter().zip(refused(tokens)).enumerate() {
            self.is_refused &= at < listed;
            let is_listed =
                |other: Option<&Token>| other.is_some_and(|t| t.is_table() && t.is_exact);
            let follows_name =
                at > 1 && tokens[at - 1].is_joiner() && is_listed(tokens.get(at - 2));
            let starts_item = is_item && at == 0;
            match token.is_table() {
                true if is_refused => self.mention(token, Standing::Refused),
                true if token.is_exact || starts_item || follows_name => {
                    self.mention(token, Standing::Named);
                }
                true => self.mention(token, Standing::Loose),
                false => self.pass_over(std::slice::from_ref(token)),
            }
        }
    }

    fn remark(&mut self, tokens: &[Token]) {
        let named = tokens.iter().filter(|token| token.is_exact);
        let tables = named.flat_map(|token| &token.tables);
        (self.findings.mentions).extend(tables.map(|&table| (table, Standing::Aside)));
        self.pass_over(tokens);
    }

    fn mention(&mut self, token: &Token, standing: Standing) {
        let standing = if self.is_refused {
            Standing::Refused
        } else {
            standing
        };
        (self.findings.mentions).extend(token.tables.iter().map(|&table| (table, standing)));
    }

    fn pass_over(&mut self, tokens: &[Token]) {
        let words = tokens.iter().filter(|token| token.is_word());
        (self.findings.other_words).extend(words.map(|token| token.text.clone()));
    }
}

/// A remark ends with its bracket, or where the next entry starts.
fn remark_in(tail: &[Token]) -> &[Token] {
    let mut end = 0;
    while tail.get(end).is_some_and(|token| token.is_any("(（")) {
        let length = tail[end..].iter().position(|token| token.is_any(")）"));
        end = length.map_or(tail.len(), |length| end + length + 1);
        if end == tail.len() || !starts_remark(tail, end) {
            return &tail[..end];
        }
    }
    &tail[..end + unbracketed_remark_in(&tail[end..]).len()]
}

fn unbracketed_remark_in(tail: &[Token]) -> &[Token] {
    // `Users - Orders - OrderLines` is a route.
    let is_dash = tail.first().is_some_and(|token| token.is_any("-–—"));
    if is_dash
        && tail
            .iter()
            .all(|t| t.is_table() && t.is_exact || !t.is_word())
    {
        return &tail[..1];
    }
    let starts_entry = |&at: &usize| {
        tail[at].is_table()
            && tail[at - 1].is_any(",;.")
            && tail
                .get(at + 1)
                .is_some_and(|next| next.text == tail[0].text)
            && tail
                .get(at + 2)
                .is_some_and(|next| next.text != tail[0].text)
    };
    &tail[..(1..tail.len()).find(starts_entry).unwrap_or(tail.len())]
}

/// A bracket, a colon or a dash, but no arrow.
fn starts_remark(tokens: &[Token], at: usize) -> bool {
    let is_arrow = tokens.get(at + 1).is_some_and(|next| next.is_any(">"))
        || at > 0 && tokens[at - 1].is_any("<");
    tokens[at].is_any("(（:：#") || tokens[at].is_any("-–—") && !is_arrow
}
