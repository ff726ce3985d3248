//! Finds the expressions, types and attributes in a piece that are read the same wherever they
//! stand. Each is parsed as a piece of its own, so that fewer forms differ.
//!
//! ```text
//! if (a.B == c) return d.E().F;     the piece
//! if (_) return _;                  its form, with two holes
//! _ == c   a.B   _.F   d.E()        what fills them
//! ```

use std::ops::Range;

use super::forms::{ATTRIBUTE, EXPRESSION, List, TYPE};
use super::tokens::{Class, Tokens};
use crate::csharp::lexer::Token;

/// Each cut looks through the whole expression again.
const MAX_STEPS: usize = 200;
const QUERY_WORDS: [&str; 14] = [
    "ascending",
    "by",
    "descending",
    "equals",
    "from",
    "group",
    "in",
    "into",
    "join",
    "let",
    "on",
    "orderby",
    "select",
    "where",
];
/// Chains as short as `a.B()` have few forms.
const MIN_STEPS_TO_CUT: usize = 7;

#[derive(Clone)]
pub struct Hole {
    pub list: &'static List,
    pub tokens: Range<usize>,
}

/// The operators that an expression is split at, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Conditional,
    Coalescing,
    Logical,
    /// These may be unary too, so an expression is not split at them.
    Bitwise,
    Equality,
}

pub struct Finder<'a> {
    pub tokens: &'a Tokens<'a>,
    /// In the order of the text.
    pub holes: Vec<Hole>,
}

