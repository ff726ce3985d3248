//! The form of a piece of code is its text with every name, literal and modifier made the same:
//!
//! ```text
//! order.Status = 3;    a.a = 'a';
//! user.Kind = "x";     a.a = 'a';
//! Log($"No {id}.");    a($"a{a}a");
//! ```
//!
//! The grammar cannot tell pieces of one form apart, so each form is parsed once.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::tokens::{Class, Tokens};
use super::{Entry, grammar, siblings};
use crate::csharp::index::locked;
use crate::csharp::lexer::is_word_byte;

/// Unlike `1` it joins no neighbour, and unlike `null` the grammar never takes it for a name.
pub const LITERAL: &str = "'a'";
/// Longer forms seldom come again.
const MAX_KEPT_BYTES: usize = 160;
/// Threads beyond this many take turns with their forms.
const THREADS: usize = 16;

/// A node that holds a list, and the least code that puts one item in such a node.
pub struct List {
    pub kind: &'static str,
    before: &'static str,
    after: &'static str,
    pub has_commas: bool,
}

pub const FILE: List = List::new("compilation_unit", "", "", false);
pub const EXPRESSION: List = List::new("return_statement", "return ", ";", false);
pub const TYPE: List = List::new("type_argument_list", "a<", ">a;", false);
pub const ATTRIBUTE: List = List::new("attribute_list", "[", "]class a;", false);
pub const SECTIONS: List = List::new("switch_body", "switch(a){", "}", false);
/// Those that are emptied.
const LISTS: [List; 8] = [
    List::new("argument_list", "a(", ");", true),
    List::new("attribute_argument_list", "[a(", ")]class a;", true),
    List::new("block", "{", "}", false),
    List::new("declaration_list", "class a{", "}", false),
    List::new("enum_member_declaration_list", "enum a{", "}", true),
    List::new("initializer_expression", "new a{", "};", true),
    List::new("parameter_list", "class a(", ");", true),
    SECTIONS,
];

/// Each thread looks among its own first, since a lock that threads share is slow.
#[derive(Default)]
pub struct Forms {
    shared: Mutex<ItemsByForm>,
    own: [Mutex<ItemsByForm>; THREADS],
}

/// The forms as one thread sees them.
pub struct KnownForms<'a> {
    shared: &'a Mutex<ItemsByForm>,
    own: MutexGuard<'a, ItemsByForm>,
}

/// A form that does not parse has no items.
type ItemsByForm = FxHashMap<Arc<str>, Arc<[Entry]>>;

pub struct Form {
    /// After the kind of its list: `enum a{a}` is both a file's declaration and a wrapped member.
    key: String,
    /// For each byte, where a node that starts with it starts in the source, and the same for ends.
    origins: Vec<(u32, u32)>,
    last_token: Option<usize>,
}

impl List {
    const fn new(
        kind: &'static str,
        before: &'static str,
        after: &'static str,
        has_commas: bool,
    ) -> Self {
        Self {
            kind,
            before,
            after,
            has_commas,
        }
    }

    pub fn of_kind(kind: &str) -> Option<&'static Self> {
        LISTS.iter().find(|list| list.kind == kind)
    }

    /// The items in the tree of a text that has this list's code around it.
    fn items(&self, text: &str, deadline: Instant) -> Option<Arc<[Entry]>> {
        let (mut entries, _) =
            grammar::parse(text, deadline).filter(|(_, errors)| errors.is_empty())?;
        let from = |offset| 1 + entries[1..].partition_point(|e| (e.start as usize) < offset);
        let (first, end) = (from(self.before.len()), from(text.len() - self.after.len()));
        // The opening token lies between the list and its first item.
        if first == end || entries[first.saturating_sub(2)].kind() != self.kind {
            return None;
        }
        let last = siblings(&entries, first)
            .take_while(|&at| at < end)
            .last()?;
        entries[last].next = 0;
        Some(entries[first..end].into())
    }
}

impl Forms {
    pub fn forget(&self) {
        for forms in self.own.iter().chain([&self.shared]) {
            std::mem::take(&mut *locked(forms));
        }
    }

    pub fn known(&self) -> KnownForms<'_> {
        let thread = rayon::current_thread_index().unwrap_or_default();
        KnownForms {
            shared: &self.shared,
            own: locked(&self.own[thread % THREADS]),
        }
    }
}

