//! Builds a tree from its declarations, statements and arguments, each parsed alone.
//!
//! Small pieces repeat, so most are never parsed at all. A piece is parsed with its longer lists
//! emptied, and the grammar then says what kind of list each is. Whatever does not fit gives
//! `None`, and the text is parsed whole.
//!
//! ```text
//! if (ok) { Save(order, user, 3); }    the text
//! if (ok) {}   Save();   order   …     its pieces
//! ```

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Instant;

use super::forms::{FILE, Form, Forms, List, is_name};
use super::tokens::Tokens;
use super::{Entry, grammar, siblings};
use crate::csharp::lexer::Token;

/// Shorter lists, such as `{ get; set; }`, are part of their piece's form.
const MIN_TOKENS_TO_EMPTY: usize = 5;
/// Each try at a piece puts back the brackets that turned out to hold no list that we know.
const MAX_TRIES: usize = 4;

struct Builder<'a> {
    tokens: &'a Tokens<'a>,
    forms: &'a Forms,
    deadline: Instant,
    entries: Vec<Entry>,
    form: Form,
    /// The opening brackets of the lists that were left out of the form.
    emptied: Vec<usize>,
    pending: Vec<Pending>,
}

/// A list whose items are not in the tree yet.
struct Pending {
    list: &'static List,
    tokens: Range<usize>,
    /// The entry of its opening bracket.
    opener: usize,
}

pub fn parse(tokens: &Tokens, forms: &Forms, deadline: Instant) -> Option<Vec<Entry>> {
    let mut builder = Builder {
        tokens,
        forms,
        deadline,
        entries: Vec::with_capacity(2 * tokens.all.len()),
        form: Form::default(),
        emptied: Vec::new(),
        pending: Vec::new(),
    };
    builder.file()?;
    while let Some(pending) = builder.pending.pop() {
        builder.fill(pending)?;
    }
    Some(builder.entries)
}

impl Builder<'_> {
    fn file(&mut self) -> Option<()> {
        static KIND: LazyLock<u16> = LazyLock::new(|| grammar::kind_number(FILE.kind));
        let (mut rest, end) = (0..self.tokens.all.len(), self.tokens.all.last()?.end);
        self.entries.push(Entry {
            end,
            kind: *KIND,
            has_children: true,
            ..Entry::default()
        });
        let mut previous = None;
        while !rest.is_empty() {
            let piece = rest.start..self.tokens.end_of_statement(rest.clone());
            rest.start = piece.end;
            let mut last = self.add(previous, &FILE, piece)?;
            // All that follows `namespace A;` is inside it.
            if self.entries[last].kind() == "file_scoped_namespace_declaration" {
                self.entries[last].end = end;
                last = siblings(&self.entries, last + 1).last()?;
            }
            previous = Some(last);
        }
        Some(())
    }

    fn fill(&mut self, pending: Pending) -> Option<()> {
        static COMMA: LazyLock<u16> = LazyLock::new(|| grammar::kind_number(","));
        let (mut rest, mut previous) = (pending.tokens, pending.opener);
        while !rest.is_empty() {
            let end = match pending.list.has_commas {
                true => self.tokens.end_of_element(rest.clone()),
                false => self.tokens.end_of_statement(rest.clone()),
            };
            previous = self.add(Some(previous), pending.list, rest.start..end)?;
            rest.start = end;
            if pending.list.has_commas
                && let Some(comma) = rest.next().map(|at| self.tokens.all[at])
            {
                self.link(previous, self.entries.len());
                previous = self.entries.len();
                self.entries.push(Entry {
                    start: comma.start,
                    end: comma.end,
                    kind: *COMMA,
                    ..Entry::default()
                });
            }
        }
        self.link(previous, pending.opener + 1);
        Some(())
    }

    fn link(&mut self, entry: usize, next_sibling: usize) {
        self.entries[entry].next = next_sibling as i32 - entry as i32;
    }

    /// Adds a piece's items after `previous`, and returns the last of them.
    fn add(&mut self, previous: Option<usize>, list: &List, piece: Range<usize>) -> Option<usize> {
        let (first, pending) = (self.entries.len(), self.pending.len());
        let mut kept = Vec::new();
        for _ in 0..MAX_TRIES {
            self.write_form(list, piece.clone(), &kept);
            let parsed = self.forms.parse(&mut self.form, list, self.deadline)?;
            for &entry in parsed.iter() {
                self.entries.push(self.form.placed(entry)?);
            }
            let unknown = self.queue_emptied(first);
            if unknown.is_empty() {
                if let Some(previous) = previous {
                    self.link(previous, first);
                }
                return siblings(&self.entries, first).last();
            }
            self.entries.truncate(first);
            self.pending.truncate(pending);
            kept.extend(unknown);
            kept.sort_unstable();
        }
        None
    }

    fn write_form(&mut self, list: &List, piece: Range<usize>, kept: &[usize]) {
        self.form.restart(list);
        self.emptied.clear();
        let mut may_be_pattern = false;
        let mut at = piece.start;
        while at < piece.end {
            self.form.push(self.tokens, at);
            let current = self.tokens.all[at];
            let closer = current.closer as usize;
            let may_empty = closer - at > MIN_TOKENS_TO_EMPTY
                && match current.token {
                    Token::Mark(b'{') => true,
                    // In a pattern, what is inside `A(…)` decides whether it is a call.
                    Token::Mark(b'(') => {
                        !may_be_pattern && at > piece.start && self.follows_a_name(at)
                    }
                    _ => false,
                };
            may_be_pattern |= matches!(self.tokens.text(at), "is" | "case" | "switch");
            if may_empty && kept.binary_search(&at).is_err() {
                self.emptied.push(at);
                at = closer;
            } else {
                at += 1;
            }
        }
    }

    /// As in `A(` and `A<B>(`.
    fn follows_a_name(&self, bracket: usize) -> bool {
        let previous = self.tokens.all[bracket - 1];
        match previous.token {
            Token::Word => is_name(self.tokens.text(bracket - 1)),
            Token::Mark(b'>') => previous.end == self.tokens.all[bracket].start,
            _ => false,
        }
    }

    /// Queues the emptied lists of the piece that starts at this entry, and returns the others.
    fn queue_emptied(&mut self, first: usize) -> Vec<usize> {
        let mut unknown = Vec::new();
        let piece = &self.entries[first..];
        for &bracket in &self.emptied {
            let token = self.tokens.all[bracket];
            let after = piece.partition_point(|entry| entry.start <= token.start);
            let list = match piece[..after] {
                [.., list, _] if list.start == token.start => List::of_kind(list.kind()),
                _ => None,
            };
            match list {
                Some(list) => self.pending.push(Pending {
                    list,
                    tokens: bracket + 1..token.closer as usize,
                    opener: first + after - 1,
                }),
                None => unknown.push(bracket),
            }
        }
        unknown
    }
}