impl Finder<'_> {
    pub fn find(&mut self, list: &List, piece: Range<usize>) {
        self.holes.clear();
        if piece.len() < 2 {
            return;
        }
        match list.kind {
            "declaration_list" | "parameter_list" | "compilation_unit" => self.declaration(piece),
            "block" => self.statement(piece),
            "switch_body" => self.section(piece),
            "return_statement" => self.expression(piece),
            "argument_list" | "initializer_expression" => self.element(piece),
            _ => {}
        }
    }

    /// A lone token is its own form.
    fn add(&mut self, list: &'static List, tokens: Range<usize>) {
        if tokens.len() > 1 {
            self.holes.push(Hole { list, tokens });
        }
    }

    fn value(&mut self, tokens: Range<usize>) {
        if tokens.len() > 1
            && !self.tokens.is_mark(tokens.start, b'{')
            && self.is_one_item(tokens.clone())
        {
            self.add(&EXPRESSION, tokens);
        }
    }

    /// Whether it has no comma but those of `Map<A, B>(` and the like.
    fn is_one_item(&self, range: Range<usize>) -> bool {
        let (tokens, mut at) = (self.tokens, range.start);
        while at < range.end && !tokens.is_mark(at, b',') {
            at = tokens.end_of_generic_use(at).unwrap_or(tokens.after(at));
        }
        at >= range.end
    }

    /// `[_] public _ Name => _;`
    fn declaration(&mut self, mut rest: Range<usize>) {
        let tokens = self.tokens;
        while !rest.is_empty() && tokens.is_mark(rest.start, b'[') {
            let inside = rest.start + 1..tokens.after(rest.start) - 1;
            rest.start = inside.end + 1;
            let is_one =
                tokens.class(inside.start) == Class::Name && self.is_one_item(inside.clone());
            if is_one {
                self.add(&ATTRIBUTE, inside);
            }
        }
        while !rest.is_empty() && tokens.class(rest.start) == Class::Modifier {
            rest.start += 1;
        }
        self.typed_name(&mut rest);
        self.values(rest);
    }

    /// `_ name = _;`, `_.Save();`
    fn statement(&mut self, mut rest: Range<usize>) {
        self.typed_name(&mut rest);
        let end = rest.end - 1;
        if !(self.tokens.is_mark(end, b';') && self.chain(rest.start..end)) {
            self.values(rest);
        }
    }

    /// `case A.B: name = _; break;`
    fn section(&mut self, piece: Range<usize>) {
        let mut at = self.tokens.end_of_label(piece.clone()).unwrap_or(piece.end);
        while at < piece.end {
            let start = at;
            at = self.tokens.end_of_statement(start..piece.end);
            self.statement(start..at);
        }
    }

    /// `Name = _`, `x => _`, or else all of it, so that an argument shares the forms of a value.
    fn element(&mut self, piece: Range<usize>) {
        let tokens = self.tokens;
        let is_labelled = piece.len() > 2 && tokens.is_mark(piece.start + 1, b':');
        let value = piece.start + if is_labelled { 2 } else { 0 }..piece.end;
        let is_other = matches!(tokens.text(value.start), "out" | "ref" | "in" | "[");
        if value.len() > 3 && !is_other {
            self.value(value);
        }
    }

    fn typed_name(&mut self, rest: &mut Range<usize>) {
        let tokens = self.tokens;
        let end = tokens.end_of_type(rest.start);
        if let Some(end) = end.filter(|&end| end < rest.end && tokens.class(end) == Class::Name) {
            if end > rest.start + 1 || tokens.class(rest.start) == Class::Primitive {
                let (list, tokens) = (&TYPE, rest.start..end);
                self.holes.push(Hole { list, tokens });
            }
            rest.start = end;
        }
    }

    /// Conditions, and values that run to the end of their statement.
    fn values(&mut self, piece: Range<usize>) {
        let tokens = self.tokens;
        let mut at = piece.start;
        while at + 1 < piece.end {
            let (current, next) = (at, at + 1);
            at = tokens.after(current);
            if matches!(tokens.class(current), Class::Name) {
                continue;
            }
            match tokens.text(current) {
                // `using A = B.C;` has a type, and `operator +=` no value.
                "using" if tokens.class(next) == Class::Name => return,
                "operator" => return,
                "if" | "while" if tokens.is_mark(next, b'(') => {
                    at = tokens.after(next);
                    self.add(&EXPRESSION, next + 1..at - 1);
                }
                "=" | "=>" | "return" | "throw" => {
                    let mut rest = tokens.outermost(next..piece.end);
                    at = (rest.find(|&at| tokens.is_mark(at, b';'))).unwrap_or(piece.end);
                    self.value(next..at);
                }
                _ => {}
            }
        }
    }

    /// `x => _`, `_ && _`, `await _`, `_.Last()`
    fn expression(&mut self, whole: Range<usize>) {
        let tokens = self.tokens;
        if whole.len() < 4 || self.chain(whole.clone()) {
            return;
        }
        let mut loosest = None;
        for (step, at) in tokens.outermost(whole.clone()).enumerate() {
            if step == MAX_STEPS {
                return;
            }
            match tokens.class(at) {
                Class::Name | Class::Primitive | Class::Literal => continue,
                Class::Other | Class::Modifier => {}
            }
            match tokens.text(at) {
                "=" | "=>" if loosest.is_none() && !tokens.is_mark(at + 1, b'{') => {
                    return self.add(&EXPRESSION, at + 1..whole.end);
                }
                "from" if at == whole.start => return self.query(whole),
                // The grammar lets these take in all that follows them.
                "=" | "=>" | "from" | "throw" | "ref" | "is" | "as" => return,
                _ => {}
            }
            if let Some((level, _)) = self.operator(at) {
                loosest = Some(level.min(loosest.unwrap_or(level)));
            }
        }
        match loosest {
            Some(Level::Bitwise) => {}
            Some(loosest) => self.operands(whole, loosest),
            None => self.last_brackets(whole),
        }
    }

    fn operands(&mut self, whole: Range<usize>, loosest: Level) {
        let tokens = self.tokens;
        let mut start = whole.start;
        for at in tokens.outermost(whole.clone()) {
            if let Some((_, end)) = self.operator(at).filter(|o| at >= start && o.0 == loosest) {
                self.add(&EXPRESSION, start..at);
                start = end;
            }
        }
        self.add(&EXPRESSION, start..whole.end);
    }

    /// `!(_)`, `[_, _]`, `new { A = _ }`, `a switch { 1 => _ }`
    fn last_brackets(&mut self, whole: Range<usize>) {
        let tokens = self.tokens;
        let opener = tokens
            .outermost(whole.clone())
            .last()
            .unwrap_or(whole.start);
        let before = if opener > whole.start {
            tokens.text(opener - 1)
        } else {
            ""
        };
        let lead = match (before, tokens.text(opener)) {
            ("", "(" | "[") => None,
            ("!", "(") if opener == whole.start + 1 => None,
            ("new", "{") => Some("="),
            ("switch", "{") => Some("=>"),
            _ => return,
        };
        let mut rest = opener + 1..whole.end - 1;
        while !rest.is_empty() {
            let item = rest.start..tokens.end_of_element(rest.clone());
            rest.start = item.end + 1;
            let is_tuple = tokens.is_mark(opener, b'(') && !rest.is_empty();
            let start = match lead {
                Some(lead) => (tokens.outermost(item.clone()))
                    .find(|&at| tokens.text(at) == lead)
                    .map_or(item.end, |at| at + 1),
                // A tuple may declare variables, and `..a` is no range here.
                None if is_tuple || matches!(tokens.text(item.start), "." | "with") => return,
                None => item.start,
            };
            self.value(start..item.end);
        }
    }

    /// `from a in _ where _ select _`
    fn query(&mut self, whole: Range<usize>) {
        let tokens = self.tokens;
        let words = (tokens.outermost(whole.clone())).filter(|&at| {
            tokens.class(at) == Class::Other && QUERY_WORDS.contains(&tokens.text(at))
        });
        let mut last = whole.start;
        for next in words.chain([whole.end]) {
            let has_value = matches!(
                tokens.text(last),
                "in" | "on" | "equals" | "where" | "select"
            );
            if has_value && next > last + 4 {
                self.value(last + 1..next);
            }
            last = next;
        }
    }

    /// The operator that starts here, and where it ends.
    fn operator(&self, at: usize) -> Option<(Level, usize)> {
        let tokens = self.tokens;
        let Token::Mark(mark) = tokens.all[at].token else {
            return matches!(tokens.text(at), "==" | "!=").then_some((Level::Equality, at + 1));
        };
        let is_doubled = tokens.is_mark(at + 1, mark) && tokens.touches_next(at);
        match mark {
            b'&' | b'|' if is_doubled => Some((Level::Logical, at + 2)),
            b'&' | b'|' | b'^' => Some((Level::Bitwise, at + 1)),
            b'?' if is_doubled => Some((Level::Coalescing, at + 2)),
            // Not the `?` of `a?.B` or `List<int?>`, though the `:` still shows a conditional.
            b'?' if tokens.touches_next(at - 1) || tokens.touches_next(at) => None,
            b'?' | b':' => Some((Level::Conditional, at + 1)),
            _ => None,
        }
    }

    /// Whether this is `a.B(c)[d].E<F>()`, perhaps after `await` or `!`.
    fn chain(&mut self, whole: Range<usize>) -> bool {
        let tokens = self.tokens;
        let has_prefix = matches!(tokens.text(whole.start), "await" | "!");
        let start = whole.start + usize::from(has_prefix);
        let is_named = matches!(tokens.class(start), Class::Name | Class::Primitive);
        if start >= whole.end || !(is_named || matches!(tokens.text(start), "this" | "base")) {
            return false;
        }
        let (mut at, mut last_dot, mut steps) = (start + 1, None, 1);
        while at < whole.end {
            steps += 2;
            at = match tokens.all[at].token {
                Token::Mark(b'(' | b'[') => tokens.after(at),
                Token::Mark(b'.') if tokens.class(at + 1) == Class::Name => {
                    last_dot = Some(at);
                    at + 2
                }
                Token::Mark(b'<') => match tokens.end_of_generic_use(at) {
                    Some(end) => end,
                    None => return false,
                },
                _ => return false,
            };
        }
        match last_dot {
            _ if at != whole.end || steps > MAX_STEPS => {}
            _ if has_prefix && steps > 3 => self.add(&EXPRESSION, start..whole.end),
            Some(dot) if steps > MIN_STEPS_TO_CUT => self.add(&EXPRESSION, start..dot),
            _ => {}
        }
        at == whole.end
    }
}
