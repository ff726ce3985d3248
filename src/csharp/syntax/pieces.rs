//! Builds a tree from its declarations, statements and arguments, each parsed alone.
//!
//! Small pieces repeat, so most are never parsed at all. A piece is parsed with its longer lists
//! emptied, and the grammar then says what kind of list each is. Its `holes` are pieces too.
//! Whatever does not fit gives `None`, and the text is parsed whole.
//!
//! ```text
//! if (ok) { Save(order, user, 3); }    the text
//! if (ok) {}   Save();   order   …     its pieces
//! ```

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Instant;

use super::forms::{ATTRIBUTE, EXPRESSION, FILE, Form, Forms, KnownForms, LITERAL, List, SECTIONS};
use super::holes::{Finder, Hole};
use super::tokens::{Class, Tokens};
use super::{Entry, grammar, siblings};
use crate::csharp::lexer::Token;

/// Shorter lists in braces, such as `{ get; set; }`, are part of their piece's form.
const MIN_TOKENS_TO_EMPTY: usize = 5;
/// Each try at a piece puts back the brackets that turned out to hold no list that we know, or
/// else all that was left out of a form that does not parse.
const MAX_TRIES: usize = 5;

struct Builder<'a> {
    tokens: &'a Tokens<'a>,
    forms: KnownForms<'a>,
    finder: Finder<'a>,
    deadline: Instant,
    entries: Vec<Entry>,
    form: Form,
    /// The opening brackets of the lists that were left out of the form.
    emptied: Vec<usize>,
    pending: Vec<Pending>,
    /// The holes that are not filled yet, each with the entry that stands for it.
    pending_holes: Vec<(Hole, usize)>,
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
        forms: forms.known(),
        finder: Finder {
            tokens,
            holes: Vec::new(),
        },
        deadline,
        entries: Vec::with_capacity(3 * tokens.all.len()),
        form: Form::new(),
        emptied: Vec::new(),
        pending: Vec::new(),
        pending_holes: Vec::new(),
    };
    builder.file()?;
    loop {
        if let Some((hole, stand_in)) = builder.pending_holes.pop() {
            builder.fill_hole(hole, stand_in)?;
        } else if let Some(pending) = builder.pending.pop() {
            builder.fill(pending)?;
        } else {
            builder.name_literals();
            return Some(builder.entries);
        }
    }
}

