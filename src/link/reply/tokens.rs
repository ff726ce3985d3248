//! A line of a reply as tables' names, other words and punctuation.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::link::lists::lists;
use crate::link::names::preferred;
use crate::link::words::piece_length;
use crate::model::{Table, same_name, words};

/// Quotes, brackets and emphasis, which may stand around any part of a name.
const DECORATION: &str = "[]\"'`*\\“”„«»‘’「」";

pub struct Token {
    /// A dotted word is one token.
    pub text: String,
    pub lower: String,
    /// What it names. A bare name may be in several schemas.
    pub tables: Vec<usize>,
    /// It is written as a name, and could hardly be a word of prose.
    pub is_exact: bool,
}

impl Token {
    pub fn is_table(&self) -> bool {
        !self.tables.is_empty()
    }

    pub fn is_word(&self) -> bool {
        self.text.contains(char::is_alphabetic)
    }

    /// One of these punctuation marks.
    pub fn is_any(&self, marks: &str) -> bool {
        self.text.chars().count() == 1 && marks.contains(&self.text)
    }

    /// Such as "and".
    pub fn is_joining_word(&self) -> bool {
        self.is_word() && self.is_joiner()
    }

    /// It may stand between the names of a list.
    pub fn is_joiner(&self) -> bool {
        !self.is_table() && (!self.is_word() || lists().replies.joiners.has(&self.lower))
    }
}

/// A word or a mark.
struct Piece {
    text: String,
    lower: String,
    /// Where it is in the line, with no decoration.
    place: Range<usize>,
    follows_space: bool,
}

pub struct Lexicon<'a> {
    pub tables: &'a [Table],
    /// Under its first piece, each table with all the pieces of its name.
    names: FxHashMap<String, Vec<(usize, Vec<String>)>>,
}

impl<'a> Lexicon<'a> {
    pub fn new(tables: &'a [Table]) -> Self {
        let mut names = FxHashMap::<_, Vec<_>>::default();
        for (at, table) in tables.iter().enumerate() {
            let name = &table.name.name;
            let mut spellings = vec![Vec::from_iter(pieces(name).into_iter().map(|p| p.lower))];
            // A model may write `GiftCards` as two words.
            spellings.extend((!name.contains(char::is_numeric)).then(|| words(name)));
            spellings.dedup();
            for spelling in spellings.into_iter().filter(|pieces| !pieces.is_empty()) {
                names
                    .entry(spelling[0].clone())
                    .or_default()
                    .push((at, spelling));
            }
        }
        Self { tables, names }
    }

    pub fn tokens(&self, line: &str) -> Vec<Token> {
        let pieces = pieces(line);
        let (mut tokens, mut rest) = (Vec::new(), &pieces[..]);
        while !rest.is_empty() {
            let (token, length) = self.token(rest, line);
            tokens.push(token);
            rest = &rest[length..];
        }
        tokens
    }

    /// Reads `Shop.dbo.Orders.Status` whole: the table is the part after a schema, or the first.
    fn token(&self, pieces: &[Piece], line: &str) -> (Token, usize) {
        let (mut end, mut parts) = (0, 0);
        let (mut tables, mut is_exact) = (Vec::new(), false);
        let mut qualifier: Option<&str> = None;
        loop {
            let (mut named, length) = self.longest_name(&pieces[end..]);
            let written = &line[pieces[end].place.start..pieces[end + length - 1].place.end];
            if let Some(schema) = qualifier {
                let is_in_schema = |&at: &usize| same_name(&self.tables[at].name.schema, schema);
                // `shop.Orders` is the table even if there is no such schema, but `o.Orders` and
                // `Users.Orders` are columns.
                let is_made_up = tables.is_empty() && schema.chars().count() > 2;
                if named.iter().any(is_in_schema) || !is_made_up {
                    named.retain(is_in_schema);
                }
            }
            if !named.is_empty() {
                tables = preferred(self.tables, named, written);
                let is_decorated = line[..pieces[end].place.start].ends_with(['`', '*', '[', '"']);
                let is_spelled = tables
                    .iter()
                    .any(|&at| self.tables[at].name.name == written);
                let is_plain_word = written.chars().all(char::is_lowercase);
                is_exact = is_decorated || is_spelled && !is_plain_word;
            }
            (qualifier, end, parts) = (Some(written), end + length, parts + 1);
            match &pieces[end..] {
                [dot, next, ..] if is_dotted(&pieces[end - 1], dot, next) => end += 1,
                _ => break,
            }
        }
        let mut text = String::new();
        for piece in &pieces[..end] {
            text.extend((piece.follows_space && !text.is_empty()).then_some(' '));
            text.push_str(&piece.text);
        }
        let token = Token {
            lower: text.to_lowercase(),
            text,
            is_exact: is_exact || parts > 1,
            tables,
        };
        (token, end)
    }

    /// The tables with the longest name that starts here, and its length, which is 1 for no name.
    fn longest_name(&self, pieces: &[Piece]) -> (Vec<usize>, usize) {
        let starting = self.names.get(&pieces[0].lower).into_iter().flatten();
        let fitting: Vec<_> = starting
            .filter(|(_, name)| {
                name.iter()
                    .eq(pieces.iter().take(name.len()).map(|p| &p.lower))
            })
            .collect();
        let length = fitting
            .iter()
            .map(|(_, name)| name.len())
            .max()
            .unwrap_or(1);
        let longest = fitting.into_iter().filter(|(_, name)| name.len() == length);
        (longest.map(|(at, _)| *at).collect(), length)
    }
}

fn is_dotted(before: &Piece, dot: &Piece, after: &Piece) -> bool {
    let is_word = |piece: &Piece| piece.text.contains(char::is_alphabetic);
    dot.text == "."
        && !dot.follows_space
        && !after.follows_space
        && is_word(before)
        && is_word(after)
}

fn pieces(line: &str) -> Vec<Piece> {
    // Markdown escapes `_`, and also uses it for emphasis.
    let is_in_word =
        |c: char| (c.is_alphanumeric() || "_\\".contains(c)) && piece_length(c).is_none();
    let (mut pieces, mut start, mut follows_space) = (Vec::new(), 0, false);
    while let Some(letter) = line[start..].chars().next() {
        let rest = &line[start..];
        let length = match is_in_word(letter) {
            true => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            false => letter.len_utf8(),
        };
        let text = match is_in_word(letter) {
            true => rest[..length]
                .replace('\\', "")
                .trim_matches('_')
                .to_owned(),
            false => letter.to_string(),
        };
        if letter.is_whitespace() {
            follows_space = true;
        } else if !DECORATION.contains(&text) {
            pieces.push(Piece {
                lower: text.to_lowercase(),
                text,
                place: start..start + length,
                follows_space: std::mem::take(&mut follows_space),
            });
        }
        start += length;
    }
    pieces
}
