//! The form of a piece of code is its text with every name, number and string made the same:
//!
//! ```text
//! order.Status = 3;    a.a = 1;
//! user.Kind = 20;      a.a = 1;
//! ```
//!
//! The grammar cannot tell pieces of one form apart, so each form is parsed once.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::Tokens;
use super::{Entry, grammar, siblings};
use crate::csharp::Primitive;
use crate::csharp::lexer::Token;

/// Longer forms seldom come again.
const MAX_KEPT_BYTES: usize = 160;
/// Words that the grammar knows without having a node of their name.
const UNLISTED_KEYWORDS: [&str; 6] = ["_", "nint", "nuint", "null", "void", "u8"];

/// A node that holds a list, and the least code that puts one item in such a node.
pub struct List {
    pub kind: &'static str,
    before: &'static str,
    after: &'static str,
    pub has_commas: bool,
}

pub const FILE: List = List::new("compilation_unit", "", "", false);
const LISTS: [List; 6] = [
    List::new("argument_list", "a(", ");", true),
    List::new("block", "{", "}", false),
    List::new("declaration_list", "class a{", "}", false),
    List::new("enum_member_declaration_list", "enum a{", "}", true),
    List::new("initializer_expression", "new a{", "};", true),
    List::new("parameter_list", "class a(", ");", true),
];

/// By the kind of list too: `enum a{a}` is both a file's declaration and a member in its wrapper.
#[derive(Default)]
pub struct Forms(RwLock<FxHashMap<&'static str, ItemsByForm>>);

type ItemsByForm = FxHashMap<Box<str>, Arc<[Entry]>>;

#[derive(Default)]
pub struct Form {
    text: String,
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
        // The opening bracket lies between the list and its first item.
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
    /// The nodes of a form that has all its tokens, or `None` if it is not items of this list.
    pub fn parse(&self, form: &mut Form, list: &List, deadline: Instant) -> Option<Arc<[Entry]>> {
        form.text.push_str(list.after);
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(entries) = (known.get(list.kind)).and_then(|forms| forms.get(&*form.text)) {
            return Some(entries.clone());
        }
        drop(known);
        let entries = list.items(&form.text, deadline)?;
        if form.text.len() <= MAX_KEPT_BYTES {
            let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let forms = known.entry(list.kind).or_default();
            forms.insert(form.text.as_str().into(), entries.clone());
        }
        Some(entries)
    }
}

impl Form {
    pub fn restart(&mut self, list: &List) {
        self.text.replace_range(.., list.before);
        self.origins.clear();
        self.origins.resize(list.before.len(), (0, 0));
        self.last_token = None;
    }

    pub fn push(&mut self, tokens: &Tokens, at: usize) {
        let current = tokens.all[at];
        if let Some(previous) = self.last_token.replace(at).map(|at| tokens.all[at])
            && previous.end != current.start
            && !matches!(previous.token, Token::Mark(mark) if b"()[]{},;".contains(&mark))
            && !matches!(current.token, Token::Mark(mark) if b")]{},;".contains(&mark))
        {
            self.text.push(' ');
            self.origins.push((previous.end, current.start));
        }
        let text = tokens.text(at);
        match stand_in(current.token, text) {
            Some(stand_in) => {
                self.text.push_str(stand_in);
                (self.origins).resize(self.text.len(), (current.start, current.end));
            }
            None => {
                self.text.push_str(text);
                (self.origins).extend((current.start..current.end).map(|at| (at, at + 1)));
            }
        }
    }

    /// A node of this form, where it is in the source.
    pub fn placed(&self, entry: Entry) -> Option<Entry> {
        Some(Entry {
            start: self.origins.get(entry.start as usize)?.0,
            end: self.origins.get((entry.end as usize).checked_sub(1)?)?.1,
            ..entry
        })
    }
}

/// Keywords that are names elsewhere, such as `type` and `select`, do not count.
pub fn is_name(word: &str) -> bool {
    stand_in(Token::Word, word) == Some("a")
}

fn stand_in(token: Token, text: &str) -> Option<&'static str> {
    static KEYWORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| grammar::unnamed_kinds().chain(UNLISTED_KEYWORDS).collect());
    match (token, text.as_bytes()) {
        (Token::Word, [b'0'..=b'9', ..]) => text.bytes().all(|b| b.is_ascii_digit()).then_some("1"),
        (Token::Word, [b'A'..=b'Z', ..]) => text.is_ascii().then_some("a"),
        (Token::Word, _) if Primitive::from_keyword(text).is_some() => Some("int"),
        (Token::Word, _) => (text.is_ascii() && !KEYWORDS.contains(text)).then_some("a"),
        (Token::Quoted, [b'"', b'"', b'"', ..]) => None,
        (Token::Quoted, [b'"', .., b'"']) => Some("\"a\""),
        (Token::Quoted, [b'@', b'"', .., b'"']) => Some("@\"a\""),
        _ => None,
    }
}