impl Builder<'_> {
    fn file(&mut self) -> Option<()> {
        static KIND: LazyLock<u16> = LazyLock::new(|| grammar::kind_number(FILE.kind));
        let (mut rest, end) = (0..self.tokens.all.len(), self.tokens.all.last()?.end);
        self.entries.push(Entry {
            end,
            kind: *KIND,
            child: 1,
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
            let end = match () {
                () if pending.list.kind == SECTIONS.kind => {
                    self.tokens.end_of_section(rest.clone())
                }
                () if pending.list.has_commas => self.tokens.end_of_element(rest.clone()),
                () => self.tokens.end_of_statement(rest.clone()),
            };
            previous = self.add(Some(previous), pending.list, rest.start..end)?;
            rest.start = end;
            if pending.list.has_commas
                && let Some(comma) = rest.next().map(|at| self.tokens.all[at])
            {
                // Only in braces may a comma come last.
                if rest.is_empty() && self.tokens.is_mark(rest.end, b')') {
                    return None;
                }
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

    fn fill_hole(&mut self, hole: Hole, stand_in: usize) -> Option<()> {
        let first = self.entries.len();
        (self.add(None, hole.list, hole.tokens)).filter(|&last| last == first)?;
        let (filling, entry) = (self.entries[first], &mut self.entries[stand_in]);
        entry.kind = filling.kind;
        entry.child = filling.child * (first + 1 - stand_in) as u32;
        Some(())
    }

    /// Every literal was parsed as a character.
    fn name_literals(&mut self) {
        static KINDS: LazyLock<[u16; 7]> = LazyLock::new(|| {
            [
                "null",
                "boolean",
                "integer",
                "character",
                "string",
                "verbatim_string",
                "raw_string",
            ]
            .map(|kind| grammar::kind_number(&format!("{kind}_literal")))
        });
        let [null, boolean, integer, character, string, verbatim, raw] = *KINDS;
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.kind == character)
        {
            entry.kind = match self.tokens.source.as_bytes()[entry.start as usize..] {
                [b'n', ..] => null,
                [b't' | b'f', ..] => boolean,
                [b'\'', ..] => character,
                [b'"', b'"', b'"', ..] => raw,
                [b'"', ..] => string,
                [b'@', ..] => verbatim,
                _ => integer,
            };
        }
    }

    fn link(&mut self, entry: usize, next_sibling: usize) {
        self.entries[entry].next = next_sibling as i32 - entry as i32;
    }

    /// Adds a piece's items after `previous`, and returns the last of them.
    fn add(&mut self, previous: Option<usize>, list: &List, piece: Range<usize>) -> Option<usize> {
        let first = self.entries.len();
        let queued = (self.pending.len(), self.pending_holes.len());
        let mut kept = Vec::new();
        self.finder.find(list, piece.clone());
        for _ in 0..MAX_TRIES {
            self.write_form(list, piece.clone(), &kept);
            let parsed = (self.forms).parse(&mut self.form, list, self.deadline, &mut self.entries);
            match parsed.and_then(|()| self.queue_holes(first)) {
                Some(()) => {
                    let unknown = self.queue_emptied(first);
                    if unknown.is_empty() {
                        if let Some(previous) = previous {
                            self.link(previous, first);
                        }
                        return siblings(&self.entries, first).last();
                    }
                    kept.extend(unknown);
                }
                None if !self.finder.holes.is_empty() => self.finder.holes.clear(),
                None if !self.emptied.is_empty() => kept.extend(&self.emptied),
                None => return None,
            }
            self.entries.truncate(first);
            self.pending.truncate(queued.0);
            self.pending_holes.truncate(queued.1);
            kept.sort_unstable();
        }
        None
    }

    fn write_form(&mut self, list: &List, piece: Range<usize>, kept: &[usize]) {
        self.form.restart(list);
        self.emptied.clear();
        let mut holes = self.finder.holes.iter().peekable();
        let mut may_be_pattern = false;
        let mut at = piece.start;
        while at < piece.end {
            if let Some(hole) = holes.next_if(|hole| hole.tokens.start == at) {
                (self.form).push_stand_in(self.tokens, hole.tokens.clone(), stand_in(hole).0);
                at = hole.tokens.end;
                continue;
            }
            self.form.push(self.tokens, at);
            let current = self.tokens.all[at];
            let closer = current.closer as usize;
            let may_empty = match current.token {
                Token::Mark(b'{') => closer - at > MIN_TOKENS_TO_EMPTY,
                // In a pattern, what is inside `A(…)` decides whether it is a call.
                Token::Mark(b'(') => {
                    closer > at + 1
                        && !may_be_pattern
                        && at > piece.start
                        && self.follows_a_name(at)
                }
                Token::Mark(b';') => {
                    may_be_pattern = false;
                    false
                }
                Token::Word if current.class == Class::Other => {
                    may_be_pattern |= matches!(self.tokens.text(at), "is" | "case" | "switch");
                    false
                }
                _ => false,
            };
            let has_hole = holes.peek().is_some_and(|hole| hole.tokens.start < closer);
            if may_empty && !has_hole && kept.binary_search(&at).is_err() {
                self.emptied.push(at);
                at = closer;
            } else {
                at += 1;
            }
        }
    }

    /// Finds the entries that stand for the holes of the piece that starts at this entry.
    fn queue_holes(&mut self, first: usize) -> Option<()> {
        let mut entries = self.entries[first..].iter().zip(first..);
        for hole in &self.finder.holes {
            let start = self.tokens.all[hole.tokens.start].start;
            let is_it = |entry: &Entry| entry.start == start && entry.kind() == stand_in(hole).1;
            let (_, at) = entries.find(|(entry, _)| is_it(entry))?;
            self.pending_holes.push((hole.clone(), at));
        }
        Some(())
    }

    /// As in `A(`, `A<B>(` and `new(`, but not `new (A, B)[3]`.
    fn follows_a_name(&self, bracket: usize) -> bool {
        let previous = self.tokens.all[bracket - 1];
        match previous.token {
            Token::Word if self.tokens.text(bracket - 1) == "new" => {
                let next = self.tokens.after(bracket);
                !self.tokens.is_mark(next, b'[') && !self.tokens.is_mark(next, b'?')
            }
            Token::Word => previous.class == Class::Name,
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

/// What stands for the hole in a form, and the kind of its node.
fn stand_in(hole: &Hole) -> (&'static str, &'static str) {
    match hole.list.kind {
        kind if kind == EXPRESSION.kind => (LITERAL, "character_literal"),
        kind if kind == ATTRIBUTE.kind => ("a", "attribute"),
        _ => ("a", "identifier"),
    }
}
