//! The only file that touches tree-sitter.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Instant;

use tree_sitter::{Language, ParseOptions, Parser, Tree};

use super::Entry;
use crate::model::{UNDECODED, is_garbled};

/// The grammar's names by their numbers. The library would measure a C string at each call.
struct Names {
    kinds: Vec<(String, bool)>,
    fields: Vec<String>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let language = Language::from(tree_sitter_c_sharp::LANGUAGE);
    let kind = |id| {
        let name = language.node_kind_for_id(id).unwrap_or_default();
        (name.to_owned(), language.node_kind_is_named(id))
    };
    let field = |id| language.field_name_for_id(id).unwrap_or_default().into();
    Names {
        kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
        fields: (0..=language.field_count() as u16).map(field).collect(),
    }
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        let language = tree_sitter_c_sharp::LANGUAGE.into();
        parser.set_language(&language).expect("the grammar is built with the parser");
        parser
    });
}

impl Entry {
    pub fn kind(self) -> &'static str {
        let known = NAMES.kinds.get(usize::from(self.kind));
        known.map_or("ERROR", |kind| &kind.0)
    }

    pub fn is_named(self) -> bool {
        (NAMES.kinds.get(usize::from(self.kind))).is_none_or(|kind| kind.1)
    }

    pub fn field(self) -> &'static str {
        &NAMES.fields[usize::from(self.field)]
    }
}

/// The keywords and marks that are nodes of their own.
pub fn unnamed_kinds() -> impl Iterator<Item = &'static str> {
    let language = Language::from(tree_sitter_c_sharp::LANGUAGE);
    let kinds = NAMES.kinds.iter().zip(0..);
    let unnamed = kinds.filter(move |(kind, id)| !kind.1 && language.node_kind_is_visible(*id));
    unnamed.map(|(kind, _)| &*kind.0)
}

pub fn kind_number(name: &str) -> u16 {
    (NAMES.kinds.iter().position(|kind| kind.0 == name)).unwrap_or_default() as u16
}

/// The nodes in the order of the text and the offsets of the errors, or `None` past the deadline.
pub fn parse(source: &str, deadline: Instant) -> Option<(Vec<Entry>, Vec<usize>)> {
    let mut in_time = |_: &_| match Instant::now() < deadline {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let plain = without_async_names(with_letters_for_undecoded(without_no_break_spaces(source)));
    let mut read = |offset, _| plain.as_bytes().get(offset..).unwrap_or_default();
    let tree = PARSER.with_borrow_mut(|parser| {
        // Otherwise a parse that was cancelled would resume on this text.
        parser.reset();
        parser.parse_with_options(&mut read, None, Some(options))
    })?;
    Some((flattened(&tree), errors(&tree)))
}

/// The grammar misses a raw string after a no-break space. Offsets are kept, so nodes have the true
/// text.
fn without_no_break_spaces(source: &str) -> Cow<'_, str> {
    const CHARACTER: &str = "'\u{A0}'";
    if source.is_ascii() {
        return source.into();
    }
    let pieces = source.split(CHARACTER).map(|p| p.replace('\u{A0}', "  "));
    pieces.collect::<Vec<_>>().join(CHARACTER).into()
}

/// A name that did not decode must still parse, or the members after it would be miscounted.
fn with_letters_for_undecoded(source: Cow<'_, str>) -> Cow<'_, str> {
    match is_garbled(&source) {
        true => source
            .replace(UNDECODED, &"a".repeat(UNDECODED.len_utf8()))
            .into(),
        false => source,
    }
}

/// The grammar takes `async` for the keyword even where it is a variable's name.
fn without_async_names(mut source: Cow<'_, str>) -> Cow<'_, str> {
    const WORD: &str = "async";
    let is_name = |&at: &usize| {
        source[at + WORD.len()..]
            .trim_start()
            .starts_with([',', ')', ';', '.', '=', '?', ':', '&', '|', '!', ']', '}'])
    };
    let names: Vec<_> = source
        .match_indices(WORD)
        .map(|found| found.0)
        .filter(is_name)
        .collect();
    for at in names {
        source.to_mut().replace_range(at..=at, "A");
    }
    source
}

/// Where each innermost node that has an error starts, in order.
fn errors(tree: &Tree) -> Vec<usize> {
    let mut pending = Vec::from_iter(Some(tree.root_node()).filter(|root| root.has_error()));
    let mut offsets = Vec::new();
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children(&mut node.walk()).filter(|c| c.has_error()));
        if pending.len() == before {
            offsets.push(node.start_byte());
        }
    }
    offsets.sort_unstable();
    offsets
}

/// Their text says all that their parts would.
fn is_leaf(kind: &str) -> bool {
    matches!(kind, "identifier" | "modifier") || kind.ends_with("_literal")
}

/// Without comments and directives.
fn flattened(tree: &Tree) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut cursor = tree.walk();
    let mut parents: Vec<usize> = Vec::new();
    let mut previous: Option<usize> = None;
    loop {
        let node = cursor.node();
        let entry = Entry {
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, |id| id.get() as u8),
            ..Entry::default()
        };
        // A directive is an extra, but its parts do not say so.
        let is_directive = entry.kind().starts_with("preproc_")
            || matches!(entry.kind(), "#" | "ignored_directive");
        let is_code = !node.is_extra() && !is_directive;
        if is_code || node.is_error() {
            let at = entries.len();
            match (previous, parents.last()) {
                (Some(previous), _) => entries[previous].next = (at - previous) as i32,
                (None, Some(&parent)) => entries[parent].child = 1,
                (None, None) => {}
            }
            entries.push(entry);
            previous = Some(at);
            if !is_leaf(entry.kind()) && cursor.goto_first_child() {
                parents.extend(previous.take());
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return entries;
            }
            previous = parents.pop();
        }
    }
}
