//! Parses C# under limits, into flat trees whose nodes are paired with their text.

mod forms;
mod grammar;
mod holes;
mod node;
mod pieces;
#[cfg(test)]
mod tests;
mod tokens;

use std::time::{Duration, Instant};

use forms::Forms;
pub use node::{Node, tuple_field_name};
use tokens::Tokens;

/// Tree-sitter takes up to 80 times the size of the text.
const MAX_PARSE_MEGABYTES: usize = 4;
const MAX_PARSE_SECONDS: u64 = 10;

pub struct Parser {
    /// Without them each text is parsed whole: the plain path that pieces are tested against.
    forms: Option<Forms>,
}

pub struct Tree<'s> {
    entries: Vec<Entry>,
    source: &'s str,
    /// The offsets of the syntax errors, in order.
    pub errors: Vec<usize>,
}

/// A node in a list of them.
#[derive(Clone, Copy, Default)]
struct Entry {
    start: u32,
    end: u32,
    /// How far away its next sibling is, or 0.
    next: i32,
    /// The same for its first child.
    child: u32,
    kind: u16,
    field: u8,
}

impl Default for Parser {
    fn default() -> Self {
        let forms = Some(Forms::default());
        Self { forms }
    }
}

impl Parser {
    #[cfg(test)]
    pub fn plain() -> Self {
        Self { forms: None }
    }

    pub fn takes_shortcuts(&self) -> bool {
        self.forms.is_some()
    }

    pub fn forget_forms(&self) {
        self.forms.iter().for_each(Forms::forget);
    }

    /// The error names the limit that was passed.
    pub fn parse<'s>(&self, source: &'s str) -> Result<Tree<'s>, String> {
        if source.len() > MAX_PARSE_MEGABYTES << 20 {
            return Err(format!("{MAX_PARSE_MEGABYTES} MB of code in one piece"));
        }
        let deadline = Instant::now() + Duration::from_secs(MAX_PARSE_SECONDS);
        let tokens = Tokens::new(source)?;
        let pieced = (self.forms.as_ref().zip(tokens))
            .and_then(|(forms, tokens)| pieces::parse(&tokens, forms, deadline));
        let (entries, errors) = match pieced {
            Some(entries) => (entries, Vec::new()),
            None => grammar::parse(source, deadline)
                .ok_or_else(|| format!("{MAX_PARSE_SECONDS} seconds of parsing"))?,
        };
        Ok(Tree {
            entries,
            source,
            errors,
        })
    }
}

fn children(entries: &[Entry], parent: usize) -> impl Iterator<Item = usize> {
    let distance = entries[parent].child as usize;
    siblings(entries, (distance > 0).then_some(parent + distance))
}

/// The entry at this position and the siblings after it.
fn siblings(entries: &[Entry], first: impl Into<Option<usize>>) -> impl Iterator<Item = usize> {
    std::iter::successors(first.into(), |&at| match entries[at].next {
        0 => None,
        next => at.checked_add_signed(next as isize),
    })
}