impl KnownForms<'_> {
    /// Adds the nodes of a form that has all its tokens, unless it is not items of this list.
    pub fn parse(
        &mut self,
        form: &mut Form,
        list: &List,
        deadline: Instant,
        into: &mut Vec<Entry>,
    ) -> Option<()> {
        form.key.push_str(list.after);
        if let Some(items) = self.own.get(&*form.key) {
            return form.place(items, into);
        }
        let known = (locked(self.shared).get_key_value(&*form.key))
            .map(|(key, items)| (key.clone(), items.clone()));
        let (key, items) = known.unwrap_or_else(|| {
            let items = list.items(&form.key[list.kind.len()..], deadline);
            (form.key.as_str().into(), items.unwrap_or_default())
        });
        if key.len() <= MAX_KEPT_BYTES && Instant::now() < deadline {
            locked(self.shared).insert(key.clone(), items.clone());
            self.own.insert(key, items.clone());
        }
        form.place(&items, into)
    }
}

impl Form {
    pub fn new() -> Self {
        Self {
            key: String::with_capacity(MAX_KEPT_BYTES),
            origins: Vec::with_capacity(MAX_KEPT_BYTES),
            last_token: None,
        }
    }

    pub fn restart(&mut self, list: &List) {
        self.key.clear();
        self.key.extend([list.kind, list.before]);
        self.origins.clear();
        self.origins.resize(list.before.len(), (0, 0));
        self.last_token = None;
    }

    pub fn push(&mut self, tokens: &Tokens, at: usize) {
        let stand_in = match tokens.all[at].class {
            Class::Name => "a",
            Class::Primitive => "int",
            Class::Literal => LITERAL,
            Class::Modifier => "public",
            Class::Other => return self.push_other(tokens, at),
        };
        self.push_stand_in(tokens, at..at + 1, stand_in);
    }

    fn push_other(&mut self, tokens: &Tokens, at: usize) {
        self.part_from_previous(tokens, at, tokens.text(at));
        self.last_token = Some(at);
        let Some(parts) = tokens.interpolated_parts(at) else {
            return self.push_as_written(tokens, tokens.all[at].start..tokens.all[at].end);
        };
        for (source, is_free) in parts {
            match is_free {
                true => self.push_for("a", source),
                false => self.push_as_written(tokens, source),
            }
        }
    }

    pub fn push_stand_in(&mut self, tokens: &Tokens, range: Range<usize>, stand_in: &str) {
        self.part_from_previous(tokens, range.start, stand_in);
        self.last_token = Some(range.end - 1);
        let source = tokens.all[range.start].start..tokens.all[range.end - 1].end;
        self.push_for(stand_in, source);
    }

    fn push_for(&mut self, stand_in: &str, source: Range<u32>) {
        self.key.push_str(stand_in);
        let origin = (source.start, source.end);
        (self.origins).extend(std::iter::repeat_n(origin, stand_in.len()));
    }

    fn push_as_written(&mut self, tokens: &Tokens, source: Range<u32>) {
        let text = tokens
            .source
            .get(source.start as usize..source.end as usize);
        self.key.push_str(text.unwrap_or_default());
        self.origins.extend(source.map(|at| (at, at + 1)));
    }

    /// Adds a space where two words would join, or where one parts two marks as in `a - -b`.
    fn part_from_previous(&mut self, tokens: &Tokens, at: usize, text: &str) {
        let Some(previous) = self.last_token.map(|at| tokens.all[at]) else {
            return;
        };
        let start = tokens.all[at].start;
        let (last, first) = (self.key.bytes().next_back(), text.bytes().next());
        let edges = [last, first].map(Option::unwrap_or_default);
        let is_clear = |edge: u8| edge.is_ascii_alphabetic() || b"()[]{},;'".contains(&edge);
        if edges.into_iter().all(is_word_byte)
            || previous.end != start && (edges[0] == b'@' || !edges.into_iter().any(is_clear))
        {
            self.key.push(' ');
            self.origins.push((previous.end, start));
        }
    }

    /// Adds the nodes of this form, where they are in the source.
    fn place(&self, items: &[Entry], into: &mut Vec<Entry>) -> Option<()> {
        into.reserve(items.len());
        for &entry in items {
            into.push(Entry {
                start: self.origins.get(entry.start as usize)?.0,
                end: self.origins.get((entry.end as usize).checked_sub(1)?)?.1,
                ..entry
            });
        }
        (!items.is_empty()).then_some(())
    }
}
